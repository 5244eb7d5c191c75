//! From a measured line to a scene, and the comparison of the two. The line is a simulated one that
//! has been through an instrument's format, so that nothing of its scene is left.

use groundwave::{ModelOptions, Precision, TraceFile};

use crate::depths::{pipe_line, simulated};
use crate::support::{Folder, on_cpu, peak, read};

/// The traces are 2D already, so these steps leave out the filter for 3D.
const STEPS: &str = "--process time-zero,background";

/// A folder with LINE.sgy, and the time of the apex in it.
fn folder_with_line() -> (Folder, f64) {
    let folder = Folder::new();
    let (text, apex) = pipe_line(9.0, 0.05, 0.0);
    simulated(&folder, "truth.h5", &text);
    folder.succeed("export truth.h5 -o LINE.sgy");
    (folder, apex)
}

fn correlation(folder: &Folder, command: &str) -> f64 {
    let output = folder.succeed(command).stdout;
    let number = output
        .strip_prefix("correlation ")
        .unwrap_or_else(|| panic!("{output}"));
    number[..4].parse().unwrap()
}

#[test]
fn a_model_has_the_survey_of_its_line() {
    let (folder, _) = folder_with_line();
    let line = TraceFile::open(folder.path("LINE.sgy")).unwrap();
    let scene = line.model(&ModelOptions::default()).unwrap();
    assert_eq!(scene.traces(), line.traces());
    let model = groundwave::scan(&scene, 2, &on_cpu(Precision::Single)).unwrap();
    let step = model.position(0, 1).unwrap()[0] - model.position(0, 0).unwrap()[0];
    assert!((step - 0.048).abs() < 1e-4, "{step}");
    let windows = [
        model.time_step() * model.samples() as f64,
        line.time_step() * line.samples() as f64,
    ];
    assert!((windows[0] / windows[1] - 1.0).abs() < 0.05, "{windows:?}");
    model.save(folder.path("model.h5")).unwrap();
    let model = TraceFile::open(folder.path("model.h5")).unwrap();
    let offset = model.position(0, 0).unwrap()[0] - model.source_position(0).unwrap()[0];
    assert!((offset - 0.078).abs() < 0.005, "{offset}");

    let mut options = ModelOptions::default();
    options.section = Some([0.5, 0.8]);
    assert_eq!(line.model(&options).unwrap().traces(), 6);
    options.section = Some([5.0, 8.0]);
    assert!(
        line.model(&options)
            .unwrap_err()
            .to_string()
            .contains("no trace lies between")
    );
}

#[test]
fn a_model_agrees_with_its_line_only_if_its_pipe_is_in_the_right_place() {
    let (folder, apex) = folder_with_line();
    let model =
        format!("model LINE.sgy --near 0.76:{apex} --radius 0.05 --velocity 1e8 --measured-pulse");
    folder.succeed(&format!("{model} -o model.toml"));
    folder.succeed("run model.toml -o model.h5");
    let right = correlation(
        &folder,
        &format!("export model.h5 --beside LINE.sgy {STEPS},envelope -o both.png"),
    );
    assert!(right > 0.9, "{right}");
    let other_way = correlation(
        &folder,
        &format!("export LINE.sgy --beside model.h5 {STEPS},envelope -o both.png"),
    );
    assert!((other_way - right).abs() < 0.02, "{other_way}");

    let text = String::from_utf8(folder.bytes("model.toml")).unwrap();
    let origin = text
        .lines()
        .find(|line| line.starts_with("line_origin"))
        .unwrap();
    folder.write("moved.toml", text.replace(origin, "line_origin = 0.35"));
    let moved = correlation(
        &folder,
        &format!("export moved.toml --beside LINE.sgy {STEPS},envelope -o both.png"),
    );
    assert!(moved < right - 0.2, "{moved}");
}

#[test]
fn a_line_less_its_own_scene_is_nearly_nothing_whatever_its_scale_and_polarity() {
    let (folder, _) = folder_with_line();
    let (text, _) = pipe_line(9.0, 0.05, 0.0);
    let reversed = text.replace(
        "waveforms.pulse.frequency",
        "waveforms.pulse.amplitude = -700\nwaveforms.pulse.frequency",
    );
    simulated(&folder, "reversed.h5", &reversed);
    folder.succeed("export reversed.h5 -o REVERSED.sgy");
    let outcome = folder.succeed(&format!(
        "export LINE.sgy --minus REVERSED.sgy {STEPS} -o difference.h5"
    ));
    assert!(
        outcome
            .stdout
            .starts_with("correlation 1.00, with the polarity reversed"),
        "{outcome:#?}"
    );
    folder.succeed(&format!("export LINE.sgy {STEPS} -o alone.h5"));
    let [difference, alone] =
        ["difference.h5", "alone.h5"].map(|name| peak(&read(&folder.path(name), "bscan")));
    assert!(difference < 1e-2 * alone, "{difference} of {alone}");

    let own = correlation(
        &folder,
        &format!("export truth.h5 --beside LINE.sgy {STEPS} -o both.png"),
    );
    assert!(own > 0.97, "{own}");
    folder.fail(
        "export truth.h5 --beside LINE.sgy --scattered -o both.png",
        2,
        "no scattered field",
    );
}

#[test]
fn a_part_of_a_line_is_compared_in_its_own_place_and_with_the_same_options() {
    let (folder, _) = folder_with_line();
    folder.succeed("export truth.h5 --section 0.5:1.05 -o PART.sgy");
    let part = correlation(
        &folder,
        "export truth.h5 --beside PART.sgy --process time-zero,gain -o both.png",
    );
    assert!(part > 0.99, "{part}");
    // The direct wave would be all that is left, if the missing traces counted in the background.
    let part = correlation(
        &folder,
        &format!("export truth.h5 --beside PART.sgy {STEPS},envelope -o both.png"),
    );
    assert!(part > 0.7, "{part}");

    folder.succeed("export LINE.sgy --minus LINE.sgy --offset 0.3 --spacing 0.02 -o none.h5");
    assert!(peak(&read(&folder.path("none.h5"), "bscan")) < 1e-3);
    folder.succeed("export LINE.sgy --survey warr --offset 0.1 -o gather.h5");
    folder.fail(
        "export gather.h5 --beside LINE.sgy -o both.png",
        2,
        "a gather and the other a profile",
    );
    folder.fail(
        "model LINE.sgy --section 0.2:0.5 --near 0.76:12e-9 -o model.toml",
        2,
        "in this section",
    );
}

//! `groundwave invert`, on small cross-hole surveys.

use groundwave::{Context, Inversion, InversionOptions, Precision, Scene, TraceFile};

use crate::support::{Folder, data, difference, on_cpu, peak, read, relative_error};

const COLUMNS: usize = 50;
const INVERT: &str = "invert data.h5 --start start.toml -o found.h5";

/// Uniform sand, with seven shots into ten receivers.
fn start() -> String {
    std::fs::read_to_string(data("formats/holes-4.toml")).unwrap()
}

/// The same with a lens of silt, on cells of half the size, and with another pulse.
fn truth(start: &str) -> String {
    let lens = "{ type = 'circle', material = 'silt', centre = [1.25, 1.6], radius = 0.4 }";
    start
        .replace("cell = 0.05", "cell = 0.025")
        .replace(
            "frequency = 110e6",
            "type = 'gaussiandotnorm', frequency = 100e6, amplitude = -3",
        )
        .replace("'sand' }]", &format!("'sand' }}, {lens}]"))
}

/// A folder with a start, and with the data of its [`truth`].
fn surveyed(start: &str) -> Folder {
    let folder = Folder::new();
    folder.write("start.toml", start);
    folder.write("true.toml", truth(start));
    folder.succeed("run true.toml -o data.h5");
    folder
}

/// The share of the start's error that is left between the boreholes, for each property.
fn errors_left(folder: &Folder) -> [f64; 2] {
    [("permittivity", 5.0, 6.5), ("conductivity", 0.002, 0.004)].map(|(name, sand, silt)| {
        let found = read(&folder.path("found.h5"), &format!("model/{name}"));
        let (mut left, mut at_first) = (0.0, 0.0);
        for (index, value) in found.iter().enumerate() {
            let [x, y] = [index % COLUMNS, index / COLUMNS].map(|cell| (cell as f64 + 0.5) * 0.05);
            let truth: f64 = if (x - 1.25).hypot(y - 1.6) < 0.4 {
                silt
            } else {
                sand
            };
            if (0.7..1.8).contains(&x) && (0.7..2.3).contains(&y) {
                left += (value - truth).powi(2);
                at_first += (sand - truth).powi(2);
            }
        }
        (left / at_first).sqrt()
    })
}

fn finds_the_lens(start: &str, component: &str) {
    let folder = surveyed(start);
    let summary = folder.succeed(&format!("{INVERT} --json")).json();
    let [permittivity, conductivity] = errors_left(&folder);
    assert!(
        permittivity < 0.4 && conductivity < 1.0,
        "{permittivity}, {conductivity}"
    );
    let misfits = read(&folder.path("found.h5"), "inversion/misfit");
    assert_eq!(
        summary["bands"][4]["last_misfit"],
        misfits[misfits.len() - 1]
    );

    // The result runs as a scene, whose traces are the data's at every second sample.
    std::fs::rename(folder.path("found.h5"), folder.path("renamed.h5")).unwrap();
    folder.succeed("run renamed.h5 -o again.h5");
    let traces = |name: &str| read(&folder.path(name), &format!("rxs/rx5/{component}"));
    let observed = traces("data.h5");
    assert!(relative_error(&traces("renamed.h5"), &observed) < 0.05);
    let again = traces("again.h5");
    let thinned = Vec::from_iter(observed.chunks(7).step_by(2).flatten().copied());
    let shared = again.len().min(thinned.len());
    assert!(relative_error(&again[..shared], &thinned[..shared]) < 0.05);
}

#[test]
fn a_lens_is_found_in_tm_although_the_wavelet_is_unknown() {
    finds_the_lens(&start(), "Ez");
}

#[test]
fn a_lens_is_found_in_te_although_the_wavelet_is_unknown() {
    let start = start()
        .replace("cell = 0.05", "cell = 0.05, mode = 'TE'")
        .replace("waveform = 'pulse'", "waveform = 'pulse', axis = 'y'");
    finds_the_lens(&start, "Ey");
}

#[test]
fn the_delay_of_the_starts_source_makes_no_difference() {
    let folder = surveyed(&start());
    let delayed = start().replace("'pulse' }]", "'pulse', start = 70e-9 }]");
    folder.write("start.toml", delayed.replace("45e-9", "120e-9"));
    folder.succeed(INVERT);
    assert!(errors_left(&folder)[0] < 0.4);
}

#[test]
fn air_metal_and_the_bounds_hold() {
    let extras = "{ type = 'box', material = 'free_space', from = [0, 2.45], to = [2.5, 3] }, \
                  { type = 'box', material = 'pec', from = [1.2, 0.8], to = [1.3, 0.9] }";
    let folder = surveyed(&start());
    folder.write(
        "start.toml",
        start().replace("'sand' }]", &format!("'sand' }}, {extras}]")),
    );
    let options = "--iterations 2 --permittivity-bounds 4.9:5.2 --conductivity-scale 0";
    let stderr = folder.succeed(&format!("{INVERT} {options}")).stderr;
    assert!(stderr.contains("ended on one of its bounds"), "{stderr}");
    let [permittivity, conductivity] = ["permittivity", "conductivity"]
        .map(|name| read(&folder.path("found.h5"), &format!("model/{name}")));
    assert!(permittivity[49 * COLUMNS..].iter().all(|&air| air == 1.0));
    assert_eq!(conductivity[16 * COLUMNS + 24], f64::INFINITY);
    let in_sand = permittivity
        .iter()
        .zip(&conductivity)
        .filter(|(_, sigma)| **sigma == 0.002);
    let in_sand = Vec::from_iter(in_sand.map(|(&value, _)| value));
    assert_eq!(in_sand.len(), 49 * COLUMNS - 4);
    assert!(peak(&in_sand) == 5.2 && in_sand.iter().all(|&value| value >= 4.9));
}

#[test]
fn each_reason_for_doubt_is_given() {
    let folder = surveyed(&start());
    let warnings = |changes: &[(&str, &str)], options: &str| {
        let change = |text: String, (from, to): &(&str, &str)| text.replace(from, to);
        folder.write("start.toml", changes.iter().fold(start(), change));
        folder
            .succeed(&format!("{INVERT} --iterations 0 {options}"))
            .stderr
    };
    let sound = warnings(&[], "");
    let too_fast = [("permittivity = 5", "permittivity = 1.2")];
    for (changes, options, words) in [
        (
            &too_fast[..],
            "--fixed-wavelet",
            "the start may be too far off",
        ),
        (
            &too_fast,
            "--fixed-wavelet",
            "of the data's energy unexplained",
        ),
        (
            &[("cell = 0.05", "cell = 0.2"), ("[2.5, 3]", "[8, 8]")],
            "--origin 2:2",
            "the grid is too coarse",
        ),
        (&[("110e6", "400e6")], "", "the start's pulse is centred on"),
        (&[("45e-9", "25e-9")], "", "time window of 25"),
        (
            &[("'pulse' }]", "'pulse', start = 25e-9 }]")],
            "",
            "cuts off",
        ),
        (
            &[(
                "0.002 }",
                "0.002, debye = [{ strength = 1, relaxation_time = 1e-9 }] }",
            )],
            "",
            "no Debye poles",
        ),
        (
            &[],
            "--process time-zero",
            "of the fitted wavelet lies outside",
        ),
        (&[("[2.5, 3]", "[7, 3]")], "", "the survey hardly sees"),
    ] {
        assert!(!sound.contains(words), "{sound}");
        let stderr = warnings(changes, options);
        assert!(stderr.contains(words), "no `{words}` in {stderr}");
    }
    let sensitivity = read(&folder.path("found.h5"), "model/sensitivity");
    let row = &sensitivity[30 * 140..][..140];
    assert!(row[25] > 1.0 && row[125] < 0.2 && row[5] == 0.0, "{row:?}");
}

#[test]
fn what_cannot_be_inverted_is_refused_by_name_and_writes_nothing() {
    let folder = surveyed(&start());
    let before = folder.bytes("data.h5");
    folder.fail("invert data.h5 --start start.toml -o data.h5", 2, "data.h5");
    folder.fail(
        "invert data.h5 --start start.toml -o start.toml",
        2,
        "start.toml",
    );
    folder.fail(
        &format!("{INVERT} --origin 0.5:0"),
        2,
        "lie outside the start",
    );
    folder.fail(&format!("{INVERT} --bands 40,80"), 2, "`bands` has 40");
    folder.fail(
        &format!("{INVERT} --permittivity-bounds 6:9"),
        2,
        "outside the permittivity bounds",
    );
    folder.fail(
        &format!("{INVERT} --process dewow,gain"),
        2,
        "`process` has `gain`",
    );
    let casing = "'sand' }, { type = 'box', material = 'pec', from = [1.8, 0], to = [2, 3] }]";
    for (from, to, words) in [
        ("'sand' }]", casing, "the start's traces are all zero"),
        ("45e-9", "8e-9", "give it a `time_window` of 45"),
        (
            "permittivity = 5",
            "permittivity = 5, permeability = 2",
            "`sand` is magnetic",
        ),
        (
            "waveform = 'pulse'",
            "waveform = 'pulse', type = 'magnetic_dipole'",
            "magnetic_dipole",
        ),
        (
            "cell = 0.05",
            "cell = 0.05, mode = 'TE'",
            "the start's source drives Ex",
        ),
        (
            "material = 'sand'",
            "material = 'free_space'",
            "no ground to change",
        ),
    ] {
        folder.write("start.toml", start().replace(from, to));
        folder.fail(INVERT, 2, words);
    }
    assert!(folder.bytes("data.h5") == before);
    assert_eq!(folder.files(), ["data.h5", "start.toml", "true.toml"]);
}

#[test]
fn devices_that_share_the_shots_find_what_one_finds() {
    let folder = surveyed(&start());
    let data = TraceFile::open(folder.path("data.h5")).unwrap();
    let start = Scene::load(folder.path("start.toml")).unwrap();
    let mut options = InversionOptions::default();
    options.iterations = 2;
    let [alone, shared] = [1, 3].map(|count| {
        let device = |_| Context::new(&on_cpu(Precision::Double)).unwrap();
        let devices = Vec::from_iter((0..count).map(device));
        let mut inversion = Inversion::new(&devices, &data, &start, &options).unwrap();
        while !inversion.is_finished() {
            inversion.step().unwrap();
        }
        let change = |column| inversion.ground().permittivity([column, 32]) - 5.0;
        Vec::from_iter((0..COLUMNS).map(change))
    });
    assert!(peak(&alone) > 0.5 && peak(&difference(&shared, &alone)).abs() < 1e-8);
}

/// A measured line lies along the start's line, whatever its own positions and time zero are.
#[test]
fn a_measured_line_is_inverted_where_the_start_covers_it() {
    let scene = |width: f64, traces: usize, target: &str| {
        format!(
            "version = 1
             domain = {{ size = [{width}, 1.2], cell = 0.02, time_window = 22e-9 }}
             materials.sand = {{ permittivity = 4, conductivity = 0.001 }}
             materials.wet = {{ permittivity = 6, conductivity = 0.002 }}
             waveforms.pulse = {{ frequency = 250e6 }}
             shapes = [{{ type = 'layer', material = 'sand', top = 0.9 }}, {target}]
             sources = [{{ position = [0.3, 0.9], waveform = 'pulse' }}]
             receivers = [{{ position = [0.5, 0.9] }}]
             survey = {{ traces = {traces}, step = [0.1, 0] }}"
        )
    };
    let folder = Folder::new();
    let target = "{ type = 'circle', material = 'wet', centre = [0.9, 0.5], radius = 0.1 }";
    folder.write("true.toml", scene(2.4, 17, target));
    folder.write("start.toml", scene(1.8, 1, ""));
    folder.succeed("run true.toml -o data.h5");
    folder.succeed("export data.h5 -o line.sgy");
    // The line was simulated in 2D, so it must not be converted from 3D.
    let line = "invert line.sgy --start start.toml -o found.h5 --iterations 8 --process raw";
    let stderr = folder.succeed(line).stderr;
    assert!(
        stderr.contains("5 of the 17 traces lie outside the start"),
        "{stderr}"
    );
    assert!(
        stderr.contains("common-offset data hardly constrain"),
        "{stderr}"
    );
    let found = read(&folder.path("found.h5"), "model/permittivity");
    let highest = found
        .iter()
        .position(|&value| value == peak(&found))
        .unwrap();
    let [x, y] = [highest % 90, highest / 90].map(|cell| (cell as f64 + 0.5) * 0.02);
    assert!(
        peak(&found) > 5.0 && (x - 0.9).hypot(y - 0.5) < 0.1,
        "{} at {x}, {y}",
        peak(&found)
    );
}

#[cfg(unix)]
#[test]
fn a_killed_inversion_goes_on_from_its_last_checkpoint() {
    let folder = surveyed(&start());
    let line = format!("{INVERT} --iterations 40 --threads 1");
    let mut process = folder.command().args(line.split(' ')).spawn().unwrap();
    // A checkpoint has two numbers of eight bytes for each cell.
    let journal = folder.path("found.h5.resume");
    crate::support::wait_for_growth(&journal, 2 * 16 * 3000 + 1000, &mut process);
    process.kill().unwrap();
    process.wait().unwrap();
    let saved = folder.bytes("found.h5.resume");
    folder.fail(&line, 2, "add --resume");
    folder.fail(
        &format!("{line} --resume --smoothing 0.1"),
        2,
        "an option has changed",
    );
    assert!(folder.bytes("found.h5.resume") == saved);

    // The last record is cut short, as it is by a kill in the middle of a write.
    folder.write("found.h5.resume", &saved[..saved.len() - 100]);
    let stderr = folder.succeed(&format!("{line} --resume")).stderr;
    assert!(stderr.contains("resuming after"), "{stderr}");
    assert!(errors_left(&folder)[0] < 0.4 && !journal.exists());
}

#[test]
fn a_stored_journal_of_version_4_is_resumed_and_a_stored_inversion_runs() {
    let folder = Folder::new();
    for name in [
        "holes-4.toml",
        "holes-4.data.h5",
        "holes-4.h5.resume",
        "inverted-1.h5",
    ] {
        folder.write(
            name,
            std::fs::read(data(&format!("formats/{name}"))).unwrap(),
        );
    }
    let line = "invert holes-4.data.h5 --start holes-4.toml -o holes-4.h5 --resume";
    assert!(folder.succeed(line).stderr.contains("resuming after"));
    let found = |name: &str| read(&folder.path(name), "model/permittivity");
    assert!((found("holes-4.h5")[32 * COLUMNS + 25] - 6.5).abs() < 0.3);
    folder.succeed("run inverted-1.h5 -o again.h5");
    assert!(relative_error(&found("again.h5"), &found("inverted-1.h5")) < 1e-7);
}

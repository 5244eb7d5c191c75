//! `groundwave export`: data files, figures and animations, from our results and from gprMax's.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use groundwave::{Component, Radargram};

use crate::support::{Folder, data, edited, read, relative_error, unlocked_hdf5};

/// A folder with the model line.in, and its result of 12 traces, line.h5.
fn with_result() -> Folder {
    let folder = Folder::new();
    std::fs::copy(data("conformance/bscan.n12.in"), folder.path("line.in")).unwrap();
    folder.succeed("run line.in -n 12 -o line.h5");
    folder
}

/// An exported CSV file.
#[derive(PartialEq)]
struct Table {
    header: String,
    /// A row for each sample. It has the time, and then a value for each trace.
    rows: Vec<Vec<f64>>,
}

fn table(folder: &Folder, name: &str) -> Table {
    let text = std::fs::read_to_string(folder.path(name)).unwrap();
    let parse_row = |line: &str| line.split(',').map(|word| word.parse().unwrap()).collect();
    let mut lines = text.lines();
    Table {
        header: lines.next().unwrap().to_owned(),
        rows: lines.map(parse_row).collect(),
    }
}

#[test]
fn csv_is_raw_unless_asked_and_the_result_is_left_alone() {
    let folder = with_result();
    let before = folder.bytes("line.h5");
    let radargram = Radargram::load(folder.path("line.h5")).unwrap();
    folder.succeed("export line.h5 -o raw.csv --component hx");
    let Table { header, rows } = table(&folder, "raw.csv");
    assert!(header.starts_with("time_s,Hx_at_"), "{header}");
    assert_eq!(rows[9][0], 9.0 * radargram.time_step());
    // The text has just the digits that identify a number in single precision.
    let fifth_trace: Vec<f64> = rows.iter().map(|row| f64::from(row[5] as f32)).collect();
    assert_eq!(fifth_trace, radargram.trace(0, Component::Hx, 4).unwrap());

    // A stored result is processed as its model is, and time zero drops some rows.
    let options = "--process time-zero,background,migrate --scattered";
    folder.succeed(&format!("export line.h5 -o stored.csv {options}"));
    folder.succeed(&format!("export line.in -n 12 -o fresh.csv {options}"));
    let fresh = table(&folder, "fresh.csv");
    assert!(table(&folder, "stored.csv") == fresh);
    assert!(fresh.rows.len() < rows.len());
    assert_eq!(folder.bytes("line.h5"), before);
}

/// Writes 12 traces as gprMax 3 merges them, with a time step and no positions.
fn write_gprmax_3_result(path: &Path, values: &[f64]) {
    let file = unlocked_hdf5().create(path).unwrap();
    let time_step = file.new_attr::<f64>().create("dt").unwrap();
    time_step.write_scalar(&1e-11).unwrap();
    let receiver = file.create_group("rxs/rx1").unwrap();
    let builder = receiver.new_dataset::<f32>().shape([values.len() / 12, 12]);
    builder.create("Ez").unwrap().write_raw(values).unwrap();
}

#[test]
fn gprmax_results_export_with_or_without_positions() {
    let folder = with_result();
    let stored = data("conformance/bscan.n12.h5");
    std::fs::copy(&stored, folder.path("theirs.h5")).unwrap();
    folder.succeed("export theirs.h5 -o theirs.csv");
    let rows = table(&folder, "theirs.csv").rows;
    let values: Vec<f64> = rows.iter().flat_map(|row| row[1..].to_vec()).collect();
    // The tolerance allows for text that is written in single precision.
    assert!(relative_error(&values, &read(&stored, "rxs/rx1/Ez")) < 1e-7);

    write_gprmax_3_result(&folder.path("old.out"), &values);
    folder.succeed("export old.out -o old.csv");
    assert!(table(&folder, "old.csv").header.ends_with("Ez_trace_12"));
    folder.fail(
        "export old.out -o old.png --process migrate",
        2,
        "give its spacing",
    );
    folder.succeed("export old.out -o old.png --process migrate --spacing 0.01 --velocity 1.2e8");
    folder.fail("export old.out -o old.gif", 2, "export from the model");
    folder.fail(
        "export old.out -o old.csv --scattered",
        2,
        "needs a radar scene",
    );
}

#[test]
fn figures_and_animations_show_something() {
    let folder = with_result();
    for (options, is_grey) in [
        ("", true),
        ("--process background,migrate,envelope", false),
        ("--field-at 3e-9", false),
    ] {
        folder.succeed(&format!("export line.h5 -o out.png {options}"));
        let picture = image::open(folder.path("out.png")).unwrap().into_rgb8();
        let shades: HashSet<_> = picture.pixels().collect();
        assert!(shades.len() > 200, "{options}");
        let has_colour = shades.iter().any(|shade| shade[0].abs_diff(shade[2]) > 60);
        assert_eq!(has_colour, !is_grey, "{options}");
    }

    // A frame of the animation is transparent wherever it is like the frame before.
    folder.succeed("export line.h5 -o wave.gif");
    let mut decoder = gif::Decoder::new(File::open(folder.path("wave.gif")).unwrap()).unwrap();
    let mut changes = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let is_opaque = |index: &&u8| Some(**index) != frame.transparent;
        changes.push(frame.buffer.iter().filter(is_opaque).count());
    }
    assert_eq!(changes.len(), 90);
    assert!(changes[40] > 10_000, "{changes:?}");
}

#[test]
fn what_cannot_be_exported_is_named() {
    let folder = with_result();
    for (options, words) in [
        ("-o out.xyz", "png, gif, csv, sgy, dzt"),
        ("-o line.h5", "will not be overwritten"),
        ("-o absent/out.png", "does not exist"),
        ("-o out.png --receiver 9", "no receiver 9"),
        ("-o out.png --component Iz", "Iz was not recorded"),
        ("-o out.png --process band-pass=2e9:1e9", "low corner"),
        ("-o out.png --process time-zero=0.5", "after the end"),
        ("-o out.png --velocity 0.1", "give a number from"),
        ("-o out.png --field-at 3", "in seconds"),
        ("-o out.gif --trace 13", "no trace 13"),
        ("-o out.csv --section 7:8", "no trace lies between"),
    ] {
        folder.fail(&format!("export line.h5 {options}"), 2, words);
    }
    assert_eq!(folder.files(), ["line.h5", "line.in"]);
}

#[test]
fn a_value_in_the_wrong_unit_is_refused_with_the_right_one() {
    let folder = with_result();
    for (options, words) in [
        ("--process band-pass=400:1200", "band-pass=400e6:1200e6"),
        ("--process band-pass=1:3", "band-pass=1e9:3e9"),
        ("--process band-pass=0.4:1.2", "1.2e9"),
        ("--process band-pass=4e5:12e5", "in hertz"),
        ("--process band-pass=400e9:1200e9", "in hertz"),
        ("--process dewow=2", "2e-9"),
        ("--process dewow=0.5", "e-9"),
        ("--process agc=2e-6", "e-9"),
        ("--process agc=2e-12", "e-9"),
        ("--process time-zero=0.9", "2e-9"),
        ("--process gain=20", "decibels"),
        ("--velocity 0.1", "1e8"),
        ("--field-at 3", "3e-9"),
        ("--field-at 3e-15", "3e-9"),
    ] {
        folder.fail(&format!("export line.h5 -o out.png {options}"), 2, words);
    }
    // A low-pass, a high-pass and a window as long as the traces are all meant.
    let steps = "band-pass=1:1e9,band-pass=1e8:1e15,dewow=2e-8,agc=1e-10";
    folder.succeed(&format!("export line.h5 -o out.csv --process {steps}"));

    let values = read(&folder.path("line.h5"), "rxs/rx1/Ez");
    write_gprmax_3_result(&folder.path("old.out"), &values);
    folder.fail("export old.out -o out.csv --spacing 20", 2, "in metres");
    let outcome = folder.succeed("export line.h5 -o out.csv --spacing 20");
    assert!(outcome.stderr.contains("--spacing is not used"));
}

#[test]
fn a_gather_is_not_migrated() {
    let folder = Folder::new();
    for (source_step, receiver_step, words) in [
        ("0 0", "0.008 0", "common-shot"),
        ("-0.008 0", "0 0", "common-receiver"),
        ("-0.008 0", "0.008 0", "common-midpoint"),
        ("0.004 0", "0.008 0", "offset changes"),
        ("0 0", "0 -0.008", "cross-hole"),
    ] {
        let steps = format!("#src_steps: {source_step} 0\n#rx_steps: {receiver_step} 0");
        folder.write("model.in", edited("", &steps));
        folder.fail(
            "export model.in -n 3 -o out.csv --process migrate",
            2,
            words,
        );
    }
}

#[test]
fn a_gather_offers_only_the_components_that_all_its_receivers_have() {
    let folder = Folder::new();
    let model = edited("#rx:", "## #rx:")
        + "#rx: 0.2 0.3 0 a Ez Hx\n#rx: 0.22 0.3 0 b Hx\n#rx: 0.24 0.3 0 c Ez Hx\n";
    folder.write("model.in", model);
    folder.succeed("export model.in -n 1 -o gather.hdf5");
    let words = "Ez was not recorded by every receiver: choose one receiver, or among Hx\n";
    folder.fail("export gather.hdf5 -o out.csv --component Ez", 2, words);
}

#[test]
fn nothing_is_recomputed_from_an_import_that_has_changed() {
    let folder = Folder::new();
    let draw = |shade: u8| {
        let picture = image::GrayImage::from_pixel(2, 2, image::Luma([shade]));
        picture.save(folder.path("ground.png")).unwrap();
    };
    draw(0);
    folder.write(
        "scene.toml",
        "version = 1
         domain = { size = [0.6, 0.6], cell = 0.01, samples = 200 }
         materials = { dry.permittivity = 3, wet.permittivity = 6 }
         waveforms.pulse.frequency = 400e6
         sources = [{ position = [0.2, 0.4], waveform = 'pulse' }]
         receivers = [{ position = [0.25, 0.4] }]
         survey = { traces = 3, step = [0.02, 0] }
         [[shapes]]
         type = 'image'
         file = 'ground.png'
         from = [0, 0]
         to = [0.6, 0.4]
         colours = { '#000000' = 'dry', '#ffffff' = 'wet' }",
    );
    folder.succeed("run scene.toml -o line.h5");
    folder.succeed("export line.h5 -o before.csv --process time-zero,gain");
    draw(255);
    for options in [
        "-o out.csv --scattered",
        "-o out.gif",
        "-o out.png --field-at 1e-9",
        "-o out.h5",
        "-o out.png --process migrate",
    ] {
        folder.fail(&format!("export line.h5 {options}"), 2, "has changed");
    }
    folder.succeed("export line.h5 -o out.png --process migrate --velocity 1.7e8");
    let outcome = folder.succeed("export line.h5 -o after.csv --process time-zero,gain");
    assert!(outcome.stderr.contains("without their ground"));
    assert_eq!(folder.bytes("after.csv"), folder.bytes("before.csv"));
}

#[test]
#[ignore = "needs segyio and readgssi; scripts/test fetches them and runs this"]
fn readers_of_segy_and_dzt_get_the_samples_and_their_timing() {
    let folder = with_result();
    folder.succeed("export line.h5 -o line.sgy");
    folder.succeed("export line.h5 -o line.dzt");
    let mut python = folder.program("python3");
    if let Some(readers) = std::env::var_os("GROUNDWAVE_READERS") {
        python.env("PYTHONPATH", readers);
    }
    let output = python
        .arg(data("../read_exports.py"))
        .arg("line")
        .output()
        .unwrap();
    assert!(
        output.status.success() && output.stdout.ends_with(b"both agree\n"),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

//! Depths from hyperbolas, and velocities from gathers, on simulated ground whose truth is known.

use std::f64::consts::SQRT_2;

use groundwave::{FitOptions, Precision, Scene, TraceFile};
use serde_json::Value;

use crate::support::{Folder, data, on_cpu, read};

const LIGHT_SPEED: f64 = 299_792_458.0;
const FREQUENCY: f64 = 4e8;
/// The position and the depth of the top of the pipe, in metres.
const POSITION: f64 = 0.762;
const DEPTH: f64 = 0.42;

/// Writes the result of a scene into the folder, and opens it.
pub fn simulated(folder: &Folder, name: &str, text: &str) -> TraceFile {
    let scene = Scene::from_toml(text).unwrap();
    let radargram = groundwave::scan(&scene, scene.traces(), &on_cpu(Precision::Single)).unwrap();
    radargram.save(folder.path(name)).unwrap();
    TraceFile::open(folder.path(name)).unwrap()
}

/// A line over a metal pipe, and the time of its apex. The antennas are `height` metres up.
pub fn pipe_line(permittivity: f64, radius: f64, height: f64) -> (String, f64) {
    let velocity = LIGHT_SPEED / permittivity.sqrt();
    let apex = SQRT_2 / FREQUENCY + 2.0 * DEPTH / velocity;
    let centre = [POSITION, 0.78 - DEPTH - radius];
    let antennas = 0.78 + height;
    let text = format!(
        "version = 1
         domain = {{ size = [1.5, 0.93], cell = 0.006, time_window = {} }}
         materials.soil = {{ permittivity = {permittivity}, conductivity = 0.003 }}
         waveforms.pulse.frequency = {FREQUENCY}
         shapes = [
             {{ type = 'layer', material = 'soil', top = 0.78 }},
             {{ type = 'circle', material = 'pec', centre = {centre:?}, radius = {radius} }},
         ]
         sources = [{{ position = [0.096, {antennas}], waveform = 'pulse' }}]
         receivers = [{{ position = [0.174, {antennas}] }}]
         survey = {{ step = [0.048, 0], traces = 26 }}",
        1.5 * apex + 2.0 / FREQUENCY
    );
    (text, apex)
}

fn with_radius(radius: f64) -> FitOptions {
    let mut options = FitOptions::default();
    options.radius = radius;
    options
}

#[test]
fn a_pipe_in_uniform_ground_is_found_to_three_percent_and_within_its_uncertainty() {
    let folder = Folder::new();
    for permittivity in [4.0, 16.0] {
        for (radius, height) in [(0.02, 0.0), (0.1, 0.0), (0.02, 0.018), (0.1, 0.036)] {
            let (text, apex) = pipe_line(permittivity, radius, height);
            let line = simulated(&folder, "line.h5", &text);
            // The point is off the apex, as a user's is.
            let fit = line
                .fit([POSITION + 0.03, apex - 5e-10], &with_radius(radius))
                .unwrap();
            let case = format!("εr {permittivity}, {height} m up: {fit:?}");
            let error = (fit.depth - DEPTH).abs();
            assert!(
                error < 0.03 * DEPTH && error < 2.0 * fit.depth_uncertainty,
                "{case}"
            );
            assert!(fit.depth_uncertainty < 0.03 * DEPTH, "{case}");
            assert!(
                (fit.permittivity() / permittivity - 1.0).abs() < 0.06,
                "{case}"
            );
            assert!(
                (fit.position - POSITION).abs() < 0.003 && fit.warnings.is_empty(),
                "{case}"
            );
        }
    }
}

#[test]
fn the_iron_pipe_of_a_road_is_not_pulled_by_its_neighbour_and_the_layers_are_noticed() {
    let folder = Folder::new();
    simulated(
        &folder,
        "road.h5",
        &std::fs::read_to_string(data("road.toml")).unwrap(),
    );
    let outcome = folder.succeed("fit road.h5 --near 0.72:15e-9 --radius 0.08 --json -o picks.csv");
    let fit = outcome.json();
    let number = |key: &str| fit[key].as_f64().unwrap();
    let error = (number("depth") - 0.532).abs();
    assert!(
        error < 0.12 * 0.532 && error < 1.5 * number("depth_uncertainty"),
        "{fit}"
    );
    assert!((number("position") - 0.704).abs() < 0.01, "{fit}");
    assert!(number("velocity_uncertainty") > 0.0 && number("position_uncertainty") > 0.0);
    assert!(outcome.stderr.contains("layers lie above"), "{outcome:#?}");

    let table = String::from_utf8(folder.bytes("picks.csv")).unwrap();
    let [names, values] =
        [0, 1].map(|row| Vec::from_iter(table.lines().nth(row).unwrap().split(',')));
    assert_eq!((names[2], names.len()), ("depth_m", values.len()));
    assert!((values[2].parse::<f64>().unwrap() - number("depth")).abs() < 1e-5);

    // A point that has no echo does not cost the result of the other.
    let outcome = folder.run("fit road.h5 --near 0.7:15e-9 --near 9:15e-9".split(' '));
    assert!(outcome.stdout.contains(" ± ") && outcome.stderr.contains("9 m is not on the line"));
    for (options, words) in [
        ("--near 0.7:15", "12 ns is 12e-9"),
        ("--near 0.7:15e-6", "after the end of the traces"),
        ("--near 0.7:1e-9", "before the pulse leaves"),
        ("--near 0.7:15e-9 --reach 0.05", "a fit needs 5 traces"),
        ("--near 0.7:15e-9 --time-zero 1e-3", "time zero"),
        (
            "--near 0.7:15e-9 --height 18",
            "before the echo of the surface",
        ),
        ("--near 0.7:15e-9 -o road.h5", "must end in .csv"),
    ] {
        folder.fail(&format!("fit road.h5 {options}"), 2, words);
    }
    folder.fail("velocity road.h5", 2, "needs a CMP or WARR gather");
}

#[test]
fn noise_gives_no_depth_without_a_warning() {
    let folder = Folder::new();
    let mut state = 1u32;
    let mut noise = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((state >> 16) as i16).to_le_bytes()
    };
    folder.write(
        "noise.rd3",
        Vec::from_iter((0..200 * 256).flat_map(|_| noise())),
    );
    let header =
        "SAMPLES:256\nFREQUENCY:5000\nDISTANCE FLAG:1\nDISTANCE INTERVAL:0.02\nANTENNAS:500 MHz";
    folder.write("noise.rad", header);
    folder.write("silence.rd3", [0; 2 * 200 * 256]);
    folder.write("silence.rad", header);
    folder.fail("fit silence.rd3 --near 2:2e-8", 2, "no hyperbola");
    folder.fail(
        "velocity silence.rd3 --survey cmp",
        2,
        "no arrival lines up",
    );
    let line = TraceFile::open(folder.path("noise.rd3")).unwrap();
    for point in 0..20 {
        let near = [
            1.0 + 0.1 * f64::from(point),
            1.5e-8 + 1e-9 * f64::from(point),
        ];
        match line.fit(near, &FitOptions::default()) {
            Ok(fit) => assert!(!fit.warnings.is_empty(), "{fit:?}"),
            Err(error) => assert!(error.to_string().contains("no hyperbola"), "{error}"),
        }
    }
}

/// A CMP gather over 1 m of ground at 0.15 m/ns and 0.8 m at 0.1 m/ns, with metal below.
const GATHER: &str = "
    version = 1
    domain = { size = [5.2, 2.4], cell = 0.02, time_window = 6e-8 }
    materials.dry.permittivity = 4
    materials.moist.permittivity = 9
    waveforms.pulse.frequency = 200e6
    shapes = [
        { type = 'layer', material = 'dry', top = 2.1 },
        { type = 'layer', material = 'moist', top = 1.1 },
        { type = 'layer', material = 'pec', top = 0.3 },
    ]
    sources = [{ position = [2.5, 2.1], waveform = 'pulse' }]
    receivers = [{ position = [2.7, 2.1] }]
    survey = { source_step = [-0.06, 0], receiver_step = [0.06, 0], traces = 36 }";

#[test]
fn a_gather_gives_its_direct_waves_and_its_layers() {
    let folder = Folder::new();
    simulated(&folder, "gather.h5", GATHER);
    let found = folder
        .succeed("velocity gather.h5 --json -o semblance.png")
        .json();
    let assert_near = |value: &Value, expected: f64, tolerance: f64| {
        let error = value.as_f64().map(|value| (value / expected - 1.0).abs());
        assert!(
            error.is_some_and(|error| error < tolerance),
            "{expected}: {found:#}"
        );
    };
    assert_near(&found["air_wave"]["velocity"], LIGHT_SPEED, 0.04);
    assert_near(&found["ground_wave"]["velocity"], LIGHT_SPEED / 2.0, 0.03);
    for (index, thickness, velocity) in [(0, 1.0, LIGHT_SPEED / 2.0), (1, 0.8, LIGHT_SPEED / 3.0)] {
        let reflection = &found["reflections"][index];
        assert_near(&reflection["layer_thickness"], thickness, 0.1);
        assert_near(&reflection["layer_velocity"], velocity, 0.1);
    }
    assert_eq!(found["warnings"], serde_json::json!([]));
    folder.succeed("export gather.h5 -o gather.sgy");
    let stretched = folder.succeed("velocity gather.sgy --survey cmp --offset 0.2 --spacing 0.135");
    assert!(
        stretched.stderr.contains("% of the speed of light"),
        "{stretched:#?}"
    );
    assert!(image::open(folder.path("semblance.png")).is_ok());
    assert!(
        folder
            .succeed("velocity gather.h5")
            .stdout
            .contains("--layer ")
    );
}

#[test]
fn layers_put_a_migrated_pipe_at_its_depth_in_a_processed_hdf5_file() {
    let folder = Folder::new();
    let (text, _) = pipe_line(16.0, 0.02, 0.0);
    let cover =
        "{ type = 'layer', material = 'dry', bottom = 0.54, top = 0.78 },\n{ type = 'circle'";
    let text = text.replace("{ type = 'circle'", cover) + "\nmaterials.dry.permittivity = 4";
    simulated(&folder, "line.h5", &text);
    let brightest = |options: &str| {
        folder.succeed(&format!(
            "export line.h5 -o out.h5 --process time-zero,background,migrate,envelope {options}"
        ));
        let [values, depths, positions] =
            ["bscan", "depth", "position"].map(|name| read(&folder.path("out.h5"), name));
        assert_eq!(values.len(), depths.len() * positions.len());
        let index = (0..values.len())
            .max_by(|&a, &b| values[a].total_cmp(&values[b]))
            .unwrap();
        [
            positions[index % positions.len()],
            depths[index / positions.len()],
        ]
    };
    let [position, depth] = brightest("--layer 0.24:1.5e8 --velocity 7.5e7");
    assert!(
        (position - POSITION).abs() < 0.03 && (depth - DEPTH).abs() < 0.015,
        "{position} {depth}"
    );
    assert!(brightest("--velocity 7.5e7")[1] < DEPTH - 0.08);
    folder.fail("export out.h5 -o out.png", 2, "holds a processed B-scan");
}

#[test]
fn a_scene_keeps_its_layers_and_its_fitted_picks() {
    let text = std::fs::read_to_string(data("formats/scene-2-picks.toml")).unwrap();
    assert_eq!(Scene::from_toml(&text).unwrap().to_toml(), text);
    let error = Scene::from_toml(&text.replace("depth_uncertainty = 0.007", "")).unwrap_err();
    assert!(
        error.to_string().contains("needs `depth_uncertainty`"),
        "{error}"
    );
}

//! A day's work: a road section is built by depths, processed, saved, reopened and exported.

use egui::Key;
use egui_kittest::kittest::Queryable;

use super::driver::{
    Window, choose, choose_from_list, click, drag, enter_numbers, enter_text, export_command,
    on_radargram, open, photograph, press_with_ctrl, scene, start, type_path, wait, wait_for_scan,
    write_export,
};
use super::echoes::bscan;
use crate::format::{Input, NEW_SCENE};
use crate::model::PreparedScene;
use crate::{Device, Scene};

/// The same road as a scene file gives it, by heights above the bottom of the domain.
const ROAD: &str = "
    version = 1
    domain = { size = [3.0, 1.6], cell = 0.006, time_window = 4e-8 }
    materials.clay = { permittivity = 20, conductivity = 0.05 }
    materials.limestone = { permittivity = 6, conductivity = 0.001 }
    materials.asphalt = { permittivity = 4.83, conductivity = 0.0108 }
    materials.iron = { conductivity = inf }
    materials.plastic = { permittivity = 2.6, conductivity = 0.0017 }
    materials.water = { permittivity = 80, conductivity = 0.0005 }
    waveforms.pulse = { frequency = 4e8 }
    shapes = [
        { type = 'layer', material = 'clay', top = 1.4 },
        { type = 'layer', material = 'limestone', bottom = 1.05, top = 1.3 },
        { type = 'layer', material = 'asphalt', bottom = 1.3, top = 1.4 },
        { type = 'circle', material = 'iron', centre = [0.704, 0.786], radius = 0.08 },
        { type = 'circle', material = 'plastic', centre = [1.5, 0.85], radius = 0.084 },
        { type = 'circle', material = 'water', centre = [1.5, 0.85], radius = 0.07 },
        { type = 'box', material = 'free_space', from = [2.082, 0.828], to = [2.418, 0.996] },
    ]
    sources = [{ position = [0.09, 1.416], waveform = 'pulse' }]
    receivers = [{ position = [0.168, 1.416] }]
    survey = { traces = 58, step = [0.048, 0.0] }";

#[test]
fn a_road_is_built_by_depths_processed_saved_reopened_and_exported() {
    let mut window = open("road", Scene::builtin(NEW_SCENE).unwrap(), Device::Cpu);
    build_the_road(&mut window);
    assert_is_the_road(scene(&window));
    wait_for_scan(&mut window);
    photograph(&mut window, "road-built");

    interpret(&mut window);
    let interpretation = window.state().radargram.interpretation();
    let traces = bscan(&window).traces.clone();
    photograph(&mut window, "road-processed");

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("road.toml");
    press_with_ctrl(&mut window, Key::S);
    type_path(&mut window, &path);
    click(&mut window, "Save here");
    assert!(!window.state().is_unsaved());
    // Closing the window waits for the traces to be written.
    drop(window);

    let mut window = start(Input::open(&path, None).unwrap(), Device::Cpu);
    wait_for_scan(&mut window);
    assert!(window.state().radargram.is_stored && !window.state().is_unsaved());
    assert_eq!(window.state().radargram.interpretation(), interpretation);
    assert!(bscan(&window).traces == traces);

    click(&mut window, "Export…");
    let command = export_command(&window);
    assert!(command.contains("--pick ") && command.contains("--ruler "));
    let figure = folder.path().join("road.png");
    write_export(&mut window, &figure);
    let figure = image::open(figure).unwrap().into_rgb8();
    for colour in [crate::render::PICK_COLOUR, crate::render::RULER_COLOUR] {
        assert!(figure.pixels().filter(|pixel| pixel.0 == colour).count() > 100);
    }
}

fn build_the_road(window: &mut Window) {
    click(window, "dry sand layer");
    click(window, "Delete");
    assert!(scene(window).objects.is_empty());
    click(window, "Layer");
    choose_from_list(window, "Material", "clay");

    click(window, "Survey");
    enter_numbers(window, &[("Frequency", "400 MHz"), ("Cell", "6 mm")]);
    click(window, "Build");
    click(window, "Domain");
    enter_text(window, "Title", "A road");
    let domain = [
        ("Width", "3 m"),
        ("Ground depth", "140 cm"),
        ("Air above", "200 mm"),
        ("Time window", "40 ns"),
    ];
    enter_numbers(window, &domain);

    for (material, thickness) in [("asphalt", "100 mm"), ("limestone", "250 mm")] {
        click(window, "Layer");
        choose_from_list(window, "Material", material);
        enter_numbers(window, &[("Thickness", thickness)]);
    }
    click(window, "Pipe");
    let iron = [
        ("Position", "0.704"),
        ("Cover", "534 mm"),
        ("Diameter", "160 mm"),
    ];
    enter_numbers(window, &iron);

    click(window, "Pipe");
    choose_from_list(window, "Material", "plastic");
    click(window, "Hollow");
    let plastic = [
        ("Position", "1.5"),
        ("Cover", "466 mm"),
        ("Diameter", "168 mm"),
        ("Wall", "14 mm"),
    ];
    enter_numbers(window, &plastic);
    choose_from_list(window, "Filling", "water");

    click(window, "Box");
    let void = [
        ("Position", "2.25"),
        ("Cover", "404 mm"),
        ("Width", "336 mm"),
        ("Thickness", "168 mm"),
    ];
    enter_numbers(window, &void);

    click(window, "Survey");
    let line = [
        ("Traces", "58"),
        ("Start", "90 mm"),
        ("Separation", "78 mm"),
        ("Height", "16 mm"),
        ("Spacing", "48 mm"),
    ];
    enter_numbers(window, &line);
}

/// Checks that every cell and every antenna is as in [`ROAD`].
fn assert_is_the_road(built: &Scene) {
    let expected = Scene::from_toml(ROAD).unwrap();
    let summary = |scene: &Scene| {
        let ends = [0, scene.traces() - 1].map(|trace| scene.points(trace));
        let antennas: Vec<_> = ends
            .iter()
            .flatten()
            .map(|placed| placed.position)
            .collect();
        (scene.cells(), scene.samples(), scene.frequency(), antennas)
    };
    assert_eq!(summary(built), summary(&expected));
    let [columns, rows] = expected.cells();
    let [built, expected] = [built.clone(), expected].map(PreparedScene::new);
    for cell in (0..columns * rows).map(|cell| [cell % columns, cell / columns]) {
        let [found, wanted] = [&built, &expected].map(|scene| {
            let material = scene.model().material_at(cell);
            (material.permittivity, material.conductivity)
        });
        assert_eq!(found, wanted, "{cell:?}");
    }
}

/// Processes the radargram, fits the iron pipe's echo, and lays a ruler over it.
fn interpret(window: &mut Window) {
    click(window, "Interpret");
    click(window, "Remove background");
    choose(window, "Style", "Blue to red");
    wait_for_scan(window);
    click(window, "Measure with a hyperbola");
    let pick = &mut window.state_mut().radargram.marks.picks[0];
    (pick.place, pick.time) = (0.7, 14.9e-9);
    let start = *pick;
    window.run_steps(2);
    window.get_by_label("Fit to the echo").scroll_to_me();
    window.run_steps(20);
    click(window, "Fit to the echo");
    wait(window, "the fit", |app| {
        app.radargram.marks.picks[0] != start
    });
    window.run_steps(20);
    click(window, "Use its velocity");

    click(window, "Ruler");
    let [from, to] = [1.5, 2.25].map(|place| on_radargram(window, place, 25e-9));
    drag(window, from, to);
    let ruler = window.state().radargram.marks.ruler.unwrap();
    assert!(
        bscan(window)
            .ruler_label(&ruler)
            .starts_with("0.75 m, 0 ns")
    );
    wait_for_scan(window);
}

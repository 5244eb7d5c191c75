//! Opening an instrument's file, correcting its headers, and going from it to a scene.

use std::path::{Path, PathBuf};

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, TouchPhase, vec2};
use egui_kittest::kittest::Queryable;

use super::driver::{
    Window, choose, choose_from_list, click, drag, enter_number, export_command, on_radargram,
    open_by_dialog, photograph, scene, start, type_path, wait, wait_for_scan,
};
use super::echoes::bscan;
use super::scenes::{SITE, last_pipe, small_window};
use crate::format::Input;
use crate::format::export::{Export, ExportSource};
use crate::processing::{Dataset, Filter, HorizontalAxis, PICTURE_TRACES};
use crate::simulation::LazyContext;
use crate::{Device, Options, Scene};

#[test]
fn a_line_without_a_spacing_opens_and_is_placed_once_it_is_given() {
    let folder = tempfile::tempdir().unwrap();
    let samples = (0..50 * 8).map(|n: i16| 2000 + n % 50 * (n % 7));
    let path = folder.path().join("line.rd3");
    std::fs::write(&path, Vec::from_iter(samples.flat_map(i16::to_le_bytes))).unwrap();
    let header = "SAMPLES:50\nFREQUENCY:5000\nTIME FLAG:1\nANTENNAS:500 MHz";
    std::fs::write(path.with_extension("rad"), header).unwrap();

    let mut window = small_window();
    open_by_dialog(&mut window, &path);
    wait(&mut window, "the line", |app| app.files.reading.is_some());
    wait_for_scan(&mut window);
    let bscan = window.state().radargram.bscan().unwrap();
    assert_eq!((bscan.columns.len(), bscan.frequency), (8, 500e6));
    assert!(bscan.has(Filter::Dewow) && bscan.horizontal_axis == HorizontalAxis::TraceNumber);
    window.get_by_label_contains("Give the Trace spacing");

    click(&mut window, "Envelope");
    enter_number(&mut window, "Trace spacing", "50 mm");
    wait(&mut window, "the positions", |app| {
        let bscan = app.radargram.bscan().unwrap();
        (bscan.trace_spacing() - 0.05).abs() < 1e-9 && bscan.has(Filter::Envelope)
    });
    assert!(
        window
            .query_by_label_contains("Give the Trace spacing")
            .is_none()
    );

    choose_from_list(&mut window, "Survey", "WARR gather");
    wait(&mut window, "the gather", |app| {
        let last = app.radargram.bscan().unwrap().columns[7];
        last.source == [0.0; 2] && (last.receiver[0] - 0.35).abs() < 1e-9
    });
}

/// Simulates a scene, and writes its traces as SEG-Y, which keeps nothing of the scene.
fn as_measured(text: &str, path: PathBuf) -> PathBuf {
    let scene = Scene::from_toml(text).unwrap();
    let context = LazyContext::new(Options::default().device(Device::Cpu));
    let traces = context
        .get()
        .unwrap()
        .scan(&scene, scene.traces())
        .unwrap()
        .trace_set;
    let source = ExportSource {
        scene: None,
        dataset: Some(&Dataset::new(traces, None)),
        context: &context,
    };
    Export::new(path.clone())
        .write(&source, &mut |_| Ok(()))
        .unwrap();
    path
}

fn open_line(path: &Path) -> Window {
    let mut window = start(Input::open(path, None).unwrap(), Device::Cpu);
    wait_for_scan(&mut window);
    window.run_steps(2);
    window
}

fn double_click(window: &mut Window, pos: Pos2) {
    window.hover_at(pos);
    window.step();
    for pressed in [true, false, true, false] {
        window.input_mut().events.push(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
    }
    window.run_steps(2);
}

fn correlation(window: &Window) -> f64 {
    let processed = window.state().radargram.processed().unwrap();
    processed.agreement.unwrap().correlation
}

#[test]
fn a_line_is_picked_and_modelled_and_stays_while_its_scene_is_edited() {
    let folder = tempfile::tempdir().unwrap();
    let pipe =
        "[[shapes]]\ntype = 'circle'\nmaterial = 'pec'\ncentre = [0.6, 0.21]\nradius = 0.012";
    let path = as_measured(&format!("{SITE}{pipe}"), folder.path().join("line.sgy"));
    let mut window = open_line(&path);
    let near_apex = on_radargram(&window, 0.61, 5.4e-9 - bscan(&window).start);
    double_click(&mut window, near_apex);
    wait(&mut window, "the fit", |app| {
        app.radargram
            .marks
            .picks
            .first()
            .is_some_and(|pick| pick.uncertainty.is_some())
    });
    let pick = window.state().radargram.marks.picks[0];
    let depth = pick.depth(bscan(&window));
    assert!(
        (depth - 0.258).abs() < 2.0 * pick.uncertainty.unwrap().depth,
        "{depth}"
    );
    // The pick's controls have scrolled into view. A taller window shows all the others too.
    window.run_steps(20);
    photograph(&mut window, "measured-pick");
    assert!(window.get_by_label("Save picks…").rect().bottom() < 700.0);
    window.set_size(vec2(1400.0, 1000.0));
    window.run_steps(20);

    click(&mut window, "Save picks…");
    type_path(&mut window, folder.path().join("picks"));
    click(&mut window, "Save here");
    let table = std::fs::read_to_string(folder.path().join("picks.csv")).unwrap();
    assert_eq!(table.lines().count(), 2);

    click(&mut window, "Model this line");
    wait(&mut window, "the model", |app| app.document.is_some());
    wait_for_scan(&mut window);
    assert!(window.state().is_unsaved() && scene(&window).traces() == 41);
    click(&mut window, "Interpret");
    click(&mut window, "3D to 2D");
    click(&mut window, "Envelope");
    wait_for_scan(&mut window);
    let at_first = correlation(&window);
    assert!(at_first > 0.85, "{at_first}");
    photograph(&mut window, "measured-side-by-side");

    click(&mut window, "Take its pulse");
    wait(&mut window, "the pulse", |app| {
        app.document.as_ref().unwrap().scene.frequency().is_none()
    });
    wait_for_scan(&mut window);
    assert!(correlation(&window) > 0.85, "{}", correlation(&window));

    choose(&mut window, "Compare", "Wipe");
    wait_for_scan(&mut window);
    let from = window.get_by_label("Wipe line").rect().center_bottom() - vec2(0.0, 30.0);
    drag(&mut window, from, from + vec2(60.0, 0.0));
    assert!(window.state().plots.wipe > 0.55);
    photograph(&mut window, "measured-wipe");

    // A second pipe, where the line has none, makes the two agree less.
    let before = correlation(&window);
    window.state_mut().radargram.marks.picks[0].place -= 0.3;
    click(&mut window, "Add to the scene");
    wait_for_scan(&mut window);
    assert!(
        (last_pipe(&window).centre[0] - window.state().radargram.marks.picks[0].place).abs() < 1e-3
    );
    assert!(
        correlation(&window) < before - 0.05,
        "{}",
        correlation(&window)
    );

    window.key_press_modifiers(Modifiers::COMMAND, Key::E);
    window.run_steps(3);
    let command = export_command(&window);
    assert!(
        command.contains("--beside") && command.contains("line.sgy"),
        "{command}"
    );
}

#[test]
fn a_long_line_is_thinned_until_the_view_is_close_enough() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("long.rd3");
    let samples = (0..20_000 * 32).map(|n: i32| (n % 32 * (n / 32 % 97)) as i16);
    std::fs::write(&path, Vec::from_iter(samples.flat_map(i16::to_le_bytes))).unwrap();
    let header =
        "SAMPLES:32\nFREQUENCY:5000\nDISTANCE FLAG:1\nDISTANCE INTERVAL:0.05\nANTENNAS:500 MHz";
    std::fs::write(path.with_extension("rad"), header).unwrap();
    let mut window = open_line(&path);
    assert!(bscan(&window).columns.len() <= PICTURE_TRACES && bscan(&window).span()[1] > 999.0);

    let pointer = on_radargram(&window, 700.0, 2e-9);
    window.hover_at(pointer);
    for _ in 0..200 {
        window.event(Event::MouseWheel {
            unit: MouseWheelUnit::Point,
            delta: vec2(0.0, 7.0),
            phase: TouchPhase::Move,
            source: egui::MouseWheelSource::Trackpad,
            modifiers: Modifiers::SHIFT,
        });
    }
    window.run_steps(3);
    let assert_shows_every_trace = |window: &mut Window| {
        wait_for_scan(window);
        let [left, right] = window.state().plots.radargram.unwrap().across;
        let [start, end] = bscan(window).span();
        assert!(start <= left && right <= end, "{left} {right}");
        assert!(
            (bscan(window).trace_spacing() - 0.05).abs() < 1e-9,
            "{left} {right}"
        );
        left
    };
    let left = assert_shows_every_trace(&mut window);
    assert!((650.0..700.0).contains(&left), "{left}");
    drag(&mut window, pointer, pointer - vec2(400.0, 0.0));
    assert!(assert_shows_every_trace(&mut window) > left + 0.2);
}

#[test]
fn a_profile_takes_the_velocities_that_were_found_in_a_gather() {
    let folder = tempfile::tempdir().unwrap();
    let floor = "[[shapes]]\ntype = 'layer'\nmaterial = 'pec'\ntop = 0.15";
    let survey = "traces = 19\nsource_step = [-0.024, 0]\nreceiver_step = [0.024, 0]";
    let gather = SITE
        .replace("traces = 41\nstep = [0.024, 0]", survey)
        .replace("[0.09, 0.48]", "[0.57, 0.48]")
        .replace("[0.15, 0.48]", "[0.63, 0.48]");
    let mut window = open_line(&as_measured(
        &format!("{gather}{floor}"),
        folder.path().join("cmp.sgy"),
    ));
    click(&mut window, "Analyse velocities");
    wait(&mut window, "the analysis", |app| app.velocities.is_some());
    window.run_steps(3);
    window.get_by_label("ground wave");
    photograph(&mut window, "velocity-analysis");

    let profile = as_measured(&SITE.replace("41", "5"), folder.path().join("profile.sgy"));
    window.state_mut().velocities.as_mut().unwrap().is_shown = false;
    open_by_dialog(&mut window, &profile);
    wait(&mut window, "the profile", |app| app.source == profile);
    wait_for_scan(&mut window);
    click(&mut window, "Use the gather's velocities");
    click(&mut window, "Add a layer above");
    enter_number(&mut window, "Velocity of layer 1", "0.2");
    wait_for_scan(&mut window);
    let ground = &bscan(&window).half_space;
    assert!((ground.velocity / 1.5e8 - 1.0).abs() < 0.06, "{ground:?}");
    assert_eq!(ground.layers[0].velocity, 2e8);
}

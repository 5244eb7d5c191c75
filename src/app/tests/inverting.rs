//! Inverting in the window, and the sensitivity of one trace.

use egui_kittest::kittest::Queryable;

use super::driver::{
    Window, ask_to_close, choose, click, drag, enter_number, on_radargram, open, open_by_dialog,
    photograph, scene, type_path, wait, wait_for_failure, wait_for_scan,
};
use super::scenes::{SiteFile, last_pipe};
use crate::app::state::App;
use crate::app::workers::{InversionProgress, InversionStage};
use crate::{Device, Scene};

fn progress(app: &App) -> Option<&InversionProgress> {
    Some(&app.inversion.as_ref()?.picture.as_ref()?.progress)
}

fn wait_for_stage(window: &mut Window, stage: InversionStage) {
    wait(window, "the inversion", |app| {
        progress(app).is_some_and(|progress| progress.stage == stage)
    });
}

/// The distance of the permittivity that was found from a map.
fn distance_from(window: &Window, map: &[f64]) -> f64 {
    let found = &progress(window.state()).unwrap().found[0];
    let squares = found.iter().zip(map).map(|(a, b)| (a - b).powi(2));
    squares.sum::<f64>().sqrt()
}

fn tomography() -> Window {
    let mut window = open(
        "tomography",
        Scene::builtin("tomography").unwrap(),
        Device::Cpu,
    );
    wait_for_scan(&mut window);
    click(&mut window, "Invert");
    window
}

#[test]
fn a_scenes_own_survey_is_inverted_paused_and_kept() {
    let site = SiteFile::new();
    let mut window = tomography();
    photograph(&mut window, "invert-tab");
    enter_number(&mut window, "Iterations a band", "12");
    click(&mut window, "Invert this scene's survey");
    click(&mut window, "Pause it");
    wait_for_stage(&mut window, InversionStage::Paused);
    let truth = progress(window.state()).unwrap().setting.reference[0].clone();
    let early = distance_from(&window, &truth);
    photograph(&mut window, "inversion-paused");

    click(&mut window, "Resume it");
    wait_for_stage(&mut window, InversionStage::Finished);
    assert!(distance_from(&window, &truth) < 0.5 * early);
    for label in ["Found", "True", "The inversion has finished."] {
        window.get_by_label(label);
    }
    photograph(&mut window, "inversion");
    for property in ["Conductivity", "Sensitivity"] {
        click(&mut window, property);
        photograph(&mut window, &format!("inversion-{property}"));
    }
    window.get_by_label("How well the survey sees");

    let kept = site.beside("found.h5");
    click(&mut window, "Keep it…");
    type_path(&mut window, &kept);
    click(&mut window, "Save here");
    wait(&mut window, "the file", |_| kept.exists());
    open_by_dialog(&mut window, &kept);
    let ground = scene(&window).ground().unwrap();
    let cells =
        (0..ground.cells()[1]).flat_map(|row| (0..ground.cells()[0]).map(move |i| [i, row]));
    let opened = Vec::from_iter(cells.map(|cell| ground.permittivity(cell)));
    assert_eq!(distance_from(&window, &opened), 0.0);
    click(&mut window, "Discard it");
    wait_for_scan(&mut window);
    photograph(&mut window, "inverted-scene");
    assert!(window.state().inversion.is_none());
}

#[test]
fn open_traces_are_inverted_from_a_start_and_cancelled() {
    let site = SiteFile::new();
    let mut window = tomography();
    let [data, start] = ["data.h5", "start.toml"].map(|name| site.beside(name));
    let formats = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/formats");
    // Without its scene, a result is like one of gprMax's.
    std::fs::copy(formats.join("holes-4.data.h5"), &data).unwrap();
    let mut unlocked = hdf5::File::with_options();
    unlocked.with_fapl(|access| access.file_locking(false));
    unlocked.open_rw(&data).unwrap().unlink("scene").unwrap();
    open_by_dialog(&mut window, &data);
    wait_for_scan(&mut window);
    let text = std::fs::read_to_string(formats.join("holes-4.toml")).unwrap();
    let invert_from = |window: &mut Window, text: &str| {
        std::fs::write(&start, text).unwrap();
        click(window, "Invert from a start…");
        type_path(window, &start);
        click(window, "Open");
    };
    invert_from(
        &mut window,
        &text.replace("permittivity = 5", "permittivity = 5, permeability = 2"),
    );
    wait_for_failure(&mut window);
    wait(&mut window, "the refusal", |app| app.inversion.is_none());
    window.get_by_label_contains("`sand` is magnetic");

    invert_from(&mut window, &text);
    click(&mut window, "Pause it");
    wait_for_stage(&mut window, InversionStage::Paused);
    window.get_by_label("Start");
    let before = std::fs::read(&data).unwrap();
    click(&mut window, "Keep it…");
    type_path(&mut window, &data);
    click(&mut window, "Replace");
    wait_for_failure(&mut window);
    assert!(std::fs::read(&data).unwrap() == before);
    click(&mut window, "Cancel it");
    assert!(window.state().inversion.is_none());
}

#[test]
fn quitting_asks_about_an_inversion_until_its_latest_ground_is_kept() {
    let site = SiteFile::new();
    let is_unsaved = |app: &App| progress(app).is_some_and(|progress| progress.is_unsaved);
    let mut window = tomography();
    enter_number(&mut window, "Iterations a band", "1000");
    click(&mut window, "Invert this scene's survey");
    wait(&mut window, "an iteration", is_unsaved);
    ask_to_close(&mut window);
    photograph(&mut window, "quitting-an-inversion");
    click(&mut window, "Cancel");
    assert!(!window.state().files.is_quitting);

    let kept = site.beside("found.h5");
    choose(&mut window, "File", "Quit");
    click(&mut window, "Keep it first…");
    type_path(&mut window, &kept);
    click(&mut window, "Save here");
    wait(&mut window, "the file", |app| !is_unsaved(app));
    Scene::load(&kept).unwrap();
    assert!(!window.state().files.is_quitting);
    ask_to_close(&mut window);
    assert!(!window.state().files.has_dialog());

    // With unsaved edits as well, it asks about each in turn.
    click(&mut window, "Resume it");
    wait(&mut window, "another iteration", is_unsaved);
    let document = window.state_mut().document.as_mut().unwrap();
    document.edit(|scene| scene.title = "Edited".to_owned());
    window.run_steps(2);
    ask_to_close(&mut window);
    click(&mut window, "Discard them");
    assert!(!window.state().files.is_quitting);
    click(&mut window, "Discard it and quit");
    assert!(window.state().files.is_quitting);
}

#[test]
fn a_kept_run_is_inverted_from_the_edited_scene() {
    let mut window = tomography();
    choose(&mut window, "Compare", "Keep this run");
    wait(&mut window, "the kept run", |app| {
        app.radargram.processed().unwrap().other_run.is_some()
    });
    let document = window.state_mut().document.as_mut().unwrap();
    document.edit(|scene| scene.objects.truncate(4));
    wait(&mut window, "the edit", |app| app.radargram.is_stale);
    wait_for_scan(&mut window);
    window.state_mut().settings.inversion.iterations = 1;
    click(&mut window, "Invert the kept run");
    wait_for_stage(&mut window, InversionStage::Finished);

    // The channel is missing from the start, and its middle is at column 44 and row 107.
    let progress = progress(window.state()).unwrap();
    let channel = 107 * 110 + 44;
    assert_eq!(progress.setting.reference[0][channel], 4.5);
    assert!(progress.found[0][channel] < 5.5);
}

#[test]
fn an_echo_is_sensitive_to_the_ground_above_its_pipe() {
    let site = SiteFile::new();
    let mut window = site.open(Device::Cpu);
    click(&mut window, "Pipe");
    wait_for_scan(&mut window);
    // The apex of the pipe's echo comes 2 ns after time zero.
    let pipe = last_pipe(&window);
    let on_echo = on_radargram(&window, pipe.centre[0], 2e-9);
    drag(&mut window, on_echo, on_echo);
    click(&mut window, "Invert");
    click(&mut window, "Show its sensitivity");
    wait(&mut window, "the sensitivity", |app| {
        app.sensitivity.is_some()
    });
    photograph(&mut window, "sensitivity");

    let sensitivity = &window.state().sensitivity.as_ref().unwrap().sensitivity;
    let rows = sensitivity.delays.chunks(sensitivity.grid.cells[0]);
    let by_row = Vec::from_iter(rows.map(|row| row.iter().sum::<f64>()));
    let (below, above) = by_row.split_at((pipe.centre[1] / 0.006) as usize);
    let [below, above] = [below, above].map(|rows| rows.iter().sum::<f64>());
    assert!(below.abs() < 0.1 * above, "{below}, {above}");
    // The two-way time is 2 d √εr / c, so its derivative is d / (c √εr). The air adds to that.
    let of_ray = (0.48 - pipe.centre[1] - pipe.radius) / (3e8 * 2.0);
    let ratio = above * 0.006 * 0.006 / of_ray;
    assert!((0.9..1.5).contains(&ratio), "{ratio}");
}

//! Opening and saving files, and keeping unsaved edits safe.

use std::path::Path;

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::driver::{
    ask_to_close, choose, click, drop_file, enter_number, is_wave_coloured, pause, playback, scene,
    start, wait, wait_for_failure, wait_for_playback, wait_for_scan,
};
use super::echoes::{bscan, strongest};
use super::scenes::{SITE, SMALL_SCENE, SiteFile, small_window, uninterrupted};
use crate::app::files::Dialog;
use crate::app::state::{Document, Message};
use crate::format::Input;
use crate::{Component, Device, Options, Scene};

#[test]
fn unsaved_work_is_asked_about_and_survives_errors_and_changes_on_disk() {
    let site = SiteFile::new();
    let mut window = site.open(Device::Cpu);
    std::fs::write(&site.path, SITE.replace("A site", "Another site")).unwrap();
    wait(&mut window, "the reload", |app| {
        app.document.as_ref().unwrap().scene.title == "Another site"
    });

    click(&mut window, "Pipe");
    std::fs::write(&site.path, SITE).unwrap();
    wait(&mut window, "the notice", |app| app.files.is_behind_disk);
    click(&mut window, "Keep mine");

    let broken = site.beside("broken.in");
    std::fs::write(&broken, "#domain: 1 1\n").unwrap();
    drop_file(&mut window, &broken);
    click(&mut window, "Cancel");
    drop_file(&mut window, &broken);
    click(&mut window, "Discard them");
    wait_for_failure(&mut window);
    assert_eq!(scene(&window).objects.len(), 2);

    click(&mut window, "Dismiss");
    click(&mut window, "Domain");
    enter_number(&mut window, "Cell", "0.002");
    window.get_by_label_contains("the domain is too large");
    window.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    window.run_steps(2);

    ask_to_close(&mut window);
    click(&mut window, "Save them");
    let saved = Scene::load(&site.path).unwrap();
    assert_eq!(saved.to_toml(), scene(&window).to_toml());
    assert_eq!(scene(&window).objects.len(), 2);
}

#[test]
fn every_save_keeps_the_bytes_that_were_not_edited() {
    let site = SiteFile::new();
    let text = SITE.replace('\n', "\r\n").replace(" = ", "\t= ");
    let with_title = |title: &str| {
        let text = text.replace("'A site'", title);
        [b"# \x8d\xbb\r\n", text.as_bytes()].concat()
    };
    std::fs::write(&site.path, with_title("'A site'")).unwrap();
    let input = Input::open(&site.path, None).unwrap();
    let mut document = Document::new(input.name, input.scene.unwrap(), input.scene_file);
    for (title, written, name) in [
        ("A site", "'A site'", "site.toml"),
        ("B", "\"B\"", "site.toml"),
        ("C", "\"C\"", "site.toml"),
        ("D", "\"D\"", "copy.toml"),
    ] {
        document.edit(|scene| scene.title = title.to_owned());
        document
            .save(&site.beside(name), Default::default())
            .unwrap();
        assert_eq!(
            std::fs::read(site.beside(name)).unwrap(),
            with_title(written)
        );
    }
}

#[test]
fn a_dropped_file_does_not_replace_a_dialog() {
    let site = SiteFile::new();
    let mut window = small_window();
    choose(&mut window, "File", "Save as…");
    window
        .state_mut()
        .document
        .as_mut()
        .unwrap()
        .edit(|scene| scene.title = "New".to_owned());
    window.run_steps(2);
    drop_file(&mut window, &site.path);
    assert!(matches!(
        window.state().files.dialog,
        Some(Dialog::Picker(_))
    ));
    window.get_by_label_contains("site.toml was not opened");
}

#[test]
fn models_and_results_open_by_dropping() {
    let site = SiteFile::new();
    let mut window = site.open(Device::Cpu);
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/conformance");
    let model = data.join("bscan.n12.in");
    let gprmax_result = data.join("bscan.n12.h5");
    let own_result = site.beside("ours.h5");
    let options = Options::default().device(Device::Cpu);
    let radargram = crate::scan(&Scene::load(&model).unwrap(), 5, &options).unwrap();
    radargram.save(&own_result).unwrap();

    for (path, has_scene, is_stored) in [
        (model, true, false),
        (own_result, true, true),
        (gprmax_result, false, true),
    ] {
        drop_file(&mut window, &path);
        wait(&mut window, "the file", |app| app.source == path);
        wait_for_scan(&mut window);
        let app = window.state();
        assert_eq!(app.playback.is_some(), has_scene, "{}", path.display());
        assert_eq!(app.radargram.is_stored, is_stored, "{}", path.display());
        assert!(bscan(&window).traces.len() >= 5);
        assert!(strongest(&window).size > 0.0);
    }
    assert_eq!(bscan(&window).traces.len(), 12);
}

#[test]
fn a_result_whose_imports_have_changed_opens_without_its_scene() {
    let site = SiteFile::new();
    let result = site.beside("result.h5");
    let scene = Scene::from_toml(&SMALL_SCENE.replace("3000", "300")).unwrap();
    let options = Options::default().device(Device::Cpu);
    crate::scan(&scene, 1, &options)
        .unwrap()
        .save(&result)
        .unwrap();
    let mut input = Input::open(&result, None).unwrap();
    input.stale_scene = Some("ground.png has changed".to_owned());
    let mut window = start(input, Device::Cpu);
    wait_for_scan(&mut window);
    window.get_by_label_contains("ground.png has changed");
    let app = window.state();
    assert!(app.radargram.is_stored && app.document.is_none() && app.playback.is_none());
}

#[test]
fn the_gallery_opens_another_scene_with_its_warnings() {
    let mut window = small_window();
    choose(
        &mut window,
        "Gallery",
        &Scene::builtin("soil-iron-magnetic").unwrap().title,
    );
    wait_for_playback(&mut window, "the other scene", |playback| {
        playback.model().grid.cells == [2000, 1000] && playback.field.is_some()
    });
    window.get_by_label_contains("too few cells a wavelength in iron");
}

#[test]
fn it_saves_the_instant_on_screen_and_overwrites_nothing() {
    let mut window = small_window();
    let folder = tempfile::tempdir().unwrap();
    window.state_mut().files.folder = folder.path().to_owned();
    wait_for_playback(&mut window, "a wave", |playback| playback.step() > 150);
    let step = pause(&mut window);
    let snapshot_path = |ending: &str| folder.path().join(format!("small-step{step}{ending}"));
    for (item, ending) in [("as HDF5", ".h5"), ("as HDF5", "-2.h5"), ("as PNG", ".png")] {
        choose(&mut window, "File", item);
        let expected = format!("saved {}", snapshot_path(ending).display());
        wait(&mut window, "the file", |app| match &app.message {
            Some(Message::Notice(notice)) => notice.to_string() == expected,
            _ => false,
        });
    }

    let file = hdf5::File::open(snapshot_path(".h5")).unwrap();
    let steps = file.dataset("snapshots/step").unwrap();
    assert_eq!(steps.read_raw::<usize>().unwrap(), [step]);
    let field = file.dataset("snapshots/Ez").unwrap();
    let expected = uninterrupted(step).snapshot().unwrap();
    assert_eq!(
        field.read_raw::<f64>().unwrap(),
        expected.values(Component::Ez).unwrap()
    );

    let picture = image::open(snapshot_path(".png")).unwrap().into_rgb8();
    let wave = picture.pixels().filter(|pixel| is_wave_coloured(&pixel.0));
    assert!(wave.count() > 10_000, "the picture shows no wave");
}

#[test]
fn a_failed_save_is_shown_and_the_scene_goes_on() {
    let mut window = small_window();
    window.state_mut().files.folder = "no such folder".into();
    choose(&mut window, "File", "as HDF5");
    wait_for_failure(&mut window);
    window.get_by_label_contains("does not exist");
    let step = playback(&window).step();
    wait_for_playback(&mut window, "more steps", |playback| playback.step() > step);
}

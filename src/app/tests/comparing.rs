//! Comparing traces: two runs, the receivers of a tomography, and the surveys of a time-lapse.

use egui_kittest::kittest::Queryable;

use super::driver::{
    Window, choose, choose_from_list, click, enter_number, export_command, open, photograph,
    playback, type_path, wait, wait_for_playback, wait_for_scan, write_export,
};
use super::echoes::{apex, bscan, strongest};
use super::scenes::{SMALL_SCENE, SiteFile, last_pipe};
use crate::{Device, Scene};

fn keep_and_subtract(window: &mut Window) {
    choose(window, "Compare", "Keep this run");
    wait(window, "the kept run", |app| {
        app.radargram.processed().unwrap().other_run.is_some()
    });
    choose(window, "Compare", "Difference");
}

#[test]
fn a_kept_run_stands_beside_the_next_or_is_subtracted_from_it() {
    let site = SiteFile::new();
    let mut window = site.open(Device::Cpu);
    let bare = bscan(&window).traces.clone();
    click(&mut window, "Export…");
    write_export(&mut window, &site.beside("bare.h5"));
    keep_and_subtract(&mut window);
    wait_for_scan(&mut window);
    assert_eq!(strongest(&window).size, 0.0);

    click(&mut window, "Pipe");
    wait_for_scan(&mut window);
    assert!((apex(&window).place - last_pipe(&window).centre[0]).abs() < 0.05);
    choose(&mut window, "Compare", "Side by side");
    choose(&mut window, "Style", "Wiggles");
    wait_for_scan(&mut window);
    let beside = window
        .state()
        .radargram
        .processed()
        .unwrap()
        .beside
        .as_ref();
    assert!(beside.unwrap().bscan.traces == bare);
    photograph(&mut window, "side-by-side");

    click(&mut window, "Export…");
    window.get_by_label_contains("the kept run is in no file");
    let figure = site.beside("both.png");
    write_export(&mut window, &figure);
    assert!(image::open(figure).unwrap().width() > 2000);

    choose(&mut window, "Compare", "Compare with a file…");
    type_path(&mut window, site.beside("bare.h5"));
    click(&mut window, "Open");
    wait(&mut window, "the other run", |app| {
        let beside = app.radargram.processed().unwrap().beside.as_ref();
        beside.is_some_and(|other| other.bscan.title == "bare.h5")
    });
    click(&mut window, "Export…");
    assert!(export_command(&window).contains("--style wiggles --beside "));
}

#[test]
fn picks_and_a_kept_run_stay_with_the_ground_when_the_domain_is_padded() {
    let site = SiteFile::new();
    let mut window = site.open(Device::Cpu);
    click(&mut window, "Pipe");
    wait_for_scan(&mut window);
    let echo = apex(&window).size;
    click(&mut window, "Interpret");
    click(&mut window, "Measure with a hyperbola");
    let pick_from_pipe = |window: &Window| {
        window.state().radargram.marks.picks[0].place - last_pipe(window).centre[0]
    };
    let (pipe, distance) = (last_pipe(&window).centre[0], pick_from_pipe(&window));
    keep_and_subtract(&mut window);

    let document = window.state_mut().document.as_mut().unwrap();
    document.edit(|scene| {
        scene.pml.cells[0][0] = 30;
        scene.make_room(&[]);
    });
    wait(&mut window, "the edit", |app| app.radargram.is_stale);
    wait_for_scan(&mut window);
    assert!(last_pipe(&window).centre[0] > pipe + 0.1);
    assert!((pick_from_pipe(&window) - distance).abs() < 1e-9);
    assert!(strongest(&window).size < 0.01 * echo);
}

/// Four shots in one borehole, into five receivers in another.
const TOMOGRAPHY: &str = "
    version = 1
    domain = { size = [0.6, 0.8], cell = 0.01, time_window = 6e-9 }
    waveforms.pulse = { frequency = 800e6 }
    sources = [{ position = [0.15, 0.2], waveform = 'pulse' }]
    receivers = [{ position = [0.45, 0.2], to = [0.45, 0.6], step = [0, 0.1] }]
    survey = { traces = 4, source_step = [0, 0.1] }";

#[test]
fn every_trace_of_a_tomography_can_be_seen_and_is_exported() {
    let site = SiteFile::new();
    let mut window = open("holes", Scene::from_toml(TOMOGRAPHY).unwrap(), Device::Cpu);
    wait_for_scan(&mut window);
    click(&mut window, "Export…");
    click(&mut window, "CSV");
    window.get_by_label("All 20 traces of every receiver, not only the 4 on screen");
    let table = site.beside("holes.csv");
    write_export(&mut window, &table);
    let text = std::fs::read_to_string(table).unwrap();
    assert_eq!(text.lines().next().unwrap().split(',').count(), 1 + 20);

    click(&mut window, "Interpret");
    choose_from_list(&mut window, "Traces shown", "of all receivers");
    wait_for_scan(&mut window);
    let all = bscan(&window).traces.clone();
    assert!(all.len() == 20 && !bscan(&window).has_depth());
    photograph(&mut window, "tomography");
    choose_from_list(&mut window, "Traces shown", "of shot");
    enter_number(&mut window, "Number", "3");
    wait_for_scan(&mut window);
    assert!(bscan(&window).traces == all[10..15]);
    assert_eq!(bscan(&window).axis_name(), "height (m)");
}

#[test]
fn a_gather_is_drawn_against_offset() {
    let site = SiteFile::new();
    let mut window = site.open(Device::Cpu);
    click(&mut window, "Survey");
    for kind in ["Common midpoint", "Common shot"] {
        click(&mut window, kind);
        wait_for_scan(&mut window);
        let bscan = bscan(&window);
        assert_eq!(bscan.axis_name(), "offset (m)");
        for tick in bscan.place_ticks(bscan.span(), 8.0) {
            let column = bscan.column_at(tick.value);
            let offset = column.receiver[0] - column.source[0];
            assert!(
                (offset - tick.label.parse::<f64>().unwrap()).abs() < 0.015,
                "{kind}"
            );
        }
    }
}

#[test]
fn the_probes_and_the_surveys_of_a_time_lapse_share_a_plot_and_a_table() {
    let site = SiteFile::new();
    let mut text = SMALL_SCENE
        .replace("permittivity = 5", "diffusivity = 1e-6")
        .replace("3000", "400");
    text += "\ndiffusion = { duration = 5e4, intervals = 10, edges.left = 0.1, \
             probes = [{ position = [0.1, 0.2] }, { position = [0.3, 0.2] }], \
             radar = { times = [0, 2.2e4, 5e4], material = 'soil' } }";
    let mut window = open("wet", Scene::from_toml(&text).unwrap(), Device::Cpu);
    click(&mut window, "Time-lapse");
    wait(&mut window, "the surveys", |app| app.time_lapse.is_some());
    let changes = window.state().time_lapse.as_ref().unwrap().changes.clone();
    assert!(changes[0][1] == 0.0 && changes[1][1] > 0.0 && changes[2][1] > changes[1][1]);
    let last_step = playback(&window).info.timeline.steps;
    window
        .get_by_label("Timeline")
        .set_value_accesskit(last_step as f64);
    wait_for_playback(&mut window, "the end", |playback| {
        playback.step() == last_step
    });
    let readings = playback(&window).samples.clone();
    assert!(readings.len() == 2 && readings[0][10] > readings[1][10]);
    photograph(&mut window, "time-lapse");

    click(&mut window, "Export…");
    let table = site.beside("wet.csv");
    write_export(&mut window, &table);
    let text = std::fs::read_to_string(table).unwrap();
    assert!(text.starts_with("time_s,probe1,probe2,radar_change_percent\n"));
    let column = |index: usize| -> Vec<f64> {
        let cells = text.lines().map(|line| line.split(',').nth(index).unwrap());
        cells.filter_map(|cell| cell.parse().ok()).collect()
    };
    assert!(column(0).is_sorted() && column(0).len() == 11 + 3);
    assert_eq!([column(1), column(2)], readings[..]);
    assert!(
        column(3)
            .iter()
            .eq(changes.iter().map(|[_, change]| change))
    );
}

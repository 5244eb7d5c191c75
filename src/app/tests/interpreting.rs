//! Processing the radargram, and measuring a velocity in it.

use egui_kittest::kittest::Queryable;

use super::driver::{Window, click, drag, on_radargram, wait, wait_for_scan};
use super::echoes::{apex, bscan};
use super::scenes::{SiteFile, last_pipe};
use crate::Device;
use crate::processing::Filter;
use crate::scene::Hyperbola;

#[test]
fn the_hyperbola_is_dragged_onto_an_echo_and_steps_are_reordered() {
    let site = SiteFile::new();
    let mut window = site.open(Device::Cpu);
    for label in [
        "Pipe",
        "Interpret",
        "Remove background",
        "Envelope",
        "Pin",
        "Measure with a hyperbola",
    ] {
        click(&mut window, label);
    }
    wait_for_scan(&mut window);

    let apex = apex(&window);
    let limb_place = apex.place - 0.36;
    let limb_time = time_of_maximum(&window, limb_place);
    let radius = last_pipe(&window).radius;
    hyperbola(&mut window).radius = radius;
    drag_handle(&mut window, "Apex", apex.place, apex.time);
    drag_handle(&mut window, "Left limb", limb_place, limb_time);
    assert_measures_the_sand(&window);
    assert_eq!(window.state().radargram.pinned.len(), 1);

    let wrong_velocity = 1e8;
    hyperbola(&mut window).radius = 0.0;
    hyperbola(&mut window).velocity = wrong_velocity;
    window.run_steps(2);
    window.get_by_label_contains("true: ").click_accesskit();
    wait(&mut window, "the fit", |app| {
        app.radargram.marks.picks[0].velocity != wrong_velocity
    });
    assert_measures_the_sand(&window);

    window.get_by_label("Time zero earlier").scroll_to_me();
    window.run_steps(20);
    for _ in 0..3 {
        click(&mut window, "Remove background earlier");
    }
    wait_for_scan(&mut window);
    assert_eq!(bscan(&window).history.0[0].filter, Filter::Background);
}

fn hyperbola(window: &mut Window) -> &mut Hyperbola {
    &mut window.state_mut().radargram.marks.picks[0]
}

/// The time of the largest sample of the trace at this place.
fn time_of_maximum(window: &Window, place: f64) -> f64 {
    let bscan = bscan(window);
    let trace = &bscan.traces[bscan.nearest_trace(place)];
    let sample = (0..trace.len())
        .max_by(|&a, &b| trace[a].total_cmp(&trace[b]))
        .unwrap();
    sample as f64 * bscan.time_step
}

fn drag_handle(window: &mut Window, handle: &str, place: f64, time: f64) {
    let from = window.get_by_label(handle).rect().center();
    let to = on_radargram(window, place, time);
    drag(window, from, to);
}

/// Checks that the hyperbola gives the sand's permittivity, which is 4, to within a tenth.
#[track_caller]
fn assert_measures_the_sand(window: &Window) {
    let hyperbola = window.state().radargram.marks.picks[0];
    let permittivity = hyperbola.half_space(bscan(window)).permittivity();
    assert!((permittivity / 4.0 - 1.0).abs() < 0.1, "{permittivity}");
}

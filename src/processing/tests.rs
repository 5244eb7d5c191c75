//! Each filter on signals with a known answer, and migration and velocity fits on a simulated pipe.

mod lines;

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use super::bscan::Bscan;
use super::dataset::Dataset;
use super::settings::ProcessingSettings;
use super::steps::{Filter, Pipeline, Step};
use crate::base::units::LIGHT_SPEED;
use crate::grid::Component;
use crate::model::PreparedScene;
use crate::scene::Hyperbola;
use crate::scene::{Point, Scene};
use crate::traces::{Output, Recording, TraceSet};
use crate::{Device, Options, Precision};

/// The time step of the synthetic traces, in seconds.
const DT: f64 = 1e-11;
const SAMPLES: usize = 4000;

fn process(dataset: &Dataset, pipeline: &str, velocity: Option<f64>) -> Bscan {
    let settings = ProcessingSettings {
        pipeline: pipeline.parse().unwrap(),
        velocity,
        ..ProcessingSettings::default()
    };
    dataset.process(&settings).unwrap()
}

/// Processes traces that are given as functions of time, and have no scene.
fn processed(traces: &[&dyn Fn(f64) -> f64], pipeline: &str) -> Bscan {
    let values = traces
        .iter()
        .flat_map(|trace| (0..SAMPLES).map(move |n| trace(n as f64 * DT)))
        .collect();
    let trace_set = TraceSet {
        title: String::new(),
        precision: Precision::Double,
        time_step: DT,
        zeros: vec![0.0; SAMPLES],
        is_computed: vec![true; traces.len()],
        source_positions: Vec::new(),
        receivers: vec![Recording {
            positions: Vec::new(),
            outputs: vec![Output {
                component: Component::Ez,
                samples: values,
            }],
        }],
        stale_fingerprint: None,
        measurement: None,
    };
    process(&Dataset::new(trace_set, None), pipeline, None)
}

fn tone(frequency: f64) -> impl Fn(f64) -> f64 {
    move |t| (TAU * frequency * t).sin()
}

/// The greatest difference between a trace and a function of time, away from the trace's ends.
fn error(trace: &[f64], expected: impl Fn(f64) -> f64) -> f64 {
    (1500..2500)
        .map(|n| (trace[n] - expected(n as f64 * DT)).abs())
        .fold(0.0, f64::max)
}

#[test]
fn time_zero_finds_the_first_arrival_and_drops_what_came_before() {
    let burst = |t: f64, at: f64| (-((t - at) / 1e-9).powi(2)).exp() * tone(1e9)(t);
    let trace = |t| 0.6 * burst(t, 5e-9) + burst(t, 20e-9);
    let picked = processed(&[&trace], "time-zero");
    assert!((picked.start - 5e-9).abs() < 2.0 * DT);
    assert!((picked.frequency / 1e9 - 1.0).abs() < 0.05);
    assert!(error(&picked.traces[0], |t| trace(t + picked.start)) < 1e-9);

    let given = processed(&[&trace], "time-zero=3e-9");
    assert_eq!(given.samples(), SAMPLES - 300);
}

#[test]
fn dewow_removes_a_drift_and_keeps_the_tone() {
    let bscan = processed(&[&|t| 3.0 + t / 1e-8 + tone(1e9)(t)], "dewow=2e-9");
    assert!(error(&bscan.traces[0], tone(1e9)) < 0.01);
}

#[test]
fn background_removal_leaves_what_differs() {
    let with_echo = |t| tone(1e9)(t) + tone(3e8)(t);
    let bscan = processed(&[&with_echo, &tone(1e9), &tone(1e9)], "background");
    assert!(error(&bscan.traces[0], tone(3e8)) < 1e-12);
    assert_eq!(error(&bscan.traces[1], |_| 0.0), 0.0);
}

#[test]
fn the_band_pass_is_3_db_down_at_its_corners_and_24_db_an_octave_beyond_with_no_delay() {
    for (frequency, gain) in [
        (2.5e8, 0.0624),
        (5e8, FRAC_1_SQRT_2),
        (1.4e9, 1.0),
        (4e9, FRAC_1_SQRT_2),
        (8e9, 0.0624),
    ] {
        let bscan = processed(&[&tone(frequency)], "band-pass=5e8:4e9");
        let expected = |t| gain * tone(frequency)(t);
        assert!(error(&bscan.traces[0], expected) < 2e-3, "{frequency}");
    }
}

#[test]
fn power_gain_undoes_a_decay_of_its_power() {
    let decaying = |t: f64| tone(1e9)(t) / (t / 1e-9).max(1.0).powf(1.5);
    let bscan = processed(&[&decaying], "time-zero=0,gain=1.5");
    // The gain counts time in periods of the estimated frequency, which is not exactly 1 GHz.
    let expected = |t| tone(1e9)(t) * (bscan.frequency / 1e9).powf(1.5);
    assert!(error(&bscan.traces[0], expected) < 1e-9);
}

#[test]
fn agc_gives_a_fading_tone_a_root_mean_square_of_one() {
    let bscan = processed(&[&|t| (-t / 1e-8).exp() * tone(1e9)(t)], "agc=2e-9");
    assert!(error(&bscan.traces[0], |t| 2f64.sqrt() * tone(1e9)(t)) < 0.03);
}

#[test]
fn the_envelope_of_a_burst_is_its_bell() {
    let bell = |t: f64| (-((t - 20e-9) / 3e-9).powi(2)).exp();
    let bscan = processed(&[&|t| bell(t) * tone(1e9)(t)], "envelope");
    assert!(error(&bscan.traces[0], bell) < 1e-6);
}

#[test]
fn resampling_keeps_a_tone_and_drops_what_would_alias() {
    let bscan = processed(&[&tone(1e9), &tone(4e10)], "raw");
    let resampled = |time_step: f64| -> Vec<Vec<f64>> {
        let resampler = bscan.resampler(time_step).unwrap();
        let traces = bscan.traces.iter();
        traces.map(|trace| resampler.resampled(trace)).collect()
    };
    let fine = resampled(0.7 * DT);
    assert!(error(&fine[0], |t| tone(1e9)(0.7 * t)) < 1e-3);
    let coarse = resampled(3.0 * DT);
    assert!(coarse[1][100..1200].iter().all(|value| value.abs() < 0.01));
}

#[test]
fn a_pipeline_reads_back_from_its_text_and_bad_ones_are_named() {
    let text = "time-zero,band-pass=2e8:1.5e9,gain=1.3,migrate";
    let pipeline: Pipeline = text.parse().unwrap();
    assert_eq!(pipeline.to_string().parse::<Pipeline>().unwrap(), pipeline);
    for (text, words) in [
        ("gian", "gain"),
        ("band-pass=1e8", "low:high"),
        ("envelope=2", "no value"),
        ("dewow=2ns", "seconds"),
        ("gain=nan", "from 0 to 6"),
    ] {
        let message = text.parse::<Pipeline>().unwrap_err().to_string();
        assert!(message.contains(words), "{text}");
    }
}

/// The window starts each field at its default, and a drag changes that by a hundredth at a time.
#[test]
fn values_round_the_defaults_are_never_refused() {
    for frequency in [2e7, 1e9, 4e9] {
        let raw = processed(&[&tone(frequency)], "raw");
        for filter in [Filter::Dewow, Filter::Agc, Filter::BandPass] {
            let defaults = Step::new(filter).values_for(&raw);
            for factor in [0.1, 1.0, 3.0] {
                let values = Some(defaults.map(|value| factor * value));
                Step { filter, values }.ensure_plausible(&raw).unwrap();
            }
        }
    }
}

/// The height of the ground's surface, in metres.
const SURFACE: f64 = 0.5;
const PIPE_RADIUS: f64 = 0.015;
const PIPE_TOP: Point = [0.52, 0.25];

/// A 900 MHz line over a pipe whose top is 0.25 m down, with the antennas `height` metres up.
fn pipe_survey(permittivity: f64, height: f64) -> Dataset {
    let centre = [PIPE_TOP[0], PIPE_TOP[1] - PIPE_RADIUS];
    let antennas = SURFACE + height;
    let text = format!(
        "version = 1
         domain = {{ size = [1.1, 0.72], cell = 0.004, time_window = 14e-9 }}
         materials.soil.permittivity = {permittivity}
         waveforms.pulse.frequency = 900e6
         shapes = [
             {{ type = 'layer', material = 'soil', top = {SURFACE} }},
             {{ type = 'circle', material = 'pec', centre = {centre:?}, radius = {PIPE_RADIUS} }},
         ]
         sources = [{{ position = [0.12, {antennas}], waveform = 'pulse' }}]
         receivers = [{{ position = [0.16, {antennas}] }}]
         survey.step = [0.016, 0]"
    );
    let scene = Scene::from_toml(&text).unwrap();
    let radargram = crate::scan(&scene, 52, &Options::default().device(Device::Cpu)).unwrap();
    Dataset::new(
        radargram.trace_set,
        Some(PreparedScene::new(radargram.scene)),
    )
}

/// One value of a B-scan, and where it is.
struct Pick {
    trace: usize,
    sample: usize,
    value: f64,
}

fn brightest(traces: &[Vec<f64>]) -> Pick {
    let picks = traces.iter().enumerate().flat_map(|(trace, values)| {
        values.iter().enumerate().map(move |(sample, &value)| Pick {
            trace,
            sample,
            value,
        })
    });
    picks.max_by(|a, b| a.value.total_cmp(&b.value)).unwrap()
}

/// The number of traces that reach half of the B-scan's greatest value.
fn echo_width(bscan: &Bscan) -> usize {
    let half = brightest(&bscan.traces).value / 2.0;
    let reaches_half = |trace: &&Vec<f64>| trace.iter().any(|&value| value > half);
    bscan.traces.iter().filter(reaches_half).count()
}

const MIGRATED: &str = "time-zero,background,migrate,envelope";
const UNMIGRATED: &str = "time-zero,background,envelope";

fn assert_migration_focuses(dataset: &Dataset, velocity: f64, case: &str) {
    let focused = process(dataset, MIGRATED, None);
    let focus = brightest(&focused.traces);
    let depth = focused.depth_at(focus.sample as f64 * focused.time_step);
    let found = [focused.columns[focus.trace].place, SURFACE - depth];
    let miss = (found[0] - PIPE_TOP[0]).hypot(found[1] - PIPE_TOP[1]);
    let wavelength = velocity / 900e6;
    assert!(miss < wavelength / 4.0, "{case}: {found:?}");

    let narrow = echo_width(&focused);
    let wide = echo_width(&process(dataset, UNMIGRATED, None));
    assert!(3 * narrow < wide, "{case}: {narrow} of {wide}");

    let too_fast = process(dataset, MIGRATED, Some(1.6 * velocity));
    let blurred = brightest(&too_fast.traces);
    assert!(blurred.value < 0.85 * focus.value, "{case}");
}

fn assert_hyperbolas_fit(dataset: &Dataset, raw: &Bscan, permittivity: f64, case: &str) {
    let envelopes = process(dataset, UNMIGRATED, None);
    let echo_time = |place: f64| {
        let trace = envelopes.nearest_trace(place);
        let echo = brightest(&envelopes.traces[trace..=trace]);
        envelopes.start + echo.sample as f64 * envelopes.time_step
    };
    // A user drags the apex onto the echo, and then a limb onto the echo's far end.
    let on_apex = Hyperbola {
        radius: PIPE_RADIUS,
        ..Hyperbola::new(PIPE_TOP[0], echo_time(PIPE_TOP[0]), 2.5e8)
    };
    let far_end = PIPE_TOP[0] + 0.42;
    let dragged = on_apex.through(raw, far_end, echo_time(far_end));
    // The automatic fit has to succeed from a poor start.
    let poor_start = Hyperbola {
        place: PIPE_TOP[0] + 0.03,
        time: on_apex.time + 0.3e-9,
        ..on_apex
    };
    let fit = dataset.fit(&ProcessingSettings::default(), poor_start, None);
    for hyperbola in [dragged, fit.unwrap().hyperbola] {
        let found = hyperbola.half_space(raw).permittivity();
        let error = (found / permittivity - 1.0).abs();
        assert!(error < 0.1, "{case}: εr {found}");
        let top = hyperbola.top(raw);
        assert!((top[1] - PIPE_TOP[1]).abs() < 0.02, "{case}: {top:?}");
    }
}

#[test]
fn migration_focuses_a_pipe_on_its_top_and_a_hyperbola_recovers_the_permittivity() {
    // The antennas lie on the surface, then just above it, and then high enough for refraction.
    for (permittivity, height) in [(4.0, 0.0), (9.0, 0.012), (6.0, 0.12)] {
        let case = format!("εr {permittivity} at {height} m");
        let dataset = pipe_survey(permittivity, height);
        let raw = process(&dataset, "raw", None);
        assert_migration_focuses(&dataset, LIGHT_SPEED / f64::sqrt(permittivity), &case);
        assert_hyperbolas_fit(&dataset, &raw, permittivity, &case);
        assert_eq!(process(&dataset, "raw", None).traces, raw.traces);
    }
}

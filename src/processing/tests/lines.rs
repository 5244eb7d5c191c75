//! The exact line source, the 3D-to-2D filter, layered ground and long lines, against known
//! answers.

use std::f64::consts::{PI, SQRT_2, TAU};

use crate::base::noise::noise;
use crate::grid::Component;
use crate::model::PreparedScene;
use crate::processing::bscan::Bscan;
use crate::processing::dataset::Dataset;
use crate::processing::half_space::HalfSpace;
use crate::processing::line_source::{LineSource, Pipe, Sampling};
use crate::processing::process::PICTURE_TRACES;
use crate::processing::settings::ProcessingSettings;
use crate::scene::{Scene, VelocityLayer};
use crate::traces::{Measurement, Output, Recording, TraceSet};
use crate::{Device, Options, Precision};

fn ricker(frequency: f64, time: f64) -> f64 {
    let phase = (PI * frequency * time).powi(2);
    (1.0 - 2.0 * phase) * (-phase).exp()
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

/// A measured line at 500 MHz, with a trace every 2 cm. `value` takes a trace and a sample.
fn measured(
    [traces, samples]: [usize; 2],
    time_step: f64,
    value: impl Fn(usize, usize) -> f64,
) -> Dataset {
    let positions = Vec::from_iter((0..traces).map(|trace| [0.02 * trace as f64, 0.0]));
    let values = (0..traces * samples).map(|index| value(index / samples, index % samples));
    let trace_set = TraceSet {
        title: String::new(),
        precision: Precision::Double,
        time_step,
        zeros: vec![0.0; samples],
        is_computed: vec![true; traces],
        source_positions: positions.clone(),
        receivers: vec![Recording {
            positions,
            outputs: vec![Output {
                component: Component::Ez,
                samples: values.collect(),
            }],
        }],
        stale_fingerprint: None,
        measurement: Some(Measurement {
            format: String::new(),
            frequency: Some(5e8),
            time_zero: None,
            marker_samples: 0,
        }),
    };
    Dataset::new(trace_set, None)
}

fn with_steps(steps: &str) -> ProcessingSettings {
    ProcessingSettings {
        pipeline: steps.parse().unwrap(),
        ..ProcessingSettings::default()
    }
}

/// A point source gives s(t - T) / 4πr, where T = r / v. A line of them gives the integral of
/// s(t - T cosh u) / 2π over u from 0 up.
#[test]
fn the_3d_to_2d_filter_turns_a_point_source_into_a_line_source() {
    let (frequency, velocity, time_step) = (5e8, 1e8, 5e-11);
    for (distance, tolerance) in [(1.0, 0.06), (4.0, 0.015)] {
        let travel = distance / velocity;
        let pulse =
            |sample: usize, delay: f64| ricker(frequency, sample as f64 * time_step - delay);
        let point = |_, sample| pulse(sample, travel) / (2.0 * TAU * distance);
        let line = |sample: usize| {
            let terms =
                (0..30_000).map(|n| pulse(sample, travel * (1e-4 * (f64::from(n) + 0.5)).cosh()));
            1e-4 * terms.sum::<f64>() / TAU
        };
        let dataset = measured([1, 1000], time_step, point);
        let filtered = dataset
            .process(&with_steps("time-zero=0,3d-to-2d"))
            .unwrap();
        let expected = Bscan {
            traces: vec![(0..1000).map(line).collect()],
            ..filtered.clone()
        };
        let error = filtered.change_from(&expected);
        assert!(error < tolerance, "at {distance} m: {error}");
    }
}

/// Three traces over a pipe, with the antennas 12 mm above ground whose velocity is 1e8 m/s.
fn over_a_pipe() -> Dataset {
    let text = "version = 1
         domain = { size = [0.9, 0.66], cell = 0.003, time_window = 14e-9 }
         materials.soil.permittivity = 8.9876
         waveforms.pulse = { frequency = 500e6 }
         shapes = [
             { type = 'layer', material = 'soil', top = 0.54 },
             { type = 'circle', material = 'pec', centre = [0.3, 0.18], radius = 0.03 },
         ]
         sources = [{ position = [0.27, 0.552], waveform = 'pulse' }]
         receivers = [{ position = [0.36, 0.552] }]
         survey = { step = [0.15, 0], traces = 3 }";
    let scene = PreparedScene::new(Scene::from_toml(text).unwrap());
    let scan = |scene: &PreparedScene| {
        let options = Options::default().device(Device::Cpu);
        crate::scan(scene.scene(), 3, &options).unwrap().trace_set
    };
    let mut dataset = Dataset::new(scan(&scene), Some(scene.clone()));
    dataset.background = Some(scan(scene.background()));
    dataset
}

#[test]
fn the_exact_line_source_has_the_direct_wave_and_the_echoes_of_a_simulation() {
    let dataset = over_a_pipe();
    let scattered = ProcessingSettings {
        scattered: true,
        ..ProcessingSettings::default()
    };
    let simulated = dataset.raw(&scattered).unwrap();
    let source = LineSource {
        velocity: 1e8,
        height: 0.012,
        frequency: 5e8,
    };
    let sampling = Sampling {
        samples: simulated.samples(),
        time_step: simulated.time_step,
        time_zero: SQRT_2 / 5e8,
    };
    let pipe = Pipe {
        position: 0.3,
        depth: 0.33,
        radius: 0.03,
    };
    let exact = source.echoes(&pipe, &simulated.columns, sampling);
    // All traces are compared together, so that their relative strengths count too.
    let found = correlation(&exact.concat(), &simulated.traces.concat());
    assert!(found > 0.97, "{found}");
    let direct = dataset
        .background
        .as_ref()
        .unwrap()
        .trace(0, Component::Ez, 1)
        .unwrap();
    let found = correlation(&source.direct_wave(0.09, sampling), direct);
    assert!(found > 0.999, "{found}");
}

#[test]
fn the_source_current_is_found_from_the_direct_wave() {
    let line = over_a_pipe().raw(&ProcessingSettings::default()).unwrap();
    let table = line.source_current().unwrap();
    let times = table.times.as_ref().unwrap();
    let match_at = |shift: i32| {
        let middle = table.middle().unwrap() + 1e-11 * f64::from(shift);
        let expected = Vec::from_iter(times.iter().map(|time| ricker(5e8, time - middle)));
        correlation(&table.values, &expected)
    };
    let best = (-30..=30).map(match_at).fold(-1.0, f64::max);
    assert!(best > 0.97, "{best}");
}

#[test]
fn a_ray_through_layers_takes_the_least_time() {
    let layer = VelocityLayer {
        thickness: 0.3,
        velocity: 1.4e8,
    };
    let ground = HalfSpace {
        layers: vec![layer],
        ..HalfSpace::uniform(7e7, 0.0)
    };
    for across in [0.0, 0.2, 1.5] {
        let through = |n: u32| {
            let crossing = across * f64::from(n) / 1e5;
            crossing.hypot(0.3) / 1.4e8 + (across - crossing).hypot(0.5) / 7e7
        };
        let least = (0..=100_000).map(through).fold(f64::INFINITY, f64::min);
        let found = ground.one_way([0.0, 0.0], [across, -0.8], 5e8);
        assert!((found / least - 1.0).abs() < 1e-6, "{across}");
    }
    assert!((ground.depth_after(0.3 / 1.4e8 + 0.5 / 7e7) - 0.8).abs() < 1e-12);

    // A layer of the ground's own velocity changes nothing, however high the antenna is.
    let uniform = HalfSpace::uniform(1.4e8, 0.0);
    let divided = HalfSpace {
        layers: vec![layer],
        ..uniform.clone()
    };
    for height in [-0.1, 0.0, 0.02, 0.4] {
        let [one, other] =
            [&uniform, &divided].map(|ground| ground.one_way([0.0, height], [0.3, -0.8], 5e8));
        assert!((one / other - 1.0).abs() < 1e-4, "{height}");
    }
}

#[test]
fn a_thinned_line_and_a_section_have_the_traces_of_the_whole_line() {
    let traces = 2 * PICTURE_TRACES + 77;
    let dataset = measured([traces, 48], 2e-10, |trace, sample| {
        noise(48 * trace + sample, 3).into()
    });
    for steps in ["dewow,gain", "dewow,migrate,envelope"] {
        let whole = dataset.process(&with_steps(steps)).unwrap();
        let settings = ProcessingSettings {
            is_thinned: true,
            ..with_steps(steps)
        };
        let thinned = dataset.process(&settings).unwrap();
        assert_eq!(
            (thinned.traces.len(), &thinned.history),
            (traces.div_ceil(3), &whole.history)
        );
        let expected = Bscan {
            traces: thinned
                .columns
                .iter()
                .map(|column| whole.traces[column.index].clone())
                .collect(),
            ..thinned.clone()
        };
        assert!(
            thinned.change_from(&expected) < 1e-2,
            "{steps}: {}",
            thinned.change_from(&expected)
        );
    }

    let whole = dataset.process(&with_steps("time-zero,gain")).unwrap();
    let settings = ProcessingSettings {
        section: Some([9.99, 70.01]),
        ..with_steps("time-zero,gain")
    };
    let section = dataset.process(&settings).unwrap();
    assert!(section.traces == whole.traces[500..=3500] && section.line_span == whole.span());
    let moved = dataset.into_processed(&settings, &mut |_| Ok(())).unwrap();
    assert!(moved.traces == section.traces);
}

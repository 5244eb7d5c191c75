//! The library's gradients. The Python package's tests take them through every mode and kernel.

use std::sync::Arc;

use groundwave::{
    Acquisition, Component, Context, Device, Dipole, GradientOptions, Ground, Options, Precision,
};

const CELLS: [usize; 2] = [44, 36];
const SAMPLES: usize = 160;

/// Numbers from -1 to 1 that have no pattern on the grid.
fn scattered(count: usize, seed: f64) -> Vec<f64> {
    let value = |index: usize| ((index * index) as f64 * seed).sin();
    (0..count).map(value).collect()
}

/// The derivative of a misfit along one direction in all three of its arguments, by the adjoint and
/// by central differences.
fn matches_finite_differences(device: Device, driven: Component) {
    let options = Options::default().device(device);
    let context = Context::new(&options.precision(Precision::Double)).unwrap();
    let mut direction = scattered(CELLS[0] * CELLS[1], 0.7);
    for (index, value) in direction.iter_mut().enumerate() {
        let cell = [index % CELLS[0], index / CELLS[0]];
        if (0..2).any(|axis| !(10..CELLS[axis] - 10).contains(&cell[axis])) {
            *value = 0.0;
        }
    }
    let current_direction = scattered(SAMPLES, 0.3);
    let inputs = |step: f64| {
        let moved = |from: f64, by: f64| Vec::from_iter(direction.iter().map(|d| from + by * d));
        let ground = Ground::new(CELLS, moved(4.0, step), moved(0.01, 0.1 * step)).unwrap();
        let pulse = |n: usize| (-((n as f64 - 30.0) / 9.0).powi(2)).exp();
        let sample = |n: usize| pulse(n) + 0.01 * step * current_direction[n];
        let current: Arc<[f64]> = (0..SAMPLES).map(sample).collect();
        let mut acquisition = Acquisition::new([0.01; 2]).driving(driven);
        acquisition.add_shot([Dipole::new([0.13, 0.2], current)], &[[0.3, 0.15]]);
        ([ground.with_debye_pole(1.5, 2e-10).unwrap()], acquisition)
    };
    let weights = scattered(SAMPLES, 0.9);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let misfit = |step: f64| {
        let (grounds, acquisition) = inputs(step);
        let gathers = context.simulate(&grounds, &acquisition).unwrap();
        dot(&gathers.into_double(), &weights)
    };

    let mut exact = GradientOptions::default();
    exact.sample_every = Some(1);
    let (grounds, acquisition) = inputs(0.0);
    let (_, mut pullback) = context.vjp(&grounds, &acquisition, &exact).unwrap();
    let gradients = pullback.apply(&context, &weights).unwrap();
    let derivative = dot(&gradients.permittivity, &direction)
        + 0.1 * dot(&gradients.conductivity, &direction)
        + 0.01 * dot(&gradients.currents, &current_direction);
    let expected = (misfit(1e-4) - misfit(-1e-4)) / 2e-4;
    assert!(
        (derivative / expected - 1.0).abs() < 1e-6,
        "{driven}: {derivative} for {expected}"
    );
}

#[test]
fn gradients_match_finite_differences() {
    matches_finite_differences(Device::Cpu, Component::Ez);
    matches_finite_differences(Device::Cpu, Component::Ey);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn gpu_gradients_match_finite_differences() {
    matches_finite_differences(Device::Cuda(0), Component::Ez);
    matches_finite_differences(Device::Cuda(0), Component::Ey);
}

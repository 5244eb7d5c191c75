//! The sensitivity of one arrival: how much each part of the ground delays it.
//!
//! Let u be the trace, u' its derivative in time, and w a window round the arrival. The delay that
//! best explains a small change δu of the trace is
//!
//! ```text
//! δτ = -Σ w u' δu / Σ w u'²
//! ```
//!
//! Its gradient with respect to the permittivity is the arrival's sensitivity kernel.

use std::f64::consts::FRAC_PI_2;

use super::start::Start;
use crate::base::error::{Error, Result};
use crate::base::precision::peak;
use crate::grid::Grid;
use crate::model::Dipole;
use crate::scene::{Point, Scene};
use crate::simulation::{Context, GradientOptions};

/// The window reaches this many periods to each side of the arrival.
const WINDOW_PERIODS: f64 = 1.0;
/// Less than this share of the trace's energy is no arrival, but rounding.
const LEAST_ENERGY: f64 = 1e-12;

/// A part of one trace.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Arrival {
    pub source: Point,
    pub receiver: Point,
    /// Its time on the simulation's clock, in seconds. Without one, it is the strongest arrival.
    pub time: Option<f64>,
}

/// How the time of an arrival depends on the permittivity.
pub(crate) struct ArrivalSensitivity {
    pub grid: Grid,
    /// The source and the receiver.
    pub antennas: [Point; 2],
    /// The middle of the window on the simulation's clock, in seconds.
    pub time: f64,
    /// For each cell, row by row from the bottom, the delay in seconds that one square metre there
    /// gives when its relative permittivity rises by 1.
    pub delays: Vec<f64>,
}

impl Arrival {
    /// Its sensitivity in the ground of a scene.
    pub fn sensitivity(&self, context: &Context, scene: &Scene) -> Result<ArrivalSensitivity> {
        let start = Start::new(scene)?;
        let mut acquisition = start.blank_acquisition();
        let source = Dipole::new(self.source, start.wavelet.clone());
        acquisition.add_shot([source], &[self.receiver]);
        let grounds = std::slice::from_ref(&start.ground);
        let options = GradientOptions::default();
        let (gathers, mut pullback) = context.vjp(grounds, &acquisition, &options)?;
        let samples = 0..start.wavelet.len();
        let trace = Vec::from_iter(samples.map(|sample| gathers.samples.get(sample)));

        let time_step = scene.time_step();
        let strongest = || {
            let height = peak(&trace);
            let step = trace.iter().position(|value| value.abs() == height);
            step.unwrap_or(0) as f64 * time_step
        };
        let time = self.time.unwrap_or_else(strongest);
        let reach = WINDOW_PERIODS / scene.ground_frequency();
        let window = |step: usize| {
            let distance = ((step as f64 * time_step - time) / reach).clamp(-1.0, 1.0);
            (FRAC_PI_2 * distance).cos().powi(2)
        };
        let derivatives = derivatives_of_delay(&trace, time_step, window)?;
        let gradients = pullback.apply(context, &derivatives)?;
        let grid = scene.grid();
        let area = grid.spacing[0] * grid.spacing[1];
        Ok(ArrivalSensitivity {
            grid,
            antennas: [self.source, self.receiver],
            time,
            delays: gradients
                .permittivity
                .iter()
                .map(|one| one / area)
                .collect(),
        })
    }
}

/// The derivative of δτ with respect to each sample of a trace.
fn derivatives_of_delay(
    trace: &[f64],
    time_step: f64,
    window: impl Fn(usize) -> f64,
) -> Result<Vec<f64>> {
    let mut slopes = vec![0.0; trace.len()];
    for (step, three) in trace.windows(3).enumerate() {
        slopes[step + 1] = (three[2] - three[0]) / (2.0 * time_step);
    }
    let steps = || slopes.iter().enumerate();
    let energy: f64 = steps()
        .map(|(step, slope)| window(step) * slope * slope)
        .sum();
    let whole: f64 = slopes.iter().map(|slope| slope * slope).sum();
    if energy <= LEAST_ENERGY * whole {
        return Err(Error::Request(
            "nothing arrives at that time of the trace; click an echo first".to_owned(),
        ));
    }
    let derivative = |(step, slope): (usize, &f64)| -window(step) * slope / energy;
    Ok(steps().map(derivative).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::units::LIGHT_SPEED;
    use crate::{Device, Options};

    const UNIFORM: &str = "
        version = 1
        domain = { size = [3, 2.4], cell = 0.02, time_window = 26e-9 }
        materials.sand = { permittivity = 4 }
        waveforms.pulse = { frequency = 200e6 }
        shapes = [{ type = 'layer', material = 'sand' }]
        sources = [{ position = [0.5, 1.2], waveform = 'pulse' }]
        receivers = [{ position = [2.5, 1.2] }]";

    fn sensitivity(time: Option<f64>) -> Result<ArrivalSensitivity> {
        let arrival = Arrival {
            source: [0.5, 1.2],
            receiver: [2.5, 1.2],
            time,
        };
        let context = Context::new(&Options::default().device(Device::Cpu))?;
        arrival.sensitivity(&context, &Scene::from_toml(UNIFORM)?)
    }

    /// The travel time is L √εr / c, so its derivative is L / (2 c √εr).
    #[test]
    fn the_delays_of_all_cells_add_up_to_that_of_the_ray() {
        let total: f64 = sensitivity(None).unwrap().delays.iter().sum();
        let of_ray = 2.0 / (2.0 * LIGHT_SPEED * 2.0);
        let ratio = total * 0.02 * 0.02 / of_ray;
        assert!((ratio - 1.0).abs() < 0.03, "{ratio}");
    }

    #[test]
    fn a_time_before_the_first_arrival_is_refused() {
        let error = sensitivity(Some(1e-9)).err().unwrap();
        assert!(error.to_string().contains("nothing arrives"), "{error}");
    }
}

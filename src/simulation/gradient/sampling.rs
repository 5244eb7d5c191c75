//! Which steps of the forward wave a gradient keeps.
//!
//! If neither wave has any frequency above f, the sum of their product over every k-th step is 1 / k
//! of that over all steps, as long as k dt ≤ 1 / (2 f). The forward wave has the wavelet's band. The
//! residual may have noise above that band, which is filtered out: the traces have nothing there, so
//! it adds nothing to the true gradient.

use std::f64::consts::PI;
use std::sync::Arc;

use num_complex::Complex64;
use rayon::prelude::*;
use rustfft::{Fft, FftPlanner};

use crate::base::spectrum::fourier_magnitudes;
use crate::model::PlacedShots;

/// The band ends where the spectrum of the current's derivative falls below this part of its peak.
const NEGLIGIBLE: f64 = 3e-5;
/// Above this many times the peak's frequency, the derivative's weight grows no further. Otherwise
/// it would raise the rounding errors of a current that was given in single precision.
const MOST_WEIGHT: usize = 5;
/// The residual's filter reaches this many intervals to each side.
const FILTER_INTERVALS: usize = 10;
/// The standard deviation of the filter's Gaussian window, in intervals.
const WINDOW_INTERVALS: f64 = 2.7;

/// The steps that a gradient keeps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sampling {
    /// The steps from one frame to the next.
    pub interval: usize,
    /// The steps that both waves take beyond the time window, since the filtered residual reaches
    /// beyond its end.
    pub tail: usize,
}

impl Sampling {
    /// The sampling of every `interval`-th step, with room for the residual's filter.
    pub(super) fn every(interval: usize) -> Self {
        let tail = if interval > 1 {
            FILTER_INTERVALS * interval
        } else {
            0
        };
        Self { interval, tail }
    }

    /// The sparsest sampling that the band of every source allows.
    pub(super) fn for_shots(shots: &PlacedShots) -> Self {
        let intervals = shots.currents().into_par_iter().map(longest_interval);
        // The tail must not cost more than the time window itself.
        let most = (shots.samples / FILTER_INTERVALS).max(1);
        Self::every(intervals.min().unwrap_or(1).min(most))
    }
}

/// The longest interval that a current's band allows.
fn longest_interval(current: &[f64]) -> usize {
    let length = (2 * current.len()).next_power_of_two();
    let magnitudes = fourier_magnitudes(current, length);
    let weighted = |bin: usize, most: usize| bin.min(most) as f64 * magnitudes[bin];
    let bins = 0..magnitudes.len();
    let by_derivative =
        |a: &usize, b: &usize| weighted(*a, length).total_cmp(&weighted(*b, length));
    let peak = bins.clone().max_by(by_derivative).unwrap_or(0);
    let threshold = NEGLIGIBLE * weighted(peak, length);
    match bins
        .rev()
        .find(|&bin| weighted(bin, MOST_WEIGHT * peak) > threshold)
    {
        Some(highest) => (length / (2 * (highest + 1))).max(1),
        // A current that is zero gives no band. Its own gradient may have any frequency.
        None => 1,
    }
}

/// Turns residuals into the adjoint's sources: it filters them, and reverses them in time.
pub(super) struct ResidualFilter {
    /// The samples of a source, which are those of a residual and the tail.
    steps: usize,
    /// It is `None` if every step is kept.
    convolution: Option<Convolution>,
}

struct Convolution {
    forward: Arc<dyn Fft<f64>>,
    inverse: Arc<dyn Fft<f64>>,
    /// The filter's gain at each frequency, divided by the transform's length.
    gains: Vec<f64>,
}

impl ResidualFilter {
    pub fn new(sampling: Sampling, samples: usize) -> Self {
        let steps = samples + sampling.tail;
        Self {
            steps,
            convolution: (sampling.interval > 1).then(|| Convolution::low_pass(sampling, steps)),
        }
    }

    /// The sources for some residuals of `samples` samples each, which are first multiplied by
    /// `scale`.
    pub fn sources<T: Copy + Into<f64>>(
        &self,
        residuals: &[T],
        samples: usize,
        scale: f64,
    ) -> Vec<Arc<[f64]>> {
        let len = self
            .convolution
            .as_ref()
            .map_or(self.steps, |one| one.gains.len());
        let mut values = vec![Complex64::ZERO; len];
        let mut scratch = Vec::new();
        let mut sources = Vec::new();
        // The gains are real, so the real and the imaginary parts are filtered apart. One transform
        // can therefore take two residuals.
        for pair in residuals.chunks(2 * samples) {
            let (first, second) = pair.split_at(samples);
            values.fill(Complex64::ZERO);
            for (step, value) in values[..samples].iter_mut().enumerate() {
                let other = second.get(step).map_or(0.0, |&other| other.into());
                *value = Complex64::new(first[step].into(), other) * scale;
            }
            if let Some(convolution) = &self.convolution {
                convolution.apply(&mut values, &mut scratch);
            }
            let reversed = values[..self.steps].iter().rev();
            sources.push(reversed.clone().map(|value| value.re).collect());
            if !second.is_empty() {
                sources.push(reversed.map(|value| value.im).collect());
            }
        }
        sources
    }
}

impl Convolution {
    /// A windowed sinc with no delay, whose gain is one half at 1 / (2 interval) cycles a step.
    fn low_pass(Sampling { interval, tail }: Sampling, steps: usize) -> Self {
        // What the filter spreads to before the first step must not wrap round into the tail.
        let least = steps + tail;
        let power = least.next_power_of_two();
        let len = if power / 4 * 3 >= least {
            power / 4 * 3
        } else {
            power
        };
        let mut planner = FftPlanner::new();
        let forward = planner.plan_fft_forward(len);
        let mut taps = vec![Complex64::ZERO; len];
        taps[0] = Complex64::ONE;
        for step in 1..=tail {
            let x = step as f64 / interval as f64;
            let tap = (PI * x).sin() / (PI * x) * (-0.5 * (x / WINDOW_INTERVALS).powi(2)).exp();
            taps[step] = tap.into();
            taps[len - step] = tap.into();
        }
        forward.process(&mut taps);
        let at_zero = taps[0].re * len as f64;
        Self {
            forward,
            inverse: planner.plan_fft_inverse(len),
            gains: taps.iter().map(|gain| gain.re / at_zero).collect(),
        }
    }

    fn apply(&self, values: &mut [Complex64], scratch: &mut Vec<Complex64>) {
        let transforms = [&self.forward, &self.inverse];
        let needed = transforms.map(|one| one.get_inplace_scratch_len());
        scratch.resize(needed[0].max(needed[1]), Complex64::ZERO);
        self.forward.process_with_scratch(values, scratch);
        for (value, gain) in values.iter_mut().zip(&self.gains) {
            *value *= gain;
        }
        self.inverse.process_with_scratch(values, scratch);
    }
}

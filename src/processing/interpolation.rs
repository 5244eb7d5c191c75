//! Reads values between the samples of a trace.

use std::f64::consts::PI;
use std::ops::{Mul, Sub};

use num_traits::Zero;

use crate::base::error::Result;
use crate::base::host_memory::ensure_fits_host;

/// The lobes of the Lanczos kernel on each side of its centre.
const LANCZOS_LOBES: f64 = 6.0;

/// The value at a fractional index. It is linear between samples, and zero outside them.
pub(super) fn value_at<T>(values: &[T], index: f64) -> T
where
    T: Copy + Zero + Sub<Output = T> + Mul<f64, Output = T>,
{
    let whole = index as usize;
    match values.get(whole..) {
        Some([before, after, ..]) if index >= 0.0 => {
            *before + (*after - *before) * (index - whole as f64)
        }
        _ => T::zero(),
    }
}

/// Resamples traces by Lanczos interpolation. If the new time step is longer, the kernel is widened
/// to filter out the frequencies that would alias.
pub(crate) struct Resampler {
    /// The terms of each new sample.
    kernels: Vec<Vec<Tap>>,
}

impl Resampler {
    /// A resampler for traces of this many samples, to `ratio` times their time step.
    pub(super) fn new(samples: usize, ratio: f64) -> Result<Self> {
        let last = samples - 1;
        let width = ratio.max(1.0);
        // The small addition keeps a last sample that rounding would put just beyond the end.
        let new_last = (last as f64 / ratio + 1e-9) as usize;
        let taps = (new_last + 1) as f64 * (2.0 * LANCZOS_LOBES * width + 4.0);
        ensure_fits_host(
            taps * size_of::<Tap>() as f64,
            "use CSV, which is not resampled",
        )?;
        let kernels = (0..=new_last).map(|sample| lanczos_taps(sample as f64 * ratio, width, last));
        Ok(Self {
            kernels: kernels.collect(),
        })
    }

    /// The number of samples in a resampled trace.
    pub fn samples(&self) -> usize {
        self.kernels.len()
    }

    pub fn resampled(&self, trace: &[f64]) -> Vec<f64> {
        self.kernels
            .iter()
            .map(|taps| taps.iter().map(|tap| tap.weight * trace[tap.sample]).sum())
            .collect()
    }
}

/// One term of the weighted sum that gives an interpolated value.
struct Tap {
    sample: usize,
    weight: f64,
}

/// The Lanczos kernel sinc(x) sinc(x / a) at the fractional index `centre`, with a lobes that are
/// each `width` samples wide. The weights sum to 1. Beyond the ends of the trace, whose last index
/// is `last`, the end samples are repeated.
fn lanczos_taps(centre: f64, width: f64, last: usize) -> Vec<Tap> {
    let radius = LANCZOS_LOBES * width;
    let samples = (centre - radius).ceil() as i64..=(centre + radius) as i64;
    let weight = |sample: i64| {
        let distance = sample as f64 - centre;
        sinc(distance / width) * sinc(distance / radius)
    };
    let total: f64 = samples.clone().map(weight).sum();
    samples
        .map(|sample| Tap {
            sample: sample.clamp(0, last as i64) as usize,
            weight: weight(sample) / total,
        })
        .collect()
}

fn sinc(x: f64) -> f64 {
    if x == 0.0 {
        1.0
    } else {
        (PI * x).sin() / (PI * x)
    }
}

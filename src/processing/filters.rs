//! The filters that need nothing but the samples. Windows are in samples, and frequencies are in
//! cycles a sample. All traces have the same length.

use std::sync::Arc;

use num_complex::Complex64;
use rayon::prelude::*;
use rustfft::{Fft, FftPlanner};

use crate::base::precision::peak;
use crate::base::spectrum::zero_padded;

/// AGC treats anything weaker than this fraction of the peak as if it were this strong. A
/// simulation has no noise, so without a floor AGC would amplify its rounding errors.
const AGC_FLOOR: f64 = 1e-4;
/// The order of the Butterworth filter at each corner of the band-pass: 24 dB an octave.
const BUTTERWORTH_ORDER: i32 = 4;

/// Dewow: subtracts from each sample the mean of the samples within `half_window` of it. This is
/// a high-pass filter that removes the slow drift on which the echoes ride.
pub(super) fn dewow(traces: &mut [Vec<f64>], half_window: usize) {
    traces.par_iter_mut().for_each(|trace| {
        let drift = running_mean(trace.iter().copied(), half_window);
        subtract(trace, &drift);
    });
}

/// Background removal: subtracts the median trace, and with it the direct wave and the echoes of
/// flat layers. The mean trace would smear each hyperbola's apex along the whole line.
pub(super) fn remove_background(traces: &mut [Vec<f64>]) {
    let background = median_trace(traces);
    traces
        .par_iter_mut()
        .for_each(|trace| subtract(trace, &background));
}

/// The median of the traces at each sample.
pub(super) fn median_trace(traces: &[Vec<f64>]) -> Vec<f64> {
    (0..traces[0].len())
        .into_par_iter()
        .map(|sample| median(traces.iter().map(|trace| trace[sample]).collect()))
        .collect()
}

/// A zero-phase band-pass, with the magnitude of a Butterworth filter of order n at each corner:
///
/// H(f) = 1 / √((1 + (`low` / f)^2n) (1 + (f / `high`)^2n))
pub(super) fn band_pass(traces: &mut [Vec<f64>], low: f64, high: f64) {
    let response = |frequency: f64| {
        let low_cut = 1.0 + (low / frequency).powi(2 * BUTTERWORTH_ORDER);
        let high_cut = 1.0 + (frequency / high).powi(2 * BUTTERWORTH_ORDER);
        Complex64::from((low_cut * high_cut).powf(-0.5))
    };
    filter_by_fft(traces, response, |value| value.re);
}

/// Automatic gain control: divides each sample by the root mean square of the samples within
/// `half_window` of it, but by no less than [`AGC_FLOOR`] times the B-scan's peak.
pub(super) fn agc(traces: &mut [Vec<f64>], half_window: usize) {
    // The lower bound keeps the divisor above zero when all traces are silent.
    let peak = peak(traces.iter().flatten()).max(f64::MIN_POSITIVE / AGC_FLOOR);
    traces.par_iter_mut().for_each(|trace| {
        let squares = trace.iter().map(|sample| (sample / peak).powi(2));
        let mean_squares = running_mean(squares, half_window);
        for (sample, mean_square) in trace.iter_mut().zip(mean_squares) {
            *sample /= peak * mean_square.max(0.0).sqrt().max(AGC_FLOOR);
        }
    });
}

/// The envelope, or instantaneous amplitude: |x + i H(x)|, where H is the Hilbert transform.
/// The analytic signal x + i H(x) has twice the positive frequencies of x, and no negative ones.
pub(super) fn envelope(traces: &mut [Vec<f64>]) {
    filter_by_fft(traces, analytic_response, Complex64::norm);
}

/// The factor that turns a spectrum into that of the analytic signal.
fn analytic_response(frequency: f64) -> Complex64 {
    if frequency == 0.0 {
        Complex64::ONE
    } else {
        Complex64::from(1.0 + frequency.signum())
    }
}

/// The analytic signal of each trace, without the frequencies far above `highest`.
pub(super) fn analytic_signals(traces: &[Vec<f64>], highest: f64) -> Vec<Vec<Complex64>> {
    let response = |frequency: f64| {
        let high_cut = 1.0 + (frequency / highest).powi(2 * BUTTERWORTH_ORDER);
        analytic_response(frequency) / high_cut.sqrt()
    };
    let filter = FftFilter::new(traces[0].len(), response);
    traces.par_iter().map(|trace| filter.apply(trace)).collect()
}

/// The first arrival, as a fractional index: the first local maximum of the envelope above a third
/// of its greatest value. It gives 0 if there is none.
pub(super) fn first_arrival(trace: &[f64]) -> f64 {
    let mut traces = [trace.to_vec()];
    envelope(&mut traces);
    let [amplitudes] = traces;
    let threshold = peak(&amplitudes) / 3.0;
    let mut pairs = amplitudes.windows(2);
    match pairs.position(|pair| pair[0] > threshold && pair[0] > pair[1]) {
        None | Some(0) => 0.0,
        Some(index) => {
            let [before, at, after] = [index - 1, index, index + 1].map(|n| amplitudes[n]);
            index as f64 + vertex_offset(before, at, after)
        }
    }
}

/// How many samples after the middle one a parabola through three values has its maximum. The
/// middle value must be the greatest.
pub(super) fn vertex_offset(before: f64, at: f64, after: f64) -> f64 {
    let curvature = before - 2.0 * at + after;
    if curvature < 0.0 {
        0.5 * (before - after) / curvature
    } else {
        0.0
    }
}

/// Subtracts a trace's mean from it.
pub(super) fn remove_mean(trace: &mut [f64]) {
    let mean = trace.iter().sum::<f64>() / trace.len() as f64;
    trace.iter_mut().for_each(|value| *value -= mean);
}

/// Multiplies each trace's spectrum by `response`, a function of the frequency from -½ to ½, and
/// makes each sample of the result real with `to_real`. Traces are padded to at least twice their
/// length, so that the end of a trace does not wrap round into its start.
pub(super) fn filter_by_fft(
    traces: &mut [Vec<f64>],
    response: impl Fn(f64) -> Complex64,
    to_real: fn(Complex64) -> f64,
) {
    let filter = FftFilter::new(traces[0].len(), response);
    traces.par_iter_mut().for_each(|trace| {
        let filtered = filter.apply(trace);
        for (sample, value) in trace.iter_mut().zip(filtered) {
            *sample = to_real(value);
        }
    });
}

/// A frequency response, prepared for traces of one length.
struct FftFilter {
    forward: Arc<dyn Fft<f64>>,
    inverse: Arc<dyn Fft<f64>>,
    /// They include the 1 / length that the inverse transform leaves out.
    weights: Vec<Complex64>,
}

impl FftFilter {
    fn new(samples: usize, response: impl Fn(f64) -> Complex64) -> Self {
        let length = (2 * samples).next_power_of_two();
        let mut planner = FftPlanner::new();
        let weight = |bin| response(bin_frequency(bin, length)) / length as f64;
        Self {
            forward: planner.plan_fft_forward(length),
            inverse: planner.plan_fft_inverse(length),
            weights: (0..length).map(weight).collect(),
        }
    }

    fn apply(&self, trace: &[f64]) -> Vec<Complex64> {
        let mut values = zero_padded(trace, self.weights.len());
        self.forward.process(&mut values);
        for (value, weight) in values.iter_mut().zip(&self.weights) {
            *value *= weight;
        }
        self.inverse.process(&mut values);
        values.truncate(trace.len());
        values
    }
}

/// The frequency of a bin of an FFT. The second half of the bins holds the negative frequencies.
fn bin_frequency(bin: usize, length: usize) -> f64 {
    let frequency = bin as f64 / length as f64;
    if bin < length / 2 {
        frequency
    } else {
        frequency - 1.0
    }
}

/// Subtracts `other` from `trace`, sample by sample.
pub(super) fn subtract(trace: &mut [f64], other: &[f64]) {
    for (sample, other) in trace.iter_mut().zip(other) {
        *sample -= other;
    }
}

/// For each value, the mean of those within `half_window` of it. The window shrinks at the ends.
pub(super) fn running_mean(values: impl Iterator<Item = f64>, half_window: usize) -> Vec<f64> {
    // Entry n is the sum of the first n values.
    let mut sums = vec![0.0];
    let mut sum = 0.0;
    for value in values {
        sum += value;
        sums.push(sum);
    }
    let length = sums.len() - 1;
    let mean_around = |centre: usize| {
        let start = centre.saturating_sub(half_window);
        let end = centre.saturating_add(half_window).min(length - 1) + 1;
        (sums[end] - sums[start]) / (end - start) as f64
    };
    (0..length).map(mean_around).collect()
}

/// There must be at least one value.
pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    let count = values.len();
    let lower = nth_smallest(&mut values, (count - 1) / 2);
    let upper = nth_smallest(&mut values, count / 2);
    (lower + upper) / 2.0
}

/// The value that would be at index `rank` after sorting. It reorders the values.
pub(crate) fn nth_smallest(values: &mut [f64], rank: usize) -> f64 {
    let (_, value, _) = values.select_nth_unstable_by(rank, f64::total_cmp);
    *value
}

//! The amplitude spectrum of a sampled signal.

use num_complex::Complex64;
use rustfft::FftPlanner;

/// The fraction of its peak below which a spectrum is negligible.
const NEGLIGIBLE_AMPLITUDE: f64 = 0.01;

/// The magnitudes of the discrete Fourier transform of `values`, padded with zeros to `length`.
/// Entry k is at k / `length` cycles a sample, and the entries end below the Nyquist frequency.
pub(crate) fn fourier_magnitudes(values: &[f64], length: usize) -> Vec<f64> {
    let mut bins = zero_padded(values, length);
    FftPlanner::new()
        .plan_fft_forward(length)
        .process(&mut bins);
    bins[..length / 2].iter().map(|bin| bin.norm()).collect()
}

/// A trace's amplitude spectrum, as pairs of a frequency in hertz and the amplitude there, in the
/// trace's unit per hertz. The trace is padded to four times its length, for a smooth curve.
pub(crate) fn spectrum(trace: &[f64], time_step: f64) -> Vec<[f64; 2]> {
    let length = (4 * trace.len()).next_power_of_two();
    let duration = length as f64 * time_step;
    fourier_magnitudes(trace, length)
        .into_iter()
        .enumerate()
        .map(|(bin, magnitude)| [bin as f64 / duration, magnitude * time_step])
        .collect()
}

/// The first frequency above the spectrum's peak at which the spectrum is negligible, in hertz.
pub(crate) fn highest_frequency(values: &[f64], time_step: f64) -> Option<f64> {
    let length = (2 * values.len()).next_power_of_two();
    let amplitudes = fourier_magnitudes(values, length);
    let bins = amplitudes.len();
    let peak = (0..bins).max_by(|&a, &b| amplitudes[a].total_cmp(&amplitudes[b]))?;
    let threshold = NEGLIGIBLE_AMPLITUDE * amplitudes[peak];
    let edge = (peak..bins).find(|&bin| amplitudes[bin] < threshold)?;
    Some(edge as f64 / (length as f64 * time_step))
}

/// The values as complex numbers, followed by zeros up to `length`.
pub(crate) fn zero_padded(values: &[f64], length: usize) -> Vec<Complex64> {
    (0..length)
        .map(|n| values.get(n).copied().unwrap_or(0.0).into())
        .collect()
}

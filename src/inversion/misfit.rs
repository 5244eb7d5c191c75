//! Compares simulated traces with the data, frequency by frequency.
//!
//! With S and D the spectra of a simulated trace and of its data, the misfit in one band is
//!
//! ```text
//! Φ = mean over the traces of  w² Σ B² |F S - D|²
//! ```
//!
//! B is the band's low-pass filter, and the weight w makes w² Σ B² |D|² equal to 1. So Φ is the share
//! of the data's energy that is not explained. F is the filter that turns the start's wavelet into
//! the true one. It is the least-squares fit at each frequency, so Φ does not change with it to first
//! order, and the gradient can treat it as fixed.
//!
//! The data's spectra are summed at the simulation's frequencies, so they need no interpolation.

use std::f64::consts::{FRAC_PI_2, LN_2, TAU};
use std::ops::Range;
use std::sync::Arc;

use num_complex::Complex64;
use rayon::prelude::*;
use rustfft::{Fft, FftPlanner};

use super::observed::Observed;
use crate::base::precision::{Values, peak};
use crate::processing::median;

/// A band's filter has fallen to 0.3 % at this many times the band's frequency, and ends there.
pub(super) const BAND_END: f64 = 1.7;
/// Both traces fade out over this many periods at the end of the time window.
const TAPER_PERIODS: f64 = 2.0;
/// The predicted traces fade out over only this many, which keeps the filter from ringing.
const PREDICTED_TAPER_PERIODS: f64 = 0.3;
/// No trace is weighted more than this many times as much as the median one, since a very weak trace
/// is mostly noise.
const MOST_WEIGHT: f64 = 10.0;
/// The damping of F, as a fraction of the simulated traces' greatest power. It keeps F bounded where
/// the start's wavelet has no energy.
const DAMPING: f64 = 1e-7;

/// A smooth rise from 0 to 1, as its argument goes from 0 to 1.
pub(super) fn fade(fraction: f64) -> f64 {
    (FRAC_PI_2 * fraction.clamp(0.0, 1.0)).sin().powi(2)
}

/// The gain B of a band's filter, at this many times the band's frequency.
fn low_pass(ratio: f64) -> f64 {
    (-LN_2 * ratio.powi(4)).exp()
}

/// The spectrum of each trace, from 0 Hz up.
pub(super) type Spectra = Vec<Vec<Complex64>>;

/// The data's spectra, and the transforms between simulated traces and theirs.
pub(super) struct Comparison {
    /// The simulation's time step in seconds, and its samples.
    time_step: f64,
    samples: usize,
    forward: Arc<dyn Fft<f64>>,
    inverse: Arc<dyn Fft<f64>>,
    /// The frequency of the highest band, in hertz.
    highest: f64,
    /// The frequencies that any band uses.
    bins: usize,
    /// The time by which the data follow the simulated traces, in seconds.
    delay: f64,
    /// The factor of each simulated sample.
    taper: Vec<f64>,
    data: Spectra,
}

/// One band of frequencies, with its weights.
pub(super) struct Band {
    /// B² at each frequency.
    gains: Vec<f64>,
    /// w² of each trace, divided by the number of traces.
    weights: Vec<f64>,
    /// It is `None` if the wavelet is not fitted.
    damping: Option<f64>,
}

/// How well some simulated traces fit the data.
pub(super) struct Fit {
    pub misfit: f64,
    /// F at each frequency.
    pub filter: Vec<Complex64>,
}

impl Comparison {
    /// Prepares to compare traces of `samples` steps, in bands up to `highest` hertz. The data are
    /// taken to come `delay` seconds later than the simulated traces. While that is unknown, the
    /// simulated traces are kept whole, so that [`Self::delay`] can find it.
    pub fn new(
        observed: &Observed,
        time_step: f64,
        samples: usize,
        highest: f64,
        known_delay: Option<f64>,
    ) -> Self {
        // The padding leaves room for the delay, and for the spread of the filters.
        let len = (3 * samples / 2).next_power_of_two();
        let duration = len as f64 * time_step;
        let nyquist = 0.5 / observed.time_step.max(time_step);
        let bins = ((BAND_END * highest).min(nyquist) * duration) as usize;
        let data_end = (observed.samples() - 1) as f64 * observed.time_step;
        let simulated_end = (samples - 1) as f64 * time_step;
        let delay = known_delay.unwrap_or(0.0);
        let end = (data_end - delay).min(simulated_end);
        let length = (TAPER_PERIODS / observed.frequency).min(end / 4.0);
        let taper_at = |time: f64, end: f64| fade((end - time) / length);
        let simulated_end = known_delay.map_or(simulated_end, |_| end);

        let data_times = (0..observed.samples()).map(|sample| sample as f64 * observed.time_step);
        let data_taper = Vec::from_iter(data_times.map(|time| taper_at(time - delay, end)));
        let turns =
            (0..bins).map(|bin| Complex64::cis(-TAU * bin as f64 * observed.time_step / duration));
        let turns = Vec::from_iter(turns);
        let spectrum = |trace: &Vec<f64>| {
            // This is Horner's rule, for all the frequencies at once.
            let mut sums = vec![Complex64::ZERO; bins];
            for (value, factor) in trace.iter().zip(&data_taper).rev() {
                for (sum, turn) in sums.iter_mut().zip(&turns) {
                    *sum = *sum * turn + value * factor * observed.time_step;
                }
            }
            sums
        };
        let mut planner = FftPlanner::new();
        Self {
            time_step,
            samples,
            forward: planner.plan_fft_forward(len),
            inverse: planner.plan_fft_inverse(len),
            highest,
            bins,
            delay,
            taper: (0..samples)
                .map(|step| taper_at(step as f64 * time_step, simulated_end))
                .collect(),
            data: observed.traces.par_iter().map(spectrum).collect(),
        }
    }

    /// The step from one frequency to the next, in hertz.
    pub fn frequency_step(&self) -> f64 {
        1.0 / (self.forward.len() as f64 * self.time_step)
    }

    /// The spectrum of some samples, with the time step as their interval.
    fn spectrum(&self, samples: impl Iterator<Item = f64>) -> Vec<Complex64> {
        let mut values =
            Vec::from_iter(samples.map(|value| Complex64::from(value * self.time_step)));
        values.resize(self.forward.len(), Complex64::ZERO);
        self.forward.process(&mut values);
        values[..self.bins].to_vec()
    }

    /// The sum Σ X exp(2πi f t) over a spectrum's frequencies, at each step of the padded window.
    fn synthesis(&self, spectrum: impl Iterator<Item = Complex64>) -> Vec<Complex64> {
        let mut values = Vec::from_iter(spectrum);
        values.resize(self.inverse.len(), Complex64::ZERO);
        self.inverse.process(&mut values);
        values
    }

    /// The spectra of each device's simulated traces, which follow one another.
    pub fn spectra(&self, traces: &[Values]) -> Spectra {
        self.tapered_spectra(traces, &self.taper)
    }

    fn tapered_spectra(&self, traces: &[Values], taper: &[f64]) -> Spectra {
        let mut spectra = Vec::new();
        for own in traces {
            let spectrum = |trace: usize| {
                let steps = taper.iter().enumerate();
                self.spectrum(
                    steps.map(|(step, factor)| factor * own.get(trace * self.samples + step)),
                )
            };
            let numbers = (0..own.len() / self.samples).into_par_iter();
            spectra.par_extend(numbers.map(spectrum));
        }
        spectra
    }

    /// The band whose filter is at one half at this frequency. If the wavelet is to be fitted,
    /// `simulated` gives the scale of its damping.
    pub fn band(&self, frequency: f64, weigh_traces: bool, simulated: Option<&Spectra>) -> Band {
        let gain = |bin: usize| {
            let ratio = bin as f64 * self.frequency_step() / frequency;
            // A constant offset is no part of a wave.
            let is_in_band = bin > 0 && ratio < BAND_END;
            f64::from(u8::from(is_in_band)) * low_pass(ratio).powi(2)
        };
        let gains = Vec::from_iter((0..self.bins).map(gain));
        let energy = |spectrum: &Vec<Complex64>| -> f64 {
            let terms = spectrum.iter().zip(&gains);
            terms.map(|(value, gain)| gain * value.norm_sqr()).sum()
        };
        let energies = Vec::from_iter(self.data.iter().map(energy));
        let alive = Vec::from_iter(energies.iter().copied().filter(|&energy| energy > 0.0));
        let count = alive.len() as f64;
        let mean = alive.iter().sum::<f64>() / count;
        let least = if alive.is_empty() {
            0.0
        } else {
            median(alive) / MOST_WEIGHT.powi(2)
        };
        let weight = |&energy: &f64| match weigh_traces {
            // A dead trace says nothing about the ground.
            _ if energy == 0.0 => 0.0,
            true => 1.0 / (count * energy.max(least)),
            false => 1.0 / (count * mean),
        };
        let mut band = Band {
            gains,
            weights: energies.iter().map(weight).collect(),
            damping: None,
        };
        band.damping = simulated.map(|simulated| {
            let power = band.weighted_sum(|trace, bin| simulated[trace][bin].norm_sqr().into());
            DAMPING * peak(&Vec::from_iter(power.iter().map(|sum| sum.re))) + f64::MIN_POSITIVE
        });
        band
    }

    /// Fits the wavelet, if the band does that, and gives the misfit.
    pub fn fit(&self, band: &Band, simulated: &Spectra) -> Fit {
        let mut filter = vec![Complex64::ONE; self.bins];
        if let Some(damping) = band.damping {
            let power = band.weighted_sum(|trace, bin| simulated[trace][bin].norm_sqr().into());
            let cross = self.cross_spectrum(band, simulated);
            filter = Vec::from_iter(
                cross
                    .iter()
                    .zip(power)
                    .map(|(cross, power)| cross / (power.re + damping)),
            );
        }
        let residual =
            |trace: usize, bin: usize| filter[bin] * simulated[trace][bin] - self.data[trace][bin];
        let errors = band.weighted_sum(|trace, bin| residual(trace, bin).norm_sqr().into());
        let damping = band.damping.unwrap_or(0.0);
        let term =
            |bin: usize| band.gains[bin] * (errors[bin].re + damping * filter[bin].norm_sqr());
        Fit {
            misfit: (0..self.bins).map(term).sum(),
            filter,
        }
    }

    /// Divides each trace's weight by 1 + r / (the median r), where r is its part of the misfit. So a
    /// trace that is mostly noise, or that no such model can give, does not draw the ground to it.
    pub fn discount_outliers(&self, band: &mut Band, simulated: &Spectra) {
        let fit = self.fit(band, simulated);
        let part = |trace: usize| {
            let error = |bin: usize| {
                let residual = fit.filter[bin] * simulated[trace][bin] - self.data[trace][bin];
                band.gains[bin] * residual.norm_sqr()
            };
            band.weights[trace] * (0..self.bins).map(error).sum::<f64>()
        };
        let parts = Vec::from_iter((0..simulated.len()).map(part));
        let alive = Vec::from_iter(parts.iter().copied().filter(|&part| part > 0.0));
        if alive.is_empty() {
            return;
        }
        let typical = median(alive.clone());
        let factor = |part: &f64| 1.0 / (1.0 + part / typical);
        let mean = alive.iter().map(factor).sum::<f64>() / alive.len() as f64;
        for (weight, part) in band.weights.iter_mut().zip(&parts) {
            *weight *= factor(part) / mean;
        }
    }

    fn cross_spectrum(&self, band: &Band, simulated: &Spectra) -> Vec<Complex64> {
        band.weighted_sum(|trace, bin| simulated[trace][bin].conj() * self.data[trace][bin])
    }

    /// The spectra whose [`Self::adjoint_sources`] are the derivatives of the misfit.
    pub fn derivatives(&self, band: &Band, simulated: &Spectra, fit: &Fit) -> Spectra {
        self.weighted_back(band, fit, |trace, bin| {
            2.0 * band.weights[trace]
                * band.gains[bin]
                * (fit.filter[bin] * simulated[trace][bin] - self.data[trace][bin])
        })
    }

    /// Spectra like the [`Self::derivatives`], of a residual that is random at each frequency. The
    /// square of their gradient estimates how much each cell matters.
    pub fn random_derivatives(
        &self,
        band: &Band,
        fit: &Fit,
        phase: impl Fn(usize) -> f64 + Sync,
    ) -> Spectra {
        self.weighted_back(band, fit, |trace, bin| {
            let size = (band.weights[trace] * band.gains[bin]).sqrt();
            Complex64::from_polar(size, phase(trace * self.bins + bin))
        })
    }

    /// Takes derivatives with respect to F S back to S.
    fn weighted_back(
        &self,
        band: &Band,
        fit: &Fit,
        of: impl Fn(usize, usize) -> Complex64 + Sync,
    ) -> Spectra {
        let spectrum = |trace| {
            (0..self.bins)
                .map(|bin| fit.filter[bin].conj() * of(trace, bin) * self.time_step)
                .collect()
        };
        (0..band.weights.len())
            .into_par_iter()
            .map(spectrum)
            .collect()
    }

    /// The adjoint's sources for some of the traces, which are multiplied by `scale`.
    pub fn adjoint_sources(
        &self,
        derivatives: &Spectra,
        traces: Range<usize>,
        scale: f64,
    ) -> Vec<Arc<[f64]>> {
        let source = |spectrum: &Vec<Complex64>| {
            let values = self.synthesis(spectrum.iter().map(|value| value * scale));
            let steps = self.taper.iter().zip(&values[..self.samples]);
            steps
                .rev()
                .map(|(factor, value)| factor * value.re)
                .collect()
        };
        derivatives[traces].iter().map(source).collect()
    }

    /// The time by which the data follow the simulated traces, in seconds. It is where the envelope
    /// of their cross-correlation peaks.
    pub fn delay(&self, band: &Band, simulated: &Spectra) -> f64 {
        let cross = self.cross_spectrum(band, simulated);
        let correlation = self.synthesis(
            cross
                .iter()
                .zip(&band.gains)
                .map(|(cross, gain)| cross * gain),
        );
        let sizes = correlation.iter().map(|value| value.norm()).enumerate();
        let greatest = sizes.max_by(|a, b| a.1.total_cmp(&b.1));
        self.lag(greatest.map_or(0, |(step, _)| step))
    }

    /// The share of the traces that the predicted ones miss by more than `reach` seconds. Those
    /// match far better after a longer shift than after any shorter one.
    pub fn share_missed(&self, band: &Band, simulated: &Spectra, fit: &Fit, reach: f64) -> f64 {
        /// A pulse that is one period late still has a side lobe of up to about this correlation.
        const SIDE_LOBE: f64 = 0.7;
        let is_missed = |&trace: &usize| {
            let cross = |bin: usize| {
                let predicted = fit.filter[bin] * simulated[trace][bin];
                predicted.conj() * self.data[trace][bin] * band.gains[bin]
            };
            let correlation = self.synthesis((0..self.bins).map(cross));
            let best_within = |reach: f64| {
                let steps = (0..correlation.len()).filter(|&step| self.lag(step).abs() <= reach);
                steps.map(|step| correlation[step].re).fold(0.0, f64::max)
            };
            best_within(reach) < SIDE_LOBE * best_within(f64::INFINITY)
        };
        let alive = Vec::from_iter((0..simulated.len()).filter(|&trace| band.weights[trace] > 0.0));
        alive.par_iter().copied().filter(is_missed).count() as f64 / alive.len() as f64
    }

    /// The time in seconds that a step of a circular correlation stands for. Its second half has the
    /// negative lags.
    fn lag(&self, step: usize) -> f64 {
        let len = self.forward.len();
        (((step + len / 2) % len) as f64 - (len / 2) as f64) * self.time_step
    }

    /// A wavelet after the fitted filter.
    pub fn filtered(&self, wavelet: &[f64], fit: &Fit) -> Vec<f64> {
        self.convolved(wavelet, |bin| fit.filter[bin])[..wavelet.len()].to_vec()
    }

    /// The share of that wavelet's radiated energy which lies outside the time window. A dipole
    /// radiates the derivative of its current.
    pub fn share_outside(&self, wavelet: &[f64], fit: &Fit) -> f64 {
        let padded = self.convolved(wavelet, |bin| fit.filter[bin]);
        let energy = |part: &[f64]| {
            part.windows(2)
                .map(|two| (two[1] - two[0]).powi(2))
                .sum::<f64>()
        };
        energy(&padded[wavelet.len()..]) / energy(&padded).max(f64::MIN_POSITIVE)
    }

    /// The same within the highest band, and without the delay of the data.
    pub fn undelayed(&self, wavelet: &[f64], fit: &Fit) -> Vec<f64> {
        let mut padded = self.convolved(wavelet, |bin| {
            let frequency = bin as f64 * self.frequency_step();
            let gain = low_pass(frequency / self.highest);
            fit.filter[bin] * Complex64::from_polar(gain, TAU * frequency * self.delay)
        });
        padded.truncate(wavelet.len());
        padded
    }

    /// A wavelet after a filter with this gain at each frequency, over the whole padded window.
    fn convolved(&self, wavelet: &[f64], gain: impl Fn(usize) -> Complex64) -> Vec<f64> {
        let spectrum = self.spectrum(wavelet.iter().copied());
        let bins = spectrum.iter().enumerate();
        let mut filtered = Vec::from_iter(bins.map(|(bin, value)| value * gain(bin)));
        // Every frequency but zero stands for its negative too.
        if let Some(at_zero) = filtered.first_mut() {
            *at_zero /= 2.0;
        }
        let values = self.synthesis(filtered.into_iter());
        let scale = 2.0 * self.frequency_step();
        values.iter().map(|value| scale * value.re).collect()
    }

    /// The simulated traces after the fitted filter, at the times of the data's samples.
    pub fn predicted(&self, observed: &Observed, traces: &[Values], fit: &Fit) -> Vec<Vec<f64>> {
        let fade_steps = PREDICTED_TAPER_PERIODS / observed.frequency / self.time_step;
        let steps_left = (0..self.samples).rev();
        let taper = Vec::from_iter(steps_left.map(|left| fade(left as f64 / fade_steps)));
        let simulated = self.tapered_spectra(traces, &taper);
        let duration = 1.0 / self.frequency_step();
        let times = (0..observed.samples()).map(|sample| sample as f64 * observed.time_step);
        // Beyond the padded window the sum would repeat itself.
        let turns = times
            .take_while(|&time| time < duration)
            .map(|time| Complex64::cis(TAU * time / duration));
        let turns = Vec::from_iter(turns);
        let trace = |spectrum: &Vec<Complex64>| {
            let mut sums = vec![Complex64::ZERO; turns.len()];
            for (value, filter) in spectrum.iter().zip(&fit.filter).rev() {
                for (sum, turn) in sums.iter_mut().zip(&turns) {
                    *sum = *sum * turn + value * filter;
                }
            }
            // Every frequency but zero stands for its negative too.
            let at_zero = (spectrum[0] * fit.filter[0]).re;
            let value = |sum: &Complex64| (2.0 * sum.re - at_zero) / duration;
            let mut trace = Vec::from_iter(sums.iter().map(value));
            trace.resize(observed.samples(), 0.0);
            trace
        };
        simulated.par_iter().map(trace).collect()
    }
}

impl Band {
    /// Whether the data have any energy in it.
    pub fn has_signal(&self) -> bool {
        self.weights.iter().any(|&weight| weight > 0.0)
    }

    /// At each frequency, the weighted sum over the traces of a term of a trace and a frequency.
    fn weighted_sum(&self, term: impl Fn(usize, usize) -> Complex64) -> Vec<Complex64> {
        let mut sums = vec![Complex64::ZERO; self.gains.len()];
        for (trace, weight) in self.weights.iter().enumerate() {
            for (bin, sum) in sums.iter_mut().enumerate() {
                *sum += weight * term(trace, bin);
            }
        }
        sums
    }
}

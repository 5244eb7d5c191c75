//! Simulates the survey in a ground, and takes derivatives of its traces back to that ground. The
//! shots are shared among one or more devices.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use num_complex::Complex64;
use rayon::prelude::*;

use super::misfit::{BAND_END, Band, Comparison, Fit, Spectra, fade};
use super::observed::Observed;
use super::regularisation::smooth;
use super::start::{Start, onset};
use super::unknowns::{Logarithms, Unknowns};
use crate::base::error::Result;
use crate::base::noise::noise;
use crate::base::precision::{Values, peak};
use crate::base::spectrum::highest_frequency;
use crate::model::Dipole;
use crate::processing::median;
use crate::scene::Ground;
use crate::simulation::{AdjointSources, Context, GradientSolver, Sampling};

/// A fitted wavelet is simulated after the highest band's filter, which leaves little of it above this
/// many times that band's frequency.
const FITTED_END: f64 = 1.4;
/// The random residuals from which a sensitivity is estimated.
const PROBES: u32 = 3;
/// The squares of their gradients are smoothed over this many wavelengths.
const PROBE_SMOOTHING: f64 = 0.2;

/// The survey of the data, ready to be simulated.
pub(super) struct Survey {
    shares: Vec<Share>,
    receivers_per_shot: usize,
    time_step: f64,
    /// The highest frequency of any wavelet that is simulated, in hertz.
    wavelet_end: f64,
}

/// One device's shots.
struct Share {
    context: Context,
    solver: GradientSolver,
    shots: Range<usize>,
}

impl Survey {
    /// Gets the devices ready for shots with this wavelet, in bands up to `highest` hertz.
    pub fn new(
        devices: &[Context],
        start: &Start,
        observed: &Observed,
        wavelet: &Arc<[f64]>,
        highest: f64,
    ) -> Result<Self> {
        let mut acquisition = start.blank_acquisition();
        let receivers = observed.receivers.chunks(observed.receivers_per_shot());
        for (&source, receivers) in observed.sources.iter().zip(receivers) {
            acquisition.add_shot([Dipole::new(source, wavelet.clone())], receivers);
        }
        let grounds = std::slice::from_ref(&start.ground);
        let shots = acquisition.place(grounds)?;
        let start_end = highest_frequency(wavelet, shots.time_step).unwrap_or(f64::INFINITY);
        let mut survey = Self {
            shares: Vec::new(),
            receivers_per_shot: observed.receivers_per_shot(),
            time_step: shots.time_step,
            wavelet_end: start_end.max(FITTED_END * highest),
        };
        // The misfit's derivatives are within their band and fade out, so they need no tail.
        let sampling = Sampling {
            interval: survey.interval(highest),
            tail: 0,
        };
        let devices = &devices[..devices.len().min(shots.count())];
        let first_shot = |device: usize| shots.count() * device / devices.len();
        let share = |(number, context): (usize, &Context)| {
            let own = first_shot(number)..first_shot(number + 1);
            Ok(Share {
                solver: GradientSolver::new(context, &shots.part(own.clone()), grounds, sampling)?,
                context: context.clone(),
                shots: own,
            })
        };
        survey.shares = devices
            .par_iter()
            .enumerate()
            .map(share)
            .collect::<Result<_>>()?;
        Ok(survey)
    }

    /// Frees the devices' memory. Nothing can be simulated after this.
    pub fn leave_devices(&mut self) {
        self.shares.clear();
    }

    /// The steps between two frames. The product of the forward and the adjoint wave reaches the sum
    /// of their highest frequencies, and must be sampled at least once in each period of that.
    fn interval(&self, band: f64) -> usize {
        let rate = self.wavelet_end + BAND_END * band;
        ((1.0 / (rate * self.time_step)) as usize).max(1)
    }

    /// Simulates each device's traces, and keeps what their gradient in this band needs.
    pub fn simulate(
        &mut self,
        ground: &Ground,
        wavelet: &Arc<[f64]>,
        band: f64,
    ) -> Result<Vec<Values>> {
        let interval = self.interval(band);
        let simulate = |share: &mut Share| {
            share.solver.set_grounds(vec![ground.clone()]);
            share.solver.set_current(wavelet);
            share.solver.set_interval(interval);
            share.solver.forward(&share.context)
        };
        self.shares.par_iter_mut().map(simulate).collect()
    }

    /// Runs the adjoint of some derivatives of the traces that were last simulated, and adds up what
    /// `solve` makes of it on each device.
    fn backward(
        &mut self,
        comparison: &Comparison,
        derivatives: &Spectra,
        solve: impl Fn(&mut GradientSolver, &Context, AdjointSources, f64) -> Result<Vec<f64>> + Sync,
    ) -> Result<Vec<f64>> {
        // Sources of at most 1 keep the adjoint wave clear of underflow in single precision.
        let bound = |spectrum: &Vec<_>| spectrum.iter().map(Complex64::l1_norm).sum();
        let scale = derivatives
            .iter()
            .map(bound)
            .fold(f64::MIN_POSITIVE, f64::max);
        let per_shot = self.receivers_per_shot;
        let of_share = |share: &mut Share| {
            let first = share.shots.start;
            let sources = |shot: usize| {
                let traces = (first + shot) * per_shot..(first + shot + 1) * per_shot;
                comparison.adjoint_sources(derivatives, traces, 1.0 / scale)
            };
            solve(&mut share.solver, &share.context, &sources, scale)
        };
        let all: Result<Vec<_>> = self.shares.par_iter_mut().map(of_share).collect();
        Ok(all?.into_iter().reduce(added).expect("there is a device"))
    }
}

fn added(mut sums: Vec<f64>, terms: Vec<f64>) -> Vec<f64> {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
    sums
}

/// The misfit as a function of the unknowns.
pub(super) struct Objective {
    pub survey: Survey,
    pub comparison: Comparison,
    pub unknowns: Unknowns,
    /// The mean velocity of the start, in m/s.
    pub velocity: f64,
    /// The centre frequency of the data, in hertz.
    pub frequency: f64,
    /// The misfit of the start, in the highest band.
    pub start_misfit: f64,
}

/// A ground that has been simulated and compared with the data.
pub(super) struct Evaluation {
    pub logarithms: Logarithms,
    pub ground: Ground,
    /// The current that was simulated, before the fit's filter.
    pub wavelet: Arc<[f64]>,
    /// Each device's traces, and the spectra of them all.
    pub traces: Vec<Values>,
    pub simulated: Spectra,
    pub fit: Fit,
}

impl Objective {
    /// The wavelength in the start at the data's centre frequency, in metres.
    pub fn wavelength(&self) -> f64 {
        self.velocity / self.frequency
    }

    /// The wavelet to simulate from now on, which is the one that has been fitted so far.
    ///
    /// The fit's filter is applied to traces that end with the time window, so it is exact only if it
    /// is short. Simulating the fitted wavelet leaves the filter little to do.
    pub fn next_wavelet(&self, at: &Evaluation) -> Arc<[f64]> {
        /// It fades in over the first of these many periods, and out between the other two.
        const PERIODS: [f64; 3] = [0.2, 4.0, 6.0];
        let fitted = self.comparison.undelayed(&at.wavelet, &at.fit);
        let height = peak(&fitted);
        if !height.is_normal() {
            return at.wavelet.clone();
        }
        let [rise, hold, end] =
            PERIODS.map(|periods| periods / self.frequency / self.survey.time_step);
        let onset = onset(&at.wavelet) as f64;
        let windowed = |(step, value): (usize, &f64)| {
            let step = step as f64;
            value / height * fade(step / rise) * fade((onset + end - step) / (end - hold))
        };
        fitted.iter().enumerate().map(windowed).collect()
    }

    /// Simulates the ground of some logarithms, and compares it with the data in the band of this
    /// frequency.
    pub fn evaluate(
        &mut self,
        logarithms: Logarithms,
        wavelet: &Arc<[f64]>,
        band: &Band,
        frequency: f64,
    ) -> Result<Evaluation> {
        let ground = self.unknowns.ground(&logarithms)?;
        let traces = self.survey.simulate(&ground, wavelet, frequency)?;
        let simulated = self.comparison.spectra(&traces);
        Ok(Evaluation {
            fit: self.comparison.fit(band, &simulated),
            logarithms,
            ground,
            wavelet: wavelet.clone(),
            traces,
            simulated,
        })
    }

    /// The gradient of the misfit, for the ground that was last simulated.
    pub fn gradient(&mut self, band: &Band, at: &Evaluation) -> Result<Logarithms> {
        let derivatives = self.comparison.derivatives(band, &at.simulated, &at.fit);
        let solve =
            |solver: &mut GradientSolver, context: &Context, sources: AdjointSources, scale| {
                let gradients = solver.backward(context, sources, scale)?;
                Ok([gradients.permittivity, gradients.conductivity].concat())
            };
        let gradients = self
            .survey
            .backward(&self.comparison, &derivatives, solve)?;
        Ok(self.unknowns.chain(&at.logarithms, gradients))
    }

    /// How much the traces change with each cell's permittivity, as a fraction of the median free
    /// cell's, in the ground that was last simulated.
    ///
    /// Its square is the diagonal of the Gauss-Newton Hessian JᵀJ. That is the sum over the shots of
    /// the expected square of the gradient Jᵀz of a random residual z. Smoothing takes the place of
    /// many such residuals.
    pub fn sensitivity(&mut self, band: &Band, at: &Evaluation) -> Result<Vec<f64>> {
        let is_free = &self.unknowns.is_free;
        let mut squares = vec![0.0; is_free.len()];
        for probe in 0..PROBES {
            let phase = |index| TAU * f64::from(noise(index, probe));
            let derivatives = self.comparison.random_derivatives(band, &at.fit, phase);
            let solve = GradientSolver::squared_gradients;
            squares = added(
                squares,
                self.survey
                    .backward(&self.comparison, &derivatives, solve)?,
            );
        }
        // The unknown is the logarithm, whose derivative is εr times that of εr.
        for ((square, logarithm), &is_free) in squares.iter_mut().zip(&at.logarithms).zip(is_free) {
            *square *= if is_free {
                (2.0 * logarithm).exp()
            } else {
                0.0
            };
        }
        let smoothed = |values: &[f64]| {
            smooth(
                values,
                &self.unknowns.grid,
                PROBE_SMOOTHING * self.wavelength(),
            )
        };
        let shares = smoothed(&Vec::from_iter(
            is_free.iter().map(|&is_free| f64::from(u8::from(is_free))),
        ));
        let mean = |((square, share), &is_free): ((f64, f64), &bool)| {
            if is_free {
                (square / share).sqrt()
            } else {
                0.0
            }
        };
        let sizes = Vec::from_iter(
            smoothed(&squares)
                .into_iter()
                .zip(shares)
                .zip(is_free)
                .map(mean),
        );
        let seen = Vec::from_iter(sizes.iter().copied().filter(|&size| size > 0.0));
        let typical = if seen.is_empty() { 1.0 } else { median(seen) };
        Ok(sizes.iter().map(|size| size / typical).collect())
    }
}

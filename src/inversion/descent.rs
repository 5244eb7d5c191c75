//! L-BFGS within one band of frequencies.
//!
//! It minimises Φ + α TV, where Φ is the misfit and TV is the total variation of the logarithms. The
//! variables are not the logarithms themselves, but go through a [`Preconditioner`].

use lbfgs::Lbfgs;

use super::misfit::Band;
use super::objective::{Evaluation, Objective};
use super::options::InversionOptions;
use super::preconditioner::Preconditioner;
use super::regularisation::total_variation;
use super::unknowns::Logarithms;
use crate::base::error::Result;
use crate::base::precision::peak;

/// The weight α of the total variation in a band up to the data's centre frequency, if the misfit is
/// small. It is in inverse proportion to a band's frequency, so it counts slopes per wavelength of
/// that band.
const VARIATION_WEIGHT: f64 = 0.022;
/// Above this misfit, α grows as the misfit's square root, so noisier data give plainer ground.
const SMALL_MISFIT: f64 = 0.02;
/// If the start's own misfit is below this, α is lower in proportion. The echoes are then weak beside
/// the direct wave, and α would otherwise erase what they show.
const STRONG_SIGNAL: f64 = 0.4;
/// In the total variation, the slope of ln σ counts this much as that of ln εr, since σ varies more.
const CONDUCTIVITY_SLOPE: f64 = 0.2;
/// The first step of a band changes no logarithm by more than this.
const FIRST_CHANGE: f64 = 0.05;
/// No later step changes a logarithm by more than this.
const LARGEST_CHANGE: f64 = 0.5;
/// A step must give at least this share of the fall that its slope promises (Armijo's rule).
const SUFFICIENT_FALL: f64 = 1e-4;
/// The shorter steps that are tried before a band is given up.
const MOST_TRIALS: usize = 4;

/// The state of L-BFGS in one band.
pub(super) struct Descent {
    band: Band,
    /// The upper frequency of the band, in hertz.
    frequency: f64,
    variation_weight: f64,
    preconditioner: Preconditioner,
    variables: Vec<f64>,
    value: f64,
    /// The gradient with respect to the variables.
    gradient: Vec<f64>,
    curvature: Lbfgs,
    has_stepped: bool,
}

impl Descent {
    /// Evaluates the current ground in the band of this frequency, and starts there.
    pub fn begin(
        objective: &mut Objective,
        current: &mut Evaluation,
        frequency: f64,
        sensitivity: &[f64],
        options: &InversionOptions,
    ) -> Result<Self> {
        let wavelet = match options.fit_wavelet {
            true => objective.next_wavelet(current),
            false => current.wavelet.clone(),
        };
        let traces = objective
            .survey
            .simulate(&current.ground, &wavelet, frequency)?;
        let comparison = &objective.comparison;
        let simulated = comparison.spectra(&traces);
        let scale = options.fit_wavelet.then_some(&simulated);
        let mut band = comparison.band(frequency, options.weigh_traces, scale);
        // In the start, a trace that fits badly is one that has passed through something of interest.
        if options.weigh_traces && current.logarithms != objective.unknowns.start {
            comparison.discount_outliers(&mut band, &simulated);
        }
        current.fit = comparison.fit(&band, &simulated);
        current.traces = traces;
        current.simulated = simulated;
        current.wavelet = wavelet;
        objective.unknowns.clamp(&mut current.logarithms);

        let for_noise = (1.0 + current.fit.misfit / SMALL_MISFIT).sqrt();
        let for_signal = (objective.start_misfit / STRONG_SIGNAL).min(1.0);
        let for_band = objective.frequency / frequency;
        let length = options.smoothing * objective.velocity / frequency;
        let len = current.logarithms.len();
        let mut descent = Self {
            band,
            frequency,
            variation_weight: VARIATION_WEIGHT
                * options.total_variation
                * for_band
                * for_noise
                * for_signal,
            preconditioner: Preconditioner::new(&objective.unknowns, sensitivity, length),
            variables: vec![0.0; len],
            value: 0.0,
            gradient: Vec::new(),
            curvature: Lbfgs::new(len, options.history).with_sy_epsilon(f64::MIN_POSITIVE),
            has_stepped: false,
        };
        let misfit_gradient = objective.gradient(&descent.band, current)?;
        let (value, variation_gradient) = descent.value_at(objective, current);
        descent.arrive(value, misfit_gradient, &variation_gradient);
        Ok(descent)
    }

    /// Takes one step, and shortens it until the objective falls. It returns whether it did. After
    /// an error, `current` is as it was.
    pub fn step(&mut self, objective: &mut Objective, current: &mut Evaluation) -> Result<bool> {
        let mut direction = Vec::from_iter(self.gradient.iter().map(|value| -value));
        self.curvature.apply_hessian(&mut direction);
        let terms = direction.iter().zip(&self.gradient);
        let slope: f64 = terms.map(|(a, b)| a * b).sum();
        if slope.is_nan() || slope >= 0.0 {
            return Ok(false);
        }
        let change = self.preconditioner.apply(&direction);
        let mut length = match self.has_stepped {
            true => (LARGEST_CHANGE / peak(&change)).min(1.0),
            false => FIRST_CHANGE / peak(&change),
        };
        for _ in 0..=MOST_TRIALS {
            let moved = current.logarithms.iter().zip(&change);
            let logarithms = moved.map(|(now, by)| now + length * by).collect();
            let trial =
                objective.evaluate(logarithms, &current.wavelet, &self.band, self.frequency)?;
            let (value, variation_gradient) = self.value_at(objective, &trial);
            let rise = value - self.value;
            if rise <= SUFFICIENT_FALL * length * slope {
                let misfit_gradient = objective.gradient(&self.band, &trial)?;
                for (variable, by) in self.variables.iter_mut().zip(&direction) {
                    *variable += length * by;
                }
                self.arrive(value, misfit_gradient, &variation_gradient);
                self.has_stepped = true;
                *current = trial;
                return Ok(true);
            }
            // The next trial is at the lowest point of the parabola through what is known.
            let lowest = -slope * length / (2.0 * (rise - length * slope));
            length *= match lowest.is_finite() {
                true => lowest.clamp(0.1, 0.5),
                false => 0.1,
            };
        }
        Ok(false)
    }

    /// The objective, and the gradient of its total variation with respect to the logarithms. That
    /// is the variation of the change from the start, so the start's own boundaries cost nothing.
    fn value_at(&self, objective: &Objective, at: &Evaluation) -> (f64, Logarithms) {
        let unknowns = &objective.unknowns;
        let changes = at.logarithms.iter().zip(&unknowns.start);
        let changes = Vec::from_iter(changes.map(|(now, start)| now - start));
        let (variation, gradient) = total_variation(
            &changes,
            CONDUCTIVITY_SLOPE,
            &unknowns.is_free,
            &unknowns.grid,
            objective.wavelength(),
        );
        let value = at.fit.misfit + self.variation_weight * variation;
        (value, gradient)
    }

    /// Tells L-BFGS the objective and its gradient at its current variables.
    fn arrive(&mut self, value: f64, mut gradient: Logarithms, of_variation: &[f64]) {
        for (sum, term) in gradient.iter_mut().zip(of_variation) {
            *sum += self.variation_weight * term;
        }
        self.gradient = self.preconditioner.apply_transpose(gradient);
        self.value = value;
        // A pair that would spoil the curvature is left out, which needs no action here.
        self.curvature
            .update_hessian(&self.gradient, &self.variables);
    }
}

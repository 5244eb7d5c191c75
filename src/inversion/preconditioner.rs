//! The linear map from a change of L-BFGS's variables to that of the logarithms.
//!
//! It chooses what the search tries first, and so what it keeps where the data say little. A change
//! is smoothed, and is greater in the cells that the survey sees less well. The second half of the
//! variables moves the loss tangent σ / (ω ε), so σ otherwise changes in proportion to εr.

use super::regularisation::smooth;
use super::unknowns::{Logarithms, Unknowns};
use crate::grid::Grid;

/// Changes are scaled by 1 / √(sensitivity + this), so no cell's grows without bound.
const LEAST_SENSITIVITY: f64 = 0.3;
/// Changes of the loss tangent are smoothed over this many times the length of those of εr. Sharp
/// ones would imitate the reflections that belong to εr.
const LOSS_SMOOTHING: f64 = 2.0;

pub(super) struct Preconditioner {
    grid: Grid,
    /// The standard deviation of the smoothing of εr, in metres.
    length: f64,
    /// The factor of each cell, which is applied after the smoothing.
    factors: Vec<f64>,
    /// How much ln σ changes with the first variable, and with the second.
    conductivity: [f64; 2],
}

impl Preconditioner {
    pub fn new(unknowns: &Unknowns, sensitivity: &[f64], length: f64) -> Self {
        let factor = |(&is_free, sensitivity): (&bool, &f64)| match is_free {
            true => 1.0 / (sensitivity + LEAST_SENSITIVITY).sqrt(),
            false => 0.0,
        };
        Self {
            grid: unknowns.grid,
            length,
            factors: unknowns
                .is_free
                .iter()
                .zip(sensitivity)
                .map(factor)
                .collect(),
            conductivity: match unknowns.conductivity_scale {
                0.0 => [0.0; 2],
                scale => [1.0, scale],
            },
        }
    }

    pub fn apply(&self, variables: &[f64]) -> Logarithms {
        let mut changes = self.smoothed(variables);
        let (first, second) = changes.split_at_mut(self.factors.len());
        for ((first, second), factor) in first.iter_mut().zip(second).zip(&self.factors) {
            *second = factor * (self.conductivity[0] * *first + self.conductivity[1] * *second);
            *first *= factor;
        }
        changes
    }

    pub fn apply_transpose(&self, mut gradient: Logarithms) -> Vec<f64> {
        let (first, second) = gradient.split_at_mut(self.factors.len());
        for ((first, second), factor) in first.iter_mut().zip(second).zip(&self.factors) {
            *first = factor * (*first + self.conductivity[0] * *second);
            *second *= factor * self.conductivity[1];
        }
        self.smoothed(&gradient)
    }

    fn smoothed(&self, values: &[f64]) -> Vec<f64> {
        let (first, second) = values.split_at(self.factors.len());
        let (first, second) = rayon::join(
            || smooth(first, &self.grid, self.length),
            || smooth(second, &self.grid, LOSS_SMOOTHING * self.length),
        );
        [first, second].concat()
    }
}

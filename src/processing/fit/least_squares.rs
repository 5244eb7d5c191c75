//! Fits a hyperbola to picks by least squares, with Tukey's biweight, so that picks which lie on
//! another echo count for nothing.

use super::background::DEVIATIONS_PER_MEDIAN;
use super::picks::{Pick, Signals};
use crate::processing::bscan::Bscan;
use crate::processing::filters::median;
use crate::scene::Hyperbola;

const ITERATIONS: usize = 20;
/// A pick this many standard deviations from the curve has no weight.
const TUKEY_LIMIT: f64 = 4.685;
/// The least and the greatest standard deviation of the picks, in periods.
const SCATTERS: [f64; 2] = [0.01, 0.08];
/// Derivatives are taken over this fraction of each parameter's scale.
const NUDGE: f64 = 1e-3;
/// No iteration changes a parameter by more than this fraction of its scale.
const LONGEST_STEP: f64 = 0.2;
/// A parameter on which no time depends, such as the place in a CMP gather, is held by this
/// fraction of the others' weight.
const DAMPING: f64 = 1e-9;

/// Changes to the place, the time and the velocity. Their units are a wavelength, a period and the
/// velocity itself.
type Change = [f64; 3];

/// A fitted hyperbola, and how well the picks determine it.
pub(super) struct Solution {
    pub hyperbola: Hyperbola,
    /// The weight that each pick's distance from the curve leaves it, from 0 to 1.
    pub agreement: Vec<f64>,
    /// The standard deviation of the picks about the curve, in periods.
    pub scatter: f64,
    /// The normal matrix Σ w J Jᵀ, where J is the derivative of a time in periods by a [`Change`].
    normal: [Change; 3],
    period: f64,
}

impl Solution {
    /// Fits by Gauss-Newton iterations from `start`.
    pub fn fit(bscan: &Bscan, signals: &Signals, picks: &[Pick], start: Hyperbola) -> Self {
        let mut solution = Self {
            hyperbola: start,
            agreement: Vec::new(),
            scatter: 0.0,
            normal: [[0.0; 3]; 3],
            period: signals.period,
        };
        for _ in 0..ITERATIONS {
            solution.iterate(bscan, signals, picks);
        }
        solution
    }

    fn iterate(&mut self, bscan: &Bscan, signals: &Signals, picks: &[Pick]) {
        let curve = self.hyperbola.times_at(bscan, &signals.columns);
        let nudged = self
            .nudged()
            .map(|other| other.times_at(bscan, &signals.columns));
        let residuals = Vec::from_iter(
            picks
                .iter()
                .zip(&curve)
                .map(|(pick, time)| (pick.time - time) / self.period),
        );
        let sizes = residuals.iter().map(|residual| residual.abs());
        self.scatter = DEVIATIONS_PER_MEDIAN * median(sizes.collect());
        let limit = TUKEY_LIMIT * self.scatter.clamp(SCATTERS[0], SCATTERS[1]);
        let biweight = |residual: &f64| (1.0 - (residual / limit).powi(2)).max(0.0).powi(2);
        self.agreement = residuals.iter().map(biweight).collect();

        let mut normal = [[0.0; 3]; 3];
        let mut gradient = [0.0; 3];
        for trace in 0..picks.len() {
            let weight = self.agreement[trace] * picks[trace].strength;
            let slopes = nudged
                .each_ref()
                .map(|times| (times[trace] - curve[trace]) / (NUDGE * self.period));
            for row in 0..3 {
                gradient[row] += weight * slopes[row] * residuals[trace];
                for column in 0..3 {
                    normal[row][column] += weight * slopes[row] * slopes[column];
                }
            }
        }
        let damping = DAMPING * (1.0 + normal[1][1]);
        for (index, row) in normal.iter_mut().enumerate() {
            row[index] += damping;
        }
        self.normal = normal;
        let step = solve(normal, gradient);
        let longest = step
            .iter()
            .fold(LONGEST_STEP, |longest, part| part.abs().max(longest));
        self.hyperbola = self.changed(step.map(|part| part * LONGEST_STEP / longest));
    }

    fn changed(&self, [across, later, faster]: Change) -> Hyperbola {
        let old = self.hyperbola;
        Hyperbola {
            place: old.place + across * old.velocity * self.period,
            time: old.time + later * self.period,
            velocity: old.velocity * (1.0 + faster),
            ..old
        }
    }

    /// The hyperbola with each of its parameters changed a little in turn.
    fn nudged(&self) -> [Hyperbola; 3] {
        [[NUDGE, 0.0, 0.0], [0.0, NUDGE, 0.0], [0.0, 0.0, NUDGE]].map(|change| self.changed(change))
    }

    /// The standard deviation of anything that the hyperbola measures, if the picks' errors are
    /// independent.
    pub fn deviation(&self, quantity: impl Fn(&Hyperbola) -> f64) -> f64 {
        let value = quantity(&self.hyperbola);
        let slopes = self
            .nudged()
            .map(|other| (quantity(&other) - value) / NUDGE);
        let variance = dot(slopes, solve(self.normal, slopes));
        self.scatter.max(SCATTERS[0]) * variance.max(0.0).sqrt()
    }
}

/// Solves three linear equations with a symmetric matrix, by Cramer's rule.
fn solve([a, b, c]: [Change; 3], right: Change) -> Change {
    let cross =
        |u: Change, v: Change| [(1, 2), (2, 0), (0, 1)].map(|(i, j)| u[i] * v[j] - u[j] * v[i]);
    let determinant = dot(a, cross(b, c));
    [cross(b, c), cross(c, a), cross(a, b)].map(|row| dot(row, right) / determinant)
}

fn dot(a: Change, b: Change) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

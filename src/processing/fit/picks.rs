//! Picks the time of an echo in each trace, near a curve.
//!
//! The envelope says when the echo arrives at the apex. From there it is followed by its phase,
//! which noise and crossing echoes disturb far less.

use std::f64::consts::PI;

use num_complex::Complex64;

use crate::processing::columns::Column;
use crate::processing::filters::analytic_signals;
use crate::processing::interpolation::value_at;

/// An echo is examined at this many instants in each period.
const INSTANTS_PER_PERIOD: i32 = 32;
/// It is examined for this many instants before and after the curve.
const INSTANTS_EACH_SIDE: i32 = 48;
/// Noise above this many times the pulse's frequency is filtered out.
const HIGHEST_FREQUENCY: f64 = 3.0;
/// The standard deviation of the window in which an echo's centre is found, in periods.
const CENTRE_WINDOW: f64 = 0.35;
/// The same for the window in which its frequency is measured.
const FREQUENCY_WINDOW: f64 = 0.25;
/// The window is moved onto the echo's centre this many times.
const CENTRE_ROUNDS: usize = 12;

/// The analytic signals of some traces.
pub(super) struct Signals {
    pub columns: Vec<Column>,
    values: Vec<Vec<Complex64>>,
    /// The time of the first sample, and that between samples, in seconds.
    start: f64,
    time_step: f64,
    /// The pulse's period, in seconds.
    pub period: f64,
}

/// An echo in one trace.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    /// It is in seconds, on the clock of the curve.
    pub time: f64,
    /// Its amplitude as a fraction of that near the apex, and at most 1.
    pub strength: f64,
    /// The logarithm of its mean frequency.
    pub log_frequency: f64,
    /// Whether the trace is among the third in which the echo arrives first.
    pub is_near_apex: bool,
}

impl Signals {
    pub fn new(
        columns: Vec<Column>,
        traces: &[Vec<f64>],
        [start, time_step]: [f64; 2],
        period: f64,
    ) -> Self {
        Self {
            columns,
            values: analytic_signals(traces, HIGHEST_FREQUENCY * time_step / period),
            start,
            time_step,
            period,
        }
    }

    /// The value of a trace at a time. It is zero outside the trace.
    pub fn at(&self, trace: usize, time: f64) -> Complex64 {
        value_at(&self.values[trace], (time - self.start) / self.time_step)
    }

    /// The greatest amplitude along a curve, which has a time for each trace.
    pub fn amplitude_along(&self, curve: &[f64]) -> f64 {
        let values = curve
            .iter()
            .enumerate()
            .map(|(trace, &time)| self.at(trace, time));
        values.map(Complex64::norm).fold(0.0, f64::max)
    }

    /// The echo near a curve, which has a time for each trace.
    pub fn picks(&self, curve: &[f64]) -> Vec<Pick> {
        let mut near_apex = Vec::from_iter(0..curve.len());
        near_apex.sort_by(|&a, &b| curve[a].total_cmp(&curve[b]));
        near_apex.truncate(curve.len().div_ceil(3));
        let near_apex_at = |delay: f64| {
            near_apex
                .iter()
                .map(move |&trace| self.at(trace, curve[trace] + delay))
        };
        let delay = self.centre(|delay| near_apex_at(delay).sum::<Complex64>().norm_sqr());
        let reference: Complex64 = near_apex_at(delay).sum();
        let amplitude =
            near_apex_at(delay).map(Complex64::norm).sum::<f64>() / near_apex.len() as f64;

        let pick = |trace: usize| {
            let time = curve[trace] + delay;
            let value = self.at(trace, time);
            let angular_frequency = self.angular_frequency(trace, time);
            Pick {
                time: time - (value * reference.conj()).arg() / angular_frequency,
                strength: (value.norm() / amplitude.max(f64::MIN_POSITIVE)).min(1.0),
                log_frequency: angular_frequency.ln(),
                is_near_apex: near_apex.contains(&trace),
            }
        };
        (0..curve.len()).map(pick).collect()
    }

    /// The instants at which an echo is examined, in seconds after the curve.
    fn delays(&self) -> impl Iterator<Item = f64> {
        let interval = self.period / f64::from(INSTANTS_PER_PERIOD);
        (-INSTANTS_EACH_SIDE..=INSTANTS_EACH_SIDE).map(move |n| f64::from(n) * interval)
    }

    /// The delay at which the nearest burst of energy has its centre. That is steadier than the
    /// envelope's peak.
    fn centre(&self, energy_at: impl Fn(f64) -> f64) -> f64 {
        let energies = Vec::from_iter(self.delays().map(energy_at));
        let mut centre = 0.0;
        for _ in 0..CENTRE_ROUNDS {
            let mut total = 0.0;
            let mut moment = 0.0;
            for (delay, energy) in self.delays().zip(&energies) {
                let weight = energy * gaussian((delay - centre) / (CENTRE_WINDOW * self.period));
                total += weight;
                moment += weight * delay;
            }
            centre = moment / total.max(f64::MIN_POSITIVE);
        }
        centre
    }

    /// How fast the phase of a trace turns round a time, in radians a second. It is at least half
    /// of what the pulse's period gives, since a pick divides by it.
    fn angular_frequency(&self, trace: usize, time: f64) -> f64 {
        let interval = self.period / f64::from(INSTANTS_PER_PERIOD);
        let turns = self.delays().map(|delay| {
            let [before, after] =
                [-0.5, 0.5].map(|side| self.at(trace, time + delay + side * interval));
            after * before.conj() * gaussian(delay / (FREQUENCY_WINDOW * self.period))
        });
        (turns.sum::<Complex64>().arg() / interval).max(PI / self.period)
    }
}

fn gaussian(deviations: f64) -> f64 {
    (-0.5 * deviations * deviations).exp()
}

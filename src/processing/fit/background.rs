//! Finds the arrivals that are the same in every trace, such as the direct wave, without taking in
//! part of the echo that is being fitted.

use rayon::prelude::*;

use crate::processing::bscan::Bscan;
use crate::processing::filters::{envelope, median, running_mean};
use crate::scene::Hyperbola;

/// The background is found from the traces within this many reaches of the apex. Farther away the
/// ground may be different.
const REACHES: f64 = 4.0;
/// It is found from at most this many of them.
const MOST_TRACES: usize = 256;
/// It is left at zero at a time when fewer traces than this are clear of the echo.
const FEWEST_TRACES: usize = 3;
/// The direct wave has ended this many periods after the echo of the surface.
const DIRECT_PERIODS: f64 = 1.25;
/// For normal errors, the standard deviation is this many times the median absolute deviation.
pub(super) const DEVIATIONS_PER_MEDIAN: f64 = 1.4826;

/// What the traces round a pipe have in common.
pub(super) struct Background {
    /// What is subtracted from each trace.
    pub trace: Vec<f64>,
    /// The indices of the traces that it is found from.
    sources: Vec<usize>,
    /// For each sample, the fraction of the median that is taken to be flat.
    weights: Vec<f64>,
}

impl Background {
    /// The median trace m, weighted by m² / (m² + s²), where s is the spread among the traces, and
    /// both squares are averaged over a `period`. So a row of close hyperbolas is not taken for a
    /// layer.
    pub fn around(bscan: &Bscan, pipe: &Hyperbola, period: f64) -> Self {
        let distance = REACHES * pipe.reach(bscan);
        let is_near = |&trace: &usize| (bscan.columns[trace].place - pipe.place).abs() <= distance;
        let near = Vec::from_iter((0..bscan.columns.len()).filter(is_near));
        let stride = near.len().div_ceil(MOST_TRACES).max(1);
        let sources = Vec::from_iter(near.into_iter().step_by(stride));
        let median_and_spread = |sample: usize| {
            let values = Vec::from_iter(sources.iter().map(|&trace| bscan.traces[trace][sample]));
            let middle = median_of_enough(values.clone());
            let deviations = values.iter().map(|value| (value - middle).abs());
            (
                middle,
                DEVIATIONS_PER_MEDIAN * median_of_enough(deviations.collect()),
            )
        };
        let (medians, spreads): (Vec<f64>, Vec<f64>) = (0..bscan.samples())
            .into_par_iter()
            .map(median_and_spread)
            .unzip();
        let half_window = (period / bscan.time_step / 2.0) as usize;
        let [flat, varying] = [&medians, &spreads]
            .map(|values| running_mean(values.iter().map(|value| value * value), half_window));
        let weight = |(flat, varying): (f64, f64)| {
            (flat / (flat + varying).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
        };
        let weights = Vec::from_iter(flat.into_iter().zip(varying).map(weight));
        Self {
            trace: medians
                .iter()
                .zip(&weights)
                .map(|(median, weight)| median * weight)
                .collect(),
            sources,
            weights,
        }
    }

    /// Takes the median again, without the samples that lie within a `period` of the pipe's echo.
    pub fn leave_out(&mut self, bscan: &Bscan, pipe: &Hyperbola, period: f64) {
        let curve = pipe.curve(bscan);
        let value_at = |sample: usize| {
            let is_clear = |&&trace: &&usize| (curve[trace] - bscan.time_of(sample)).abs() > period;
            let values = self
                .sources
                .iter()
                .filter(is_clear)
                .map(|&trace| bscan.traces[trace][sample]);
            self.weights[sample] * median_of_enough(values.collect())
        };
        self.trace = (0..bscan.samples()).into_par_iter().map(value_at).collect();
    }

    /// The amplitude of the strongest flat echo between the direct wave and a pipe's apex. It is
    /// zero if there is none.
    pub fn strongest_layer_above(&self, bscan: &Bscan, pipe: &Hyperbola, period: f64) -> f64 {
        let mut traces = [self.trace.clone()];
        envelope(&mut traces);
        let first = bscan.start + bscan.time_of_depth(0.0) + DIRECT_PERIODS * period;
        let is_above = |sample: usize| (first..pipe.time - period).contains(&bscan.time_of(sample));
        let triples = traces[0].windows(3).enumerate();
        let peaks =
            triples.filter(|(sample, near)| is_above(*sample) && near[1] > near[0].max(near[2]));
        peaks.map(|(_, near)| near[1]).fold(0.0, f64::max)
    }
}

fn median_of_enough(values: Vec<f64>) -> f64 {
    if values.len() < FEWEST_TRACES {
        return 0.0;
    }
    median(values)
}

//! Finds the arrivals that are the same in every trace, such as the direct wave, without taking in
//! part of the echo that is being fitted.

use rayon::prelude::*;

use crate::processing::bscan::Bscan;
use crate::processing::filters::{median, running_mean};

/// The background is found from at most this many traces.
const MOST_TRACES: usize = 256;
/// It is left at zero at a time when fewer traces than this are clear of the echo.
const FEWEST_TRACES: usize = 3;
/// For normal errors, the standard deviation is this many times the median absolute deviation.
pub(super) const DEVIATIONS_PER_MEDIAN: f64 = 1.4826;

/// The median trace m, weighted by m² / (m² + s²), where s is the spread among the traces, and both
/// squares are averaged over a `period`. So a row of close hyperbolas is not taken for a layer.
///
/// `curve` has the echo's time in each trace, if that is known. A trace then does not count within
/// a period of it.
pub(super) fn background(bscan: &Bscan, period: f64, curve: Option<&[f64]>) -> Vec<f64> {
    let stride = bscan.traces.len().div_ceil(MOST_TRACES);
    let median_and_spread = |sample: usize| {
        let time = bscan.time_of(sample);
        let is_clear =
            |&trace: &usize| curve.is_none_or(|curve| (curve[trace] - time).abs() > period);
        let traces = (0..bscan.traces.len()).step_by(stride).filter(is_clear);
        let values = Vec::from_iter(traces.map(|trace| bscan.traces[trace][sample]));
        if values.len() < FEWEST_TRACES {
            return (0.0, 0.0);
        }
        let middle = median(values.clone());
        let deviations = values.iter().map(|value| (value - middle).abs());
        (middle, DEVIATIONS_PER_MEDIAN * median(deviations.collect()))
    };
    let (medians, spreads): (Vec<f64>, Vec<f64>) = (0..bscan.samples())
        .into_par_iter()
        .map(median_and_spread)
        .unzip();
    let half_window = (period / bscan.time_step / 2.0) as usize;
    let [flat, varying] = [&medians, &spreads]
        .map(|values| running_mean(values.iter().map(|value| value * value), half_window));
    let weighted = |sample: usize| {
        let total = flat[sample] + varying[sample];
        if total > 0.0 {
            medians[sample] * (flat[sample] / total).clamp(0.0, 1.0)
        } else {
            0.0
        }
    };
    (0..medians.len()).map(weighted).collect()
}

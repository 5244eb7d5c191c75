//! Measures the error of the picks on an exact echo, and takes it off.
//!
//! Three things make a plain fit too deep. The phase of an echo turns beyond the critical angle.
//! The ground delays the direct wave, from which time zero is found. And a small gap of air under
//! the antennas flattens the hyperbola. The gap also weakens the high frequencies of the limbs, and
//! that tells its height.

use super::picks::{Pick, Signals};
use crate::base::units::LIGHT_SPEED;
use crate::processing::bscan::Bscan;
use crate::processing::filters::median;
use crate::processing::line_source::{LineSource, Pipe, Sampling};
use crate::scene::Hyperbola;

/// A line source's direct wave peaks at about this many times the frequency of its current.
const FIELD_PER_CURRENT_FREQUENCY: f64 = 1.15;
/// The heights of the exact echoes, in wavelengths in air. The antennas' height lies between them.
const HEIGHTS: [f64; 3] = [0.0, 0.03, 0.06];
/// The heights that are compared from one of those to the next.
const HEIGHT_STEPS: usize = 12;

/// What has been learnt of the source, and of the error of time zero.
pub(super) struct Correction {
    source: LineSource,
    /// Whether the antennas' height has to be found from the echo.
    finds_height: bool,
    /// Whether time zero was estimated from the direct wave.
    corrects_time_zero: bool,
    /// How many seconds too late the B-scan's time zero is.
    pub time_zero_error: f64,
}

impl Correction {
    /// `height` is that of the antennas above the ground, in metres, if it is known.
    pub fn new(period: f64, height: Option<f64>, corrects_time_zero: bool) -> Self {
        Self {
            source: LineSource {
                velocity: LIGHT_SPEED,
                height: height.unwrap_or(0.0),
                frequency: 1.0 / (FIELD_PER_CURRENT_FREQUENCY * period),
            },
            finds_height: height.is_none(),
            corrects_time_zero,
            time_zero_error: 0.0,
        }
    }

    /// The picks that would have been made if the echo were a ray, and time zero were right. Each
    /// call improves what is known of the source. The height is found only if `is_first` is false,
    /// because that needs the right frequency.
    pub fn picks(
        &mut self,
        bscan: &Bscan,
        signals: &Signals,
        pipe: &Hyperbola,
        is_first: bool,
    ) -> Vec<Pick> {
        self.source.velocity = pipe.velocity;
        let curve = pipe.times_at(bscan, &signals.columns);
        let expected = Vec::from_iter(curve.iter().map(|time| time - self.time_zero_error));
        let mut picks = signals.picks(&expected);
        let exact_picks = |source: LineSource| exact_picks(source, bscan, signals, pipe, &curve);
        if self.finds_height && !is_first {
            let heights = HEIGHTS.map(|wavelengths| wavelengths * LIGHT_SPEED * signals.period);
            let exact = heights.map(|height| {
                exact_picks(LineSource {
                    height,
                    ..self.source
                })
            });
            self.source.height = best_height(&picks, heights, &exact);
        }
        let exact = exact_picks(self.source);
        if self.corrects_time_zero {
            self.time_zero_error = self
                .source
                .direct_wave_delay(signals.columns[0].offset().abs());
        }
        let pairs = picks
            .iter()
            .zip(&exact)
            .filter(|(pick, _)| pick.is_near_apex);
        let ratios = pairs.map(|(pick, exact)| pick.log_frequency - exact.log_frequency);
        self.source.frequency *= median(ratios.collect()).exp();

        for ((pick, exact), ray) in picks.iter_mut().zip(exact).zip(&curve) {
            pick.time += self.time_zero_error - (exact.time - ray);
        }
        picks
    }
}

/// The picks of the exact echo of a metal pipe, whose rays would arrive along `curve`.
fn exact_picks(
    source: LineSource,
    bscan: &Bscan,
    signals: &Signals,
    hyperbola: &Hyperbola,
    curve: &[f64],
) -> Vec<Pick> {
    let pipe = Pipe {
        position: hyperbola.top(bscan)[0],
        depth: hyperbola.depth(bscan),
        radius: hyperbola.radius,
    };
    let margin = Sampling::MARGIN * signals.period;
    let start = hyperbola.time - margin;
    let end = curve.iter().copied().fold(hyperbola.time, f64::max) + margin;
    let sampling = Sampling::between(
        start - bscan.time_zero,
        end - bscan.time_zero,
        signals.period,
    );
    let traces = source.echoes(&pipe, &signals.columns, sampling);
    let clock = [start, sampling.time_step];
    Signals::new(signals.columns.clone(), &traces, clock, signals.period).picks(curve)
}

/// The height at which the frequency changes from trace to trace most nearly as that of the picks
/// does. It is interpolated between the `exact` picks, which are for these `heights`.
fn best_height(picks: &[Pick], heights: [f64; 3], exact: &[Vec<Pick>; 3]) -> f64 {
    let mut best = (f64::INFINITY, 0.0);
    for below in 0..heights.len() - 1 {
        for step in 0..=HEIGHT_STEPS {
            let between =
                |low: f64, high: f64| low + (high - low) * step as f64 / HEIGHT_STEPS as f64;
            let differences = Vec::from_iter((0..picks.len()).map(|trace| {
                let [low, high] = [below, below + 1].map(|n| exact[n][trace].log_frequency);
                picks[trace].log_frequency - between(low, high)
            }));
            let common = median(differences.clone());
            let misfit: f64 = differences
                .iter()
                .map(|difference| (difference - common).abs())
                .sum();
            if misfit < best.0 {
                best = (misfit, between(heights[below], heights[below + 1]));
            }
        }
    }
    best.1
}

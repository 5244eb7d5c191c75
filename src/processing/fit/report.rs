//! What a fit has measured, and how far that can be trusted.

use super::least_squares::Solution;
use super::picks::Signals;
use crate::base::units::{LIGHT_SPEED, round_to_digits};
use crate::processing::bscan::Bscan;
use crate::processing::hyperbola::PickRow;
use crate::scene::{Hyperbola, Uncertainty};

/// The relative error of depth and velocity that the theory leaves, with the correction and
/// without.
const MODEL_ERRORS: [f64; 2] = [0.015, 0.05];
/// The same, if there are layers above the pipe.
const LAYERED_ERROR: f64 = 0.08;
/// The error of an estimated time zero in periods, for simulated traces and for measured ones.
const TIME_ZERO_ERRORS: [f64; 2] = [0.05, 0.15];
/// Picks share their errors over about this many wavelengths of the line.
const CORRELATION_LENGTH: f64 = 0.5;
/// A pick with less weight than this counts as lying off the curve.
const LEAST_AGREEMENT: f64 = 0.25;
/// A fit is doubtful if more than this fraction of its picks lie off the curve.
const MOST_OUTLIERS: f64 = 0.35;
/// It is also doubtful if its picks scatter by more than this many periods.
const MOST_SCATTER: f64 = 0.06;
/// It is also doubtful if the velocity's uncertainty is more than this fraction of it.
const MOST_UNCERTAINTY: f64 = 0.15;

/// What a fit knows of the survey, besides its traces.
#[derive(Clone, Copy)]
pub(super) struct Assumptions {
    /// The antennas' height above the ground, in metres.
    pub height: Option<f64>,
    /// Whether time zero comes from the direct wave.
    pub is_time_zero_estimated: bool,
    /// Whether the picks are corrected by an exact echo.
    pub is_corrected: bool,
    /// Whether flat echoes show that the ground above the pipe is not uniform.
    pub has_layers: bool,
}

/// A pipe, as measured by the hyperbola of its echo. Lengths are in metres.
///
/// Each uncertainty is one standard deviation. It assumes that the radius is right.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PipeFit {
    /// Its position along the line.
    pub position: f64,
    /// The uncertainty of the position.
    pub position_uncertainty: f64,
    /// The depth of its top.
    pub depth: f64,
    /// The uncertainty of the depth.
    pub depth_uncertainty: f64,
    /// The velocity of the ground above it, in metres a second.
    pub velocity: f64,
    /// The uncertainty of the velocity.
    pub velocity_uncertainty: f64,
    /// The time of the apex, in seconds after the first raw sample.
    pub time: f64,
    /// The radius that was assumed.
    pub radius: f64,
    /// How far to each side of the apex the traces were used.
    pub reach: f64,
    /// Sentences that say why the result may be worse than its uncertainties.
    pub warnings: Vec<String>,
    pub(crate) hyperbola: Hyperbola,
}

impl PipeFit {
    /// The relative permittivity (c / v)² that gives the velocity.
    pub fn permittivity(&self) -> f64 {
        (LIGHT_SPEED / self.velocity).powi(2)
    }

    /// Its row of a table of picks.
    pub(crate) fn row(&self) -> PickRow {
        PickRow {
            pick: self.hyperbola,
            depth: self.depth,
            reach: self.reach,
        }
    }

    pub(super) fn new(
        bscan: &Bscan,
        signals: &Signals,
        solution: &Solution,
        assumptions: Assumptions,
    ) -> Self {
        let pipe = solution.hyperbola;
        let uncertainty = uncertainty(bscan, signals, solution, assumptions);
        let mut warnings = doubts(bscan, signals, solution, uncertainty);
        if assumptions.has_layers {
            warnings.push("layers lie above the pipe, which makes it seem too deep".to_owned());
        }
        Self {
            position: pipe.top(bscan)[0],
            position_uncertainty: uncertainty.position,
            depth: pipe.depth(bscan),
            depth_uncertainty: uncertainty.depth,
            velocity: pipe.velocity,
            velocity_uncertainty: uncertainty.velocity,
            time: pipe.time,
            radius: pipe.radius,
            reach: pipe.reach(bscan),
            warnings,
            hyperbola: Hyperbola {
                uncertainty: Some(uncertainty),
                ..pipe
            },
        }
    }
}

/// Adds in quadrature the scatter of the picks, the error of time zero and that of the theory.
fn uncertainty(
    bscan: &Bscan,
    signals: &Signals,
    solution: &Solution,
    assumptions: Assumptions,
) -> Uncertainty {
    let pipe = solution.hyperbola;
    let wavelength = pipe.velocity * signals.period;
    let spacing = (signals.columns[1].place - signals.columns[0].place).abs();
    let inflation = (CORRELATION_LENGTH * wavelength / spacing).max(1.0).sqrt();
    let time_zero_error = match assumptions.is_time_zero_estimated {
        true => TIME_ZERO_ERRORS[usize::from(bscan.is_measured)] * signals.period,
        false => 0.0,
    };
    // The curve fixes v² t, so v and the depth each change by half as much as t does.
    let from_time_zero = time_zero_error / (2.0 * (pipe.time - bscan.time_zero));
    let of_theory = match assumptions.has_layers {
        true => LAYERED_ERROR,
        false => MODEL_ERRORS[usize::from(!assumptions.is_corrected)],
    };
    let relative = from_time_zero.hypot(of_theory);
    let total = |quantity: &dyn Fn(&Hyperbola) -> f64, systematic: f64| {
        round_to_digits(
            (inflation * solution.deviation(quantity)).hypot(systematic),
            2,
        )
    };
    Uncertainty {
        position: total(&|pipe| pipe.top(bscan)[0], wavelength / 100.0),
        depth: total(&|pipe| pipe.depth(bscan), relative * pipe.depth(bscan)),
        velocity: total(&|pipe| pipe.velocity, relative * pipe.velocity),
    }
}

fn doubts(
    bscan: &Bscan,
    signals: &Signals,
    solution: &Solution,
    uncertainty: Uncertainty,
) -> Vec<String> {
    let pipe = solution.hyperbola;
    let mut doubts = Vec::new();
    let picks = solution.agreement.len();
    let outliers = solution
        .agreement
        .iter()
        .filter(|&&weight| weight < LEAST_AGREEMENT)
        .count();
    if outliers as f64 > MOST_OUTLIERS * picks as f64 {
        doubts.push(format!(
            "in {outliers} of {picks} traces the echo lies off the curve, so other echoes may cross \
             it: try a shorter reach"
        ));
    } else if solution.scatter > MOST_SCATTER {
        doubts.push(
            "the echo follows the curve only loosely, so it may not come from a pipe".to_owned(),
        );
    }
    let reach = pipe.reach(bscan);
    let [left, right] = bscan.span();
    if !bscan.is_gather() && (pipe.place - left).min(right - pipe.place) < reach / 2.0 {
        doubts.push("the line ends near the apex, so most of one limb is missing".to_owned());
    }
    if uncertainty.velocity > MOST_UNCERTAINTY * pipe.velocity {
        doubts.push("the velocity is poorly determined: try a longer reach".to_owned());
    }
    if pipe.time - bscan.time_zero < signals.period * 0.75 {
        doubts.push("the echo overlaps the direct wave".to_owned());
    }
    doubts
}

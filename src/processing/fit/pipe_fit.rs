//! The method of a fit, from a point near an apex to a depth with its uncertainty.

use super::background::Background;
use super::correction::Correction;
use super::least_squares::Solution;
use super::picks::Signals;
use super::report::{Assumptions, PipeFit};
use super::search::search;
use crate::base::error::{Error, Result};
use crate::base::units::{LIGHT_SPEED, metres, round_to_digits, si};
use crate::grid::Component;
use crate::processing::bscan::Bscan;
use crate::processing::columns::HorizontalAxis;
use crate::processing::dataset::{DEFAULT_VELOCITY, Dataset};
use crate::processing::filters::{median_trace, subtract};
use crate::processing::pulse::{Pulse, mean_frequency, remove_drift};
use crate::processing::settings::ProcessingSettings;
use crate::scene::Hyperbola;

/// A fit copies at most this many traces on each side of the apex. They give the background too.
const COPIED_EACH_SIDE: usize = 1024;
/// It picks at most this many, evenly spread over its reach.
const MOST_PICKS: usize = 64;
/// It needs this many, for its three unknowns and their uncertainties.
const FEWEST_PICKS: usize = 5;
/// The first search uses this fraction of the reach that usual ground would have.
const SEARCH_REACH: f64 = 0.8;
/// The echo is picked and fitted this many times, since the picks and the reach follow the curve.
const ROUNDS: usize = 4;
/// From this round on, the curve is good enough to keep the echo out of the background.
const FIRST_MASKED_ROUND: usize = 2;
/// The corrected picks are made and fitted this many times.
const CORRECTED_ROUNDS: usize = 3;
/// A flat echo above the pipe shows that the ground is layered, if it has this fraction of the
/// amplitude of the pipe's echo.
const LEAST_LAYER: f64 = 0.3;
/// A fit has found nothing if its velocity is uncertain by more than this fraction.
const MOST_UNCERTAINTY: f64 = 0.5;

impl Dataset {
    /// Fits a hyperbola to the echo near the apex of `start`, which also gives the radius and the
    /// reach. It works on the raw traces, and takes only a time zero from the processing. `height`
    /// is that of the antennas above the ground, in metres, if the user knows it.
    ///
    /// If the settings compare a simulation with a measured line, it is the line that is fitted.
    pub fn fit(
        &self,
        settings: &ProcessingSettings,
        start: Hyperbola,
        height: Option<f64>,
    ) -> Result<PipeFit> {
        let whole = ProcessingSettings {
            section: None,
            ..settings.clone()
        };
        let line = self.line(&whole)?;
        let distance = |&index: &usize| (line.columns[index].place - start.place).abs();
        let indices = 0..line.columns.len();
        let nearest = indices
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or(0);
        let copied = nearest.saturating_sub(COPIED_EACH_SIDE)
            ..line.columns.len().min(nearest + COPIED_EACH_SIDE);
        let mut bscan = line.raw_bscan(line.columns[copied].to_vec())?;
        let given_time_zero = settings.pipeline.time_zero();
        bscan.time_zero = given_time_zero.unwrap_or(bscan.time_zero);

        let other = self
            .other
            .as_ref()
            .filter(|_| settings.comparison.is_some());
        if other.is_some_and(|other| other.is_measured()) && !self.is_measured() {
            return self.fit_other(settings, &bscan, start);
        }
        let antenna = bscan.column_at(start.place).receiver[1];
        if let Some(height) = height {
            bscan.half_space.surface = antenna - height;
        }
        ensure_can_fit(&bscan, &start)?;
        let is_height_known = height.is_some() || self.ground.is_some();
        let height = antenna - bscan.half_space.surface;
        let assumptions = Assumptions {
            height: is_height_known.then_some(height),
            is_time_zero_estimated: given_time_zero.is_none()
                && Pulse::of_scene(self.scene.as_deref()).is_none(),
            // The exact echo is that of a TM simulation with its antennas above the ground.
            is_corrected: !bscan.is_measured
                && bscan.component == Component::Ez
                && bscan.has_depth()
                && height > -1e-3 * bscan.wavelength(),
            has_layers: false,
        };
        fit_bscan(bscan, start, assumptions)
    }

    /// Fits the other run's echo, and gives the result in the places and the times of `own`, which
    /// is this run's B-scan.
    fn fit_other(
        &self,
        settings: &ProcessingSettings,
        own: &Bscan,
        start: Hyperbola,
    ) -> Result<PipeFit> {
        let every_trace = ProcessingSettings {
            is_thinned: false,
            ..settings.clone()
        };
        let mut bscan = self.other_traces(&every_trace, own)?;
        let time_zero = own.time_zero;
        bscan.start = time_zero - bscan.time_zero;
        bscan.time_zero = time_zero;
        ensure_can_fit(&bscan, &start)?;
        let assumptions = Assumptions {
            height: None,
            is_time_zero_estimated: true,
            is_corrected: false,
            has_layers: false,
        };
        fit_bscan(bscan, start, assumptions)
    }
}

fn ensure_can_fit(bscan: &Bscan, start: &Hyperbola) -> Result<()> {
    let [left, right] = bscan.span();
    let end = bscan.time_of(bscan.samples() - 1);
    let height = bscan.column_at(start.place).receiver[1] - bscan.half_space.surface;
    let problem = match bscan.horizontal_axis {
        HorizontalAxis::TraceNumber => {
            "a hyperbola needs traces along a line: if the file has no positions, give its spacing"
                .to_owned()
        }
        HorizontalAxis::Height => {
            "a hyperbola needs a line along the ground, not a borehole".to_owned()
        }
        _ if !(left..=right).contains(&start.place) => {
            let [from, to] = bscan
                .line_span
                .map(|place| metres(round_to_digits(place, 4)));
            format!(
                "{} is not on the line, which runs from {from} to {to}",
                metres(start.place)
            )
        }
        _ if start.time > end => format!(
            "{} is after the end of the traces, at {}; times are in seconds, so 12 ns is 12e-9",
            si(start.time, "s"),
            si(end, "s")
        ),
        _ if start.time <= bscan.time_zero => format!(
            "{} is before the pulse leaves, at {}; the time counts from the first raw sample",
            si(start.time, "s"),
            si(bscan.time_zero, "s")
        ),
        _ if bscan.has_depth()
            && height > 0.0
            && start.time < bscan.time_zero + 2.0 * height / LIGHT_SPEED =>
        {
            format!(
                "{} is before the echo of the surface, if the antennas are {} above it",
                si(start.time, "s"),
                metres(round_to_digits(height, 4))
            )
        }
        _ => return Ok(()),
    };
    Err(Error::Request(problem))
}

/// `bscan` has raw traces.
fn fit_bscan(mut bscan: Bscan, start: Hyperbola, mut assumptions: Assumptions) -> Result<PipeFit> {
    let mut period = 1.0 / bscan.frequency;
    if bscan.is_measured {
        remove_drift(&mut bscan.traces, Some(bscan.frequency * bscan.time_step));
        // A real pulse often lies far below its nominal frequency.
        let frequency = mean_frequency(&median_trace(&bscan.traces), bscan.time_step);
        period = (1.0 / frequency).clamp(period / 2.0, 3.0 * period);
    }
    let bscan = &bscan;
    let mut pipe = Hyperbola {
        velocity: DEFAULT_VELOCITY,
        ..start
    };
    let has_flat_arrivals = bscan.has_depth() && !bscan.is_scattered;
    let mut flat = has_flat_arrivals.then(|| Background::around(bscan, &pipe, period));

    let search_reach = pipe
        .reach
        .unwrap_or(SEARCH_REACH * pipe.reach(bscan).max(5.0 * bscan.trace_spacing().abs()));
    let mut signals = signals_within(bscan, pipe.place, search_reach, flat.as_ref(), period)?;
    pipe = search(bscan, &signals, pipe);
    let mut solution = None;
    for round in 0..ROUNDS {
        if let Some(flat) = flat.as_mut().filter(|_| round == FIRST_MASKED_ROUND) {
            flat.leave_out(bscan, &pipe, period);
        }
        signals = signals_within(bscan, pipe.place, pipe.reach(bscan), flat.as_ref(), period)?;
        let picks = signals.picks(&pipe.times_at(bscan, &signals.columns));
        pipe = solution
            .insert(Solution::fit(bscan, &signals, &picks, pipe))
            .hyperbola;
        ensure_found(bscan, &start, &pipe, period)?;
    }
    if assumptions.is_corrected {
        let mut correction = Correction::new(
            period,
            assumptions.height,
            assumptions.is_time_zero_estimated,
        );
        for round in 0..CORRECTED_ROUNDS {
            let picks = correction.picks(bscan, &signals, &pipe, round == 0);
            pipe = solution
                .insert(Solution::fit(bscan, &signals, &picks, pipe))
                .hyperbola;
            ensure_found(bscan, &start, &pipe, period)?;
        }
    }
    let solution = solution.expect("there is at least one round");
    let layer = flat.map_or(0.0, |flat| flat.strongest_layer_above(bscan, &pipe, period));
    let echo = signals.amplitude_along(&pipe.times_at(bscan, &signals.columns));
    assumptions.has_layers = layer > LEAST_LAYER * echo;
    let fit = PipeFit::new(bscan, &signals, &solution, assumptions);
    if echo > 0.0 && fit.velocity_uncertainty < MOST_UNCERTAINTY * fit.velocity {
        return Ok(fit);
    }
    Err(no_hyperbola(&start))
}

/// The signals of the traces within `reach` metres of a place, without their flat arrivals. In a
/// gather the echo spans all traces, wherever its apex is.
fn signals_within(
    bscan: &Bscan,
    place: f64,
    reach: f64,
    flat: Option<&Background>,
    period: f64,
) -> Result<Signals> {
    let is_within =
        |&trace: &usize| bscan.is_gather() || (bscan.columns[trace].place - place).abs() <= reach;
    let within = Vec::from_iter((0..bscan.columns.len()).filter(is_within));
    if within.len() < FEWEST_PICKS {
        return Err(Error::Request(format!(
            "a fit needs {FEWEST_PICKS} traces, and the line has {} within {} of {}",
            within.len(),
            metres(round_to_digits(reach, 3)),
            metres(round_to_digits(place, 4))
        )));
    }
    let mut columns = Vec::new();
    let mut traces = Vec::new();
    for &index in within.iter().step_by(within.len().div_ceil(MOST_PICKS)) {
        let mut trace = bscan.traces[index].clone();
        if let Some(flat) = flat {
            subtract(&mut trace, &flat.trace);
        }
        columns.push(bscan.columns[index]);
        traces.push(trace);
    }
    Ok(Signals::new(
        columns,
        &traces,
        [bscan.start, bscan.time_step],
        period,
    ))
}

/// Refuses a curve that no pipe can have, or that has left the echo which the user meant.
fn ensure_found(bscan: &Bscan, start: &Hyperbola, pipe: &Hyperbola, period: f64) -> Result<()> {
    let [slowest, fastest] = Hyperbola::VELOCITIES;
    let is_near = (pipe.time - start.time).abs() < 2.0 * period
        && (bscan.is_gather() || (pipe.place - start.place).abs() < pipe.reach(bscan));
    if (slowest..=fastest).contains(&pipe.velocity) && pipe.time > bscan.time_zero && is_near {
        return Ok(());
    }
    Err(no_hyperbola(start))
}

fn no_hyperbola(start: &Hyperbola) -> Error {
    Error::Request(format!(
        "no hyperbola was found near {} and {}: give a point nearer to its apex, or another reach",
        metres(start.place),
        si(start.time, "s")
    ))
}

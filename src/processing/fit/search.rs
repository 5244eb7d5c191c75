//! Searches for the hyperbola that a fit starts from.

use num_complex::Complex64;
use rayon::prelude::*;

use super::picks::Signals;
use crate::processing::bscan::Bscan;
use crate::scene::Hyperbola;

/// The velocities that are tried. Each is 5 % above the last.
const VELOCITIES: i32 = 48;
/// The places that are tried on each side of the user's, and how many lie in a wavelength.
const PLACES_EACH_SIDE: i32 = 4;
const PLACES_PER_WAVELENGTH: f64 = 12.0;
/// The times that are tried on each side of the user's, and how many lie in a period.
const TIMES_EACH_SIDE: i32 = 5;
const TIMES_PER_PERIOD: f64 = 8.0;

/// Of the hyperbolas whose apex lies near that of `start`, the one along which the traces add up
/// best. No trace counts for more than the echo has at `start`, so that a strong echo that crosses
/// a limb cannot draw the curve to itself.
pub(super) fn search(bscan: &Bscan, signals: &Signals, start: Hyperbola) -> Hyperbola {
    let delays = Vec::from_iter(
        (-TIMES_EACH_SIDE..=TIMES_EACH_SIDE)
            .map(|n| f64::from(n) * signals.period / TIMES_PER_PERIOD),
    );
    let distance = |&trace: &usize| (signals.columns[trace].place - start.place).abs();
    let traces = 0..signals.columns.len();
    let nearest = traces
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .unwrap_or(0);
    let amplitudes = delays
        .iter()
        .map(|delay| signals.at(nearest, start.time + delay).norm());
    let limit = amplitudes.fold(f64::MIN_POSITIVE, f64::max);

    let best_delay = |trial: Hyperbola| {
        let curve = trial.times_at(bscan, &signals.columns);
        let scored = delays.iter().map(|delay| {
            let values = curve
                .iter()
                .enumerate()
                .map(|(trace, time)| signals.at(trace, time + delay));
            let sum: Complex64 = values.map(|value| value / value.norm().max(limit)).sum();
            let time = trial.time + delay;
            (sum.norm(), Hyperbola { time, ..trial })
        });
        scored.max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let scored = trials(bscan, signals.period, start)
        .into_par_iter()
        .filter_map(best_delay);
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(start, |(_, best)| best)
}

/// The hyperbolas of every velocity, at places near that of `start`.
fn trials(bscan: &Bscan, period: f64, start: Hyperbola) -> Vec<Hyperbola> {
    let [slowest, fastest] = Hyperbola::VELOCITIES;
    let step =
        (start.velocity * period / PLACES_PER_WAVELENGTH).max(bscan.trace_spacing().abs() / 4.0);
    let mut trials = Vec::new();
    for n in 0..VELOCITIES {
        let velocity = slowest * (fastest / slowest).powf(f64::from(n) / f64::from(VELOCITIES));
        for across in -PLACES_EACH_SIDE..=PLACES_EACH_SIDE {
            let place = start.place + f64::from(across) * step;
            trials.push(Hyperbola {
                place,
                velocity,
                ..start
            });
        }
    }
    trials
}

//! Velocity analysis of a CMP or WARR gather.
//!
//! An arrival that travels along the surface lies on the line t = t₀ + x / v, where x is the
//! offset. The echo of a flat layer lies on the hyperbola t = √(t₀² + x² / v²). The semblance |Σ
//! u|² / (N Σ |u|²) of the N analytic traces u along such a curve is 1 if they all agree, and about
//! 1 / N for noise.

use num_complex::Complex64;
use rayon::prelude::*;

use super::bscan::Bscan;
use super::dataset::{DEFAULT_VELOCITY, Dataset};
use super::filters::{agc, analytic_signals, running_mean, vertex_offset};
use super::interpolation::value_at;
use super::pulse::remove_drift;
use super::settings::ProcessingSettings;
use crate::base::error::{Error, Result};
use crate::base::units::{LIGHT_SPEED, round_to_digits};
use crate::scene::VelocityLayer;

/// The least and the greatest velocity that is tried, in metres a second. The greatest is well
/// above the speed of light, so that the air wave is measured and not assumed.
const VELOCITIES: [f64; 2] = [3e7, 3.6e8];
/// The velocities that are tried. Each is 0.6 % above the last.
const VELOCITY_COUNT: usize = 400;
/// An arrival along the surface that is faster than this is the air wave.
const SLOWEST_AIR_WAVE: f64 = 0.8 * LIGHT_SPEED;
/// The air wave should have the speed of light to within this fraction.
const AIR_WAVE_TOLERANCE: f64 = 0.05;
/// The times t₀ that are tried in each period of the pulse.
const TIMES_PER_PERIOD: f64 = 8.0;
/// On very long traces they are spread out, so that there are no more than this many.
const MOST_TIMES: f64 = 1000.0;
/// A direct wave's t₀ lies within this many periods of time zero.
const DIRECT_PERIODS: f64 = 1.5;
/// An echo is summed out to offsets of this many times v t₀, where its rays are at about 45°.
/// Farther out it merges with the ground wave.
const WIDEST_OFFSET: f64 = 1.1;
/// A curve needs this many traces.
const FEWEST_TRACES: usize = 6;
/// A gather is thinned to this many.
const MOST_TRACES: usize = 256;
/// Anything with less semblance than this is not reported.
const LEAST_SEMBLANCE: f64 = 0.35;
/// A reflection with less semblance than this gives no layer. Dix's equation magnifies its error.
const LEAST_SEMBLANCE_OF_LAYER: f64 = 0.6;
/// After gain control a signal has an energy of about 2. Anything far weaker is only the tail of a
/// pulse, however well it lines up.
const LEAST_ENERGY: f64 = 1.0;
/// A reflection with this much semblance has no neighbours.
const CLEAR_SEMBLANCE: f64 = 0.9;
/// It is refined within this many periods and this fraction of its velocity, in so many
/// steps to each side.
const REFINING_PERIODS: f64 = 0.6;
const REFINING_FRACTION: f64 = 0.08;
const REFINING_STEPS: i32 = 20;
/// Two reflections are at least this many periods apart.
const REFLECTION_GAP: f64 = 1.5;

/// An arrival that lines up across a gather.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Arrival {
    /// Its time at zero offset, in seconds from time zero.
    pub time: f64,
    /// Its velocity in metres a second. For a reflection, it is the root mean square of the
    /// velocities above the reflector.
    pub velocity: f64,
    /// How well the traces agree along it, from 0 to 1.
    pub semblance: f64,
}

/// The arrivals in a CMP or WARR gather, and their velocities.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VelocityAnalysis {
    /// The direct wave through the air. Its velocity should be that of light, which checks the
    /// gather's spacing and sample interval.
    pub air_wave: Option<Arrival>,
    /// The direct wave through the top of the ground.
    pub ground_wave: Option<Arrival>,
    /// The echoes of flat layers, from the top down.
    pub reflections: Vec<Arrival>,
    /// The time zero that the times count from, in seconds after the first raw sample.
    pub time_zero: f64,
    /// Sentences that say why the velocities may be wrong.
    pub warnings: Vec<String>,
    pub(crate) panel: Semblance,
}

/// The semblance of each velocity and each time t₀.
#[derive(Clone, Debug)]
pub(crate) struct Semblance {
    /// They are indexed by velocity, and then by time.
    pub values: Vec<Vec<f64>>,
    /// The first time, and the step to the next, in seconds.
    first_time: f64,
    pub time_step: f64,
}

/// The analytic signals of a gather's traces.
struct Gather {
    /// They are made equally strong at all times.
    signals: Vec<Vec<Complex64>>,
    /// They are as they were recorded.
    plain_signals: Vec<Vec<Complex64>>,
    offsets: Vec<f64>,
    time_zero: f64,
    time_step: f64,
    period: f64,
}

impl Dataset {
    /// Analyses the raw traces that the settings choose. It takes only a time zero from their
    /// processing.
    pub fn analyse_velocities(&self, settings: &ProcessingSettings) -> Result<VelocityAnalysis> {
        let line = self.line(settings)?;
        let columns = line
            .columns
            .iter()
            .step_by(line.columns.len().div_ceil(MOST_TRACES));
        let mut bscan = line.raw_bscan(columns.copied().collect())?;
        if !bscan.is_gather() || bscan.columns.len() < FEWEST_TRACES {
            return Err(Error::Request(format!(
                "velocity analysis needs a CMP or WARR gather of at least {FEWEST_TRACES} traces, \
                 whose offset changes from trace to trace; if an instrument has labelled one as a \
                 profile, say which survey it is"
            )));
        }
        bscan.time_zero = settings.pipeline.time_zero().unwrap_or(bscan.time_zero);
        let end = bscan.duration() - bscan.time_zero;
        let gather = Gather::new(bscan);

        let direct_times = [-DIRECT_PERIODS, DIRECT_PERIODS].map(|periods| periods * gather.period);
        let lines = gather.semblance(direct_times, |t0, x, v| Some(t0 + x / v));
        let direct_waves = lines.peaks();
        let is_in_air = |wave: &Arrival| wave.velocity >= SLOWEST_AIR_WAVE;
        let ground_wave = direct_waves.iter().copied().find(|wave| !is_in_air(wave));
        let widest = WIDEST_OFFSET * ground_wave.map_or(DEFAULT_VELOCITY, |wave| wave.velocity);
        let panel = gather.semblance([0.0, end], |t0, x, v| {
            (x <= widest * t0).then(|| t0.hypot(x / v))
        });
        let reflections = reflections(&panel, gather.period).into_iter();
        let air_wave = direct_waves.iter().copied().find(is_in_air);
        if direct_waves.is_empty() && reflections.len() == 0 {
            return Err(Error::Request(
                "no arrival lines up across this gather".to_owned(),
            ));
        }
        Ok(VelocityAnalysis {
            warnings: Vec::from_iter(doubt_about(air_wave)),
            air_wave,
            ground_wave,
            reflections: reflections
                .map(|peak| gather.refined(peak, widest))
                .collect(),
            time_zero: gather.time_zero,
            panel,
        })
    }
}

/// A warning, unless the air wave has the speed of light.
fn doubt_about(air_wave: Option<Arrival>) -> Option<String> {
    let finding = match air_wave.map(|wave| wave.velocity / LIGHT_SPEED) {
        None => "no air wave was found".to_owned(),
        Some(ratio) if (ratio - 1.0).abs() > AIR_WAVE_TOLERANCE => {
            format!(
                "the air wave has {:.0} % of the speed of light",
                100.0 * ratio
            )
        }
        Some(_) => return None,
    };
    Some(format!(
        "{finding}, so check the gather's spacing and its sample interval"
    ))
}

/// The strongest peaks that lie clear of the direct waves and of each other, from the top down.
fn reflections(panel: &Semblance, period: f64) -> Vec<Arrival> {
    let gap = REFLECTION_GAP * period;
    let mut found: Vec<Arrival> = Vec::new();
    for peak in panel.peaks() {
        let is_clear = found
            .iter()
            .all(|other| (other.time - peak.time).abs() > gap);
        if is_clear && peak.time > gap && peak.velocity < SLOWEST_AIR_WAVE {
            found.push(peak);
        }
    }
    found.sort_by(|a, b| a.time.total_cmp(&b.time));
    found
}

impl VelocityAnalysis {
    /// The layer above each reflection, by Dix's equation v² = (V₂² t₂ - V₁² t₁) / (t₂ - t₁). It is
    /// `None` for a weak reflection, and for one that no ground could give after those above it,
    /// such as a multiple.
    pub fn layers(&self) -> Vec<Option<VelocityLayer>> {
        let mut top = (0.0, 0.0);
        let layer = |reflection: &Arrival| {
            let bottom = (
                reflection.time,
                reflection.velocity.powi(2) * reflection.time,
            );
            let velocity = ((bottom.1 - top.1) / (bottom.0 - top.0)).sqrt();
            let is_possible = (VELOCITIES[0]..=LIGHT_SPEED).contains(&velocity);
            if !is_possible || reflection.semblance < LEAST_SEMBLANCE_OF_LAYER {
                return None;
            }
            let thickness = velocity * (bottom.0 - top.0) / 2.0;
            top = bottom;
            Some(VelocityLayer {
                thickness: round_to_digits(thickness, 3),
                velocity: round_to_digits(velocity, 3),
            })
        };
        self.reflections.iter().map(layer).collect()
    }

    /// The layers from the surface down, and the velocity below them. The lowest layer that was
    /// found is taken to go on down. Without a reflection, all ground has the ground wave's
    /// velocity.
    pub(crate) fn ground(&self) -> Option<(Vec<VelocityLayer>, f64)> {
        let mut layers = Vec::from_iter(self.layers().into_iter().flatten());
        let lowest = layers.pop().map(|layer| layer.velocity);
        let velocity = lowest.or(self
            .ground_wave
            .map(|wave| round_to_digits(wave.velocity, 3)))?;
        Some((layers, velocity))
    }

    /// Every arrival with its name, and with the layer above it if it has one.
    pub(crate) fn arrivals(&self) -> Vec<(&'static str, Arrival, Option<VelocityLayer>)> {
        let direct = [
            ("air wave", self.air_wave),
            ("ground wave", self.ground_wave),
        ];
        let direct = direct
            .into_iter()
            .filter_map(|(name, wave)| Some((name, wave?, None)));
        let reflections = self.reflections.iter().zip(self.layers());
        direct
            .chain(reflections.map(|(&arrival, layer)| ("reflection", arrival, layer)))
            .collect()
    }
}

impl Gather {
    fn new(mut bscan: Bscan) -> Self {
        let frequency = bscan.frequency * bscan.time_step;
        if bscan.is_measured {
            remove_drift(&mut bscan.traces, Some(frequency));
        }
        let plain_signals = analytic_signals(&bscan.traces, 3.0 * frequency);
        // The window is four periods wide, which is longer than a pulse and keeps its shape.
        agc(&mut bscan.traces, (2.0 / frequency).ceil() as usize);
        Self {
            plain_signals,
            signals: analytic_signals(&bscan.traces, 3.0 * frequency),
            offsets: bscan
                .columns
                .iter()
                .map(|column| column.offset().abs())
                .collect(),
            time_zero: bscan.time_zero,
            time_step: bscan.time_step,
            period: 1.0 / bscan.frequency,
        }
    }

    /// The semblance along curves whose t₀ lies between two times. `arrival` gives the time for a
    /// t₀, an offset and a velocity, or `None` to leave that trace out.
    ///
    /// Its numerator is averaged over half a period, and its denominator over a whole one or two,
    /// whichever gives more. So it peaks at the middle of a pulse, and not all along it.
    fn semblance(
        &self,
        [first, last]: [f64; 2],
        arrival: impl Fn(f64, f64, f64) -> Option<f64> + Sync,
    ) -> Semblance {
        let time_step = (self.period / TIMES_PER_PERIOD).max((last - first) / MOST_TIMES);
        let times = ((last - first) / time_step) as usize + 1;
        let half_window = |periods: f64| (periods * self.period / time_step / 2.0).round() as usize;
        let column = |index: usize| {
            let velocity = Semblance::velocity(index as f64);
            let sums = Vec::from_iter((0..times).map(|n| {
                let t0 = first + n as f64 * time_step;
                self.sums(|offset| arrival(t0, offset, velocity))
            }));
            let stacked = running_mean(sums.iter().map(|sum| sum.0), half_window(0.5));
            let [narrow, wide] = [0.5, 2.0]
                .map(|periods| running_mean(sums.iter().map(|sum| sum.1), half_window(periods)));
            let ratio = |n: usize| stacked[n] / narrow[n].max(wide[n]).max(LEAST_ENERGY);
            (0..times).map(ratio).collect()
        };
        Semblance {
            values: (0..VELOCITY_COUNT).into_par_iter().map(column).collect(),
            first_time: first,
            time_step,
        }
    }

    /// A pulse that has no neighbours has high semblance all along it, so the peak says little
    /// about t₀. This moves such a reflection to where the envelopes of the plain traces add up
    /// best, with each scaled to the same peak. Envelopes also ignore that the phase turns with the
    /// offset.
    /// `widest` is the greatest offset divided by t₀, in metres a second.
    fn refined(&self, rough: Arrival, widest: f64) -> Arrival {
        if rough.semblance < CLEAR_SEMBLANCE {
            return rough;
        }
        let steps =
            || (-REFINING_STEPS..=REFINING_STEPS).map(|n| f64::from(n) / f64::from(REFINING_STEPS));
        let value = |trace: usize, time: f64, velocity: f64| {
            let arrival = self.time_zero + time.hypot(self.offsets[trace] / velocity);
            value_at(&self.plain_signals[trace], arrival / self.time_step).norm()
        };
        let times =
            Vec::from_iter(steps().map(|step| rough.time + step * REFINING_PERIODS * self.period));
        let traces =
            (0..self.offsets.len()).filter(|&trace| self.offsets[trace] <= widest * rough.time);
        let peaks = Vec::from_iter(traces.map(|trace| {
            let amplitudes = times.iter().map(|&time| value(trace, time, rough.velocity));
            (trace, amplitudes.fold(f64::MIN_POSITIVE, f64::max))
        }));
        let mut best = (0.0, rough);
        for velocity in steps().map(|step| rough.velocity * (1.0 + step * REFINING_FRACTION)) {
            for &time in &times {
                let terms = peaks
                    .iter()
                    .map(|&(trace, peak)| value(trace, time, velocity) / peak);
                let sum: f64 = terms.sum();
                if sum > best.0 {
                    best = (
                        sum,
                        Arrival {
                            time,
                            velocity,
                            ..rough
                        },
                    );
                }
            }
        }
        best.1
    }

    /// |Σ u / N|² and Σ |u|² / N along one curve. Both are zero if it has too few traces.
    fn sums(&self, time_at: impl Fn(f64) -> Option<f64>) -> (f64, f64) {
        let mut sum = Complex64::ZERO;
        let mut energy = 0.0;
        let mut count = 0;
        for (signal, &offset) in self.signals.iter().zip(&self.offsets) {
            if let Some(time) = time_at(offset) {
                let value = value_at(signal, (self.time_zero + time) / self.time_step);
                sum += value;
                energy += value.norm_sqr();
                count += 1;
            }
        }
        if count < FEWEST_TRACES {
            return (0.0, 0.0);
        }
        let count = count as f64;
        ((sum / count).norm_sqr(), energy / count)
    }
}

impl Semblance {
    /// The velocity at a fractional index, in metres a second.
    pub fn velocity(index: f64) -> f64 {
        let [slowest, fastest] = VELOCITIES;
        slowest * (fastest / slowest).powf(index / (VELOCITY_COUNT - 1) as f64)
    }

    /// The inverse of [`Self::velocity`].
    pub fn index_of(velocity: f64) -> f64 {
        let [slowest, fastest] = VELOCITIES;
        (velocity / slowest).log(fastest / slowest) * (VELOCITY_COUNT - 1) as f64
    }

    /// Its local maxima that are strong enough to report, from the strongest down.
    fn peaks(&self) -> Vec<Arrival> {
        let mut peaks = Vec::new();
        for (index, columns) in self.values.windows(3).enumerate() {
            for time in 1..columns[1].len().saturating_sub(1) {
                let value = columns[1][time];
                let mut around = columns
                    .iter()
                    .flat_map(|column| &column[time - 1..=time + 1]);
                if value < LEAST_SEMBLANCE || around.any(|&other| other > value) {
                    continue;
                }
                let faster = vertex_offset(columns[0][time], value, columns[2][time]);
                let later = vertex_offset(columns[1][time - 1], value, columns[1][time + 1]);
                peaks.push(Arrival {
                    time: self.first_time + (time as f64 + later) * self.time_step,
                    velocity: Self::velocity(index as f64 + 1.0 + faster),
                    semblance: value,
                });
            }
        }
        peaks.sort_by(|a, b| b.semblance.total_cmp(&a.semblance));
        peaks
    }
}

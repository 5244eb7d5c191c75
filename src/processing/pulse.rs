//! The frequency and the time zero of a survey's pulse, from its scene or from its direct wave.

use super::columns::{Column, DISTANCE_TOLERANCE, distance};
use super::filters::{band_pass, first_arrival, median_trace, remove_mean};
use crate::base::spectrum::spectrum;
use crate::base::units::LIGHT_SPEED;
use crate::scene::{Scene, Signal};
use crate::traces::TraceSet;

/// The frequency assumed for a trace that is too short to have a spectrum, in cycles a sample.
const DEFAULT_FREQUENCY: f64 = 0.01;
/// The direct wave of a common-offset line is the median of about this many of its traces.
const MEDIAN_TRACES: usize = 31;
/// Real antennas are about a quarter of a wavelength apart. If a file does not give their distance,
/// the direct wave is taken to need this many periods.
const USUAL_DIRECT_DELAY: f64 = 0.25;

/// Anything below this fraction of an antenna's nominal frequency is wow.
const WOW: f64 = 1.0 / 6.0;

/// What processing needs to know of the source's pulse.
pub(super) struct Pulse {
    /// The centre frequency, in hertz.
    pub frequency: f64,
    /// When the middle of the pulse leaves the source, in seconds on the simulation's clock.
    pub time_zero: f64,
}

impl Pulse {
    /// The pulse, if there is a scene and it gives the waveform by a formula.
    pub fn of_scene(scene: Option<&Scene>) -> Option<Self> {
        let scene = scene?;
        let signal = &scene.first_waveform()?.signal;
        let Signal::Formula { frequency, .. } = signal else {
            return None;
        };
        Some(Self {
            frequency: *frequency,
            time_zero: scene.sources[0].start + signal.duration()? / 2.0,
        })
    }

    /// Estimates the pulse of a line from its direct wave. The frequency comes from its
    /// spectrum, unless an instrument has stated one. Time zero is the first arrival, less the time
    /// that it takes through air. A stated time zero is not used, since it is often wrong.
    pub fn estimate(
        trace_set: &TraceSet,
        columns: &[Column],
        trace_of: impl Fn(&Column) -> Option<Vec<f64>>,
    ) -> Self {
        let time_step = trace_set.time_step;
        let separation = |column: &Column| distance(column.source, column.receiver);
        let nearest = columns.iter().map(separation).fold(f64::INFINITY, f64::min);
        let is_nearest = |column: &&Column| separation(column) < nearest + DISTANCE_TOLERANCE;
        let candidates = Vec::from_iter(columns.iter().filter(is_nearest));
        let chosen = candidates
            .iter()
            .step_by(candidates.len().div_ceil(MEDIAN_TRACES).max(1));
        let mut traces = Vec::from_iter(chosen.filter_map(|column| trace_of(column)));
        if traces.is_empty() {
            traces.push(trace_set.zeros.clone());
        }
        let stated = trace_set
            .measurement
            .as_ref()
            .and_then(|known| known.frequency);
        if trace_set.measurement.is_some() {
            remove_drift(&mut traces, stated.map(|frequency| frequency * time_step));
        }
        let direct_wave = median_trace(&traces);

        let frequency = match trace_set.measurement {
            Some(_) => mean_frequency(&direct_wave, time_step),
            None => peak_frequency(&direct_wave, time_step),
        };
        let travel_time = if trace_set.measurement.is_some() && nearest == 0.0 {
            USUAL_DIRECT_DELAY / frequency
        } else {
            nearest / LIGHT_SPEED
        };
        Self {
            frequency: stated.unwrap_or(frequency),
            time_zero: (first_arrival(&direct_wave) * time_step - travel_time).max(0.0),
        }
    }
}

/// Removes the offset of measured traces, and their wow if their nominal `frequency` is known, in
/// cycles a sample. A running mean would change the pulse's spectrum too, so it is a high-pass.
pub(super) fn remove_drift(traces: &mut [Vec<f64>], frequency: Option<f64>) {
    traces.iter_mut().for_each(|trace| remove_mean(trace));
    if let Some(frequency) = frequency {
        band_pass(traces, WOW * frequency, f64::INFINITY);
    }
}

/// The mean frequency of a trace's power, in hertz. The spectrum of a real pulse is so flat that
/// its peak says little. Noise above four times that peak is left out.
pub(super) fn mean_frequency(trace: &[f64], time_step: f64) -> f64 {
    let peak = peak_frequency(trace, time_step);
    let mut power = 0.0;
    let mut moment = 0.0;
    for [frequency, amplitude] in spectrum(trace, time_step) {
        if frequency <= 4.0 * peak {
            power += amplitude * amplitude;
            moment += amplitude * amplitude * frequency;
        }
    }
    if moment > 0.0 { moment / power } else { peak }
}

/// The frequency at which a trace's spectrum has its peak, in hertz.
fn peak_frequency(trace: &[f64], time_step: f64) -> f64 {
    // The first entry of the spectrum is the trace's mean.
    let amplitudes = spectrum(trace, time_step).into_iter().skip(1);
    match amplitudes.max_by(|a, b| a[1].total_cmp(&b[1])) {
        Some([frequency, _]) => frequency,
        None => DEFAULT_FREQUENCY / time_step,
    }
}

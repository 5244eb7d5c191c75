//! Applies a step to a B-scan. It turns the step's values from SI units into samples.

use num_complex::Complex64;

use super::bscan::Bscan;
use super::filters;
use super::migration::migrate;
use super::steps::{Filter, Pipeline, Step};
use crate::base::error::{Error, Result};
use crate::base::host_memory::ensure_fits_host;
use crate::base::units::si;

/// Applies every step. `progress` is told the fraction of them that is done, before each step and
/// at the end. If it returns an error, processing ends with it.
pub(super) fn apply_all(
    pipeline: &Pipeline,
    bscan: &mut Bscan,
    progress: &mut dyn FnMut(f32) -> Result<()>,
) -> Result<()> {
    for (done, step) in pipeline.0.iter().enumerate() {
        progress(done as f32 / pipeline.0.len() as f32)?;
        apply(step, bscan)?;
    }
    progress(1.0)
}

/// Processes the B-scan in place, and adds the step to its history.
fn apply(step: &Step, bscan: &mut Bscan) -> Result<()> {
    if step.filter == Filter::PointToLine && bscan.has_scene {
        return Ok(());
    }
    step.ensure_plausible(bscan)?;
    ensure_fits_host(
        working_bytes(step.filter, bscan),
        "leave out some processing steps",
    )?;
    let values = step.values_for(bscan);
    let time_step = bscan.time_step;
    match step.filter {
        Filter::TimeZero => correct_time_zero(bscan, values[0])?,
        Filter::Dewow => filters::dewow(&mut bscan.traces, half_window(values[0], time_step)),
        Filter::PointToLine => point_to_line(bscan),
        Filter::Background => filters::remove_background(&mut bscan.traces),
        Filter::BandPass => band_pass(bscan, values)?,
        Filter::Migration => migrate(bscan, &Vec::from_iter(0..bscan.traces.len()))?,
        Filter::Gain => power_gain(bscan, values[0]),
        Filter::Agc => filters::agc(&mut bscan.traces, half_window(values[0], time_step)),
        Filter::Envelope => filters::envelope(&mut bscan.traces),
    }
    record(step.filter, values, bscan);
    Ok(())
}

/// Migrates the B-scan as [`apply`] would, but keeps only the traces with these indices.
pub(super) fn migrate_some(bscan: &mut Bscan, kept: &[usize]) -> Result<()> {
    migrate(bscan, kept)?;
    record(Filter::Migration, [0.0; 2], bscan);
    Ok(())
}

/// Notes in the B-scan that a filter has been applied with these values.
fn record(filter: Filter, values: [f64; 2], bscan: &mut Bscan) {
    // These steps rescale the values, so that they are no longer a field.
    if matches!(
        filter,
        Filter::PointToLine | Filter::Migration | Filter::Gain | Filter::Agc
    ) {
        bscan.unit = "";
    }
    bscan.history.0.push(Step {
        filter,
        values: Some(values),
    });
}

/// The memory that a filter needs for the traces that its threads have in hand, in bytes.
fn working_bytes(filter: Filter, bscan: &Bscan) -> f64 {
    let threads = rayon::current_num_threads().min(bscan.traces.len());
    let samples = bscan.samples();
    let values = match filter {
        Filter::TimeZero => 0,
        Filter::Gain => samples,
        Filter::Background => samples + rayon::current_num_threads() * bscan.traces.len(),
        // Each thread has the running sums, in a list that grows, and their means.
        Filter::Dewow | Filter::Agc => 4 * threads * samples,
        // Each thread has a padded complex trace and its scratch space. All share the weights and
        // the tables of two transforms.
        Filter::PointToLine | Filter::BandPass | Filter::Migration | Filter::Envelope => {
            2 * (2 * samples).next_power_of_two() * (2 * threads + 4)
        }
    };
    (values * size_of::<f64>()) as f64
}

/// The samples on each side of the centre of a window that is `seconds` wide. It is at least one.
fn half_window(seconds: f64, time_step: f64) -> usize {
    ((seconds / time_step / 2.0).round() as usize).max(1)
}

/// Drops the samples before `time_zero`, which is in seconds on the simulation's clock.
fn correct_time_zero(bscan: &mut Bscan, time_zero: f64) -> Result<()> {
    let dropped = ((time_zero - bscan.start) / bscan.time_step).round() as usize;
    if dropped >= bscan.samples() {
        return Err(Error::Request(format!(
            "{}: {} lies after the end of the traces; it is in seconds, so 2 ns is 2e-9",
            Filter::TimeZero,
            si(time_zero, "s")
        )));
    }
    for trace in &mut bscan.traces {
        trace.drain(..dropped);
    }
    bscan.start += dropped as f64 * bscan.time_step;
    bscan.time_zero = time_zero;
    Ok(())
}

/// The corners are in hertz.
fn band_pass(bscan: &mut Bscan, [low, high]: [f64; 2]) -> Result<()> {
    if low >= high {
        return Err(Error::Request(format!(
            "{}: the low corner must lie below the high one",
            Filter::BandPass
        )));
    }
    let time_step = bscan.time_step;
    filters::band_pass(&mut bscan.traces, low * time_step, high * time_step);
    Ok(())
}

/// Bleistein's filter. It multiplies the spectrum by v / √(i f), and then each sample by √t, where
/// t is the time since time zero. That turns the field e^(ikr) / 4πr of a point source into the far
/// field of a line source.
fn point_to_line(bscan: &mut Bscan) {
    // The filter would amplify a constant offset without limit.
    for trace in &mut bscan.traces {
        filters::remove_mean(trace);
    }
    let velocity = bscan.half_space.velocity;
    let time_step = bscan.time_step;
    let response = |cycles_per_sample: f64| {
        if cycles_per_sample == 0.0 {
            return Complex64::ZERO;
        }
        velocity / Complex64::new(0.0, cycles_per_sample / time_step).sqrt()
    };
    filters::filter_by_fft(&mut bscan.traces, response, |value| value.re);
    multiply_by(bscan, |time| time.max(0.0).sqrt());
}

/// Multiplies each sample by max(f t, 1)^`power`, where f is the pulse's frequency and t is the
/// time since time zero. So the first period is left as it is.
fn power_gain(bscan: &mut Bscan, power: f64) {
    let frequency = bscan.frequency;
    multiply_by(bscan, |time| (time * frequency).max(1.0).powf(power));
}

/// Multiplies each sample by a function of its time since time zero, in seconds.
fn multiply_by(bscan: &mut Bscan, gain: impl Fn(f64) -> f64) {
    let gain_at = |sample: usize| gain(bscan.time_of(sample) - bscan.time_zero);
    let gains: Vec<f64> = (0..bscan.samples()).map(gain_at).collect();
    for trace in &mut bscan.traces {
        for (sample, gain) in trace.iter_mut().zip(&gains) {
            *sample *= gain;
        }
    }
}

//! Writes traces that have no scene as a result, in gprMax's merged layout. If they were measured, a
//! group `/measurement` keeps what the instrument's file said.

use std::path::Path;

use hdf5::{File, Group};
use ndarray::ArrayView2;

use super::attributes::Attributes;
use super::reals::write_reals;
use super::scales::{attach_scales, set_unit, write_axis};
use super::staged::StagedHdf5;
use super::versions::{FORMAT_VERSION, GPRMAX_VERSION};
use crate::base::diagnostic::plain_text;
use crate::base::error::Result;
use crate::base::named::Named;
use crate::scene::Point;
use crate::traces::{Measurement, Output, TraceSet};

const MEASUREMENT: &str = "measurement";

pub(crate) fn save_without_scene(path: &Path, traces: &TraceSet) -> Result<()> {
    let staged = StagedHdf5::create(path)?;
    staged.write(|file| write_without_scene(file, traces))?;
    staged.commit()
}

pub(super) fn write_without_scene(file: &File, traces: &TraceSet) -> hdf5::Result<()> {
    file.set_text("Groundwave", env!("CARGO_PKG_VERSION"))?;
    file.set_scalar("GroundwaveFormatVersion", FORMAT_VERSION)?;
    file.set_text("gprMax", GPRMAX_VERSION)?;
    file.set_text("Title", &plain_text(&traces.title))?;
    file.set_scalar("Iterations", traces.samples() as i64)?;
    file.set_scalar("dt", traces.time_step)?;
    file.set_scalar("nrx", traces.receivers.len() as i64)?;
    file.set_scalar("ntraces", traces.traces() as i64)?;
    if let Some(measurement) = &traces.measurement {
        write_measurement(&file.create_group(MEASUREMENT)?, measurement)?;
    }
    write_positions(file, "srcs/src1", &traces.source_positions)?;
    write_receivers(file, traces)
}

fn write_measurement(group: &Group, measurement: &Measurement) -> hdf5::Result<()> {
    group.set_text("Format", &measurement.format)?;
    if let Some(frequency) = measurement.frequency {
        group.set_scalar("Frequency", frequency)?;
    }
    if let Some(time_zero) = measurement.time_zero {
        group.set_scalar("TimeZero", time_zero)?;
    }
    group.set_scalar("MarkerSamples", measurement.marker_samples as i64)
}

/// What the file says about its measured traces. It is `None` for simulated ones.
pub(super) fn read_measurement(file: &File) -> Option<Measurement> {
    let group = file.group(MEASUREMENT).ok()?;
    Some(Measurement {
        format: group.text("Format")?,
        frequency: group.scalar("Frequency"),
        time_zero: group.scalar("TimeZero"),
        marker_samples: group.scalar("MarkerSamples").unwrap_or(0),
    })
}

fn write_receivers(file: &File, traces: &TraceSet) -> hdf5::Result<()> {
    let mut outputs = Vec::new();
    for (recording, number) in traces.receivers.iter().zip(1..) {
        let antenna = format!("rxs/rx{number}");
        let group = file.create_group(&antenna)?;
        for Output { component, samples } in &recording.outputs {
            let shape = (traces.traces(), traces.samples());
            let zeros = ArrayView2::from_shape((1, shape.1), &traces.zeros)?;
            let by_trace = match samples.is_empty() {
                true => zeros.broadcast(shape).expect("one trace fills any number"),
                false => ArrayView2::from_shape(shape, samples)?,
            };
            let dataset = write_reals(&group, component.name(), traces.precision, by_trace.t())?;
            let unit = match traces.measurement {
                Some(_) => "counts",
                None => component.unit(),
            };
            set_unit(&dataset, unit)?;
            outputs.push(format!("{antenna}/{component}"));
        }
        write_positions(file, &antenna, &recording.positions)?;
    }
    let times = (0..traces.samples()).map(|sample| sample as f64 * traces.time_step);
    write_axis(file, "time", "s", &Vec::from_iter(times))?;
    write_axis(
        file,
        "trace",
        "1",
        &Vec::from_iter(1..=traces.traces() as i64),
    )?;
    attach_scales(file, &["time", "trace"], &outputs)
}

/// Writes where an antenna stood for each trace, if that is known. As in a 3D model, x runs along
/// the line and z is up.
fn write_positions(file: &File, antenna: &str, positions: &[Point]) -> hdf5::Result<()> {
    if positions.is_empty() {
        return Ok(());
    }
    let points = Vec::from_iter(positions.iter().map(|&[across, up]| [across, 0.0, up]));
    let group = file.create_group(&format!("trace_metadata/{antenna}"))?;
    let dataset = group
        .new_dataset::<f64>()
        .shape([points.len(), 3])
        .create("Position")?;
    dataset.write_raw(points.as_flattened())?;
    set_unit(&dataset, "m")
}

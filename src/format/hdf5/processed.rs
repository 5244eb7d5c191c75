//! Writes a processed B-scan with its axes. Such a file is for other programs. It is no result, and
//! is not read again.

use std::path::Path;

use hdf5::{File, Group};
use ndarray::{Array2, s};

use super::attributes::Attributes;
use super::reals::BUFFER_VALUES;
use super::scales::{attach_scales, set_unit, write_axis};
use super::staged::StagedHdf5;
use crate::base::error::Result;
use crate::base::named::Named;
use crate::base::precision::Precision;
use crate::processing::{Bscan, Column, HorizontalAxis};

/// The name of the dataset that holds the traces.
pub(super) const BSCAN: &str = "bscan";

pub(crate) fn save_processed(path: &Path, bscan: &Bscan, precision: Precision) -> Result<()> {
    let staged = StagedHdf5::create(path)?;
    staged.write(|file| {
        file.set_text("Groundwave", env!("CARGO_PKG_VERSION"))?;
        file.set_text("Title", &bscan.title)?;
        file.set_text("Component", bscan.component.name())?;
        file.set_text("Processing", &bscan.history.to_string())?;
        file.set_scalar("dt", bscan.time_step)?;
        file.set_scalar("Frequency", bscan.frequency)?;
        file.set_scalar("TimeZero", bscan.time_zero - bscan.start)?;
        write_traces(file, bscan, precision)?;
        write_axes(file, bscan)
    })?;
    staged.commit()
}

/// Writes the values as (samples, traces), a few rows at a time.
fn write_traces(group: &Group, bscan: &Bscan, precision: Precision) -> hdf5::Result<()> {
    let shape = [bscan.samples(), bscan.traces.len()];
    let dataset = match precision {
        Precision::Single => group.new_dataset::<f32>().shape(shape).create(BSCAN)?,
        Precision::Double => group.new_dataset::<f64>().shape(shape).create(BSCAN)?,
    };
    let rows = (BUFFER_VALUES / shape[1]).max(1);
    for start in (0..shape[0]).step_by(rows) {
        let end = shape[0].min(start + rows);
        let value = |(row, trace): (usize, usize)| bscan.traces[trace][start + row];
        let slab = Array2::from_shape_fn((end - start, shape[1]), value);
        dataset.write_slice(&slab, s![start..end, ..])?;
    }
    set_unit(
        &dataset,
        if bscan.unit.is_empty() {
            "1"
        } else {
            bscan.unit
        },
    )
}

fn write_axes(file: &File, bscan: &Bscan) -> hdf5::Result<()> {
    let times = Vec::from_iter((0..bscan.samples()).map(|sample| sample as f64 * bscan.time_step));
    write_axis(file, "time", "s", &times)?;
    let mut users = vec![BSCAN];
    if bscan.has_depth() {
        write_depths(file, bscan, &times)?;
        users.push("depth");
    }
    let across = bscan.axis_quantity();
    let unit = match bscan.horizontal_axis {
        HorizontalAxis::TraceNumber => "1",
        _ => "m",
    };
    let place = |column: &Column| bscan.axis_value(column.place);
    write_axis(
        file,
        across,
        unit,
        &Vec::from_iter(bscan.columns.iter().map(place)),
    )?;
    attach_scales(file, &["time", across], &users)
}

/// Writes the depth of each time, and the velocities that give it.
fn write_depths(file: &File, bscan: &Bscan, times: &[f64]) -> hdf5::Result<()> {
    let depths = Vec::from_iter(times.iter().map(|&time| bscan.depth_at(time)));
    write_axis(file, "depth", "m", &depths)?;
    file.dataset(BSCAN)?.set_text("coordinates", "depth")?;
    file.set_scalar("Velocity", bscan.half_space.velocity)?;
    let layers = &bscan.half_space.layers;
    if !layers.is_empty() {
        file.set_vector(
            "LayerThicknesses",
            &Vec::from_iter(layers.iter().map(|layer| layer.thickness)),
        )?;
        file.set_vector(
            "LayerVelocities",
            &Vec::from_iter(layers.iter().map(|layer| layer.velocity)),
        )?;
    }
    Ok(())
}

//! Writes a training set. Each of a sample's arrays has a dataset, whose first axis is the sample.

use std::path::Path;

use hdf5::types::VarLenUnicode;
use hdf5::{Dataset, H5Type, Hyperslab, SliceOrIndex};
use ndarray::ArrayViewD;

use super::attributes::{Attributes, unicode};
use super::scales::write_axis;
use super::staged::{StagedHdf5, TRAINING_SET_VERSION};
use crate::base::error::Result;
use crate::format::training_sample::{Array, Column, Element, Layout};

/// The version of a training set's layout.
const FORMAT_VERSION: i64 = 1;

/// A training set that is being written. It takes its name only when it is committed.
pub(in crate::format) struct TrainingFile {
    /// Declared first, so that they are closed before the file is.
    datasets: Vec<Dataset>,
    staged: StagedHdf5,
}

impl TrainingFile {
    /// Fails if a training set could not be written at `path`, or would replace what it must not.
    pub fn ensure_writable(path: &Path) -> Result<()> {
        StagedHdf5::create_training_set(path).map(drop)
    }

    /// Creates the file, with room for `count` samples. `elements` has each column's type.
    pub fn create(
        path: &Path,
        layout: &Layout,
        elements: &[Element],
        count: usize,
    ) -> Result<Self> {
        let staged = StagedHdf5::create_training_set(path)?;
        let mut datasets = Vec::new();
        staged.write(|file| {
            let time_step = f64::from_bits(layout.time_step_bits);
            file.set_text("Groundwave", env!("CARGO_PKG_VERSION"))?;
            file.set_scalar(TRAINING_SET_VERSION, FORMAT_VERSION)?;
            file.set_scalar("dt", time_step)?;
            file.set_text("Component", &layout.component)?;
            let samples = layout.columns[0].shape.last().copied().unwrap_or(0);
            let times = Vec::from_iter((0..samples).map(|sample| sample as f64 * time_step));
            write_axis(file, "time", "s", &times)?;
            file.create_group("labels")?;
            for (Column { name, shape }, element) in layout.columns.iter().zip(elements) {
                let builder = match element {
                    Element::Single => file.new_dataset::<f32>(),
                    Element::Double => file.new_dataset::<f64>(),
                    Element::Integer => file.new_dataset::<i64>(),
                    Element::Byte => file.new_dataset::<u8>(),
                    Element::Text => file.new_dataset::<VarLenUnicode>(),
                };
                let shape = [&[count], &shape[..]].concat();
                datasets.push(builder.shape(shape).create(name.as_str())?);
            }
            Ok(())
        })?;
        Ok(Self { datasets, staged })
    }

    /// Writes the sample that has this index. HDF5 converts a number to its dataset's type.
    pub fn write(&self, index: usize, arrays: &[Array]) -> Result<()> {
        self.staged.write_without_flush(|_| {
            for (dataset, Array { element, bytes }) in self.datasets.iter().zip(arrays) {
                match element {
                    Element::Single => {
                        write_row(dataset, index, &numbers(bytes, f32::from_le_bytes))
                    }
                    Element::Double => {
                        write_row(dataset, index, &numbers(bytes, f64::from_le_bytes))
                    }
                    Element::Integer => {
                        write_row(dataset, index, &numbers(bytes, i64::from_le_bytes))
                    }
                    Element::Byte => write_row(dataset, index, bytes),
                    Element::Text => {
                        write_row(dataset, index, &[unicode(&String::from_utf8_lossy(bytes))])
                    }
                }?;
            }
            Ok(())
        })
    }

    /// Closes the file and gives it its name.
    pub fn commit(self) -> Result<()> {
        self.staged.write(|_| Ok(()))?;
        drop(self.datasets);
        self.staged.commit()
    }
}

fn numbers<T, const N: usize>(bytes: &[u8], decode: fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(decode).collect()
}

/// Writes the values of one index along a dataset's first axis.
fn write_row<T: H5Type>(dataset: &Dataset, index: usize, values: &[T]) -> hdf5::Result<()> {
    let mut shape = dataset.shape();
    shape[0] = 1;
    let mut place = Vec::from_iter(shape.iter().map(|&len| SliceOrIndex::from(0..len)));
    place[0] = SliceOrIndex::from(index..index + 1);
    dataset.write_slice(
        ArrayViewD::from_shape(shape, values)?,
        Hyperslab::from(place),
    )
}

//! The coefficients of a batch's models in the GPU's memory. kernels/grid.cuh gives their order.

use std::sync::Arc;

use cudarc::driver::{CudaSlice, DeviceRepr, ValidAsZeroBits};
use rayon::prelude::*;

use super::arguments::DeviceReal;
use super::device::Gpu;
use crate::base::error::Result;
use crate::engine::coefficients::TableFormat;
use crate::engine::layout::Layout;
use crate::engine::media_storage::MediaStorage;
use crate::model::Model;

/// The bytes of several models' arrays that go to the GPU in one transfer.
const STAGED_BYTES: usize = 8 << 20;

/// The arrays that the wave kernels look coefficients up in. Each has one model after another.
pub(super) struct Tables<T> {
    pub models: Vec<Arc<Model>>,
    pub storage: MediaStorage,
    /// The most distinct media that any of the models has.
    pub most_media: usize,
    /// The index of each cell's medium. Dense storage has none.
    pub ids: CudaSlice<u8>,
    /// `keep` and `gain`, for each plane of each medium or of each cell.
    pub updates: CudaSlice<T>,
    /// The PML's coefficients along u and along v: for each index and half-step, `scale`, `keep`,
    /// `gain` and a zero, so that one load fetches them.
    pub stretch: [CudaSlice<T>; 2],
}

impl<T: DeviceReal> Tables<T> {
    /// `storage` is chosen to take the least memory, unless it is given.
    pub fn new(
        gpu: &Gpu,
        models: Vec<Arc<Model>>,
        layout: &Layout,
        storage: Option<MediaStorage>,
    ) -> Result<Self> {
        let format = TableFormat::new(&models, layout, storage);
        Ok(Self {
            ids: upload_each(gpu, &models, |model| format.ids(model))?,
            updates: upload_each(gpu, &models, |model| format.updates(model))?,
            stretch: [
                upload_each(gpu, &models, |model| format.stretches(model, 0))?,
                upload_each(gpu, &models, |model| format.stretches(model, 1))?,
            ],
            storage: format.storage,
            most_media: format.most_media,
            models,
        })
    }

    /// Whether the kernels that were compiled for other tables can read these.
    pub fn has_format_of(&self, other: &Self) -> bool {
        let format = |tables: &Self| (tables.storage, tables.most_media, tables.models.len() > 1);
        format(self) == format(other)
    }

    /// The pairs of `keep` and `gain` that each model has.
    pub fn updates_per_model(&self) -> usize {
        self.updates.len() / (2 * self.models.len())
    }
}

/// Uploads an array for each model into one buffer. The arrays must have the same length. They are
/// built on all threads, and only about [`STAGED_BYTES`] of them are on the host at a time.
fn upload_each<V: DeviceRepr + ValidAsZeroBits + Copy + Send>(
    gpu: &Gpu,
    models: &[Arc<Model>],
    array_of: impl Fn(&Model) -> Vec<V> + Sync,
) -> Result<CudaSlice<V>> {
    let first = array_of(&models[0]);
    let len = first.len();
    let mut buffer = gpu.stream.alloc_zeros((models.len() * len).max(1))?;
    if len == 0 {
        return Ok(buffer);
    }
    gpu.stream
        .memcpy_htod(&first, &mut buffer.slice_mut(..len))?;
    let mut filled = len;
    for group in models[1..].chunks(STAGED_BYTES.div_ceil(size_of_val(&first[..]))) {
        let arrays: Vec<Vec<V>> = group.par_iter().map(|model| array_of(model)).collect();
        let staged = arrays.concat();
        let mut place = buffer.slice_mut(filled..filled + staged.len());
        gpu.stream.memcpy_htod(&staged, &mut place)?;
        filled += staged.len();
    }
    Ok(buffer)
}

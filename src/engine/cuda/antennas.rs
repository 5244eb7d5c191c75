//! The sources and receivers of a batch in the GPU's memory.

use cudarc::driver::CudaSlice;

use super::arguments::{DeviceAntenna, DeviceReal};
use super::device::Gpu;
use crate::base::error::Result;
use crate::engine::batch::Batch;

/// The antennas of a batch, on the GPU.
pub(super) struct BatchAntennas<T> {
    /// Sorted by shot, row and column.
    pub cells: CudaSlice<DeviceAntenna<T>>,
    /// For each shot and row, the index of its first antenna. One more entry ends the last row.
    pub row_starts: CudaSlice<i32>,
    /// The source samples, indexed as `[waveform][step]`.
    pub waveforms: CudaSlice<T>,
}

impl<T: DeviceReal> BatchAntennas<T> {
    pub fn upload(gpu: &Gpu, batch: &Batch, rows: usize) -> Result<Self> {
        let antennas = batch.shots.iter().flat_map(|shot| &shot.antennas);
        let cells = Vec::from_iter(antennas.map(DeviceAntenna::from));
        Ok(Self {
            cells: gpu.upload(&cells)?,
            row_starts: gpu.upload(&batch.row_starts(rows))?,
            waveforms: gpu.upload(&batch.waveforms())?,
        })
    }
}

//! A model's coefficients on the device.

use cudarc::driver::CudaSlice;
use rayon::prelude::*;

use super::Gpu;
use super::arguments::DeviceReal;
use crate::engine::Layout;
use crate::error::Result;
use crate::model::Model;

pub(super) struct Tables<T> {
    pub ids: CudaSlice<u8>,
    pub media: CudaSlice<T>,
    pub stretch: [CudaSlice<T>; 2],
    pub waves: CudaSlice<T>,
}

/// The fewest bytes that number every medium.
pub(super) fn id_bytes(model: &Model) -> usize {
    match model.media.count() {
        ..=0x100 => 1,
        0x101..=0x1_0000 => 2,
        _ => 4,
    }
}

impl<T: DeviceReal> Tables<T> {
    pub fn new(gpu: &Gpu, model: &Model, layout: &Layout) -> Result<Self> {
        let width = id_bytes(model);
        let mut ids = vec![0u8; layout.pitch * layout.cells[1] * width];
        ids.par_chunks_mut(layout.pitch * width).enumerate().for_each(|(j, row)| {
            for (columns, id) in model.media.map.runs(j) {
                match &mut row[columns.start * width..columns.end * width] {
                    run if width == 1 => run.fill(id as u8),
                    run => run.chunks_mut(width).for_each(|bytes| bytes.copy_from_slice(&id.to_le_bytes()[..width])),
                }
            }
        });
        let media: Vec<T> = (0..model.media.count())
            .flat_map(|id| model.media.medium(id))
            .flat_map(|update| [update.keep, update.gain])
            .collect();
        let stretch = |axis: usize, count: usize| {
            let padded = (0..count)
                .flat_map(|index| model.absorber[axis].stretches(index))
                .flat_map(|by| [by.scale, by.keep, by.gain, T::zero()]);
            gpu.upload(&padded.collect::<Vec<T>>())
        };
        let waves: Vec<T> = model.feeds.iter().flat_map(|feed| feed.wave()).map(|&value| T::nearest(value)).collect();
        Ok(Self {
            ids: gpu.upload(&ids)?,
            media: gpu.upload(&media)?,
            stretch: [stretch(0, layout.pitch)?, stretch(1, layout.cells[1])?],
            waves: gpu.upload(&waves)?,
        })
    }
}

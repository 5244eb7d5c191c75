//! The sources and receivers of a batch on the device, and what the receivers record.
//! kernels/wgsl/antennas.wgsl gives the order of the two buffers.

use std::ops::Range;

use wgpu::Buffer;

use super::device::WgpuDevice;
use crate::base::error::Result;
use crate::base::precision::Real;
use crate::engine::batch::{AntennaCell, Batch, Role};
use crate::engine::trace_layout::TraceLayout;
use crate::model::{Injection, ShotRecord};

/// The antennas of a batch, on the device.
pub(super) struct BatchAntennas {
    /// The shots' models, the rows' first antennas, and the antennas.
    pub lists: Buffer,
    /// Where the second and the third part of `lists` start.
    pub rows_start: usize,
    pub antennas_start: usize,
    /// The traces, the antennas' scales, and the waveforms.
    pub signals: Buffer,
    /// Where the second and the third part of `signals` start.
    pub scales_start: usize,
    pub waves_start: usize,
    traces: TraceLayout,
}

impl BatchAntennas {
    /// Uploads the antennas of a batch on a grid of `rows` rows. Its traces start as zeros.
    pub fn upload<T: Real>(
        device: &WgpuDevice,
        batch: &Batch,
        rows: usize,
        samples: usize,
        channels: usize,
    ) -> Result<Self> {
        let antennas = batch.shots.iter().flat_map(|shot| &shot.antennas);
        let mut lists = Vec::from_iter(batch.shots.iter().map(|shot| shot.model as i32));
        let rows_start = lists.len();
        lists.extend(batch.row_starts(rows));
        let antennas_start = lists.len();
        lists.extend(antennas.clone().flat_map(list_entry));

        let traces = TraceLayout {
            shots: batch.len(),
            steps: samples,
            channels,
        };
        let scales_start = traces.len();
        let mut inputs = Vec::from_iter(antennas.map(|antenna| match &antenna.role {
            Role::Source { source, .. } => T::nearest(source.scale),
            Role::Receiver { .. } => T::zero(),
        }));
        let waves_start = scales_start + inputs.len();
        inputs.extend(batch.waveforms::<T>());
        let bytes = (scales_start + inputs.len()) * size_of::<T>();
        let signals = device.whole_buffer("the traces and waveforms", bytes)?;
        device.write(&signals, scales_start, &inputs)?;
        Ok(Self {
            lists: device.upload("the antennas", &lists)?,
            rows_start,
            antennas_start,
            signals,
            scales_start,
            waves_start,
            traces,
        })
    }

    /// What each shot recorded during these steps.
    pub fn records<T: Real>(
        &self,
        device: &WgpuDevice,
        steps: Range<usize>,
    ) -> Result<Vec<ShotRecord>> {
        let values: Vec<T> = device.read(&self.signals, self.traces.span(&steps))?;
        Ok(self.traces.records(&steps, values))
    }
}

/// The fields of `AntennaCell` in antennas.wgsl.
fn list_entry(antenna: &AntennaCell) -> [i32; 6] {
    const RECORD: usize = 0;
    const ADD: usize = 1;
    const SET: usize = 2;
    let fields = match &antenna.role {
        Role::Receiver { channel } => [antenna.column, RECORD, 0, *channel, 0, 0],
        Role::Source { source, waveform } => {
            let action = match source.injection {
                Injection::Soft => ADD,
                Injection::Hard => SET,
            };
            let Range { start, end } = source.steps;
            let field = source.field as usize;
            [antenna.column, action, field, *waveform, start, end]
        }
    };
    fields.map(|field| field as i32)
}

//! What a batch's receivers record on the GPU, and its way to the host.

use std::cell::Cell;
use std::ops::Range;
use std::thread::{self, JoinHandle};

use cudarc::driver::CudaSlice;

use super::arguments::DeviceReal;
use super::device::Gpu;
use crate::base::error::Result;
use crate::engine::batch::BatchCapacity;
use crate::engine::trace_layout::TraceLayout;
use crate::model::ShotRecord;

/// For fewer values than this, a thread that prepares the host's memory costs more than it saves.
const FEWEST_PREPARED_VALUES: usize = 1 << 16;

/// The samples of every shot of a batch.
pub(super) struct BatchTraces<T> {
    pub samples: CudaSlice<T>,
    layout: TraceLayout,
    /// Gives the host's memory for the whole batch. The first write to new memory takes several
    /// times as long as the download itself, so another thread makes it while the GPU works.
    host_buffer: Cell<Option<JoinHandle<Vec<T>>>>,
}

impl<T: DeviceReal> BatchTraces<T> {
    pub fn new(gpu: &Gpu, capacity: BatchCapacity, steps: usize) -> Result<Self> {
        let layout = TraceLayout {
            shots: capacity.shots,
            steps,
            channels: capacity.channels,
        };
        Ok(Self {
            samples: gpu.stream.alloc_zeros(layout.len().max(1))?,
            layout,
            host_buffer: Cell::new(None),
        })
    }

    /// Gets ready for a batch of this many shots. A sample that no kernel writes stays zero.
    pub fn restart(&mut self, gpu: &Gpu, shots: usize) -> Result<()> {
        self.layout.shots = shots;
        self.host_buffer.set(None);
        Ok(gpu.stream.memset_zeros(&mut self.samples)?)
    }

    /// Has another thread prepare the host's memory for a download of the whole batch.
    pub fn prepare_download(&mut self) {
        let len = self.layout.len();
        let is_large = self.layout.shots > 1 && len >= FEWEST_PREPARED_VALUES;
        // A vector of zeros would be left untouched by the allocator.
        let prepare = || thread::spawn(move || vec![T::one(); len]);
        self.host_buffer.set(is_large.then(prepare));
    }

    /// What each shot recorded during these steps.
    pub fn download(&self, gpu: &Gpu, steps: Range<usize>) -> Result<Vec<ShotRecord>> {
        let span = self.layout.span(&steps);
        let prepared = (steps.len() == self.layout.steps).then(|| self.host_buffer.take());
        let mut values = match prepared.flatten() {
            Some(thread) => thread.join().expect("filling a vector does not panic"),
            None => vec![T::zero(); span.len()],
        };
        if !span.is_empty() {
            gpu.stream
                .memcpy_dtoh(&self.samples.slice(span), &mut values)?;
        }
        Ok(self.layout.records(&steps, values))
    }
}

//! A wgpu adapter as a [`Backend`].

use std::iter::repeat_n;
use std::sync::Arc;
use std::time::Duration;

use super::arrays::{ArrayKernel, ArraySet};
use super::device::WgpuDevice;
use super::diffusion::WgpuDiffusion;
use super::gradient::WgpuGradient;
use super::plan::{Specialisation, TilePath, is_in_place};
use super::wave::WgpuWave;
use crate::base::error::Result;
use crate::base::host_memory::free_host_memory;
use crate::base::noise::noise;
use crate::base::precision::Precision;
use crate::engine::backend::{Backend, BatchDemand, MemoryKind, Property};
use crate::engine::batch::BatchCapacity;
use crate::engine::device::Device;
use crate::engine::diffusion::DiffusionEngine;
use crate::engine::gradient::{GradientCapacity, GradientEngine};
use crate::engine::kernel::Kernel;
use crate::engine::overrides::Overrides;
use crate::engine::wave::WaveEngine;
use crate::model::{DiffusionModel, Model};

/// The values of noise that are repeated to fill the source of a copy.
const NOISE_PATTERN_LEN: usize = 1 << 18;
/// How long a GPU is kept busy before a benchmark. Under Vulkan, an idle H100 falls to a sixth of
/// its clock speed, and a benchmark's checks on the CPU leave it idle for seconds.
const WARM_UP: Duration = Duration::from_millis(500);
const COPY: ArrayKernel = ArrayKernel {
    name: "Copy",
    arrays: [1, 0, 0],
    scalar: 1.0,
};

impl Backend for WgpuDevice {
    fn device(&self) -> Device {
        self.adapter.device()
    }

    fn name(&self) -> String {
        self.adapter.to_string()
    }

    fn describe(&self) -> Result<Vec<Property>> {
        Ok(vec![Property {
            label: "adapter",
            value: self.adapter.describe(),
        }])
    }

    fn try_compiler(&self) -> Result<()> {
        // This kernel asks the most of a compiler, and nearly every run needs it anyway.
        let program = Specialisation::commonest().tiled_program(TilePath::General);
        self.function(&program, "tiled")?;
        Ok(())
    }

    fn gives_equal_bits(&self) -> bool {
        false
    }

    fn supports(&self, precision: Precision) -> bool {
        self.adapter.supports(precision)
    }

    fn clock(&self) -> &'static str {
        if self.adapter.has_timestamps() {
            "timestamp queries"
        } else {
            "the host's clock"
        }
    }

    fn memory_kind(&self) -> MemoryKind {
        if self.adapter.is_discrete() {
            MemoryKind::Dedicated
        } else {
            MemoryKind::Host
        }
    }

    /// wgpu does not report a card's free memory, so the host's stands in for it. A batch is kept
    /// small by [`Self::largest_batch_array`], and a failed allocation is an error of its own.
    fn free_memory(&self) -> Result<usize> {
        Ok(free_host_memory())
    }

    fn ensure_takes(&self, precision: Precision, state_bytes: usize) -> Result<()> {
        self.adapter.ensure_supports(precision)?;
        let largest = self.adapter.limits.max_buffer_size as usize;
        self.ensure_within("the fields", state_bytes, largest)
    }

    /// A batch's tables can be twice the size of its state, and must fit in one binding too.
    fn largest_batch_array(&self) -> usize {
        let adapter = &self.adapter;
        adapter.submission_bytes.min(adapter.largest_binding() / 2)
    }

    #[cfg(feature = "window")]
    fn cache_bytes(&self) -> Option<usize> {
        None
    }

    fn state_copies(&self, kernel: Kernel) -> usize {
        if is_in_place(kernel) { 1 } else { 2 }
    }

    fn batch_size(&self, demand: &BatchDemand) -> usize {
        // One shot keeps a software adapter busy, and more would only delay the first trace.
        if self.adapter.is_software() {
            1
        } else {
            demand.shots_for_a_gpu()
        }
    }

    fn wave_engine(
        self: Arc<Self>,
        model: &Arc<Model>,
        precision: Precision,
        capacity: BatchCapacity,
        overrides: Overrides,
    ) -> Result<Box<dyn WaveEngine>> {
        Ok(match precision {
            Precision::Single => Box::new(WgpuWave::<f32>::new(self, model, capacity, overrides)?),
            Precision::Double => Box::new(WgpuWave::<f64>::new(self, model, capacity, overrides)?),
        })
    }

    fn gradient_engine(
        self: Arc<Self>,
        model: &Arc<Model>,
        precision: Precision,
        capacity: GradientCapacity,
        overrides: Overrides,
    ) -> Result<Box<dyn GradientEngine>> {
        Ok(match precision {
            Precision::Single => {
                Box::new(WgpuGradient::<f32>::new(self, model, capacity, overrides)?)
            }
            Precision::Double => {
                Box::new(WgpuGradient::<f64>::new(self, model, capacity, overrides)?)
            }
        })
    }

    fn diffusion_engine(
        self: Arc<Self>,
        model: &Arc<DiffusionModel>,
        precision: Precision,
    ) -> Result<Box<dyn DiffusionEngine>> {
        Ok(match precision {
            Precision::Single => Box::new(WgpuDiffusion::<f32>::new(self, model)?),
            Precision::Double => Box::new(WgpuDiffusion::<f64>::new(self, model)?),
        })
    }

    fn warm_up(&self) -> Result<()> {
        if self.adapter.is_software() {
            return Ok(());
        }
        // Each array is a quarter of what a submission may sweep.
        let len = self.adapter.submission_bytes / 4 / size_of::<f32>();
        ArraySet::<f32>::new(self, 2, len, 0)?.repeat_for(COPY, WARM_UP)
    }

    /// The copy is a kernel, because not every device can time a transfer between buffers.
    fn time_copies(&self, bytes: usize, repeats: usize) -> Result<Vec<f64>> {
        let len = bytes / size_of::<f32>();
        let arrays = ArraySet::<f32>::new(self, 2, len, 0)?;
        // A GPU can move zeros faster than real data.
        let pattern = (0..len.min(NOISE_PATTERN_LEN)).map(|index| noise(index, 0));
        arrays.fill(0, &Vec::from_iter(pattern))?;
        arrays.time(repeat_n(COPY, 1 + repeats))
    }

    #[cfg(feature = "window")]
    fn peak_operations(&self, precision: Precision) -> Result<f64> {
        match precision {
            Precision::Single => super::peak::measure::<f32>(self),
            Precision::Double => super::peak::measure::<f64>(self),
        }
    }
}

//! An NVIDIA GPU as a [`Backend`].

use std::sync::Arc;

use super::cache::cache_folder;
use super::device::Gpu;
use super::diffusion::{self, CudaDiffusion};
use super::gradient::CudaGradient;
use super::plan::Strategy;
use super::wave::CudaWave;
use crate::base::error::Result;
use crate::base::host_memory::free_host_memory;
use crate::base::precision::Precision;
use crate::base::units::si_digits;
use crate::engine::backend::{Backend, BatchDemand, MemoryKind, Property};
use crate::engine::batch::BatchCapacity;
use crate::engine::device::Device;
use crate::engine::diffusion::DiffusionEngine;
use crate::engine::gradient::{GradientCapacity, GradientEngine};
use crate::engine::kernel::Kernel;
use crate::engine::overrides::Overrides;
use crate::engine::wave::WaveEngine;
use crate::model::{DiffusionModel, Model};

impl Backend for Gpu {
    fn device(&self) -> Device {
        Device::Cuda(self.context.ordinal())
    }

    fn name(&self) -> String {
        self.name.clone()
    }

    fn describe(&self) -> Result<Vec<Property>> {
        let free = si_digits(self.free_memory()? as f64, "B", 3);
        let sharing = match self.memory_kind {
            MemoryKind::Host => ", shared with the host",
            MemoryKind::Dedicated => "",
        };
        let gpu = format!(
            "{}, {}, {} multiprocessors, {free} free{sharing}",
            self.name, self.machine.card, self.multiprocessors
        );
        let nvrtc = &self.nvrtc.installation;
        let compiler = format!(
            "{}, {}, compiles for {}",
            nvrtc.version,
            nvrtc.path.display(),
            self.target
        );
        let cache = match cache_folder() {
            Some(folder) => folder.display().to_string(),
            None => "none: set GROUNDWAVE_CACHE to keep compiled kernels".to_owned(),
        };
        let property = |label, value| Property { label, value };
        Ok(vec![
            property("gpu", gpu),
            property("driver", format!("supports CUDA {}", self.machine.driver)),
            property("nvrtc", compiler),
            property("cache", cache),
        ])
    }

    fn try_compiler(&self) -> Result<()> {
        self.compile_afresh(&diffusion::program(Precision::Single, 1), "naive")
    }

    fn clock(&self) -> &'static str {
        "CUDA events"
    }

    fn memory_kind(&self) -> MemoryKind {
        self.memory_kind
    }

    fn release_memory(&self) -> Result<()> {
        // Buffers that were dropped return to the device only when the stream catches up.
        Ok(self.stream.synchronize()?)
    }

    fn free_memory(&self) -> Result<usize> {
        self.release_memory()?;
        if self.memory_kind == MemoryKind::Host {
            // The driver's figure leaves out the page cache, which gives way when memory is needed.
            return Ok(free_host_memory());
        }
        let (free, _total) = self.context.mem_get_info()?;
        Ok(free)
    }

    #[cfg(feature = "window")]
    fn cache_bytes(&self) -> Option<usize> {
        use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE;
        self.attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE).ok()
    }

    fn state_copies(&self, kernel: Kernel) -> usize {
        match Strategy::of(kernel) {
            Strategy::InPlace | Strategy::Resident => 1,
            Strategy::Tiled => 2,
        }
    }

    fn batch_size(&self, demand: &BatchDemand) -> usize {
        demand.shots_for_a_gpu()
    }

    fn wave_engine(
        self: Arc<Self>,
        model: &Arc<Model>,
        precision: Precision,
        capacity: BatchCapacity,
        overrides: Overrides,
    ) -> Result<Box<dyn WaveEngine>> {
        Ok(match precision {
            Precision::Single => Box::new(CudaWave::<f32>::new(self, model, capacity, overrides)?),
            Precision::Double => Box::new(CudaWave::<f64>::new(self, model, capacity, overrides)?),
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
                Box::new(CudaGradient::<f32>::new(self, model, capacity, overrides)?)
            }
            Precision::Double => {
                Box::new(CudaGradient::<f64>::new(self, model, capacity, overrides)?)
            }
        })
    }

    fn diffusion_engine(
        self: Arc<Self>,
        model: &Arc<DiffusionModel>,
        precision: Precision,
    ) -> Result<Box<dyn DiffusionEngine>> {
        Ok(match precision {
            Precision::Single => Box::new(CudaDiffusion::<f32>::new(self, model)?),
            Precision::Double => Box::new(CudaDiffusion::<f64>::new(self, model)?),
        })
    }

    fn time_copies(&self, bytes: usize, repeats: usize) -> Result<Vec<f64>> {
        let stream = &self.stream;
        let mut source = stream.alloc_zeros::<u8>(bytes)?;
        let mut target = stream.alloc_zeros::<u8>(bytes)?;
        // A GPU can move zeros faster than real data. So a little noise is uploaded, and then
        // doubled until it fills the source.
        let noise: Vec<u8> = (0..bytes.min(1 << 16) as u32)
            .map(|n| (n.wrapping_mul(n).wrapping_mul(0x9e37_79b1) >> 24) as u8)
            .collect();
        stream.memcpy_htod(&noise, &mut source.slice_mut(..noise.len()))?;
        let mut filled = noise.len();
        while filled < bytes {
            let (done, mut rest) = source.split_at_mut(filled);
            stream.memcpy_dtod(&done.slice(..filled.min(rest.len())), &mut rest)?;
            filled *= 2;
        }
        self.time(repeats, || Ok(stream.memcpy_dtod(&source, &mut target)?))
    }

    #[cfg(feature = "window")]
    fn peak_operations(&self, precision: Precision) -> Result<f64> {
        match precision {
            Precision::Single => super::peak::measure::<f32>(self),
            Precision::Double => super::peak::measure::<f64>(self),
        }
    }
}

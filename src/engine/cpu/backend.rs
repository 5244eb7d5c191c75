//! The CPU as a [`Backend`].

use std::sync::Arc;

use rayon::prelude::*;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use super::device::Cpu;
use super::diffusion::CpuDiffusion;
use super::gradient::CpuGradient;
use super::wave::CpuWave;
use crate::base::error::Result;
use crate::base::host_memory::free_host_memory;
use crate::base::precision::Precision;
use crate::base::units::{counted, si_digits};
use crate::engine::backend::{Backend, BatchDemand, MemoryKind, Property};
use crate::engine::batch::BatchCapacity;
use crate::engine::device::Device;
use crate::engine::diffusion::DiffusionEngine;
use crate::engine::gradient::{GradientCapacity, GradientEngine};
use crate::engine::kernel::Kernel;
use crate::engine::overrides::Overrides;
use crate::engine::wave::WaveEngine;
use crate::model::{DiffusionModel, Model};

impl Backend for Cpu {
    fn device(&self) -> Device {
        Device::Cpu
    }

    fn name(&self) -> String {
        let system =
            System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        // The name is only a label, so a system that cannot give one is no error.
        let first = system
            .as_ref()
            .ok()
            .and_then(|system| system.cpus().first());
        let brand = first.map_or("", |cpu| cpu.brand().trim());
        let brand = if brand.is_empty() { "CPU" } else { brand };
        let vectors = match self.simd {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3(_) => "AVX2",
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon(_) => "NEON",
            _ => "no FMA vectors",
        };
        format!("{brand}, {}, {vectors}", counted(self.threads(), "thread"))
    }

    fn describe(&self) -> Result<Vec<Property>> {
        let free = si_digits(free_host_memory() as f64, "B", 3);
        Ok(vec![Property {
            label: "cpu",
            value: format!("{}, {free} free", self.name()),
        }])
    }

    fn clock(&self) -> &'static str {
        "the host's clock"
    }

    fn memory_kind(&self) -> MemoryKind {
        MemoryKind::Host
    }

    fn free_memory(&self) -> Result<usize> {
        Ok(free_host_memory())
    }

    /// Only Linux reports it.
    #[cfg(feature = "window")]
    fn cache_bytes(&self) -> Option<usize> {
        (0..=3).rev().find_map(|index| {
            let path = format!("/sys/devices/system/cpu/cpu0/cache/index{index}/size");
            let size = std::fs::read_to_string(path).ok()?;
            let kibibytes: usize = size.trim().strip_suffix('K')?.parse().ok()?;
            Some(kibibytes << 10)
        })
    }

    fn state_copies(&self, _: Kernel) -> usize {
        1
    }

    /// Each thread takes a shot. If the last batch has fewer shots, its threads share their rows.
    fn batch_size(&self, demand: &BatchDemand) -> usize {
        self.threads().min(demand.shots).min(demand.shots_that_fit)
    }

    /// The state is allocated when a batch starts, so the capacity's shots do not matter here.
    fn wave_engine(
        self: Arc<Self>,
        model: &Arc<Model>,
        precision: Precision,
        capacity: BatchCapacity,
        _: Overrides,
    ) -> Result<Box<dyn WaveEngine>> {
        Ok(match precision {
            Precision::Single => Box::new(CpuWave::<f32>::new(self, model, capacity.channels)),
            Precision::Double => Box::new(CpuWave::<f64>::new(self, model, capacity.channels)),
        })
    }

    fn gradient_engine(
        self: Arc<Self>,
        model: &Arc<Model>,
        precision: Precision,
        capacity: GradientCapacity,
        _: Overrides,
    ) -> Result<Box<dyn GradientEngine>> {
        Ok(match precision {
            Precision::Single => Box::new(CpuGradient::<f32>::new(self, model, capacity)),
            Precision::Double => Box::new(CpuGradient::<f64>::new(self, model, capacity)),
        })
    }

    fn diffusion_engine(
        self: Arc<Self>,
        model: &Arc<DiffusionModel>,
        precision: Precision,
    ) -> Result<Box<dyn DiffusionEngine>> {
        Ok(match precision {
            Precision::Single => Box::new(CpuDiffusion::<f32>::new(self, model)),
            Precision::Double => Box::new(CpuDiffusion::<f64>::new(self, model)),
        })
    }

    fn time_copies(&self, bytes: usize, repeats: usize) -> Result<Vec<f64>> {
        let source = vec![0x5a_u8; bytes];
        let mut target = vec![0_u8; bytes];
        let per_thread = bytes.div_ceil(self.threads());
        Ok(self.time(repeats, || {
            target
                .par_chunks_mut(per_thread)
                .zip(source.par_chunks(per_thread))
                .for_each(|(to, from)| to.copy_from_slice(from));
            std::hint::black_box(&mut target);
        }))
    }

    #[cfg(feature = "window")]
    fn peak_operations(&self, precision: Precision) -> Result<f64> {
        match precision {
            Precision::Single => super::peak::measure::<f32>(self),
            Precision::Double => super::peak::measure::<f64>(self),
        }
    }
}

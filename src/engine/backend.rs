//! What the rest of the program needs from a kind of device.

use std::any::Any;
use std::sync::Arc;

use super::batch::BatchCapacity;
use super::device::Device;
use super::diffusion::DiffusionEngine;
use super::gradient::{GradientCapacity, GradientEngine};
use super::kernel::Kernel;
use super::overrides::Overrides;
use super::wave::WaveEngine;
use crate::base::error::Result;
use crate::base::precision::Precision;
use crate::model::{DiffusionModel, Model};

/// A batch with fewer cells than this would leave a large GPU idle.
const FEWEST_BATCH_CELLS: usize = 1 << 23;
/// A batch with this many cells fills the largest GPU many times over, so more would gain nothing.
const MOST_BATCH_CELLS: usize = 1 << 27;
const MOST_BATCH_SHOTS: usize = 4096;

/// An open device. Scans, the window and the self-checks use a device only through this trait.
///
/// `Any` is for the benchmarks that bring kernels of their own, and so need the concrete device.
pub(crate) trait Backend: Any + Send + Sync {
    /// Which device this is. It is never [`Device::Auto`].
    fn device(&self) -> Device;

    /// The name of the hardware, such as "NVIDIA H100".
    fn name(&self) -> String;

    /// What `groundwave doctor` reports about the device and the software that drives it.
    fn describe(&self) -> Result<Vec<Property>>;

    /// Compiles and loads a kernel, on a device whose kernels are compiled at run time. No cache is
    /// used, so this shows whether the compiler and the driver work together today.
    fn try_compiler(&self) -> Result<()> {
        Ok(())
    }

    /// Whether all its kernels give the same bits. They do if their compiler keeps the arithmetic
    /// as it is written.
    fn gives_equal_bits(&self) -> bool {
        true
    }

    /// Whether it can compute in this precision.
    fn supports(&self, _precision: Precision) -> bool {
        true
    }

    /// What its passes are timed by, worded to follow "timed by".
    fn clock(&self) -> &'static str;

    fn memory_kind(&self) -> MemoryKind;

    /// The bytes that can still be allocated on it.
    fn free_memory(&self) -> Result<usize>;

    /// Gives the memory of the engines that have been dropped back to other programs.
    fn release_memory(&self) -> Result<()> {
        Ok(())
    }

    /// Refuses a precision that it does not have, or a state of more bytes than one array can hold.
    fn ensure_takes(&self, _precision: Precision, _state_bytes: usize) -> Result<()> {
        Ok(())
    }

    /// The most bytes that the state of a batch of several shots should take, and also its traces.
    fn largest_batch_array(&self) -> usize {
        usize::MAX
    }

    /// The size of its last-level cache in bytes, if the system reports it.
    #[cfg(feature = "window")]
    fn cache_bytes(&self) -> Option<usize>;

    /// How many copies of a shot's state a kernel works on: one if it updates the state in place.
    fn state_copies(&self, kernel: Kernel) -> usize;

    /// How many shots to run at once: at least one, and no more than are waiting or fit in memory.
    fn batch_size(&self, demand: &BatchDemand) -> usize;

    /// Allocates the state of a batch of shots, and copies a model to the device. A batch may bring
    /// other models that are like it.
    fn wave_engine(
        self: Arc<Self>,
        model: &Arc<Model>,
        precision: Precision,
        capacity: BatchCapacity,
        overrides: Overrides,
    ) -> Result<Box<dyn WaveEngine>>;

    /// Allocates the forward and the adjoint waves of a batch of shots, with their frames and sums.
    fn gradient_engine(
        self: Arc<Self>,
        model: &Arc<Model>,
        precision: Precision,
        capacity: GradientCapacity,
        overrides: Overrides,
    ) -> Result<Box<dyn GradientEngine>>;

    /// Copies a diffusion model to the device, and allocates its state.
    fn diffusion_engine(
        self: Arc<Self>,
        model: &Arc<DiffusionModel>,
        precision: Precision,
    ) -> Result<Box<dyn DiffusionEngine>>;

    /// Keeps it busy for long enough to reach its full clock speed, if its driver lowers that while
    /// it is idle. A benchmark calls this just before it times anything.
    fn warm_up(&self) -> Result<()> {
        Ok(())
    }

    /// Copies `bytes` bytes within the device's memory, once to warm up and then `repeats` times.
    /// Returns the seconds that each repeat took.
    fn time_copies(&self, bytes: usize, repeats: usize) -> Result<Vec<f64>>;

    /// Measures the most floating-point operations that it does in a second. A fused multiply-add
    /// counts as two. This is the flat part of the roofline.
    #[cfg(feature = "window")]
    fn peak_operations(&self, precision: Precision) -> Result<f64>;

    /// Measures the bandwidth of repeated memory copies, in bytes read plus bytes written per
    /// second. Source and target together are `working_set` bytes, or less if memory is short.
    fn copy_rates(&self, working_set: usize, repeats: usize) -> Result<Vec<f64>> {
        let touched = working_set.min(self.free_memory()? / 2);
        let bytes = (touched / 2).next_multiple_of(64).max(64);
        let times = self.time_copies(bytes, repeats)?;
        Ok(times
            .iter()
            .map(|seconds| 2.0 * bytes as f64 / seconds)
            .collect())
    }
}

/// One labelled line of a device's description.
pub(crate) struct Property {
    pub label: &'static str,
    pub value: String,
}

/// Where a device keeps its state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MemoryKind {
    /// In the host's memory, which also has to hold the model and the finished traces.
    Host,
    /// In memory of its own.
    Dedicated,
}

/// The work from which a device chooses the size of its batches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BatchDemand {
    /// The shots that are waiting to run. There is at least one.
    pub shots: usize,
    /// The most shots that fit in the device's memory at once. There is room for at least one.
    pub shots_that_fit: usize,
    /// The cells of one shot.
    pub cells: usize,
    /// The steps of one shot.
    pub steps: usize,
    /// Roughly how many cell updates a batch should take. Traces arrive only when their batch
    /// ends, so a smaller number delivers them more often.
    pub updates_per_batch: f64,
}

impl BatchDemand {
    /// The size of a batch on a GPU, where all its shots advance in one launch.
    pub(super) fn shots_for_a_gpu(&self) -> usize {
        let updates_per_shot = self.cells as f64 * self.steps as f64;
        let asked_for = (self.updates_per_batch / updates_per_shot) as usize;
        let fewest_useful = FEWEST_BATCH_CELLS.div_ceil(self.cells);
        let most_useful = (MOST_BATCH_CELLS / self.cells).clamp(1, MOST_BATCH_SHOTS);
        let largest = asked_for
            .max(fewest_useful)
            .min(most_useful)
            .min(self.shots_that_fit);
        // Batches of equal size avoid a small last one, which would leave the GPU idle.
        let batches = self.shots.div_ceil(largest);
        self.shots.div_ceil(batches)
    }
}

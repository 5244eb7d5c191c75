//! Launches `resident`, and keeps what only it needs on the GPU.

use std::ops::Range;

use cudarc::driver::CudaSlice;
use cudarc::driver::sys::CUdevice_attribute::{
    CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH,
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
};

use super::arguments::{DeviceFrames, DeviceGrid, DeviceReal, Exchange, ResidentArguments};
use super::device::Gpu;
use super::function::{Address, Function};
use super::plan::Specialisation;
use crate::base::error::Result;
use crate::engine::layout::Layout;
use crate::engine::partition::{Chip, Partition};
use crate::engine::patches::{Patch, PatchTable};
use crate::model::Model;

/// The steps in a pass that is timed. Loading and storing the state takes a few per cent of it.
pub(super) const TIMED_STEPS: usize = 256;
/// The most steps in any other pass. Even a slow GPU takes them in a small fraction of a second.
pub(super) const MOST_STEPS: usize = 4096;
/// The entries from one block's progress to the next, as kernels/exchange.cuh has it.
const PROGRESS_STRIDE: usize = 16;
/// A mailbox has room for the PML's memory along both axes in both half-steps.
const PML_PLANES: usize = 4;

/// How `resident` would divide a batch of `shots` shots on some of a GPU's multiprocessors, or else
/// the reason why it cannot run them.
pub(super) fn partition(
    gpu: &Gpu,
    multiprocessors: usize,
    model: &Model,
    layout: &Layout,
    shots: usize,
) -> Result<std::result::Result<Partition, String>> {
    if gpu.attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH)? == 0 {
        let reason = "the GPU's driver cannot launch blocks that wait for each other";
        return Ok(Err(reason.to_owned()));
    }
    let chip = Chip {
        multiprocessors,
        shared_bytes: gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?,
    };
    let pml = model.pml.each_ref().map(|pml| pml.extent);
    Ok(Partition::quickest(layout, pml, chip, shots))
}

/// `resident`, compiled and loaded onto the GPU for one partition.
pub(super) struct ResidentKernel<T> {
    pub function: Function<ResidentArguments<T>>,
    partition: Partition,
    patches: CudaSlice<Patch>,
    /// The mailboxes of one shot and round.
    mailbox_count: usize,
    mailboxes: CudaSlice<T>,
    progress: CudaSlice<u64>,
    /// The rounds of all launches so far.
    rounds: u64,
}

impl<T: DeviceReal> ResidentKernel<T> {
    pub fn load(gpu: &Gpu, specialisation: &Specialisation, partition: &Partition) -> Result<Self> {
        let program = specialisation.resident_program(partition.shape, partition.thread_limit);
        let function = Function::load(gpu, &program, "resident", [partition.threads, 1])?
            .with_shared_bytes(gpu, partition.shared_bytes)?;
        let table = PatchTable::new(partition);
        let planes = specialisation.layout.physics.planes();
        let patch_cells = partition.shape.cells();
        let mailboxes = 2 * partition.shots_at_once * table.mailboxes;
        let blocks = partition.shots_at_once * partition.blocks();
        Ok(Self {
            function,
            partition: partition.clone(),
            patches: gpu.upload(&table.patches)?,
            mailbox_count: table.mailboxes,
            mailboxes: gpu
                .stream
                .alloc_zeros((mailboxes * (planes + PML_PLANES) * patch_cells).max(1))?,
            progress: gpu.stream.alloc_zeros(blocks * PROGRESS_STRIDE)?,
            rounds: 0,
        })
    }

    /// Queues one pass for `shots` shots, as many at a time as the GPU holds. `frames` gives the
    /// frames that the pass meets.
    pub fn launch(
        &mut self,
        gpu: &Gpu,
        grid: DeviceGrid<T>,
        states: &mut CudaSlice<T>,
        shots: usize,
        steps: &Range<usize>,
        frames: impl Fn() -> DeviceFrames<T>,
    ) -> Result<()> {
        let partition = &self.partition;
        let rounds = steps.len().div_ceil(partition.halo);
        for first_shot in (0..shots).step_by(partition.shots_at_once) {
            let arguments = ResidentArguments {
                batch: grid,
                patches: Address::of(&self.patches),
                exchange: Exchange {
                    mailboxes: Address::of(&self.mailboxes),
                    progress: Address::of(&self.progress),
                    first_round: self.rounds + 1,
                    mailbox_count: self.mailbox_count as i32,
                    blocks: partition.spans.each_ref().map(|spans| spans.len() as i32),
                    halo: partition.halo as i32,
                },
                frames: frames(),
                states: Address::of(states),
                first_shot: first_shot as i32,
                step: steps.start as i32,
                steps: steps.len() as i32,
            };
            let blocks = [
                partition.blocks(),
                partition.shots_at_once.min(shots - first_shot),
            ];
            // SAFETY: `grid` describes live buffers of the engine, which keeps the steps within the
            // time window. The patches, the mailboxes and the shared memory were sized for this
            // partition, and the kernel tests each patch against the grid. Any frames were sized
            // for this batch.
            unsafe { self.function.launch_cooperative(gpu, blocks, &arguments) }?;
            self.rounds += rounds as u64;
        }
        Ok(())
    }
}

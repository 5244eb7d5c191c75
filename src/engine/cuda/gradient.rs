//! The GPU's gradient engine. `resident` meets the frames within its passes, and the other kernels
//! stop for each.

use std::ops::Range;
use std::sync::Arc;

use cudarc::driver::CudaSlice;

use super::arguments::{
    AddUpArguments, CorrelateArguments, DeviceFrames, DeviceReal, KeepArguments,
};
use super::device::Gpu;
use super::function::{Address, Function};
use super::wave::CudaWave;
use crate::base::error::Result;
use crate::engine::gradient::{
    FrameSteps, GradientCapacity, GradientEngine, Sum, correlate_between_passes,
    keep_between_passes,
};
use crate::engine::kernel::Kernel;
use crate::engine::layout::Layout;
use crate::engine::overrides::Overrides;
use crate::engine::wave::WaveEngine;
use crate::model::Model;

/// The threads in a block of kernels/frames.cu, each of which takes one value.
const THREADS: [usize; 2] = [256, 1];

/// A batch's two waves, with its frames and sums, in the GPU's memory.
pub(super) struct CudaGradient<T> {
    gpu: Arc<Gpu>,
    forward: CudaWave<T>,
    adjoint: CudaWave<T>,
    memory: FrameMemory<T>,
    keep: Function<KeepArguments<T>>,
    correlate: Function<CorrelateArguments<T>>,
    add_up: Function<AddUpArguments<T>>,
}

struct FrameMemory<T> {
    /// Indexed as `[slot][shot][value]`.
    frames: CudaSlice<T>,
    /// Indexed as `[shot][sum][value]`.
    sums: CudaSlice<T>,
    /// The values in one frame.
    frame_len: usize,
    /// The values in one slot.
    slot_len: usize,
}

impl<T> FrameMemory<T> {
    /// The address of a slot. It panics if there is no such slot.
    fn slot(&self, slot: usize) -> Address<T> {
        Address::of_element(&self.frames, slot * self.slot_len)
    }

    /// Those of some frames that a pass of the forward wave keeps.
    fn to_keep(&self, frames: FrameSteps, pass: &Range<usize>) -> DeviceFrames<T> {
        let numbers = frames.within(pass);
        if numbers.is_empty() {
            return DeviceFrames::none();
        }
        assert!(
            frames.count * self.slot_len <= self.frames.len(),
            "more frames than there are slots"
        );
        DeviceFrames {
            first_slot: self.slot(numbers.start),
            sums: Address::null(),
            slot_stride: self.slot_len as i64,
            first_step: frames.step(numbers.start) as i32,
            interval: frames.interval as i32,
            end_step: frames.step(numbers.end - 1) as i32 + 1,
        }
    }

    /// Those of some frames that a pass of the adjoint wave correlates.
    fn to_correlate(&self, frames: FrameSteps, pass: &Range<usize>) -> DeviceFrames<T> {
        let Some(first) = frames.within(pass).next() else {
            return DeviceFrames::none();
        };
        DeviceFrames {
            first_slot: self.slot(frames.reversed_slot(first)),
            sums: Address::of(&self.sums),
            slot_stride: -(self.slot_len as i64),
            ..self.to_keep(frames, pass)
        }
    }

    /// The blocks that give a thread to each value of each shot's frame.
    fn blocks(&self, shots: usize) -> [usize; 2] {
        [self.frame_len.div_ceil(THREADS[0]), shots]
    }
}

impl<T: DeviceReal> CudaGradient<T> {
    pub fn new(
        gpu: Arc<Gpu>,
        model: &Arc<Model>,
        capacity: GradientCapacity,
        overrides: Overrides,
    ) -> Result<Self> {
        let wave = |capacity| CudaWave::new(gpu.clone(), model, capacity, overrides);
        let [forward, adjoint] = capacity.of_waves().map(wave);
        let forward = forward?.with_frames();
        let program = forward.specialisation().frames_program();
        let frame_len = Layout::of(model, T::PRECISION).frame_len();
        let slot_len = capacity.shots * frame_len;
        Ok(Self {
            forward,
            adjoint: adjoint?.with_frames(),
            memory: FrameMemory {
                frames: gpu.stream.alloc_zeros(capacity.frames * slot_len)?,
                sums: gpu.stream.alloc_zeros(2 * slot_len)?,
                frame_len,
                slot_len,
            },
            keep: Function::load(&gpu, &program, "keep_frame", THREADS)?,
            correlate: Function::load(&gpu, &program, "correlate", THREADS)?,
            add_up: Function::load(&gpu, &program, "add_up", THREADS)?,
            gpu,
        })
    }
}

impl<T: DeviceReal> GradientEngine for CudaGradient<T> {
    fn forward(&mut self) -> &mut dyn WaveEngine {
        &mut self.forward
    }

    fn adjoint(&mut self) -> &mut dyn WaveEngine {
        &mut self.adjoint
    }

    /// A stop for a frame cuts a pass of `blocked` short, and a short pass takes its slowest path.
    fn fastest_kernel(&mut self) -> Kernel {
        match self.forward.refusal(Kernel::Resident) {
            None => Kernel::Resident,
            Some(_) => Kernel::Blocked,
        }
    }

    fn keep(&mut self, slot: usize) -> Result<()> {
        let (states, shots) = self.forward.states();
        let arguments = KeepArguments {
            grid: self.forward.grid(),
            states,
            frames: self.memory.slot(slot),
        };
        // SAFETY: the kernel tests each index against a frame, and a slot has one for each shot.
        unsafe { (self.keep).launch(&self.gpu, self.memory.blocks(shots), &arguments) }
    }

    fn correlate(&mut self, slot: usize, sum: Sum) -> Result<()> {
        let (states, shots) = self.adjoint.states();
        let arguments = CorrelateArguments {
            grid: self.adjoint.grid(),
            states,
            frames: self.memory.slot(slot),
            sums: Address::of(&self.memory.sums),
            sum: sum as i32,
        };
        // SAFETY: the kernel tests each index against a frame. A slot has one frame for each shot,
        // and the sums have two.
        unsafe { (self.correlate).launch(&self.gpu, self.memory.blocks(shots), &arguments) }
    }

    fn clear_sums(&mut self) -> Result<()> {
        Ok(self.gpu.stream.memset_zeros(&mut self.memory.sums)?)
    }

    fn totals(&self, shots: Range<usize>) -> Result<Vec<f64>> {
        let len = 2 * self.memory.frame_len;
        assert!(shots.end * len <= self.memory.sums.len(), "no such shots");
        let totals = self.gpu.stream.alloc_zeros::<f64>(len)?;
        let arguments = AddUpArguments {
            sums: Address::of_element(&self.memory.sums, shots.start * len),
            totals: Address::of(&totals),
            len: len as i64,
            shots: shots.len() as i32,
        };
        let blocks = [len.div_ceil(THREADS[0]), 1];
        // SAFETY: the kernel writes `len` totals, and reads that many sums of each of these shots.
        unsafe { self.add_up.launch(&self.gpu, blocks, &arguments) }?;
        Ok(self.gpu.stream.clone_dtoh(&totals)?)
    }

    fn advance_forward(
        &mut self,
        kernel: Kernel,
        steps: Range<usize>,
        frames: FrameSteps,
    ) -> Result<()> {
        if kernel != Kernel::Resident {
            return keep_between_passes(self, kernel, steps, frames);
        }
        let kept = |pass: &Range<usize>| self.memory.to_keep(frames, pass);
        self.forward.advance_with_frames(steps, kept)
    }

    fn advance_adjoint(
        &mut self,
        kernel: Kernel,
        steps: Range<usize>,
        frames: FrameSteps,
    ) -> Result<()> {
        if kernel != Kernel::Resident {
            return correlate_between_passes(self, kernel, steps, frames);
        }
        let met = |pass: &Range<usize>| self.memory.to_correlate(frames, pass);
        self.adjoint.advance_with_frames(steps, met)
    }
}

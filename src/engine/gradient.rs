//! The interface of an engine that correlates a forward wave with its adjoint.
//!
//! Both waves are stepped by ordinary wave engines. A *frame* is a copy of the forward wave's E at
//! one step, as `[E field][row][column]` with the padding of each row. The adjoint wave later meets
//! the frames in reverse order, and multiplies its own E by each of them, once before and once after
//! a step. Each product is added to a sum of its own, cell by cell.

use std::ops::Range;

use super::batch::BatchCapacity;
use super::kernel::Kernel;
use super::layout::Layout;
use super::profile::Timing;
use super::wave::WaveEngine;
use crate::base::error::Result;

/// What a gradient engine allocates room for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GradientCapacity {
    pub shots: usize,
    /// The receivers of a shot, which are the channels of its forward wave.
    pub receivers: usize,
    /// The sources of a shot, which are the channels of its adjoint wave.
    pub sources: usize,
    /// The frames that each shot keeps at once. Each has a slot.
    pub frames: usize,
}

impl GradientCapacity {
    /// The capacities of the forward engine and of the adjoint one.
    pub(super) fn of_waves(&self) -> [BatchCapacity; 2] {
        [self.receivers, self.sources].map(|channels| BatchCapacity {
            shots: self.shots,
            channels,
        })
    }
}

/// Evenly spaced steps at which a wave meets frames.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrameSteps {
    pub first: usize,
    pub interval: usize,
    pub count: usize,
}

impl FrameSteps {
    /// The numbers, from 0, of those that lie among these steps.
    pub(super) fn within(&self, steps: &Range<usize>) -> Range<usize> {
        let before = |step: usize| {
            let count = step.saturating_sub(self.first).div_ceil(self.interval);
            count.min(self.count)
        };
        before(steps.start)..before(steps.end)
    }

    /// The step of the one with this number.
    pub(super) fn step(&self, number: usize) -> usize {
        self.first + number * self.interval
    }

    /// The slot that the adjoint wave reads at the one with this number.
    pub(super) fn reversed_slot(&self, number: usize) -> usize {
        self.count - 1 - number
    }
}

/// Which of the two sums a product is added to.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sum {
    BeforeStep = 0,
    AfterStep = 1,
}

impl Layout {
    /// The values in one shot's frame, and in each of its sums.
    pub fn frame_len(&self) -> usize {
        self.physics.mode.electric_fields().len() * self.padded_cells()
    }
}

/// A batch's forward and adjoint waves, with the frames and the sums, on one device.
///
/// The caller starts both waves with the same number of shots, and keeps slots within the capacity.
pub(crate) trait GradientEngine: Send {
    fn forward(&mut self) -> &mut dyn WaveEngine;

    fn adjoint(&mut self) -> &mut dyn WaveEngine;

    /// The kernel that is expected to give a full batch's gradient soonest.
    fn fastest_kernel(&mut self) -> Kernel {
        Kernel::Blocked
    }

    /// Copies each shot's forward E, as it is now, into a slot.
    fn keep(&mut self, slot: usize) -> Result<()>;

    /// Adds the product of each shot's adjoint E, as it is now, and its frame in a slot to a sum.
    fn correlate(&mut self, slot: usize, sum: Sum) -> Result<()>;

    /// Sets every sum to zero.
    fn clear_sums(&mut self) -> Result<()>;

    /// The totals of some shots' sums: that before the steps, and then that after them.
    fn totals(&self, shots: Range<usize>) -> Result<Vec<f64>>;

    /// Takes these steps of the forward wave, and keeps a frame before each of `frames`.
    fn advance_forward(
        &mut self,
        kernel: Kernel,
        steps: Range<usize>,
        frames: FrameSteps,
    ) -> Result<()> {
        keep_between_passes(self, kernel, steps, frames)
    }

    /// Takes these steps of the adjoint wave, and correlates it round each of `frames`.
    fn advance_adjoint(
        &mut self,
        kernel: Kernel,
        steps: Range<usize>,
        frames: FrameSteps,
    ) -> Result<()> {
        correlate_between_passes(self, kernel, steps, frames)
    }
}

/// Does [`GradientEngine::advance_forward`] with any kernel, by stopping the wave for each frame.
pub(super) fn keep_between_passes(
    engine: &mut (impl GradientEngine + ?Sized),
    kernel: Kernel,
    steps: Range<usize>,
    frames: FrameSteps,
) -> Result<()> {
    let mut step = steps.start;
    for number in frames.within(&steps) {
        advance(engine.forward(), kernel, step..frames.step(number))?;
        engine.keep(number)?;
        step = frames.step(number);
    }
    advance(engine.forward(), kernel, step..steps.end)
}

/// Does [`GradientEngine::advance_adjoint`] with any kernel, by stopping the wave for each frame.
pub(super) fn correlate_between_passes(
    engine: &mut (impl GradientEngine + ?Sized),
    kernel: Kernel,
    steps: Range<usize>,
    frames: FrameSteps,
) -> Result<()> {
    let mut step = steps.start;
    for number in frames.within(&steps) {
        let due = frames.step(number);
        let slot = frames.reversed_slot(number);
        advance(engine.adjoint(), kernel, step..due)?;
        engine.correlate(slot, Sum::BeforeStep)?;
        advance(engine.adjoint(), kernel, due..due + 1)?;
        engine.correlate(slot, Sum::AfterStep)?;
        step = due + 1;
    }
    advance(engine.adjoint(), kernel, step..steps.end)
}

fn advance(wave: &mut dyn WaveEngine, kernel: Kernel, steps: Range<usize>) -> Result<()> {
    if !steps.is_empty() {
        wave.advance(kernel, steps, Timing::Off)?;
    }
    Ok(())
}

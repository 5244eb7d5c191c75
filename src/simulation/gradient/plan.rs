//! Fits a gradient into the device's memory: first with fewer shots at once, and then with
//! checkpoints.
//!
//! If not even one shot's frames fit, its time window is cut into segments. The forward wave's state
//! is saved at the start of each, and each segment is run again just before the adjoint wave needs
//! its frames.

use crate::base::error::{Error, Result};
use crate::base::host_memory::ensure_fits_host;
use crate::base::units::si_digits;
use crate::engine::{Kernel, Layout, MemoryKind};
use crate::grid::Field;
use crate::model::PlacedShots;
use crate::simulation::arrays::MOST_MODEL_CELLS;
use crate::simulation::context::Context;
use crate::simulation::memory::MemoryEstimate;

/// The most shots of a batch. A launch has a row of blocks for each, and a GPU limits those.
const MOST_SHOTS: usize = 4096;

/// How much of a gradient is on the device at once.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    /// The shots of a batch.
    pub shots: usize,
    /// The frames of a segment. It is all of a shot's frames, unless there are checkpoints.
    pub frames: usize,
}

impl Plan {
    /// The plan for firing some shots in each of `grounds` grounds, with `frames` frames each.
    pub fn new(
        context: &Context,
        shots: &PlacedShots,
        grounds: usize,
        frames: usize,
    ) -> Result<Self> {
        let backend = context.backend();
        let precision = context.precision();
        let one_wave = MemoryEstimate::of_arrays(shots, grounds, precision);
        let layout = Layout::new(shots.grid.cells, shots.physics, shots.pml(), precision);
        let is_on_host = backend.memory_kind() == MemoryKind::Host;
        let frame = (layout.frame_len() * precision.bytes()) as f64;
        let states = 2.0 * backend.state_copies(Kernel::Blocked) as f64 * one_wave.state;
        // The adjoint wave sends a current from each receiver, and records at each source.
        let adjoint_traces = shots.receivers + (Field::ALL.len() + 1) * shots.most_sources();
        let signals = (adjoint_traces * shots.samples * precision.bytes()) as f64;
        let without_frames = states + 2.0 * one_wave.per_shot + signals + 2.0 * frame;
        let tables = if is_on_host {
            one_wave.cpu_tables
        } else {
            one_wave.tables
        };
        // Each wave has tables of its own, and the totals of the two sums are in double precision.
        let fixed = 2.0 * tables + (2 * layout.frame_len() * size_of::<f64>()) as f64;

        let total = grounds * shots.count();
        let per_shot = without_frames + frames as f64 * frame;
        let budget = MemoryEstimate::lasting_budget(context, fixed + total as f64 * per_shot)?;
        let in_one_array =
            backend.largest_batch_array() as f64 / one_wave.state.max(one_wave.per_shot + signals);
        let most = (((budget - fixed) / per_shot) as usize)
            .min((in_one_array as usize).max(1))
            .min(MOST_MODEL_CELLS.div_ceil(shots.grid.cell_count()) * shots.count())
            .min(MOST_SHOTS);
        if most > 0 {
            // Batches of equal size avoid a small last one.
            let shots = total.div_ceil(total.div_ceil(most));
            return Ok(Self { shots, frames });
        }

        let checkpoints = |kept: usize| frames.div_ceil(kept) as f64 * one_wave.state;
        let needs = |kept: usize| {
            let saved = if is_on_host { checkpoints(kept) } else { 0.0 };
            fixed + without_frames + kept as f64 * frame + saved
        };
        let Some(kept) = (1..frames).rev().find(|&kept| needs(kept) <= budget) else {
            let least = (1..=frames).map(needs).fold(f64::INFINITY, f64::min);
            let [least, budget] = [least, budget].map(|bytes| si_digits(bytes, "B", 3));
            return Err(Error::Request(format!(
                "not enough memory: the gradient of one shot needs {least} even with checkpoints, \
                 but may take only {budget}, which is half of what is free or 90 % of the memory \
                 limit; use larger cells, a smaller domain or a higher limit"
            )));
        };
        ensure_fits_host(checkpoints(kept), "use larger cells or fewer steps")?;
        Ok(Self {
            shots: 1,
            frames: kept,
        })
    }
}

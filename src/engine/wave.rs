//! The interface of an engine that steps radar shots.

use std::ops::Range;

use super::batch::Batch;
use super::kernel::Kernel;
#[cfg(feature = "window")]
use super::profile::Resources;
use super::profile::{Timing, Work};
use super::trace_layout::gather_traces;
use super::viewport::Viewport;
use crate::base::error::Result;
use crate::base::precision::{Values, ValuesMut};
use crate::grid::Field;
use crate::model::ShotRecord;

/// A batch of shots that advance together on one device. Their models may differ in their ground,
/// but in all else they are like the model that the engine was made for.
///
/// The caller never passes [`Kernel::Auto`] or a kernel that the engine refuses, a step beyond the
/// time window, or a batch larger than the capacity that the engine was made with.
pub(crate) trait WaveEngine: Send {
    /// Why the engine cannot run this kernel, if it cannot. No engine refuses `blocked`.
    fn refusal(&self, kernel: Kernel) -> Option<String>;

    /// The kernel that is expected to finish a full batch soonest.
    fn fastest_kernel(&self) -> Kernel;

    /// Replaces the current batch with a new one, at rest.
    fn start(&mut self, batch: Batch) -> Result<()>;

    /// Does now whatever the kernel's first use would have to wait for, such as compiling it.
    /// Returns the number of steps that the kernel takes in one pass over the grid.
    fn prepare(&mut self, kernel: Kernel) -> Result<usize>;

    /// Takes these steps for every shot, and returns when they are done.
    fn advance(&mut self, kernel: Kernel, steps: Range<usize>, timing: Timing) -> Result<Work>;

    /// What each shot recorded during these steps.
    fn records(&self, steps: Range<usize>) -> Result<Vec<ShotRecord>>;

    /// Learns that [`Self::records`] will be asked for the batch's whole time window.
    fn expect_records(&mut self) {}

    /// Writes what every shot recorded of one field in the first `steps` steps into `traces`, as
    /// `[shot][channel][step]`.
    fn copy_traces(&self, field: Field, steps: usize, traces: ValuesMut) -> Result<()> {
        let records = self.records(0..steps)?;
        match traces {
            ValuesMut::Single(traces) => gather_traces(&records, field, traces),
            ValuesMut::Double(traces) => gather_traces(&records, field, traces),
        }
        Ok(())
    }

    /// Copies a shot's whole state to the host, in the order of its `Layout`.
    fn save(&self, shot: usize) -> Result<Values>;

    /// Replaces a shot's state with one that [`Self::save`] returned.
    fn load(&mut self, shot: usize, state: &Values) -> Result<()>;

    /// Copies a shot's three field arrays to the host, each row by row from the bottom.
    fn fields(&self, shot: usize) -> Result<[Values; 3]>;

    /// Reduces a field of the first shot to pixels, row by row from the bottom. Each pixel is the
    /// value of largest magnitude in its block of cells, so that a thin wavefront stays visible.
    fn view(&self, field: Field, viewport: Viewport) -> Result<Vec<f32>>;

    /// The registers and shared memory of each of the kernel's passes, on a device that has them.
    #[cfg(feature = "window")]
    fn resources(&mut self, _kernel: Kernel) -> Result<Vec<Resources>> {
        Ok(Vec::new())
    }
}

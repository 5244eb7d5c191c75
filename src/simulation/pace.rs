//! Chooses how many steps each call to an engine takes, so that its caller can show progress and
//! stop it.

use std::time::Duration;

use crate::engine::Kernel;

/// How long a device works between reports. It is long enough that waiting for the device costs
/// nothing, and short enough for a progress bar.
pub(super) const SLICE: Duration = Duration::from_millis(100);
/// Calls are sized in whole passes. If a pass is longer than this, they are sized in this many
/// steps instead, so that a call on a slow GPU can still be brief.
const LONGEST_UNIT: usize = 24;
/// The most passes that one call to the engine takes.
const MOST_PASSES_PER_CALL: usize = 1024;

/// The steps for each call to an engine. They are adjusted so that a few calls fill a slice of time.
pub(super) struct Pace {
    /// The steps are a multiple of this.
    unit: usize,
    steps: usize,
}

impl Pace {
    /// The pace for a kernel that takes `depth` steps in one pass.
    pub fn new(depth: usize) -> Self {
        let unit = depth.min(LONGEST_UNIT);
        Self {
            unit,
            steps: 2 * unit,
        }
    }

    /// The steps for the next call.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Learns how long a call of so many steps took.
    pub fn adjust(&mut self, kernel: Kernel, steps: usize, took: Duration, slice: Duration) {
        if took < slice / 4 && steps == self.steps {
            // Where cells are skipped, later steps can cost far more than the first ones. But the
            // steps of `resident` all cost the same, and each call reloads its state.
            let growth = match kernel {
                Kernel::Resident => (slice / 2).div_duration_f64(took) as usize,
                _ => 2,
            };
            let most = MOST_PASSES_PER_CALL * self.unit;
            self.steps = steps.saturating_mul(growth).min(most);
        } else if took > slice {
            self.steps = (self.steps / 2).next_multiple_of(self.unit).max(self.unit);
        }
    }
}

//! Estimates how long the GPU kernel `blocked` takes, for `auto` to weigh against `resident`.

use super::layout::Layout;
use super::media_storage::MediaStorage;

/// Roughly the fraction of a shot's cell updates that are not skipped. The longer a wave takes to
/// cross the grid, the smaller it is.
pub(super) fn updated_fraction([columns, rows]: [usize; 2], steps: usize) -> f64 {
    1.0 / (1.0 + 1.5 * (columns + rows) as f64 / steps as f64)
}

/// Roughly the clock cycles that `blocked` takes for one step of a batch of `shots` shots from
/// rest, with a time window of `steps` steps. The constants were fitted to surveys on an H100.
pub(super) fn blocked_cycles_per_step(
    layout: &Layout,
    storage: MediaStorage,
    shots: usize,
    steps: usize,
    multiprocessors: usize,
) -> f64 {
    /// However small the batch, a pass waits for its slowest tile.
    const FEWEST_CYCLES: f64 = 6000.0;
    /// The bytes of state that a multiprocessor takes through a step in one cycle, on a huge grid.
    const BYTES_PER_CYCLE: f64 = 53.0;
    /// The side of a square grid on which the PML and the halos halve that rate.
    const HALF_RATE_SIDE: f64 = 900.0;

    let [columns, rows] = layout.cells.map(|cells| cells as f64);
    let updated = updated_fraction(layout.cells, steps);
    let side = 2.0 * columns * rows / (columns + rows);
    let rate = multiprocessors as f64 * BYTES_PER_CYCLE / (1.0 + HALF_RATE_SIDE / side);
    let cell_bytes = storage.carried_bytes(layout) as f64;
    FEWEST_CYCLES.max(shots as f64 * columns * rows * updated * cell_bytes / rate)
}

//! Tests of how `resident` divides a shot among blocks and threads. They need no GPU.

use std::collections::HashMap;

use ndarray::Array2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::blocked_cost::blocked_cycles_per_step;
use super::layout::Layout;
use super::media_storage::MediaStorage;
use super::partition::{Chip, Partition, WARP};
use super::patches::{Duty, Patch, PatchTable};
use super::tiles::Features;
use crate::base::precision::Precision;
use crate::grid::Mode;
use crate::model::{Physics, PmlExtent};

const H100: Chip = Chip {
    multiprocessors: 132,
    shared_bytes: 228 << 10,
};

/// A grid with a PML of these thicknesses at the low and the high end of each axis.
struct Case {
    layout: Layout,
    pml: [PmlExtent; 2],
}

impl Case {
    fn new(cells: [usize; 2], thickness: [[usize; 2]; 2], mode: Mode, poles: usize) -> Self {
        let pml = [0, 1].map(|axis| {
            let [low, high] = thickness[axis].map(|side| side.min((cells[axis] - 1) / 2));
            PmlExtent {
                low: low + usize::from(low > 0),
                high: cells[axis] - high,
            }
        });
        let physics = Physics {
            mode,
            magnetic: false,
            poles,
            pole_parts: 1,
        };
        let layout = Layout::new(cells, physics, pml, Precision::Single);
        Self { layout, pml }
    }

    fn plain(cells: [usize; 2]) -> Self {
        Self::new(cells, [[10; 2]; 2], Mode::Tm, 0)
    }

    fn partition(&self, chip: Chip, shots: usize) -> Result<Partition, String> {
        Partition::quickest(&self.layout, self.pml, chip, shots)
    }
}

/// The columns and rows of a patch, as kernels/patch.cuh has them.
fn size(patch: &Patch, partition: &Partition) -> [i32; 2] {
    let halve = |cells: usize, feature| match patch.features.has(feature) {
        true => cells.div_ceil(2) as i32,
        false => cells as i32,
    };
    [
        halve(4, Features::PML_U),
        halve(partition.shape.rows, Features::PML_V),
    ]
}

/// The cells of a patch that lie on the grid.
fn cells_of(patch: &Patch, partition: &Partition, grid: [usize; 2]) -> Vec<[usize; 2]> {
    let [columns, rows] = [0, 1].map(|axis| {
        let first = patch.first_cell[axis];
        first.max(0)..(first + size(patch, partition)[axis]).min(grid[axis] as i32)
    });
    let row = |j| columns.clone().map(move |i| [i as usize, j as usize]);
    rows.flat_map(row).collect()
}

/// Checks that a block holds a whole halo round what it owns, and that each thread's neighbours lie
/// next to it.
fn check_block(block: &[Patch], partition: &Partition, case: &Case) {
    let grid = case.layout.cells;
    let held = || block.iter().filter(|patch| patch.first_cell[0] >= 0);
    let owned = || held().filter(|patch| patch.duty != Duty::Receive);
    for axis in 0..2 {
        let start = |patch: &Patch| patch.first_cell[axis];
        let end = |patch: &Patch| start(patch) + size(patch, partition)[axis];
        let halo = partition.halo as i32;
        let lowest = (owned().map(start).min().unwrap() - halo).max(0);
        let highest = (owned().map(end).max().unwrap() + halo).min(grid[axis] as i32);
        assert!(held().any(|patch| start(patch) <= lowest));
        assert!(held().any(|patch| end(patch) >= highest));

        for (thread, patch) in block
            .iter()
            .enumerate()
            .filter(|(_, patch)| patch.first_cell[0] >= 0)
        {
            let mut beyond = patch.first_cell;
            beyond[axis] = end(patch);
            let next = block.iter().position(|other| other.first_cell == beyond);
            assert_eq!(
                patch.neighbours[0][axis] as usize,
                next.unwrap_or(block.len())
            );
            if let Some(next) = next {
                assert_eq!(block[next].neighbours[1][axis] as usize, thread);
            }
        }
    }
    for warp in block.chunks(WARP) {
        assert!(warp.iter().all(|patch| patch.features == warp[0].features));
    }
}

fn check_table(case: &Case, partition: &Partition) {
    let grid = case.layout.cells;
    let table = PatchTable::new(partition);
    assert_eq!(table.patches.len(), partition.blocks() * partition.threads);
    let mut owners = Array2::<u8>::zeros(grid);
    let mut senders = HashMap::new();
    for (index, patch) in table.patches.iter().enumerate() {
        for [i, j] in cells_of(patch, partition, grid) {
            owners[[i, j]] += u8::from(patch.duty != Duty::Receive);
            assert!(patch.features.has(Features::PML_U) || !case.pml[0].holds(i));
            assert!(patch.features.has(Features::PML_V) || !case.pml[1].holds(j));
        }
        assert_eq!(patch.first_cell[0] % size(patch, partition)[0], 0);
        if patch.duty == Duty::Send {
            assert!((patch.mailbox as usize) < table.mailboxes);
            assert!(senders.insert(patch.mailbox, index).is_none());
        }
    }
    assert!(owners.iter().all(|&count| count == 1));

    // A block waits only for the eight round it, so its halo must come from those.
    let across = partition.spans[0].len();
    let block_of = |index: usize| {
        [
            index / partition.threads % across,
            index / partition.threads / across,
        ]
    };
    for (index, patch) in table.patches.iter().enumerate() {
        if patch.duty == Duty::Receive {
            let sender = senders[&patch.mailbox];
            assert_eq!(table.patches[sender].first_cell, patch.first_cell);
            assert!((0..2).all(|axis| block_of(index)[axis].abs_diff(block_of(sender)[axis]) <= 1));
        }
    }
    for block in table.patches.chunks(partition.threads) {
        check_block(block, partition, case);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_cell_has_one_owner_and_every_halo_patch_a_sender_next_door(
        cells in [2..330usize, 2..200usize],
        thickness in [[0..24usize, 0..24usize], [0..24usize, 0..24usize]],
        (mode, poles) in prop::sample::select(&[(Mode::Tm, 0), (Mode::Te, 0), (Mode::Tm, 2), (Mode::Te, 2)][..]),
        multiprocessors in 48..140usize,
        shots in prop::sample::select(&[1, 3, 200][..]),
    ) {
        let case = Case::new(cells, thickness, mode, poles);
        let partition = case.partition(Chip { multiprocessors, ..H100 }, shots).unwrap();
        let together = (partition.shots_at_once * partition.blocks()).div_ceil(multiprocessors);
        prop_assert!(together * partition.threads <= partition.thread_limit);
        check_table(&case, &partition);
    }
}

#[test]
fn an_h100_holds_a_million_cells_and_says_why_it_cannot_hold_more() {
    let square = Case::plain([1024, 1024]);
    check_table(&square, &square.partition(H100, 1).unwrap());
    assert!(Case::plain([1130, 1130]).partition(H100, 1).is_ok());
    let reason = Case::plain([2000, 1000]).partition(H100, 1).unwrap_err();
    assert!(
        reason.contains("2000 × 1000 cells does not fit"),
        "{reason}"
    );
    let heavy = Case::new([100, 100], [[10; 2]; 2], Mode::Te, 3);
    assert!(heavy.partition(H100, 1).unwrap_err().contains("poles"));
}

#[test]
fn the_estimates_favour_resident_for_small_grids_single_shots_and_dense_ground() {
    let indexed = MediaStorage::Indexed { id_bytes: 1 };
    for (cells, storage, steps, shots, favours_resident) in [
        ([300, 150], indexed, 1273, 200, true),
        ([500, 210], indexed, 1591, 154, true),
        ([1600, 600], indexed, 4241, 1, true),
        ([1600, 600], indexed, 4241, 120, false),
        ([1600, 600], MediaStorage::Dense, 4241, 16, true),
    ] {
        let case = Case::plain(cells);
        let resident = case.partition(H100, shots).unwrap().cycles_per_step;
        let blocked =
            blocked_cycles_per_step(&case.layout, storage, shots, steps, H100.multiprocessors);
        assert_eq!(
            resident < blocked,
            favours_resident,
            "{cells:?}, {shots} shots"
        );
    }
}

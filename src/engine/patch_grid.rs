//! Divides the grid into the patches of the GPU kernel `resident`, and each axis into spans of
//! patches. kernels/patch.cuh explains the patches.

use std::ops::Range;

use super::layout::Layout;
use crate::model::PmlExtent;

/// The columns of a patch outside the PML, which make one 16-byte access in single precision.
const PATCH_COLUMNS: usize = 4;
/// The registers of a thread that may hold its cells and their coefficients.
const CELL_REGISTERS: usize = 88;
/// The blocks at the ends of an axis hold the PML, whose partly filled warps waste threads. So they
/// are also tried with this many fewer patches.
const END_DISCOUNTS: [usize; 3] = [0, 1, 2];

/// The size of a patch outside the PML.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PatchShape {
    pub rows: usize,
    /// The bytes of shared memory from one thread's edges to the next thread's.
    pub edges_stride: usize,
}

impl PatchShape {
    /// The tallest patch that fits a thread's registers. It is `None` if not even one row does.
    pub fn of(layout: &Layout) -> Option<Self> {
        let value_bytes = layout.precision.bytes();
        let values = layout.physics.planes() + 2 * layout.physics.varying_planes().count();
        let row_registers = PATCH_COLUMNS * values * value_bytes / 4;
        let rows = (CELL_REGISTERS / row_registers).min(4);
        (rows > 0).then_some(Self {
            rows,
            // There are four edges of four values, and one more word makes the number of words odd.
            edges_stride: 16 * value_bytes + 16,
        })
    }

    pub fn cells(self) -> usize {
        PATCH_COLUMNS * self.rows
    }

    /// The patches along each axis of a grid, whose PML lies at `pml`.
    pub fn axes(self, cells: [usize; 2], pml: [PmlExtent; 2]) -> [PatchAxis; 2] {
        // A wide patch must start on a multiple of its width, so that its loads are aligned.
        let first_wide = pml[0].low.next_multiple_of(PATCH_COLUMNS);
        let pml_u = PmlExtent {
            low: first_wide,
            ..pml[0]
        };
        [
            PatchAxis::new(cells[0], pml_u, PATCH_COLUMNS),
            PatchAxis::new(cells[1], pml[1], self.rows),
        ]
    }
}

/// One axis of the grid, in patches. Those that have any cell in the PML are half as long.
#[derive(Clone, Copy, Debug)]
pub(super) struct PatchAxis {
    /// The cells of a patch outside the PML.
    long: usize,
    patches: usize,
    /// Which patches are short.
    pub pml: PmlExtent,
}

/// One block's part of one axis, in patches.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub owned: Range<usize>,
    /// The same with the halo.
    pub held: Range<usize>,
}

/// One axis, cut into spans.
#[derive(Default)]
pub(super) struct AxisCut {
    pub spans: Vec<Span>,
    /// The long and the short patches that a span holds. Each such pair is listed only once.
    pub sizes: Vec<[usize; 2]>,
}

impl PatchAxis {
    fn new(cells: usize, pml: PmlExtent, long: usize) -> Self {
        let short = long.div_ceil(2);
        let low = pml.low.min(cells).div_ceil(short);
        let long_patches = if pml.high < cells {
            pml.high.saturating_sub(low * short) / long
        } else {
            cells.saturating_sub(low * short).div_ceil(long)
        };
        let high = low + long_patches;
        let cells_left = cells.saturating_sub(low * short + long_patches * long);
        Self {
            long,
            patches: high + cells_left.div_ceil(short),
            pml: PmlExtent { low, high },
        }
    }

    pub fn patches(self) -> usize {
        self.patches
    }

    /// The index of a patch's first cell.
    pub fn first_cell(self, patch: usize) -> usize {
        let short_patches = self.pml.before(patch);
        short_patches * self.long.div_ceil(2) + (patch - short_patches) * self.long
    }

    /// Every cut with a halo of `halo` cells into at most `most_blocks` blocks, from the fewest
    /// blocks to the most.
    pub fn cuts(self, most_blocks: usize, halo: usize) -> Vec<AxisCut> {
        let most_blocks = most_blocks.min(self.patches * self.long / halo).max(1);
        let mut cuts = Vec::new();
        for blocks in 1..=most_blocks {
            for discount in END_DISCOUNTS {
                // The blocks at the ends have a halo on one side only, so they can own more.
                let end_bonus = halo.div_ceil(self.long) as f64 - discount as f64;
                let share = |blocks: usize| (self.patches as f64 - 2.0 * end_bonus) / blocks as f64;
                // One more block is of use only if it makes the largest one smaller.
                if blocks == 1 || share(blocks).ceil() < share(blocks - 1).ceil() {
                    cuts.extend(self.cut(blocks, halo, end_bonus, share(blocks)));
                }
            }
        }
        cuts
    }

    /// Cuts the axis so that each of `blocks` blocks owns about `share` patches, and `end_bonus`
    /// more at each end. It is `None` if a halo would reach beyond the next block.
    fn cut(self, blocks: usize, halo: usize, end_bonus: f64, share: f64) -> Option<AxisCut> {
        let start = |block: usize| match block {
            0 => 0,
            _ if block == blocks => self.patches,
            _ => ((end_bonus + share * block as f64).round() as usize).min(self.patches),
        };
        let cells = |patches: &Range<usize>| {
            self.first_cell(patches.end)
                .saturating_sub(self.first_cell(patches.start))
        };
        let mut cut = AxisCut::default();
        for owned in (0..blocks).map(|block| start(block)..start(block + 1)) {
            if blocks > 1 && cells(&owned) < halo {
                return None;
            }
            let mut held = owned.clone();
            while held.start > 0 && cells(&(held.start..owned.start)) < halo {
                held.start -= 1;
            }
            while held.end < self.patches && cells(&(owned.end..held.end)) < halo {
                held.end += 1;
            }
            let short = self.pml.before(held.end) - self.pml.before(held.start);
            let size = [held.len() - short, short];
            if !cut.sizes.contains(&size) {
                cut.sizes.push(size);
            }
            cut.spans.push(Span { owned, held });
        }
        Some(cut)
    }
}

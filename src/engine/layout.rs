//! How one shot's state lies in memory, on every device and for every kernel.
//!
//! The rows of the grid follow one another from the bottom. Each row holds, in this order:
//!
//! 1. the three fields and then the pole planes, each `pitch` values long;
//! 2. the memory of the left and right PML, for the H half-step and then for the E half-step;
//! 3. if the row lies in the bottom or top PML, that PML's memory for the two half-steps, each
//!    `pitch` values long.

use crate::base::precision::{Precision, Real, Values};
use crate::grid::Field;
use crate::model::{Model, Physics, PmlExtent};

/// Every part of a row starts on a multiple of this many values, which is one cache line of f32.
pub(super) const BLOCK: usize = 16;

/// The sizes and offsets of one shot's state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    /// The columns and rows of the grid.
    pub cells: [usize; 2],
    pub physics: Physics,
    pub precision: Precision,
    /// The columns, rounded up to whole blocks.
    pub pitch: usize,
    /// The columns and the rows that have PML memory. The columns are widened to whole blocks.
    pub(super) margins: [PmlExtent; 2],
}

impl Layout {
    pub fn new(
        cells: [usize; 2],
        physics: Physics,
        pml: [PmlExtent; 2],
        precision: Precision,
    ) -> Self {
        let [pml_u, pml_v] = pml;
        let pitch = cells[0].next_multiple_of(BLOCK);
        let low = pml_u.low.next_multiple_of(BLOCK);
        let has_right_pml = pml_u.high < cells[0];
        let high = if has_right_pml {
            (pml_u.high / BLOCK * BLOCK).max(low)
        } else {
            pitch
        };
        Self {
            cells,
            physics,
            precision,
            pitch,
            margins: [PmlExtent { low, high }, pml_v],
        }
    }

    /// The layout of a shot in this model.
    pub fn of(model: &Model, precision: Precision) -> Self {
        let pml = model.pml.each_ref().map(|pml| pml.extent);
        Self::new(model.grid.cells, model.media.physics, pml, precision)
    }

    /// The cells of the grid, with the padding at the end of each row.
    pub fn padded_cells(&self) -> usize {
        self.pitch * self.cells[1]
    }

    /// The values of left and right PML memory that a row has for one half-step.
    pub(super) fn memory_u_len(&self) -> usize {
        self.margins[0].before(self.pitch)
    }

    /// The values in a row that lies in neither the bottom nor the top PML.
    pub(super) fn row_len(&self) -> usize {
        self.physics.planes() * self.pitch + 2 * self.memory_u_len()
    }

    /// The index of a row's first value.
    pub(super) fn row_start(&self, row: usize) -> usize {
        row * self.row_len() + 2 * self.margins[1].before(row) * self.pitch
    }

    /// The index of one element of a field.
    pub fn index(&self, field: Field, [column, row]: [usize; 2]) -> usize {
        self.row_start(row) + field as usize * self.pitch + column
    }

    /// The number of values in one shot's state.
    pub fn len(&self) -> usize {
        self.row_start(self.cells[1])
    }

    /// The size of one shot's state.
    pub fn bytes(&self) -> usize {
        self.len() * self.precision.bytes()
    }

    /// The number of PML memory values in one shot's state.
    pub(super) fn pml_values(&self) -> usize {
        self.len() - self.physics.planes() * self.padded_cells()
    }

    /// Picks the three field arrays out of a state, each row by row from the bottom.
    pub(super) fn fields<T: Real>(&self, state: &[T]) -> [Values; 3] {
        let [columns, rows] = self.cells;
        Field::ALL.map(|field| {
            let starts = (0..rows).map(|row| self.index(field, [0, row]));
            Values::gather(state, starts.map(|start| start..start + columns))
        })
    }
}

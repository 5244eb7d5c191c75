//! Ground that is given as a permittivity and a conductivity for each cell.

use std::sync::Arc;

use rayon::prelude::*;

use super::material::{METAL_CONDUCTIVITY, Material, Pole};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::precision::Values;

/// One property of every cell of a [`Ground`].
///
/// It is made from one number for all the cells, or from a vector or a slice of `f32` or `f64` that
/// holds them row by row from the bottom. Clones share the numbers.
#[derive(Clone, Debug)]
pub struct CellValues(Storage);

#[derive(Clone, Debug)]
enum Storage {
    Uniform(f64),
    PerCell(Arc<Values>),
}

impl From<f64> for CellValues {
    fn from(value: f64) -> Self {
        Self(Storage::Uniform(value))
    }
}

impl From<Vec<f32>> for CellValues {
    fn from(values: Vec<f32>) -> Self {
        Self(Storage::PerCell(Arc::new(Values::Single(values))))
    }
}

impl From<Vec<f64>> for CellValues {
    fn from(values: Vec<f64>) -> Self {
        Self(Storage::PerCell(Arc::new(Values::Double(values))))
    }
}

impl From<&[f32]> for CellValues {
    fn from(values: &[f32]) -> Self {
        values.to_vec().into()
    }
}

impl From<&[f64]> for CellValues {
    fn from(values: &[f64]) -> Self {
        values.to_vec().into()
    }
}

impl CellValues {
    #[inline]
    fn get(&self, index: usize) -> f64 {
        match &self.0 {
            Storage::Uniform(value) => *value,
            Storage::PerCell(values) => values.get(index),
        }
    }

    fn ensure_len(&self, name: &str, [columns, rows]: [usize; 2]) -> Result<()> {
        match &self.0 {
            Storage::PerCell(values) if values.len() != columns * rows => {
                Err(Error::Request(format!(
                    "`{name}` has {} values, but {columns} × {rows} cells need {}",
                    values.len(),
                    columns * rows
                )))
            }
            _ => Ok(()),
        }
    }
}

/// A relative permittivity and a conductivity for each cell of a grid, with any number of distinct
/// values. Columns count from the left and rows from the bottom.
///
/// [`Context::simulate`](crate::Context::simulate) runs shots in it.
#[derive(Clone, Debug)]
pub struct Ground {
    cells: [usize; 2],
    permittivity: CellValues,
    conductivity: CellValues,
    /// The strength of each cell, and the relaxation time in seconds, of each Debye pole.
    poles: Vec<(CellValues, f64)>,
    /// The highest permittivity of any cell that is not metal.
    highest_permittivity: f64,
}

impl Ground {
    /// The ground of `cells` columns and rows. The permittivity is relative, and at least 1. The
    /// conductivity is in S/m, and an infinite one is metal.
    pub fn new(
        cells: [usize; 2],
        permittivity: impl Into<CellValues>,
        conductivity: impl Into<CellValues>,
    ) -> Result<Self> {
        let [columns, rows] = cells;
        let fits = |count| (1..=limits::CELLS_PER_AXIS).contains(&count);
        if !fits(columns) || !fits(rows) || columns * rows > limits::CELLS {
            return Err(Error::Request(format!(
                "`permittivity` and `conductivity` have {columns} × {rows} cells, but there must \
                 be from 1 to {} along each axis, and at most {} in all",
                limits::CELLS_PER_AXIS,
                limits::CELLS
            )));
        }
        let mut ground = Self {
            cells,
            permittivity: permittivity.into(),
            conductivity: conductivity.into(),
            poles: Vec::new(),
            highest_permittivity: 1.0,
        };
        ground.permittivity.ensure_len("permittivity", cells)?;
        ground.conductivity.ensure_len("conductivity", cells)?;
        let rows_per_task = CELLS_PER_TASK.div_ceil(columns);
        let rows = (0..rows).into_par_iter().with_min_len(rows_per_task);
        let checked: Vec<Result<f64>> = rows.map(|row| ground.check_row(row)).collect();
        for highest in checked {
            ground.highest_permittivity = ground.highest_permittivity.max(highest?);
        }
        Ok(ground)
    }

    /// Adds a Debye pole, which adds Δε / (1 + jωτ) to the permittivity. `strength` is Δε, and
    /// `relaxation_time` is τ in seconds. The ground's own permittivity is then that at infinite
    /// frequency.
    pub fn with_debye_pole(
        mut self,
        strength: impl Into<CellValues>,
        relaxation_time: f64,
    ) -> Result<Self> {
        let strength = strength.into();
        strength.ensure_len("debye", self.cells)?;
        let mut strengths = (0..self.cells[0] * self.cells[1]).map(|index| strength.get(index));
        let problem = if self.poles.len() == limits::POLES {
            format!("more than the limit of {} poles", limits::POLES)
        } else if !(1e-15..=1.0).contains(&relaxation_time) {
            format!("a relaxation time of {relaxation_time}, but it must be from 1e-15 to 1 s")
        } else if let Some(value) = strengths.find(|value| !(0.0..f64::INFINITY).contains(value)) {
            format!("a strength of {value}, but it must be finite, and zero or more")
        } else {
            self.poles.push((strength, relaxation_time));
            return Ok(self);
        };
        Err(Error::Request(format!("`debye` has {problem}")))
    }

    /// The same ground with other values in its cells. It keeps its poles.
    pub(crate) fn with_values(
        &self,
        permittivity: Vec<f64>,
        conductivity: Vec<f64>,
    ) -> Result<Self> {
        Ok(Self {
            poles: self.poles.clone(),
            ..Self::new(self.cells, permittivity, conductivity)?
        })
    }

    /// The relaxation time of each Debye pole, in seconds.
    pub(crate) fn relaxation_times(&self) -> impl ExactSizeIterator<Item = f64> {
        self.poles.iter().map(|&(_, time)| time)
    }

    /// One cell as a material, with its poles.
    pub(crate) fn material(&self, cell: [usize; 2]) -> Material {
        let pole = |(pole, relaxation_time)| Pole::Debye {
            strength: self.pole_strength(pole, cell),
            relaxation_time,
        };
        Material {
            permittivity: self.permittivity(cell),
            conductivity: self.conductivity(cell),
            poles: self.relaxation_times().enumerate().map(pole).collect(),
            ..Material::new("")
        }
    }

    /// The strength of one of the poles in a cell.
    pub(crate) fn pole_strength(&self, pole: usize, cell: [usize; 2]) -> f64 {
        self.poles[pole].0.get(self.index(cell))
    }

    /// The number of columns and the number of rows.
    pub fn cells(&self) -> [usize; 2] {
        self.cells
    }

    /// The relative permittivity of the cell in this column and row. It panics outside the ground.
    #[inline]
    pub fn permittivity(&self, cell: [usize; 2]) -> f64 {
        self.permittivity.get(self.index(cell))
    }

    /// The conductivity of the cell in this column and row, in S/m. It panics outside the ground.
    #[inline]
    pub fn conductivity(&self, cell: [usize; 2]) -> f64 {
        self.conductivity.get(self.index(cell))
    }

    /// The highest permittivity of any cell that a wave can enter.
    pub(crate) fn highest_permittivity(&self) -> f64 {
        self.highest_permittivity
    }

    #[inline]
    fn index(&self, [column, row]: [usize; 2]) -> usize {
        let [columns, rows] = self.cells;
        assert!(column < columns && row < rows, "no such cell");
        row * columns + column
    }

    /// Refuses a row that has an impossible value. Otherwise it gives the highest permittivity of
    /// the row's cells that are not metal.
    fn check_row(&self, row: usize) -> Result<f64> {
        let mut highest: f64 = 1.0;
        for column in 0..self.cells[0] {
            let refusal = |name: &str, value: f64, rule: &str| {
                Err(Error::Request(format!(
                    "`{name}` is {value} in row {row}, column {column}, but must be {rule}"
                )))
            };
            let permittivity = self.permittivity([column, row]);
            let conductivity = self.conductivity([column, row]);
            if !(1.0..f64::INFINITY).contains(&permittivity) {
                let rule = "finite and at least 1, since it is relative to that of vacuum";
                return refusal("permittivity", permittivity, rule);
            }
            if !(0.0..=f64::INFINITY).contains(&conductivity) {
                let rule = "zero or more, or infinite for metal";
                return refusal("conductivity", conductivity, rule);
            }
            if conductivity < METAL_CONDUCTIVITY && permittivity > highest {
                highest = permittivity;
            }
        }
        Ok(highest)
    }
}

/// Work on fewer cells than this is not worth handing to another thread.
pub(crate) const CELLS_PER_TASK: usize = 16_384;

//! What an inversion may change: the logarithms of each free cell's permittivity and conductivity.

use std::f64::consts::TAU;

use super::options::InversionOptions;
use super::start::Start;
use crate::base::error::{Error, Result};
use crate::base::units::{EPSILON_0, LIGHT_SPEED, significant};
use crate::grid::Grid;
use crate::scene::Ground;

/// The conductivity has the one of this loss tangent added before its logarithm is taken, so that it
/// can start from zero.
const LEAST_LOSS_TANGENT: f64 = 0.01;

/// Two values for each cell, row by row from the bottom: first those for the permittivity, and then
/// those for the conductivity.
pub(super) type Logarithms = Vec<f64>;

pub(super) struct Unknowns {
    pub grid: Grid,
    /// Whether each cell has unknowns of its own. The PML and metal never do.
    pub is_free: Vec<bool>,
    pub start: Logarithms,
    /// It is 0 if the conductivity is held fixed.
    pub conductivity_scale: f64,
    ground: Ground,
    /// For each cell, the index of the one whose change it takes. That is its own, except in the PML,
    /// which follows the nearest cell outside it. Otherwise the PML's inner face would reflect.
    leaders: Vec<usize>,
    /// For each property, what is added to it before its logarithm is taken.
    offsets: [f64; 2],
    bounds: [[f64; 2]; 2],
}

impl Unknowns {
    /// `frequency` is the centre frequency of the data, in hertz.
    pub fn new(start: &Start, options: &InversionOptions, frequency: f64) -> Result<Self> {
        let grid = start.scene.grid();
        let ground = start.ground.clone();
        let pml = start.scene.pml.cells;
        let nearest_inner = |cell: [usize; 2]| {
            [0, 1].map(|axis| cell[axis].clamp(pml[axis][0], grid.cells[axis] - pml[axis][1] - 1))
        };
        let may_change = |cell: [usize; 2]| {
            let material = ground.material(cell);
            let is_air =
                material.refractive_index(frequency) == 1.0 && material.conductivity == 0.0;
            !(material.is_metal() || (is_air && options.fix_air))
        };
        let is_free = |cell| nearest_inner(cell) == cell && may_change(cell);
        let leader = |cell| {
            let [column, row] = if may_change(cell) {
                nearest_inner(cell)
            } else {
                cell
            };
            row * grid.cells[0] + column
        };
        let permittivity = (LIGHT_SPEED / start.velocity).powi(2);
        let mut unknowns = Self {
            grid,
            is_free: cells(&grid).map(is_free).collect(),
            leaders: cells(&grid).map(leader).collect(),
            start: Vec::new(),
            conductivity_scale: options.conductivity_scale,
            offsets: [
                0.0,
                LEAST_LOSS_TANGENT * TAU * frequency * EPSILON_0 * permittivity,
            ],
            bounds: [options.permittivity_bounds, options.conductivity_bounds],
            ground,
        };
        if !unknowns.is_free.contains(&true) {
            return Err(Error::Request(
                "the start has no ground to change: outside the PML it is all air or metal"
                    .to_owned(),
            ));
        }
        for property in 0..2 {
            for (cell, &is_free) in cells(&grid).zip(&unknowns.is_free) {
                let value = unknowns.start_value(property, cell);
                if is_free {
                    unknowns.ensure_within_bounds(property, value)?;
                }
                let logarithm = (value + unknowns.offsets[property]).ln();
                unknowns.start.push(if is_free { logarithm } else { 0.0 });
            }
        }
        Ok(unknowns)
    }

    fn start_value(&self, property: usize, cell: [usize; 2]) -> f64 {
        match property {
            0 => self.ground.permittivity(cell),
            _ => self.ground.conductivity(cell),
        }
    }

    fn ensure_within_bounds(&self, property: usize, value: f64) -> Result<()> {
        let [least, most] = self.bounds[property];
        if (least..=most).contains(&value) {
            return Ok(());
        }
        let name = ["permittivity", "conductivity"][property];
        Err(Error::Request(format!(
            "the start has a {name} of {}, which is outside the {name} bounds of {least} to {most}",
            significant(value, 3)
        )))
    }

    /// The ground that some logarithms stand for. A value that has not moved is exactly the start's.
    pub fn ground(&self, logarithms: &Logarithms) -> Result<Ground> {
        let count = self.is_free.len();
        let [permittivity, conductivity] = [0, 1].map(|property| {
            let [least, most] = self.bounds[property];
            let offset = self.offsets[property];
            let value = |(cell, &leader): (_, &usize)| {
                let index = property * count + leader;
                let start = self.start_value(property, cell);
                match logarithms[index] - self.start[index] {
                    0.0 => start,
                    change => ((start + offset) * change.exp() - offset).clamp(least, most),
                }
            };
            cells(&self.grid).zip(&self.leaders).map(value).collect()
        });
        self.ground.with_values(permittivity, conductivity)
    }

    /// Brings the logarithms that lie beyond their bounds back to them, where they have a gradient
    /// again. Their ground stays the same.
    pub fn clamp(&self, logarithms: &mut Logarithms) {
        for (property, values) in logarithms.chunks_mut(self.is_free.len()).enumerate() {
            let [least, most] =
                self.bounds[property].map(|end| (end + self.offsets[property]).ln());
            for (value, _) in values.iter_mut().zip(&self.is_free).filter(|cell| *cell.1) {
                *value = value.clamp(least, most);
            }
        }
    }

    /// The share of the free cells whose permittivity has moved to one of its bounds.
    pub fn share_on_bounds(&self, ground: &Ground) -> f64 {
        let free = cells(&self.grid).zip(&self.is_free).filter(|cell| *cell.1);
        let (mut bounded, mut count) = (0.0, 0.0);
        for (cell, _) in free {
            let value = ground.permittivity(cell);
            if value != self.start_value(0, cell) && self.bounds[0].contains(&value) {
                bounded += 1.0;
            }
            count += 1.0;
        }
        bounded / count
    }

    /// Takes gradients with respect to the two properties to those with respect to their logarithms.
    /// A value that is beyond its bounds has no effect, and so no gradient.
    pub fn chain(&self, logarithms: &Logarithms, mut all: Vec<f64>) -> Logarithms {
        /// A start on a bound may lie this fraction beyond it after a trip through its logarithm.
        const ROUNDING: f64 = 1e-12;
        let count = self.is_free.len();
        for (index, (gradient, &logarithm)) in all.iter_mut().zip(logarithms).enumerate() {
            let property = index / count;
            let [least, most] = self.bounds[property];
            let slope = logarithm.exp();
            let value = slope - self.offsets[property];
            let has_effect = (least - ROUNDING * slope..=most + ROUNDING * slope).contains(&value);
            *gradient *= if has_effect && self.is_free[index % count] {
                slope
            } else {
                0.0
            };
        }
        all
    }
}

/// Every cell of a grid, row by row from the bottom.
fn cells(grid: &Grid) -> impl Iterator<Item = [usize; 2]> + use<> {
    let [columns, rows] = grid.cells;
    (0..rows).flat_map(move |row| (0..columns).map(move |column| [column, row]))
}

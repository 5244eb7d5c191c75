//! The shots that are fired in ground that is given as arrays.

use std::sync::Arc;

use super::physics::Physics;
use super::placed_shots::{PlacedShots, ShotAntennas};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::units::{counted, metres};
use crate::grid::{Axis, Component, Field, Grid, Mode};
use crate::scene::{Ground, PmlSettings};

/// A time step may exceed the Courant limit by this fraction, which another way of computing the
/// limit, or a trip through single precision, can add. It is then taken to be the limit.
const ROUNDING: f64 = 1e-7;

/// A Hertzian dipole, which is the source of a shot.
#[derive(Clone, Debug)]
pub struct Dipole {
    position: [f64; 2],
    current: Arc<[f64]>,
}

impl Dipole {
    /// A dipole at x and y, in metres from the ground's lower left corner. `current[n]` is its
    /// current at time (n + ½) dt, in amperes, and there is one value for each time step.
    ///
    /// Dipoles that are given clones of one `Arc` also share its copy on the device.
    pub fn new(position: [f64; 2], current: impl Into<Arc<[f64]>>) -> Self {
        Self {
            position,
            current: current.into(),
        }
    }
}

/// The cell size, the time step and the shots with which [`Context::simulate`] surveys a
/// [`Ground`].
///
/// Each shot has its own sources and receivers, and each source its own current. Antennas stand on
/// the nearest corner of a cell. The outer ten cells of the ground are the PML.
///
/// [`Context::simulate`]: crate::Context::simulate
#[derive(Clone, Debug)]
pub struct Acquisition {
    cell: [f64; 2],
    time_step: Option<f64>,
    driven: Component,
    recorded: Option<Component>,
    pml: PmlSettings,
    shots: Vec<ShotAntennas<[f64; 2]>>,
}

impl Acquisition {
    /// An acquisition with no shots yet, on cells of this width and height in metres.
    pub fn new(cell: [f64; 2]) -> Self {
        Self {
            cell,
            time_step: None,
            driven: Component::Ez,
            recorded: None,
            pml: PmlSettings::default(),
            shots: Vec::new(),
        }
    }

    /// Sets the time step, in seconds. The default is the Courant limit, which is also the longest
    /// that is allowed.
    #[must_use]
    pub fn with_time_step(self, seconds: f64) -> Self {
        Self {
            time_step: Some(seconds),
            ..self
        }
    }

    /// Sets the component of E along which the dipoles lie. The default, `Ez`, lies across the
    /// plane and gives the TM mode. `Ex` and `Ey` give the TE mode.
    #[must_use]
    pub fn driving(self, driven: Component) -> Self {
        Self { driven, ..self }
    }

    /// Sets the component that the receivers record. The default is the one that is driven.
    #[must_use]
    pub fn recording(self, recorded: Component) -> Self {
        Self {
            recorded: Some(recorded),
            ..self
        }
    }

    /// Sets the PML's thickness and profiles.
    pub(crate) fn with_pml(self, pml: PmlSettings) -> Self {
        Self { pml, ..self }
    }

    /// Adds a shot, with its receivers' x and y in metres. All shots must have the same number of
    /// receivers.
    pub fn add_shot(&mut self, sources: impl IntoIterator<Item = Dipole>, receivers: &[[f64; 2]]) {
        let parts = |dipole: Dipole| (dipole.position, dipole.current);
        self.shots.push(ShotAntennas {
            sources: sources.into_iter().map(parts).collect(),
            receivers: receivers.to_vec(),
        });
    }

    /// The time step, in seconds.
    pub fn time_step(&self) -> f64 {
        self.time_step
            .unwrap_or_else(|| self.grid([1, 1]).courant_limit())
    }

    fn grid(&self, cells: [usize; 2]) -> Grid {
        Grid {
            cells,
            spacing: self.cell,
            thickness: self.cell[0],
            invariant: Axis::Z,
            mode: match self.driven {
                Component::Ez => Mode::Tm,
                _ => Mode::Te,
            },
        }
    }

    /// Checks the acquisition, and puts its antennas on the grid of some grounds.
    pub(crate) fn place(&self, grounds: &[Ground]) -> Result<PlacedShots> {
        let first = first_of_alike(grounds)?;
        let grid = self.grid(first.cells());
        ensure_usable(&grid, &self.pml)?;
        let Some(driven) = grid
            .field(self.driven)
            .filter(|_| self.driven.is_electric())
        else {
            return refuse(format!("a dipole drives Ex, Ey or Ez, not {}", self.driven));
        };
        let component = self.recorded.unwrap_or(self.driven);
        let Some(recorded) = grid.field(component) else {
            let [a, b, c] = Field::ALL.map(|field| grid.component(field));
            return refuse(format!(
                "`component` is {component}, but the {} mode has only {a}, {b} and {c}",
                grid.mode
            ));
        };
        let placed = self.shots.iter().enumerate();
        let placed = placed.map(|(number, shot)| shot.on_grid(&grid, number));
        Ok(PlacedShots {
            time_step: self.stable_time_step(&grid)?,
            samples: self.samples()?,
            receivers: self.receivers()?,
            shots: placed.collect::<Result<_>>()?,
            physics: Physics::of_ground(first, grid.mode),
            pml: self.pml.clone(),
            grid,
            driven,
            recorded,
        })
    }

    fn stable_time_step(&self, grid: &Grid) -> Result<f64> {
        let limit = grid.courant_limit();
        let time_step = self.time_step();
        if time_step > 0.0 && time_step <= limit * (1.0 + ROUNDING) {
            return Ok(time_step.min(limit));
        }
        refuse(format!(
            "`dt` is {time_step:e} s, but must be positive and no longer than the Courant limit of \
             these cells, which is {limit:e} s"
        ))
    }

    /// The samples that every current has. They must all be finite.
    fn samples(&self) -> Result<usize> {
        let Some((_, first)) = self.shots.first().and_then(|shot| shot.sources.first()) else {
            return refuse("`sources` is empty, but a shot needs a source".to_owned());
        };
        if !(1..=limits::SAMPLES).contains(&first.len()) {
            return refuse(format!(
                "`wavelet` has {} samples, but must have from 1 to {}",
                first.len(),
                limits::SAMPLES
            ));
        }
        let mut last_checked = None;
        for (number, shot) in self.shots.iter().enumerate() {
            for (_, current) in &shot.sources {
                if last_checked.replace(current.as_ptr()) == Some(current.as_ptr()) {
                    continue;
                }
                if current.len() != first.len() {
                    return refuse(format!(
                        "`wavelet` has {} in shot {number}, but {} in shot 0",
                        counted(current.len(), "sample"),
                        first.len()
                    ));
                }
                if let Some(sample) = current.iter().position(|value| !value.is_finite()) {
                    return refuse(format!(
                        "`wavelet` is {} at sample {sample} of shot {number}, but must be finite",
                        current[sample]
                    ));
                }
            }
        }
        Ok(first.len())
    }

    /// The receivers that every shot has.
    fn receivers(&self) -> Result<usize> {
        let counts = || self.shots.iter().map(|shot| shot.receivers.len());
        let first = counts().next().unwrap_or(0);
        if !(1..=limits::RECEIVERS).contains(&first) {
            return refuse(format!(
                "`receivers` has {first} for each shot, but must have from 1 to {}",
                limits::RECEIVERS
            ));
        }
        match counts().enumerate().find(|&(_, count)| count != first) {
            Some((number, count)) => refuse(format!(
                "`receivers` has {count} for shot {number}, but {first} for shot 0"
            )),
            None => Ok(first),
        }
    }
}

fn refuse<T>(message: String) -> Result<T> {
    Err(Error::Request(message))
}

/// The first of some grounds, which must all have its size and its number of poles.
fn first_of_alike(grounds: &[Ground]) -> Result<&Ground> {
    let Some(first) = grounds.first() else {
        return refuse("there is no ground to simulate".to_owned());
    };
    let describe = |ground: &Ground| {
        let poles = counted(ground.relaxation_times().len(), "pole");
        format!("{:?} cells and {poles}", ground.cells())
    };
    let expected = describe(first);
    match grounds.iter().position(|one| describe(one) != expected) {
        Some(number) => refuse(format!(
            "ground {number} has {}, but ground 0 has {expected}",
            describe(&grounds[number])
        )),
        None => Ok(first),
    }
}

/// Refuses a grid whose cells have no size, or that is all PML.
fn ensure_usable(grid: &Grid, pml: &PmlSettings) -> Result<()> {
    /// The least and the greatest size of a cell, in metres.
    const SIZES: std::ops::RangeInclusive<f64> = 1e-9..=1e6;
    if let Some(size) = grid.spacing.iter().find(|size| !SIZES.contains(size)) {
        return refuse(format!(
            "`cell` is {size}, but must be a length in metres, from {:e} to {:e}",
            SIZES.start(),
            SIZES.end()
        ));
    }
    let [[thickness, _], _] = pml.cells;
    let [columns, rows] = grid.cells;
    if (0..2).any(|axis| grid.cells[axis] <= pml.cells[axis].iter().sum()) {
        return refuse(format!(
            "`permittivity` and `conductivity` have {rows} rows and {columns} columns, but need \
             more than {} of each, since the outer {thickness} cells are the PML",
            2 * thickness
        ));
    }
    Ok(())
}

impl ShotAntennas<[f64; 2]> {
    /// The same antennas, each on the element of its nearest node. `number` is the shot's.
    fn on_grid(&self, grid: &Grid, number: usize) -> Result<ShotAntennas<[usize; 2]>> {
        let element = |name: &str, [x, y]: [f64; 2]| {
            let is_finite = x.is_finite() && y.is_finite();
            match grid.element(grid.snap([x, y])) {
                Some(element) if is_finite => Ok(element),
                _ => {
                    let [width, height] = grid.size().map(metres);
                    refuse(format!(
                        "`{name}` has x = {x}, y = {y} in shot {number}, which is not inside the \
                         ground of {width} × {height}; positions are in metres, x first"
                    ))
                }
            }
        };
        let sources = self.sources.iter();
        let sources = sources.map(|(at, current)| Ok((element("sources", *at)?, current.clone())));
        let receivers = self.receivers.iter().map(|&at| element("receivers", at));
        Ok(ShotAntennas {
            sources: sources.collect::<Result<_>>()?,
            receivers: receivers.collect::<Result<_>>()?,
        })
    }
}

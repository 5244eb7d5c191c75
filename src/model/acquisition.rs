//! The shots that are fired in ground that is given as arrays.

use std::sync::Arc;

use super::pml::PmlExtent;
use super::shot::{Injection, Shot, ShotSource};
use super::wave::Model;
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::base::precision::peak;
use crate::base::spectrum::highest_frequency;
use crate::base::units::{LIGHT_SPEED, counted, metres, round_down, si_digits, significant};
use crate::grid::{Axis, Component, Field, Grid, Mode};
use crate::scene::{ADVISED_CELLS, FEW_CELLS, Ground, PmlSettings};

/// A time step may exceed the Courant limit by this fraction, which another way of computing the
/// limit, or a trip through single precision, can add. It is then taken to be the limit.
const ROUNDING: f64 = 1e-7;
/// A current whose last sample is above this fraction of its peak has been cut off, and its
/// spectrum is then mostly that of the cut.
const CUT_OFF: f64 = 0.01;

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
    shots: Vec<Antennas<[f64; 2]>>,
}

/// The antennas of one shot, at places of the type `P`.
#[derive(Clone, Debug)]
struct Antennas<P> {
    sources: Vec<(P, Arc<[f64]>)>,
    receivers: Vec<P>,
}

impl Acquisition {
    /// An acquisition with no shots yet, on cells of this width and height in metres.
    pub fn new(cell: [f64; 2]) -> Self {
        Self {
            cell,
            time_step: None,
            driven: Component::Ez,
            recorded: None,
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

    /// Adds a shot, with its receivers' x and y in metres. All shots must have the same number of
    /// receivers.
    pub fn add_shot(&mut self, sources: impl IntoIterator<Item = Dipole>, receivers: &[[f64; 2]]) {
        let parts = |dipole: Dipole| (dipole.position, dipole.current);
        self.shots.push(Antennas {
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

    /// Checks the acquisition, and puts its antennas on a grid of these columns and rows.
    pub(crate) fn place(&self, cells: [usize; 2]) -> Result<PlacedShots> {
        let grid = self.grid(cells);
        ensure_usable(&grid)?;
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

/// Refuses a grid whose cells have no size, or that is all PML.
fn ensure_usable(grid: &Grid) -> Result<()> {
    /// The least and the greatest size of a cell, in metres.
    const SIZES: std::ops::RangeInclusive<f64> = 1e-9..=1e6;
    if let Some(size) = grid.spacing.iter().find(|size| !SIZES.contains(size)) {
        return refuse(format!(
            "`cell` is {size}, but must be a length in metres, from {:e} to {:e}",
            SIZES.start(),
            SIZES.end()
        ));
    }
    let [[thickness, _], _] = PmlSettings::default().cells;
    let [columns, rows] = grid.cells;
    if columns.min(rows) <= 2 * thickness {
        return refuse(format!(
            "`permittivity` and `conductivity` have {rows} rows and {columns} columns, but need \
             more than {} of each, since the outer {thickness} cells are the PML",
            2 * thickness
        ));
    }
    Ok(())
}

impl Antennas<[f64; 2]> {
    /// The same antennas, each on the element of its nearest node. `number` is the shot's.
    fn on_grid(&self, grid: &Grid, number: usize) -> Result<Antennas<[usize; 2]>> {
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
        Ok(Antennas {
            sources: sources.collect::<Result<_>>()?,
            receivers: receivers.collect::<Result<_>>()?,
        })
    }
}

/// An [`Acquisition`] that has been checked and put on a grid.
pub(crate) struct PlacedShots {
    pub grid: Grid,
    pub time_step: f64,
    pub samples: usize,
    /// The receivers of each shot.
    pub receivers: usize,
    pub recorded: Field,
    driven: Field,
    shots: Vec<Antennas<[usize; 2]>>,
}

impl PlacedShots {
    /// The number of shots. There is at least one.
    pub fn count(&self) -> usize {
        self.shots.len()
    }

    /// The most sources that any shot has.
    pub fn most_sources(&self) -> usize {
        let counts = self.shots.iter().map(|shot| shot.sources.len());
        counts.max().unwrap_or(0)
    }

    /// Where the PML lies along u and along v.
    pub fn pml(&self) -> [PmlExtent; 2] {
        [0, 1].map(|axis| PmlExtent::new(&self.grid, &PmlSettings::default(), axis))
    }

    /// The model of a ground, which must have the grid's size.
    pub fn model(&self, ground: &Ground) -> Model {
        Model::of_ground(ground, self.grid, self.time_step, self.samples)
    }

    /// One of the shots, in a model from [`Self::model`].
    pub fn shot(&self, model: &Arc<Model>, number: usize) -> Shot {
        let grid = &self.grid;
        let cell_sizes = grid.spacing_xyz();
        let length = cell_sizes[grid.axis(self.driven) as usize];
        let volume: f64 = cell_sizes.iter().product();
        // A current I becomes the current density J = I ℓ / V, which changes E by -gain J.
        let source = |(element, current): &([usize; 2], Arc<[f64]>)| ShotSource {
            element: *element,
            field: self.driven,
            injection: Injection::Soft,
            scale: -(model.media.source_gain(grid, *element, self.driven) * length / volume),
            samples: current.clone(),
            steps: 0..self.samples,
            initial_value: None,
        };
        let antennas = &self.shots[number];
        Shot {
            model: model.clone(),
            sources: antennas.sources.iter().map(source).collect(),
            channels: antennas.receivers.iter().copied().map(Some).collect(),
        }
    }

    /// A warning, if any antenna is in the PML.
    pub fn pml_warning(&self) -> Option<String> {
        // The first element of the low side's extent lies on the PML's inner face.
        let pml = self.pml();
        let is_inside = |element: &[usize; 2]| {
            (0..2).any(|axis| element[axis] + 1 < pml[axis].low || element[axis] > pml[axis].high)
        };
        self.shots.iter().enumerate().find_map(|(number, shot)| {
            let sources = shot.sources.iter().map(|(element, _)| element);
            let element = sources.chain(&shot.receivers).find(|at| is_inside(at))?;
            let [x, y] = self.grid.metres(element.map(|index| index as i64));
            Some(format!(
                "shot {number} has an antenna at x = {}, y = {}, in the PML, which absorbs its \
                 wave; keep antennas out of the outer ten cells",
                metres(x),
                metres(y)
            ))
        })
    }

    /// A warning, if a source lies in the metal of this model, which is that of ground `number`.
    pub fn metal_warning(&self, model: &Model, number: usize) -> Option<String> {
        let is_silent = |(element, _): &([usize; 2], _)| {
            model.media.source_gain(&self.grid, *element, self.driven) == 0.0
        };
        let shot = (self.shots.iter()).position(|shot| shot.sources.iter().any(is_silent))?;
        Some(format!(
            "a source of shot {shot} touches metal or the edge of model {number}, so it sends \
             nothing"
        ))
    }

    /// A warning, if the cells are too large for the first source's current in ground of this
    /// permittivity.
    pub fn resolution_warning(&self, permittivity: f64) -> Option<String> {
        let (_, current) = self.shots.first()?.sources.first()?;
        if current.last()?.abs() > CUT_OFF * peak(current.iter()) {
            return None;
        }
        let hertz = highest_frequency(current, self.time_step)?;
        let wavelength = LIGHT_SPEED / (permittivity.sqrt() * hertz);
        let cells = wavelength / self.grid.spacing[0].max(self.grid.spacing[1]);
        (cells < FEW_CELLS).then(|| {
            format!(
                "too few cells a wavelength: the wavelet reaches {}, where a wavelength in a \
                 permittivity of {} is only {} cells long, so the pulse will be slowed and \
                 smeared; use cells of {} or less, or a lower frequency",
                si_digits(hertz, "Hz", 3),
                significant(permittivity, 3),
                significant(cells, 2),
                metres(round_down(wavelength / ADVISED_CELLS))
            )
        })
    }
}

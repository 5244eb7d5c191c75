//! Shots in ground that is given as arrays.

use std::sync::Arc;

use groundwave::{Acquisition, CellValues, Dipole, Error, Ground, Precision, Result};
use numpy::{PyReadonlyArray2, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::arrays::{Floats, array, points};
use crate::errors::parse;
use crate::jobs::Run;
use crate::runtime::Runtime;

/// One property of one model.
#[derive(FromPyObject)]
pub enum Map<'py> {
    Cells(Floats<'py>),
    Uniform(f64),
}

/// The same, in a form that other threads can read.
enum MapSlice<'a> {
    Single(&'a [f32]),
    Double(&'a [f64]),
    Uniform(f64),
}

impl Map<'_> {
    fn slice(&self) -> PyResult<MapSlice<'_>> {
        Ok(match self {
            Self::Cells(Floats::Single(cells)) => MapSlice::Single(cells.as_slice()?),
            Self::Cells(Floats::Double(cells)) => MapSlice::Double(cells.as_slice()?),
            Self::Uniform(value) => MapSlice::Uniform(*value),
        })
    }
}

impl MapSlice<'_> {
    fn copy(&self) -> CellValues {
        match *self {
            Self::Single(cells) => cells.into(),
            Self::Double(cells) => cells.into(),
            Self::Uniform(value) => value.into(),
        }
    }
}

/// The attributes of `groundwave._arrays.Shots`.
#[derive(FromPyObject)]
pub struct Shots<'py> {
    cell: [f64; 2],
    dt: f64,
    driven: String,
    recorded: String,
    /// The distinct wavelets, as `[wavelet, sample]`.
    wavelets: PyReadonlyArray2<'py, f64>,
    /// Each source's wavelet, as `[shot, source]`.
    wavelet_indices: PyReadonlyArray2<'py, i64>,
    /// As `[shot, source, 2]`.
    sources: PyReadonlyArrayDyn<'py, f64>,
    /// As `[shot, receiver, 2]`.
    receivers: PyReadonlyArrayDyn<'py, f64>,
}

impl Shots<'_> {
    fn acquisition(&self) -> PyResult<Acquisition> {
        let mut acquisition = Acquisition::new(self.cell)
            .with_time_step(self.dt)
            .driving(parse("axis", &self.driven)?)
            .recording(parse("component", &self.recorded)?);
        let wavelets = self.wavelets.as_slice()?.chunks(self.wavelets.shape()[1]);
        let wavelets: Vec<Arc<[f64]>> = wavelets.map(Arc::from).collect();
        let dipole = |(&at, &index): (_, &i64)| Dipole::new(at, wavelets[index as usize].clone());
        let per_shot = self.wavelet_indices.shape()[1];
        let indices = self.wavelet_indices.as_slice()?.chunks(per_shot);
        let sources = points(&self.sources)?.chunks(per_shot).zip(indices);
        let receivers = points(&self.receivers)?.chunks(self.receivers.shape()[1]);
        for ((positions, indices), receivers) in sources.zip(receivers) {
            acquisition.add_shot(positions.iter().zip(indices).map(dipole), receivers);
        }
        Ok(acquisition)
    }
}

/// Fires the shots in each model, and gives the traces as `[model, shot, receiver, sample]`.
///
/// A list of one map serves all the models. An error calls the first model `first_model`, or names
/// none if that is not given.
#[pyfunction]
pub fn simulate<'py>(
    py: Python<'py>,
    run: Run,
    maps: [Vec<Map<'py>>; 2],
    cells: [usize; 2],
    first_model: Option<usize>,
    shots: Shots<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let acquisition = shots.acquisition()?;
    let [permittivity, conductivity] = maps;
    let permittivity = copies(py, &permittivity)?;
    let conductivity = copies(py, &conductivity)?;
    let gathers = run.on_device(py, move |context| {
        let ground = |model: usize| {
            let of = |maps: &[CellValues]| maps[model % maps.len()].clone();
            match (
                Ground::new(cells, of(&permittivity), of(&conductivity)),
                first_model,
            ) {
                (Err(why), Some(first)) => {
                    Err(Error::Request(format!("in model {}, {why}", first + model)))
                }
                (outcome, _) => outcome,
            }
        };
        let models = 0..permittivity.len().max(conductivity.len());
        // They are collected in two stages, so that the error is that of the first bad model.
        let grounds: Vec<Result<Ground>> = models.into_par_iter().map(ground).collect();
        let grounds: Vec<Ground> = grounds.into_iter().collect::<Result<_>>()?;
        context.simulate(&grounds, &acquisition)
    })?;
    let shape = gathers.shape();
    match gathers.precision() {
        Precision::Single => array(py, gathers.into_single(), &shape),
        _ => array(py, gathers.into_double(), &shape),
    }
}

/// Copies the maps, so that a job can outlive a call that Ctrl-C has ended.
fn copies(py: Python, maps: &[Map]) -> PyResult<Vec<CellValues>> {
    let slices: Vec<MapSlice> = maps.iter().map(Map::slice).collect::<PyResult<_>>()?;
    if let [only] = &slices[..] {
        return Ok(vec![only.copy()]);
    }
    let runtime = Runtime::get(py)?;
    let copy_all = || slices.par_iter().map(MapSlice::copy).collect();
    Ok(py.detach(|| runtime.pool.install(copy_all)))
}

/// The Courant limit of cells of this width and height, in seconds.
#[pyfunction]
pub fn time_step(cell: [f64; 2]) -> f64 {
    Acquisition::new(cell).time_step()
}

//! Shots in ground that is given as arrays, and their gradients.

use std::sync::Arc;

use groundwave::{
    Acquisition, CellValues, Context, Dipole, Error, Gathers, GradientOptions, Gradients, Ground,
    Precision, Result,
};
use numpy::{PyArray1, PyReadonlyArray2, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::arrays::{Floats, array, points};
use crate::errors::parse;
use crate::jobs::Run;
use crate::runtime::Runtime;
use crate::shared::Shared;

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

/// The attributes of `groundwave._arrays.Maps`. A list of one map serves all the models.
#[derive(FromPyObject)]
pub struct Maps<'py> {
    permittivity: Vec<Map<'py>>,
    conductivity: Vec<Map<'py>>,
    /// The strengths and the relaxation time of each Debye pole.
    debye: Vec<(Vec<Map<'py>>, f64)>,
    cells: [usize; 2],
    /// The number by which an error calls the first model. Without one, it names no model.
    first_model: Option<usize>,
}

impl Maps<'_> {
    /// Copies the maps, and returns a function that checks them and makes their grounds.
    fn grounds(&self, py: Python) -> PyResult<impl FnOnce() -> Result<Vec<Ground>> + use<>> {
        let permittivity = copies(py, &self.permittivity)?;
        let conductivity = copies(py, &self.conductivity)?;
        let mut poles = Vec::new();
        for (strengths, relaxation_time) in &self.debye {
            poles.push((copies(py, strengths)?, *relaxation_time));
        }
        let cells = self.cells;
        let first_model = self.first_model;
        Ok(move || {
            let ground = |model: usize| {
                let of = |maps: &[CellValues]| maps[model % maps.len()].clone();
                let mut ground = Ground::new(cells, of(&permittivity), of(&conductivity))?;
                for (strengths, relaxation_time) in &poles {
                    ground = ground.with_debye_pole(of(strengths), *relaxation_time)?;
                }
                Ok(ground)
            };
            let named = |model: usize| {
                ground(model).map_err(|why: Error| match first_model {
                    Some(first) => Error::Request(format!("in model {}, {why}", first + model)),
                    None => why,
                })
            };
            let models = 0..permittivity.len().max(conductivity.len());
            // They are collected in two stages, so that the error is that of the first bad model.
            let grounds: Vec<Result<Ground>> = models.into_par_iter().map(named).collect();
            grounds.into_iter().collect()
        })
    }
}

/// Fires the shots in each model, and gives the traces as `[model, shot, receiver, sample]`.
#[pyfunction]
pub fn simulate<'py>(
    py: Python<'py>,
    run: Run,
    maps: Maps<'py>,
    shots: Shots<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let acquisition = shots.acquisition()?;
    let grounds = maps.grounds(py)?;
    let simulate = move |context: &Context| context.simulate(&grounds()?, &acquisition);
    traces(py, run.on_device(py, simulate)?)
}

fn traces(py: Python, gathers: Gathers) -> PyResult<Bound<PyAny>> {
    let shape = gathers.shape();
    match gathers.precision() {
        Precision::Single => array(py, gathers.into_single(), &shape),
        _ => array(py, gathers.into_double(), &shape),
    }
}

/// Does what [`simulate`] does, and also gives the traces' pullback.
#[pyfunction]
pub fn vjp<'py>(
    py: Python<'py>,
    run: Run,
    maps: Maps<'py>,
    shots: Shots<'py>,
    sample_every: Option<usize>,
) -> PyResult<(Bound<'py, PyAny>, Pullback)> {
    let acquisition = shots.acquisition()?;
    let grounds = maps.grounds(py)?;
    let mut options = GradientOptions::default();
    options.sample_every = sample_every;
    let vjp = move |context: &Context| context.vjp(&grounds()?, &acquisition, &options);
    let (gathers, pullback) = run.on_device(py, vjp)?;
    Ok((traces(py, gathers)?, Pullback(Shared::new(pullback))))
}

#[pyclass(frozen, module = "groundwave._core")]
pub struct Pullback(Shared<groundwave::Pullback>);

#[pymethods]
impl Pullback {
    /// The gradients with respect to the permittivity, the conductivity and the currents, each flat.
    fn apply<'py>(
        &self,
        py: Python<'py>,
        run: Run,
        d_traces: Floats<'py>,
    ) -> PyResult<[Bound<'py, PyArray1<f64>>; 3]> {
        let gradients = match d_traces {
            Floats::Single(values) => self.apply_to(py, &run, values.as_slice()?),
            Floats::Double(values) => self.apply_to(py, &run, values.as_slice()?),
        }?;
        let all = [
            gradients.permittivity,
            gradients.conductivity,
            gradients.currents,
        ];
        Ok(all.map(|values| PyArray1::from_vec(py, values)))
    }
}

impl Pullback {
    fn apply_to<T>(&self, py: Python, run: &Run, d_traces: &[T]) -> PyResult<Gradients>
    where
        T: Copy + Into<f64> + Send + Sync + 'static,
    {
        let runtime = Runtime::get(py)?;
        let copy = || d_traces.par_iter().copied().with_min_len(1 << 16).collect();
        let d_traces: Vec<T> = py.detach(|| runtime.pool.install(copy));
        let pullback = self.0.clone();
        run.on_device(py, move |context| {
            pullback.unless_busy(|pullback| pullback.apply(context, &d_traces))
        })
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

//! Traces: computing them from scenes, reading and writing them, and interpreting them.

use std::path::PathBuf;
use std::sync::Arc;

use groundwave::binding::{Processing, Recorded, Samples, SceneText, curve_of, scene_fingerprint};
use groundwave::{Arrival, FitOptions, ModelOptions, ReadOptions};
use numpy::{PyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::{depythonize, pythonize};
use rayon::prelude::*;

use crate::arrays::{Floats, array, points};
use crate::errors::parse;
use crate::jobs::{Run, on_host};
use crate::scenes::{Scene, Settings, settings};

/// The attributes of `groundwave._result.Traces`.
#[derive(FromPyObject)]
pub struct Traces<'py> {
    title: String,
    precision: String,
    dt: f64,
    shape: [usize; 3],
    /// A component that is zero throughout has no array.
    components: Vec<(String, Option<Floats<'py>>)>,
    sources: PyReadonlyArrayDyn<'py, f64>,
    receivers: PyReadonlyArrayDyn<'py, f64>,
    instrument: Bound<'py, PyAny>,
    scene: Option<Scene>,
}

impl Traces<'_> {
    pub fn recorded(&self) -> PyResult<Recorded> {
        let mut components = Vec::new();
        for (name, values) in &self.components {
            let samples = match values {
                None => Samples::Zero,
                Some(Floats::Single(values)) => Samples::Single(values.as_slice()?.to_vec()),
                Some(Floats::Double(values)) => Samples::Double(values.as_slice()?.to_vec()),
            };
            components.push((parse("component", name)?, samples));
        }
        Ok(Recorded {
            title: self.title.clone(),
            precision: parse("precision", &self.precision)?,
            time_step: self.dt,
            shape: self.shape,
            components,
            sources: points(&self.sources)?.to_vec(),
            receivers: points(&self.receivers)?.to_vec(),
            instrument: depythonize(&self.instrument)?,
            scene: self.scene.as_ref().map(|scene| (*scene.0).clone()),
        })
    }
}

/// The same attributes as a dictionary, without the scene.
pub fn fields(py: Python, recorded: Recorded) -> PyResult<Bound<PyDict>> {
    let shape = recorded.shape;
    let mut components = Vec::new();
    for (component, samples) in recorded.components {
        let values = match samples {
            Samples::Zero => None,
            Samples::Single(values) => Some(array(py, values, &shape)?),
            Samples::Double(values) => Some(array(py, values, &shape)?),
        };
        components.push((component.to_string(), values));
    }
    let positions = |points: Vec<[f64; 2]>| {
        let shape = [shape[0], points.len() / shape[0].max(1), 2];
        array(py, points.into_flattened(), &shape)
    };
    let fields = PyDict::new(py);
    fields.set_item("title", recorded.title)?;
    fields.set_item("precision", recorded.precision.to_string())?;
    fields.set_item("dt", recorded.time_step)?;
    fields.set_item("shape", shape)?;
    fields.set_item("components", components)?;
    fields.set_item("sources", positions(recorded.sources)?)?;
    fields.set_item("receivers", positions(recorded.receivers)?)?;
    fields.set_item("instrument", pythonize(py, &recorded.instrument)?)?;
    Ok(fields)
}

/// Computes the survey of each scene.
#[pyfunction]
pub fn scan(py: Python, run: Run, scenes: Vec<Scene>) -> PyResult<Vec<Bound<PyDict>>> {
    let all: Vec<Recorded> = run.on_device(py, move |context| {
        let owned = |scene: Scene| Arc::unwrap_or_clone(scene.0);
        let radargrams = context.scan_many(&Vec::from_iter(scenes.into_iter().map(owned)))?;
        let recorded = radargrams.into_par_iter().map(Recorded::of_radargram);
        Ok(recorded.collect())
    })?;
    all.into_iter().map(|one| fields(py, one)).collect()
}

/// Corrections to the headers of an instrument's file.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Corrections {
    channel: Option<usize>,
    samples: Option<usize>,
    sample_interval: Option<f64>,
    spacing: Option<f64>,
    offset: Option<f64>,
    survey: Option<String>,
}

/// A file's traces, its scene's keys and fingerprint if it has a scene, and the warnings about it.
type Opened<'py> = (
    Bound<'py, PyDict>,
    Option<(Settings<'py>, String)>,
    Vec<String>,
);

/// Reads a result or a measured line. Its scene names imported files relative to `folder`.
#[pyfunction]
pub fn open_result(
    py: Python,
    path: PathBuf,
    folder: PathBuf,
    corrections: Corrections,
) -> PyResult<Opened> {
    let mut options = ReadOptions::default();
    options.channel = corrections.channel;
    options.samples = corrections.samples;
    options.sample_interval = corrections.sample_interval;
    options.spacing = corrections.spacing;
    options.offset = corrections.offset;
    if let Some(name) = corrections.survey {
        options.survey = Some(parse("survey", &name)?);
    }
    let (recorded, scene, warnings) = on_host(py, move || {
        let (recorded, mut warnings) = Recorded::open(&path, options)?;
        let mut scene = None;
        if let Some(stored) = &recorded.scene {
            match SceneText::of(stored, &folder) {
                Ok(text) => scene = Some((text, scene_fingerprint(stored))),
                Err(why) => warnings.push(format!("the result's scene is left out: {why}")),
            }
        }
        Ok((recorded, scene, warnings))
    })?;
    let scene = match scene {
        Some((text, fingerprint)) => Some((settings(py, text)?, fingerprint)),
        None => None,
    };
    Ok((fields(py, recorded)?, scene, warnings))
}

#[pyfunction]
pub fn save_result(py: Python, traces: Traces, path: PathBuf) -> PyResult<()> {
    let recorded = traces.recorded()?;
    on_host(py, move || recorded.save(&path))
}

/// Which traces make a B-scan, and how they are processed.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Steps {
    steps: String,
    component: String,
    receiver: Option<usize>,
    shot: Option<usize>,
    velocity: Option<f64>,
    spacing: Option<f64>,
}

/// A processed B-scan, as the arguments of `groundwave.Radargram`.
#[pyfunction]
pub fn process<'py>(
    py: Python<'py>,
    run: Run,
    traces: Traces<'py>,
    steps: Steps,
) -> PyResult<Bound<'py, PyDict>> {
    let recorded = traces.recorded()?;
    let processing = Processing {
        steps: steps.steps,
        component: parse("component", &steps.component)?,
        receiver: steps.receiver,
        shot: steps.shot,
        velocity: steps.velocity,
        spacing: steps.spacing,
    };
    let processed = run.watch(py, move |control| {
        recorded.process(&processing, |fraction| control.report(fraction))
    })?;
    let shape = [processed.places.len(), processed.times.len()];
    let vector = |values| PyArray1::from_vec(py, values);
    let fields = PyDict::new(py);
    fields.set_item("values", array(py, processed.values, &shape)?)?;
    fields.set_item("time", vector(processed.times))?;
    fields.set_item("depth", processed.depths.map(vector))?;
    fields.set_item("axis", processed.axis)?;
    fields.set_item("places", vector(processed.places))?;
    fields.set_item("steps", processed.steps)?;
    fields.set_item("velocity", processed.velocity)?;
    Ok(fields)
}

/// What is known of a pipe and of the survey.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Known {
    radius: f64,
    reach: Option<f64>,
    time_zero: Option<f64>,
    height: Option<f64>,
    spacing: Option<f64>,
}

/// A fitted pipe, as the arguments of `groundwave.PipeFit`.
#[pyfunction]
pub fn fit<'py>(
    py: Python<'py>,
    traces: Traces<'py>,
    near: [f64; 2],
    known: Known,
) -> PyResult<Bound<'py, PyDict>> {
    let recorded = traces.recorded()?;
    let mut options = FitOptions::default();
    options.radius = known.radius;
    options.reach = known.reach;
    options.time_zero = known.time_zero;
    options.height = known.height;
    let fit = move || recorded.trace_file(known.spacing)?.fit(near, &options);
    let pipe = on_host(py, fit)?;
    let fields = PyDict::new(py);
    fields.set_item("position", pipe.position)?;
    fields.set_item("position_uncertainty", pipe.position_uncertainty)?;
    fields.set_item("depth", pipe.depth)?;
    fields.set_item("depth_uncertainty", pipe.depth_uncertainty)?;
    fields.set_item("velocity", pipe.velocity)?;
    fields.set_item("velocity_uncertainty", pipe.velocity_uncertainty)?;
    fields.set_item("permittivity", pipe.permittivity())?;
    fields.set_item("time", pipe.time)?;
    fields.set_item("_curve", curve_of(&pipe))?;
    fields.set_item("warnings", pipe.warnings)?;
    Ok(fields)
}

/// An arrival's time at zero offset, its velocity and its semblance.
type ArrivalValues = (f64, f64, f64);

/// The air wave, the ground wave, the reflections, time zero and the warnings.
type Analysis = (
    Option<ArrivalValues>,
    Option<ArrivalValues>,
    Vec<ArrivalValues>,
    f64,
    Vec<String>,
);

#[pyfunction]
pub fn analyse_velocities(
    py: Python,
    traces: Traces,
    time_zero: Option<f64>,
) -> PyResult<Analysis> {
    let recorded = traces.recorded()?;
    let analyse = move || recorded.trace_file(None)?.analyse_velocities(time_zero);
    let analysis = on_host(py, analyse)?;
    let values = |arrival: Arrival| (arrival.time, arrival.velocity, arrival.semblance);
    Ok((
        analysis.air_wave.map(values),
        analysis.ground_wave.map(values),
        analysis.reflections.into_iter().map(values).collect(),
        analysis.time_zero,
        analysis.warnings,
    ))
}

/// What goes into the scene of a line.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Contents {
    velocity: Option<f64>,
    section: Option<[f64; 2]>,
    curves: Vec<[f64; 4]>,
    measured_pulse: bool,
    spacing: Option<f64>,
}

/// The keys of a scene whose survey is that of the traces.
#[pyfunction]
pub fn model<'py>(
    py: Python<'py>,
    traces: Traces<'py>,
    contents: Contents,
) -> PyResult<Settings<'py>> {
    let recorded = traces.recorded()?;
    let mut options = ModelOptions::default();
    options.velocity = contents.velocity;
    options.section = contents.section;
    options.measured_pulse = contents.measured_pulse;
    let text = on_host(py, move || {
        let scene = recorded.model(contents.spacing, &options, &contents.curves)?;
        SceneText::of(&scene, &PathBuf::new())
    })?;
    settings(py, text)
}

//! Full-waveform inversion.

use std::path::PathBuf;

use groundwave::binding::SceneText;
use groundwave::{Inversion, InversionOptions};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::array;
use crate::jobs::Run;
use crate::results::{Traces, fields};
use crate::runtime::Runtime;
use crate::scenes::{Scene, settings};

/// The keywords of `groundwave.invert`. One that is `None` keeps the library's default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Keywords {
    bands: Option<Vec<f64>>,
    iterations: Option<usize>,
    fit_wavelet: bool,
    weigh_traces: bool,
    permittivity_bounds: Option<[f64; 2]>,
    conductivity_bounds: Option<[f64; 2]>,
    conductivity_scale: Option<f64>,
    fix_air: bool,
    total_variation: f64,
    smoothing: Option<f64>,
    history: Option<usize>,
    origin: Option<[f64; 2]>,
    process: Option<String>,
    devices: Vec<String>,
    output: Option<PathBuf>,
    resume: bool,
}

impl Keywords {
    fn options(&self) -> InversionOptions {
        let mut options = InversionOptions::default();
        options.bands = self.bands.clone().unwrap_or_default();
        options.iterations = self.iterations.unwrap_or(options.iterations);
        options.fit_wavelet = self.fit_wavelet;
        options.weigh_traces = self.weigh_traces;
        options.permittivity_bounds = self
            .permittivity_bounds
            .unwrap_or(options.permittivity_bounds);
        options.conductivity_bounds = self
            .conductivity_bounds
            .unwrap_or(options.conductivity_bounds);
        options.conductivity_scale = self
            .conductivity_scale
            .unwrap_or(options.conductivity_scale);
        options.fix_air = self.fix_air;
        options.total_variation = self.total_variation;
        options.smoothing = self.smoothing.unwrap_or(options.smoothing);
        options.history = self.history.unwrap_or(options.history);
        options.origin = self.origin;
        options.process.clone_from(&self.process);
        options
    }
}

/// Inverts some traces, and gives what `groundwave.Inverted` is made from.
#[pyfunction]
pub fn invert<'py>(
    py: Python<'py>,
    run: Run,
    traces: Traces<'py>,
    start: Scene,
    keywords: Keywords,
) -> PyResult<Bound<'py, PyDict>> {
    let recorded = traces.recorded()?;
    let [columns, rows] = start.0.cells();
    let runtime = Runtime::get(py)?;
    let names = keywords.devices.clone();
    let inverted = run.on_devices(py, &names, move |devices, control| {
        let mut has_warned = false;
        let report = |inversion: &Inversion| {
            if !std::mem::replace(&mut has_warned, true) {
                inversion
                    .warnings()
                    .iter()
                    .for_each(|one| runtime.warn(one));
            }
            control.report(inversion.progress())
        };
        let output = keywords
            .output
            .as_deref()
            .map(|path| (path, keywords.resume));
        let inverted = recorded.invert(devices, &start.0, &keywords.options(), output, report)?;
        inverted
            .late_warnings
            .iter()
            .for_each(|one| runtime.warn(one));
        Ok(inverted)
    })?;

    let found = PyDict::new(py);
    for (name, map) in ["permittivity", "conductivity", "sensitivity"]
        .iter()
        .zip(inverted.maps)
    {
        found.set_item(name, array(py, map, &[rows, columns])?)?;
    }
    let history = || inverted.history.iter();
    found.set_item(
        "misfit",
        PyArray1::from_iter(py, history().map(|one| one.misfit)),
    )?;
    found.set_item(
        "band",
        PyArray1::from_iter(py, history().map(|one| one.band)),
    )?;
    found.set_item("wavelet", PyArray1::from_vec(py, inverted.wavelet))?;
    found.set_item("predicted", fields(py, inverted.predicted)?)?;
    let text = SceneText {
        toml: inverted.scene,
        warnings: Vec::new(),
    };
    found.set_item("scene", settings(py, text)?.0)?;
    Ok(found)
}

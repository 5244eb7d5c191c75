//! Scenes to and from dictionaries of their TOML keys.

use std::path::PathBuf;
use std::sync::Arc;

use groundwave::binding::{self, SceneText};
use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};

use crate::arrays::array;
use crate::errors::SceneError;
use crate::jobs::on_host;

/// A scene that has been read and checked, with the files that it imports.
#[pyclass(frozen, from_py_object, module = "groundwave._core")]
#[derive(Clone)]
pub struct Scene(pub Arc<groundwave::Scene>);

#[pymethods]
impl Scene {
    /// Reads the keys of a scene, and the files that they name relative to `folder`.
    #[new]
    fn new(settings: &Bound<PyAny>, folder: PathBuf) -> PyResult<Self> {
        let unwritable = |why: String| {
            SceneError::new_err(format!(
                "the scene has a value that TOML cannot hold: {why}"
            ))
        };
        let table: toml::Table =
            depythonize(settings).map_err(|why| unwritable(why.to_string()))?;
        let text = toml::to_string(&table).map_err(|why| unwritable(why.to_string()))?;
        let scene = on_host(settings.py(), move || {
            binding::compile_scene(&text, &folder)
        })?;
        Ok(Self(Arc::new(scene)))
    }

    /// The columns and the rows.
    #[getter]
    fn cells(&self) -> [usize; 2] {
        self.0.cells()
    }

    #[getter]
    fn time_step(&self) -> f64 {
        self.0.time_step()
    }

    #[getter]
    fn samples(&self) -> usize {
        self.0.samples()
    }

    /// The component of E that the first source drives.
    #[getter]
    fn driven(&self) -> String {
        binding::driven_component(&self.0).to_string()
    }

    /// A digest of everything that decides the scene's traces.
    fn fingerprint(&self) -> String {
        binding::scene_fingerprint(&self.0)
    }

    /// Each warning's message, and its help if it has any.
    fn check(&self, py: Python) -> PyResult<Vec<(String, Option<String>)>> {
        let scene = self.0.clone();
        let warnings = on_host(py, move || scene.check(scene.traces()))?;
        let parts = |warning: &groundwave::Diagnostic| {
            (warning.message().to_owned(), warning.help().map(From::from))
        };
        Ok(warnings.iter().map(parts).collect())
    }

    /// The permittivity and the conductivity, each as `[y, x]`.
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<[Bound<'py, PyAny>; 2]> {
        let scene = self.0.clone();
        let [columns, rows] = scene.cells();
        let [permittivity, conductivity] = on_host(py, move || {
            let ground = scene.ground()?;
            let cells = || (0..rows).flat_map(|row| (0..columns).map(move |column| [column, row]));
            Ok([
                Vec::from_iter(cells().map(|cell| ground.permittivity(cell))),
                Vec::from_iter(cells().map(|cell| ground.conductivity(cell))),
            ])
        })?;
        Ok([
            array(py, permittivity, &[rows, columns])?,
            array(py, conductivity, &[rows, columns])?,
        ])
    }

    fn to_toml(&self) -> String {
        self.0.to_toml()
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let scene = self.0.clone();
        on_host(py, move || scene.save(path))
    }
}

/// A scene's keys as a dictionary, and the warnings of its reader.
pub type Settings<'py> = (Bound<'py, PyAny>, Vec<String>);

pub fn settings(py: Python, text: SceneText) -> PyResult<Settings> {
    let table: toml::Table = text.toml.parse().expect("the library writes sound TOML");
    Ok((pythonize(py, &table)?, text.warnings))
}

/// Reads a scene's file or a built-in scene. Imported files are named relative to `folder`.
#[pyfunction]
pub fn open_scene(py: Python, name: PathBuf, folder: PathBuf) -> PyResult<Settings> {
    settings(
        py,
        on_host(py, move || binding::open_scene(&name, &folder))?,
    )
}

/// Reads the text of a TOML scene.
#[pyfunction]
pub fn read_toml(py: Python, text: String, folder: PathBuf) -> PyResult<Settings> {
    let read = move || SceneText::of(&binding::compile_scene(&text, &folder)?, &folder);
    settings(py, on_host(py, read)?)
}

/// Reads the text of a gprMax model as if it were the file at `path`, with its antennas where they
/// stand for `trace` if that is given.
#[pyfunction]
pub fn read_gprmax_text(
    py: Python,
    text: String,
    path: PathBuf,
    trace: Option<usize>,
) -> PyResult<Settings> {
    let read = move || binding::read_gprmax_text(text, &path, trace);
    settings(py, on_host(py, read)?)
}

/// The text of a file, decoded as a scene's is.
#[pyfunction]
pub fn read_text(py: Python, path: PathBuf) -> PyResult<String> {
    on_host(py, move || binding::read_text(&path))
}

#[pyfunction]
pub fn builtin_names() -> Vec<&'static str> {
    groundwave::Scene::builtin_names().collect()
}

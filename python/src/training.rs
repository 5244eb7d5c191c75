//! The file that a training set is streamed to.

use std::path::PathBuf;
use std::sync::Mutex;

use groundwave::binding::{self, Array, Column, Digest, Element, Layout};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::errors::exception;
use crate::jobs::{Run, on_host};
use crate::runtime::lock;

/// An array's name, its type as NumPy writes it, its shape and its bytes.
type NamedArray<'py> = (String, String, Vec<usize>, Bound<'py, PyBytes>);

/// It holds `None` once it has been closed.
#[pyclass(frozen, module = "groundwave._core")]
pub struct TrainingSet(Mutex<Option<binding::TrainingSet>>);

#[pymethods]
impl TrainingSet {
    #[new]
    fn new(py: Python, path: PathBuf, resume: bool) -> PyResult<Self> {
        let set = on_host(py, move || binding::TrainingSet::open(&path, resume))?;
        Ok(Self(Mutex::new(Some(set))))
    }

    /// The digests of the samples that an earlier run has left, one after another.
    fn resumed<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let set = lock(&self.0);
        let digests = set.as_ref().ok_or_else(closed)?.resumed();
        Ok(PyBytes::new(py, digests.as_flattened()))
    }

    fn append(
        &self,
        py: Python,
        digest: Digest,
        dt: f64,
        component: String,
        named: Vec<NamedArray>,
    ) -> PyResult<()> {
        let mut layout = Layout {
            time_step_bits: dt.to_bits(),
            component,
            columns: Vec::new(),
        };
        let mut arrays = Vec::new();
        for (name, kind, shape, bytes) in named {
            let element = match kind.as_str() {
                "<f4" => Element::Single,
                "<f8" => Element::Double,
                "<i8" => Element::Integer,
                "|u1" => Element::Byte,
                "text" => Element::Text,
                _ => {
                    return Err(PyValueError::new_err(format!(
                        "`{name}` has the type {kind}"
                    )));
                }
            };
            let bytes = bytes.as_bytes().to_vec();
            arrays.push(Array { element, bytes });
            layout.columns.push(Column { name, shape });
        }
        py.detach(|| {
            let mut set = lock(&self.0);
            let set = set.as_mut().ok_or_else(closed)?;
            set.append(&layout, &digest, &arrays).map_err(exception)
        })
    }

    /// Writes the file, and returns the number of its samples.
    fn finish(&self, py: Python, run: Run) -> PyResult<usize> {
        let set = lock(&self.0).take().ok_or_else(closed)?;
        run.watch(py, |control| {
            set.finish(|fraction| control.report(fraction))
        })
    }

    /// Lets go of the journal, which stays on the disk unless it is empty.
    fn close(&self) {
        lock(&self.0).take();
    }
}

fn closed() -> PyErr {
    PyValueError::new_err("the training set has been closed")
}

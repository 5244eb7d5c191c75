//! NumPy's arrays to and from vectors.

use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArrayDyn};
use pyo3::prelude::*;

/// A contiguous array in either precision.
#[derive(FromPyObject)]
pub enum Floats<'py> {
    Single(PyReadonlyArrayDyn<'py, f32>),
    Double(PyReadonlyArrayDyn<'py, f64>),
}

/// An array of this shape, which takes over the vector's memory.
pub fn array<'py, T: Element>(
    py: Python<'py>,
    values: Vec<T>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    Ok(PyArray1::from_vec(py, values).reshape(shape)?.into_any())
}

/// The points of a contiguous array whose last axis has x and y.
pub fn points<'a>(array: &'a PyReadonlyArrayDyn<f64>) -> PyResult<&'a [[f64; 2]]> {
    Ok(array.as_slice()?.as_chunks().0)
}

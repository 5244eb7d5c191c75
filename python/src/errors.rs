//! The library's errors as Python's exceptions.

use std::str::FromStr;

use groundwave::Error;
use pyo3::create_exception;
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

create_exception!(
    groundwave,
    SceneError,
    PyValueError,
    "A scene cannot be read, or is not valid."
);
create_exception!(
    groundwave,
    DeviceError,
    PyRuntimeError,
    "The GPU or its driver is missing, or has failed."
);

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Scene(_) => SceneError::new_err(message),
        Error::Request(_) => PyValueError::new_err(message),
        Error::Write { .. } => PyOSError::new_err(message),
        Error::Device(_) => DeviceError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    }
}

/// Reads the name of a device, a kernel or the like. An error names the argument that it came in.
pub fn parse<T: FromStr<Err = Error>>(argument: &str, name: &str) -> PyResult<T> {
    name.parse()
        .map_err(|why| PyValueError::new_err(format!("`{argument}`: {why}")))
}

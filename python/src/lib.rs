//! The extension module `groundwave._core`.
//!
//! It only carries values between Python and the library. The package in python/groundwave checks
//! the shapes of arguments, and holds everything that users call. `_core.pyi` gives the types.

mod arrays;
mod errors;
mod inversion;
mod jobs;
mod results;
mod runtime;
mod scenes;
mod shared;
mod simulate;
mod steppers;
mod training;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

use pyo3::prelude::*;

/// Runs the `groundwave` program, and returns its exit status.
#[pyfunction]
fn run_program(py: Python, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| groundwave::binding::run_program(arguments));
    // Rust flushes its output only at the end of its own `main`. If that fails, the reader has gone.
    let _ = std::io::stdout().flush();
    status
}

/// Adds the folders of Python's packages to the search for NVRTC.
#[pyfunction]
fn search_for_nvrtc_in(folders: Vec<PathBuf>) {
    groundwave::binding::search_python_packages(folders);
}

#[pymodule(gil_used = true)]
mod _core {
    #[pymodule_export]
    use super::errors::{DeviceError, SceneError};
    #[pymodule_export]
    use super::inversion::invert;
    #[pymodule_export]
    use super::jobs::device_name;
    #[pymodule_export]
    use super::results::{analyse_velocities, fit, model, open_result, process};
    #[pymodule_export]
    use super::results::{save_result, scan};
    #[pymodule_export]
    use super::scenes::{Scene, builtin_names, open_scene, read_gprmax_text, read_text, read_toml};
    #[pymodule_export]
    use super::simulate::{Pullback, simulate, time_step, vjp};
    #[pymodule_export]
    use super::steppers::{Diffuser, Simulation};
    #[pymodule_export]
    use super::training::TrainingSet;
    #[pymodule_export]
    use super::{run_program, search_for_nvrtc_in};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

//! A 2D simulator of ground-penetrating radar. It uses the finite-difference time-domain (FDTD)
//! method on a GPU or the CPU, and gives the same traces as gprMax.
//!
//! A [`Scene`] is read from TOML or from a gprMax model. [`scan`] runs its survey and returns a
//! [`Radargram`]. A [`Simulation`] steps a single shot, and can take [`Snapshot`]s of the fields.
//! [`Options`] choose the device, and a [`Context`] keeps it open from one run to the next.
//! A [`TraceFile`] is a measured line, whose depths and velocities it can fit.
//!
//! # A survey
//!
//! ```
//! use groundwave::{Component, Options, Radargram, Scene};
//!
//! let radargram = groundwave::scan(&Scene::builtin("rebar")?, 3, &Options::default())?;
//! let path = std::env::temp_dir().join(format!("rebar-{}.h5", std::process::id()));
//! radargram.save(&path)?;
//! let stored = Radargram::load(&path)?;
//! assert_eq!(stored.trace(0, Component::Ez, 2), radargram.trace(0, Component::Ez, 2));
//! # std::fs::remove_file(path).unwrap();
//! # Ok::<(), groundwave::Error>(())
//! ```
//!
//! # A parameter sweep
//!
//! A scene is text, so `format!` can vary it. Here the travel time of the echo from a metal plate
//! 0.3 m down recovers the permittivity of the ground.
//!
//! ```
//! use groundwave::{Component, Options, Scene};
//!
//! for permittivity in [3.0, 5.0, 8.0] {
//!     let scene = Scene::from_toml(&format!(
//!         "version = 1
//!          domain = {{ size = [0.5, 0.5], cell = 0.004, time_window = 9e-9 }}
//!          materials.ground.permittivity = {permittivity}
//!          waveforms.pulse.frequency = 900e6
//!          shapes = [
//!              {{ type = 'layer', material = 'ground' }},
//!              {{ type = 'layer', material = 'pec', top = 0.1 }},
//!          ]
//!          sources = [{{ position = [0.25, 0.4], waveform = 'pulse' }}]
//!          receivers = [{{ position = [0.25, 0.4] }}]"
//!     ))?;
//!     let radargram = groundwave::scan(&scene, 1, &Options::default())?;
//!     let trace = radargram.trace(0, Component::Ez, 0).unwrap();
//!     let after_pulse = (3.5e-9 / radargram.time_step()) as usize;
//!     let by_value = |&a: &usize, &b: &usize| trace[a].total_cmp(&trace[b]);
//!     let echo = (after_pulse..trace.len()).max_by(by_value).unwrap();
//!     let travel = echo as f64 * radargram.time_step() - 2f64.sqrt() / 900e6;
//!     assert!(((3e8 * travel / 0.6).powi(2) / permittivity - 1.0).abs() < 0.1);
//! }
//! # Ok::<(), groundwave::Error>(())
//! ```
//!
//! # One shot, step by step
//!
//! ```
//! use groundwave::{Component, Kernel, Options, Scene, Simulation};
//!
//! let mut simulation = Simulation::new(&Scene::builtin("bare-ground")?, &Options::default())?;
//! simulation.advance(100)?;
//! simulation.set_kernel(Kernel::Naive);
//! simulation.advance(100)?;
//! let field = simulation.snapshot()?.values(Component::Ez).unwrap();
//! assert!(field.iter().any(|value| value.abs() > 100.0));
//! # Ok::<(), groundwave::Error>(())
//! ```
//!
//! # Many runs on one device
//!
//! Opening a GPU and loading its kernels takes longer than a small scan does. A [`Context`] does
//! both once.
//!
//! ```
//! use groundwave::{Context, Options, Scene};
//!
//! let context = Context::new(&Options::default())?;
//! for name in ["rebar", "bare-ground"] {
//!     let radargram = context.scan(&Scene::builtin(name)?, 1)?;
//!     assert_eq!(radargram.traces(), 1);
//! }
//! # Ok::<(), groundwave::Error>(())
//! ```

#![warn(missing_docs)]

// The modules are listed from the bottom up: each imports only from those before it.
// docs/architecture.md describes them, and tests/suite/architecture.rs enforces the order.

// Units, limits, precision and errors.
mod base;

// The Yee grid.
mod grid;

// What the user means: shapes, materials and antennas.
mod scene;

// What the user keeps: radargrams and snapshots.
mod traces;

// A scene as numbers: update coefficients and shots.
mod model;

// Filters, migration and velocity fits.
mod processing;

// The time stepping, with one folder for each kind of device.
mod engine;

// A model running on a device: one shot, a scan, or diffusion.
mod simulation;

// From traces back to the ground.
mod inversion;

// Pictures, for the window and for files alike.
mod render;

// Reading and writing files.
mod format;

// Benchmarks and self-checks.
mod bench;

// The window.
#[cfg(feature = "window")]
mod app;

// The command line.
mod cli;

/// What the Python package needs besides the library. This is not part of the library's interface.
#[doc(hidden)]
pub mod binding;

pub use base::diagnostic::Diagnostic;
pub use base::error::{Error, Result};
pub use base::precision::Precision;
pub use engine::{Device, Kernel};
pub use format::field::{ReadOptions, SurveyKind};
pub use format::{FitOptions, ModelOptions, TraceFile};
pub use grid::Component;
pub use inversion::{Inversion, InversionOptions, Iteration};
pub use model::{Acquisition, Dipole};
pub use processing::{Arrival, PipeFit, VelocityAnalysis};
pub use scene::{CellValues, Ground, Scene, VelocityLayer};
pub use simulation::{Context, Diffuser, Options, Simulation, scan};
pub use simulation::{GradientOptions, Gradients, Pullback};
pub use traces::{Gathers, Radargram, Snapshot};

/// Runs the `groundwave` program. This is not part of the library's interface.
#[doc(hidden)]
pub use cli::main;

/// Makes the examples of the manual's library page run as documentation tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

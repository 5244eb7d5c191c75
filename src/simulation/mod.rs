//! Runs models on a device.
//!
//! A [`Context`] is an open device. On it, a `Solver` steps a batch of shots and knows nothing of
//! scenes. A [`Simulation`] is a solver whose shots come from a scene's survey, and a [`Scan`]
//! runs a whole survey in batches. A [`DiffusionSimulation`] is the counterpart for diffusion.
//! `arrays` and `many_scenes` put the shots of many models into one batch.

#[cfg(test)]
mod adapter_tests;
mod arrays;
mod context;
mod device_queue;
mod diffuser;
mod diffusion;
mod gradient;
mod ground_detail;
mod growth;
mod instability;
mod many_scenes;
pub(crate) mod memory;
mod options;
mod pace;
mod progress;
mod replay;
mod scan;
mod solver;
mod stepper;
pub(crate) mod time_lapse;
mod wave;

pub use context::Context;
pub(crate) use context::LazyContext;
pub(crate) use device_queue::{DeviceQueue, ScanCost};
pub use diffuser::Diffuser;
pub(crate) use diffusion::DiffusionSimulation;
pub(crate) use gradient::{AdjointSources, GradientSolver, Sampling};
pub use gradient::{GradientOptions, Gradients, Pullback};
#[cfg(feature = "window")]
pub(crate) use instability::explain_instability;
pub use options::Options;
pub(crate) use replay::{Replay, Running, WavePart};
pub use scan::scan;
pub(crate) use scan::{Scan, ScanObserver};
pub(crate) use solver::Solver;
pub(crate) use stepper::{Quantity, SavedState, Stepper};
pub use wave::Simulation;

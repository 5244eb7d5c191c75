//! Full-waveform inversion: the ground whose simulated traces match the data.
//!
//! `observed` puts the data into the coordinates of the `start`. `misfit` compares them with
//! simulated traces, frequency by frequency, and fits the wavelet. `unknowns` says what may change,
//! and `regularisation` what it costs. `objective` joins all those to the gradients of one or more
//! devices. `descent` is L-BFGS on it, which `search` runs in one band of frequencies after another.
//! `doubts` says why the result may not be trusted, and `outcome` gives it as maps and as a scene.
//! `arrival` finds the ground that one arrival of one trace has passed through.

#[cfg(feature = "window")]
mod arrival;
mod descent;
mod doubts;
mod misfit;
mod objective;
mod observed;
mod options;
mod outcome;
mod preconditioner;
mod regularisation;
mod search;
mod start;
mod unknowns;

#[cfg(feature = "window")]
pub(crate) use arrival::{Arrival, ArrivalSensitivity};
pub use options::InversionOptions;
pub(crate) use search::Checkpoint;
pub use search::{Inversion, Iteration};

//! B-scans and their processing: filters, migration, depth conversion and velocity fits.
//!
//! A [`Dataset`] holds the raw traces of a survey. [`Dataset::process`] copies some of them into a
//! [`Bscan`] and applies a [`Pipeline`] of steps to the copy, so raw data are never altered.
//!
//! To add a processing step, name it in `steps.rs`, describe its parameters in `parameters.rs`,
//! write it in `filters.rs`, call it from `apply.rs`, and list it in the help in
//! src/cli/export_arguments.rs.

mod apply;
mod bscan;
mod columns;
mod comparison;
mod dataset;
mod filters;
mod fit;
mod ground;
mod half_space;
mod hyperbola;
mod interpolation;
mod line_source;
mod migration;
mod parameters;
mod pipeline_text;
mod plausible;
mod process;
mod processed;
mod pulse;
mod resampling;
mod semblance;
mod settings;
mod steps;
#[cfg(test)]
mod tests;
mod wavelet;

pub(crate) use bscan::Bscan;
pub(crate) use columns::{Column, HorizontalAxis};
pub(crate) use dataset::{DEFAULT_VELOCITY, Dataset};
pub(crate) use filters::median;
#[cfg(feature = "window")]
pub(crate) use filters::nth_smallest;
pub use fit::PipeFit;
pub(crate) use ground::Ground;
pub(crate) use hyperbola::PickRow;
#[cfg(feature = "window")]
pub(crate) use process::PICTURE_TRACES;
pub(crate) use processed::{Agreement, Processed};
pub(crate) use semblance::Semblance;
pub use semblance::{Arrival, VelocityAnalysis};
pub(crate) use settings::{Comparison, ProcessingSettings, TraceChoice};
pub(crate) use steps::{Filter, Pipeline, Step};

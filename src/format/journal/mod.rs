//! The journal, which lets an interrupted run be resumed.
//!
//! While a run goes on, its work is saved to `OUTPUT.resume`, beside the result. The file begins
//! with one line of JSON that says which run it belongs to, and then has binary records. It is
//! removed when the result has been written.
//!
//! A radar scan writes version 1 of the format, in `scan.rs`, which has one record for each trace.
//! Diffusion writes version 2, in `diffusion.rs`, which also has records of the field. A training
//! set writes version 3, in `training.rs`, which has one record for each sample. An inversion
//! writes version 4, in `inversion.rs`.

mod checked;
mod diffusion;
mod file;
mod inversion;
mod record;
mod scan;
mod training;

pub(crate) use diffusion::DiffusionJournal;
pub(crate) use file::EarlierTraces;
pub(super) use inversion::InversionJournal;
pub(crate) use scan::Journal;
pub(super) use training::TrainingJournal;

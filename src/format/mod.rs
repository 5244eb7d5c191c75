//! Reads and writes files: scenes, results, journals and exports.
//!
//! Each file format has a file or a folder of its own here. To add one:
//!
//! - A format for **scenes** is a function that turns text into a `Draft`, as `toml` and `gprmax`
//!   do. `scene_file.rs` chooses the reader by the file's name. Read text with `text.rs`, so that
//!   errors can point at their lines.
//! - A format for **exports** is a function that saves a processed `Bscan`, as `csv`, `segy` and
//!   `dzt` do. `export` chooses the writer. Write through a `StagedFile`, so that a failure leaves
//!   no half-written file.
//! - **Results** are HDF5 files, which `hdf5` reads and writes.
//! - **Measured lines** are read by `field`, which has a file for each instrument's format.
//!
//! `input.rs` opens a file that may be a scene, a result or a measured line.

mod abandoned;
mod builtin;
mod columns;
mod contents;
pub(crate) mod csv;
mod draft;
mod dzt;
#[cfg(feature = "window")]
mod edited_file;
pub(crate) mod export;
pub(crate) mod field;
mod fingerprint;
mod gif;
mod gprmax;
pub(crate) mod hdf5;
mod hdf5_file;
mod input;
mod inversion_run;
mod journal;
#[cfg(feature = "window")]
mod kept_traces;
mod line_model;
mod map_file;
mod paths;
pub(crate) mod png;
mod scene_file;
mod segy;
mod staged;
mod streamed;
pub(crate) mod text;
mod toml;
mod trace_file;
mod trace_file_analysis;
pub(crate) mod training_sample;
pub(crate) mod training_set;

#[cfg(feature = "window")]
pub(crate) use builtin::NEW_SCENE;
pub(crate) use builtin::{DEFAULT_SCENE, SMALL_DEFAULT_SCENE};
#[cfg(feature = "window")]
pub(crate) use edited_file::OriginalFile;
pub(crate) use fingerprint::fingerprint;
pub(crate) use input::Input;
#[cfg(feature = "window")]
pub(crate) use inversion_run::ensure_one_source;
pub(crate) use journal::{DiffusionJournal, EarlierTraces, Journal};
#[cfg(feature = "window")]
pub(crate) use kept_traces::keep_traces;
#[cfg(feature = "window")]
pub(crate) use line_model::scene_of_line;
#[cfg(feature = "window")]
pub(crate) use paths::{folder_of, is_toml};
#[cfg(feature = "window")]
pub(crate) use scene_file::SceneFile;
pub(crate) use staged::{StagedFile, ensure_inside_folder, refuse_to_overwrite};
pub use trace_file::TraceFile;
pub(crate) use trace_file_analysis::ensure_within;
pub use trace_file_analysis::{FitOptions, ModelOptions};

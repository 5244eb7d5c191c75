//! HDF5 files, in the layouts that gprMax uses.
//!
//! - A **result** is gprMax's output file, to which Groundwave adds the scene, its ground, a label
//!   and any snapshots. `result.rs` writes one, and `stored.rs` reads one. docs/results.md has the
//!   layout.
//! - A **part** is a result that holds one shard of a scan. `merge.rs` joins the parts.
//! - `snapshot.rs` writes the files that gprMax's `#snapshot` command asks for.
//! - `processed.rs` writes a processed B-scan, and `training_set.rs` a training set.
//! - `inverted.rs` writes the result of an inversion.

mod attributes;
mod chunks;
mod diffusion;
mod finished;
mod frames;
mod ground;
mod inverted;
mod label;
mod measured;
mod merge;
mod open;
mod processed;
mod read_samples;
mod read_traces;
mod reals;
mod result;
mod scales;
mod snapshot;
mod staged;
mod stored;
mod training_set;
mod versions;
mod write_traces;

pub(crate) use finished::{FinishedResult, Likeness};
pub(crate) use frames::FrameContents;
pub(super) use inverted::{ensure_writable, inverted_scene_text, save_inverted};
pub(crate) use measured::save_without_scene;
pub(crate) use merge::{merge, part_path};
pub(super) use open::is_result;
pub(crate) use open::{misleading_name, source_count};
pub(super) use processed::save_processed;
pub(crate) use result::ResultFile;
pub(crate) use snapshot::{requested_snapshot_path, write_requested_snapshot};
pub(crate) use stored::Instant;
pub(super) use stored::Stored;
pub(super) use training_set::TrainingFile;

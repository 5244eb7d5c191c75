//! What the user keeps from a run: the traces of a scan, and snapshots of the fields.

mod gathers;
mod radargram;
mod shard;
mod snapshot;
mod trace_set;

pub use gathers::Gathers;
pub use radargram::Radargram;
pub(crate) use shard::Shard;
pub use snapshot::Snapshot;
pub(crate) use trace_set::{Measurement, Output, Recording, Trace, TraceSet};

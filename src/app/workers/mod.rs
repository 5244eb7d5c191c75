//! The threads behind the window, and the messages to and from them. Nothing here uses egui.
//!
//! The *worker* thread owns the device. It plays one shot, and between frames it computes the
//! scan. The *processor* thread keeps the scan's traces and turns them into a B-scan. The window
//! reaches both through [`Workers`]. An inversion has a third thread, which the processor starts.
//!
//! Requests go to the threads through channels. Pictures come back through slots that hold only
//! the latest one. Samples, notices and errors come back through a queue that loses nothing.

mod channels;
mod inversion;
mod inversion_link;
mod job;
mod live_scan;
mod messages;
mod pace;
mod processor;
mod race;
mod roofline;
mod scan_cache;
mod session;
mod threads;
mod timings;
mod transport;
mod worker;

pub(super) use inversion_link::{
    InversionCommand, InversionHandle, InversionProgress, InversionStage, InversionSubject,
    InversionUpdate,
};
pub(super) use messages::{
    Command, Event, FieldView, Frame, Job, JobEvent, JobId, JobKind, JobOutput, JobTicket, Notice,
    OpenReason, OpenRequest, OtherRun, PictureSettings, PlottedQuantity, ProcessedRadargram,
    ProcessingRequest, SimulationInfo, SnapshotFormat, Status, TimeLapse,
};
pub(super) use pace::FRAME_TIME;
pub(super) use threads::Workers;

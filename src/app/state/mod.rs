//! All that the window remembers between frames, and how it follows the threads' messages.
//!
//! [`App`] holds the whole of it. Nothing here draws: the panels and the plots are drawn afresh
//! from this state in every frame.

mod app;
mod camera;
mod document;
mod history;
mod inversion;
mod jobs;
mod performance;
mod playback;
mod plots;
mod radargram;
mod selection;
mod settings;
mod undo;
mod velocities;

pub(super) use app::{App, Message};
pub(super) use camera::Camera;
pub(super) use document::Document;
pub(super) use inversion::{InversionPicture, InversionView, MapProperty};
pub(super) use performance::Performance;
pub(super) use playback::{FieldTexture, Playback, TimeAxis};
pub(super) use plots::{Drag, PlotState, View};
pub(super) use radargram::{Ascan, RadargramView, ScanState, StepChoice};
pub(super) use settings::{Settings, Tab};
pub(super) use velocities::GatherVelocities;

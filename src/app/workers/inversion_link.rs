//! The connection between the window and the thread of an inversion.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use image::RgbaImage;

use crate::base::sync::lock;
use crate::bench::Cancellation;
use crate::grid::Grid;
use crate::inversion::{InversionOptions, Iteration};
use crate::scene::Point;

/// What is to be inverted, and from which start.
#[derive(Clone, Debug, PartialEq)]
pub enum InversionSubject {
    /// The scene's own survey, from the same scene without its targets.
    OwnSurvey,
    /// The run that the scene is compared with, from the scene. It has no file if it was kept.
    OtherRun { file: Option<PathBuf> },
    /// The open traces, which were read from `data`, from the scene in the file `start`.
    OpenTraces { data: PathBuf, start: PathBuf },
}

/// All that an inversion's thread gets from the window.
pub struct InversionRequest {
    pub subject: InversionSubject,
    pub options: InversionOptions,
    pub(super) commands: Receiver<InversionCommand>,
    pub(super) latest: Arc<Mutex<Option<InversionUpdate>>>,
    pub(super) cancellation: Cancellation,
}

/// The window's end of the connection. Dropping it cancels the inversion.
pub struct InversionHandle {
    commands: Sender<InversionCommand>,
    latest: Arc<Mutex<Option<InversionUpdate>>>,
    cancellation: Cancellation,
}

/// What the window asks of an inversion. It is done between two iterations.
pub enum InversionCommand {
    Pause,
    Resume,
    /// Writes the ground so far to this file.
    Save(PathBuf),
}

/// What an inversion tells the window. A new update replaces one that the window has not yet taken.
pub enum InversionUpdate {
    /// It could not begin. The reason has gone to the window as a failure.
    Refused,
    Progress(Box<InversionProgress>),
}

/// Whether an inversion is at work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InversionStage {
    Running,
    Paused,
    /// An iteration has failed. The ground so far can be saved, and the iteration tried again.
    Failed,
    Finished,
}

/// The facts about an inversion that do not change as it runs. Maps go row by row from the bottom.
pub struct InversionSetting {
    pub grid: Grid,
    /// Whether `reference` is the true ground. Otherwise it is the start.
    pub has_truth: bool,
    /// The permittivity and the conductivity that the result is shown beside.
    pub reference: [Vec<f64>; 2],
    /// How well the survey sees each cell. It is 0 where the ground is held fixed.
    pub sensitivity: Vec<f64>,
    /// The distinct positions of the sources, and those of the receivers.
    pub antennas: [Vec<Point>; 2],
    /// The radargram of the data, with its number of traces and its duration in seconds.
    pub data: RgbaImage,
    pub traces: usize,
    pub duration: f64,
}

/// An inversion after one of its iterations.
pub struct InversionProgress {
    pub setting: Arc<InversionSetting>,
    pub stage: InversionStage,
    /// The fraction of the iterations that are done.
    pub fraction: f32,
    /// Whether there are iterations whose result has not been saved.
    pub is_unsaved: bool,
    /// The permittivity and the conductivity so far.
    pub found: [Vec<f64>; 2],
    /// The radargram of that ground, on the scale of the data's.
    pub predicted: RgbaImage,
    pub history: Vec<Iteration>,
    pub warnings: Vec<String>,
}

impl InversionHandle {
    /// A handle, and the request that starts its inversion.
    pub fn new(subject: InversionSubject, options: InversionOptions) -> (Self, InversionRequest) {
        let (sender, receiver) = channel();
        let handle = Self {
            commands: sender,
            latest: Arc::default(),
            cancellation: Cancellation::default(),
        };
        let request = InversionRequest {
            subject,
            options,
            commands: receiver,
            latest: handle.latest.clone(),
            cancellation: handle.cancellation.clone(),
        };
        (handle, request)
    }

    pub fn send(&self, command: InversionCommand) {
        // This fails only if the inversion was refused, and then there is nothing to command.
        let _ = self.commands.send(command);
    }

    /// The latest update, if one has arrived since the last call.
    pub fn take_update(&self) -> Option<InversionUpdate> {
        lock(&self.latest).take()
    }
}

impl Drop for InversionHandle {
    fn drop(&mut self) {
        self.cancellation.cancel();
    }
}

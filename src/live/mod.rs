//! The thread that owns the running simulation, and the messages to and from it.
//!
//! Commands go to it by a channel. Pictures come back through a one-slot mailbox in which the latest wins;
//! traces, remarks and errors through a queue that loses nothing.

mod errand;
mod insight;
mod pace;
mod session;
mod worker;

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::bench::{Benchmark, Report};
use crate::diagnostic::Diagnostic;
use crate::engine::Kernel;
use crate::model::Model;
use crate::options::Options;
use crate::profile::KernelProfile;
use crate::render::{ColourScale, FieldPicture, Framing};
use crate::scene::{Point, Scene, Timeline};
use crate::stepper::Quantity;
use insight::Insight;

pub(crate) enum Command {
    /// Replaces the running scene and plays. If it fails, the old one stays.
    Open {
        name: String,
        scene: Box<Scene>,
    },
    Play(bool),
    Step,
    Restart,
    /// At 1, the time window takes [`pace::WINDOW_SECONDS`].
    Speed(f64),
    Kernel(Kernel),
    Look(Look),
    /// Every kernel from the present state, which is then restored.
    Race,
    /// Pauses, so that the errand has the device to itself.
    Run(Errand),
    /// Which receiver's trace to send.
    Listen(usize),
    Save {
        format: SaveFormat,
        folder: PathBuf,
    },
}

pub(crate) enum Errand {
    Benchmark(Benchmark),
    TimeLapse,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SaveFormat {
    Hdf5,
    Png,
}

/// What the pictures should show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Look {
    pub framing: Framing,
    /// An index into [`Opened::quantities`].
    pub quantity: usize,
    pub scale: ColourScale,
    pub show_materials: bool,
}

/// How things stand.
pub(crate) struct Status {
    pub step: usize,
    pub playing: bool,
    pub kernel: Kernel,
    /// Of each kernel that has run, in the order of the ladder.
    pub profiles: Vec<(Kernel, KernelProfile)>,
    /// Cell updates a second since the last status, if any were timed.
    pub latest_rate: Option<f64>,
    pub costs: FrameCosts,
}

/// What the worker last spent on each part of a frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameCosts {
    pub solve: Duration,
    pub reduce: Duration,
    pub colour: Duration,
}

pub(crate) struct Frame {
    pub status: Status,
    /// None until a [`Look`] has come.
    pub picture: Option<FieldPicture>,
}

/// A scene that is ready to run.
pub(crate) struct Opened {
    pub name: String,
    pub scene: Scene,
    pub model: Arc<Model>,
    pub timeline: Timeline,
    /// Each with its colour scale at no gain.
    pub quantities: Vec<(Quantity, ColourScale)>,
    /// Receivers or probes, then sources, which are marked true.
    pub marks: Vec<(Point, bool)>,
    pub insight: Insight,
    pub warnings: Vec<Diagnostic>,
    pub device: String,
    /// What the device's times come from.
    pub clock: &'static str,
}

pub(crate) enum Event {
    Opened(Box<Opened>),
    /// The listened receiver's samples from this one on, by quantity. They replace any later ones.
    Samples {
        from: usize,
        quantities: Vec<Vec<f64>>,
    },
    Report(Box<Report>),
    TimeLapse(image::RgbaImage),
    /// The share of an errand that is done; none when it has ended.
    Progress(Option<f32>),
    Remark(String),
    Failure(String),
}

/// The window's end. Dropping it stops the worker.
pub(crate) struct Live {
    commands: Option<Sender<Command>>,
    events: Receiver<Event>,
    mailbox: Arc<Mutex<Option<Frame>>>,
    thread: Option<std::thread::JoinHandle<()>>,
}

/// The worker's end.
#[derive(Clone)]
struct Outbox {
    events: Sender<Event>,
    mailbox: Arc<Mutex<Option<Frame>>>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

impl Outbox {
    fn tell(&self, event: Event) {
        // If the window has gone, the worker is about to learn so from its commands.
        let _ = self.events.send(event);
        (self.wake)();
    }

    fn post(&self, frame: Option<Frame>) {
        *self.mailbox.lock().unwrap_or_else(PoisonError::into_inner) = frame;
        (self.wake)();
    }
}

impl Live {
    /// `wake` is called whenever there is something new to fetch.
    pub fn start(options: Options, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let ((commands, inbox), (sender, events), mailbox) = (channel(), channel(), Arc::default());
        let outbox = Outbox { events: sender, mailbox: Arc::clone(&mailbox), wake: Arc::new(wake) };
        let thread = std::thread::spawn(move || worker::run(options, &inbox, &outbox));
        Self { commands: Some(commands), events, mailbox, thread: Some(thread) }
    }

    pub fn send(&self, command: Command) {
        // A worker that has died has already said why.
        let _ = self.commands.as_ref().map(|commands| commands.send(command));
    }

    pub fn events(&self) -> Vec<Event> {
        self.events.try_iter().collect()
    }

    pub fn frame(&self) -> Option<Frame> {
        self.mailbox.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

impl Drop for Live {
    /// Waits, so that a file being saved is finished.
    fn drop(&mut self) {
        self.commands = None;
        let _ = self.thread.take().map(std::thread::JoinHandle::join);
    }
}

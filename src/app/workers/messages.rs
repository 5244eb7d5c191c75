//! The values that pass between the window and its threads.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use image::RgbaImage;
use indexmap::IndexMap;

use super::inversion_link::InversionRequest;
use super::roofline::Roofline;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Error;
use crate::bench::{Benchmark, Cancellation, Report};
use crate::engine::profile::KernelProfile;
use crate::engine::{Device, Kernel, Remark};
use crate::format::export::Export;
use crate::format::field::ReadOptions;
use crate::format::hdf5::Instant;
use crate::grid::Component;
use crate::inversion::{Arrival, ArrivalSensitivity};
use crate::model::PreparedScene;
use crate::processing::{Agreement, Bscan, Ground, PipeFit, ProcessingSettings, VelocityAnalysis};
use crate::render::{ColourScale, FieldPicture, Framing, LegendEntry};
use crate::scene::{Hyperbola, Scene, Table, Timeline};
use crate::simulation::{Context, Quantity, WavePart};
use crate::traces::{Trace, TraceSet};

/// What the window asks of the worker thread.
pub enum Command {
    Open(Box<OpenRequest>),
    /// Plays on, or from the start if the simulation has ended.
    Play,
    Pause,
    /// Returns to step 0.
    Restart,
    /// Goes to this step, and pauses there.
    Seek(usize),
    /// Goes this many steps forwards, or backwards if it is negative, and pauses there.
    SkipSteps(isize),
    /// Moves the antennas to this trace, and keeps the instant.
    GoToTrace(usize),
    /// Moves the antennas to a trace, plays quickly from rest to a step, and pauses there.
    ReplayTo {
        trace: usize,
        step: usize,
    },
    /// Sets the speed of play, as a multiple of the normal speed.
    SetSpeed(f64),
    SetKernel(Kernel),
    /// Moves the wave and the scan to this device. It is opened anew even if it is in use, which
    /// recovers one that has been lost.
    SetDevice(Device),
    SetPicture(PictureSettings),
    SetWavePart(WavePart),
    /// Chooses the receiver or probe whose samples are sent to the window.
    SelectReceiver(usize),
    ResumeScan,
    PauseScan,
    /// Forgets the traces of earlier scenes, so that a return to one of them is scanned again.
    ForgetScans,
    /// Times every kernel from the current state, and then restores that state.
    Race,
    /// Pauses the wave and the scan, and starts a job. Later commands wait for a benchmark to end,
    /// so that it has the device to itself.
    StartJob {
        job: Job,
        ticket: JobTicket,
    },
    /// Pauses the wave, and starts an inversion on the worker's device.
    Invert(Box<InversionRequest>),
    /// Saves the fields in a new file, once the simulation has reached any step that it is on its
    /// way to.
    SaveSnapshot {
        format: SnapshotFormat,
        folder: PathBuf,
    },
}

/// A scene, or stored traces, or both, to show in place of what is on screen.
pub struct OpenRequest {
    /// The window's number for this request. Everything that is made from it carries the number.
    pub revision: u64,
    /// The name of the file without its extension, or of the built-in scene.
    pub name: String,
    /// It is `None` for a result file that holds no scene.
    pub scene: Option<Scene>,
    /// Traces from a result file, which need not be computed.
    pub stored_traces: Option<TraceSet>,
    /// The instant to go to and pause at, if the file is a snapshot.
    pub instant: Option<Instant>,
    pub reason: OpenReason,
}

/// Why the scene of an [`OpenRequest`] is opened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OpenReason {
    /// It is an edit of the scene on screen, so the trace, the instant and the kernel are kept.
    Edit,
    /// It was read from a file, and plays from the start.
    File,
    /// It is built in, and plays from the start. On a slow device, its scan may stop early.
    BuiltIn,
}

/// Work for the device that takes long enough to be worth cancelling.
pub enum Job {
    Benchmark(Benchmark),
    /// Scans the wet ground of a diffusion scene at each of the scene's times.
    TimeLapse,
    /// Finds how the time of an arrival depends on the scene's ground.
    Sensitivity(Arrival),
}

impl Job {
    pub fn kind(&self) -> JobKind {
        match self {
            Self::Benchmark(_) => JobKind::Benchmark,
            Self::TimeLapse => JobKind::TimeLapse,
            Self::Sensitivity(_) => JobKind::Sensitivity,
        }
    }
}

/// The kinds of long job that the status line can show and cancel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JobKind {
    Benchmark,
    TimeLapse,
    Sensitivity,
    Export,
}

impl fmt::Display for JobKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Benchmark => "benchmark",
            Self::TimeLapse => "time-lapse",
            Self::Sensitivity => "sensitivity",
            Self::Export => "export",
        })
    }
}

/// A number that no other job of the window has had.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JobId(pub u64);

/// What ties a job or an export to the window's request for it.
#[derive(Clone)]
pub struct JobTicket {
    pub id: JobId,
    /// The revision of the scene that it is meant for.
    pub revision: u64,
    pub cancellation: Cancellation,
}

/// What a job or an export tells the window.
pub enum JobEvent {
    /// The fraction that is done, from 0 to 1.
    Progress(f32),
    /// Its output, or the message of its error. Every job sends this once, and nothing after it.
    Ended(Result<JobOutput, String>),
}

/// What a long job gives when it succeeds.
pub enum JobOutput {
    Report(Box<Report>),
    TimeLapse(TimeLapse<RgbaImage>),
    Sensitivity(ArrivalSensitivity),
    /// This file has been written.
    File(PathBuf),
}

/// What the surveys of a time-lapse show.
pub struct TimeLapse<Figure> {
    /// Their radargrams.
    pub figure: Figure,
    /// The time of each in seconds, and its change from the first in per cent.
    pub changes: Vec<[f64; 2]>,
}

/// The kind of file that a snapshot is saved as.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SnapshotFormat {
    Hdf5,
    Png,
}

/// What the pictures of the field should show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PictureSettings {
    pub framing: Framing,
    /// An index into [`SimulationInfo::quantities`].
    pub quantity: usize,
    /// The colour scale before any gain.
    pub scale: ColourScale,
    /// The user's gain, in decibels.
    pub gain: f32,
    /// The [`FieldView::wave_gain`] at which the user has fixed the colours. Without one, they
    /// follow the wave.
    pub fixed_gain: Option<f32>,
    /// Whether the scale is logarithmic.
    pub decibels: bool,
    pub show_materials: bool,
}

/// What the threads tell the window, apart from pictures.
pub enum Event {
    /// A simulation is ready to play.
    Opened(Box<SimulationInfo>),
    /// The selected receiver's samples from index `from` on, with one list for each quantity. A
    /// diffusion has one list for each probe instead. They replace any that the window has from
    /// that index on.
    Samples {
        from: usize,
        quantities: Vec<Vec<f64>>,
    },
    /// The result of a race.
    Report(Box<Report>),
    Job {
        id: JobId,
        event: JobEvent,
    },
    /// The scan has stopped, although the window did not ask it to.
    ScanStopped,
    /// The answer to [`ProcessingRequest::Fit`].
    Fitted {
        start: Hyperbola,
        fitted: Box<PipeFit>,
    },
    /// The answer to [`ProcessingRequest::ModelLine`], for the line of this revision.
    Modelled {
        revision: u64,
        scene: Box<Scene>,
    },
    /// The answer to [`ProcessingRequest::MeasurePulse`], for the scene of this revision.
    Pulse {
        revision: u64,
        current: Table,
    },
    /// The answer to [`ProcessingRequest::AnalyseVelocities`], with the gather's title.
    Velocities(String, Box<VelocityAnalysis>),
    Notice(Notice),
    /// The message of an error.
    Failure(String),
}

/// Something for the status line that is not an error.
#[derive(Debug)]
pub enum Notice {
    /// The device has something to say.
    Device(Remark),
    /// This file has been written.
    Saved(PathBuf),
    /// A job was cancelled, and has stopped.
    Cancelled(JobKind),
    /// The scan of a built-in scene has stopped after computing one trace in every `spacing`.
    ScanStoppedEarly { spacing: usize },
    /// This change has been undone.
    Undone(String),
    /// This change has been made again.
    Redone(String),
}

impl Notice {
    /// Whether it says that kernels are being compiled.
    pub fn is_compiling(&self) -> bool {
        matches!(self, Self::Device(Remark::Compiling { .. }))
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Device(remark) => write!(f, "{remark}"),
            Self::Saved(path) => write!(f, "saved {}", path.display()),
            Self::Cancelled(kind) => write!(f, "the {kind} was cancelled"),
            Self::Undone(change) => write!(f, "undid {change}"),
            Self::Redone(change) => write!(f, "redid {change}"),
            Self::ScanStoppedEarly { spacing } => write!(
                f,
                "to save time, only one trace in {spacing} was computed; press Scan for the others"
            ),
        }
    }
}

/// The facts about an open simulation that do not change as it plays.
pub struct SimulationInfo {
    /// The revision of the request that opened it.
    pub revision: u64,
    /// Whether it carries on from the simulation before it, as it does after an edit.
    pub continues_previous: bool,
    /// The name that the request gave.
    pub name: String,
    pub prepared: PreparedScene,
    pub timeline: Timeline,
    pub quantities: Vec<PlottedQuantity>,
    /// The height of the ground's surface in metres, if the scene has ground.
    pub surface: Option<f64>,
    pub roofline: Roofline,
    pub warnings: Vec<Diagnostic>,
    /// The name of the hardware.
    pub device: String,
    /// The name of the clock that the device's times come from.
    pub clock: &'static str,
}

/// A quantity that can be shown, such as Ez.
pub struct PlottedQuantity {
    pub quantity: Quantity,
    /// The colour scale that suits it, before any gain.
    pub scale: ColourScale,
}

/// The simulation at one instant.
pub struct Frame {
    pub status: Status,
    /// It is `None` until the window has sent its [`PictureSettings`], and after an error.
    pub view: Option<FieldView>,
}

/// A picture of the field, and what is needed to read it.
pub struct FieldView {
    pub picture: FieldPicture,
    /// The materials that are in view.
    pub legend: Vec<LegendEntry>,
    /// The gain that suits the colours to the wave's strength at this instant, in decibels.
    pub wave_gain: f32,
}

/// Where the simulation stands, and how fast it runs.
pub struct Status {
    /// The trace that the antennas stand at, counted from 0.
    pub trace: usize,
    pub step: usize,
    /// The step that it is on its way to, after a seek or an edit.
    pub goal: Option<usize>,
    pub is_playing: bool,
    pub kernel: Kernel,
    /// The timings of each kernel that has run, in the order of [`Kernel::LADDER`].
    pub profiles: IndexMap<Kernel, KernelProfile>,
    /// The cell updates per second since the last status, if any passes were timed.
    pub latest_rate: Option<f64>,
    pub costs: FrameCosts,
}

/// The time that the worker last spent on each part of a frame.
#[derive(Clone, Copy, Default)]
pub struct FrameCosts {
    /// Stepping the fields.
    pub solve: Duration,
    /// Reducing the cells to pixels.
    pub reduce: Duration,
    /// Colouring the pixels.
    pub colour: Duration,
}

/// One of the two versions of a scene that are scanned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SceneVariant {
    /// The scene as the user built it.
    WithTargets,
    /// The scene without its targets, which is subtracted to leave the scattered field.
    Background,
}

/// What the window or the worker asks of the processor thread.
pub enum ProcessingRequest {
    /// Drops the traces so far. Without stored traces, a scene that has a survey line starts with
    /// a blank radargram.
    Begin {
        revision: u64,
        scene: Option<PreparedScene>,
        stored_traces: Option<TraceSet>,
    },
    /// Replaces the scene by one that gives the same traces, and keeps them.
    ReplaceScene { revision: u64, scene: PreparedScene },
    /// Adds traces that have just been computed.
    AddTraces {
        traces: Vec<Trace>,
        variant: SceneVariant,
    },
    /// Processes the traces with these settings, now and whenever they change.
    Process(ProcessingSettings),
    /// Fits a hyperbola to the echo near this one's apex.
    Fit(Hyperbola),
    /// Makes a scene for a section of the line, with a pipe for each pick. The line becomes the
    /// other run, under the name `origin`.
    ModelLine {
        section: Option<[f64; 2]>,
        picks: Vec<Hyperbola>,
        origin: OtherRun,
    },
    /// Finds the source current from the other run's direct wave.
    MeasurePulse,
    /// Finds the velocities of the gather.
    AnalyseVelocities,
    /// Writes a file on a thread of its own.
    Export {
        export: Box<Export>,
        ticket: JobTicket,
    },
    /// Writes the traces of this revision beside the file in which its scene has been saved.
    KeepTraces { revision: u64, scene_file: PathBuf },
    /// Sets the run that this one and later ones can be compared with.
    SetOtherRun(OtherRun),
    /// Inverts on a thread of its own, with the worker's device or the error of opening that.
    Invert {
        request: Box<InversionRequest>,
        context: Result<Context, Error>,
    },
}

/// Where the run that is compared with comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum OtherRun {
    /// It was on screen when the user kept it.
    Kept,
    /// The options correct the headers of an instrument's file.
    File(PathBuf, ReadOptions),
}

/// A B-scan, and its image on the radargram's colour scale.
pub struct BscanPicture {
    pub bscan: Arc<Bscan>,
    pub image: RgbaImage,
}

/// A B-scan with its picture, and the choices that its traces offer.
pub struct ProcessedRadargram {
    /// The revision of the request that its traces come from.
    pub revision: u64,
    /// The settings that were asked for.
    pub processing: ProcessingSettings,
    pub bscan: Arc<Bscan>,
    pub scale: ColourScale,
    pub image: RgbaImage,
    /// The other run, if it is to stand beside this one or under the wipe.
    pub beside: Option<BscanPicture>,
    /// How well the two runs agree, if they share their axes.
    pub agreement: Option<Agreement>,
    /// The x at which the other run has its position 0, if that is a measured line and this one is
    /// simulated.
    pub line_origin: Option<f64>,
    /// The traces of the whole line. The B-scan of a long one has only some of them.
    pub line_traces: usize,
    /// The run that can be compared with, if there is one.
    pub other_run: Option<OtherRun>,
    /// The true ground, if the scene is known.
    pub ground: Option<Ground>,
    /// For each trace of the scan, whether it has been computed.
    pub ready: Vec<bool>,
    /// The number of receivers to choose from.
    pub receivers: usize,
    /// The number of traces that all the receivers recorded together.
    pub recorded_traces: usize,
    /// The components that the chosen receiver recorded.
    pub components: Vec<Component>,
    /// Whether the traces say where they were recorded.
    pub has_positions: bool,
    /// Why the settings could not be followed. If there is a reason, the B-scan is unprocessed.
    pub problem: Option<String>,
}

impl ProcessedRadargram {
    /// Whether every trace of the scan has been computed.
    pub fn is_complete(&self) -> bool {
        self.ready.iter().all(|&ready| ready)
    }
}

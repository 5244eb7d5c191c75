//! The state of the whole window, and its exchange of messages with the threads.

use std::path::PathBuf;

use egui::{Context, TextureHandle, TextureOptions};
use image::RgbaImage;
use image::imageops::thumbnail;

use super::document::Document;
use super::history::History;
use super::inversion::{InversionView, SensitivityView};
use super::jobs::Jobs;
use super::performance::Performance;
use super::playback::Playback;
use super::plots::{PlotState, View};
use super::radargram::{RadargramView, ScanState};
use super::settings::Settings;
use super::velocities::GatherVelocities;
use crate::app::files::{Files, LoadKind};
use crate::app::theme::{self, colour_image};
use crate::app::workers::{
    Command, Event, Frame, InversionHandle, InversionSubject, Job, JobEvent, JobId, JobKind,
    JobOutput, Notice, OpenReason, OpenRequest, OtherRun, ProcessingRequest, SimulationInfo,
    TimeLapse, Workers,
};
use crate::base::diagnostic::Item;
use crate::base::precision::Precision;
use crate::format::Input;
use crate::format::hdf5::Instant;
use crate::processing::Comparison;
use crate::scene::{Interpretation, Scene, Table};
use crate::simulation::Options;
use crate::traces::TraceSet;

/// The window's state.
pub struct App {
    pub workers: Workers,
    /// The precision that the command line asked for.
    pub precision: Precision,
    /// The path of the open file, or the name of a built-in scene.
    pub source: PathBuf,
    /// The scene as the user edits it. It is `None` for a result file that holds no scene.
    pub document: Option<Document>,
    pub history: History,
    /// The selected items, in the order in which they were selected. A filling is never among them.
    pub selection: Vec<Item>,
    /// The number of the latest request to open something. Each edit makes a new request.
    pub revision: u64,
    /// Whether the worker has yet to answer the latest request.
    pub is_opening: bool,
    /// The simulation on screen. It is `None` until the worker has opened the scene.
    pub playback: Option<Playback>,
    pub radargram: RadargramView,
    pub plots: PlotState,
    pub settings: Settings,
    pub files: Files,
    pub message: Option<Message>,
    pub performance: Performance,
    pub jobs: Jobs,
    /// The last time-lapse, until the scene changes.
    pub time_lapse: Option<TimeLapse<TextureHandle>>,
    /// The latest velocity analysis.
    pub velocities: Option<GatherVelocities>,
    pub inversion: Option<InversionView>,
    /// The sensitivity of an arrival, until the user closes it or the scene changes.
    pub sensitivity: Option<SensitivityView>,
    /// The title that the window was last given.
    pub title: String,
}

/// What the status line says.
#[derive(Debug)]
pub enum Message {
    Notice(Notice),
    /// The message of an error. The threads' notices do not replace it.
    Failure(String),
}

impl Message {
    /// Whether it tells what was undone or redone.
    pub(super) fn is_about_history(&self) -> bool {
        matches!(self, Self::Notice(Notice::Undone(_) | Notice::Redone(_)))
    }
}

impl Drop for App {
    /// Dropping the workers waits for their threads, which must not first finish a job whose result
    /// nobody would see.
    fn drop(&mut self) {
        self.jobs.cancel_unless_exporting();
        self.inversion = None;
    }
}

impl App {
    /// Starts the threads, and has them open the input.
    pub fn new(context: &Context, input: Input, options: Options) -> Self {
        theme::install(context);
        let context_to_wake = context.clone();
        let precision = options.precision;
        let mut app = Self {
            precision,
            workers: Workers::start(options, move || context_to_wake.request_repaint()),
            source: PathBuf::new(),
            document: None,
            history: History::new(None, Interpretation::default()),
            selection: Vec::new(),
            revision: 0,
            is_opening: false,
            playback: None,
            radargram: RadargramView::starting_at(0),
            plots: PlotState::default(),
            settings: Settings::default(),
            files: Files::new(context, precision),
            message: None,
            performance: Performance::default(),
            jobs: Jobs::default(),
            time_lapse: None,
            velocities: None,
            inversion: None,
            sensitivity: None,
            title: String::new(),
        };
        app.show_input(input.with_kept_traces(precision), LoadKind::Open);
        app
    }

    /// Shows an error above the status line.
    pub fn show_failure(&mut self, error: impl ToString) {
        self.message = Some(Message::Failure(error.to_string()));
    }

    /// The simulation on screen, if it is a radar wave rather than a diffusion.
    pub fn wave_playback(&self) -> Option<&Playback> {
        self.playback.as_ref().filter(|playback| playback.is_wave())
    }

    /// Whether the radargram is from before an edit, and no scan is on its way to replace it.
    pub fn radargram_stays_stale(&self) -> bool {
        self.radargram.is_stale && !self.radargram.is_scanning()
    }

    /// Shows a scene or a result that has just been read.
    pub fn show_input(&mut self, mut input: Input, kind: LoadKind) {
        // The wave and the scattered field of a changed scene do not belong with the stored traces.
        if input.trace_set.is_some()
            && let Some(warning) = &mut input.stale_scene
        {
            input.scene = None;
            warning.push_str("\n\nThe traces are shown without their scene.");
        }
        // A run that was kept for comparison then stays lined up with a scene that is read again.
        if let (Some(scene), Some(document)) = (&mut input.scene, &self.document) {
            scene.padded_by = document.scene.padded_by;
        }
        // An instrument's file stores no processing or picks, so reading it again keeps the user's.
        let saved = match (kind, &input.reading) {
            (LoadKind::Reload, Some(_)) => self.radargram.interpretation(),
            _ => input.interpretation(),
        };
        if let Some(scene) = &mut input.scene {
            scene.interpretation = Interpretation::default();
        }
        self.files.reading = input.reading;
        let document = input
            .scene
            .map(|scene| Document::new(input.name.clone(), scene, input.scene_file));
        let scene = document.as_ref().map(|document| document.scene.clone());
        // A wave cannot carry on from a diffusion, nor a diffusion from a wave.
        let is_same_physics = document.as_ref().map(Document::is_diffusion)
            == self.document.as_ref().map(Document::is_diffusion);
        let reason = if kind == LoadKind::Reload && is_same_physics {
            OpenReason::Edit
        } else if scene.as_ref().is_some_and(|scene| scene.inputs.is_empty()) {
            OpenReason::BuiltIn
        } else {
            OpenReason::File
        };

        self.files.watch(
            document
                .as_ref()
                .map_or_else(Vec::new, Document::watched_files),
        );
        self.files.recent.add(&input.name);
        self.source = input.name;
        self.document = document;
        self.selection.clear();
        self.message = input
            .stale_scene
            .or(input.scene_warning)
            .map(Message::Failure);
        if reason != OpenReason::Edit {
            self.playback = None;
            if self.plots.enlarged.is_some() {
                self.set_enlarged(None);
            }
            self.plots = PlotState::default();
            self.radargram = RadargramView::starting_at(self.revision + 1);
        }
        self.radargram.set_interpretation(&saved);
        self.history = History::new(scene.as_ref(), self.radargram.interpretation());
        self.request_open(scene, input.trace_set, input.instant, reason);
    }

    /// Asks the worker to open a scene or stored traces, under a new revision. The jobs of the
    /// old revision end, apart from an export.
    fn request_open(
        &mut self,
        scene: Option<Scene>,
        stored_traces: Option<TraceSet>,
        instant: Option<Instant>,
        reason: OpenReason,
    ) {
        self.revision += 1;
        self.jobs.cancel_unless_exporting();
        self.time_lapse = None;
        self.sensitivity = None;
        self.is_opening = scene.is_some();
        if stored_traces.is_some() {
            self.radargram.await_stored_traces();
        } else {
            self.radargram.await_scan();
        }
        let name = self
            .source
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        self.workers.send(Command::Open(Box::new(OpenRequest {
            revision: self.revision,
            name: name.into_owned(),
            scene,
            stored_traces,
            instant,
            reason,
        })));
    }

    /// Whether there is a radargram. A picture that is left from before the last receiver was
    /// deleted does not count.
    pub fn has_radargram_to_plot(&self) -> bool {
        let document = self.document.as_ref();
        let lacks_receivers = document.is_some_and(|document| document.scene.receivers.is_empty());
        self.radargram.picture.is_some() && !lacks_receivers
    }

    /// Whether the simulation on screen is a diffusion, whose probes can be plotted.
    pub fn has_readings(&self) -> bool {
        self.playback
            .as_ref()
            .is_some_and(|playback| !playback.is_wave())
    }

    /// Lets a view fill the window, without the sidebar. `None` puts everything back.
    pub fn set_enlarged(&mut self, view: Option<View>) {
        self.plots.enlarged = view;
        self.settings.show_sidebar = view.is_none();
    }

    /// The time that the clock and the radargram's axis count from, in seconds on the simulation's
    /// clock. It is time zero if the processing corrects for that.
    pub fn time_origin(&self) -> f64 {
        let bscan = self.wave_playback().and(self.radargram.bscan());
        bscan.map_or(0.0, |bscan| bscan.start)
    }

    /// Has the worker start a job on the scene on screen, unless another job is under way.
    pub fn start_job(&mut self, job: Job) {
        if let Some(ticket) = self.jobs.begin(job.kind(), self.revision) {
            self.message
                .take_if(|message| matches!(message, Message::Notice(_)));
            if let Some(inversion) = &mut self.inversion
                && job.kind() == JobKind::Benchmark
            {
                inversion.set_paused(true);
            }
            self.workers.send(Command::StartJob { job, ticket });
        }
    }

    pub fn start_inversion(&mut self, subject: InversionSubject) {
        let mut inputs = vec![self.source.clone()];
        let other_run = self
            .radargram
            .processed()
            .and_then(|shown| shown.other_run.as_ref());
        if let Some(OtherRun::File(path, _)) = other_run {
            inputs.push(path.clone());
        }
        let (handle, request) = InversionHandle::new(subject, self.settings.inversion.clone());
        self.inversion = Some(InversionView::new(handle, inputs));
        self.message = None;
        self.workers.send(Command::Invert(Box::new(request)));
    }

    /// Takes in all that the threads have sent since the last frame.
    pub fn receive_from_workers(&mut self, context: &Context) {
        // The frame is taken first, so the event that opened its scene is already in the queue.
        let mut frame = self.workers.take_frame();
        for event in self.workers.take_events() {
            self.handle_event(context, event, &mut frame);
        }
        if let Some(processed) = self.workers.take_processed() {
            self.radargram.show(context, processed, self.revision);
        }
        if let Some(frame) = frame {
            self.show_frame(context, frame);
        }
        self.inversion
            .take_if(|inversion| !inversion.refresh(context));
    }

    /// `frame` is waiting to be shown. It is dropped if the event may have made it out of date.
    fn handle_event(&mut self, context: &Context, event: Event, frame: &mut Option<Frame>) {
        match event {
            Event::Opened(info) => self.show_simulation(*info, frame),
            Event::Samples { from, quantities } => {
                if let Some(playback) = &mut self.playback {
                    playback.add_samples(from, &quantities);
                }
            }
            Event::Report(report) => self.performance.add_report(*report),
            Event::Job { id, event } => match event {
                JobEvent::Progress(fraction) => self.jobs.record_progress(id, fraction),
                JobEvent::Ended(outcome) => self.end_job(context, id, outcome),
            },
            Event::ScanStopped => self.radargram.mark_scan_stopped(),
            Event::Fitted { start, fitted } => self.radargram.replace_pick(start, *fitted),
            Event::Modelled { revision, scene } => self.show_model(revision, *scene),
            Event::Pulse { revision, current } => self.take_pulse(revision, current),
            Event::Velocities(name, analysis) => {
                self.velocities = Some(GatherVelocities::new(context, name, *analysis));
            }
            Event::Notice(notice) => self.show_notice(notice),
            Event::Failure(error) => {
                self.show_failure(error);
                self.is_opening = false;
            }
        }
    }

    /// Opens the scene that was made for the line of this revision, beside that line.
    fn show_model(&mut self, revision: u64, scene: Scene) {
        if revision != self.revision {
            return;
        }
        let name = self.source.with_extension("toml");
        self.show_input(Input::of_scene(name, scene), LoadKind::Open);
        self.history.mark_never_saved();
        self.radargram.processing.comparison = Some(Comparison::SideBySide);
    }

    /// Gives the scene the current that was found for it, unless another file has been opened
    /// since.
    fn take_pulse(&mut self, revision: u64, current: Table) {
        let (Some(document), Some(bscan)) = (&mut self.document, self.radargram.bscan()) else {
            return;
        };
        if revision < self.radargram.first_revision {
            return;
        }
        let delay = current
            .middle()
            .map_or(0.0, |middle| middle - bscan.time_zero);
        document.edit(|scene| scene.set_pulse(current, delay));
        self.radargram.marks.delay(delay);
    }

    /// Shows a notice, unless that would hide a failure.
    fn show_notice(&mut self, notice: Notice) {
        if !matches!(self.message, Some(Message::Failure(_))) {
            self.message = Some(Message::Notice(notice));
        }
    }

    /// Shows what a job has made. A job of an earlier revision has been cancelled, so its output is
    /// dropped even if it ended before it could learn that.
    pub fn end_job(&mut self, context: &Context, id: JobId, outcome: Result<JobOutput, String>) {
        let Some(job) = self.jobs.end(id) else {
            return;
        };
        match outcome {
            // The file exists, even if the user tried to cancel it at the last moment.
            Ok(JobOutput::File(path)) => self.show_notice(Notice::Saved(path)),
            _ if job.ticket.cancellation.is_cancelled() => {
                self.show_notice(Notice::Cancelled(job.kind))
            }
            Ok(JobOutput::Report(report)) => self.performance.add_report(*report),
            Ok(JobOutput::TimeLapse(TimeLapse { figure, changes })) => {
                let figure = time_lapse_texture(context, &figure);
                self.time_lapse = Some(TimeLapse { figure, changes });
                self.plots.show_radargrams_of_time_lapse = true;
            }
            Ok(JobOutput::Sensitivity(sensitivity)) => {
                self.sensitivity = Some(SensitivityView::new(context, sensitivity));
            }
            Err(error) => self.show_failure(error),
        }
    }

    fn show_simulation(&mut self, info: SimulationInfo, frame: &mut Option<Frame>) {
        let is_of_closed_file = info.revision < self.radargram.first_revision;
        if is_of_closed_file {
            return;
        }
        if info.revision >= self.revision {
            self.is_opening = false;
        }
        self.performance.rates.clear();
        match &mut self.playback {
            Some(playback) if info.continues_previous => playback.follow_edit(info),
            _ => {
                self.playback = Some(Playback::new(info));
                *frame = None;
            }
        }
    }

    fn show_frame(&mut self, context: &Context, frame: Frame) {
        let Some(playback) = &mut self.playback else {
            return;
        };
        self.performance.record(&frame.status);
        // A picture shows that the kernels have been compiled.
        if frame.view.is_some()
            && let Some(Message::Notice(notice)) = &self.message
            && notice.is_compiling()
        {
            self.message = None;
        }
        playback.show(context, frame);
    }

    /// Sends the threads what the user has changed in this frame.
    pub fn send_changes(&mut self, context: &Context) {
        let is_pointer_down = context.input(|input| input.pointer.any_down());
        let is_gesture_over = !is_pointer_down && !context.text_edit_focused();
        let shift = self.document.as_ref().map(Document::shift_along_line);
        if let Some(shift) = shift.filter(|&shift| shift != 0.0) {
            self.radargram.marks.shift(shift);
        }
        let document = self.document.as_mut();
        if let Some(scene) = document.and_then(|document| document.take_change(is_gesture_over)) {
            self.message.take_if(|message| !message.is_about_history());
            // An edit resumes a scan that stopped by itself, but not one that the user cancelled.
            if self.radargram.scan == ScanState::Cancelled {
                self.workers.send(Command::PauseScan);
            } else {
                self.radargram.scan = ScanState::Running;
                self.workers.send(Command::ResumeScan);
            }
            self.request_open(Some(scene), None, None, OpenReason::Edit);
        }
        self.drop_missing_from_selection();
        if is_gesture_over {
            self.end_gesture();
        }
        let processed = self.radargram.processed();
        self.radargram.processing.section = processed.and_then(|shown| {
            self.plots
                .section_to_process(&shown.bscan, shown.line_traces)
        });
        self.radargram.send_processing(&self.workers);
        self.keep_traces_of_saved_scene();
    }

    /// Has the traces written beside the scene that was last saved, once they are all there.
    pub fn keep_traces_of_saved_scene(&mut self) {
        if self.radargram.has_every_trace()
            && let Some((revision, scene_file)) = self.files.awaiting_traces.take()
        {
            self.workers
                .send_to_processor(ProcessingRequest::KeepTraces {
                    revision,
                    scene_file,
                });
        }
    }
}

/// Loads the figure, shrunk if it is taller than the graphics driver allows.
fn time_lapse_texture(context: &Context, figure: &RgbaImage) -> TextureHandle {
    let largest = context.input(|input| input.max_texture_side) as u32;
    let height = figure.height().min(largest);
    let width = (figure.width() * height / figure.height()).max(1);
    let image = colour_image(&thumbnail(figure, width, height));
    context.load_texture("time-lapse", image, TextureOptions::LINEAR)
}

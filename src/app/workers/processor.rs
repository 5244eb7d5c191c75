//! The processor thread. It keeps the scan's traces, processes them into pictures, and starts
//! exports and inversions.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use image::RgbaImage;

use super::channels::{WindowSender, receive_all};
use super::inversion::{Problem, invert};
use super::inversion_link::InversionRequest;
use super::job::JobSender;
use super::messages::{
    BscanPicture, Event, JobOutput, JobTicket, OtherRun, ProcessedRadargram, ProcessingRequest,
    SceneVariant,
};
use crate::base::diagnostic::plain_text;
use crate::base::error::{Error, Result};
use crate::base::precision::Precision;
use crate::engine::Kernel;
use crate::format::export::{Export, ExportSource};
use crate::format::field::ReadOptions;
use crate::format::{Input, keep_traces, scene_of_line};
use crate::model::PreparedScene;
use crate::processing::{Bscan, Dataset, Processed, ProcessingSettings, TraceChoice};
use crate::render::{ColourScale, LARGEST_IMAGE};
use crate::scene::{Hyperbola, Point};
use crate::simulation::{Context, LazyContext, Options};
use crate::traces::{Radargram, Shard, Trace, TraceSet};

/// The shortest wait between pictures of a scan that is under way.
const SHORTEST_REST: Duration = Duration::from_millis(60);
/// While a scan is under way, the processor rests this many times as long as it has worked. So it
/// takes at most a fifth of the time from the solver.
const REST_PER_WORK: u32 = 4;

/// The state of the processor thread.
pub(super) struct Processor {
    /// The options that exports run their simulations with.
    options: Options,
    window: WindowSender,
    revision: u64,
    scene: Option<PreparedScene>,
    dataset: Option<Dataset>,
    /// The run that can be compared with, and where it comes from. It outlasts the scene.
    other: Option<(OtherRun, Arc<Dataset>)>,
    settings: ProcessingSettings,
    /// The threads that write files or invert.
    threads: Vec<JoinHandle<()>>,
    /// When to draw the next picture. It is `None` while the last one is up to date.
    redraw_at: Option<Instant>,
    /// Until then, new traces of an unfinished scan are not drawn.
    rest_until: Instant,
}

impl Processor {
    pub fn new(options: Options, window: WindowSender) -> Self {
        Self {
            options: options.kernel(Kernel::Auto).on_remark(|_| {}),
            window,
            revision: 0,
            scene: None,
            dataset: None,
            other: None,
            settings: ProcessingSettings::default(),
            threads: Vec::new(),
            redraw_at: None,
            rest_until: Instant::now(),
        }
    }

    /// Works until the window and the worker have dropped their ends of the channel, and then
    /// waits for the threads that it has started.
    pub fn run(mut self, receiver: &Receiver<ProcessingRequest>) {
        let window = self.window.clone();
        while let Some(requests) = receive_all(receiver, self.redraw_at) {
            for request in requests {
                window.attempt(|| self.handle(request));
            }
            if self.redraw_at.is_some_and(|time| time <= Instant::now()) {
                self.redraw_at = None;
                window.attempt(|| self.process());
            }
        }
        for thread in self.threads {
            // If the thread panicked, the panic hook has already printed why.
            let _ = thread.join();
        }
    }

    fn handle(&mut self, request: ProcessingRequest) -> Result<()> {
        match request {
            ProcessingRequest::Begin {
                revision,
                scene,
                stored_traces,
            } => {
                self.revision = revision;
                self.begin(scene, stored_traces);
            }
            ProcessingRequest::ReplaceScene { revision, scene } => {
                self.revision = revision;
                self.replace_scene(scene);
            }
            ProcessingRequest::AddTraces { traces, variant } => self.add_traces(&traces, variant),
            ProcessingRequest::Process(settings) => {
                self.settings = settings;
                self.redraw_at = Some(Instant::now());
            }
            ProcessingRequest::Fit(start) => {
                let fitted = Box::new(self.dataset()?.fit(&self.settings, start, None)?);
                self.window.send(Event::Fitted { start, fitted });
            }
            ProcessingRequest::ModelLine {
                section,
                picks,
                origin,
            } => self.model_line(section, &picks, origin)?,
            ProcessingRequest::MeasurePulse => {
                let current = self.dataset()?.current_of_other(&self.settings)?;
                let revision = self.revision;
                self.window.send(Event::Pulse { revision, current });
            }
            ProcessingRequest::AnalyseVelocities => {
                let dataset = self.dataset()?;
                let analysis = Box::new(dataset.analyse_velocities(&self.settings)?);
                self.window
                    .send(Event::Velocities(plain_text(&dataset.title), analysis));
            }
            ProcessingRequest::Export { export, ticket } => self.start_export(*export, ticket),
            ProcessingRequest::KeepTraces {
                revision,
                scene_file,
            } => self.start_keeping_traces(revision, scene_file),
            ProcessingRequest::SetOtherRun(run) => self.set_other_run(run)?,
            ProcessingRequest::Invert { request, context } => {
                self.start_inversion(*request, context);
            }
        }
        Ok(())
    }

    fn dataset(&self) -> Result<&Dataset> {
        let no_traces = || Error::Request("there are no radar traces".to_owned());
        self.dataset.as_ref().ok_or_else(no_traces)
    }

    fn model_line(
        &mut self,
        section: Option<[f64; 2]>,
        picks: &[Hyperbola],
        origin: OtherRun,
    ) -> Result<()> {
        let line = Dataset {
            other: None,
            ..self.dataset()?.clone()
        };
        let settings = ProcessingSettings {
            section,
            ..self.settings.clone()
        };
        let scene = Box::new(scene_of_line(&line, &settings, picks, false)?);
        self.other = Some((origin, Arc::new(line)));
        let revision = self.revision;
        self.window.send(Event::Modelled { revision, scene });
        Ok(())
    }

    fn set_other_run(&mut self, run: OtherRun) -> Result<()> {
        let dataset = match &run {
            OtherRun::Kept => self.copy_of_dataset(),
            OtherRun::File(path, options) => Some(read_dataset(path, *options)?),
        };
        if let Some(dataset) = dataset {
            self.other = Some((run, Arc::new(dataset)));
            self.redraw_at = Some(Instant::now());
        }
        Ok(())
    }

    fn copy_of_dataset(&self) -> Option<Dataset> {
        let mut dataset = self.dataset.clone()?;
        dataset.other = None;
        "the kept run".clone_into(&mut dataset.title);
        Some(dataset)
    }

    fn begin(&mut self, scene: Option<PreparedScene>, mut traces: Option<TraceSet>) {
        self.scene = scene;
        self.redraw_at = Some(Instant::now());
        self.rest_until = Instant::now();
        if traces.is_none()
            && let Some(scene) = &self.scene
            && scene.scene().gives_radargram()
        {
            traces = Some(blank_traces(scene, self.options.precision));
        }
        self.dataset = traces.map(|traces| Dataset::new(traces, self.scene.clone()));
    }

    fn replace_scene(&mut self, scene: PreparedScene) {
        self.redraw_at = Some(Instant::now());
        if let Some(old) = self.dataset.take() {
            let mut traces = Arc::unwrap_or_clone(old.trace_set);
            traces.title = scene.scene().title.clone();
            let mut dataset = Dataset::new(traces, Some(scene.clone()));
            dataset.background = old.background;
            self.dataset = Some(dataset);
        }
        self.scene = Some(scene);
    }

    fn add_traces(&mut self, traces: &[Trace], variant: SceneVariant) {
        let Some(dataset) = self.dataset.as_mut().filter(|_| !traces.is_empty()) else {
            return;
        };
        let precision = dataset.trace_set.precision;
        let trace_set = match (variant, &self.scene) {
            (SceneVariant::Background, Some(scene)) => dataset
                .background
                .get_or_insert_with(|| blank_traces(scene, precision)),
            _ => Arc::make_mut(&mut dataset.trace_set),
        };
        for trace in traces {
            trace_set.insert(trace.number, &trace.outputs);
        }
        let is_unfinished = trace_set.is_computed.contains(&false);
        let time = if is_unfinished {
            self.rest_until
        } else {
            Instant::now()
        };
        if self.redraw_at.is_none_or(|planned| time < planned) {
            self.redraw_at = Some(time);
        }
    }

    /// Processes the traces so far, and sends the B-scan to the window.
    fn process(&mut self) -> Result<()> {
        let Some(dataset) = &mut self.dataset else {
            return Ok(());
        };
        dataset.other = self.other.as_ref().map(|(_, other)| other.clone());
        dataset.other_shift = match &self.other {
            Some((OtherRun::Kept, kept)) => padding_since(kept, dataset),
            _ => [0.0; 2],
        };
        let began = Instant::now();
        let ready = dataset.ready(&self.settings);
        let unprocessed = ProcessingSettings {
            scattered: self.settings.scattered,
            spacing: self.settings.spacing,
            is_thinned: true,
            ..ProcessingSettings::default()
        };
        // A picture with no traces needs only its axes.
        let settings = if ready.contains(&true) {
            &self.settings
        } else {
            &unprocessed
        };
        let mut problem = None;
        let processed = match dataset.process_with_progress(settings, &mut |_| Ok(())) {
            Ok(processed) => processed,
            Err(error) => {
                problem = Some(error.to_string());
                dataset.process(&unprocessed)?.into()
            }
        };
        let Processed {
            bscan,
            other: beside,
            agreement,
        } = processed;
        let bscan = Arc::new(bscan);
        let measured = dataset
            .other
            .as_ref()
            .filter(|other| other.is_measured() && !dataset.is_measured());

        let scale = bscan.scale(beside.as_ref(), &self.settings);
        let recording = &dataset.trace_set.receivers[bscan.columns[0].receiver_index];
        let components = recording
            .outputs
            .iter()
            .filter(|output| !output.samples.is_empty())
            .map(|output| output.component)
            .collect();
        self.window.send_radargram(ProcessedRadargram {
            revision: self.revision,
            processing: self.settings.clone(),
            image: image_of(&bscan, scale),
            beside: beside.map(|other| BscanPicture {
                image: image_of(&other, scale),
                bscan: Arc::new(other),
            }),
            agreement,
            line_origin: measured.map(|other| dataset.shift_of(other, &self.settings)[0]),
            line_traces: dataset.count_traces(if problem.is_some() {
                TraceChoice::Usual
            } else {
                settings.traces
            })[0],
            other_run: self.other.as_ref().map(|(run, _)| run.clone()),
            bscan,
            scale,
            ground: dataset.ground.clone(),
            ready,
            receivers: dataset.trace_set.receivers.len(),
            recorded_traces: dataset.count_traces(TraceChoice::All)[0],
            components,
            has_positions: !recording.positions.is_empty(),
            problem,
        });
        self.rest_until = Instant::now() + SHORTEST_REST.max(REST_PER_WORK * began.elapsed());
        Ok(())
    }

    /// Starts a thread that writes a file. The traces of an unfinished scan are left out, and only
    /// an animation can be written without them.
    fn start_export(&mut self, export: Export, ticket: JobTicket) {
        let is_complete = |dataset: &&Dataset| !dataset.ready(&export.processing).contains(&false);
        let dataset = self.dataset.as_ref().filter(is_complete).cloned();
        let scene = self.scene.clone();
        let options = self.options.clone();
        let revision = self.revision;
        let job = JobSender {
            ticket,
            window: self.window.clone(),
        };
        self.threads.retain(|thread| !thread.is_finished());
        self.threads.push(std::thread::spawn(move || {
            let source = ExportSource {
                scene: scene.as_ref(),
                dataset: dataset.as_ref(),
                context: &LazyContext::new(options),
            };
            job.run(|| {
                job.ensure_revision(revision)?;
                export.write(&source, &mut |fraction| job.progress(fraction))?;
                Ok(JobOutput::File(export.output.clone()))
            });
        }));
    }

    fn start_inversion(&mut self, request: InversionRequest, context: Result<Context>) {
        let dataset = self.dataset().cloned();
        let scene = self.scene.clone();
        let settings = self.settings.clone();
        let window = self.window.clone();
        self.threads.push(std::thread::spawn(move || {
            let problem = dataset
                .and_then(|open| Problem::new(&request.subject, &open, scene.as_ref(), &settings));
            invert(problem, context, &request, &window);
        }));
    }

    /// Starts a thread that writes the traces beside a scene's file, if they are of this revision.
    fn start_keeping_traces(&mut self, revision: u64, scene_file: PathBuf) {
        let (Some(scene), Some(dataset)) = (self.scene.clone(), &self.dataset) else {
            return;
        };
        if revision != self.revision {
            return;
        }
        let traces = dataset.trace_set.clone();
        let window = self.window.clone();
        self.threads.push(std::thread::spawn(move || {
            window.attempt(|| {
                keep_traces(&scene_file, &scene, Arc::unwrap_or_clone(traces)).map_err(|why| {
                    Error::Request(format!("the scene was saved, but not its traces: {why}"))
                })
            });
        }));
    }
}

/// How far padding the domain has moved the ground and the antennas between two runs, in metres.
fn padding_since(earlier: &Dataset, later: &Dataset) -> Point {
    match (&earlier.scene, &later.scene) {
        (Some(then), Some(now)) => [0, 1].map(|axis| now.padded_by[axis] - then.padded_by[axis]),
        _ => [0.0; 2],
    }
}

/// The traces of a result or of a measured line.
fn read_dataset(path: &Path, options: ReadOptions) -> Result<Dataset> {
    let input = Input::open_with(path, None, options)?;
    let Some(mut traces) = input.trace_set else {
        let message = format!("{} holds no traces to compare with", path.display());
        return Err(Error::Request(message));
    };
    traces.title = path.file_name().unwrap_or_default().display().to_string();
    let scene = input.scene.filter(|_| input.stale_scene.is_none());
    Ok(Dataset::new(traces, scene.map(PreparedScene::new)))
}

/// An image with a pixel for each sample, as far as a texture allows.
fn image_of(bscan: &Bscan, scale: ColourScale) -> RgbaImage {
    let pixels = [bscan.columns.len(), bscan.samples()];
    bscan.image(scale, pixels.map(|length| length.min(LARGEST_IMAGE)))
}

/// Room for every trace of a scene's survey, with none of them computed.
fn blank_traces(scene: &PreparedScene, precision: Precision) -> TraceSet {
    Radargram::blank(scene.scene(), precision, Shard::WHOLE).trace_set
}

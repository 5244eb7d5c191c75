//! The radargram on screen: its latest picture, its processing, and what the user has laid over it.

use std::time::{Duration, Instant};

use egui::{Context, TextureHandle, TextureOptions};

use super::history::pipeline_of;
use super::playback::Playback;
use crate::app::theme::colour_image;
use crate::app::workers::{ProcessedRadargram, ProcessingRequest, Workers};
use crate::base::named::Named;
use crate::processing::{Bscan, Filter, PipeFit, Pipeline, ProcessingSettings, Step, TraceChoice};
use crate::scene::{Hyperbola, Interpretation, Marks};
use crate::simulation::WavePart;

/// The window's view of the scan. It outlasts edits, and is reset when another scene is opened.
pub struct RadargramView {
    /// The revision at which this scene was opened. Earlier ones belong to another scene.
    pub first_revision: u64,
    pub picture: Option<RadargramTexture>,
    /// Whether the picture shows the scene as it was before an edit.
    pub is_stale: bool,
    /// Whether the traces came from a file rather than from a scan.
    pub is_stored: bool,
    pub scan: ScanState,
    /// When the scan was asked for. It is `None` once the scan has ended or been interrupted.
    pub scan_began: Option<Instant>,
    /// How long it took until every trace was on screen, if the scan was not interrupted.
    pub scan_time: Option<Duration>,
    /// Every filter, in the order in which they are applied.
    pub steps: Vec<StepChoice>,
    /// Its pipeline is set from `steps` at the end of each frame.
    pub processing: ProcessingSettings,
    /// The settings that the processor has.
    sent_processing: Option<ProcessingSettings>,
    /// The hyperbolas and the ruler that the user has laid on it.
    pub marks: Marks,
    /// The index of the pick that has the handles. Past the end, it means the last.
    pub active_pick: usize,
    /// Whether the targets' true outlines are drawn on a migrated B-scan.
    pub show_outlines: bool,
    /// The traces that the user keeps for comparison.
    pub pinned: Vec<Ascan>,
    /// The trace that was last clicked, as an index into the whole line.
    pub clicked_column: Option<usize>,
    /// The time that was last clicked, in seconds on the simulation's clock.
    pub clicked_time: Option<f64>,
    /// Whether a pick has just been added or fitted, so that its controls should scroll into view.
    pub is_pick_new: bool,
    /// The pick that was last fitted, and what is doubtful about it.
    pub doubts: Option<(Hyperbola, Vec<String>)>,
}

/// A processed radargram, and the copy of its image on the graphics card.
pub struct RadargramTexture {
    pub processed: ProcessedRadargram,
    pub texture: TextureHandle,
    /// The image of the other run, if that stands beside this one.
    pub beside: Option<TextureHandle>,
}

/// Whether the worker computes the traces that are missing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScanState {
    /// It does, if there are any.
    Running,
    /// The worker has stopped by itself. The next edit starts it again.
    Stopped,
    /// The user has stopped it, and only the user starts it again.
    Cancelled,
}

/// A processing step that the user can switch on and off.
pub struct StepChoice {
    pub step: Step,
    pub is_on: bool,
}

/// One trace, with all that is needed to plot it after the scene has changed.
pub struct Ascan {
    pub label: String,
    /// The name of the quantity, with its unit.
    pub quantity: String,
    pub values: Vec<f64>,
    /// The simulated time of the first value, in seconds.
    pub start: f64,
    /// The time between values, in seconds.
    pub time_step: f64,
}

impl RadargramView {
    /// An empty view with the default processing, for the scene that opens at this revision.
    pub fn starting_at(first_revision: u64) -> Self {
        Self {
            first_revision,
            picture: None,
            is_stale: false,
            is_stored: false,
            scan: ScanState::Running,
            scan_began: None,
            scan_time: None,
            steps: step_choices(&Pipeline::for_pictures()),
            processing: ProcessingSettings {
                is_thinned: true,
                ..ProcessingSettings::default()
            },
            sent_processing: None,
            marks: Marks::default(),
            active_pick: 0,
            show_outlines: true,
            pinned: Vec::new(),
            clicked_column: None,
            clicked_time: None,
            is_pick_new: false,
            doubts: None,
        }
    }

    /// All that is saved with the scene, and that Undo covers.
    pub fn interpretation(&self) -> Interpretation {
        let pipeline = self.pipeline();
        Interpretation {
            steps: (pipeline != Pipeline::for_pictures()).then(|| pipeline.to_string()),
            velocity: self.processing.velocity,
            layers: self.processing.layers.clone(),
            contrast: self.processing.contrast,
            style: self.processing.style,
            marks: self.marks.clone(),
        }
    }

    pub fn set_interpretation(&mut self, interpretation: &Interpretation) {
        let pipeline = pipeline_of(interpretation);
        if pipeline != self.pipeline() {
            self.steps = step_choices(&pipeline);
        }
        self.processing.velocity = interpretation.velocity;
        self.processing.layers.clone_from(&interpretation.layers);
        self.processing.contrast = interpretation.contrast;
        self.processing.style = interpretation.style;
        self.marks = interpretation.marks.clone();
    }

    /// The steps that are switched on.
    fn pipeline(&self) -> Pipeline {
        let chosen = self.steps.iter().filter(|choice| choice.is_on);
        Pipeline(chosen.map(|choice| choice.step).collect())
    }

    /// The index of the pick that has the handles, if there is any pick.
    pub fn active_pick(&self) -> Option<usize> {
        Some(self.active_pick.min(self.marks.picks.len().checked_sub(1)?))
    }

    /// Adds a pick, and gives it the handles.
    pub fn add_pick(&mut self, pick: Hyperbola) {
        self.active_pick = self.marks.picks.len();
        self.marks.picks.push(pick);
        self.is_pick_new = true;
    }

    /// Replaces a pick by its fit, unless the user has changed it in the meantime.
    pub fn replace_pick(&mut self, start: Hyperbola, fit: PipeFit) {
        let fitted = fit.hyperbola;
        if let Some(pick) = self.marks.picks.iter_mut().find(|pick| **pick == start) {
            // A scene file refuses a negative time, which a fit near the first sample can give.
            pick.time = Marks::rounded(fitted.time.max(0.0));
            pick.place = Marks::rounded(fitted.place);
            pick.velocity = Marks::rounded(fitted.velocity);
            pick.uncertainty = fitted.uncertainty;
            self.doubts = Some((*pick, fit.warnings));
            self.is_pick_new = true;
        }
    }

    pub fn processed(&self) -> Option<&ProcessedRadargram> {
        self.picture.as_ref().map(|picture| &picture.processed)
    }

    pub fn bscan(&self) -> Option<&Bscan> {
        self.processed().map(|processed| &*processed.bscan)
    }

    /// The part of the wave that the radargram shows. The field shows the same part.
    pub fn wave_part(&self) -> WavePart {
        if self.processing.scattered {
            WavePart::Scattered
        } else {
            WavePart::Total
        }
    }

    pub fn is_scanning(&self) -> bool {
        self.scan == ScanState::Running
    }

    /// The column that the A-scan shows. It is the one that was last clicked, or else the middle
    /// one. If the B-scan has that receiver's trace of the shot on screen, it is that instead.
    pub fn current_column(&self, bscan: &Bscan, playback: Option<&Playback>) -> usize {
        let last = bscan.columns.len() - 1;
        let clicked = match self.clicked_column {
            Some(index) => bscan
                .columns
                .partition_point(|column| column.index < index)
                .min(last),
            None => bscan.columns.len() / 2,
        };
        let Some(playback) = playback.filter(|playback| playback.is_wave()) else {
            return clicked;
        };
        let wanted = (playback.trace(), bscan.columns[clicked].receiver_index);
        let mut columns = bscan.columns.iter();
        let on_screen = columns.position(|column| (column.shot, column.receiver_index) == wanted);
        on_screen.unwrap_or(clicked)
    }

    /// Whether the picture shows every trace of the current scene.
    pub fn has_every_trace(&self) -> bool {
        !self.is_stale
            && self
                .processed()
                .is_some_and(ProcessedRadargram::is_complete)
    }

    /// Whether the picture shows every trace of the current scene, with the current processing.
    pub fn is_complete(&self) -> bool {
        let processing = self.processed().map(|processed| &processed.processing);
        self.has_every_trace() && processing == Some(&self.processing)
    }

    /// Marks the picture as stale, and starts timing the scan that will replace it.
    pub fn await_scan(&mut self) {
        self.is_stale = true;
        self.is_stored = false;
        self.scan_began = Some(Instant::now());
        self.scan_time = None;
    }

    /// Marks the picture as stale, until a file's traces replace it.
    pub fn await_stored_traces(&mut self) {
        self.is_stale = true;
        self.is_stored = true;
        self.scan_began = None;
        self.scan_time = None;
    }

    /// Learns that the worker has stopped the scan by itself.
    pub fn mark_scan_stopped(&mut self) {
        if self.is_scanning() {
            self.scan = ScanState::Stopped;
        }
        self.scan_began = None;
    }

    /// Shows what the processor has sent. Until an edited scene has a trace to show, the old
    /// picture stays.
    pub fn show(&mut self, context: &Context, processed: ProcessedRadargram, latest_revision: u64) {
        let is_of_closed_file = processed.revision < self.first_revision;
        let is_blank = !processed.ready.contains(&true);
        if is_of_closed_file || (is_blank && self.is_stale && self.picture.is_some()) {
            return;
        }
        self.is_stale = processed.revision < latest_revision;
        if !self.is_stale
            && processed.is_complete()
            && let Some(began) = self.scan_began.take()
        {
            self.scan_time = Some(began.elapsed());
        }
        self.processing.traces = match self.processing.traces {
            TraceChoice::Receiver(index) if index >= processed.receivers => TraceChoice::Usual,
            TraceChoice::Shot(index) if index >= processed.ready.len() => TraceChoice::Usual,
            choice => choice,
        };
        let load =
            |name, image| context.load_texture(name, colour_image(image), TextureOptions::LINEAR);
        self.picture = Some(RadargramTexture {
            texture: load("radargram", &processed.image),
            beside: processed
                .beside
                .as_ref()
                .map(|other| load("other run", &other.image)),
            processed,
        });
    }

    /// Sends the processing settings to the processor, if they have changed.
    pub fn send_processing(&mut self, workers: &Workers) {
        self.processing.pipeline = self.pipeline();
        self.processing.line_origin = self.marks.line_origin;
        if self.sent_processing.as_ref() != Some(&self.processing) {
            workers.send_to_processor(ProcessingRequest::Process(self.processing.clone()));
            self.sent_processing = Some(self.processing.clone());
        }
    }
}

/// The steps of a pipeline, switched on, with every other filter switched off in its usual place.
fn step_choices(pipeline: &Pipeline) -> Vec<StepChoice> {
    let switched_on = |&step| StepChoice { step, is_on: true };
    let mut choices: Vec<StepChoice> = pipeline.0.iter().map(switched_on).collect();
    let mut place = 0;
    for &filter in Filter::VARIANTS {
        match choices
            .iter()
            .position(|choice| choice.step.filter == filter)
        {
            Some(index) => place = index,
            None => {
                let step = Step::new(filter);
                choices.insert(place, StepChoice { step, is_on: false });
            }
        }
        place += 1;
    }
    choices
}

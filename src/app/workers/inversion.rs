//! The thread of an inversion. It iterates, obeys the window between iterations, and sends it the
//! ground so far.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::channels::{WindowSender, receive_all};
use super::inversion_link::{
    InversionCommand, InversionProgress, InversionRequest, InversionSetting, InversionStage,
    InversionSubject, InversionUpdate,
};
use super::messages::{Event, Notice};
use crate::base::error::{Error, Result};
use crate::base::sync::lock;
use crate::format::ensure_one_source;
use crate::inversion::Inversion;
use crate::model::PreparedScene;
use crate::processing::{Dataset, ProcessingSettings};
use crate::render::balanced_radargram;
use crate::scene::{Material, Point, Scene};
use crate::simulation::Context;
use crate::traces::TraceSet;

/// The shortest time between two updates of a running inversion.
const UPDATE_INTERVAL: Duration = Duration::from_millis(80);

/// The data and the start of an inversion.
pub(super) struct Problem {
    data: Arc<TraceSet>,
    start: Scene,
    /// The scene that made the data, if it is on the start's grid.
    truth: Option<PreparedScene>,
}

impl Problem {
    /// Takes a subject's data and start from the open traces, whose scene is `scene`.
    pub fn new(
        subject: &InversionSubject,
        dataset: &Dataset,
        scene: Option<&PreparedScene>,
        settings: &ProcessingSettings,
    ) -> Result<Self> {
        let problem = match (subject, scene, &dataset.other) {
            (InversionSubject::OpenTraces { data, start }, ..) => {
                ensure_one_source(data)?;
                Self {
                    data: dataset.trace_set.clone(),
                    start: Scene::open(start)?,
                    truth: None,
                }
            }
            (InversionSubject::OwnSurvey, Some(scene), _) => Self {
                data: dataset.trace_set.clone(),
                start: scene.scene().background(),
                truth: Some(scene.clone()),
            },
            (InversionSubject::OtherRun { file }, Some(scene), Some(other)) => {
                file.as_deref().map_or(Ok(()), ensure_one_source)?;
                if other
                    .scene
                    .as_ref()
                    .is_some_and(|own| own.sources.len() > 1)
                {
                    return Err(Error::Request(
                        "the kept run has several sources in each shot, but only shots of one \
                         source can be inverted"
                            .to_owned(),
                    ));
                }
                let mut start = Scene::clone(scene.scene());
                start.interpretation.marks.line_origin = Some(dataset.shift_of(other, settings)[0]);
                let on_same_grid = |truth: &&Arc<Scene>| truth.grid() == start.grid();
                let truth = other.scene.as_ref().filter(on_same_grid);
                Self {
                    data: other.trace_set.clone(),
                    truth: truth.map(|truth| PreparedScene::new(Scene::clone(truth))),
                    start,
                }
            }
            _ => return Err(Error::Request("there is nothing to invert".to_owned())),
        };
        if problem.data.is_computed.contains(&false) {
            return Err(Error::Request(
                "some of the traces have not been computed; finish their scan first".to_owned(),
            ));
        }
        Ok(problem)
    }
}

/// An inversion on its thread.
struct Running<'a> {
    inversion: Inversion,
    setting: Arc<InversionSetting>,
    /// The data after their processing, which set the scale of both radargrams.
    observed: TraceSet,
    stage: InversionStage,
    /// The fraction of the iterations that were done at the last save, or 0 before any.
    saved_progress: f64,
    request: &'a InversionRequest,
    window: &'a WindowSender,
}

/// Runs an inversion, and then keeps its result until the window drops its handle. It reports the
/// errors in its arguments too, because the window waits for an answer.
pub(super) fn invert(
    problem: Result<Problem>,
    context: Result<Context>,
    request: &InversionRequest,
    window: &WindowSender,
) {
    let mut running = None;
    window.attempt(|| {
        running = unless_cancelled(Running::new(problem?, &context?, request, window))?;
        Ok(())
    });
    match running {
        Some(running) => running.run(),
        None => send(InversionUpdate::Refused, request, window),
    }
}

fn send(update: InversionUpdate, request: &InversionRequest, window: &WindowSender) {
    *lock(&request.latest) = Some(update);
    (window.wake)();
}

/// Gives `None` in place of the error of a cancellation, which is no failure.
fn unless_cancelled<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(Error::Cancelled) => Ok(None),
        other => other.map(Some),
    }
}

impl<'a> Running<'a> {
    fn new(
        problem: Problem,
        context: &Context,
        request: &'a InversionRequest,
        window: &'a WindowSender,
    ) -> Result<Self> {
        let cancellation = request.cancellation.clone();
        let context = context.with_progress(move |_| match cancellation.is_cancelled() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        });
        let inversion =
            Inversion::of_traces(&[context], &problem.data, &problem.start, &request.options)?;
        let observed = inversion.observed();
        let receivers = observed.receivers.iter().flat_map(|one| &one.positions);
        let setting = InversionSetting {
            grid: problem.start.grid(),
            has_truth: problem.truth.is_some(),
            reference: match &problem.truth {
                Some(truth) => maps_of(truth),
                None => inversion.maps(),
            },
            sensitivity: inversion.sensitivity().to_vec(),
            antennas: [distinct(&observed.source_positions), distinct(receivers)],
            data: balanced_radargram(&observed, &observed),
            traces: observed.traces() * observed.receivers.len(),
            duration: observed.samples() as f64 * observed.time_step,
        };
        Ok(Self {
            inversion,
            setting: Arc::new(setting),
            observed,
            stage: InversionStage::Running,
            saved_progress: 0.0,
            request,
            window,
        })
    }

    fn run(mut self) {
        let window = self.window;
        self.send_progress();
        let mut last_update = Instant::now();
        loop {
            let is_running = self.stage == InversionStage::Running;
            let deadline = is_running.then(Instant::now);
            let Some(commands) = receive_all(&self.request.commands, deadline) else {
                return;
            };
            for command in commands {
                window.attempt(|| self.obey(command));
            }
            if self.stage == InversionStage::Running {
                self.iterate();
            }
            let goes_on = is_running && self.stage == InversionStage::Running;
            if !goes_on || last_update.elapsed() >= UPDATE_INTERVAL {
                self.send_progress();
                last_update = Instant::now();
            }
        }
    }

    fn iterate(&mut self) {
        let step = || unless_cancelled(self.inversion.step()).map(drop);
        if !self.window.attempt(step) {
            self.stage = InversionStage::Failed;
        } else if self.inversion.is_finished() {
            self.stage = InversionStage::Finished;
        }
    }

    fn obey(&mut self, command: InversionCommand) -> Result<()> {
        match command {
            InversionCommand::Pause | InversionCommand::Resume if self.inversion.is_finished() => {}
            InversionCommand::Pause => self.stage = InversionStage::Paused,
            InversionCommand::Resume => self.stage = InversionStage::Running,
            InversionCommand::Save(path) => {
                self.inversion.save(&path)?;
                self.saved_progress = self.inversion.progress();
                self.window.send(Event::Notice(Notice::Saved(path)));
            }
        }
        Ok(())
    }

    fn send_progress(&self) {
        let inversion = &self.inversion;
        let progress = InversionProgress {
            setting: self.setting.clone(),
            stage: self.stage,
            fraction: inversion.progress() as f32,
            is_unsaved: inversion.progress() > self.saved_progress,
            found: inversion.maps(),
            predicted: balanced_radargram(&inversion.predicted(), &self.observed),
            history: inversion.history().to_vec(),
            warnings: inversion.warnings(),
        };
        let update = InversionUpdate::Progress(Box::new(progress));
        send(update, self.request, self.window);
    }
}

/// The permittivity and the conductivity of a scene's cells, at its centre frequency.
fn maps_of(scene: &PreparedScene) -> [Vec<f64>; 2] {
    let frequency = scene.scene().ground_frequency();
    [Material::permittivity_at, Material::conductivity_at].map(|property| {
        let of_material = |material: &Material| property(material, frequency);
        scene.model().cell_values(of_material)
    })
}

fn distinct<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<Point> {
    let mut points = Vec::from_iter(points.into_iter().copied());
    points.sort_by_key(|point| point.map(f64::to_bits));
    points.dedup();
    points
}

//! The long jobs: how they are told apart, how they report, and the work of those that have a
//! thread.

use std::ops::ControlFlow;

use super::channels::{WindowSender, catch_failure};
use super::messages::{Event, JobEvent, JobOutput, JobTicket, TimeLapse};
use crate::base::error::{Error, Result};
use crate::inversion::Arrival;
use crate::model::PreparedScene;
use crate::render::{survey_changes, time_lapse_figure};
use crate::simulation::{Context, DiffusionSimulation};

/// A job's connection to the window.
#[derive(Clone)]
pub(super) struct JobSender {
    pub ticket: JobTicket,
    pub window: WindowSender,
}

impl JobSender {
    /// Does the job unless it has been cancelled, and tells the window how it ended.
    pub fn run(&self, work: impl FnOnce() -> Result<JobOutput>) {
        let outcome = catch_failure(|| {
            self.ticket.cancellation.check()?;
            work()
        });
        self.send(JobEvent::Ended(outcome));
    }

    /// Tells the window what fraction is done. Fails if the job has been cancelled.
    pub fn progress(&self, fraction: f32) -> Result<()> {
        self.send(JobEvent::Progress(fraction));
        self.ticket.cancellation.check()
    }

    /// Fails unless `revision`, that of the scene at hand, is the one that the job is meant for.
    pub fn ensure_revision(&self, revision: u64) -> Result<()> {
        if revision != self.ticket.revision {
            return Err(Error::Request(
                "the latest edit of the scene could not be opened, so undo it or change it first"
                    .to_owned(),
            ));
        }
        Ok(())
    }

    fn send(&self, event: JobEvent) {
        let id = self.ticket.id;
        self.window.send(Event::Job { id, event });
    }
}

/// Runs the diffusion until its last survey, and draws the radargrams of all the surveys.
pub(super) fn time_lapse(
    scene: &PreparedScene,
    context: &Context,
    job: &JobSender,
) -> Result<JobOutput> {
    let mut simulation = DiffusionSimulation::new(context, scene)?;
    let last_survey = simulation.survey_steps().into_iter().max().unwrap_or(0);
    let epochs = simulation.run_with_progress(last_survey, &mut |done| job.progress(done))?;
    let figure = time_lapse_figure(scene, &epochs)
        .ok_or_else(|| Error::Request("a time-lapse needs a receiver".to_owned()))?;
    let changes = survey_changes(scene, &epochs);
    Ok(JobOutput::TimeLapse(TimeLapse { figure, changes }))
}

pub(super) fn sensitivity(
    arrival: Arrival,
    scene: &PreparedScene,
    context: &Context,
    job: &JobSender,
) -> Result<JobOutput> {
    let job = job.clone();
    let context = context.with_progress(move |done| match job.progress(done as f32) {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    });
    let sensitivity = arrival.sensitivity(&context, scene.scene())?;
    Ok(JobOutput::Sensitivity(sensitivity))
}

//! Runs the surveys of many scenes. Those that differ only in their ground and their antennas share
//! batches, so that small scenes fill a GPU between them.

use rayon::prelude::*;

use super::arrays::MOST_MODEL_CELLS;
use super::context::Context;
use super::growth;
use super::instability::explain_instability;
use super::memory::MemoryEstimate;
use super::progress::Progress;
use super::scan::UPDATES_PER_BATCH;
use super::solver::Solver;
use super::wave::Simulation;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::host_memory::ensure_fits_host;
use crate::engine::{BatchCapacity, BatchDemand, Remark, Scope};
use crate::model::{PreparedScene, ShotRecord};
use crate::scene::Scene;
use crate::traces::{Radargram, Shard};

impl Context {
    /// Computes the whole survey of each scene, and gives the same traces as [`Self::scan`].
    ///
    /// Scenes with the same grid and time window share batches, which on a GPU is much faster than
    /// a scan for each. The warnings of [`Scene::check`] go to
    /// [`Options::on_remark`](crate::Options::on_remark).
    pub fn scan_many(&self, scenes: &[Scene]) -> Result<Vec<Radargram>> {
        let estimate = |scene: &Scene| {
            scene.ensure_has_radar()?;
            scene.ensure_read_faithfully()?;
            Ok(MemoryEstimate::of(scene, self.precision(), scene.traces()))
        };
        let estimates: Vec<MemoryEstimate> = scenes.iter().map(estimate).collect::<Result<_>>()?;
        let all_traces = estimates.iter().map(|estimate| estimate.traces).sum();
        ensure_fits_host(all_traces, "run fewer scenes or traces at a time")?;

        let work = |scene: &Scene| (scene.traces() * scene.samples()) as f64;
        let mut progress = Progress::new(self, scenes.iter().map(work).sum());
        let mut radargrams = Vec::with_capacity(scenes.len());
        while radargrams.len() < scenes.len() {
            let first = radargrams.len();
            let group = first..first + scenes_to_paint(&scenes[first..]);
            let host = estimates[group.clone()].iter().map(|one| one.host).sum();
            ensure_fits_host(host, "use fewer traces, receivers, steps or cells")?;
            let mut jobs = self.paint(&scenes[group.clone()], &estimates[group])?;
            let outcome = self.run_jobs(&mut jobs, &mut progress);
            self.backend().release_memory()?;
            outcome?;
            radargrams.extend(jobs.into_iter().map(|job| job.radargram));
        }
        Ok(radargrams)
    }

    /// Paints and checks some scenes on all threads, and remarks on their warnings.
    fn paint(&self, scenes: &[Scene], estimates: &[MemoryEstimate]) -> Result<Vec<Job>> {
        let paint = |(scene, &estimate): (&Scene, &MemoryEstimate)| {
            let prepared = PreparedScene::new(scene.with_traces(scene.traces())?);
            prepared.ensure_runnable()?;
            let warnings = prepared.warnings(scene.traces());
            let job = Job {
                radargram: Radargram::blank(scene, self.precision(), Shard::WHOLE),
                scene: prepared,
                estimate,
            };
            Ok((job, warnings))
        };
        let painted: Vec<Result<(Job, Vec<Diagnostic>)>> =
            scenes.par_iter().zip(estimates).map(paint).collect();
        let mut jobs = Vec::new();
        for outcome in painted {
            let (job, warnings) = outcome?;
            for warning in warnings {
                let warning = warning.in_one_line();
                self.remark(&Remark::Doubt { warning });
            }
            jobs.push(job);
        }
        Ok(jobs)
    }

    /// Sorts the jobs into sets that can share batches, and runs each set.
    fn run_jobs(&self, jobs: &mut [Job], progress: &mut Progress) -> Result<()> {
        let mut sets: Vec<Vec<&mut Job>> = Vec::new();
        for job in jobs {
            let model = job.scene.model();
            let is_alike =
                |set: &&mut Vec<&mut Job>| set[0].scene.model().difference_from(model).is_none();
            match sets.iter_mut().find(is_alike) {
                Some(set) => set.push(job),
                None => sets.push(vec![job]),
            }
        }
        sets.iter_mut()
            .try_for_each(|set| self.run_alike(set, progress))
    }

    /// Runs jobs whose models differ only in their ground.
    fn run_alike(&self, jobs: &mut [&mut Job], progress: &mut Progress) -> Result<()> {
        let mut waiting = Vec::new();
        for (index, job) in jobs.iter().enumerate() {
            waiting.extend((0..job.radargram.traces()).map(|trace| (index, trace)));
        }
        let mut solver = self.solver_for(jobs, waiting.len())?;
        for batch in waiting.chunks(solver.capacity()) {
            let shot = |&(index, trace): &(usize, usize)| jobs[index].scene.shot(trace);
            let shots: Vec<_> = batch.iter().map(shot).collect();
            solver.start(shots.iter().map(|shot| (shot.clone(), Scope::Traces)))?;
            solver.expect_records();
            solver.finish(|steps| progress.add((batch.len() * steps) as f64))?;

            let records = solver.records(0..solver.step())?;
            let outcome =
                |((&(index, trace), shot), record): ((&(usize, usize), _), &ShotRecord)| {
                    let scene = &jobs[index].scene;
                    let grows = growth::grows(shot, record);
                    let trace = scene.antennas().trace(record, trace);
                    (record.is_finite(), grows, trace)
                };
            let finished = batch.par_iter().zip(&shots).zip(&records);
            let finished: Vec<_> = finished.map(outcome).collect();
            for (&(index, _), (is_finite, grows, trace)) in batch.iter().zip(finished) {
                let job = &mut jobs[index];
                if !is_finite {
                    drop(solver);
                    return Err(self.instability_of(&job.scene, trace.number));
                }
                if grows && job.scene.note_growth() {
                    let trace = trace.number;
                    self.remark(&Remark::GrowingTrace { trace });
                }
                job.radargram.insert(&trace);
            }
        }
        Ok(())
    }

    /// A solver with room for as many of the jobs' `shots` shots as the device takes at once.
    fn solver_for(&self, jobs: &[&mut Job], shots: usize) -> Result<Solver> {
        let estimates = jobs.iter().map(|job| job.estimate);
        let mut estimate = estimates.fold(jobs[0].estimate, MemoryEstimate::max);
        if jobs.len() > 1 {
            let traces = jobs.iter().map(|job| job.radargram.traces());
            estimate = estimate.with_many_models(traces.min().unwrap_or(1));
        }
        let context = &estimate.choose_context(self)?;
        let model = jobs[0].scene.model();
        let demand = BatchDemand {
            shots,
            shots_that_fit: estimate.shots_that_fit(context)?,
            cells: model.grid.cell_count(),
            steps: model.samples,
            updates_per_batch: UPDATES_PER_BATCH,
        };
        let channels = jobs.iter().map(|job| job.scene.antennas().channels);
        let capacity = BatchCapacity {
            shots: context.backend().batch_size(&demand),
            channels: channels.max().unwrap_or(0),
        };
        Solver::new(context, model.clone(), capacity)
    }

    /// The error for a trace that has a value that is not finite. It runs the trace again alone.
    fn instability_of(&self, scene: &PreparedScene, trace: usize) -> Error {
        let run_again = || {
            let mut simulation = Simulation::for_one_shot(self, scene)?;
            simulation.start(&[trace], |_| Scope::Traces)?;
            simulation.advance(usize::MAX)?;
            Ok(explain_instability(&simulation, trace))
        };
        run_again().unwrap_or_else(|error| error)
    }
}

/// One scene, and the traces of it that have been computed.
struct Job {
    scene: PreparedScene,
    estimate: MemoryEstimate,
    radargram: Radargram,
}

/// How many of the first scenes to paint and keep in memory together. It is at least one.
fn scenes_to_paint(scenes: &[Scene]) -> usize {
    let mut cells = 0;
    let fits = |scene: &&Scene| {
        cells += scene.grid().cell_count();
        cells <= MOST_MODEL_CELLS
    };
    scenes.iter().take_while(fits).count().max(1)
}

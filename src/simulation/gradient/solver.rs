//! Runs the forward and the adjoint waves of some shots on one device.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::plan::Plan;
use super::sampling::Sampling;
use crate::base::error::{Error, Result};
use crate::base::precision::Values;
use crate::base::units::EPSILON_0;
use crate::engine::{
    Batch, FrameSteps, GradientCapacity, GradientEngine, Kernel, Layout, Remark, Scope,
};
use crate::model::{Model, PlacedShots};
use crate::scene::{CELLS_PER_TASK, Ground};
use crate::simulation::arrays::{ensure_finite, touch};
use crate::simulation::context::Context;
use crate::simulation::memory::MemoryEstimate;
use crate::simulation::pace::{Pace, SLICE};
use crate::simulation::progress::Progress;
use crate::simulation::solver::choose_kernel;

/// The derivatives of a misfit.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gradients {
    /// With respect to each cell's relative permittivity: ground by ground, and then row by row from
    /// the bottom. It is zero in the PML and in metal.
    pub permittivity: Vec<f64>,
    /// With respect to each cell's conductivity in S/m, in the same order.
    pub conductivity: Vec<f64>,
    /// With respect to each sample of each source's current, as `[shot][source][sample]`, summed
    /// over the grounds. Each shot has room for as many sources as any shot has.
    pub currents: Vec<f64>,
}

/// Gives the adjoint's current densities for the receivers of a shot, with one sample for each step
/// and the last residual first. The shots are numbered with the first ground's first.
pub(crate) type AdjointSources<'a> = &'a (dyn Fn(usize) -> Vec<Arc<[f64]>> + Sync);

/// Computes the traces of some shots in some grounds, and then gradients of those traces.
pub(crate) struct GradientSolver {
    engine: Box<dyn GradientEngine>,
    /// It is declared after the engine, so that the engine's memory is free when it is dropped.
    context: Releasing,
    kernel: Kernel,
    pace: Pace,
    /// Their time window includes the sampling's tail.
    shots: PlacedShots,
    /// The samples of a trace, without the tail.
    samples: usize,
    interval: usize,
    plan: Plan,
    grounds: Vec<Ground>,
    /// The models that were last built, with the numbers of their grounds.
    models: Vec<(usize, Arc<Model>)>,
    /// Whether the slots hold every frame of every shot.
    has_all_frames: bool,
}

impl GradientSolver {
    /// Allocates what some shots need in grounds like these, with a sampling that is no denser than
    /// this one. It refuses by name what cannot be differentiated.
    pub fn new(
        context: &Context,
        shots: &PlacedShots,
        grounds: &[Ground],
        sampling: Sampling,
    ) -> Result<Self> {
        ensure_differentiable(shots)?;
        let samples = shots.samples;
        let shots = shots.lengthened(sampling.tail);
        let estimate = MemoryEstimate::of_arrays(&shots, grounds.len(), context.precision());
        let context = estimate.choose_context(context)?;
        let frames = shots.samples.div_ceil(sampling.interval);
        let plan = Plan::new(&context, &shots, grounds.len(), frames)?;
        let model = Arc::new(shots.model(&grounds[0]));
        if let Some(warning) = shots.metal_warning(&model, 0) {
            context.remark(&Remark::Doubt { warning });
        }
        let capacity = GradientCapacity {
            shots: plan.shots,
            receivers: shots.receivers,
            sources: shots.most_sources(),
            frames: plan.frames,
        };
        let backend = context.backend().clone();
        let mut engine =
            backend.gradient_engine(&model, context.precision(), capacity, context.overrides())?;
        let fastest = engine.fastest_kernel();
        let kernel = choose_kernel(&context, engine.forward(), fastest)?;
        Ok(Self {
            pace: Pace::new(engine.forward().prepare(kernel)?),
            context: Releasing(context),
            engine,
            kernel,
            shots,
            samples,
            interval: sampling.interval,
            plan,
            grounds: grounds.to_vec(),
            models: vec![(0, model)],
            has_all_frames: false,
        })
    }

    /// Replaces the grounds with as many others that are like them.
    pub fn set_grounds(&mut self, grounds: Vec<Ground>) {
        self.grounds = grounds;
        self.models.clear();
        self.has_all_frames = false;
    }

    /// Gives every source this current, which must have a sample for each step.
    pub fn set_current(&mut self, current: &Arc<[f64]>) {
        self.shots.set_current(current);
        self.has_all_frames = false;
    }

    /// Keeps every `interval`-th step from now on.
    pub fn set_interval(&mut self, interval: usize) {
        self.interval = interval;
        self.has_all_frames = false;
    }

    /// The numbers of grounds, of shots, of receivers and of samples.
    pub fn shape(&self) -> [usize; 4] {
        let shots = &self.shots;
        [
            self.grounds.len(),
            shots.count(),
            shots.receivers,
            self.samples,
        ]
    }

    /// The traces, in the order of [`Self::shape`]. If memory allows, their frames are kept too.
    /// Progress goes to the watcher of `watched`.
    pub fn forward(&mut self, watched: &Context) -> Result<Values> {
        let steps = self.shots.samples;
        let total = self.grounds.len() * self.shots.count();
        let shot_len = self.shots.receivers * self.samples;
        let mut traces = Values::zeros(self.context.0.precision(), total * shot_len);
        let mut progress = Progress::new(watched, (total * steps) as f64);
        let segments = self.segments();
        let keeps_all = total <= self.plan.shots && segments.len() == 1;
        let frames = self.frames_of(if keeps_all { &segments[0] } else { &(0..0) });
        self.has_all_frames = false;
        for batch in self.batches() {
            self.start_forward(&batch)?;
            let part = batch.start * shot_len..batch.end * shot_len;
            let (solved, ()) = rayon::join(
                || self.advance(Wave::Forward, 0..steps, frames, &batch, &mut progress),
                || touch(traces.part_mut(part.clone())),
            );
            solved?;
            let recorded = traces.part_mut(part.clone());
            let wave = self.engine.forward();
            wave.copy_traces(self.shots.recorded, self.samples, recorded)?;
            ensure_finite(traces.part_mut(part))?;
        }
        self.has_all_frames = keeps_all;
        Ok(traces)
    }

    /// The gradients of a misfit, which are multiplied by `scale`.
    pub fn backward(
        &mut self,
        watched: &Context,
        sources: AdjointSources,
        scale: f64,
    ) -> Result<Gradients> {
        let cells = self.shots.grid.cell_count();
        let currents = self.shots.count() * self.shots.most_sources() * self.samples;
        let mut gradients = Gradients {
            permittivity: vec![0.0; self.grounds.len() * cells],
            conductivity: vec![0.0; self.grounds.len() * cells],
            currents: vec![0.0; currents],
        };
        self.run_adjoint(watched, sources, |solver, batch| {
            solver.add_to_grounds(batch, scale, &mut gradients)?;
            solver.add_to_currents(batch, scale, &mut gradients)
        })?;
        Ok(gradients)
    }

    /// For each cell, the sum over the shots of the square of each shot's own gradient with respect
    /// to the permittivity. That is multiplied by `scale` first.
    pub fn squared_gradients(
        &mut self,
        watched: &Context,
        sources: AdjointSources,
        scale: f64,
    ) -> Result<Vec<f64>> {
        let mut squares = vec![0.0; self.shots.grid.cell_count()];
        let mut unused = squares.clone();
        self.run_adjoint(watched, sources, |solver, batch| {
            for shot in 0..batch.len() {
                let mut own = vec![0.0; squares.len()];
                solver.add_to_cells(shot..shot + 1, scale, &mut own, &mut unused)?;
                for (square, gradient) in squares.iter_mut().zip(own) {
                    *square += gradient * gradient;
                }
            }
            Ok(())
        })?;
        Ok(squares)
    }

    /// Runs the adjoint wave of each batch, and calls `collect` while the engine has its sums.
    fn run_adjoint(
        &mut self,
        watched: &Context,
        sources: AdjointSources,
        mut collect: impl FnMut(&mut Self, &Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let segments = self.segments();
        let last = segments.last().expect("there is a step");
        let forward_steps = match self.has_all_frames {
            true => 0,
            false => last.start + last.end,
        };
        let total = self.grounds.len() * self.shots.count();
        let mut progress = Progress::new(watched, (total * (forward_steps + last.end)) as f64);
        for batch in self.batches() {
            self.start_adjoint(&batch, sources)?;
            self.correlate(&batch, &segments, &mut progress)?;
            collect(self, &batch)?;
        }
        Ok(())
    }

    /// The shots of each batch.
    fn batches(&self) -> Vec<Range<usize>> {
        pieces(self.grounds.len() * self.shots.count(), self.plan.shots)
    }

    /// The forward wave's steps in each segment.
    fn segments(&self) -> Vec<Range<usize>> {
        pieces(self.shots.samples, self.plan.frames * self.interval)
    }

    /// The steps at which the forward wave keeps the frames of a segment.
    fn frames_of(&self, segment: &Range<usize>) -> FrameSteps {
        FrameSteps {
            first: segment.start,
            interval: self.interval,
            count: segment.len().div_ceil(self.interval),
        }
    }

    /// The model of each shot of a batch. Those that were last built are used again.
    fn models_of(&mut self, batch: &Range<usize>) -> Vec<Arc<Model>> {
        let per_ground = self.shots.count();
        let first = batch.start / per_ground;
        let Self {
            shots,
            grounds,
            models,
            ..
        } = self;
        let model = |ground: usize| match models.binary_search_by_key(&ground, |built| built.0) {
            Ok(index) => models[index].clone(),
            Err(_) => (ground, Arc::new(shots.model(&grounds[ground]))),
        };
        let needed = (first..batch.end.div_ceil(per_ground)).into_par_iter();
        self.models = needed.map(model).collect();
        let of_shot = |number: usize| self.models[number / per_ground - first].1.clone();
        batch.clone().map(of_shot).collect()
    }

    fn start_forward(&mut self, numbers: &Range<usize>) -> Result<()> {
        let mut batch = Batch::default();
        for (model, number) in self.models_of(numbers).iter().zip(numbers.clone()) {
            // A cell that cannot reach a receiver in time is one where the adjoint wave is still
            // zero, so what the skipping leaves in it adds nothing to the sums.
            batch.push(
                &self.shots.shot(model, number % self.shots.count()),
                Scope::Traces,
            );
        }
        self.engine.forward().start(batch)
    }

    fn start_adjoint(&mut self, numbers: &Range<usize>, sources: AdjointSources) -> Result<()> {
        let densities: Vec<_> = numbers.clone().into_par_iter().map(sources).collect();
        let models = self.models_of(numbers);
        let mut batch = Batch::default();
        for ((model, densities), number) in models.iter().zip(densities).zip(numbers.clone()) {
            // The kernels read a source's samples without checking the step.
            let is_whole = |density: &Arc<[f64]>| density.len() == self.shots.samples;
            assert!(densities.iter().all(is_whole), "not a sample for each step");
            let shot = self
                .shots
                .adjoint_shot(model, number % self.shots.count(), densities);
            // Likewise, a cell that cannot reach a source is one where the forward wave is zero.
            batch.push(&shot, Scope::Traces);
        }
        self.engine.clear_sums()?;
        self.engine.adjoint().start(batch)
    }

    /// Runs a batch's adjoint wave through its frames, and the forward wave again if need be.
    fn correlate(
        &mut self,
        batch: &Range<usize>,
        segments: &[Range<usize>],
        progress: &mut Progress,
    ) -> Result<()> {
        // There is a checkpoint for each segment but the last. A batch then has only one shot.
        let mut checkpoints = Vec::new();
        if !self.has_all_frames {
            self.start_forward(batch)?;
            for segment in &segments[..segments.len() - 1] {
                checkpoints.push(self.engine.forward().save(0)?);
                let none = self.frames_of(&(0..0));
                self.advance(Wave::Forward, segment.clone(), none, batch, progress)?;
            }
        }
        let steps = self.shots.samples;
        for (number, segment) in segments.iter().enumerate().rev() {
            let kept = self.frames_of(segment);
            if let Some(state) = checkpoints.get(number) {
                self.engine.forward().load(0, state)?;
            }
            if !self.has_all_frames {
                self.advance(Wave::Forward, segment.clone(), kept, batch, progress)?;
            }
            // The frame of step n meets the adjoint's step N - 1 - n.
            let last_kept = kept.first + (kept.count - 1) * kept.interval;
            let met = FrameSteps {
                first: steps - 1 - last_kept,
                ..kept
            };
            let mirrored = steps - segment.end..steps - segment.start;
            self.advance(Wave::Adjoint, mirrored, met, batch, progress)?;
        }
        Ok(())
    }

    /// Takes these steps of one of a batch's waves, in slices of time.
    fn advance(
        &mut self,
        wave: Wave,
        steps: Range<usize>,
        frames: FrameSteps,
        batch: &Range<usize>,
        progress: &mut Progress,
    ) -> Result<()> {
        let mut step = steps.start;
        while step < steps.end {
            let slice = step..steps.end.min(step + self.pace.steps());
            let start = Instant::now();
            match wave {
                Wave::Forward => self
                    .engine
                    .advance_forward(self.kernel, slice.clone(), frames),
                Wave::Adjoint => self
                    .engine
                    .advance_adjoint(self.kernel, slice.clone(), frames),
            }?;
            self.pace
                .adjust(self.kernel, slice.len(), start.elapsed(), SLICE);
            progress.add((batch.len() * slice.len()) as f64)?;
            step = slice.end;
        }
        Ok(())
    }

    /// Adds a batch's sums to the gradients of its grounds.
    fn add_to_grounds(
        &self,
        batch: &Range<usize>,
        scale: f64,
        gradients: &mut Gradients,
    ) -> Result<()> {
        let cells = self.shots.grid.cell_count();
        for &(ground, _) in &self.models {
            let first = (ground * self.shots.count()).max(batch.start);
            let end = ((ground + 1) * self.shots.count()).min(batch.end);
            self.add_to_cells(
                first - batch.start..end - batch.start,
                scale,
                &mut gradients.permittivity[ground * cells..][..cells],
                &mut gradients.conductivity[ground * cells..][..cells],
            )?;
        }
        Ok(())
    }

    /// Adds the sums of some of the engine's shots to the gradients of a ground. An element takes the
    /// mean of the cells that touch it, so each of those gets an equal share of its gradient.
    fn add_to_cells(
        &self,
        in_batch: Range<usize>,
        scale: f64,
        permittivity: &mut [f64],
        conductivity: &mut [f64],
    ) -> Result<()> {
        let shots = &self.shots;
        let grid = &shots.grid;
        let precision = self.context.0.precision();
        let layout = Layout::new(grid.cells, shots.physics, shots.pml(), precision);
        let [columns, rows] = grid.cells;
        let [inner_columns, inner_rows] = shots.interior();
        let weight = scale * self.interval as f64;
        let totals = self.engine.totals(in_batch)?;
        let (before, after) = totals.split_at(layout.frame_len());
        let add_row = |(j, (permittivity, conductivity)): (usize, (&mut [f64], &mut [f64]))| {
            for (plane, &field) in grid.mode.electric_fields().iter().enumerate() {
                let touched = grid.mode.touched(field);
                let share = weight / touched.len() as f64;
                let per_change = share * EPSILON_0 / shots.time_step;
                // The elements on the top and the right edge are always zero, and not stored.
                for &[di, dj] in touched.iter().filter(|[_, dj]| j + dj < rows) {
                    for i in inner_columns.start..inner_columns.end.min(columns - di) {
                        let at = (plane * rows + j + dj) * layout.pitch + i + di;
                        permittivity[i] += per_change * (after[at] - before[at]);
                        conductivity[i] += share * (after[at] + before[at]) / 2.0;
                    }
                }
            }
        };
        let both = (permittivity.par_chunks_mut(columns)).zip(conductivity.par_chunks_mut(columns));
        both.enumerate()
            .with_min_len(CELLS_PER_TASK.div_ceil(columns))
            .filter(|(j, _)| inner_rows.contains(j))
            .for_each(add_row);
        Ok(())
    }

    /// Adds what a batch's adjoint wave has recorded at the sources to the currents' gradients.
    fn add_to_currents(
        &mut self,
        batch: &Range<usize>,
        scale: f64,
        gradients: &mut Gradients,
    ) -> Result<()> {
        let steps = self.shots.samples;
        let sources = self.shots.most_sources();
        let len = batch.len() * sources * steps;
        let mut recorded = Values::zeros(self.context.0.precision(), len);
        let wave = self.engine.adjoint();
        wave.copy_traces(self.shots.driven, steps, recorded.part_mut(0..len))?;
        let weight = scale * self.shots.density_per_ampere();
        for trace in 0..batch.len() * sources {
            let own = (batch.start * sources + trace) % (self.shots.count() * sources);
            let current = &mut gradients.currents[own * self.samples..][..self.samples];
            for (sample, gradient) in current.iter_mut().enumerate() {
                *gradient += weight * recorded.get(trace * steps + steps - 1 - sample);
            }
        }
        Ok(())
    }
}

/// A context that gives the freed memory of its device back to other programs when it is dropped.
struct Releasing(Context);

impl Drop for Releasing {
    fn drop(&mut self) {
        // If the device has failed, its next use reports that.
        let _ = self.0.backend().release_memory();
    }
}

#[derive(Clone, Copy)]
enum Wave {
    Forward,
    Adjoint,
}

/// Cuts `0..total` into pieces of this size. The last may be smaller.
fn pieces(total: usize, size: usize) -> Vec<Range<usize>> {
    let piece = |first: usize| first..total.min(first + size);
    (0..total).step_by(size).map(piece).collect()
}

/// Refuses shots for which reciprocity, and so the adjoint, does not hold in this form.
fn ensure_differentiable(shots: &PlacedShots) -> Result<()> {
    if !shots.grid.mode.is_electric(shots.recorded) {
        return Err(Error::Request(format!(
            "`component` is {}, but only a component of E can be differentiated",
            shots.grid.component(shots.recorded)
        )));
    }
    match shots.pml_warning() {
        Some(warning) => Err(Error::Request(format!(
            "an antenna in the PML cannot be differentiated: {warning}"
        ))),
        None => Ok(()),
    }
}

//! Fires an acquisition's shots in ground that is given as arrays. The shots of many grounds share
//! a batch.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::context::Context;
use super::memory::MemoryEstimate;
use super::progress::Progress;
use super::scan::UPDATES_PER_BATCH;
use super::solver::Solver;
use crate::base::error::{Error, Result};
use crate::base::precision::{Precision, Real, Values, ValuesMut};
use crate::engine::{BatchCapacity, BatchDemand, Remark, Scope};
use crate::model::{Acquisition, Model, PlacedShots, PreparedScene};
use crate::scene::{Ground, Scene};
use crate::traces::Gathers;

/// The most cells in all the models of one batch, unless a single model has more. It bounds the
/// host's memory, and is still enough to fill a large GPU.
pub(super) const MOST_MODEL_CELLS: usize = 1 << 24;
/// The samples that one thread takes at a time. Fewer are not worth handing to another thread.
const SAMPLES_PER_TASK: usize = 1 << 18;

impl Context {
    /// Fires every shot of an acquisition in each of the grounds, which must all have the same
    /// size.
    ///
    /// A field element takes the mean of the cells that touch it, so a smoothed scene of plain
    /// dielectrics and its [`Scene::ground`] give the same traces. Doubts,
    /// such as cells that are too large, go to [`Options::on_remark`](crate::Options::on_remark).
    pub fn simulate(&self, grounds: &[Ground], acquisition: &Acquisition) -> Result<Gathers> {
        let shots = acquisition.place(grounds)?;
        let total = grounds.len() * shots.count();
        let estimate = MemoryEstimate::of_arrays(&shots, grounds.len(), self.precision());
        let context = &estimate.choose_context(self)?;
        let cells = shots.grid.cell_count();
        let in_most_models = MOST_MODEL_CELLS.div_ceil(cells) * shots.count();
        let shots_that_fit = estimate.shots_that_fit_of(context, total)?;
        let batch_size = context.backend().batch_size(&BatchDemand {
            shots: total,
            shots_that_fit: shots_that_fit.min(in_most_models),
            cells,
            steps: shots.samples,
            updates_per_batch: UPDATES_PER_BATCH,
        });

        context.remark_on_doubts(&shots, grounds);
        let survey = Survey {
            context,
            grounds,
            shots: &shots,
        };
        let samples = survey.run(batch_size);
        context.backend().release_memory()?;
        let shape = [grounds.len(), shots.count(), shots.receivers, shots.samples];
        Ok(Gathers {
            shape,
            samples: samples?,
        })
    }

    /// Warns of antennas in the PML, a useless wavelet, and cells that are too large.
    pub(super) fn remark_on_doubts(&self, shots: &PlacedShots, grounds: &[Ground]) {
        let permittivities = grounds.iter().map(Ground::highest_permittivity);
        let doubts = [
            shots.pml_warning(),
            shots.wavelet_warning(),
            shots.resolution_warning(permittivities.fold(1.0, f64::max)),
        ];
        for warning in doubts.into_iter().flatten() {
            self.remark(&Remark::Doubt { warning });
        }
    }
}

impl Scene {
    /// The permittivity and the conductivity of each of the scene's cells.
    ///
    /// A material with poles has the values that it shows at the pulse's centre frequency, but a
    /// permittivity of at least 1. Magnetism, anisotropy and plates have no place in a [`Ground`],
    /// and are left out.
    pub fn ground(&self) -> Result<Ground> {
        let mut estimate = MemoryEstimate::of(self, Precision::Double, 0);
        estimate.host += (size_of::<[f64; 2]>() * self.grid().cell_count()) as f64;
        estimate.ensure_fits_host()?;
        let prepared = PreparedScene::new(self.clone());
        let model = prepared.model();
        let frequency = self.ground_frequency();
        Ground::new(
            model.grid.cells,
            model.cell_values(|material| material.permittivity_at(frequency).max(1.0)),
            model.cell_values(|material| material.conductivity_at(frequency).max(0.0)),
        )
    }
}

/// Every shot in every ground. They are numbered with the first ground's shots first.
struct Survey<'a> {
    context: &'a Context,
    grounds: &'a [Ground],
    shots: &'a PlacedShots,
}

/// The models of some consecutive grounds.
#[derive(Default)]
struct Models {
    /// The number of the first ground.
    first: usize,
    models: Vec<Arc<Model>>,
    has_warned_of_metal: bool,
}

impl Survey<'_> {
    /// Computes all the traces, in batches of this many shots.
    fn run(&self, batch_size: usize) -> Result<Values> {
        let shots = self.shots;
        let total = self.grounds.len() * shots.count();
        let shot_len = shots.receivers * shots.samples;
        let mut samples = Values::zeros(self.context.precision(), total * shot_len);
        let mut progress = Progress::new(self.context, (total * shots.samples) as f64);
        let mut models = Models::default();
        self.build_models(&mut models, &(0..batch_size));
        let capacity = BatchCapacity {
            shots: batch_size,
            channels: shots.receivers,
        };
        let mut solver = Solver::new(self.context, models.models[0].clone(), capacity)?;

        for first in (0..total).step_by(batch_size) {
            let batch = first..total.min(first + batch_size);
            solver.start(batch.clone().map(|number| {
                let model = &models.models[number / shots.count() - models.first];
                (shots.shot(model, number % shots.count()), Scope::Traces)
            }))?;
            let part = batch.start * shot_len..batch.end * shot_len;
            // While the device works, the host gets ready for these traces and the next batch.
            let (solved, ()) = rayon::join(
                || solver.finish(|steps| progress.add((batch.len() * steps) as f64)),
                || {
                    touch(samples.part_mut(part.clone()));
                    self.build_models(&mut models, &(batch.end..total.min(batch.end + batch_size)));
                },
            );
            solved?;
            solver.copy_traces(shots.recorded, samples.part_mut(part.clone()))?;
            ensure_finite(samples.part_mut(part))?;
        }
        Ok(samples)
    }

    /// Leaves in `models` those that these shots need. One that it has already is kept.
    fn build_models(&self, models: &mut Models, shots: &Range<usize>) {
        if shots.is_empty() {
            return;
        }
        let per_ground = self.shots.count();
        let needed = shots.start / per_ground..shots.end.div_ceil(per_ground);
        let first_new = models.first + models.models.len();
        let new: Vec<Arc<Model>> = self.grounds[first_new..needed.end]
            .par_iter()
            .map(|ground| Arc::new(self.shots.model(ground)))
            .collect();
        let mut numbered = new.iter().zip(first_new..);
        if !models.has_warned_of_metal
            && let Some(warning) =
                numbered.find_map(|(model, number)| self.shots.metal_warning(model, number))
        {
            self.context.remark(&Remark::Doubt { warning });
            models.has_warned_of_metal = true;
        }
        models.models.drain(..needed.start - models.first);
        models.models.extend(new);
        models.first = needed.start;
    }
}

/// Writes to all of some new memory. The first write takes several times as long as a copy from the
/// device does, because the system has to provide the pages.
pub(super) fn touch(samples: ValuesMut) {
    fn fill<T: Real>(samples: &mut [T]) {
        let parts = samples.par_chunks_mut(SAMPLES_PER_TASK);
        parts.for_each(|part| part.fill(T::zero()));
    }
    match samples {
        ValuesMut::Single(samples) => fill(samples),
        ValuesMut::Double(samples) => fill(samples),
    }
}

/// Refuses traces that have overflowed. No ground can be unstable, so the current was too strong.
pub(super) fn ensure_finite(samples: ValuesMut) -> Result<()> {
    fn are_finite<T: Real>(samples: &[T]) -> bool {
        // A fold without an early exit can use vector instructions.
        let all_of = |part: &[T]| part.iter().fold(true, |all, value| all & value.is_finite());
        samples.par_chunks(SAMPLES_PER_TASK).all(all_of)
    }
    let is_finite = match samples {
        ValuesMut::Single(samples) => are_finite(samples),
        ValuesMut::Double(samples) => are_finite(samples),
    };
    if is_finite {
        return Ok(());
    }
    Err(Error::Computation(
        "the fields grew beyond the largest number of this precision: scale `wavelet` down"
            .to_owned(),
    ))
}

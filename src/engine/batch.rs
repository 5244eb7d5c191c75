//! Shots that advance together, arranged for the kernels of any device.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::active_region::{ActiveRegion, Scope};
use super::layout::Layout;
use crate::base::precision::Real;
use crate::model::{Model, Shot, ShotSource};

/// The largest batch that an engine allocates room for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BatchCapacity {
    pub shots: usize,
    /// The most channels that any one shot records.
    pub channels: usize,
}

/// The shots that an engine advances together.
#[derive(Default)]
pub(crate) struct Batch {
    pub(super) shots: Vec<BatchShot>,
    /// The distinct models of the shots, keyed by address. They differ only in their ground.
    models: IndexMap<usize, Arc<Model>>,
    /// The distinct arrays of source samples, keyed by address and by the steps in which they act.
    /// The shots of a survey all fire the same waveforms, which are then copied to the device only
    /// once.
    waveforms: IndexMap<(usize, Range<usize>), Arc<[f64]>>,
}

/// One shot of a batch.
pub(super) struct BatchShot {
    /// The place of its model in [`Batch::models`].
    pub model: usize,
    /// Sorted by row and then by column. On one cell, the sources keep their order.
    pub antennas: Vec<AntennaCell>,
    pub active: ActiveRegion,
}

/// A cell at which a shot injects or records.
#[derive(Clone, Debug)]
pub(super) struct AntennaCell {
    pub column: usize,
    pub row: usize,
    pub role: Role,
}

/// What happens at an [`AntennaCell`].
#[derive(Clone, Debug)]
pub(super) enum Role {
    /// `waveform` is the place of the source's samples in [`Batch::waveforms`].
    Source { source: ShotSource, waveform: usize },
    /// All three fields are recorded into this channel before each step.
    Receiver { channel: usize },
}

impl Batch {
    /// Adds a shot. `scope` says which of its results are wanted, and so which cells may be
    /// skipped.
    pub fn push(&mut self, shot: &Shot, scope: Scope) {
        let mut antennas = Vec::new();
        for source in &shot.sources {
            let key = (source.samples.as_ptr().addr(), source.steps.clone());
            let (waveform, _) = self.waveforms.insert_full(key, source.samples.clone());
            let [column, row] = source.element;
            let source = source.clone();
            let role = Role::Source { source, waveform };
            antennas.push(AntennaCell { column, row, role });
        }
        for (channel, cell) in shot.channels.iter().enumerate() {
            if let Some([column, row]) = *cell {
                let role = Role::Receiver { channel };
                antennas.push(AntennaCell { column, row, role });
            }
        }
        antennas.sort_by_key(|antenna| (antenna.row, antenna.column));
        let active = ActiveRegion::new(shot, scope);
        let address = Arc::as_ptr(&shot.model).addr();
        let (model, _) = self.models.insert_full(address, shot.model.clone());
        self.shots.push(BatchShot {
            model,
            antennas,
            active,
        });
    }

    /// The number of shots.
    pub fn len(&self) -> usize {
        self.shots.len()
    }

    /// The distinct models, in the order of their first shots.
    pub(super) fn models(&self) -> Vec<Arc<Model>> {
        self.models.values().cloned().collect()
    }

    /// Whether its models are exactly these, so that tables that were made for them still serve.
    pub(super) fn has_models(&self, models: &[Arc<Model>]) -> bool {
        let addresses = models.iter().map(|model| Arc::as_ptr(model).addr());
        addresses.eq(self.models.keys().copied())
    }

    /// For each shot and each of its `rows` rows, the number of the row's first antenna among all
    /// those of the batch. One more entry ends the last row.
    pub(super) fn row_starts(&self, rows: usize) -> Vec<i32> {
        let mut starts = Vec::new();
        let mut in_earlier_shots = 0;
        for shot in &self.shots {
            for row in 0..rows {
                let in_rows_below = shot.antennas.partition_point(|antenna| antenna.row < row);
                starts.push((in_earlier_shots + in_rows_below) as i32);
            }
            in_earlier_shots += shot.antennas.len();
        }
        starts.push(in_earlier_shots as i32);
        starts
    }

    /// The samples of each distinct waveform, as `[waveform][step]`. They are zero in the steps in
    /// which its sources do not act.
    pub(super) fn waveforms<T: Real>(&self) -> Vec<T> {
        /// The samples that are worth handing to another thread.
        const SAMPLES_PER_TASK: usize = 1 << 15;
        let len = self.waveforms.first().map_or(1, |(_, first)| first.len());
        let mut all: Vec<T> = bytemuck::zeroed_vec(self.waveforms.len() * len);
        let convert = |(index, converted): (usize, &mut [T])| {
            let ((_, steps), samples) = self.waveforms.get_index(index).expect("it is counted");
            for step in steps.clone() {
                converted[step] = T::nearest(samples[step]);
            }
        };
        let waveforms = all.par_chunks_mut(len).enumerate();
        waveforms
            .with_min_len(SAMPLES_PER_TASK.div_ceil(len))
            .for_each(convert);
        all
    }
}

impl BatchShot {
    /// The antennas in these rows.
    pub fn antennas_in(&self, rows: &Range<usize>) -> &[AntennaCell] {
        let first_from = |row| self.antennas.partition_point(|antenna| antenna.row < row);
        &self.antennas[first_from(rows.start)..first_from(rows.end)]
    }

    /// The cells of its sources, as columns and rows.
    pub fn source_cells(&self) -> impl Iterator<Item = [usize; 2]> {
        let is_source = |antenna: &&AntennaCell| matches!(antenna.role, Role::Source { .. });
        let sources = self.antennas.iter().filter(is_source);
        sources.map(|antenna| [antenna.column, antenna.row])
    }

    /// The values that are not zero before the first step, each with its index in the shot's state.
    pub fn initial_values(&self, layout: &Layout) -> impl Iterator<Item = (usize, f64)> {
        self.antennas
            .iter()
            .filter_map(|antenna| match &antenna.role {
                Role::Source { source, .. } => {
                    let index = layout.index(source.field, source.element);
                    Some((index, source.initial_value?))
                }
                Role::Receiver { .. } => None,
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::PreparedScene;
    use crate::scene::Scene;

    #[test]
    fn only_waveforms_that_differ_are_kept_apart() {
        let scene = PreparedScene::new(Scene::builtin("rebar").unwrap());
        let mut batch = Batch::default();
        batch.push(&scene.shot(0), Scope::Traces);
        batch.push(&scene.shot(1), Scope::Traces);
        let samples = scene.model().samples;
        assert_eq!(batch.waveforms::<f32>().len(), samples);

        let mut shot = scene.shot(2);
        shot.sources[0].samples = vec![1.0; shot.model.samples].into();
        batch.push(&shot, Scope::Traces);
        assert_eq!(batch.waveforms::<f32>().len(), 2 * samples);
    }
}

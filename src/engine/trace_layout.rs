//! Where a GPU keeps what the receivers of a batch record.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::base::precision::Real;
use crate::grid::Field;
use crate::model::ShotRecord;

/// The sizes of an array of samples that is indexed as `[shot][step][channel][field]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct TraceLayout {
    pub shots: usize,
    pub steps: usize,
    pub channels: usize,
}

impl TraceLayout {
    /// The values in the whole array.
    pub fn len(&self) -> usize {
        self.shots * self.shot_len()
    }

    /// The values from the first shot's first wanted step to the last shot's last. One transfer of
    /// all these is faster than one for each shot.
    pub fn span(&self, steps: &Range<usize>) -> Range<usize> {
        let in_earlier_shots = (self.shots - 1) * self.shot_len();
        steps.start * self.step_len()..in_earlier_shots + steps.end * self.step_len()
    }

    /// What each shot recorded during these steps, given the values of their [`Self::span`].
    pub fn records<T: Real>(&self, steps: &Range<usize>, values: Vec<T>) -> Vec<ShotRecord> {
        let buffer = Arc::new(T::into_values(values));
        let record = |shot: usize| {
            let start = shot * self.shot_len();
            ShotRecord {
                buffer: buffer.clone(),
                range: start..start + steps.len() * self.step_len(),
                channels: self.channels,
            }
        };
        (0..self.shots).map(record).collect()
    }

    fn shot_len(&self) -> usize {
        self.steps * self.step_len()
    }

    fn step_len(&self) -> usize {
        self.channels * Field::ALL.len()
    }
}

/// Writes one field of a batch's records into `traces`, as `[shot][channel][step]`.
pub(super) fn gather_traces<T: Real>(records: &[ShotRecord], field: Field, traces: &mut [T]) {
    let gather = |(record, traces): (&ShotRecord, &mut [T])| {
        let steps = record.steps();
        let recorded = &record.buffer.as_slice::<T>()[record.range.clone()];
        let (samples, _) = recorded.as_chunks::<{ Field::ALL.len() }>();
        for (step, channels) in samples.chunks(record.channels).enumerate() {
            for (channel, fields) in channels.iter().enumerate() {
                traces[channel * steps + step] = fields[field as usize].unsigned_zero();
            }
        }
    };
    let by_shot = traces.par_chunks_mut(traces.len() / records.len());
    records.par_iter().zip(by_shot).for_each(gather);
}

//! Brings one B-scan onto the axes of another, which may have been computed on another grid.

use std::ops::{Range, RangeInclusive};

use super::bscan::Bscan;
use super::columns::{Column, HorizontalAxis, distance};
use super::interpolation::value_at;
use crate::base::error::{Error, Result};
use crate::base::units::metres;
use crate::scene::Point;

/// An index that is less than this from a whole number counts as that number.
const INDEX_TOLERANCE: f64 = 1e-6;

/// Where a B-scan has values.
pub(super) struct Coverage {
    places: RangeInclusive<f64>,
    /// The times of its first and its last sample, in seconds from time zero.
    times: [f64; 2],
}

impl Coverage {
    pub fn of(bscan: &Bscan) -> Self {
        let [left, right] = bscan.span();
        Self {
            places: left..=right,
            times: [0, bscan.samples() - 1].map(|sample| bscan.time_of(sample) - bscan.time_zero),
        }
    }

    /// The samples that it covers in one column of another B-scan.
    pub fn samples(&self, bscan: &Bscan, column: &Column) -> Range<usize> {
        if !self.places.contains(&column.place) {
            return 0..0;
        }
        let index_of = |time: f64| (time + bscan.time_zero - bscan.start) / bscan.time_step;
        let [first, last] = self.times.map(index_of).map(rounded_if_near);
        let end = ((last.floor() + 1.0) as usize).min(bscan.samples());
        end.min(first.ceil() as usize)..end
    }
}

impl Bscan {
    /// These traces, interpolated linearly to the places and the times of another B-scan, whose
    /// pulse and ground they take too. Times are matched from time zero. The result has only the
    /// columns that this B-scan covers, and is zero at times when it has no value.
    pub(super) fn resampled_like(self, model: &Self) -> Result<Self> {
        let coverage = Coverage::of(&self);
        let is_covered = |column: &Column| coverage.places.contains(&column.place);
        let columns = Vec::from_iter(model.columns.iter().copied().filter(is_covered));
        if columns.is_empty() {
            return Err(Self::no_common_stretch());
        }
        let delay = (model.start - model.time_zero) - (self.start - self.time_zero);
        let last_sample = (self.samples() - 1) as f64;
        let trace_at = |column: &Column| {
            let index = rounded_if_near(self.index_at(column.place));
            let neighbours = [index.floor(), index.ceil()].map(|n| &self.traces[n as usize]);
            let mut trace = vec![0.0; model.samples()];
            for sample in coverage.samples(model, column) {
                let time = delay + sample as f64 * model.time_step;
                let at = rounded_if_near(time / self.time_step).clamp(0.0, last_sample);
                let [before, after] = neighbours.map(|neighbour| sample_at(neighbour, at));
                trace[sample] = before + (after - before) * index.fract();
            }
            trace
        };
        Ok(Self {
            traces: columns.iter().map(trace_at).collect(),
            columns,
            line_span: model.line_span,
            time_step: model.time_step,
            start: model.start,
            time_zero: model.time_zero,
            frequency: model.frequency,
            half_space: model.half_space.clone(),
            ..self
        })
    }

    /// Adds a trace of zeros for each column that it lacks of the B-scan which it was resampled
    /// like.
    pub(super) fn pad_like(&mut self, model: &Self) {
        let zeros = vec![0.0; self.samples()];
        let columns = std::mem::replace(&mut self.columns, model.columns.clone());
        let mut own = columns
            .into_iter()
            .zip(std::mem::take(&mut self.traces))
            .peekable();
        for column in &model.columns {
            let found = own.next_if(|(own, _)| own.index == column.index);
            self.traces
                .push(found.map_or_else(|| zeros.clone(), |(_, trace)| trace));
        }
    }

    pub(super) fn no_common_stretch() -> Error {
        Error::Request("the two runs have no stretch of their lines in common".to_owned())
    }

    /// Refuses another B-scan unless their antennas stand within half a wavelength of each other,
    /// wherever they share a place.
    pub(super) fn ensure_same_survey(&self, other: &Self) -> Result<()> {
        let [left, right] = other.span();
        let is_covered = |column: &&Column| (left..=right).contains(&column.place);
        let shared = self.columns.iter().filter(is_covered);
        // Two lines along the ground may have different depths of ground under them.
        let gap = |a: Point, b: Point| match self.horizontal_axis {
            HorizontalAxis::Position => (a[0] - b[0]).abs(),
            _ => distance(a, b),
        };
        let spacing = match self.horizontal_axis {
            HorizontalAxis::TraceNumber => 0.0,
            _ => other.trace_spacing().abs(),
        };
        for (column, partner) in shared.map(|column| (column, other.column_at(column.place))) {
            let widest =
                gap(column.source, partner.source).max(gap(column.receiver, partner.receiver));
            if widest > (self.wavelength() + spacing) / 2.0 {
                return Err(Error::Request(format!(
                    "the two runs are different surveys, so they have no difference: in shot {}, \
                     their antennas stand {} apart",
                    column.shot + 1,
                    metres(widest)
                )));
            }
        }
        Ok(())
    }

    /// How much it differs from a B-scan of the same shape, as a fraction. This is the root mean
    /// square of the difference, divided by that of `first`.
    pub fn change_from(&self, first: &Self) -> f64 {
        let mut difference_squares = 0.0;
        let mut squares = 0.0;
        for (value, old) in self
            .traces
            .iter()
            .flatten()
            .zip(first.traces.iter().flatten())
        {
            difference_squares += (value - old).powi(2);
            squares += old * old;
        }
        (difference_squares / squares.max(f64::MIN_POSITIVE)).sqrt()
    }
}

/// Two runs on one grid then differ by exactly zero where their traces are equal.
fn rounded_if_near(index: f64) -> f64 {
    if (index - index.round()).abs() < INDEX_TOLERANCE {
        index.round()
    } else {
        index
    }
}

/// The value at a fractional index, which must lie within the trace.
fn sample_at(trace: &[f64], index: f64) -> f64 {
    if index.fract() == 0.0 {
        trace[index as usize]
    } else {
        value_at(trace, index)
    }
}

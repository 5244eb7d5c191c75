//! A B-scan: traces side by side, with their axes of position, time and depth.

use super::columns::{Column, DISTANCE_TOLERANCE, HorizontalAxis, span_of};
use super::filters::{nth_smallest, remove_background};
use super::half_space::{HalfSpace, bisect};
use super::interpolation::Resampler;
use super::steps::{Filter, Pipeline};
use crate::base::error::Result;
use crate::base::precision::peak;
use crate::grid::Component;

/// One field component's traces, side by side. There is at least one trace.
///
/// Times "on the simulation's clock" count from the first step of the simulation. They differ by
/// `start` from times that count from the first sample.
#[derive(Clone, Debug)]
pub(crate) struct Bscan {
    pub title: String,
    pub component: Component,
    /// The unit of the values. It is the component's, or "counts" for measured traces, or empty
    /// once a step has rescaled them.
    pub unit: &'static str,
    /// The values, by trace and then by sample.
    pub traces: Vec<Vec<f64>>,
    /// Where each trace was recorded.
    pub columns: Vec<Column>,
    pub horizontal_axis: HorizontalAxis,
    /// The [`Self::span`] of the whole line, of which this may be only a section.
    pub line_span: [f64; 2],
    /// The time between two samples, in seconds.
    pub time_step: f64,
    /// The time of the first sample, in seconds on the simulation's clock.
    pub start: f64,
    /// Time zero, when the middle of the pulse leaves the source, on the same clock.
    pub time_zero: f64,
    /// The pulse's centre frequency, in hertz.
    pub frequency: f64,
    /// The ground that migration and the depth axis assume.
    pub half_space: HalfSpace,
    /// Whether the traces of the scene without its targets have been subtracted.
    pub is_scattered: bool,
    /// Whether the traces come from a known scene, and so from a 2D simulation.
    pub has_scene: bool,
    /// Whether an instrument recorded the traces.
    pub is_measured: bool,
    /// The steps that have been applied, with the values that they used.
    pub history: Pipeline,
}

impl Bscan {
    /// The number of samples in each trace.
    pub fn samples(&self) -> usize {
        self.traces[0].len()
    }

    /// The time from the first sample to the last, in seconds. It is at least one time step.
    pub fn duration(&self) -> f64 {
        (self.samples() - 1).max(1) as f64 * self.time_step
    }

    /// Whether a step with this filter has been applied.
    pub fn has(&self, filter: Filter) -> bool {
        self.history.has(filter)
    }

    /// The pulse's wavelength in the ground, in metres.
    pub fn wavelength(&self) -> f64 {
        self.half_space.velocity / self.frequency
    }

    /// The first and the last column.
    pub(super) fn end_columns(&self) -> [&Column; 2] {
        [&self.columns[0], &self.columns[self.columns.len() - 1]]
    }

    /// The trace spacing on the horizontal axis. It is negative for a line that runs backwards,
    /// and zero for a single trace.
    pub fn trace_spacing(&self) -> f64 {
        let [first, last] = self.end_columns();
        (last.place - first.place) / (self.columns.len() - 1).max(1) as f64
    }

    /// The lower and upper ends of the horizontal axis, half a spacing beyond the outer traces.
    /// A single trace is a quarter of a wavelength wide.
    pub fn span(&self) -> [f64; 2] {
        span_of(&self.columns, self.wavelength())
    }

    /// The fractional index among the traces of a place on the horizontal axis.
    pub fn index_at(&self, place: f64) -> f64 {
        let spacing = self.trace_spacing();
        if spacing == 0.0 {
            return 0.0;
        }
        let index = (place - self.columns[0].place) / spacing;
        index.clamp(0.0, (self.columns.len() - 1) as f64)
    }

    /// Whether a time stands for a depth. It does in a common-offset line along the ground, and
    /// after migration.
    pub fn has_depth(&self) -> bool {
        let [first, last] = self.end_columns();
        let is_common_offset = first.receiver_index == last.receiver_index
            && (first.offset() - last.offset()).abs() < DISTANCE_TOLERANCE;
        self.has(Filter::Migration)
            || (self.horizontal_axis != HorizontalAxis::Height && is_common_offset)
    }

    /// Whether it is a gather along the ground, whose offset changes from trace to trace. It is
    /// then drawn against offset.
    pub fn is_gather(&self) -> bool {
        let [first, last] = self.end_columns();
        self.horizontal_axis == HorizontalAxis::Position
            && (first.offset() - last.offset()).abs() >= DISTANCE_TOLERANCE
    }

    /// What [`Self::axis_value`] measures.
    pub fn axis_quantity(&self) -> &'static str {
        match self.horizontal_axis {
            HorizontalAxis::Position if self.is_gather() => "offset",
            HorizontalAxis::Position => "position",
            HorizontalAxis::Height => "height",
            HorizontalAxis::TraceNumber => "trace",
        }
    }

    /// The number that the horizontal axis shows at a place. In a gather it is the offset in
    /// metres, and otherwise the place itself.
    pub fn axis_value(&self, place: f64) -> f64 {
        if !self.is_gather() {
            return place;
        }
        let [first, last] = self.end_columns();
        let fraction = (place - first.place) / (last.place - first.place);
        first.offset() + fraction * (last.offset() - first.offset())
    }

    /// Whether a pipe's echo is a hyperbola in it. Migration collapses the echo to a spot.
    pub fn shows_hyperbolas(&self) -> bool {
        self.horizontal_axis == HorizontalAxis::Position && !self.has(Filter::Migration)
    }

    /// When the echo of a flat reflector `depth` metres below the surface arrives, in seconds from
    /// the first sample.
    pub fn time_of_depth(&self, depth: f64) -> f64 {
        let mut column = self.columns[self.columns.len() / 2];
        // A migrated B-scan has zero offset.
        if self.has(Filter::Migration) {
            column.source[0] = column.receiver[0];
        }
        let midpoint = (column.source[0] + column.receiver[0]) / 2.0;
        let reflector = [midpoint, self.half_space.surface - depth];
        self.time_zero - self.start + self.half_space.two_way(&column, reflector, self.frequency)
    }

    /// The inverse of [`Self::time_of_depth`]. It is zero until the echo of the surface arrives.
    pub fn depth_at(&self, time: f64) -> f64 {
        let deepest = self.half_space.fastest() * (time + self.start).max(0.0);
        bisect(0.0, deepest, |depth| self.time_of_depth(depth) > time)
    }

    /// What turns each trace into one with another time step.
    pub fn resampler(&self, time_step: f64) -> Result<Resampler> {
        Resampler::new(self.samples(), time_step / self.time_step)
    }

    /// The amplitude at which a picture's colours should saturate. It is the 99.5th percentile of
    /// the amplitudes after background removal, so that targets get the contrast and the direct
    /// wave is clipped.
    pub fn colour_limit(&self) -> f64 {
        /// The percentile is taken over about this many values at most.
        const MOST_VALUES: usize = 100_000;
        /// The limit is at least this fraction of the peak, even if all traces are alike.
        const LEAST_FRACTION: f64 = 0.02;

        let thinning = (self.traces.len() * self.samples()).div_ceil(MOST_VALUES);
        let mut thinned: Vec<Vec<f64>> = self
            .traces
            .iter()
            .map(|trace| trace.iter().copied().step_by(thinning).collect())
            .collect();
        let least = LEAST_FRACTION * peak(thinned.iter().flatten());
        if thinned.len() > 2 && !self.has(Filter::Envelope) {
            remove_background(&mut thinned);
        }
        let mut amplitudes: Vec<f64> = thinned.iter().flatten().map(|value| value.abs()).collect();
        let rank = amplitudes.len() * 995 / 1000;
        let limit = nth_smallest(&mut amplitudes, rank).max(least);
        // Colour scales divide by the limit in single precision.
        if (limit as f32).is_normal() {
            limit
        } else {
            1.0
        }
    }

    /// The time of a sample, in seconds on the simulation's clock.
    pub fn time_of(&self, sample: usize) -> f64 {
        self.start + sample as f64 * self.time_step
    }

    /// The index of the trace that is nearest to a place on the horizontal axis.
    pub fn nearest_trace(&self, place: f64) -> usize {
        self.index_at(place).round() as usize
    }

    /// The column that is nearest to a place on the horizontal axis.
    pub fn column_at(&self, place: f64) -> &Column {
        &self.columns[self.nearest_trace(place)]
    }
}

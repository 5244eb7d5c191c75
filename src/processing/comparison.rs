//! Compares a dataset with its other run, which may be a measured line.

use super::apply::apply_all;
use super::bscan::Bscan;
use super::columns::HorizontalAxis;
use super::dataset::Dataset;
use super::filters::{remove_mean, subtract};
use super::processed::{Agreement, Processed, Progress};
use super::resampling::Coverage;
use super::settings::{Comparison, ProcessingSettings, TraceChoice};
use crate::base::error::{Error, Result};
use crate::scene::Point;
#[cfg(feature = "window")]
use crate::scene::Table;

/// An instrument's file may have rounded its positions by this many metres.
const POSITION_TOLERANCE: f64 = 1e-3;

impl Dataset {
    /// Processes this run and the other one alike.
    pub(super) fn compare(
        &self,
        comparison: Comparison,
        settings: &ProcessingSettings,
        progress: Progress,
    ) -> Result<Processed> {
        let mut bscan = self.raw(settings)?;
        let (other, mut other_settings) = self.other_run(settings, &bscan)?;
        let has_counts = self.is_measured() || other.is_measured();
        if comparison == Comparison::SideBySide && !has_counts {
            apply_all(&settings.pipeline, &mut bscan, progress)?;
            other_settings.section = settings.section;
            return Ok(Processed {
                bscan,
                other: Some(other.process(&other_settings)?),
                agreement: None,
            });
        }

        let mut partner = self.other_traces(settings, &bscan)?;
        if !has_counts {
            bscan.ensure_same_survey(&partner)?;
        } else if bscan.is_gather() != partner.is_gather() {
            return Err(Error::Request(
                "one run is a gather and the other a profile, so they cannot be compared"
                    .to_owned(),
            ));
        }
        // A measured offset would leave a step where the traces end.
        for measured in [&mut bscan, &mut partner]
            .into_iter()
            .filter(|one| one.is_measured)
        {
            measured
                .traces
                .iter_mut()
                .for_each(|trace| remove_mean(trace));
        }
        let coverage = Coverage::of(&partner);
        let mut partner = partner.resampled_like(&bscan)?;
        if comparison == Comparison::Difference && !has_counts {
            partner.pad_like(&bscan);
            bscan.subtract(&partner, &coverage);
            apply_all(&settings.pipeline, &mut bscan, progress)?;
            return Ok(bscan.into());
        }

        apply_all(&settings.pipeline, &mut bscan, &mut |done| {
            progress(done / 2.0)
        })?;
        apply_all(&settings.pipeline, &mut partner, &mut |done| {
            progress(0.5 + done / 2.0)
        })?;
        partner.pad_like(&bscan);
        let agreement = Some(bscan.agreement_with(&mut partner, &coverage, has_counts));
        if comparison == Comparison::Difference {
            bscan.subtract(&partner, &coverage);
        }
        let other = (comparison != Comparison::Difference).then_some(partner);
        Ok(Processed {
            bscan,
            other,
            agreement,
        })
    }

    /// The other run, and the settings that take from it a B-scan like this one's `bscan`.
    fn other_run(
        &self,
        settings: &ProcessingSettings,
        bscan: &Bscan,
    ) -> Result<(&Self, ProcessingSettings)> {
        let Some(other) = &self.other else {
            return Err(Error::Request(
                "there is no other run to compare with".to_owned(),
            ));
        };
        let mut settings = ProcessingSettings {
            component: Some(bscan.component),
            comparison: None,
            section: None,
            ..settings.clone()
        };
        if self.is_measured() || other.is_measured() {
            settings.component = None;
            settings.traces = TraceChoice::Usual;
        }
        if other.is_measured() && settings.scattered {
            return Err(Error::Request(
                "a measured line has no scattered field: remove the background of both instead"
                    .to_owned(),
            ));
        }
        if other.ready(&settings).contains(&false) {
            return Err(Error::Request(
                "the scattered field of the other run has not been computed".to_owned(),
            ));
        }
        Ok((other, settings))
    }

    /// What turns the other run's coordinates into this one's when it is added, in metres.
    pub fn shift_of(&self, other: &Self, settings: &ProcessingSettings) -> Point {
        let (sign, scene, line) = match (self.is_measured(), other.is_measured()) {
            (false, true) => (1.0, self, other),
            (true, false) => (-1.0, other, self),
            _ => return self.other_shift,
        };
        let origin = settings.line_origin.unwrap_or_else(|| {
            let [scene_start, scene_end] = scene.end_midpoints();
            let [line_start, line_end] = line.end_midpoints();
            let slack = POSITION_TOLERANCE;
            let surveyed = scene_start.min(scene_end) - slack..=scene_start.max(scene_end) + slack;
            let is_inside = surveyed.contains(&line_start) && surveyed.contains(&line_end);
            if is_inside {
                0.0
            } else {
                scene_start - line_start
            }
        });
        [sign * origin, 0.0]
    }

    /// The source current that gives the other run's direct wave in this run's ground.
    #[cfg(feature = "window")]
    pub fn current_of_other(&self, settings: &ProcessingSettings) -> Result<Table> {
        let own = self.raw(settings)?;
        let mut line = self.other_traces(settings, &own)?;
        line.half_space = own.half_space;
        line.source_current()
    }

    /// The x midway between the antennas of the first trace and of the last, or 0 if that is
    /// unknown.
    fn end_midpoints(&self) -> [f64; 2] {
        let traces = &self.trace_set;
        [0, traces.traces() - 1].map(|trace| {
            let receiver = traces
                .receivers
                .first()
                .and_then(|first| first.positions.get(trace));
            let source = traces.source_positions.get(trace).or(receiver);
            source
                .zip(receiver)
                .map_or(0.0, |(source, receiver)| source[0].midpoint(receiver[0]))
        })
    }

    /// The other run's raw traces along the stretch of this one's `bscan`, in this one's
    /// coordinates.
    pub(super) fn other_traces(
        &self,
        settings: &ProcessingSettings,
        bscan: &Bscan,
    ) -> Result<Bscan> {
        let (other, other_settings) = self.other_run(settings, bscan)?;
        let mut line = other.line(&other_settings)?;
        if self.is_measured() || other.is_measured() {
            // A measured time zero is an estimate. With the same estimate for the simulation, the
            // two direct waves come together.
            line.blank.time_zero += line.lag_of_estimate() - self.line(settings)?.lag_of_estimate();
        }
        let shift = self.shift_of(other, settings);
        let along = match line.blank.horizontal_axis {
            HorizontalAxis::Position => shift[0],
            HorizontalAxis::Height => shift[1],
            HorizontalAxis::TraceNumber => 0.0,
        };
        for column in &mut line.columns {
            column.source = [0, 1].map(|axis| column.source[axis] + shift[axis]);
            column.receiver = [0, 1].map(|axis| column.receiver[axis] + shift[axis]);
            column.place += along;
        }
        // One more trace at each end lets the outer columns be interpolated.
        let [start, end] = line.blank.line_span;
        let margin = (end - start) / line.columns.len() as f64;
        let [left, right] = bscan.span();
        let wanted = left - margin..=right + margin;
        line.columns.retain(|column| wanted.contains(&column.place));
        let axes = [bscan.horizontal_axis, line.blank.horizontal_axis];
        if axes[0] != axes[1] && axes.contains(&HorizontalAxis::TraceNumber) {
            return Err(Error::Request(
                "only one of the two runs has positions along a line: give the other its spacing"
                    .to_owned(),
            ));
        }
        if line.columns.is_empty() || axes[0] != axes[1] {
            return Err(Bscan::no_common_stretch());
        }
        line.chosen_bscan(&other_settings)
    }
}

impl Bscan {
    /// Subtracts a B-scan with the same axes. The difference is zero wherever that has no value.
    fn subtract(&mut self, other: &Self, coverage: &Coverage) {
        let covered = Vec::from_iter(
            self.columns
                .iter()
                .map(|column| coverage.samples(self, column)),
        );
        for ((trace, other), samples) in self.traces.iter_mut().zip(&other.traces).zip(covered) {
            subtract(trace, other);
            trace[..samples.start].fill(0.0);
            trace[samples.end..].fill(0.0);
        }
        let title = format!("{} minus {}", self.title, other.title);
        title.trim_start().clone_into(&mut self.title);
    }

    /// Correlates it with a B-scan that has the same axes. Counts are not calibrated, so if either
    /// `has_counts`, the other one is first given this one's strength and polarity.
    fn agreement_with(&self, other: &mut Self, coverage: &Coverage, has_counts: bool) -> Agreement {
        let mut products = 0.0;
        let mut own_squares = 0.0;
        let mut other_squares = 0.0;
        for ((own, other), column) in self.traces.iter().zip(&other.traces).zip(&self.columns) {
            for sample in coverage.samples(self, column) {
                products += own[sample] * other[sample];
                own_squares += own[sample].powi(2);
                other_squares += other[sample].powi(2);
            }
        }
        let norms = own_squares.sqrt() * other_squares.sqrt();
        let correlation = if norms > 0.0 { products / norms } else { 0.0 };
        let is_reversed = has_counts && correlation < 0.0;
        let sign = if is_reversed { -1.0 } else { 1.0 };
        if has_counts && norms > 0.0 {
            let factor = sign * own_squares / norms;
            other
                .traces
                .iter_mut()
                .flatten()
                .for_each(|value| *value *= factor);
            other.unit = self.unit;
        }
        Agreement {
            correlation: sign * correlation,
            is_reversed,
        }
    }
}

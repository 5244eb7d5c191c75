//! The processing steps, applied to traces that are held as arrays.

use super::recorded::Recorded;
use crate::base::error::{Error, Result};
use crate::format::ensure_within;
use crate::format::field::ReadOptions;
use crate::grid::Component;
use crate::model::PreparedScene;
use crate::processing::{Bscan, Column, Dataset, ProcessingSettings, TraceChoice};
use crate::scene::Interpretation;

/// Which traces make a B-scan, and how they are processed.
pub struct Processing {
    /// The steps, as the command line takes them.
    pub steps: String,
    /// The component to take.
    pub component: Component,
    /// Every shot is taken as this receiver recorded it.
    pub receiver: Option<usize>,
    /// This shot is taken as every receiver recorded it.
    pub shot: Option<usize>,
    /// The velocity for migration and the depth axis, in metres a second.
    pub velocity: Option<f64>,
    /// The distance between traces that have no positions, in metres.
    pub spacing: Option<f64>,
}

/// A processed B-scan with its axes.
pub struct Processed {
    /// The values, as `[trace][sample]`.
    pub values: Vec<f64>,
    /// Each sample's time after time zero, in seconds.
    pub times: Vec<f64>,
    /// Each sample's depth in metres, if the survey gives a depth.
    pub depths: Option<Vec<f64>>,
    /// What the horizontal axis measures: position, offset, height or trace.
    pub axis: &'static str,
    /// Each trace's place on that axis.
    pub places: Vec<f64>,
    /// The steps that were applied, with the values that they used.
    pub steps: String,
    /// The velocity of the ground that was assumed, in metres a second.
    pub velocity: f64,
}

impl Recorded {
    /// Processes some of the traces. `progress` may stop that with an error.
    pub fn process(
        self,
        processing: &Processing,
        mut progress: impl FnMut(f64) -> Result<()>,
    ) -> Result<Processed> {
        let settings = processing.settings(self.shape)?;
        let dataset = Dataset::new(self.trace_set()?, self.scene.map(PreparedScene::new));
        let mut report = |fraction: f32| progress(f64::from(fraction));
        let processed = dataset.process_with_progress(&settings, &mut report)?;
        Ok(Processed::of(processed.bscan))
    }
}

impl Processing {
    fn settings(&self, [shots, receivers, _]: [usize; 3]) -> Result<ProcessingSettings> {
        ensure_within("velocity", self.velocity, Interpretation::VELOCITIES)?;
        ensure_within("spacing", self.spacing, ReadOptions::SPACINGS)?;
        let within = |name: &str, index: usize, count: usize| match index < count {
            true => Ok(index),
            false => Err(Error::Request(format!(
                "`{name}` is {index}, but must be from 0 to {}",
                count.saturating_sub(1)
            ))),
        };
        let traces = match (self.receiver, self.shot) {
            (None, None) => TraceChoice::Usual,
            (Some(index), None) => TraceChoice::Receiver(within("receiver", index, receivers)?),
            (None, Some(index)) => TraceChoice::Shot(within("shot", index, shots)?),
            (Some(_), Some(_)) => {
                let message = "give `receiver` or `shot`, but not both";
                return Err(Error::Request(message.to_owned()));
            }
        };
        Ok(ProcessingSettings {
            traces,
            component: Some(self.component),
            pipeline: self.steps.parse()?,
            velocity: self.velocity,
            spacing: self.spacing,
            ..ProcessingSettings::default()
        })
    }
}

impl Processed {
    fn of(bscan: Bscan) -> Self {
        let samples = || 0..bscan.samples();
        let time = |sample| bscan.time_of(sample) - bscan.time_zero;
        let depth = |sample| bscan.depth_at(sample as f64 * bscan.time_step);
        let place = |column: &Column| bscan.axis_value(column.place);
        Self {
            values: bscan.traces.concat(),
            times: samples().map(time).collect(),
            depths: bscan.has_depth().then(|| samples().map(depth).collect()),
            axis: bscan.axis_quantity(),
            places: bscan.columns.iter().map(place).collect(),
            steps: bscan.history.to_string(),
            velocity: bscan.half_space.velocity,
        }
    }
}

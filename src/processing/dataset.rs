//! The raw traces of a survey, and how a B-scan is taken from them.

use std::ops::Range;
use std::sync::Arc;

use super::bscan::Bscan;
use super::columns::{Column, HorizontalAxis, are_evenly_spaced, place_columns, span_of};
use super::filters::subtract;
use super::ground::Ground;
use super::half_space::HalfSpace;
use super::pulse::Pulse;
use super::settings::{ProcessingSettings, TraceChoice};
use super::steps::Pipeline;
use crate::base::diagnostic::plain_text;
use crate::base::error::{Error, Result};
use crate::base::host_memory::ensure_fits_host;
use crate::base::precision::peak;
use crate::base::units::{counted, significant};
use crate::grid::Component;
use crate::model::PreparedScene;
use crate::scene::{Point, Scene};
use crate::traces::{Output, Recording, TraceSet};

/// The velocity that surveyors assume for unknown ground, in metres a second.
pub(crate) const DEFAULT_VELOCITY: f64 = 1e8;

/// Raw traces, with what is known of the scene that they were recorded in.
#[derive(Clone)]
pub(crate) struct Dataset {
    /// Copies of the dataset share them, since a long line may fill much of the memory.
    pub trace_set: Arc<TraceSet>,
    /// What pictures call it. At first it is the title of the traces.
    pub title: String,
    /// The traces of the same scene without its targets. They are subtracted to leave the
    /// scattered field.
    pub background: Option<TraceSet>,
    /// It is `None` for traces that came without a scene, and so is `ground`.
    pub scene: Option<Arc<Scene>>,
    pub ground: Option<Ground>,
    /// The run that this one can be compared with.
    pub other: Option<Arc<Dataset>>,
    /// What turns the other run's coordinates into this one's when it is added, in metres.
    pub other_shift: Point,
}

/// The traces that some settings choose from a dataset, before any is copied.
pub(super) struct Line<'a> {
    dataset: &'a Dataset,
    is_scattered: bool,
    /// The shots that have been computed, in rising order.
    ready_shots: Vec<usize>,
    /// The columns of the chosen section.
    pub columns: Vec<Column>,
    /// A B-scan that has everything but its columns and its traces.
    pub blank: Bscan,
}

impl Dataset {
    pub fn new(trace_set: impl Into<Arc<TraceSet>>, scene: Option<PreparedScene>) -> Self {
        let trace_set = trace_set.into();
        Self {
            title: trace_set.title.clone(),
            ground: scene.as_ref().map(|scene| Ground::new(scene, &trace_set)),
            trace_set,
            background: None,
            other: None,
            other_shift: [0.0; 2],
            scene: scene.map(|scene| scene.scene().clone()),
        }
    }

    /// For each shot, whether it has been computed, along with its background if the settings
    /// need that.
    pub fn ready(&self, settings: &ProcessingSettings) -> Vec<bool> {
        let has_background = |shot: usize| {
            let background = self.background.as_ref();
            background.is_some_and(|trace_set| trace_set.is_computed[shot])
        };
        let is_computed = &self.trace_set.is_computed;
        (0..is_computed.len())
            .map(|shot| is_computed[shot] && (!settings.scattered || has_background(shot)))
            .collect()
    }

    pub fn is_measured(&self) -> bool {
        self.trace_set.measurement.is_some()
    }

    /// How many traces a choice takes, and how many all the receivers recorded together.
    pub fn count_traces(&self, choice: TraceChoice) -> [usize; 2] {
        let [shots, receivers] = self.ranges(choice);
        let recorded = self.trace_set.traces() * self.trace_set.receivers.len();
        [shots.len() * receivers.len(), recorded]
    }

    /// The shots and the receivers that a choice takes.
    fn ranges(&self, choice: TraceChoice) -> [Range<usize>; 2] {
        let shots = 0..self.trace_set.traces();
        let receivers = 0..self.trace_set.receivers.len();
        match choice {
            TraceChoice::Usual if self.is_gather() => [shots, receivers],
            TraceChoice::Usual => [shots, 0..1],
            TraceChoice::Receiver(receiver) => [shots, receiver..receiver + 1],
            TraceChoice::Shot(shot) => [shot..shot + 1, receivers],
            TraceChoice::All => [shots, receivers],
        }
    }

    /// Whether it is known where the traces were recorded.
    pub fn has_positions(&self) -> bool {
        let receivers = &self.trace_set.receivers;
        receivers.iter().any(|each| !each.positions.is_empty())
    }

    /// Whether this is a common-shot gather: one shot into three or more evenly spaced receivers.
    fn is_gather(&self) -> bool {
        let positions: Vec<Point> = self
            .trace_set
            .receivers
            .iter()
            .filter_map(|receiver| receiver.positions.first().copied())
            .collect();
        self.trace_set.traces() == 1 && positions.len() >= 3 && are_evenly_spaced(&positions)
    }

    /// The traces that the settings choose.
    pub(super) fn line(&self, settings: &ProcessingSettings) -> Result<Line<'_>> {
        let trace_set = &self.trace_set;
        let [shots, receivers] = self.ranges(settings.traces);
        if shots.end > trace_set.traces() {
            return Err(Error::Request(format!(
                "there is no shot {}: the survey has {}",
                shots.end,
                counted(trace_set.traces(), "shot")
            )));
        }
        let recording = self.recording(receivers.start)?;
        let component = settings
            .component
            .unwrap_or_else(|| self.strongest_component(recording));
        let is_ready = self.ready(settings);
        let ready_shots: Vec<usize> = (0..is_ready.len()).filter(|&shot| is_ready[shot]).collect();

        self.ensure_copy_fits(1)?;
        let mut columns = self.columns(settings);
        let horizontal_axis = place_columns(&mut columns);
        let pulse = Pulse::of_scene(self.scene.as_deref())
            .unwrap_or_else(|| self.estimate_pulse(&columns, component, &ready_shots));
        let half_space = self.half_space(settings, &columns[columns.len() / 2]);
        let blank = Bscan {
            title: plain_text(&self.title),
            component,
            unit: if self.is_measured() {
                "counts"
            } else {
                component.unit()
            },
            traces: Vec::new(),
            columns: Vec::new(),
            horizontal_axis,
            line_span: span_of(&columns, half_space.velocity / pulse.frequency),
            time_step: trace_set.time_step,
            start: 0.0,
            time_zero: pulse.time_zero,
            frequency: pulse.frequency,
            half_space,
            is_scattered: settings.scattered,
            has_scene: self.scene.is_some(),
            is_measured: self.is_measured(),
            history: Pipeline::default(),
        };
        let mut line = Line {
            dataset: self,
            is_scattered: settings.scattered,
            ready_shots,
            columns,
            blank,
        };
        if let Some(section) = settings.section {
            line.keep_section(section)?;
        }
        Ok(line)
    }

    fn estimate_pulse(
        &self,
        columns: &[Column],
        component: Component,
        ready_shots: &[usize],
    ) -> Pulse {
        Pulse::estimate(&self.trace_set, columns, |column| {
            self.copy_trace(
                column.receiver_index,
                component,
                nearest(ready_shots, column.shot)?,
            )
        })
    }

    /// The raw B-scan that the settings choose. If the dataset has only that one output, its memory
    /// is given back from the end as the traces are copied.
    pub(super) fn into_raw(mut self, settings: &ProcessingSettings) -> Result<Bscan> {
        /// The memory is given back after every so many traces.
        const TRACES_AT_ONCE: usize = 1024;
        let line = self.line(settings)?;
        let mut bscan = line.raw_bscan(line.columns[..1].to_vec())?;
        if self.trace_set.outputs().count() > 1 || settings.scattered {
            return line.raw_bscan(line.columns.clone());
        }
        bscan.columns = line.columns;
        bscan.traces.clear();
        let samples = self.trace_set.samples();
        for columns in bscan.columns.rchunks(TRACES_AT_ONCE) {
            let copies = columns
                .iter()
                .rev()
                .filter_map(|column| self.copy_trace(0, bscan.component, column.shot));
            bscan.traces.extend(copies);
            let raw = &mut Arc::make_mut(&mut self.trace_set).receivers[0].outputs[0].samples;
            raw.truncate(columns[0].shot * samples);
            raw.shrink_to_fit();
        }
        bscan.traces.reverse();
        Ok(bscan)
    }

    /// Refuses a B-scan of this many traces if there is no room for it beside the raw ones.
    fn ensure_copy_fits(&self, traces: usize) -> Result<()> {
        /// The list that holds a trace, and the allocator's own record of it.
        const BYTES_PER_TRACE: f64 = 48.0;
        /// Estimating the pulse takes the spectrum of a trace that is padded up to eight times.
        const SPECTRUM_BYTES_PER_SAMPLE: f64 = 512.0;
        let samples = self.trace_set.samples() as f64;
        let mut bytes = traces as f64 * (samples * size_of::<f64>() as f64 + BYTES_PER_TRACE);
        if Pulse::of_scene(self.scene.as_deref()).is_none() {
            bytes += SPECTRUM_BYTES_PER_SAMPLE * samples;
        }
        ensure_fits_host(bytes, "process it on a larger machine")
    }

    /// The error for a component that the receiver of one of the columns did not record.
    fn not_recorded(&self, component: Component, columns: &[Column]) -> Error {
        let recording = |column: &Column| &self.trace_set.receivers[column.receiver_index];
        let is_recorded_by_all = |component: &Component| {
            let mut recordings = columns.iter().map(recording);
            recordings.all(|recording| recording.output(*component).is_some())
        };
        let choices: Vec<String> = recording(&columns[0])
            .outputs
            .iter()
            .map(|output| output.component)
            .filter(is_recorded_by_all)
            .map(|component| component.to_string())
            .collect();
        let mut recordings = columns.iter().map(recording);
        let is_recorded_by_some = recordings.any(|each| each.output(component).is_some());
        let choices = choices.join(", ");
        Error::Request(if choices.is_empty() {
            format!("{component} was not recorded by every receiver: choose one receiver")
        } else if is_recorded_by_some {
            format!(
                "{component} was not recorded by every receiver: choose one receiver, or among \
                 {choices}"
            )
        } else {
            format!("{component} was not recorded: choose among {choices}")
        })
    }

    fn recording(&self, receiver: usize) -> Result<&Recording> {
        let receivers = &self.trace_set.receivers;
        receivers.get(receiver).ok_or_else(|| {
            Error::Request(format!(
                "there is no receiver {}: the survey has {}",
                receiver + 1,
                counted(receivers.len(), "receiver")
            ))
        })
    }

    /// The component to show if the user names none. One that can be nonzero comes before one that
    /// cannot, then an electric one before any other, and then the one with the greatest peak.
    fn strongest_component(&self, recording: &Recording) -> Component {
        let mut strongest = Component::Ez;
        let mut best_rank = None;
        // A long measured line has one output, and need not be searched for its peak.
        if let [only] = &recording.outputs[..] {
            return only.component;
        }
        for Output { component, samples } in &recording.outputs {
            let peak = peak(samples);
            let scene = self.scene.as_ref();
            let is_simulated = scene.is_some_and(|scene| scene.grid().field(*component).is_some());
            let rank = (is_simulated || peak > 0.0, component.is_electric(), peak);
            if best_rank.is_none_or(|best| rank > best) {
                strongest = *component;
                best_rank = Some(rank);
            }
        }
        strongest
    }

    /// One column for each trace that the settings choose, shot by shot.
    fn columns(&self, settings: &ProcessingSettings) -> Vec<Column> {
        let spacing = settings.spacing.unwrap_or(0.0);
        let [shots, receivers] = self.ranges(settings.traces);
        let mut columns = Vec::new();
        for shot in shots {
            let column = |receiver| Column::new(&self.trace_set, shot, receiver, spacing);
            columns.extend(receivers.clone().map(column));
        }
        for (index, column) in columns.iter_mut().enumerate() {
            column.index = index;
        }
        columns
    }

    /// A copy of one trace. The marker samples of a measured trace get the value of the first
    /// sample that is signal. It is `None` if the receiver did not record the component.
    fn copy_trace(&self, receiver: usize, component: Component, shot: usize) -> Option<Vec<f64>> {
        let mut trace = self.trace_set.trace(receiver, component, shot)?.to_vec();
        if let Some(measurement) = &self.trace_set.measurement {
            let first_signal = trace[measurement.marker_samples];
            trace[..measurement.marker_samples].fill(first_signal);
        }
        Some(trace)
    }

    /// The ground for migration and the depth axis. Without a scene, the receiver of the `middle`
    /// trace is taken to lie on the surface.
    fn half_space(&self, settings: &ProcessingSettings, middle: &Column) -> HalfSpace {
        let (velocity, surface) = match &self.ground {
            Some(ground) => (ground.velocity, ground.surface),
            None => (DEFAULT_VELOCITY, middle.receiver[1]),
        };
        HalfSpace {
            velocity: settings.velocity.unwrap_or(velocity),
            layers: settings.layers.clone(),
            surface,
        }
    }
}

impl Line<'_> {
    /// How many seconds later its time zero would be, if that were estimated from its direct wave.
    pub fn lag_of_estimate(&self) -> f64 {
        let dataset = self.dataset;
        if self.ready_shots.is_empty() || Pulse::of_scene(dataset.scene.as_deref()).is_none() {
            return 0.0;
        }
        let estimate =
            dataset.estimate_pulse(&self.columns, self.blank.component, &self.ready_shots);
        estimate.time_zero - self.blank.time_zero
    }

    /// Drops the columns that lie outside a section.
    fn keep_section(&mut self, [from, to]: [f64; 2]) -> Result<()> {
        self.columns
            .retain(|column| (from..=to).contains(&column.place));
        if !self.columns.is_empty() {
            return Ok(());
        }
        let [start, end] = self.blank.line_span.map(|place| significant(place, 4));
        let unit = match self.blank.horizontal_axis {
            HorizontalAxis::TraceNumber => "in trace numbers",
            _ => "m",
        };
        let [from, to] = [from, to].map(|place| significant(place, 4));
        Err(Error::Request(format!(
            "no trace lies between {from} and {to}: the line runs from {start} to {end} {unit}"
        )))
    }

    /// Copies the raw traces of these columns into a B-scan. The nearest shot that is ready stands
    /// in for one that is not.
    pub fn raw_bscan(&self, columns: Vec<Column>) -> Result<Bscan> {
        let dataset = self.dataset;
        dataset.ensure_copy_fits(columns.len())?;
        let mut traces = Vec::with_capacity(columns.len());
        for column in &columns {
            let trace = self.raw_trace(column);
            traces.push(trace.ok_or_else(|| dataset.not_recorded(self.blank.component, &columns))?);
        }
        Ok(Bscan {
            traces,
            columns,
            ..self.blank.clone()
        })
    }

    /// One trace, less its background if the settings ask for the scattered field. It is `None` if
    /// the receiver did not record the component.
    fn raw_trace(&self, column: &Column) -> Option<Vec<f64>> {
        let dataset = self.dataset;
        let Some(shot) = nearest(&self.ready_shots, column.shot) else {
            return Some(dataset.trace_set.zeros.clone());
        };
        let (receiver, component) = (column.receiver_index, self.blank.component);
        let mut trace = dataset.copy_trace(receiver, component, shot)?;
        if self.is_scattered
            && let Some(background) = &dataset.background
        {
            subtract(&mut trace, background.trace(receiver, component, shot)?);
        }
        Some(trace)
    }
}

/// Of `shots`, which are in rising order, the nearest to `wanted`. A tie goes to the earlier one.
fn nearest(shots: &[usize], wanted: usize) -> Option<usize> {
    let after = shots.partition_point(|&shot| shot < wanted);
    let neighbours = shots[after.saturating_sub(1)..].iter().take(2);
    neighbours.copied().min_by_key(|shot| shot.abs_diff(wanted))
}

//! The data of an inversion, as shots in the coordinates of its start.

use std::sync::Arc;

use super::options::InversionOptions;
use super::start::Start;
use crate::base::error::{Error, Result};
use crate::base::precision::{Precision, peak};
use crate::base::spectrum::fourier_magnitudes;
use crate::base::units::metres;
use crate::grid::{Component, Grid};
use crate::processing::{
    Column, Dataset, Filter, Pipeline, ProcessingSettings, TraceChoice, median,
};
use crate::scene::Point;
use crate::traces::{Output, Recording, TraceSet};

/// The most traces from which the centre frequency is estimated.
const MOST_SPECTRA: usize = 256;

/// Traces, and where their antennas stood. Every shot has the same number of receivers.
pub(super) struct Observed {
    pub title: String,
    pub component: Component,
    /// The source of each shot.
    pub sources: Vec<Point>,
    /// The receiver of each trace. The traces of a shot follow one another.
    pub receivers: Vec<Point>,
    pub traces: Vec<Vec<f64>>,
    /// The time between two samples, in seconds.
    pub time_step: f64,
    /// The centre frequency, in hertz.
    pub frequency: f64,
    /// The traces of a measured line that were left out, since they lie outside the start.
    pub left_out: usize,
}

impl Observed {
    pub fn new(data: &Arc<TraceSet>, start: &Start, options: &InversionOptions) -> Result<Self> {
        let component = start.scene.grid().component(start.driven);
        let is_measured = data.measurement.is_some();
        ensure_usable(data, component)?;
        let usual_steps = if is_measured { "dewow,3d-to-2d" } else { "raw" };
        let settings = ProcessingSettings {
            traces: TraceChoice::All,
            // An instrument's samples are called Ez, whichever way its antennas point.
            component: Some(if is_measured {
                Component::Ez
            } else {
                component
            }),
            pipeline: steps_of(options.process.as_deref().unwrap_or(usual_steps))?,
            velocity: Some(start.velocity),
            ..ProcessingSettings::default()
        };
        let bscan = Dataset::new(data.clone(), None).process(&settings)?;
        let mut traces = Vec::from_iter(bscan.columns.into_iter().zip(bscan.traces));
        traces.sort_by_key(|(column, _)| (column.shot, column.receiver_index));
        let [x, y] = match options.origin {
            Some(origin) => origin,
            None if is_measured => origin_of_line(start, traces[0].0.source),
            None => [0.0; 2],
        };
        for (column, _) in &mut traces {
            column.source = [column.source[0] + x, column.source[1] + y];
            column.receiver = [column.receiver[0] + x, column.receiver[1] + y];
        }

        // A start often covers only a section of a measured line.
        let recorded = traces.len();
        let room = Room::of(start);
        let is_inside = |column: &Column| room.holds(column.source) && room.holds(column.receiver);
        if is_measured && traces.iter().any(|(column, _)| is_inside(column)) {
            traces.retain(|(column, _)| is_inside(column));
        }
        let (columns, traces): (Vec<Column>, Vec<_>) = traces.into_iter().unzip();
        let per_shot = traces_per_shot(&columns, data.receivers.len());
        let observed = Self {
            title: data.title.clone(),
            component,
            sources: Vec::from_iter(columns.iter().step_by(per_shot).map(|one| one.source)),
            receivers: columns.iter().map(|one| one.receiver).collect(),
            frequency: centre_frequency(&traces, bscan.time_step)?,
            time_step: bscan.time_step,
            left_out: recorded - traces.len(),
            traces,
        };
        room.ensure_holds(&[&observed.sources[..], &observed.receivers].concat())?;
        Ok(observed)
    }

    pub fn receivers_per_shot(&self) -> usize {
        self.receivers.len() / self.sources.len()
    }

    pub fn samples(&self) -> usize {
        self.traces[0].len()
    }

    /// The time from the first sample to the end of the last, in seconds.
    pub fn duration(&self) -> f64 {
        self.samples() as f64 * self.time_step
    }

    /// The share of its energy that the median trace has after this many seconds.
    pub fn share_after(&self, time: f64) -> f64 {
        let first = ((time / self.time_step) as usize).min(self.samples());
        let energy = |part: &[f64]| part.iter().map(|value| value * value).sum::<f64>();
        let alive = self.traces.iter().filter(|trace| energy(trace) > 0.0);
        median(
            alive
                .map(|trace| energy(&trace[first..]) / energy(trace))
                .collect(),
        )
    }

    /// Other traces with the same antennas and time axis, as a set that can be shown or saved.
    pub fn trace_set(&self, title: String, traces: &[Vec<f64>]) -> TraceSet {
        let per_shot = self.receivers_per_shot();
        let recording = |receiver: usize| {
            let own = (receiver..traces.len()).step_by(per_shot);
            Recording {
                positions: own.clone().map(|trace| self.receivers[trace]).collect(),
                outputs: vec![Output {
                    component: self.component,
                    samples: own.flat_map(|trace| &traces[trace]).copied().collect(),
                }],
            }
        };
        TraceSet {
            title,
            precision: Precision::Single,
            time_step: self.time_step,
            zeros: vec![0.0; self.samples()],
            is_computed: vec![true; self.sources.len()],
            source_positions: self.sources.clone(),
            receivers: (0..per_shot).map(recording).collect(),
            stale_fingerprint: None,
            measurement: None,
        }
    }
}

/// The nodes of the start on which an antenna may stand, which are those outside the PML.
struct Room {
    grid: Grid,
    low: [i64; 2],
    high: [i64; 2],
}

impl Room {
    fn of(start: &Start) -> Self {
        let grid = start.scene.grid();
        let pml = start.scene.pml.cells;
        Self {
            grid,
            low: [0, 1].map(|axis| pml[axis][0].max(1) as i64),
            high: [0, 1].map(|axis| (grid.cells[axis] - pml[axis][1].max(1)) as i64),
        }
    }

    fn holds(&self, antenna: Point) -> bool {
        let node = self.grid.snap(antenna);
        (0..2).all(|axis| (self.low[axis]..=self.high[axis]).contains(&node[axis]))
    }

    fn ensure_holds(&self, antennas: &[Point]) -> Result<()> {
        let outside = Vec::from_iter(antennas.iter().filter(|&&one| !self.holds(one)));
        let Some([x, y]) = outside.first().map(|point| point.map(metres)) else {
            return Ok(());
        };
        let [left, bottom] = self.grid.metres(self.low).map(metres);
        let [right, top] = self.grid.metres(self.high).map(metres);
        Err(Error::Request(format!(
            "antennas of the data lie outside the start or in its PML: {} of {} do, such as the one \
             at x = {x}, y = {y}. The start has room from x = {left} to {right}, and from \
             y = {bottom} to {top}: enlarge its domain, or move the data with --origin",
            outside.len(),
            antennas.len(),
        )))
    }
}

/// Reads processing steps, and refuses those whose effect no ground could have.
fn steps_of(text: &str) -> Result<Pipeline> {
    use Filter::{Agc, Background, Envelope, Gain, Migration};
    let pipeline: Pipeline = text.parse()?;
    let unsuitable = [Background, Migration, Gain, Agc, Envelope];
    match unsuitable.into_iter().find(|&filter| pipeline.has(filter)) {
        Some(filter) => Err(Error::Request(format!(
            "`process` has `{filter}`, but the simulated traces do not get that step, so they could \
             not match the data"
        ))),
        None => Ok(pipeline),
    }
}

/// Refuses data that lack positions, or the component that the start's source drives.
fn ensure_usable(data: &TraceSet, component: Component) -> Result<()> {
    let is_placed = |one: &Recording| !one.positions.is_empty();
    if data.source_positions.is_empty() || !data.receivers.iter().all(is_placed) {
        return Err(Error::Request(
            "the data do not say where all their antennas stood; for a measured line, give \
             --spacing and --offset"
                .to_owned(),
        ));
    }
    let records = |one: &Recording| one.output(component).is_some();
    let has_signal = |one: &Recording| one.output(component).is_some_and(|all| peak(all) > 0.0);
    let is_fit = data.receivers.iter().all(records) && data.receivers.iter().any(has_signal);
    if is_fit || data.measurement.is_some() {
        return Ok(());
    }
    Err(Error::Request(format!(
        "the start's source drives {component}, but the data do not have {component} at every \
         receiver, or it is zero; set the start's `mode`, its `invariant_axis` and its source's \
         `axis` as the survey had them"
    )))
}

/// Where a measured line's origin lies in the start, given where the line has its first source.
fn origin_of_line(start: &Start, first_source: Point) -> Point {
    let [x, y] = start.scene.sources[0].position;
    let line_origin = start.scene.interpretation.marks.line_origin;
    [
        line_origin.unwrap_or(x - first_source[0]),
        y - first_source[1],
    ]
}

/// The traces that can be simulated as one shot. A gather whose source stays where it is has a shot
/// for each trace in its file, but one shot gives them all.
fn traces_per_shot(columns: &[Column], receivers: usize) -> usize {
    let mut groups = columns
        .chunk_by(|a, b| a.source == b.source)
        .map(<[_]>::len);
    let first = groups.next().unwrap_or(receivers);
    match groups.all(|len| len == first) {
        true => first,
        false => receivers,
    }
}

/// The mean frequency of the part of the power spectrum that is above half of its peak. Each trace
/// counts equally.
fn centre_frequency(traces: &[Vec<f64>], time_step: f64) -> Result<f64> {
    let length = (4 * traces[0].len()).next_power_of_two();
    let mut power = vec![0.0; length / 2];
    for trace in traces.iter().step_by(traces.len().div_ceil(MOST_SPECTRA)) {
        let mean = trace.iter().sum::<f64>() / trace.len() as f64;
        let trace = Vec::from_iter(trace.iter().map(|value| value - mean));
        let energy: f64 = trace.iter().map(|value| value * value).sum();
        for (sum, magnitude) in power.iter_mut().zip(fourier_magnitudes(&trace, length)) {
            *sum += magnitude * magnitude / energy.max(f64::MIN_POSITIVE);
        }
    }
    let half = peak(&power) / 2.0;
    let strong = || (0..power.len()).filter(|&bin| power[bin] > half);
    let total: f64 = strong().map(|bin| power[bin]).sum();
    let mean_bin = strong().map(|bin| bin as f64 * power[bin]).sum::<f64>() / total;
    if mean_bin > 0.0 && mean_bin.is_finite() {
        return Ok(mean_bin / (length as f64 * time_step));
    }
    Err(Error::Request(
        "the data hold no wave: they are constant, or not finite".to_owned(),
    ))
}

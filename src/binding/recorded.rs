//! Traces as whole arrays, whether they were simulated or measured.

use std::path::Path;

use crate::base::error::{Error, Result};
use crate::base::precision::{Precision, Real, peak};
use crate::format::field::ReadOptions;
use crate::format::hdf5::{save_without_scene, source_count};
use crate::format::{Input, ModelOptions, TraceFile};
use crate::grid::Component;
use crate::processing::PipeFit;
use crate::scene::{Hyperbola, Point, Scene};
use crate::traces::{Measurement, Output, Radargram, Recording, Shard, TraceSet};

/// Stands for a position that is not known.
const UNKNOWN: Point = [f64::NAN; 2];

/// The samples of one component, as `[shot][receiver][sample]`. They are NaN for a receiver that
/// does not record it.
pub enum Samples {
    /// They are all zero.
    Zero,
    /// In single precision.
    Single(Vec<f32>),
    /// In double precision.
    Double(Vec<f64>),
}

/// What an instrument's file says about its traces.
#[derive(Clone, serde::Deserialize, serde::Serialize)]
pub struct Instrument {
    /// The name of the file's format.
    pub format: String,
    /// The antenna's nominal frequency, in hertz.
    pub frequency: Option<f64>,
    /// Time zero, in seconds after the first sample.
    pub time_zero: Option<f64>,
    /// The samples at the start of each trace that hold no signal.
    pub marker_samples: usize,
}

/// The traces of a survey. A position that is not known is NaN.
pub struct Recorded {
    /// The title of the scene or of the file.
    pub title: String,
    /// The precision of the samples.
    pub precision: Precision,
    /// The time between two samples, in seconds.
    pub time_step: f64,
    /// The numbers of shots, of receivers and of samples.
    pub shape: [usize; 3],
    /// The first is the one that most users want: the one that is driven, or else the strongest.
    pub components: Vec<(Component, Samples)>,
    /// The sources' x and y, as `[shot][source]`.
    pub sources: Vec<Point>,
    /// The receivers' x and y, as `[shot][receiver]`.
    pub receivers: Vec<Point>,
    /// It is `None` for simulated traces.
    pub instrument: Option<Instrument>,
    /// The scene whose whole survey the traces are.
    pub scene: Option<Scene>,
}

impl Recorded {
    /// Reads a result or a measured line. It comes with warnings about the file.
    pub fn open(path: &Path, options: ReadOptions) -> Result<(Self, Vec<String>)> {
        let (traces, input) = Input::open_traces(path, options)?;
        let is_stale = input.stale_scene.is_some();
        // A part of a scan has fewer traces than its scene.
        let is_whole = |scene: &Scene| !is_stale && scene.traces() == traces.traces();
        let scene = input.scene.filter(is_whole);
        let mut warnings = input.reading.map_or(Vec::new(), |reading| reading.warnings);
        warnings.extend(input.scene_warning);
        warnings.extend(input.stale_scene);
        let sources = source_count(path);
        if scene.is_none() && sources > 1 {
            warnings.push(format!(
                "each shot has {sources} sources, but only the first one's position is read"
            ));
        }
        Ok((Self::new(&traces, scene), warnings))
    }

    /// The traces of a scan.
    pub fn of_radargram(radargram: Radargram) -> Self {
        Self::new(&radargram.trace_set, Some(radargram.scene))
    }

    pub(super) fn new(traces: &TraceSet, scene: Option<Scene>) -> Self {
        let shots = 0..traces.traces();
        let at = |positions: &[Point], shot| positions.get(shot).copied().unwrap_or(UNKNOWN);
        let mut receivers = Vec::new();
        let mut sources = Vec::new();
        for shot in shots {
            receivers.extend(traces.receivers.iter().map(|one| at(&one.positions, shot)));
            match &scene {
                Some(scene) => sources.extend(scene.sources.iter().map(|source| {
                    let grid = scene.grid();
                    grid.metres(source.station(&grid, &scene.survey).node(shot))
                })),
                None => sources.push(at(&traces.source_positions, shot)),
            }
        }
        let samples = |component| (component, samples_of(traces, component));
        let components = ordered_components(traces, scene.as_ref());
        Self {
            title: traces.title.clone(),
            precision: traces.precision,
            time_step: traces.time_step,
            shape: [traces.traces(), traces.receivers.len(), traces.samples()],
            components: components.into_iter().map(samples).collect(),
            sources,
            receivers,
            instrument: traces.measurement.clone().map(|measurement| Instrument {
                format: measurement.format,
                frequency: measurement.frequency,
                time_zero: measurement.time_zero,
                marker_samples: measurement.marker_samples,
            }),
            scene,
        }
    }

    /// Writes the traces as a result, with their scene if they have one.
    pub fn save(self, path: &Path) -> Result<()> {
        let trace_set = self.trace_set()?;
        match self.scene {
            Some(scene) => Radargram {
                scene: Scene {
                    title: self.title,
                    ..scene
                },
                shard: Shard::WHOLE,
                trace_set,
            }
            .save(path),
            None => save_without_scene(path, &trace_set),
        }
    }

    /// The traces without their scene, to fit depths and velocities to. `spacing` is the distance
    /// between traces that have no positions.
    pub fn trace_file(&self, spacing: Option<f64>) -> Result<TraceFile> {
        Ok(TraceFile::of_traces(self.trace_set()?, spacing))
    }

    /// The scene of the line, with a metal pipe for each curve. A curve is the place and the time of
    /// its apex, its velocity and its pipe's radius, as [`curve_of`] gives them.
    pub fn model(
        &self,
        spacing: Option<f64>,
        options: &ModelOptions,
        curves: &[[f64; 4]],
    ) -> Result<Scene> {
        let hyperbola = |&[place, time, velocity, radius]: &[f64; 4]| Hyperbola {
            radius,
            ..Hyperbola::new(place, time, velocity)
        };
        let picks = Vec::from_iter(curves.iter().map(hyperbola));
        self.trace_file(spacing)?.model_with_picks(options, &picks)
    }

    /// The traces as the rest of the crate holds them.
    pub(super) fn trace_set(&self) -> Result<TraceSet> {
        let [shots, _, samples] = self.shape;
        self.ensure_consistent()?;
        let mut trace_set = match &self.scene {
            Some(scene) => Radargram::blank(scene, self.precision, Shard::WHOLE).trace_set,
            None => self.blank_without_scene(),
        };
        let mismatch = || Error::Request("the traces are not those of their scene".to_owned());
        let expected = [
            trace_set.traces(),
            trace_set.receivers.len(),
            trace_set.samples(),
        ];
        if expected != self.shape {
            return Err(mismatch());
        }
        trace_set.is_computed.fill(true);
        for (receiver, recording) in trace_set.receivers.iter_mut().enumerate() {
            for output in &mut recording.outputs {
                let mut components = self.components.iter();
                let found = components.find(|(component, _)| *component == output.component);
                let starts = (0..shots).map(|shot| (shot * self.shape[1] + receiver) * samples);
                let ranges = starts.map(|start| start..start + samples);
                output.samples = match &found.ok_or_else(mismatch)?.1 {
                    Samples::Zero => Vec::new(),
                    Samples::Single(all) => {
                        let own = ranges.flat_map(|range| &all[range]);
                        own.map(|&value| f64::from(value)).collect()
                    }
                    Samples::Double(all) => ranges.flat_map(|range| &all[range]).copied().collect(),
                };
            }
            // A receiver that does not record a component has only NaN for it.
            let is_missing = |output: &Output| {
                !output.samples.is_empty() && output.samples.iter().all(|value| value.is_nan())
            };
            if self.scene.is_none() {
                recording.outputs.retain(|output| !is_missing(output));
            }
            let mut values = recording.outputs.iter().flat_map(|output| &output.samples);
            if recording.outputs.is_empty() || values.any(|value| !value.is_finite()) {
                return Err(Error::Request(format!(
                    "`traces` has a value that is not finite for receiver {receiver}"
                )));
            }
        }
        Ok(trace_set)
    }

    fn ensure_consistent(&self) -> Result<()> {
        let [shots, receivers, samples] = self.shape;
        let has_shape = |(_, values): &(Component, Samples)| match values {
            Samples::Zero => true,
            Samples::Single(values) => values.len() == shots * receivers * samples,
            Samples::Double(values) => values.len() == shots * receivers * samples,
        };
        let problem = if self.shape.contains(&0) || !self.components.iter().all(has_shape) {
            "`traces` is empty, or its components differ in shape"
        } else if self.receivers.len() != shots * receivers {
            "`receivers` does not have a position for each trace"
        } else if !self.sources.len().is_multiple_of(shots) {
            "`sources` does not have a position for each shot"
        } else if !(self.time_step > 0.0 && self.time_step.is_finite()) {
            "`dt` must be positive"
        } else {
            return Ok(());
        };
        Err(Error::Request(problem.to_owned()))
    }

    fn blank_without_scene(&self) -> TraceSet {
        let [shots, receivers, samples] = self.shape;
        // The positions of one antenna, which is at this index in each shot.
        let positions = |all: &[Point], index: usize| {
            let stride = (all.len() / shots).max(1);
            let own = Vec::from_iter(all.iter().skip(index).step_by(stride).copied());
            let are_known = own.as_flattened().iter().all(|value| value.is_finite());
            if are_known { own } else { Vec::new() }
        };
        let output = |&(component, _): &(Component, Samples)| Output {
            component,
            samples: Vec::new(),
        };
        let recording = |receiver| Recording {
            positions: positions(&self.receivers, receiver),
            outputs: self.components.iter().map(output).collect(),
        };
        let measurement = |instrument: Instrument| {
            let stated = Measurement {
                format: instrument.format,
                frequency: instrument.frequency,
                time_zero: instrument.time_zero,
                marker_samples: instrument.marker_samples,
            };
            stated.within(self.time_step, samples as f64 * self.time_step)
        };
        TraceSet {
            title: self.title.clone(),
            precision: self.precision,
            time_step: self.time_step,
            zeros: vec![0.0; samples],
            is_computed: vec![true; shots],
            source_positions: positions(&self.sources, 0),
            receivers: (0..receivers).map(recording).collect(),
            stale_fingerprint: None,
            measurement: self.instrument.clone().map(measurement),
        }
    }
}

/// What [`Recorded::model`] needs of a fitted pipe.
pub fn curve_of(pipe: &PipeFit) -> [f64; 4] {
    let curve = pipe.hyperbola;
    [curve.place, curve.time, curve.velocity, curve.radius]
}

/// Every component that any receiver records. The first is the component of E that the scene's
/// first source drives, or else the strongest of E, or else the strongest of all.
fn ordered_components(traces: &TraceSet, scene: Option<&Scene>) -> Vec<Component> {
    let mut peaks: Vec<(Component, f64)> = Vec::new();
    for output in traces.receivers.iter().flat_map(|one| &one.outputs) {
        let own = peak(&output.samples);
        match peaks.iter_mut().find(|(seen, _)| *seen == output.component) {
            Some((_, highest)) => *highest = highest.max(own),
            None => peaks.push((output.component, own)),
        }
    }
    let driven = scene.and_then(|scene| Some(scene.sources.first()?.component()));
    let rank = |index: &usize| {
        let (component, peak) = peaks[*index];
        let is_electric = component.is_electric();
        let is_driven = is_electric && Some(component) == driven;
        // The bits of numbers that are not negative have the order of the numbers.
        (is_driven, is_electric && peak > 0.0, peak.to_bits())
    };
    if let Some(main) = (0..peaks.len()).rev().max_by_key(rank) {
        peaks[..=main].rotate_right(1);
    }
    peaks.into_iter().map(|(component, _)| component).collect()
}

fn samples_of(traces: &TraceSet, component: Component) -> Samples {
    fn gather<T: Real>(traces: &TraceSet, component: Component) -> Vec<T> {
        let receivers = traces.receivers.len();
        let mut all = Vec::with_capacity(traces.traces() * receivers * traces.samples());
        for shot in 0..traces.traces() {
            for receiver in 0..receivers {
                match traces.trace(receiver, component, shot) {
                    Some(trace) => all.extend(trace.iter().map(|&value| T::nearest(value))),
                    None => all.resize(all.len() + traces.samples(), T::nan()),
                }
            }
        }
        all
    }
    let is_zero = |recording: &Recording| recording.output(component).is_some_and(<[_]>::is_empty);
    match traces.precision {
        _ if traces.receivers.iter().all(is_zero) => Samples::Zero,
        Precision::Single => Samples::Single(gather(traces, component)),
        Precision::Double => Samples::Double(gather(traces, component)),
    }
}

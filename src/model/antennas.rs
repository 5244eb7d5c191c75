//! A scene's sources as sampled waveforms and its receivers as channels, from which the shot of
//! any trace is made.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::shot::{Injection, Shot, ShotRecord, ShotSource};
use super::wave::Model;
use crate::base::precision::Real;
use crate::grid::{Component, Field, Grid, Mode};
use crate::scene::{Point, Scene, Source, SourceKind, Station};
use crate::traces::Trace;

/// The sources and receivers of a survey, on its grid.
#[derive(Debug)]
pub(crate) struct Antennas {
    grid: Grid,
    /// In the order in which they act, which is also the order in which gprMax numbers them.
    pub sources: Vec<SampledSource>,
    /// In the scene's order, with each array expanded into its receivers.
    pub receivers: Vec<PlacedReceiver>,
    /// The number of cells that the receivers record in each shot.
    pub channels: usize,
}

/// A source, a receiver or a diffusion probe, as a picture marks it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Marker {
    pub position: Point,
    pub kind: MarkerKind,
}

/// What a [`Marker`] stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MarkerKind {
    /// A radar source, or a source of heat or water.
    Source,
    /// A radar receiver, or a diffusion probe.
    Receiver,
}

impl Antennas {
    pub fn new(scene: &Scene) -> Self {
        let mut sources: Vec<SampledSource> = scene
            .sources
            .par_iter()
            .map(|source| SampledSource::new(scene, source))
            .collect();
        sources.sort_by_key(|sampled| sampled.source.kind);
        let receivers = place_receivers(scene);
        Self {
            grid: scene.grid(),
            sources,
            channels: receivers.last().map_or(0, |last| last.channels.end),
            receivers,
        }
    }

    /// The shot that gives this trace of the survey in `model`.
    pub fn shot(&self, model: &Arc<Model>, trace: usize) -> Shot {
        let sources = self
            .sources
            .iter()
            .filter_map(|source| source.for_trace(model, trace));
        let channels = self
            .receivers
            .iter()
            .flat_map(|receiver| receiver.recorded_cells(&self.grid, trace));
        Shot {
            model: model.clone(),
            sources: sources.collect(),
            channels: channels.collect(),
        }
    }

    /// One component of one receiver, from what a shot recorded. It is `None` if a 2D model keeps
    /// that component at zero.
    pub fn output(
        &self,
        record: &ShotRecord,
        receiver: usize,
        component: Component,
    ) -> Option<Vec<f64>> {
        let terms = self.receivers[receiver].terms(&self.grid, component);
        if terms.is_empty() {
            return None;
        }
        let sample = |step: usize| {
            let weighted = terms
                .iter()
                .map(|term| term.weight * record.sample(step, term.channel, term.field));
            weighted.sum::<f64>().unsigned_zero()
        };
        Some((0..record.steps()).map(sample).collect())
    }

    /// Every output of every receiver, from what the shot of trace `number` recorded.
    pub fn trace(&self, record: &ShotRecord, number: usize) -> Trace {
        let mut outputs = Vec::new();
        for (index, receiver) in self.receivers.iter().enumerate() {
            for &component in &receiver.outputs {
                outputs.push(self.output(record, index, component).unwrap_or_default());
            }
        }
        Trace { number, outputs }
    }

    /// Where the antennas stand for a trace. The receivers come first, in their order.
    pub fn markers(&self, trace: usize) -> Vec<Marker> {
        let marker = |station: &Station, kind| Marker {
            position: self.grid.metres(station.node(trace)),
            kind,
        };
        let receivers = self
            .receivers
            .iter()
            .map(|receiver| marker(&receiver.station, MarkerKind::Receiver));
        let sources = self
            .sources
            .iter()
            .map(|source| marker(&source.station, MarkerKind::Source));
        receivers.chain(sources).collect()
    }
}

/// One source of a scene, with its waveform sampled at every step.
#[derive(Debug)]
pub(crate) struct SampledSource {
    pub source: Source,
    pub station: Station,
    /// The waveform as result files store it: one value for each step, and zero while the source
    /// is switched off.
    pub excitation: Arc<[f64]>,
    /// The value that each step applies. For a hard source this is `excitation` one step ahead.
    applied: Arc<[f64]>,
    field: Field,
    /// The steps in which the source acts.
    steps: Range<usize>,
    /// Whether this is a hard source that sets its field before the first step.
    sets_initial_value: bool,
}

impl SampledSource {
    fn new(scene: &Scene, source: &Source) -> Self {
        let grid = scene.grid();
        let dt = scene.time_step();
        let samples = scene.samples();
        let waveform = scene
            .waveform(&source.waveform)
            .expect("a valid scene defines each source's waveform");
        let signal = waveform.signal.function(dt, samples);
        let stop = source
            .stop
            .unwrap_or(f64::INFINITY)
            .min(scene.time_window());
        let is_on = |n: usize| (source.start..=stop).contains(&(n as f64 * dt));
        let offset = Self::time_offset(source) * dt;
        let value_at = |n: usize| {
            if is_on(n) {
                signal(n as f64 * dt - source.start + offset)
            } else {
                0.0
            }
        };
        let excitation: Arc<[f64]> = (0..samples).map(value_at).collect();

        // A hard source sets E at the end of a step, so step n applies sample n + 1.
        let lead = usize::from(source.is_hard());
        let applied = if source.is_hard() {
            (1..=samples).map(value_at).collect()
        } else {
            excitation.clone()
        };
        let first = (0..samples).find(|&n| is_on(n + lead)).unwrap_or(samples);
        let end = (first..samples)
            .find(|&n| !is_on(n + lead))
            .unwrap_or(samples);
        Self {
            source: source.clone(),
            station: source.station(&grid, &scene.survey),
            excitation,
            applied,
            field: grid
                .field(source.component())
                .expect("a valid scene's sources drive fields that its mode has"),
            steps: first..end,
            sets_initial_value: source.is_hard() && is_on(0),
        }
    }

    /// How long after time n dt the waveform is read for step n, as a fraction of a step.
    /// An electric current acts halfway between two values of E.
    pub fn time_offset(source: &Source) -> f64 {
        if source.kind == SourceKind::Magnetic || source.is_hard() {
            0.0
        } else {
            0.5
        }
    }

    /// This source where it stands for a trace. It is `None` on the far edges of the grid, where
    /// every field is held at zero.
    fn for_trace(&self, model: &Model, trace: usize) -> Option<ShotSource> {
        let grid = &model.grid;
        let element = grid.element(self.station.node(trace))?;
        let cell_sizes = grid.spacing_xyz();
        let length = cell_sizes[self.source.axis as usize];
        let volume: f64 = cell_sizes.iter().product();
        let gain = model.media.source_gain(grid, element, self.field);
        // The waveform is a voltage, a current or a magnetic moment. A hard source sets E = -V / ℓ.
        // The others become a current density J, which changes the field by -gain J.
        let scale = -match self.source.kind {
            SourceKind::Voltage if self.source.is_hard() => 1.0 / length,
            SourceKind::Voltage => gain * length / (self.source.resistance * volume),
            SourceKind::Hertzian => gain * length / volume,
            SourceKind::Magnetic => gain / volume,
        };
        Some(ShotSource {
            element,
            field: self.field,
            injection: if self.source.is_hard() {
                Injection::Hard
            } else {
                Injection::Soft
            },
            scale,
            samples: self.applied.clone(),
            steps: self.steps.clone(),
            initial_value: self.sets_initial_value.then(|| scale * self.excitation[0]),
        })
    }
}

/// One receiver on the grid.
#[derive(Clone, Debug)]
pub(crate) struct PlacedReceiver {
    pub name: Option<String>,
    pub station: Station,
    /// The receiver's index along the invariant axis, as gprMax counts it.
    pub layer: usize,
    pub outputs: Vec<Component>,
    /// Its channels in a shot, one for each of the first few [`RECORDED_CELLS`]. There are none if
    /// it lies in a layer where gprMax has no fields.
    channels: Range<usize>,
}

/// The cells that a receiver may record, as offsets from its own: its own cell, and for a current
/// also the cells to the west and to the south.
const RECORDED_CELLS: [[i64; 2]; 3] = [[0, 0], [-1, 0], [0, -1]];

/// One term of the weighted sum that gives a receiver's output.
struct Term {
    channel: usize,
    field: Field,
    weight: f64,
}

fn place_receivers(scene: &Scene) -> Vec<PlacedReceiver> {
    let grid = scene.grid();
    let mut placed = Vec::new();
    let mut next_channel = 0;
    for receiver in &scene.receivers {
        let cells = if receiver.off_plane_layer.is_some() {
            0
        } else if receiver.outputs.iter().any(|output| output.is_current()) {
            RECORDED_CELLS.len()
        } else {
            1
        };
        for station in receiver.stations(&grid, &scene.survey) {
            placed.push(PlacedReceiver {
                name: receiver.name.clone(),
                station,
                layer: receiver.off_plane_layer.unwrap_or(grid.mode.field_layer()),
                outputs: receiver.outputs.clone(),
                channels: next_channel..next_channel + cells,
            });
            next_channel += cells;
        }
    }
    placed
}

impl PlacedReceiver {
    /// The cell that each of its channels records for a trace.
    fn recorded_cells(
        &self,
        grid: &Grid,
        trace: usize,
    ) -> impl Iterator<Item = Option<[usize; 2]>> {
        let [i, j] = self.station.node(trace);
        RECORDED_CELLS[..self.channels.len()]
            .iter()
            .map(move |[di, dj]| grid.element([i + di, j + dj]))
    }

    /// An output as a weighted sum of recorded values. There are no terms if it is always zero.
    fn terms(&self, grid: &Grid, output: Component) -> Vec<Term> {
        if self.channels.is_empty() {
            return Vec::new();
        }
        let [here, west, south] = [0, 1, 2].map(|cell| self.channels.start + cell);
        let term = |channel, field, weight| Term {
            channel,
            field,
            weight,
        };
        if !output.is_current() {
            return Vec::from_iter(grid.field(output).map(|field| term(here, field, 1.0)));
        }
        // By Ampère's law, the current is the line integral of H round the element of E.
        let [du, dv] = grid.spacing.map(|size| size * grid.handedness());
        let dw = grid.thickness * grid.handedness();
        let electric = grid.field(Component::electric_along(output.axis()));
        match (grid.mode, electric) {
            (Mode::Tm, Some(_)) => vec![
                term(south, Field::U, du),
                term(here, Field::U, -du),
                term(here, Field::V, dv),
                term(west, Field::V, -dv),
            ],
            (Mode::Te, Some(Field::U)) => {
                vec![term(here, Field::W, dw), term(south, Field::W, -dw)]
            }
            (Mode::Te, Some(_)) => vec![term(west, Field::W, dw), term(here, Field::W, -dw)],
            (_, None) => Vec::new(),
        }
    }
}

//! Traces: what a survey records.

use crate::grid::Component;
use crate::real::Precision;
use crate::scene::{Scene, Source, Station};

/// The traces of a scan, for every receiver. Sample n holds E at n dt, and H and currents at (n - ½) dt.
#[derive(Clone, Debug)]
pub struct Radargram {
    pub(crate) scene: Scene,
    pub(crate) precision: Precision,
    pub(crate) traces: usize,
    pub(crate) recordings: Vec<Recording>,
    pub(crate) excitations: Vec<Excitation>,
    /// One trace of zeros, for the components that a 2D model lacks.
    pub(crate) silence: Vec<f64>,
}

/// What one receiver recorded.
#[derive(Clone, Debug)]
pub(crate) struct Recording {
    pub name: Option<String>,
    pub station: Station,
    /// gprMax's index along the invariant axis.
    pub layer: usize,
    /// As [trace][sample]; empty for a component that is always zero.
    pub outputs: Vec<(Component, Vec<f64>)>,
}

/// What one source was driven with.
#[derive(Clone, Debug)]
pub(crate) struct Excitation {
    pub source: Source,
    pub station: Station,
    /// When its waveform is read, in steps after each sample's time.
    pub time_offset: f64,
    pub samples: Vec<f64>,
}

impl Radargram {
    /// The number of traces.
    pub fn traces(&self) -> usize {
        self.traces
    }

    /// The samples in each trace.
    pub fn samples(&self) -> usize {
        self.silence.len()
    }

    /// The number of receivers.
    pub fn receivers(&self) -> usize {
        self.recordings.len()
    }

    /// The time between two samples, s.
    pub fn time_step(&self) -> f64 {
        self.scene.time_step()
    }

    /// One trace of one receiver, both counted from 0. None if it does not exist, or was not asked for.
    pub fn trace(&self, receiver: usize, component: Component, trace: usize) -> Option<&[f64]> {
        let (_, values) = self.recordings.get(receiver)?.outputs.iter().find(|(output, _)| *output == component)?;
        (trace < self.traces).then(|| {
            if values.is_empty() { &self.silence[..] } else { &values[trace * self.samples()..][..self.samples()] }
        })
    }

    /// Where a receiver stood for a trace: across and up, in metres.
    pub fn position(&self, receiver: usize, trace: usize) -> Option<[f64; 2]> {
        let station = self.recordings.get(receiver)?.station;
        (trace < self.traces).then(|| self.scene.grid().metres(station.node(trace)))
    }
}

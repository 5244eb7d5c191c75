//! The library's view of traces that come from a file, and may have no scene.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::field::ReadOptions;
use super::hdf5::save_without_scene;
use super::input::Input;
use super::staged::refuse_to_overwrite;
use crate::base::error::{Error, Result};
use crate::grid::Component;
use crate::traces::TraceSet;

/// The traces of a measured line, or of a result of Groundwave or gprMax.
///
/// A measured line has one receiver. Its samples are the instrument's signed counts, and are
/// given as [`Component::Ez`]. Receivers and traces are counted from 0.
#[derive(Clone, Debug)]
pub struct TraceFile {
    pub(super) path: PathBuf,
    pub(super) traces: Arc<TraceSet>,
    /// The distance between traces that the user has given, in metres.
    pub(super) spacing: Option<f64>,
    channels: usize,
    warnings: Vec<String>,
}

impl TraceFile {
    /// Reads an HDF5 result, or a file in one of these formats, which is told by its extension:
    /// GSSI DZT, Sensors & Software DT1, MALÅ RD3 or RD7, ImpulseRadar IPRB, or SEG-Y.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ReadOptions::default())
    }

    /// Does the same, with corrections to the headers of an instrument's file.
    pub fn open_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        let (traces, input) = Input::open_traces(path, *options)?;
        let (channels, warnings) = match input.reading {
            Some(reading) => (reading.channels, reading.warnings),
            None => (1, Vec::new()),
        };
        Ok(Self {
            path: path.to_owned(),
            traces: Arc::new(traces),
            spacing: options.spacing,
            channels,
            warnings,
        })
    }

    /// Traces that are in no file. `spacing` is the distance between them, if they have no
    /// positions.
    pub(crate) fn of_traces(traces: TraceSet, spacing: Option<f64>) -> Self {
        Self {
            path: PathBuf::new(),
            traces: Arc::new(traces),
            spacing,
            channels: 1,
            warnings: Vec::new(),
        }
    }

    /// What was doubtful about the file. Each names the option of the command line that settles it,
    /// and [`ReadOptions`] has a field of the same name.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The number of traces that each receiver recorded.
    pub fn traces(&self) -> usize {
        self.traces.traces()
    }

    /// The number of samples in each trace.
    pub fn samples(&self) -> usize {
        self.traces.samples()
    }

    /// The number of receivers.
    pub fn receivers(&self) -> usize {
        self.traces.receivers.len()
    }

    /// The number of channels in the file, of which [`ReadOptions::channel`] chooses one.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The time between two samples, in seconds.
    pub fn time_step(&self) -> f64 {
        self.traces.time_step
    }

    /// The samples of one trace. It is `None` if there is no such receiver, component or trace.
    ///
    /// The first two samples of a DZT trace are the instrument's counter and mark, and not signal.
    pub fn trace(&self, receiver: usize, component: Component, trace: usize) -> Option<&[f64]> {
        self.traces.trace(receiver, component, trace)
    }

    /// Where a receiver stood for a trace, across and up in metres, if the file says so.
    pub fn position(&self, receiver: usize, trace: usize) -> Option<[f64; 2]> {
        self.traces
            .receivers
            .get(receiver)?
            .positions
            .get(trace)
            .copied()
    }

    /// Where the first source stood for a trace, across and up in metres, if the file says so.
    pub fn source_position(&self, trace: usize) -> Option<[f64; 2]> {
        self.traces.source_positions.get(trace).copied()
    }

    /// The antenna's nominal frequency in hertz, if an instrument has stated it.
    pub fn frequency(&self) -> Option<f64> {
        self.traces.measurement.as_ref()?.frequency
    }

    /// Time zero in seconds after the first sample, if an instrument has stated it. It can be wrong
    /// by more than a period.
    pub fn time_zero(&self) -> Option<f64> {
        self.traces.measurement.as_ref()?.time_zero
    }

    /// Writes a measured line as an HDF5 result. Simulated traces are refused, because their file
    /// is such a result already, and this one would lack its scene.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        if self.traces.measurement.is_none() {
            return Err(Error::Request("this is an HDF5 result already".to_owned()));
        }
        refuse_to_overwrite(std::slice::from_ref(&self.path), path.as_ref())?;
        save_without_scene(path.as_ref(), &self.traces)
    }
}

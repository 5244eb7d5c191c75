//! Many shots: a whole survey, in batches that fit the device.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::engine::{Hardware, Scope};
use crate::error::{Error, Result};
use crate::options::Options;
use crate::radargram::{Excitation, Radargram, Recording};
use crate::real::Values;
use crate::scene::{Scene, faults};
use crate::simulation::Simulation;
use crate::stepper::Stepper;
use crate::units::{metres, si};

/// Runs so many traces of a scene's survey, each from rest.
pub fn scan(scene: &Scene, traces: usize, options: &Options) -> Result<Radargram> {
    Ok(Scan::new(scene, traces, options)?.run(&mut ())?.0)
}

/// Follows a scan as it runs. An error from it ends the scan.
pub(crate) trait Watcher {
    /// The first step from `step` on before which it wants this trace's fields.
    fn next_snapshot(&self, _trace: usize, _step: usize) -> Option<usize> {
        None
    }

    /// The trace is the simulation's `shot`.
    fn snapshot(&mut self, _trace: usize, _simulation: &Simulation, _shot: usize) -> Result<()> {
        Ok(())
    }

    /// The steps done so far, over all traces.
    fn progress(&mut self, _steps: usize) -> Result<()> {
        Ok(())
    }
}

impl Watcher for () {}

/// What a scan cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort {
    /// From the first step to the last trace on the host, less the time spent on snapshots.
    pub solve_seconds: f64,
    /// Cell updates performed, and their declared traffic.
    pub updates: f64,
    pub bytes: f64,
}

pub(crate) struct Scan {
    pub simulation: Simulation,
    traces: usize,
}

impl Scan {
    pub fn new(scene: &Scene, traces: usize, options: &Options) -> Result<Self> {
        faults::scan(scene, traces).map_or(Ok(()), Err)?;
        Self::on(options.open()?, scene, traces, options)
    }

    /// The scan is known to fit the domain.
    pub fn on(hardware: Hardware, scene: &Scene, traces: usize, options: &Options) -> Result<Self> {
        Ok(Self { simulation: Simulation::for_traces(scene, hardware, options, traces)?, traces })
    }

    pub fn run(&mut self, watcher: &mut dyn Watcher) -> Result<(Radargram, Effort)> {
        /// Long enough that waiting for the device costs nothing, and short enough for a progress bar.
        const CHUNK_TIME: Duration = Duration::from_millis(50);
        let (mut radargram, mut effort) = (self.empty_radargram(), Effort::default());
        let depth = self.simulation.prepare()?;
        let (start, mut aside, mut chunk) = (Instant::now(), Duration::ZERO, 8 * depth);
        for first in (0..self.traces).step_by(self.simulation.capacity()) {
            let batch = first..(first + self.simulation.capacity()).min(self.traces);
            let scope = |trace| if watcher.next_snapshot(trace, 0).is_some() { Scope::Fields } else { Scope::Traces };
            self.simulation.start(batch.clone().map(|trace| (trace, scope(trace))))?;
            while !self.simulation.is_finished() {
                let step = self.simulation.step();
                for trace in batch.clone() {
                    if watcher.next_snapshot(trace, step) == Some(step) {
                        let began = Instant::now();
                        watcher.snapshot(trace, &self.simulation, trace - first)?;
                        aside += began.elapsed();
                    }
                }
                let until_snapshot = batch
                    .clone()
                    .filter_map(|trace| watcher.next_snapshot(trace, step + 1))
                    .min()
                    .map_or(usize::MAX, |next| next - step);
                let began = Instant::now();
                let work = self.simulation.work(chunk.min(until_snapshot), false)?;
                (effort.updates, effort.bytes) = (effort.updates + work.updates, effort.bytes + work.bytes);
                chunk = match began.elapsed() {
                    took if took < CHUNK_TIME => (2 * chunk).min(1024 * depth),
                    took if took > 4 * CHUNK_TIME => (chunk / 2).next_multiple_of(depth).max(depth),
                    _ => chunk,
                };
                watcher.progress(first * radargram.samples() + batch.len() * self.simulation.step())?;
            }
            let shots = self.simulation.samples(0..radargram.samples())?;
            effort.solve_seconds = start.elapsed().saturating_sub(aside).as_secs_f64();
            self.collect(first, &shots, &mut radargram)?;
        }
        Ok((radargram, effort))
    }

    fn empty_radargram(&self) -> Radargram {
        let model = self.simulation.model();
        let recordings = model.probes.iter().map(|probe| Recording {
            name: probe.name.clone(),
            station: probe.station,
            layer: probe.layer,
            outputs: probe.outputs.iter().map(|&output| (output, Vec::new())).collect(),
        });
        let excitations = model.feeds.iter().map(|feed| Excitation {
            source: feed.source.clone(),
            station: feed.station,
            time_offset: crate::model::Feed::time_offset(&feed.source),
            samples: feed.excitation[..model.samples].to_vec(),
        });
        let mut scene = self.simulation.scene().clone();
        scene.survey.traces = self.traces;
        Radargram {
            scene,
            precision: self.simulation.precision(),
            traces: self.traces,
            recordings: recordings.collect(),
            excitations: excitations.collect(),
            silence: vec![0.0; model.samples],
        }
    }

    /// Adds the batch whose first trace is `first`.
    fn collect(&self, first: usize, shots: &[Values], radargram: &mut Radargram) -> Result<()> {
        let model = self.simulation.model();
        for (receiver, recording) in radargram.recordings.iter_mut().enumerate() {
            for (component, values) in &mut recording.outputs {
                let outputs: Vec<Vec<f64>> =
                    shots.par_iter().filter_map(|samples| model.output(samples, receiver, *component)).collect();
                for (output, trace) in outputs.into_iter().zip(first..) {
                    if let Some(step) = output.iter().position(|value| !value.is_finite()) {
                        let [across, up] = model.grid.metres(recording.station.node(trace)).map(metres);
                        return Err(Error::Computation(format!(
                            "{component} at ({across}, {up}) is not finite from step {step} ({}) of trace {}; \
                             likely causes are an amplitude too large for the precision, or an unstable absorber or pole",
                            si(step as f64 * model.time_step, "s"),
                            trace + 1
                        )));
                    }
                    values.reserve_exact(self.traces * model.samples - values.len());
                    values.extend(output);
                }
            }
        }
        Ok(())
    }
}

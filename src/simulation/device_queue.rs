//! One device's part in a scan. It runs one batch after another, in slices of time, so that its
//! caller can show progress and stop it.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::context::Context;
use super::instability::explain_instability;
use super::pace::Pace;
use super::stepper::Stepper;
use super::wave::Simulation;
use crate::base::error::{Error, Result};
use crate::engine::{Scope, Timing, Work};
use crate::model::{PreparedScene, ShotRecord};
use crate::traces::{Snapshot, Trace};

/// How often the receivers are read in mid-run, so that an unstable shot is stopped early.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// What a scan cost.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ScanCost {
    /// The time from the first step until the last trace was on the host, less the time that
    /// snapshots took.
    pub solve_seconds: f64,
    /// The cell updates that were performed.
    pub updates: f64,
    /// The declared memory traffic of those updates.
    pub bytes: f64,
}

impl ScanCost {
    /// Adds the updates and the traffic of some work.
    pub fn count(&mut self, work: &Work) {
        self.updates += work.updates;
        self.bytes += work.bytes;
    }
}

/// The traces of a batch that has ended.
pub(crate) struct FinishedBatch {
    pub traces: Vec<Trace>,
    /// When the samples reached the host, which is where the solve time ends.
    pub arrived: Instant,
}

/// Runs the batches of a scan on one device.
pub(crate) struct DeviceQueue {
    pub simulation: Simulation,
    pub cost: ScanCost,
    /// The traces of the current batch. It is empty between batches.
    batch: Vec<usize>,
    pace: Pace,
    last_check: Instant,
}

impl DeviceQueue {
    /// Allocates state and compiles the kernel for a device that is to compute `traces` traces.
    /// On a GPU, each batch takes about `updates_per_batch` cell updates.
    pub fn new(
        context: &Context,
        scene: &PreparedScene,
        traces: usize,
        updates_per_batch: f64,
    ) -> Result<Self> {
        let mut simulation =
            Simulation::for_batches(context, scene, traces.max(1), updates_per_batch)?;
        let pace = Pace::new(simulation.prepare()?);
        Ok(Self {
            simulation,
            cost: ScanCost::default(),
            batch: Vec::new(),
            pace,
            last_check: Instant::now(),
        })
    }

    /// The most traces that a batch can have.
    pub fn capacity(&self) -> usize {
        self.simulation.capacity()
    }

    /// The traces of the current batch. It is empty between batches.
    pub fn batch(&self) -> &[usize] {
        &self.batch
    }

    /// Starts a batch of traces. `scope` says which results are wanted of each.
    pub fn start(&mut self, traces: &[usize], scope: impl Fn(usize) -> Scope) -> Result<()> {
        self.batch = traces.to_vec();
        self.simulation.start(traces, scope)?;
        self.simulation.expect_records();
        Ok(())
    }

    /// Works on the current batch for about `slice`, and takes at most `most_steps` steps. Returns
    /// the traces if the batch has ended.
    pub fn advance(&mut self, slice: Duration, most_steps: usize) -> Result<Option<FinishedBatch>> {
        let began = Instant::now();
        let mut steps_left = most_steps.min(self.simulation.steps_left());
        while steps_left > 0 && began.elapsed() < slice / 2 {
            let steps = self.pace.steps().min(steps_left);
            let start = Instant::now();
            self.cost.count(&self.simulation.run(steps, Timing::Off)?);
            steps_left -= steps;
            let kernel = self.simulation.kernel();
            self.pace.adjust(kernel, steps, start.elapsed(), slice);
        }
        if self.simulation.is_finished() {
            return self.finish_batch().map(Some);
        }
        if self.last_check.elapsed() > CHECK_INTERVAL {
            let step = self.simulation.step();
            self.ensure_finite(&self.simulation.records(step.saturating_sub(1)..step)?)?;
            self.last_check = Instant::now();
        }
        Ok(None)
    }

    /// The fields of one shot of the batch. It is an error if they are not finite.
    pub fn snapshot(&self, shot: usize) -> Result<Snapshot> {
        let snapshot = self.simulation.unchecked_snapshot(shot)?;
        if snapshot.first_not_finite().is_some() {
            return Err(self.instability(shot));
        }
        Ok(snapshot)
    }

    fn ensure_finite(&self, records: &[ShotRecord]) -> Result<()> {
        match records
            .par_iter()
            .position_first(|record| !record.is_finite())
        {
            Some(shot) => Err(self.instability(shot)),
            None => Ok(()),
        }
    }

    fn instability(&self, shot: usize) -> Error {
        explain_instability(&self.simulation, self.batch[shot])
    }

    fn finish_batch(&mut self) -> Result<FinishedBatch> {
        let records = self.simulation.records(0..self.simulation.step())?;
        let arrived = Instant::now();
        self.ensure_finite(&records)?;
        self.simulation.remark_on_growth(&records);
        let antennas = self.simulation.prepared().antennas();
        // Without receivers, only the fields can show that a shot was unstable.
        if antennas.channels == 0 {
            for shot in 0..self.batch.len() {
                self.snapshot(shot)?;
            }
        }
        let trace = |(record, &number)| antennas.trace(record, number);
        let traces = records.par_iter().zip(&self.batch).map(trace).collect();
        self.batch.clear();
        Ok(FinishedBatch { traces, arrived })
    }
}

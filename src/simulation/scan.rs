//! Runs a whole survey, in batches that fit each device.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::context::Context;
use super::device_queue::{DeviceQueue, ScanCost};
use super::memory::MemoryEstimate;
use super::options::Options;
use super::pace::SLICE;
use super::progress::Progress;
use super::wave::Simulation;
use crate::base::error::Result;
use crate::base::sync::lock;
use crate::engine::Scope;
use crate::model::PreparedScene;
use crate::scene::Scene;
use crate::traces::{Radargram, Shard, Snapshot, Trace};

/// The cell updates of a batch. This is about three seconds on a large GPU, which is the work that
/// is lost if the process is killed.
pub(super) const UPDATES_PER_BATCH: f64 = 2e12;

/// Opens a device and calls [`Context::scan`] on it.
pub fn scan(scene: &Scene, traces: usize, options: &Options) -> Result<Radargram> {
    // A scan that cannot be run is refused before any time goes into opening the device.
    let scene = scene.with_traces(traces)?;
    Context::new(options)?.scan(&scene, traces)
}

impl Context {
    /// Computes the first `traces` traces of a scene's survey. Each trace is one shot from rest,
    /// and between traces the antennas move by the survey's steps.
    pub fn scan(&self, scene: &Scene, traces: usize) -> Result<Radargram> {
        let scene = PreparedScene::new(scene.with_traces(traces)?);
        let mut progress = Progress::new(self, (traces * scene.scene().samples()) as f64);
        let (radargram, _) = Scan::whole(self, &scene, &mut progress)?;
        Ok(radargram)
    }
}

/// Follows a scan as it runs. If a method returns an error, the scan ends with that error.
pub(crate) trait ScanObserver: Send {
    /// The first step, from `step` on, at which it wants a snapshot of this trace's fields.
    fn next_snapshot(&self, _trace: usize, _step: usize) -> Option<usize> {
        None
    }

    /// Takes a snapshot that [`Self::next_snapshot`] asked for.
    fn snapshot(&mut self, _snapshot: &Snapshot, _simulation: &Simulation) -> Result<()> {
        Ok(())
    }

    /// Learns that this many more steps are done, summed over all traces.
    fn progress(&mut self, _steps: usize) -> Result<()> {
        Ok(())
    }

    /// Takes the traces of a batch that has ended.
    fn finished(&mut self, _traces: &[Trace]) -> Result<()> {
        Ok(())
    }
}

/// The observer of a scan that nobody watches.
impl ScanObserver for () {}

impl ScanObserver for Progress<'_> {
    fn progress(&mut self, steps: usize) -> Result<()> {
        self.add(steps as f64)
    }
}

/// A scan that is ready to run on one or more devices.
pub(crate) struct Scan {
    /// One for each device. There is at least one.
    pub queues: Vec<DeviceQueue>,
}

/// What the devices' threads share while a scan runs.
struct SharedState<'a> {
    /// The traces that no device has taken yet.
    waiting: &'a [usize],
    radargram: &'a mut Radargram,
    observer: &'a mut dyn ScanObserver,
    /// Whether any device has met an error, which stops the others.
    has_failed: bool,
}

impl Scan {
    /// Gets the devices ready to compute `traces` of the scene's traces between them. They all
    /// have the same precision.
    pub fn new(devices: &[Context], scene: &PreparedScene, traces: usize) -> Result<Self> {
        MemoryEstimate::of(scene.scene(), devices[0].precision(), traces).ensure_fits_host()?;
        let per_device = traces.div_ceil(devices.len());
        let queues = devices
            .iter()
            .take(traces.max(1))
            .map(|context| DeviceQueue::new(context, scene, per_device, UPDATES_PER_BATCH))
            .collect::<Result<_>>()?;
        Ok(Self { queues })
    }

    /// Computes every trace of the scene's survey on one device.
    pub fn whole(
        context: &Context,
        scene: &PreparedScene,
        observer: &mut dyn ScanObserver,
    ) -> Result<(Radargram, ScanCost)> {
        let mut scan = Self::new(std::slice::from_ref(context), scene, scene.scene().traces())?;
        let mut radargram = Radargram::blank(scene.scene(), context.precision(), Shard::WHOLE);
        let cost = scan.complete(&mut radargram, observer)?;
        Ok((radargram, cost))
    }

    /// Computes the traces that a radargram lacks. Each device takes the next batch when it is
    /// free.
    pub fn complete(
        &mut self,
        radargram: &mut Radargram,
        observer: &mut dyn ScanObserver,
    ) -> Result<ScanCost> {
        let missing = radargram.missing();
        let start = Instant::now();
        let shared = &Mutex::new(SharedState {
            waiting: &missing,
            radargram,
            observer,
            has_failed: false,
        });
        std::thread::scope(|scope| {
            let mut threads = Vec::new();
            for queue in &mut self.queues {
                threads.push(scope.spawn(move || {
                    let outcome = run_queue(queue, shared, start);
                    lock(shared).has_failed |= outcome.is_err();
                    outcome
                }));
            }
            threads.into_iter().try_for_each(|thread| {
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })?;
        let mut total = ScanCost::default();
        for DeviceQueue { cost, .. } in &self.queues {
            total.solve_seconds = total.solve_seconds.max(cost.solve_seconds);
            total.updates += cost.updates;
            total.bytes += cost.bytes;
        }
        Ok(total)
    }
}

/// Runs batches on one device until no trace is waiting, or another device has failed.
fn run_queue(queue: &mut DeviceQueue, shared: &Mutex<SharedState>, start: Instant) -> Result<()> {
    let mut snapshot_time = Duration::ZERO;
    loop {
        let mut state = lock(shared);
        if state.has_failed {
            return Ok(());
        }
        if queue.batch().is_empty() {
            if state.waiting.is_empty() {
                return Ok(());
            }
            state.start_batch(queue)?;
        }
        let snapshots_began = Instant::now();
        state.take_snapshots(queue)?;
        snapshot_time += snapshots_began.elapsed();
        let most_steps = state.steps_to_next_snapshot(queue);
        // The other devices must not wait while this one works.
        drop(state);

        let shots = queue.batch().len();
        let first_step = queue.simulation.step();
        let finished = queue.advance(SLICE, most_steps)?;

        let mut state = lock(shared);
        if let Some(batch) = finished {
            let solve_time = (batch.arrived - start).saturating_sub(snapshot_time);
            queue.cost.solve_seconds = solve_time.as_secs_f64();
            for trace in &batch.traces {
                state.radargram.insert(trace);
            }
            state.observer.finished(&batch.traces)?;
        }
        state
            .observer
            .progress(shots * (queue.simulation.step() - first_step))?;
    }
}

impl SharedState<'_> {
    /// Starts as many of the waiting traces as the device has room for.
    fn start_batch(&mut self, queue: &mut DeviceQueue) -> Result<()> {
        let (batch, rest) = self
            .waiting
            .split_at(queue.capacity().min(self.waiting.len()));
        self.waiting = rest;
        queue.start(batch, |trace| match self.observer.next_snapshot(trace, 0) {
            Some(_) => Scope::Fields,
            None => Scope::Traces,
        })
    }

    /// Gives the observer the snapshots that it wants at the device's current step.
    fn take_snapshots(&mut self, queue: &DeviceQueue) -> Result<()> {
        let step = queue.simulation.step();
        for (shot, &trace) in queue.batch().iter().enumerate() {
            if self.observer.next_snapshot(trace, step) == Some(step) {
                self.observer
                    .snapshot(&queue.snapshot(shot)?, &queue.simulation)?;
            }
        }
        Ok(())
    }

    /// How many steps the device may take before the observer wants another snapshot.
    fn steps_to_next_snapshot(&self, queue: &DeviceQueue) -> usize {
        let step = queue.simulation.step();
        let wanted = queue
            .batch()
            .iter()
            .filter_map(|&trace| self.observer.next_snapshot(trace, step + 1));
        wanted.min().map_or(usize::MAX, |next| next - step)
    }
}

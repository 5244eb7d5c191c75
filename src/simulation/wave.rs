//! The radar wave of a scene, stepped by its caller.

use std::ops::Range;

use rayon::prelude::*;

use super::context::Context;
use super::growth;
use super::memory::MemoryEstimate;
use super::options::Options;
use super::solver::Solver;
use super::stepper::{Quantity, SavedState, Stepper};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::precision::Precision;
#[cfg(feature = "window")]
use crate::engine::Resources;
use crate::engine::{
    BatchCapacity, BatchDemand, Device, Kernel, Remark, Scope, Timing, Viewport, Work,
};
use crate::grid::{Component, Field};
use crate::model::{Marker, PreparedScene, ShotRecord, describe_instability};
use crate::scene::{Scene, Timeline, validate};
use crate::traces::Snapshot;

/// One trace of a scene as it is computed. It can be stepped, inspected, and handed to another
/// kernel at any step.
pub struct Simulation {
    scene: PreparedScene,
    solver: Solver,
    /// The trace that each shot of the current batch gives. Only a scan has more than one.
    traces: Vec<usize>,
}

impl Context {
    /// Builds a scene's model on this device. The simulation is at rest, with the antennas where
    /// the survey's first trace has them.
    pub fn simulation(&self, scene: &Scene) -> Result<Simulation> {
        let mut simulation = Simulation::for_one_shot(self, &PreparedScene::new(scene.clone()))?;
        simulation.restart(0)?;
        Ok(simulation)
    }
}

impl Simulation {
    /// Opens a device and calls [`Context::simulation`] on it.
    pub fn new(scene: &Scene, options: &Options) -> Result<Self> {
        Context::new(options)?.simulation(scene)
    }

    /// Allocates state for one shot, which is not started yet.
    pub(crate) fn for_one_shot(context: &Context, scene: &PreparedScene) -> Result<Self> {
        Self::for_batches(context, scene, 1, f64::INFINITY)
    }

    /// Allocates state for a batch of shots, which are not started yet. The device chooses the
    /// size of the batch from the number of `traces` to compute, its free memory, and the cell
    /// updates that a batch should roughly take.
    pub(crate) fn for_batches(
        context: &Context,
        prepared: &PreparedScene,
        traces: usize,
        updates_per_batch: f64,
    ) -> Result<Self> {
        let scene = prepared.scene();
        scene.ensure_has_radar()?;
        scene.ensure_read_faithfully()?;
        // Memory is checked first, because painting a model that is too large would take long.
        let estimate = MemoryEstimate::of(scene, context.precision(), traces);
        let context = &estimate.choose_context(context)?;
        let demand = BatchDemand {
            shots: traces.max(1),
            shots_that_fit: estimate.shots_that_fit(context)?,
            cells: scene.grid().cell_count().max(1),
            steps: scene.samples(),
            updates_per_batch,
        };
        prepared.ensure_runnable()?;
        let capacity = BatchCapacity {
            shots: context.backend().batch_size(&demand),
            channels: prepared.antennas().channels,
        };
        Ok(Self {
            solver: Solver::new(context, prepared.model().clone(), capacity)?,
            scene: prepared.clone(),
            traces: Vec::new(),
        })
    }

    /// Returns to rest, with the antennas where this trace of the survey has them. Traces are
    /// counted from 0.
    pub fn restart(&mut self, trace: usize) -> Result<()> {
        validate::check_scan(self.scene(), trace.saturating_add(1))?;
        self.start(&[trace], |_| Scope::Fields)
    }

    /// Starts the shots of these traces from rest. `scope` says which results are wanted of each.
    pub(crate) fn start(&mut self, traces: &[usize], scope: impl Fn(usize) -> Scope) -> Result<()> {
        let shots = traces
            .iter()
            .map(|&trace| (self.scene.shot(trace), scope(trace)));
        self.solver.start(shots)?;
        self.traces = traces.to_vec();
        Ok(())
    }

    /// The device in use. It is never [`Device::Auto`].
    pub fn device(&self) -> Device {
        self.context().device()
    }

    /// The kernel in use. It is never [`Kernel::Auto`].
    pub fn kernel(&self) -> Kernel {
        self.solver.kernel()
    }

    /// Hands the next steps to another kernel. The results keep every bit.
    ///
    /// Where [`Kernel::Resident`] cannot run, [`Kernel::Blocked`] is taken in its place.
    /// [`Self::why_unavailable`] gives the reason.
    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.solver.set_kernel(kernel);
    }

    /// Why a kernel cannot run this scene on this device. It is `None` if the kernel can.
    pub fn why_unavailable(&self, kernel: Kernel) -> Option<String> {
        self.solver.refusal(kernel)
    }

    /// The number of steps taken so far.
    pub fn step(&self) -> usize {
        self.solver.step()
    }

    /// The time that the electric field has reached, in seconds.
    pub fn time(&self) -> f64 {
        self.step() as f64 * self.model().time_step
    }

    /// Whether the time window has ended.
    pub fn is_finished(&self) -> bool {
        self.steps_left() == 0
    }

    /// Takes this many steps, or as many as the time window has left.
    pub fn advance(&mut self, steps: usize) -> Result<()> {
        let was_finished = self.is_finished();
        self.solver.run(steps, Timing::Off)?;
        if self.is_finished() && !was_finished {
            self.remark_on_growth(&self.records(0..self.step())?);
        }
        Ok(())
    }

    /// Warns if any of the batch's whole records grows by itself. A scene gets one such warning,
    /// however many traces and devices it has.
    pub(crate) fn remark_on_growth(&self, records: &[ShotRecord]) {
        let shots: Vec<_> = self.traces.iter().map(|&n| self.scene.shot(n)).collect();
        let growing = shots
            .par_iter()
            .zip(records)
            .position_first(|(shot, record)| growth::grows(shot, record));
        if let Some(shot) = growing
            && self.scene.note_growth()
        {
            let trace = self.traces[shot];
            self.context().remark(&Remark::GrowingTrace { trace });
        }
    }

    /// The fields at the current step. It is an error if they are no longer finite.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let snapshot = self.unchecked_snapshot(0)?;
        match describe_instability(&snapshot, &self.scene) {
            Some(cause) => Err(Error::Computation(cause)),
            None => Ok(snapshot),
        }
    }

    /// The fields of one shot of the batch, whether or not they are finite.
    pub(crate) fn unchecked_snapshot(&self, shot: usize) -> Result<Snapshot> {
        Ok(Snapshot {
            scene: self.scene.scene().clone(),
            trace: self.traces[shot],
            step: self.step(),
            fields: self.solver.fields(shot)?,
        })
    }

    /// What a receiver has recorded so far: one sample for each step taken. Receivers are counted
    /// from 0. A current is available only if the scene lists it among the receiver's outputs.
    pub fn trace(&self, receiver: usize, component: Component) -> Result<Vec<f64>> {
        let antennas = self.scene.antennas();
        let is_recorded = antennas.receivers.get(receiver).is_some_and(|receiver| {
            !component.is_current() || receiver.outputs.contains(&component)
        });
        if !is_recorded {
            return Err(Error::Request(format!(
                "the scene has no receiver {receiver} that records {component}"
            )));
        }
        let records = self.records(0..self.step())?;
        let output = antennas.output(&records[0], receiver, component);
        Ok(output.unwrap_or_else(|| vec![0.0; self.step()]))
    }

    /// What each shot of the batch recorded during these steps.
    pub(crate) fn records(&self, steps: Range<usize>) -> Result<Vec<ShotRecord>> {
        self.solver.records(steps)
    }

    /// Lets the device get ready to give the records of the batch's whole time window.
    pub(crate) fn expect_records(&mut self) {
        self.solver.expect_records();
    }

    /// The most shots that a batch can have.
    pub(crate) fn capacity(&self) -> usize {
        self.solver.capacity()
    }

    /// The trace of the first shot, or trace 0 if none has been started.
    fn first_trace(&self) -> usize {
        self.traces.first().copied().unwrap_or(0)
    }
}

impl Stepper for Simulation {
    fn prepared(&self) -> &PreparedScene {
        &self.scene
    }

    fn context(&self) -> &Context {
        self.solver.context()
    }

    fn timeline(&self) -> Timeline {
        Timeline {
            time_step: self.model().time_step,
            steps: self.model().samples,
            stride: 1,
        }
    }

    fn quantities(&self) -> Vec<Quantity> {
        let quantity = |field| {
            let component = self.model().grid.component(field);
            Quantity {
                name: component.to_string(),
                unit: component.unit().to_owned(),
                range: None,
            }
        };
        Field::ALL.map(quantity).to_vec()
    }

    fn markers(&self) -> Vec<Marker> {
        self.scene.antennas().markers(self.first_trace())
    }

    #[cfg(feature = "window")]
    fn operations_per_update(&self) -> f64 {
        let physics = self.solver.layout().physics;
        let differences = 4;
        // One for each of the three fields, and one that joins two differences into the curl.
        let multiply_adds = 4;
        // Each field that can be lossy is multiplied by its decay.
        let decays = if physics.magnetic {
            3
        } else {
            physics.mode.electric_fields().len()
        };
        (differences + 2 * multiply_adds + decays + 4 * physics.pole_planes()) as f64
    }

    fn kernels(&self) -> &'static [Kernel] {
        &Kernel::LADDER
    }

    fn refusal(&self, kernel: Kernel) -> Option<String> {
        self.solver.refusal(kernel)
    }

    fn kernel(&self) -> Kernel {
        self.solver.kernel()
    }

    fn set_kernel(&mut self, kernel: Kernel) {
        self.solver.set_kernel(kernel);
    }

    fn prepare(&mut self) -> Result<usize> {
        self.solver.prepare()
    }

    #[cfg(feature = "window")]
    fn resources(&mut self) -> Result<Vec<Resources>> {
        self.solver.resources()
    }

    fn working_set(&self) -> usize {
        self.solver.working_set()
    }

    fn step(&self) -> usize {
        self.solver.step()
    }

    fn rewind(&mut self) -> Result<()> {
        self.start(&[self.first_trace()], |_| Scope::EveryCell)
    }

    fn run(&mut self, steps: usize, timing: Timing) -> Result<Work> {
        self.solver.run(steps, timing)
    }

    fn save(&self) -> Result<SavedState> {
        self.solver.save()
    }

    fn load(&mut self, state: &SavedState) -> Result<()> {
        self.solver.load(state)
    }

    fn noise_state(&self) -> SavedState {
        self.solver.noise_state()
    }

    fn view(&self, quantity: usize, viewport: Viewport) -> Result<Vec<f32>> {
        self.solver.view(Field::ALL[quantity], viewport)
    }

    #[cfg(feature = "window")]
    fn recorded(&self, receiver: usize, from: usize) -> Result<Vec<Vec<f64>>> {
        let antennas = self.scene.antennas();
        if receiver >= antennas.receivers.len() {
            return Ok(vec![Vec::new(); Field::ALL.len()]);
        }
        if self.is_finished() && from < self.step() {
            self.remark_on_growth(&self.records(0..self.step())?);
        }
        let records = self.records(from.min(self.step())..self.step())?;
        let output = |field| {
            let component = self.model().grid.component(field);
            antennas
                .output(&records[0], receiver, component)
                .unwrap_or_default()
        };
        Ok(Field::ALL.map(output).to_vec())
    }
}

impl Scene {
    pub(super) fn ensure_has_radar(&self) -> Result<()> {
        if self.has_radar() {
            return Ok(());
        }
        Err(Error::Request(
            "this scene is one of diffusion, with no radar to run".to_owned(),
        ))
    }

    /// Returns the warnings about a scan of this many traces. It is an error if the scan cannot be
    /// run at all.
    pub fn check(&self, traces: usize) -> Result<Vec<Diagnostic>> {
        PreparedScene::new(self.clone()).check(traces)
    }
}

impl PreparedScene {
    /// The same as [`Scene::check`], but the model that it paints is kept for the run.
    pub(crate) fn check(&self, traces: usize) -> Result<Vec<Diagnostic>> {
        self.scene().ensure_read_faithfully()?;
        validate::check_scan(self.scene(), traces)?;
        MemoryEstimate::of(self.scene(), Precision::Single, traces).ensure_fits_host()?;
        self.ensure_runnable()?;
        Ok(self.every_warning(traces))
    }
}

//! A batch of shots on one device. It knows nothing of scenes.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::context::Context;
use super::pace::{Pace, SLICE};
use super::stepper::SavedState;
use crate::base::error::{Error, Result};
use crate::base::noise::noise;
use crate::base::precision::{Precision, Real, Values, ValuesMut};
use crate::base::units::{EPSILON_0, MU_0};
#[cfg(feature = "window")]
use crate::engine::Resources;
use crate::engine::{
    Batch, BatchCapacity, Kernel, Layout, Scope, Timing, Viewport, WaveEngine, Work,
};
use crate::grid::Field;
use crate::model::{Model, Shot, ShotRecord};

/// An engine keeps a record of each pass of a call, so a longer run is divided. This is a whole
/// number of passes for every GPU kernel.
const MOST_STEPS_PER_CALL: usize = 12 * 4096;

/// Steps a batch of shots through their time window, with a kernel that can change at any step.
///
/// Each shot may have ground of its own. In all else, its model must be like the solver's.
pub(crate) struct Solver {
    context: Context,
    model: Arc<Model>,
    engine: Box<dyn WaveEngine>,
    layout: Layout,
    capacity: BatchCapacity,
    /// It is never `Auto`.
    kernel: Kernel,
    /// The number of shots in the current batch.
    shots: usize,
    step: usize,
}

impl Solver {
    /// Copies a model to the device and allocates state for a batch. No shot is started yet. It is
    /// an error if the context names a kernel that cannot run this model on this device.
    pub fn new(context: &Context, model: Arc<Model>, capacity: BatchCapacity) -> Result<Self> {
        let precision = context.precision();
        let backend = context.backend().clone();
        let engine = backend.wave_engine(&model, precision, capacity, context.overrides())?;
        let kernel = choose_kernel(context, &*engine, engine.fastest_kernel())?;
        Ok(Self {
            engine,
            layout: Layout::of(&model, precision),
            kernel,
            context: context.clone(),
            model,
            capacity,
            shots: 0,
            step: 0,
        })
    }

    /// Replaces the current batch with these shots, at rest. Each comes with the results that are
    /// wanted of it.
    pub fn start(&mut self, shots: impl IntoIterator<Item = (Shot, Scope)>) -> Result<()> {
        let mut batch = Batch::default();
        for (shot, scope) in shots {
            self.check(&shot)?;
            batch.push(&shot, scope);
        }
        let shots = batch.len();
        if !(1..=self.capacity.shots).contains(&shots) {
            return Err(Error::Request(format!(
                "a batch must have from 1 to {} shots, but this one has {shots}",
                self.capacity.shots
            )));
        }
        self.engine.start(batch)?;
        self.shots = shots;
        self.step = 0;
        Ok(())
    }

    /// Refuses a shot that does not fit this solver. The kernels index their buffers by a shot's
    /// positions and steps, and do not check them again.
    fn check(&self, shot: &Shot) -> Result<()> {
        let [columns, rows] = self.layout.cells;
        let sources = shot.sources.iter().map(|source| &source.element);
        let mut cells = sources.chain(shot.channels.iter().flatten());
        if let Some(difference) = shot.model.difference_from(&self.model) {
            return Err(Error::Request(format!(
                "a shot's model has another {difference} than the others of its batch"
            )));
        }
        let problem = if shot.channels.len() > self.capacity.channels {
            "has more channels than there is room for"
        } else if cells.any(|&[column, row]| column >= columns || row >= rows) {
            "has an antenna outside the grid"
        } else if shot
            .sources
            .iter()
            .any(|source| source.samples.len() != self.model.samples)
        {
            "has a source without exactly one sample for each step"
        } else {
            return Ok(());
        };
        Err(Error::Request(format!("a shot {problem}")))
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    #[cfg(feature = "window")]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The most shots that a batch can have.
    pub fn capacity(&self) -> usize {
        self.capacity.shots
    }

    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// Why a kernel cannot run this model on this device, if it cannot.
    pub fn refusal(&self, kernel: Kernel) -> Option<String> {
        self.engine.refusal(kernel)
    }

    /// Hands the next steps to a kernel, or to `blocked` if that one is refused.
    pub fn set_kernel(&mut self, kernel: Kernel) {
        self.kernel = match kernel {
            Kernel::Auto => self.engine.fastest_kernel(),
            _ if self.refusal(kernel).is_some() => Kernel::Blocked,
            _ => kernel,
        };
    }

    /// The number of steps that the batch has taken.
    pub fn step(&self) -> usize {
        self.step
    }

    /// Compiles the kernel if need be, and returns the number of steps that it takes in one pass.
    pub fn prepare(&mut self) -> Result<usize> {
        self.engine.prepare(self.kernel)
    }

    #[cfg(feature = "window")]
    pub fn resources(&mut self) -> Result<Vec<Resources>> {
        self.engine.resources(self.kernel)
    }

    /// The bytes that the kernel works on for the current batch.
    pub fn working_set(&self) -> usize {
        self.context.backend().state_copies(self.kernel) * self.shots * self.layout.bytes()
    }

    /// Takes this many steps, or as many as the time window has left.
    pub fn run(&mut self, steps: usize, timing: Timing) -> Result<Work> {
        let end = self.step.saturating_add(steps).min(self.model.samples);
        let mut work = Work::default();
        while self.step < end {
            let steps = self.step..end.min(self.step + MOST_STEPS_PER_CALL);
            work.add(self.engine.advance(self.kernel, steps.clone(), timing)?);
            self.step = steps.end;
        }
        Ok(work)
    }

    /// Runs the batch to the end of its time window. After each slice of time, `report` is called
    /// with the steps that the slice took, and may stop the run with an error.
    pub fn finish(&mut self, mut report: impl FnMut(usize) -> Result<()>) -> Result<()> {
        let mut pace = Pace::new(self.prepare()?);
        while self.step < self.model.samples {
            let steps = pace.steps().min(self.model.samples - self.step);
            let start = Instant::now();
            self.run(steps, Timing::Off)?;
            pace.adjust(self.kernel, steps, start.elapsed(), SLICE);
            report(steps)?;
        }
        Ok(())
    }

    /// What each shot recorded during these steps.
    pub fn records(&self, steps: Range<usize>) -> Result<Vec<ShotRecord>> {
        self.engine.records(steps)
    }

    /// Lets the engine get ready to give the records of the batch's whole time window.
    pub fn expect_records(&mut self) {
        self.engine.expect_records();
    }

    /// Writes what the finished batch recorded of one field into `traces`, as
    /// `[shot][channel][step]`.
    pub fn copy_traces(&self, field: Field, traces: ValuesMut) -> Result<()> {
        self.engine.copy_traces(field, self.model.samples, traces)
    }

    /// A shot's three field arrays, each row by row from the bottom.
    pub fn fields(&self, shot: usize) -> Result<[Values; 3]> {
        self.engine.fields(shot)
    }

    /// A field of the first shot, reduced to pixels.
    pub fn view(&self, field: Field, viewport: Viewport) -> Result<Vec<f32>> {
        self.engine.view(field, viewport)
    }

    /// Copies the state of the first shot to the host.
    pub fn save(&self) -> Result<SavedState> {
        Ok(SavedState {
            step: self.step,
            values: self.engine.save(0)?,
        })
    }

    /// Returns the first shot to a saved state.
    pub fn load(&mut self, state: &SavedState) -> Result<()> {
        self.engine.load(0, &state.values)?;
        self.step = state.step;
        Ok(())
    }

    /// A state at step 0 whose fields are random. The poles and the PML are at rest.
    pub fn noise_state(&self) -> SavedState {
        let values = match self.layout.precision {
            Precision::Single => noise_fields::<f32>(&self.layout),
            Precision::Double => noise_fields::<f64>(&self.layout),
        };
        SavedState { step: 0, values }
    }
}

/// The kernel that a context names, or else `fastest`. It is an error if the engine cannot run it.
pub(super) fn choose_kernel(
    context: &Context,
    engine: &dyn WaveEngine,
    fastest: Kernel,
) -> Result<Kernel> {
    let kernel = match context.kernel() {
        Kernel::Auto => fastest,
        named => named,
    };
    match engine.refusal(kernel) {
        Some(reason) => Err(Error::Request(format!(
            "the `{kernel}` kernel cannot be used: {reason}; use `auto` or `blocked`"
        ))),
        None => Ok(kernel),
    }
}

fn noise_fields<T: Real>(layout: &Layout) -> Values {
    let mut values = vec![T::zero(); layout.len()];
    for field in Field::ALL {
        // H is divided by the impedance of free space, so that it carries as much energy as E.
        let size = if layout.physics.mode.is_electric(field) {
            1.0
        } else {
            (EPSILON_0 / MU_0).sqrt()
        };
        for row in 0..layout.cells[1] {
            let start = layout.index(field, [0, row]);
            for (index, value) in (start..).zip(&mut values[start..start + layout.cells[0]]) {
                *value = T::nearest(size * f64::from(noise(index, 0) - 1.5));
            }
        }
    }
    T::into_values(values)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Device;
    use crate::model::PreparedScene;
    use crate::scene::Scene;
    use crate::simulation::Options;

    const CAPACITY: BatchCapacity = BatchCapacity {
        shots: 3,
        channels: 2,
    };

    fn scene() -> PreparedScene {
        let text = "version = 1
            domain = { size = [1.5, 0.9], cell = 0.01, samples = 250 }
            materials.ground.permittivity = 4
            waveforms.pulse.frequency = 600e6
            shapes = [{ type = 'layer', material = 'ground', top = 0.5 }]
            sources = [{ position = [0.3, 0.6], waveform = 'pulse' }]
            receivers = [{ position = [0.4, 0.6] }]";
        PreparedScene::new(Scene::from_toml(text).unwrap())
    }

    fn solver(scene: &PreparedScene, device: Device) -> Solver {
        let context = Context::new(&Options::default().device(device)).unwrap();
        Solver::new(&context, scene.model().clone(), CAPACITY).unwrap()
    }

    /// Runs the shots as one batch, and returns the Ez of each shot's first channel.
    fn traces(solver: &mut Solver, shots: &[Shot]) -> Vec<Vec<f64>> {
        solver
            .start(shots.iter().map(|shot| (shot.clone(), Scope::Traces)))
            .unwrap();
        solver.run(usize::MAX, Timing::Off).unwrap();
        let trace = |record: &ShotRecord| {
            (0..record.steps())
                .map(|step| record.sample(step, 0, Field::W))
                .collect()
        };
        solver
            .records(0..solver.step())
            .unwrap()
            .iter()
            .map(trace)
            .collect()
    }

    #[test]
    fn resident_is_refused_by_name_on_the_cpu_and_otherwise_gives_way_to_blocked() {
        let scene = scene();
        let options = Options::default()
            .device(Device::Cpu)
            .kernel(Kernel::Resident);
        let named = Solver::new(
            &Context::new(&options).unwrap(),
            scene.model().clone(),
            CAPACITY,
        );
        let error = named.err().unwrap().to_string();
        assert!(
            error.contains("`resident`") && error.contains("NVIDIA GPU"),
            "{error}"
        );

        let mut solver = solver(&scene, Device::Cpu);
        for kernel in [Kernel::Resident, Kernel::Auto] {
            solver.set_kernel(Kernel::Naive);
            solver.set_kernel(kernel);
            assert_eq!(solver.kernel(), Kernel::Blocked);
        }
    }

    /// The cell updates that `blocked` performs for the scene's first shot, and that shot's fields.
    fn blocked_run(
        solver: &mut Solver,
        scene: &PreparedScene,
        knows_zeros: bool,
    ) -> (f64, [Values; 3]) {
        solver.set_kernel(Kernel::Blocked);
        solver.start([(scene.shot(0), Scope::Fields)]).unwrap();
        if !knows_zeros {
            solver.load(&solver.save().unwrap()).unwrap();
        }
        let work = solver.run(400, Timing::Off).unwrap();
        (work.updates, solver.fields(0).unwrap())
    }

    fn zeros_ahead_of_a_slow_wave_are_skipped(device: Device) {
        let text = "version = 1
            domain = { size = [8, 8], cell = 0.01, samples = 400 }
            materials.water.permittivity = 80
            waveforms.pulse.frequency = 100e6
            shapes = [{ type = 'layer', material = 'water' }]
            sources = [{ position = [4, 4], waveform = 'pulse' }]";
        let scene = PreparedScene::new(Scene::from_toml(text).unwrap());
        let mut solver = solver(&scene, device);
        let (updates, fields) = blocked_run(&mut solver, &scene, true);
        let (updates_in_cone, same_fields) = blocked_run(&mut solver, &scene, false);
        assert!(fields == same_fields && fields[0].iter().any(|value| value != 0.0));
        assert!(
            updates < 0.6 * updates_in_cone,
            "{updates} of {updates_in_cone}"
        );
    }

    #[test]
    fn the_zeros_ahead_of_a_slow_wave_are_skipped() {
        zeros_ahead_of_a_slow_wave_are_skipped(Device::Cpu);
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn gpu_zeros_ahead_of_a_slow_wave_are_skipped() {
        zeros_ahead_of_a_slow_wave_are_skipped(Device::Cuda(0));
    }

    #[test]
    #[ignore = "needs a wgpu adapter"]
    fn adapter_skips_the_zeros_ahead_of_a_slow_wave() {
        zeros_ahead_of_a_slow_wave_are_skipped(Device::Wgpu(0));
    }

    fn shots_keep_their_own_positions_and_samples(device: Device) {
        let scene = scene();
        let plain = scene.shot(0);
        let mut inverted = plain.clone();
        inverted.sources[0].samples = plain.sources[0]
            .samples
            .iter()
            .map(|value| -value)
            .collect();
        let mut moved = plain.clone();
        moved.sources[0].element = [101, 23];
        moved.channels = vec![Some([77, 41]), Some([130, 70])];
        let shots = [plain, inverted, moved];

        let mut solver = solver(&scene, device);
        for kernel in Kernel::LADDER {
            solver.set_kernel(kernel);
            let together = traces(&mut solver, &shots);
            for (shot, trace) in shots.iter().zip(&together) {
                assert!(trace.iter().any(|value| value.abs() > 1.0), "{kernel}");
                assert_eq!(
                    *trace,
                    traces(&mut solver, std::slice::from_ref(shot))[0],
                    "{kernel}"
                );
            }
            let negated: Vec<f64> = together[0].iter().map(|value| -value).collect();
            assert_eq!(together[1], negated, "{kernel}");
            assert_ne!(together[2], together[0], "{kernel}");
        }
    }

    #[test]
    fn the_shots_of_a_batch_keep_their_own_positions_and_samples() {
        shots_keep_their_own_positions_and_samples(Device::Cpu);
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn gpu_shots_of_a_batch_keep_their_own_positions_and_samples() {
        shots_keep_their_own_positions_and_samples(Device::Cuda(0));
    }

    #[test]
    #[ignore = "needs a wgpu adapter"]
    fn adapter_shots_of_a_batch_keep_their_own_positions_and_samples() {
        shots_keep_their_own_positions_and_samples(Device::Wgpu(0));
    }

    #[test]
    fn a_shot_that_does_not_fit_the_solver_is_refused() {
        let own = scene();
        let mut solver = solver(&own, Device::Cpu);
        let mut refusal = |shots: Vec<Shot>| {
            let shots = shots.into_iter().map(|shot| (shot, Scope::Traces));
            solver.start(shots).unwrap_err().to_string()
        };
        let changed = |change: fn(&mut Shot)| {
            let mut shot = own.shot(0);
            change(&mut shot);
            vec![shot]
        };
        let other = PreparedScene::new(Scene::builtin("rebar").unwrap());
        assert!(refusal(vec![other.shot(0)]).contains("another grid"));
        assert!(refusal(changed(|shot| shot.channels = vec![None; 3])).contains("more channels"));
        assert!(refusal(changed(|shot| shot.channels[0] = Some([150, 0]))).contains("outside"));
        assert!(refusal(changed(|shot| shot.sources[0].samples = [0.0].into())).contains("sample"));
        assert!(refusal(vec![own.shot(0); 4]).contains("has 4"));
        assert!(refusal(Vec::new()).contains("has 0"));
    }
}

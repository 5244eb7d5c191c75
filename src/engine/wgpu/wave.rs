//! The wave engine on wgpu. It keeps a batch's state, and hands it to the kernel that is asked for.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use wgpu::{Buffer, BufferBinding};

use super::antennas::BatchAntennas;
use super::arguments::{DeviceBand, DeviceGrid, StepArguments};
use super::bands::{Band, DEEPEST_PASS};
use super::device::WgpuDevice;
use super::integrity::Integrity;
use super::launcher::{Launch, Launcher, timed_work};
use super::plan::{IN_PLACE_BINDINGS, Specialisation, TilePath, in_place_entries, is_in_place};
use super::tables::Tables;
use super::tiled::{TiledJob, TiledKernels};
use super::view::view;
use crate::base::error::Result;
use crate::base::precision::{Real, Values};
use crate::engine::batch::{Batch, BatchCapacity};
use crate::engine::kernel::Kernel;
use crate::engine::layout::Layout;
use crate::engine::overrides::Overrides;
use crate::engine::profile::{Timing, Work};
use crate::engine::viewport::Viewport;
use crate::engine::wave::WaveEngine;
use crate::grid::Field;
use crate::model::{Model, ShotRecord};

/// The steps in a pass of `blocked`. The tallest tile then owns 48 × 48 of the 64 × 64 cells that
/// it holds.
const BLOCKED_DEPTH: usize = 8;

/// A batch of shots whose values have the type `T`, and the coefficients of their models.
pub(super) struct WgpuWave<T> {
    device: Arc<WgpuDevice>,
    /// The model that the engine was made for. A batch's models differ only in their ground.
    model: Arc<Model>,
    layout: Layout,
    capacity: BatchCapacity,
    overrides: Overrides,
    constants: Buffer,
    tables: Tables,
    /// The state of every shot.
    current: Buffer,
    /// It is allocated when a tiled kernel is first prepared.
    tiled: Option<TiledKernels>,
    batch: Batch,
    /// Whether the batch is still as it started.
    is_at_rest: bool,
    bands: Vec<Band>,
    antennas: BatchAntennas,
    /// The [`DeviceGrid`] of the batch.
    grid: Buffer,
    integrity: Integrity,
    precision: PhantomData<T>,
}

impl<T: Real> WgpuWave<T> {
    pub fn new(
        device: Arc<WgpuDevice>,
        model: &Arc<Model>,
        capacity: BatchCapacity,
        overrides: Overrides,
    ) -> Result<Self> {
        device.adapter.ensure_supports(T::PRECISION)?;
        let layout = Layout::of(model, T::PRECISION);
        let batch = Batch::default();
        let constants = model.media.constants::<T>();
        let [w, u, v] = constants.free_space_gain;
        let models = vec![model.clone()];
        Ok(Self {
            current: device.banded_buffer("the fields", capacity.shots * layout.bytes())?,
            constants: device.uniform(&[w, u, v, constants.aspect])?,
            tables: Tables::new::<T>(&device, models, &layout, overrides.media_storage)?,
            tiled: None,
            antennas: BatchAntennas::upload::<T>(&device, &batch, 0, 0, 0)?,
            grid: device.uniform(&[<DeviceGrid as bytemuck::Zeroable>::zeroed()])?,
            bands: Vec::new(),
            batch,
            is_at_rest: true,
            device,
            model: model.clone(),
            layout,
            capacity,
            overrides,
            integrity: Integrity::default(),
            precision: PhantomData,
        })
    }

    fn specialisation(&self) -> Specialisation {
        Specialisation {
            layout: self.layout,
            storage: self.tables.storage,
            has_many_models: self.tables.models.len() > 1,
        }
    }

    fn device_grid(&self) -> DeviceGrid {
        let layout = &self.layout;
        let runs = |values: usize| (values / 4) as i32;
        DeviceGrid {
            pml: layout.margins.map(|pml| [pml.low as i32, pml.high as i32]),
            columns: layout.cells[0] as i32,
            pitch: layout.pitch as i32,
            rows: layout.cells[1] as i32,
            row_runs: runs(layout.row_len()),
            memory_u_runs: runs(layout.memory_u_len()),
            shot_runs: runs(layout.len()),
            samples: self.model.samples as i32,
            channels: self.capacity.channels as i32,
            model_len: self.tables.model_len as i32,
            stretches: self.tables.updates_len as i32,
            row_antennas: self.antennas.rows_start as i32,
            antennas: self.antennas.antennas_start as i32,
            scales: self.antennas.scales_start as i32,
            waves: self.antennas.waves_start as i32,
        }
    }

    /// The uniform that describes the batch, its state, and the bands that divide the state.
    pub fn state(&self) -> Result<(&Buffer, &Buffer, &[Band])> {
        self.integrity.ensure_whole()?;
        Ok((&self.grid, &self.current, &self.bands))
    }

    fn download(&self, shot: usize) -> Result<Vec<T>> {
        self.integrity.ensure_whole()?;
        let len = self.layout.len();
        self.device
            .read(&self.current, shot * len..(shot + 1) * len)
    }

    /// Notes that the state has changed without a tiled kernel keeping track of its zeros.
    fn forget_zeros(&mut self) {
        self.is_at_rest = false;
        if let Some(tiled) = &mut self.tiled {
            tiled.forget_zeros();
        }
    }

    fn replace_batch(&mut self, batch: Batch) -> Result<()> {
        let device = &*self.device;
        let layout = &self.layout;
        let rows = layout.cells[1];
        // If a step below fails, the empty list tells `load` that no batch has started.
        self.bands.clear();
        if !batch.has_models(&self.tables.models) {
            let storage = self.overrides.media_storage;
            self.tables = Tables::new::<T>(device, batch.models(), layout, storage)?;
        }
        let bytes = batch.len() * layout.bytes();
        device.clear(&self.current, 0..bytes)?;
        for (number, shot) in batch.shots.iter().enumerate() {
            for (index, value) in shot.initial_values(layout) {
                let first = number * layout.len() + index;
                device.write(&self.current, first, &[T::nearest(value)])?;
            }
        }
        if let Some(tiled) = &mut self.tiled {
            tiled.restart(device, bytes)?;
        }
        let (samples, channels) = (self.model.samples, self.capacity.channels);
        self.antennas = BatchAntennas::upload::<T>(device, &batch, rows, samples, channels)?;
        device.write(&self.grid, 0, &[self.device_grid()])?;
        let row_start = |row| layout.row_start(row) * size_of::<T>();
        self.bands = device.bands(T::PRECISION, batch.len(), rows, row_start)?;
        self.batch = batch;
        self.is_at_rest = true;
        Ok(())
    }

    fn replace_state(&mut self, shot: usize, state: &Values) -> Result<()> {
        let first = shot * self.layout.len();
        let values = state.as_slice::<T>();
        self.device.write(&self.current, first, values)?;
        // A tile that is skipped keeps what the second state held, so that needs the values too.
        if let Some(tiled) = &self.tiled {
            self.device.write(&tiled.next, first, values)?;
        }
        self.forget_zeros();
        Ok(())
    }

    /// Takes steps with a kernel that has been prepared, in passes of `depth` steps.
    fn take_steps(
        &mut self,
        kernel: Kernel,
        steps: Range<usize>,
        depth: usize,
        timing: Timing,
    ) -> Result<Work> {
        if is_in_place(kernel) {
            self.forget_zeros();
            return self.advance_in_place(kernel, steps, timing);
        }
        let job = TiledJob {
            device: &self.device,
            specialisation: self.specialisation(),
            batch: &self.batch,
            bands: &self.bands,
            uniforms: [&self.grid, &self.constants].map(Buffer::as_entire_buffer_binding),
            lookups: lookups(&self.tables, &self.antennas),
        };
        let tiled = self.tiled.as_mut().expect("it has been prepared");
        tiled.advance(&job, &mut self.current, steps, depth, timing)
    }

    /// The launches of one pass of `naive` or `shared`, one for each band.
    fn in_place_launches(&self, entry: &'static str) -> Result<Vec<Launch>> {
        let program = self.specialisation().in_place_program();
        let function = self.device.function(&program, entry)?;
        let uniforms = [&self.grid, &self.constants].map(Buffer::as_entire_buffer_binding);
        let lookups = lookups(&self.tables, &self.antennas);
        let launch = |band: &Band| {
            // These kernels never read `previous`, so any buffer will do for it.
            let states = [band.of(&self.current), lookups[0].clone()];
            let buffers = [&uniforms[..], &states, &lookups].concat();
            Ok(Launch {
                function: function.clone(),
                buffers: self.device.bind(IN_PLACE_BINDINGS, &buffers)?,
                workgroups: band.workgroups(self.layout.pitch),
                cost: band.cost(),
            })
        };
        self.bands.iter().map(launch).collect()
    }

    fn advance_in_place(
        &self,
        kernel: Kernel,
        steps: Range<usize>,
        timing: Timing,
    ) -> Result<Work> {
        let [h, e] = in_place_entries(kernel).map(|entry| self.in_place_launches(entry));
        let passes = [h?, e?];
        let mut launcher = Launcher::new(&self.device, timing)?;
        for step in steps {
            for launches in &passes {
                for (launch, band) in launches.iter().zip(&self.bands) {
                    let arguments = StepArguments {
                        band: DeviceBand::new(band),
                        step: step as i32,
                        ..StepArguments::default()
                    };
                    // SAFETY: `grid` describes the bound buffers. The kernel tests each place
                    // against its band, and the step lies within the time window.
                    unsafe { launcher.launch(launch, &arguments) }?;
                }
                launcher.end_pass()?;
            }
        }
        let layout = &self.layout;
        let cells = (self.batch.len() * layout.cells[0] * layout.cells[1]) as f64;
        let media_bytes = self.tables.storage.bytes_per_cell(layout) as f64;
        let passes = kernel.passes().iter().cycle();
        let samples = passes.map(|pass| pass.sample(layout, media_bytes, cells, 1));
        Ok(timed_work(samples, &launcher.finish()?, timing))
    }
}

/// The buffers that every wave kernel binds after the states.
fn lookups<'a>(tables: &'a Tables, antennas: &'a BatchAntennas) -> [BufferBinding<'a>; 4] {
    let BatchAntennas { lists, signals, .. } = antennas;
    [&tables.ids, &tables.coefficients, lists, signals].map(Buffer::as_entire_buffer_binding)
}

impl<T: Real> WaveEngine for WgpuWave<T> {
    fn refusal(&self, kernel: Kernel) -> Option<String> {
        let reason = "it needs CUDA, because wgpu cannot make workgroups wait for one another";
        (kernel == Kernel::Resident).then(|| reason.to_owned())
    }

    fn fastest_kernel(&self) -> Kernel {
        Kernel::Blocked
    }

    fn start(&mut self, batch: Batch) -> Result<()> {
        assert!(
            batch.len() <= self.capacity.shots,
            "more shots than the engine has room for"
        );
        let outcome = self.replace_batch(batch);
        self.integrity.after_replacing(outcome)
    }

    fn prepare(&mut self, kernel: Kernel) -> Result<usize> {
        let specialisation = self.specialisation();
        if is_in_place(kernel) {
            let program = specialisation.in_place_program();
            for entry in in_place_entries(kernel) {
                self.device.function(&program, entry)?;
            }
            return Ok(1);
        }
        for path in TilePath::ALL {
            let program = specialisation.tiled_program(path);
            self.device.function(&program, "tiled")?;
        }
        if self.tiled.is_none() {
            let bytes = self.capacity.shots * self.layout.bytes();
            self.tiled = Some(TiledKernels::new(&self.device, bytes, self.is_at_rest)?);
        }
        let depth = self.overrides.blocked_depth.unwrap_or(BLOCKED_DEPTH);
        Ok(match kernel {
            Kernel::Fused => 1,
            _ => depth.min(DEEPEST_PASS),
        })
    }

    fn advance(&mut self, kernel: Kernel, steps: Range<usize>, timing: Timing) -> Result<Work> {
        assert!(
            steps.end <= self.model.samples,
            "steps beyond the time window"
        );
        if steps.is_empty() {
            return Ok(Work::default());
        }
        self.integrity.ensure_whole()?;
        let depth = self.prepare(kernel)?;
        let outcome = self.take_steps(kernel, steps, depth, timing);
        self.integrity.after_changing(outcome)
    }

    fn records(&self, steps: Range<usize>) -> Result<Vec<ShotRecord>> {
        self.integrity.ensure_whole()?;
        self.antennas.records::<T>(&self.device, steps)
    }

    fn save(&self, shot: usize) -> Result<Values> {
        Ok(T::into_values(self.download(shot)?))
    }

    fn load(&mut self, shot: usize, state: &Values) -> Result<()> {
        // A state does not make up for a batch that failed to start, nor for the other shots.
        if self.bands.is_empty() || self.batch.len() > 1 {
            self.integrity.ensure_whole()?;
        }
        let outcome = self.replace_state(shot, state);
        self.integrity.after_replacing(outcome)
    }

    fn fields(&self, shot: usize) -> Result<[Values; 3]> {
        Ok(self.layout.fields(&self.download(shot)?))
    }

    fn view(&self, field: Field, viewport: Viewport) -> Result<Vec<f32>> {
        self.integrity.ensure_whole()?;
        let buffers = [&self.grid, &self.current];
        view::<T>(&self.device, buffers, &self.bands, field, viewport)
    }
}

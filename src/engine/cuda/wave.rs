//! The GPU's wave engine. It keeps a batch's state, and hands it to the kernel that is asked for.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use cudarc::driver::{CudaSlice, DevicePtr};

use super::antennas::BatchAntennas;
use super::arguments::{
    DeviceFrames, DeviceGrid, DeviceReal, GatherArguments, InPlaceArguments, ViewArguments,
};
use super::device::Gpu;
use super::function::{Address, Function};
use super::plan::{
    IN_PLACE_THREADS, Specialisation, Strategy, in_place_blocks, in_place_functions,
};
use super::resident::{self, MOST_STEPS, ResidentKernel, TIMED_STEPS};
use super::tables::Tables;
use super::tiled::{TiledBuffers, TiledJob, TiledKernel};
use super::timer::PassTimer;
use super::traces::BatchTraces;
use crate::base::error::{Error, Result};
use crate::base::precision::{Values, ValuesMut};
use crate::engine::batch::{Batch, BatchCapacity};
use crate::engine::blocked_cost::blocked_cycles_per_step;
use crate::engine::kernel::{Kernel, Pass};
use crate::engine::layout::Layout;
use crate::engine::overrides::Overrides;
use crate::engine::partition::Partition;
#[cfg(feature = "window")]
use crate::engine::profile::Resources;
use crate::engine::profile::{Timing, Work};
use crate::engine::viewport::Viewport;
use crate::engine::wave::WaveEngine;
use crate::grid::Field;
use crate::model::{Model, ShotRecord};

/// The threads across and up in a block of kernels/view.cu, each of which gives one pixel.
const VIEW_THREADS: [usize; 2] = [32, 8];
/// The threads in a block of kernels/traces.cu, each of which moves one sample.
const GATHER_THREADS: [usize; 2] = [256, 1];

/// A batch of shots and the coefficients of their models, in the GPU's memory.
pub(super) struct CudaWave<T> {
    gpu: Arc<Gpu>,
    /// The model that the engine was made for. A batch's models differ only in their ground.
    model: Arc<Model>,
    layout: Layout,
    capacity: BatchCapacity,
    overrides: Overrides,
    /// Whether it is one of the two waves of a gradient.
    has_frames: bool,
    /// The multiprocessors that the launches are planned for.
    multiprocessors: usize,
    /// How `resident` divides a shot, or else why it cannot.
    partition: std::result::Result<Partition, String>,
    tables: Tables<T>,
    /// The state of every shot.
    current: CudaSlice<T>,
    /// It is allocated when a tiled kernel is first prepared.
    tiled_buffers: Option<TiledBuffers<T>>,
    traces: BatchTraces<T>,
    batch: Batch,
    /// Whether the batch is still as it started.
    is_at_rest: bool,
    /// The place of each shot's model in the tables.
    shot_models: CudaSlice<i32>,
    antennas: BatchAntennas<T>,
    kernels: HashMap<Kernel, LoadedKernel<T>>,
}

/// A kernel that has been compiled and loaded onto the GPU. There is a variant for each
/// [`Strategy`].
enum LoadedKernel<T> {
    /// The functions of the H pass and the E pass.
    InPlace([Function<InPlaceArguments<T>>; 2]),
    Tiled(TiledKernel<T>),
    Resident(Box<ResidentKernel<T>>),
}

impl<T: DeviceReal> CudaWave<T> {
    pub fn new(
        gpu: Arc<Gpu>,
        model: &Arc<Model>,
        capacity: BatchCapacity,
        overrides: Overrides,
    ) -> Result<Self> {
        let layout = Layout::of(model, T::PRECISION);
        let batch = Batch::default();
        let wanted = overrides.multiprocessors.unwrap_or(usize::MAX);
        let multiprocessors = gpu.multiprocessors.min(wanted);
        Ok(Self {
            partition: resident::partition(&gpu, multiprocessors, model, &layout, capacity.shots)?,
            tables: Tables::new(&gpu, vec![model.clone()], &layout, overrides.media_storage)?,
            current: gpu.stream.alloc_zeros(capacity.shots * layout.len())?,
            tiled_buffers: None,
            traces: BatchTraces::new(&gpu, capacity, model.samples)?,
            shot_models: gpu.upload(&[])?,
            antennas: BatchAntennas::upload(&gpu, &batch, layout.cells[1])?,
            batch,
            is_at_rest: true,
            kernels: HashMap::new(),
            gpu,
            model: model.clone(),
            layout,
            capacity,
            overrides,
            has_frames: false,
            multiprocessors,
        })
    }

    /// The same engine, as one of the two waves of a gradient.
    pub fn with_frames(self) -> Self {
        Self {
            has_frames: true,
            ..self
        }
    }

    /// The state of every shot, and the number of shots.
    pub fn states(&self) -> (Address<T>, usize) {
        (Address::of(&self.current), self.batch.len())
    }

    /// Takes these steps with `resident`. `frames` gives the frames that each pass meets.
    pub fn advance_with_frames(
        &mut self,
        steps: Range<usize>,
        frames: impl Fn(&Range<usize>) -> DeviceFrames<T>,
    ) -> Result<()> {
        assert!(
            self.has_frames && steps.end <= self.model.samples,
            "frames that the engine was not made for"
        );
        self.prepare(Kernel::Resident)?;
        self.forget_zeros();
        let grid = self.grid();
        let shots = self.batch.len();
        let Some(LoadedKernel::Resident(resident)) = self.kernels.get_mut(&Kernel::Resident) else {
            unreachable!("it has been prepared");
        };
        for first in steps.clone().step_by(MOST_STEPS) {
            let pass = first..(first + MOST_STEPS).min(steps.end);
            let met = || frames(&pass);
            resident.launch(&self.gpu, grid, &mut self.current, shots, &pass, met)?;
        }
        Ok(self.gpu.stream.synchronize()?)
    }

    pub fn specialisation(&self) -> Specialisation {
        Specialisation {
            layout: self.layout,
            storage: self.tables.storage,
            media: self.tables.most_media,
            has_many_models: self.tables.models.len() > 1,
            has_frames: self.has_frames,
        }
    }

    /// The first argument of every wave kernel. It is valid until the next batch starts.
    pub fn grid(&self) -> DeviceGrid<T> {
        let stream = &self.gpu.stream;
        let layout = &self.layout;
        DeviceGrid {
            ids: self.tables.ids.device_ptr(stream).0,
            updates: self.tables.updates.device_ptr(stream).0,
            stretch: [0, 1].map(|axis| self.tables.stretch[axis].device_ptr(stream).0),
            shot_models: self.shot_models.device_ptr(stream).0,
            antennas: self.antennas.cells.device_ptr(stream).0,
            row_antennas: self.antennas.row_starts.device_ptr(stream).0,
            waves: self.antennas.waveforms.device_ptr(stream).0,
            traces: self.traces.samples.device_ptr(stream).0,
            shot_len: layout.len() as i64,
            updates_len: self.tables.updates_per_model() as i64,
            columns: layout.cells[0] as i32,
            pitch: layout.pitch as i32,
            rows: layout.cells[1] as i32,
            row_len: layout.row_len() as i32,
            memory_u_len: layout.memory_u_len() as i32,
            pml: layout
                .margins
                .map(|margin| [margin.low as i32, margin.high as i32]),
            samples: self.model.samples as i32,
            channels: self.capacity.channels as i32,
            constants: self.model.media.constants(),
        }
    }

    /// Where one shot's state lies in the state of the batch.
    fn shot_range(&self, shot: usize) -> Range<usize> {
        shot * self.layout.len()..(shot + 1) * self.layout.len()
    }

    fn download(&self, shot: usize) -> Result<Vec<T>> {
        Ok(self
            .gpu
            .stream
            .clone_dtoh(&self.current.slice(self.shot_range(shot)))?)
    }

    /// Compiles and loads a kernel.
    fn load_kernel(&self, kernel: Kernel) -> Result<LoadedKernel<T>> {
        let gpu = &self.gpu;
        let specialisation = self.specialisation();
        Ok(match Strategy::of(kernel) {
            Strategy::InPlace => {
                let program = specialisation.in_place_program();
                let [h, e] = in_place_functions(kernel)
                    .map(|name| Function::load(gpu, &program, name, IN_PLACE_THREADS));
                LoadedKernel::InPlace([h?, e?])
            }
            Strategy::Tiled => {
                let (program, depth) = if kernel == Kernel::Fused {
                    (specialisation.fused_program(), 1)
                } else {
                    let depth = specialisation
                        .blocked_depth(self.capacity.shots, self.overrides.blocked_depth);
                    (specialisation.blocked_program(depth), depth)
                };
                let loaded = TiledKernel::load(gpu, &program, depth, self.multiprocessors)?;
                LoadedKernel::Tiled(loaded)
            }
            Strategy::Resident => {
                let mut partition = self.partition.clone().map_err(Error::Request)?;
                if let Some(threads) = self.overrides.resident_threads {
                    partition.thread_limit = partition.thread_limit.max(threads);
                }
                let loaded = ResidentKernel::load(gpu, &specialisation, &partition)?;
                LoadedKernel::Resident(Box::new(loaded))
            }
        })
    }

    /// Notes that the state has changed without a tiled kernel keeping track of its zeros.
    fn forget_zeros(&mut self) {
        self.is_at_rest = false;
        if let Some(buffers) = &mut self.tiled_buffers {
            buffers.forget_zeros();
        }
    }
}

impl<T: DeviceReal> WaveEngine for CudaWave<T> {
    fn refusal(&self, kernel: Kernel) -> Option<String> {
        let reason = self.partition.as_ref().err();
        reason.filter(|_| kernel == Kernel::Resident).cloned()
    }

    fn fastest_kernel(&self) -> Kernel {
        let steps = self.model.samples;
        let blocked = blocked_cycles_per_step(
            &self.layout,
            self.tables.storage,
            self.capacity.shots,
            steps,
            self.multiprocessors,
        );
        match &self.partition {
            Ok(partition) if partition.cycles_per_step < blocked => Kernel::Resident,
            _ => Kernel::Blocked,
        }
    }

    fn start(&mut self, batch: Batch) -> Result<()> {
        assert!(
            batch.len() <= self.capacity.shots,
            "more shots than the engine has room for"
        );
        let gpu = &self.gpu;
        if !batch.has_models(&self.tables.models) {
            let storage = self.overrides.media_storage;
            let tables = Tables::new(gpu, batch.models(), &self.layout, storage)?;
            // The new tables may need other programs. The GPU keeps those that it has compiled.
            if !tables.has_format_of(&self.tables) {
                self.kernels.clear();
            }
            self.tables = tables;
        }
        gpu.stream.memset_zeros(&mut self.current)?;
        self.traces.restart(gpu, batch.len())?;
        for (number, shot) in batch.shots.iter().enumerate() {
            for (index, value) in shot.initial_values(&self.layout) {
                let at = number * self.layout.len() + index;
                let mut element = self.current.slice_mut(at..at + 1);
                gpu.stream.memcpy_htod(&[T::nearest(value)], &mut element)?;
            }
        }
        if let Some(buffers) = &mut self.tiled_buffers {
            buffers.restart(gpu)?;
        }
        for loaded in self.kernels.values_mut() {
            if let LoadedKernel::Tiled(tiled) = loaded {
                tiled.forget_tiles();
            }
        }
        let shot_models = Vec::from_iter(batch.shots.iter().map(|shot| shot.model as i32));
        self.shot_models = gpu.upload(&shot_models)?;
        self.antennas = BatchAntennas::upload(gpu, &batch, self.layout.cells[1])?;
        self.batch = batch;
        self.is_at_rest = true;
        Ok(())
    }

    fn prepare(&mut self, kernel: Kernel) -> Result<usize> {
        if !self.kernels.contains_key(&kernel) {
            let loaded = self.load_kernel(kernel)?;
            self.kernels.insert(kernel, loaded);
        }
        if Strategy::of(kernel) == Strategy::Tiled && self.tiled_buffers.is_none() {
            let buffers = TiledBuffers::new(&self.gpu, self.current.len(), self.is_at_rest)?;
            self.tiled_buffers = Some(buffers);
        }
        Ok(match &self.kernels[&kernel] {
            LoadedKernel::InPlace(_) => 1,
            LoadedKernel::Tiled(tiled) => tiled.depth,
            LoadedKernel::Resident(_) => TIMED_STEPS.min(self.model.samples),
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
        let mut depth = self.prepare(kernel)?;
        if kernel == Kernel::Resident && timing == Timing::Off {
            depth = MOST_STEPS;
        }
        if Strategy::of(kernel) != Strategy::Tiled {
            self.forget_zeros();
        }
        let firsts = steps.clone().step_by(depth);
        let passes = Vec::from_iter(firsts.map(|first| first..(first + depth).min(steps.end)));
        let grid = self.grid();
        let gpu = &*self.gpu;
        let layout = &self.layout;
        let shots = self.batch.len();
        let all_cells = (shots * layout.cells[0] * layout.cells[1]) as f64;
        let media_bytes = self.tables.storage.bytes_per_cell(layout) as f64;
        let whole_pass = |cells, steps: &Range<usize>| {
            Pass::Whole.sample(layout, media_bytes, cells, steps.len())
        };

        match self.kernels.get_mut(&kernel).expect("it has been prepared") {
            LoadedKernel::InPlace(functions) => {
                let blocks = in_place_blocks(layout, shots);
                let mut timer = PassTimer::start(gpu, timing)?;
                let mut samples = Vec::new();
                for step in steps {
                    let arguments = InPlaceArguments {
                        grid,
                        states: Address::of(&self.current),
                        step: step as i32,
                    };
                    for (pass, function) in kernel.passes().iter().zip(&*functions) {
                        // SAFETY: `grid` describes live buffers of this engine. The kernel tests
                        // each place against the grid, and the step lies within the time window.
                        unsafe { function.launch(gpu, blocks, &arguments) }?;
                        timer.mark()?;
                        samples.push(pass.sample(layout, media_bytes, all_cells, 1));
                    }
                }
                timer.finish(samples)
            }
            LoadedKernel::Tiled(tiled) => {
                let job = TiledJob {
                    gpu,
                    model: &self.model,
                    layout,
                    batch: &self.batch,
                    grid,
                };
                let buffers = self.tiled_buffers.as_mut().expect("it has been prepared");
                tiled.advance(
                    &job,
                    &mut self.current,
                    buffers,
                    &passes,
                    timing,
                    whole_pass,
                )
            }
            LoadedKernel::Resident(resident) => {
                let mut timer = PassTimer::start(gpu, timing)?;
                for steps in &passes {
                    let states = &mut self.current;
                    resident.launch(gpu, grid, states, shots, steps, DeviceFrames::none)?;
                    timer.mark()?;
                }
                timer.finish(passes.iter().map(|steps| whole_pass(all_cells, steps)))
            }
        }
    }

    fn records(&self, steps: Range<usize>) -> Result<Vec<ShotRecord>> {
        self.traces.download(&self.gpu, steps)
    }

    fn expect_records(&mut self) {
        self.traces.prepare_download();
    }

    fn copy_traces(&self, field: Field, steps: usize, mut traces: ValuesMut) -> Result<()> {
        let traces = traces.as_slice::<T>();
        let len = self.batch.len() * self.capacity.channels * steps;
        assert!(
            steps <= self.model.samples && traces.len() == len,
            "not the traces of the whole batch"
        );
        let program = self.specialisation().traces_program();
        let function = Function::load(&self.gpu, &program, "gather_traces", GATHER_THREADS)?;
        let gathered = self.gpu.stream.alloc_zeros::<T>(len)?;
        let arguments = GatherArguments {
            grid: self.grid(),
            traces: Address::of(&gathered),
            field: field as i32,
            steps: steps as i32,
            len: len as i64,
        };
        let blocks = [len.div_ceil(GATHER_THREADS[0]), 1];
        // SAFETY: the kernel writes `len` values, and reads one sample of the batch for each.
        unsafe { function.launch(&self.gpu, blocks, &arguments) }?;
        Ok(self.gpu.stream.memcpy_dtoh(&gathered, traces)?)
    }

    fn save(&self, shot: usize) -> Result<Values> {
        Ok(T::into_values(self.download(shot)?))
    }

    fn load(&mut self, shot: usize, state: &Values) -> Result<()> {
        let range = self.shot_range(shot);
        let stream = &self.gpu.stream;
        stream.memcpy_htod(
            state.as_slice::<T>(),
            &mut self.current.slice_mut(range.clone()),
        )?;
        // A tile that is skipped keeps what the second state held, so that needs the values too.
        if let Some(buffers) = &mut self.tiled_buffers {
            let loaded = self.current.slice(range.clone());
            stream.memcpy_dtod(&loaded, &mut buffers.next.slice_mut(range))?;
        }
        self.forget_zeros();
        Ok(())
    }

    fn fields(&self, shot: usize) -> Result<[Values; 3]> {
        Ok(self.layout.fields(&self.download(shot)?))
    }

    fn view(&self, field: Field, viewport: Viewport) -> Result<Vec<f32>> {
        let program = self.specialisation().view_program();
        let function = Function::load(&self.gpu, &program, "view", VIEW_THREADS)?;
        let pixels = viewport.pixels;
        let peaks = self.gpu.stream.alloc_zeros::<f32>(pixels[0] * pixels[1])?;
        let blocks = [0, 1].map(|axis| pixels[axis].div_ceil(VIEW_THREADS[axis]));
        let arguments = ViewArguments {
            grid: self.grid(),
            state: Address::of(&self.current),
            pixels: Address::of(&peaks),
            field: field as i32,
            viewport: viewport.into(),
        };
        // SAFETY: the kernel clips each block of cells to the grid, and writes one value for each
        // pixel.
        unsafe { function.launch(&self.gpu, blocks, &arguments) }?;
        Ok(self.gpu.stream.clone_dtoh(&peaks)?)
    }

    #[cfg(feature = "window")]
    fn resources(&mut self, kernel: Kernel) -> Result<Vec<Resources>> {
        self.prepare(kernel)?;
        let gpu = &self.gpu;
        let whole = Pass::Whole.name();
        Ok(match &self.kernels[&kernel] {
            LoadedKernel::InPlace([h, e]) => vec![
                h.resources(gpu, Pass::H.name())?,
                e.resources(gpu, Pass::E.name())?,
            ],
            LoadedKernel::Tiled(tiled) => vec![tiled.function.resources(gpu, whole)?],
            LoadedKernel::Resident(resident) => vec![resident.function.resources(gpu, whole)?],
        })
    }
}

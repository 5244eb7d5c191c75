//! Times the textbook diffusion step and the simulator's diffusion kernels, in f64, or in f32 on a
//! device that has no f64.
//!
//! Each is rated by its effective memory throughput T_eff, which counts three arrays for a step:
//! the field C and the diffusivity D read, and the next field written. T_peak is that rate for a
//! step that moves the same arrays but has no stencil, so it is the most that memory allows.

use rayon::prelude::*;
use serde_json::{Value, json};

use super::cancellation::Cancellation;
use super::checks::{CheckedProfile, check_values, checked_profiles};
use super::ground::ground_scene;
use super::harness::{
    self, BenchDevice, Timed, device_noise, ensure_room, host_noise, rates, time_runs, type_name,
    widest_precision,
};
use super::report::Report;
use crate::base::error::Result;
use crate::base::noise::noise;
use crate::base::precision::{Precision, Real};
use crate::engine::cpu::Cpu;
use crate::engine::cuda::program::{Program, kernel_file};
use crate::engine::cuda::{Gpu, launch};
use crate::engine::profile::Statistics;
use crate::engine::wgpu::{ArrayKernel, ArraySet, WgpuDevice};
use crate::engine::{Backend, Device, Kernel};
use crate::model::PreparedScene;
use crate::scene::Scene;
use crate::simulation::{Context, DiffusionSimulation, Options};

const REPEATS: usize = 20;
/// The time step of the plain steps. With cells of size 1, it is stable for any D below 2.
const TIME_STEP: f64 = 0.1;
/// The arrays that a plain step moves.
const ARRAYS: usize = 3;
/// The arrays that the host holds while it compares the simulator's kernels: their start, two
/// results, and a run on the CPU.
const ARRAYS_TO_COMPARE: usize = 6;
/// The threads along each side of a block, on a GPU.
const BLOCK_SIDE: usize = 16;

const FIELD_SEED: u32 = 0;
const DIFFUSIVITY_SEED: u32 = 1;
const NEXT_FIELD_SEED: u32 = 2;

/// What makes the benchmarks' ground a diffusion scene. Its top edge is held at a fixed value.
const DIFFUSION_KEYS: &str = "diffusion = { duration = 1e5, intervals = 1000, edges.top = 1 }";

const COLUMNS: [(&str, &str); 7] = [
    ("step", "step"),
    ("median_ms", "ms a step"),
    ("deviation_ms", "± ms"),
    ("t_eff_gb_per_s", "T_eff GB/s"),
    ("percent_of_peak", "% of T_peak"),
    ("gcells_per_s", "Gcell/s"),
    ("times_plain", "× plain"),
];

/// The two steps that the simulator's kernels are compared with.
#[derive(Clone, Copy)]
enum PlainStep {
    /// C + dt D on every cell, which gives T_peak.
    Peak,
    /// C + dt D ∇²C on all cells but those at the edge.
    Textbook,
}

impl PlainStep {
    /// The name of its kernel on a GPU.
    fn kernel_name(self) -> &'static str {
        match self {
            Self::Peak => "peak",
            Self::Textbook => "plain",
        }
    }

    /// Whether it updates this row or column of a grid of `size` cells a side.
    fn updates(self, position: usize, size: usize) -> bool {
        match self {
            Self::Peak => true,
            Self::Textbook => (1..size - 1).contains(&position),
        }
    }

    /// Checks what the step wrote, and passes on the seconds of each of its repeats.
    fn check<T: Real>(self, timed: Timed<T>, size: usize) -> Result<Vec<f64>> {
        let tolerance = match T::PRECISION {
            Precision::Single => 1e-6,
            Precision::Double => 1e-14,
        };
        let expected = |index| self.expected(index, size);
        check_values("the plain step", &timed.output, tolerance, expected)?;
        Ok(timed.seconds)
    }

    /// What the next field should hold at this index after the step.
    fn expected(self, index: usize, size: usize) -> f64 {
        if !self.updates(index % size, size) || !self.updates(index / size, size) {
            return f64::from(noise(index, NEXT_FIELD_SEED));
        }
        let field = |index| f64::from(noise(index, FIELD_SEED));
        let diffusivity = f64::from(noise(index, DIFFUSIVITY_SEED));
        match self {
            Self::Peak => field(index) + TIME_STEP * diffusivity,
            Self::Textbook => {
                let neighbours = [index - 1, index + 1, index - size, index + size].map(field);
                textbook_update(field(index), neighbours, diffusivity)
            }
        }
    }
}

pub(super) fn program() -> Program {
    let file = kernel_file!("bench/plain_diffusion.cu");
    harness::program("plain diffusion", file, Precision::Double)
}

/// C + dt D ∇²C for one cell, with the five-point Laplacian.
#[inline(always)]
fn textbook_update(value: f64, neighbours: [f64; 4], diffusivity: f64) -> f64 {
    let [west, east, south, north] = neighbours;
    let laplacian = (west + east) + (south + north) - 4.0 * value;
    value + TIME_STEP * diffusivity * laplacian
}

fn peak_row(next: &mut [f64], row: &[f64], diffusivity: &[f64]) {
    for ((next, value), diffusivity) in next.iter_mut().zip(row).zip(diffusivity) {
        *next = value + TIME_STEP * diffusivity;
    }
}

/// Updates all but the ends of one row. `three_rows` is the field on the row to the south, on the
/// row itself, and on the row to the north.
fn textbook_row(next: &mut [f64], three_rows: &[f64], diffusivity: &[f64]) {
    let size = next.len();
    let south = &three_rows[1..size];
    let row = &three_rows[size..2 * size];
    let north = &three_rows[2 * size + 1..];
    let stencils = row.windows(3).zip(south.iter().zip(north));
    let cells = next[1..].iter_mut().zip(&diffusivity[1..]);
    for ((next, diffusivity), (across, (south, north))) in cells.zip(stencils) {
        let neighbours = [across[0], across[2], *south, *north];
        *next = textbook_update(across[1], neighbours, *diffusivity);
    }
}

fn time_on_cpu(
    cpu: &Cpu,
    size: usize,
    step: PlainStep,
    cancellation: &Cancellation,
) -> Result<Timed<f64>> {
    let field = host_noise::<f64>(size * size, FIELD_SEED);
    let diffusivity = host_noise::<f64>(size * size, DIFFUSIVITY_SEED);
    let mut output = host_noise::<f64>(size * size, NEXT_FIELD_SEED);
    let update_row = |(row, next): (usize, &mut [f64])| {
        if !step.updates(row, size) {
            return;
        }
        let start = row * size;
        let diffusivity = &diffusivity[start..][..size];
        match step {
            PlainStep::Peak => peak_row(next, &field[start..][..size], diffusivity),
            PlainStep::Textbook => {
                textbook_row(next, &field[start - size..][..3 * size], diffusivity);
            }
        }
    };
    let seconds = time_runs(cpu, REPEATS, cancellation, || {
        output.par_chunks_mut(size).enumerate().for_each(update_row);
    })?;
    Ok(Timed { seconds, output })
}

fn time_on_gpu(gpu: &Gpu, size: usize, step: PlainStep) -> Result<Timed<f64>> {
    let program = program();
    let function = gpu.function(&program, step.kernel_name())?;
    let field = device_noise::<f64>(gpu, &program, size * size, FIELD_SEED)?;
    let diffusivity = device_noise::<f64>(gpu, &program, size * size, DIFFUSIVITY_SEED)?;
    let next = device_noise::<f64>(gpu, &program, size * size, NEXT_FIELD_SEED)?;
    let blocks = [size.div_ceil(BLOCK_SIDE); 2];
    let threads = [BLOCK_SIDE; 2];
    let side = size as i64;
    // SAFETY: these are the arguments of both kernels, and each array has side² values.
    let seconds = gpu.time(REPEATS, || unsafe {
        launch!(
            gpu,
            &function,
            blocks,
            threads,
            &next,
            &field,
            &diffusivity,
            &TIME_STEP,
            &side
        )
    })?;
    let output = gpu.stream.clone_dtoh(&next)?;
    Ok(Timed { seconds, output })
}

fn time_on_adapter<T: Real>(device: &WgpuDevice, size: usize, step: PlainStep) -> Result<Timed<T>> {
    let arrays = ArraySet::new(device, ARRAYS, size * size, size)?;
    let seeds = [NEXT_FIELD_SEED, FIELD_SEED, DIFFUSIVITY_SEED];
    for (array, seed) in seeds.into_iter().enumerate() {
        arrays.write(array, &host_noise::<T>(size * size, seed))?;
    }
    let kernel = ArrayKernel {
        name: step.kernel_name(),
        arrays: [0, 1, 2],
        scalar: TIME_STEP,
    };
    device.warm_up()?;
    let seconds = arrays.time(std::iter::repeat_n(kernel, 1 + REPEATS))?;
    let output = arrays.read(0)?;
    Ok(Timed { seconds, output })
}

/// Checks a plain step, and returns the seconds of each of its repeats.
fn time_plain_step(
    context: &Context,
    size: usize,
    step: PlainStep,
    cancellation: &Cancellation,
) -> Result<Vec<f64>> {
    cancellation.check()?;
    match BenchDevice::of(context)? {
        BenchDevice::Cpu(cpu) => step.check(time_on_cpu(cpu, size, step, cancellation)?, size),
        BenchDevice::Cuda(gpu) => step.check(time_on_gpu(gpu, size, step)?, size),
        BenchDevice::Wgpu(device) => match widest_precision(context) {
            Precision::Single => step.check(time_on_adapter::<f32>(device, size, step)?, size),
            Precision::Double => step.check(time_on_adapter::<f64>(device, size, step)?, size),
        },
    }
}

/// Checks and times each of the simulator's kernels.
fn time_simulator(
    context: &Context,
    scene: Scene,
    cancellation: &Cancellation,
) -> Result<Vec<CheckedProfile>> {
    let scene = PreparedScene::new(scene);
    let context = context
        .with_kernel(Kernel::Auto)
        .with_precision(widest_precision(context));
    checked_profiles(&context, REPEATS, cancellation, |context| {
        Ok(Box::new(DiffusionSimulation::new(context, &scene)?))
    })
}

/// What every row of the report is measured against.
struct Baseline {
    /// The cells of the grid.
    cells: f64,
    /// The memory traffic of a plain step.
    bytes_per_cell: f64,
    /// The cell updates per second of [`PlainStep::Peak`].
    peak_rate: f64,
    /// The cell updates per second of [`PlainStep::Textbook`].
    textbook_rate: f64,
}

impl Baseline {
    /// The row of a kernel whose passes take these `seconds` and do this many `steps` each.
    fn row(&self, name: &str, seconds: Statistics, steps: usize) -> Value {
        let steps = steps as f64;
        let rate = self.cells * steps / seconds.median;
        json!([
            name,
            1e3 * seconds.median / steps,
            1e3 * seconds.deviation / steps,
            self.bytes_per_cell * rate / 1e9,
            100.0 * rate / self.peak_rate,
            rate / 1e9,
            rate / self.textbook_rate,
        ])
    }
}

pub(super) fn report(
    context: &Context,
    size: usize,
    cancellation: &Cancellation,
) -> Result<Report> {
    let cells = size as f64 * size as f64;
    let precision = widest_precision(context);
    let array_bytes = precision.bytes() as f64 * cells;
    ensure_room(context, array_bytes, ARRAYS)?;
    let host = Context::new(&Options::default().device(Device::Cpu))?;
    ensure_room(&host, array_bytes, ARRAYS_TO_COMPARE)?;
    drop(host);
    let scene = ground_scene(size, DIFFUSION_KEYS)?;

    let peak_seconds = time_plain_step(context, size, PlainStep::Peak, cancellation)?;
    let textbook_seconds = time_plain_step(context, size, PlainStep::Textbook, cancellation)?;
    let baseline = Baseline {
        cells,
        bytes_per_cell: (ARRAYS * precision.bytes()) as f64,
        peak_rate: rates(cells, &peak_seconds).median,
        textbook_rate: rates(cells, &textbook_seconds).median,
    };

    let title = format!(
        "Diffusion on {size} × {size} cells, {}",
        type_name(precision)
    );
    let mut report =
        Report::new("diffusion", title, context, &COLUMNS).bars(&["step"], "t_eff_gb_per_s");
    report.parameters = json!({
        "size": size,
        "t_peak_gb_per_s": baseline.bytes_per_cell * baseline.peak_rate / 1e9,
    });
    report.push(baseline.row("T_peak: C + dt D", Statistics::of(peak_seconds), 1));
    report.push(baseline.row("plain", Statistics::of(textbook_seconds), 1));
    for CheckedProfile {
        kernel, profile, ..
    } in time_simulator(context, scene, cancellation)?
    {
        let seconds = profile.passes[0].seconds;
        report.push(baseline.row(&kernel.to_string(), seconds, profile.steps_per_pass));
    }
    report.notes = notes(context.backend().clock());
    Ok(report)
}

fn notes(clock: &str) -> Vec<String> {
    vec![
        format!("Each time is the median of {REPEATS} passes over the grid, timed by {clock}."),
        "T_eff counts three arrays of memory traffic for each step, however much a kernel really \
         moves."
            .to_owned(),
        "T_peak is that rate for a loop that only adds two arrays into a third.".to_owned(),
        "`plain` is the textbook step D ∇²C, which reads the diffusivity D from an array."
            .to_owned(),
        "The simulator's kernels solve ∇·(D ∇C) and read only one byte a cell for D, so they can \
         beat T_peak."
            .to_owned(),
    ]
}

//! McCalpin's STREAM benchmark of memory bandwidth: Copy, Scale, Add and Triad on arrays of f64,
//! or of f32 on a device that has no f64.

use rayon::prelude::*;
use serde_json::{Value, json};

use super::cancellation::Cancellation;
use super::checks::check_values;
use super::harness::{
    self, BenchDevice, device_noise, ensure_room, host_noise, milliseconds, rates, time_runs,
    type_name, widest_precision,
};
use super::report::Report;
use crate::base::error::Result;
use crate::base::noise::noise;
use crate::base::precision::{Precision, Real};
use crate::engine::Backend;
use crate::engine::cpu::Cpu;
use crate::engine::cuda::program::{Program, kernel_file};
use crate::engine::cuda::{Gpu, launch};
use crate::engine::profile::Statistics;
use crate::engine::wgpu::{ArrayKernel, ArraySet, WgpuDevice};
use crate::simulation::Context;

/// The threads of each block on CUDA, unless the user chooses.
pub(crate) const DEFAULT_BLOCK_THREADS: usize = 192;
/// A round does each operation once. The first round only warms up.
const ROUNDS: usize = 20;
/// The operations of all the rounds.
const TURNS: usize = ROUNDS * Operation::ALL.len();
const SCALAR: f64 = 3.0;

// The indices of STREAM's arrays a, b and c. Each index is also the seed of that array's noise.
const A: usize = 0;
const B: usize = 1;
const C: usize = 2;
const ARRAYS: [usize; 3] = [A, B, C];

/// One of STREAM's four loops.
#[derive(Clone, Copy)]
enum Operation {
    /// c = a
    Copy,
    /// b = SCALAR × c
    Scale,
    /// c = a + b
    Add,
    /// a = b + SCALAR × c
    Triad,
}

impl Operation {
    /// In the order in which a round does them.
    const ALL: [Self; 4] = [Self::Copy, Self::Scale, Self::Add, Self::Triad];

    /// The operation at this position in the series of all rounds, counted from 0.
    fn at_turn(turn: usize) -> Self {
        Self::ALL[turn % Self::ALL.len()]
    }

    /// Its name in the report, which is also the name of its kernel on a GPU.
    fn name(self) -> &'static str {
        match self {
            Self::Copy => "Copy",
            Self::Scale => "Scale",
            Self::Add => "Add",
            Self::Triad => "Triad",
        }
    }

    /// The array that it writes, and then its operands x and y. Copy and Scale do not read y.
    fn arrays(self) -> [usize; 3] {
        match self {
            Self::Copy | Self::Add => [C, A, B],
            Self::Scale => [B, C, A],
            Self::Triad => [A, B, C],
        }
    }

    /// How many arrays it reads or writes.
    fn arrays_moved(self) -> usize {
        match self {
            Self::Copy | Self::Scale => 2,
            Self::Add | Self::Triad => 3,
        }
    }

    #[inline(always)]
    fn apply(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Copy => x,
            Self::Scale => SCALAR * x,
            Self::Add => x + y,
            Self::Triad => x + SCALAR * y,
        }
    }

    /// Applies it to every element. Each operation is compiled into a loop of its own, so that an
    /// operand which it does not use is not read from memory.
    fn apply_to_all(self, to: &mut [f64], x: &[f64], y: &[f64]) {
        #[inline(always)]
        fn run_loop(operation: Operation, to: &mut [f64], x: &[f64], y: &[f64]) {
            for ((to, x), y) in to.iter_mut().zip(x).zip(y) {
                *to = operation.apply(*x, *y);
            }
        }
        match self {
            Self::Copy => run_loop(Self::Copy, to, x, y),
            Self::Scale => run_loop(Self::Scale, to, x, y),
            Self::Add => run_loop(Self::Add, to, x, y),
            Self::Triad => run_loop(Self::Triad, to, x, y),
        }
    }
}

/// The unit in which bandwidth is reported.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RateUnit {
    /// 10⁹ bytes a second.
    Gigabytes,
    /// 2³⁰ bytes a second.
    Gibibytes,
}

impl RateUnit {
    fn symbol(self) -> &'static str {
        match self {
            Self::Gigabytes => "GB/s",
            Self::Gibibytes => "GiB/s",
        }
    }

    fn bytes(self) -> f64 {
        match self {
            Self::Gigabytes => 1e9,
            Self::Gibibytes => f64::from(1 << 30),
        }
    }
}

pub(super) fn program() -> Program {
    harness::program("stream", kernel_file!("bench/stream.cu"), Precision::Double)
}

/// Checks one array after the last round.
///
/// The first round overwrites b and c, and every operation is linear. So each array ends as the
/// first contents of a times a factor, and running the rounds on a = 1 gives that factor.
fn check_array<T: Real>(array: usize, values: &[T]) -> Result<()> {
    let mut factors = [1.0; ARRAYS.len()];
    for operation in (0..TURNS).map(Operation::at_turn) {
        let [to, x, y] = operation.arrays();
        factors[to] = operation.apply(factors[x], factors[y]);
    }
    let tolerance = match T::PRECISION {
        Precision::Single => 1e-5,
        Precision::Double => 1e-13,
    };
    check_values("STREAM", values, tolerance, |index| {
        factors[array] * f64::from(noise(index, A as u32))
    })
}

/// Runs and checks all the rounds. Returns the seconds of each turn but the very first.
fn time_on_gpu(gpu: &Gpu, elements: usize, block_threads: usize) -> Result<Vec<f64>> {
    let program = program();
    let mut arrays = Vec::new();
    for array in ARRAYS {
        arrays.push(device_noise::<f64>(gpu, &program, elements, array as u32)?);
    }
    let mut functions = Vec::new();
    for operation in Operation::ALL {
        functions.push(gpu.function(&program, operation.name())?);
    }
    let blocks = [elements.div_ceil(block_threads), 1];
    let threads = [block_threads, 1];
    let count = elements as i64;

    let mut turn = 0;
    let seconds = gpu.time(TURNS - 1, || {
        let function = &functions[turn % functions.len()];
        let [to, x, y] = Operation::at_turn(turn)
            .arrays()
            .map(|array| &arrays[array]);
        turn += 1;
        // SAFETY: these are the arguments of every kernel in stream.cu. They touch only the first
        // `count` values of each array.
        unsafe { launch!(gpu, function, blocks, threads, to, x, y, &SCALAR, &count) }
    })?;
    for array in ARRAYS {
        check_array(array, &gpu.stream.clone_dtoh(&arrays[array])?)?;
    }
    Ok(seconds)
}

/// Runs and checks all the rounds. Returns the seconds of each turn but the very first.
fn time_on_adapter<T: Real>(device: &WgpuDevice, elements: usize) -> Result<Vec<f64>> {
    let arrays = ArraySet::new(device, ARRAYS.len(), elements, 0)?;
    for array in ARRAYS {
        arrays.write(array, &host_noise::<T>(elements, array as u32))?;
    }
    let kernel = |operation: Operation| ArrayKernel {
        name: operation.name(),
        arrays: operation.arrays(),
        scalar: SCALAR,
    };
    device.warm_up()?;
    let seconds = arrays.time((0..TURNS).map(Operation::at_turn).map(kernel))?;
    for array in ARRAYS {
        check_array(array, &arrays.read(array)?)?;
    }
    Ok(seconds)
}

/// Runs and checks all the rounds. Returns the seconds of each turn but the very first.
fn time_on_cpu(cpu: &Cpu, elements: usize, cancellation: &Cancellation) -> Result<Vec<f64>> {
    let mut arrays = ARRAYS.map(|array| host_noise::<f64>(elements, array as u32));
    let per_thread = elements.div_ceil(cpu.threads());

    let mut turn = 0;
    let seconds = time_runs(cpu, TURNS - 1, cancellation, || {
        let operation = Operation::at_turn(turn);
        turn += 1;
        let [to, x, y] = arrays
            .get_disjoint_mut(operation.arrays())
            .expect("an operation names three different arrays");
        to.par_chunks_mut(per_thread)
            .zip(x.par_chunks(per_thread))
            .zip(y.par_chunks(per_thread))
            .for_each(|((to, x), y)| operation.apply_to_all(to, x, y));
    })?;
    for array in ARRAYS {
        check_array(array, &arrays[array])?;
    }
    Ok(seconds)
}

pub(super) fn report(
    context: &Context,
    elements: usize,
    block_threads: usize,
    unit: RateUnit,
    cancellation: &Cancellation,
) -> Result<Report> {
    cancellation.check()?;
    let precision = widest_precision(context);
    let array_bytes = precision.bytes() * elements;
    ensure_room(context, array_bytes as f64, ARRAYS.len())?;
    let mut report = empty_report(context, elements, unit);
    let mut gpu_uuid = None;
    let seconds = match BenchDevice::of(context)? {
        BenchDevice::Cpu(cpu) => time_on_cpu(cpu, elements, cancellation)?,
        BenchDevice::Cuda(gpu) => {
            let uuid = gpu.uuid()?;
            report.device += &format!(", {uuid}");
            gpu_uuid = Some(uuid);
            time_on_gpu(gpu, elements, block_threads)?
        }
        BenchDevice::Wgpu(device) => match precision {
            Precision::Single => time_on_adapter::<f32>(device, elements)?,
            Precision::Double => time_on_adapter::<f64>(device, elements)?,
        },
    };
    cancellation.check()?;
    context.backend().warm_up()?;
    let copy_rates = context.backend().copy_rates(2 * array_bytes, ROUNDS - 1)?;
    let copy_rate = Statistics::of(copy_rates).greatest / unit.bytes();
    report.parameters = json!({
        "elements": elements,
        "block": block_threads,
        "unit": unit.symbol(),
        "uuid": gpu_uuid,
        "copy_rate": copy_rate,
    });

    // Taking whole rounds from the end leaves out what remains of the first round.
    let (_, rounds) = seconds.as_rchunks::<{ Operation::ALL.len() }>();
    for (index, operation) in Operation::ALL.into_iter().enumerate() {
        let own_seconds: Vec<f64> = rounds.iter().map(|round| round[index]).collect();
        let moved = operation.arrays_moved() as f64 * array_bytes as f64 / unit.bytes();
        report.push(row(operation, moved, &own_seconds, copy_rate));
    }
    report.notes = vec![
        format!(
            "Each loop ran {ROUNDS} times, timed by {}. The first time is left out.",
            context.backend().clock()
        ),
        format!(
            "The fastest memory copy of one array ran at {copy_rate:.1} {}.",
            unit.symbol()
        ),
    ];
    Ok(report)
}

fn empty_report(context: &Context, elements: usize, unit: RateUnit) -> Report {
    let best_heading = match unit {
        RateUnit::Gigabytes => "best GB/s",
        RateUnit::Gibibytes => "best GiB/s",
    };
    let columns = [
        ("function", "function"),
        ("max_rate", best_heading),
        ("min_rate", "worst"),
        ("avg_rate", "average"),
        ("avg_ms", "average ms"),
        ("min_ms", "least ms"),
        ("max_ms", "greatest ms"),
        ("percent_of_copy", "% of memory copy"),
    ];
    let kind = type_name(widest_precision(context));
    let title = format!("STREAM on {elements} {kind} elements an array");
    Report::new("stream", title, context, &columns).bars(&["function"], "max_rate")
}

/// An operation's row. `moved` is its memory traffic, in the same GB or GiB as `copy_rate`.
fn row(operation: Operation, moved: f64, seconds: &[f64], copy_rate: f64) -> Value {
    let time = milliseconds(seconds);
    let rate = rates(moved, seconds);
    json!([
        operation.name(),
        rate.greatest,
        rate.least,
        moved / time.mean * 1e3,
        time.mean,
        time.least,
        time.greatest,
        100.0 * rate.greatest / copy_rate,
    ])
}

/// What [`csv`] prints.
#[derive(Clone, Copy)]
pub(crate) struct CsvLayout {
    /// Whether each operation has its worst and average rates too, after its best.
    pub has_all_rates: bool,
    pub has_header: bool,
}

/// A report of this benchmark as one line of rates, which is the CSV of the original CUDA STREAM.
pub(crate) fn csv(report: &Report, layout: CsvLayout) -> String {
    /// The key of each kind of rate, and its name in the header.
    const RATES: [(&str, &str); 3] = [
        ("max_rate", "Max"),
        ("min_rate", "Min"),
        ("avg_rate", "Avg"),
    ];
    let shown = if layout.has_all_rates {
        &RATES[..]
    } else {
        &RATES[..1]
    };
    let unit = report.parameters["unit"].as_str().unwrap_or_default();
    let mut headings = Vec::new();
    let mut values = Vec::new();
    for (operation, row) in Operation::ALL.into_iter().zip(&report.rows) {
        for (key, kind) in shown {
            // JSON holds an infinite rate as null.
            let rate = row[report.column(key)].as_f64().unwrap_or(f64::NAN);
            headings.push(format!("{} ({kind}) / {unit}", operation.name()));
            values.push(format!("{rate:.4}"));
        }
    }
    if layout.has_header {
        format!("{}\n{}", headings.join(", "), values.join(","))
    } else {
        values.join(",")
    }
}

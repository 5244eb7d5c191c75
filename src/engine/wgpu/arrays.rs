//! Times kernels that sweep whole arrays: the memory copy, and the kernels that the benchmarks
//! bring. They are in kernels/wgsl/bench/arrays.wgsl.

use std::marker::PhantomData;
use std::ops::Range;
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};
use wgpu::Buffer;

use super::device::WgpuDevice;
use super::launcher::{Launch, Launcher};
use super::program::{Access, Program, wgsl_file};
use crate::base::error::Result;
use crate::base::precision::{Precision, Real};
use crate::engine::profile::Timing;

/// The result and the two operands.
const BINDINGS: &[Access] = &[Access::Write, Access::Read, Access::Read];
const THREADS: usize = 256;
/// The workgroups in each row of a launch.
const ROW_GROUPS: usize = 64;

/// It matches `Launch` in arrays.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Arguments {
    runs: [u32; 2],
    side: u32,
    first_cell: u32,
}

pub(super) fn program(precision: Precision, scalar: f64) -> Program {
    Program::new(&[wgsl_file!("bench/arrays.wgsl")], BINDINGS, precision)
        .define("SCALAR", format!("{scalar:?}"))
        .define("ROW_GROUPS", ROW_GROUPS)
}

/// One sweep over the arrays of an [`ArraySet`].
#[derive(Clone, Copy)]
pub(crate) struct ArrayKernel {
    /// The name of its entry point.
    pub name: &'static str,
    /// The array that it writes, and then its operands x and y.
    pub arrays: [usize; 3],
    /// The constant factor in its formula.
    pub scalar: f64,
}

/// The same part of every array of a set.
struct Piece {
    /// The elements that a sweep writes. They start with a whole run.
    own: Range<usize>,
    /// The elements that the buffers hold: its own, and the neighbours that a stencil reads.
    held: Range<usize>,
    buffers: Vec<Buffer>,
}

/// Arrays of equal length on a device, in pieces that each fit in a binding.
pub(crate) struct ArraySet<'a, T> {
    device: &'a WgpuDevice,
    side: usize,
    pieces: Vec<Piece>,
    precision: PhantomData<T>,
}

impl<'a, T: Real> ArraySet<'a, T> {
    /// Allocates `count` arrays of `len` zeros. `side` is the length of a row if a stencil is to
    /// read them as a square grid, and otherwise 0.
    pub fn new(device: &'a WgpuDevice, count: usize, len: usize, side: usize) -> Result<Self> {
        device.adapter.ensure_supports(T::PRECISION)?;
        let adapter = &device.adapter;
        let most_bytes = adapter.largest_binding().min(adapter.submission_bytes);
        let halo = side.next_multiple_of(4);
        let piece_len = (most_bytes / size_of::<T>())
            .saturating_sub(2 * halo)
            .max(4)
            / 4
            * 4;
        let piece = |start: usize| {
            let own = start..len.min(start + piece_len);
            let held = start.saturating_sub(halo)..len.min(own.end + halo);
            let bytes = held.len().next_multiple_of(4) * size_of::<T>();
            let buffers = (0..count).map(|_| device.whole_buffer("an array", bytes));
            let buffers = buffers.collect::<Result<_>>()?;
            Ok(Piece { own, held, buffers })
        };
        Ok(Self {
            device,
            side,
            pieces: (0..len)
                .step_by(piece_len)
                .map(piece)
                .collect::<Result<_>>()?,
            precision: PhantomData,
        })
    }

    /// Sets every element of an array.
    pub fn write(&self, array: usize, values: &[T]) -> Result<()> {
        self.pieces.iter().try_for_each(|piece| {
            let held = &values[piece.held.clone()];
            self.device.write(&piece.buffers[array], 0, held)
        })
    }

    /// Fills an array with copies of a pattern. Only one copy passes from the host to each piece.
    pub(super) fn fill(&self, array: usize, pattern: &[T]) -> Result<()> {
        let source = self.device.upload("an array", pattern)?;
        let pattern_bytes = size_of_val(pattern) as u64;
        for piece in &self.pieces {
            let target = &piece.buffers[array];
            self.device.submit(|encoder| {
                for offset in (0..target.size()).step_by(pattern_bytes as usize) {
                    let bytes = pattern_bytes.min(target.size() - offset);
                    encoder.copy_buffer_to_buffer(&source, 0, target, offset, bytes);
                }
            })?;
        }
        Ok(())
    }

    /// Copies an array to the host.
    pub fn read(&self, array: usize) -> Result<Vec<T>> {
        let mut values = Vec::new();
        for Piece { own, held, buffers } in &self.pieces {
            let elements = own.start - held.start..own.end - held.start;
            values.extend(self.device.read::<T>(&buffers[array], elements)?);
        }
        Ok(values)
    }

    /// Runs the kernels in turn, and gives the seconds of each but the first, which warms up.
    pub fn time(&self, kernels: impl IntoIterator<Item = ArrayKernel>) -> Result<Vec<f64>> {
        // Everything is compiled and bound first, so that no pass's time includes that.
        let passes = kernels.into_iter().map(|kernel| self.launches(kernel));
        let passes: Vec<_> = passes.collect::<Result<_>>()?;
        let mut launcher = Launcher::new(self.device, Timing::EachPass)?;
        for launches in passes {
            Self::sweep(&mut launcher, &launches)?;
        }
        Ok(launcher.finish()?.split_off(1))
    }

    /// Runs a kernel again and again, without a pause, for about this long.
    pub(super) fn repeat_for(&self, kernel: ArrayKernel, duration: Duration) -> Result<()> {
        let launches = self.launches(kernel)?;
        let mut launcher = Launcher::new(self.device, Timing::Off)?;
        let began = Instant::now();
        while began.elapsed() < duration {
            Self::sweep(&mut launcher, &launches)?;
        }
        launcher.finish().map(drop)
    }

    /// Adds what [`Self::launches`] gave to the launcher, as one pass.
    fn sweep(launcher: &mut Launcher, launches: &[(Launch, Arguments)]) -> Result<()> {
        for (launch, arguments) in launches {
            // SAFETY: a kernel writes only the piece's own runs. A stencil also reads the cells up
            // to a row away from those, which the piece holds if they are on the grid.
            unsafe { launcher.launch(launch, arguments) }?;
        }
        launcher.end_pass()
    }

    /// A launch for each piece.
    fn launches(&self, kernel: ArrayKernel) -> Result<Vec<(Launch, Arguments)>> {
        let program = program(T::PRECISION, kernel.scalar);
        let function = self.device.function(&program, kernel.name)?;
        let launch = |Piece { own, held, buffers }: &Piece| {
            let runs = [own.start, own.end].map(|end| (end - held.start).div_ceil(4));
            let groups = (runs[1] - runs[0]).div_ceil(THREADS);
            let bound = kernel.arrays.map(|n| buffers[n].as_entire_buffer_binding());
            let launch = Launch {
                function: function.clone(),
                buffers: self.device.bind(BINDINGS, &bound)?,
                workgroups: [groups.min(ROW_GROUPS), groups.div_ceil(ROW_GROUPS), 1],
                // These kernels do so little arithmetic that f64 does not slow them.
                cost: own.len() * size_of::<T>(),
            };
            let arguments = Arguments {
                runs: runs.map(|run| run as u32),
                side: self.side as u32,
                first_cell: held.start as u32,
            };
            Ok((launch, arguments))
        };
        self.pieces.iter().map(launch).collect()
    }
}

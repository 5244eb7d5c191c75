//! The CPU's wave engine.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use rayon::prelude::*;

use super::device::Cpu;
use super::nonzero::NonzeroBlocks;
use super::row::{Row, RunningAntenna};
use super::schedule::Schedule;
use super::tables::Tables;
use crate::base::error::Result;
use crate::base::precision::{Real, Values};
use crate::engine::active_region::ActiveRegion;
use crate::engine::batch::{Batch, BatchShot, Role};
use crate::engine::kernel::Kernel;
use crate::engine::layout::{BLOCK, Layout};
use crate::engine::profile::{Timing, Work};
use crate::engine::viewport::Viewport;
use crate::engine::wave::WaveEngine;
use crate::grid::Field;
use crate::model::{Model, ShotRecord};

/// The rows that `blocked` works on at once should fit in this much of a core's L2 cache.
const CACHE_BYTES: usize = 640 << 10;
/// The bytes of medium index for each cell. A block of cells shares one index of four bytes.
const ID_BYTES: f64 = 4.0 / BLOCK as f64;
/// Why the CPU cannot run `resident`.
const NO_RESIDENT: &str = "it needs the registers of an NVIDIA GPU, and this is running on the CPU";

/// A batch of shots and the coefficients of their models, in host memory.
pub(super) struct CpuWave<T> {
    cpu: Arc<Cpu>,
    layout: Layout,
    models: Vec<Arc<Model>>,
    /// One for each of `models`.
    tables: Vec<Tables<T>>,
    /// The batch's source waveforms, each with one sample for each step.
    waves: Vec<Vec<T>>,
    /// The steps in the time window.
    steps: usize,
    /// The channels in each step of a record.
    channels: usize,
    shots: Vec<ShotState<T>>,
}

/// The fields, the antennas and the recorded samples of one shot.
struct ShotState<T> {
    /// The place of its model among the engine's.
    model: usize,
    /// The state starts at `offset`, so that it starts on a cache line.
    buffer: Vec<T>,
    offset: usize,
    antennas: Vec<RunningAntenna<T>>,
    active: ActiveRegion,
    nonzero: NonzeroBlocks,
}

impl<T: Real> ShotState<T> {
    fn at_rest(shot: BatchShot, layout: &Layout, steps: usize) -> Self {
        let mut buffer = vec![T::zero(); layout.len() + BLOCK];
        let offset = buffer.as_ptr().align_offset(64).min(BLOCK);
        buffer.truncate(offset + layout.len());
        for (index, value) in shot.initial_values(layout) {
            buffer[offset + index] = T::nearest(value);
        }
        let nonzero = NonzeroBlocks::at_start(&shot, layout);
        let antennas = shot.antennas.into_iter().map(|cell| {
            let samples = match cell.role {
                Role::Receiver { .. } => vec![[T::zero(); 3]; steps],
                Role::Source { .. } => Vec::new(),
            };
            RunningAntenna { cell, samples }
        });
        Self {
            model: shot.model,
            buffer,
            offset,
            antennas: antennas.collect(),
            active: shot.active,
            nonzero,
        }
    }

    fn state(&self) -> &[T] {
        &self.buffer[self.offset..]
    }

    /// Splits the shot into its rows, which different threads can then update.
    fn rows(&mut self, layout: &Layout) -> ShotRows<'_, T> {
        let mut values = &mut self.buffer[self.offset..];
        let mut antennas = &mut self.antennas[..];
        let mut rows = Vec::with_capacity(layout.cells[1]);
        for j in 0..layout.cells[1] {
            let row_len = layout.row_start(j + 1) - layout.row_start(j);
            let antenna_count = antennas.partition_point(|antenna| antenna.cell.row == j);
            rows.push(Row {
                j,
                values: values
                    .split_off_mut(..row_len)
                    .expect("the state has every row"),
                antennas: antennas
                    .split_off_mut(..antenna_count)
                    .expect("the antennas were counted"),
                may_be_nonzero: 0..0,
            });
        }
        ShotRows {
            model: self.model,
            rows,
            active: &self.active,
            nonzero: &mut self.nonzero,
        }
    }

    /// Gathers the receivers' samples into a record with `channels` channels.
    fn record(&self, steps: Range<usize>, channels: usize) -> ShotRecord {
        let mut samples = vec![[T::zero(); 3]; steps.len() * channels];
        for antenna in &self.antennas {
            if let Role::Receiver { channel } = antenna.cell.role {
                for (step, fields) in antenna.samples[steps.clone()].iter().enumerate() {
                    samples[step * channels + channel] = *fields;
                }
            }
        }
        ShotRecord {
            range: 0..samples.as_flattened().len(),
            buffer: Arc::new(T::into_values(samples.into_flattened())),
            channels,
        }
    }
}

/// A shot that has been split into its rows.
struct ShotRows<'a, T> {
    model: usize,
    rows: Vec<Row<'a, T>>,
    active: &'a ActiveRegion,
    nonzero: &'a mut NonzeroBlocks,
}

impl<T: Real> CpuWave<T> {
    pub fn new(cpu: Arc<Cpu>, model: &Arc<Model>, channels: usize) -> Self {
        Self {
            cpu,
            layout: Layout::of(model, T::PRECISION),
            models: vec![model.clone()],
            tables: vec![Tables::new(model)],
            waves: Vec::new(),
            steps: model.samples,
            channels,
            shots: Vec::new(),
        }
    }

    /// One shot's state.
    pub fn state(&self, shot: usize) -> &[T] {
        self.shots[shot].state()
    }

    /// The number of shots in the batch.
    pub fn shots(&self) -> usize {
        self.shots.len()
    }
}

impl<T: Real> WaveEngine for CpuWave<T> {
    fn refusal(&self, kernel: Kernel) -> Option<String> {
        (kernel == Kernel::Resident).then(|| NO_RESIDENT.to_owned())
    }

    fn fastest_kernel(&self) -> Kernel {
        Kernel::Blocked
    }

    fn start(&mut self, batch: Batch) -> Result<()> {
        // The old shots go first, so that the two batches are never in memory together.
        self.shots.clear();
        if !batch.has_models(&self.models) {
            self.models = batch.models();
            let tables = self.models.par_iter().map(|model| Tables::new(model));
            self.tables = self.cpu.pool.install(|| tables.collect());
        }
        self.waves = Vec::from_iter(batch.waveforms().chunks(self.steps).map(<[T]>::to_vec));
        for shot in batch.shots {
            self.shots
                .push(ShotState::at_rest(shot, &self.layout, self.steps));
        }
        Ok(())
    }

    fn prepare(&mut self, kernel: Kernel) -> Result<usize> {
        if kernel != Kernel::Blocked {
            return Ok(1);
        }
        let row_bytes = self.layout.row_len() * size_of::<T>();
        Ok((CACHE_BYTES / row_bytes).clamp(6, 24))
    }

    fn advance(&mut self, kernel: Kernel, steps: Range<usize>, timing: Timing) -> Result<Work> {
        let depth = self.prepare(kernel)?;
        let cpu = &self.cpu;
        let layout = &self.layout;
        if kernel != Kernel::Blocked {
            // The other kernels do not keep track of the zeros.
            for shot in &mut self.shots {
                shot.nonzero = NonzeroBlocks::everywhere(layout);
            }
        }
        let threads_per_shot = cpu
            .threads()
            .div_ceil(self.shots.len())
            .min(cpu.threads_for(layout.cells[0] * layout.cells[1] * depth));
        let mut shots: Vec<_> = self
            .shots
            .iter_mut()
            .map(|shot| shot.rows(layout))
            .collect();
        let mut work = Work::default();
        cpu.pool.install(|| {
            for first in steps.clone().step_by(depth) {
                let steps = first..(first + depth).min(steps.end);
                for &pass in kernel.passes() {
                    let start = Instant::now();
                    let run_shot = |shot: &mut ShotRows<T>| {
                        let schedule = Schedule {
                            tables: &self.tables[shot.model],
                            waves: &self.waves,
                            simd: cpu.simd,
                            kernel,
                            pass,
                            steps: steps.clone(),
                            active: shot.active,
                        };
                        if kernel != Kernel::Blocked {
                            return schedule.run(&mut shot.rows, threads_per_shot);
                        }
                        shot.nonzero.limit_rows(&mut shot.rows, layout, steps.len());
                        let half_steps = schedule.run(&mut shot.rows, threads_per_shot);
                        shot.nonzero.widen(&shot.rows, layout);
                        half_steps
                    };
                    let half_steps: usize = shots.par_iter_mut().map(run_shot).sum();
                    let half_steps_per_cell = 2.0 * pass.fraction_of_step() * steps.len() as f64;
                    let cells = half_steps as f64 / half_steps_per_cell;
                    let mut sample = pass.sample(layout, ID_BYTES, cells, steps.len());
                    sample.seconds = start.elapsed().as_secs_f64();
                    work.add_pass(sample, timing);
                }
            }
        });
        Ok(work)
    }

    fn records(&self, steps: Range<usize>) -> Result<Vec<ShotRecord>> {
        let record = |shot: &ShotState<T>| shot.record(steps.clone(), self.channels);
        Ok(self.shots.iter().map(record).collect())
    }

    fn save(&self, shot: usize) -> Result<Values> {
        Ok(T::into_values(self.shots[shot].state().to_vec()))
    }

    fn load(&mut self, shot: usize, state: &Values) -> Result<()> {
        let shot = &mut self.shots[shot];
        shot.buffer[shot.offset..].copy_from_slice(state.as_slice());
        shot.nonzero = NonzeroBlocks::everywhere(&self.layout);
        Ok(())
    }

    fn fields(&self, shot: usize) -> Result<[Values; 3]> {
        Ok(self.layout.fields(self.shots[shot].state()))
    }

    fn view(&self, field: Field, viewport: Viewport) -> Result<Vec<f32>> {
        let Viewport {
            first,
            block,
            pixels,
        } = viewport;
        let layout = &self.layout;
        let state = self.shots[0].state();
        let reduce_row = |(y, peaks): (usize, &mut [T])| {
            for j in (first[1] + y * block[1]..layout.cells[1]).take(block[1]) {
                let row = &state[layout.index(field, [0, j])..][first[0]..layout.cells[0]];
                for (peak, cells) in peaks.iter_mut().zip(row.chunks(block[0])) {
                    *peak = cells.iter().copied().fold(*peak, T::larger_in_magnitude);
                }
            }
        };
        let mut peaks = vec![T::zero(); pixels[0] * pixels[1]];
        self.cpu.pool.install(|| {
            peaks
                .par_chunks_mut(pixels[0])
                .enumerate()
                .for_each(reduce_row)
        });
        Ok(peaks.into_iter().map(|peak| peak.into() as f32).collect())
    }
}

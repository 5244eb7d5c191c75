//! The gradient engine on wgpu.

use std::ops::Range;
use std::sync::Arc;

use wgpu::Buffer;

use super::arguments::DeviceBand;
use super::device::WgpuDevice;
use super::launcher::{Launch, Launcher};
use super::program::{Access, Program, wgsl_file};
use super::wave::WgpuWave;
use crate::base::error::Result;
use crate::base::precision::{Precision, Real};
use crate::engine::gradient::{GradientCapacity, GradientEngine, Sum};
use crate::engine::layout::Layout;
use crate::engine::overrides::Overrides;
use crate::engine::profile::Timing;
use crate::engine::wave::WaveEngine;
use crate::grid::Mode;
use crate::model::Model;

/// The grid, the state, a slot's frames, and a sum.
const BINDINGS: &[Access] = &[Access::Uniform, Access::Read, Access::Write, Access::Write];

pub(super) fn program(mode: Mode, precision: Precision) -> Program {
    let files = [wgsl_file!("layout.wgsl"), wgsl_file!("frames.wgsl")];
    let fields = mode.electric_fields();
    Program::new(&files, BINDINGS, precision)
        .define("FIRST_E", fields[0] as usize)
        .define("E_FIELDS", fields.len())
}

/// A batch's two waves, with its frames and sums, on an adapter.
pub(super) struct WgpuGradient<T> {
    device: Arc<WgpuDevice>,
    layout: Layout,
    forward: WgpuWave<T>,
    adjoint: WgpuWave<T>,
    /// A buffer for each slot, since one binding could not hold them all.
    frames: Vec<Buffer>,
    sums: [Buffer; 2],
}

impl<T: Real> WgpuGradient<T> {
    pub fn new(
        device: Arc<WgpuDevice>,
        model: &Arc<Model>,
        capacity: GradientCapacity,
        overrides: Overrides,
    ) -> Result<Self> {
        let layout = Layout::of(model, T::PRECISION);
        let bytes = capacity.shots * layout.frame_len() * size_of::<T>();
        let buffer = || device.whole_buffer("a copy of the field", bytes);
        let wave = |capacity| WgpuWave::new(device.clone(), model, capacity, overrides);
        let [forward, adjoint] = capacity.of_waves().map(wave);
        Ok(Self {
            forward: forward?,
            adjoint: adjoint?,
            frames: (0..capacity.frames)
                .map(|_| buffer())
                .collect::<Result<_>>()?,
            sums: [buffer()?, buffer()?],
            device,
            layout,
        })
    }

    /// Runs an entry point of frames.wgsl over every shot of one of the waves.
    fn sweep(&self, entry: &'static str, wave: &WgpuWave<T>, slot: usize, sum: Sum) -> Result<()> {
        let device = &self.device;
        let function = device.function(&program(self.layout.physics.mode, T::PRECISION), entry)?;
        let (grid, state, bands) = wave.state()?;
        let mut launcher = Launcher::new(device, Timing::Off)?;
        for band in bands {
            let buffers = [
                grid.as_entire_buffer_binding(),
                band.of(state),
                self.frames[slot].as_entire_buffer_binding(),
                self.sums[sum as usize].as_entire_buffer_binding(),
            ];
            let launch = Launch {
                function: function.clone(),
                buffers: device.bind(BINDINGS, &buffers)?,
                workgroups: band.workgroups(self.layout.pitch),
                cost: band.cost(),
            };
            // SAFETY: the kernel tests each place against its band, and the frames and the sums
            // have room for every shot that a wave can have.
            unsafe { launcher.launch(&launch, &DeviceBand::new(band)) }?;
        }
        launcher.finish().map(drop)
    }
}

impl<T: Real> GradientEngine for WgpuGradient<T> {
    fn forward(&mut self) -> &mut dyn WaveEngine {
        &mut self.forward
    }

    fn adjoint(&mut self) -> &mut dyn WaveEngine {
        &mut self.adjoint
    }

    fn keep(&mut self, slot: usize) -> Result<()> {
        // This entry point touches no sum, so either will do.
        self.sweep("keep_frame", &self.forward, slot, Sum::BeforeStep)
    }

    fn correlate(&mut self, slot: usize, sum: Sum) -> Result<()> {
        self.sweep("correlate", &self.adjoint, slot, sum)
    }

    fn clear_sums(&mut self) -> Result<()> {
        let clear = |sum: &Buffer| self.device.clear(sum, 0..sum.size() as usize);
        self.sums.iter().try_for_each(clear)
    }

    fn totals(&self, shots: Range<usize>) -> Result<Vec<f64>> {
        let len = self.layout.frame_len();
        let mut totals = vec![0.0; 2 * len];
        for (sum, totals) in self.sums.iter().zip(totals.chunks_mut(len)) {
            let values: Vec<T> = self.device.read(sum, shots.start * len..shots.end * len)?;
            for shot in values.chunks(len) {
                for (total, &value) in totals.iter_mut().zip(shot) {
                    *total += value.into();
                }
            }
        }
        Ok(totals)
    }
}

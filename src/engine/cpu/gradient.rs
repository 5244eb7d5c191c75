//! The CPU's gradient engine.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::device::Cpu;
use super::flush::FlushSubnormals;
use super::wave::CpuWave;
use crate::base::error::Result;
use crate::base::precision::Real;
use crate::engine::gradient::{GradientCapacity, GradientEngine, Sum};
use crate::engine::layout::Layout;
use crate::engine::wave::WaveEngine;
use crate::model::Model;

/// A batch's two waves, with its frames and sums, in host memory.
pub(super) struct CpuGradient<T> {
    cpu: Arc<Cpu>,
    layout: Layout,
    forward: CpuWave<T>,
    adjoint: CpuWave<T>,
    /// For each shot, the frame in each slot.
    frames: Vec<Vec<T>>,
    /// For each shot, its two sums.
    sums: Vec<Vec<T>>,
}

impl<T: Real> CpuGradient<T> {
    pub fn new(cpu: Arc<Cpu>, model: &Arc<Model>, capacity: GradientCapacity) -> Self {
        let layout = Layout::of(model, T::PRECISION);
        let for_each_shot = |frames: usize| {
            let zeros = |_| bytemuck::zeroed_vec(frames * layout.frame_len());
            (0..capacity.shots).map(zeros).collect()
        };
        Self {
            forward: CpuWave::new(cpu.clone(), model, capacity.receivers),
            adjoint: CpuWave::new(cpu.clone(), model, capacity.sources),
            frames: for_each_shot(capacity.frames),
            sums: for_each_shot(2),
            cpu,
            layout,
        }
    }
}

/// The rows of E in a state, in the order of a frame.
fn electric_rows<'a, T>(layout: &'a Layout, state: &'a [T]) -> impl Iterator<Item = &'a [T]> {
    let fields = layout.physics.mode.electric_fields().iter();
    fields.flat_map(move |&field| {
        (0..layout.cells[1]).map(move |row| &state[layout.index(field, [0, row])..][..layout.pitch])
    })
}

impl<T: Real> GradientEngine for CpuGradient<T> {
    fn forward(&mut self) -> &mut dyn WaveEngine {
        &mut self.forward
    }

    fn adjoint(&mut self) -> &mut dyn WaveEngine {
        &mut self.adjoint
    }

    fn keep(&mut self, slot: usize) -> Result<()> {
        let layout = &self.layout;
        let forward = &self.forward;
        let keep = |(shot, frames): (usize, &mut Vec<T>)| {
            let kept_rows = frames[slot * layout.frame_len()..].chunks_mut(layout.pitch);
            for (row, kept) in electric_rows(layout, forward.state(shot)).zip(kept_rows) {
                kept.copy_from_slice(row);
            }
        };
        let shots = self.frames[..forward.shots()].par_iter_mut().enumerate();
        self.cpu.pool.install(|| shots.for_each(keep));
        Ok(())
    }

    fn correlate(&mut self, slot: usize, sum: Sum) -> Result<()> {
        let layout = &self.layout;
        let len = layout.frame_len();
        let correlate = |(shot, sums): (usize, &mut Vec<T>)| {
            let _flush = FlushSubnormals::new();
            let frame_rows = self.frames[shot][slot * len..].chunks(layout.pitch);
            let sum_rows = sums[sum as usize * len..].chunks_mut(layout.pitch);
            let rows = electric_rows(layout, self.adjoint.state(shot));
            for ((row, frame), sums) in rows.zip(frame_rows).zip(sum_rows) {
                for ((&adjoint, &forward), sum) in row.iter().zip(frame).zip(sums) {
                    *sum = *sum + adjoint * forward;
                }
            }
        };
        let shots = self.sums[..self.adjoint.shots()].par_iter_mut().enumerate();
        self.cpu.pool.install(|| shots.for_each(correlate));
        Ok(())
    }

    fn clear_sums(&mut self) -> Result<()> {
        for sums in &mut self.sums {
            sums.fill(T::zero());
        }
        Ok(())
    }

    fn totals(&self, shots: Range<usize>) -> Result<Vec<f64>> {
        let mut totals = vec![0.0; 2 * self.layout.frame_len()];
        for sums in &self.sums[shots] {
            for (total, &sum) in totals.iter_mut().zip(sums) {
                *total += sum.into();
            }
        }
        Ok(totals)
    }
}

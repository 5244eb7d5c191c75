//! The coefficients of the perfectly matched layer (PML) that absorbs waves at the domain's edges.
//!
//! It is the first-order recursive-integration PML, as in gprMax. Inside it, each spatial
//! derivative is divided by s = κ + σ / (α + iωε0), which takes one memory value per derivative.

use crate::base::precision::Real;
use crate::base::units::{EPSILON_0, MU_0};
use crate::grid::Grid;
use crate::scene::{Grading, PmlSettings, Scene};

/// How the PML stretches a spatial difference d, with its memory value M: the update uses
/// `scale d + M` in place of d, and then `M ← keep M + gain d`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch<T> {
    pub scale: T,
    pub keep: T,
    pub gain: T,
}

impl Stretch<f64> {
    /// Leaves a difference as it is.
    const NONE: Self = Self {
        scale: 1.0,
        keep: 0.0,
        gain: 0.0,
    };

    /// In the usual notation of the recursive-integration PML, with M = RB Φ, the coefficients are
    /// scale = RA, keep = RE and gain = -RB RF.
    fn new(alpha: f64, kappa: f64, sigma: f64, time_step: f64) -> Self {
        let inertia = 2.0 * EPSILON_0 * kappa;
        let damping = time_step * (alpha * kappa + sigma);
        let sum = inertia + damping;
        Self {
            scale: (2.0 * EPSILON_0 + time_step * alpha) / sum,
            keep: (inertia - damping) / sum,
            gain: -(inertia / sum) * (2.0 * sigma * time_step / (kappa * sum)),
        }
    }
}

/// Where the PML lies along one axis: at the indices below `low`, and from `high` on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PmlExtent {
    pub low: usize,
    pub high: usize,
}

impl PmlExtent {
    /// The extent of a scene's PML along axis 0 (u) or 1 (v).
    pub fn of(scene: &Scene, axis: usize) -> Self {
        Self::new(&scene.grid(), &scene.pml, axis)
    }

    /// The extent of the PML that has these settings, along one axis of a grid.
    pub fn new(grid: &Grid, settings: &PmlSettings, axis: usize) -> Self {
        let [low_cells, high_cells] = settings.cells[axis];
        Self {
            // The E element on the inner face of the low side belongs to the PML too.
            low: if low_cells > 0 { low_cells + 1 } else { 0 },
            high: grid.cells[axis] - high_cells,
        }
    }

    /// Whether an index lies in the PML.
    pub fn holds(self, index: usize) -> bool {
        index < self.low || index >= self.high
    }

    /// How many of the indices before this one lie in the PML.
    pub fn before(self, index: usize) -> usize {
        index.min(self.low) + index.saturating_sub(self.high)
    }
}

/// The PML at both ends of one axis.
#[derive(Debug)]
pub(crate) struct AxisPml {
    pub extent: PmlExtent,
    /// For each index along the axis, the stretch of the H half-step and that of the E half-step.
    stretches: Vec<[Stretch<f64>; 2]>,
}

impl AxisPml {
    /// `properties` gives the εr and the μr of the cell in a column and row.
    pub(super) fn new(
        grid: &Grid,
        time_step: f64,
        settings: &PmlSettings,
        axis: usize,
        properties: impl Fn([usize; 2]) -> [f64; 2],
    ) -> Self {
        let length = grid.cells[axis];
        let [low_cells, high_cells] = settings.cells[axis];
        let sigma_at = |innermost| optimal_sigma(grid, settings, axis, innermost, &properties);
        let mut stretches = vec![[Stretch::NONE; 2]; length];
        // `depth` counts cells from the PML's inner face. H lies half a cell deeper than E.
        if low_cells > 0 {
            let sigma = sigma_at(low_cells - 1);
            let at = |depth: f64| stretch_at(settings, time_step, depth / low_cells as f64, sigma);
            for depth in 0..low_cells {
                stretches[low_cells - 1 - depth][0] = at(depth as f64 + 0.5);
                stretches[low_cells - depth][1] = at(depth as f64);
            }
        }
        if high_cells > 0 {
            let inner_face = length - high_cells;
            let sigma = sigma_at(inner_face);
            let at = |depth: f64| stretch_at(settings, time_step, depth / high_cells as f64, sigma);
            for depth in 0..high_cells {
                stretches[inner_face + depth] = [at(depth as f64 + 0.5), at(depth as f64)];
            }
        }
        Self {
            extent: PmlExtent::new(grid, settings, axis),
            stretches,
        }
    }

    /// The stretches of the H and the E half-step at an index. Outside the PML, and off the grid,
    /// they change nothing.
    pub fn stretches<T: Real>(&self, index: usize) -> [Stretch<T>; 2] {
        let exact = self.stretches.get(index).unwrap_or(&[Stretch::NONE; 2]);
        exact.map(|stretch| Stretch {
            scale: T::nearest(stretch.scale),
            keep: T::nearest(stretch.keep),
            gain: T::nearest(stretch.gain),
        })
    }
}

/// The σmax that reflects least: 0.8 (m + 1) / (Z0 Δ √(εr μr)), where m is the order of the
/// grading. εr and μr are means over the PML's innermost line of cells, which has the index
/// `innermost`.
fn optimal_sigma(
    grid: &Grid,
    settings: &PmlSettings,
    axis: usize,
    innermost: usize,
    properties: impl Fn([usize; 2]) -> [f64; 2],
) -> f64 {
    let length = grid.cells[1 - axis];
    let [permittivity, permeability] = [0, 1].map(|property| {
        let values = (0..length).map(|along| {
            let cell = if axis == 0 {
                [innermost, along]
            } else {
                [along, innermost]
            };
            properties(cell)[property]
        });
        values.sum::<f64>() / length as f64
    });
    let refractive_index = (permittivity * permeability).sqrt();
    let impedance = (MU_0 / EPSILON_0).sqrt();
    0.8 * (settings.sigma.order + 1) as f64 / (impedance * grid.spacing[axis] * refractive_index)
}

/// The stretch at a depth into the PML that runs from 0 at its inner face to 1 at the domain's
/// edge.
fn stretch_at(pml: &PmlSettings, time_step: f64, depth: f64, optimal_sigma: f64) -> Stretch<f64> {
    let graded = |grading: Grading| {
        let depth = if grading.reverse { 1.0 - depth } else { depth };
        let max = grading.max.unwrap_or(optimal_sigma);
        grading.min + (max - grading.min) * depth.powi(grading.order as i32)
    };
    Stretch::new(
        graded(pml.alpha),
        graded(pml.kappa),
        graded(pml.sigma),
        time_step,
    )
}

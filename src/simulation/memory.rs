//! Estimates a job's memory before anything is allocated, so that a job that is too large is
//! refused at once.

use std::collections::HashSet;

use super::context::Context;
use super::ground_detail::{BAND_ROWS, GroundDetail};
use crate::base::error::{Error, Result};
use crate::base::host_memory::{
    ensure_fits_host, reported_host_memory, shortage, stated_free_memory,
};
use crate::base::precision::Precision;
use crate::base::units::si_digits;
use crate::engine::{Kernel, Layout, MemoryKind, id_bytes};
use crate::grid::Field;
use crate::model::{Physics, PlacedShots, PmlExtent};
use crate::scene::{Material, Pole, Scene};

/// The host memory for each cell of a fractal box while it is painted: two complex FFT buffers,
/// and the cell's bin. The runs that are painted from it take the place of the buffers.
const FRACTAL_CELL_BYTES: f64 = 24.0;
/// The host memory for each cell of a band while it is painted: its material, its stroke, its pins
/// and three stamps.
const BAND_CELL_BYTES: f64 = 21.0;
/// The host memory for each row of the grid, which has a list of runs in each of two maps.
const ROW_BYTES: f64 = 256.0;
/// The host memory for a run in each of two maps, whose lists may have grown to twice their length.
const RUN_BYTES: f64 = 32.0;
/// The host memory for a blend of 48 bytes, in its band's list and in the growing list of them all.
const BLEND_BYTES: f64 = 150.0;
/// The host memory for a medium without poles, in the hash tables that find the distinct ones.
const MEDIUM_BYTES: f64 = 400.0;
/// What each of a medium's pole planes adds: a term, its copy as a key, and its update.
const POLE_PLANE_BYTES: f64 = 128.0;
/// The cells whose coefficients the CPU keeps together.
const BLOCK_CELLS: f64 = 16.0;
/// The host memory for a block of cells in the hash table that finds the distinct ones.
const BLOCK_KEY_BYTES: f64 = 176.0;
/// The host memory for each sample of each source.
const SOURCE_SAMPLE_BYTES: f64 = 16.0;
/// The fraction of the free memory that a batch may take. The rest is left for the driver, the
/// tiles and other programs.
const USABLE_FRACTION: f64 = 0.9;
/// A job of fewer bytes than this fits on any device.
const SMALL_JOB_BYTES: f64 = 16e6;

/// The memory that a job needs. Every field is in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemoryEstimate {
    /// One copy of one shot's state, on the device.
    pub state: f64,
    /// The largest array of fields on the device.
    pub largest_array: f64,
    /// What else each shot needs on the device, which for radar is its traces.
    pub per_shot: f64,
    /// The coefficients and waveforms, on a GPU.
    pub tables: f64,
    /// The same on the CPU, which lays them out by blocks of cells.
    pub cpu_tables: f64,
    /// Building the model and keeping the whole scan's traces, on the host.
    pub host: f64,
    /// The part of `host` that the traces take.
    pub traces: f64,
}

impl MemoryEstimate {
    /// The memory for a radar scan of this many traces.
    pub fn of(scene: &Scene, precision: Precision, traces: usize) -> Self {
        let pml = [0, 1].map(|axis| PmlExtent::of(scene, axis));
        let physics = expected_physics(scene);
        let layout = Layout::new(scene.cells(), physics, pml, precision);
        let detail = GroundDetail::of(scene);
        let value_bytes = precision.bytes() as f64;
        let samples = scene.samples() as f64;
        let source_samples = scene.sources.len() as f64 * samples;
        let shot_samples = Field::ALL.len() as f64 * receiver_count(scene) * samples;
        let traces = size_of::<f64>() as f64 * (shot_samples + samples) * traces as f64;

        let cells = layout.padded_cells() as f64;
        // Each plane has two coefficients, and a GPU's table is built in a list that grows.
        let medium_bytes = 2.0 * physics.planes() as f64 * value_bytes;
        let shared_tables = 2.0 * detail.media * medium_bytes + value_bytes * source_samples;
        let blocks = cells / BLOCK_CELLS;
        let block_bytes = BLOCK_CELLS * medium_bytes + BLOCK_KEY_BYTES;
        Self {
            state: layout.bytes() as f64,
            largest_array: layout.bytes() as f64,
            per_shot: value_bytes * shot_samples,
            tables: cells * id_bytes(detail.media as usize) as f64 + shared_tables,
            cpu_tables: blocks * size_of::<u32>() as f64
                + blocks.min(detail.runs) * block_bytes
                + shared_tables,
            host: painting_bytes(scene, &detail, physics)
                + SOURCE_SAMPLE_BYTES * source_samples
                + traces,
            traces,
        }
    }

    /// The memory for firing the same shots in each of `grounds` grounds that are given as arrays.
    pub fn of_arrays(shots: &PlacedShots, grounds: usize, precision: Precision) -> Self {
        let grid = &shots.grid;
        let physics = shots.physics;
        let layout = Layout::new(grid.cells, physics, shots.pml(), precision);
        let value_bytes = precision.bytes() as f64;
        let cells = layout.padded_cells() as f64;
        let samples = shots.samples as f64;
        let shot_samples = shots.receivers as f64 * samples;
        // A receiver records three fields, of which one is then gathered into its trace.
        let recorded = (Field::ALL.len() + 1) as f64 * shot_samples;
        let traces = value_bytes * shot_samples * (grounds * shots.count()) as f64;
        let currents = shots.most_sources() as f64 * samples;
        let varying = physics.varying_planes().count() as f64;
        // Each cell may have a run and a medium of its own.
        let model = cells * (size_of::<[u32; 2]>() as f64 + varying * size_of::<[f64; 2]>() as f64);
        let medium_bytes = 2.0 * physics.planes() as f64 * value_bytes;
        let single = Self {
            state: layout.bytes() as f64,
            largest_array: layout.bytes() as f64,
            per_shot: value_bytes * (recorded + currents),
            tables: cells * varying * 2.0 * value_bytes,
            cpu_tables: cells * (medium_bytes + BLOCK_KEY_BYTES / BLOCK_CELLS),
            host: model + traces,
            traces,
        };
        match grounds {
            1 => single,
            _ => single.with_many_models(shots.count()),
        }
    }

    /// The memory if the shots of a batch come from many models, `shots_per_model` from each. A
    /// batch may also begin and end within a model.
    pub fn with_many_models(self, shots_per_model: usize) -> Self {
        Self {
            per_shot: self.per_shot + self.tables / shots_per_model as f64,
            tables: 2.0 * self.tables,
            cpu_tables: 2.0 * self.cpu_tables,
            ..self
        }
    }

    /// The same as [`Self::shots_that_fit`], for a job of `shots` shots. If the job is small, the
    /// system is not asked what is free, because that can take longer than the job does.
    pub fn shots_that_fit_of(&self, context: &Context, shots: usize) -> Result<usize> {
        let per_shot = 2.0 * self.state + self.per_shot;
        let whole = self.host + self.tables.max(self.cpu_tables) + shots as f64 * per_shot;
        let is_restricted = context.memory_limit().is_some() || stated_free_memory()?.is_some();
        if whole < SMALL_JOB_BYTES && !is_restricted {
            return Ok(shots);
        }
        self.shots_that_fit(context)
    }

    /// The memory for diffusion: two arrays on the device, and on the host one to load and one to
    /// save.
    pub fn of_diffusion(scene: &Scene, precision: Precision) -> Self {
        /// An allowance along each axis for the ring of edge cells and the padding.
        const EXTRA_CELLS: f64 = 32.0;
        let [columns, rows] = scene.cells().map(|cells| cells as f64 + EXTRA_CELLS);
        let array = columns * rows * precision.bytes() as f64;
        let radar = Self::of(scene, precision, 1);
        Self {
            state: 0.0,
            largest_array: array,
            per_shot: 2.0 * array,
            tables: radar.tables.max(columns * rows),
            cpu_tables: radar.cpu_tables.max(columns * rows),
            host: 2.0 * array + radar.host,
            traces: 0.0,
        }
    }

    /// The memory for the one simulation that shows a scene: its diffusion, or else one shot.
    pub fn of_one_run(scene: &Scene, precision: Precision) -> Self {
        match scene.diffusion {
            Some(_) => Self::of_diffusion(scene, precision),
            None => Self::of(scene, precision, 1),
        }
    }

    /// The memory for running the scene without its targets alongside, step for step.
    pub fn with_background(self) -> Self {
        Self {
            state: 2.0 * self.state,
            largest_array: self.largest_array,
            per_shot: 2.0 * self.per_shot,
            tables: 2.0 * self.tables,
            cpu_tables: 2.0 * self.cpu_tables,
            host: 2.0 * self.host,
            traces: 2.0 * self.traces,
        }
    }

    /// The memory that is enough for either of two jobs.
    pub fn max(self, other: Self) -> Self {
        Self {
            state: self.state.max(other.state),
            largest_array: self.largest_array.max(other.largest_array),
            per_shot: self.per_shot.max(other.per_shot),
            tables: self.tables.max(other.tables),
            cpu_tables: self.cpu_tables.max(other.cpu_tables),
            host: self.host.max(other.host),
            traces: self.traces.max(other.traces),
        }
    }

    /// Refuses a job whose part on the host, which includes painting its model, does not fit in the
    /// free memory.
    pub fn ensure_fits_host(&self) -> Result<()> {
        ensure_fits_host(
            self.host,
            "use fewer traces, receivers, steps, fractal cells or imported cells",
        )
    }

    /// The context in which the job is to run. The user is told if that is not this one's device.
    pub(super) fn choose_context(&self, context: &Context) -> Result<Context> {
        let (chosen, remark) = context.for_job(self.largest_array as usize)?;
        if let Some(remark) = remark {
            context.remark(&remark);
        }
        Ok(chosen)
    }

    /// The bytes that a job may keep on the device for long. It is half of what is free, since a
    /// program may keep several such jobs, and no more than the user's limit allows.
    pub fn lasting_budget(context: &Context, wanted: f64) -> Result<f64> {
        let limit = context.memory_limit().unwrap_or(usize::MAX) as f64;
        let stated = stated_free_memory()?;
        let free = match stated {
            None if wanted < SMALL_JOB_BYTES => usize::MAX,
            _ => context
                .backend()
                .free_memory()?
                .min(stated.unwrap_or(usize::MAX)),
        };
        Ok((USABLE_FRACTION * limit).min(free as f64 / 2.0))
    }

    /// How many shots fit on the device at once. It is an error if not even one does.
    pub fn shots_that_fit(&self, context: &Context) -> Result<usize> {
        self.ensure_fits_host()?;
        let (context, _) = context.for_job(self.largest_array as usize)?;
        let backend = context.backend();
        // No kernel needs more copies of the state than `blocked`.
        let shot = backend.state_copies(Kernel::Blocked) as f64 * self.state + self.per_shot;
        let (fixed, reported, place, help) = match backend.memory_kind() {
            MemoryKind::Host => (
                self.cpu_tables + self.host,
                reported_host_memory(),
                "host",
                "use larger cells or a smaller domain",
            ),
            MemoryKind::Dedicated => {
                // The tables are built on the host, and then copied.
                ensure_fits_host(
                    self.host + self.tables,
                    "use larger cells or a smaller domain",
                )?;
                (
                    self.tables,
                    backend.free_memory()?,
                    "GPU",
                    "use larger cells, a smaller domain, or the CPU",
                )
            }
        };
        let limit = context.memory_limit().unwrap_or(usize::MAX) as f64;
        if fixed + shot > limit {
            let [needed, limit] = [fixed + shot, limit].map(|bytes| si_digits(bytes, "B", 3));
            return Err(Error::Request(format!(
                "one shot needs {needed} on the {place}, but the memory limit is {limit}; raise \
                 the limit, or {help}"
            )));
        }
        let free = stated_free_memory()?.unwrap_or(reported);
        if fixed + shot > free as f64 {
            return Err(shortage(place, fixed + shot, free as f64, help));
        }
        // The user may state far more than there is, just to let one shot through. So a batch takes
        // only what the system and the user agree on.
        let shots = (USABLE_FRACTION * limit.min(free.min(reported) as f64) - fixed) / shot;
        let in_one_array = backend.largest_batch_array() as f64 / self.state.max(self.per_shot);
        Ok((shots.min(in_one_array) as usize).max(1))
    }
}

/// The host memory that painting a scene's model takes at its peak.
fn painting_bytes(scene: &Scene, detail: &GroundDetail, physics: Physics) -> f64 {
    let [columns, rows] = scene.cells().map(|cells| cells as f64);
    let bands = (rows / BAND_ROWS).ceil();
    let processors = std::thread::available_parallelism().map_or(1, usize::from) as f64;
    let cells_in_hand = bands.min(processors) * (columns + 2.0) * (BAND_ROWS + 2.0);
    // Each band notes in one byte what it has left of each object.
    let visibility = bands * scene.objects.len() as f64;
    BAND_CELL_BYTES * cells_in_hand
        + visibility
        + ROW_BYTES * rows
        + FRACTAL_CELL_BYTES * detail.fractal_cells
        + RUN_BYTES * detail.runs
        + BLEND_BYTES * detail.blends
        + (MEDIUM_BYTES + POLE_PLANE_BYTES * physics.pole_planes() as f64) * detail.media
}

/// The physics that a scene's model is expected to have, judged by its materials without painting.
fn expected_physics(scene: &Scene) -> Physics {
    let materials = scene.used_materials();
    let has_complex_pole = materials
        .iter()
        .flat_map(|material| &material.poles)
        .any(|pole| matches!(pole, Pole::Lorentz { .. }));
    let most_poles = materials.iter().map(|material| material.poles.len()).max();
    let smoothed: Vec<&Material> = materials
        .iter()
        .map(AsRef::as_ref)
        .filter(|material| material.allows_smoothing(scene.smoothing.dispersive))
        .collect();
    Physics {
        mode: scene.domain.mode,
        // Magnetic materials add nothing to the state.
        magnetic: false,
        poles: most_poles.unwrap_or(0).max(blended_poles(&smoothed)),
        pole_parts: if has_complex_pole { 2 } else { 1 },
    }
}

/// The most poles that an element can have if it blends some of these materials. It has those of
/// every cell round it, except that poles of the same rate become one.
fn blended_poles(materials: &[&Material]) -> usize {
    const CELLS_ROUND_AN_ELEMENT: usize = 4;
    let counts = materials.iter().map(|material| material.poles.len());
    let mut counts: Vec<usize> = counts.collect();
    counts.sort_unstable();
    let rates: HashSet<[u64; 2]> = materials
        .iter()
        .flat_map(|material| &material.poles)
        .map(|pole| pole.exponential().rate)
        .map(|rate| [rate.re, rate.im].map(f64::to_bits))
        .collect();
    let in_largest = counts.iter().rev().take(CELLS_ROUND_AN_ELEMENT).sum();
    rates.len().min(in_largest)
}

/// The number of receivers, counting each member of an array.
fn receiver_count(scene: &Scene) -> f64 {
    let grid = scene.grid();
    scene
        .receivers
        .iter()
        .map(|receiver| receiver.lattice(&grid).count)
        .map(|[across, up]| (across * up) as f64)
        .sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::PreparedScene;

    #[test]
    fn the_estimated_state_is_the_one_that_is_allocated() {
        for name in ["rebar", "wet-clay", "soil-iron-magnetic"] {
            let scene = PreparedScene::new(Scene::builtin(name).unwrap());
            let estimate = MemoryEstimate::of(scene.scene(), Precision::Double, 1);
            let allocated = Layout::of(scene.model(), Precision::Double).bytes();
            assert_eq!(estimate.state, allocated as f64, "{name}");
        }
    }
}

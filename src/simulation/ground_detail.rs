//! Bounds how finely a scene's ground varies, without painting it. A model's memory grows with that
//! detail, and hardly with the size of its grid.

use crate::grid::{Grid, Mode};
use crate::scene::{Body, FractalBox, Object, Patch, PatchFile, Scene};

/// The rows of cells that are painted together. Each such band lists its own blends.
pub(super) const BAND_ROWS: f64 = 32.0;
/// The runs of equal cells that start where an outline crosses a row: at the cells on both sides of
/// it, in that row and in the one above.
const RUNS_PER_CROSSING: f64 = 4.0;

/// Counts of what a painted model holds. Each is meant as an upper bound.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct GroundDetail {
    /// The runs of equal cells along the rows, beyond the first of each row.
    pub runs: f64,
    /// The distinct sets of materials round a cell, summed over the bands.
    pub blends: f64,
    /// The distinct sets of update coefficients.
    pub media: f64,
    /// The cells of all fractal boxes together.
    pub fractal_cells: f64,
}

impl GroundDetail {
    pub fn of(scene: &Scene) -> Self {
        let grid = scene.grid();
        let materials = scene.used_materials();
        // In TM mode a cell has one E element, and its medium depends on nothing else unless some
        // material is magnetic.
        let has_one_response = grid.mode == Mode::Tm
            && materials
                .iter()
                .all(|material| material.permeability == 1.0 && material.magnetic_loss == 0.0);

        let mut detail = Self::of_outlines(scene, materials.len() as f64);
        for object in &scene.objects {
            let pattern = match &object.body {
                Body::Fractal(fractal) => {
                    let pattern = Pattern::of_fractal(fractal, &grid);
                    detail.fractal_cells += pattern.runs;
                    pattern
                }
                Body::Patch { file, patch, .. } => Pattern::of_patch(patch, file, object),
                Body::Solid { .. } | Body::Plate { .. } => continue,
            };
            let bands = (pattern.rows / BAND_ROWS).ceil() + 1.0;
            detail.runs += pattern.runs;
            detail.blends += pattern.runs.min(bands * pattern.neighbourhoods);
            detail.media += if has_one_response && !object.smooth {
                pattern.materials
            } else {
                pattern.runs.min(pattern.neighbourhoods)
            };
        }
        // Objects may overlap, but no cell counts twice.
        let cells = grid.cell_count() as f64;
        Self {
            runs: detail.runs.min(cells),
            blends: detail.blends.min(cells),
            media: detail.media.min(cells),
            ..detail
        }
    }

    /// The detail along the outlines of all objects, which are made of this many materials.
    fn of_outlines(scene: &Scene, materials: f64) -> Self {
        /// An outline meets few materials, so it has few kinds of cell however long it is.
        const KINDS_PER_OUTLINE: f64 = 16.0;
        let grid = scene.grid();
        let row_of = |height: f64| (height / grid.spacing[1]).clamp(0.0, grid.cells[1] as f64);
        let mut crossings = 0.0;
        for object in &scene.objects {
            let outline = object.outline(&grid);
            for (from, to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                crossings += (row_of(to[1]) - row_of(from[1])).abs();
            }
        }
        let outlines = scene.objects.len() as f64;
        let bands = (grid.cells[1] as f64 / BAND_ROWS).ceil();
        let neighbourhoods = materials.powi(4);
        let outlines_in_bands = outlines + crossings / BAND_ROWS;
        Self {
            runs: RUNS_PER_CROSSING * crossings,
            blends: (KINDS_PER_OUTLINE * outlines_in_bands).min(bands * neighbourhoods),
            media: (KINDS_PER_OUTLINE * outlines).min(neighbourhoods),
            fractal_cells: 0.0,
        }
    }
}

/// An object whose cells each have a material of their own.
struct Pattern {
    rows: f64,
    materials: f64,
    /// The runs of equal cells in all its rows.
    runs: f64,
    /// The different sets of materials that the field elements of one cell can have.
    neighbourhoods: f64,
}

impl Pattern {
    /// Any cell may start a run. A fractal is continuous, so a cell's neighbours are in bins near
    /// its own, and far from every combination occurs.
    fn of_fractal(fractal: &FractalBox, grid: &Grid) -> Self {
        let [low, high] = fractal.corners.map(|corner| grid.snap(corner));
        let [columns, rows] = [0, 1].map(|axis| (high[axis] - low[axis]) as f64);
        let bins = fractal.bins as f64;
        Self {
            rows,
            materials: bins,
            runs: columns * rows,
            neighbourhoods: bins * bins,
        }
    }

    fn of_patch(patch: &Patch, file: &PatchFile, object: &Object) -> Self {
        // The ground under a transparent cell counts as one more material.
        let materials = 1.0
            + match file {
                PatchFile::Image { colours, .. } => colours.len() as f64,
                PatchFile::Geometry { .. } | PatchFile::Map { .. } | PatchFile::None => {
                    patch.materials.len() as f64
                }
            };
        let mut runs = element_runs(patch);
        if let Some(elements) = &patch.elements {
            let stamp_changes = elements.stamps.iter().map(|stamps| changes(stamps));
            runs += stamp_changes.sum::<usize>() + changes(&elements.pins);
        }
        Self {
            rows: patch.size[1] as f64,
            materials,
            runs: runs.min(patch.cells.len()) as f64,
            // Smoothing blends four cells. Without it each of the three fields has one material.
            neighbourhoods: materials.powi(if object.smooth { 4 } else { 3 }),
        }
    }
}

/// The cells of a patch whose field elements can differ from those to their left. An element
/// depends on its own cell, and on the cells to the left and below.
fn element_runs(patch: &Patch) -> usize {
    let rows = patch.cells.chunks(patch.size[0].max(1));
    let rows_below = rows.clone().take(1).chain(rows.clone());
    let varies = |cells: &[i32]| cells[0] != cells[1] || cells[1] != cells[2];
    let runs_in = |(row, below): (&[i32], &[i32])| {
        let triples = row.windows(3).zip(below.windows(3));
        2 + triples.filter(|(a, b)| varies(a) || varies(b)).count()
    };
    rows.zip(rows_below).map(runs_in).sum()
}

/// The number of values that differ from the one before.
fn changes<T: PartialEq>(values: &[T]) -> usize {
    values.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

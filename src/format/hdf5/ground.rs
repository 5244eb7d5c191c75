//! The group `/model` of a result: the permittivity and the conductivity of each cell.
//!
//! Each is a compressed dataset with the shape (rows, columns), whose first row is the bottom one.
//! It is written one tile at a time, and each tile is an HDF5 chunk.

use std::collections::HashMap;
use std::ops::Range;

use hdf5::{Dataset, File, Group, H5Type};
use ndarray::Array2;

use super::attributes::Attributes;
use super::chunks::StoredChunk;
use super::scales::{CELL_CENTRE, attach_scales, set_unit, write_plane_axes};
use crate::base::precision::{Precision, Real};
use crate::model::{PreparedScene, RunMap};
use crate::scene::Material;

/// The name of the group.
pub(super) const GROUND: &str = "model";
/// The cells along each side of a tile.
const TILE_CELLS: usize = 256;
/// The fastest level of compression, which does well enough on ground.
const DEFLATE_LEVEL: u8 = 1;

/// Writes the ground of a scene, which is painted now if it has not been yet.
pub(super) fn write_ground(
    file: &File,
    prepared: &PreparedScene,
    precision: Precision,
) -> hdf5::Result<()> {
    let frequency = prepared.scene().ground_frequency();
    let model = prepared.model();
    let group = file.create_group(GROUND)?;
    group.set_scalar("Frequency", frequency)?;

    let write = |name: &str, unit: &str, property: fn(&Material, f64) -> f64| {
        let by_material = model.palette.iter();
        let map = Map {
            cells: &model.cells,
            size: model.grid.cells,
            values: by_material.map(|one| property(one, frequency)).collect(),
        };
        let dataset = match precision {
            Precision::Single => map.write::<f32>(&group, name)?,
            Precision::Double => map.write::<f64>(&group, name)?,
        };
        set_unit(&dataset, unit)?;
        dataset.set_vector("CellOffset", &CELL_CENTRE)
    };
    write("permittivity", "1", Material::permittivity_at)?;
    write("conductivity", "S/m", Material::conductivity_at)?;
    let cells = model.grid.cells.map(|count| 0..count);
    let [up, across] = write_plane_axes(&group, &model.grid, &cells, CELL_CENTRE)?;
    attach_scales(&group, &[&up, &across], &["permittivity", "conductivity"])
}

/// One property of every cell.
struct Map<'a> {
    /// The material of each cell.
    cells: &'a RunMap,
    /// The number of columns and rows.
    size: [usize; 2],
    /// The property of each material.
    values: Vec<f64>,
}

/// The cells that are stored as one compressed chunk.
struct Tile {
    rows: Range<usize>,
    columns: Range<usize>,
}

/// What a tile holds, if each of its rows is of one material.
#[derive(PartialEq, Eq, Hash)]
struct Layers {
    columns: usize,
    /// The material of each row.
    materials: Vec<u32>,
}

impl Map<'_> {
    /// Creates the dataset. Compression takes nearly all of the time, and most tiles of a large
    /// model are alike, so each kind of layered tile is compressed once and then copied.
    fn write<T: Real + H5Type>(&self, group: &Group, name: &str) -> hdf5::Result<Dataset> {
        let [columns, rows] = self.size;
        let dataset = group
            .new_dataset::<T>()
            .chunk([rows.min(TILE_CELLS), columns.min(TILE_CELLS)])
            .shuffle()
            .deflate(DEFLATE_LEVEL)
            .shape([rows, columns])
            .create(name)?;
        let mut compressed: HashMap<Layers, StoredChunk> = HashMap::new();
        for tile in self.tiles() {
            let first = [tile.rows.start, tile.columns.start];
            let layers = self.layers(&tile);
            if let Some(chunk) = layers.as_ref().and_then(|layers| compressed.get(layers)) {
                chunk.write(&dataset, first)?;
                continue;
            }
            dataset.write_slice(&self.values_of::<T>(&tile)?, (tile.rows, tile.columns))?;
            if let Some(layers) = layers {
                compressed.insert(layers, StoredChunk::read(&dataset, first)?);
            }
        }
        Ok(dataset)
    }

    fn tiles(&self) -> impl Iterator<Item = Tile> {
        let [columns, rows] = self.size;
        let spans = |cells: usize| {
            let starts = (0..cells).step_by(TILE_CELLS);
            starts.map(move |start| start..cells.min(start + TILE_CELLS))
        };
        spans(rows).flat_map(move |rows| {
            spans(columns).map(move |columns| Tile {
                rows: rows.clone(),
                columns,
            })
        })
    }

    fn layers(&self, tile: &Tile) -> Option<Layers> {
        let material_of = |j: usize| self.cells.uniform(tile.columns.clone(), j..j + 1);
        Some(Layers {
            columns: tile.columns.len(),
            materials: tile.rows.clone().map(material_of).collect::<Option<_>>()?,
        })
    }

    fn values_of<T: Real>(&self, tile: &Tile) -> hdf5::Result<Array2<T>> {
        let Range { start, end } = tile.columns;
        let shape = [tile.rows.len(), tile.columns.len()];
        let mut values = Vec::with_capacity(shape[0] * shape[1]);
        for runs in &self.cells.rows[tile.rows.clone()] {
            let row_start = values.len();
            let first_run = runs.partition_point(|run| run.end as usize <= start);
            for run in &runs[first_run..] {
                let run_end = end.min(run.end as usize);
                let value = T::nearest(self.values[run.value as usize]);
                values.resize(row_start + run_end - start, value);
                if run_end == end {
                    break;
                }
            }
        }
        Ok(Array2::from_shape_vec(shape, values)?)
    }
}

//! The arrays in which a GPU's kernels look up a model's coefficients, built on the host.

use std::sync::Arc;

use rayon::prelude::*;

use super::layout::Layout;
use super::media_storage::MediaStorage;
use crate::base::precision::Real;
use crate::model::{Model, RunMap};

/// The shape that the arrays of all the models of a batch have.
pub(super) struct TableFormat {
    layout: Layout,
    pub storage: MediaStorage,
    /// The most distinct media that any of the models has.
    pub most_media: usize,
}

impl TableFormat {
    /// `storage` is chosen to take the least memory, unless it is given.
    pub fn new(models: &[Arc<Model>], layout: &Layout, storage: Option<MediaStorage>) -> Self {
        let counts = models.iter().map(|model| model.media.count());
        let most_media = counts.max().unwrap_or(0);
        Self {
            layout: *layout,
            storage: storage.unwrap_or_else(|| MediaStorage::smallest(layout, most_media)),
            most_media,
        }
    }

    /// The index of each cell's medium. Dense storage has none.
    pub fn ids(&self, model: &Model) -> Vec<u8> {
        match self.storage {
            MediaStorage::Indexed { id_bytes } => {
                cell_ids(&model.media.map, self.layout.pitch, id_bytes)
            }
            MediaStorage::Dense => Vec::new(),
        }
    }

    /// The bytes of [`Self::ids`].
    pub fn ids_len(&self) -> usize {
        match self.storage {
            MediaStorage::Indexed { id_bytes } => self.layout.padded_cells() * id_bytes,
            MediaStorage::Dense => 0,
        }
    }

    /// `keep` and `gain`, for each plane of each medium or of each cell.
    pub fn updates<T: Real>(&self, model: &Model) -> Vec<T> {
        match self.storage {
            MediaStorage::Indexed { .. } => media_table(model, self.most_media),
            MediaStorage::Dense => cell_updates(model, &self.layout),
        }
    }

    /// The pairs of `keep` and `gain` in [`Self::updates`].
    pub fn updates_len(&self) -> usize {
        let physics = self.layout.physics;
        match self.storage {
            MediaStorage::Indexed { .. } => self.most_media * physics.planes(),
            MediaStorage::Dense => self.layout.padded_cells() * physics.varying_planes().count(),
        }
    }

    /// The PML's coefficients along axis 0 (u) or 1 (v): for each index and half-step, `scale`,
    /// `keep`, `gain` and a zero, so that one load fetches them.
    pub fn stretches<T: Real>(&self, model: &Model, axis: usize) -> Vec<T> {
        let count = [self.layout.pitch, self.layout.cells[1]][axis];
        (0..count)
            .flat_map(|index| model.pml[axis].stretches(index))
            .flat_map(|stretch| [stretch.scale, stretch.keep, stretch.gain, T::zero()])
            .collect()
    }
}

/// The coefficients of each medium, followed by zeros up to `media` media.
fn media_table<T: Real>(model: &Model, media: usize) -> Vec<T> {
    let mut table: Vec<T> = (0..model.media.count())
        .flat_map(|id| model.media.medium(id))
        .flat_map(|update| [update.keep, update.gain])
        .collect();
    table.resize(2 * media * model.media.physics.planes(), T::zero());
    table
}

/// The coefficients of each cell, as `[row][plane][column]`, for the planes in which they vary.
fn cell_updates<T: Real>(model: &Model, layout: &Layout) -> Vec<T> {
    let planes = Vec::from_iter(layout.physics.varying_planes());
    let mut updates = vec![[T::zero(); 2]; planes.len() * layout.padded_cells()];
    let fill_row = |(j, row): (usize, &mut [[T; 2]])| {
        for (&plane, cells) in planes.iter().zip(row.chunks_mut(layout.pitch)) {
            for (columns, id) in model.media.map.runs(j) {
                let update = model.media.update(id as usize, plane);
                cells[columns].fill([update.keep, update.gain]);
            }
        }
    };
    let rows = updates.par_chunks_mut(planes.len() * layout.pitch);
    rows.enumerate().for_each(fill_row);
    updates.into_flattened()
}

/// The index of each cell's medium, `width` bytes each, in rows of `pitch` cells.
pub(super) fn cell_ids(map: &RunMap, pitch: usize, width: usize) -> Vec<u8> {
    let mut ids = vec![0u8; pitch * map.rows.len() * width];
    ids.par_chunks_mut(pitch * width)
        .enumerate()
        .for_each(|(j, row)| {
            for (columns, id) in map.runs(j) {
                let run = &mut row[columns.start * width..columns.end * width];
                if width == 1 {
                    run.fill(id as u8);
                } else {
                    for bytes in run.chunks_mut(width) {
                        bytes.copy_from_slice(&id.to_le_bytes()[..width]);
                    }
                }
            }
        });
    ids
}

//! How a GPU stores the coefficients of a model's cells.

use super::layout::Layout;

/// Where a GPU's kernels find a cell's coefficients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MediaStorage {
    /// Each cell has an index of this many bytes into a table of the distinct media.
    Indexed { id_bytes: usize },
    /// Each cell has coefficients of its own. This suits ground that varies from cell to cell, such
    /// as a smoothed soil or the result of an inversion.
    Dense,
}

impl MediaStorage {
    /// The storage that takes the least memory, for a model with this many distinct media.
    pub fn smallest(layout: &Layout, media: usize) -> Self {
        let indexed = Self::Indexed {
            id_bytes: id_bytes(media),
        };
        if Self::Dense.bytes(layout, media) < indexed.bytes(layout, media) {
            Self::Dense
        } else {
            indexed
        }
    }

    /// The bytes that are stored for each cell.
    pub(super) fn bytes_per_cell(self, layout: &Layout) -> usize {
        match self {
            Self::Indexed { id_bytes } => id_bytes,
            Self::Dense => layout.physics.varying_planes().count() * update_bytes(layout),
        }
    }

    /// The bytes that `blocked` holds in registers for each cell. Dense coefficients travel with
    /// their cells.
    pub(super) fn carried_bytes(self, layout: &Layout) -> usize {
        let state = layout.physics.planes() * layout.precision.bytes();
        match self {
            Self::Indexed { .. } => state,
            Self::Dense => state + self.bytes_per_cell(layout),
        }
    }

    /// The bytes of a whole model with this many distinct media.
    fn bytes(self, layout: &Layout, media: usize) -> usize {
        let table = match self {
            Self::Indexed { .. } => media * layout.physics.planes() * update_bytes(layout),
            Self::Dense => 0,
        };
        layout.padded_cells() * self.bytes_per_cell(layout) + table
    }
}

/// The fewest bytes that can hold an index into this many media.
pub(crate) fn id_bytes(media: usize) -> usize {
    match media {
        ..=0x100 => 1,
        0x101..=0x1_0000 => 2,
        _ => 4,
    }
}

/// The size of one pair of coefficients.
fn update_bytes(layout: &Layout) -> usize {
    2 * layout.precision.bytes()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::precision::Precision;
    use crate::model::PreparedScene;
    use crate::scene::Scene;

    #[test]
    fn ground_that_varies_from_cell_to_cell_is_stored_densely() {
        let scene = PreparedScene::new(Scene::builtin("street").unwrap());
        let layout = Layout::of(scene.model(), Precision::Single);
        let storage = |media| MediaStorage::smallest(&layout, media);
        assert_eq!(storage(256), MediaStorage::Indexed { id_bytes: 1 });
        assert_eq!(storage(257), MediaStorage::Indexed { id_bytes: 2 });
        assert_eq!(storage(layout.padded_cells()), MediaStorage::Dense);
        assert_eq!(MediaStorage::Dense.bytes_per_cell(&layout), 8);
    }
}

//! Ground that is given cell by cell, as read from a picture, a map or a geometry file.

use std::path::PathBuf;

use super::material::Material;
use super::point::Point;
use crate::grid::Grid;

/// A rectangle of cells, each with its own material.
#[derive(Debug, Default)]
pub(crate) struct Patch {
    /// The number of cells across, and the number up.
    pub size: [usize; 2],
    /// The material of each cell, row by row from the bottom. It is an index into `materials`, or
    /// for an image into its colours. [`Self::TRANSPARENT`] leaves the cell as it was.
    pub cells: Vec<i32>,
    /// The materials that came with the patch. An image has none, since it names the scene's.
    pub materials: Vec<Material>,
    /// It is `None` unless gprMax has already painted the patch.
    pub elements: Option<PaintedElements>,
}

impl Patch {
    /// Stands in place of a material's index for a cell that keeps the material beneath it.
    pub const TRANSPARENT: i32 = -1;

    /// The lower left and upper right corners, if the lower left one is placed at `at`.
    pub(super) fn corners(&self, at: Point, grid: &Grid) -> [Point; 2] {
        let far = [0, 1].map(|axis| at[axis] + self.size[axis] as f64 * grid.spacing[axis]);
        [at, far]
    }
}

/// The materials of the field elements in a patch that gprMax has already painted.
#[derive(Debug)]
pub(crate) struct PaintedElements {
    /// For each field, the material at each node, as an index into the patch's materials. There is
    /// one node more than there are cells along each axis.
    pub stamps: [Vec<i32>; 3],
    /// For each cell, one bit for each field element round it. A set bit pins that element: it
    /// keeps its material from `stamps`, and is not smoothed. The bits go field by field, in the
    /// order of `Mode::touched`.
    pub pins: Vec<u8>,
}

/// The file that a patch was read from.
#[derive(Clone, Debug)]
pub(crate) enum PatchFile {
    /// The patch was computed for one run, and is never stored.
    None,
    /// gprMax's HDF5 geometry.
    Geometry {
        path: PathBuf,
        /// The file that defines its materials: a JSON database from gprMax 4, or a list of
        /// commands from gprMax 3.
        materials: PathBuf,
    },
    /// A permittivity and a conductivity for each cell, in NumPy's format or in HDF5.
    Map {
        path: PathBuf,
        conductivity: MapConductivity,
    },
    /// A PNG picture.
    Image {
        path: PathBuf,
        /// The upper right corner, to which the picture is stretched.
        to: Point,
        /// Each RGB colour with the name of its material. A colour with no name leaves its cells as
        /// they were.
        colours: Vec<([u8; 3], Option<String>)>,
    },
}

/// Where the conductivity of a [`PatchFile::Map`] comes from.
#[derive(Clone, Debug)]
pub(crate) enum MapConductivity {
    /// From the map's own file, or zero if that has none.
    Included,
    /// One value for all the cells, in S/m.
    Uniform(f64),
    File(PathBuf),
}

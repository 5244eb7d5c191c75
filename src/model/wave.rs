//! The ground that a radar wave travels through, as update coefficients.

use super::ground_media::ground_media;
use super::media::Media;
use super::paint::{Painting, Visibility};
use super::pml::AxisPml;
use super::run_map::RunMap;
use super::strokes::Palette;
use crate::grid::Grid;
use crate::scene::{Ground, Material, PmlSettings, Scene};

/// The grid, the time axis, the update coefficients of every cell, and the PML.
///
/// A model holds no antennas, so any number of shots and simulations can share one.
#[derive(Debug)]
pub(crate) struct Model {
    pub grid: Grid,
    /// The time step, in seconds.
    pub time_step: f64,
    /// The number of samples in a trace, which is also the number of steps.
    pub samples: usize,
    pub media: Media,
    /// The PML along u and along v.
    pub pml: [AxisPml; 2],
    /// The material of each cell, as an index into `palette`. Pictures and warnings use it.
    pub cells: RunMap,
    pub palette: Vec<Material>,
    /// What painting has left of each of the scene's objects.
    pub(super) visibility: Vec<Visibility>,
}

impl Model {
    /// Paints the scene's shapes onto its grid and works out the coefficients. This is slow on a
    /// large grid, so the rest of the crate shares the result through a `PreparedScene`.
    pub(super) fn paint(scene: &Scene) -> Self {
        let grid = scene.grid();
        let mut palette = Palette::new(scene);
        let strokes: Vec<_> = scene
            .objects
            .iter()
            .map(|object| palette.stroke(object))
            .collect();
        let palette = palette.materials;
        let painting = Painting::new(&grid, &palette, &strokes);
        let properties = |cell| {
            let material = &palette[painting.cells.get(cell) as usize];
            [material.permittivity, material.permeability]
        };
        let pml = |axis| AxisPml::new(&grid, scene.time_step(), &scene.pml, axis, properties);
        Self {
            grid,
            time_step: scene.time_step(),
            samples: scene.samples(),
            media: Media::new(scene, &palette, &painting.blends, painting.elements),
            pml: [0, 1].map(pml),
            cells: painting.cells,
            palette,
            visibility: painting.visibility,
        }
    }

    /// The model of ground that is given cell by cell. It has no materials, so it can be run but
    /// not drawn.
    pub fn of_ground(
        ground: &Ground,
        grid: Grid,
        settings: &PmlSettings,
        time_step: f64,
        samples: usize,
    ) -> Self {
        let properties = |cell| [ground.permittivity(cell), 1.0];
        Self {
            grid,
            time_step,
            samples,
            media: ground_media(ground, &grid, time_step),
            pml: [0, 1].map(|axis| AxisPml::new(&grid, time_step, settings, axis, properties)),
            cells: RunMap::default(),
            palette: Vec::new(),
            visibility: Vec::new(),
        }
    }

    /// What sets another model apart, if it differs in more than its ground. Only models that
    /// differ in nothing else can share a batch.
    pub fn difference_from(&self, other: &Self) -> Option<&'static str> {
        let extents = |model: &Self| model.pml.each_ref().map(|pml| pml.extent);
        if self.grid != other.grid {
            Some("grid")
        } else if self.time_step != other.time_step || self.samples != other.samples {
            Some("time axis")
        } else if extents(self) != extents(other) {
            Some("thickness of PML")
        } else if self.media.physics != other.media.physics {
            Some("number of poles or kind of magnetism")
        } else {
            None
        }
    }

    /// One property of each cell's material, row by row from the bottom.
    pub fn cell_values(&self, property: impl Fn(&Material) -> f64) -> Vec<f64> {
        let by_material = Vec::from_iter(self.palette.iter().map(property));
        let mut values = Vec::with_capacity(self.grid.cell_count());
        for row in 0..self.grid.cells[1] {
            for (columns, material) in self.cells.runs(row) {
                values.resize(values.len() + columns.len(), by_material[material as usize]);
            }
        }
        values
    }

    /// The material of the cell in this column and row.
    pub fn material_at(&self, cell: [usize; 2]) -> &Material {
        &self.palette[self.cells.get(cell) as usize]
    }
}

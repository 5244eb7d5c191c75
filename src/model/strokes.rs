//! Makes a scene's objects ready to be painted, by looking up the names of their materials and
//! drawing their random noise. paint.rs explains what it means to stamp a field element.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::fractal::FractalCells;
use super::raster;
use crate::grid::{Field, Grid};
use crate::scene::{
    Body, FractalBox, Material, Object, PaintedElements, Patch, PatchFile, Point, Scene, Shape,
};

/// One object of a scene, ready to be painted.
pub(super) struct Stroke<'a> {
    /// The columns and rows that it may cover. They count cells, except that a plate's count nodes.
    pub area: [Range<usize>; 2],
    pub pattern: Pattern<'a>,
}

/// What a stroke paints within its area.
pub(super) enum Pattern<'a> {
    /// The cells that a shape covers, all with one brush.
    Shape(&'a Shape, Brush),
    /// A sheet with no thickness, which sets E elements but fills no cell. `material` is an index
    /// into the palette.
    Plate { material: u32 },
    /// A fractal soil, a picture or an imported geometry.
    Cells(CellPattern<'a>),
}

/// A pattern that gives each cell of its area a brush of its own.
pub(super) struct CellPattern<'a> {
    /// Each cell's index into `brushes`, row by row from the bottom. A cell with a negative index
    /// is left as it is.
    pub cells: Cow<'a, [i32]>,
    /// A cell whose brush is `None` is left as it is too.
    brushes: Vec<Option<Brush>>,
    /// The field elements, if gprMax has painted those already.
    pub elements: Option<&'a PaintedElements>,
}

impl CellPattern<'_> {
    /// The brush that an entry of `cells` or of `elements` stands for.
    pub fn brush(&self, index: i32) -> Option<Brush> {
        if index < 0 {
            return None;
        }
        self.brushes[index as usize]
    }
}

/// What painting a cell puts there. The materials are indices into the palette.
#[derive(Clone, Copy)]
pub(super) struct Brush {
    /// The material of the cell itself.
    pub material: u32,
    /// Whether the field elements round the cell average it with its neighbours, which gprMax calls
    /// dielectric smoothing.
    pub is_smooth: bool,
    /// For each field, the material that a brush which is not smooth stamps on those elements.
    pub stamps: [Option<u32>; 3],
}

/// Every material that a cell or a field element can hold. Making a stroke may add more.
pub(super) struct Palette<'a> {
    scene: &'a Scene,
    grid: Grid,
    /// The first is free space.
    pub materials: Vec<Material>,
    /// The index of each material that can be asked for by name. The materials of soils and of
    /// imported geometries are not here, because their names need not be unique.
    by_name: FxHashMap<String, u32>,
}

impl<'a> Palette<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let materials: Vec<Material> = scene.all_materials().cloned().collect();
        let names = materials.iter().map(|material| material.name.clone());
        Self {
            scene,
            grid: scene.grid(),
            by_name: names.zip(0..).collect(),
            materials,
        }
    }

    pub fn stroke(&mut self, object: &'a Object) -> Stroke<'a> {
        match &object.body {
            Body::Solid { shape, materials } => {
                let brush = match &materials[..] {
                    [x, y, z] => self.anisotropic_brush([x, y, z].map(|name| self.by_name[name])),
                    _ => self.brush(self.by_name[&materials[0]], object),
                };
                Stroke {
                    area: raster::bounds(shape, &self.grid),
                    pattern: Pattern::Shape(shape, brush),
                }
            }
            Body::Plate { corners, material } => {
                let [low, high] = corners.map(|corner| self.node(corner));
                Stroke {
                    area: [0, 1].map(|axis| low[axis]..high[axis] + 1),
                    pattern: Pattern::Plate {
                        material: self.by_name[material],
                    },
                }
            }
            Body::Fractal(fractal) => self.fractal_stroke(fractal, object),
            Body::Patch { at, file, patch } => {
                let low = self.node(*at);
                Stroke {
                    area: [0, 1].map(|axis| low[axis]..low[axis] + patch.size[axis]),
                    pattern: Pattern::Cells(self.patch_pattern(file, patch, object)),
                }
            }
        }
    }

    fn fractal_stroke(&mut self, fractal: &FractalBox, object: &Object) -> Stroke<'a> {
        let mut brushes = Vec::new();
        if let Some(soil) = fractal.soil().and_then(|name| self.scene.soil(name)) {
            for bin in 0..fractal.bins {
                let material = self.add(soil.material(bin, fractal.bins));
                brushes.push(Some(self.brush(material, object)));
            }
        } else {
            // Each bin is of a plain material. With one bin, only the box's surfaces are fractal.
            for name in fractal.filling.names() {
                brushes.push(Some(self.brush(self.by_name[name], object)));
            }
        }
        let FractalCells { area, bins } = FractalCells::new(fractal, &self.grid);
        Stroke {
            area,
            pattern: Pattern::Cells(CellPattern {
                cells: Cow::Owned(bins),
                brushes,
                elements: None,
            }),
        }
    }

    fn patch_pattern(
        &mut self,
        file: &PatchFile,
        patch: &'a Patch,
        object: &Object,
    ) -> CellPattern<'a> {
        let mut brushes = Vec::new();
        match file {
            PatchFile::Image { colours, .. } => {
                for (_, name) in colours {
                    let material = name.as_ref().map(|name| self.by_name[name]);
                    brushes.push(material.map(|material| self.brush(material, object)));
                }
            }
            PatchFile::Geometry { .. } | PatchFile::Map { .. } | PatchFile::None => {
                for material in &patch.materials {
                    let material = self.add(material.clone());
                    brushes.push(Some(self.brush(material, object)));
                }
            }
        }
        CellPattern {
            cells: Cow::Borrowed(&patch.cells),
            brushes,
            elements: patch.elements.as_ref(),
        }
    }

    /// The node that is nearest to a point inside the domain.
    fn node(&self, point: Point) -> [usize; 2] {
        self.grid.snap(point).map(|index| index as usize)
    }

    /// Adds a material, and returns its index.
    fn add(&mut self, material: Material) -> u32 {
        self.materials.push(material);
        self.materials.len() as u32 - 1
    }

    /// The brush with which an object paints a material. It is smooth if both of them allow that.
    fn brush(&self, material: u32, object: &Object) -> Brush {
        let allows_smoothing =
            self.materials[material as usize].allows_smoothing(self.scene.smoothing.dispersive);
        Brush {
            material,
            is_smooth: object.smooth && allows_smoothing,
            stamps: self.stamps([material; 3]),
        }
    }

    /// The brush for different materials along x, y and z. Each field takes the material of its own
    /// axis, and the cell takes their mean.
    fn anisotropic_brush(&mut self, xyz: [u32; 3]) -> Brush {
        let mean = mean_material(xyz.map(|id| &self.materials[id as usize]));
        let material = match self.by_name.get(&mean.name) {
            Some(&known) => known,
            None => {
                let name = mean.name.clone();
                let added = self.add(mean);
                self.by_name.insert(name, added);
                added
            }
        };
        Brush {
            material,
            is_smooth: false,
            stamps: self.stamps(xyz),
        }
    }

    /// What each field is stamped with, given the materials along x, y and z. A perfect conductor
    /// leaves H as it is.
    fn stamps(&self, xyz: [u32; 3]) -> [Option<u32>; 3] {
        Field::ALL.map(|field| {
            let material = xyz[self.grid.axis(field) as usize];
            let is_magnetic = !self.grid.mode.is_electric(field);
            if is_magnetic && self.materials[material as usize].is_perfect_conductor() {
                None
            } else {
                Some(material)
            }
        })
    }
}

/// The mean of three materials, named after all of them. It has no poles.
fn mean_material(parts: [&Material; 3]) -> Material {
    let name = parts.map(|part| part.name.as_str()).join(" + ");
    let mean = |property: fn(&Material) -> f64| parts.into_iter().map(property).sum::<f64>() / 3.0;
    Material {
        permittivity: mean(|part| part.permittivity),
        conductivity: mean(|part| part.conductivity),
        permeability: mean(|part| part.permeability),
        magnetic_loss: mean(|part| part.magnetic_loss),
        ..Material::new(&name)
    }
}

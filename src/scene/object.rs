//! The objects that make up the ground: shapes, plates, fractal boxes and imported cells.

use std::sync::Arc;

use super::material::Material;
use super::patch::{Patch, PatchFile};
use super::point::Point;
use crate::base::diagnostic::{Origin, plain_text};
use crate::base::named::named;

/// One thing in the ground, such as a layer or a pipe.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub body: Body,
    /// Whether the field elements on its boundary take the mean of the cells round them.
    pub smooth: bool,
    /// A label for the user. Nothing in the scene refers to it.
    pub name: Option<String>,
    /// Whether the user marked it as a target or as ground. If not, [`Self::is_target`] guesses.
    pub target: Option<bool>,
    pub origin: Origin,
}

impl Object {
    /// An object that is smoothed, and has no name.
    pub fn new(body: Body, origin: Origin) -> Self {
        Self {
            body,
            smooth: true,
            name: None,
            target: None,
            origin,
        }
    }

    /// The user's name for the object, or else its material and kind, such as "iron pipe".
    pub fn label(&self) -> String {
        if let Some(name) = &self.name {
            return plain_text(name);
        }
        let kind = match &self.body {
            Body::Solid {
                shape: Shape::Circle { .. },
                ..
            } => "pipe",
            Body::Fractal(_) => "fractal",
            other => other.kind(),
        };
        match self.body.material_names().first() {
            Some(material) => format!("{} {kind}", Material::label(material)),
            None => kind.to_owned(),
        }
    }
}

/// Where an object is, and what it is made of.
#[derive(Clone, Debug)]
pub(crate) enum Body {
    /// A shape that is filled with a material.
    Solid {
        shape: Shape,
        /// The name of one material, or for an anisotropic solid one for each of x, y and z.
        materials: Vec<String>,
    },
    /// A sheet or a wire with no thickness. It changes the E samples between two nodes, but it
    /// fills no cell.
    Plate {
        corners: [Point; 2],
        material: String,
    },
    Fractal(FractalBox),
    /// Cells that were read from a file.
    Patch {
        /// The lower left corner.
        at: Point,
        file: PatchFile,
        patch: Arc<Patch>,
    },
}

impl Body {
    /// The word for this kind of body in a scene file.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Solid { shape, .. } => shape.kind(),
            Self::Plate { .. } => "plate",
            Self::Fractal(_) => "fractal_box",
            Self::Patch { file, .. } => match file {
                PatchFile::Geometry { .. } | PatchFile::None => "import",
                PatchFile::Image { .. } => "image",
                PatchFile::Map { .. } => "map",
            },
        }
    }

    /// Whether its boundary is smoothed unless the user says otherwise.
    pub fn smooth_by_default(&self) -> bool {
        match self {
            Self::Solid { .. } => true,
            Self::Plate { .. } | Self::Fractal(_) => false,
            Self::Patch { file, .. } => {
                matches!(file, PatchFile::Image { .. } | PatchFile::Map { .. })
            }
        }
    }

    /// The names of the scene's materials that it uses. A fractal box may name a soil instead.
    pub fn material_names(&self) -> Vec<&str> {
        match self {
            Self::Solid { materials, .. } => materials.iter().map(String::as_str).collect(),
            Self::Plate { material, .. } => vec![material],
            Self::Fractal(fractal) => fractal.filling.names(),
            Self::Patch { file, .. } => match file {
                PatchFile::Image { colours, .. } => colours
                    .iter()
                    .filter_map(|(_, name)| name.as_deref())
                    .collect(),
                PatchFile::Geometry { .. } | PatchFile::Map { .. } | PatchFile::None => Vec::new(),
            },
        }
    }
}

/// The geometry of a solid. All lengths are in metres.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    /// A horizontal band across the whole domain.
    Layer { bottom: f64, top: f64 },
    /// A rectangle, given by its lower left and upper right corners.
    Box { corners: [Point; 2] },
    /// The cross-section of a cylinder that lies along the invariant axis.
    Circle { centre: Point, radius: f64 },
    /// A slice of a circle.
    Sector {
        centre: Point,
        radius: f64,
        /// The angle at which the slice begins, in degrees from u towards v.
        start: f64,
        /// The angle that the slice covers, in degrees from u towards v.
        sweep: f64,
    },
    /// A polygon, whose last vertex is joined to its first.
    Polygon { vertices: Vec<Point> },
    /// gprMax's sphere, cut by the plane of the cell centres.
    Sphere {
        centre: Point,
        radius: f64,
        /// The centre's coordinate along the invariant axis.
        offset: f64,
    },
    /// gprMax's cylinder in any direction, cut by the plane of the cell centres.
    Rod {
        ends: [Point; 2],
        radius: f64,
        /// The coordinates of the two ends along the invariant axis.
        offsets: [f64; 2],
    },
}

impl Shape {
    /// The word for this shape in a scene file.
    fn kind(&self) -> &'static str {
        match self {
            Self::Layer { .. } => "layer",
            Self::Box { .. } => "box",
            Self::Circle { .. } => "circle",
            Self::Sector { .. } => "sector",
            Self::Polygon { .. } => "polygon",
            Self::Sphere { .. } => "sphere",
            Self::Rod { .. } => "rod",
        }
    }
}

/// A box of soil whose water content varies from place to place as a fractal.
#[derive(Clone, Debug)]
pub(crate) struct FractalBox {
    /// The lower left and upper right corners.
    pub corners: [Point; 2],
    /// The fractal dimension D. The fractal is white noise with its spectrum divided by |k|^D.
    pub dimension: f64,
    /// The factors on the wavenumber k along u, v and w, which stretch the pattern.
    pub weights: [f64; 3],
    /// The number of materials into which the soil's range of water contents is divided.
    pub bins: usize,
    pub filling: Filling,
    /// The seed of the noise.
    pub seed: u64,
    pub surfaces: Vec<RoughSurface>,
}

/// What a fractal box is filled with.
#[derive(Clone, Debug)]
pub(crate) enum Filling {
    /// The name of a soil, or of a plain material if there is only one bin.
    Named(String),
    /// The name of a plain material for each bin.
    Listed(Vec<String>),
}

impl Filling {
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Named(name) => vec![name],
            Self::Listed(names) => names.iter().map(String::as_str).collect(),
        }
    }
}

impl FractalBox {
    /// The name of its soil or its one material. It is `None` if it lists its materials.
    pub fn soil(&self) -> Option<&str> {
        match &self.filling {
            Filling::Named(name) => Some(name),
            Filling::Listed(_) => None,
        }
    }
}

/// A stretch of one face of a fractal box that is rough instead of flat.
#[derive(Clone, Debug)]
pub(crate) struct RoughSurface {
    pub side: Side,
    /// The coordinates of its two ends along the face, in metres.
    pub span: [f64; 2],
    /// The least and greatest coordinates that it reaches across the face, in metres.
    pub range: [f64; 2],
    /// The fractal dimension, as in [`FractalBox::dimension`].
    pub dimension: f64,
    /// The factors on the wavenumber along the face and along w.
    pub weights: [f64; 2],
    /// The seed of the noise.
    pub seed: u64,
    pub origin: Origin,
}

/// One of the four sides of a rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Side {
    Left,
    Right,
    Bottom,
    #[default]
    Top,
}

named!(Side { Left => "left", Right => "right", Bottom => "bottom", Top => "top" });

impl Side {
    /// The axis that is normal to this side: 0 for u, or 1 for v.
    pub fn axis(self) -> usize {
        match self {
            Self::Left | Self::Right => 0,
            Self::Bottom | Self::Top => 1,
        }
    }

    /// The end of that axis at which this side lies: 0 for the low end, or 1 for the high one.
    pub fn end(self) -> usize {
        match self {
            Self::Left | Self::Bottom => 0,
            Self::Right | Self::Top => 1,
        }
    }
}

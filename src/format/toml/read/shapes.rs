//! Reads the entries of `[[shapes]]`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::section::Section;
use super::value::Either;
use crate::format::gprmax::import_geometry;
use crate::format::map_file::read_map;
use crate::format::toml::constants::NO_MATERIAL;
use crate::format::{png, text};
use crate::scene::{
    Body, Filling, FractalBox, MapConductivity, Object, PatchFile, Point, RoughSurface, Scene,
    Shape, Side,
};

/// Every `type` that a shape may have, as the help for an unknown one lists them.
const TYPES: [&str; 12] = [
    "layer",
    "box",
    "circle",
    "sector",
    "polygon",
    "sphere",
    "rod",
    "plate",
    "fractal_box",
    "image",
    "map",
    "import",
];

const DEFAULT_FRACTAL_DIMENSION: f64 = 1.5;

/// The red, green and blue of a colour in an image.
type Colour = [u8; 3];

/// Reads the shapes of a scene whose settings have been read.
pub(super) struct ShapeReader<'a> {
    pub scene: &'a mut Scene,
    /// Where the files that shapes name are looked for.
    pub folder: &'a Path,
    /// Whether the domain could be read. Files are read only if there is a grid to fit them to.
    pub has_domain: bool,
}

impl ShapeReader<'_> {
    /// Reads one entry. The result is `None` if an error leaves nothing to make an object of.
    pub fn object(&mut self, section: &mut Section) -> Option<Object> {
        let kind: String = section.required("type");
        let name = section.optional("name");
        let smooth = section.optional("smooth");
        let target = section.optional("target");
        let body = match kind.as_str() {
            "plate" => Body::Plate {
                corners: section.corners(),
                material: section.required("material"),
            },
            "fractal_box" => Body::Fractal(self.fractal_box(section)),
            "image" => self.image(section)?,
            "map" => self.map(section)?,
            "import" => self.import(section)?,
            _ => self.solid(&kind, section)?,
        };
        Some(Object {
            smooth: smooth.unwrap_or(body.smooth_by_default()),
            body,
            name,
            target,
            origin: section.origin.clone(),
        })
    }

    /// Reads an outline and its `material`, which is one name or a name for each of x, y and z.
    fn solid(&self, kind: &str, section: &mut Section) -> Option<Body> {
        let Some(shape) = self.outline(kind, section) else {
            report_unknown_type(kind, section);
            return None;
        };
        if !section.has("material") {
            section.report_missing("material", "the name of a material");
        }
        let materials = match section.optional::<Either<String, [String; 3]>>("material")? {
            Either::First(name) => vec![name],
            Either::Second(names) => names.to_vec(),
        };
        Some(Body::Solid { shape, materials })
    }

    /// Reads the outline of a solid. The result is `None` if `kind` is not a type of solid.
    fn outline(&self, kind: &str, section: &mut Section) -> Option<Shape> {
        let domain = &self.scene.domain;
        let plane_offset = domain.mode.field_layer() as f64 * domain.thickness;
        let shape = match kind {
            "layer" => Shape::Layer {
                bottom: section.optional("bottom").unwrap_or(0.0),
                top: section.optional("top").unwrap_or(domain.size[1]),
            },
            "box" => Shape::Box {
                corners: section.corners(),
            },
            "circle" => Shape::Circle {
                centre: section.required("centre"),
                radius: section.required("radius"),
            },
            "sector" => Shape::Sector {
                centre: section.required("centre"),
                radius: section.required("radius"),
                start: section.required("start"),
                sweep: section.required("sweep"),
            },
            "polygon" => Shape::Polygon {
                vertices: section.required("vertices"),
            },
            "sphere" => Shape::Sphere {
                centre: section.required("centre"),
                radius: section.required("radius"),
                offset: section.optional("offset").unwrap_or(plane_offset),
            },
            "rod" => Shape::Rod {
                ends: section.corners(),
                radius: section.required("radius"),
                offsets: section.optional("offsets").unwrap_or([plane_offset; 2]),
            },
            _ => return None,
        };
        Some(shape)
    }

    fn fractal_box(&mut self, section: &mut Section) -> FractalBox {
        let corners = section.corners();
        if !section.has("material") {
            section.report_missing("material", "the name of a soil");
        }
        let filling = match section.optional("material") {
            Some(Either::First(name)) => Filling::Named(name),
            Some(Either::Second(names)) => Filling::Listed(names),
            None => Filling::Named(String::new()),
        };
        let dimension = fractal_dimension(section);
        let bins = section.required("bins");
        let seed = section.optional("seed");
        // A box with one bin is uniform, so it needs no random seed.
        let seed = if bins > 1 {
            self.scene.seed_or_draw(seed)
        } else {
            seed.unwrap_or(0)
        };
        FractalBox {
            corners,
            filling,
            dimension,
            bins,
            seed,
            surfaces: section.list("surfaces", |surface| self.rough_surface(surface, corners)),
            weights: section.optional("weights").unwrap_or([1.0; 3]),
        }
    }

    /// Reads a surface of the box with these corners. By default it spans a whole side.
    fn rough_surface(&mut self, section: &mut Section, corners: [Point; 2]) -> RoughSurface {
        let side: Side = section.choice("side").unwrap_or_default();
        let whole_side = corners.map(|corner| corner[1 - side.axis()]);
        RoughSurface {
            side,
            span: section.optional("span").unwrap_or(whole_side),
            range: section.required("range"),
            dimension: fractal_dimension(section),
            weights: section.optional("weights").unwrap_or([1.0; 2]),
            seed: self.scene.seed_or_draw(section.optional("seed")),
            origin: section.origin.clone(),
        }
    }

    /// Reads a PNG image that is stretched between two corners, and the materials of its colours.
    fn image(&mut self, section: &mut Section) -> Option<Body> {
        let [from, to] = section.corners();
        let path = self.required_path(section, "file");
        let colours = section.table("colours", colours).unwrap_or_default();
        if colours.is_empty() && !section.has_errors() {
            section.report_missing(
                "colours",
                "a table such as { \"#ffffff\" = \"free_space\", \"#000000\" = \"pec\" }",
            );
        }
        section.alias("material", "colours");
        if !self.has_domain || section.has_errors() {
            return None;
        }
        let [low, high] = [from, to].map(|corner| self.scene.grid().snap(corner));
        let cells = [0, 1].map(|axis| (high[axis] - low[axis]).max(0) as usize);
        let palette: Vec<Colour> = colours.iter().map(|(colour, _)| *colour).collect();
        let patch = png::read_patch(&path, cells, &palette, &section.origin.of("file"));
        let patch = section.ok_or_report(patch)?;
        self.scene.inputs.push(path.clone());
        Some(Body::Patch {
            at: from,
            file: PatchFile::Image { path, to, colours },
            patch: Arc::new(patch),
        })
    }

    /// Reads a permittivity and a conductivity for each cell.
    fn map(&mut self, section: &mut Section) -> Option<Body> {
        let at = section.optional("from").unwrap_or([0.0; 2]);
        let path = self.required_path(section, "file");
        let conductivity = match section.optional::<Either<f64, String>>("conductivity") {
            None => MapConductivity::Included,
            Some(Either::First(value)) => MapConductivity::Uniform(value),
            Some(Either::Second(name)) => {
                MapConductivity::File(text::locate(&name, &[self.folder]))
            }
        };
        if !self.has_domain || section.has_errors() {
            return None;
        }
        let patch = read_map(&path, &conductivity, &self.scene.grid(), &section.origin);
        let patch = section.ok_or_report(patch)?;
        self.scene.inputs.push(path.clone());
        if let MapConductivity::File(path) = &conductivity {
            self.scene.inputs.push(path.clone());
        }
        Some(Body::Patch {
            at,
            file: PatchFile::Map { path, conductivity },
            patch: Arc::new(patch),
        })
    }

    /// Reads geometry from gprMax's files.
    fn import(&mut self, section: &mut Section) -> Option<Body> {
        let at = section.required("from");
        let path = self.required_path(section, "file");
        let materials = self.required_path(section, "materials");
        if !self.has_domain || section.has_errors() {
            return None;
        }
        let body = import_geometry(at, path, materials, self.scene, &section.origin);
        section.ok_or_report(body)
    }

    fn required_path(&self, section: &mut Section, key: &'static str) -> PathBuf {
        text::locate(&section.required::<String>(key), &[self.folder])
    }
}

fn report_unknown_type(kind: &str, section: &mut Section) {
    // A `type` that is missing, or is not text, has been reported already.
    if !section.has_errors() {
        let error = section
            .origin
            .of("type")
            .error(format!("unknown shape type `{kind}`"))
            .suggest(kind, TYPES);
        section.report(error);
    }
    section.accept_any_key();
}

fn fractal_dimension(section: &mut Section) -> f64 {
    section
        .optional("dimension")
        .unwrap_or(DEFAULT_FRACTAL_DIMENSION)
}

/// Reads the material of each colour of an image. It is `None` for a colour that paints nothing.
fn colours(section: &mut Section) -> Vec<(Colour, Option<String>)> {
    let mut colours = Vec::new();
    for entry in section.entries::<String>() {
        match parse_colour(&entry.key) {
            Some(colour) if entry.value == NO_MATERIAL => colours.push((colour, None)),
            Some(colour) => colours.push((colour, Some(entry.value))),
            None => {
                let error = entry
                    .origin
                    .error(format!("`{}` is not a colour", entry.key))
                    .with_help("write it as \"#rrggbb\", in quotes");
                section.report(error);
            }
        }
    }
    colours
}

/// The colour that is written as `#rrggbb`, or `None` if the text has another form.
fn parse_colour(written: &str) -> Option<Colour> {
    let digits = written.strip_prefix('#')?;
    if digits.len() != "rrggbb".len() || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some([red, green, blue])
}

//! Writes the entries of `[[shapes]]`.

use std::path::{Component, Path, PathBuf};

use super::value::InlineTable;
use super::writer::Writer;
use crate::base::named::Named;
use crate::format::toml::constants::NO_MATERIAL;
use crate::scene::{
    Body, Domain, FractalBox, MapConductivity, Object, PatchFile, Point, RoughSurface, Shape,
};

/// Writes one entry of `[[shapes]]`. Files that it imports are named relative to `folder`.
pub(super) fn object(out: &mut Writer, object: &Object, domain: &Domain, folder: &Path) {
    out.list_entry("shapes");
    out.key("type", object.body.kind());
    out.optional("name", object.name.as_deref());
    match &object.body {
        Body::Solid { shape, materials } => {
            solid_materials(out, materials);
            outline(out, shape, domain);
        }
        Body::Plate { corners, material } => {
            out.key("material", material.as_str());
            out.corners(*corners);
        }
        Body::Fractal(fractal) => fractal_box(out, fractal),
        Body::Patch { at, file, .. } => patch(out, *at, file, folder),
    }
    out.unless_default("smooth", object.smooth, object.body.smooth_by_default());
    out.optional("target", object.target);
    // Surfaces begin tables of their own, so they must follow all of the object's keys.
    if let Body::Fractal(fractal) = &object.body {
        for surface in &fractal.surfaces {
            rough_surface(out, surface);
        }
    }
}

/// Writes one name, or a list of the names for x, y and z.
fn solid_materials(out: &mut Writer, materials: &[String]) {
    let names: Vec<&str> = materials.iter().map(String::as_str).collect();
    match names[..] {
        [name] => out.key("material", name),
        _ => out.key("material", names.as_slice()),
    }
}

fn outline(out: &mut Writer, shape: &Shape, domain: &Domain) {
    let plane_offset = domain.mode.field_layer() as f64 * domain.thickness;
    match *shape {
        Shape::Layer { bottom, top } => {
            out.unless_default("bottom", bottom, 0.0);
            out.key("top", top);
        }
        Shape::Box { corners } => out.corners(corners),
        Shape::Circle { centre, radius } => {
            out.key("centre", centre);
            out.key("radius", radius);
        }
        Shape::Sector {
            centre,
            radius,
            start,
            sweep,
        } => {
            out.key("centre", centre);
            out.key("radius", radius);
            out.key("start", start);
            out.key("sweep", sweep);
        }
        Shape::Polygon { ref vertices } => out.key("vertices", vertices.as_slice()),
        Shape::Sphere {
            centre,
            radius,
            offset,
        } => {
            out.key("centre", centre);
            out.key("radius", radius);
            out.unless_default("offset", offset, plane_offset);
        }
        Shape::Rod {
            ends,
            radius,
            offsets,
        } => {
            out.corners(ends);
            out.key("radius", radius);
            out.unless_default("offsets", offsets, [plane_offset; 2]);
        }
    }
}

fn fractal_box(out: &mut Writer, fractal: &FractalBox) {
    match fractal.soil() {
        Some(name) => out.key("material", name),
        None => out.key("material", fractal.filling.names().as_slice()),
    }
    out.corners(fractal.corners);
    out.key("dimension", fractal.dimension);
    out.unless_default("weights", fractal.weights, [1.0; 3]);
    out.key("bins", fractal.bins);
    out.key("seed", fractal.seed);
}

fn rough_surface(out: &mut Writer, surface: &RoughSurface) {
    out.list_entry("shapes.surfaces");
    out.key("side", surface.side.name());
    out.key("span", surface.span);
    out.key("range", surface.range);
    out.key("dimension", surface.dimension);
    out.unless_default("weights", surface.weights, [1.0; 2]);
    out.key("seed", surface.seed);
}

/// Writes the keys of imported geometry, a map or an image, whose lower left corner is `at` a point.
fn patch(out: &mut Writer, at: Point, file: &PatchFile, folder: &Path) {
    match file {
        PatchFile::None => unreachable!("a computed patch is never stored"),
        PatchFile::Geometry { path, materials } => {
            file_name(out, "file", path, folder);
            file_name(out, "materials", materials, folder);
            out.key("from", at);
        }
        PatchFile::Map { path, conductivity } => {
            file_name(out, "file", path, folder);
            match conductivity {
                MapConductivity::Included => {}
                MapConductivity::Uniform(value) => out.key("conductivity", *value),
                MapConductivity::File(path) => file_name(out, "conductivity", path, folder),
            }
            out.unless_default("from", at, [0.0; 2]);
        }
        PatchFile::Image { path, to, colours } => {
            file_name(out, "file", path, folder);
            out.corners([at, *to]);
            let mut table = InlineTable::default();
            for ([red, green, blue], material) in colours {
                let colour = format!("#{red:02x}{green:02x}{blue:02x}");
                table.insert(&colour, material.as_deref().unwrap_or(NO_MATERIAL));
            }
            out.key("colours", table);
        }
    }
}

fn file_name(out: &mut Writer, key: &str, file: &Path, folder: &Path) {
    out.key(key, &*relative_path(folder, file).to_string_lossy());
}

/// The path that leads from a folder to a file. It is absolute if they share only the root.
fn relative_path(folder: &Path, file: &Path) -> PathBuf {
    // Joining "." makes the empty path mean the working directory.
    let real_folder = std::fs::canonicalize(folder.join("."));
    let real_file = std::fs::canonicalize(file);
    let (Ok(folder), Ok(file)) = (real_folder, real_file) else {
        // One of the two does not exist, so the path is best left as the user gave it.
        return file.to_owned();
    };
    let shared = folder
        .components()
        .zip(file.components())
        .take_while(|(a, b)| a == b)
        .count();
    if shared <= 1 {
        return file;
    }
    let up = folder
        .components()
        .skip(shared)
        .map(|_| Component::ParentDir);
    up.chain(file.components().skip(shared)).collect()
}

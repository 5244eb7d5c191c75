//! A digest of everything that decides a scan's results. Journals and results store it, so that
//! traces of different scans are never joined.

use std::path::Path;

use indexmap::IndexSet;
use sha2::{Digest, Sha256};

use super::toml;
use crate::base::precision::Precision;
use crate::scene::{Body, MapConductivity, Patch, PatchFile, Scene};

/// A SHA-256 digest of a scene and a precision, in hexadecimal. Titles, comments, views, the
/// interpretation and the paths of imported files do not count, but the contents of those files do.
pub(crate) fn fingerprint(scene: &Scene, precision: Precision) -> String {
    let mut digest = Sha256::new();
    let mut essentials = scene.clone();
    essentials.title.clear();
    essentials.description = Default::default();
    essentials.output_dir = None;
    essentials.views.clear();
    essentials.interpretation = Default::default();
    for object in &mut essentials.objects {
        object.name = None;
        object.target = None;
        if let Body::Patch { file, patch, .. } = &mut object.body {
            clear_paths(file);
            if let PatchFile::Map { .. } = file {
                for material in &patch.materials {
                    digest.update(material.permittivity.to_le_bytes());
                    digest.update(material.conductivity.to_le_bytes());
                }
            } else {
                // As materials of the scene, those of the patch are written into the TOML below.
                essentials.materials.extend(patch.materials.iter().cloned());
            }
            digest_cells(&mut digest, patch);
        }
    }
    digest.update(format!("{precision}\n"));
    digest.update(toml::write(&essentials, Path::new("")));
    format!("{:x}", digest.finalize())
}

/// The files whose contents count in the fingerprint, but of which a scene's TOML has only the
/// names. Each is listed once.
pub(super) fn imported_files(scene: &Scene) -> IndexSet<&Path> {
    let mut files: IndexSet<&Path> = IndexSet::new();
    for object in &scene.objects {
        let Body::Patch { file, .. } = &object.body else {
            continue;
        };
        match file {
            PatchFile::Geometry { path, materials } => files.extend([&**path, &**materials]),
            PatchFile::Image { path, .. } => files.extend([&**path]),
            PatchFile::Map { path, conductivity } => {
                files.insert(path);
                if let MapConductivity::File(path) = conductivity {
                    files.insert(path);
                }
            }
            PatchFile::None => {}
        }
    }
    files
}

fn clear_paths(file: &mut PatchFile) {
    match file {
        PatchFile::Geometry { path, materials } => {
            path.clear();
            materials.clear();
        }
        PatchFile::Image { path, .. } => path.clear(),
        PatchFile::Map { path, conductivity } => {
            path.clear();
            // The values themselves are in the digest.
            *conductivity = MapConductivity::Included;
        }
        PatchFile::None => {}
    }
}

/// Adds a patch's cells to the digest, since a scene's TOML only names the file that they are in.
fn digest_cells(digest: &mut Sha256, patch: &Patch) {
    digest.update(format!("{:?}", patch.size));
    digest.update(bytemuck::cast_slice(&patch.cells));
    if let Some(elements) = &patch.elements {
        for stamps in &elements.stamps {
            digest.update(bytemuck::cast_slice(stamps));
        }
        digest.update(&elements.pins);
    }
}

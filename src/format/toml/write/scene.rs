//! Writes the top level of a scene, and then its tables in their fixed order.

use std::path::Path;

use super::writer::Writer;
use super::{antennas, definitions, diffusion, domain, interpretation, outputs, shapes};
use crate::format::toml::constants::{FIRST_VERSION, FORMAT_VERSION};
use crate::scene::{Interpretation, Scene};

/// The scene as TOML. Files that it imports are named relative to `folder`.
///
/// This text is hashed into the fingerprints of stored results and journals, so it must stay the
/// same byte for byte, spacing included.
pub(in crate::format) fn write(scene: &Scene, folder: &Path) -> String {
    let mut out = Writer::default();
    let has_interpretation = scene.interpretation != Interpretation::default();
    let has_map = scene.objects.iter().any(|one| one.body.kind() == "map");
    let version = if has_interpretation || has_map {
        FORMAT_VERSION
    } else {
        FIRST_VERSION
    };
    out.key("version", version);
    out.unless_default("title", scene.title.as_str(), "");
    out.unless_default("description", scene.description.as_str(), "");
    if let Some(output_dir) = &scene.output_dir {
        out.key("output_folder", &*output_dir.to_string_lossy());
    }
    domain::domain(&mut out, scene);
    domain::pml(&mut out, scene);
    domain::smoothing(&mut out, scene.smoothing);
    for material in &scene.materials {
        definitions::material(&mut out, material);
    }
    for soil in &scene.soils {
        definitions::soil(&mut out, soil);
    }
    for waveform in &scene.waveforms {
        definitions::waveform(&mut out, waveform);
    }
    for object in &scene.objects {
        shapes::object(&mut out, object, &scene.domain, folder);
    }
    for source in &scene.sources {
        antennas::source(&mut out, source, &scene.grid());
    }
    for receiver in &scene.receivers {
        antennas::receiver(&mut out, receiver);
    }
    antennas::survey(&mut out, &scene.survey);
    for snapshot in &scene.snapshots {
        outputs::snapshot(&mut out, snapshot, &scene.domain);
    }
    for view in &scene.views {
        outputs::view(&mut out, view);
    }
    if let Some(settings) = &scene.diffusion {
        diffusion::diffusion(&mut out, settings);
    }
    if has_interpretation {
        interpretation::interpretation(&mut out, &scene.interpretation);
    }
    out.finish()
}

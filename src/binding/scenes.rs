//! Scenes to and from TOML text.

use std::path::Path;

use crate::base::diagnostic::Origin;
use crate::base::error::Result;
use crate::base::precision::Precision;
use crate::format::{fingerprint, text};
use crate::grid::Component;
use crate::scene::Scene;

/// A scene that has been read from any format.
pub struct SceneText {
    /// The scene as TOML.
    pub toml: String,
    /// What its reader had to say. The TOML no longer gives cause for these warnings.
    pub warnings: Vec<String>,
}

impl SceneText {
    /// The text of a scene, in which the files that it imports are named relative to `folder`.
    pub fn of(scene: &Scene, folder: &Path) -> Result<Self> {
        // The TOML could be run, whatever the reader has had to guess.
        scene.ensure_read_faithfully()?;
        let warnings = scene.reader_warnings.iter();
        Ok(Self {
            toml: scene.to_toml_in(folder),
            warnings: warnings.map(|warning| warning.in_one_line()).collect(),
        })
    }
}

/// Reads a scene's file or, if there is none, the built-in scene with this name.
pub fn open_scene(name: &Path, folder: &Path) -> Result<SceneText> {
    SceneText::of(&Scene::open(name)?, folder)
}

/// The text of a file, decoded as a scene's is.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(text::read(path, &Origin::default())?.text.clone())
}

/// Reads the text of a gprMax model as if it were the file at `path`. With a `trace`, the scene's
/// antennas stand where `#src_steps` and `#rx_steps` take them for that trace, counted from 0.
pub fn read_gprmax_text(text: String, path: &Path, trace: Option<usize>) -> Result<SceneText> {
    let mut scene = Scene::from_gprmax_text(text, path)?;
    if let Some(trace) = trace {
        scene = scene.with_traces(trace + 1)?.only_trace(trace);
    }
    SceneText::of(&scene, path.parent().unwrap_or(path))
}

/// Reads a scene's TOML, and the files that it names relative to `folder`.
pub fn compile_scene(toml: &str, folder: &Path) -> Result<Scene> {
    Scene::from_text("scene", toml.as_bytes(), folder)
}

/// A digest of everything in a scene that decides its traces.
pub fn scene_fingerprint(scene: &Scene) -> String {
    fingerprint(scene, Precision::Single)
}

/// The component of E that a scene's first source drives, or else the first that its mode has.
pub fn driven_component(scene: &Scene) -> Component {
    let grid = scene.grid();
    let driven = scene.sources.first().map(|source| source.component());
    let electric = driven.filter(|component| component.is_electric());
    electric.unwrap_or(grid.component(grid.mode.electric_fields()[0]))
}

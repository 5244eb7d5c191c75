//! Files in and out: TOML and gprMax scenes, tables, images, and HDF5 results.

mod builtin;
mod columns;
mod geometry;
mod gprmax;
pub(crate) mod hdf5;
pub(crate) mod png;
mod staged;
mod text;
mod toml;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use builtin::DEFAULT_SCENE;
pub(crate) use staged::{StagedFile, refuse_to_overwrite_input};

use crate::diagnostic::{self, Diagnostic, Origin, SourceText};
use crate::error::{Error, Result};
use crate::scene::{Scene, faults};

/// What a reader made of a file, faults and all.
struct Draft {
    scene: Scene,
    faults: Vec<Diagnostic>,
    /// False if the grid could not be read, so that nothing can be checked against it.
    has_domain: bool,
}

impl Draft {
    fn new() -> Self {
        Self { scene: Scene::blank(), faults: Vec::new(), has_domain: false }
    }

    fn finish(mut self) -> Result<Scene> {
        self.faults.extend(faults::find(&self.scene, self.has_domain));
        if self.faults.is_empty() {
            return Ok(self.scene);
        }
        // A skipped line may be what explains a fault.
        self.faults.append(&mut self.scene.reader_warnings);
        diagnostic::sort(&mut self.faults);
        Err(Error::Scene(self.faults))
    }
}

impl Scene {
    /// Reads a TOML scene if the name ends in `.toml`, and otherwise a gprMax input file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let source = text::read(path, &Origin::default())?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        let mut draft = if is_toml { toml::read(&source, folder) } else { gprmax::read(&source, path) };
        draft.scene.inputs.insert(0, path.to_owned());
        draft.finish()
    }

    /// Reads the text of a TOML scene. Files that it names are sought from the working directory.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::from_named_toml("scene", text)
    }

    fn from_named_toml(name: &str, text: &str) -> Result<Self> {
        let text = text::decode(text.as_bytes()).ok_or_else(|| Origin::default().fault("the scene is not text"))?;
        toml::read(&Arc::new(SourceText { name: name.to_owned(), text }), Path::new("")).finish()
    }

    /// The scene as TOML, which gives the same traces. Files that it imports are named from the working directory.
    pub fn to_toml(&self) -> String {
        toml::write(self, Path::new(""))
    }

    /// Writes the scene as a TOML file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        StagedFile::write(path, toml::write(self, path.parent().unwrap_or(Path::new(""))).as_bytes())
    }

    /// A file, or if there is none by that name, a built-in scene.
    pub(crate) fn open(name: &Path) -> Result<Self> {
        match name.to_str() {
            Some(builtin) if !name.is_file() && name.extension().is_none() && name.components().count() == 1 => {
                Self::builtin(builtin)
            }
            _ => Self::load(name),
        }
    }

    /// Where its result goes unless the user says otherwise: beside its file, under gprMax's name for it.
    pub(crate) fn default_output(&self, name: &Path, traces: usize) -> PathBuf {
        let mut file = name.file_stem().unwrap_or_default().to_owned();
        file.push(if traces > 1 { "_merged.h5" } else { ".h5" });
        name.with_file_name(self.output_dir.as_deref().unwrap_or(Path::new("")).join(file))
    }
}

/// Keeps a folder for results only if it stays under the scene's own: a downloaded model must not choose where files go.
fn set_output_dir(scene: &mut Scene, written: &str, origin: &Origin) {
    use std::path::Component::{CurDir, Normal};
    let folder = PathBuf::from(written.replace('\\', "/"));
    if folder.components().all(|part| matches!(part, Normal(_) | CurDir)) && !written.contains(':') {
        scene.output_dir = Some(folder);
    } else {
        let warning =
            origin.warning("an output folder outside the model's own is not followed; results go beside the model");
        scene.reader_warnings.push(warning.cure("choose the place with -o"));
    }
}

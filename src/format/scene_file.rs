//! Opens and saves scenes, and chooses the reader for a file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::contents::Contents;
use super::hdf5::{inverted_scene_text, is_result};
use super::paths::{folder_of, is_toml};
use super::staged::StagedFile;
use super::{builtin, gprmax, text, toml};
use crate::base::diagnostic::{Origin, SourceText};
use crate::base::error::Result;
use crate::scene::Scene;

/// A scene as it was read, with what is needed to save an edit of it without losing its comments.
pub(crate) struct SceneFile {
    /// The text of a TOML scene. The text of a gprMax model is not kept.
    pub text: Option<String>,
    /// The folder from which the scene names the files that it imports.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub folder: PathBuf,
    pub scene: Scene,
}

impl SceneFile {
    /// Reads the file with this name or, if there is none, the built-in scene with this name.
    pub fn open(name: &Path) -> Result<Self> {
        let is_bare_word = name.extension().is_none() && name.components().count() == 1;
        match name.to_str() {
            Some(word) if is_bare_word && !name.is_file() => Self::builtin(word),
            _ => Self::load(name),
        }
    }

    fn builtin(name: &str) -> Result<Self> {
        Ok(Self {
            text: Some(builtin::text(name)?.to_owned()),
            folder: PathBuf::new(),
            scene: Scene::builtin(name)?,
        })
    }

    /// The scene in the result of an inversion. Its ground is a map that names the result itself, so
    /// the file may have been renamed.
    fn of_inversion(path: &Path, mut text: String) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let file = ::toml::Value::from(&*name);
        text += &format!("\n[[shapes]]\ntype = \"map\"\nfile = {file}\n");
        Ok(Self {
            scene: Scene::from_text_in_result(text.as_bytes(), path)?,
            text: Some(text),
            folder: folder_of(path).to_owned(),
        })
    }

    /// Reads a file with the reader that its name calls for.
    fn load(path: &Path) -> Result<Self> {
        if is_result(path)
            && let Some(text) = inverted_scene_text(path)
        {
            return Self::of_inversion(path, text);
        }
        let source = text::read(path, &Origin::default())?;
        let folder = folder_of(path);
        let mut draft = if is_toml(path) {
            toml::read(&source, folder)
        } else {
            gprmax::read(&source, path)
        };
        draft.scene.inputs.insert(0, path.to_owned());
        Ok(Self {
            scene: draft.finish()?,
            text: is_toml(path).then(|| source.text.clone()),
            folder: folder.to_owned(),
        })
    }
}

/// Writes a scene's text, under any name.
fn write_toml(path: &Path, text: &str) -> Result<()> {
    StagedFile::holding(Contents::Scene, path)?.commit_bytes(text.as_bytes())
}

impl Scene {
    /// Reads a TOML scene if the name ends in `.toml`, and otherwise a gprMax input file. The
    /// result of an [`Inversion`](crate::Inversion) is read as the scene that it has found.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(SceneFile::load(path.as_ref())?.scene)
    }

    /// Reads the text of a TOML scene. Files that it names are looked for from the working
    /// directory.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::from_text("scene", text.as_bytes(), Path::new(""))
    }

    /// Reads the bytes of a TOML scene. Errors call it `name`, and files that it names are looked
    /// for in `folder`.
    pub(crate) fn from_text(name: &str, bytes: &[u8], folder: &Path) -> Result<Self> {
        let Some(text) = text::decode(bytes) else {
            return Err(Origin::default().error("the scene is not text").into());
        };
        let source = Arc::new(SourceText {
            name: name.to_owned(),
            text,
        });
        toml::read(&source, folder).finish()
    }

    /// Reads the TOML of a scene that is stored in the result at `path`.
    pub(super) fn from_text_in_result(bytes: &[u8], path: &Path) -> Result<Self> {
        let name = format!("the scene in {}", path.display());
        Self::from_text(&name, bytes, folder_of(path))
    }

    /// Reads the text of a gprMax model as if it were the file at `path`.
    pub(crate) fn from_gprmax_text(text: String, path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        gprmax::read(&Arc::new(SourceText { name, text }), path).finish()
    }

    /// The scene as TOML, in which the files that it imports are named relative to `folder`.
    pub(crate) fn to_toml_in(&self, folder: &Path) -> String {
        toml::write(self, folder)
    }

    /// The scene as TOML, which gives the same traces when it is read back. Files that it imports
    /// are named relative to the working directory.
    pub fn to_toml(&self) -> String {
        toml::write(self, Path::new(""))
    }

    /// Writes the scene as a TOML file. An existing file is replaced only if it is a scene too.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        write_toml(path, &toml::write(self, folder_of(path)))
    }

    /// Reads the file with this name or, if there is none, the built-in scene with this name.
    pub(crate) fn open(name: &Path) -> Result<Self> {
        Ok(SceneFile::open(name)?.scene)
    }

    /// Where the result goes unless the user says otherwise. It goes beside the scene's file
    /// `name`, or in the scene's output folder, and is named as gprMax would name it.
    pub(crate) fn default_output(&self, name: &Path, traces: usize) -> PathBuf {
        let mut file = name.file_stem().unwrap_or_default().to_owned();
        file.push(if traces > 1 { "_merged.h5" } else { ".h5" });
        let folder = self.output_dir.as_deref().unwrap_or(Path::new(""));
        name.with_file_name(folder.join(file))
    }
}

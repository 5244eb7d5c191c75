//! Outputs appear whole or not at all: each is written under another name, then renamed.

use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::{Error, Result};
use crate::scene::Scene;

/// A file in the making. Dropping it leaves whatever had the target's name untouched.
pub(crate) struct StagedFile {
    staging: TempPath,
    target: PathBuf,
}

impl StagedFile {
    /// Fails now, rather than after the work, if the target cannot be written.
    pub fn new(target: &Path) -> Result<Self> {
        // Through a link, the file that it points to is the one to replace.
        let target = std::fs::canonicalize(target).unwrap_or_else(|_| target.to_owned());
        if target.file_name().is_none() || std::fs::metadata(&target).is_ok_and(|metadata| !metadata.is_file()) {
            return Err(Error::Request(format!(
                "cannot write {}: it is a folder or a device, not a file",
                target.display()
            )));
        }
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        if !folder.is_dir() {
            return Err(Error::Request(format!(
                "cannot write {}: the folder {} does not exist",
                target.display(),
                folder.display()
            )));
        }
        // Made as any other file would be, so that it gets the usual permissions.
        let create = |path: &Path| std::fs::File::create_new(path);
        let file = tempfile::Builder::new().prefix(".groundwave-").suffix(".part").make_in(folder, create);
        Ok(Self { staging: file.map_err(|why| Error::writing(&target, why))?.into_temp_path(), target })
    }

    pub fn write(target: &Path, bytes: &[u8]) -> Result<()> {
        let file = Self::new(target)?;
        std::fs::write(file.path(), bytes).map_err(|why| file.failure(why))?;
        file.commit()
    }

    /// Where to write for now.
    pub fn path(&self) -> &Path {
        &self.staging
    }

    pub fn failure(&self, cause: impl ToString) -> Error {
        Error::writing(&self.target, cause)
    }

    pub fn commit(self) -> Result<()> {
        std::fs::File::options()
            .write(true)
            .open(self.path())
            .and_then(|file| file.sync_all())
            .map_err(|why| self.failure(why))?;
        self.staging.persist(&self.target).map_err(|why| Error::writing(&self.target, why.error))
    }
}

pub(crate) fn refuse_to_overwrite_input(scene: &Scene, output: &Path) -> Result<()> {
    let Ok(real) = std::fs::canonicalize(output) else { return Ok(()) };
    match scene.inputs.iter().any(|input| std::fs::canonicalize(input).is_ok_and(|input| input == real)) {
        true => Err(Error::Request(format!(
            "{} is an input of this scene and will not be overwritten; choose another name with -o",
            output.display()
        ))),
        false => Ok(()),
    }
}

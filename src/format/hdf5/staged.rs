//! An HDF5 file that is written under a temporary name, and that fails cleanly on a full disk.

use std::fs;
use std::path::Path;

use hdf5::File;

use crate::base::error::{Error, Result};
use crate::format::contents::{Contents, refusal};
use crate::format::hdf5_file::{open_unchecked, utf8_name};
use crate::format::paths::folder_of;
use crate::format::staged::StagedFile;

/// The attribute that marks a training set.
pub(super) const TRAINING_SET_VERSION: &str = "GroundwaveTrainingSetVersion";
/// What messages call the two kinds of output.
const RESULT: &str = "a result";
const TRAINING_SET: &str = "a training set";

/// An HDF5 file that is being written. It takes its name only when it is committed.
pub(super) struct StagedHdf5 {
    /// Declared first, so that the file is closed before it is removed.
    open: OpenFile,
    staged: StagedFile,
}

impl StagedHdf5 {
    /// Begins a result, or another output that may replace one.
    pub fn create(path: &Path) -> Result<Self> {
        Self::holding(RESULT, path)
    }

    /// Begins a training set, which may replace only another.
    pub fn create_training_set(path: &Path) -> Result<Self> {
        Self::holding(TRAINING_SET, path)
    }

    fn holding(kind: &str, path: &Path) -> Result<Self> {
        let staged = StagedFile::holding(Contents::Hdf5, path)?;
        ensure_is_output(path, kind)?;
        // Nobody else knows the temporary name, so HDF5 need not lock the file, which fails on some
        // network file systems. The buffers for data are turned off so that a write fails where it
        // is made, and not when its dataset is closed, which cannot report an error.
        let file = File::with_options()
            .with_fapl(|access| {
                access
                    .file_locking(false)
                    .sieve_buf_size(0)
                    .chunk_cache(0, 0, 1.0)
            })
            .create(utf8_name(staged.path(), staged.file()))
            .map_err(|why| failure(&staged, &why))?;
        Ok(Self {
            open: OpenFile(Some(file)),
            staged,
        })
    }

    /// The folder that the file will be in.
    pub fn folder(&self) -> &Path {
        folder_of(self.staged.path())
    }

    /// The file, for looking at what has been written.
    pub fn file(&self) -> &File {
        let file = self.open.0.as_ref();
        file.expect("the file is open until the end")
    }

    /// Calls `write` with the file, and then flushes it.
    pub fn write(&self, write: impl FnOnce(&File) -> hdf5::Result<()>) -> Result<()> {
        self.write_without_flush(write)?;
        self.write_without_flush(File::flush)
    }

    /// Calls `write` with the file. It is for many small writes, after which [`Self::write`] flushes.
    pub fn write_without_flush(&self, write: impl FnOnce(&File) -> hdf5::Result<()>) -> Result<()> {
        write(self.file()).map_err(|why| failure(&self.staged, &why))
    }

    /// Closes the file and gives it its name.
    pub fn commit(mut self) -> Result<()> {
        if let Some(file) = self.open.0.take() {
            file.close().map_err(|why| failure(&self.staged, &why))?;
        }
        self.staged.commit()
    }
}

/// Fails if there is an HDF5 file at `path` that is not an output of this kind, by Groundwave or
/// by gprMax.
fn ensure_is_output(path: &Path, kind: &str) -> Result<()> {
    // A file that cannot be opened is missing or damaged, so nothing is lost with it.
    let opened = fs::File::open(path).map(|bytes| open_unchecked(path, &bytes));
    let Ok(Ok(file)) = opened else {
        return Ok(());
    };
    let is_output = ["gprMax", "Groundwave"]
        .iter()
        .any(|name| file.attr(name).is_ok())
        || file.link_exists("rxs");
    let existing = if file.link_exists("data") {
        "a geometry file"
    } else if !is_output {
        "another program's HDF5 file"
    } else if file.attr(TRAINING_SET_VERSION).is_ok() {
        TRAINING_SET
    } else {
        RESULT
    };
    match existing == kind {
        true => Ok(()),
        false => Err(refusal(path, existing, kind)),
    }
}

/// A file that is safe to drop after a write has failed. It is `None` once it has been closed.
struct OpenFile(Option<File>);

impl Drop for OpenFile {
    fn drop(&mut self) {
        // HDF5 crashes after a close that fails, so a file that cannot be flushed is left open.
        // The file is being abandoned, so the error itself is of no further use.
        if let Some(file) = self.0.take()
            && file.flush().is_err()
        {
            std::mem::forget(file);
        }
    }
}

/// The error for a failed write. HDF5 quotes the operating system's reason among addresses and
/// offsets, and if that reason is there, only it is kept.
fn failure(staged: &StagedFile, why: &hdf5::Error) -> Error {
    let message = why.to_string();
    match message.split_once("error message = '") {
        Some((_, quoted)) => staged.failure(quoted.split('\'').next().unwrap_or(quoted)),
        None => staged.failure(message),
    }
}

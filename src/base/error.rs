//! The crate's error type.

use std::path::{Path, PathBuf};

use super::diagnostic::{Diagnostic, render_all};

/// A result whose error is this crate's [`Error`], unless another type is named.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done.
///
/// Its `Display` is written for the user, and may run over several lines. It names the cause, and
/// says what to do about it where that is known.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene cannot be read or is not valid. The list has every error that was found. It may
    /// also have warnings about skipped lines, since those can explain an error.
    #[error("{}", render_all(.0))]
    Scene(Vec<Diagnostic>),
    /// What was asked for is impossible or exceeds a limit. For example, a result cannot be read,
    /// or a scan does not fit in memory.
    #[error("{0}")]
    Request(String),
    /// A file could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file that was to be written.
        path: PathBuf,
        /// The reason that the operating system or the file format's library gave.
        cause: String,
    },
    /// The GPU, its driver or the display is missing, or has failed.
    #[error("{0}")]
    Device(String),
    /// The computation ran, but its result cannot be trusted. For example, the fields became
    /// infinite.
    #[error("{0}")]
    Computation(String),

    /// The function that was given to [`Context::with_progress`](crate::Context::with_progress)
    /// stopped the run.
    #[error("the run was cancelled")]
    Cancelled,
}

impl Error {
    /// Whether it is the scene or the arguments that have to change, rather than the machine.
    /// This is true of [`Error::Scene`] and [`Error::Request`].
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Scene(_) | Self::Request(_))
    }

    /// The error for a file that could not be written.
    pub(crate) fn writing(path: &Path, cause: impl ToString) -> Self {
        Self::Write {
            path: path.to_owned(),
            cause: cause.to_string(),
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Scene(vec![diagnostic])
    }
}

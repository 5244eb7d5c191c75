//! What processing gives, and how it reports its progress.

use std::fmt;

use super::bscan::Bscan;
use crate::base::error::Result;

/// Is told the fraction of the work that is done. If it returns an error, the work ends with it.
pub(super) type Progress<'a> = &'a mut dyn FnMut(f32) -> Result<()>;

/// A processed B-scan, and what a comparison adds to it.
pub(crate) struct Processed {
    pub bscan: Bscan,
    /// The other run, if it is to be shown too.
    pub other: Option<Bscan>,
    /// It is known if the other run was brought onto this one's axes.
    pub agreement: Option<Agreement>,
}

impl From<Bscan> for Processed {
    fn from(bscan: Bscan) -> Self {
        Self {
            bscan,
            other: None,
            agreement: None,
        }
    }
}

/// How alike two processed B-scans are, where both have values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Agreement {
    /// Their correlation Σ a b / √(Σ a² Σ b²). It is 1 if they differ only in scale.
    pub correlation: f64,
    /// Whether the other one was multiplied by -1 first. An instrument's polarity is arbitrary.
    pub is_reversed: bool,
}

impl fmt::Display for Agreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "correlation {:.2}", self.correlation)?;
        if self.is_reversed {
            f.write_str(", with the polarity reversed")?;
        }
        Ok(())
    }
}

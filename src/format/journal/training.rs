//! The journal of a training set, which is version 3 of the format. All numbers are little-endian.
//!
//! After the header there is one record for each sample:
//!
//! | Bytes | Contents                                                                     |
//! |-------|------------------------------------------------------------------------------|
//! | 8     | The length of the next two fields, in bytes.                                 |
//! | 16    | The digest of what the sample was computed from.                             |
//! | any   | For each array: its type in one byte, its length in eight, and its elements. |
//! | 32    | The SHA-256 digest of the fields above.                                      |

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::file::JournalFile;
use crate::base::error::{Error, Result};
use crate::format::training_sample::{Array, Digest, Element, Layout};

const FORMAT_VERSION: u64 = 3;

#[derive(Deserialize, Serialize)]
struct Header {
    groundwave_resume: u64,
    training_set: Layout,
}

/// The samples of a training set that have been computed so far.
pub(in crate::format) struct TrainingJournal {
    file: JournalFile,
    /// It is `None` until the first sample has come.
    pub layout: Option<Layout>,
}

impl TrainingJournal {
    /// Opens or creates the journal for the training set at `output`. With `resume`, it keeps the
    /// samples of an earlier run.
    pub fn open(output: &Path, resume: bool) -> Result<Self> {
        let (file, line) = JournalFile::open_with_any_header(output, resume)?;
        let layout = match line.map(|line| serde_json::from_slice::<Header>(&line)) {
            None => None,
            Some(Ok(header)) if header.groundwave_resume == FORMAT_VERSION => {
                Some(header.training_set)
            }
            Some(_) => {
                return Err(Error::Request(format!(
                    "{} is damaged, or is not the journal of a training set: remove it, or pass \
                     resume=False",
                    file.path().display()
                )));
            }
        };
        Ok(Self { file, layout })
    }

    /// Starts the journal afresh, for samples of this layout.
    pub fn begin(&mut self, layout: Layout) -> Result<()> {
        self.layout = Some(layout.clone());
        self.file.begin(&Header {
            groundwave_resume: FORMAT_VERSION,
            training_set: layout,
        })
    }

    pub fn append(&mut self, digest: &Digest, arrays: &[Array]) -> Result<()> {
        let mut fields = digest.to_vec();
        for array in arrays {
            fields.push(array.element as u8);
            fields.extend((array.bytes.len() as u64).to_le_bytes());
            fields.extend(&array.bytes);
        }
        self.file.append_checked(&fields)
    }

    /// Calls `visit` with each intact sample, and returns the position at which they end.
    pub fn for_each(&self, mut visit: impl FnMut(Digest, Vec<Array>) -> Result<()>) -> Result<u64> {
        self.file.for_each_checked(|fields| match decode(fields) {
            Some((digest, arrays)) => visit(digest, arrays).map(|()| true),
            None => Ok(false),
        })
    }

    /// Drops whatever follows the last intact sample, which ends at `end`.
    pub fn cut_off(&mut self, end: u64) -> Result<()> {
        self.file.cut_off(end)
    }

    /// Removes the journal, once the training set has been written.
    pub fn remove(mut self) {
        self.file.discard();
    }
}

fn decode(fields: &[u8]) -> Option<(Digest, Vec<Array>)> {
    let (digest, mut rest) = fields.split_first_chunk()?;
    let mut arrays = Vec::new();
    while let Some((&element, after)) = rest.split_first() {
        let (length, after) = after.split_first_chunk()?;
        let (bytes, after) = after.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        arrays.push(Array {
            element: *Element::ALL.get(element as usize)?,
            bytes: bytes.to_vec(),
        });
        rest = after;
    }
    Some((*digest, arrays))
}

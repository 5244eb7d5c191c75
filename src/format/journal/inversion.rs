//! The journal of an inversion, which is version 4 of the format.
//!
//! Each record is a whole checkpoint, and the last intact one counts. It is one line of JSON with the
//! position and the history, and then the logarithms of the ground as little-endian f64.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::file::{EarlierTraces, JournalFile};
use crate::base::error::{Error, Result};
use crate::inversion::{Checkpoint, Iteration};

const FORMAT_VERSION: u64 = 4;

#[derive(Deserialize, PartialEq, Serialize)]
struct Header {
    groundwave_resume: u64,
    /// A digest of the data, the start and the options.
    fingerprint: String,
}

#[derive(Deserialize, Serialize)]
struct Progress {
    position: [usize; 2],
    history: Vec<Iteration>,
}

/// The checkpoints of an inversion.
pub(in crate::format) struct InversionJournal(JournalFile);

impl InversionJournal {
    /// Opens or creates the journal for the result at `output`. It comes with the last checkpoint of
    /// an earlier run, if that is to be resumed.
    pub fn open(
        output: &Path,
        fingerprint: String,
        earlier: EarlierTraces,
    ) -> Result<(Self, Option<Checkpoint>)> {
        let keeps = earlier != EarlierTraces::Discard;
        let (mut file, line) = JournalFile::open_with_any_header(output, keeps)?;
        let header = Header {
            groundwave_resume: FORMAT_VERSION,
            fingerprint,
        };
        let Some(line) = line else {
            file.begin(&header)?;
            return Ok((Self(file), None));
        };
        let refusal = |why: &str| Err(Error::Request(format!("{} {why}", file.path().display())));
        if earlier == EarlierTraces::Refuse {
            return refusal(
                "holds the work of an interrupted run: add --resume to go on, or --restart to \
                 discard it",
            );
        }
        if serde_json::from_slice::<Header>(&line).ok() != Some(header) {
            return refusal(
                "cannot be resumed, since the data, the start or an option has changed: undo the \
                 change, or use --restart",
            );
        }
        let mut last = None;
        let end = file.for_each_checked(|fields| {
            let checkpoint = decode(fields);
            let is_sound = checkpoint.is_some();
            last = checkpoint.or(last.take());
            Ok(is_sound)
        })?;
        file.cut_off(end)?;
        Ok((Self(file), last))
    }

    pub fn append(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let progress = Progress {
            position: checkpoint.position,
            history: checkpoint.history,
        };
        let mut fields = format!("{}\n", serde_json::json!(progress)).into_bytes();
        fields.extend(
            checkpoint
                .logarithms
                .iter()
                .flat_map(|value| value.to_le_bytes()),
        );
        self.0.append_checked(&fields)
    }

    /// Removes the journal, once the result has been written.
    pub fn remove(mut self) {
        self.0.discard();
    }
}

fn decode(fields: &[u8]) -> Option<Checkpoint> {
    let (line, numbers) = fields.split_at(fields.iter().position(|&byte| byte == b'\n')? + 1);
    let Progress { position, history } = serde_json::from_slice(line).ok()?;
    let (numbers, _) = numbers.as_chunks();
    Some(Checkpoint {
        position,
        history,
        logarithms: numbers.iter().copied().map(f64::from_le_bytes).collect(),
    })
}

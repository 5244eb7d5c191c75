//! Records of any length that have a checksum. Each is its length in eight little-endian bytes, its
//! fields, and the SHA-256 digest of those two.

use std::io::{self, BufReader, Read};

use sha2::{Digest, Sha256};

use super::file::JournalFile;
use crate::base::error::Result;

const LENGTH_BYTES: usize = 8;
const CHECKSUM_BYTES: usize = 32;

impl JournalFile {
    pub fn append_checked(&mut self, fields: &[u8]) -> Result<()> {
        let length = (fields.len() as u64).to_le_bytes();
        let checksum = Sha256::new().chain_update(length).chain_update(fields);
        self.append(&[&length, fields, &checksum.finalize()])?;
        self.sync_when_due()
    }

    /// Calls `visit` with the fields of each intact record, for as long as it returns true. It gives
    /// the position at which those records end.
    pub fn for_each_checked(&self, mut visit: impl FnMut(&[u8]) -> Result<bool>) -> Result<u64> {
        let unreadable = |why| self.unreadable(why);
        let mut end = self.first_record();
        let mut reader = BufReader::new(self.reader_at(end).map_err(unreadable)?);
        while let Some(record) = read_record(&mut reader).map_err(unreadable)?
            && visit(&record[LENGTH_BYTES..])?
        {
            end += (record.len() + CHECKSUM_BYTES) as u64;
        }
        Ok(end)
    }
}

/// The next record without its checksum. It is `None` at the end of the file, and for a record that
/// is incomplete or damaged.
fn read_record(reader: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut record = Vec::new();
    let mut read = |record: &mut Vec<u8>, bytes| reader.by_ref().take(bytes).read_to_end(record);
    read(&mut record, LENGTH_BYTES as u64)?;
    let Some(length) = record.first_chunk().copied().map(u64::from_le_bytes) else {
        return Ok(None);
    };
    read(&mut record, length)?;
    let mut checksum = Vec::new();
    read(&mut checksum, CHECKSUM_BYTES as u64)?;
    Ok((checksum[..] == Sha256::digest(&record)[..]).then_some(record))
}

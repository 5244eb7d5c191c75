//! A journal's file: its lock, its header, and the writing of its records.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::base::error::{Error, Result};
use crate::base::precision::Precision;
use crate::format::fingerprint::fingerprint;
use crate::scene::Scene;
use crate::traces::Shard;

/// How often the file is flushed to the disk, which bounds the work that a power cut loses. A
/// killed process loses nothing that it has written.
const SYNC_INTERVAL: Duration = Duration::from_secs(2);
/// The most bytes that are read in search of the end of the first line.
const LONGEST_HEADER: u64 = 16 << 20;

/// The run that a journal belongs to, and the version of the format that its records have.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub format_version: u64,
    pub scene: &'a Scene,
    pub precision: Precision,
    pub shard: Shard,
}

/// The journal's first line, which says which run it belongs to.
#[derive(Deserialize, PartialEq, Serialize)]
struct Header {
    #[serde(rename = "groundwave_resume")]
    format_version: u64,
    fingerprint: String,
    /// The shard's index and count.
    #[serde(rename = "share")]
    shard: [usize; 2],
    /// The random seeds that were drawn for the scene. A resumed scan has to use them again.
    drawn_seeds: Vec<u64>,
}

impl Header {
    fn new(subject: Subject) -> Self {
        Self {
            format_version: subject.format_version,
            fingerprint: fingerprint(subject.scene, subject.precision),
            shard: [subject.shard.index, subject.shard.count],
            drawn_seeds: subject.scene.drawn_seeds.clone(),
        }
    }
}

/// What to do if the journal holds the traces of an earlier run.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EarlierTraces {
    /// Stop with an error, so that no work is lost by accident.
    Refuse,
    /// Keep those traces, and compute only the others.
    Resume,
    /// Throw those traces away, and start again.
    Discard,
}

/// An open journal, which only this process can write. Dropping it keeps the file if it holds any
/// record, and otherwise removes it.
pub(super) struct JournalFile {
    file: File,
    path: PathBuf,
    /// The position at which the header ends.
    first_record: u64,
    is_kept: bool,
    last_sync: Instant,
}

impl JournalFile {
    /// Opens or creates the journal for the result at `output`. It comes with the subject's scene,
    /// which has taken the seeds of the interrupted run if there was one.
    pub fn open(output: &Path, subject: Subject, earlier: EarlierTraces) -> Result<(Self, Scene)> {
        let path = output.with_added_extension("resume");
        let file = open_locked(&path)?;
        let mut reader = BufReader::new(&file);
        let stored_header = header_to_resume(&mut reader, &path, earlier)?;
        let first_record = reader
            .stream_position()
            .map_err(|why| unreadable(&path, why))?;

        let mut scene = subject.scene.clone();
        if let Some(stored) = &stored_header {
            scene.adopt_seeds(&stored.drawn_seeds);
        }
        let header = Header::new(Subject {
            scene: &scene,
            ..subject
        });
        let mut journal = Self {
            file,
            path,
            first_record,
            is_kept: stored_header.is_some(),
            last_sync: Instant::now(),
        };
        match stored_header {
            None => journal.begin(&header)?,
            Some(stored) if stored == header => {}
            Some(_) => {
                return Err(refusal(
                    &journal.path,
                    "cannot be resumed, since the scene, -n, --precision or --shard has changed: \
                     undo the change, or use --restart",
                ));
            }
        }
        Ok((journal, scene))
    }

    /// Opens or creates the journal for the file at `output`, whatever its header says. With
    /// `resume`, it comes with that header's line if any record follows. Otherwise the caller must
    /// [`Self::begin`] it, and until then it keeps what it has.
    pub fn open_with_any_header(output: &Path, resume: bool) -> Result<(Self, Option<Vec<u8>>)> {
        let path = output.with_added_extension("resume");
        let file = open_locked(&path)?;
        let line = line_before_records(&mut BufReader::new(&file), &path)?;
        let journal = Self {
            first_record: line.as_ref().map_or(0, Vec::len) as u64,
            is_kept: line.is_some(),
            last_sync: Instant::now(),
            file,
            path,
        };
        Ok((journal, line.filter(|_| resume)))
    }

    /// Replaces whatever the file holds with a header.
    pub fn begin(&mut self, header: &impl Serialize) -> Result<()> {
        let line = format!("{}\n", serde_json::json!(header));
        self.first_record = line.len() as u64;
        self.cut_off(0)?;
        self.write(SeekFrom::Start(0), &[line.as_bytes()])?;
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The position of the first record.
    pub fn first_record(&self) -> u64 {
        self.first_record
    }

    /// The file, ready to be read from this position.
    pub fn reader_at(&self, position: u64) -> io::Result<&File> {
        let mut reader = &self.file;
        reader.seek(SeekFrom::Start(position))?;
        Ok(reader)
    }

    /// The error for a failure to read the file.
    pub fn unreadable(&self, why: io::Error) -> Error {
        unreadable(&self.path, why)
    }

    /// Drops whatever follows the last intact record, which ends at `end`, so that new records can
    /// follow it.
    pub fn cut_off(&mut self, end: u64) -> Result<()> {
        self.is_kept = end > self.first_record;
        self.file
            .set_len(end)
            .map_err(|why| Error::writing(&self.path, why))
    }

    /// Adds a record that is given in pieces, and returns its position.
    pub fn append(&mut self, pieces: &[&[u8]]) -> Result<u64> {
        let position = self.write(SeekFrom::End(0), pieces)?;
        self.is_kept = true;
        Ok(position)
    }

    /// Writes a record over one of the same length.
    pub fn overwrite(&mut self, position: u64, pieces: &[&[u8]]) -> Result<()> {
        self.write(SeekFrom::Start(position), pieces)?;
        Ok(())
    }

    /// Writes the pieces one after another, and returns the position of the first.
    fn write(&mut self, place: SeekFrom, pieces: &[&[u8]]) -> Result<u64> {
        let failed = |why| Error::writing(&self.path, why);
        let position = self.file.seek(place).map_err(failed)?;
        for piece in pieces {
            self.file.write_all(piece).map_err(failed)?;
        }
        Ok(position)
    }

    /// Waits until the records are on the disk.
    pub fn sync(&mut self) -> Result<()> {
        self.file
            .sync_data()
            .map_err(|why| Error::writing(&self.path, why))?;
        self.last_sync = Instant::now();
        Ok(())
    }

    /// Does the same, unless that was done a short while ago.
    pub fn sync_when_due(&mut self) -> Result<()> {
        if self.last_sync.elapsed() > SYNC_INTERVAL {
            self.sync()?;
        }
        Ok(())
    }

    /// Lets the file be removed when it is dropped.
    pub fn discard(&mut self) {
        self.is_kept = false;
    }
}

impl Drop for JournalFile {
    fn drop(&mut self) {
        if self.is_kept {
            // If this fails, the operating system still has the records.
            let _ = self.file.sync_data();
        } else {
            // If the file stays, nothing is lost: the next run reuses it, or names it in an error.
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// The error for a journal that must not be used. `why` continues a sentence that begins with the
/// journal's path.
fn refusal(path: &Path, why: &str) -> Error {
    Error::Request(format!("{} {why}", path.display()))
}

/// The error for a journal that the system failed to read. The file is left as it is.
fn unreadable(path: &Path, why: io::Error) -> Error {
    let advice = "try again, or use --restart to discard it";
    refusal(path, &format!("cannot be read: {why}; {advice}"))
}

/// Opens or creates the journal's file, and locks it against other processes.
fn open_locked(path: &Path) -> Result<File> {
    // A link is refused too, since it could lead to a file that must not be truncated.
    if fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return Err(refusal(path, "is in the way: it is not a plain file"));
    }
    let file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
        .map_err(|why| Error::writing(path, why))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(refusal(
            path,
            "is in use: another run is writing the same result",
        )),
        // Some network file systems have no locks, and a scan must still run on them.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

/// Reads the journal's first line. It is `None` if nothing follows that line.
fn line_before_records(reader: &mut impl BufRead, path: &Path) -> Result<Option<Vec<u8>>> {
    let failed = |why| unreadable(path, why);
    let mut line = Vec::new();
    reader
        .take(LONGEST_HEADER)
        .read_until(b'\n', &mut line)
        .map_err(failed)?;
    let has_records = !reader.fill_buf().map_err(failed)?.is_empty();
    Ok(has_records.then_some(line))
}

/// Reads the journal's header. It is `None` if the scan is to start afresh, either because nothing
/// follows the header or because earlier traces are to be discarded.
fn header_to_resume(
    reader: &mut impl BufRead,
    path: &Path,
    earlier: EarlierTraces,
) -> Result<Option<Header>> {
    if earlier == EarlierTraces::Discard {
        return Ok(None);
    }
    let Some(line) = line_before_records(reader, path)? else {
        return Ok(None);
    };
    let Ok(header) = serde_json::from_slice(&line) else {
        return Err(refusal(
            path,
            "is damaged, or was not written by Groundwave: add --restart to replace it",
        ));
    };
    if earlier == EarlierTraces::Refuse {
        return Err(refusal(
            path,
            "holds the work of an interrupted run: add --resume to go on, or --restart to \
             discard it",
        ));
    }
    Ok(Some(header))
}

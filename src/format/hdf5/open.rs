//! Recognises a result file, and opens it for reading.

use std::fmt::Display;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use hdf5::File;

use super::attributes::Attributes;
use super::versions::FORMAT_VERSION;
use crate::base::diagnostic::plain_text;
use crate::base::error::{Error, Result};
use crate::format::hdf5_file::open_checked;

/// The attribute with the fingerprint of a result's scan.
pub(super) const FINGERPRINT: &str = "Fingerprint";
/// The extensions of results. gprMax 3 uses `out`.
const EXTENSIONS: [&str; 3] = ["h5", "hdf5", "out"];
/// How every HDF5 file begins.
const SIGNATURE: [u8; 4] = *b"\x89HDF";

/// Whether a file is a result rather than a scene, judged by its extension or its first bytes.
pub(crate) fn is_result(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    if EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
    {
        return true;
    }
    // A file that cannot be read is taken for a scene, and the scene's reader reports the error.
    path.is_file() && first_bytes(path).is_ok_and(|bytes| bytes == SIGNATURE)
}

/// A warning, if a result is to be written under a name that promises another format.
pub(crate) fn misleading_name(path: &Path) -> Option<String> {
    const EXPORTS: [&str; 6] = ["csv", "sgy", "segy", "dzt", "png", "gif"];
    const OTHERS: [&str; 17] = [
        "toml", "in", "txt", "tsv", "json", "jpg", "jpeg", "tif", "tiff", "svg", "pdf", "mp4",
        "npy", "npz", "xlsx", "dt1", "rd3",
    ];
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    let remedy = if EXPORTS.contains(&&*extension) {
        format!("end the name in .h5, and then make the .{extension} file with `groundwave export`")
    } else if OTHERS.contains(&&*extension) {
        "end the name in .h5".to_owned()
    } else {
        return None;
    };
    Some(plain_text(&format!(
        "the result {} is HDF5, whatever its name says; {remedy}",
        path.display()
    )))
}

fn first_bytes(path: &Path) -> io::Result<[u8; SIGNATURE.len()]> {
    let mut bytes = [0; SIGNATURE.len()];
    fs::File::open(path)?.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// The error for a file that cannot be read as a result.
pub(super) fn unreadable(path: &Path, why: impl Display) -> Error {
    let message = format!("cannot read {} as a result: {why}", path.display());
    Error::Request(plain_text(&message))
}

/// Opens a result, unless it is of a format that only a later Groundwave knows.
pub(super) fn open(path: &Path) -> Result<File> {
    let metadata = fs::metadata(path).map_err(|why| unreadable(path, why))?;
    if !metadata.is_file() {
        return Err(unreadable(path, "it is not a file"));
    }
    let file = open_checked(path).map_err(|why| unreadable(path, why))?;
    if let Some(version) = file.scalar::<i64>("GroundwaveFormatVersion")
        && version > FORMAT_VERSION
    {
        let why = format!("it has format version {version}; update Groundwave");
        return Err(unreadable(path, why));
    }
    // Without its label, a part would pass for a whole result.
    if file.attr(FINGERPRINT).is_ok() && file.text(FINGERPRINT).is_none() {
        return Err(unreadable(path, "it is damaged; copy it again"));
    }
    Ok(file)
}

/// The sources that each shot of a result has. It is 0 if the file does not say, or is no result.
pub(crate) fn source_count(path: &Path) -> usize {
    let file = open_checked(path).ok();
    file.and_then(|file| file.scalar("nsrc")).unwrap_or(0)
}

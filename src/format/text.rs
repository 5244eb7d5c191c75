//! Reads text files as editors and spreadsheets really save them. This is the one place where the
//! bytes of a scene or a table become text.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, Origin, SourceText};
use crate::base::limits;

/// The first bytes of every HDF5 file.
const HDF5_SIGNATURE: &[u8] = b"\x89HDF";

/// What old editors leave at the end of a file: zeros, and the end-of-file mark of DOS.
const END_PADDING: [char; 2] = ['\0', '\u{1a}'];

/// The carriage return, and Unicode's separators of lines and of paragraphs.
const OTHER_LINE_ENDS: [char; 3] = ['\r', '\u{2028}', '\u{2029}'];

/// Invisible characters that come with pasted text: the byte-order mark, the zero-width space, the
/// two marks of writing direction and the word joiner.
const ZERO_WIDTH: [char; 5] = ['\u{feff}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{2060}'];

/// Reads a text file. Errors point at `wanted_by`, the line that names the file, if one does.
pub(crate) fn read(path: &Path, wanted_by: &Origin) -> Result<Arc<SourceText>, Diagnostic> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    open(path, wanted_by)?
        .take(limits::TEXT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|why| wanted_by.error(format!("cannot read {name}: {why}")))?;
    if bytes.len() > limits::TEXT_BYTES {
        return Err(wanted_by.error(format!(
            "{name} is larger than the limit of {} MiB for a text file",
            limits::TEXT_BYTES >> 20
        )));
    }
    let Some(text) = decode(&bytes) else {
        let help = if bytes.starts_with(HDF5_SIGNATURE) {
            "it is HDF5, such as a result; give the scene that made it"
        } else {
            "it has zero bytes in it, so it is binary, UTF-32, or UTF-16 with no byte-order mark; \
             save it as plain text in UTF-8"
        };
        return Err(wanted_by
            .error(format!("{name} is not a text file"))
            .with_help(help));
    };
    Ok(Arc::new(SourceText { name, text }))
}

/// Opens a file of any kind. Errors point at `wanted_by`, the line that names the file.
pub(super) fn open(path: &Path, wanted_by: &Origin) -> Result<File, Diagnostic> {
    let cannot_read = |why: &str| {
        wanted_by
            .error(format!("cannot read {}: {why}", path.display()))
            .with_help("check the file's name and folder")
    };
    if path.is_dir() {
        return Err(cannot_read("it is a folder"));
    }
    File::open(path).map_err(|why| {
        let written = path.to_string_lossy();
        if !is_windows_path(&written) || path.is_absolute() {
            return cannot_read(&why.to_string());
        }
        let name = file_name(&written);
        cannot_read(&format!(
            "it is a Windows path, and there is no {name} beside the model"
        ))
        .with_help("copy the file into the model's folder, or give its path on this computer")
    })
}

/// Finds a file that a scene names. Each folder is tried in turn, with the path as it is written
/// and with backslashes read as Windows' separators. The last folder is the scene's own. A Windows
/// path that leads nowhere usually comes from another computer, so its file name is tried there
/// too. If the file is not found, this is the path that an error should name.
pub(super) fn locate(written: &str, folders: &[&Path]) -> PathBuf {
    let with_slashes = written.replace('\\', "/");
    for folder in folders {
        for spelling in [written, &with_slashes] {
            let path = folder.join(spelling);
            if path.is_file() {
                return path;
            }
        }
    }
    let own_folder = folders[folders.len() - 1];
    if !is_windows_path(written) {
        return own_folder.join(written);
    }
    let beside = own_folder.join(file_name(written));
    if beside.is_file() {
        beside
    } else {
        PathBuf::from(written)
    }
}

/// Whether a path may come from another computer that runs Windows. It begins with a drive or a
/// server, or it has backslashes and this system does not use them.
pub(super) fn is_windows_path(written: &str) -> bool {
    is_full_windows_path(written) || (!cfg!(windows) && written.contains('\\'))
}

/// Whether a path begins with a drive, as in `C:\`, or with a server, as in `\\lab`.
pub(super) fn is_full_windows_path(written: &str) -> bool {
    match written.as_bytes() {
        [drive, b':', b'\\' | b'/', ..] => drive.is_ascii_alphabetic(),
        bytes => bytes.starts_with(br"\\"),
    }
}

/// The last part of a path that has either kind of separator.
pub(super) fn file_name(written: &str) -> &str {
    written.rsplit(['/', '\\']).next().unwrap_or(written)
}

/// Turns bytes into text that ends its lines with `\n` and has no zero-width characters.
///
/// The bytes are UTF-8, unless a byte-order mark says that they are UTF-16. Bytes that are not
/// valid become U+FFFD, which does no harm in a comment or a title. The result is `None` if the
/// text has a zero in it, as binary files, UTF-32 and unmarked UTF-16 all do.
pub(super) fn decode(bytes: &[u8]) -> Option<String> {
    let (decoded, _, has_stray_bytes) = encoding_rs::UTF_8.decode(bytes);
    let mut text = decoded
        .trim_end_matches(END_PADDING)
        .replace("\r\r\n", "\n")
        .replace("\r\n", "\n")
        .replace(OTHER_LINE_ENDS, "\n")
        .replace(ZERO_WIDTH, "");
    if has_stray_bytes {
        // In Shift JIS and GBK, the second byte of a character may be that of a backslash. Left in
        // a TOML title, it would begin an escape.
        text = text.replace("\u{fffd}\\", "\u{fffd}\u{fffd}");
    }
    if text.contains('\0') {
        return None;
    }
    Some(text)
}

/// The help for a word that should have been a number.
pub(super) fn number_advice(word: &str) -> String {
    if let Some(foreign) = word.chars().find(|c| !c.is_ascii()) {
        return format!(
            "`{foreign}` (U+{:04X}) is not an ASCII character: \
             retype it with a plain keyboard layout",
            u32::from(foreign)
        );
    }
    let without_unit = word
        .trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '/')
        .trim();
    let advice = if word.contains(',') {
        "use a point for decimals, and no commas"
    } else if without_unit.parse::<f64>().is_ok() {
        "leave out the unit: values are in metres, seconds and hertz, such as 0.25, 6e-9 or 900e6"
    } else {
        "write it like 0.25 or 6e-9"
    };
    advice.to_owned()
}

/// The bytes of a source's text that `part` takes up. It must be a slice of that text.
pub(super) fn span_of(source: &SourceText, part: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - source.text.as_ptr() as usize;
    start..start + part.len()
}

/// The place of `part` in its file. It must be a slice of the source's text.
pub(super) fn origin_of(source: &Arc<SourceText>, part: &str) -> Origin {
    Origin::new(source, span_of(source, part))
}

//! Splits a model's text into commands, and splices in the files that it includes.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{commands, files};
use crate::base::diagnostic::{Diagnostic, Origin, SourceText};
use crate::base::limits;
use crate::format::draft::Draft;
use crate::format::paths::folder_of;
use crate::format::text::{self, origin_of, span_of};

/// The colon that Chinese and Japanese keyboard layouts type.
const FULL_WIDTH_COLON: char = '：';

/// The `#` that Chinese and Japanese keyboard layouts type.
const FULL_WIDTH_HASH: char = '＃';

/// One line of the form `#name: arguments`.
pub(super) struct Command {
    pub name: String,
    /// The file that the line is in.
    pub source: Arc<SourceText>,
    pub origin: Origin,
    /// The bytes of the source that follow the colon.
    arguments: Range<usize>,
}

impl Command {
    /// All that follows the colon.
    pub fn text(&self) -> &str {
        self.source.text[self.arguments.clone()].trim()
    }
}

/// The first command with this name.
pub(super) fn find<'a>(commands: &'a [Command], name: &str) -> Option<&'a Command> {
    commands.iter().find(|command| command.name == name)
}

/// The accepted commands of a file and of the files that it includes, in order. The result is
/// `None` if the model cannot be read as a whole, and the draft's errors then say why.
pub(super) fn read(
    source: &Arc<SourceText>,
    path: &Path,
    draft: &mut Draft,
) -> Option<Vec<Command>> {
    let mut reader = LineReader {
        draft,
        commands: Vec::new(),
        open_files: Vec::new(),
        bytes_read: 0,
        is_incomplete: false,
    };
    reader.read_file(source, path);
    reader.finish()
}

/// Collects the commands of a model, file by file.
struct LineReader<'a> {
    draft: &'a mut Draft,
    commands: Vec<Command>,
    /// The files that are being read, outermost first.
    open_files: Vec<PathBuf>,
    bytes_read: usize,
    /// Whether commands are missing, because of a Python block or of too many includes. Errors in
    /// the rest of the model would then only mislead.
    is_incomplete: bool,
}

impl LineReader<'_> {
    fn read_file(&mut self, source: &Arc<SourceText>, path: &Path) {
        // A path that cannot be resolved, such as a pipe's, is known by its spelling.
        let real_path = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        self.open_files.push(real_path);
        self.bytes_read += source.text.len();
        let mut in_python = false;
        for line in source.text.lines().map(str::trim_end) {
            if in_python {
                in_python = !line.starts_with("#end_python");
            } else if line.starts_with("#python") {
                in_python = true;
                self.refuse_python(source, line);
            } else if !line.starts_with("##") {
                let outcome = self.read_line(source, line, path);
                self.draft.record(outcome);
            }
        }
        self.open_files.pop();
    }

    fn refuse_python(&mut self, source: &Arc<SourceText>, line: &str) {
        self.is_incomplete = true;
        let error = origin_of(source, line)
            .error("#python blocks are not supported: code in a model is never run")
            .with_help(
                "if you trust the model, run its blocks from Python with \
                 `groundwave.load(FILE, run_python=True)`; they must be in that file, and not in \
                 one that it includes",
            );
        self.draft.errors.push(error);
    }

    /// Reads a line of the file at `path` that is neither a `##` comment nor Python.
    fn read_line(
        &mut self,
        source: &Arc<SourceText>,
        line: &str,
        path: &Path,
    ) -> Result<(), Diagnostic> {
        if !line.starts_with('#') {
            if let Some(warning) = warn_if_meant_as_command(source, line) {
                self.draft.scene.reader_warnings.push(warning);
            }
            return Ok(());
        }
        let command = self.parse_command(source, line)?;
        if command.name == "include_file" {
            return self.include(&command, path);
        }
        self.commands.push(command);
        Ok(())
    }

    /// Parses a line that begins with `#`. A wrong or missing colon is reported but the command is
    /// still read, so that its absence causes no further errors.
    fn parse_command(
        &mut self,
        source: &Arc<SourceText>,
        line: &str,
    ) -> Result<Command, Diagnostic> {
        let origin = origin_of(source, line);
        let (name, rest) = split_name(&line[1..]);
        let arguments = if let Some(arguments) = rest.strip_prefix(':')
            && !name.is_empty()
        {
            arguments
        } else if let Some(arguments) = rest.strip_prefix(FULL_WIDTH_COLON) {
            let error = origin
                .error("this colon is the full-width U+FF1A, not an ASCII one")
                .with_help("retype it with a plain keyboard layout");
            self.draft.errors.push(error);
            arguments
        } else if commands::is_supported(name) {
            let error = origin
                .error("the command has no colon after its name")
                .with_help("write it as `#name: arguments`");
            self.draft.errors.push(error);
            rest
        } else {
            return Err(origin
                .error("this line begins with # but is not a command")
                .with_help("a comment begins with ##; a command is `#name: arguments`"));
        };
        Ok(Command {
            name: name.to_owned(),
            source: source.clone(),
            origin,
            arguments: span_of(source, arguments),
        })
    }

    /// Reads the file that an `#include_file` names. It is looked for beside `includer`.
    fn include(&mut self, command: &Command, includer: &Path) -> Result<(), Diagnostic> {
        let origin = &command.origin;
        let written = command.text().trim_matches('"');
        let folders = [folder_of(includer)];
        let path = files::locate(written, &folders, origin, &mut self.draft.scene);
        let source = if let Err(error) = self.check_nesting(&path, origin) {
            Err(error)
        } else if let Err(error) = self.check_limits(&path, origin) {
            if self.is_incomplete {
                // The model is already refused, and one error is enough.
                return Ok(());
            }
            self.is_incomplete = true;
            Err(error)
        } else {
            text::read(&path, origin)
        };
        // An include that fails counts towards the limit too.
        self.draft.scene.inputs.push(path.clone());
        self.read_file(&source?, &path);
        Ok(())
    }

    /// Refuses to include a file that is already being read, or one that is nested too deeply.
    fn check_nesting(&self, path: &Path, origin: &Origin) -> Result<(), Diagnostic> {
        if std::fs::canonicalize(path).is_ok_and(|real| self.open_files.contains(&real)) {
            return Err(origin
                .error(format!("{} includes itself", path.display()))
                .with_help("remove this line"));
        }
        if self.open_files.len() > limits::INCLUDE_DEPTH {
            return Err(origin
                .error(format!(
                    "includes are nested deeper than the limit of {}",
                    limits::INCLUDE_DEPTH
                ))
                .with_help("join some of the files"));
        }
        Ok(())
    }

    /// Refuses, without reading it, a file that would give the model too many files or bytes.
    fn check_limits(&self, path: &Path, origin: &Origin) -> Result<(), Diagnostic> {
        // A file that has no length is reported when it is read.
        let length = std::fs::metadata(path).map_or(0, |metadata| metadata.len());
        let limit = if self.draft.scene.inputs.len() >= limits::INCLUDED_FILES {
            format!("{} files", limits::INCLUDED_FILES)
        } else if self.bytes_read as u64 + length > limits::TEXT_BYTES as u64 {
            format!("{} MiB", limits::TEXT_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(origin
            .error(format!(
                "with {}, the model and its includes pass the limit of {limit}",
                path.display()
            ))
            .with_help("import the ground as cells, with #geometry_objects_read"))
    }

    /// Reports the commands that are not accepted, and gives the others.
    fn finish(self) -> Option<Vec<Command>> {
        let from_version_2 = self
            .commands
            .iter()
            .find(|command| commands::is_from_version_2(&command.name));
        if let Some(command) = from_version_2 {
            // This one error explains all the others, so it replaces them.
            self.draft.errors = vec![refuse_version_2(command)];
            return None;
        }
        let mut accepted = Vec::new();
        for command in self.commands {
            if commands::is_accepted(&command.name) {
                accepted.push(command);
            } else {
                let error = commands::refusal(&command.name, &command.origin);
                self.draft.errors.push(error);
            }
        }
        if self.is_incomplete {
            return None;
        }
        Some(accepted)
    }
}

fn refuse_version_2(command: &Command) -> Diagnostic {
    command
        .origin
        .error(format!(
            "this is a GprMax version 2 file (it has #{}), which is not supported",
            command.name
        ))
        .with_help(
            "rewrite it for gprMax 3 or 4: #material for #medium, #dx_dy_dz for #dx_dy, \
             #waveform and #hertzian_dipole for #line_source and #tx",
        )
}

/// Splits what follows a `#` into the command's name and the rest of the line.
fn split_name(text: &str) -> (&str, &str) {
    let name_end = text
        .find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'))
        .unwrap_or(text.len());
    let (name, rest) = text.split_at(name_end);
    (name, rest.trim_start())
}

/// gprMax silently skips any line that does not begin with `#`. Such a line is skipped here too,
/// but it gets a warning if it looks like a command.
fn warn_if_meant_as_command(source: &Arc<SourceText>, line: &str) -> Option<Diagnostic> {
    let after_hash = line.trim_start().strip_prefix(['#', FULL_WIDTH_HASH])?;
    let (name, rest) = split_name(after_hash);
    let looks_like_command =
        rest.starts_with([':', FULL_WIDTH_COLON]) && commands::names().any(|known| known == name);
    if !looks_like_command {
        return None;
    }
    let cause = if line.starts_with(FULL_WIDTH_HASH) {
        "begins with the full-width U+FF03, not #"
    } else {
        "is indented"
    };
    let warning = origin_of(source, line)
        .warning(format!(
            "this #{name} {cause}, so it is ignored, as gprMax ignores it"
        ))
        .with_help("put the # in the first column, or write ## to make it a comment");
    Some(warning)
}

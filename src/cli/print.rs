//! Printing to the terminal.
//!
//! Results go to standard output, and everything else to standard error. Control characters are
//! removed from both, because text from a scene's file must not be able to drive the terminal.

use std::io::{ErrorKind, Write};

use crate::base::diagnostic::{Diagnostic, plain_lines, plain_text, render_all};
use crate::base::error::{Error, Result};

/// Prints a command's result on standard output. It is not an error if the reader has closed the
/// pipe, as `head` does.
pub(super) fn output(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{}", plain_lines(text)) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::writing("standard output".as_ref(), error))
        }
        _ => Ok(()),
    }
}

/// Prints a message on standard error.
pub(super) fn remark(text: &str) {
    // If standard error cannot be written, there is nowhere left to say so.
    let _ = writeln!(std::io::stderr(), "{}", plain_lines(text));
}

/// Prints a scene's warnings on standard error, with a blank line after them.
pub(super) fn warnings(warnings: &[Diagnostic]) {
    if !warnings.is_empty() {
        remark(&format!("{}\n", render_all(warnings)));
    }
}

/// Prints warnings that point at no line of a scene on standard error.
pub(super) fn plain_warnings(warnings: &[String]) {
    for warning in warnings {
        remark(&format!("warning: {warning}"));
    }
}

/// Prints the error that ends the program.
pub(super) fn error(error: &Error) {
    match error {
        // Each of a scene's errors has its own "error:" already.
        Error::Scene(_) => remark(&error.to_string()),
        _ => remark(&format!("error: {error}")),
    }
}

/// Prints a table on standard output, with its columns lined up.
pub(super) fn table<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<()> {
    let rows = Vec::from_iter([headings.map(str::to_owned)].into_iter().chain(rows));
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| widest(column).unwrap_or(0));
    rows.iter().try_for_each(|row| {
        let cells = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}"));
        output(Vec::from_iter(cells).join("  ").trim_end())
    })
}

/// Lines that each have a label and a text, for printing as two aligned columns.
#[derive(Default)]
pub(super) struct LabelledLines(Vec<(&'static str, String)>);

impl LabelledLines {
    pub fn add(&mut self, label: &'static str, text: impl AsRef<str>) {
        self.0.push((label, plain_text(text.as_ref())));
    }

    /// Prints the lines on standard output.
    pub fn print(&self) -> Result<()> {
        let label_widths = self.0.iter().map(|(label, _)| label.len());
        let width = label_widths.max().unwrap_or(0);
        let lines: Vec<String> = self
            .0
            .iter()
            .map(|(label, text)| format!("{label:width$}  {text}"))
            .collect();
        output(&lines.join("\n"))
    }
}

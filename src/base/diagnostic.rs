//! Errors and warnings that point at a line of the user's file.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use indexmap::IndexMap;

/// The decoded text of an input file.
#[derive(Debug)]
pub(crate) struct SourceText {
    /// What messages call the file. This is usually its path.
    pub name: String,
    pub text: String,
}

/// A range of bytes in an input file.
#[derive(Clone)]
struct Span {
    source: Arc<SourceText>,
    bytes: Range<usize>,
}

impl Span {
    /// The line on which the span begins, counted from 1.
    fn line(&self) -> usize {
        self.source.text[..self.bytes.start].matches('\n').count() + 1
    }

    /// The line on which the span begins, with the span underlined.
    fn snippet(&self) -> Snippet<'_, Annotation<'_>> {
        let text = &self.source.text;
        let line_start = match text[..self.bytes.start].rfind('\n') {
            Some(newline) => newline + 1,
            None => 0,
        };
        let line_end = match text[self.bytes.start..].find('\n') {
            Some(newline) => self.bytes.start + newline,
            None => text.len(),
        };
        let underlined = self.bytes.start - line_start..self.bytes.end.min(line_end) - line_start;
        Snippet::source(&text[line_start..line_end])
            .path(&self.source.name)
            .line_start(self.line())
            .annotation(AnnotationKind::Primary.span(underlined))
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

/// Where an item of a scene, and each of its values, was written in a file. The default origin
/// points nowhere, and is that of an item made in code.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    whole: Option<Span>,
    /// The place of each value, under its TOML key.
    values: Vec<(&'static str, Span)>,
    /// Which item of the scene this is. The editor sets it, so that a diagnostic can be traced to
    /// an item that is in no file.
    pub item: Option<Item>,
}

impl Origin {
    pub fn new(source: &Arc<SourceText>, bytes: Range<usize>) -> Self {
        let span = Span {
            source: source.clone(),
            bytes,
        };
        Self {
            whole: Some(span),
            ..Self::default()
        }
    }

    /// The byte at which the item begins in its file. This still identifies the item after the
    /// scene's items have been reordered.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub fn start(&self) -> Option<usize> {
        self.whole.as_ref().map(|span| span.bytes.start)
    }

    /// Records where the value with this TOML key was written.
    pub fn note(&mut self, key: &'static str, value: &Origin) {
        if let Some(span) = &value.whole {
            self.values.push((key, span.clone()));
        }
    }

    /// Whether a value was written under this TOML key.
    pub fn has(&self, key: &str) -> bool {
        self.values.iter().any(|(name, _)| *name == key)
    }

    /// Whether both items were written at the same place in the same file.
    pub fn is_same_place(&self, other: &Origin) -> bool {
        let (Some(own), Some(other)) = (&self.whole, &other.whole) else {
            return false;
        };
        Arc::ptr_eq(&own.source, &other.source) && own.bytes == other.bytes
    }

    /// The place of the value with this TOML key, or of the whole item if that value was not
    /// written.
    pub fn of(&self, key: &str) -> Origin {
        let whole = match self.values.iter().find(|(name, _)| *name == key) {
            Some((_, span)) => Some(span.clone()),
            None => self.whole.clone(),
        };
        Self {
            whole,
            values: Vec::new(),
            item: self.item,
        }
    }

    /// An error that points at this place.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.diagnostic(Severity::Error, message.into())
    }

    /// A warning that points at this place.
    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        self.diagnostic(Severity::Warning, message.into())
    }

    fn diagnostic(&self, severity: Severity, message: String) -> Diagnostic {
        Diagnostic {
            severity,
            message,
            help: None,
            span: self.whole.clone(),
            item: self.item,
            fix: None,
        }
    }
}

/// Identifies one item of a scene. An index counts from 0 among the items of the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "window"), expect(dead_code))]
pub(crate) enum Item {
    Domain,
    Survey,
    Object(usize),
    Source(usize),
    Receiver(usize),
    Probe(usize),
    DiffusionSource(usize),
}

#[cfg(feature = "window")]
impl Item {
    pub fn can_be_removed(self) -> bool {
        !matches!(self, Self::Domain | Self::Survey)
    }
}

/// A change to the scene that resolves a diagnostic, and that the editor can make by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fix {
    /// Sets the cell size, in metres.
    CellSize(f64),
    /// Sets the time window, in seconds.
    TimeWindow(f64),
    /// Sets the survey's number of traces.
    Traces(usize),
    /// Rounds the survey's steps to whole cells.
    RoundSteps,
    /// Lays a common-offset survey line across the scene.
    LayLine,
    AddSource,
    AddReceiver,
    /// Moves the diagnostic's object on in the painting order, so that nothing covers it.
    PaintLast,
    /// Pads the domain until no antenna is in the PML.
    LeavePml,
}

/// Whether a diagnostic stops the scene from running.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Severity {
    Error,
    Warning,
}

/// An error or a warning about a scene.
///
/// Its `Display` reads like a compiler's message, without colours. It gives the message, then the
/// file's name and the line with the offending value underlined, and then the help.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    severity: Severity,
    message: String,
    help: Option<String>,
    span: Option<Span>,
    /// The item of the scene that it is about, if the editor has marked the items' origins.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub(crate) item: Option<Item>,
    pub(crate) fix: Option<Fix>,
}

impl Diagnostic {
    /// Whether this is an error, which stops the scene from running. Otherwise it is a warning:
    /// the scene runs, but its result may not be what was meant.
    pub fn is_fault(&self) -> bool {
        self.severity == Severity::Error
    }

    /// What is wrong, without the file, the line or the help.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What it has in common with other diagnostics of its kind, and with none of another kind.
    #[cfg(feature = "window")]
    pub(crate) fn kind(&self) -> String {
        wording(&self.message)
    }

    /// Advice on how to put it right, if there is any.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The line that it points at, counted from 1. It is `None` if the diagnostic is about no
    /// particular line.
    pub fn line(&self) -> Option<usize> {
        self.span.as_ref().map(Span::line)
    }

    /// The message and then the help, without the file's line.
    pub(crate) fn in_one_line(&self) -> String {
        match &self.help {
            Some(help) => plain_text(&format!("{}; {help}", self.message)),
            None => plain_text(&self.message),
        }
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn fixed_by(mut self, fix: Fix) -> Self {
        self.fix = Some(fix);
        self
    }

    /// Adds "did you mean" if one of `names` is close to `written`, and otherwise lists them.
    pub(crate) fn suggest<'a>(
        self,
        written: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        const MOST_LISTED: usize = 24;
        let mut names: Vec<&str> = names.into_iter().collect();
        if let Some(name) = nearest(written, names.iter().copied()) {
            return self.with_help(format!("did you mean `{name}`?"));
        }
        if names.is_empty() {
            return self;
        }
        names.truncate(MOST_LISTED);
        self.with_help(format!("use one of: {}", names.join(", ")))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(plain_text(&self.message)));
        if let Some(span) = &self.span {
            group = group.element(span.snippet());
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(plain_text(help)));
        }
        f.write_str(&plain_lines(&Renderer::plain().render(&[group])))
    }
}

/// The name that `written` is most likely a misspelling of. Letter case is ignored, and a name may
/// differ by one edit, or by one for every three of its letters if that is more.
pub(crate) fn nearest<'a>(
    written: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    /// Only this many characters are compared, which bounds the time that a huge word takes.
    const LONGEST_NAME: usize = 64;
    let written: String = written
        .chars()
        .take(LONGEST_NAME)
        .flat_map(char::to_lowercase)
        .collect();
    let edits_to = |name: &str| strsim::damerau_levenshtein(&written, &name.to_lowercase());
    names
        .into_iter()
        .map(|name| (name, edits_to(name)))
        .filter(|(name, edits)| *edits <= (name.len() / 3).max(1))
        .min_by_key(|(_, edits)| *edits)
        .map(|(name, _)| name)
}

/// Replaces each control character with a space, so that text from a file cannot send commands to
/// a terminal.
pub(crate) fn plain_text(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Does the same as [`plain_text`], but keeps the line breaks.
pub(crate) fn plain_lines(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// Sorts diagnostics by file, and then by their place in it. Those with no place come last.
pub(crate) fn sort(diagnostics: &mut [Diagnostic]) {
    diagnostics.sort_by_cached_key(|diagnostic| {
        let span = diagnostic.span.as_ref();
        let place = span.map(|span| (span.source.name.clone(), span.bytes.start));
        (place.is_none(), place)
    });
}

/// Joins the warnings of each kind into the first of them, whose message then counts the others.
/// Errors stay as they are.
pub(crate) fn count_by_kind(diagnostics: &[Diagnostic]) -> Vec<Diagnostic> {
    let mut kinds: IndexMap<_, Vec<&Diagnostic>> = IndexMap::new();
    for (index, diagnostic) in diagnostics.iter().enumerate() {
        let error_number = diagnostic.is_fault().then_some(index);
        let kind = (error_number, wording(&diagnostic.message));
        kinds.entry(kind).or_default().push(diagnostic);
    }
    let joined = |alike: &Vec<&Diagnostic>| {
        let mut first = alike[0].clone();
        if alike.len() > 1 {
            let lines = other_lines(&first, &alike[1..]);
            first.message += &format!(" ({} like this{lines})", alike.len());
        }
        first
    };
    kinds.values().map(joined).collect()
}

/// A message without its numbers and its `quoted` names. Warnings of one kind have the same.
fn wording(message: &str) -> String {
    let unquoted = message.split('`').step_by(2);
    unquoted
        .flat_map(str::chars)
        .filter(|c| c.is_alphabetic())
        .collect()
}

/// Words that list the first few of the lines that `others` point at in the file of `first`.
fn other_lines(first: &Diagnostic, others: &[&Diagnostic]) -> String {
    const MOST_LISTED: usize = 5;
    let file = first.span.as_ref().map(|span| &span.source.name);
    let lines: Vec<String> = others
        .iter()
        .filter_map(|other| other.span.as_ref())
        .filter(|span| Some(&span.source.name) == file)
        .take(MOST_LISTED)
        .map(|span| span.line().to_string())
        .collect();
    let rest = if others.len() > lines.len() {
        ", …"
    } else {
        ""
    };
    match &lines[..] {
        [] => String::new(),
        [line] => format!("; also line {line}{rest}"),
        _ => format!("; also lines {}{rest}", lines.join(", ")),
    }
}

/// The diagnostics as one text, with a blank line between them. Each kind of warning is shown once,
/// and a long list is cut short.
pub(crate) fn render_all(diagnostics: &[Diagnostic]) -> String {
    const MOST_SHOWN: usize = 50;
    let diagnostics = count_by_kind(diagnostics);
    let mut paragraphs: Vec<String> = diagnostics
        .iter()
        .take(MOST_SHOWN)
        .map(ToString::to_string)
        .collect();
    if diagnostics.len() > MOST_SHOWN {
        paragraphs.push(format!("… and {} more", diagnostics.len() - MOST_SHOWN));
    }
    paragraphs.join("\n\n")
}

//! An export as a command line, which the window shows so that the user can repeat it in a script.

use super::file_kind::FileKind;
use super::request::Export;
use crate::base::named::Named;
use crate::base::units::significant;
use crate::processing::TraceChoice;
use crate::scene::BscanStyle;

impl Export {
    /// The options of `groundwave export` that write the same file. Those that have their default
    /// value, or no effect on this format, are left out.
    pub fn arguments(&self) -> Vec<String> {
        let settings = &self.processing;
        // The name may still be being typed. An unknown format is reported when it is written.
        let kind = FileKind::of(&self.output).unwrap_or(FileKind::Png);
        let draws_field = kind == FileKind::Gif || self.field_at.is_some();

        let mut arguments = Vec::new();
        let mut add = |option: &str, value: String| arguments.extend([option.to_owned(), value]);
        add("-o", self.output.to_string_lossy().into_owned());
        if settings.pipeline != kind.default_pipeline() {
            add("--process", settings.pipeline.to_string());
        }
        match settings.traces {
            TraceChoice::Usual => {}
            TraceChoice::Receiver(receiver) => add("--receiver", (receiver + 1).to_string()),
            TraceChoice::Shot(shot) => add("--shot", (shot + 1).to_string()),
            TraceChoice::All => add("--receiver", "all".to_owned()),
        }
        if let Some(component) = settings.component {
            add("--component", component.to_string());
        }
        if let Some(velocity) = settings.velocity {
            add("--velocity", format!("{velocity:e}"));
        }
        for layer in &settings.layers {
            add("--layer", joined(&[layer.thickness, layer.velocity]));
        }
        if let Some(section) = settings.section {
            add("--section", joined(&section));
        }
        if let Some(spacing) = settings.spacing {
            add("--spacing", spacing.to_string());
        }
        if kind.is_picture() && settings.contrast != 0.0 {
            add("--contrast", settings.contrast.to_string());
        }
        if kind.is_picture() && settings.style != BscanStyle::default() {
            add("--style", settings.style.to_string());
        }
        let marks = &self.interpretation.marks;
        for pick in marks.picks.iter().filter(|_| kind.is_picture()) {
            add(
                "--pick",
                joined(&[pick.place, pick.time, pick.velocity, pick.radius]),
            );
        }
        if let Some(ruler) = marks.ruler.filter(|_| kind.is_picture()) {
            add("--ruler", joined(ruler.ends.as_flattened()));
        }
        if let Some(series) = &self.series {
            let [first, last] = series.times;
            add("--snapshots", joined(&[first, last, series.interval]));
            if let Some(corners) = series.region {
                add("--region", joined(corners.as_flattened()));
            }
            let names: Vec<&str> = series.components.iter().map(|one| one.name()).collect();
            if !names.is_empty() {
                add("--fields", names.join(","));
            }
        }
        if (draws_field || self.series.is_some())
            && let Some(trace) = self.trace
        {
            add("--trace", (trace + 1).to_string());
        }
        if let Some(time) = self.field_at {
            add("--field-at", format!("{time:e}"));
        }
        if draws_field && self.field_gain != 0.0 {
            add("--field-gain", self.field_gain.to_string());
        }
        if settings.scattered {
            arguments.push("--scattered".to_owned());
        }
        if kind.is_picture() && !self.outlines {
            arguments.push("--no-outlines".to_owned());
        }
        arguments
    }
}

/// Numbers with colons between them, each with the digits that it needs to read back exactly.
fn joined(numbers: &[f64]) -> String {
    let words: Vec<String> = numbers
        .iter()
        .map(|&number| significant(number, 17))
        .collect();
    words.join(":")
}

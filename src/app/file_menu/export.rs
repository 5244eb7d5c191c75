//! Turns the export form into an export, and into the command that writes the same file.

use crate::app::files::ExportForm;
use crate::app::state::App;
use crate::app::workers::{JobKind, OtherRun, ProcessingRequest};
use crate::base::precision::Precision;
use crate::format::export::{Export, FileKind};
use crate::format::refuse_to_overwrite;
use crate::processing::{Comparison, Pipeline, ProcessingSettings, TraceChoice};
use crate::scene::Marks;

impl App {
    /// The export that the form and the settings on screen describe.
    pub(super) fn export_of(&self, form: &ExportForm, kind: FileKind) -> Export {
        let mut processing = self.radargram.processing.clone();
        // A picture shows the part of the line that is in view, and a file of numbers has all of
        // it.
        let bscan = self.radargram.bscan().filter(|_| kind.is_picture());
        processing.section = bscan.and_then(|bscan| self.plots.places_in_view(bscan));
        processing.section = processing.section.map(|ends| ends.map(Marks::rounded));
        if kind == FileKind::Hdf5 && !form.is_hdf5_processed {
            processing = ProcessingSettings::default();
        } else if kind != FileKind::Hdf5 && !form.is_processed {
            processing.pipeline = Pipeline::default();
            processing.comparison = None;
        }
        if kind != FileKind::Png && processing.comparison != Some(Comparison::Difference) {
            processing.comparison = None;
        }
        if form.has_all_receivers && self.offers_all_receivers(kind) {
            processing.traces = TraceChoice::All;
        }
        let trace = match &self.playback {
            Some(playback) if playback.is_wave() => Some(playback.trace()),
            _ => None,
        };
        Export {
            output: form.output().to_owned(),
            processing,
            trace,
            field_at: None,
            field_gain: self.settings.gain,
            interpretation: self.radargram.interpretation(),
            outlines: self.radargram.show_outlines,
            series: form.series.clone(),
        }
    }

    /// Whether a file of this kind could hold traces that are not on screen.
    pub(super) fn offers_all_receivers(&self, kind: FileKind) -> bool {
        let is_data = matches!(kind, FileKind::Csv | FileKind::Segy | FileKind::Dzt);
        let processed = self.radargram.processed();
        is_data && processed.is_some_and(|shown| shown.line_traces < shown.recorded_traces)
    }

    /// Whether the open scene is a diffusion, and there are no stored traces to export instead of
    /// its readings.
    pub(super) fn exports_readings(&self) -> bool {
        let is_diffusion = self
            .document
            .as_ref()
            .is_some_and(|document| document.is_diffusion());
        is_diffusion && self.radargram.picture.is_none()
    }

    /// The shell command that writes the same file. If the scene has unsaved edits, the command
    /// reads the file that they will be saved in. There is none for a comparison with a kept run.
    pub(super) fn command_for(&self, export: &Export) -> Option<String> {
        let source = if self.is_unsaved() {
            self.file_to_save()
        } else {
            self.source.clone()
        };
        let mut words = vec![
            "groundwave".to_owned(),
            "export".to_owned(),
            source.to_string_lossy().into_owned(),
        ];
        words.extend(export.arguments());
        words.extend(
            self.files
                .reading
                .iter()
                .flat_map(|reading| reading.options.arguments()),
        );
        if let Some(comparison) = export.processing.comparison {
            let OtherRun::File(other, reading) = self.radargram.processed()?.other_run.as_ref()?
            else {
                return None;
            };
            let option = match comparison {
                Comparison::SideBySide | Comparison::Wipe => "--beside",
                Comparison::Difference => "--minus",
            };
            words.extend([option.to_owned(), other.to_string_lossy().into_owned()]);
            words.extend(reading.arguments());
        }
        if let Some(document) = &self.document
            && !self.is_unsaved()
            && document.traces_of_source != Some(document.scene.traces())
        {
            words.push("-n".to_owned());
            words.push(document.scene.traces().to_string());
        }
        if self.precision == Precision::Double {
            words.push("--precision=double".to_owned());
        }
        let quoted: Vec<String> = words.into_iter().map(quote_for_shell).collect();
        Some(quoted.join(" "))
    }

    /// Checks that the file can be written at this moment. The error tells the user why not.
    pub(super) fn check_export(&self, export: &Export, kind: FileKind) -> Result<(), String> {
        let mut inputs = vec![self.source.clone()];
        if let Some(processed) = self.radargram.processed()
            && let Some(OtherRun::File(other, _)) = &processed.other_run
        {
            inputs.push(other.clone());
        }
        if let Some(document) = &self.document {
            if !document.errors.is_empty() {
                return Err("Fix the error in the scene first.".to_owned());
            }
            if self.is_opening {
                return Err("The scene has not finished opening yet.".to_owned());
            }
            inputs.extend_from_slice(&document.scene.inputs);
        } else if kind == FileKind::Gif || (!export.has_bscan(kind) && self.files.reading.is_none())
        {
            return Err("This format needs a scene, and the open result has none.".to_owned());
        }
        if let (Some(series), Some(playback)) = (&export.series, &self.playback) {
            if kind != FileKind::Hdf5 {
                return Err("The name must end in .h5.".to_owned());
            }
            let steps = series.steps(playback.info.timeline);
            let contents = series.contents(playback.scene());
            steps.and(contents).map_err(|error| error.to_string())?;
        }
        // These run their own simulation, so they need not wait for the scan.
        let needs_no_traces = kind == FileKind::Gif
            || export.series.is_some()
            || (self.exports_readings() && kind.holds_readings());
        if !needs_no_traces {
            if self.radargram.picture.is_none() {
                return Err("This scene has no radargram.".to_owned());
            }
            if !self.radargram.is_complete() {
                return Err("The scan has not finished yet.".to_owned());
            }
        }
        refuse_to_overwrite(&inputs, &export.output).map_err(|error| error.to_string())
    }

    /// Has the processor's thread write the file.
    pub(super) fn send_export(&mut self, export: Export) {
        if let Some(ticket) = self.jobs.begin(JobKind::Export, self.revision) {
            self.message = None;
            self.workers.send_to_processor(ProcessingRequest::Export {
                export: Box::new(export),
                ticket,
            });
        }
    }
}

/// Quotes a word if a shell would need that. `shlex` alone would also quote harmless characters.
fn quote_for_shell(word: String) -> String {
    let is_harmless = |c: char| c.is_ascii_alphanumeric() || "-_.,:=/+".contains(c);
    if word.chars().all(is_harmless) {
        return word;
    }
    // Only a word with a NUL in it cannot be quoted, and no file can have such a name.
    shlex::try_quote(&word).unwrap_or_default().into_owned()
}

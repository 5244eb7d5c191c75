//! The export dialog.

use std::path::Path;

use egui::{Button, Context, Label, RichText, TextEdit, Ui};

use crate::app::files::{Dialog, ExportForm, Picker, Purpose, show_modal};
use crate::app::state::App;
use crate::base::named::Named;
use crate::format::export::{Export, FileKind};

/// A format as the dialog offers it.
struct Format {
    kind: FileKind,
    label: &'static str,
    description: &'static str,
}

const FORMATS: [Format; 6] = [
    Format {
        kind: FileKind::Png,
        label: "PNG",
        description: "The radargram as a figure, with axes and a colour bar.",
    },
    Format {
        kind: FileKind::Gif,
        label: "GIF",
        description: "An animation of the wave at this trace, above the radargram.",
    },
    Format {
        kind: FileKind::Csv,
        label: "CSV",
        description: "A table: a row for each sample, and a column for each trace.",
    },
    Format {
        kind: FileKind::Segy,
        label: "SEG-Y",
        description: "The traces and their positions, as IEEE floats resampled to whole \
                      picoseconds.",
    },
    Format {
        kind: FileKind::Dzt,
        label: "DZT",
        description: "GSSI's format, in 32-bit integers.",
    },
    Format {
        kind: FileKind::Hdf5,
        label: "HDF5",
        description: "Every receiver's raw traces in gprMax's layout, with the scene. Processed \
                      traces are written with their axes instead.",
    },
];

const DIFFUSION_FORMATS: [Format; 4] = [
    Format {
        kind: FileKind::Png,
        label: "PNG",
        description: "All the probes in one plot, with the surveys of any time-lapse.",
    },
    Format {
        kind: FileKind::Gif,
        label: "GIF",
        description: "An animation of the diffusion.",
    },
    Format {
        kind: FileKind::Csv,
        label: "CSV",
        description: "A table: a row for each reading or survey, and a column for each probe.",
    },
    Format {
        kind: FileKind::Hdf5,
        label: "HDF5",
        description: "The readings, the last field and the traces of every survey, with the scene.",
    },
];

/// How the user left the export dialog.
enum Answer {
    Write(Box<Export>),
    /// The user wants to choose the file in the picker, and then come back.
    Browse,
    Cancel,
}

impl App {
    /// Opens the export dialog.
    pub(in crate::app) fn begin_export(&mut self) {
        let kind = if self.radargram.picture.is_some() || self.exports_readings() {
            FileKind::Png
        } else {
            FileKind::Gif
        };
        let form = ExportForm::new(&self.beside_source(kind.name()));
        self.files.dialog = Some(Dialog::Export(form));
    }

    /// Shows the export dialog for one frame, and acts on its answer.
    pub(super) fn export_dialog(&mut self, context: &Context, mut form: ExportForm) {
        match show_modal(context, Answer::Cancel, |ui| self.export_ui(ui, &mut form)) {
            None => self.files.dialog = Some(Dialog::Export(form)),
            Some(Answer::Write(export)) => self.send_export(*export),
            Some(Answer::Browse) => {
                let output = form.output().to_owned();
                let picker = Picker::suggesting(Purpose::Export(form), &output);
                self.files.dialog = Some(Dialog::Picker(picker));
            }
            Some(Answer::Cancel) => {}
        }
    }

    fn export_ui(&self, ui: &mut Ui, form: &mut ExportForm) -> Option<Answer> {
        if let Some(series) = &mut form.series {
            ui.heading("Record snapshots");
            self.series_ui(ui, series);
        } else {
            ui.heading("Export");
            self.formats_ui(ui, form);
        }
        let wants_to_browse = path_ui(ui, form);

        // While the name has no known extension, the command is shown as for a PNG.
        let (kind, unknown_format) = match FileKind::of(form.output()) {
            Ok(kind) => (kind, None),
            Err(error) => (FileKind::Png, Some(error.to_string())),
        };
        let export = self.export_of(form, kind);
        let obstacle = unknown_format.or_else(|| self.check_export(&export, kind).err());
        ui.separator();
        self.command_ui(ui, &export);
        ui.separator();
        let answer = buttons_ui(ui, export, obstacle);
        if wants_to_browse {
            Some(Answer::Browse)
        } else {
            answer
        }
    }

    /// Shows the command that writes the same file, with a button that copies it.
    fn command_ui(&self, ui: &mut Ui, export: &Export) {
        let Some(command) = self.command_for(export) else {
            ui.weak("No command can write this file, because the kept run is in no file.");
            return;
        };
        let caption = if self.is_unsaved() {
            "Once the scene is saved, this command writes the same file"
        } else {
            "This command writes the same file"
        };
        ui.horizontal(|ui| {
            ui.weak(caption);
            if ui.small_button("Copy").clicked() {
                ui.ctx().copy_text(command.clone());
            }
        });
        ui.add(Label::new(RichText::new(command).monospace()).selectable(true));
    }

    /// Draws a button for each format, what the chosen one holds, and its options.
    fn formats_ui(&self, ui: &mut Ui, form: &mut ExportForm) {
        let formats: &[Format] = if self.exports_readings() {
            &DIFFUSION_FORMATS
        } else {
            &FORMATS
        };
        // An unknown extension selects no format. It is reported beside the button that writes.
        let chosen = FileKind::of(form.output()).ok();
        ui.horizontal(|ui| {
            for format in formats {
                let button = Button::new(format.label).selected(chosen == Some(format.kind));
                if ui.add(button).clicked() {
                    form.set_output(&Path::new(&form.path).with_extension(format.kind.name()));
                    form.is_processed = format.kind.is_picture();
                }
            }
        });
        let kind = chosen.unwrap_or(FileKind::Png);
        let format = formats.iter().find(|format| format.kind == kind);
        ui.label(format.map_or("", |format| format.description));
        let Some(processed) = self.radargram.processed() else {
            return;
        };
        let is_processed = match kind {
            FileKind::Hdf5 => &mut form.is_hdf5_processed,
            _ => &mut form.is_processed,
        };
        ui.checkbox(is_processed, "Apply the processing that is on screen");
        if self.offers_all_receivers(kind) {
            let label = format!(
                "All {} traces of every receiver, not only the {} on screen",
                processed.recorded_traces, processed.line_traces
            );
            ui.checkbox(&mut form.has_all_receivers, label);
        }
    }
}

/// Draws the field for the file's path. Returns whether Browse was clicked.
fn path_ui(ui: &mut Ui, form: &mut ExportForm) -> bool {
    let row = ui.horizontal(|ui| {
        let label = ui.label("File");
        let browse = ui.button("Browse…");
        let field = TextEdit::singleline(&mut form.path).desired_width(f32::INFINITY);
        ui.add(field).labelled_by(label.id);
        browse.clicked()
    });
    row.inner
}

/// Draws the buttons that end the dialog. `obstacle` is why the file cannot be written yet.
fn buttons_ui(ui: &mut Ui, export: Export, obstacle: Option<String>) -> Option<Answer> {
    let label = if export.output.exists() {
        "Replace the file"
    } else {
        "Write the file"
    };
    let mut answer = None;
    ui.horizontal(|ui| {
        let write = Button::new(label).selected(true);
        if ui.add_enabled(obstacle.is_none(), write).clicked() {
            answer = Some(Answer::Write(Box::new(export)));
        }
        if ui.button("Cancel").clicked() {
            answer = Some(Answer::Cancel);
        }
        if let Some(obstacle) = obstacle {
            let warning = RichText::new(obstacle).color(ui.visuals().warn_fg_color);
            ui.add(Label::new(warning).wrap());
        }
    });
    answer
}

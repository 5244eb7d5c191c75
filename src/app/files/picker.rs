//! The dialog in which the user chooses a file. It is drawn in the window, so it needs nothing from
//! the desktop, and also works over `ssh -X`.

use std::path::{Path, PathBuf};

use egui::{Button, Frame, Id, Key, Label, ScrollArea, TextEdit, Ui};

use super::export_form::ExportForm;
use super::folder::{Entry, EntryKind, Folder};
use super::intent::Intent;
use crate::app::widgets::{ROW_HEIGHT, list_row};
use crate::format::{field, folder_of};

/// The height of the list of files, in points.
const LIST_HEIGHT: f32 = 220.0;

/// What the file is chosen for.
pub enum Purpose {
    Open,
    /// It is the result or the measured line to compare the radargram with.
    Compare,
    /// It is the table to write the picks to.
    SavePicks,
    /// It is the scene that an inversion of the open traces starts from.
    Start,
    /// It is the file to write the inversion to.
    SaveInversion,
    Save {
        /// What to do once the scene is saved.
        then: Option<Intent>,
    },
    /// The form is shown again when the picker closes.
    Export(ExportForm),
}

impl Purpose {
    fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open a scene, a gprMax model, a result or a measured line",
            Self::Compare => "Choose the result or the measured line to compare with",
            Self::SavePicks => "Save the picks as a table",
            Self::Start => "Choose the scene that the inversion starts from",
            Self::SaveInversion => "Save the ground that the inversion has found",
            Self::Save { .. } => "Save the scene",
            Self::Export(_) => "Choose the file to export to",
        }
    }

    /// Whether the file is written as soon as it is chosen.
    fn writes(&self) -> bool {
        matches!(
            self,
            Self::Save { .. } | Self::SavePicks | Self::SaveInversion
        )
    }

    /// The extensions of the files that are listed.
    fn extensions(&self) -> Vec<&'static str> {
        let traces = [&["h5", "hdf5", "out"][..], &field::EXTENSIONS].concat();
        match self {
            Self::Open => [&["toml", "in"][..], &traces].concat(),
            Self::Compare => traces,
            Self::SavePicks => vec!["csv"],
            Self::Start => vec!["toml", "in", "h5", "hdf5"],
            Self::SaveInversion => vec!["h5", "hdf5"],
            Self::Save { .. } => vec!["toml"],
            Self::Export(_) => vec!["png", "gif", "csv", "sgy", "segy", "dzt", "h5", "hdf5"],
        }
    }
}

/// How the user closed the picker.
pub enum PickerAnswer {
    Chosen(PathBuf),
    Cancel,
}

/// A list of one folder's files, above a field for a file's name.
pub struct Picker {
    pub purpose: Purpose,
    folder: Folder,
    /// The text of the field: a name, a path from `folder`, or an absolute path.
    name: String,
    /// Whether the field is to take the keyboard's focus in the next frame.
    wants_focus: bool,
}

impl Picker {
    /// A picker that starts in a folder, with no name filled in.
    pub fn in_folder(purpose: Purpose, folder: &Path) -> Self {
        Self {
            folder: Folder::read(folder, &purpose.extensions()),
            purpose,
            name: String::new(),
            wants_focus: true,
        }
    }

    /// A picker that starts in the folder of a file, with that file's name filled in.
    pub fn suggesting(purpose: Purpose, file: &Path) -> Self {
        let name = file.file_name().unwrap_or_default();
        Self {
            name: name.to_string_lossy().into_owned(),
            ..Self::in_folder(purpose, folder_of(file))
        }
    }

    fn go_to(&mut self, folder: &Path) {
        self.folder = Folder::read(folder, &self.purpose.extensions());
    }

    /// The path that the field names. An absolute path, or another drive, replaces the folder.
    fn named_path(&self) -> PathBuf {
        self.folder.path.join(self.name.trim())
    }

    /// Whether confirming would write over a file at once. An export is not written until its own
    /// dialog is confirmed.
    fn would_replace(&self) -> bool {
        self.purpose.writes() && self.named_path().is_file()
    }

    /// Draws the picker, and returns its answer once there is one.
    pub fn ui(&mut self, ui: &mut Ui) -> Option<PickerAnswer> {
        ui.heading(self.purpose.title());
        self.location_ui(ui);
        let is_double_clicked = self.list_ui(ui);
        let is_enter_pressed = self.name_ui(ui);

        // Only a click on the button replaces a file, so that a stray key cannot.
        let mut is_confirmed = is_double_clicked
            && matches!(
                self.purpose,
                Purpose::Open | Purpose::Compare | Purpose::Start
            )
            || is_enter_pressed && !self.would_replace();
        let mut is_cancelled = false;
        ui.horizontal(|ui| {
            let has_name = !self.name.trim().is_empty();
            let confirm = Button::new(self.confirm_label()).selected(true);
            is_confirmed |= ui.add_enabled(has_name, confirm).clicked();
            is_cancelled = ui.button("Cancel").clicked();
        });

        if is_confirmed {
            self.confirm()
        } else if is_cancelled {
            Some(PickerAnswer::Cancel)
        } else {
            None
        }
    }

    /// Draws the buttons that lead to well-known folders, the folder's path, and any error.
    fn location_ui(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            if let Some(home) = dirs::home_dir()
                && ui.button("Home folder").clicked()
            {
                self.go_to(&home);
            }
            let working = ui
                .button("Working folder")
                .on_hover_text("The folder that Groundwave was started in");
            if working.clicked() {
                self.go_to(Path::new("."));
            }
        });
        ui.add(Label::new(self.folder.path.to_string_lossy()).truncate());
        if let Some(error) = &self.folder.error {
            let message = format!("This folder cannot be listed: {error}");
            ui.colored_label(ui.visuals().warn_fg_color, message);
        }
    }

    /// Draws the folder's entries, and follows a click on one. Returns whether a file was
    /// double-clicked.
    fn list_ui(&mut self, ui: &mut Ui) -> bool {
        let frame = Frame::canvas(ui.style()).inner_margin(4.0);
        let Some(click) = frame.show(ui, |ui| self.rows_ui(ui)).inner else {
            return false;
        };
        match click.entry.kind {
            EntryKind::Folder => {
                self.go_to(&self.folder.path.join(click.entry.name));
                false
            }
            EntryKind::File => {
                self.name = click.entry.name;
                click.is_double
            }
        }
    }

    fn rows_ui(&self, ui: &mut Ui) -> Option<Click> {
        let entries = &self.folder.entries;
        let mut click = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical()
            .id_salt(&self.folder.path)
            .max_height(LIST_HEIGHT)
            .min_scrolled_height(LIST_HEIGHT)
            .auto_shrink(false)
            .show_rows(ui, ROW_HEIGHT, entries.len(), |ui, visible| {
                for entry in &entries[visible] {
                    let row = list_row(ui, entry.name == self.name, entry.label());
                    if row.clicked() {
                        click = Some(Click {
                            entry: entry.clone(),
                            is_double: row.double_clicked(),
                        });
                    }
                }
            });
        click
    }

    /// Draws the field for the name. Returns whether Enter was pressed in it.
    fn name_ui(&mut self, ui: &mut Ui) -> bool {
        let row = ui.horizontal(|ui| {
            let label = ui.label("File");
            // The fixed id keeps the focus here when an error appears above the field.
            let field = TextEdit::singleline(&mut self.name)
                .id(Id::unique("picker's file name"))
                .hint_text("A name, or the full path of a file or folder")
                .desired_width(f32::INFINITY);
            ui.add(field).labelled_by(label.id)
        });
        let field = row.inner;
        if self.wants_focus {
            self.wants_focus = false;
            field.request_focus();
        }
        field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
    }

    fn confirm_label(&self) -> &'static str {
        match self.purpose {
            Purpose::Export(_) => "Choose",
            _ if self.would_replace() => "Replace",
            _ if self.purpose.writes() => "Save here",
            _ => "Open",
        }
    }

    /// Chooses the file that the field names. If it names a folder, goes there instead.
    fn confirm(&mut self) -> Option<PickerAnswer> {
        let path = self.named_path();
        if !path.is_dir() {
            return Some(PickerAnswer::Chosen(path));
        }
        self.go_to(&path);
        self.name.clear();
        self.wants_focus = true;
        None
    }
}

/// A click on a row of the list.
struct Click {
    entry: Entry,
    is_double: bool,
}

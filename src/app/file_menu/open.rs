//! Opening, reloading and quitting, none of which loses unsaved work without asking.

use std::path::PathBuf;

use egui::{Context, ViewportCommand};

use crate::app::files::{Dialog, FileEvent, FinishedLoad, Intent, LoadKind, Picker, Purpose};
use crate::app::state::App;
use crate::format::field::ReadOptions;

impl App {
    /// Asks for a file to read.
    pub(in crate::app) fn choose_file(&mut self, purpose: Purpose) {
        let picker = Picker::in_folder(purpose, &self.files.folder);
        self.files.dialog = Some(Dialog::Picker(picker));
    }

    /// Carries out the intent, or first asks about the unsaved edits if there are any.
    pub(in crate::app) fn ask_or_proceed(&mut self, context: &Context, intent: Intent) {
        if self.is_unsaved() {
            self.files.dialog = Some(Dialog::Unsaved(intent));
        } else {
            self.proceed(context, intent);
        }
    }

    /// Carries out the intent, whether or not there are unsaved edits. Before it quits, it asks
    /// about an unsaved inversion.
    pub(super) fn proceed(&mut self, context: &Context, intent: Intent) {
        match intent {
            Intent::Open(path) => {
                self.files.start_loading(
                    path,
                    None,
                    ReadOptions::default(),
                    LoadKind::Open,
                    self.revision,
                );
            }
            Intent::Quit if self.has_unsaved_inversion() => {
                self.files.dialog = Some(Dialog::UnsavedInversion);
            }
            Intent::Quit => self.quit(context),
        }
    }

    /// Closes the window without asking anything more.
    pub(super) fn quit(&mut self, context: &Context) {
        self.files.is_quitting = true;
        context.send_viewport_cmd(ViewportCommand::Close);
    }

    /// If the window is being closed with unsaved work, keeps it open and asks about that.
    pub(in crate::app) fn guard_closing(&mut self, context: &Context) {
        let is_closing = context.input(|input| input.viewport().close_requested());
        let would_lose_work = self.is_unsaved() || self.has_unsaved_inversion();
        if is_closing && would_lose_work && !self.files.is_quitting {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            context.send_viewport_cmd(ViewportCommand::Minimized(false));
            self.ask_or_proceed(context, Intent::Quit);
        }
    }

    /// Reads the open file again. A gprMax model keeps the number of traces that it was given.
    pub(in crate::app) fn reload(&mut self) {
        let reading = self.files.reading.as_ref();
        self.reload_with(reading.map(|reading| reading.options).unwrap_or_default());
    }

    /// Does the same, with these corrections to the headers of an instrument's file.
    pub(in crate::app) fn reload_with(&mut self, options: ReadOptions) {
        let traces = match &self.document {
            Some(document) if document.traces_of_source.is_none() => Some(document.scene.traces()),
            _ => None,
        };
        self.files.start_loading(
            self.source.clone(),
            traces,
            options,
            LoadKind::Reload,
            self.revision,
        );
    }

    /// Takes in the files that have been dropped on the window, read, or changed on disk.
    pub(in crate::app) fn receive_files(&mut self, context: &Context) {
        if let Some(path) = dropped_file(context) {
            if self.files.has_dialog() {
                self.show_failure(format!(
                    "{} was not opened: answer the dialog, and then drop it again",
                    path.display()
                ));
            } else {
                self.ask_or_proceed(context, Intent::Open(path));
            }
        }
        while let Some(event) = self.files.next_event() {
            match event {
                FileEvent::Loaded(load) => self.finish_loading(*load),
                FileEvent::ChangedOnDisk => {
                    self.files.is_behind_disk = true;
                    if !self.is_unsaved() {
                        self.reload();
                    }
                }
            }
        }
    }

    fn finish_loading(&mut self, load: FinishedLoad) {
        let input = match load.input {
            Ok(input) => input,
            Err(error) => {
                self.show_failure(error);
                return;
            }
        };
        // The user has not been asked about any edits that were made while the file was read.
        let has_new_edits = load.revision != self.revision && self.is_unsaved();
        if !has_new_edits {
            self.show_input(input, load.kind);
        } else if load.kind == LoadKind::Open && !self.files.has_dialog() {
            self.files.dialog = Some(Dialog::Unsaved(Intent::Open(input.name)));
        }
    }
}

/// The first of the files that were dropped on the window in this frame.
fn dropped_file(context: &Context) -> Option<PathBuf> {
    context.input(|input| {
        let file = input.raw.dropped_files.first()?;
        Some(file.path().to_owned())
    })
}

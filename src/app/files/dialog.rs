//! The kinds of dialog, the frame that they share, and the questions about unsaved work.

use std::path::Path;

use egui::{Context, Frame, Id, Modal, Ui};

use super::export_form::ExportForm;
use super::intent::Intent;
use super::picker::Picker;

/// The width of a dialog's contents, in points.
const WIDTH: f32 = 500.0;

/// A dialog, which blocks the rest of the window until it is answered.
pub enum Dialog {
    /// Asks whether to save the edits before the intent is carried out.
    Unsaved(Intent),
    /// Asks whether to save the inversion instead of quitting.
    UnsavedInversion,
    Picker(Picker),
    Export(ExportForm),
}

/// Draws a dialog, and returns its answer if the user gave one in this frame. Pressing Escape or
/// clicking outside the dialog gives the answer `cancel`.
pub fn show_modal<Answer>(
    context: &Context,
    cancel: Answer,
    contents: impl FnOnce(&mut Ui) -> Option<Answer>,
) -> Option<Answer> {
    let frame = Frame::popup(&context.global_style()).inner_margin(16.0);
    let modal = Modal::new(Id::unique("dialog")).frame(frame);
    let response = modal.show(context, |ui| {
        ui.set_width(WIDTH);
        ui.spacing_mut().item_spacing.y = 7.0;
        contents(ui)
    });
    if response.should_close() {
        Some(cancel)
    } else {
        response.inner
    }
}

/// What the user wants done with unsaved work.
#[derive(Clone, Copy)]
pub enum UnsavedAnswer {
    Save,
    Discard,
    Cancel,
}

/// Asks what to do with the unsaved edits of `source`. Returns the answer once there is one.
pub fn ask_about_unsaved(ui: &mut Ui, source: &Path) -> Option<UnsavedAnswer> {
    let name = source.file_name().unwrap_or_default().display();
    ui.heading("Save the changes?");
    ui.label(format!("Your changes to {name} have not been saved."));
    answer_buttons(ui, "Save them", "Discard them")
}

/// Asks what to do with an inversion that quitting would lose. Returns the answer once there is one.
pub fn ask_about_inversion(ui: &mut Ui) -> Option<UnsavedAnswer> {
    ui.heading("Keep the inversion?");
    ui.label("The inversion's latest maps have not been saved.");
    answer_buttons(ui, "Keep it first…", "Discard it and quit")
}

fn answer_buttons(ui: &mut Ui, save: &str, discard: &str) -> Option<UnsavedAnswer> {
    let mut answer = None;
    ui.horizontal(|ui| {
        if ui.button(save).clicked() {
            answer = Some(UnsavedAnswer::Save);
        }
        if ui.button(discard).clicked() {
            answer = Some(UnsavedAnswer::Discard);
        }
        if ui.button("Cancel").clicked() {
            answer = Some(UnsavedAnswer::Cancel);
        }
    });
    answer
}

//! Shows the open dialog, and acts on its answer.

use egui::Context;

use super::save::with_scene_extension;
use crate::app::files::{
    Dialog, Intent, Picker, PickerAnswer, Purpose, UnsavedAnswer, ask_about_inversion,
    ask_about_unsaved, show_modal,
};
use crate::app::state::App;
use crate::app::workers::{InversionSubject, OtherRun, ProcessingRequest};
use crate::format::field::ReadOptions;
use crate::processing::Comparison;

impl App {
    /// Shows the dialog that is open, if there is one.
    ///
    /// The dialog is taken out of `self` while it is drawn. The function that draws it puts it back
    /// until it is answered, and may then open another.
    pub(in crate::app) fn dialog_ui(&mut self, context: &Context) {
        match self.files.dialog.take() {
            Some(Dialog::Unsaved(intent)) => self.unsaved_dialog(context, intent),
            Some(Dialog::UnsavedInversion) => self.unsaved_inversion_dialog(context),
            Some(Dialog::Picker(picker)) => self.picker_dialog(context, picker),
            Some(Dialog::Export(form)) => self.export_dialog(context, form),
            None => {}
        }
    }

    fn unsaved_dialog(&mut self, context: &Context, intent: Intent) {
        let answer = show_modal(context, UnsavedAnswer::Cancel, |ui| {
            ask_about_unsaved(ui, &self.source)
        });
        match answer {
            None => self.files.dialog = Some(Dialog::Unsaved(intent)),
            Some(UnsavedAnswer::Save) => self.save_then(context, Some(intent)),
            Some(UnsavedAnswer::Discard) => self.proceed(context, intent),
            Some(UnsavedAnswer::Cancel) => {}
        }
    }

    fn unsaved_inversion_dialog(&mut self, context: &Context) {
        match show_modal(context, UnsavedAnswer::Cancel, ask_about_inversion) {
            None => self.files.dialog = Some(Dialog::UnsavedInversion),
            Some(UnsavedAnswer::Save) => {
                // Another iteration would leave the file out of date.
                if let Some(inversion) = &mut self.inversion {
                    inversion.set_paused(true);
                }
                self.choose_file_for_inversion();
            }
            Some(UnsavedAnswer::Discard) => self.quit(context),
            Some(UnsavedAnswer::Cancel) => {}
        }
    }

    fn picker_dialog(&mut self, context: &Context, mut picker: Picker) {
        let Some(answer) = show_modal(context, PickerAnswer::Cancel, |ui| picker.ui(ui)) else {
            self.files.dialog = Some(Dialog::Picker(picker));
            return;
        };
        match (picker.purpose, answer) {
            (Purpose::Open, PickerAnswer::Chosen(path)) => {
                self.ask_or_proceed(context, Intent::Open(path));
            }
            (Purpose::Save { then }, PickerAnswer::Chosen(path)) => {
                self.save_to(context, with_scene_extension(path), then);
            }
            (Purpose::Compare, PickerAnswer::Chosen(path)) => {
                let request =
                    ProcessingRequest::SetOtherRun(OtherRun::File(path, ReadOptions::default()));
                self.workers.send_to_processor(request);
                self.radargram.processing.comparison = Some(Comparison::SideBySide);
            }
            (Purpose::SavePicks, PickerAnswer::Chosen(path)) => self.save_picks(path),
            (Purpose::Start, PickerAnswer::Chosen(start)) => {
                let data = self.source.clone();
                self.start_inversion(InversionSubject::OpenTraces { data, start });
            }
            (Purpose::SaveInversion, PickerAnswer::Chosen(path)) => self.save_inversion(path),
            (Purpose::Export(mut form), answer) => {
                if let PickerAnswer::Chosen(path) = answer {
                    form.set_output(&path);
                }
                self.files.dialog = Some(Dialog::Export(form));
            }
            (_, PickerAnswer::Cancel) => {}
        }
    }
}

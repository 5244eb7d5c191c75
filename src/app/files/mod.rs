//! The file dialogs, and the threads that read files and watch them for changes. Nothing here
//! knows of `App`: `file_menu` connects the two.

mod dialog;
mod export_form;
mod folder;
mod intent;
mod picker;
mod recent;
mod state;
mod watch;

pub(super) use dialog::{
    Dialog, UnsavedAnswer, ask_about_inversion, ask_about_unsaved, show_modal,
};
pub(super) use export_form::ExportForm;
pub(super) use intent::{Intent, LoadKind};
pub(super) use picker::{Picker, PickerAnswer, Purpose};
pub(super) use state::{FileEvent, Files, FinishedLoad};

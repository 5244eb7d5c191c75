//! Saves the ground that an inversion has found.

use std::path::PathBuf;

use crate::app::files::{Dialog, Picker, Purpose};
use crate::app::state::App;
use crate::format::refuse_to_overwrite;

impl App {
    /// Whether there is an inversion whose latest maps have not been saved.
    pub(super) fn has_unsaved_inversion(&self) -> bool {
        let picture = self.inversion.as_ref().and_then(|one| one.picture.as_ref());
        picture.is_some_and(|picture| picture.progress.is_unsaved)
    }

    pub(in crate::app) fn choose_file_for_inversion(&mut self) {
        let picker = Picker::suggesting(Purpose::SaveInversion, &self.beside_source("inverted.h5"));
        self.files.dialog = Some(Dialog::Picker(picker));
    }

    pub(super) fn save_inversion(&mut self, path: PathBuf) {
        let Some(inversion) = &self.inversion else {
            return;
        };
        match refuse_to_overwrite(&inversion.inputs, &path) {
            Ok(()) => inversion.save(path),
            Err(error) => self.show_failure(error),
        }
    }
}

//! Saves the radargram's picks as a table.

use std::path::PathBuf;

use crate::app::files::{Dialog, Picker, Purpose};
use crate::app::state::{App, Message};
use crate::app::workers::Notice;
use crate::format::csv::save_picks;

impl App {
    pub(in crate::app) fn choose_file_for_picks(&mut self) {
        let picker = Picker::suggesting(Purpose::SavePicks, &self.beside_source("picks.csv"));
        self.files.dialog = Some(Dialog::Picker(picker));
    }

    /// The file always gets the extension csv, so that it cannot replace a scene or a line.
    pub(super) fn save_picks(&mut self, mut path: PathBuf) {
        let Some(bscan) = self.radargram.bscan() else {
            return;
        };
        if !path
            .extension()
            .is_some_and(|own| own.eq_ignore_ascii_case("csv"))
        {
            path.add_extension("csv");
        }
        let rows = Vec::from_iter(
            self.radargram
                .marks
                .picks
                .iter()
                .map(|pick| pick.row(bscan)),
        );
        match save_picks(&path, &rows) {
            Ok(()) => self.message = Some(Message::Notice(Notice::Saved(path))),
            Err(error) => self.show_failure(error),
        }
    }
}

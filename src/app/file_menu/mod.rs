//! What the File menu does to the window: opening, reloading, saving and exporting.

mod dialogs;
mod export;
mod export_dialog;
mod inversion;
mod open;
mod picks;
mod save;
mod series_form;

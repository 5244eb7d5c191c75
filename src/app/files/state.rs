//! What the window remembers about files, and the events from the threads that wait on the disk.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};

use egui::Context;

use super::dialog::Dialog;
use super::intent::LoadKind;
use super::recent::RecentFiles;
use super::watch::Watcher;
use crate::base::error::Result;
use crate::base::precision::Precision;
use crate::format::Input;
use crate::format::field::{ReadOptions, Reading};

/// A message from a thread that waits on the disk.
pub enum FileEvent {
    Loaded(Box<FinishedLoad>),
    /// Another program has changed a file that the scene came from.
    ChangedOnDisk,
}

/// The outcome of [`Files::start_loading`].
pub struct FinishedLoad {
    pub input: Result<Input>,
    pub kind: LoadKind,
    /// The revision that was on screen when the file was asked for.
    pub revision: u64,
}

/// Sends events to the window, and wakes it.
#[derive(Clone)]
struct EventSender {
    sender: Sender<FileEvent>,
    context: Context,
}

impl EventSender {
    fn send(&self, event: FileEvent) {
        // This fails only if the window has closed, and then nobody needs the event.
        let _ = self.sender.send(event);
        self.context.request_repaint();
    }
}

/// The open dialog, and the reading and watching that are under way.
pub struct Files {
    pub dialog: Option<Dialog>,
    /// Where snapshots go, and where dialogs begin. It is empty for the working folder.
    pub folder: PathBuf,
    /// Whether the file has changed since it was read, and the scene on screen has not followed.
    pub is_behind_disk: bool,
    /// Whether the user has agreed to quit, so that the window closes without asking again.
    pub is_quitting: bool,
    pub watcher: Watcher,
    pub recent: RecentFiles,
    /// How the traces on screen were read, if they come from an instrument's file.
    pub reading: Option<Reading>,
    /// The revision that was last saved, and its file, until its traces have been kept beside it.
    pub awaiting_traces: Option<(u64, PathBuf)>,
    /// The precision that kept traces must have been computed in.
    precision: Precision,
    sender: EventSender,
    events: Receiver<FileEvent>,
}

impl Files {
    pub fn new(context: &Context, precision: Precision) -> Self {
        let (sender, events) = channel();
        let sender = EventSender {
            sender,
            context: context.clone(),
        };
        let watchers_sender = sender.clone();
        Self {
            dialog: None,
            folder: PathBuf::new(),
            is_behind_disk: false,
            is_quitting: false,
            watcher: Watcher::start(move || watchers_sender.send(FileEvent::ChangedOnDisk)),
            recent: RecentFiles::default(),
            reading: None,
            awaiting_traces: None,
            precision,
            sender,
            events,
        }
    }

    /// Reads a file on a thread of its own, which ends by sending [`FileEvent::Loaded`]. `traces`
    /// is the number of traces to give a gprMax model, and `options` are for an instrument's file.
    pub fn start_loading(
        &self,
        path: PathBuf,
        traces: Option<usize>,
        options: ReadOptions,
        kind: LoadKind,
        revision: u64,
    ) {
        let sender = self.sender.clone();
        let precision = self.precision;
        std::thread::spawn(move || {
            let load = FinishedLoad {
                input: read_input(&path, traces, options)
                    .map(|input| input.with_kept_traces(precision)),
                kind,
                revision,
            };
            sender.send(FileEvent::Loaded(Box::new(load)));
        });
    }

    /// Takes the oldest event that is waiting.
    pub fn next_event(&self) -> Option<FileEvent> {
        // The only error is an empty queue, because `self` holds a sender.
        self.events.try_recv().ok()
    }

    /// Records that the scene on screen matches these files as they are, and watches them.
    pub fn watch(&mut self, paths: Vec<PathBuf>) {
        self.is_behind_disk = false;
        self.watcher.set_files(paths);
    }

    /// Whether a dialog is open, so that keys belong to it.
    pub fn has_dialog(&self) -> bool {
        self.dialog.is_some()
    }
}

/// Reads a file with this number of traces if it can, and otherwise with its own number.
fn read_input(path: &Path, traces: Option<usize>, options: ReadOptions) -> Result<Input> {
    match Input::open_to_explore(path, traces, options) {
        // An edited model may have no room for so many traces. Any other error will come again.
        Err(_) if traces.is_some() => Input::open(path, None),
        result => result,
    }
}

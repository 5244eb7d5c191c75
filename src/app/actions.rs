//! What the menus and the keys can do, and the sheet that lists the keys.

use egui::{
    Align2, Button, Context, Grid, Key, KeyboardShortcut, Modifiers, Popup, ScrollArea, Ui, Window,
};

use super::files::{Intent, Purpose};
use super::state::{App, Camera, Playback, View};
use super::workers::{Command, SnapshotFormat};
use crate::engine::Kernel;
use crate::format::NEW_SCENE;

/// Something that the user can do with a key, and often with a menu item or a button too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    New,
    Open,
    SaveAs,
    Save,
    Export,
    Snapshot(SnapshotFormat),
    RecordSnapshots,
    Quit,
    Redo,
    Undo,
    /// Copies the selected items.
    Duplicate,
    /// Deletes the selected items.
    Delete,
    PlayOrPause,
    Restart,
    /// Goes this many steps forwards, or backwards if it is negative.
    SkipSteps(isize),
    /// Moves the antennas this many traces along the line, or back if it is negative.
    SkipTraces(isize),
    Kernel(Kernel),
    ToggleScattered,
    ToggleDecibels,
    ToggleFixedColours,
    /// Lets a view fill the window, or puts it back if it does.
    Enlarge(View),
    ToggleSidebar,
    /// Shows the whole domain and the whole time window.
    ZoomToFit,
    ToggleOverlay,
    TogglePerformance,
    ToggleShortcuts,
}

/// An action with its name and its key.
struct Binding {
    action: Action,
    label: &'static str,
    shortcut: KeyboardShortcut,
}

const fn bind(action: Action, label: &'static str, modifiers: Modifiers, key: Key) -> Binding {
    Binding {
        action,
        label,
        shortcut: KeyboardShortcut::new(modifiers, key),
    }
}

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);

/// A key with Shift comes before the same key without Shift, which would match it too.
#[rustfmt::skip]
const BINDINGS: &[Binding] = &[
    bind(Action::PlayOrPause, "Play or pause", NONE, Key::Space),
    bind(Action::SkipSteps(1), "One step forward", NONE, Key::Period),
    bind(Action::SkipSteps(-1), "One step back", NONE, Key::Comma),
    bind(Action::Restart, "Restart", NONE, Key::R),
    bind(Action::SkipTraces(1), "Next trace", NONE, Key::CloseBracket),
    bind(Action::SkipTraces(-1), "Previous trace", NONE, Key::OpenBracket),
    bind(Action::Kernel(Kernel::Naive), "Kernel: naive", NONE, Key::Num1),
    bind(Action::Kernel(Kernel::Shared), "Kernel: shared", NONE, Key::Num2),
    bind(Action::Kernel(Kernel::Fused), "Kernel: fused", NONE, Key::Num3),
    bind(Action::Kernel(Kernel::Blocked), "Kernel: blocked", NONE, Key::Num4),
    bind(Action::Kernel(Kernel::Resident), "Kernel: resident", NONE, Key::Num5),
    bind(Action::ToggleScattered, "Scattered field only", NONE, Key::S),
    bind(Action::ToggleDecibels, "Decibel scale", NONE, Key::D),
    bind(Action::ToggleFixedColours, "Fix the colours", NONE, Key::C),
    bind(Action::Enlarge(View::Field), "Enlarge the field", NONE, Key::W),
    bind(Action::Enlarge(View::Radargram), "Enlarge the radargram", NONE, Key::E),
    bind(Action::Enlarge(View::Ascan), "Enlarge the A-scan", NONE, Key::A),
    bind(Action::ToggleSidebar, "Sidebar", NONE, Key::B),
    bind(Action::ZoomToFit, "Zoom to fit", NONE, Key::F),
    bind(Action::ToggleOverlay, "Kernel overlay", NONE, Key::O),
    bind(Action::TogglePerformance, "Performance panel", NONE, Key::P),
    bind(Action::New, "New", CTRL, Key::N),
    bind(Action::Open, "Open…", CTRL, Key::O),
    bind(Action::SaveAs, "Save as…", CTRL_SHIFT, Key::S),
    bind(Action::Save, "Save", CTRL, Key::S),
    bind(Action::Export, "Export…", CTRL, Key::E),
    bind(Action::Snapshot(SnapshotFormat::Hdf5), "Save snapshot as HDF5", CTRL, Key::H),
    bind(Action::Snapshot(SnapshotFormat::Png), "Save snapshot as PNG", CTRL, Key::P),
    bind(Action::RecordSnapshots, "Record snapshots…", CTRL, Key::R),
    bind(Action::Redo, "Redo", CTRL_SHIFT, Key::Z),
    bind(Action::Undo, "Undo", CTRL, Key::Z),
    bind(Action::Duplicate, "Duplicate", CTRL, Key::D),
    bind(Action::Delete, "Delete", NONE, Key::Delete),
    bind(Action::ToggleShortcuts, "Keyboard shortcuts", NONE, Key::F1),
    bind(Action::Quit, "Quit", CTRL, Key::Q),
];

/// With Shift, an arrow key moves the selection by this many cells rather than one.
const LONG_NUDGE: f64 = 10.0;
/// Each arrow key, and the cells across and up that it moves the selection by.
const ARROWS: [(Key, [f64; 2]); 4] = [
    (Key::ArrowLeft, [-1.0, 0.0]),
    (Key::ArrowRight, [1.0, 0.0]),
    (Key::ArrowUp, [0.0, 1.0]),
    (Key::ArrowDown, [0.0, -1.0]),
];

/// Each other key and each gesture of the pointer, and what it does.
const GESTURES: [(&str, &str); 8] = [
    ("Arrow keys", "move the selection; further with Shift"),
    ("Escape", "restore the layout, or select nothing"),
    ("Ctrl+click", "select several items"),
    ("Right click", "open the context menu"),
    ("Click an echo", "replay the wave to it"),
    ("Drag a target", "move it; its handles resize it"),
    ("Drag the ground", "pan"),
    ("Wheel", "zoom"),
];

impl Binding {
    fn shortcut_text(&self, context: &Context) -> String {
        match self.shortcut.logical_key {
            Key::Period => "Full stop".to_owned(),
            key @ (Key::OpenBracket | Key::CloseBracket) => key.symbol_or_name().to_owned(),
            _ => context.format_shortcut(&self.shortcut),
        }
    }
}

impl Action {
    fn binding(self) -> &'static Binding {
        let binding = BINDINGS.iter().find(|binding| binding.action == self);
        binding.expect("every action has a key")
    }

    /// Whether it cannot be done while a benchmark has the device.
    fn uses_device(self) -> bool {
        matches!(
            self,
            Self::PlayOrPause
                | Self::Restart
                | Self::SkipSteps(_)
                | Self::SkipTraces(_)
                | Self::Kernel(_)
                | Self::ToggleScattered
                | Self::Snapshot(_)
        )
    }

    /// Its name in a menu.
    pub fn label(self) -> &'static str {
        self.binding().label
    }

    /// Its key as the user reads it, such as "Ctrl+S".
    pub fn shortcut_text(self, context: &Context) -> String {
        self.binding().shortcut_text(context)
    }
}

impl App {
    /// Whether the action can be done now.
    pub(super) fn is_enabled(&self, action: Action) -> bool {
        let document = self.document.as_ref();
        let playback = self.playback.as_ref();
        match action {
            _ if action.uses_device() && self.jobs.is_device_taken() => false,
            Action::New
            | Action::Open
            | Action::Quit
            | Action::ToggleShortcuts
            | Action::ToggleOverlay
            | Action::ToggleSidebar
            | Action::ZoomToFit => true,
            Action::Enlarge(View::Radargram) => self.has_radargram_to_plot() || self.has_readings(),
            Action::Enlarge(View::Ascan) => self.has_radargram_to_plot(),
            Action::RecordSnapshots => self.jobs.is_idle() && playback.is_some(),
            Action::Export => {
                self.jobs.is_idle() && (playback.is_some() || self.radargram.picture.is_some())
            }
            Action::Save | Action::SaveAs => document.is_some(),
            Action::Undo => self.history.change_to_undo().is_some() || self.is_mid_gesture(),
            Action::Redo => self.history.change_to_redo().is_some() && !self.is_mid_gesture(),
            Action::Duplicate | Action::Delete => {
                self.selection.iter().any(|item| item.can_be_removed())
            }
            Action::Kernel(kernel) => playback.is_some_and(|playback| playback.offers(kernel)),
            Action::ToggleScattered
            | Action::ToggleDecibels
            | Action::ToggleFixedColours
            | Action::SkipTraces(_) => playback.is_some_and(Playback::is_wave),
            Action::PlayOrPause
            | Action::Restart
            | Action::SkipSteps(_)
            | Action::Snapshot(_)
            | Action::Enlarge(View::Field)
            | Action::TogglePerformance => playback.is_some(),
        }
    }

    /// Does the action, if it is enabled.
    pub(super) fn perform(&mut self, context: &Context, action: Action) {
        if !self.is_enabled(action) {
            return;
        }
        match action {
            Action::New => self.ask_or_proceed(context, Intent::Open(NEW_SCENE.into())),
            Action::Open => self.choose_file(Purpose::Open),
            Action::Save => self.save(context),
            Action::SaveAs => self.save_as(),
            Action::Export => self.begin_export(),
            Action::Snapshot(format) => {
                let folder = self.files.folder.clone();
                self.workers.send(Command::SaveSnapshot { format, folder });
            }
            Action::Quit => self.ask_or_proceed(context, Intent::Quit),
            Action::RecordSnapshots => self.begin_series(),
            Action::Undo => self.undo(),
            Action::Redo => self.redo(),
            Action::Duplicate => self.duplicate_selection(),
            Action::Delete => self.delete_selection(),
            Action::PlayOrPause => self.play_or_pause(),
            Action::Restart => self.workers.send(Command::Restart),
            Action::SkipSteps(steps) => self.workers.send(Command::SkipSteps(steps)),
            Action::SkipTraces(traces) => self.skip_traces(traces),
            Action::Kernel(kernel) => self.workers.send(Command::SetKernel(kernel)),
            Action::ToggleScattered => {
                toggle(&mut self.radargram.processing.scattered);
                self.workers
                    .send(Command::SetWavePart(self.radargram.wave_part()));
            }
            Action::ToggleDecibels => toggle(&mut self.settings.decibels),
            Action::ToggleFixedColours => {
                if let Some(playback) = &mut self.playback {
                    playback.toggle_fixed_colours();
                }
            }
            Action::Enlarge(view) => {
                let is_enlarged = self.plots.enlarged == Some(view);
                self.set_enlarged((!is_enlarged).then_some(view));
            }
            Action::ToggleSidebar => toggle(&mut self.settings.show_sidebar),
            Action::ZoomToFit => self.zoom_to_fit(),
            Action::ToggleOverlay => toggle(&mut self.settings.show_overlay),
            Action::TogglePerformance => toggle(&mut self.performance.is_open),
            Action::ToggleShortcuts => toggle(&mut self.settings.show_shortcuts),
        }
    }

    fn play_or_pause(&self) {
        if self.playback.as_ref().is_some_and(Playback::is_playing) {
            self.workers.send(Command::Pause);
        } else {
            self.workers.send(Command::Play);
        }
    }

    fn skip_traces(&self, traces: isize) {
        if let Some(playback) = &self.playback {
            let trace = playback.trace().saturating_add_signed(traces);
            self.workers.send(Command::GoToTrace(trace));
        }
    }

    fn zoom_to_fit(&mut self) {
        if let Some(playback) = &mut self.playback {
            playback.camera = Camera::default();
        }
        self.plots.show_whole_radargram();
    }

    /// Does the action of each key that was pressed, unless the user is busy with something else.
    pub(super) fn handle_shortcuts(&mut self, context: &Context) {
        if context.text_edit_focused() || self.files.has_dialog() || self.plots.is_dragging() {
            return;
        }
        for binding in BINDINGS {
            if context.input_mut(|input| input.consume_shortcut(&binding.shortcut)) {
                self.perform(context, binding.action);
            }
        }
        // An open menu and a focused control have their own uses for the other keys.
        let is_focused = context.memory(|memory| memory.focused().is_some());
        if Popup::is_any_open(context) || is_focused {
            return;
        }
        for (key, cells) in ARROWS {
            for (modifiers, factor) in [(Modifiers::SHIFT, LONG_NUDGE), (NONE, 1.0)] {
                let presses =
                    context.input_mut(|input| input.count_and_consume_key(modifiers, key));
                self.nudge_selection(cells.map(|count| count * factor * presses as f64));
            }
        }
        if context.input(|input| input.key_pressed(Key::Escape)) {
            match self.plots.enlarged {
                Some(_) => self.set_enlarged(None),
                None => self.selection.clear(),
            }
        }
    }

    /// Adds the action to a menu, with its key beside it.
    pub(super) fn menu_item(&mut self, ui: &mut Ui, action: Action) {
        let change = match action {
            Action::Undo => self.history.change_to_undo(),
            Action::Redo => self.history.change_to_redo(),
            _ => None,
        };
        let label = match change {
            Some(change) => format!("{} {change}", action.label()),
            None => action.label().to_owned(),
        };
        let button = Button::new(label).shortcut_text(action.shortcut_text(ui.ctx()));
        if ui.add_enabled(self.is_enabled(action), button).clicked() {
            self.perform(ui.ctx(), action);
        }
    }

    /// Shows the sheet of keys and gestures, while it is open.
    pub(super) fn shortcuts_ui(&mut self, context: &Context) {
        Window::new("Keys and pointer")
            .open(&mut self.settings.show_shortcuts)
            .collapsible(false)
            .resizable(false)
            .pivot(Align2::CENTER_CENTER)
            .default_pos(context.content_rect().center())
            .show(context, |ui| {
                let height = 0.85 * context.content_rect().height();
                let list = ScrollArea::vertical()
                    .max_height(height)
                    .min_scrolled_height(height);
                list.show(ui, shortcuts_table);
            });
    }
}

fn toggle(flag: &mut bool) {
    *flag = !*flag;
}

/// Lists every key and gesture beside its effect, in two columns.
fn shortcuts_table(ui: &mut Ui) {
    let mut entries = Vec::new();
    for binding in BINDINGS {
        entries.push((
            binding.shortcut_text(ui.ctx()),
            binding.label.trim_end_matches('…'),
        ));
    }
    for (gesture, effect) in GESTURES {
        entries.push((gesture.to_owned(), effect));
    }
    let (left, right) = entries.split_at(entries.len() / 2);
    Grid::new("keys")
        .spacing([18.0, 5.0])
        .striped(true)
        .show(ui, |ui| {
            for row in 0..right.len() {
                for column in [left, right] {
                    // The left column may be one entry shorter.
                    let (input, effect) = column.get(row).cloned().unwrap_or_default();
                    ui.strong(input);
                    ui.label(effect);
                }
                ui.end_row();
            }
        });
}

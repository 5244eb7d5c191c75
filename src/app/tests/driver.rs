//! Acts on a window as a user would, and waits for its threads to answer.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::accesskit::Role;
use egui::{Key, Modifiers, Pos2, ViewportEvent, ViewportId};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use crate::app::state::{App, Document, Message, Playback};
use crate::format::Input;
use crate::scene::Point;
use crate::{Device, Options, Scene};

/// The longest that a test waits for anything. It only keeps a failure from hanging.
const TIMEOUT: Duration = Duration::from_secs(180);

/// A window with no display, which draws a frame only when the test steps it.
pub type Window = Harness<'static, App>;

pub fn start(input: Input, device: Device) -> Window {
    let options = Options::default().device(device);
    Harness::builder()
        .with_size([1280.0, 720.0])
        .build_eframe(|context| App::new(&context.egui_ctx, input, options))
}

/// Opens a scene that has no file, and waits for the first picture of its field.
pub fn open(name: &str, scene: Scene, device: Device) -> Window {
    let input = Input::of_scene(name.into(), scene);
    let mut window = start(input, device);
    wait_for_playback(&mut window, "the first picture", |playback| {
        playback.field.is_some()
    });
    window
}

pub fn playback(window: &Window) -> &Playback {
    window.state().playback.as_ref().unwrap()
}

pub fn document(window: &Window) -> &Document {
    window.state().document.as_ref().unwrap()
}

pub fn scene(window: &Window) -> &Scene {
    &document(window).scene
}

/// Draws frames until the condition holds, and then one more.
pub fn wait(window: &mut Window, what: &str, holds: impl Fn(&App) -> bool) {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        window.step();
        if holds(window.state()) {
            window.step();
            return;
        }
        assert!(
            Instant::now() < deadline,
            "gave up waiting for {what}; the last message was {:?}",
            window.state().message
        );
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn wait_for_playback(window: &mut Window, what: &str, holds: impl Fn(&Playback) -> bool) {
    wait(window, what, |app| {
        app.playback.as_ref().is_some_and(&holds)
    });
}

/// Waits until the radargram of the latest edit is complete.
pub fn wait_for_scan(window: &mut Window) {
    wait(window, "the radargram", |app| {
        app.radargram.is_complete() && !app.is_opening
    });
    window.run_steps(2);
}

pub fn wait_for_failure(window: &mut Window) {
    wait(window, "the failure", |app| {
        matches!(app.message, Some(Message::Failure(_)))
    });
}

/// Pauses the simulation, and returns the step at which it stopped.
pub fn pause(window: &mut Window) -> usize {
    window.get_by_label("Pause").click();
    wait_for_playback(window, "the pause", |playback| !playback.is_playing());
    playback(window).step()
}

/// Moves the timeline to a step, and waits for the field and the A-scan to follow.
pub fn go_to_step(window: &mut Window, step: usize) {
    window
        .get_by_label("Timeline")
        .set_value_accesskit(step as f64);
    wait_for_playback(window, "the instant", |playback| {
        playback.step() == step && playback.samples[0].len() == step
    });
}

/// Clicks the one widget with this label, and lets the window answer.
pub fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    window.run_steps(3);
}

/// Clicks the last widget whose label has these words, and lets the window answer.
pub fn click_last(window: &mut Window, words: &str) {
    let last = window.get_all_by_label_contains(words).last().unwrap();
    last.click();
    window.run_steps(3);
}

/// Opens a menu, and clicks the item whose label has these words.
pub fn choose(window: &mut Window, menu: &str, item: &str) {
    click(window, menu);
    click_last(window, item);
}

/// Where a point of the scene is on screen.
pub fn on_field(window: &Window, point: Point) -> Pos2 {
    window.state().plots.field.unwrap().screen_from_value(point)
}

/// Where a place along the line and a time are on screen, in the radargram.
pub fn on_radargram(window: &Window, place: f64, time: f64) -> Pos2 {
    let transform = window.state().plots.radargram.unwrap();
    transform.screen_from_value([place, time])
}

/// Drags the pointer. With both ends at one place, this is a click.
pub fn drag(window: &mut Window, from: Pos2, to: Pos2) {
    window.hover_at(from);
    window.drag_at(from);
    if from != to {
        for third in 1..=3 {
            window.hover_at(from.lerp(to, third as f32 / 3.0));
        }
    }
    window.drop_at(to);
    window.run_steps(3);
}

/// Replaces the text of a field.
fn type_into(window: &mut Window, role: Role, label: &str, text: &str) {
    window.get_by_role_and_label(role, label).focus();
    window.step();
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.get_by_role_and_label(role, label).type_text(text);
    window.run_steps(2);
}

/// Types a number into a field, and presses Enter.
pub fn enter_number(window: &mut Window, label: &str, number: &str) {
    type_into(window, Role::SpinButton, label, number);
    window.key_press(Key::Enter);
    window.run_steps(3);
}

/// Types each number into its field.
pub fn enter_numbers(window: &mut Window, numbers: &[(&str, &str)]) {
    for (label, number) in numbers {
        enter_number(window, label, number);
    }
}

/// Types a text into a field, and presses Enter.
pub fn enter_text(window: &mut Window, label: &str, text: &str) {
    type_into(window, Role::TextInput, label, text);
    window.key_press(Key::Enter);
    window.run_steps(3);
}

/// Opens the drop-down list with this label, and chooses an item.
pub fn choose_from_list(window: &mut Window, list: &str, item: &str) {
    window
        .get_by_role_and_label(Role::ComboBox, list)
        .click_accesskit();
    window.run_steps(3);
    let items = window.get_all_by_label(item);
    items.last().unwrap().click_accesskit();
    window.run_steps(3);
    // A list closes by itself only when the pointer clicks in it.
    window.key_press(Key::Escape);
    window.run_steps(2);
}

/// Presses a key with Ctrl, and lets the window answer.
pub fn press_with_ctrl(window: &mut Window, key: Key) {
    window.key_press_modifiers(Modifiers::COMMAND, key);
    window.run_steps(3);
}

/// Writes the file of the open export dialog, and waits for it.
pub fn write_export(window: &mut Window, path: &Path) {
    type_path(window, path);
    click(window, "Write the file");
    wait(window, "the export", |app| app.jobs.is_idle());
    assert!(path.exists(), "{:?}", window.state().message);
}

/// Types into the File field of the open dialog.
pub fn type_path(window: &mut Window, path: impl AsRef<Path>) {
    let text = path.as_ref().to_str().unwrap();
    type_into(window, Role::TextInput, "File", text);
}

/// Opens a file through the File menu and the picker.
pub fn open_by_dialog(window: &mut Window, path: &Path) {
    choose(window, "File", "Open…");
    type_path(window, path);
    click(window, "Open");
    wait(window, "the file to open", |app| app.source == path);
}

/// The command that the export dialog shows.
pub fn export_command(window: &Window) -> String {
    let label = window.get_by_label_contains("groundwave export");
    label.value().unwrap()
}

/// A file as the desktop hands it to a window.
#[derive(Debug)]
struct DroppedFile(PathBuf);

impl egui::DroppedFile for DroppedFile {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|why| why.to_string())
    }
}

pub fn drop_file(window: &mut Window, path: &Path) {
    let file = Arc::new(DroppedFile(path.to_owned()));
    window.input_mut().dropped_files.push(file);
    window.run_steps(3);
}

/// Does what the close button in the window's title bar does.
pub fn ask_to_close(window: &mut Window) {
    let viewports = &mut window.input_mut().viewports;
    let root = viewports.entry(ViewportId::ROOT).or_default();
    root.events.push(ViewportEvent::Close);
    window.run_steps(3);
}

/// Whether a pixel is clearly red or blue, as the wave is drawn.
pub fn is_wave_coloured(pixel: &[u8]) -> bool {
    pixel[0].abs_diff(pixel[2]) > 80
}

/// Leaves a picture of the window in the folder that `GROUNDWAVE_PICTURES` names, if it is set.
pub fn photograph(window: &mut Window, name: &str) {
    let Some(folder) = std::env::var_os("GROUNDWAVE_PICTURES") else {
        return;
    };
    window.remove_cursor();
    window.run_steps(3);
    let path = Path::new(&folder).join(format!("{name}.png"));
    window.render().unwrap().save(path).unwrap();
}

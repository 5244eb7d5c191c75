//! Opens the window, and lays out each of its frames.

use std::time::Instant;

use egui::{
    CentralPanel, Context, Image, Panel, Ui, ViewportBuilder, ViewportCommand, Window, vec2,
};
use winit::error::EventLoopError;

use super::state::App;
use super::theme;
use super::widgets::take_refusal;
use crate::format::Input;
use crate::simulation::Options;

/// The size that the window opens at, in points.
pub(super) const DEFAULT_SIZE: [f32; 2] = [1440.0, 900.0];
const SMALLEST_SIZE: [f32; 2] = [800.0, 480.0];
/// In a window of fewer points than this, the performance panel takes the place of the sidebar.
const WIDTH_FOR_BOTH_PANELS: f32 = 1050.0;
/// The file in the user's configuration folder that lists the recent files.
const RECENT_FILES: &str = "groundwave/recent.json";

/// Shows a scene or a result, and returns when the window is closed. The error says why no window
/// could be opened.
pub(crate) fn open_window(input: Input, options: &Options) -> Result<(), String> {
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png"))
        .expect("the embedded icon is a PNG");
    let viewport = ViewportBuilder::default()
        .with_app_id("groundwave")
        .with_icon(icon)
        .with_inner_size(DEFAULT_SIZE)
        .with_min_inner_size(SMALLEST_SIZE);
    let native_options = eframe::NativeOptions {
        viewport,
        ..Default::default()
    };
    let create: eframe::AppCreator = Box::new(|context| {
        let mut app = App::new(&context.egui_ctx, input, options.clone());
        if let Some(folder) = dirs::config_dir() {
            app.files.recent.keep_in(folder.join(RECENT_FILES));
        }
        Ok(Box::new(app))
    });
    eframe::run_native("Groundwave", native_options, create).map_err(explain)
}

/// Says why the window could not be opened.
fn explain(error: eframe::Error) -> String {
    match error {
        eframe::Error::WinitEventLoop(EventLoopError::Os(_)) => {
            "the display cannot be opened".to_owned()
        }
        eframe::Error::Wgpu(why) => format!(
            "no graphics driver can draw it ({why}); install Vulkan or OpenGL drivers, such as \
             Mesa's"
        ),
        other => other.to_string(),
    }
}

impl eframe::App for App {
    /// This runs even while the window is hidden, so unsaved work is never lost by closing it.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        self.guard_closing(context);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.run_frame(ui);
    }
}

impl App {
    /// Takes in what has happened, draws the whole window, and passes on what the user changed.
    pub(super) fn run_frame(&mut self, ui: &mut Ui) {
        let start = Instant::now();
        self.receive_from_workers(ui.ctx());
        self.receive_files(ui.ctx());
        self.handle_shortcuts(ui.ctx());

        Panel::top("controls").show(ui, |ui| self.controls_ui(ui));
        Panel::bottom("status").show(ui, |ui| self.status_ui(ui));
        let has_performance = self.playback.is_some() && self.performance.is_open;
        let has_room_for_both = ui.available_width() >= WIDTH_FOR_BOTH_PANELS;
        if self.settings.show_sidebar && (has_room_for_both || !has_performance) {
            Panel::left("scene")
                .default_size(272.0)
                .size_range(250.0..=440.0)
                .show(ui, |ui| self.sidebar_ui(ui));
        }
        if has_performance {
            Panel::right("performance")
                .default_size(350.0)
                .size_range(330.0..=640.0)
                .show(ui, |ui| self.performance_ui(ui));
        }
        CentralPanel::default()
            .frame(theme::plots_frame(ui.visuals()))
            .show(ui, |ui| self.plots_ui(ui));
        self.time_lapse_ui(ui.ctx());
        self.shortcuts_ui(ui.ctx());
        self.velocities_ui(ui.ctx());
        self.sensitivity_ui(ui.ctx());
        self.dialog_ui(ui.ctx());

        self.send_changes(ui.ctx());
        if let Some(reason) = take_refusal(ui.ctx()) {
            self.show_failure(reason);
        }
        self.update_title(ui.ctx());
        self.performance.draw_time = start.elapsed();
    }

    /// Shows the radargrams of a time-lapse in a floating window, until the user closes it.
    fn time_lapse_ui(&mut self, context: &Context) {
        let Some(time_lapse) = &self.time_lapse else {
            return;
        };
        let figure = &time_lapse.figure;
        let title_and_margins = vec2(16.0, 56.0);
        // It covers the field, and leaves the plot of the probes in view.
        let width = figure
            .resolution_vec2()
            .x
            .min(0.6 * context.content_rect().width());
        let size = figure.resolution_vec2() * width / figure.resolution_vec2().x;
        Window::new("Time-lapse of radargrams")
            .open(&mut self.plots.show_radargrams_of_time_lapse)
            .default_pos([30.0, 70.0])
            .default_size(size + title_and_margins)
            .vscroll(true)
            .show(context, |ui| {
                let image = Image::new(figure).max_width(ui.available_width());
                ui.add(image.alt_text("Radargrams"));
            });
    }

    /// Names the window after its file, with a star if there are unsaved edits.
    fn update_title(&mut self, context: &Context) {
        let name = self.source.file_name().unwrap_or_default().display();
        let star = if self.is_unsaved() { "*" } else { "" };
        let title = format!("{name}{star} – Groundwave");
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

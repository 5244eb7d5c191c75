//! The window. It draws what the worker sends and sends what the user does; it never waits on the solver.

mod camera;
mod charts;
mod controls;
mod field;
mod overlay;
mod performance;
#[cfg(test)]
mod tests;
mod trace;

use std::path::{Path, PathBuf};

use egui::{CentralPanel, Color32, ColorImage, Panel, TextureHandle, TextureOptions, Ui, ViewportBuilder};

use crate::engine::{Kernel, Scope, Shot};
use crate::live::{Command, Event, Live, Look, Opened, Status};
use crate::options::Options;
use crate::render::{ColourScale, FieldPicture};
use crate::scene::Scene;
use crate::units::time_unit;
use camera::Camera;
use performance::Performance;

/// Returns when the window is closed. The error says why there could be none.
pub(crate) fn open_window(name: &Path, scene: &Scene, options: &Options) -> Result<(), String> {
    let icon =
        eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png")).expect("the embedded icon is a PNG");
    let viewport = ViewportBuilder::default()
        .with_app_id("groundwave")
        .with_icon(icon)
        .with_inner_size([1280.0, 800.0])
        .with_min_inner_size([900.0, 560.0]);
    let create: eframe::AppCreator =
        Box::new(|context| Ok(Box::new(App::new(&context.egui_ctx, name, scene.clone(), options.clone()))));
    eframe::run_native("Groundwave", eframe::NativeOptions { viewport, ..Default::default() }, create).map_err(
        |error| match error {
            eframe::Error::WinitEventLoop(winit::error::EventLoopError::Os(_)) => {
                "the display cannot be opened".to_owned()
            }
            eframe::Error::Wgpu(why) => {
                format!("no graphics driver can draw it ({why}); install Vulkan or OpenGL drivers, such as Mesa's")
            }
            other => other.to_string(),
        },
    )
}

struct App {
    live: Live,
    /// What the picker offers: the scene that the user named, and the built-in ones.
    gallery: Vec<(String, Scene)>,
    /// The name of a scene that the worker is preparing.
    opening: Option<String>,
    shown: Option<Shown>,
    settings: Settings,
    /// The latest remark, and whether it is of a failure.
    message: Option<(String, bool)>,
    save_folder: PathBuf,
    performance: Performance,
    /// The share that is done of a benchmark or a time-lapse, while one runs.
    progress: Option<f32>,
    time_lapse: Option<TextureHandle>,
}

/// The user's choices that outlive a scene.
struct Settings {
    speed: f64,
    /// dB above the suggested colour scale.
    gain: f32,
    decibels: bool,
    show_materials: bool,
    show_overlay: bool,
    show_active_blocks: bool,
}

/// The scene on screen.
struct Shown {
    opened: Opened,
    /// An index into its quantities.
    quantity: usize,
    camera: Camera,
    /// The first trace as `run` would take it, for its active blocks.
    shot: Shot,
    /// The look that the worker was last asked for.
    look: Option<Look>,
    status: Option<Status>,
    picture: Option<(FieldPicture, TextureHandle)>,
    receiver: usize,
    /// By quantity.
    trace: Vec<Vec<f64>>,
}

impl Shown {
    fn new(opened: Opened) -> Self {
        let trace = vec![Vec::new(); opened.quantities.len()];
        Self {
            shot: Shot::new(&opened.model, 0, Scope::Traces),
            opened,
            quantity: 0,
            camera: Camera::default(),
            look: None,
            status: None,
            picture: None,
            receiver: 0,
            trace,
        }
    }

    fn scale(&self, settings: &Settings) -> ColourScale {
        self.opened.quantities[self.quantity].1.adjusted(settings.gain, settings.decibels)
    }

    /// The unit that times are shown in, and a step's length in it.
    fn time_axis(&self) -> (&'static str, f64) {
        let timeline = self.opened.timeline;
        let (unit, length) = time_unit(timeline.steps as f64 * timeline.time_step);
        (unit, timeline.time_step / length)
    }

    fn offers(&self, kernel: Kernel) -> bool {
        self.opened.insight.kernels.iter().any(|facts| facts.kernel == kernel)
    }

    fn step(&self) -> usize {
        self.status.as_ref().map_or(0, |status| status.step)
    }

    fn is_playing(&self) -> bool {
        self.status.as_ref().is_none_or(|status| status.playing)
    }
}

impl App {
    fn new(context: &egui::Context, name: &Path, scene: Scene, options: Options) -> Self {
        context.all_styles_mut(|style| style.spacing.button_padding = egui::vec2(8.0, 3.0));
        let is_file = !scene.inputs.is_empty();
        let name = if is_file { name.file_name().unwrap_or_default() } else { name.as_os_str() }
            .to_string_lossy()
            .into_owned();
        let builtin = Scene::builtin_names().filter_map(|name| Some((name.to_owned(), Scene::builtin(name).ok()?)));
        let waker = context.clone();
        let mut app = Self {
            live: Live::start(options, move || waker.request_repaint()),
            gallery: is_file.then(|| (name.clone(), scene.clone())).into_iter().chain(builtin).collect(),
            opening: None,
            shown: None,
            settings: Settings {
                speed: 1.0,
                gain: 0.0,
                decibels: false,
                show_materials: true,
                show_overlay: true,
                show_active_blocks: false,
            },
            message: None,
            save_folder: PathBuf::new(),
            performance: Performance::default(),
            progress: None,
            time_lapse: None,
        };
        app.open(name, scene);
        app
    }

    fn open(&mut self, name: String, scene: Scene) {
        self.opening = Some(name.clone());
        self.live.send(Command::Open { name, scene: Box::new(scene) });
    }

    fn receive(&mut self, context: &egui::Context) {
        // Taken first: any frame there is belongs to a scene whose opening is already in the queue.
        let mut frame = self.live.frame();
        for event in self.live.events() {
            match (event, &mut self.shown) {
                (Event::Opened(opened), _) => {
                    context.send_viewport_cmd(egui::ViewportCommand::Title(format!("{} – Groundwave", opened.name)));
                    (self.shown, self.opening, frame) = (Some(Shown::new(*opened)), None, None);
                    self.performance.forget_scene();
                }
                (Event::Samples { from, quantities }, Some(shown)) => {
                    for (trace, new) in shown.trace.iter_mut().zip(quantities) {
                        trace.truncate(from);
                        trace.extend(new);
                    }
                }
                (Event::Samples { .. }, None) => {}
                (Event::Report(report), _) => self.performance.add(*report),
                (Event::Progress(share), _) => self.progress = share,
                (Event::TimeLapse(mut figure), _) => {
                    let largest = context.input(|input| input.max_texture_side) as u32;
                    if figure.height() > largest {
                        figure = image::imageops::thumbnail(
                            &figure,
                            (figure.width() * largest / figure.height()).max(1),
                            largest,
                        );
                    }
                    let image = ColorImage::from_rgba_premultiplied(
                        [figure.width() as usize, figure.height() as usize],
                        &figure,
                    );
                    self.time_lapse = Some(context.load_texture("time-lapse", image, TextureOptions::LINEAR));
                }
                (Event::Remark(text), _) => self.message = Some((text, false)),
                (Event::Failure(text), _) => (self.message, self.opening) = (Some((text, true)), None),
            }
        }
        let (Some(frame), Some(shown)) = (frame, &mut self.shown) else { return };
        self.performance.record(&frame.status);
        shown.status = Some(frame.status);
        // Whatever was being compiled for it is ready.
        self.message.take_if(|(text, _)| frame.picture.is_some() && text.starts_with("compiling"));
        if let Some(picture) = frame.picture {
            let image = ColorImage::from_rgba_premultiplied(picture.framing.pixels, &picture.image);
            let texture = match shown.picture.take() {
                Some((_, mut texture)) => {
                    texture.set(image, TextureOptions::NEAREST);
                    texture
                }
                None => context.load_texture("field", image, TextureOptions::NEAREST),
            };
            shown.picture = Some((picture, texture));
        }
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let start = std::time::Instant::now();
        self.receive(ui.ctx());
        self.shortcuts(ui.ctx());
        Panel::top("controls").show(ui, |ui| self.controls_ui(ui));
        Panel::bottom("status").show(ui, |ui| self.status_ui(ui));
        let Some(shown) = &mut self.shown else {
            let text = if self.opening.is_some() {
                "Preparing the scene…"
            } else {
                "The scene could not be opened. The reason is below."
            };
            CentralPanel::default().show(ui, |ui| ui.centered_and_justified(|ui| ui.heading(text)));
            return;
        };
        if self.performance.is_open {
            Panel::right("performance")
                .default_size(410.0)
                .size_range(340.0..=640.0)
                .show(ui, |ui| self.performance.ui(ui, shown, &self.live, &mut self.progress));
        }
        Panel::bottom("trace")
            .resizable(true)
            .default_size(170.0)
            .size_range(110.0..=400.0)
            .show(ui, |ui| trace::trace_ui(ui, shown, &self.live));
        CentralPanel::default().show(ui, |ui| {
            let (look, plot) = field::field_ui(ui, shown, &self.settings);
            // While another scene is opening, a look would be taken for one of it.
            if let Some(look) = look.filter(|&look| shown.look != Some(look) && self.opening.is_none()) {
                shown.look = Some(look);
                self.live.send(Command::Look(look));
            }
            if let Some(status) = shown.status.as_ref().filter(|_| self.settings.show_overlay) {
                overlay::overlay_ui(ui, plot, status, shown.opened.clock);
            }
        });
        if let Some(figure) = &self.time_lapse {
            let mut is_open = true;
            let window = egui::Window::new("Time-lapse of radargrams")
                .open(&mut is_open)
                .default_pos([30.0, 110.0])
                .default_size(figure.resolution_vec2() + egui::vec2(16.0, 56.0))
                .vscroll(true);
            window.show(ui.ctx(), |ui| {
                ui.add(egui::Image::new(figure).max_width(ui.available_width()).alt_text("Radargrams"))
            });
            self.time_lapse.take_if(|_| !is_open);
        }
        self.performance.draw_time = start.elapsed();
    }
}

fn colour([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

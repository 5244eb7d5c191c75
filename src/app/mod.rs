//! The window. It draws what the worker sends and sends what the user does; it never waits on the solver.

mod camera;
mod controls;
mod field;
mod overlay;
#[cfg(test)]
mod tests;
mod trace;

use std::path::{Path, PathBuf};

use egui::{CentralPanel, Color32, ColorImage, Panel, TextureHandle, TextureOptions, Ui, ViewportBuilder};

use crate::grid::Field;
use crate::live::{Command, Event, Live, Look, Opened, Status};
use crate::options::Options;
use crate::render::{ColourScale, FieldPicture, suggested_limit};
use crate::scene::Scene;
use camera::Camera;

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
}

/// The user's choices that outlive a scene.
struct Settings {
    speed: f64,
    field: Field,
    /// dB above the suggested colour scale.
    gain: f32,
    decibels: bool,
    show_materials: bool,
    show_overlay: bool,
}

/// The scene on screen.
struct Shown {
    opened: Opened,
    /// By field, the colour scale's limit at no gain.
    limits: [f32; 3],
    camera: Camera,
    /// The look that the worker was last asked for.
    look: Option<Look>,
    status: Option<Status>,
    picture: Option<(FieldPicture, TextureHandle)>,
    receiver: usize,
    /// By field.
    trace: [Vec<f64>; 3],
}

impl Shown {
    fn new(opened: Opened) -> Self {
        let limits = Field::ALL.map(|field| suggested_limit(&opened.model, field));
        Self {
            opened,
            limits,
            camera: Camera::default(),
            look: None,
            status: None,
            picture: None,
            receiver: 0,
            trace: Default::default(),
        }
    }

    fn scale(&self, settings: &Settings) -> ColourScale {
        // Decibels have range to spare, so their scale starts higher, where the direct wave does not fill it.
        let headroom = if settings.decibels { 10.0 } else { 1.0 };
        ColourScale {
            limit: headroom * self.limits[settings.field as usize] / 10f32.powf(settings.gain / 20.0),
            decibels: settings.decibels,
        }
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
                field: Field::W,
                gain: 0.0,
                decibels: false,
                show_materials: true,
                show_overlay: true,
            },
            message: None,
            save_folder: PathBuf::new(),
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
                }
                (Event::Samples { from, fields }, Some(shown)) => {
                    for (trace, new) in shown.trace.iter_mut().zip(fields) {
                        trace.truncate(from);
                        trace.extend(new);
                    }
                }
                (Event::Samples { .. }, None) => {}
                (Event::Remark(text), _) => self.message = Some((text, false)),
                (Event::Failure(text), _) => (self.message, self.opening) = (Some((text, true)), None),
            }
        }
        let (Some(frame), Some(shown)) = (frame, &mut self.shown) else { return };
        shown.status = Some(frame.status);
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
        Panel::bottom("trace")
            .resizable(true)
            .default_size(170.0)
            .size_range(110.0..=400.0)
            .show(ui, |ui| trace::trace_ui(ui, shown, self.settings.field, &self.live));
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
    }
}

fn colour([red, green, blue]: [u8; 3]) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

//! The toolbar, the status line and the keys.

use egui::{Align, Button, ComboBox, Context, Key, Layout, Modifiers, ProgressBar, RichText, Slider, Ui, vec2};

use super::App;
use super::camera::Camera;
use crate::engine::Kernel;
use crate::live::{Command, Errand, SaveFormat};
use crate::units::counted;

const KERNEL_KEYS: [Key; 4] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4];

impl App {
    pub(super) fn shortcuts(&mut self, context: &Context) {
        let Some(shown) = self.shown.as_mut().filter(|_| !context.text_edit_focused()) else { return };
        let pressed = |key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let offered = KERNEL_KEYS.into_iter().zip(Kernel::LADDER).filter(|&(_, kernel)| shown.offers(kernel));
        let kernels = offered.map(|(key, kernel)| (key, Command::Kernel(kernel)));
        let transport = [
            (Key::Space, Command::Play(!shown.is_playing())),
            (Key::Period, Command::Step),
            (Key::R, Command::Restart),
        ];
        kernels.chain(transport).filter(|(key, _)| pressed(*key)).for_each(|(_, command)| self.live.send(command));
        self.settings.decibels ^= pressed(Key::D);
        self.settings.show_overlay ^= pressed(Key::O);
        self.performance.is_open ^= pressed(Key::P);
        if pressed(Key::F) {
            shown.camera = Camera::default();
        }
    }

    pub(super) fn controls_ui(&mut self, ui: &mut Ui) {
        ui.add_space(5.0);
        ui.horizontal(|ui| {
            self.picker_ui(ui);
            ui.separator();
            self.transport_ui(ui);
        });
        ui.add_space(2.0);
        ui.horizontal_wrapped(|ui| {
            self.kernels_ui(ui);
            ui.separator();
            self.display_ui(ui);
            ui.separator();
            for (label, format) in [("Save HDF5", SaveFormat::Hdf5), ("Save PNG", SaveFormat::Png)] {
                if ui
                    .add_enabled(self.shown.is_some(), Button::new(label))
                    .on_hover_text("This instant, to a new file in the working folder")
                    .clicked()
                {
                    self.live.send(Command::Save { format, folder: self.save_folder.clone() });
                }
            }
            let has_time_lapse = self
                .shown
                .as_ref()
                .is_some_and(|shown| shown.opened.scene.diffusion.is_some() && shown.opened.scene.has_radar());
            if has_time_lapse
                && ui
                    .add_enabled(self.progress.is_none(), Button::new("Time-lapse"))
                    .on_hover_text("Survey the wet ground at each of the scene's times")
                    .clicked()
            {
                self.progress = Some(0.0);
                self.live.send(Command::Run(Errand::TimeLapse));
            }
            self.performance.is_open ^=
                ui.add(Button::new("Performance").selected(self.performance.is_open)).on_hover_text("Key: P").clicked();
        });
        ui.add_space(3.0);
    }

    fn picker_ui(&mut self, ui: &mut Ui) {
        let current =
            self.opening.as_deref().or(self.shown.as_ref().map(|shown| shown.opened.name.as_str())).unwrap_or("");
        let mut picked = None;
        let label = ui.label("Scene");
        let picker = ComboBox::from_id_salt("scene").width(170.0).selected_text(current).show_ui(ui, |ui| {
            for (name, scene) in &self.gallery {
                if ui
                    .selectable_label(name == current, name)
                    .on_hover_text(format!("{}\n{}", scene.title, scene.description).trim())
                    .clicked()
                {
                    picked = Some((name.clone(), scene.clone()));
                }
            }
        });
        picker.response.labelled_by(label.id);
        if let Some((name, scene)) = picked {
            self.message = None;
            self.open(name, scene);
        }
    }

    fn transport_ui(&mut self, ui: &mut Ui) {
        let Some(shown) = &self.shown else { return };
        let playing = shown.is_playing();
        let buttons = [
            (if playing { "Pause" } else { "Play" }, "Space", Command::Play(!playing)),
            ("Step", "Full stop", Command::Step),
            ("Restart", "R", Command::Restart),
        ];
        for (label, key, command) in buttons {
            if ui.add(Button::new(label).min_size(vec2(58.0, 0.0))).on_hover_text(format!("Key: {key}")).clicked() {
                self.live.send(command);
            }
        }
        ui.separator();
        let label = ui.label("Speed");
        let slider = Slider::new(&mut self.settings.speed, 0.02..=100.0).logarithmic(true).max_decimals(2).suffix(" ×");
        if ui.add(slider).labelled_by(label.id).changed() {
            self.live.send(Command::Speed(self.settings.speed));
        }
        ui.separator();
        let ((unit, per_step), step, steps) = (shown.time_axis(), shown.step(), shown.opened.timeline.steps);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let (digits, decimals) = (steps.to_string().len(), (-per_step.log10()).ceil().clamp(0.0, 3.0) as usize);
            let [now, end] = [step, steps].map(|step| format!("{:.decimals$}", step as f64 * per_step));
            ui.label(RichText::new(format!("step {step:>digits$} of {steps}")).monospace());
            ui.label(RichText::new(format!("{now:>0$} {unit}", end.len())).monospace().size(15.0).strong());
            ui.add(ProgressBar::new(step as f32 / steps as f32).desired_height(6.0));
        });
    }

    fn kernels_ui(&self, ui: &mut Ui) {
        let running = self.shown.as_ref().and_then(|shown| Some(shown.status.as_ref()?.kernel));
        ui.label("Kernel");
        for (kernel, key) in Kernel::LADDER
            .into_iter()
            .zip(1..)
            .filter(|&(kernel, _)| self.shown.as_ref().is_some_and(|shown| shown.offers(kernel)))
        {
            if ui
                .add(Button::new(format!("{key} {kernel}")).selected(running == Some(kernel)))
                .on_hover_text(format!("{}. Key: {key}", kernel.idea()))
                .clicked()
            {
                self.live.send(Command::Kernel(kernel));
            }
        }
    }

    fn display_ui(&mut self, ui: &mut Ui) {
        let (Some(shown), settings) = (&mut self.shown, &mut self.settings) else { return };
        for (index, (quantity, _)) in shown.opened.quantities.iter().enumerate() {
            if ui.add(Button::new(&quantity.name).selected(shown.quantity == index)).clicked() {
                shown.quantity = index;
            }
        }
        ui.separator();
        let label = ui.label("Gain");
        ui.add(Slider::new(&mut settings.gain, -40.0..=60.0).integer().suffix(" dB")).labelled_by(label.id);
        if shown.opened.scene.diffusion.is_none() {
            ui.checkbox(&mut settings.decibels, "dB scale").on_hover_text("Key: D");
            let hint = "Where `run` has work to do at this step: the wave may be there, and can still reach a receiver in time";
            ui.checkbox(&mut settings.show_active_blocks, "Active").on_hover_text(hint);
        }
        ui.checkbox(&mut settings.show_materials, "Materials");
        ui.checkbox(&mut settings.show_overlay, "Overlay").on_hover_text("Key: O");
        let fit = ui.add_enabled(shown.camera != Camera::default(), Button::new("Fit"));
        if fit
            .on_hover_text("Key: F, or double-click the field")
            .on_disabled_hover_text("Scroll on the field to zoom, and drag to pan")
            .clicked()
        {
            shown.camera = Camera::default();
        }
    }

    pub(super) fn status_ui(&mut self, ui: &mut Ui) {
        if let Some((text, true)) = &self.message {
            ui.colored_label(ui.visuals().error_fg_color, text);
            if ui.button("Dismiss").clicked() {
                self.message = None;
            }
        }
        let warnings = self.shown.as_ref().map_or(&[][..], |shown| &shown.opened.warnings);
        if let Some(first) = warnings.first() {
            let heading = RichText::new(format!("{}: {}", counted(warnings.len(), "warning"), first.message()))
                .color(ui.visuals().warn_fg_color);
            egui::CollapsingHeader::new(heading).id_salt("warnings").show(ui, |ui| {
                egui::ScrollArea::vertical()
                    .max_height(170.0)
                    .auto_shrink([false, true])
                    .show(ui, |ui| ui.monospace(crate::diagnostic::render_all(warnings)));
            });
        }
        ui.horizontal(|ui| {
            if let Some(shown) = &self.shown {
                let [columns, rows] = shown.opened.model.grid.cells;
                ui.label(format!("{columns} × {rows} cells on {}", shown.opened.device));
                ui.separator();
            }
            if let Some(share) = self.progress.filter(|&share| share > 0.0) {
                ui.add(ProgressBar::new(share).desired_width(200.0).text("time-lapse"));
            }
            if self.opening.is_some() {
                ui.spinner();
            }
            if let Some((text, false)) = &self.message {
                ui.add(egui::Label::new(text).truncate());
            }
        });
    }
}

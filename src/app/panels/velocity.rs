//! The velocities of the depth axis and of migration, and the analysis of a gather that finds them.

use egui::{
    Color32, Context, Grid, Margin, Rect, Role, Sense, Slider, SliderClamping, Stroke, Ui,
    WidgetInfo, Window, vec2,
};

use crate::app::state::{App, GatherVelocities};
use crate::app::theme::colour;
use crate::app::widgets::{Axes, Unit, number_field};
use crate::app::workers::ProcessingRequest;
use crate::base::units::{round_to_digits, significant};
use crate::processing::{Bscan, ProcessingSettings};
use crate::render::PICK_COLOUR;
use crate::scene::{Interpretation, VelocityLayer};

const METRES_PER_NANOSECOND: Unit = Unit::new("m/ns", 1e9);
/// The width and the height of the semblance with its axes, and the room for those, in points.
const SEMBLANCE_SIZE: [f32; 2] = [380.0, 380.0];
const AXES_MARGIN: Margin = Margin {
    left: 52,
    right: 12,
    top: 6,
    bottom: 40,
};

impl App {
    pub(super) fn velocity_ui(&mut self, ui: &mut Ui, bscan: &Bscan) {
        if bscan.is_gather() {
            let analyse = ui.button("Analyse velocities").on_hover_text(
                "Finds the direct waves and the reflections of this gather by their semblance",
            );
            if analyse.clicked() {
                self.workers
                    .send_to_processor(ProcessingRequest::AnalyseVelocities);
            }
        }
        let settings = &mut self.radargram.processing;
        layers_ui(ui, &mut settings.layers, bscan);
        ui.horizontal(|ui| slider_ui(ui, settings, bscan));
        if !bscan.has_depth() {
            return;
        }
        let add = ui
            .small_button("Add a layer above")
            .on_hover_text("The velocity on the slider then applies below the layers");
        if add.clicked() {
            settings.layers.push(VelocityLayer {
                thickness: round_to_digits(bscan.wavelength(), 1),
                velocity: round_to_digits(bscan.half_space.velocity, 3),
            });
        }
        if let Some(gather) = &self.velocities
            && let Some((layers, velocity)) = gather.analysis.ground()
            && ui
                .button("Use the gather's velocities")
                .on_hover_text(&gather.name)
                .clicked()
        {
            settings.layers = layers;
            settings.velocity = Some(velocity);
        }
    }

    /// Shows the latest velocity analysis in a floating window.
    pub(in crate::app) fn velocities_ui(&mut self, context: &Context) {
        let Some(gather) = &mut self.velocities else {
            return;
        };
        let mut is_shown = gather.is_shown;
        Window::new("Velocity analysis")
            .open(&mut is_shown)
            .resizable(false)
            .default_pos(context.content_rect().center_top() + vec2(-200.0, 80.0))
            .show(context, |ui| {
                ui.horizontal_top(|ui| {
                    semblance_ui(ui, gather);
                    ui.vertical(|ui| arrivals_ui(ui, gather));
                });
            });
        gather.is_shown = is_shown;
    }
}

/// Lists the layers from the surface down, each with its thickness and its velocity.
fn layers_ui(ui: &mut Ui, layers: &mut Vec<VelocityLayer>, bscan: &Bscan) {
    let mut removed = None;
    for (index, layer) in layers.iter_mut().enumerate() {
        let name = |what: &str| {
            WidgetInfo::labeled(
                Role::SpinButton,
                true,
                format!("{what} of layer {}", index + 1),
            )
        };
        ui.horizontal(|ui| {
            let [thinnest, thickest] = VelocityLayer::THICKNESSES;
            let speed = bscan.wavelength() / 100.0;
            let field = number_field(
                ui,
                &mut layer.thickness,
                Unit::METRES,
                thinnest..=thickest,
                speed,
            );
            field.widget_info(|| name("Thickness"));
            let [slowest, fastest] = Interpretation::VELOCITIES;
            let field = number_field(
                ui,
                &mut layer.velocity,
                METRES_PER_NANOSECOND,
                slowest..=fastest,
                2e5,
            );
            field.widget_info(|| name("Velocity"));
            if ui.small_button("Remove").clicked() {
                removed = Some(index);
            }
        });
    }
    if let Some(index) = removed {
        layers.remove(index);
    }
}

/// Sets the velocity of the depth axis and of migration. It is shown in m/ns, and stored in m/s.
fn slider_ui(ui: &mut Ui, settings: &mut ProcessingSettings, bscan: &Bscan) {
    let mut metres_per_ns = 1e-9 * settings.velocity.unwrap_or(bscan.half_space.velocity);
    ui.spacing_mut().slider_width = 120.0;
    let slider = Slider::new(&mut metres_per_ns, 0.03..=0.3)
        .fixed_decimals(3)
        .clamping(SliderClamping::Edits)
        .suffix(" m/ns");
    let response = ui.add(slider);
    response.widget_info(|| WidgetInfo::slider(true, metres_per_ns, "Velocity"));
    if response.changed() {
        // It is rounded to the three decimals that the slider shows.
        settings.velocity = Some((1e3 * metres_per_ns).round() * 1e6);
    }
    if settings.velocity.is_some()
        && ui
            .small_button("auto")
            .on_hover_text("Go back to the scene's own velocity")
            .clicked()
    {
        settings.velocity = None;
    }
}

fn semblance_ui(ui: &mut Ui, gather: &GatherVelocities) {
    let (area, _) = ui.allocate_exact_size(SEMBLANCE_SIZE.into(), Sense::hover());
    let [velocities, [_, end]] = gather.analysis.extent();
    let rect: Rect = area - AXES_MARGIN;
    let axes = Axes {
        rect,
        across: velocities.map(|velocity| 1e-9 * velocity),
        up: [end, 0.0],
    };
    let painter = ui.painter_at(rect);
    let corners = [[axes.across[0], end], [axes.across[1], 0.0]];
    axes.image(&painter, &gather.semblance, corners, Color32::WHITE);
    for reflection in &gather.analysis.reflections {
        let centre = axes.screen_from_value([1e-9 * reflection.velocity, reflection.time]);
        painter.circle(
            centre,
            3.5,
            colour(PICK_COLOUR),
            Stroke::new(1.0, Color32::BLACK),
        );
    }
    axes.frame(ui);
    axes.left_axis(ui, "t (ns)", 1e-9);
    axes.bottom_axis(ui, "velocity (m/ns)");
}

fn arrivals_ui(ui: &mut Ui, gather: &GatherVelocities) {
    ui.strong(&gather.name);
    Grid::new("arrivals").striped(true).show(ui, |ui| {
        for heading in [
            "arrival",
            "velocity and time",
            "semblance",
            "layer above it",
        ] {
            ui.weak(heading);
        }
        ui.end_row();
        for (name, arrival, layer) in gather.analysis.arrivals() {
            ui.label(name);
            ui.label(arrival.label());
            ui.label(format!("{:.2}", arrival.semblance));
            if let Some(layer) = layer {
                let [thickness, velocity] =
                    [layer.thickness, 1e-9 * layer.velocity].map(|value| significant(value, 3));
                ui.label(format!("{thickness} m at {velocity} m/ns"));
            }
            ui.end_row();
        }
    });
    for warning in &gather.analysis.warnings {
        ui.colored_label(ui.visuals().warn_fg_color, format!("Take care: {warning}."));
    }
    ui.weak("Open a profile, and its Interpret tab offers these velocities.");
}

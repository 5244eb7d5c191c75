//! The Interpret tab: which traces are shown, how they are processed, and the ground's velocity.

use std::mem::discriminant;

use egui::{
    Align, ComboBox, DragValue, Layout, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, vec2,
};

use crate::app::state::{App, RadargramView, StepChoice};
use crate::app::widgets::{Unit, form, heading, number_field};
use crate::app::workers::ProcessedRadargram;
use crate::processing::{Bscan, Filter, HorizontalAxis, ProcessingSettings, Step, TraceChoice};

/// A trace spacing of fewer metres than this means that the user has given none.
const SMALLEST_SPACING: f64 = 1e-9;
/// The side of an arrow button, in points.
const ARROW_SIZE: f32 = 18.0;
/// The indent that lines a row up with the label of the checkbox above it, in points.
const CHECKBOX_INDENT: f32 = 18.0;

/// A way in which a processing step can move in the pipeline.
#[derive(Clone, Copy)]
enum Direction {
    Earlier,
    Later,
}

impl Direction {
    fn word(self) -> &'static str {
        match self {
            Self::Earlier => "earlier",
            Self::Later => "later",
        }
    }

    /// The index next to `index` in this direction, if a list of `count` steps has one.
    fn neighbour(self, index: usize, count: usize) -> Option<usize> {
        match self {
            Self::Earlier => index.checked_sub(1),
            Self::Later if index + 1 < count => Some(index + 1),
            Self::Later => None,
        }
    }
}

impl App {
    pub(super) fn interpret_ui(&mut self, ui: &mut Ui) {
        self.reading_ui(ui);
        let Some(bscan) = self.radargram.processed().map(|shown| shown.bscan.clone()) else {
            return;
        };
        self.measured_line_ui(ui, &bscan);
        let radargram = &mut self.radargram;
        // An instrument's file has one receiver, and its own field for the spacing.
        if let Some(picture) = &radargram.picture
            && self.files.reading.is_none()
        {
            trace_choice_ui(ui, &picture.processed, &mut radargram.processing);
        }

        heading(ui, "Processing, applied from the top down");
        pipeline_ui(ui, radargram, &bscan);
        if let Some(processed) = radargram.processed()
            && let Some(problem) = &processed.problem
        {
            let warning = format!("The B-scan is shown unprocessed, because {problem}");
            ui.colored_label(ui.visuals().warn_fg_color, warning);
        }

        if bscan.horizontal_axis == HorizontalAxis::Position {
            heading(ui, "Velocity, for depth and migration");
            self.velocity_ui(ui, &bscan);
            ui.add_space(6.0);
            self.hyperbola_ui(ui, &bscan);
        }
    }
}

/// Chooses the component and the receiver, and the trace spacing if the file does not give it.
fn trace_choice_ui(ui: &mut Ui, processed: &ProcessedRadargram, settings: &mut ProcessingSettings) {
    ui.add_space(6.0);
    ui.horizontal_wrapped(|ui| {
        component_ui(ui, processed, settings);
        receiver_ui(ui, processed, settings);
    });
    if !processed.has_positions {
        spacing_ui(ui, settings);
    }
}

fn component_ui(ui: &mut Ui, processed: &ProcessedRadargram, settings: &mut ProcessingSettings) {
    let shown = processed.bscan.component;
    let menu = ComboBox::from_id_salt("component")
        .width(46.0)
        .selected_text(shown.to_string())
        .show_ui(ui, |ui| {
            for &component in &processed.components {
                let item = ui.selectable_label(component == shown, component.to_string());
                if item.clicked() {
                    settings.component = Some(component);
                }
            }
        });
    menu.response
        .widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, "Component"));
}

/// Chooses one receiver, one shot or every trace, if there are several receivers.
fn receiver_ui(ui: &mut Ui, processed: &ProcessedRadargram, settings: &mut ProcessingSettings) {
    if processed.receivers == 1 {
        return;
    }
    let first = processed.bscan.columns[0];
    let shots = processed.ready.len();
    let receiver = TraceChoice::Receiver(first.receiver_index);
    let mut choices = vec![
        (receiver, "of receiver"),
        (TraceChoice::All, "of all receivers"),
    ];
    if shots > 1 {
        choices.push((TraceChoice::Shot(first.shot), "of shot"));
    }
    let mut shown = match settings.traces {
        TraceChoice::Usual if processed.line_traces > shots => TraceChoice::All,
        TraceChoice::Usual => receiver,
        chosen => chosen,
    };
    let is_shown = |choice: &TraceChoice| discriminant(choice) == discriminant(&shown);
    let selected = choices.iter().find(|(choice, _)| is_shown(choice));
    let menu = ComboBox::from_id_salt("traces")
        .selected_text(selected.map_or("", |(_, label)| label))
        .show_ui(ui, |ui| {
            for (choice, label) in &choices {
                if ui.selectable_label(is_shown(choice), *label).clicked() {
                    settings.traces = *choice;
                }
            }
        });
    menu.response
        .widget_info(|| WidgetInfo::labeled(Role::ComboBox, true, "Traces shown"));

    let (index, count) = match &mut shown {
        TraceChoice::Receiver(index) => (index, processed.receivers),
        TraceChoice::Shot(index) => (index, shots),
        TraceChoice::Usual | TraceChoice::All => return,
    };
    // The user counts from 1.
    let mut number = *index + 1;
    let field = ui.add(DragValue::new(&mut number).range(1..=count).speed(0.05));
    field.widget_info(|| WidgetInfo::labeled(Role::SpinButton, true, "Number"));
    if field.changed() {
        *index = number - 1;
        settings.traces = shown;
    }
}

fn spacing_ui(ui: &mut Ui, settings: &mut ProcessingSettings) {
    let mut spacing = settings.spacing.unwrap_or(0.0);
    let is_changed = form(ui, "spacing", |form| {
        form.number("Trace spacing", &mut spacing, Unit::METRES, 0.0..=1e6, 1e-4);
    });
    if is_changed {
        settings.spacing = (spacing >= SMALLEST_SPACING).then_some(spacing);
    }
}

/// Lists the processing steps, each with its checkbox, its parameters and the arrows that move it.
fn pipeline_ui(ui: &mut Ui, radargram: &mut RadargramView, bscan: &Bscan) {
    let count = radargram.steps.len();
    let mut swap = None;
    for (index, StepChoice { step, is_on }) in radargram.steps.iter_mut().enumerate() {
        let name = step.filter.label();
        let description = step.filter.description();
        let parameter_count = step.filter.parameters().len();
        ui.horizontal(|ui| {
            ui.checkbox(is_on, name).on_hover_text(description);
            if *is_on && parameter_count == 1 {
                parameters_ui(ui, step, bscan);
            } else if *is_on && step.filter == Filter::Migration {
                ui.checkbox(&mut radargram.show_outlines, "true outlines")
                    .on_hover_text("Draws the scene's targets over the migrated B-scan");
            }
            if let Some(neighbour) = arrows_ui(ui, name, index, count) {
                swap = Some([index, neighbour]);
            }
        });
        // Only one parameter fits beside the checkbox.
        if *is_on && parameter_count > 1 {
            ui.horizontal(|ui| {
                ui.add_space(CHECKBOX_INDENT);
                parameters_ui(ui, step, bscan);
            });
        }
    }
    if let Some([index, neighbour]) = swap {
        radargram.steps.swap(index, neighbour);
    }
}

/// Shows a step's parameters. Once the user has changed one, a button restores the defaults.
fn parameters_ui(ui: &mut Ui, step: &mut Step, bscan: &Bscan) {
    ui.spacing_mut().button_padding = vec2(4.0, 1.0);
    let mut values = step.values_for(bscan);
    for (index, parameter) in step.filter.parameters().iter().enumerate() {
        let unit = Unit::new(parameter.unit_symbol, parameter.unit_size);
        let [least, greatest] = parameter.range;
        // Each point of a drag adds 1 % of the default, or a little if the default is near zero.
        let default = (parameter.default_for)(bscan);
        let drag_speed = default.max(unit.size / 10.0) / 100.0;

        let field = number_field(ui, &mut values[index], unit, least..=greatest, drag_speed);
        field.widget_info(|| {
            let label = format!("{} {}", step.filter, parameter.name);
            WidgetInfo::labeled(Role::SpinButton, true, label)
        });
        if field.on_hover_text(parameter.name).changed() {
            step.values = Some(values);
        }
    }
    if step.values.is_some() && auto_button(ui, "Go back to the default for this B-scan") {
        step.values = None;
    }
}

/// Adds a button that undoes the user's own choice of a value, and returns whether it was clicked.
fn auto_button(ui: &mut Ui, tooltip: &str) -> bool {
    ui.small_button("auto").on_hover_text(tooltip).clicked()
}

/// Adds the arrows that move the step at `index` among `count` steps. If one is clicked, it returns
/// the index of the step to change places with.
fn arrows_ui(ui: &mut Ui, step_name: &str, index: usize, count: usize) -> Option<usize> {
    let mut chosen = None;
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for direction in [Direction::Later, Direction::Earlier] {
            let neighbour = direction.neighbour(index, count);
            let is_enabled = neighbour.is_some();
            let word = direction.word();
            let arrow = ui
                .add_enabled_ui(is_enabled, |ui| arrow_button(ui, direction))
                .inner;
            arrow.widget_info(|| {
                WidgetInfo::labeled(Role::Button, is_enabled, format!("{step_name} {word}"))
            });
            let arrow = arrow.on_hover_text(format!("Apply this step {word}"));
            if arrow.clicked() {
                chosen = neighbour;
            }
        }
    });
    chosen
}

/// Adds a triangle that points up for earlier, or down for later.
fn arrow_button(ui: &mut Ui, direction: Direction) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ARROW_SIZE, ARROW_SIZE), Sense::click());
    let colour = if response.hovered() {
        ui.visuals().strong_text_color()
    } else {
        ui.visuals().weak_text_color()
    };
    let pointing_down = [vec2(-4.5, -2.5), vec2(4.5, -2.5), vec2(0.0, 3.5)];
    let corners = pointing_down.map(|corner| match direction {
        Direction::Earlier => rect.center() - corner,
        Direction::Later => rect.center() + corner,
    });
    let triangle = Shape::convex_polygon(corners.to_vec(), colour, Stroke::NONE);
    ui.painter().add(triangle);
    response
}

//! The receiver's trace, drawn as it arrives.

use egui::{DragValue, RichText, Ui};
use egui_plot::{Line, Plot, VLine};

use super::{Shown, colour};
use crate::grid::Field;
use crate::live::{Command, Live};
use crate::render::RECEIVER_COLOUR;
use crate::units::{metres, significant};

/// More points than any screen is wide.
const MOST_POINTS: usize = 8000;

pub(super) fn trace_ui(ui: &mut Ui, shown: &mut Shown, field: Field, live: &Live) {
    let model = shown.opened.model.clone();
    let Some(probe) = model.probes.get(shown.receiver) else {
        ui.centered_and_justified(|ui| ui.label("This scene has no receiver, so there is no trace."));
        return;
    };
    let (component, [across, up]) = (model.grid.component(field), model.grid.metres(probe.station.first).map(metres));
    ui.horizontal(|ui| {
        ui.label(RichText::new("A-scan").strong());
        let mut number = shown.receiver + 1;
        if model.probes.len() > 1
            && ui
                .add(DragValue::new(&mut number).range(1..=model.probes.len()).speed(0.05).prefix("receiver "))
                .changed()
        {
            shown.receiver = number - 1;
            live.send(Command::Listen(shown.receiver));
        }
        ui.label(format!("{component} in {} at ({across}, {up}), against time in ns", component.unit()));
    });

    let (nanoseconds, trace) = (model.time_step * 1e9, &shown.trace[field as usize]);
    // Each stretch of a long trace keeps its signed peak.
    let stride = model.samples.div_ceil(MOST_POINTS);
    let peak = |values: &[f64]| values.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
    let points: Vec<[f64; 2]> =
        trace.chunks(stride).enumerate().map(|(n, values)| [(n * stride) as f64 * nanoseconds, peak(values)]).collect();
    // Before the wave arrives, rounding noise must not fill the plot.
    let reach = peak(trace).abs().max(f64::from(shown.limits[field as usize]) / 10.0);
    let plot = Plot::new(("trace", &shown.opened.name))
        .include_x(0.0)
        .include_x(model.samples as f64 * nanoseconds)
        .include_y(reach)
        .include_y(-reach);
    let plot = plot
        .set_margin_fraction(egui::vec2(0.012, 0.06))
        .y_axis_min_width(46.0)
        .y_axis_formatter(|mark, _| significant(mark.value, 3));
    plot.grid_spacing(24.0..=400.0).show(ui, |plot| {
        plot.vline(VLine::new("", shown.step() as f64 * nanoseconds).color(egui::Color32::GRAY).width(1.0));
        plot.line(Line::new(component.to_string(), points).color(colour(RECEIVER_COLOUR)).width(1.6));
    });
}

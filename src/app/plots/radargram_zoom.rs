//! How the pointer chooses what the radargram shows: zooming, panning, and the wipe between two
//! runs.

use egui::{
    Align2, Color32, CursorIcon, Rect, Response, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, pos2,
    vec2,
};

use crate::app::state::PlotState;
use crate::app::widgets::{LABEL_FONT, sideways_zoom, wheel_zoom};

/// At the closest zoom, this fraction of the radargram's duration is in view.
const SHORTEST_VIEW: f64 = 0.02;
/// The same along the line, in traces.
const FEWEST_TRACES: f64 = 16.0;
/// The wipe can be grabbed within this many points.
const WIPE_REACH: f32 = 6.0;

/// Zooms about the pointer with the wheel, and pans by `pan` points. The line has this many traces.
pub(super) fn zoom_and_pan(
    ui: &Ui,
    response: &Response,
    pan: Vec2,
    plots: &mut PlotState,
    traces: usize,
) {
    let rect = response.rect;
    let Some(pointer) = response.hover_pos().or(response.interact_pointer_pos()) else {
        return;
    };
    let within = (pointer - rect.min) / rect.size();
    let dragged = pan / rect.size();
    let zoom = wheel_zoom(ui, response);
    move_view(
        &mut plots.visible_times,
        zoom,
        [within.y, dragged.y],
        SHORTEST_VIEW,
    );
    let zoom = sideways_zoom(ui, response);
    let shortest = (FEWEST_TRACES / traces as f64).min(1.0);
    move_view(
        &mut plots.visible_places,
        zoom,
        [within.x, dragged.x],
        shortest,
    );
    ui.ctx().set_cursor_icon(CursorIcon::Crosshair);
}

/// Zooms and pans a view, whose ends are fractions of an axis. The pointer's position and its drag
/// are fractions of the view.
fn move_view(view: &mut [f64; 2], zoom: f64, pointer_and_drag: [f32; 2], shortest: f64) {
    let [pointer, dragged] = pointer_and_drag.map(f64::from);
    let old_length = view[1] - view[0];
    let length = (old_length / zoom).clamp(shortest, 1.0);
    let start = view[0] + pointer * (old_length - length) - length * dragged;
    let start = start.clamp(0.0, 1.0 - length);
    *view = [start, start + length];
}

/// Draws the line of the wipe with the name of the run to its right, and lets the user drag it.
pub(super) fn wipe_ui(ui: &Ui, plot: Rect, name: &str, fraction: &mut f32) {
    let x = plot.left() + *fraction * plot.width();
    let grip = Rect::from_x_y_ranges(x - WIPE_REACH..=x + WIPE_REACH, plot.y_range());
    let response = ui.interact(grip, ui.scope_id().with("wipe"), Sense::drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Wipe line"));
    if let Some(pointer) = response
        .on_hover_cursor(CursorIcon::ResizeHorizontal)
        .interact_pointer_pos()
    {
        *fraction = ((pointer.x - plot.left()) / plot.width()).clamp(0.0, 1.0);
    }
    let painter = ui.painter_at(plot);
    painter.vline(x, plot.y_range(), Stroke::new(4.0, Color32::BLACK));
    painter.vline(x, plot.y_range(), Stroke::new(2.0, Color32::WHITE));
    let galley = painter.layout_no_wrap(name.to_owned(), LABEL_FONT, Color32::WHITE);
    let area =
        Align2::LEFT_BOTTOM.anchor_size(pos2(x, plot.bottom()) + vec2(8.0, -6.0), galley.size());
    painter.rect_filled(area.expand(2.0), 3.0, Color32::from_black_alpha(190));
    painter.galley(area.min, galley, Color32::WHITE);
}

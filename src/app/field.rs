//! The field, with its axes, colour bar, antennas and cursor read-out.

use egui::{
    Align2, Color32, CursorIcon, FontId, Painter, Rect, Response, Role, Sense, Shape, Stroke, StrokeKind, Ui,
    WidgetInfo, pos2, vec2,
};

use super::camera::{Camera, Projection};
use super::{Settings, Shown, colour};
use crate::live::Look;
use crate::render::{ColourScale, Framing, RECEIVER_COLOUR, SOURCE_COLOUR, ticks};
use crate::scene::Point;
use crate::units::significant;

/// Round the plot: for the axes on the left and below, and the colour bar on the right.
const MARGIN: egui::Margin = egui::Margin { left: 48, right: 112, top: 24, bottom: 36 };
const TEXT: FontId = FontId::proportional(12.5);

/// Returns what the worker should draw for this view, and the area in whose corner the overlay goes.
pub(super) fn field_ui(ui: &mut Ui, shown: &mut Shown, settings: &Settings) -> (Option<Look>, Rect) {
    let (grid, whole) = (shown.opened.model.grid, ui.available_rect_before_wrap());
    let mut screen = whole - MARGIN;
    if screen.size().min_elem() < 16.0 {
        return (None, whole);
    }
    // The overlay takes the room on the right, unless that would leave the field too small.
    let narrowed = screen.with_max_x(screen.right() - super::overlay::WIDTH - 8.0);
    let is_beside =
        settings.show_overlay && Camera::fitting_scale(&grid, narrowed) > 0.55 * Camera::fitting_scale(&grid, screen);
    if is_beside {
        screen = narrowed;
    }
    let response = ui.allocate_rect(screen, Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Field"));
    steer(ui, &response, shown, screen);

    let projection = shown.camera.project(&grid, screen);
    let (corners, scale) = (projection.visible(&grid), shown.scale(settings));
    let plot = projection.rect(corners);
    let inside = ui.painter_at(plot);
    inside.rect_filled(plot, 0.0, colour(scale.colour(0.0)));
    if let Some((picture, texture)) = &shown.picture {
        inside.image(
            texture.id(),
            projection.rect(picture.framing.corners),
            Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
            Color32::WHITE,
        );
    }
    if settings.show_active_blocks && shown.opened.scene.diffusion.is_none() {
        active_blocks(&inside, &projection, shown);
    }
    marks(&inside, &projection, shown);
    axes(ui, &projection, corners, grid.invariant.plane().map(|axis| format!("{axis} (m)")));
    let (quantity, _) = &shown.opened.quantities[shown.quantity];
    colour_bar(ui, plot, scale, &quantity.name, &quantity.unit);
    if let Some(cursor) = response.hover_pos().filter(|&cursor| plot.contains(cursor)) {
        let text = read_out(shown, projection.world_from_screen(cursor));
        ui.painter().text(
            plot.left_top() + vec2(0.0, -5.0),
            Align2::LEFT_BOTTOM,
            text,
            TEXT,
            ui.visuals().strong_text_color(),
        );
    }

    let largest = ui.input(|input| input.max_texture_side);
    let pixels = [plot.width(), plot.height()]
        .map(|points| ((points * ui.pixels_per_point()).round() as usize).clamp(1, largest));
    let look = Look {
        framing: Framing { corners, pixels },
        quantity: shown.quantity,
        scale,
        show_materials: settings.show_materials,
    };
    (Some(look), if is_beside { whole.with_min_y(screen.top() - 8.0) } else { screen.with_max_x(plot.right()) })
}

fn steer(ui: &Ui, response: &Response, shown: &mut Shown, screen: Rect) {
    if response.double_clicked() {
        shown.camera = Camera::default();
    }
    let wheel = if response.hovered() {
        ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 250.0).exp())
    } else {
        1.0
    };
    shown.camera.steer(
        &shown.opened.model.grid,
        screen,
        response.hover_pos().unwrap_or(screen.center()),
        wheel.into(),
        response.drag_delta(),
    );
    if response.hovered() || response.dragged() {
        ui.ctx().set_cursor_icon(if response.dragged() { CursorIcon::Grabbing } else { CursorIcon::Crosshair });
    }
}

/// Outlines the blocks that the wave may have reached, and that can still reach a receiver in time.
fn active_blocks(painter: &Painter, projection: &Projection, shown: &Shown) {
    const MOST_ACROSS: usize = 32;
    let grid = &shown.opened.model.grid;
    let side = grid.cells[0].max(grid.cells[1]).div_ceil(MOST_ACROSS).next_multiple_of(16);
    let along =
        |axis: usize| (0..grid.cells[axis]).step_by(side).map(move |start| start..(start + side).min(grid.cells[axis]));
    for area in along(0)
        .flat_map(|columns| along(1).map(move |rows| [columns.clone(), rows]))
        .filter(|area| shown.shot.needs(area, shown.step()))
    {
        let corners = [area.clone().map(|range| range.start as i64), area.map(|range| range.end as i64)]
            .map(|node| grid.metres(node));
        painter.rect_stroke(
            projection.rect(corners),
            0.0,
            Stroke::new(1.0, colour(RECEIVER_COLOUR).gamma_multiply(0.45)),
            StrokeKind::Middle,
        );
    }
}

/// The absorber's inner edge, and the antennas: a source points down and a receiver up.
fn marks(painter: &Painter, projection: &Projection, shown: &Shown) {
    let (model, absorber) = (&shown.opened.model, shown.opened.scene.absorber.cells);
    let inner =
        [absorber.map(|[low, _]| low as i64), [0, 1].map(|axis| (model.grid.cells[axis] - absorber[axis][1]) as i64)];
    painter.rect_stroke(
        projection.rect(inner.map(|node| model.grid.metres(node))),
        0.0,
        Stroke::new(1.0, Color32::GRAY.gamma_multiply(0.35)),
        StrokeKind::Middle,
    );
    for (position, is_source) in shown.opened.marks.iter().copied() {
        let (at, down) = (projection.screen_from_world(position), if is_source { 1.0 } else { -1.0 });
        let triangle = [vec2(-6.0, -3.5), vec2(6.0, -3.5), vec2(0.0, 7.0)].map(|corner| at + down * corner);
        painter.add(Shape::convex_polygon(
            triangle.to_vec(),
            colour(if is_source { SOURCE_COLOUR } else { RECEIVER_COLOUR }),
            Stroke::new(1.0, Color32::BLACK),
        ));
    }
}

fn axes(ui: &Ui, projection: &Projection, [low, high]: [Point; 2], names: [String; 2]) {
    let (painter, ink, plot) = (ui.painter(), ui.visuals().text_color(), projection.rect([low, high]));
    let line = Stroke::new(1.0, ink);
    painter.rect_stroke(plot, 0.0, line, StrokeKind::Outside);
    for (value, label) in ticks(low[0], high[0], plot.width() / 60.0) {
        let at = projection.screen_from_world([value, low[1]]);
        painter.line_segment([at, at + vec2(0.0, 5.0)], line);
        painter.text(at + vec2(0.0, 6.0), Align2::CENTER_TOP, label, TEXT, ink);
    }
    let mut widest: f32 = 0.0;
    for (value, label) in ticks(low[1], high[1], plot.height() / 45.0) {
        let at = projection.screen_from_world([low[0], value]);
        painter.line_segment([at, at - vec2(5.0, 0.0)], line);
        widest = widest.max(painter.text(at - vec2(8.0, 0.0), Align2::RIGHT_CENTER, label, TEXT, ink).width());
    }
    let [across, up] = names;
    painter.text(plot.center_bottom() + vec2(0.0, 21.0), Align2::CENTER_TOP, across, TEXT, ink);
    let name = painter.layout_no_wrap(up, TEXT, ink);
    let corner = plot.left_center() + vec2(-12.0 - widest - name.size().y, name.size().x / 2.0);
    painter.add(egui::epaint::TextShape::new(corner, name, ink).with_angle(-std::f32::consts::FRAC_PI_2));
}

fn colour_bar(ui: &Ui, plot: Rect, scale: ColourScale, name: &str, unit: &str) {
    const BANDS: usize = 96;
    let (painter, ink) = (ui.painter(), ui.visuals().text_color());
    let bar = Rect::from_center_size(plot.right_center() + vec2(22.0, 0.0), vec2(14.0, plot.height().max(120.0)));
    let mut mesh = egui::Mesh::default();
    for band in 0..BANDS {
        let [bottom, top] = [band, band + 1].map(|edge| bar.bottom() - bar.height() * edge as f32 / BANDS as f32);
        mesh.add_colored_rect(
            Rect::from_x_y_ranges(bar.x_range(), top..=bottom),
            colour(scale.along((band as f32 + 0.5) / BANDS as f32)),
        );
    }
    painter.add(mesh);
    painter.rect_stroke(bar, 0.0, Stroke::new(1.0, ink), StrokeKind::Outside);
    painter.text(bar.left_top() - vec2(0.0, 8.0), Align2::LEFT_BOTTOM, name, TEXT, ui.visuals().strong_text_color());
    for (share, label) in scale.labels(unit) {
        painter.text(
            pos2(bar.right() + 6.0, bar.bottom() - share * bar.height()),
            Align2::LEFT_CENTER,
            label,
            TEXT,
            ink,
        );
    }
    if let Some(footnote) = scale.footnote(unit) {
        painter.text(bar.left_bottom() + vec2(0.0, 21.0), Align2::LEFT_TOP, footnote, TEXT, ink);
    }
}

fn read_out(shown: &Shown, point: Point) -> String {
    let (model, grid) = (&shown.opened.model, &shown.opened.model.grid);
    let cell = [0, 1].map(|axis| ((point[axis] / grid.spacing[axis]) as usize).min(grid.cells[axis] - 1));
    let ((quantity, scale), [u, v], material) =
        (&shown.opened.quantities[shown.quantity], grid.invariant.plane(), model.material_at(cell));
    let (is_wave, decimals) =
        (quantity.range.is_none(), (-grid.spacing[0].min(grid.spacing[1]).log10()).ceil().max(0.0) as usize);
    let permittivity = if is_wave && !material.is_metal() {
        format!(", εr {}", significant(material.permittivity, 3))
    } else {
        String::new()
    };
    let value = shown.picture.as_ref().and_then(|(picture, _)| picture.value_at(cell)).map(|(value, block)| {
        let peak = if is_wave && block != [1, 1] {
            format!(" (peak of {} × {} cells)", block[0], block[1])
        } else {
            String::new()
        };
        format!("{} {}{peak}", quantity.name, scale.written(value, &quantity.unit))
    });
    format!(
        "{u} {:.decimals$} m   {v} {:.decimals$} m   {}{permittivity}   {}",
        point[0],
        point[1],
        material.name,
        value.unwrap_or_default()
    )
}

//! The axes of a plot: its mapping from values to the screen, its ticks and its colour bar.

use std::f32::consts::FRAC_PI_2;

use egui::epaint::TextShape;
use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Response, Stroke, StrokeKind,
    TextureHandle, Ui, Vec2, pos2, vec2,
};

use crate::app::theme::colour;
use crate::render::{ColourBarLabel, ColourScale, Tick, ticks};

/// The font of all text in and around a plot.
pub const LABEL_FONT: FontId = FontId::proportional(12.0);
/// The least room between ticks along a horizontal axis, in points.
const HORIZONTAL_TICK_SPACING: f32 = 55.0;
/// The least room between ticks along a vertical axis, in points.
pub const VERTICAL_TICK_SPACING: f32 = 36.0;
/// The number of shades that a colour bar is drawn with.
const COLOUR_BANDS: usize = 96;
/// Scrolling by this many points zooms by a factor of e.
const SCROLL_PER_ZOOM: f32 = 250.0;

/// A rectangle of the screen, with a range of values along each of its sides.
#[derive(Clone, Copy, Debug)]
pub struct Axes {
    pub rect: Rect,
    /// The values at the left edge and at the right.
    pub across: [f64; 2],
    /// The values at the bottom edge and at the top.
    pub up: [f64; 2],
}

impl Axes {
    pub fn screen_from_value(&self, [across, up]: [f64; 2]) -> Pos2 {
        let fraction = |value: f64, [from, to]: [f64; 2]| ((value - from) / (to - from)) as f32;
        let offset = vec2(
            fraction(across, self.across) * self.rect.width(),
            -fraction(up, self.up) * self.rect.height(),
        );
        self.rect.left_bottom() + offset
    }

    pub fn value_from_screen(&self, position: Pos2) -> [f64; 2] {
        let value = |fraction: f32, [from, to]: [f64; 2]| from + f64::from(fraction) * (to - from);
        let offset = (position - self.rect.left_bottom()) / self.rect.size();
        [value(offset.x, self.across), value(-offset.y, self.up)]
    }

    /// Stretches a texture between the values at its lower left and upper right corners.
    pub fn image(
        &self,
        painter: &Painter,
        texture: &TextureHandle,
        corners: [[f64; 2]; 2],
        tint: Color32,
    ) {
        let [from, to] = corners.map(|corner| self.screen_from_value(corner));
        let whole_texture = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.image(
            texture.id(),
            Rect::from_two_pos(from, to),
            whole_texture,
            tint,
        );
    }

    /// Draws a line round the plot.
    pub fn frame(&self, ui: &Ui) {
        draw_frame(ui, self.rect);
    }

    /// Draws the ticks along the bottom, and the axis's name under them. The name may be empty.
    pub fn bottom_axis(&self, ui: &Ui, name: &str) {
        let [left, right] = self.across;
        self.bottom_axis_with(ui, name, ticks(left, right, self.most_bottom_intervals()));
    }

    /// The most intervals between ticks that the bottom axis has room for.
    pub fn most_bottom_intervals(&self) -> f32 {
        self.rect.width() / HORIZONTAL_TICK_SPACING
    }

    /// Does the same as [`Self::bottom_axis`], with these ticks.
    pub fn bottom_axis_with(&self, ui: &Ui, name: &str, ticks: Vec<Tick>) {
        for Tick { value, label } in ticks {
            let position = self.screen_from_value([value, self.up[0]]);
            draw_tick(ui, position, Vec2::DOWN, Align2::CENTER_TOP, &label);
        }
        draw_text(
            ui,
            self.rect.center_bottom() + vec2(0.0, 21.0),
            Align2::CENTER_TOP,
            name,
        );
    }

    /// Names the bottom axis at its right end, for a plot that has no room under its ticks.
    pub fn name_beside(&self, ui: &Ui, name: String) {
        draw_text(
            ui,
            self.rect.right_bottom() + vec2(22.0, 6.0),
            Align2::LEFT_TOP,
            &name,
        );
    }

    /// Draws the ticks and the name on the left. The labels count multiples of `unit`.
    pub fn left_axis(&self, ui: &Ui, name: &str, unit: f64) {
        let low = self.up[0].min(self.up[1]) / unit;
        let high = self.up[0].max(self.up[1]) / unit;
        let marks = ticks(low, high, self.rect.height() / VERTICAL_TICK_SPACING);
        let in_values = |tick: Tick| Tick {
            value: tick.value * unit,
            ..tick
        };
        self.left_axis_with(ui, name, marks.into_iter().map(in_values));
    }

    /// Does the same as [`Self::left_axis`], with these ticks.
    pub fn left_axis_with(&self, ui: &Ui, name: &str, ticks: impl Iterator<Item = Tick>) {
        let mut widest: f32 = 0.0;
        for Tick { value, label } in ticks {
            let position = self.screen_from_value([self.across[0], value]);
            let width = draw_tick(ui, position, Vec2::LEFT, Align2::RIGHT_CENTER, &label);
            widest = widest.max(width);
        }
        draw_upward_text(ui, self.rect.left_center() - vec2(widest + 18.0, 0.0), name);
    }

    /// Draws a second axis on the right, with a label at each of the given values that is in view.
    /// Returns the width that it takes, in points.
    pub fn right_axis(&self, ui: &Ui, name: &str, marks: Vec<Tick>) -> f32 {
        let mut widths = Vec::new();
        for Tick { value, label } in marks {
            let position = self.screen_from_value([self.across[1], value]);
            if self.rect.y_range().contains(position.y) {
                widths.push(draw_tick(
                    ui,
                    position,
                    Vec2::RIGHT,
                    Align2::LEFT_CENTER,
                    &label,
                ));
            }
        }
        let Some(widest) = widths.into_iter().reduce(f32::max) else {
            return 0.0;
        };
        draw_upward_text(
            ui,
            self.rect.right_center() + vec2(widest + 16.0, 0.0),
            name,
        );
        widest + 20.0
    }

    /// Writes a line of text above the plot. It is cut short where it would pass `right`.
    pub fn caption(&self, ui: &Ui, text: String, right: f32) {
        let text_colour = ui.visuals().strong_text_color();
        let mut layout = LayoutJob::simple_singleline(text, LABEL_FONT, text_colour);
        layout.wrap = TextWrapping::truncate_at_width(right - self.rect.left());
        let galley = ui.painter().layout_job(layout);
        let corner = self.rect.left_top() - vec2(0.0, 4.0 + galley.size().y);
        ui.painter().galley(corner, galley, text_colour);
    }

    /// Draws a colour bar `gap` points to the right of the plot.
    pub fn colour_bar(&self, ui: &Ui, gap: f32, scale: ColourScale, labels: Vec<ColourBarLabel>) {
        let size = vec2(10.0, self.rect.height().max(48.0));
        let centre = self.rect.right_center() + vec2(gap + size.x / 2.0, 0.0);
        let bar = Rect::from_center_size(centre, size);
        let edge = |band: usize| bar.top() + bar.height() * band as f32 / COLOUR_BANDS as f32;
        let mut mesh = Mesh::default();
        for (band, shade) in scale.bar_colours(COLOUR_BANDS).enumerate() {
            let area = Rect::from_x_y_ranges(bar.x_range(), edge(band)..=edge(band + 1));
            mesh.add_colored_rect(area, colour(shade));
        }
        ui.painter().add(mesh);
        draw_frame(ui, bar);

        // The labels at the two ends are moved inwards, so that they stay beside the bar.
        let inset = 5.0;
        // A short bar has room only for the labels at its ends and in its middle.
        let stride = if bar.height() < 16.0 * labels.len() as f32 {
            2
        } else {
            1
        };
        for ColourBarLabel { fraction, text } in labels.into_iter().step_by(stride) {
            let y = bar.bottom() - inset - fraction * (bar.height() - 2.0 * inset);
            draw_text(ui, pos2(bar.right() + 5.0, y), Align2::LEFT_CENTER, &text);
        }
    }
}

/// The factor by which the wheel or a pinch zooms in this frame. It is 1 unless the pointer is over
/// the plot.
pub fn wheel_zoom(ui: &Ui, plot: &Response) -> f64 {
    if !plot.hovered() {
        return 1.0;
    }
    let factor = ui
        .input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / SCROLL_PER_ZOOM).exp());
    factor.into()
}

/// The same for the wheel while Shift is held, which egui reports as scrolling sideways.
pub fn sideways_zoom(ui: &Ui, plot: &Response) -> f64 {
    if !plot.hovered() {
        return 1.0;
    }
    let scroll = ui.input(|input| input.smooth_scroll_delta.x);
    (scroll / SCROLL_PER_ZOOM).exp().into()
}

fn thin_line(ui: &Ui) -> Stroke {
    Stroke::new(1.0, ui.visuals().weak_text_color())
}

fn draw_frame(ui: &Ui, rect: Rect) {
    ui.painter()
        .rect_stroke(rect, 0.0, thin_line(ui), StrokeKind::Outside);
}

/// Returns the rectangle that the text covers.
fn draw_text(ui: &Ui, position: Pos2, anchor: Align2, text: &str) -> Rect {
    ui.painter().text(
        position,
        anchor,
        text,
        LABEL_FONT,
        ui.visuals().text_color(),
    )
}

/// Draws a tick that points away from the plot, with its label. Returns the label's width.
fn draw_tick(ui: &Ui, position: Pos2, outward: Vec2, anchor: Align2, label: &str) -> f32 {
    ui.painter()
        .line_segment([position, position + 4.0 * outward], thin_line(ui));
    draw_text(ui, position + 6.0 * outward, anchor, label).width()
}

/// Draws text that reads upwards, centred on a point.
fn draw_upward_text(ui: &Ui, centre: Pos2, text: &str) {
    let text_colour = ui.visuals().text_color();
    let galley = ui
        .painter()
        .layout_no_wrap(text.to_owned(), LABEL_FONT, text_colour);
    let corner = centre + vec2(-galley.size().y, galley.size().x) / 2.0;
    ui.painter()
        .add(TextShape::new(corner, galley, text_colour).with_angle(-FRAC_PI_2));
}

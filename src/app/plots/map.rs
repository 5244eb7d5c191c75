//! The plot of one value for each cell, and the floating window that shows an arrival's sensitivity
//! as one.

use egui::{
    Color32, Context, Margin, Rect, Role, Sense, Stroke, TextureHandle, Ui, Vec2, WidgetInfo,
    Window, vec2,
};

use super::common::SMALLEST_PLOT;
use crate::app::state::App;
use crate::app::theme::colour;
use crate::app::widgets::Axes;
use crate::base::units::significant;
use crate::grid::Grid;
use crate::render::{ColourScale, RECEIVER_COLOUR, SOURCE_COLOUR};
use crate::scene::Point;

/// The room round a map for its caption, its axes and its colour bar, in points.
pub(super) const MAP_MARGIN: Margin = Margin {
    left: 56,
    right: 96,
    top: 22,
    bottom: 38,
};
/// The gap between a map and its colour bar, in points.
const COLOUR_BAR_GAP: f32 = 10.0;
/// The most sources that are marked, and the most receivers.
const MOST_ANTENNAS: usize = 100;
/// The greatest width and height of a sensitivity's map, in points.
const SENSITIVITY_SIZE: [f32; 2] = [560.0, 400.0];

/// A map of the whole domain.
pub(super) struct Map<'a> {
    pub caption: &'a str,
    pub grid: &'a Grid,
    /// Gives the value of a cell, whose index counts row by row from the bottom.
    pub value: &'a dyn Fn(usize) -> f64,
    pub texture: &'a TextureHandle,
    pub scale: ColourScale,
    pub unit: &'a str,
    /// The sources, and the receivers.
    pub antennas: [&'a [Point]; 2],
}

impl Map<'_> {
    /// Draws it as large as `area` allows, with one scale along both axes. Under the pointer, the
    /// caption gives a cell's value.
    pub fn ui(&self, ui: &mut Ui, area: Rect) {
        let room = area - MAP_MARGIN;
        if room.size().min_elem() < SMALLEST_PLOT {
            return;
        }
        let size = self.grid.size();
        let axes = Axes {
            rect: Rect::from_center_size(room.center(), fitted(self.grid, room.size())),
            across: [0.0, size[0]],
            up: [0.0, size[1]],
        };
        let response = ui.interact(axes.rect, ui.scope_id().with(self.caption), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, self.caption));
        axes.image(ui.painter(), self.texture, [[0.0; 2], size], Color32::WHITE);
        for (antennas, fill) in self
            .antennas
            .into_iter()
            .zip([SOURCE_COLOUR, RECEIVER_COLOUR])
        {
            let stride = antennas.len().div_ceil(MOST_ANTENNAS).max(1);
            for &antenna in antennas.iter().step_by(stride) {
                let centre = axes.screen_from_value(antenna);
                let edge = Stroke::new(0.7, Color32::BLACK);
                ui.painter().circle(centre, 2.5, colour(fill), edge);
            }
        }
        axes.frame(ui);
        let [across, up] = self.grid.invariant.plane();
        axes.bottom_axis(ui, &format!("{across} (m)"));
        axes.left_axis(ui, &format!("{up} (m)"), 1.0);
        axes.colour_bar(ui, COLOUR_BAR_GAP, self.scale, self.scale.labels(self.unit));
        let caption = match response.hover_pos() {
            Some(pointer) => self.read_out(axes.value_from_screen(pointer)),
            None => self.caption.to_owned(),
        };
        axes.caption(ui, caption, area.right());
    }

    fn read_out(&self, point: Point) -> String {
        let grid = self.grid;
        let [column, row] = [0, 1]
            .map(|axis| ((point[axis] / grid.spacing[axis]) as usize).min(grid.cells[axis] - 1));
        let value = significant((self.value)(row * grid.cells[0] + column), 3);
        format!("{}: {value} {}", self.caption, self.unit)
    }
}

/// The largest size with the domain's shape that fits in some room.
fn fitted(grid: &Grid, room: Vec2) -> Vec2 {
    let size = Vec2::from(grid.size().map(|metres| metres as f32));
    size * (room / size).min_elem()
}

impl App {
    /// Shows the sensitivity of an arrival in a floating window, until the user closes it.
    pub(in crate::app) fn sensitivity_ui(&mut self, context: &Context) {
        let Some(view) = &self.sensitivity else {
            return;
        };
        let sensitivity = &view.sensitivity;
        let time = significant(1e9 * (sensitivity.time - self.time_origin()), 3);
        let map = Map {
            caption: &format!("The arrival at {time} ns"),
            grid: &sensitivity.grid,
            value: &|cell| 1e9 * sensitivity.delays[cell],
            texture: &view.map,
            scale: view.scale,
            unit: "",
            antennas: [&sensitivity.antennas[..1], &sensitivity.antennas[1..]],
        };
        let size = fitted(map.grid, SENSITIVITY_SIZE.into()) + MAP_MARGIN.sum();
        let mut is_open = true;
        Window::new("Sensitivity of one trace")
            .open(&mut is_open)
            .resizable(false)
            .default_pos(context.content_rect().center_top() + vec2(-200.0, 70.0))
            .show(context, |ui| {
                ui.set_width(size.x);
                let (area, _) = ui.allocate_exact_size(size, Sense::hover());
                map.ui(ui, area);
                ui.label(
                    "The colours give the delay of this arrival, in ns, if the relative \
                     permittivity of one square metre rises by 1.",
                );
            });
        if !is_open {
            self.sensitivity = None;
        }
    }
}

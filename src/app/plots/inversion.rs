//! The plots of an inversion. Its maps are in the upper row, and the data, the predicted traces and
//! the misfit are in the lower one.

use egui::{Align, Color32, Layout, Margin, Rect, Shape, Stroke, Ui, vec2};

use super::common::{SMALLEST_PLOT, TOOLBAR_HEIGHT, within};
use super::map::{MAP_MARGIN, Map};
use crate::app::state::{App, InversionPicture, MapProperty, Tab};
use crate::app::theme::colour;
use crate::app::widgets::Axes;
use crate::app::workers::InversionProgress;
use crate::base::units::significant;
use crate::inversion::Iteration;
use crate::render::{Tick, series_colour};

/// The fraction of the height that the maps take.
const MAPS_FRACTION: f32 = 0.6;
/// The room round each plot of the lower row, in points.
const LOWER_MARGIN: Margin = Margin {
    left: 56,
    right: 14,
    top: 24,
    bottom: 38,
};

impl App {
    /// Draws an inversion in all the space that is left, if its tab is open. It returns whether it
    /// did.
    pub(super) fn inversion_plots_ui(&mut self, ui: &mut Ui) -> bool {
        let is_open = self.settings.tab == Tab::Invert && self.plots.enlarged.is_none();
        let Some(inversion) = self.inversion.as_mut().filter(|_| is_open) else {
            return false;
        };
        let Some(picture) = &inversion.picture else {
            return false;
        };
        let whole = ui.available_rect_before_wrap();
        let (toolbar, plots) = whole.split_top_bottom_at_y(whole.top() + TOOLBAR_HEIGHT);
        within(ui, toolbar, |ui| {
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                for property in MapProperty::ALL {
                    ui.selectable_value(&mut inversion.property, property, property.name());
                }
            });
        });
        let (upper, lower) = plots.split_top_bottom_at_fraction(MAPS_FRACTION);
        maps_ui(ui, upper, picture);
        let [data, predicted, misfit] = columns(lower).map(|column| column - LOWER_MARGIN);
        if data.size().min_elem() > SMALLEST_PLOT {
            draw_radargrams(ui, [data, predicted], picture);
            draw_misfit(ui, misfit, &picture.progress);
        }
        true
    }
}

/// Cuts a row into columns of equal width.
fn columns<const N: usize>(row: Rect) -> [Rect; N] {
    let first = row.with_max_x(row.left() + row.width() / N as f32);
    std::array::from_fn(|index| first.translate(vec2(index as f32 * first.width(), 0.0)))
}

/// Draws the maps side by side, or one above the other if they are larger that way.
fn maps_ui(ui: &mut Ui, area: Rect, picture: &InversionPicture) {
    let setting = &picture.progress.setting;
    let [width, height] = setting.grid.size().map(|metres| metres as f32);
    let magnification =
        |place: Rect| ((place - MAP_MARGIN).size() / vec2(width, height)).min_elem();
    let beside: [Rect; 2] = columns(area);
    let above: [Rect; 2] = area.split_top_bottom_at_fraction(0.5).into();
    let places = match picture.maps.len() {
        1 => [area; 2],
        _ if magnification(above[0]) > magnification(beside[0]) => above,
        _ => beside,
    };
    let maps = picture.property.maps(&picture.progress);
    for (((caption, values), texture), place) in maps.into_iter().zip(&picture.maps).zip(places) {
        let map = Map {
            caption,
            grid: &setting.grid,
            value: &|cell| values[cell],
            texture,
            scale: picture.scale,
            unit: picture.property.unit(),
            antennas: [&setting.antennas[0], &setting.antennas[1]],
        };
        map.ui(ui, place);
    }
}

fn draw_radargrams(ui: &Ui, places: [Rect; 2], picture: &InversionPicture) {
    let setting = &picture.progress.setting;
    let captions = ["Data", "Predicted"];
    for ((rect, texture), caption) in places.into_iter().zip(&picture.radargrams).zip(captions) {
        let axes = Axes {
            rect,
            across: [0.5, setting.traces as f64 + 0.5],
            up: [setting.duration, 0.0],
        };
        let corners = [0, 1].map(|end| [axes.across[end], axes.up[end]]);
        axes.image(ui.painter(), texture, corners, Color32::WHITE);
        axes.frame(ui);
        axes.bottom_axis(ui, "trace");
        axes.left_axis(ui, "t (ns)", 1e-9);
        axes.caption(ui, caption.to_owned(), rect.right());
    }
}

/// Plots the misfit on a logarithmic scale, with a curve for each band.
fn draw_misfit(ui: &Ui, rect: Rect, progress: &InversionProgress) {
    /// A misfit below this is drawn as this.
    const LEAST: f64 = 1e-8;
    let history = &progress.history;
    let exponent = |entry: &Iteration| entry.misfit.max(LEAST).log10();
    let lowest = history.iter().map(exponent).fold(-1.0, f64::min).floor();
    let highest = history.iter().map(exponent).fold(0.0, f64::max).ceil();
    let bands = Vec::from_iter(history.chunk_by(|a, b| a.band == b.band));
    // A band's first entry is its start, which is the end of the band before it.
    let iterations = history.len() - bands.len();
    let axes = Axes {
        rect,
        across: [0.0, iterations.max(10) as f64],
        up: [lowest, highest],
    };
    axes.frame(ui);
    axes.bottom_axis(ui, "iteration");
    let decade = |exponent: i32| Tick {
        value: exponent.into(),
        label: significant(10f64.powi(exponent + 2), 1),
    };
    axes.left_axis_with(ui, "", (lowest as i32..=highest as i32).map(decade));
    axes.caption(ui, "Misfit in each band (%)".to_owned(), rect.right());
    let mut first = 0;
    for (number, band) in bands.iter().enumerate() {
        let point =
            |(step, entry)| axes.screen_from_value([(first + step) as f64, exponent(entry)]);
        let points = band.iter().enumerate().map(point).collect();
        let stroke = Stroke::new(1.8, colour(series_colour(number)));
        ui.painter().add(Shape::line(points, stroke));
        first += band.len() - 1;
    }
}

//! Divides the middle of the window among the plots.

use std::ops::RangeInclusive;

use egui::{CursorIcon, Margin, Rect, ScrollArea, Sense, Ui, vec2};

use super::common::{TOOLBAR_HEIGHT, within};
use crate::app::actions::Action;
use crate::app::state::{App, Playback, View};
use crate::app::widgets::{OVERLAY_WIDTH, overlay_ui};
use crate::app::workers::Command;

/// The room round the field, in points. Its axes are on the left and below. The right has room for
/// a second axis and a colour bar.
const FIELD_MARGIN: Margin = Margin {
    left: 50,
    right: 96,
    top: 24,
    bottom: 22,
};
/// The radargram lines up with the field, and has the name of its axis below it too.
const RADARGRAM_MARGIN: Margin = Margin {
    bottom: 36,
    ..FIELD_MARGIN
};
/// The width of the A-scan's column, in points, when the kernel overlay does not widen it.
const ASCAN_WIDTH: f32 = 200.0;
/// The kernel overlay takes at most this fraction of the width, unless the A-scan needs more.
const OVERLAY_FRACTION: f32 = 0.34;
/// Plots that have fewer points of width than this leave out the overlay and the A-scan.
const WIDTH_FOR_RIGHT_COLUMN: f32 = 520.0;
/// The fractions of the height that the field may take by default, above a radargram.
const FIELD_ABOVE_RADARGRAM: RangeInclusive<f32> = 0.42..=0.54;
/// The fractions of the height that the field may take by default, when there is no radargram.
const FIELD_WITHOUT_RADARGRAM: RangeInclusive<f32> = 0.36..=0.72;
/// The fractions of the height that the user may give the field.
const FIELD_BY_HAND: RangeInclusive<f32> = 0.2..=0.78;
/// The splitter can be grabbed from this many points above or below its line.
const SPLITTER_REACH: f32 = 3.0;

impl App {
    /// Draws the plots in all the space that is left. The upper row has the field and the kernel
    /// overlay. The lower row has the radargram and the A-scan, or else the probes' readings.
    pub(in crate::app) fn plots_ui(&mut self, ui: &mut Ui) {
        if self.inversion_plots_ui(ui) {
            return;
        }
        if self.playback.is_none() && self.document.is_some() {
            let text = if self.is_opening {
                "Preparing the scene…"
            } else {
                "The scene cannot be run. The message below says why."
            };
            ui.centered_and_justified(|ui| ui.heading(text));
            return;
        }
        let whole = ui.available_rect_before_wrap();
        self.plots.field = None;
        // An edit may have removed what was enlarged.
        let can_enlarge = |&view: &View| self.is_enabled(Action::Enlarge(view));
        match self.plots.enlarged.filter(can_enlarge) {
            None => self.all_views_ui(ui, whole),
            Some(View::Field) => self.field_ui(ui, whole, FIELD_MARGIN),
            Some(View::Radargram) if self.has_radargram_to_plot() => {
                self.radargram_row_ui(ui, whole, whole.right());
            }
            Some(View::Radargram) => self.probes_ui(ui, whole),
            Some(View::Ascan) => {
                let plot = whole.with_min_y(whole.top() + TOOLBAR_HEIGHT) - RADARGRAM_MARGIN;
                self.ascan_ui(ui, whole, plot);
            }
        }
        self.select_receiver_of_ascan();
    }

    fn all_views_ui(&mut self, ui: &mut Ui, whole: Rect) {
        let has_right_column = whole.width() >= WIDTH_FOR_RIGHT_COLUMN;
        let has_overlay = has_right_column
            && self.playback.is_some()
            && self.settings.show_overlay
            && !self.performance.is_open;
        let right_column_width = if has_overlay {
            (OVERLAY_FRACTION * whole.width()).clamp(ASCAN_WIDTH, OVERLAY_WIDTH)
        } else if has_right_column {
            ASCAN_WIDTH
        } else {
            0.0
        };
        let split_x = whole.right() - right_column_width;
        let split_y = match &self.playback {
            Some(playback) => {
                let fraction = self.field_fraction(playback, whole.with_max_x(split_x));
                whole.top() + whole.height() * fraction
            }
            // A result file that holds no scene has no field.
            None => whole.top(),
        };
        let (upper, lower) = whole.split_top_bottom_at_y(split_y);

        if self.playback.is_some() {
            self.field_ui(ui, upper.with_max_x(split_x), FIELD_MARGIN);
            self.splitter_ui(ui, whole, split_y);
        }
        if self.has_radargram_to_plot() {
            self.radargram_row_ui(ui, lower, split_x);
        } else {
            self.probes_ui(ui, lower);
        }
        if has_overlay && let Some(playback) = &self.playback {
            kernels_ui(ui, upper.with_min_x(split_x), playback);
        }
    }

    /// The fraction of the column's height that the field takes. Until the user chooses, it is what
    /// the field needs to fill the column's width, within limits.
    fn field_fraction(&self, playback: &Playback, column: Rect) -> f32 {
        if let Some(chosen) = self.plots.field_fraction {
            return chosen;
        }
        let [width, height] = playback.model().grid.size();
        let margins = FIELD_MARGIN.sum();
        let needed = (column.width() - margins.x) * (height / width) as f32 + margins.y;
        let limits = if self.has_radargram_to_plot() {
            FIELD_ABOVE_RADARGRAM
        } else {
            FIELD_WITHOUT_RADARGRAM
        };
        (needed / column.height()).clamp(*limits.start(), *limits.end())
    }

    /// Draws the line under the field, which the user can drag to share out the height.
    fn splitter_ui(&mut self, ui: &mut Ui, whole: Rect, y: f32) {
        let grip = Rect::from_x_y_ranges(whole.x_range(), y - SPLITTER_REACH..=y + SPLITTER_REACH);
        let response = ui
            .interact(grip, ui.scope_id().with("splitter"), Sense::drag())
            .on_hover_cursor(CursorIcon::ResizeVertical);
        if response.dragged()
            && let Some(pointer) = response.interact_pointer_pos()
        {
            let fraction = (pointer.y - whole.top()) / whole.height();
            self.plots.field_fraction =
                Some(fraction.clamp(*FIELD_BY_HAND.start(), *FIELD_BY_HAND.end()));
        }
        let widgets = &ui.visuals().widgets;
        let stroke = if response.hovered() || response.dragged() {
            widgets.hovered.fg_stroke
        } else {
            widgets.noninteractive.bg_stroke
        };
        ui.painter().hline(whole.x_range().expand(6.0), y, stroke);
    }

    /// Draws the radargram and its toolbar to the left of `split_x`, and the A-scan to the right.
    fn radargram_row_ui(&mut self, ui: &mut Ui, row: Rect, split_x: f32) {
        let (toolbar, plots) = row.split_top_bottom_at_y(row.top() + TOOLBAR_HEIGHT);
        let scan_bar = toolbar
            .with_max_x(split_x - 8.0)
            .shrink2(vec2(0.0, 4.0))
            .translate(vec2(0.0, 3.0));
        within(ui, scan_bar, |ui| self.scan_bar_ui(ui));
        let radargram = plots.with_max_x(split_x) - RADARGRAM_MARGIN;
        self.radargram_ui(ui, radargram);
        if split_x < row.right() {
            let column = row.with_min_x(split_x);
            let across = column.left() + 4.0..=column.right() - 10.0;
            self.ascan_ui(
                ui,
                column,
                Rect::from_x_y_ranges(across, radargram.y_range()),
            );
        }
    }

    /// Has the worker send the samples of the receiver that the A-scan shows.
    fn select_receiver_of_ascan(&mut self) {
        let (Some(playback), Some(bscan)) = (&mut self.playback, self.radargram.bscan()) else {
            return;
        };
        if !playback.is_wave() {
            return;
        }
        let column = self.radargram.current_column(bscan, Some(playback));
        let receiver = bscan.columns[column].receiver_index;
        if receiver != playback.receiver {
            playback.receiver = receiver;
            self.workers.send(Command::SelectReceiver(receiver));
        }
    }
}

/// Draws the kernel overlay, once the worker has sent something to show in it.
fn kernels_ui(ui: &mut Ui, area: Rect, playback: &Playback) {
    let Some(status) = &playback.status else {
        return;
    };
    within(ui, area, |ui| {
        ScrollArea::vertical()
            .max_height(area.height() - 6.0)
            .min_scrolled_height(0.0)
            .show(ui, |ui| overlay_ui(ui, status, &playback.info));
    });
}

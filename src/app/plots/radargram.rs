//! The plot of the radargram, which the user can zoom and pan, and click to replay the wave.

use egui::{
    Color32, Mesh, Painter, Pos2, Rect, Response, Role, Sense, Shape, Stroke, TextureHandle, Ui,
    Vec2, WidgetInfo, vec2,
};

use super::common::SMALLEST_PLOT;
use super::radargram_marks::MarkedPlot;
use super::radargram_zoom::{wipe_ui, zoom_and_pan};
use crate::app::state::{App, Tab};
use crate::app::theme::colour;
use crate::app::widgets::{Axes, VERTICAL_TICK_SPACING};
use crate::app::workers::{Command, ProcessedRadargram, ProcessingRequest};
use crate::base::units::significant;
use crate::processing::{Bscan, Comparison, DEFAULT_VELOCITY, HorizontalAxis};
use crate::render::{ColourBarLabel, ColourScale, OUTLINE_COLOUR, RECEIVER_COLOUR};
use crate::scene::{Hyperbola, Ruler};

/// The opacity of a picture that is out of date and is not being replaced.
const STALE_OPACITY: f32 = 0.35;
/// The gap between the depth axis and the colour bar, in points.
const COLOUR_BAR_GAP: f32 = 10.0;
/// The gap between two runs that stand side by side, in points.
const PLOT_GAP: f32 = 28.0;
/// The least distance between two wiggles, in points.
const WIGGLE_SPACING: f32 = 8.0;
/// The radargram lines up with a field that takes at least this fraction of the width.
const ALIGNED_FRACTION: f32 = 0.85;

impl App {
    /// Draws the radargram within `area`. Its time axis runs down, and its values are seconds from
    /// the first sample.
    pub(super) fn radargram_ui(&mut self, ui: &mut Ui, area: Rect) {
        let Some(picture) = &self.radargram.picture else {
            return;
        };
        if area.size().min_elem() <= SMALLEST_PLOT {
            return;
        }
        let bscan = picture.processed.bscan.clone();
        let rect = self.radargram_axes(area, &picture.processed).rect;
        let response = ui.allocate_rect(rect, Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Echoes"));
        let pan = if self.is_ruler_on() {
            Vec2::ZERO
        } else {
            response.drag_delta()
        };
        zoom_and_pan(
            ui,
            &response,
            pan,
            &mut self.plots,
            picture.processed.line_traces,
        );
        let axes = Axes {
            rect,
            ..self.radargram_axes(area, &picture.processed)
        };
        self.plots.radargram = Some(axes);

        let painter = ui.painter_at(axes.rect);
        self.draw_traces(ui, &axes, &bscan, &picture.texture);
        let other = picture
            .processed
            .beside
            .as_ref()
            .zip(picture.beside.as_ref());
        let is_wiped = picture.processed.processing.comparison == Some(Comparison::Wipe);
        if let Some((other, texture)) = other.filter(|_| is_wiped) {
            let wiped = rect.with_min_x(rect.left() + self.plots.wipe * rect.width());
            self.draw_picture(ui, wiped, &axes, &other.bscan, texture);
            wipe_ui(ui, rect, &other.bscan.title, &mut self.plots.wipe);
        }
        self.draw_outlines(&painter, &axes, &picture.processed);
        self.mark_current_trace(&painter, &axes, &bscan);
        axes.left_axis(ui, "t (ns)", 1e-9);
        let caption = match response.hover_pos() {
            Some(pointer) => read_out(&bscan, axes.value_from_screen(pointer)),
            None => self.radargram_hint(&picture.processed),
        };
        match other.filter(|_| !is_wiped) {
            Some((other, texture)) => {
                axes.caption(ui, caption, axes.rect.right());
                let other = &other.bscan;
                let other_axes = Axes {
                    rect: axes.rect.translate(vec2(axes.rect.width() + PLOT_GAP, 0.0)),
                    across: self.plots.places_in_view(other).unwrap_or(other.line_span),
                    up: axes.up,
                };
                self.draw_traces(ui, &other_axes, other, texture);
                other_axes.caption(ui, other.title.clone(), area.right());
                draw_right_side(ui, &other_axes, other, picture.processed.scale);
            }
            None => {
                axes.caption(ui, caption, area.right() + 80.0);
                draw_right_side(ui, &axes, &bscan, picture.processed.scale);
            }
        }

        if response.clicked()
            && let Some(pointer) = response.interact_pointer_pos()
        {
            self.replay_to_echo(&bscan, axes.value_from_screen(pointer));
        }
        let plot = MarkedPlot {
            painter: &painter,
            axes: &axes,
            bscan: &bscan,
        };
        if response.double_clicked()
            && bscan.shows_hyperbolas()
            && let Some(pointer) = response.interact_pointer_pos()
        {
            self.pick_and_fit(plot.point_at(pointer));
        }
        self.marks_ui(ui, &response, &plot);
    }

    /// Adds a pick at a place and a time, with the radius of the last one, and has it fitted.
    fn pick_and_fit(&mut self, [place, time]: [f64; 2]) {
        let last = self.radargram.marks.picks.last();
        let pick = Hyperbola {
            radius: last.map_or(0.0, |last| last.radius),
            ..Hyperbola::new(place, time, DEFAULT_VELOCITY)
        };
        self.message = None;
        self.settings.tab = Tab::Interpret;
        self.radargram.add_pick(pick);
        self.workers.send_to_processor(ProcessingRequest::Fit(pick));
    }

    /// Where this run's plot lies in `area`. A line along the ground is drawn directly under its
    /// place in the field, unless that would leave it narrow.
    fn radargram_axes(&self, area: Rect, processed: &ProcessedRadargram) -> Axes {
        let bscan = &processed.bscan;
        let zoomed = self.plots.places_in_view(bscan);
        let mut axes = Axes {
            rect: area,
            across: zoomed.unwrap_or(bscan.line_span),
            up: self.plots.times_in_view(bscan),
        };
        let is_profile = bscan.horizontal_axis == HorizontalAxis::Position && !bscan.is_gather();
        if processed.beside.is_some()
            && processed.processing.comparison == Some(Comparison::SideBySide)
        {
            axes.rect = area.with_max_x(area.center().x - PLOT_GAP / 2.0);
        } else if let Some(field) = self.plots.field
            && is_profile
            && field.rect.width() >= ALIGNED_FRACTION * area.width()
        {
            axes.rect = Rect::from_x_y_ranges(field.rect.x_range(), area.y_range());
            axes.across = zoomed.unwrap_or(field.across);
        }
        axes
    }

    /// Whether a drag on the radargram draws the ruler rather than panning.
    pub(super) fn is_ruler_on(&self) -> bool {
        self.plots.awaits_ruler || self.radargram.marks.ruler.is_some()
    }

    /// Draws the picks and the ruler, and lets the user drag them.
    fn marks_ui(&mut self, ui: &Ui, response: &Response, plot: &MarkedPlot) {
        if self.is_ruler_on()
            && response.dragged()
            && let Some(origin) = ui.input(|input| input.pointer.press_origin())
            && let Some(pointer) = response.interact_pointer_pos()
        {
            let ends = [origin, pointer].map(|position| plot.point_at(position));
            self.radargram.marks.ruler = Some(Ruler { ends });
        }
        if let Some(ruler) = &self.radargram.marks.ruler {
            plot.draw_ruler(ruler);
        }
        if !plot.bscan.shows_hyperbolas() {
            return;
        }
        let active = self.radargram.active_pick();
        let picks = &mut self.radargram.marks.picks;
        for (index, pick) in picks.iter().enumerate() {
            if Some(index) != active {
                plot.draw_pick(pick);
            }
        }
        // The active pick comes last, so that its label is on top.
        if let Some(index) = active {
            plot.active_pick_ui(ui, &mut picks[index]);
        }
    }

    /// Draws a B-scan with its frame and its horizontal axis.
    fn draw_traces(&self, ui: &Ui, axes: &Axes, bscan: &Bscan, texture: &TextureHandle) {
        self.draw_picture(ui, axes.rect, axes, bscan, texture);
        axes.frame(ui);
        let ticks = bscan.place_ticks(axes.across, axes.most_bottom_intervals());
        axes.bottom_axis_with(ui, bscan.axis_name(), ticks);
    }

    /// Draws the part of a B-scan that lies in `clip`, as its image or as wiggles.
    fn draw_picture(
        &self,
        ui: &Ui,
        clip: Rect,
        axes: &Axes,
        bscan: &Bscan,
        texture: &TextureHandle,
    ) {
        let mut painter = ui.painter_at(clip);
        painter.rect_filled(axes.rect, 0.0, ui.visuals().faint_bg_color);
        if self.radargram_stays_stale() {
            painter.set_opacity(STALE_OPACITY);
        }
        match self.radargram.processed().map(|processed| processed.scale) {
            Some(scale) if scale.is_for_wiggles() => draw_wiggles(&painter, axes, bscan, scale),
            _ => {
                let [left, right] = bscan.span();
                let corners = [[left, bscan.duration()], [right, 0.0]];
                axes.image(&painter, texture, corners, Color32::WHITE);
            }
        }
    }

    /// Draws the targets' true outlines, if the B-scan has been migrated.
    fn draw_outlines(&self, painter: &Painter, axes: &Axes, processed: &ProcessedRadargram) {
        if self.radargram.show_outlines
            && let Some(ground) = &processed.ground
        {
            let stroke = Stroke::new(1.3, colour(OUTLINE_COLOUR));
            for outline in processed.bscan.outlines(ground) {
                let points = outline.iter().map(|&point| axes.screen_from_value(point));
                painter.add(Shape::closed_line(points.collect(), stroke));
            }
        }
    }

    /// Draws a line down the trace that the A-scan shows, with a dot at the time of the field.
    fn mark_current_trace(&self, painter: &Painter, axes: &Axes, bscan: &Bscan) {
        let column = self.radargram.current_column(bscan, self.playback.as_ref());
        let place = bscan.columns[column].place;
        let mark_colour = colour(RECEIVER_COLOUR);
        let x = axes.screen_from_value([place, 0.0]).x;
        painter.vline(x, axes.rect.y_range(), Stroke::new(1.0, mark_colour));
        if let Some(playback) = self.wave_playback() {
            let dot = axes.screen_from_value([place, playback.time() - bscan.start]);
            painter.circle(dot, 4.0, mark_colour, Stroke::new(1.0, Color32::WHITE));
        }
    }

    /// The caption while the pointer is elsewhere. It says what to do next, or else what is shown.
    fn radargram_hint(&self, processed: &ProcessedRadargram) -> String {
        let bscan = &processed.bscan;
        let shown = processed.line_traces;
        if let Some(problem) = &processed.problem {
            format!("Shown unprocessed, because {problem}")
        } else if self.is_ruler_on() {
            "Drag from one point to another to measure between them".to_owned()
        } else if let Some(agreement) = processed.agreement {
            format!("{}: {agreement}", bscan.title)
        } else if processed.processing.comparison == Some(Comparison::Difference) {
            bscan.title.clone()
        } else if shown < processed.recorded_traces {
            let recorded = processed.recorded_traces;
            format!("{shown} of {recorded} traces: choose others in the Interpret tab")
        } else if !self.radargram.marks.picks.is_empty() && bscan.shows_hyperbolas() {
            "Drag the apex to the top of an echo, then a side handle onto its flank".to_owned()
        } else if self.wave_playback().is_none() && bscan.has_depth() {
            "Double-click an apex to fit it. The wheel zooms in time, or with Shift along the line."
                .to_owned()
        } else if self.wave_playback().is_none() {
            format!("{} {}", bscan.component, bscan.unit)
        } else if bscan.columns.len() == 1 {
            "A radargram needs more than one trace: choose a line in the Survey tab".to_owned()
        } else {
            "Click an echo to see what made it".to_owned()
        }
    }

    /// Makes the trace at a point of the radargram the current one, and replays its wave up to the
    /// point's time.
    fn replay_to_echo(&mut self, bscan: &Bscan, [place, time]: [f64; 2]) {
        self.radargram.clicked_column = Some(bscan.column_at(place).index);
        self.radargram.clicked_time = Some(time + bscan.start);
        if let Some(playback) = self.wave_playback() {
            let step = ((time + bscan.start) / playback.info.timeline.time_step).round() as usize;
            let trace = bscan.column_at(place).shot;
            self.workers.send(Command::ReplayTo { trace, step });
        }
    }
}

/// Draws each trace as a curve on white, with its positive lobes filled.
fn draw_wiggles(painter: &Painter, axes: &Axes, bscan: &Bscan, scale: ColourScale) {
    let ink = Color32::from_gray(20);
    painter.rect_filled(axes.rect, 0.0, Color32::WHITE);
    let [left, right] = bscan
        .span()
        .map(|place| axes.screen_from_value([place, 0.0]).x);
    let most = ((right - left) / WIGGLE_SPACING) as usize;
    let rows = axes.rect.height() as usize + 1;
    let [bottom, top] = axes.up;
    for wiggle in bscan.wiggles(
        scale.limit(),
        most,
        [top, bottom.min(bscan.duration())],
        rows,
    ) {
        let zero = axes.screen_from_value([wiggle.place, 0.0]).x;
        let points: Vec<Pos2> = wiggle
            .points
            .iter()
            .map(|&at| axes.screen_from_value(at))
            .collect();
        let mut lobes = Mesh::default();
        for pair in points.windows(2).filter(|pair| pair[0].x > zero + 0.25) {
            let strip = Rect::from_x_y_ranges(zero..=pair[0].x, pair[0].y..=pair[1].y);
            lobes.add_colored_rect(strip, ink);
        }
        painter.add(lobes);
        painter.add(Shape::line(points, Stroke::new(0.7, ink)));
    }
}

/// Draws the depth axis, and the colour bar unless the traces are drawn as curves.
fn draw_right_side(ui: &Ui, axes: &Axes, bscan: &Bscan, scale: ColourScale) {
    // The depth ticks cover the whole duration, so a closer view needs more of them.
    let [bottom, top] = axes.up;
    let zoom = (bscan.duration() / (bottom - top)) as f32;
    let most_intervals = zoom * axes.rect.height() / VERTICAL_TICK_SPACING;
    let depth_axis_width = axes.right_axis(ui, "depth (m)", bscan.depth_ticks(most_intervals));
    if scale.is_for_wiggles() {
        return;
    }

    // Only the ends and the middle of the colour bar are labelled.
    let labels = scale
        .labels("")
        .into_iter()
        .step_by(2)
        .map(|label| ColourBarLabel {
            fraction: label.fraction,
            text: label.text.trim().to_owned(),
        })
        .collect();
    let gap = COLOUR_BAR_GAP + depth_axis_width;
    axes.colour_bar(ui, gap, scale, labels);
}

/// Gives the trace, the time, the depth and the value at a point of the radargram.
fn read_out(bscan: &Bscan, [place, time]: [f64; 2]) -> String {
    let trace = bscan.nearest_trace(place);
    let sample = ((time / bscan.time_step).round() as usize).min(bscan.samples() - 1);
    let mut text = format!(
        "trace {}   t {} ns",
        bscan.columns[trace].index + 1,
        significant(1e9 * time, 3)
    );
    if bscan.has_depth() {
        let millimetres = (1e3 * bscan.depth_at(time)).round();
        text += &format!("   depth {} m", significant(millimetres / 1e3, 3));
    }
    let value = significant(bscan.traces[trace][sample], 3);
    format!("{text}   {} {value} {}", bscan.component, bscan.unit)
}

//! A B-scan as a figure, with axes of position, time and depth.

use image::RgbaImage;

use super::axes::{Axes, BOTTOM_MARGIN, LEFT_MARGIN, RIGHT_MARGIN, Side, TOP_MARGIN};
use super::canvas::{Align, Canvas, LABEL_SIZE, Pixel, Rect, SMALL_SIZE, TITLE_SIZE};
use super::colour::{
    ColourScale, INK, OUTLINE_COLOUR, PICK_COLOUR, RECEIVER_COLOUR, RULER_COLOUR, Rgb,
};
use super::ticks::ticks;
use crate::base::precision::peak;
use crate::base::units::significant;
use crate::processing::{Bscan, Ground, Processed};
use crate::scene::Marks;

/// The width and height of the plot of a figure, in pixels, as are the distances below.
const PLOT_SIZE: [f32; 2] = [1000.0, 600.0];
const SUBTITLE_HEIGHT: f32 = 24.0;
/// The least distance between the ticks of the horizontal axis.
const PLACE_TICK_SPACING: f32 = 70.0;
/// The least distance between the ticks of the time and depth axes.
const TIME_TICK_SPACING: f32 = 45.0;
/// The names of the time and depth axes stand this far above the plot.
const NAME_GAP: f32 = 20.0;
/// The colour bar stands this far right of the plot, beyond the labels of the depth axis.
const COLOUR_BAR_GAP: f32 = 62.0;
/// The distance between two plots that stand side by side.
const PLOT_GAP: f32 = 150.0;
/// The least distance between two wiggles.
const WIGGLE_SPACING: f32 = 10.0;

/// How a B-scan is coloured, and what is drawn on it.
#[derive(Clone, Copy)]
pub(crate) struct Decoration<'a> {
    pub scale: ColourScale,
    /// The ground whose targets are outlined on a migrated B-scan.
    pub ground: Option<&'a Ground>,
    pub marks: &'a Marks,
}

/// Draws a B-scan, with its processing steps under the title. The B-scan of another run may stand
/// beside it, on the same colour scale.
pub(crate) fn bscan_figure(processed: &Processed, decoration: Decoration) -> RgbaImage {
    let bscan = &processed.bscan;
    let beside = processed.other.as_ref();
    let rect = Rect::at([LEFT_MARGIN, TOP_MARGIN + SUBTITLE_HEIGHT], PLOT_SIZE);
    let second_rect = Rect::at([rect.right + PLOT_GAP, rect.top], PLOT_SIZE);
    let last_rect = if beside.is_some() { second_rect } else { rect };
    let mut canvas = Canvas::new([last_rect.right + RIGHT_MARGIN, rect.bottom + BOTTOM_MARGIN]);

    let mut plot = BscanPlot::new(bscan, rect, bscan.span());
    plot.draw_titles(&mut canvas);
    plot.draw(&mut canvas, decoration);
    if let Some(other) = beside {
        plot = BscanPlot::new(other, second_rect, other.span());
        plot.draw_titles(&mut canvas);
        let bare = Decoration {
            scale: decoration.scale,
            ground: None,
            marks: &Marks::default(),
        };
        plot.draw(&mut canvas, bare);
    }
    if let Some(agreement) = processed.agreement {
        let position = [last_rect.right, 24.0];
        canvas.text(&agreement.to_string(), position, Align::Right, LABEL_SIZE);
    }
    plot.draw_colour_bar(&mut canvas, decoration.scale);
    canvas.image
}

/// A B-scan and the place on a canvas where it is drawn.
pub(super) struct BscanPlot<'a> {
    pub bscan: &'a Bscan,
    axes: Axes,
    /// The values at the left and right ends of the horizontal axis.
    span: [f64; 2],
}

impl<'a> BscanPlot<'a> {
    pub fn new(bscan: &'a Bscan, rect: Rect, span: [f64; 2]) -> Self {
        Self {
            bscan,
            axes: Axes::new(rect),
            span,
        }
    }

    /// The pixel of a place and a time, or the nearest one within the plot. The time is in seconds
    /// from the first sample.
    pub fn pixel(&self, place: f64, time: f64) -> Pixel {
        [self.pixel_x(place), self.pixel_y(time)]
    }

    fn pixel_x(&self, place: f64) -> f32 {
        let fraction = (place - self.span[0]) / (self.span[1] - self.span[0]);
        self.axes.rect.left + self.axes.rect.width() * fraction.clamp(0.0, 1.0) as f32
    }

    fn pixel_y(&self, time: f64) -> f32 {
        let fraction = time / self.bscan.duration();
        self.axes.rect.top + self.axes.rect.height() * fraction.clamp(0.0, 1.0) as f32
    }

    fn draw_titles(&self, canvas: &mut Canvas) {
        let bscan = self.bscan;
        let left = self.axes.rect.left;
        let scattered = if bscan.is_scattered { "scattered " } else { "" };
        let title = format!("{}: {scattered}{}", bscan.title, bscan.component);
        // A survey need not have a title.
        let title = title.trim_start_matches(": ");
        canvas.text(title, [left, 24.0], Align::Left, TITLE_SIZE);

        let mut subtitle = bscan.history.written(3).replace(',', ", ");
        if bscan.has_depth() {
            let ground = &bscan.half_space;
            let velocities = ground
                .layers
                .iter()
                .map(|layer| layer.velocity)
                .chain([ground.velocity]);
            let velocities =
                Vec::from_iter(velocities.map(|velocity| significant(velocity * 1e-9, 3)));
            subtitle += &format!("; depth at {} m/ns", velocities.join(", "));
        }
        canvas.text(&subtitle, [left, 52.0], Align::Left, SMALL_SIZE);
    }

    /// Draws the traces with all their axes, and the decoration.
    pub fn draw(&self, canvas: &mut Canvas, decoration: Decoration) {
        self.draw_traces(canvas, decoration.scale);
        self.draw_time_axis(canvas);
        self.draw_depth_axis(canvas);
        if let Some(ground) = decoration.ground {
            self.draw_outlines(canvas, ground);
        }
        if self.bscan.traces.len() > 1 {
            self.draw_marks(canvas, decoration.marks);
        }
    }

    /// Draws a colour bar, unless the traces are drawn as curves.
    pub fn draw_colour_bar(&self, canvas: &mut Canvas, scale: ColourScale) {
        if self.bscan.traces.len() > 1 && !scale.is_for_wiggles() {
            let axes = &self.axes;
            let unit = self.bscan.unit;
            axes.draw_colour_bar(canvas, COLOUR_BAR_GAP, axes.rect.height(), scale, unit);
        }
    }

    fn draw_marks(&self, canvas: &mut Canvas, marks: &Marks) {
        let bscan = self.bscan;
        let picks = marks.picks.iter().filter(|_| bscan.shows_hyperbolas());
        for pick in picks {
            let [left, right] = self.span;
            if !(left..=right).contains(&pick.place) {
                continue;
            }
            let mut curve = bscan.pick_curve(pick);
            curve.retain(|&[_, time]| time <= bscan.duration());
            self.draw_mark(canvas, &curve, PICK_COLOUR);
            let apex = self.pixel(pick.place, pick.time - bscan.start);
            canvas.label_above(&bscan.pick_label(pick), apex, self.axes.rect);
        }
        if let Some(ruler) = &marks.ruler {
            let ends = bscan.ruler_ends(ruler);
            self.draw_mark(canvas, &ends, RULER_COLOUR);
            let [from, to] = ends.map(|[place, time]| self.pixel(place, time));
            canvas.dot(from, 4.0, RULER_COLOUR);
            canvas.dot(to, 4.0, RULER_COLOUR);
            let above = [(from[0] + to[0]) / 2.0, from[1].min(to[1])];
            canvas.label_above(&bscan.ruler_label(ruler), above, self.axes.rect);
        }
    }

    /// Draws a curve over a dark edge, which sets it off from any background.
    fn draw_mark(&self, canvas: &mut Canvas, curve: &[[f64; 2]], colour: Rgb) {
        let points = self.pixels(curve);
        canvas.polyline(&points, 1.8, INK);
        canvas.polyline(&points, 1.0, colour);
    }

    fn pixels(&self, curve: &[[f64; 2]]) -> Vec<Pixel> {
        let points = curve.iter();
        points
            .map(|&[place, time]| self.pixel(place, time))
            .collect()
    }

    /// Draws the traces with their frame and horizontal axis. A single trace is drawn as a curve.
    pub fn draw_traces(&self, canvas: &mut Canvas, scale: ColourScale) {
        match &self.bscan.traces[..] {
            [trace] => self.draw_ascan(canvas, trace),
            _ if scale.is_for_wiggles() => self.draw_wiggles(canvas, scale),
            _ => self.draw_image(canvas, scale),
        }
        if self.bscan.traces.len() > 1 {
            self.draw_place_axis(canvas);
        }
        canvas.frame(self.axes.rect);
    }

    /// Draws one trace as a curve, with its amplitude on the horizontal axis.
    fn draw_ascan(&self, canvas: &mut Canvas, trace: &[f64]) {
        let bscan = self.bscan;
        let axes = &self.axes;
        let peak = peak(trace).max(f64::MIN_POSITIVE);
        // Zero is in the middle, and the peak stays just clear of the frame.
        let x_of =
            |value: f64| axes.rect.left + axes.rect.width() * (0.5 + 0.48 * value / peak) as f32;
        let points: Vec<Pixel> = (0..trace.len())
            .map(|n| [x_of(trace[n]), self.pixel_y(n as f64 * bscan.time_step)])
            .collect();
        canvas.polyline(&points, 0.8, RECEIVER_COLOUR);
        axes.draw_ticks(canvas, Side::Bottom, ticks(-peak, peak, 6.0), x_of);
        let name = format!("{} {}", bscan.component, bscan.unit);
        axes.draw_bottom_name(canvas, name.trim());
    }

    /// Draws the traces as an image. It covers only a part of the plot if the line is shorter than
    /// the horizontal axis.
    fn draw_image(&self, canvas: &mut Canvas, scale: ColourScale) {
        let bscan = self.bscan;
        let axes = &self.axes;
        let [left, right] = bscan.span().map(|place| self.pixel_x(place).round());
        let width = ((right - left) as usize).max(1);
        let image = bscan.image(scale, [width, axes.rect.height() as usize]);
        canvas.paste(&image, [left, axes.rect.top]);
    }

    fn draw_wiggles(&self, canvas: &mut Canvas, scale: ColourScale) {
        let bscan = self.bscan;
        let rect = self.axes.rect;
        let most = (rect.width() / WIGGLE_SPACING) as usize;
        let rows = rect.height() as usize + 1;
        for wiggle in bscan.wiggles(scale.limit(), most, [0.0, bscan.duration()], rows) {
            let zero = self.pixel_x(wiggle.place);
            let points = self.pixels(&wiggle.points);
            for &[x, y] in &points[..rows - 1] {
                canvas.fill(Rect::between([zero, y], [x, y + 1.0]), INK);
            }
            canvas.polyline(&points, 0.3, INK);
        }
    }

    fn draw_place_axis(&self, canvas: &mut Canvas) {
        let bscan = self.bscan;
        let axes = &self.axes;
        let ticks = bscan.place_ticks(self.span, axes.rect.width() / PLACE_TICK_SPACING);
        axes.draw_ticks(canvas, Side::Bottom, ticks, |place| self.pixel_x(place));
        axes.draw_bottom_name(canvas, bscan.axis_name());
    }

    pub fn draw_time_axis(&self, canvas: &mut Canvas) {
        let axes = &self.axes;
        let most = axes.rect.height() / TIME_TICK_SPACING;
        let ticks = ticks(0.0, 1e9 * self.bscan.duration(), most);
        let y_of = |nanoseconds: f64| self.pixel_y(1e-9 * nanoseconds);
        axes.draw_ticks(canvas, Side::Left, ticks, y_of);
        let position = [axes.rect.left - 12.0, axes.rect.top - NAME_GAP];
        canvas.text("t (ns)", position, Align::Right, LABEL_SIZE);
    }

    fn draw_depth_axis(&self, canvas: &mut Canvas) {
        let axes = &self.axes;
        let most = axes.rect.height() / TIME_TICK_SPACING;
        let ticks = self.bscan.depth_ticks(most);
        if ticks.is_empty() {
            return;
        }
        axes.draw_ticks(canvas, Side::Right, ticks, |time| self.pixel_y(time));
        let position = [axes.rect.right + 8.0, axes.rect.top - NAME_GAP];
        canvas.text("depth (m)", position, Align::Left, LABEL_SIZE);
    }

    fn draw_outlines(&self, canvas: &mut Canvas, ground: &Ground) {
        for outline in self.bscan.outlines(ground) {
            let closed = outline.iter().chain(outline.first());
            let points: Vec<Pixel> = closed
                .map(|&[place, time]| self.pixel(place, time))
                .collect();
            canvas.polyline(&points, 0.9, OUTLINE_COLOUR);
        }
    }
}

//! The semblance of a gather as a picture, with velocity across and time running down.

use image::RgbaImage;

use super::axes::{Axes, BOTTOM_MARGIN, LEFT_MARGIN, RIGHT_MARGIN, Side, TOP_MARGIN};
use super::canvas::{Align, Canvas, LABEL_SIZE, Rect, TITLE_SIZE};
use super::colour::{ColourScale, PICK_COLOUR, opaque};
use super::ticks::ticks;
use crate::base::units::significant;
use crate::processing::{Arrival, Semblance, VelocityAnalysis};

/// The width and height of the plot of a figure, in pixels.
const PLOT_SIZE: [f32; 2] = [700.0, 700.0];
const SCALE: ColourScale = ColourScale::Between(0.0, 1.0);
/// The least and the greatest velocity that a picture shows, in metres a second.
const SHOWN_VELOCITIES: [f64; 2] = [3e7, 2.4e8];

impl VelocityAnalysis {
    /// The velocities at the left and the right of its picture in metres a second, and the times at
    /// the top and the bottom in seconds.
    pub(crate) fn extent(&self) -> [[f64; 2]; 2] {
        let panel = &self.panel;
        [
            SHOWN_VELOCITIES,
            [0.0, panel.values[0].len() as f64 * panel.time_step],
        ]
    }

    /// An image of the whole [`Self::extent`].
    pub(crate) fn image(&self, [width, height]: [u32; 2]) -> RgbaImage {
        let [slowest, fastest] = SHOWN_VELOCITIES;
        RgbaImage::from_fn(width, height, |x, y| {
            let velocity = slowest + (fastest - slowest) * (f64::from(x) + 0.5) / f64::from(width);
            let column = &self.panel.values[Semblance::index_of(velocity).round() as usize];
            let value = column[y as usize * column.len() / height as usize];
            opaque(SCALE.colour(value as f32)).into()
        })
    }

    /// The image with its axes, and a mark on each reflection.
    pub(crate) fn figure(&self, title: &str) -> RgbaImage {
        let rect = Rect::at([LEFT_MARGIN, TOP_MARGIN], PLOT_SIZE);
        let axes = Axes::new(rect);
        let mut canvas = Canvas::new([rect.right + RIGHT_MARGIN, rect.bottom + BOTTOM_MARGIN]);
        canvas.text(
            &format!("{title}: semblance"),
            [rect.left, 24.0],
            Align::Left,
            TITLE_SIZE,
        );
        canvas.paste(
            &self.image(PLOT_SIZE.map(|pixels| pixels as u32)),
            [rect.left, rect.top],
        );
        canvas.frame(rect);

        let [[slowest, fastest], [_, end]] = self.extent();
        let x_of = |velocity: f64| {
            rect.left + rect.width() * ((velocity - slowest) / (fastest - slowest)) as f32
        };
        let y_of = |time: f64| rect.top + rect.height() * (time / end) as f32;
        let velocities = ticks(1e-9 * slowest, 1e-9 * fastest, 10.0);
        axes.draw_ticks(&mut canvas, Side::Bottom, velocities, |per_ns| {
            x_of(1e9 * per_ns)
        });
        axes.draw_bottom_name(&mut canvas, "velocity (m/ns)");
        axes.draw_ticks(&mut canvas, Side::Left, ticks(0.0, 1e9 * end, 14.0), |ns| {
            y_of(1e-9 * ns)
        });
        canvas.text(
            "t (ns)",
            [rect.left - 12.0, rect.top - 20.0],
            Align::Right,
            LABEL_SIZE,
        );
        for reflection in &self.reflections {
            let centre = [x_of(reflection.velocity), y_of(reflection.time)];
            canvas.dot(centre, 3.5, PICK_COLOUR);
            canvas.label_above(&reflection.label(), centre, rect);
        }
        axes.draw_colour_bar(&mut canvas, 24.0, rect.height(), SCALE, "");
        canvas.image
    }
}

impl Arrival {
    /// Its velocity, and its time at zero offset.
    pub(crate) fn label(&self) -> String {
        let [velocity, time] =
            [1e-9 * self.velocity, 1e9 * self.time].map(|value| significant(value, 3));
        format!("{velocity} m/ns at {time} ns")
    }
}

//! The curves that the window and the figures both draw on a B-scan: wiggles, picks and the ruler.
//!
//! Each point of a curve is a place on the horizontal axis, and a time in seconds from the first
//! sample.

use crate::base::units::{counted, significant, with_uncertainty};
use crate::processing::{Bscan, HorizontalAxis};
use crate::scene::{Hyperbola, Ruler};

/// A wiggle swings this many spacings from its zero line at the limit of the colour scale, and is
/// clipped there.
const WIGGLE_SWING: f64 = 1.4;

/// One trace as a curve.
pub(crate) struct Wiggle {
    /// The place of its zero line.
    pub place: f64,
    pub points: Vec<[f64; 2]>,
}

impl Bscan {
    /// At most `most` evenly chosen traces as curves, each with `rows` points between two `times`.
    /// `limit` is the amplitude at which they are clipped.
    pub fn wiggles(&self, limit: f32, most: usize, times: [f64; 2], rows: usize) -> Vec<Wiggle> {
        let stride = self.traces.len().div_ceil(most.max(1));
        let [left, right] = self.span();
        let spacing = stride as f64 * (right - left) / self.traces.len() as f64;
        let swing = if self.traces.len() > 1 {
            WIGGLE_SWING * spacing
        } else {
            spacing / 2.0
        };
        let chosen = self.traces.iter().zip(&self.columns).step_by(stride);
        let wiggles = chosen.map(|(trace, column)| {
            let point = |row: usize| {
                let time = times[0] + (times[1] - times[0]) * row as f64 / (rows - 1).max(1) as f64;
                let sample = ((time / self.time_step).round() as usize).min(trace.len() - 1);
                let fraction = (trace[sample] / f64::from(limit)).clamp(-1.0, 1.0);
                [column.place + swing * fraction, time]
            };
            Wiggle {
                place: column.place,
                points: (0..rows).map(point).collect(),
            }
        });
        wiggles.collect()
    }

    /// The point of a pick in each trace.
    pub fn pick_curve(&self, pick: &Hyperbola) -> Vec<[f64; 2]> {
        let times = self.columns.iter().zip(pick.curve(self));
        times
            .map(|(column, time)| [column.place, time - self.start])
            .collect()
    }

    /// The points of a pick that lie within its reach. In a gather they are all of them.
    #[cfg(feature = "window")]
    pub fn reach_curve(&self, pick: &Hyperbola) -> Vec<[f64; 2]> {
        let reach = pick.reach(self) + self.trace_spacing().abs() / 2.0;
        let mut curve = self.pick_curve(pick);
        curve.retain(|[place, _]| self.is_gather() || (place - pick.place).abs() <= reach);
        curve
    }

    /// The velocity that a pick measures, the relative permittivity that gives it, and the depth.
    pub fn pick_label(&self, pick: &Hyperbola) -> String {
        let depth = match pick.uncertainty {
            Some(uncertainty) => with_uncertainty(pick.depth(self), uncertainty.depth),
            None => significant(pick.depth(self), 3),
        };
        format!(
            "{} m/ns, εr {}, {depth} m deep",
            significant(1e-9 * pick.velocity, 3),
            significant(pick.half_space(self).permittivity(), 2),
        )
    }

    /// The two ends of a ruler, as points of a curve.
    pub fn ruler_ends(&self, ruler: &Ruler) -> [[f64; 2]; 2] {
        ruler.ends.map(|[place, time]| [place, time - self.start])
    }

    /// The distance and the time between a ruler's ends. A depth follows if the B-scan has depths,
    /// and in a gather the velocity of an arrival that runs along the ruler.
    pub fn ruler_label(&self, ruler: &Ruler) -> String {
        let [[from_place, from_time], [to_place, to_time]] = self.ruler_ends(ruler);
        let distance = (self.axis_value(to_place) - self.axis_value(from_place)).abs();
        let nanoseconds = 1e9 * (to_time - from_time).abs();
        let mut label = match self.horizontal_axis {
            HorizontalAxis::TraceNumber => counted(distance.round() as usize, "trace"),
            _ => format!("{} m", significant(distance, 3)),
        };
        label += &format!(", {} ns", significant(nanoseconds, 3));
        if self.has_depth() {
            let depth = (self.depth_at(to_time) - self.depth_at(from_time)).abs();
            label += &format!(", {} m in depth", significant(depth, 3));
        } else if self.is_gather() && nanoseconds > 0.0 {
            label += &format!(", {} m/ns", significant(distance / nanoseconds, 3));
        }
        label
    }
}

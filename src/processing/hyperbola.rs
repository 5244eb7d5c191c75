//! The diffraction hyperbola of a pipe in a B-scan. `fit/` fits it to an echo.

use super::bscan::Bscan;
use super::columns::{Column, DISTANCE_TOLERANCE};
use super::half_space::{HalfSpace, bisect};
use crate::base::units::LIGHT_SPEED;
use crate::scene::{Hyperbola, Point};

/// The reach of a shallow pipe is this many wavelengths, so that its limbs have some delay.
const LEAST_REACH_IN_WAVELENGTHS: f64 = 0.6;
/// On a coarse line the reach is this many spacings, so that a fit has at least seven traces.
const LEAST_REACH_IN_TRACES: f64 = 3.5;

/// A pick, with what it measures in its B-scan, in metres.
pub(crate) struct PickRow {
    pub pick: Hyperbola,
    pub depth: f64,
    pub reach: f64,
}

impl Hyperbola {
    /// The least and the greatest velocity of a fit, in metres a second. The least is a little
    /// below the velocity in water.
    pub(super) const VELOCITIES: [f64; 2] = [LIGHT_SPEED / 10.0, LIGHT_SPEED];

    /// Uniform ground of this hyperbola's velocity, under the B-scan's surface.
    pub fn half_space(&self, bscan: &Bscan) -> HalfSpace {
        HalfSpace::uniform(self.velocity, bscan.half_space.surface)
    }

    /// How far to each side of the apex a fit looks, in metres. Unless the user has chosen it, it
    /// is the depth of the pipe's centre, where the rays are at 45°. That is enough of the limbs to
    /// tell velocities apart, and takes in little of other echoes.
    pub fn reach(&self, bscan: &Bscan) -> f64 {
        self.reach.unwrap_or_else(|| {
            let least = LEAST_REACH_IN_WAVELENGTHS * self.velocity / bscan.frequency;
            let least = least.max(LEAST_REACH_IN_TRACES * bscan.trace_spacing().abs());
            least.max(self.depth(bscan) + self.radius)
        })
    }

    /// Its row of a table of picks.
    #[cfg(feature = "window")]
    pub fn row(&self, bscan: &Bscan) -> PickRow {
        PickRow {
            pick: *self,
            depth: self.depth(bscan),
            reach: self.reach(bscan),
        }
    }

    /// The hyperbola with the same apex whose limb passes through a point of the B-scan.
    #[cfg(any(test, feature = "window"))]
    pub fn through(self, bscan: &Bscan, place: f64, time: f64) -> Self {
        let is_too_fast = |velocity| {
            let trial = Self { velocity, ..self };
            trial.echo_time(bscan, trial.top(bscan), bscan.column_at(place)) < time
        };
        let [slowest, fastest] = Self::VELOCITIES;
        Self {
            velocity: bisect(slowest, fastest, is_too_fast),
            ..self
        }
    }

    /// The position of the top of the pipe, in metres.
    pub fn top(&self, bscan: &Bscan) -> Point {
        let across = self.pipe_position(bscan);
        let at_depth = |depth: f64| [across, bscan.half_space.surface - depth];
        let apex = bscan.column_at(self.place);
        let deepest = self.velocity * self.time.max(0.0);
        let depth = bisect(0.0, deepest, |depth| {
            self.echo_time(bscan, at_depth(depth), apex) > self.time
        });
        at_depth(depth)
    }

    /// The echo's time in each trace, in seconds on the simulation's clock.
    pub fn curve(&self, bscan: &Bscan) -> Vec<f64> {
        self.times_at(bscan, &bscan.columns)
    }

    /// The same, in only these columns.
    pub(super) fn times_at(&self, bscan: &Bscan, columns: &[Column]) -> Vec<f64> {
        let top = self.top(bscan);
        let times = columns
            .iter()
            .map(|column| self.echo_time(bscan, top, column));
        times.collect()
    }

    /// The depth of the top of the pipe, in metres.
    pub fn depth(&self, bscan: &Bscan) -> f64 {
        bscan.half_space.surface - self.top(bscan)[1]
    }

    /// The pipe's horizontal position, in metres. It is that of the apex, except in a
    /// common-midpoint gather, which sees the midpoint wherever the apex is drawn.
    fn pipe_position(&self, bscan: &Bscan) -> f64 {
        let twice_midpoint = |column: &Column| column.source[0] + column.receiver[0];
        let [first, last] = bscan.end_columns().map(twice_midpoint);
        if (first - last).abs() < DISTANCE_TOLERANCE {
            first / 2.0
        } else {
            self.place
        }
    }

    /// When the echo of a pipe whose top is at `top` arrives in one trace, on the simulation's
    /// clock. Its path is that to the pipe's centre, less the radius each way.
    pub(super) fn echo_time(&self, bscan: &Bscan, top: Point, column: &Column) -> f64 {
        let centre = [top[0], top[1] - self.radius];
        let via_centre = self
            .half_space(bscan)
            .two_way(column, centre, bscan.frequency);
        bscan.time_zero + via_centre - 2.0 * self.radius / self.velocity
    }
}

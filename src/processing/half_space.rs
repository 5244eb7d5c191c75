//! Travel times through flat layers of ground, under a flat surface.

use super::columns::Column;
use crate::base::units::LIGHT_SPEED;
use crate::scene::{Point, VelocityLayer};

/// An antenna that is less than this many wavelengths in air above the surface is ground-coupled.
const COUPLED_HEIGHT: f64 = 0.125;
/// A bisection halves its interval this many times, to 6e-8 of its length.
const BISECTIONS: usize = 24;

/// The ground that rays are traced through: a half-space with air above it. It has one velocity,
/// apart from any layers at its top.
#[derive(Clone, Debug)]
pub(crate) struct HalfSpace {
    /// The velocity below the layers, in metres a second.
    pub velocity: f64,
    /// The layers, from the surface down.
    pub layers: Vec<VelocityLayer>,
    /// The height of the surface, in metres.
    pub surface: f64,
}

impl HalfSpace {
    /// Ground of one velocity.
    pub fn uniform(velocity: f64, surface: f64) -> Self {
        Self {
            velocity,
            layers: Vec::new(),
            surface,
        }
    }

    /// The travel time from an antenna to a point in the ground, in seconds. The pulse's
    /// `frequency`, in hertz, decides whether a raised antenna is still ground-coupled.
    pub(super) fn one_way(&self, antenna: Point, point: Point, frequency: f64) -> f64 {
        let across = (point[0] - antenna[0]).abs();
        let height = antenna[1] - self.surface;
        let depth = self.surface - point[1];
        let is_coupled = height * frequency < COUPLED_HEIGHT * LIGHT_SPEED;
        if !self.layers.is_empty() {
            self.layered(across, height, depth, is_coupled)
        } else if height <= 0.0 {
            length(across, antenna[1] - point[1]) / self.velocity
        } else if is_coupled {
            self.ground_coupled(across, height, depth)
        } else {
            self.refracted(across, height, depth)
        }
    }

    /// The travel time from a trace's source to a point and on to its receiver, in seconds.
    pub(super) fn two_way(&self, column: &Column, point: Point, frequency: f64) -> f64 {
        let down = self.one_way(column.source, point, frequency);
        let up = self.one_way(column.receiver, point, frequency);
        down + up
    }

    /// The ray starts on the surface, under the antenna. The air gap h delays a plane wave by
    /// h cos θ / c, where θ is its angle in air, and one past the critical angle not at all.
    fn ground_coupled(&self, across: f64, height: f64, depth: f64) -> f64 {
        let path = length(across, depth);
        let sine = if path > 0.0 {
            (across * LIGHT_SPEED / (path * self.velocity)).min(1.0)
        } else {
            0.0
        };
        path / self.velocity + height * (1.0 - sine * sine).sqrt() / LIGHT_SPEED
    }

    /// The ray bends at the surface by Snell's law: sin θ / v is the same on both sides.
    fn refracted(&self, across: f64, height: f64, depth: f64) -> f64 {
        // This is the horizontal distance from the antenna to where the ray enters the ground.
        let entry = bisect(0.0, across, |entry| {
            entry * self.velocity * length(across - entry, depth)
                > (across - entry) * LIGHT_SPEED * length(entry, height)
        });
        length(entry, height) / LIGHT_SPEED + length(across - entry, depth) / self.velocity
    }

    /// The ray keeps its horizontal slowness p = sin θ / v in every layer. With q = √(1 / v² - p²),
    /// a layer of thickness d adds d p / q to the distance, and the time is p x + Σ d q. The air
    /// bends the ray only if the antenna is not ground-coupled.
    fn layered(&self, across: f64, height: f64, depth: f64, is_coupled: bool) -> f64 {
        let air = VelocityLayer {
            thickness: height.max(0.0),
            velocity: LIGHT_SPEED,
        };
        let ground = || self.between(-height.min(0.0), depth);
        let bending = || ground().chain((!is_coupled).then_some(air));
        let vertical =
            |layer: VelocityLayer, p: f64| (layer.velocity.powi(-2) - p * p).max(0.0).sqrt();
        let fastest = bending().map(|layer| layer.velocity).reduce(f64::max);
        let greatest_slowness = 1.0 / fastest.unwrap_or(self.layers[0].velocity);
        let p = bisect(0.0, greatest_slowness, |p| {
            let distances = bending().map(|layer| layer.thickness * p / vertical(layer, p));
            distances.sum::<f64>() > across
        });
        let delays = ground()
            .chain([air])
            .map(|layer| layer.thickness * vertical(layer, p));
        p * across + delays.sum::<f64>()
    }

    /// The parts of the ground that lie between two depths.
    fn between(&self, one: f64, other: f64) -> impl Iterator<Item = VelocityLayer> {
        let lowest = VelocityLayer {
            thickness: f64::INFINITY,
            velocity: self.velocity,
        };
        let mut bottom = 0.0;
        let layers = self.layers.iter().copied().chain([lowest]);
        layers.filter_map(move |layer| {
            let top = one.min(other).max(bottom);
            bottom += layer.thickness;
            let thickness = one.max(other).min(bottom) - top;
            (thickness > 0.0).then_some(VelocityLayer { thickness, ..layer })
        })
    }

    /// The depth that a wave reaches in this many seconds, if it goes straight down from the
    /// surface.
    pub(super) fn depth_after(&self, seconds: f64) -> f64 {
        let mut depth = 0.0;
        let mut seconds_left = seconds;
        for layer in &self.layers {
            let crossing = layer.thickness / layer.velocity;
            if seconds_left < crossing {
                return depth + seconds_left * layer.velocity;
            }
            depth += layer.thickness;
            seconds_left -= crossing;
        }
        depth + seconds_left * self.velocity
    }

    /// The greatest velocity anywhere in the ground, in metres a second.
    pub(super) fn fastest(&self) -> f64 {
        let velocities = self.layers.iter().map(|layer| layer.velocity);
        velocities.fold(self.velocity, f64::max)
    }

    /// The relative permittivity (c / v)² that gives this velocity, if the ground is not magnetic.
    pub fn permittivity(&self) -> f64 {
        (LIGHT_SPEED / self.velocity).powi(2)
    }
}

/// Finds where `is_past` turns true. It must be false at `low` and true at `high`.
pub(super) fn bisect(mut low: f64, mut high: f64, is_past: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..BISECTIONS {
        let middle = (low + high) / 2.0;
        if is_past(middle) {
            high = middle;
        } else {
            low = middle;
        }
    }
    (low + high) / 2.0
}

fn length(across: f64, up: f64) -> f64 {
    (across * across + up * up).sqrt()
}

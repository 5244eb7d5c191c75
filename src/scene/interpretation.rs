//! What the user has made of a scene's radargram. It is saved with the scene, and has no effect on
//! the traces.

use crate::base::named::named;
use crate::base::units::LIGHT_SPEED;

/// How a radargram is processed and drawn, and what has been measured on it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Interpretation {
    /// The processing steps, written as for `--process`. `None` takes the usual ones.
    pub steps: Option<String>,
    /// The velocity for migration and the depth axis, in metres a second. `None` takes the scene's.
    pub velocity: Option<f64>,
    /// The layers that lie above the ground of that velocity, from the surface down.
    pub layers: Vec<VelocityLayer>,
    /// How much more sensitive than usual the colour scale is, in decibels.
    pub contrast: f32,
    pub style: BscanStyle,
    pub marks: Marks,
}

impl Interpretation {
    /// The least and the greatest velocity that can be given, in metres a second. The least catches
    /// a velocity that was given in m/ns, and the greatest is the speed of light rounded up.
    pub const VELOCITIES: [f64; 2] = [LIGHT_SPEED / 100.0, 3e8];
    /// The least and the greatest contrast, in decibels.
    pub const CONTRASTS: [f64; 2] = [-120.0, 120.0];
}

/// A flat layer of the ground that migration and the depth axis assume.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VelocityLayer {
    /// Its thickness, in metres.
    pub thickness: f64,
    /// The velocity in it, in metres a second.
    pub velocity: f64,
}

impl VelocityLayer {
    /// The least and the greatest thickness, in metres.
    pub(crate) const THICKNESSES: [f64; 2] = [1e-4, 1e4];
}

/// How the amplitudes of a B-scan are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum BscanStyle {
    #[default]
    Grey,
    BlueRed,
    BrownGreen,
    Rainbow,
    /// Each trace is a curve, whose positive lobes are filled.
    Wiggles,
}

named!(BscanStyle {
    Grey => "grey",
    BlueRed => "blue-red",
    BrownGreen => "brown-green",
    Rainbow => "rainbow",
    Wiggles => "wiggles",
});

/// What the user has drawn on a radargram.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Marks {
    pub picks: Vec<Hyperbola>,
    pub ruler: Option<Ruler>,
    /// The x of the scene at which a measured line that it is compared with has its position 0, in
    /// metres. `None` is 0 if the line then lies within the scene's survey, and otherwise puts the
    /// first traces of the two together.
    pub line_origin: Option<f64>,
}

impl Marks {
    /// The least and the greatest place of a mark, in metres.
    pub const PLACES: [f64; 2] = [-1e9, 1e9];
    /// The least and the greatest time of a mark, in seconds. It catches one that was given in ns.
    pub const TIMES: [f64; 2] = [0.0, 1e-2];
    /// The least and the greatest radius of a pick, in metres.
    pub const RADII: [f64; 2] = [0.0, 1e3];
    /// The least and the greatest reach of a pick, in metres.
    pub const REACHES: [f64; 2] = [1e-4, 1e4];
}

/// The echo of a buried pipe, as a curve to lay over a B-scan. How wide it opens gives the
/// velocity, and the time of its apex then gives the depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hyperbola {
    /// The apex's position along the line, in metres.
    pub place: f64,
    /// The apex's time, in seconds on the simulation's clock.
    pub time: f64,
    /// The velocity in the ground, in metres a second.
    pub velocity: f64,
    /// The pipe's radius, in metres.
    pub radius: f64,
    /// How far to each side of the apex a fit looks, in metres. `None` lets it follow the depth.
    pub reach: Option<f64>,
    /// It is `None` unless the curve is still as a fit has left it.
    pub uncertainty: Option<Uncertainty>,
}

impl Hyperbola {
    /// The curve of a thin pipe, which has not been fitted.
    pub fn new(place: f64, time: f64, velocity: f64) -> Self {
        Self {
            place,
            time,
            velocity,
            radius: 0.0,
            reach: None,
            uncertainty: None,
        }
    }
}

/// The standard uncertainties of what a fit measures, in metres and in metres a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Uncertainty {
    pub position: f64,
    pub depth: f64,
    pub velocity: f64,
}

/// A straight line between two points of a B-scan. Each end is a place on the horizontal axis, and
/// a time in seconds on the simulation's clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Ruler {
    pub ends: [[f64; 2]; 2],
}

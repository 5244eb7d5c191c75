//! What the user can choose about a B-scan.

use super::steps::Pipeline;
use crate::grid::Component;
use crate::scene::{BscanStyle, VelocityLayer};

/// Which traces of a dataset make the B-scan, and how they are processed and shown.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ProcessingSettings {
    pub traces: TraceChoice,
    /// The lower and the upper end of the part of the line to take. `None` takes all of it.
    pub section: Option<[f64; 2]>,
    /// Whether to leave out so many traces, evenly, that no more remain than a picture can show.
    pub is_thinned: bool,
    /// `None` takes the strongest electric component.
    pub component: Option<Component>,
    /// Whether to subtract the traces of the scene without its targets.
    pub scattered: bool,
    /// It is `None` unless the dataset is compared with its other run.
    pub comparison: Option<Comparison>,
    /// The x of a scene at which a measured line that it is compared with has its position 0.
    pub line_origin: Option<f64>,
    pub pipeline: Pipeline,
    /// The velocity for migration and the depth axis, in metres a second. `None` takes the scene's.
    pub velocity: Option<f64>,
    /// The layers above the ground of that velocity, from the surface down.
    pub layers: Vec<VelocityLayer>,
    /// The trace spacing in metres, for a file that has no positions.
    pub spacing: Option<f64>,
    /// How much more sensitive than usual a picture's colour scale is, in decibels.
    pub contrast: f32,
    pub style: BscanStyle,
}

/// Which traces stand side by side. Receivers and shots are counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum TraceChoice {
    /// All receivers of a common-shot gather, and otherwise every shot of the first receiver.
    #[default]
    Usual,
    /// Every shot, as this receiver recorded it.
    Receiver(usize),
    /// This shot, as every receiver recorded it.
    Shot(usize),
    /// Every receiver of the first shot, then every receiver of the second, and so on.
    All,
}

/// How two runs are compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comparison {
    SideBySide,
    /// One plot shows this run on one side of a line, and the other run on the other.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    Wipe,
    /// The other run is subtracted.
    Difference,
}

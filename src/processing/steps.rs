//! The processing steps, as the window lists them and the command line names them.

use crate::base::named::named;

/// A kind of processing step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Filter {
    /// Time-zero correction, which drops the samples from before the pulse leaves the source.
    TimeZero,
    /// Subtracts each trace's running mean, which removes low-frequency drift ("wow").
    Dewow,
    /// Bleistein's filter, which gives the traces of a point source the form of a line source's.
    PointToLine,
    /// Background removal, which subtracts the median trace.
    Background,
    /// A zero-phase Butterworth band-pass filter.
    BandPass,
    /// Kirchhoff migration.
    Migration,
    /// A gain that grows as a power of time.
    Gain,
    /// Automatic gain control, which divides each trace by its running root mean square.
    Agc,
    /// The instantaneous amplitude, from the Hilbert transform.
    Envelope,
}

named!(Filter {
    TimeZero => "time-zero",
    Dewow => "dewow",
    PointToLine => "3d-to-2d",
    Background => "background",
    BandPass => "band-pass",
    Migration => "migrate",
    Gain => "gain",
    Agc => "agc",
    Envelope => "envelope",
});

#[cfg(feature = "window")]
impl Filter {
    /// The filter's label in the window.
    pub fn label(self) -> &'static str {
        match self {
            Self::TimeZero => "Time zero",
            Self::Dewow => "Dewow",
            Self::PointToLine => "3D to 2D",
            Self::Background => "Remove background",
            Self::BandPass => "Band-pass",
            Self::Migration => "Migrate",
            Self::Gain => "Power gain",
            Self::Agc => "AGC",
            Self::Envelope => "Envelope",
        }
    }

    /// A sentence that says what the filter does.
    pub fn description(self) -> &'static str {
        match self {
            Self::TimeZero => "Counts time from when the middle of the pulse leaves the source",
            Self::Dewow => "Removes slow drift by subtracting each trace's running mean",
            Self::PointToLine => {
                "Makes measured traces like those of a 2D simulation, which it leaves as they are"
            }
            Self::Background => {
                "Removes the direct wave and flat layers by subtracting the median trace"
            }
            Self::BandPass => "Keeps the frequencies between a low and a high corner",
            Self::Migration => "Collapses each hyperbola onto the object that caused it",
            Self::Gain => "Strengthens late echoes by a power of time",
            Self::Agc => "Automatic gain control: makes all echoes equally strong",
            Self::Envelope => "Shows the strength of an echo without its wiggles",
        }
    }
}

/// A filter with the values of its parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Step {
    pub filter: Filter,
    /// The values of [`Filter::parameters`], in SI units, padded with zeros. If it is `None`, the
    /// step takes values that suit the B-scan's pulse.
    pub values: Option<[f64; 2]>,
}

impl Step {
    /// A step with default values.
    pub fn new(filter: Filter) -> Self {
        Self {
            filter,
            values: None,
        }
    }
}

/// Processing steps, in the order in which they are applied.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pipeline(pub Vec<Step>);

impl Pipeline {
    /// Whether one of its steps has this filter.
    pub fn has(&self, filter: Filter) -> bool {
        self.0.iter().any(|step| step.filter == filter)
    }

    /// The time zero that the user has given to its time-zero step, if any, in seconds.
    pub fn time_zero(&self) -> Option<f64> {
        let step = self.0.iter().find(|step| step.filter == Filter::TimeZero)?;
        Some(step.values?[0])
    }

    /// The processing that a picture gets unless the user asks for another.
    pub fn for_pictures() -> Self {
        Self(vec![Step::new(Filter::TimeZero), Step::new(Filter::Gain)])
    }
}

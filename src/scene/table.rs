//! A waveform that is given as samples, and the ways to interpolate between them.

use super::spline::Spline;
use crate::base::named::named;
use crate::base::spectrum::highest_frequency;

/// The most samples from which a table's spectrum is computed.
const MOST_SPECTRUM_SAMPLES: usize = 1 << 16;

/// The samples of a waveform.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table {
    /// The time of each value, in seconds and in rising order. If there are no times, value k
    /// belongs to time step k.
    pub times: Option<Vec<f64>>,
    pub values: Vec<f64>,
    pub interpolation: Interpolation,
    pub outside: Outside,
}

/// How a table is read between its rows. These are the kinds of SciPy's `interp1d`, which gprMax
/// accepts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Interpolation {
    /// Straight lines from row to row.
    #[default]
    Linear,
    /// A spline of degree 1, which is the same as [`Self::Linear`].
    LinearSpline,
    /// The value of the nearest row. Halfway between two rows, the earlier one counts.
    Nearest,
    /// The value of the nearest row. Halfway between two rows, the later one counts.
    NearestUp,
    /// A spline of degree 0, which is the same as [`Self::Previous`].
    Zero,
    /// The value of the last row at or before the time.
    Previous,
    /// The value of the first row at or after the time.
    Next,
    /// A spline of degree 2.
    Quadratic,
    /// A spline of degree 3.
    Cubic,
}

named!(Interpolation {
    Linear => "linear",
    LinearSpline => "slinear",
    Nearest => "nearest",
    NearestUp => "nearest-up",
    Zero => "zero",
    Previous => "previous",
    Next => "next",
    Quadratic => "quadratic",
    Cubic => "cubic",
});

impl Interpolation {
    /// The degree of the polynomial between two rows. It is 0 for the kinds that go in steps.
    pub fn degree(self) -> usize {
        match self {
            Self::Nearest | Self::NearestUp | Self::Zero | Self::Previous | Self::Next => 0,
            Self::Linear | Self::LinearSpline => 1,
            Self::Quadratic => 2,
            Self::Cubic => 3,
        }
    }

    /// The row whose value is taken at time `t`, for a kind that goes in steps.
    fn row_at(self, times: &[f64], t: f64) -> usize {
        let before = times.partition_point(|&time| time <= t).saturating_sub(1);
        let after = times.partition_point(|&time| time < t).min(times.len() - 1);
        let middle = times[before] / 2.0 + times[after] / 2.0;
        match self {
            Self::Next => after,
            Self::Nearest if t > middle => after,
            Self::NearestUp if t >= middle => after,
            _ => before,
        }
    }
}

/// What a table gives before its first time and after its last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outside {
    /// This constant.
    Fill(f64),
    /// The first or the last piece of the interpolation, continued.
    Extrapolate,
}

impl Table {
    /// The time halfway between its first row and its last, in seconds, if it has times.
    pub fn middle(&self) -> Option<f64> {
        let times = self.times.as_ref()?;
        Some(times.first()?.midpoint(*times.last()?))
    }

    /// The table as a function of the time in seconds. The run has `samples` steps of `time_step`
    /// seconds.
    pub(super) fn function(&self, time_step: f64, samples: usize) -> Box<dyn Fn(f64) -> f64> {
        let mut values = self.values.clone();
        let times = match &self.times {
            Some(times) => times.clone(),
            None => {
                values.resize(self.rows_without_times(samples), 0.0);
                (0..values.len()).map(|k| k as f64 * time_step).collect()
            }
        };
        let interpolation = self.interpolation;
        let outside = self.outside;
        let spline = match interpolation.degree() {
            0 => None,
            degree => Some(Spline::through(&times, &values, degree)),
        };
        Box::new(move |t| {
            if let Outside::Fill(fill) = outside
                && (t < times[0] || t > times[times.len() - 1])
            {
                return fill;
            }
            match &spline {
                Some(spline) => spline.at(t),
                None => values[interpolation.row_at(&times, t)],
            }
        })
    }

    /// The number of rows to which a table without times is cut, or padded with zeros.
    ///
    /// Such a table stands for one row for each sample of the run, and a curved spline depends on
    /// all of them. Any other table is zero from two rows after its last value, so those rows can
    /// be left out if it also gives zero outside its rows.
    fn rows_without_times(&self, samples: usize) -> usize {
        let degree = self.interpolation.degree();
        let rows = if degree > 1 || self.outside != Outside::Fill(0.0) {
            samples
        } else {
            samples.min(self.values.len() + 2)
        };
        rows.max(degree + 1)
    }

    /// The first frequency above the spectrum's peak at which the spectrum is negligible, in Hz.
    pub(super) fn highest_frequency(&self, time_step: f64, samples: usize) -> Option<f64> {
        let samples = samples.min(MOST_SPECTRUM_SAMPLES);
        let signal = self.function(time_step, samples);
        let values: Vec<f64> = (0..samples).map(|n| signal(n as f64 * time_step)).collect();
        highest_frequency(&values, time_step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spline_reproduces_polynomials_of_its_degree() {
        let times = vec![0.0, 0.4, 1.0, 1.3, 2.5, 3.0, 4.2];
        for interpolation in [
            Interpolation::Linear,
            Interpolation::Quadratic,
            Interpolation::Cubic,
        ] {
            let exact = |t: f64| (t - 0.7).powi(interpolation.degree() as i32) + 2.0;
            let values = times.iter().map(|&t| exact(t)).collect();
            let table = Table {
                times: Some(times.clone()),
                values,
                interpolation,
                outside: Outside::Extrapolate,
            };
            let function = table.function(1.0, 1);
            for t in [-0.5, 0.1, 1.1, 2.9, 4.2, 5.0] {
                assert!(
                    (function(t) - exact(t)).abs() < 1e-11,
                    "{interpolation} at {t}"
                );
            }
        }
    }
}

//! What the user can choose about an inversion.

use crate::base::error::{Error, Result};
use crate::base::units::significant;

/// The settings of an [`Inversion`](crate::Inversion). The defaults need no tuning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InversionOptions {
    /// The upper frequency of each band in hertz, in rising order. If it is empty, there are five,
    /// from 0.4 to 2 times the centre frequency of the data.
    pub bands: Vec<f64>,
    /// The most iterations in each band.
    pub iterations: usize,
    /// Whether the wavelet is fitted at every evaluation. Otherwise the start's is taken as true.
    pub fit_wavelet: bool,
    /// Whether each trace is divided by its root mean square, so that weak traces count as much as
    /// strong ones. Those that fit far worse than most then count for less.
    pub weigh_traces: bool,
    /// The least and the greatest relative permittivity.
    pub permittivity_bounds: [f64; 2],
    /// The least and the greatest conductivity, in S/m.
    pub conductivity_bounds: [f64; 2],
    /// How much faster the logarithm of the loss tangent moves than that of the permittivity. With 0
    /// the conductivity stays as it starts.
    pub conductivity_scale: f64,
    /// Whether the cells that are free space in the start stay so.
    pub fix_air: bool,
    /// The weight of the total variation, relative to the default. More gives plainer ground.
    pub total_variation: f64,
    /// The standard deviation by which each update is smoothed, in wavelengths of its band.
    pub smoothing: f64,
    /// The number of earlier steps from which L-BFGS estimates the curvature.
    pub history: usize,
    /// Where the data's origin lies in the start, in metres. By default that of simulated data is the
    /// start's own. A measured line lies at the start's `line_origin`, or else begins at the start's
    /// source, and is at that source's height.
    pub origin: Option<[f64; 2]>,
    /// The processing steps that the data get first, as the command line takes them. By default a
    /// measured line gets `dewow,3d-to-2d`, and simulated data get none.
    pub process: Option<String>,
}

impl Default for InversionOptions {
    fn default() -> Self {
        Self {
            bands: Vec::new(),
            iterations: 20,
            fit_wavelet: true,
            weigh_traces: true,
            permittivity_bounds: [1.0, 81.0],
            conductivity_bounds: [0.0, 1.0],
            conductivity_scale: 4.0,
            fix_air: true,
            total_variation: 1.0,
            smoothing: 0.06,
            history: 10,
            origin: None,
            process: None,
        }
    }
}

impl InversionOptions {
    pub(super) fn ensure_valid(&self) -> Result<()> {
        let [least_permittivity, most_permittivity] = self.permittivity_bounds;
        let [least_conductivity, most_conductivity] = self.conductivity_bounds;
        let [x, y] = self.origin.unwrap_or_default();
        let bands = self.bands.iter().map(|&band| ("bands", band, [1e3, 1e13]));
        let others = [
            ("bands", self.bands.len() as f64, [0.0, 100.0]),
            ("iterations", self.iterations as f64, [0.0, 1e5]),
            ("permittivity_bounds", least_permittivity, [1.0, 1e4]),
            (
                "permittivity_bounds",
                most_permittivity,
                [least_permittivity, 1e4],
            ),
            ("conductivity_bounds", least_conductivity, [0.0, 1e3]),
            (
                "conductivity_bounds",
                most_conductivity,
                [least_conductivity, 1e3],
            ),
            ("conductivity_scale", self.conductivity_scale, [0.0, 100.0]),
            ("total_variation", self.total_variation, [0.0, 1e6]),
            ("smoothing", self.smoothing, [0.0, 2.0]),
            ("history", self.history as f64, [1.0, 100.0]),
            ("origin", x, [-1e9, 1e9]),
            ("origin", y, [-1e9, 1e9]),
        ];
        for (name, value, [least, most]) in bands.chain(others) {
            if !(least..=most).contains(&value) {
                return Err(Error::Request(format!(
                    "`{name}` has {value}, but that must be from {} to {}",
                    significant(least, 3),
                    significant(most, 3)
                )));
            }
        }
        if !self.bands.is_sorted_by(|lower, higher| lower < higher) {
            return Err(Error::Request("`bands` must rise".to_owned()));
        }
        Ok(())
    }
}

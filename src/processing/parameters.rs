//! The numbers that each filter takes, with their ranges and defaults.

use super::bscan::Bscan;
use super::steps::{Filter, Step};

/// A number that a filter takes.
pub(crate) struct Parameter {
    pub name: &'static str,
    /// The symbol of the unit that the window shows it in.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub unit_symbol: &'static str,
    /// The size of that unit, in SI units.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub unit_size: f64,
    /// The least and the greatest value allowed, in SI units.
    pub range: [f64; 2],
    /// Says how a value is written, for one that is out of range.
    pub help: &'static str,
    /// Computes the default value for a B-scan.
    pub default_for: fn(&Bscan) -> f64,
}

impl Parameter {
    const fn time(name: &'static str, default_for: fn(&Bscan) -> f64) -> Self {
        Self {
            name,
            unit_symbol: "ns",
            unit_size: 1e-9,
            range: [0.0, 1.0],
            help: "it is in seconds, so 2 ns is 2e-9",
            default_for,
        }
    }

    const fn frequency(name: &'static str, default_for: fn(&Bscan) -> f64) -> Self {
        Self {
            name,
            unit_symbol: "MHz",
            unit_size: 1e6,
            range: [1.0, 1e15],
            help: "it is in hertz, so 400 MHz is 400e6, and 1.2 GHz is 1.2e9",
            default_for,
        }
    }
}

const TIME_ZERO: Parameter = Parameter::time("time", |bscan| bscan.time_zero);
/// The default is two periods of the pulse.
const DEWOW_WINDOW: Parameter = Parameter::time("window", |bscan| 2.0 / bscan.frequency);
/// The default is three periods of the pulse.
const AGC_WINDOW: Parameter = Parameter::time("window", |bscan| 3.0 / bscan.frequency);
const LOW_CORNER: Parameter = Parameter::frequency("low", |bscan| bscan.frequency / 3.0);
const HIGH_CORNER: Parameter = Parameter::frequency("high", |bscan| 2.5 * bscan.frequency);
const GAIN_POWER: Parameter = Parameter {
    name: "power",
    unit_symbol: "",
    unit_size: 1.0,
    range: [0.0, 6.0],
    help: "it is a power of time, and not in decibels",
    default_for: |_| 1.0,
};

impl Filter {
    /// The filter's parameters. No filter has more than two.
    pub fn parameters(self) -> &'static [Parameter] {
        match self {
            Self::TimeZero => &[TIME_ZERO],
            Self::Dewow => &[DEWOW_WINDOW],
            Self::Agc => &[AGC_WINDOW],
            Self::BandPass => &[LOW_CORNER, HIGH_CORNER],
            Self::Gain => &[GAIN_POWER],
            Self::PointToLine | Self::Background | Self::Migration | Self::Envelope => &[],
        }
    }
}

impl Step {
    /// The values that the step uses on a B-scan: its own, or else the defaults.
    pub fn values_for(&self, bscan: &Bscan) -> [f64; 2] {
        if let Some(values) = self.values {
            return values;
        }
        let mut values = [0.0; 2];
        for (value, parameter) in values.iter_mut().zip(self.filter.parameters()) {
            *value = (parameter.default_for)(bscan);
        }
        values
    }
}

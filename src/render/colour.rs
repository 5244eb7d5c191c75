//! From a field value to a colour.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::round_up_nicely;
use crate::grid::Field;
use crate::model::Model;
use crate::units::{EPSILON_0, LIGHT_SPEED, MU_0, si_digits};

/// How far below the limit the decibel scale reaches.
const DECIBEL_RANGE: f32 = 60.0;

/// An odd number, so that zero has a colour of its own.
const LEVELS: usize = 511;

/// Blue through white to red, and black to yellow.
static RAMPS: LazyLock<[[[u8; 3]; LEVELS]; 2]> = LazyLock::new(|| {
    let share = |level: usize| level as f64 / (LEVELS - 1) as f64;
    [
        std::array::from_fn(|level| colorous::RED_BLUE.eval_continuous(1.0 - share(level)).as_array()),
        std::array::from_fn(|level| colorous::INFERNO.eval_continuous(share(level)).as_array()),
    ]
});

/// A fixed scale, so that a colour means the same at every instant: from -limit to limit, or in decibels below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ColourScale {
    pub limit: f32,
    pub decibels: bool,
}

impl ColourScale {
    pub fn colour(&self, value: f32) -> [u8; 3] {
        let ratio = value / self.limit;
        self.along(if self.decibels { 1.0 + 20.0 * ratio.abs().log10() / DECIBEL_RANGE } else { 0.5 + 0.5 * ratio })
    }

    /// The colour at a share of the way up the bar.
    pub fn along(&self, share: f32) -> [u8; 3] {
        RAMPS[usize::from(self.decibels)][((share * (LEVELS - 1) as f32 + 0.5) as usize).min(LEVELS - 1)]
    }

    /// Labels for the bar, each at its share of the way up.
    pub fn labels(&self, unit: &str) -> Vec<(f32, String)> {
        let label = |share: f32| match self.decibels {
            true => format!("{:.0} dB", (share - 1.0) * DECIBEL_RANGE),
            false => si_digits(f64::from((2.0 * share - 1.0) * self.limit), unit, 3),
        };
        (0..=4).map(|n| n as f32 / 4.0).map(|share| (share, label(share))).collect()
    }
}

/// A limit that shows echoes well: a third of the strongest source's field, a quarter of the way across the model.
///
/// A line current I radiates |E| = Z0 k I / 4 · √(2 / (π k r)). Each source is taken as the current that
/// would change its sample as fast as it does, at the frequency at which its waveform changes.
pub(crate) fn suggested_limit(model: &Model, field: Field) -> f32 {
    let (grid, impedance) = (&model.grid, (MU_0 / EPSILON_0).sqrt());
    let in_volts = |field| if grid.mode.is_electric(field) { 1.0 } else { impedance };
    let distance = grid.size()[0].min(grid.size()[1]) / 4.0;
    let radiated = model.taps(0).into_iter().filter_map(|tap| {
        let (drive, wave) = (tap.drive?, model.feeds[tap.channel].wave());
        let peak = wave.iter().fold(0.0, |peak: f64, value| peak.max(value.abs()));
        let slope = wave.windows(2).fold(0.0, |slope: f64, pair| slope.max((pair[1] - pair[0]).abs()));
        let wavenumber = slope / (peak * model.time_step * LIGHT_SPEED);
        let change = drive.scale.abs() * peak * in_volts(drive.field) * model.material_at(tap.element).permittivity;
        let current = change * EPSILON_0 * grid.spacing[0] * grid.spacing[1] / model.time_step;
        Some(impedance * wavenumber * current / 4.0 * (2.0 / (PI * wavenumber * distance)).sqrt())
    });
    let limit = round_up_nicely(radiated.fold(0.0, f64::max) / in_volts(field) / 3.0) as f32;
    if limit.is_normal() { limit } else { 1.0 }
}

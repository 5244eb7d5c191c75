//! Finds the source's current from the direct wave of a line.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;

use super::bscan::Bscan;
use super::columns::DISTANCE_TOLERANCE;
use super::filters::{first_arrival, median_trace};
use super::line_source::LineSource;
use super::pulse::{mean_frequency, remove_drift};
use crate::base::error::{Error, Result};
use crate::base::precision::peak;
use crate::base::units::{LIGHT_SPEED, round_to_digits};
use crate::scene::{Interpolation, Outside, Table};

/// The direct wave is kept whole within the first number of periods of its middle, and fades out by
/// the second. The current is cut to the same shape, but half a period wider.
const WINDOW: [f64; 2] = [0.7, 1.3];
/// The table has this many values in a period.
const VALUES_PER_PERIOD: f64 = 16.0;
/// The current is summed from frequencies this far apart, up to the second number. Both are
/// multiples of the direct wave's frequency.
const FREQUENCY_STEP: f64 = 1.0 / 16.0;
const HIGHEST_FREQUENCY: f64 = 3.5;
/// The response is kept above this fraction of its value at the direct wave's frequency, since
/// dividing by less would amplify wow.
const WATER_LEVEL: f64 = 0.15;

impl Bscan {
    /// The current that makes a line source on the half-space give the direct wave of these raw
    /// traces, with a peak of 1 A. It is the direct wave's spectrum divided by the exact response.
    pub fn source_current(&self) -> Result<Table> {
        let offsets = Vec::from_iter(self.columns.iter().map(|column| column.offset().abs()));
        let offset = offsets.iter().copied().fold(f64::INFINITY, f64::min);
        let nearest = self
            .traces
            .iter()
            .zip(offsets)
            .filter(|(_, own)| *own < offset + DISTANCE_TOLERANCE);
        let mut traces = [median_trace(&Vec::from_iter(
            nearest.map(|(trace, _)| trace.clone()),
        ))];
        if self.is_measured {
            remove_drift(&mut traces, Some(self.frequency * self.time_step));
        }
        let [direct_wave] = traces;
        let frequency = mean_frequency(&direct_wave, self.time_step);
        let arrival = first_arrival(&direct_wave) * self.time_step;
        let top = self.half_space.layers.first();
        let source = LineSource {
            velocity: top.map_or(self.half_space.velocity, |layer| layer.velocity),
            height: 0.0,
            frequency,
        };
        let floor = (WATER_LEVEL * source.direct_field(frequency, offset).norm()).powi(2);
        let current_at = |f: f64| {
            let terms = direct_wave.iter().enumerate().map(|(sample, value)| {
                let time = sample as f64 * self.time_step - arrival;
                value * taper(time * frequency, WINDOW) * Complex64::cis(TAU * f * time)
            });
            let response = source.direct_field(f, offset);
            let high_cut = taper(f / frequency, [HIGHEST_FREQUENCY - 1.0, HIGHEST_FREQUENCY]);
            (
                f,
                high_cut * terms.sum::<Complex64>() * response.conj()
                    / (response.norm_sqr() + floor),
            )
        };
        let bins = 1..(HIGHEST_FREQUENCY / FREQUENCY_STEP) as usize;
        let spectrum =
            Vec::from_iter(bins.map(|bin| current_at(bin as f64 * FREQUENCY_STEP * frequency)));

        // The current's middle comes before the direct wave's, by the time that this travels.
        let middle = -offset / (LIGHT_SPEED + source.velocity) * 2.0;
        let window = WINDOW.map(|periods| periods + 0.5);
        let count = (2.0 * window[1] * VALUES_PER_PERIOD) as usize + 1;
        let periods = Vec::from_iter((0..count).map(|n| n as f64 / VALUES_PER_PERIOD));
        let values = Vec::from_iter(periods.iter().map(|since_start| {
            let from_middle = since_start - window[1];
            let time = middle + from_middle / frequency;
            let terms = spectrum
                .iter()
                .map(|(f, value)| (value * Complex64::cis(-TAU * f * time)).re);
            taper(from_middle, window) * terms.sum::<f64>()
        }));
        let peak = peak(&values);
        if !peak.is_normal() {
            return Err(Error::Request(
                "the traces have no direct wave to take a pulse from".to_owned(),
            ));
        }
        Ok(Table {
            times: Some(
                periods
                    .iter()
                    .map(|periods| round_to_digits(periods / frequency, 5))
                    .collect(),
            ),
            values: values
                .iter()
                .map(|value| (1e5 * value / peak).round() / 1e5 + 0.0)
                .collect(),
            interpolation: Interpolation::Cubic,
            outside: Outside::Fill(0.0),
        })
    }
}

/// It is 1 while |x| is below `inner`, and falls as a cosine to 0 at `outer`.
fn taper(x: f64, [inner, outer]: [f64; 2]) -> f64 {
    let fraction = ((x.abs() - inner) / (outer - inner)).clamp(0.0, 1.0);
    (1.0 + (PI * fraction).cos()) / 2.0
}

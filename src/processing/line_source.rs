//! The exact field of a line source over uniform ground, as a sum of plane waves. It is what a TM
//! simulation gives, without the errors of a grid and in a thousandth of the time.
//!
//! Fields vary as exp(-iωt), and positive constant factors are left out. A plane wave with the
//! horizontal wavenumber k has the vertical wavenumbers a = √(k₀² - k²) in air and b = √(k₁² - k²)
//! in the ground.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;
use rayon::prelude::*;
use rustfft::FftPlanner;

use super::columns::Column;
use super::filters::first_arrival;
use crate::base::units::LIGHT_SPEED;

/// An antenna's offset and a pipe's radius are at least this many wavelengths. The field of a line
/// is infinite on the line itself.
const LEAST_SIZE: f64 = 0.01;
/// A Ricker pulse has nothing above this many times its centre frequency.
const HIGHEST_FREQUENCY: f64 = 3.5;
/// A plane wave is left out if it decays by this power of e on its way down.
const NEGLIGIBLE_DECAY: f64 = 8.0;
const SAMPLES_PER_PERIOD: f64 = 32.0;
const I: Complex64 = Complex64::I;

/// Two antennas over uniform ground.
#[derive(Clone, Copy)]
pub(super) struct LineSource {
    /// The velocity in the ground, in metres a second.
    pub velocity: f64,
    /// The antennas' height above the surface, in metres.
    pub height: f64,
    /// The centre frequency of the source's current, in hertz.
    pub frequency: f64,
}

/// A metal pipe that runs along the source. All its values are in metres.
pub(super) struct Pipe {
    pub position: f64,
    /// The depth of its top.
    pub depth: f64,
    pub radius: f64,
}

/// The samples of a computed trace.
#[derive(Clone, Copy)]
pub(super) struct Sampling {
    pub samples: usize,
    pub time_step: f64,
    /// When the middle of the pulse leaves the source, in seconds after the first sample.
    pub time_zero: f64,
}

impl Sampling {
    /// A trace should begin this many periods before its first arrival, and end as many after its
    /// last.
    pub const MARGIN: f64 = 3.0;

    /// Samples that suit a pulse of this period, from one time to another. Both are in seconds from
    /// time zero.
    pub fn between(from: f64, to: f64, period: f64) -> Self {
        let time_step = period / SAMPLES_PER_PERIOD;
        Self {
            samples: ((to - from) / time_step) as usize,
            time_step,
            time_zero: -from,
        }
    }
}

impl LineSource {
    /// The field that a unit current of this frequency gives `offset` metres away.
    ///
    /// On the surface it is -ω (k₁ H₁(k₁x) - k₀ H₁(k₀x)) / ((k₁² - k₀²) x). A height h adds
    /// -ω / π ∫ R (exp(2iah) - 1) / a cos(kx) dk, where R = (a - b) / (a + b) is the reflection.
    pub fn direct_field(&self, frequency: f64, offset: f64) -> Complex64 {
        let [in_air, in_ground] = self.wavenumbers(frequency);
        let x = offset.abs().max(self.least_size());
        let wave = |k: f64| k * hankel(1, k * x);
        let on_surface =
            (wave(in_ground) - wave(in_air)) / ((in_ground.powi(2) - in_air.powi(2)) * x);
        let terms = midpoints(4.0 * in_ground, x + 2.0 * self.height).map(|(k, width)| {
            let [a, b] = [in_air, in_ground].map(|whole| vertical(whole, k));
            (a - b) / (a + b) * ((2.0 * I * a * self.height).exp() - 1.0) / a
                * (k * x).cos()
                * width
        });
        -TAU * frequency * (on_surface + terms.sum::<Complex64>() / PI)
    }

    /// The direct wave of a Ricker pulse, `offset` metres from the source.
    pub fn direct_wave(&self, offset: f64, sampling: Sampling) -> Vec<f64> {
        let fields = |frequency| vec![self.direct_field(frequency, offset)];
        self.traces(1, sampling, fields).remove(0)
    }

    /// How many seconds later the direct wave arrives than it would through air alone, `offset`
    /// metres from the source. Part of it travels through the ground.
    pub fn direct_wave_delay(&self, offset: f64) -> f64 {
        let period = 1.0 / self.frequency;
        let margin = Sampling::MARGIN * period;
        let sampling = Sampling::between(-margin, offset / self.velocity + margin, period);
        let arrival = first_arrival(&self.direct_wave(offset, sampling)) * sampling.time_step;
        arrival - margin - offset / LIGHT_SPEED
    }

    /// A pipe's echo of a Ricker pulse in each of the columns. Echoes between the pipe and the
    /// surface are left out, and the pipe scatters every ray as if it were sent straight back.
    ///
    /// The field at the pipe's centre, z below the surface and x to the side of an antenna, is
    /// ∫ exp(iah + ibz) / (a + b) cos(kx) dk. The way back up has the same factor.
    pub fn echoes(&self, pipe: &Pipe, columns: &[Column], sampling: Sampling) -> Vec<Vec<f64>> {
        let radius = pipe.radius.max(self.least_size());
        let z = pipe.depth + pipe.radius.max(radius - pipe.depth);
        let distances = Vec::from_iter(columns.iter().map(|column| {
            [column.source, column.receiver].map(|antenna| (antenna[0] - pipe.position).abs())
        }));
        let farthest = distances.as_flattened().iter().copied().fold(0.0, f64::max);
        self.traces(columns.len(), sampling, |frequency| {
            let [in_air, in_ground] = self.wavenumbers(frequency);
            let greatest = in_ground.hypot(NEGLIGIBLE_DECAY / z);
            let waves = Vec::from_iter(midpoints(greatest, farthest + z + self.height).map(
                |(k, width)| {
                    let [a, b] = [in_air, in_ground].map(|whole| vertical(whole, k));
                    (k, (I * (a * self.height + b * z)).exp() / (a + b) * width)
                },
            ));
            let field_at = |x: f64| -> Complex64 {
                waves
                    .iter()
                    .map(|(k, amplitude)| amplitude * (k * x).cos())
                    .sum()
            };
            let factor = -TAU * frequency * backscatter(in_ground * radius);
            let echo = |&[down, up]: &[f64; 2]| factor * field_at(down) * field_at(up);
            distances.iter().map(echo).collect()
        })
    }

    /// The traces that a Ricker pulse gives, if a unit current of each frequency gives these
    /// `count` fields.
    fn traces(
        &self,
        count: usize,
        sampling: Sampling,
        fields: impl Fn(f64) -> Vec<Complex64> + Sync,
    ) -> Vec<Vec<f64>> {
        // The transform is longer than a trace, so that an echo's tail does not wrap round.
        let length = sampling.samples * 3 / 2;
        let spacing = 1.0 / (length as f64 * sampling.time_step);
        let bins = ((HIGHEST_FREQUENCY * self.frequency / spacing) as usize).min(length / 2);
        let spectra: Vec<Vec<Complex64>> = (1..bins)
            .into_par_iter()
            .map(|bin| {
                let frequency = bin as f64 * spacing;
                let square = (frequency / self.frequency).powi(2);
                let phase = TAU * frequency * sampling.time_zero;
                let current = Complex64::from_polar(square * (-square).exp(), phase);
                fields(frequency)
                    .iter()
                    .map(|field| current * field)
                    .collect()
            })
            .collect();
        // With exp(-iωt), it is the forward transform that leads to time.
        let transform = FftPlanner::new().plan_fft_forward(length);
        let trace = |index: usize| {
            let mut values = vec![Complex64::ZERO; length];
            for (value, spectrum) in values[1..].iter_mut().zip(&spectra) {
                *value = spectrum[index];
            }
            transform.process(&mut values);
            values[..sampling.samples]
                .iter()
                .map(|value| value.re)
                .collect()
        };
        (0..count).map(trace).collect()
    }

    /// k₀ and k₁. The ground is kept a little slower than air, since the direct field divides by
    /// their difference.
    fn wavenumbers(&self, frequency: f64) -> [f64; 2] {
        let in_ground = self.velocity.min(0.99 * LIGHT_SPEED);
        [LIGHT_SPEED, in_ground].map(|velocity| TAU * frequency / velocity)
    }

    fn least_size(&self) -> f64 {
        LEAST_SIZE * self.velocity / self.frequency
    }
}

/// The wavenumbers from 0 to `greatest` at which an integral is sampled, each with the width that
/// it stands for. They are close enough for waves that travel `distance` metres.
fn midpoints(greatest: f64, distance: f64) -> impl Iterator<Item = (f64, f64)> {
    let count = 150 + (2.0 * greatest * distance) as usize;
    let width = greatest / count as f64;
    (0..count).map(move |n| ((n as f64 + 0.5) * width, width))
}

/// The vertical part of a wavenumber. It is imaginary for a wave that decays.
fn vertical(whole: f64, horizontal: f64) -> Complex64 {
    Complex64::from(whole * whole - horizontal * horizontal).sqrt()
}

/// The Hankel function of the first kind.
fn hankel(order: i32, x: f64) -> Complex64 {
    Complex64::new(libm::jn(order, x), libm::yn(order, x))
}

/// How a metal cylinder sends a wave back: -Σ (-1)ⁿ Jₙ(kr) / Hₙ(kr), over all whole n. The terms
/// vanish soon after n passes kr.
fn backscatter(kr: f64) -> Complex64 {
    let term = |order: i32| {
        let wave = hankel(order, kr);
        let sign = if order % 2 == 0 { -1.0 } else { 1.0 };
        sign * wave.re / wave
    };
    let orders = 1..=(kr + 4.0 * kr.cbrt()) as i32 + 2;
    term(0) + 2.0 * orders.map(term).sum::<Complex64>()
}

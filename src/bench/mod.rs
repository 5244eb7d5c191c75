//! Benchmarks and self-checks. Each checks its results before it reports a time.

pub(crate) mod fdtd;
mod report;
pub(crate) mod verify;

pub(crate) use report::Report;

use rand::{Rng, SeedableRng};

use crate::engine::Layout;
use crate::grid::Field;
use crate::real::{Precision, Real, Values};
use crate::simulation::SavedState;
use crate::units::{EPSILON_0, MU_0};

/// Noise in every field, with H scaled to carry as much energy as E. Poles and absorber are at rest.
fn random_state(layout: &Layout, seed: u64) -> SavedState {
    fn fill<T: Real>(layout: &Layout, seed: u64) -> Values {
        let (mut random, mut values) = (rand_pcg::Pcg32::seed_from_u64(seed), vec![T::zero(); layout.len()]);
        for j in 0..layout.cells[1] {
            for field in Field::ALL {
                let size = if layout.physics.mode.is_electric(field) { 1.0 } else { (EPSILON_0 / MU_0).sqrt() };
                values[layout.index(field, [0, j])..][..layout.cells[0]]
                    .fill_with(|| T::nearest(size * (f64::from(random.random::<f32>()) - 0.5)));
            }
        }
        T::into_values(values)
    }
    SavedState {
        step: 0,
        values: if layout.precision == Precision::Single {
            fill::<f32>(layout, seed)
        } else {
            fill::<f64>(layout, seed)
        },
    }
}

/// ‖values - reference‖ / ‖reference‖; not a number if the reference is all zeros.
fn relative_error(values: &Values, reference: &Values) -> f64 {
    let (difference, size) = values
        .iter()
        .zip(reference.iter())
        .fold((0.0, 0.0), |(difference, size), (a, b)| (difference + (a - b) * (a - b), size + b * b));
    (difference / size).sqrt()
}

/// How far two devices may differ after some hundreds of steps.
fn rounding_limit(precision: Precision) -> f64 {
    if precision == Precision::Single { 1e-5 } else { 1e-13 }
}

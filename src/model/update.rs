//! The coefficients of the FDTD update, worked out from an element's response and the time step.
//! kernels/cell.cuh gives the equations in which they are used.

use num_complex::Complex64;

use super::physics::Physics;
use super::response::Response;
use crate::base::units::{EPSILON_0, MU_0};
use crate::grid::{Field, Grid, Mode};
use crate::scene::PoleTerm;

/// The two coefficients of the update `x ← keep x + gain drive`, where x is a field or a pole's
/// state.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Zeroable)]
pub(crate) struct Update<T> {
    pub keep: T,
    pub gain: T,
}

/// The updates of one medium: one for each field, and then one for each pole plane.
pub(super) fn medium_updates(
    grid: &Grid,
    time_step: f64,
    physics: Physics,
    responses: [&Response; 3],
) -> Vec<Update<f64>> {
    let by_curl = Field::ALL.map(|field| {
        let is_electric = grid.mode.is_electric(field);
        let vacuum = if is_electric { EPSILON_0 } else { MU_0 };
        field_update(responses[field as usize], vacuum, time_step)
    });

    let mut updates = Vec::with_capacity(physics.planes());
    for (field, update) in Field::ALL.into_iter().zip(by_curl) {
        updates.push(Update {
            keep: update.keep,
            gain: update.gain * curl_factor(grid, field),
        });
    }
    for &field in grid.mode.electric_fields() {
        let end = updates.len() + physics.pole_planes_per_field();
        for &pole in &responses[field as usize].poles {
            let Update { keep, gain } = pole_update(pole, by_curl[field as usize].gain, time_step);
            updates.push(Update {
                keep: keep.re,
                gain: gain.re,
            });
            if physics.has_complex_poles() {
                updates.push(Update {
                    keep: keep.im,
                    gain: gain.im,
                });
            }
        }
        // An element with fewer poles than the most keeps its other planes at zero.
        updates.resize(end, Update::default());
    }
    updates
}

/// The gain of each H field in free space. It is zero for the E fields.
pub(super) fn free_space_gains(grid: &Grid, time_step: f64) -> [f64; 3] {
    let gain = field_update(&Response::FREE_SPACE, MU_0, time_step).gain;
    Field::ALL.map(|field| {
        if grid.mode.is_electric(field) {
            0.0
        } else {
            gain * curl_factor(grid, field)
        }
    })
}

/// The factor that turns the kernels' `drive` into the curl, with the sign that it has in the
/// field's equation. The drive is made of the differences du and dv between neighbouring elements:
/// it is dv for U, du for V, and `aspect du - dv` for W.
pub(super) fn curl_factor(grid: &Grid, field: Field) -> f64 {
    let sign = match grid.mode {
        Mode::Tm => grid.handedness(),
        Mode::Te => -grid.handedness(),
    };
    match field {
        Field::W => sign / grid.spacing[1],
        Field::U => -sign / grid.spacing[1],
        Field::V => sign / grid.spacing[0],
    }
}

/// The update of a field that is driven by the curl itself. Its coefficients are the textbooks' Ca
/// and Cb if `vacuum` is ε0, and Da and Db if it is μ0.
#[inline]
pub(super) fn field_update(response: &Response, vacuum: f64, time_step: f64) -> Update<f64> {
    if response.loss.is_infinite() {
        return Update::default();
    }
    // What the poles do within the step itself acts as more permittivity.
    let pole_integral: f64 = response
        .poles
        .iter()
        .map(|pole| negated_integral(pole, pole.rate * time_step / 2.0).re)
        .sum();
    let inertia = vacuum * (response.relative - pole_integral) / time_step;
    let half_loss = response.loss / 2.0;
    Update {
        keep: (inertia - half_loss) / (inertia + half_loss),
        gain: 1.0 / (inertia + half_loss),
    }
}

/// The update of a pole's state, for an element whose Cb is `field_gain`.
///
/// The pole's current P follows `P ← exp(q dt) P + z (E before - E after)`. The kernels hold
/// `Q = Cb ε0 exp(q dt / 2) P` in its place, which they can subtract from E as it is.
pub(super) fn pole_update(pole: PoleTerm, field_gain: f64, time_step: f64) -> Update<Complex64> {
    let exponent = pole.rate * time_step;
    let z = negated_integral(&pole, exponent) / time_step;
    Update {
        keep: exponent.exp(),
        gain: field_gain * EPSILON_0 * (exponent / 2.0).exp() * z,
    }
}

/// Minus the integral of W exp(q t) from t = 0 until q t is `exponent`.
fn negated_integral(pole: &PoleTerm, exponent: Complex64) -> Complex64 {
    -(pole.weight / pole.rate) * exp_m1(exponent)
}

/// Computes exp(z) - 1 in a way that stays accurate for small z.
fn exp_m1(z: Complex64) -> Complex64 {
    Complex64::new(
        z.re.exp_m1() * z.im.cos() - 2.0 * (z.im / 2.0).sin().powi(2),
        z.re.exp() * z.im.sin(),
    )
}

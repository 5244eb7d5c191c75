//! Which terms of Maxwell's equations a model needs.

use crate::grid::{Field, Mode};
use crate::scene::Ground;

/// What an engine must be able to do for a model. Each field is a compile-time switch of the CUDA
/// kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Physics {
    pub mode: Mode,
    /// Whether any H element differs from free space.
    pub magnetic: bool,
    /// The most poles that any E element has.
    pub poles: usize,
    /// The real numbers that hold one pole's state: 1, or 2 if any pole is complex.
    pub pole_parts: usize,
}

impl Physics {
    /// The physics of ground that has only a permittivity and a conductivity.
    pub fn dielectric(mode: Mode) -> Self {
        Self {
            mode,
            magnetic: false,
            poles: 0,
            pole_parts: 1,
        }
    }

    /// The physics of ground that is given as arrays.
    pub fn of_ground(ground: &Ground, mode: Mode) -> Self {
        Self {
            poles: ground.relaxation_times().len(),
            ..Self::dielectric(mode)
        }
    }

    /// The arrays that hold the poles' state for one E field.
    pub fn pole_planes_per_field(&self) -> usize {
        self.poles * self.pole_parts
    }

    /// The arrays that hold the poles' state for all the E fields.
    pub fn pole_planes(&self) -> usize {
        self.mode.electric_fields().len() * self.pole_planes_per_field()
    }

    /// The arrays that have a value for every cell: the three fields, and then the pole planes.
    pub fn planes(&self) -> usize {
        Field::ALL.len() + self.pole_planes()
    }

    /// The planes whose coefficients can differ from cell to cell. Those of H cannot, unless a
    /// material is magnetic.
    pub fn varying_planes(self) -> impl Iterator<Item = usize> {
        (0..self.planes()).filter(move |&plane| match Field::ALL.get(plane) {
            Some(&field) => self.magnetic || self.mode.is_electric(field),
            None => true,
        })
    }

    /// Whether each pole takes two planes, for its real and its imaginary part.
    pub fn has_complex_poles(&self) -> bool {
        self.pole_parts == 2
    }
}

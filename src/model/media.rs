//! The update coefficients of every cell, as a table of the distinct kinds of cell and a map of
//! indices into it.

use num_complex::Complex64;

use super::blend::Blend;
use super::physics::Physics;
use super::pole_stability::alternating_gain;
use super::response_table::ResponseTable;
use super::run_map::RunMap;
use super::update::{Update, curl_factor, free_space_gains, medium_updates};
use crate::base::precision::Real;
use crate::grid::{Field, Grid};
use crate::scene::{Material, Scene, SourceKind};

/// The update coefficients of every cell, in double precision.
///
/// A medium is one distinct set of a cell's coefficients. There are more media than materials,
/// because the elements on a boundary average several materials. Medium 0 lies off the grid, and
/// holds every field at zero.
#[derive(Debug)]
pub(crate) struct Media {
    pub physics: Physics,
    /// For each medium, one update for each of the [`Physics::varying_planes`].
    updates: Vec<Update<f64>>,
    /// For each plane, its place among a medium's updates. It is `None` if the plane does not vary.
    places: Vec<Option<usize>>,
    /// The updates that each medium has.
    stride: usize,
    constants: Constants<f64>,
    /// The medium of each cell.
    pub map: RunMap,
}

/// The coefficients that are the same in every cell. It matches `Constants` in kernels/cell.cuh.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Constants<T> {
    /// A cell's height divided by its width, Δv / Δu.
    pub aspect: T,
    /// The gain of each H field in free space, which is used if no material is magnetic. It is zero
    /// for the E fields.
    pub free_space_gain: [T; 3],
}

impl Media {
    /// The media of a painted scene. `map` holds each cell's index into `blends`.
    pub(super) fn new(
        scene: &Scene,
        palette: &[Material],
        blends: &[[Blend; 3]],
        mut map: RunMap,
    ) -> Self {
        let grid = scene.grid();
        let time_step = scene.time_step();
        let mut table = ResponseTable::new(grid.mode, palette, scene.smoothing.magnetic);
        let media: Vec<u32> = blends.iter().map(|&cell| table.medium_of(cell)).collect();
        map.renumber(&media);
        add_source_resistances(scene, &mut table, &mut map);

        let physics = table.physics();
        let mut updates = Vec::new();
        for responses in table.media() {
            let by_plane = medium_updates(&grid, time_step, physics, responses);
            updates.extend(physics.varying_planes().map(|plane| by_plane[plane]));
        }
        Self::of_updates(&grid, time_step, physics, updates, map)
    }

    /// The media that have these updates, one medium after another, for the planes that vary.
    pub(super) fn of_updates(
        grid: &Grid,
        time_step: f64,
        physics: Physics,
        updates: Vec<Update<f64>>,
        map: RunMap,
    ) -> Self {
        let place = |plane| physics.varying_planes().position(|other| other == plane);
        Self {
            physics,
            updates,
            places: (0..physics.planes()).map(place).collect(),
            stride: physics.varying_planes().count(),
            constants: Constants {
                aspect: grid.spacing[1] / grid.spacing[0],
                free_space_gain: free_space_gains(grid, time_step),
            },
            map,
        }
    }

    /// The number of media.
    pub fn count(&self) -> usize {
        self.updates.len() / self.stride
    }

    /// One medium's update for each plane.
    pub fn medium<T: Real>(&self, id: usize) -> impl Iterator<Item = Update<T>> + '_ {
        (0..self.physics.planes()).map(move |plane| self.update(id, plane))
    }

    /// One medium's update for one plane, in an engine's precision. A field's gain is rounded
    /// towards zero, because at the Courant limit a gain that was rounded up would be unstable.
    #[inline]
    pub fn update<T: Real>(&self, id: usize, plane: usize) -> Update<T> {
        let Update { keep, gain } = self.exact_update(id, plane);
        Update {
            keep: T::nearest(keep),
            gain: if plane < Field::ALL.len() {
                T::towards_zero(gain)
            } else {
                T::nearest(gain)
            },
        }
    }

    /// The constants in an engine's precision. Like the gains, they are rounded towards zero.
    pub fn constants<T: Real>(&self) -> Constants<T> {
        Constants {
            aspect: T::towards_zero(self.constants.aspect),
            free_space_gain: self.constants.free_space_gain.map(T::towards_zero),
        }
    }

    /// The textbooks' Cb of an E element, or Db of an H element. It scales a source's current
    /// density.
    pub(super) fn source_gain(&self, grid: &Grid, element: [usize; 2], field: Field) -> f64 {
        let update = self.exact_update(self.map.get(element) as usize, field as usize);
        update.gain / curl_factor(grid, field)
    }

    /// For each medium, the [`alternating_gain`] of each field.
    pub(super) fn alternating_gains(&self) -> Vec<[f64; 3]> {
        let physics = self.physics;
        let pole = |parts: &[Update<f64>]| {
            let imaginary = parts.get(1).copied().unwrap_or_default();
            Update {
                keep: Complex64::new(parts[0].keep, imaginary.keep),
                gain: Complex64::new(parts[0].gain, imaginary.gain),
            }
        };
        let gains = |id: usize| {
            let planes = 0..physics.planes();
            let updates = Vec::from_iter(planes.map(|plane| self.exact_update(id, plane)));
            let (fields, poles) = updates.split_at(Field::ALL.len());
            let mut poles = poles.chunks(physics.pole_parts).map(pole);
            Field::ALL.map(|field| {
                let count = physics.poles * usize::from(physics.mode.is_electric(field));
                alternating_gain(fields[field as usize], poles.by_ref().take(count))
            })
        };
        (0..self.count()).map(gains).collect()
    }

    #[inline]
    fn exact_update(&self, id: usize, plane: usize) -> Update<f64> {
        match self.places[plane] {
            Some(place) => self.updates[id * self.stride + place],
            None if id == 0 => Update::default(),
            None => Update {
                keep: 1.0,
                gain: self.constants.free_space_gain[plane],
            },
        }
    }
}

/// Gives each voltage source its internal resistance R. That adds ℓ² / (R V) to the conductivity of
/// the source's element, where ℓ is the element's length and V the volume of a cell.
fn add_source_resistances(scene: &Scene, table: &mut ResponseTable, map: &mut RunMap) {
    let grid = scene.grid();
    let cell_sizes = grid.spacing_xyz();
    let volume: f64 = cell_sizes.iter().product();
    for source in &scene.sources {
        if source.kind != SourceKind::Voltage || source.is_hard() {
            continue;
        }
        let Some([i, j]) = grid.element(grid.snap(source.position)) else {
            continue;
        };
        let Some(field) = grid.field(source.component()) else {
            continue;
        };
        let length = cell_sizes[source.axis as usize];
        let conductivity = length.powi(2) / (source.resistance * volume);
        map.change(j, i..i + 1, |medium| {
            table.with_conductivity(medium, field, conductivity)
        });
    }
}

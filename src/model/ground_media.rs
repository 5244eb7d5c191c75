//! The media of ground that is given cell by cell.
//!
//! Each E element takes the mean of the cells that touch it, as it does in a smoothed scene. An
//! element that touches metal is therefore metal too.

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::media::Media;
use super::physics::Physics;
use super::response::Response;
use super::run_map::{Run, RunMap};
use super::update::{Update, curl_factor, field_update, medium_updates};
use crate::base::units::EPSILON_0;
use crate::grid::{Field, Grid};
use crate::scene::{CELLS_PER_TASK, Ground, Pole};

/// Ground with no more distinct media than this has them numbered, so that a GPU needs only one
/// byte for each cell. In any other ground each cell is a medium of its own.
const FEW_MEDIA: usize = 256;

/// The media of a ground on a grid of the same size.
pub(super) fn ground_media(ground: &Ground, grid: &Grid, time_step: f64) -> Media {
    let elements = Elements {
        ground,
        grid,
        time_step,
    };
    let physics = Physics::of_ground(ground, grid.mode);
    let few = (physics.poles == 0).then(|| elements.distinct_media());
    let (updates, map) = few
        .flatten()
        .unwrap_or_else(|| elements.medium_for_each_cell(physics));
    Media::of_updates(grid, time_step, physics, updates, map)
}

#[inline]
fn mean([a, b, c, d]: [f64; 4]) -> f64 {
    ((a + b) + (c + d)) / 4.0
}

/// The E elements of a ground.
struct Elements<'a> {
    ground: &'a Ground,
    grid: &'a Grid,
    time_step: f64,
}

/// The bits of the permittivity and the conductivity of each of a cell's E elements. Unlike floats,
/// they can be a key in a map.
type MediumKey = [[u64; 2]; 2];

impl Elements<'_> {
    /// The four cells whose mean a field's element in this column and row takes. An element on an
    /// edge touches only two, and counts each of them twice. It is `None` on the domain's wall.
    #[inline]
    fn cells(&self, field: Field, [i, j]: [usize; 2]) -> Option<[[usize; 2]; 4]> {
        let [back, down] = *self.grid.mode.touched(field).last().expect("it has cells");
        let west = i.checked_sub(back)?;
        let south = j.checked_sub(down)?;
        Some([[i, j], [west, j], [i, south], [west, south]])
    }

    /// The mean permittivity and conductivity of a field's element in this column and row.
    #[inline]
    fn mean(&self, field: Field, element: [usize; 2]) -> [f64; 2] {
        let Some(cells) = self.cells(field, element) else {
            return [Response::WALL.relative, Response::WALL.loss];
        };
        [
            mean(cells.map(|cell| self.ground.permittivity(cell))),
            mean(cells.map(|cell| self.ground.conductivity(cell))),
        ]
    }

    /// The updates of a cell in ground that has poles, for the planes that vary.
    fn dispersive_updates(&self, physics: Physics, element: [usize; 2]) -> Vec<Update<f64>> {
        let response = |field| {
            let cells = self.cells(field, element);
            let Some(cells) = cells.filter(|_| physics.mode.is_electric(field)) else {
                return Response::WALL;
            };
            let pole = |(pole, relaxation_time)| {
                let strength = mean(cells.map(|cell| self.ground.pole_strength(pole, cell)));
                Pole::Debye {
                    strength,
                    relaxation_time,
                }
                .exponential()
            };
            let [relative, loss] = self.mean(field, element);
            Response {
                relative,
                loss,
                poles: self
                    .ground
                    .relaxation_times()
                    .enumerate()
                    .map(pole)
                    .collect(),
            }
        };
        // The planes of H do not vary, so its responses are not used.
        let responses = Field::ALL.map(response);
        let by_plane = medium_updates(self.grid, self.time_step, physics, responses.each_ref());
        physics
            .varying_planes()
            .map(|plane| by_plane[plane])
            .collect()
    }

    /// The update of a field's element that has this permittivity and conductivity.
    #[inline]
    fn update(&self, field: Field, [relative, loss]: [f64; 2]) -> Update<f64> {
        let response = Response {
            relative,
            loss,
            poles: Vec::new(),
        };
        let Update { keep, gain } = field_update(&response, EPSILON_0, self.time_step);
        Update {
            keep,
            gain: gain * curl_factor(self.grid, field),
        }
    }

    /// The updates of the distinct media and the map of them, unless there are more than
    /// [`FEW_MEDIA`].
    fn distinct_media(&self) -> Option<(Vec<Update<f64>>, RunMap)> {
        let fields = self.grid.mode.electric_fields();
        let [columns, rows] = self.grid.cells;
        let mut keys: IndexSet<MediumKey, FxBuildHasher> = IndexSet::default();
        let mut map = RunMap::default();
        for j in 0..rows {
            let mut runs: Vec<Run> = Vec::new();
            let mut last_key = None;
            for i in 0..columns {
                let mut key = MediumKey::default();
                for (bits, &field) in key.iter_mut().zip(fields) {
                    *bits = self.mean(field, [i, j]).map(f64::to_bits);
                }
                let end = i as u32 + 1;
                match runs.last_mut() {
                    Some(run) if last_key == Some(key) => run.end = end,
                    _ => {
                        // Medium 0 lies off the grid, so the others count from 1.
                        let value = keys.insert_full(key).0 as u32 + 1;
                        runs.push(Run { end, value });
                    }
                }
                last_key = Some(key);
            }
            if keys.len() >= FEW_MEDIA {
                return None;
            }
            map.rows.push(runs);
        }
        let mut updates = vec![Update::default(); fields.len()];
        for key in keys {
            for (bits, &field) in key.iter().zip(fields) {
                updates.push(self.update(field, bits.map(f64::from_bits)));
            }
        }
        Some((updates, map))
    }

    /// The updates and the map in which each cell is a medium of its own.
    fn medium_for_each_cell(&self, physics: Physics) -> (Vec<Update<f64>>, RunMap) {
        let fields = self.grid.mode.electric_fields();
        let [columns, rows] = self.grid.cells;
        let stride = physics.varying_planes().count();
        let mut updates = bytemuck::zeroed_vec((1 + columns * rows) * stride);
        let fill_row = |(j, row): (usize, &mut [Update<f64>])| {
            for (i, cell) in row.chunks_mut(stride).enumerate() {
                if physics.poles > 0 {
                    cell.copy_from_slice(&self.dispersive_updates(physics, [i, j]));
                    continue;
                }
                for (update, &field) in cell.iter_mut().zip(fields) {
                    *update = self.update(field, self.mean(field, [i, j]));
                }
            }
            let run = |i: usize| Run {
                end: i as u32 + 1,
                value: (1 + j * columns + i) as u32,
            };
            (0..columns).map(run).collect()
        };
        // The first updates are those of medium 0, and stay zero.
        let rows = updates[stride..]
            .par_chunks_mut(columns * stride)
            .enumerate()
            .with_min_len(CELLS_PER_TASK.div_ceil(columns))
            .map(fill_row)
            .collect();
        (updates, RunMap { rows })
    }
}

//! The smoothing of updates, and the total variation of the ground. Both work on one value for each
//! cell, row by row from the bottom.

use rayon::prelude::*;

use crate::grid::Grid;
use crate::scene::CELLS_PER_TASK;

/// A Gaussian is cut off at this many standard deviations.
const REACH: f64 = 2.5;
/// The total variation is rounded off below a slope of this much in a wavelength, so that it has a
/// gradient everywhere.
const LEAST_SLOPE: f64 = 0.05;

/// Smooths by a Gaussian whose standard deviation is `length` metres. Beyond the edges it takes
/// zeros, so it is its own transpose.
pub(super) fn smooth(values: &[f64], grid: &Grid, length: f64) -> Vec<f64> {
    let [columns, rows] = grid.cells;
    let [across, up] = grid.spacing.map(|size| gaussian(length / size));
    let mut smoothed = vec![0.0; values.len()];
    let smooth_row = |(j, row): (usize, &mut [f64])| {
        // The row has room at both ends, which stays zero.
        let margin = across.len() / 2;
        let mut padded = vec![0.0; columns + 2 * margin];
        for (offset, weight) in up.iter().enumerate() {
            let Some(other) = (j + offset).checked_sub(up.len() / 2).filter(|&j| j < rows) else {
                continue;
            };
            add_scaled(
                &mut padded[margin..],
                &values[other * columns..][..columns],
                *weight,
            );
        }
        for (offset, weight) in across.iter().enumerate() {
            add_scaled(row, &padded[offset..], *weight);
        }
    };
    let all_rows = smoothed.par_chunks_mut(columns).enumerate();
    all_rows
        .with_min_len(CELLS_PER_TASK.div_ceil(4 * columns))
        .for_each(smooth_row);
    smoothed
}

fn add_scaled(sums: &mut [f64], values: &[f64], weight: f64) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

/// The weights of a Gaussian whose standard deviation is so many cells. Their sum is 1.
fn gaussian(deviation: f64) -> Vec<f64> {
    let reach = (REACH * deviation) as i64;
    if reach == 0 {
        return vec![1.0];
    }
    let weight = |offset: i64| (-0.5 * (offset as f64 / deviation).powi(2)).exp();
    let sum: f64 = (-reach..=reach).map(weight).sum();
    (-reach..=reach)
        .map(|offset| weight(offset) / sum)
        .collect()
}

/// The joint total variation of two maps, which follow one another in `values`, and its gradient.
///
/// It is the mean over the free cells of √(|∇a|² + |w ∇b|²), with slopes per wavelength and w as
/// `second_weight`. So a boundary in one map costs little where the other has one too. Only slopes
/// between two free cells count.
pub(super) fn total_variation(
    values: &[f64],
    second_weight: f64,
    is_free: &[bool],
    grid: &Grid,
    wavelength: f64,
) -> (f64, Vec<f64>) {
    let [columns, rows] = grid.cells;
    let per_wavelength = grid.spacing.map(|size| wavelength / size);
    let factors = [1.0, second_weight].map(|weight| per_wavelength.map(|cells| weight * cells));
    let share = 1.0 / is_free.iter().filter(|&&is_free| is_free).count() as f64;
    let mut gradient = vec![0.0; values.len()];
    let mut total = 0.0;
    for j in 0..rows {
        for i in (0..columns).filter(|i| is_free[j * columns + i]) {
            let own = j * columns + i;
            // A neighbour that is missing or fixed is replaced by the cell itself.
            let neighbour = |(exists, step): (bool, usize)| match exists && is_free[own + step] {
                true => own + step,
                false => own,
            };
            let next = [(i + 1 < columns, 1), (j + 1 < rows, columns)].map(neighbour);
            let terms = [[0, 0], [0, 1], [1, 0], [1, 1]].map(|[map, axis]| {
                let ends = [own, next[axis]].map(|cell| map * is_free.len() + cell);
                let factor = factors[map][axis];
                (ends, factor, factor * (values[ends[1]] - values[ends[0]]))
            });
            let squares: f64 = terms.iter().map(|(_, _, slope)| slope * slope).sum();
            let size = (squares + LEAST_SLOPE.powi(2)).sqrt();
            total += size - LEAST_SLOPE;
            let per_slope = share / size;
            for ([from, to], factor, slope) in terms {
                gradient[to] += per_slope * slope * factor;
                gradient[from] -= per_slope * slope * factor;
            }
        }
    }
    (total * share, gradient)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::noise::noise;
    use crate::grid::{Axis, Mode};

    const GRID: Grid = Grid {
        cells: [13, 9],
        spacing: [0.1, 0.05],
        thickness: 0.1,
        invariant: Axis::Z,
        mode: Mode::Tm,
    };

    fn random(seed: u32) -> Vec<f64> {
        let cells = 0..GRID.cell_count();
        cells.map(|cell| f64::from(noise(cell, seed))).collect()
    }

    fn dot(a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).map(|(a, b)| a * b).sum()
    }

    #[test]
    fn smoothing_is_its_own_transpose() {
        let [a, b] = [1, 2].map(random);
        let smoothed = smooth(&a, &GRID, 0.12);
        assert!(smoothed != a);
        assert!((dot(&smoothed, &b) - dot(&a, &smooth(&b, &GRID, 0.12))).abs() < 1e-12);
    }

    #[test]
    fn the_total_variation_has_the_gradient_that_it_gives() {
        let [values, direction] = [3, 5].map(|seed| [random(seed), random(seed + 1)].concat());
        let is_free = Vec::from_iter((0..GRID.cell_count()).map(|cell| cell % 7 != 0));
        let (_, gradient) = total_variation(&values, 0.3, &is_free, &GRID, 0.8);
        let at = |step: f64| {
            let mut moved = values.clone();
            add_scaled(&mut moved, &direction, step);
            total_variation(&moved, 0.3, &is_free, &GRID, 0.8).0
        };
        let difference = (at(1e-6) - at(-1e-6)) / 2e-6;
        assert!((difference / dot(&gradient, &direction) - 1.0).abs() < 1e-6);
    }
}

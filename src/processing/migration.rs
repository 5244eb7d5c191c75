//! Kirchhoff migration, which collapses each diffraction hyperbola onto its apex.
//!
//! The image at a point at depth z is a weighted sum of all traces along that point's hyperbola:
//!
//! m = Δx / √(λ z / 2) · Σ cos θ √(cos θ) · u(t)
//!
//! Here Δx is the trace spacing, λ is the wavelength, u is a trace after a half derivative in time,
//! and t is the travel time from its source to the point and on to its receiver. The obliquity
//! cos θ is taken as t₀ / t, where t₀ is the time at the apex. Its square root allows for the
//! spreading of a cylindrical wave.
//!
//! A trace adds nothing to a point whose echo would arrive after its end. So only the traces within
//! that reach are summed, and the work grows in proportion to the length of the line.

use std::ops::Range;

use num_complex::Complex64;
use rayon::prelude::*;

use super::bscan::Bscan;
use super::columns::{Column, HorizontalAxis, distance};
use super::filters::filter_by_fft;
use super::interpolation::value_at;
use crate::base::error::{Error, Result};
use crate::base::host_memory::ensure_fits_host;
use crate::base::units::LIGHT_SPEED;

/// The image is computed in this many rows for each period of the pulse, and interpolated between.
const ROWS_PER_PERIOD: f64 = 24.0;
/// A table of travel times has this many entries for each wavelength of horizontal distance.
const ENTRIES_PER_WAVELENGTH: f64 = 24.0;
/// On a long line the entries are spread out, so that a table has no more than about this many.
const MOST_ENTRIES: f64 = 4096.0;
/// An even line with more traces than this in a wavelength is summed lag by lag.
const DENSE_TRACES_PER_WAVELENGTH: f64 = 12.0;
/// A line is even if its antennas are within this many wavelengths of their regular places.
const EVEN_TOLERANCE: f64 = 1e-7;
/// Traces have a common offset if their offsets agree to this many wavelengths.
const OFFSET_TOLERANCE: f64 = 0.02;

/// Migrates a B-scan through its half-space. The result keeps the time axis, with the times that
/// source and receiver would give at zero offset. It has only the traces with the indices in
/// `kept`, since a picture of a long line needs no others.
pub(super) fn migrate(bscan: &mut Bscan, kept: &[usize]) -> Result<()> {
    ensure_common_offset_line(bscan)?;
    let samples_per_period = 1.0 / (bscan.frequency * bscan.time_step);
    // Summing along a curve half integrates the pulse. The half derivative √(-iω) undoes that.
    let half_derivative =
        |frequency: f64| Complex64::new(0.0, -frequency * samples_per_period).sqrt();
    filter_by_fft(&mut bscan.traces, half_derivative, |value| value.re);

    let samples_per_row = ((samples_per_period / ROWS_PER_PERIOD) as usize).max(1);
    let row_count = bscan.samples() / samples_per_row + 2;
    let transposed_rows = if is_dense(bscan) { bscan.samples() } else { 0 };
    // A row's list and the allocator's record of it take as much as a few more values.
    let values = (row_count + transposed_rows) * (bscan.traces.len() + 8);
    let bytes = (values * size_of::<f64>()) as f64;
    ensure_fits_host(bytes, "migrate it on a larger machine")?;

    let summation = Summation::new(bscan, kept);
    let rows: Vec<Vec<f64>> = (0..row_count)
        .into_par_iter()
        .map(|row| summation.row(row * samples_per_row))
        .collect();

    bscan.columns = kept.iter().map(|&index| bscan.columns[index]).collect();
    bscan.traces.truncate(kept.len());
    for (index, trace) in bscan.traces.iter_mut().enumerate() {
        let coarse_trace: Vec<f64> = rows.iter().map(|row| row[index]).collect();
        for (n, sample) in trace.iter_mut().enumerate() {
            *sample = value_at(&coarse_trace, n as f64 / samples_per_row as f64);
        }
    }
    Ok(())
}

/// Refuses traces that were not recorded by one pair of antennas moving together along the ground.
fn ensure_common_offset_line(bscan: &Bscan) -> Result<()> {
    let refuse = |why: &str| {
        let message = format!("migration needs a common-offset line along the ground{why}");
        Err(Error::Request(message))
    };
    if bscan.horizontal_axis == HorizontalAxis::TraceNumber || bscan.columns.len() < 2 {
        return refuse(" of two or more traces; if the file has no positions, give its spacing");
    }
    if bscan.horizontal_axis == HorizontalAxis::Height {
        return refuse(", but this is a borehole survey, such as a cross-hole gather");
    }
    let [first, last] = bscan.end_columns();
    let is_near = |gap: f64| gap.abs() <= OFFSET_TOLERANCE * bscan.wavelength();
    let rise = |column: &Column| column.receiver[1] - column.source[1];
    if rise(first).abs() > bscan.wavelength()
        && bscan
            .columns
            .iter()
            .all(|column| is_near(rise(column) - rise(first)))
    {
        return refuse(", but this is a transmission survey, with one antenna far above the other");
    }
    let keeps_offset = |column: &Column| {
        is_near(column.offset() - first.offset()) && is_near(rise(column) - rise(first))
    };
    if bscan.columns.iter().all(keeps_offset) {
        return Ok(());
    }
    let midpoint = |column: &Column| (column.source[0] + column.receiver[0]) / 2.0;
    let kind = if is_near(distance(first.source, last.source)) {
        "a common-shot (WARR) gather"
    } else if is_near(distance(first.receiver, last.receiver)) {
        "a common-receiver (WARR) gather"
    } else if is_near(midpoint(last) - midpoint(first)) {
        "a common-midpoint (CMP) gather"
    } else {
        "a gather"
    };
    refuse(&format!(
        ", but this is {kind}, whose offset changes from trace to trace; leave migration out, or \
         give the source and the receiver the same step"
    ))
}

/// Whether the traces are evenly spaced, and so closely that each point has many within reach.
fn is_dense(bscan: &Bscan) -> bool {
    let spacing = bscan.trace_spacing();
    let first = &bscan.columns[0];
    let is_regular = |(index, column): (usize, &Column)| {
        let moves = [
            column.place - first.place,
            column.source[0] - first.source[0],
            column.receiver[0] - first.receiver[0],
        ];
        let misses = moves.map(|moved| (moved - index as f64 * spacing).abs());
        misses
            .iter()
            .all(|&miss| miss < EVEN_TOLERANCE * bscan.wavelength())
    };
    spacing.abs() * DENSE_TRACES_PER_WAVELENGTH < bscan.wavelength()
        && bscan.columns.iter().enumerate().all(is_regular)
}

/// The diffraction summation over one B-scan. Antennas are taken to stay at the heights that they
/// have in the first trace, so that one table of travel times serves a whole row of the image.
struct Summation<'a> {
    bscan: &'a Bscan,
    /// The indices of the traces at which the image is wanted.
    points: Vec<usize>,
    /// The horizontal distance between the entries of a table of travel times, in metres.
    table_spacing: f64,
    /// The entries of a table. They reach as far as an echo can come from, or along the whole line.
    table_length: usize,
    /// The greatest horizontal distance from a trace's place to one of its antennas, in metres.
    antenna_distance: f64,
    /// The time from time zero to the end of the traces, in seconds.
    longest_time: f64,
    /// Whether the places only rise or only fall, so that neighbours on the line are neighbours.
    is_ordered: bool,
    /// The values by sample and then by trace, if the line is dense and all of it is wanted.
    by_sample: Option<Vec<Vec<f64>>>,
}

/// The diffraction hyperbola of the points at one depth.
struct Curve {
    /// The travel time at its apex, in seconds.
    apex_time: f64,
    /// The tables of travel times for the two antennas.
    from_source: Vec<f64>,
    to_receiver: Vec<f64>,
    /// No trace that is farther than this from a point holds its echo, in metres.
    reach: f64,
}

/// What one trace adds to one point of the image.
struct Term {
    /// The fractional index of the sample.
    index: f64,
    weight: f64,
}

impl<'a> Summation<'a> {
    fn new(bscan: &'a Bscan, points: &[usize]) -> Self {
        let ends = bscan.end_columns();
        let mut farthest: f64 = 0.0;
        for column in ends {
            for antenna in [column.source, column.receiver] {
                for end in ends {
                    farthest = farthest.max((antenna[0] - end.place).abs());
                }
            }
        }
        let table_spacing =
            (bscan.wavelength() / ENTRIES_PER_WAVELENGTH).max(farthest / MOST_ENTRIES);
        let antenna_distance = bscan
            .columns
            .iter()
            .flat_map(|column| [column.source, column.receiver].map(|at| at[0] - column.place))
            .fold(0.0, |greatest, across| across.abs().max(greatest));
        let longest_time = bscan.samples() as f64 * bscan.time_step + bscan.start - bscan.time_zero;
        let fastest = bscan.half_space.fastest().max(LIGHT_SPEED);
        let in_reach = fastest * longest_time / 2.0 + 2.0 * (antenna_distance + table_spacing);
        let places = || bscan.columns.iter().map(|column| column.place);
        let row_at = |sample: usize| bscan.traces.iter().map(|trace| trace[sample]).collect();
        Self {
            bscan,
            points: points.to_vec(),
            table_spacing,
            table_length: (farthest.min(in_reach) / table_spacing) as usize + 3,
            antenna_distance,
            longest_time,
            is_ordered: places().is_sorted() || places().rev().is_sorted(),
            by_sample: (points.len() == bscan.columns.len() && is_dense(bscan))
                .then(|| (0..bscan.samples()).into_par_iter().map(row_at).collect()),
        }
    }

    /// The migrated value of every wanted trace at one sample.
    fn row(&self, sample: usize) -> Vec<f64> {
        let bscan = self.bscan;
        let source_height = bscan.columns[0].source[1];
        let receiver_height = bscan.columns[0].receiver[1];
        let time_zero = bscan.time_zero - bscan.start;
        let apex_time = sample as f64 * bscan.time_step - time_zero;
        let surface_time =
            self.travel_time(source_height, 0.0, 0.0) + self.travel_time(receiver_height, 0.0, 0.0);
        let depth = bscan
            .half_space
            .depth_after((apex_time - surface_time) / 2.0);
        if depth <= 0.0 {
            return vec![0.0; self.points.len()];
        }

        let from_source = self.travel_times(source_height, depth);
        let to_receiver = self.travel_times(receiver_height, depth);
        let curve = Curve {
            apex_time,
            reach: self.reach(&from_source, &to_receiver),
            from_source,
            to_receiver,
        };
        let sums = match &self.by_sample {
            Some(by_sample) => self.sums_by_lag(&curve, by_sample),
            None => self.sums_by_point(&curve),
        };
        // The depth is at least a quarter of a wavelength here, to keep the weight finite.
        let wavelength = bscan.wavelength();
        let weight =
            bscan.trace_spacing().abs() / (wavelength * depth.max(wavelength / 4.0) / 2.0).sqrt();
        sums.into_iter().map(|sum| weight * sum).collect()
    }

    /// The distance from a point beyond which the way to either antenna takes half of a trace.
    fn reach(&self, from_source: &[f64], to_receiver: &[f64]) -> f64 {
        let is_in_time = |(down, up): (&f64, &f64)| 2.0 * down.min(*up) < self.longest_time;
        let last = from_source.iter().zip(to_receiver).rposition(is_in_time);
        (last.unwrap_or(0) + 1) as f64 * self.table_spacing + self.antenna_distance
    }

    fn term(&self, curve: &Curve, place: f64, column: &Column) -> Term {
        let bscan = self.bscan;
        let time = self.look_up(&curve.from_source, column.source[0] - place)
            + self.look_up(&curve.to_receiver, column.receiver[0] - place);
        let cosine = curve.apex_time / time;
        Term {
            index: (time + (bscan.time_zero - bscan.start)) / bscan.time_step,
            weight: cosine * cosine.sqrt(),
        }
    }

    /// The sum along the curve for each point of a row, with every term worked out on its own.
    fn sums_by_point(&self, curve: &Curve) -> Vec<f64> {
        let Bscan {
            columns, traces, ..
        } = self.bscan;
        let sum_at = |point: usize| {
            let place = columns[point].place;
            let mut sum = 0.0;
            for trace in self.neighbours(point, curve.reach) {
                if (columns[trace].place - place).abs() <= curve.reach {
                    let term = self.term(curve, place, &columns[trace]);
                    sum += term.weight * value_at(&traces[trace], term.index);
                }
            }
            sum
        };
        self.points.iter().copied().map(sum_at).collect()
    }

    /// A range of traces that includes all within `reach` metres of the trace `point`.
    fn neighbours(&self, point: usize, reach: f64) -> Range<usize> {
        let columns = &self.bscan.columns;
        if !self.is_ordered {
            return 0..columns.len();
        }
        let is_near = |column: &Column| (column.place - columns[point].place).abs() <= reach;
        let start = columns[..point].partition_point(|column| !is_near(column));
        start..point + columns[point..].partition_point(is_near)
    }

    /// The same sums for an even line. There a term depends only on the lag, which is the number of
    /// traces from the point to the trace. So it is worked out once, and applied to the whole row.
    fn sums_by_lag(&self, curve: &Curve, by_sample: &[Vec<f64>]) -> Vec<f64> {
        let columns = &self.bscan.columns;
        let most_lag = self.neighbours(0, curve.reach).end - 1;
        let traces_before = (1..=most_lag).rev().map(|lag| [lag, 0]);
        let traces_after = (0..=most_lag).map(|lag| [0, lag]);
        let mut sums = vec![0.0; columns.len()];
        for [first_point, first_trace] in traces_before.chain(traces_after) {
            let term = self.term(curve, columns[first_point].place, &columns[first_trace]);
            let Some([earlier, later, ..]) = by_sample.get(term.index as usize..) else {
                continue;
            };
            let later_weight = term.weight * term.index.fract();
            let earlier_weight = term.weight - later_weight;
            let samples = earlier[first_trace..].iter().zip(&later[first_trace..]);
            for (sum, (earlier, later)) in sums[first_point..].iter_mut().zip(samples) {
                *sum += earlier_weight * earlier + later_weight * later;
            }
        }
        sums
    }

    /// The time from an antenna at `height` to a point `across` metres to its side and `depth`
    /// metres below the surface.
    fn travel_time(&self, height: f64, across: f64, depth: f64) -> f64 {
        let half_space = &self.bscan.half_space;
        let point = [across, half_space.surface - depth];
        half_space.one_way([0.0, height], point, self.bscan.frequency)
    }

    /// The table of [`Self::travel_time`] against horizontal distance.
    fn travel_times(&self, height: f64, depth: f64) -> Vec<f64> {
        (0..self.table_length)
            .map(|entry| self.travel_time(height, entry as f64 * self.table_spacing, depth))
            .collect()
    }

    fn look_up(&self, table: &[f64], across: f64) -> f64 {
        value_at(table, across.abs() / self.table_spacing)
    }
}

#[cfg(test)]
mod tests {
    use super::super::half_space::HalfSpace;
    use super::super::steps::Pipeline;
    use super::*;
    use crate::base::noise::noise;
    use crate::grid::Component;

    /// Noise along a line whose antennas are `height` metres up. The wavelength is 0.1 m.
    fn line(traces: usize, spacing: f64, height: f64) -> Bscan {
        let column = |shot: usize| {
            let place = shot as f64 * spacing;
            Column {
                source: [place - 0.03, height],
                receiver: [place + 0.03, height],
                place,
                index: shot,
                shot,
                receiver_index: 0,
            }
        };
        let trace = |shot: usize| (0..100).map(move |n| f64::from(noise(100 * shot + n, 1)));
        Bscan {
            title: String::new(),
            component: Component::Ez,
            unit: "",
            traces: (0..traces).map(|shot| trace(shot).collect()).collect(),
            columns: (0..traces).map(column).collect(),
            horizontal_axis: HorizontalAxis::Position,
            time_step: 6e-11,
            start: 0.0,
            time_zero: 1e-9,
            frequency: 1e9,
            half_space: HalfSpace::uniform(1e8, 0.0),
            line_span: [0.0; 2],
            has_scene: false,
            is_scattered: false,
            is_measured: false,
            history: Pipeline::default(),
        }
    }

    fn whole(bscan: &Bscan) -> Summation<'_> {
        Summation::new(bscan, &Vec::from_iter(0..bscan.columns.len()))
    }

    /// A summation in which every trace is within reach of every point.
    fn plain(bscan: &Bscan) -> Summation<'_> {
        Summation {
            table_length: 2000,
            longest_time: f64::INFINITY,
            by_sample: None,
            ..whole(bscan)
        }
    }

    #[test]
    fn migration_within_reach_equals_the_plain_sum() {
        for (spacing, tolerance) in [(0.02, 0.0), (-0.02, 0.0), (0.005, 1e-11), (-0.005, 1e-11)] {
            for height in [0.0, 0.02, 0.2] {
                let bscan = line(200, spacing, height);
                let quick = whole(&bscan);
                assert_eq!(quick.by_sample.is_some(), tolerance > 0.0);
                for sample in [20, 45, 70, 98, 101] {
                    let expected = plain(&bscan).row(sample);
                    for (found, expected) in quick.row(sample).iter().zip(expected) {
                        let error = (found - expected).abs();
                        assert!(error <= tolerance, "{spacing} {height} {sample}: {error}");
                    }
                }
            }
        }
    }

    #[test]
    fn migration_sums_no_more_traces_for_a_point_on_a_longer_line() {
        let summed = |traces: usize| {
            let bscan = line(traces, 0.02, 0.0);
            let summation = whole(&bscan);
            let times = summation.travel_times(0.0, 0.1);
            let reach = summation.reach(&times, &times);
            [times.len(), summation.neighbours(traces / 2, reach).len()]
        };
        assert_eq!(summed(80), summed(800));
        assert!(summed(800)[1] < 30);
    }
}

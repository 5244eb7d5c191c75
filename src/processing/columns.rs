//! Where each trace of a B-scan was recorded, and where it goes on the horizontal axis.

use crate::base::units::tidy;
use crate::scene::Point;
use crate::traces::TraceSet;

/// Two distances that differ by less than this many metres count as equal.
pub(super) const DISTANCE_TOLERANCE: f64 = 1e-9;

/// What the horizontal axis of a B-scan measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum HorizontalAxis {
    /// The position along a line on the ground, in metres.
    Position,
    /// The height in a borehole, in metres.
    Height,
    /// The trace's number, from 1. It is used if no antenna moves, if positions are unknown, or if
    /// the traces follow no one line, as those of a tomography do not.
    TraceNumber,
}

/// Where one trace of a B-scan was recorded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    /// The source's position, in metres.
    pub source: Point,
    /// The receiver's position, in metres.
    pub receiver: Point,
    /// The trace's coordinate on the horizontal axis. See [`HorizontalAxis`] for its unit.
    pub place: f64,
    /// The index of the trace in the whole line, from 0.
    pub index: usize,
    /// The index of the shot in the survey, from 0.
    pub shot: usize,
    /// The index of the receiver, from 0.
    pub receiver_index: usize,
}

impl Column {
    /// The column of one shot into one receiver, which [`place_columns`] has yet to place. If the
    /// set has no positions, shots are taken to be `spacing` metres apart, with zero offset.
    pub(super) fn new(trace_set: &TraceSet, shot: usize, receiver: usize, spacing: f64) -> Self {
        let position = match trace_set.receivers[receiver].positions.get(shot) {
            Some(&position) => position,
            None => [shot as f64 * spacing, 0.0],
        };
        Self {
            source: trace_set
                .source_positions
                .get(shot)
                .copied()
                .unwrap_or(position),
            receiver: position,
            place: 0.0,
            index: 0,
            shot,
            receiver_index: receiver,
        }
    }

    /// The horizontal distance from the source to the receiver, in metres, with its sign.
    pub fn offset(&self) -> f64 {
        self.receiver[0] - self.source[0]
    }
}

/// The lower and upper ends of the axis that some columns take, half a spacing beyond the outer
/// ones. A single column is a quarter of a `wavelength` wide.
pub(super) fn span_of(columns: &[Column], wavelength: f64) -> [f64; 2] {
    let first = columns[0].place;
    let last = columns[columns.len() - 1].place;
    let margin = if first == last {
        wavelength / 8.0
    } else {
        ((last - first) / (columns.len() - 1) as f64).abs() / 2.0
    };
    [first.min(last) - margin, first.max(last) + margin]
}

/// Sets each column's place, and tells what the places measure. If source and receiver move
/// together, a trace is placed at their midpoint. Otherwise it is placed at the antenna that moves.
pub(super) fn place_columns(columns: &mut [Column]) -> HorizontalAxis {
    let first = columns[0];
    let last = columns[columns.len() - 1];
    let source_travel = displacement(first.source, last.source);
    let receiver_travel = displacement(first.receiver, last.receiver);

    // The weight is 0 to place a trace at its source, and 1 to place it at its receiver.
    let (travel, weight) = if distance(receiver_travel, source_travel) < DISTANCE_TOLERANCE {
        (receiver_travel, 0.5)
    } else if receiver_travel == [0.0; 2] {
        (source_travel, 0.0)
    } else {
        (receiver_travel, 1.0)
    };

    let is_one_line = first.receiver_index == last.receiver_index
        || (first.shot == last.shot && are_receivers_evenly_spaced(columns));
    if !is_one_line || (travel == [0.0; 2] && columns.len() > 1) {
        for (index, column) in columns.iter_mut().enumerate() {
            column.place = (index + 1) as f64;
        }
        return HorizontalAxis::TraceNumber;
    }
    let is_borehole = travel[1].abs() > travel[0].abs();
    let axis = usize::from(is_borehole);
    for column in columns {
        let offset = column.receiver[axis] - column.source[axis];
        column.place = tidy(column.source[axis] + weight * offset);
    }
    if is_borehole {
        HorizontalAxis::Height
    } else {
        HorizontalAxis::Position
    }
}

fn are_receivers_evenly_spaced(columns: &[Column]) -> bool {
    let receivers: Vec<Point> = columns.iter().map(|column| column.receiver).collect();
    are_evenly_spaced(&receivers)
}

/// Whether two or more points follow each other along a straight line, at one distance.
pub(super) fn are_evenly_spaced(points: &[Point]) -> bool {
    /// The spacings must agree to this fraction.
    const TOLERANCE: f64 = 1e-6;
    let spacing = displacement(points[0], points[1]);
    let tolerance = TOLERANCE * distance(points[0], points[1]);
    points
        .windows(2)
        .all(|pair| distance(spacing, displacement(pair[0], pair[1])) < tolerance)
}

/// The vector from one point to another.
fn displacement(from: Point, to: Point) -> [f64; 2] {
    [to[0] - from[0], to[1] - from[1]]
}

pub(super) fn distance(from: Point, to: Point) -> f64 {
    let [across, up] = displacement(from, to);
    across.hypot(up)
}

//! A number for each cell, stored as runs. Layered ground takes a few runs a row, however large the grid.

use std::ops::Range;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    /// One past its last column.
    pub end: u32,
    pub value: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RunMap {
    pub rows: Vec<Vec<Run>>,
}

impl RunMap {
    pub fn compress(values: impl IntoIterator<Item = u32>) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for (value, end) in values.into_iter().zip(1..) {
            match runs.last_mut() {
                Some(last) if last.value == value => last.end = end,
                _ => runs.push(Run { end, value }),
            }
        }
        runs
    }

    fn run_at(&self, i: usize, j: usize) -> Option<&Run> {
        let row = self.rows.get(j)?;
        row.get(row.partition_point(|run| run.end as usize <= i))
    }

    /// Zero off the grid.
    pub fn get(&self, [i, j]: [usize; 2]) -> u32 {
        self.run_at(i, j).map_or(0, |run| run.value)
    }

    pub fn set(&mut self, [i, j]: [usize; 2], value: u32) {
        let row =
            self.runs(j).flat_map(|(columns, old)| columns.map(move |column| if column == i { value } else { old }));
        self.rows[j] = Self::compress(row);
    }

    pub fn runs(&self, j: usize) -> impl Iterator<Item = (Range<usize>, u32)> + '_ {
        self.rows[j]
            .iter()
            .scan(0, |start, run| Some((std::mem::replace(start, run.end as usize)..run.end as usize, run.value)))
    }

    /// The value of a rectangle, if it lies on the grid and has only one.
    pub fn uniform(&self, columns: Range<usize>, mut rows: Range<usize>) -> Option<u32> {
        let value = self.run_at(columns.start, rows.start)?.value;
        rows.all(|j| {
            self.run_at(columns.start, j).is_some_and(|run| run.value == value && run.end as usize >= columns.end)
        })
        .then_some(value)
    }
}

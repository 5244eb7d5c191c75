//! An inversion of a file's traces, which is written to a file and can be resumed after a kill.

use std::path::Path;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

use super::fingerprint::fingerprint;
use super::hdf5::{ensure_writable, save_inverted, source_count};
use super::journal::{EarlierTraces, InversionJournal};
use super::staged::refuse_to_overwrite;
use super::trace_file::TraceFile;
use crate::base::error::{Error, Result};
use crate::base::precision::Precision;
use crate::inversion::{Inversion, InversionOptions};
use crate::scene::Scene;
use crate::simulation::Context;

/// The least time between two checkpoints.
const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(500);

/// Refuses a result whose shots each have several sources, since only the first is read from it.
pub(crate) fn ensure_one_source(path: &Path) -> Result<()> {
    match source_count(path) {
        0 | 1 => Ok(()),
        count => Err(Error::Request(format!(
            "{} has {count} sources in each shot, but only shots of one source can be inverted",
            path.display()
        ))),
    }
}

impl Inversion {
    /// Prepares to invert some data, from the ground of a scene.
    ///
    /// The start gives the grid, the time window, the first guess of the wavelet and the antennas'
    /// direction. The data give the antennas' positions. The shots are shared among the devices.
    pub fn new(
        devices: &[Context],
        data: &TraceFile,
        start: &Scene,
        options: &InversionOptions,
    ) -> Result<Self> {
        ensure_one_source(&data.path)?;
        Self::of_traces(devices, &data.traces, start, options)
    }

    /// Writes the ground so far as an HDF5 result, with the wavelet, the predicted traces and the
    /// history. [`Scene::load`] reads that file as a scene.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        refuse_to_overwrite(&self.start().inputs, path.as_ref())?;
        save_inverted(path.as_ref(), self)
    }

    /// Runs to the end, keeps its work in a journal meanwhile, and writes the result at `output`.
    /// `report` is called before the first iteration and after each, and may stop the run with an
    /// error.
    pub(crate) fn run_to_file(
        &mut self,
        output: &Path,
        earlier: EarlierTraces,
        mut report: impl FnMut(&Self) -> Result<()>,
    ) -> Result<()> {
        refuse_to_overwrite(&self.start().inputs, output)?;
        ensure_writable(output)?;
        let (mut journal, resumed) = InversionJournal::open(output, self.fingerprint(), earlier)?;
        if let Some(checkpoint) = resumed {
            self.restore(checkpoint)?;
        }
        report(self)?;
        let mut last_kept = Instant::now();
        while !self.is_finished() {
            let outcome = self.step().and_then(|()| report(self));
            let is_due = outcome.is_err() || last_kept.elapsed() > CHECKPOINT_INTERVAL;
            if is_due && !self.is_finished() && self.progress() > 0.0 {
                journal.append(self.checkpoint())?;
                last_kept = Instant::now();
            }
            if !self.is_finished() {
                outcome?;
            }
        }
        if let Err(error) = self.save(output) {
            // The first error is the one to report. If this fails too, an earlier checkpoint stays.
            let _ = journal.append(self.checkpoint());
            return Err(error);
        }
        journal.remove();
        Ok(())
    }

    /// A digest of everything that decides the result.
    fn fingerprint(&self) -> String {
        let mut digest = Sha256::new();
        digest.update(fingerprint(self.start(), Precision::Single));
        let options = self.options();
        let flags = [options.fit_wavelet, options.weigh_traces, options.fix_air];
        digest.update(flags.map(u8::from));
        let counts = [options.iterations, options.history, options.bands.len()];
        let weights = [
            options.conductivity_scale,
            options.total_variation,
            options.smoothing,
        ];
        // The origin and the processing are in the data already.
        let data = self.observed();
        let mut numbers = vec![
            &options.bands[..],
            &options.permittivity_bounds,
            &options.conductivity_bounds,
            &weights,
            data.source_positions.as_flattened(),
        ];
        let counts = counts.map(|count| count as f64);
        numbers.extend([&counts[..], std::slice::from_ref(&data.time_step)]);
        numbers.extend(
            data.receivers
                .iter()
                .map(|one| one.positions.as_flattened()),
        );
        numbers.extend(data.outputs().map(Vec::as_slice));
        for number in numbers.into_iter().flatten() {
            digest.update(number.to_le_bytes());
        }
        format!("{:x}", digest.finalize())
    }
}

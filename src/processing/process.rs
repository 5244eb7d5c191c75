//! Turns a dataset into the processed B-scan that some settings ask for, alone or with another run.

use super::apply::{apply_all, migrate_some};
use super::bscan::Bscan;
use super::dataset::{Dataset, Line};
use super::processed::{Processed, Progress};
use super::settings::ProcessingSettings;
use super::steps::{Filter, Pipeline};
use crate::base::error::Result;

/// The most traces of a thinned B-scan. No screen or figure has more columns of pixels for them.
pub(crate) const PICTURE_TRACES: usize = 2048;

impl Dataset {
    /// The processed B-scan.
    pub fn process(&self, settings: &ProcessingSettings) -> Result<Bscan> {
        Ok(self.process_with_progress(settings, &mut |_| Ok(()))?.bscan)
    }

    /// The processed B-scan of a measured line, which gives up its raw traces as they are copied.
    /// So the line is in memory only once.
    pub fn into_processed(
        self,
        settings: &ProcessingSettings,
        progress: Progress,
    ) -> Result<Bscan> {
        let mut bscan = self.into_raw(settings)?;
        apply_all(&settings.pipeline, &mut bscan, progress)?;
        Ok(bscan)
    }

    /// The chosen traces as they were recorded, without any comparison.
    pub fn raw(&self, settings: &ProcessingSettings) -> Result<Bscan> {
        self.line(settings)?.chosen_bscan(settings)
    }

    /// The processed B-scan, with whatever the settings compare it with.
    pub fn process_with_progress(
        &self,
        settings: &ProcessingSettings,
        progress: Progress,
    ) -> Result<Processed> {
        if let Some(comparison) = settings.comparison {
            return self.compare(comparison, settings, progress);
        }
        let line = self.line(settings)?;
        let stride = line.stride(settings);
        let steps = &settings.pipeline.0;
        let migration = steps
            .iter()
            .position(|step| step.filter == Filter::Migration);
        if let Some(index) = migration.filter(|_| stride > 1) {
            let [before, after] =
                [&steps[..index], &steps[index + 1..]].map(|part| Pipeline(part.to_vec()));
            let mut bscan = line.migrate_in_parts(&before, stride, progress)?;
            apply_all(&after, &mut bscan, &mut |_| progress(1.0))?;
            return Ok(bscan.into());
        }
        let mut bscan = line.chosen_bscan(settings)?;
        apply_all(&settings.pipeline, &mut bscan, progress)?;
        Ok(bscan.into())
    }
}

impl Line<'_> {
    /// One trace in this many is kept.
    fn stride(&self, settings: &ProcessingSettings) -> usize {
        if settings.is_thinned {
            self.columns.len().div_ceil(PICTURE_TRACES)
        } else {
            1
        }
    }

    /// The raw B-scan of the section, thinned if the settings ask for that.
    pub(super) fn chosen_bscan(&self, settings: &ProcessingSettings) -> Result<Bscan> {
        let columns = self.columns.iter().step_by(self.stride(settings));
        self.raw_bscan(columns.copied().collect())
    }

    /// Applies the steps `before` migration, migrates, and keeps one trace in `stride`. Migration
    /// needs every trace. So the line is taken one part at a time, with the traces on each side
    /// that can hold the part's echoes.
    fn migrate_in_parts(
        &self,
        before: &Pipeline,
        stride: usize,
        progress: Progress,
    ) -> Result<Bscan> {
        let all = &self.columns;
        let mut part = self.raw_bscan(all[..2].to_vec())?;
        let reach = part.half_space.fastest() * part.duration() / 2.0;
        let margin = ((reach / part.trace_spacing().abs()).ceil() as usize).min(all.len());
        let part_len = PICTURE_TRACES.max(4 * margin).next_multiple_of(stride);
        let mut traces = Vec::new();
        let mut columns = Vec::new();
        for start in (0..all.len()).step_by(part_len) {
            progress(start as f32 / all.len() as f32)?;
            let end = all.len().min(start + part_len);
            let held = start.saturating_sub(margin)..all.len().min(end + margin);
            let kept = Vec::from_iter((start - held.start..end - held.start).step_by(stride));
            part = self.raw_bscan(all[held].to_vec())?;
            apply_all(before, &mut part, &mut |_| Ok(()))?;
            migrate_some(&mut part, &kept)?;
            traces.append(&mut part.traces);
            columns.append(&mut part.columns);
        }
        Ok(Bscan {
            traces,
            columns,
            ..part
        })
    }
}

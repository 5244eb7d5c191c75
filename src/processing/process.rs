//! Turns a dataset into the processed B-scan that some settings ask for, alone or with another run.

use super::apply::apply_all;
use super::bscan::Bscan;
use super::columns::Column;
use super::comparison::Agreement;
use super::dataset::{Dataset, Line};
use super::settings::ProcessingSettings;
use super::steps::{Filter, Pipeline};
use crate::base::error::Result;

/// The most traces of a thinned B-scan. No screen or figure has more columns of pixels for them.
pub(crate) const PICTURE_TRACES: usize = 2048;

/// Is told the fraction of the work that is done. If it returns an error, the work ends with it.
pub(super) type Progress<'a> = &'a mut dyn FnMut(f32) -> Result<()>;

/// A processed B-scan, and what a comparison adds to it.
pub(crate) struct Processed {
    pub bscan: Bscan,
    /// The other run, if it is to be shown too.
    pub other: Option<Bscan>,
    /// It is known if the other run was brought onto this one's axes.
    pub agreement: Option<Agreement>,
}

impl From<Bscan> for Processed {
    fn from(bscan: Bscan) -> Self {
        Self {
            bscan,
            other: None,
            agreement: None,
        }
    }
}

impl Dataset {
    /// The processed B-scan.
    pub fn process(&self, settings: &ProcessingSettings) -> Result<Bscan> {
        Ok(self.process_with_progress(settings, &mut |_| Ok(()))?.bscan)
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
        if stride > 1 && settings.pipeline.has(Filter::Migration) {
            return Ok(line
                .process_in_parts(&settings.pipeline, stride, progress)?
                .into());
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

    /// Migration needs every trace. So a long line is processed one part at a time, with the traces
    /// on each side that can hold the part's echoes, and is thinned afterwards.
    fn process_in_parts(
        &self,
        pipeline: &Pipeline,
        stride: usize,
        progress: Progress,
    ) -> Result<Bscan> {
        let columns = &self.columns;
        let first = self.raw_bscan(columns[..2].to_vec())?;
        let reach = first.half_space.fastest() * first.duration() / 2.0;
        let margin = ((reach / first.trace_spacing().abs()).ceil() as usize).min(columns.len());
        let part_len = PICTURE_TRACES.max(4 * margin).next_multiple_of(stride);
        let mut traces = Vec::new();
        let mut latest = first;
        for start in (0..columns.len()).step_by(part_len) {
            let end = columns.len().min(start + part_len);
            let held = start.saturating_sub(margin)..columns.len().min(end + margin);
            latest = self.raw_bscan(columns[held.clone()].to_vec())?;
            let mut report = |done: f32| {
                progress((start as f32 + done * (end - start) as f32) / columns.len() as f32)
            };
            apply_all(pipeline, &mut latest, &mut report)?;
            let all = std::mem::take(&mut latest.traces).into_iter();
            traces.extend(
                all.skip(start - held.start)
                    .take(end - start)
                    .step_by(stride),
            );
        }
        let columns: Vec<Column> = columns.iter().step_by(stride).copied().collect();
        Ok(Bscan {
            traces,
            columns,
            ..latest
        })
    }
}

//! Chooses the writer for an export's format.

use super::field::{self, FIGURE_BYTES};
use super::file_kind::FileKind;
use super::request::{Export, ExportSource};
use super::{diffusion, series};
use crate::base::error::{Error, Result};
use crate::base::host_memory::ensure_fits_host;
use crate::base::precision::Precision;
use crate::format::hdf5::{ResultFile, save_processed, save_without_scene};
use crate::format::staged::StagedFile;
use crate::format::{csv, dzt, gif, png, segy};
use crate::processing::{Agreement, Bscan, Comparison, Dataset, Processed};
use crate::render::bscan_figure;
use crate::scene::Scene;
use crate::traces::{Radargram, Shard, TraceSet};

impl Export {
    /// Writes the file. `progress` is told the fraction of the processing, or of an animation, that
    /// is done. If it returns an error, the export ends with that error and writes nothing.
    ///
    /// It returns how well two runs agree, if the file compares them and that is known.
    pub fn write(
        &self,
        source: &ExportSource,
        progress: &mut (dyn FnMut(f32) -> Result<()> + Send),
    ) -> Result<Option<Agreement>> {
        let kind = FileKind::of(&self.output)?;
        // A path that cannot be written is refused before any time goes into computing.
        drop(StagedFile::new(&self.output)?);
        let shows_both = matches!(
            self.processing.comparison,
            Some(Comparison::SideBySide | Comparison::Wipe)
        );
        if shows_both && kind != FileKind::Png {
            return Err(Error::Request(
                "only a PNG figure can hold two runs side by side".to_owned(),
            ));
        }
        let is_diffusion = source
            .scene
            .is_some_and(|scene| scene.scene().diffusion.is_some());
        let has_readings = is_diffusion && source.dataset.is_none() && kind.holds_readings();
        if self.has_bscan(kind) && kind != FileKind::Gif && !has_readings {
            progress(0.0)?;
            return self.write_bscan(kind, source.required_dataset()?, progress);
        }
        self.write_from_scene(kind, has_readings, source, progress)?;
        Ok(None)
    }

    /// Writes a file that holds more than a B-scan, or something else. `has_readings` says that it
    /// is to hold what a diffusion measures.
    fn write_from_scene(
        &self,
        kind: FileKind,
        has_readings: bool,
        source: &ExportSource,
        progress: &mut (dyn FnMut(f32) -> Result<()> + Send),
    ) -> Result<()> {
        let path = &self.output;
        if let Some(time) = self.field_at {
            if kind != FileKind::Png {
                return Err(Error::Request(
                    "--field-at draws a picture, so the file's name must end in .png".to_owned(),
                ));
            }
            return png::save(path, &field::picture(self, source, time)?);
        }
        progress(0.0)?;
        if let Some(series) = &self.series {
            if kind != FileKind::Hdf5 {
                return Err(Error::Request(
                    "snapshots are stored as HDF5, so the file's name must end in .h5".to_owned(),
                ));
            }
            return series::record(self, series, source, progress);
        }
        match kind {
            _ if has_readings => diffusion::write(self, kind, source, progress),
            FileKind::Gif => gif::save(path, &field::animation(self, source, progress)?),
            _ => self.write_result(source),
        }
    }

    /// Writes the processed B-scan, as a figure or as numbers.
    fn write_bscan(
        &self,
        kind: FileKind,
        dataset: &Dataset,
        progress: &mut dyn FnMut(f32) -> Result<()>,
    ) -> Result<Option<Agreement>> {
        let processed = self.bscan(dataset, progress)?;
        if kind.is_picture() {
            self.write_figure(dataset, &processed)?;
        } else {
            self.write_numbers(kind, &processed.bscan, dataset.trace_set.precision)?;
        }
        Ok(processed.agreement)
    }

    /// Whether [`Self::write_measured`] can write this file from this dataset.
    pub fn is_of_measured_numbers(&self, kind: FileKind, dataset: &Dataset) -> bool {
        let is_alone = self.processing.comparison.is_none();
        let is_placed = dataset.has_positions() || self.processing.spacing.is_none();
        dataset.is_measured() && is_alone && is_placed && self.has_bscan(kind) && !kind.is_picture()
    }

    /// Writes the same file as [`Self::write`], in half the memory, because it uses up the dataset.
    pub fn write_measured(
        &self,
        kind: FileKind,
        dataset: Dataset,
        progress: &mut dyn FnMut(f32) -> Result<()>,
    ) -> Result<()> {
        let precision = dataset.trace_set.precision;
        let bscan = dataset.into_processed(&self.processing, progress)?;
        self.write_numbers(kind, &bscan, precision)
    }

    fn write_numbers(&self, kind: FileKind, bscan: &Bscan, precision: Precision) -> Result<()> {
        let path = &self.output;
        match kind {
            FileKind::Csv => csv::save(path, bscan, precision),
            FileKind::Segy => segy::save(path, bscan),
            FileKind::Dzt => dzt::save(path, bscan),
            FileKind::Hdf5 => save_processed(path, bscan, precision),
            FileKind::Png | FileKind::Gif => unreachable!("a picture holds no numbers"),
        }
    }

    fn write_figure(&self, dataset: &Dataset, processed: &Processed) -> Result<()> {
        /// A single trace is drawn through a point for each sample, and the colour scale takes a
        /// few values from each trace.
        const BYTES_PER_SAMPLE_OR_TRACE: f64 = 64.0;
        let bscan = &processed.bscan;
        let extent = bscan.samples() + bscan.traces.len();
        let bytes = FIGURE_BYTES + BYTES_PER_SAMPLE_OR_TRACE * extent as f64;
        ensure_fits_host(bytes, "export the traces as numbers instead")?;
        let decoration = self.decoration(dataset, bscan, processed.other.as_ref());
        png::save(&self.output, &bscan_figure(processed, decoration))
    }

    /// Writes the raw traces and their scene as an HDF5 result.
    fn write_result(&self, source: &ExportSource) -> Result<()> {
        if let Some(dataset) = source.dataset
            && dataset.is_measured()
        {
            return save_without_scene(&self.output, &dataset.trace_set);
        }
        // Other traces without a scene can only have been read from a result.
        let Some(prepared) = source.scene else {
            return Err(Error::Request("this is an HDF5 result already".to_owned()));
        };
        let trace_set = &source.required_dataset()?.trace_set;
        // The traces are copied, and then each output is transposed and rounded in its turn.
        let copied: usize = trace_set.outputs().map(Vec::len).sum();
        let values = copied + 2 * trace_set.traces() * trace_set.samples();
        let bytes = (values * size_of::<f64>()) as f64;
        ensure_fits_host(bytes, "write the result with `groundwave run`")?;
        let mut scene = Scene::clone(prepared.scene());
        scene.interpretation = self.interpretation.clone();
        let radargram = Radargram {
            scene,
            shard: Shard::WHOLE,
            trace_set: TraceSet::clone(trace_set),
        };
        let file = ResultFile::of_prepared(&self.output, prepared)?;
        file.finish(&radargram.scene, Some(&radargram))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Device;
    use crate::model::PreparedScene;
    use crate::simulation::{LazyContext, Options};

    #[test]
    fn a_cancelled_export_of_any_format_writes_nothing() {
        let scene = Scene::builtin("rebar").unwrap();
        let context = LazyContext::new(Options::default().device(Device::Cpu));
        let radargram = context.get().unwrap().scan(&scene, 2).unwrap();
        let prepared = PreparedScene::new(radargram.scene);
        let dataset = Dataset::new(radargram.trace_set, Some(prepared.clone()));
        let source = ExportSource {
            scene: Some(&prepared),
            dataset: Some(&dataset),
            context: &context,
        };
        let folder = tempfile::tempdir().unwrap();
        for extension in ["png", "gif", "csv", "sgy", "dzt", "h5"] {
            let export = Export::new(folder.path().join(format!("line.{extension}")));
            // Raw traces take no work, so they can be cancelled only before the export begins.
            let mut cancel_once_begun = |fraction: f32| {
                if fraction > 0.0 || extension == "h5" {
                    return Err(Error::Request("cancelled".to_owned()));
                }
                Ok(())
            };
            let error = export.write(&source, &mut cancel_once_begun).unwrap_err();
            assert_eq!(error.to_string(), "cancelled", "{extension}");
            assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
        }
    }
}

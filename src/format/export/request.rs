//! What the user wants exported, and what it is made from.

use std::path::PathBuf;

use super::file_kind::FileKind;
use crate::base::error::{Error, Result};
use crate::base::units::counted;
use crate::grid::Component;
use crate::model::PreparedScene;
use crate::processing::{Bscan, Dataset, Processed, ProcessingSettings};
use crate::render::Decoration;
use crate::scene::{Interpretation, Point, Scene};
use crate::simulation::LazyContext;

/// A request to export one file.
#[derive(Clone, Debug)]
pub(crate) struct Export {
    /// The file to write. Its extension chooses the format.
    pub output: PathBuf,
    /// Which traces make up the B-scan, and how they are processed.
    pub processing: ProcessingSettings,
    /// The trace whose field is drawn, counted from 0. `None` chooses the middle trace.
    pub trace: Option<usize>,
    /// If this is set, a PNG shows the field at this time, in seconds, rather than the B-scan.
    pub field_at: Option<f64>,
    /// The gain that a picture of the field is drawn with, in decibels.
    pub field_gain: f32,
    /// What the user has made of the radargram. A picture shows its marks, and a result stores all
    /// of it with the scene.
    pub interpretation: Interpretation,
    /// Whether a picture of a migrated B-scan shows the targets' true outlines.
    pub outlines: bool,
    /// If this is set, an HDF5 file holds snapshots of one trace's field rather than the traces.
    pub series: Option<SnapshotSeries>,
}

/// Snapshots at even intervals. Each is taken at the step that is nearest to its time.
#[derive(Clone, Debug)]
pub(crate) struct SnapshotSeries {
    /// The times of the first snapshot and of the last, in seconds.
    pub times: [f64; 2],
    /// The time between two snapshots, in seconds.
    pub interval: f64,
    /// Two opposite corners of the part to keep, in metres. `None` keeps the whole domain.
    pub region: Option<[Point; 2]>,
    /// The components to keep. An empty list keeps all that the model computes.
    pub components: Vec<Component>,
}

impl Export {
    /// An export to this file, with no processing and nothing drawn on it.
    pub fn new(output: PathBuf) -> Self {
        Self {
            output,
            processing: ProcessingSettings::default(),
            trace: None,
            field_at: None,
            field_gain: 0.0,
            interpretation: Interpretation::default(),
            outlines: true,
            series: None,
        }
    }

    /// Whether the file shows only the field, so that it needs no traces.
    pub fn is_of_field(&self) -> bool {
        self.field_at.is_some() || self.series.is_some()
    }

    /// Whether a file of this kind holds a B-scan of the traces, as a picture or as numbers.
    pub fn has_bscan(&self, kind: FileKind) -> bool {
        (kind != FileKind::Hdf5 || self.changes_traces()) && !self.is_of_field()
    }

    /// Whether the traces are processed or cut, so that they are no longer a result.
    pub fn changes_traces(&self) -> bool {
        let settings = &self.processing;
        settings.scattered
            || settings.comparison.is_some()
            || settings.section.is_some()
            || !settings.pipeline.0.is_empty()
    }

    /// How a picture of this B-scan of the dataset is coloured, and what is drawn on it.
    pub(super) fn decoration<'a>(
        &'a self,
        dataset: &'a Dataset,
        bscan: &Bscan,
        beside: Option<&Bscan>,
    ) -> Decoration<'a> {
        Decoration {
            scale: bscan.scale(beside, &self.processing),
            ground: dataset.ground.as_ref().filter(|_| self.outlines),
            marks: &self.interpretation.marks,
        }
    }

    /// The trace of this scene whose field is wanted, counted from 0.
    pub(super) fn trace_of(&self, scene: &Scene) -> Result<usize> {
        let trace = self.trace.unwrap_or(scene.traces() / 2);
        if trace >= scene.traces() {
            return Err(Error::Request(format!(
                "there is no trace {}: the survey has {}",
                trace + 1,
                counted(scene.traces(), "trace")
            )));
        }
        Ok(trace)
    }

    /// The processed B-scan that goes into the file.
    pub(super) fn bscan(
        &self,
        dataset: &Dataset,
        progress: &mut dyn FnMut(f32) -> Result<()>,
    ) -> Result<Processed> {
        let settings = ProcessingSettings {
            is_thinned: FileKind::of(&self.output)?.is_picture(),
            ..self.processing.clone()
        };
        let processed = dataset.process_with_progress(&settings, progress)?;
        if let Some(spacing) = self.processing.spacing
            && !dataset.has_positions()
        {
            processed.bscan.ensure_plausible_spacing(spacing)?;
        }
        Ok(processed)
    }
}

/// The scene and the traces that an export is made from.
pub(crate) struct ExportSource<'a> {
    /// It is `None` for a result that holds no scene.
    pub scene: Option<&'a PreparedScene>,
    /// If there are traces, they include all that the export's processing needs.
    pub dataset: Option<&'a Dataset>,
    /// The device on which fields are computed. It is opened only if a field is drawn.
    pub context: &'a LazyContext,
}

impl ExportSource<'_> {
    /// The scene, for a file whose fields have to be computed.
    pub(super) fn required_scene(&self) -> Result<&PreparedScene> {
        self.scene.ok_or_else(|| {
            Error::Request(
                "the wave is computed from the scene, which this result lacks; export from the \
                 model instead"
                    .to_owned(),
            )
        })
    }

    /// The traces, for a format that cannot do without them.
    pub(super) fn required_dataset(&self) -> Result<&Dataset> {
        self.dataset
            .ok_or_else(|| Error::Request("there are no radar traces to export".to_owned()))
    }
}

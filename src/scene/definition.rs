//! The [`Scene`] type, and the sizes that follow directly from its settings.

use std::path::PathBuf;

use super::antenna::{Receiver, Source, Survey};
use super::diffusion::Diffusion;
use super::domain::{Domain, Smoothing, TimeWindow};
use super::interpretation::Interpretation;
use super::material::Material;
use super::object::Object;
use super::output::{GeometryView, SnapshotRequest};
use super::pml::PmlSettings;
use super::point::Point;
use super::soil::Soil;
use super::waveform::{Signal, Waveform};
use crate::base::diagnostic::Diagnostic;
use crate::grid::{Grid, round_half_down};

/// A description of the ground and of a survey over it. Every way to make a scene validates it, so
/// a scene that you hold has no errors.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) title: String,
    pub(crate) description: String,
    pub(crate) domain: Domain,
    pub(crate) pml: PmlSettings,
    pub(crate) smoothing: Smoothing,
    /// The materials that the scene defines, without the predefined ones.
    pub(crate) materials: Vec<Material>,
    pub(crate) soils: Vec<Soil>,
    pub(crate) waveforms: Vec<Waveform>,
    /// The objects in the order of painting: later ones paint over earlier ones.
    pub(crate) objects: Vec<Object>,
    pub(crate) sources: Vec<Source>,
    pub(crate) receivers: Vec<Receiver>,
    pub(crate) survey: Survey,
    pub(crate) diffusion: Option<Diffusion>,
    pub(crate) snapshots: Vec<SnapshotRequest>,
    pub(crate) views: Vec<GeometryView>,
    pub(crate) interpretation: Interpretation,
    /// How far edits have moved everything right and up by padding the domain, in metres. No file
    /// holds it.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub(crate) padded_by: Point,
    /// The folder where results go by default, relative to the scene's file.
    pub(crate) output_dir: Option<PathBuf>,
    /// Every file that was read to make the scene. The scene's own file comes first.
    pub(crate) inputs: Vec<PathBuf>,
    /// The random seeds that were drawn for fractal boxes and rough surfaces that gave none.
    pub(crate) drawn_seeds: Vec<u64>,
    /// The warnings that arose while the scene's file was read.
    pub(crate) reader_warnings: Vec<Diagnostic>,
    /// The errors of reading that stop a run, but let the scene open, because a stored result may
    /// hold it.
    pub(crate) reader_refusals: Vec<Diagnostic>,
}

impl Scene {
    /// Free space with nothing in it, for the reader of a file format to fill.
    pub(crate) fn blank() -> Self {
        Self {
            title: String::new(),
            description: String::new(),
            domain: Domain::default(),
            pml: PmlSettings::default(),
            smoothing: Smoothing::default(),
            materials: Vec::new(),
            soils: Vec::new(),
            waveforms: Vec::new(),
            objects: Vec::new(),
            sources: Vec::new(),
            receivers: Vec::new(),
            survey: Survey::default(),
            diffusion: None,
            snapshots: Vec::new(),
            views: Vec::new(),
            interpretation: Interpretation::default(),
            padded_by: [0.0; 2],
            output_dir: None,
            inputs: Vec::new(),
            drawn_seeds: Vec::new(),
            reader_warnings: Vec::new(),
            reader_refusals: Vec::new(),
        }
    }

    /// Refuses to run a scene whose files could not be read as they were meant.
    pub(crate) fn ensure_read_faithfully(&self) -> Result<(), Diagnostic> {
        self.reader_refusals.first().cloned().map_or(Ok(()), Err)
    }

    /// The frequency at which a material with poles is given one permittivity and one conductivity,
    /// in hertz. It is the centre frequency, or 1 GHz if the scene has none.
    pub(crate) fn ground_frequency(&self) -> f64 {
        self.frequency().unwrap_or(1e9)
    }

    /// The scene's title.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The number of cells across the domain, and the number up it.
    pub fn cells(&self) -> [usize; 2] {
        self.grid().cells
    }

    /// The time between two samples of a trace, in seconds.
    pub fn time_step(&self) -> f64 {
        self.grid().courant_limit() * self.domain.stability_factor
    }

    /// The number of samples in a trace, which is also the number of time steps.
    pub fn samples(&self) -> usize {
        match self.domain.window {
            TimeWindow::Samples(count) => count,
            TimeWindow::Seconds(seconds) => ((seconds / self.time_step()).ceil() + 1.0) as usize,
        }
    }

    /// The number of traces in the scene's survey.
    pub fn traces(&self) -> usize {
        self.survey.traces
    }

    /// Whether a radar wave is simulated. It is not in a scene of diffusion with no time-lapse.
    pub(crate) fn has_radar(&self) -> bool {
        self.diffusion
            .as_ref()
            .is_none_or(|diffusion| diffusion.time_lapse.is_some())
    }

    /// The length of a trace, in seconds.
    pub(crate) fn time_window(&self) -> f64 {
        match self.domain.window {
            TimeWindow::Samples(count) => count.saturating_sub(1) as f64 * self.time_step(),
            TimeWindow::Seconds(seconds) => seconds,
        }
    }

    /// The Yee grid, for which the domain's size is rounded to whole cells.
    pub(crate) fn grid(&self) -> Grid {
        let domain = &self.domain;
        let cells_along =
            |axis: usize| round_half_down(domain.size[axis] / domain.cell[axis]).max(0) as usize;
        Grid {
            cells: [0, 1].map(cells_along),
            spacing: domain.cell,
            thickness: domain.thickness,
            invariant: domain.invariant,
            mode: domain.mode,
        }
    }

    /// The predefined materials, then the scene's own.
    pub(crate) fn all_materials(&self) -> impl Iterator<Item = &Material> {
        Material::predefined().iter().chain(&self.materials)
    }

    /// The material of this name, if the scene itself defines one.
    pub(super) fn own_material(&self, name: &str) -> Option<&Material> {
        self.materials.iter().find(|material| material.name == name)
    }

    pub(crate) fn soil(&self, name: &str) -> Option<&Soil> {
        self.soils.iter().find(|soil| soil.name == name)
    }

    pub(crate) fn waveform(&self, name: &str) -> Option<&Waveform> {
        self.waveforms.iter().find(|waveform| waveform.name == name)
    }

    /// The waveform of the first source.
    pub(crate) fn first_waveform(&self) -> Option<&Waveform> {
        self.waveform(&self.sources.first()?.waveform)
    }

    /// The nominal frequency of the first source, in Hz. A waveform given as a table has none.
    pub(crate) fn frequency(&self) -> Option<f64> {
        match self.first_waveform()?.signal {
            Signal::Formula { frequency, .. } => Some(frequency),
            Signal::Table(_) => None,
        }
    }

    /// The same scene without its targets.
    pub(crate) fn background(&self) -> Self {
        let grid = self.grid();
        let mut scene = self.clone();
        scene.objects.retain(|object| !object.is_target(&grid));
        scene
    }
}

//! One open scene: its simulation, its pictures and its timings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Event, Look, SaveFormat};
use crate::engine::{Hardware, Kernel, Scope};
use crate::error::{Error, Result};
use crate::format::png;
use crate::grid::Field;
use crate::options::Options;
use crate::profile::{KernelProfile, PassSample};
use crate::render::{Backdrop, FieldPicture, field_figure};
use crate::scene::Scene;
use crate::simulation::Simulation;

/// The passes of each kernel that its figures are medians of.
const RECENT_PASSES: usize = 64;
const COPY_REPEATS: usize = 9;

pub(super) struct Session {
    name: String,
    pub simulation: Simulation,
    pub look: Option<Look>,
    backdrop: Option<Backdrop>,
    receiver: usize,
    /// The samples that the window already has.
    sent: usize,
    /// By kernel: the rate of a copy of its working set, and its latest passes.
    timings: HashMap<Kernel, (f64, Vec<PassSample>)>,
}

impl Session {
    /// Compiles every kernel and measures the copies now, so that a swap never has to wait.
    pub fn open(name: String, scene: &Scene, hardware: Hardware, options: &Options) -> Result<Self> {
        let mut simulation = Simulation::for_traces(scene, hardware, options, 1)?;
        // Every cell is updated, so that the kernels are compared on equal work.
        simulation.start([(0, Scope::EveryCell)])?;
        let (chosen, mut timings, mut copy_rates) = (simulation.kernel(), HashMap::new(), HashMap::new());
        for kernel in Kernel::LADDER {
            simulation.set_kernel(kernel);
            simulation.prepare()?;
            let rate = copy_rates
                .get(&simulation.working_set())
                .map_or_else(|| simulation.copy_rate(COPY_REPEATS), |&rate| Ok(rate))?;
            copy_rates.insert(simulation.working_set(), rate);
            timings.insert(kernel, (rate, Vec::new()));
        }
        simulation.set_kernel(chosen);
        Ok(Self { name, simulation, look: None, backdrop: None, receiver: 0, sent: 0, timings })
    }

    pub fn restart(&mut self) -> Result<()> {
        self.sent = 0;
        self.simulation.start([(0, Scope::EveryCell)])
    }

    pub fn listen(&mut self, receiver: usize) {
        (self.receiver, self.sent) = (receiver, 0);
    }

    /// Whether the kernel in use has no figures yet.
    pub fn is_untimed(&self) -> bool {
        self.timings[&self.simulation.kernel()].1.is_empty()
    }

    pub fn advance(&mut self, steps: usize) -> Result<()> {
        let depth = self.simulation.prepare()?;
        // Only the last passes are timed, and only whole ones: a short pass says little about a kernel.
        let passes =
            (steps.min(self.simulation.model().samples - self.simulation.step()) / depth).min(RECENT_PASSES / 2);
        self.simulation
            .advance(steps.min(self.simulation.model().samples - self.simulation.step()) - passes * depth)?;
        let work = self.simulation.work(passes * depth, true)?;
        if let Some((_, recent)) = self.timings.get_mut(&self.simulation.kernel()) {
            recent.extend(work.passes);
            recent.drain(..recent.len().saturating_sub(RECENT_PASSES));
        }
        Ok(())
    }

    pub fn profiles(&self) -> Vec<(Kernel, KernelProfile)> {
        let tried = Kernel::LADDER
            .into_iter()
            .map(|kernel| (kernel, &self.timings[&kernel]))
            .filter(|(_, (_, recent))| !recent.is_empty());
        tried.map(|(kernel, (copy_rate, recent))| (kernel, KernelProfile::new(recent, *copy_rate))).collect()
    }

    /// The samples that the window lacks.
    pub fn new_samples(&mut self) -> Result<Event> {
        let (simulation, from) = (&self.simulation, std::mem::replace(&mut self.sent, self.simulation.step()));
        let samples = simulation.samples(from..self.sent)?;
        let has_receiver = self.receiver < simulation.model().probes.len();
        let output = |field| {
            has_receiver
                .then(|| {
                    simulation.model().output(&samples[0], self.receiver, simulation.model().grid.component(field))
                })
                .flatten()
        };
        Ok(Event::Samples { from, fields: Field::ALL.map(|field| output(field).unwrap_or_default()) })
    }

    pub fn picture(&mut self) -> Result<Option<FieldPicture>> {
        let (Some(look), model) = (self.look, self.simulation.model()) else { return Ok(None) };
        let kept = self.backdrop.take().filter(|backdrop| backdrop.framing == look.framing);
        let backdrop = self.backdrop.insert(kept.unwrap_or_else(|| Backdrop::new(model, look.framing)));
        let peaks = self.simulation.view(look.field, look.framing.viewport(&model.grid))?;
        Ok(Some(FieldPicture::new(model, backdrop, peaks, look.scale, look.show_materials)))
    }

    /// Under a name that no file has yet.
    pub fn save(&self, format: SaveFormat, folder: &Path) -> Result<PathBuf> {
        let (stem, extension) = (
            format!("{}-step{}", self.name, self.simulation.step()),
            if format == SaveFormat::Png { "png" } else { "h5" },
        );
        let mut path = folder.join(format!("{stem}.{extension}"));
        for copy in 2.. {
            if !path.exists() {
                break;
            }
            path = folder.join(format!("{stem}-{copy}.{extension}"));
        }
        match (format, self.look) {
            (SaveFormat::Hdf5, _) => self.simulation.snapshot()?.save(&path)?,
            (SaveFormat::Png, Some(look)) => {
                png::save(&path, &field_figure(&self.simulation, look.field, look.scale, look.framing.corners)?)?
            }
            (SaveFormat::Png, None) => return Err(Error::Request("there is no picture to save yet".to_owned())),
        }
        Ok(path)
    }
}

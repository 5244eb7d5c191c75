//! `groundwave run`: a scan, its files and its summary.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use super::arguments::Run;
use super::summary::Summary;
use super::{remark, say, warn};
use crate::error::{Error, Result};
use crate::format::hdf5::{ResultFile, write_requested_snapshot};
use crate::format::{png, refuse_to_overwrite_input};
use crate::model::Model;
use crate::options::Options;
use crate::render::{field_figure, geometry_figure, suggested_scale};
use crate::scan::{Scan, Watcher};
use crate::scene::{GeometryView, Scene};
use crate::simulation::Simulation;
use crate::stepper::Stepper;

pub(super) fn run(arguments: &Run) -> Result<()> {
    let scene = Scene::open(&arguments.scene)?;
    let traces = arguments.traces.unwrap_or(scene.traces());
    let job = Job {
        traces,
        snapshot_every: arguments.snapshot_every,
        picture_share: None,
        output: arguments.output.clone(),
        name: &arguments.scene,
    };
    let summary = job.run(&scene, &arguments.compute.options())?;
    say(&if arguments.json { summary.json() } else { summary.text() })
}

pub(super) struct Job<'a> {
    /// The scene as the user named it.
    pub name: &'a Path,
    pub traces: usize,
    pub output: Option<PathBuf>,
    pub snapshot_every: Option<usize>,
    /// How far through the run to store a snapshot and draw it as a PNG.
    pub picture_share: Option<f64>,
}

impl Job<'_> {
    pub fn run(&self, scene: &Scene, options: &Options) -> Result<Summary> {
        if scene.diffusion.is_some() {
            return self.diffuse(scene, options);
        }
        let mut scan = Scan::new(scene, self.traces, options)?;
        warn(&scan.simulation.model().warnings(scene, self.traces));
        for seed in &scene.drawn_seeds {
            remark(&format!(
                "a fractal has no seed, so {seed} was drawn; every trace uses it, and the result records it"
            ));
        }
        let output = self.output(scene, self.traces)?;
        let (result, others) =
            (ResultFile::create(&output, scene)?, self.draw_views(scene, scan.simulation.model(), &output)?);
        // Any compiling says so before the bar appears.
        scan.simulation.prepare()?;
        let mut files =
            Files { job: self, scene, result, output, others, bar: progress_bar(self.traces * scene.samples()) };
        let outcome = scan.run(&mut files);
        files.bar.finish_and_clear();
        let (radargram, effort) = outcome?;
        files.result.finish(&radargram.scene, Some(&radargram))?;
        let shots = [self.traces, scan.simulation.capacity()];
        Ok(Summary::new(Box::new(scan.simulation), options, shots, effort, files.output, files.others))
    }

    /// Where the result goes. A folder that the scene asks for is made.
    pub(super) fn output(&self, scene: &Scene, traces: usize) -> Result<PathBuf> {
        let output = self.output.clone().unwrap_or_else(|| scene.default_output(self.name, traces));
        if let Some(folder) = output.parent().filter(|_| self.output.is_none() && scene.output_dir.is_some()) {
            std::fs::create_dir_all(folder).map_err(|why| Error::writing(folder, why))?;
        }
        Ok(output)
    }

    pub(super) fn draw_views(&self, scene: &Scene, model: &Model, output: &Path) -> Result<Vec<PathBuf>> {
        let draw = |view: &GeometryView| {
            let path = output.with_file_name(format!("{}.png", view.file.trim_end_matches(".png")));
            refuse_to_overwrite_input(scene, &path)?;
            png::save(&path, &geometry_figure(model, &scene.title, view.corners)).map(|()| path)
        };
        scene.views.iter().map(draw).collect()
    }
}

pub(super) fn progress_bar(steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3} %  {elapsed}, {eta} left {msg}")
        .expect("the template is valid");
    ProgressBar::new(steps as u64).with_style(style)
}

/// Writes snapshots as they are taken.
struct Files<'a> {
    job: &'a Job<'a>,
    scene: &'a Scene,
    result: ResultFile,
    output: PathBuf,
    others: Vec<PathBuf>,
    bar: ProgressBar,
}

impl Files<'_> {
    fn picture_step(&self) -> Option<usize> {
        self.job.picture_share.map(|share| (share * self.scene.samples() as f64) as usize)
    }

    /// The first step from `step` on whose fields go into the result itself.
    fn next_frame(&self, trace: usize, step: usize) -> Option<usize> {
        let regular = self.job.snapshot_every.map(|every| step.next_multiple_of(every));
        regular.into_iter().chain(self.picture_step()).filter(|&next| trace == 0 && next >= step).min()
    }
}

impl Watcher for Files<'_> {
    fn next_snapshot(&self, trace: usize, step: usize) -> Option<usize> {
        let requested = self.scene.snapshots.iter().map(|request| request.at.step(self.scene.time_step()));
        requested.filter(|&next| next >= step).chain(self.next_frame(trace, step)).min()
    }

    fn snapshot(&mut self, trace: usize, simulation: &Simulation, shot: usize) -> Result<()> {
        let (snapshot, step, model) = (simulation.snapshot_of(shot)?, simulation.step(), simulation.model());
        if self.next_frame(trace, step) == Some(step) {
            self.result.append(&snapshot)?;
        }
        if trace == 0 && self.picture_step() == Some(step) {
            let (quantity, path) = (model.grid.mode.electric_fields()[0] as usize, self.output.with_extension("png"));
            refuse_to_overwrite_input(self.scene, &path)?;
            png::save(
                &path,
                &field_figure(
                    simulation,
                    quantity,
                    suggested_scale(simulation, quantity),
                    [[0.0; 2], model.grid.size()],
                )?,
            )?;
            self.others.push(path);
        }
        // gprMax's names: model_snaps, or in a scan model1_snaps and so on.
        let stem = self.output.file_stem().unwrap_or_default().to_string_lossy();
        let folder = self.output.with_file_name(if self.job.traces == 1 {
            format!("{stem}_snaps")
        } else {
            format!("{}{}_snaps", stem.trim_end_matches("_merged"), trace + 1)
        });
        for request in self.scene.snapshots.iter().filter(|request| request.at.step(model.time_step) == step) {
            write_requested_snapshot(&folder, request, &snapshot)?;
            if trace == 0 && !self.others.contains(&folder) {
                self.others.push(folder.clone());
            }
        }
        Ok(())
    }

    fn progress(&mut self, steps: usize) -> Result<()> {
        self.bar.set_position(steps as u64);
        Ok(())
    }
}

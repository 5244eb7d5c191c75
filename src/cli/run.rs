//! `groundwave run`: a scan, its files and its summary.

use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::arguments::Run;
use super::{labelled, remark, say, warn};
use crate::engine::Kernel;
use crate::error::{Error, Result};
use crate::format::hdf5::{ResultFile, write_requested_snapshot};
use crate::format::{png, refuse_to_overwrite_input};
use crate::options::Options;
use crate::profile::Spread;
use crate::render::{ColourScale, field_figure, geometry_figure, suggested_limit};
use crate::scan::{Effort, Scan, Watcher};
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::units::{counted, si_digits};

pub(super) fn run(arguments: &Run) -> Result<()> {
    let scene = Scene::open(&arguments.scene)?;
    let traces = arguments.traces.unwrap_or(scene.traces());
    let job = Job {
        traces,
        snapshot_every: arguments.snapshot_every,
        picture_step: None,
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
    /// A step to store as a snapshot and draw as a PNG.
    pub picture_step: Option<usize>,
}

impl Job<'_> {
    pub fn run(&self, scene: &Scene, options: &Options) -> Result<Summary> {
        let mut scan = Scan::new(scene, self.traces, options)?;
        warn(&scan.simulation.warnings(self.traces));
        for seed in &scene.drawn_seeds {
            remark(&format!(
                "a fractal has no seed, so {seed} was drawn; every trace uses it, and the result records it"
            ));
        }
        let output = self.output.clone().unwrap_or_else(|| scene.default_output(self.name, self.traces));
        if let Some(folder) = output.parent().filter(|_| self.output.is_none() && scene.output_dir.is_some()) {
            std::fs::create_dir_all(folder).map_err(|why| Error::writing(folder, why))?;
        }
        let mut files = Files {
            job: self,
            scene,
            result: ResultFile::create(&output, scene)?,
            output,
            others: Vec::new(),
            bar: ProgressBar::hidden(),
        };
        for view in &scene.views {
            let path = files.output.with_file_name(format!("{}.png", view.file.trim_end_matches(".png")));
            files.save_picture(path, &geometry_figure(scan.simulation.model(), &scene.title, view.corners))?;
        }
        // Any compiling says so before the bar appears.
        scan.simulation.prepare()?;
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3} %  {elapsed}, {eta} left")
            .expect("the template is valid");
        files.bar = ProgressBar::new((self.traces * scene.samples()) as u64).with_style(style);
        let outcome = scan.run(&mut files);
        files.bar.finish_and_clear();
        let (radargram, effort) = outcome?;
        files.result.finish(&radargram.scene, Some(&radargram))?;

        // Far past any cache, yet quick to copy.
        const LARGEST_COPY: usize = 512 << 20;
        let simulation = scan.simulation;
        let (hardware, kernel, working_set) =
            (simulation.hardware().clone(), simulation.kernel(), simulation.working_set());
        let shots_in_flight = simulation.capacity();
        drop(simulation);
        Ok(Summary {
            // The result is safe by now, so a copy that cannot be made costs only its line.
            copy_rate: hardware.copy_rates(working_set.min(LARGEST_COPY), 3).ok().map(|rates| Spread::of(rates).median),
            device: hardware.device().to_string(),
            device_name: hardware.name(),
            kernel,
            options: options.clone(),
            cells: scene.cells(),
            steps: scene.samples(),
            traces: self.traces,
            shots_in_flight,
            effort,
            output: files.output,
            others: files.others,
        })
    }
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
    fn save_picture(&mut self, path: PathBuf, picture: &image::RgbaImage) -> Result<()> {
        refuse_to_overwrite_input(self.scene, &path)?;
        png::save(&path, picture)?;
        self.others.push(path);
        Ok(())
    }

    /// The first step from `step` on whose fields go into the result itself.
    fn next_frame(&self, trace: usize, step: usize) -> Option<usize> {
        let regular = self.job.snapshot_every.map(|every| step.next_multiple_of(every));
        regular.into_iter().chain(self.job.picture_step).filter(|&next| trace == 0 && next >= step).min()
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
        if trace == 0 && self.job.picture_step == Some(step) {
            let field = model.grid.mode.electric_fields()[0];
            let scale = ColourScale { limit: suggested_limit(model, field), decibels: false };
            self.save_picture(
                self.output.with_extension("png"),
                &field_figure(simulation, field, scale, [[0.0; 2], model.grid.size()])?,
            )?;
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

pub(super) struct Summary {
    device: String,
    device_name: String,
    kernel: Kernel,
    options: Options,
    cells: [usize; 2],
    steps: usize,
    traces: usize,
    shots_in_flight: usize,
    effort: Effort,
    copy_rate: Option<f64>,
    output: PathBuf,
    others: Vec<PathBuf>,
}

impl Summary {
    /// Cells times steps times traces, whether or not each was computed.
    fn nominal_updates(&self) -> f64 {
        (self.cells[0] * self.cells[1]) as f64 * self.steps as f64 * self.traces as f64
    }

    fn json(&self) -> String {
        let Effort { solve_seconds, updates, bytes } = self.effort;
        json!({
            "device": self.device,
            "device_name": self.device_name,
            "kernel": self.kernel.to_string(),
            "precision": self.options.precision.to_string(),
            "cells": self.cells[0] * self.cells[1],
            "grid": self.cells,
            "steps": self.steps,
            "traces": self.traces,
            "shots_in_flight": self.shots_in_flight,
            "solve_seconds": solve_seconds,
            "nominal_updates": self.nominal_updates(),
            "performed_updates": updates,
            "nominal_gcells_per_s": self.nominal_updates() / solve_seconds / 1e9,
            "performed_gcells_per_s": updates / solve_seconds / 1e9,
            "gb_per_s": bytes / solve_seconds / 1e9,
            "copy_gb_per_s": self.copy_rate.map(|rate| rate / 1e9),
            "output": self.output.to_string_lossy(),
        })
        .to_string()
    }

    pub fn text(&self) -> String {
        let Effort { solve_seconds, updates, bytes } = self.effort;
        let per_second = |amount: f64, unit| si_digits(amount / solve_seconds, unit, 3);
        let chosen = if self.options.kernel == Kernel::Auto { " (auto)" } else { "" };
        let mut rate = per_second(self.nominal_updates(), "cell/s");
        if updates < 0.995 * self.nominal_updates() {
            let share = 100.0 * updates / self.nominal_updates();
            rate += &format!(
                " nominal; {} performed, as only {share:.0} % of the updates can matter",
                per_second(updates, "cell/s")
            );
        }
        let copy = self.copy_rate.map(|copy| {
            format!(", {:.0} % of a memory copy's {}", 100.0 * bytes / solve_seconds / copy, si_digits(copy, "B/s", 3))
        });
        let files: Vec<String> =
            [&self.output].into_iter().chain(&self.others).map(|path| path.display().to_string()).collect();
        labelled(&[
            ("device", format!("{} ({})", self.device, self.device_name)),
            ("kernel", format!("{}{chosen}, {} precision", self.kernel, self.options.precision)),
            (
                "solve",
                format!(
                    "{} for {} × {} cells, {}, {}",
                    si_digits(solve_seconds, "s", 3),
                    self.cells[0],
                    self.cells[1],
                    counted(self.steps, "step"),
                    counted(self.traces, "trace")
                ),
            ),
            ("rate", rate),
            ("traffic", format!("{} declared{}", per_second(bytes, "B/s"), copy.unwrap_or_default())),
            ("output", files.join(", ")),
        ])
    }
}

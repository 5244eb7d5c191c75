//! `groundwave [SCENE]`: opens the window, or runs the scene to files if there can be no window.

use std::path::{Path, PathBuf};

use clap::Args;

use super::devices::Devices;
use super::parsers::up_to;
use super::reading_arguments::ReadingArguments;
use super::run::{self, RunPlan};
use super::shared_arguments::{ComputeArguments, SCENE_HELP};
use super::{print, window};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::bench::{Benchmark, Report, fdtd};
use crate::engine::{Kernel, is_large_gpu};
use crate::format::{DEFAULT_SCENE, EarlierTraces, Input, SMALL_DEFAULT_SCENE};
use crate::scene::Scene;
use crate::simulation::{Context, Options};

/// How far through a run without a window its field is drawn, as a fraction of the steps.
const PICTURE_FRACTION: f64 = 0.3;
/// The cells along each side of the grid on which the diffusion kernels are timed.
const DIFFUSION_BENCHMARK_SIZE: usize = 2048;
/// How many passes of each radar kernel are timed.
const TIMED_PASSES: usize = 10;

pub(super) const EXAMPLES: &str = "\
Examples:
  Open a built-in scene in the window:
    groundwave rebar

  Simulate its B-scan without the window, and draw it:
    groundwave run rebar -o rebar.h5
    groundwave export rebar.h5 -o rebar.png";

/// The options of `groundwave` with no command.
#[derive(Args)]
pub(super) struct ExploreArguments {
    #[arg(help = format!(
        "{SCENE_HELP}. It may also be the HDF5 result of a run, or a measured line \
         [default: {DEFAULT_SCENE}, or \
         {SMALL_DEFAULT_SCENE} in a window without a discrete GPU]"
    ))]
    scene: Option<PathBuf>,

    /// How many traces (A-scans) the B-scan has [default: as the scene says; for a gprMax model,
    /// enough to cross it]
    #[arg(short = 'n', long, value_parser = up_to(limits::TRACES))]
    traces: Option<usize>,

    /// Fail if the window cannot be opened, instead of writing the scene's results to files
    #[arg(long)]
    require_window: bool,

    #[command(flatten)]
    compute: ComputeArguments,

    #[command(flatten)]
    reading: ReadingArguments,
}

pub(super) fn explore(arguments: &ExploreArguments) -> Result<()> {
    let options = arguments.compute.options()?;
    let name = match &arguments.scene {
        Some(name) => name.clone(),
        None => default_scene(&options).into(),
    };
    let input = Input::open_to_explore(&name, arguments.traces, arguments.reading.options())?;
    if arguments.reading.spacing.is_some() && input.reading.is_none() {
        print::remark("--spacing is not used, since this is not an instrument's file");
    }
    let scene_to_run = if input.is_result {
        None
    } else {
        input.scene.clone()
    };
    let Err(reason) = window::show(input, &options) else {
        return Ok(());
    };
    if arguments.require_window {
        return Err(Error::Device(format!("no window: {reason}")));
    }
    let Some(scene) = scene_to_run else {
        return Err(Error::Device(format!(
            "no window: {reason}; draw the result with `groundwave export`"
        )));
    };
    print::remark(&format!(
        "no window: {reason}; writing the results to files instead"
    ));
    run_to_files(arguments, &name, scene, &options)
}

/// The scene to open if the user names none. A window that computes on the CPU or on an
/// integrated GPU gets a smaller one, so that its radargram is whole within seconds.
fn default_scene(options: &Options) -> &'static str {
    // The window opens the device again, and passes on its remarks and any error then.
    let is_slow = || {
        let context = Context::new(&options.clone().on_remark(|_| {}));
        context.is_ok_and(|context| !is_large_gpu(context.device()))
    };
    if window::ensure_available().is_ok() && is_slow() {
        SMALL_DEFAULT_SCENE
    } else {
        DEFAULT_SCENE
    }
}

/// Writes a result and a picture of the field, and prints how fast each kernel is.
fn run_to_files(
    arguments: &ExploreArguments,
    name: &Path,
    mut scene: Scene,
    options: &Options,
) -> Result<()> {
    let context = Context::new(options)?;
    if scene.diffusion.is_none() && arguments.traces.is_none() {
        // This is meant to be quick, so it runs only the trace that the window would have played.
        scene = scene.only_trace(scene.traces() / 2);
    }
    let plan = RunPlan {
        scene_name: name,
        output: None,
        snapshot_every: None,
        picture_fraction: Some(PICTURE_FRACTION),
        devices: Devices::Opened(context.clone()),
        shard: None,
        earlier: EarlierTraces::Refuse,
    };
    run::execute(&plan, &scene, options)?.print()?;
    let report = time_kernels(&scene, &context)?;
    print::output(&format!("\n{}", report.table()))
}

fn time_kernels(scene: &Scene, context: &Context) -> Result<Report> {
    if scene.diffusion.is_some() {
        let size = DIFFUSION_BENCHMARK_SIZE;
        Benchmark::Diffusion { size }.run(context)
    } else {
        fdtd::report(scene, &context.with_kernel(Kernel::Auto), TIMED_PASSES)
    }
}

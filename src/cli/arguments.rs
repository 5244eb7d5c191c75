//! What the command line accepts.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use super::bench::Bench;
use crate::engine::{Device, Kernel};
use crate::format::DEFAULT_SCENE;
use crate::limits;
use crate::named::Named;
use crate::options::Options;
use crate::real::Precision;

const SCENE_HELP: &str = "A .toml scene, a gprMax .in file, or the name of a built-in scene";

pub(super) fn one_of<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::names()).map(|name| T::from_name(&name).expect("clap allows only these names"))
}

pub(super) fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

/// Simulates ground-penetrating radar in 2D, on a GPU or the CPU. With no command it opens the window.
#[derive(Parser)]
#[command(name = "groundwave", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "Exit status: 0 done, 2 bad input, 1 anything else.")]
pub(super) struct Arguments {
    #[arg(default_value = DEFAULT_SCENE, help = SCENE_HELP)]
    pub scene: PathBuf,
    #[command(flatten)]
    pub compute: Compute,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run a scene and write its traces to HDF5
    Run(Run),
    /// Show a scene's faults, warnings and memory needs, without running it
    Check {
        #[arg(help = SCENE_HELP)]
        scene: PathBuf,
        /// Traces in the scan [default: the scene's own, or 1]
        #[arg(short = 'n', long, value_parser = up_to(limits::TRACES))]
        traces: Option<usize>,
        /// The precision to estimate memory for
        #[arg(long, default_value = "single", value_parser = one_of::<Precision>())]
        precision: Precision,
    },
    /// Write a model as a TOML scene that gives the same traces
    Convert {
        #[arg(help = SCENE_HELP)]
        model: PathBuf,
        /// The scene to write [default: MODEL.toml]
        #[arg(short, long, value_name = "SCENE.toml")]
        output: Option<PathBuf>,
    },
    /// Measure the device and the kernels; with no name, a short run of everything
    Bench(Bench),
    /// Show what was found on this machine, and how to mend what is missing
    Doctor {
        /// Also test that every kernel gives the same bits here
        #[arg(long)]
        verify: bool,
        /// auto, cpu, cuda or cuda:N
        #[arg(long, default_value = "auto")]
        device: Device,
        /// Threads of the CPU engine, and checks to run at once; use 1 under compute-sanitizer
        #[arg(long, value_parser = up_to(limits::THREADS))]
        threads: Option<usize>,
    },
}

#[derive(Args)]
pub(super) struct Compute {
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value = "auto")]
    device: Device,
    /// The schedule of the arithmetic; all give the same bits
    #[arg(long, default_value = "auto", value_parser = one_of::<Kernel>())]
    kernel: Kernel,
    /// 32 or 64 bits
    #[arg(long, default_value = "single", value_parser = one_of::<Precision>())]
    precision: Precision,
    /// Threads of the CPU engine [default: one for each processor]
    #[arg(long, value_parser = up_to(limits::THREADS))]
    threads: Option<usize>,
}

impl Compute {
    pub fn options(&self) -> Options {
        let options = Options::default()
            .device(self.device)
            .kernel(self.kernel)
            .precision(self.precision)
            .on_remark(super::remark);
        Options { threads: self.threads, ..options }
    }
}

#[derive(Args)]
pub(super) struct Run {
    #[arg(help = SCENE_HELP)]
    pub scene: PathBuf,
    /// Traces in the scan [default: the scene's own, or 1]
    #[arg(short = 'n', long, value_parser = up_to(limits::TRACES))]
    pub traces: Option<usize>,
    /// The result [default: SCENE.h5, or SCENE_merged.h5 for a scan]
    #[arg(short, long, value_name = "OUT.h5")]
    pub output: Option<PathBuf>,
    /// Also store the fields of the first trace, every so many steps
    #[arg(long, value_name = "STEPS", value_parser = up_to(limits::SAMPLES))]
    pub snapshot_every: Option<usize>,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub compute: Compute,
}

//! The list of commands, and what `--help` says about each.

use clap::{Parser, Subcommand};
use clap_complete::Shell;

use super::{
    bench, check, convert, doctor, explore, export_arguments, fit, invert, merge, model, run,
    velocity,
};

const EXIT_STATUS: &str = "The exit status is 0 on success, 2 for a mistake in the input, and 1 \
                           for any other failure.";

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  Turn on completion in this bash session:
    source <(groundwave completions bash)

  Install it for fish:
    groundwave completions fish > ~/.config/fish/completions/groundwave.fish";

/// Simulates ground-penetrating radar (GPR) in 2D, on a GPU or the CPU
///
/// A scene describes the ground, the antennas and the survey. With no command, Groundwave opens
/// SCENE in a window, where you can edit it and watch its wave and its B-scan. If there is no
/// display, it simulates the middle trace instead, writes an HDF5 file and a picture, and prints
/// the speed of each kernel.
#[derive(Parser)]
#[command(name = "groundwave", version, args_conflicts_with_subcommands = true)]
#[command(after_help = EXIT_STATUS)]
#[command(after_long_help = format!("{}\n\n{EXIT_STATUS}", explore::EXAMPLES))]
pub(super) struct Arguments {
    #[command(flatten)]
    pub explore: explore::ExploreArguments,
    #[command(subcommand)]
    pub command: Option<Command>,
}

/// Every command that has a name.
#[derive(Subcommand)]
pub(super) enum Command {
    /// Simulate a scene and write its traces to an HDF5 file
    ///
    /// One trace is an A-scan. Several traces make a B-scan, and the antennas move by the survey's
    /// step between them. The file has gprMax's layout. Each trace is saved as soon as it is done,
    /// so an interrupted run can be continued with --resume.
    #[command(after_long_help = run::EXAMPLES)]
    Run(run::RunArguments),

    /// Show a scene's errors, warnings and memory needs, without running it
    ///
    /// The warnings are about things that would make the traces misleading, such as cells that are
    /// too coarse for the pulse, or an antenna inside the PML (the absorbing boundary).
    #[command(after_long_help = check::EXAMPLES)]
    Check(check::CheckArguments),

    /// Rewrite a gprMax model or a built-in scene as a TOML scene that gives the same traces
    #[command(after_long_help = convert::EXAMPLES)]
    Convert(convert::ConvertArguments),

    /// Process a B-scan and write it as a picture, an animation, CSV, SEG-Y, DZT or HDF5
    ///
    /// The input is a result, or a scene that is simulated first. Processing works on a copy, so
    /// the input never changes.
    #[command(after_long_help = export_arguments::EXAMPLES)]
    Export(Box<export_arguments::ExportArguments>),

    /// Find a pipe's depth and the ground's velocity from the hyperbola of its echo
    ///
    /// The depth is that of the pipe's top. Each uncertainty is one standard deviation, and assumes
    /// that the radius is right. Only the traces and their positions are used, and never
    /// a scene that the file may hold.
    #[command(after_long_help = fit::EXAMPLES)]
    Fit(fit::FitArguments),

    /// Find the velocities of the ground from a CMP or WARR gather, by semblance
    #[command(after_long_help = velocity::EXAMPLES)]
    Velocity(velocity::VelocityArguments),

    /// Write a scene whose survey is that of a measured line
    ///
    /// It has the line's length, spacing, frequency, antenna separation and time window.
    #[command(after_long_help = model::EXAMPLES)]
    Model(model::ModelArguments),

    /// Find the permittivity and the conductivity that give some data, by full-waveform inversion
    ///
    /// It fits the whole waveform of every trace, in widening bands of frequency, and fits the
    /// wavelet too. The result holds the ground, and can be run as a scene. The shots can be shared
    /// among several GPUs with --device.
    #[command(after_long_help = invert::EXAMPLES)]
    Invert(Box<invert::InvertArguments>),

    /// Join the parts of a B-scan that several processes computed into one result
    ///
    /// `groundwave run` writes such parts when it is given --shard, or is started by mpirun or
    /// srun.
    #[command(after_long_help = merge::EXAMPLES)]
    Merge(merge::MergeArguments),

    /// Measure the speed of this machine and of the simulator's kernels
    ///
    /// Each benchmark checks its results before it reports a time. If you name no benchmark, you
    /// get a short run of each one except `edit`.
    #[command(after_long_help = bench::EXAMPLES)]
    Bench(bench::BenchArguments),

    /// Show the CPU, GPU and display that were found, and how to get what is missing
    #[command(after_long_help = doctor::EXAMPLES)]
    Doctor(doctor::DoctorArguments),

    /// Print a script that lets a shell complete commands and options when you press Tab
    #[command(after_long_help = COMPLETIONS_EXAMPLES)]
    Completions {
        /// The shell that the script is for
        shell: Shell,
    },
}

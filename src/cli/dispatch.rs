//! Runs the command that the user gave, and turns its outcome into an exit status.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use super::arguments::{Arguments, Command};
use super::{
    bench, check, convert, doctor, explore, export, fit, invert, merge, model, print, run, signals,
    velocity,
};
use crate::base::error::Result;

/// The exit status for a mistake in a scene, a file or the arguments. clap uses it too.
const BAD_INPUT: u8 = 2;
/// The exit status for any other error.
const OTHER_FAILURE: u8 = 1;

/// Runs the program on this process's arguments.
pub fn main() -> ExitCode {
    ExitCode::from(run_program(std::env::args_os().collect()))
}

/// Runs the program on these arguments, of which the first is its name. It returns the exit status.
pub fn run_program(arguments: Vec<OsString>) -> u8 {
    let arguments = Arguments::parse_from(arguments);
    signals::survive_file_size_limit();
    let Err(error) = dispatch(&arguments) else {
        return 0;
    };
    print::error(&error);
    signals::die_if_interrupted();
    if error.is_bad_input() {
        BAD_INPUT
    } else {
        OTHER_FAILURE
    }
}

fn dispatch(arguments: &Arguments) -> Result<()> {
    let Some(command) = &arguments.command else {
        return explore::explore(&arguments.explore);
    };
    match command {
        Command::Run(arguments) => run::run(arguments),
        Command::Check(arguments) => check::check(arguments),
        Command::Convert(arguments) => convert::convert(arguments),
        Command::Export(arguments) => export::export(arguments),
        Command::Fit(arguments) => fit::fit(arguments),
        Command::Velocity(arguments) => velocity::velocity(arguments),
        Command::Model(arguments) => model::model(arguments),
        Command::Invert(arguments) => invert::invert(arguments),
        Command::Merge(arguments) => merge::merge(arguments),
        Command::Bench(arguments) => bench::bench(arguments),
        Command::Doctor(arguments) => doctor::doctor(arguments),
        Command::Completions { shell } => print_completions(*shell),
    }
}

fn print_completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "groundwave", &mut script);
    print::output(&String::from_utf8_lossy(&script))
}

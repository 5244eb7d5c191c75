//! `groundwave fit`: finds a pipe's depth and the ground's velocity from the hyperbola of its echo.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::json;

use super::parsers::{point, within};
use super::print;
use super::reading_arguments::ReadingArguments;
use crate::base::error::{Error, Result};
use crate::base::units::{metres, round_to_digits, significant, with_uncertainty};
use crate::format::{FitOptions, StagedFile, csv, refuse_to_overwrite};
use crate::processing::PipeFit;
use crate::scene::Marks;

pub(super) const EXAMPLES: &str = "\
Examples:
  Fit the echo whose apex is near 0.7 m and 15 ns, for a pipe with a radius of 8 cm:
    groundwave fit road.h5 --near 0.7:15e-9 --radius 0.08

  Fit two bars of a measured line, and keep them in a table:
    groundwave fit LINE.DZT --near 0.47:3.2e-9 --near 0.68:3.2e-9 -o bars.csv";

const HEADINGS: [&str; 5] = [
    "position, m",
    "depth, m",
    "velocity, m/ns",
    "εr",
    "reach, m",
];

/// The options of `groundwave fit`.
#[derive(Args)]
pub(super) struct FitArguments {
    /// An HDF5 result of Groundwave or gprMax, or a measured line (dzt, dt1, rd3, rd7, iprb or sgy)
    input: PathBuf,

    /// A point near the apex of an echo: the x of the antennas' midpoint, and the time after the
    /// first raw sample. It can be given several times
    #[arg(long, required = true, value_name = "METRES:SECONDS")]
    #[arg(allow_hyphen_values = true, value_parser = point)]
    near: Vec<[f64; 2]>,

    /// The pipe's radius. Without it, a thick pipe comes out too deep [default: 0]
    #[arg(long, value_name = "METRES", value_parser = within(Marks::RADII))]
    radius: Option<f64>,

    /// How far to each side of the apex to look [default: the depth of the pipe's centre]
    #[arg(long, value_name = "METRES", value_parser = within(Marks::REACHES))]
    reach: Option<f64>,

    /// When the middle of the pulse leaves the source, after the first raw sample [default: found
    /// from the direct wave]
    #[arg(long, value_name = "SECONDS", value_parser = within(Marks::TIMES))]
    time_zero: Option<f64>,

    /// The antennas' height above the ground [default: on it, or just above it]
    #[arg(long, value_name = "METRES", value_parser = within(FitOptions::HEIGHTS))]
    height: Option<f64>,

    /// Also write the results as a CSV table
    #[arg(short, long, value_name = "FILE.csv")]
    output: Option<PathBuf>,

    /// Print each result as a line of JSON, in SI units
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    reading: ReadingArguments,
}

pub(super) fn fit(arguments: &FitArguments) -> Result<()> {
    if let Some(output) = &arguments.output {
        ensure_can_write(output, "csv", &arguments.input)?;
    }
    let file = arguments.reading.open_line(&arguments.input)?;
    let options = FitOptions {
        radius: arguments.radius.unwrap_or(0.0),
        reach: arguments.reach,
        time_zero: arguments.time_zero,
        height: arguments.height,
    };
    // One point that has no echo does not cost the user the results of the others.
    let mut pipes = Vec::new();
    let mut failures = Vec::new();
    for &near in &arguments.near {
        match file.fit(near, &options) {
            Ok(pipe) => pipes.push(pipe),
            Err(error) => failures.push(error),
        }
    }
    if !pipes.is_empty() {
        report(arguments, &pipes)?;
    }
    let last_failure = failures.pop();
    failures.iter().for_each(print::error);
    last_failure.map_or(Ok(()), Err)
}

/// Refuses an output that lacks its extension, is the input, or cannot be written.
pub(super) fn ensure_can_write(output: &Path, extension: &str, input: &Path) -> Result<()> {
    if !output
        .extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
    {
        return Err(Error::Request(format!(
            "the name {} must end in .{extension}",
            output.display()
        )));
    }
    refuse_to_overwrite(&[input.to_owned()], output)?;
    StagedFile::new(output).map(drop)
}

fn report(arguments: &FitArguments, pipes: &[PipeFit]) -> Result<()> {
    pipes.iter().for_each(print_doubts);
    if arguments.json {
        pipes
            .iter()
            .try_for_each(|pipe| print::output(&as_json(pipe)))?;
    } else {
        print::table(HEADINGS, pipes.iter().map(as_row))?;
    }
    if arguments.radius.is_none() {
        print::remark(
            "The pipe is taken to be thin. If it is not, give --radius, or it comes out too deep.",
        );
    }
    match &arguments.output {
        Some(output) => csv::save_picks(output, &Vec::from_iter(pipes.iter().map(PipeFit::row))),
        None => Ok(()),
    }
}

pub(super) fn print_doubts(pipe: &PipeFit) {
    let place = metres(round_to_digits(pipe.position, 4));
    let warnings = pipe
        .warnings
        .iter()
        .map(|warning| format!("at {place}, {warning}"));
    print::plain_warnings(&Vec::from_iter(warnings));
}

fn as_row(pipe: &PipeFit) -> [String; 5] {
    [
        with_uncertainty(pipe.position, pipe.position_uncertainty),
        with_uncertainty(pipe.depth, pipe.depth_uncertainty),
        with_uncertainty(1e-9 * pipe.velocity, 1e-9 * pipe.velocity_uncertainty),
        significant(pipe.permittivity(), 3),
        significant(pipe.reach, 3),
    ]
}

fn as_json(pipe: &PipeFit) -> String {
    let object = json!({
        "position": pipe.position,
        "position_uncertainty": pipe.position_uncertainty,
        "depth": pipe.depth,
        "depth_uncertainty": pipe.depth_uncertainty,
        "velocity": pipe.velocity,
        "velocity_uncertainty": pipe.velocity_uncertainty,
        "permittivity": pipe.permittivity(),
        "time": pipe.time,
        "radius": pipe.radius,
        "reach": pipe.reach,
        "warnings": pipe.warnings,
    });
    object.to_string()
}

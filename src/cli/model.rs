//! `groundwave model`: writes a scene whose survey is that of a measured line.

use std::path::PathBuf;

use clap::Args;

use super::fit::{ensure_can_write, print_doubts};
use super::parsers::{layer, point, section, velocity, within};
use super::print;
use super::reading_arguments::ReadingArguments;
use crate::base::error::Result;
use crate::format::{FitOptions, ModelOptions};
use crate::scene::{Marks, VelocityLayer};

pub(super) const EXAMPLES: &str = "\
Examples:
  Model a line with one bar in it, and draw the two B-scans side by side:
    groundwave model LINE.DZT --near 0.47:3.2e-9 --radius 0.008 -o slab.toml
    groundwave export slab.toml --beside LINE.DZT -o both.png

  Model ten metres of a long line, with the pulse that was measured:
    groundwave model LINE.DT1 --section 120:130 --velocity 9e7 --measured-pulse -o site.toml";

/// The options of `groundwave model`.
#[derive(Args)]
pub(super) struct ModelArguments {
    /// A measured line (dzt, dt1, rd3, rd7, iprb or sgy), or an HDF5 result
    input: PathBuf,

    /// The scene to write
    #[arg(short, long, value_name = "SCENE.toml")]
    output: PathBuf,

    /// Fit the echo whose apex is near this position and raw time, and put a metal pipe there. It
    /// can be given several times
    #[arg(long, value_name = "METRES:SECONDS", allow_hyphen_values = true, value_parser = point)]
    near: Vec<[f64; 2]>,

    /// The radius of those pipes [default: thin]
    #[arg(long, value_name = "METRES", requires = "near", value_parser = within(Marks::RADII))]
    radius: Option<f64>,

    /// How far to each side of an apex their fits look [default: the depth of the pipe's centre]
    #[arg(long, value_name = "METRES", requires = "near", value_parser = within(Marks::REACHES))]
    reach: Option<f64>,

    /// The wave's velocity in the ground, in metres per second [default: the median of the pipes'
    /// fits, or else 1e8]
    #[arg(long, value_name = "M/S", value_parser = velocity)]
    velocity: Option<f64>,

    /// A layer that lies above the ground of that velocity. Give one for each layer, from the
    /// surface down
    #[arg(long, value_name = "METRES:M/S", value_parser = layer)]
    layer: Vec<VelocityLayer>,

    /// Model only the traces between these two positions
    #[arg(long, value_name = "METRES:METRES", allow_hyphen_values = true, value_parser = section)]
    section: Option<[f64; 2]>,

    /// Take the pulse from the measured direct wave, instead of a Ricker pulse
    #[arg(long)]
    measured_pulse: bool,

    #[command(flatten)]
    reading: ReadingArguments,
}

pub(super) fn model(arguments: &ModelArguments) -> Result<()> {
    ensure_can_write(&arguments.output, "toml", &arguments.input)?;
    let file = arguments.reading.open_line(&arguments.input)?;
    let fit_options = FitOptions {
        radius: arguments.radius.unwrap_or(0.0),
        reach: arguments.reach,
        ..FitOptions::default()
    };
    let fits = arguments
        .near
        .iter()
        .map(|&near| file.fit(near, &fit_options));
    let options = ModelOptions {
        velocity: arguments.velocity,
        layers: arguments.layer.clone(),
        section: arguments.section,
        pipes: fits.collect::<Result<_>>()?,
        measured_pulse: arguments.measured_pulse,
    };
    options.pipes.iter().for_each(print_doubts);
    file.model(&options)?.save(&arguments.output)?;
    print::output(&format!("wrote {}", arguments.output.display()))
}

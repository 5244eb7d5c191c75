//! `groundwave velocity`: finds the velocities of a CMP or WARR gather by semblance.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::fit::ensure_can_write;
use super::parsers::within;
use super::print;
use super::reading_arguments::ReadingArguments;
use crate::base::diagnostic::plain_text;
use crate::base::error::Result;
use crate::base::units::{si, significant};
use crate::format::png;
use crate::processing::{Arrival, VelocityAnalysis};
use crate::scene::{Marks, VelocityLayer};

pub(super) const EXAMPLES: &str = "\
Examples:
  Analyse a CMP gather, and draw its semblance:
    groundwave velocity CMP.DT1 -o semblance.png

  Analyse a WARR gather that the instrument has labelled as a profile:
    groundwave velocity WARR.DT1 --survey warr";

const HEADINGS: [&str; 6] = [
    "arrival",
    "t0, ns",
    "velocity, m/ns",
    "semblance",
    "layer, m",
    "layer, m/ns",
];

/// The options of `groundwave velocity`.
#[derive(Args)]
pub(super) struct VelocityArguments {
    /// A gather, as an HDF5 result or as an instrument's file
    input: PathBuf,

    /// When the middle of the pulse leaves the source, after the first raw sample [default: found
    /// from the direct wave]
    #[arg(long, value_name = "SECONDS", value_parser = within(Marks::TIMES))]
    time_zero: Option<f64>,

    /// Also draw the semblance of each velocity and time
    #[arg(short, long, value_name = "FILE.png")]
    output: Option<PathBuf>,

    /// Print the results as JSON, in SI units
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    reading: ReadingArguments,
}

pub(super) fn velocity(arguments: &VelocityArguments) -> Result<()> {
    if let Some(output) = &arguments.output {
        ensure_can_write(output, "png", &arguments.input)?;
    }
    let file = arguments.reading.open_line(&arguments.input)?;
    let analysis = file.analyse_velocities(arguments.time_zero)?;
    print::plain_warnings(&analysis.warnings);
    if arguments.json {
        print::output(&as_json(&analysis).to_string())?;
    } else {
        print_table(&analysis)?;
    }
    let Some(output) = &arguments.output else {
        return Ok(());
    };
    let name = arguments.input.file_name().unwrap_or_default();
    png::save(
        output,
        &analysis.figure(&plain_text(&name.to_string_lossy())),
    )
}

fn print_table(analysis: &VelocityAnalysis) -> Result<()> {
    let row = |(name, arrival, layer): (&str, Arrival, Option<VelocityLayer>)| {
        let [thickness, velocity] = match layer {
            Some(layer) => {
                [layer.thickness, 1e-9 * layer.velocity].map(|value| significant(value, 3))
            }
            None => Default::default(),
        };
        let [time, own] =
            [1e9 * arrival.time, 1e-9 * arrival.velocity].map(|value| significant(value, 3));
        [
            name.to_owned(),
            time,
            own,
            format!("{:.2}", arrival.semblance),
            thickness,
            velocity,
        ]
    };
    print::table(HEADINGS, analysis.arrivals().into_iter().map(row))?;
    print::output(&format!(
        "\nThe times count from {} after the first sample.",
        si(analysis.time_zero, "s")
    ))?;
    let Some((layers, velocity)) = analysis.ground() else {
        return Ok(());
    };
    let option =
        |layer: &VelocityLayer| format!("--layer {}:{:e} ", layer.thickness, layer.velocity);
    let options: String = layers.iter().map(option).collect();
    print::output(&format!(
        "To use this ground in `export` or `model`, give:\n  {options}--velocity {velocity:e}"
    ))
}

fn as_json(analysis: &VelocityAnalysis) -> Value {
    let arrival = |arrival: Arrival| {
        json!({
            "time": arrival.time,
            "velocity": arrival.velocity,
            "semblance": arrival.semblance,
        })
    };
    let reflection = |(&reflection, layer): (&Arrival, Option<VelocityLayer>)| {
        let mut object = arrival(reflection);
        object["layer_thickness"] = json!(layer.map(|layer| layer.thickness));
        object["layer_velocity"] = json!(layer.map(|layer| layer.velocity));
        object
    };
    let reflections = analysis.reflections.iter().zip(analysis.layers());
    json!({
        "time_zero": analysis.time_zero,
        "warnings": analysis.warnings,
        "air_wave": analysis.air_wave.map(arrival),
        "ground_wave": analysis.ground_wave.map(arrival),
        "reflections": Vec::from_iter(reflections.map(reflection)),
    })
}

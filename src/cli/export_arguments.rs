//! The options of `groundwave export`, and the export that they ask for.

use std::path::PathBuf;

use clap::Args;
use clap::builder::TypedValueParser;

use super::parsers::{between, layer, numbers, one_of, section, up_to, velocity};
use super::reading_arguments::ReadingArguments;
use super::shared_arguments::ComputeArguments;
use crate::base::error::Result;
use crate::base::limits;
use crate::format::export::{Export, FileKind, SnapshotSeries};
use crate::grid::Component;
use crate::processing::{Comparison, Pipeline, ProcessingSettings, TraceChoice};
use crate::scene::{BscanStyle, Hyperbola, Interpretation, Marks, Point, Ruler, VelocityLayer};

pub(super) const EXAMPLES: &str = "\
Examples:
  Simulate a built-in scene and draw its B-scan:
    groundwave export rebar -o rebar.png

  Remove the direct wave from a result, and migrate it at 0.12 m/ns:
    groundwave export rebar.h5 -o out.png --process time-zero,background,migrate --velocity 1.2e8

  Draw the wave of the fifth trace, 3 ns after the start:
    groundwave export rebar.h5 -o wave.png --trace 5 --field-at 3e-9

  Write the raw traces as SEG-Y:
    groundwave export rebar.h5 -o rebar.sgy

  Convert a measured line to HDF5:
    groundwave export LINE.DZT -o line.h5

  Draw a scene's B-scan beside a measured line:
    groundwave export slab.toml --beside LINE.DZT -o both.png

  Record the electric field of the fifth trace every 0.5 ns:
    groundwave export rebar.h5 -o wave.h5 --trace 5 --snapshots 0:3e-9:5e-10 --fields Ez";

const PROCESS_HELP: &str = "\
The processing steps, in order and with commas between them, or `raw` for none [default: \
time-zero,gain for pictures, with dewow first if the traces were measured, and raw for data]";

const PROCESSING_STEPS: &str = "\
The steps are these. A value in brackets is optional. S is in seconds, and HZ in hertz.
  time-zero[=S]      drop the samples before time zero
  dewow[=S]          subtract a running mean of this width
  3d-to-2d           make measured traces like those of a 2D simulation
  background         subtract the median trace
  band-pass[=HZ:HZ]  keep the frequencies between these two
  migrate            collapse hyperbolas (Kirchhoff migration)
  gain[=POWER]       multiply by a power of time
  agc[=S]            automatic gain control over this width
  envelope           take the envelope of each trace";

/// Accepts a gain in decibels.
fn decibels() -> impl TypedValueParser<Value = f64> {
    let [least, greatest] = Interpretation::CONTRASTS;
    between(least, greatest)
}

/// Accepts a receiver's number, counted from 1, or `all`.
fn receiver(text: &str) -> Result<TraceChoice, String> {
    match text.parse() {
        Ok(number @ 1..=limits::RECEIVERS) => Ok(TraceChoice::Receiver(number - 1)),
        _ if text.eq_ignore_ascii_case("all") => Ok(TraceChoice::All),
        _ => Err(format!(
            "give a number from 1 to {}, or `all`",
            limits::RECEIVERS
        )),
    }
}

/// Accepts a pick's position, time and velocity, and its radius if that is not zero.
fn pick(text: &str) -> Result<Hyperbola, String> {
    let has_radius = text.split(':').count() > 3;
    let text = if has_radius {
        text
    } else {
        &format!("{text}:0")
    };
    let [place, time, velocity, radius] = numbers(
        text,
        [
            ("the position in metres", Marks::PLACES),
            ("the time in seconds", Marks::TIMES),
            (
                "the velocity in metres per second",
                Interpretation::VELOCITIES,
            ),
            ("the radius in metres", Marks::RADII),
        ],
    )?;
    Ok(Hyperbola {
        radius,
        ..Hyperbola::new(place, time, velocity)
    })
}

fn ruler(text: &str) -> Result<Ruler, String> {
    let place = ("a position in metres", Marks::PLACES);
    let time = ("a time in seconds", Marks::TIMES);
    let [from_place, from_time, to_place, to_time] = numbers(text, [place, time, place, time])?;
    Ok(Ruler {
        ends: [[from_place, from_time], [to_place, to_time]],
    })
}

/// Accepts the first time, the last time and the interval of a series of snapshots.
fn snapshot_times(text: &str) -> Result<[f64; 3], String> {
    let names = [
        "the first time in seconds",
        "the last time in seconds",
        "the interval in seconds",
    ];
    numbers(text, names.map(|name| (name, [0.0, 1e30])))
}

fn region(text: &str) -> Result<[Point; 2], String> {
    let [left, bottom, right, top] = numbers(text, [("a coordinate in metres", Marks::PLACES); 4])?;
    Ok([[left, bottom], [right, top]])
}

/// The options of `groundwave export`.
#[derive(Args)]
pub(super) struct ExportArguments {
    /// An HDF5 result of Groundwave or gprMax, a measured line (dzt, dt1, rd3, rd7, iprb or sgy),
    /// or a scene to simulate first
    pub input: PathBuf,

    /// The file to write. Its extension chooses the format: png, gif, csv, sgy, dzt or h5
    ///
    /// A png is a picture of the B-scan, and a gif is an animation of the wave. csv, sgy (SEG-Y)
    /// and dzt (GSSI) hold the traces as numbers. h5 holds the raw traces, as `groundwave run`
    /// writes them, or processed ones with their axes. For a diffusion, png, csv and h5 hold the
    /// readings of its probes.
    ///
    /// If the scene has a [radargram] table, a picture takes its processing, velocity, contrast,
    /// style and marks from there, unless options give others.
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,

    #[arg(long, value_name = "STEPS", help = PROCESS_HELP)]
    #[arg(long_help = format!("{PROCESS_HELP}\n\n{PROCESSING_STEPS}"))]
    process: Option<Pipeline>,

    /// The wave's velocity in the ground, in metres per second, for migration and the depth axis.
    /// 0.1 m/ns is 1e8 [default: from the scene's materials, or 1e8 if there is no scene]
    #[arg(long, value_name = "M/S")]
    #[arg(value_parser = velocity)]
    velocity: Option<f64>,

    /// A layer that lies above the ground of that velocity. Give one for each layer, from the
    /// surface down
    #[arg(long, value_name = "METRES:M/S", value_parser = layer)]
    layer: Vec<VelocityLayer>,

    /// Export only the traces between these two positions
    #[arg(long, value_name = "METRES:METRES", allow_hyphen_values = true, value_parser = section)]
    section: Option<[f64; 2]>,

    /// Keep only the targets' echoes, by subtracting a run of the same scene without its targets
    #[arg(long)]
    pub scattered: bool,

    /// The receiver to export, counted from 1, or `all` for every trace of every receiver
    /// [default: the first; for one shot recorded by a row of receivers, all of them side by side]
    #[arg(long, value_parser = receiver)]
    receiver: Option<TraceChoice>,

    /// Export what all the receivers recorded in this one shot, counted from 1
    #[arg(long, conflicts_with = "receiver", value_parser = up_to(limits::TRACES))]
    shot: Option<usize>,

    /// Subtract the traces of this other result, measured line or scene
    #[arg(long, value_name = "OTHER")]
    minus: Option<PathBuf>,

    /// Draw this other result, measured line or scene beside the first, on the same colour scale
    #[arg(long, value_name = "OTHER", conflicts_with = "minus")]
    beside: Option<PathBuf>,

    /// The component of the field to export [default: the strongest electric one]
    #[arg(long, ignore_case = true, value_parser = one_of::<Component>())]
    component: Option<Component>,

    /// Raise the contrast of the B-scan's picture by this many decibels, to show weaker echoes
    /// [default: 0]
    #[arg(long, value_name = "DB")]
    #[arg(allow_negative_numbers = true, value_parser = decibels())]
    contrast: Option<f64>,

    /// How the B-scan's picture shows amplitudes [default: grey]
    #[arg(long, ignore_case = true, value_parser = one_of::<BscanStyle>())]
    style: Option<BscanStyle>,

    /// Draw the hyperbola of a pipe, whose apex is at this position and raw time. It can be given
    /// several times
    #[arg(long, value_name = "METRES:SECONDS:M/S[:RADIUS]", value_parser = pick)]
    pub pick: Vec<Hyperbola>,

    /// Draw a ruler between two points, each of which is a position and a raw time
    #[arg(long, value_name = "METRES:SECONDS:METRES:SECONDS", value_parser = ruler)]
    ruler: Option<Ruler>,

    /// Leave the targets' true outlines off the picture of a migrated B-scan
    #[arg(long)]
    no_outlines: bool,

    /// Write snapshots of the field to an h5 file, from one time to another at an interval, all in
    /// seconds
    #[arg(long, value_name = "FROM:TO:INTERVAL", value_parser = snapshot_times)]
    #[arg(conflicts_with_all = ["field_at", "scattered", "minus", "beside"])]
    snapshots: Option<[f64; 3]>,

    /// The part of the domain that --snapshots keeps, in metres [default: all of it]
    #[arg(long, value_name = "LEFT:BOTTOM:RIGHT:TOP", requires = "snapshots")]
    #[arg(value_parser = region)]
    region: Option<[Point; 2]>,

    /// The components that --snapshots keeps, with commas between them [default: all three]
    #[arg(
        long,
        value_name = "COMPONENTS",
        requires = "snapshots",
        value_delimiter = ','
    )]
    #[arg(ignore_case = true, value_parser = one_of::<Component>())]
    fields: Vec<Component>,

    /// The trace whose wave a gif, --field-at or --snapshots shows, counted from 1 [default: the
    /// middle one]
    #[arg(long, value_parser = up_to(limits::TRACES))]
    trace: Option<usize>,

    /// Draw a snapshot of the field instead of the B-scan, at this time in seconds. 3 ns is 3e-9
    #[arg(long, value_name = "SECONDS", conflicts_with_all = ["minus", "beside"])]
    field_at: Option<f64>,

    /// Amplify the field in a snapshot or a gif by this many decibels, to show weaker waves
    #[arg(long, value_name = "DB", default_value = "0")]
    #[arg(allow_negative_numbers = true, value_parser = decibels())]
    field_gain: f64,

    /// How many traces (A-scans) to simulate, if the input is a scene [default: as the scene says;
    /// for a gprMax model, enough to cross it]
    #[arg(short = 'n', long, value_parser = up_to(limits::TRACES))]
    pub traces: Option<usize>,

    #[command(flatten)]
    pub compute: ComputeArguments,

    #[command(flatten)]
    pub reading: ReadingArguments,
}

impl ExportArguments {
    /// The other run that the input is compared with, and how.
    pub fn other_run(&self) -> Option<(&PathBuf, Comparison)> {
        let minus = self
            .minus
            .as_ref()
            .map(|path| (path, Comparison::Difference));
        minus.or(self
            .beside
            .as_ref()
            .map(|path| (path, Comparison::SideBySide)))
    }

    /// The options that were given among those that choose and process the traces of a B-scan.
    pub fn options_of_bscan(&self) -> Vec<&'static str> {
        given([
            ("--process", self.process.is_some()),
            ("--velocity", self.velocity.is_some()),
            ("--layer", !self.layer.is_empty()),
            ("--section", self.section.is_some()),
            ("--receiver", self.receiver.is_some()),
            ("--shot", self.shot.is_some()),
        ])
    }

    /// The options that were given among those that change only the picture of a B-scan.
    pub fn options_of_picture(&self) -> Vec<&'static str> {
        given([
            ("--contrast", self.contrast.is_some()),
            ("--style", self.style.is_some()),
            ("--pick", !self.pick.is_empty()),
            ("--ruler", self.ruler.is_some()),
            ("--no-outlines", self.no_outlines),
        ])
    }

    /// What to write. `saved` is the interpretation that the scene holds. The user counts receivers
    /// and traces from 1, and the export from 0.
    pub fn to_export(&self, kind: FileKind, saved: Interpretation) -> Result<Export> {
        let pipeline = match (&self.process, &saved.steps) {
            (Some(pipeline), _) => pipeline.clone(),
            (None, Some(steps)) if kind.is_picture() => steps.parse()?,
            (None, _) => kind.default_pipeline(),
        };
        let shot = self.shot.map(|number| TraceChoice::Shot(number - 1));
        let processing = ProcessingSettings {
            traces: self.receiver.or(shot).unwrap_or_default(),
            section: self.section,
            is_thinned: false,
            component: self.component,
            scattered: self.scattered,
            comparison: self.other_run().map(|(_, comparison)| comparison),
            line_origin: saved.marks.line_origin,
            pipeline,
            velocity: self.velocity.or(saved.velocity),
            // The saved layers belong with the saved velocity.
            layers: match self.layer.is_empty() && self.velocity.is_none() {
                true => saved.layers.clone(),
                false => self.layer.clone(),
            },
            spacing: self.reading.spacing,
            contrast: self
                .contrast
                .map_or(saved.contrast, |decibels| decibels as f32),
            style: self.style.unwrap_or(saved.style),
        };
        let mut interpretation = saved;
        let marks = &mut interpretation.marks;
        marks.ruler = self.ruler.or(marks.ruler);
        if !self.pick.is_empty() {
            marks.picks.clone_from(&self.pick);
        }
        let series = self
            .snapshots
            .map(|[first, last, interval]| SnapshotSeries {
                times: [first, last],
                interval,
                region: self.region,
                components: self.fields.clone(),
            });
        Ok(Export {
            processing,
            trace: self.trace.map(|number| number - 1),
            field_at: self.field_at,
            field_gain: self.field_gain as f32,
            interpretation,
            outlines: !self.no_outlines,
            series,
            ..Export::new(self.output.clone())
        })
    }
}

/// The names of the options that are marked as given.
fn given<const N: usize>(options: [(&'static str, bool); N]) -> Vec<&'static str> {
    let given = options.into_iter().filter(|&(_, is_given)| is_given);
    given.map(|(name, _)| name).collect()
}

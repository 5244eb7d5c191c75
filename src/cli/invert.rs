//! `groundwave invert`: finds the permittivity and the conductivity that give some data.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde_json::json;

use super::parsers::numbers;
use super::progress::progress_bar;
use super::reading_arguments::ReadingArguments;
use super::shared_arguments::ComputeArguments;
use super::{print, signals};
use crate::base::error::Result;
use crate::base::units::{counted, duration, si_digits, significant};
use crate::format::hdf5::misleading_name;
use crate::format::{EarlierTraces, refuse_to_overwrite};
use crate::inversion::{Inversion, InversionOptions, Iteration};
use crate::scene::Scene;
use crate::simulation::Context;

pub(super) const EXAMPLES: &str = "\
Examples:
  Invert a cross-hole survey, starting from uniform ground:
    groundwave invert survey.h5 --start uniform.toml -o found.h5

  Run the ground that was found as a scene:
    groundwave run found.h5 -o again.h5";

/// The steps of the progress bar.
const BAR_STEPS: usize = 1000;

/// The options of `groundwave invert`.
#[derive(Args)]
pub(super) struct InvertArguments {
    /// An HDF5 result of Groundwave or gprMax, or a measured line (dzt, dt1, rd3, rd7, iprb or sgy)
    data: PathBuf,

    /// The scene to start from. It gives the grid, the time window, the first guess of the ground and
    /// of the wavelet, and the antennas' direction
    #[arg(long, value_name = "SCENE")]
    start: PathBuf,

    /// The HDF5 file to write
    #[arg(short, long, value_name = "FILE.h5")]
    output: PathBuf,

    /// The upper frequency of each band, in rising order [default: five, from 0.4 to 2 times the
    /// data's centre frequency]
    #[arg(long, value_name = "HZ,HZ,...", value_delimiter = ',')]
    bands: Vec<f64>,

    /// The most iterations in each band
    #[arg(long, default_value_t = InversionOptions::default().iterations)]
    iterations: usize,

    /// Take the start's wavelet as true, instead of fitting one
    #[arg(long)]
    fixed_wavelet: bool,

    /// Let strong traces count for more, instead of dividing each by its root mean square
    #[arg(long)]
    unweighted: bool,

    /// The least and the greatest relative permittivity [default: 1:81]
    #[arg(long, value_name = "LEAST:MOST", value_parser = bounds)]
    permittivity_bounds: Option<[f64; 2]>,

    /// The least and the greatest conductivity, in S/m [default: 0:1]
    #[arg(long, value_name = "LEAST:MOST", value_parser = bounds)]
    conductivity_bounds: Option<[f64; 2]>,

    /// How much faster the loss changes than the permittivity. With 0 the conductivity is fixed
    #[arg(long, value_name = "FACTOR")]
    #[arg(default_value_t = InversionOptions::default().conductivity_scale)]
    conductivity_scale: f64,

    /// Let the cells that are free space in the start change too
    #[arg(long)]
    free_air: bool,

    /// The weight of the total variation. More gives plainer ground
    #[arg(long, value_name = "FACTOR")]
    #[arg(default_value_t = InversionOptions::default().total_variation)]
    total_variation: f64,

    /// The length over which each update is smoothed, in wavelengths of its band
    #[arg(long, value_name = "WAVELENGTHS")]
    #[arg(default_value_t = InversionOptions::default().smoothing)]
    smoothing: f64,

    /// How many earlier steps L-BFGS keeps
    #[arg(long, value_name = "STEPS", default_value_t = InversionOptions::default().history)]
    history: usize,

    /// Where the data's origin lies in the start [default: 0:0; a measured line lies at the start's
    /// source]
    #[arg(long, value_name = "X:Y", allow_hyphen_values = true, value_parser = origin)]
    origin: Option<[f64; 2]>,

    /// The processing steps that the data get first, as for `export`, or `raw` for none [default: raw;
    /// for an instrument's file or SEG-Y, dewow,3d-to-2d]
    #[arg(long, value_name = "STEPS")]
    process: Option<String>,

    /// Go on from the work that an interrupted inversion saved
    #[arg(long)]
    resume: bool,

    /// Discard the work that an interrupted inversion saved, and start again
    #[arg(long, conflicts_with = "resume")]
    restart: bool,

    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    compute: ComputeArguments,

    #[command(flatten)]
    reading: ReadingArguments,
}

fn bounds(text: &str) -> Result<[f64; 2], String> {
    numbers(text, [("LEAST", [0.0, 1e4]), ("MOST", [0.0, 1e4])])
}

fn origin(text: &str) -> Result<[f64; 2], String> {
    numbers(text, [("X", [-1e9, 1e9]), ("Y", [-1e9, 1e9])])
}

impl InvertArguments {
    fn options(&self) -> InversionOptions {
        let usual = InversionOptions::default();
        InversionOptions {
            bands: self.bands.clone(),
            iterations: self.iterations,
            fit_wavelet: !self.fixed_wavelet,
            weigh_traces: !self.unweighted,
            permittivity_bounds: self
                .permittivity_bounds
                .unwrap_or(usual.permittivity_bounds),
            conductivity_bounds: self
                .conductivity_bounds
                .unwrap_or(usual.conductivity_bounds),
            conductivity_scale: self.conductivity_scale,
            fix_air: !self.free_air,
            total_variation: self.total_variation,
            smoothing: self.smoothing,
            history: self.history,
            origin: self.origin,
            process: self.process.clone(),
        }
    }

    fn earlier(&self) -> EarlierTraces {
        match (self.resume, self.restart) {
            (true, _) => EarlierTraces::Resume,
            (_, true) => EarlierTraces::Discard,
            _ => EarlierTraces::Refuse,
        }
    }
}

pub(super) fn invert(arguments: &InvertArguments) -> Result<()> {
    let began = Instant::now();
    let output = &arguments.output;
    refuse_to_overwrite(std::slice::from_ref(&arguments.data), output)?;
    print::plain_warnings(misleading_name(output).as_slice());
    let data = arguments.reading.open(&arguments.data)?;
    let start = Scene::open(&arguments.start)?;
    let compute = &arguments.compute;
    let devices = compute.device.open_all(&compute.options_without_device())?;
    let mut inversion = Inversion::new(&devices, &data, &start, &arguments.options())?;
    let early_warnings = inversion.warnings();
    print::plain_warnings(&early_warnings);

    let has_journal = || output.with_added_extension("resume").exists();
    if arguments.resume && !has_journal() {
        print::remark("there is no saved work to resume, so the inversion starts afresh");
    }
    signals::catch_interrupts();
    let bar = progress_bar(BAR_STEPS);
    let mut is_first_report = true;
    let outcome = inversion.run_to_file(output, arguments.earlier(), |inversion| {
        if std::mem::take(&mut is_first_report) && inversion.progress() > 0.0 {
            let percent = 100.0 * inversion.progress();
            bar.suspend(|| print::remark(&format!("resuming after {percent:.0} % of the work")));
        }
        bar.set_position((inversion.progress() * BAR_STEPS as f64) as u64);
        if let Some(last) = inversion.history().last() {
            let band = si_digits(last.band, "Hz", 3);
            bar.set_message(format!(
                "up to {band}, misfit {}",
                significant(last.misfit, 2)
            ));
        }
        signals::ensure_not_interrupted()
    });
    drop(bar);
    if outcome.is_err() && inversion.progress() > 0.0 && has_journal() {
        print::remark("the work so far is kept; run the same command with --resume to continue");
    }
    outcome?;
    print::plain_warnings(&inversion.warnings()[early_warnings.len()..]);
    print_summary(
        arguments,
        &inversion,
        &devices,
        began.elapsed().as_secs_f64(),
    )
}

fn print_summary(
    arguments: &InvertArguments,
    inversion: &Inversion,
    devices: &[Context],
    seconds: f64,
) -> Result<()> {
    let bands = Vec::from_iter(inversion.history().chunk_by(|a, b| a.band == b.band));
    let output = arguments.output.display();
    if arguments.json {
        let band = |history: &&[_]| {
            let [first, last]: [&Iteration; 2] = [&history[0], &history[history.len() - 1]];
            json!({
                "frequency": first.band,
                "iterations": history.len() - 1,
                "first_misfit": first.misfit,
                "last_misfit": last.misfit,
            })
        };
        let summary = json!({
            "output": output.to_string(),
            "devices": Vec::from_iter(devices.iter().map(|one| one.device().to_string())),
            "seconds": seconds,
            "bands": Vec::from_iter(bands.iter().map(band)),
            "warnings": inversion.warnings(),
        });
        return print::output(&summary.to_string());
    }
    let rows = bands.iter().map(|history| {
        [
            si_digits(history[0].band, "Hz", 3),
            (history.len() - 1).to_string(),
            significant(history[0].misfit, 2),
            significant(history[history.len() - 1].misfit, 2),
        ]
    });
    print::table(["band", "iterations", "first misfit", "last misfit"], rows)?;
    let on = match devices {
        [only] => only.device().to_string(),
        _ => counted(devices.len(), "device"),
    };
    print::output(&format!(
        "wrote {output} after {} on {on}",
        duration(seconds)
    ))
}

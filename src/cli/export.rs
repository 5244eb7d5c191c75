//! `groundwave export`: processes a result or a scene, and writes it in another format.

use std::path::Path;
use std::sync::Arc;

use super::export_arguments::ExportArguments;
use super::print;
use super::progress::progress_bar;
use crate::base::error::{Error, Result};
use crate::format::export::{Export, ExportSource, FileKind};
use crate::format::field::{ReadOptions, is_instrument_file};
use crate::format::{Input, StagedFile, refuse_to_overwrite};
use crate::model::PreparedScene;
use crate::processing::{Dataset, Filter, TraceChoice};
use crate::simulation::memory::MemoryEstimate;
use crate::simulation::{LazyContext, Scan};
use crate::traces::TraceSet;

pub(super) fn export(arguments: &ExportArguments) -> Result<()> {
    let kind = FileKind::of(&arguments.output)?;
    let mut options = arguments.compute.options()?;
    // The options for reading apply to each instrument's file, or else to the input.
    let reads_other = arguments
        .other_run()
        .is_some_and(|(path, _)| is_instrument_file(path));
    let reads_input = is_instrument_file(&arguments.input) || !reads_other;
    let readings = [reads_input, reads_other].map(|is_read| match is_read {
        true => arguments.reading.options(),
        false => ReadOptions::default(),
    });
    let input = Input::open_with(&arguments.input, arguments.traces, readings[0])?;
    print_reading_warnings(&input);
    let is_read_with_options = reads_other || input.reading.is_some();
    if let Some(scene_warning) = &input.scene_warning {
        print::remark(scene_warning);
    }
    ensure_possible(arguments, &input)?;
    let mut export = arguments.to_export(kind, input.interpretation())?;
    if let Some(stale_scene) = &input.stale_scene {
        ensure_needs_no_scene(&export, kind, stale_scene)?;
    }

    // A run that is compared with a stored simulation must have its precision.
    if let Some(stored) = input.trace_set.as_ref().filter(|_| !input.is_measured()) {
        options.precision = stored.precision;
    }
    let context = LazyContext::new(options);
    let scene = input.scene.clone().map(PreparedScene::new);
    if !input.is_result
        && let Some(scene) = &scene
    {
        // Memory is judged first, because painting a model that is too large would take long.
        let device = context.get()?;
        MemoryEstimate::of_one_run(scene.scene(), device.precision()).shots_that_fit(device)?;
        print::warnings(&scene.check(scene.scene().traces())?);
    }
    let mut dataset = gather_traces(&export, input, scene.as_ref(), &context)?;
    if let Some((path, _)) = arguments.other_run() {
        let Some(dataset) = &mut dataset else {
            return Err(no_traces_to_compare(&arguments.input));
        };
        let other = other_run(path, readings[1], &export, &context)?;
        let origin_of_other = other
            .scene
            .as_ref()
            .and_then(|scene| scene.interpretation.marks.line_origin);
        export.processing.line_origin = export.processing.line_origin.or(origin_of_other);
        dataset.other = Some(Arc::new(other));
    }
    if let Some(dataset) = &dataset {
        remark_on_left_out_traces(&export, kind, dataset);
    }
    remark_on_unused_options(arguments, &export, kind, dataset.as_ref());
    let has_own_positions =
        !is_read_with_options && dataset.as_ref().is_some_and(Dataset::has_positions);
    if arguments.reading.spacing.is_some() && has_own_positions {
        print::remark("--spacing is not used, since the traces have positions of their own");
    }
    let percent_bar = progress_bar(100);
    let mut progress = |fraction: f32| {
        percent_bar.set_position((100.0 * fraction) as u64);
        Ok(())
    };
    let mut agreement = None;
    if let Some(line) = dataset.take_if(|dataset| export.is_of_measured_numbers(kind, dataset)) {
        export.write_measured(kind, line, &mut progress)?;
    } else {
        let source = ExportSource {
            scene: scene.as_ref(),
            dataset: dataset.as_ref(),
            context: &context,
        };
        agreement = export.write(&source, &mut progress)?;
    }
    percent_bar.finish_and_clear();
    if let Some(agreement) = agreement {
        print::output(&agreement.to_string())?;
    }
    print::output(&format!("wrote {}", arguments.output.display()))
}

fn print_reading_warnings(input: &Input) {
    if let Some(reading) = &input.reading {
        print::plain_warnings(&reading.warnings);
    }
}

/// Refuses an export that cannot succeed, before any time goes into simulating.
fn ensure_possible(arguments: &ExportArguments, input: &Input) -> Result<()> {
    let input_files = match &input.scene {
        Some(scene) => &scene.inputs,
        None => std::slice::from_ref(&arguments.input),
    };
    refuse_to_overwrite(input_files, &arguments.output)?;
    // Staging a file and dropping it shows that it can be written, and leaves nothing behind.
    StagedFile::new(&arguments.output)?;

    let has_radar_scene = matches!(&input.scene, Some(scene) if scene.diffusion.is_none());
    if arguments.scattered && !has_radar_scene {
        return Err(Error::Request(
            "--scattered runs the scene without its targets, so it needs a radar scene, or a \
             result that holds one"
                .to_owned(),
        ));
    }
    Ok(())
}

/// Refuses an export that would run or store a scene which is no longer that of the result's
/// traces.
/// `stale_scene` says what has changed.
fn ensure_needs_no_scene(export: &Export, kind: FileKind, stale_scene: &str) -> Result<()> {
    let migrates = export.processing.pipeline.has(Filter::Migration);
    let refused = if export.processing.scattered {
        "--scattered would subtract a run of other ground"
    } else if export.is_of_field() || kind == FileKind::Gif {
        "The wave would be computed in other ground"
    } else if kind == FileKind::Hdf5 && !export.changes_traces() {
        "The traces would be stored with a scene that is not theirs"
    } else if migrates && export.processing.velocity.is_none() {
        "Migration would take the velocity of other ground, unless you give --velocity"
    } else {
        print::remark(&format!(
            "{stale_scene}\n\nThe traces are therefore exported without their ground: no target is \
             outlined, and depths are for --velocity, or else for 0.1 m/ns."
        ));
        return Ok(());
    };
    Err(Error::Request(format!("{stale_scene}\n\n{refused}.")))
}

/// The traces that the export needs: a result's own, or those of a scan of the scene. It is `None`
/// if there are none, or if a scene's export does not show them.
fn gather_traces(
    export: &Export,
    input: Input,
    scene: Option<&PreparedScene>,
    context: &LazyContext,
) -> Result<Option<Dataset>> {
    // A snapshot of the field shows no traces, so it needs no scan.
    let scene_to_scan =
        scene.filter(|scene| !export.is_of_field() && scene.scene().gives_radargram());
    let traces = match (input.trace_set, scene_to_scan) {
        (Some(stored), _) => stored,
        (None, Some(scene)) if !input.is_result => scan_with_progress(scene, context)?,
        (None, _) => return Ok(None),
    };
    if input.stale_scene.is_some() {
        // The scene still tells the pulse, but its ground is not that of the traces.
        let mut dataset = Dataset::new(traces, None);
        dataset.scene = scene.map(|scene| scene.scene().clone());
        return Ok(Some(dataset));
    }
    if let Some(scene) = scene {
        // The ground is painted to find its surface and its velocity.
        MemoryEstimate::of(scene.scene(), traces.precision, 0).ensure_fits_host()?;
    }
    let mut dataset = Dataset::new(traces, scene.cloned());
    if export.processing.scattered
        && let Some(scene) = scene_to_scan
    {
        dataset.background = Some(scan_with_progress(scene.background(), context)?);
    }
    Ok(Some(dataset))
}

/// The traces of the result, the measured line or the scene that the input is compared with.
fn other_run(
    path: &Path,
    reading: ReadOptions,
    export: &Export,
    context: &LazyContext,
) -> Result<Dataset> {
    let input = Input::open_with(path, None, reading)?;
    print_reading_warnings(&input);
    let input_files = input.scene.as_ref().map(|scene| scene.inputs.clone());
    refuse_to_overwrite(
        &input_files.unwrap_or(vec![path.to_owned()]),
        &export.output,
    )?;
    let scene = input.scene.clone().map(PreparedScene::new);
    let dataset = gather_traces(export, input, scene.as_ref(), context)?;
    let mut dataset = dataset.ok_or_else(|| no_traces_to_compare(path))?;
    // Two runs that are compared often have the same title.
    dataset.title = path.file_name().unwrap_or_default().display().to_string();
    Ok(dataset)
}

fn no_traces_to_compare(path: &Path) -> Error {
    Error::Request(format!("{} has no radar traces to compare", path.display()))
}

/// Says so if the file will lack some of the input's traces, and the user has not chosen that.
fn remark_on_left_out_traces(export: &Export, kind: FileKind, dataset: &Dataset) {
    let scene = dataset.scene.as_ref();
    if scene.is_some_and(|scene| scene.diffusion.is_some()) && !export.is_of_field() {
        print::remark(
            "only the last survey of this time-lapse is exported; export its scene for the probes \
             and all the surveys",
        );
    }
    let [taken, recorded] = dataset.count_traces(export.processing.traces);
    if export.has_bscan(kind) && export.processing.traces == TraceChoice::Usual && taken < recorded
    {
        print::remark(&format!(
            "only the first receiver is exported, which has {taken} of the {recorded} traces; \
             give `--receiver all` for all of them"
        ));
    }
}

/// Names the options that were given, but have no effect on the file.
fn remark_on_unused_options(
    arguments: &ExportArguments,
    export: &Export,
    kind: FileKind,
    dataset: Option<&Dataset>,
) {
    let remark = |options: Vec<&str>, reason: &str| {
        for option in options {
            print::remark(&format!("{option} is not used, since {reason}"));
        }
    };
    let has_bscan = dataset.is_some() && export.has_bscan(kind);
    if !has_bscan {
        remark(
            arguments.options_of_bscan(),
            "the output has no B-scan to apply it to",
        );
    }
    if !has_bscan || !kind.is_picture() {
        remark(
            arguments.options_of_picture(),
            "this file has no picture to apply it to",
        );
    } else if export.processing.pipeline.has(Filter::Migration) && !arguments.pick.is_empty() {
        remark(vec!["--pick"], "migration collapses the hyperbolas");
    }
}

fn scan_with_progress(scene: &PreparedScene, context: &LazyContext) -> Result<TraceSet> {
    let context = context.get()?;
    let mut bar = progress_bar(scene.scene().traces() * scene.scene().samples());
    let (radargram, _) = Scan::whole(context, scene, &mut bar)?;
    Ok(radargram.trace_set)
}

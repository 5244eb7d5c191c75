//! Pictures and animations of the field. Fields are not stored, so the shot is run again.

use image::RgbaImage;

use super::request::{Export, ExportSource};
use crate::base::error::{Error, Result};
use crate::base::host_memory::ensure_fits_host;
use crate::base::units::duration;
use crate::engine::Timing;
use crate::render::{BscanStrip, FieldFigure, Framing, SCATTERED_GAIN, suggested_scale};
use crate::scene::Scene;
use crate::simulation::memory::MemoryEstimate;
use crate::simulation::{Context, Replay, WavePart};

/// The number of frames in an animation.
const FRAMES: usize = 90;
/// The largest width and height of the field in an animation, in pixels.
const LARGEST_ANIMATED_FIELD: [usize; 2] = [660, 440];
/// The host memory for drawing and encoding one figure, whose size is fixed, in bytes.
pub(super) const FIGURE_BYTES: f64 = 24e6;

/// A shot that is ready to run from rest, and the way in which its field is drawn.
struct DrawnShot {
    /// The trace of the survey, counted from 0.
    trace: usize,
    replay: Replay,
    figure: FieldFigure,
}

impl DrawnShot {
    fn new(export: &Export, source: &ExportSource) -> Result<Self> {
        let prepared = source.required_scene()?;
        let scene = prepared.scene();
        let trace = export.trace_of(scene)?;
        let part = if export.processing.scattered {
            WavePart::Scattered
        } else {
            WavePart::Total
        };
        let context = source.context.get()?;
        ensure_shot_fits(scene, part, context)?;
        let replay = Replay::new(context, prepared, trace, part)?;

        let mut figure = FieldFigure::default_for(replay.stepper());
        if scene.diffusion.is_none()
            && let Some(component) = export.processing.component
            && let Some(field) = scene.grid().field(component)
        {
            figure.quantity = field as usize;
            figure.scale = suggested_scale(replay.stepper(), figure.quantity);
        }
        let mut gain = export.field_gain;
        if replay.is_scattered() {
            gain += SCATTERED_GAIN;
        }
        figure.scale = figure.scale.adjusted(gain);
        Ok(Self {
            trace,
            replay,
            figure,
        })
    }

    /// Runs the shot on to this step, which must not lie in the past.
    fn run_to(&mut self, step: usize) -> Result<()> {
        let steps = step - self.replay.stepper().step();
        self.replay.run(steps, Timing::Off)?;
        Ok(())
    }

    fn draw(&self) -> Result<RgbaImage> {
        self.figure.of_replay(&self.replay)
    }
}

/// Refuses a shot that cannot be run and drawn in the memory that is free.
pub(super) fn ensure_shot_fits(scene: &Scene, part: WavePart, context: &Context) -> Result<()> {
    let mut estimate = MemoryEstimate::of_one_run(scene, context.precision());
    if part == WavePart::Scattered && scene.diffusion.is_none() {
        estimate = estimate.with_background();
        estimate.host += subtraction_bytes(scene);
    }
    estimate.host += FIGURE_BYTES;
    estimate.shots_that_fit(context)?;
    Ok(())
}

/// The host memory for drawing a scattered field: two fields and their difference, in every cell.
fn subtraction_bytes(scene: &Scene) -> f64 {
    3.0 * size_of::<f32>() as f64 * scene.grid().cell_count() as f64
}

/// A picture of the field at a time, in seconds.
pub(super) fn picture(export: &Export, source: &ExportSource, time: f64) -> Result<RgbaImage> {
    let mut shot = DrawnShot::new(export, source)?;
    let timeline = shot.replay.stepper().timeline();
    let end = timeline.steps as f64 * timeline.time_step;
    if !(0.0..=end).contains(&time) {
        return Err(Error::Request(format!(
            "--field-at is in seconds (3 ns is 3e-9), and the run ends at {}",
            duration(end)
        )));
    }
    let step = (time / timeline.time_step).round() as usize;
    if step == 0 && time > 0.0 {
        return Err(Error::Request(format!(
            "--field-at is in seconds (3 ns is 3e-9), and the run's first step ends only at {}",
            duration(timeline.time_step)
        )));
    }
    shot.run_to(step)?;
    shot.draw()
}

/// Pictures of the field at even intervals through the run. If the survey has several radar
/// traces, each picture has the B-scan under it.
pub(super) fn animation(
    export: &Export,
    source: &ExportSource,
    progress: &mut dyn FnMut(f32) -> Result<()>,
) -> Result<Vec<RgbaImage>> {
    let mut shot = DrawnShot::new(export, source)?;
    shot.figure.framing = Framing::fitted(shot.figure.framing.corners, LARGEST_ANIMATED_FIELD);
    let timeline = shot.replay.stepper().timeline();
    let width = shot.draw()?.width();

    let is_radar = shot.replay.stepper().scene().diffusion.is_none();
    let bscan;
    let strip = match source.dataset {
        Some(dataset) if is_radar && dataset.trace_set.traces() > 1 => {
            bscan = export.bscan(dataset, &mut |_| progress(0.0))?.bscan;
            let decoration = export.decoration(dataset, &bscan, None);
            Some(BscanStrip::new(&bscan, decoration, &shot.figure, width))
        }
        _ => None,
    };

    let mut frames = Vec::with_capacity(FRAMES);
    for number in 1..=FRAMES {
        let step = timeline.steps * number / FRAMES;
        shot.run_to(step)?;
        progress(number as f32 / FRAMES as f32)?;
        let field = shot.draw()?;
        let frame = match &strip {
            Some(strip) => strip.under(&field, shot.trace, step as f64 * timeline.time_step),
            None => field,
        };
        if frames.is_empty() {
            // All frames are kept, because their one palette is chosen from them all.
            let mut bytes = (FRAMES * frame.len()) as f64 + FIGURE_BYTES;
            if shot.replay.is_scattered() {
                bytes += subtraction_bytes(shot.replay.stepper().scene());
            }
            ensure_fits_host(bytes, "draw single pictures with --field-at")?;
        }
        frames.push(frame);
    }
    Ok(frames)
}

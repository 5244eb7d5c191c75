//! A time-lapse of radargrams, side by side on one scale.

use image::RgbaImage;

use super::canvas::{Canvas, INK};
use super::{ColourScale, ticks};
use crate::radargram::Radargram;
use crate::units::duration;

const PANEL: [f32; 2] = [270.0, 330.0];
const GAP: f32 = 14.0;
const CORNER: [f32; 2] = [62.0, 72.0];
const MOST_ACROSS: usize = 4;

/// The first receiver's first electric field, as [trace][sample], with a gain in proportion to time.
fn gained(radargram: &Radargram) -> Vec<Vec<f32>> {
    let grid = radargram.scene.grid();
    let trace =
        |trace| radargram.trace(0, grid.component(grid.mode.electric_fields()[0]), trace).unwrap_or(&radargram.silence);
    (0..radargram.traces())
        .map(|index| trace(index).iter().enumerate().map(|(n, value)| (n as f64 * value) as f32).collect())
        .collect()
}

/// Each radargram comes with its time in seconds. All are of one survey.
pub(crate) fn time_lapse_figure(epochs: &[(f64, &Radargram)]) -> RgbaImage {
    let pictures: Vec<_> = epochs.iter().map(|(_, radargram)| gained(radargram)).collect();
    let peak = pictures.iter().flatten().flatten().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs()));
    let (scale, first) = (ColourScale::Symmetric(0.45 * peak), epochs[0].1);
    let (window, pitch) = (first.samples() as f64 * first.time_step() * 1e9, [PANEL[0] + GAP, PANEL[1] + 84.0]);
    let [from, to] = [0, first.traces() - 1].map(|trace| first.position(0, trace).map_or(0.0, |position| position[0]));
    let [across, down] =
        [epochs.len().clamp(2, MOST_ACROSS), epochs.len().div_ceil(MOST_ACROSS)].map(|count| count as f32);
    let mut canvas =
        Canvas::new([(CORNER[0] + across * pitch[0]) as usize, (CORNER[1] + down * pitch[1] - 28.0) as usize]);
    canvas.text("Radargrams on one scale, with a gain in proportion to time", [CORNER[0], 20.0], 0.0, 19.0);
    for (index, ((time, _), traces)) in epochs.iter().zip(&pictures).enumerate() {
        let [left, top] =
            [CORNER[0] + (index % MOST_ACROSS) as f32 * pitch[0], CORNER[1] + (index / MOST_ACROSS) as f32 * pitch[1]];
        for (x, y) in (0..PANEL[0] as usize).flat_map(|x| (0..PANEL[1] as usize).map(move |y| (x, y))) {
            let value = traces[x * traces.len() / PANEL[0] as usize][y * first.samples() / PANEL[1] as usize];
            canvas.fill(
                [left + x as f32, top + y as f32],
                [left + x as f32 + 1.0, top + y as f32 + 1.0],
                scale.colour(value),
            );
        }
        let bottom = top + PANEL[1];
        canvas.frame([left, top], [left + PANEL[0], bottom]);
        canvas.text(&format!("after {}", duration(*time)), [left + PANEL[0] / 2.0, top - 15.0], 0.5, 17.0);
        canvas.text("receiver position (m)", [left + PANEL[0] / 2.0, bottom + 38.0], 0.5, 15.0);
        for (value, label) in ticks(from.min(to), from.max(to), 5.0) {
            let x = left + PANEL[0] * ((value - from) / (to - from)) as f32;
            canvas.fill([x - 0.5, bottom], [x + 0.5, bottom + 5.0], INK);
            canvas.text(&label, [x, bottom + 16.0], 0.5, 15.0);
        }
        if index % MOST_ACROSS == 0 {
            canvas.text("t (ns)", [left - 10.0, top - 20.0], 1.0, 15.0);
            for (value, label) in ticks(0.0, window, 7.0) {
                let y = top + PANEL[1] * (value / window) as f32;
                canvas.fill([left - 5.0, y - 0.5], [left, y + 0.5], INK);
                canvas.text(&label, [left - 9.0, y], 1.0, 15.0);
            }
        }
    }
    canvas.0
}

//! The images that show an inversion: maps of the ground, and radargrams of every trace.

use image::RgbaImage;
use rayon::prelude::*;

use super::colour::{ColourScale, opaque};
use crate::base::precision::peak;
use crate::scene::BscanStyle;
use crate::traces::TraceSet;

/// The most pixels along a side of an image. Every graphics driver takes a texture this large.
pub(crate) const LARGEST_IMAGE: usize = 2048;

/// An image of a table of values, whose first row is at the top. If it has too many for a pixel
/// each, the nearest is taken.
fn table_image(
    [columns, rows]: [usize; 2],
    scale: ColourScale,
    value: impl Fn(usize, usize) -> f64 + Sync,
) -> RgbaImage {
    let [width, height] = [columns, rows].map(|count| count.min(LARGEST_IMAGE));
    let mut image = RgbaImage::new(width as u32, height as u32);
    let pixel_rows = image.par_chunks_mut(4 * width).enumerate();
    pixel_rows.for_each(|(y, row)| {
        let (pixels, _) = row.as_chunks_mut::<4>();
        for (x, pixel) in pixels.iter_mut().enumerate() {
            let value = value(x * columns / width, y * rows / height);
            *pixel = opaque(scale.colour(value as f32));
        }
    });
    image
}

/// An image of one value for each cell. The values go row by row from the bottom.
pub(crate) fn map_image(values: &[f64], cells: [usize; 2], scale: ColourScale) -> RgbaImage {
    let [columns, rows] = cells;
    table_image(cells, scale, |column, row| {
        values[(rows - 1 - row) * columns + column]
    })
}

/// A radargram of every trace of a set, shot by shot. Each trace is divided by the peak of the same
/// trace in `reference`, and is shown as the square root of that, so that weak echoes can be seen.
pub(crate) fn balanced_radargram(set: &TraceSet, reference: &TraceSet) -> RgbaImage {
    let traces = every_trace(set);
    let peaks = Vec::from_iter(every_trace(reference).into_iter().map(peak));
    let scale = ColourScale::Bscan(1.0, BscanStyle::Grey);
    table_image([traces.len(), set.samples()], scale, |trace, sample| {
        let share = traces[trace][sample] / peaks[trace].max(f64::MIN_POSITIVE);
        share.abs().sqrt().copysign(share)
    })
}

/// The first output of each receiver, shot by shot.
fn every_trace(set: &TraceSet) -> Vec<&[f64]> {
    let samples = set.samples();
    let of_shot = |shot: usize| {
        let outputs = set.receivers.iter().map(|one| &one.outputs[0].samples);
        outputs.map(move |all| &all[shot * samples..][..samples])
    };
    (0..set.traces()).flat_map(of_shot).collect()
}

//! An image of a field over the model's materials, at the size at which it will be shown.

use std::collections::HashMap;

use image::RgbaImage;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::colour::{ColourScale, Rgb, WHITE, opaque};
use super::material_colours::material_colours;
use crate::base::units::significant;
use crate::engine::Viewport;
use crate::grid::Grid;
use crate::model::Model;
use crate::scene::{Material, Point};

/// A rectangle of the model's plane, and the size of the image that shows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Framing {
    /// The lower left and upper right corners, in metres.
    pub corners: [Point; 2],
    /// The width and height of the image.
    pub pixels: [usize; 2],
}

impl Framing {
    /// The largest image that fits in `room` pixels, with the same scale on both axes.
    pub fn fitted(corners: [Point; 2], room: [usize; 2]) -> Self {
        let size = [0, 1].map(|axis| corners[1][axis] - corners[0][axis]);
        let pixels_per_metre = (room[0] as f64 / size[0]).min(room[1] as f64 / size[1]);
        Self {
            corners,
            pixels: size.map(|metres| ((metres * pixels_per_metre).round() as usize).max(1)),
        }
    }

    /// The blocks of cells that a device reduces to one value each. A block is at least as large
    /// as a pixel, so that no cell goes unseen.
    pub fn viewport(&self, grid: &Grid) -> Viewport {
        let mut viewport = Viewport {
            first: [0; 2],
            block: [1; 2],
            pixels: [1; 2],
        };
        for axis in 0..2 {
            let cells = grid.cells[axis];
            let [low, high] = self.range_in_cells(grid, axis);
            let cells_per_pixel = (high - low) / self.pixels[axis] as f64;
            // The allowance keeps a rounding error from making the blocks a cell larger.
            let block = ((cells_per_pixel - 0.01).ceil() as usize).max(1);
            // Blocks start at multiples of their size, so they stay put as the view is dragged.
            let first = (low as usize).min(cells - 1) / block * block;
            let end = (high.ceil() as usize).clamp(first + 1, cells);
            viewport.first[axis] = first;
            viewport.block[axis] = block;
            viewport.pixels[axis] = (end - first).div_ceil(block);
        }
        viewport
    }

    /// Where the rectangle starts and ends along an axis, in cells.
    fn range_in_cells(&self, grid: &Grid, axis: usize) -> [f64; 2] {
        self.corners.map(|corner| corner[axis] / grid.spacing[axis])
    }

    /// The cell under the centre of each pixel along an axis, from the left or the bottom.
    fn cells(&self, grid: &Grid, axis: usize) -> Vec<usize> {
        let [low, high] = self.range_in_cells(grid, axis);
        let pixels = self.pixels[axis];
        let cell_under = |pixel: usize| {
            let centre = low + (high - low) * (pixel as f64 + 0.5) / pixels as f64;
            (centre as usize).min(grid.cells[axis] - 1)
        };
        (0..pixels).map(cell_under).collect()
    }

    /// The viewport's block under the centre of each pixel along an axis.
    fn blocks(&self, grid: &Grid, viewport: &Viewport, axis: usize) -> Vec<usize> {
        let block_of = |cell: usize| {
            let block = cell.saturating_sub(viewport.first[axis]) / viewport.block[axis];
            block.min(viewport.pixels[axis] - 1)
        };
        self.cells(grid, axis).into_iter().map(block_of).collect()
    }
}

/// The material under each pixel of a framing, row by row from the top. It does not change as the
/// wave runs, so it can be kept from frame to frame.
pub(crate) struct Backdrop {
    pub framing: Framing,
    /// For each pixel, its material's index in the model's palette.
    pub(super) materials: Vec<u32>,
    /// For each pixel, whether the one to its right or below it has another material.
    pub(super) outline: Vec<bool>,
    /// The colour of each material of the model's palette.
    pub(super) colours: Vec<Rgb>,
    /// The materials that are in view, in the order of the palette.
    pub legend: Vec<LegendEntry>,
}

/// A material's entry in a legend. All the bins of a fractal soil share one.
#[derive(Clone)]
pub(crate) struct LegendEntry {
    pub label: String,
    pub colour: Rgb,
}

impl Backdrop {
    pub fn new(model: &Model, framing: Framing) -> Self {
        let columns = framing.cells(&model.grid, 0);
        let rows = framing.cells(&model.grid, 1);
        let materials: Vec<u32> = rows
            .iter()
            .rev()
            .flat_map(|&j| columns.iter().map(move |&i| model.cells.get([i, j])))
            .collect();
        let colours = material_colours(&model.palette);
        Self {
            framing,
            outline: outline(&model.palette, &materials, columns.len()),
            legend: legend(&model.palette, &colours, &materials),
            colours,
            materials,
        }
    }
}

fn legend(palette: &[Material], colours: &[Rgb], materials: &[u32]) -> Vec<LegendEntry> {
    let runs = materials.chunk_by(|a, b| a == b);
    let mut shown: Vec<usize> = runs.map(|run| run[0] as usize).collect();
    shown.sort_unstable();
    shown.dedup();
    let mut groups: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for index in shown {
        groups.entry(&palette[index].name).or_default().push(index);
    }
    let mut entries = Vec::new();
    for (name, bins) in groups {
        let by_permittivity = |a: &&usize, b: &&usize| {
            let [a, b] = [**a, **b].map(|bin| palette[bin].permittivity);
            a.total_cmp(&b)
        };
        let ends = [
            bins.iter().min_by(by_permittivity),
            bins.iter().max_by(by_permittivity),
        ];
        if name == Material::MAP && bins.len() > 1 {
            // The two ends of a map's range stand for its colour scale.
            entries.extend(ends.into_iter().flatten().map(|&bin| LegendEntry {
                label: format!("εr {}", significant(palette[bin].permittivity, 3)),
                colour: colours[bin],
            }));
        } else {
            entries.push(LegendEntry {
                label: Material::label(name),
                colour: colours[bins[bins.len() / 2]],
            });
        }
    }
    entries
}

/// Finds the boundaries in an image of materials that is `width` pixels wide. The bins of a
/// fractal soil share a name, and count as one material.
fn outline(palette: &[Material], materials: &[u32], width: usize) -> Vec<bool> {
    let mut first_with_name = HashMap::new();
    let mut groups = Vec::with_capacity(palette.len());
    for (index, material) in palette.iter().enumerate() {
        groups.push(*first_with_name.entry(&material.name).or_insert(index));
    }
    let group_at = |pixel: usize| groups[materials[pixel] as usize];
    let is_boundary = |pixel: usize| {
        let right = pixel + 1;
        let below = pixel + width;
        (!right.is_multiple_of(width) && group_at(right) != group_at(pixel))
            || (below < materials.len() && group_at(below) != group_at(pixel))
    };
    (0..materials.len()).map(is_boundary).collect()
}

/// An image of a field, with the values that it shows.
pub(crate) struct FieldPicture {
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub framing: Framing,
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub scale: ColourScale,
    pub image: RgbaImage,
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    viewport: Viewport,
    /// The value of greatest magnitude in each block of the viewport, row by row from the bottom.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    peaks: Vec<f32>,
}

/// What a picture of a field shows at one place.
#[cfg(feature = "window")]
pub(crate) struct ShownValue {
    /// The peak of the field over a block of cells.
    pub value: f32,
    /// The width and height of that block, in cells.
    pub block: [usize; 2],
}

impl FieldPicture {
    /// Colours `peaks`, which has a value for each block of the backdrop's [`Framing::viewport`].
    /// With `show_materials`, materials are outlined, and on a light scale also tinted.
    pub fn new(
        model: &Model,
        backdrop: &Backdrop,
        peaks: Vec<f32>,
        scale: ColourScale,
        show_materials: bool,
    ) -> Self {
        let framing = backdrop.framing;
        let viewport = framing.viewport(&model.grid);
        let block_columns = framing.blocks(&model.grid, &viewport, 0);
        let block_rows = framing.blocks(&model.grid, &viewport, 1);
        let tints: Vec<Rgb> = if show_materials && scale.is_light() {
            backdrop.colours.clone()
        } else {
            vec![WHITE; model.palette.len()]
        };
        let outline_grey = if scale.is_light() { 40 } else { 220 };

        let [width, height] = framing.pixels;
        let mut image = RgbaImage::new(width as u32, height as u32);
        let rows = image.par_chunks_mut(4 * width).enumerate();
        rows.for_each(|(y, row)| {
            let values = &peaks[block_rows[height - 1 - y] * viewport.pixels[0]..];
            let (pixels, _) = row.as_chunks_mut::<4>();
            for (x, pixel) in pixels.iter_mut().enumerate() {
                let at = y * width + x;
                let tint = tints[backdrop.materials[at] as usize];
                let mut colour = multiply(scale.colour(values[block_columns[x]]), tint);
                if show_materials && backdrop.outline[at] {
                    colour = towards_grey(colour, outline_grey);
                }
                *pixel = opaque(colour);
            }
        });
        Self {
            framing,
            scale,
            image,
            viewport,
            peaks,
        }
    }

    /// The value that is shown for a cell. It is `None` for a cell outside the picture.
    #[cfg(feature = "window")]
    pub fn value_at(&self, cell: [usize; 2]) -> Option<ShownValue> {
        let Viewport {
            first,
            block,
            pixels,
        } = self.viewport;
        let column = cell[0].checked_sub(first[0])? / block[0];
        let row = cell[1].checked_sub(first[1])? / block[1];
        if column >= pixels[0] || row >= pixels[1] {
            return None;
        }
        Some(ShownValue {
            value: self.peaks[row * pixels[0] + column],
            block,
        })
    }
}

/// A colour as it looks through a tinted glass.
fn multiply(colour: Rgb, tint: Rgb) -> Rgb {
    [0, 1, 2].map(|channel| (u32::from(colour[channel]) * u32::from(tint[channel]) / 255) as u8)
}

/// A colour moved three quarters of the way to a level of grey.
fn towards_grey(colour: Rgb, grey: u32) -> Rgb {
    colour.map(|channel| ((u32::from(channel) + 3 * grey) / 4) as u8)
}

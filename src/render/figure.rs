//! Pictures with a title, axes in metres, and a colour bar or a legend.

use image::RgbaImage;

use super::canvas::{Canvas, INK};
use super::field::tint;
use super::{Backdrop, ColourScale, FieldPicture, Framing, RECEIVER_COLOUR, SOURCE_COLOUR, ticks};
use crate::diagnostic::plain_text;
use crate::error::Result;
use crate::model::Model;
use crate::scene::Point;
use crate::stepper::{Quantity, Stepper};
use crate::units::duration;

/// The most pixels for the plot itself, and the margins round it.
const ROOM: [usize; 2] = [1100, 800];
const LEFT: f32 = 76.0;
const TOP: f32 = 56.0;
const RIGHT: f32 = 190.0;
const BOTTOM: f32 = 62.0;
const TEXT: f32 = 17.0;
/// The least height of a colour bar or a legend.
const KEY_HEIGHT: usize = 200;

/// One field of the first shot as it stands, between two corners.
pub(crate) fn field_figure(
    simulation: &dyn Stepper,
    quantity: usize,
    scale: ColourScale,
    corners: [Point; 2],
) -> Result<RgbaImage> {
    let (model, framing) = (simulation.model(), Framing::fitted(corners, ROOM));
    let peaks = simulation.view(quantity, framing.viewport(&model.grid))?;
    let picture = FieldPicture::new(model, &Backdrop::new(model, framing), peaks, scale, true);
    let Quantity { name, unit, .. } = &simulation.quantities()[quantity];
    let title = format!("{name} at {}", duration(simulation.step() as f64 * simulation.timeline().time_step));
    let title =
        if simulation.scene().title.is_empty() { title } else { format!("{}: {title}", simulation.scene().title) };
    let mut canvas = plan(model, framing, &picture.image, &title, simulation.marks());

    let (left, height) = (LEFT + framing.pixels[0] as f32 + 24.0, framing.pixels[1].max(KEY_HEIGHT) as f32);
    for y in (0..height as usize).map(|y| y as f32) {
        canvas.fill([left, TOP + y], [left + 18.0, TOP + y + 1.0], scale.along(1.0 - (y + 0.5) / height));
    }
    canvas.frame([left, TOP], [left + 18.0, TOP + height]);
    for (share, label) in scale.labels(unit) {
        canvas.text(&label, [left + 26.0, TOP + (1.0 - share) * height], 0.0, TEXT);
    }
    if let Some(footnote) = scale.footnote(unit) {
        canvas.text(&footnote, [left, TOP + height + 28.0], 0.0, TEXT);
    }
    Ok(canvas.0)
}

/// The materials, and the antennas of the first trace.
pub(crate) fn geometry_figure(model: &Model, title: &str, corners: [Point; 2]) -> RgbaImage {
    let backdrop = Backdrop::new(model, Framing::fitted(corners, ROOM));
    let [width, height] = backdrop.framing.pixels;
    let mut shown: Vec<u32> = backdrop.materials.chunk_by(|a, b| a == b).map(|run| run[0]).collect();
    shown.sort_unstable();
    shown.dedup();
    // Each named material gets a hue of its own; the bins of a soil get darker as they get wetter.
    let mut colours = vec![[0; 3]; model.palette.len()];
    let mut legend = Vec::new();
    for (kind, bins) in
        shown.chunk_by(|&a, &b| model.palette[a as usize].name == model.palette[b as usize].name).enumerate()
    {
        for (bin, &id) in bins.iter().enumerate() {
            let material = &model.palette[id as usize];
            colours[id as usize] = match bins.len() {
                1 if id == 0 || material.is_metal() => tint(material),
                1 => colorous::SET3[(kind + 3) % colorous::SET3.len()].as_array(),
                count => {
                    colorous::YELLOW_ORANGE_BROWN.eval_continuous(0.15 + 0.75 * bin as f64 / count as f64).as_array()
                }
            };
        }
        legend.push((&model.palette[bins[0] as usize].name, colours[bins[bins.len() / 2] as usize]));
    }
    let image = RgbaImage::from_fn(width as u32, height as u32, |x, y| {
        let at = y as usize * width + x as usize;
        let [red, green, blue] = if backdrop.outline[at] { INK } else { colours[backdrop.materials[at] as usize] };
        image::Rgba([red, green, blue, 255])
    });
    let mut canvas = plan(model, backdrop.framing, &image, title, model.antenna_positions(0).collect());
    let (left, row) = (LEFT + width as f32 + 24.0, |index: usize| TOP + 8.0 + 26.0 * index as f32);
    for (index, (label, points_up, colour)) in
        [("source", false, SOURCE_COLOUR), ("receiver", true, RECEIVER_COLOUR)].into_iter().enumerate()
    {
        canvas.marker([left + 8.0, row(index)], points_up, colour);
        canvas.text(label, [left + 26.0, row(index)], 0.0, TEXT);
    }
    for ((name, colour), index) in legend.into_iter().zip(2..height.max(KEY_HEIGHT) / 26 + 2) {
        let (from, to) = ([left, row(index) - 8.0], [left + 16.0, row(index) + 8.0]);
        canvas.fill(from, to, colour);
        canvas.frame(from, to);
        canvas.text(&plain_text(name), [left + 26.0, row(index)], 0.0, TEXT);
    }
    canvas.0
}

/// An image of the plane with its title, axes and antennas, and room for a key on the right.
fn plan(model: &Model, framing: Framing, image: &RgbaImage, title: &str, marks: Vec<(Point, bool)>) -> Canvas {
    let ([width, height], [low, high]) = (framing.pixels.map(|n| n as f32), framing.corners);
    let mut canvas =
        Canvas::new([(LEFT + width + RIGHT) as usize, (TOP + BOTTOM) as usize + framing.pixels[1].max(KEY_HEIGHT)]);
    image::imageops::replace(&mut canvas.0, image, LEFT as i64, TOP as i64);
    canvas.frame([LEFT, TOP], [LEFT + width, TOP + height]);
    canvas.text(&plain_text(title), [LEFT, TOP - 30.0], 0.0, 21.0);
    let share = |value: f64, axis: usize| ((value - low[axis]) / (high[axis] - low[axis])) as f32;
    let pixel_from_world = |[u, v]: Point| [LEFT + share(u, 0) * width, TOP + (1.0 - share(v, 1)) * height];

    for (value, label) in ticks(low[0], high[0], width / 80.0) {
        let [x, y] = pixel_from_world([value, low[1]]);
        canvas.fill([x - 0.5, y], [x + 0.5, y + 6.0], INK);
        canvas.text(&label, [x, y + 18.0], 0.5, TEXT);
    }
    for (value, label) in ticks(low[1], high[1], height / 70.0) {
        let [x, y] = pixel_from_world([low[0], value]);
        canvas.fill([x - 6.0, y - 0.5], [x, y + 0.5], INK);
        canvas.text(&label, [x - 10.0, y], 1.0, TEXT);
    }
    let [across, up] = model.grid.invariant.plane();
    canvas.text(&format!("{across} (m)"), [LEFT + width / 2.0, TOP + height + 42.0], 0.5, TEXT);
    canvas.text(&format!("{up} (m)"), [LEFT - 22.0, TOP - 24.0], 1.0, TEXT);

    for (position, is_source) in marks {
        if (0..2).all(|axis| (low[axis]..=high[axis]).contains(&position[axis])) {
            canvas.marker(
                pixel_from_world(position),
                !is_source,
                if is_source { SOURCE_COLOUR } else { RECEIVER_COLOUR },
            );
        }
    }
    canvas
}

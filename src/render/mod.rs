//! Fields, B-scans and charts as pixels, for the window and for PNG and GIF files alike.
//!
//! The window shares the plain images ([`FieldPicture`], `Bscan::image`), the colour scales and
//! the ticks. A figure is such an image with a title, axes and a key. Figures are drawn on a
//! canvas, so they need no display.

mod animation;
mod axes;
mod bscan_image;
mod canvas;
mod chart;
mod colour;
mod field;
mod field_figure;
mod field_scale;
mod geometry_figure;
#[cfg(feature = "window")]
mod maps;
mod marks;
mod material_colours;
mod probes;
mod radargram;
mod section;
mod semblance;
mod ticks;
mod time_lapse;

pub(crate) use animation::BscanStrip;
pub(crate) use chart::{Chart, Series};
pub(crate) use field::Framing;
pub(crate) use field_figure::FieldFigure;
pub(crate) use field_scale::{SCATTERED_GAIN, suggested_scale};
pub(crate) use geometry_figure::geometry_figure;
pub(crate) use probes::ProbeChart;
pub(crate) use radargram::{Decoration, bscan_figure};
pub(crate) use time_lapse::{survey_changes, time_lapse_figure};
#[cfg(feature = "window")]
pub(crate) use {
    colour::{
        ColourBarLabel, ColourScale, OUTLINE_COLOUR, PICK_COLOUR, RECEIVER_COLOUR, RULER_COLOUR,
        SOURCE_COLOUR, series_colour,
    },
    field::{Backdrop, FieldPicture, LegendEntry, ShownValue},
    field_scale::gain_for_peak,
    maps::{LARGEST_IMAGE, balanced_radargram, map_image},
    probes::SURVEY_AXIS,
    ticks::{Tick, ticks},
};

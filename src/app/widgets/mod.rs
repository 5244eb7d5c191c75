//! The pieces that more than one part of the window draws. None of them knows of `App`.

mod axes;
mod form;
mod grid_lines;
mod list;
mod overlay;
mod unit;

pub(super) use axes::{Axes, LABEL_FONT, VERTICAL_TICK_SPACING, sideways_zoom, wheel_zoom};
pub(super) use form::{Form, finished_text, form, heading, number_field, refuse, take_refusal};
pub(super) use grid_lines::{GRID_COLOUR, linear_label, round_marks};
pub(super) use list::{ROW_HEIGHT, is_adding_to_selection, list_row};
pub(super) use overlay::{OVERLAY_WIDTH, kernel_colour, overlay_ui};
pub(super) use unit::Unit;

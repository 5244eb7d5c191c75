//! How the plots are arranged, and what the pointer is doing to them.

use crate::app::widgets::Axes;
use crate::base::diagnostic::Item;
use crate::processing::{Bscan, PICTURE_TRACES};
use crate::scene::Point;

/// The whole of a radargram's duration or of its line, as fractions of it.
const WHOLE: [f64; 2] = [0.0, 1.0];

/// What the plots remember between frames. It is reset when another scene is opened.
pub struct PlotState {
    /// The fraction of the height that the field takes, once the user has chosen it.
    pub field_fraction: Option<f32>,
    /// The times at the top and the bottom of the radargram, as fractions of its duration.
    pub visible_times: [f64; 2],
    /// The places at its left and its right, as fractions of the whole line.
    pub visible_places: [f64; 2],
    /// Where the wipe between two runs stands, as a fraction of the plot's width.
    pub wipe: f32,
    /// The view that fills the window, if one does.
    pub enlarged: Option<View>,
    pub drag: Option<Drag>,
    /// The point of the ground at which the context menu was opened.
    pub menu_point: Point,
    /// Whether a drag on the radargram draws the ruler, although there is none yet.
    pub awaits_ruler: bool,
    /// Whether the floating window with the radargrams of a time-lapse is open.
    pub show_radargrams_of_time_lapse: bool,
    /// Whether the spectrum is shown in place of the A-scan.
    pub show_spectrum: bool,
    /// Where the field was last drawn.
    pub field: Option<Axes>,
    /// Where the radargram was last drawn.
    pub radargram: Option<Axes>,
}

/// One of the plots in the middle of the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Field,
    /// The radargram, or the readings of a diffusion's probes.
    Radargram,
    Ascan,
}

/// Items of the scene that are being dragged on the field.
pub struct Drag {
    /// All that moves, including fillings and the other antenna of a pair.
    pub items: Vec<Item>,
    /// The index of the first item's handle that is dragged. It is `None` if the items move.
    pub handle: Option<usize>,
    /// The point of the ground that the pointer holds.
    pub held: Point,
}

impl Default for PlotState {
    fn default() -> Self {
        Self {
            field_fraction: None,
            visible_times: WHOLE,
            visible_places: WHOLE,
            wipe: 0.5,
            enlarged: None,
            drag: None,
            menu_point: [0.0; 2],
            awaits_ruler: false,
            show_radargrams_of_time_lapse: false,
            show_spectrum: false,
            field: None,
            radargram: None,
        }
    }
}

impl PlotState {
    /// Zooms the radargram out to its whole line and its whole duration.
    pub fn show_whole_radargram(&mut self) {
        self.visible_times = WHOLE;
        self.visible_places = WHOLE;
    }

    /// The places at the left and the right of the radargram, if the user has zoomed in along it.
    pub fn places_in_view(&self, bscan: &Bscan) -> Option<[f64; 2]> {
        let [start, end] = bscan.line_span;
        let places = self
            .visible_places
            .map(|fraction| start + fraction * (end - start));
        (self.visible_places != WHOLE).then_some(places)
    }

    /// The section of a line of this many traces that has to be processed, unless that is all of
    /// it. It is wider than the view and moves in steps, so that panning seldom needs a new one.
    pub fn section_to_process(&self, bscan: &Bscan, traces: usize) -> Option<[f64; 2]> {
        let [left, right] = self.visible_places.map(|fraction| fraction * traces as f64);
        let step = ((right - left) as usize)
            .next_power_of_two()
            .max(PICTURE_TRACES / 2) as f64
            / 2.0;
        if traces <= PICTURE_TRACES || 3.0 * step >= traces as f64 {
            return None;
        }
        let first = ((left / step).floor() * step).min(traces as f64 - 3.0 * step);
        let [start, end] = bscan.line_span;
        Some([first, first + 3.0 * step].map(|trace| start + (end - start) * trace / traces as f64))
    }

    /// The times at the bottom and the top of the radargram, in seconds from its first sample.
    pub fn times_in_view(&self, bscan: &Bscan) -> [f64; 2] {
        let [top, bottom] = self.visible_times;
        [bottom, top].map(|fraction| fraction * bscan.duration())
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }
}

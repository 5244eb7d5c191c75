//! One trace beside the radargram, or its spectrum, with the traces that are pinned for comparison.

use egui::{
    Align2, Button, Color32, Painter, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2,
};

use super::common::{TOOLBAR_HEIGHT, within};
use super::trace_curves::{MHZ_PER_HZ, spectrum_curve, wiggle_curve};
use crate::app::state::{App, Ascan, Playback, View};
use crate::app::theme::colour;
use crate::app::widgets::{Axes, LABEL_FONT};
use crate::base::precision::peak;
use crate::base::units::{significant, tidy};
use crate::processing::{Bscan, HorizontalAxis};
use crate::render::{RECEIVER_COLOUR, series_colour};

/// The series colour of each pinned trace: orange, blue, red and purple. None is like the green of
/// the current trace.
const PIN_SERIES: [usize; 4] = [1, 0, 2, 6];
/// The colour of the other run's trace, which is pink.
const OTHER_COLOUR: [u8; 3] = [240, 110, 190];
const MOST_PINS: usize = PIN_SERIES.len();
/// A spectrum runs up to this many times the pulse's centre frequency.
const SPECTRUM_RANGE: f64 = 4.0;
/// The spectrum's axis reaches this many times its peak.
const SPECTRUM_HEADROOM: f64 = 1.05;
/// The A-scan's axis reaches this many times its peak.
const TRACE_HEADROOM: f64 = 1.1;
/// A trace whose peak is no greater than this is drawn as if it were zero.
const NEGLIGIBLE_PEAK: f64 = 1e-30;
/// The height of a line of the key, in points.
const KEY_LINE: f32 = 15.0;

impl App {
    /// Draws the A-scan's buttons at the top of `area`, and its plot in `rect`.
    pub(super) fn ascan_ui(&mut self, ui: &mut Ui, area: Rect, rect: Rect) {
        let Some(trace) = self.current_ascan() else {
            return;
        };
        let toolbar = area
            .with_max_y(area.top() + TOOLBAR_HEIGHT)
            .translate(vec2(0.0, 7.0));
        let mut is_pin_clicked = false;
        within(ui, toolbar, |ui| {
            is_pin_clicked = ui.horizontal(|ui| self.ascan_buttons_ui(ui)).inner;
        });

        let Some(bscan) = self.radargram.bscan() else {
            return;
        };
        let other = self.other_ascan();
        let plot = AscanPlot {
            other: other.as_ref(),
            rect,
            painter: ui.painter_at(rect),
            bscan,
            pinned: &self.radargram.pinned,
            current: &trace,
        };
        let axes = if self.plots.show_spectrum {
            plot.draw_spectra(ui)
        } else {
            let now = self.wave_playback().map(Playback::time);
            plot.draw_traces(ui, self.plots.times_in_view(bscan), now)
        };
        axes.frame(ui);
        axes.caption(ui, trace.label.clone(), rect.right());
        // Beside the radargram, the A-scan shares its time axis.
        if self.plots.enlarged == Some(View::Ascan) && !self.plots.show_spectrum {
            axes.left_axis(ui, "t (ns)", 1e-9);
        }

        let key = if self.plots.show_spectrum {
            KeyPlace::Top
        } else {
            KeyPlace::Bottom
        };
        if let Some(index) = plot.key_ui(ui, key) {
            self.radargram.pinned.remove(index);
        }
        if is_pin_clicked {
            self.radargram.pinned.push(trace);
        }
    }

    /// Returns whether Pin was clicked.
    fn ascan_buttons_ui(&mut self, ui: &mut Ui) -> bool {
        ui.spacing_mut().button_padding.x = 5.0;
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.selectable_value(&mut self.plots.show_spectrum, false, "A-scan");
        ui.selectable_value(&mut self.plots.show_spectrum, true, "Spectrum");
        let pin = ui
            .add_enabled(self.radargram.pinned.len() < MOST_PINS, Button::new("Pin"))
            .on_hover_text(
                "Keep this trace on the plot, to compare it with others or after an edit",
            );
        self.enlarge_button_ui(ui, View::Ascan);
        pin.clicked()
    }

    /// The processed trace at the antennas' position. Until the scan has computed that, it is the
    /// raw trace as far as the wave on screen has recorded it.
    fn current_ascan(&self) -> Option<Ascan> {
        let processed = self.radargram.processed()?;
        let bscan = &processed.bscan;
        let index = self.radargram.current_column(bscan, self.playback.as_ref());
        if let Some(playback) = self.wave_playback()
            && (!processed.ready[bscan.columns[index].shot] || self.radargram_stays_stale())
        {
            return Some(raw_ascan(playback));
        }
        Some(processed_ascan(bscan, index))
    }

    /// The other run's trace at the same place, if that run is on show.
    fn other_ascan(&self) -> Option<Ascan> {
        let processed = self.radargram.processed()?;
        let (bscan, other) = (&processed.bscan, &processed.beside.as_ref()?.bscan);
        let index = self.radargram.current_column(bscan, self.playback.as_ref());
        let mut trace = processed_ascan(other, other.nearest_trace(bscan.columns[index].place));
        trace.label.clone_from(&other.title);
        trace.start += bscan.time_zero - other.time_zero;
        Some(trace)
    }
}

/// What the receiver of the wave on screen has recorded so far.
fn raw_ascan(playback: &Playback) -> Ascan {
    let quantity = &playback.info.quantities[playback.quantity].quantity;
    Ascan {
        label: "raw trace so far".to_owned(),
        quantity: format!("{} ({})", quantity.name, quantity.unit),
        values: playback.samples[playback.quantity].clone(),
        start: 0.0,
        time_step: playback.info.timeline.time_step,
    }
}

/// The B-scan's trace with this index.
fn processed_ascan(bscan: &Bscan, index: usize) -> Ascan {
    let column = bscan.columns[index];
    let number = column.index + 1;
    let place = significant(tidy(bscan.axis_value(column.place)), 4);
    let label = if bscan.horizontal_axis == HorizontalAxis::TraceNumber {
        format!(
            "shot {}, receiver {}",
            column.shot + 1,
            column.receiver_index + 1
        )
    } else if bscan.is_gather() {
        format!("trace {number}, offset {place} m")
    } else {
        format!("trace {number} at {place} m")
    };
    let unit = if bscan.unit.is_empty() {
        "scaled"
    } else {
        bscan.unit
    };
    Ascan {
        label,
        quantity: format!("{} ({unit})", bscan.component),
        values: bscan.traces[index].clone(),
        start: bscan.start,
        time_step: bscan.time_step,
    }
}

fn pin_colour(index: usize) -> Color32 {
    colour(series_colour(PIN_SERIES[index]))
}

/// The right-hand corner in which the pinned traces are named.
#[derive(Clone, Copy)]
enum KeyPlace {
    Top,
    Bottom,
}

/// The traces to plot, and where to plot them.
struct AscanPlot<'a> {
    rect: Rect,
    /// It clips to `rect`.
    painter: Painter,
    bscan: &'a Bscan,
    pinned: &'a [Ascan],
    /// The trace of the run that this one is compared with.
    other: Option<&'a Ascan>,
    current: &'a Ascan,
}

impl AscanPlot<'_> {
    /// The traces in the order of drawing, which puts the current one on top.
    fn traces(&self) -> impl Iterator<Item = &Ascan> {
        self.pinned.iter().chain(self.other).chain([self.current])
    }

    /// Draws amplitude against frequency, and returns the axes.
    fn draw_spectra(&self, ui: &Ui) -> Axes {
        let frequency = self.bscan.frequency;
        let curves: Vec<_> = self
            .traces()
            .map(|trace| spectrum_curve(trace, SPECTRUM_RANGE * frequency))
            .collect();
        let amplitudes = curves.iter().flatten().map(|[_, amplitude]| amplitude);
        // The axis must have a length even if every trace is zero.
        let highest = peak(amplitudes).max(f64::MIN_POSITIVE);
        let axes = Axes {
            rect: self.rect,
            across: [0.0, MHZ_PER_HZ * SPECTRUM_RANGE * frequency],
            up: [0.0, SPECTRUM_HEADROOM * highest],
        };
        self.draw_curves(&axes, &curves);
        axes.bottom_axis(ui, "frequency (MHz)");
        axes
    }

    /// Draws the traces down the radargram's time axis, `times`, and returns the axes. A line marks
    /// `now`, the simulated time of the wave on screen, in seconds.
    fn draw_traces(&self, ui: &Ui, times: [f64; 2], now: Option<f64>) -> Axes {
        let rect = self.rect;
        let curves: Vec<_> = self
            .traces()
            .map(|trace| wiggle_curve(trace, self.bscan.start, times, rect.height()))
            .collect();
        let highest = peak(curves.iter().flatten().map(|[value, _]| value));
        let limit = if highest > NEGLIGIBLE_PEAK {
            TRACE_HEADROOM * highest
        } else {
            1.0
        };
        let axes = Axes {
            rect,
            across: [-limit, limit],
            up: times,
        };
        let zero_line = ui.visuals().widgets.noninteractive.bg_stroke;
        self.painter
            .vline(rect.center().x, rect.y_range(), zero_line);
        self.draw_curves(&axes, &curves);
        if let Some(now) = now {
            let y = axes.screen_from_value([0.0, now - self.bscan.start]).y;
            let stroke = Stroke::new(1.0, ui.visuals().weak_text_color());
            self.painter.hline(rect.x_range(), y, stroke);
        }
        axes.bottom_axis(ui, &self.current.quantity);
        axes
    }

    /// Draws one curve for each of [`Self::traces`].
    fn draw_curves(&self, axes: &Axes, curves: &[Vec<[f64; 2]>]) {
        let colours = (0..self.pinned.len())
            .map(pin_colour)
            .chain(self.other.map(|_| colour(OTHER_COLOUR)))
            .chain([colour(RECEIVER_COLOUR)]);
        for (curve, line_colour) in curves.iter().zip(colours) {
            let points = curve.iter().map(|&point| axes.screen_from_value(point));
            self.painter
                .add(Shape::line(points.collect(), Stroke::new(1.3, line_colour)));
        }
    }

    /// Names the other traces. Returns the index of the one that the user clicked to unpin it.
    fn key_ui(&self, ui: &Ui, place: KeyPlace) -> Option<usize> {
        let write = |line: usize, text: String, text_colour: Color32| {
            let offset = KEY_LINE * line as f32;
            let y = match place {
                KeyPlace::Top => self.rect.top() + 20.0 + offset,
                KeyPlace::Bottom => self.rect.bottom() - 3.0 - offset,
            };
            let corner = pos2(self.rect.right() - 4.0, y);
            self.painter
                .text(corner, Align2::RIGHT_BOTTOM, text, LABEL_FONT, text_colour)
        };
        if let Some(other) = self.other {
            write(self.pinned.len(), other.label.clone(), colour(OTHER_COLOUR));
        }
        let mut unpinned = None;
        for (index, pin) in self.pinned.iter().enumerate() {
            let text_area = write(index, format!("{}  ×", pin.label), pin_colour(index));
            let entry = ui.interact(
                text_area,
                ui.scope_id().with(("pin", index)),
                Sense::click(),
            );
            entry.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("Unpin {}", pin.label))
            });
            if entry.on_hover_text("Unpin this trace").clicked() {
                unpinned = Some(index);
            }
        }
        unpinned
    }
}

//! The controls of the hyperbola that measures a velocity, and the table of what it measures.

use egui::style::ScrollAnimation;
use egui::{Grid, Ui};

use crate::app::state::{App, RadargramView};
use crate::app::widgets::{Unit, number_field};
use crate::app::workers::{ProcessedRadargram, ProcessingRequest};
use crate::base::units::{
    LIGHT_SPEED, metres, round_to_digits, significant, tidy, with_uncertainty,
};
use crate::processing::{Bscan, DEFAULT_VELOCITY, Filter, Ground};
use crate::scene::{Hyperbola, Marks, bounds};

/// The time of a new hyperbola's apex, as a fraction of the B-scan's duration, when the shot on
/// screen does not give one.
const DEFAULT_APEX_TIME: f64 = 0.4;
/// The latest time of a new hyperbola's apex, as a fraction of the B-scan's duration. Any later,
/// its limbs would have no room.
const LATEST_APEX_TIME: f64 = 0.85;
/// A measured velocity is rounded to a multiple of this many metres a second before it is used.
const VELOCITY_STEP: f64 = 1e5;

/// The rows of the table, in the order of [`table_column`].
const TABLE_ROWS: [&str; 3] = ["Velocity", "Permittivity", "Depth"];

impl App {
    /// Shows the checkbox that lays a hyperbola on the B-scan, and the hyperbola's controls.
    pub(super) fn hyperbola_ui(&mut self, ui: &mut Ui, bscan: &Bscan) {
        let mut is_shown = !self.radargram.marks.picks.is_empty();
        let checkbox = ui
            .checkbox(&mut is_shown, "Measure with a hyperbola")
            .on_hover_text("You can also double-click an apex, which fits it at once");
        if checkbox.changed() {
            self.radargram.marks.picks =
                Vec::from_iter(is_shown.then(|| self.new_hyperbola(bscan)));
        }
        if self.radargram.marks.picks.len() > 1 {
            picks_ui(ui, &mut self.radargram, bscan);
        }
        let Some(index) = self.radargram.active_pick() else {
            return;
        };
        if bscan.has(Filter::Migration) {
            ui.weak("Migration has collapsed the hyperbolas. Switch it off to measure one.");
            return;
        }
        self.active_pick_ui(ui, index, bscan);
        let pick = self.radargram.marks.picks[index];
        let buttons = ui.horizontal_wrapped(|ui| self.pick_buttons_ui(ui, pick, bscan));
        if std::mem::take(&mut self.radargram.is_pick_new) {
            buttons
                .response
                .scroll_to_me_animation(None, ScrollAnimation::none());
        }
    }

    /// Shows what the pick with this index measures, and the values that its fit assumes.
    fn active_pick_ui(&mut self, ui: &mut Ui, index: usize, bscan: &Bscan) {
        let radargram = &mut self.radargram;
        let hyperbola = &mut radargram.marks.picks[index];
        let processed = radargram.picture.as_ref().map(|picture| &picture.processed);
        // Beside a measured line it is that line which is fitted, and its ground is not known.
        let fits_own_traces = |shown: &&ProcessedRadargram| {
            shown.line_origin.is_none() || shown.processing.comparison.is_none()
        };
        let ground = processed
            .filter(fits_own_traces)
            .and_then(|shown| shown.ground.as_ref());
        table_ui(ui, hyperbola, bscan, ground);
        if let Some((fitted, doubts)) = &radargram.doubts
            && fitted == hyperbola
        {
            for doubt in doubts {
                ui.colored_label(ui.visuals().warn_fg_color, format!("Take care: {doubt}."));
            }
        }
        let before = *hyperbola;
        let wants_fit = ui
            .horizontal(|ui| radius_ui(ui, hyperbola, bscan, ground))
            .inner;
        ui.horizontal(|ui| reach_ui(ui, hyperbola, bscan));
        if *hyperbola != before {
            hyperbola.uncertainty = None;
        }
        if wants_fit {
            self.workers
                .send_to_processor(ProcessingRequest::Fit(*hyperbola));
        }
    }

    fn pick_buttons_ui(&mut self, ui: &mut Ui, pick: Hyperbola, bscan: &Bscan) {
        let fit = ui
            .button("Fit to the echo")
            .on_hover_text("Finds the hyperbola that best matches the echo near this apex");
        if fit.clicked() {
            self.message = None;
            self.workers.send_to_processor(ProcessingRequest::Fit(pick));
        }
        if ui.button("Use its velocity").clicked() {
            let rounded = (pick.velocity / VELOCITY_STEP).round() * VELOCITY_STEP;
            self.radargram.processing.velocity = Some(rounded);
            self.radargram.processing.layers.clear();
        }
        let another = ui
            .button("Add another pick")
            .on_hover_text("Keeps this hyperbola where it is, and adds one for the next echo");
        if another.clicked() {
            let pick = self.new_hyperbola(bscan);
            self.radargram.add_pick(pick);
        }
        if ui
            .button("Save picks…")
            .on_hover_text("Writes them as a CSV table")
            .clicked()
        {
            self.choose_file_for_picks();
        }
        if let Some(document) = &mut self.document
            && ui
                .button("Add to the scene")
                .on_hover_text("Puts an iron pipe where this pick says")
                .clicked()
        {
            let item = document.edit(|scene| scene.add_pipe_under(pick.top(bscan), pick.radius));
            self.selection = vec![item];
        }
    }

    /// A hyperbola whose apex is at the trace and the instant on screen, if an echo from the ground
    /// could be there. Otherwise its apex is near the middle of the view.
    fn new_hyperbola(&self, bscan: &Bscan) -> Hyperbola {
        let [left, right] = self.plots.places_in_view(bscan).unwrap_or(bscan.span());
        let mut place = bscan.column_at(left.midpoint(right)).place;
        let mut time = bscan.start + DEFAULT_APEX_TIME * bscan.duration();
        // The echo of the surface lasts for about one period.
        let earliest = bscan.time_of_depth(0.0) + 1.0 / bscan.frequency;
        let latest = LATEST_APEX_TIME * bscan.duration();
        if let Some(playback) = &self.playback
            && let Some(column) = bscan
                .columns
                .iter()
                .find(|column| column.shot == playback.trace())
            && (earliest..latest).contains(&(playback.time() - bscan.start))
        {
            place = column.place;
            time = playback.time();
        }
        Hyperbola::new(
            Marks::rounded(place),
            Marks::rounded(time),
            DEFAULT_VELOCITY,
        )
    }
}

/// Lists the picks. A click on one gives it the handles.
fn picks_ui(ui: &mut Ui, radargram: &mut RadargramView, bscan: &Bscan) {
    let active = radargram.active_pick();
    let mut removed = None;
    for (index, pick) in radargram.marks.picks.iter().enumerate() {
        let [place, depth] = [pick.place, pick.depth(bscan)].map(|length| significant(length, 3));
        let label = format!("At {place} m, {depth} m deep");
        ui.horizontal(|ui| {
            if ui.selectable_label(active == Some(index), label).clicked() {
                radargram.active_pick = index;
            }
            if ui.small_button("Remove").clicked() {
                removed = Some(index);
            }
        });
    }
    if let Some(index) = removed {
        radargram.marks.picks.remove(index);
    }
}

/// Sets how far to each side of the apex a fit looks.
fn reach_ui(ui: &mut Ui, hyperbola: &mut Hyperbola, bscan: &Bscan) {
    let label = ui.label("Reach").on_hover_text(
        "How far to each side of the apex a fit looks. The side handles stand there.",
    );
    let mut reach = round_to_digits(hyperbola.reach(bscan), 3);
    let [least, greatest] = Marks::REACHES;
    let field = number_field(
        ui,
        &mut reach,
        Unit::METRES,
        least..=greatest,
        bscan.wavelength() / 100.0,
    );
    if field.labelled_by(label.id).changed() {
        hyperbola.reach = Some(reach);
    }
    if hyperbola.reach.is_some()
        && ui
            .small_button("auto")
            .on_hover_text("Let the reach follow the depth")
            .clicked()
    {
        hyperbola.reach = None;
    }
}

/// Sets the radius of the pipe. If the scene is known, a button offers the true radius. Returns
/// whether that was clicked.
fn radius_ui(
    ui: &mut Ui,
    hyperbola: &mut Hyperbola,
    bscan: &Bscan,
    ground: Option<&Ground>,
) -> bool {
    let true_radius = nearest_target_radius(hyperbola, bscan, ground);
    let label = ui.label("Pipe radius").on_hover_text(
        "If you leave the radius of a thick pipe at zero, the measured velocity is too high",
    );
    let wavelength = bscan.wavelength();
    let radius = &mut hyperbola.radius;
    let [least, greatest] = Marks::RADII;
    number_field(
        ui,
        radius,
        Unit::METRES,
        least..=greatest,
        wavelength / 200.0,
    )
    .labelled_by(label.id);

    if let Some(true_radius) = true_radius
        && true_radius != hyperbola.radius
    {
        let button = ui
            .button(format!("true: {}", metres(true_radius)))
            .on_hover_text("Use the true radius of the nearest target, and fit again");
        if button.clicked() {
            hyperbola.radius = true_radius;
            return true;
        }
    }
    false
}

/// Half the width of the target that is nearest to the hyperbola's pipe, in metres.
fn nearest_target_radius(
    hyperbola: &Hyperbola,
    bscan: &Bscan,
    ground: Option<&Ground>,
) -> Option<f64> {
    let target = ground?.nearest_target(hyperbola.top(bscan))?;
    let [low, high] = bounds(&target.outline);
    Some(tidy((high[0] - low[0]) / 2.0))
}

/// The true values that a hyperbola's measurements are compared with.
struct TrueValues<'a> {
    /// The name of the target that they belong to.
    target_name: &'a str,
    column: [String; 3],
}

/// Shows what the hyperbola measures. If the scene is known, the true values of the nearest target
/// stand beside it.
fn table_ui(ui: &mut Ui, hyperbola: &Hyperbola, bscan: &Bscan, ground: Option<&Ground>) {
    let top = hyperbola.top(bscan);
    let surface = bscan.half_space.surface;
    let mut measured = table_column(hyperbola.velocity, surface - top[1]);
    if let Some(uncertainty) = hyperbola.uncertainty {
        let velocity = with_uncertainty(1e-9 * hyperbola.velocity, 1e-9 * uncertainty.velocity);
        measured[0] = format!("{velocity} m/ns");
        measured[2] = format!(
            "{} m",
            with_uncertainty(surface - top[1], uncertainty.depth)
        );
    }
    let truth = ground.and_then(|ground| {
        let target = ground.nearest_target(top)?;
        let velocity = ground.velocity_down_to(target.top);
        Some(TrueValues {
            target_name: &target.name,
            column: table_column(velocity, surface - target.top[1]),
        })
    });

    let grid = Grid::new("pick").striped(true).min_col_width(40.0);
    grid.show(ui, |ui| {
        ui.label("");
        ui.weak("measured");
        if let Some(truth) = &truth {
            ui.weak("true").on_hover_text(format!(
                "The depth of {} in the scene, and the mean velocity of the ground above it",
                truth.target_name
            ));
        }
        ui.end_row();
        for (row, label) in TABLE_ROWS.into_iter().enumerate() {
            ui.label(label);
            ui.strong(&measured[row]);
            if let Some(truth) = &truth {
                ui.label(&truth.column[row]);
            }
            ui.end_row();
        }
    });
}

/// Formats a velocity in metres a second, the relative permittivity (c / v)² that it implies, and a
/// depth in metres.
fn table_column(velocity: f64, depth: f64) -> [String; 3] {
    [
        format!("{} m/ns", significant(1e-9 * velocity, 3)),
        significant((LIGHT_SPEED / velocity).powi(2), 3),
        format!("{} m", significant(depth, 3)),
    ]
}

//! The controls that lead from a measured line to a scene, and that line the two up.

use egui::Ui;

use crate::app::state::App;
use crate::app::widgets::{Unit, form, heading};
use crate::app::workers::{OtherRun, ProcessingRequest};
use crate::processing::{Bscan, HorizontalAxis};
use crate::scene::Marks;

impl App {
    /// Adds nothing unless a line without a scene is open, or a scene is compared with a measured
    /// one.
    pub(super) fn measured_line_ui(&mut self, ui: &mut Ui, bscan: &Bscan) {
        if self.document.is_none() && bscan.horizontal_axis == HorizontalAxis::Position {
            ui.add_space(6.0);
            let model = ui.button("Model this line").on_hover_text(
                "Makes a scene for the part of the line that is in view, with a pipe for each pick, \
                 and shows the two side by side",
            );
            if model.clicked() {
                self.ask_for_model(bscan);
            }
        }
        let Some(processed) = self.radargram.processed() else {
            return;
        };
        let is_compared = processed.processing.comparison.is_some();
        let Some(mut origin) = processed.line_origin.filter(|_| is_compared) else {
            return;
        };
        heading(ui, "The measured line");
        let agreement = processed.agreement;
        let [least, most] = Marks::PLACES;
        origin = self.radargram.marks.line_origin.unwrap_or(origin);
        let is_moved = form(ui, "measured line", |form| {
            if let Some(agreement) = agreement {
                form.text("Correlation", &format!("{:.2}", agreement.correlation));
            }
            form.number(
                "Its 0 m is at",
                &mut origin,
                Unit::METRES,
                least..=most,
                bscan.wavelength() / 100.0,
            );
        });
        if is_moved {
            self.radargram.marks.line_origin = Some(origin);
        }
        let pulse = ui
            .add_enabled(self.document.is_some(), egui::Button::new("Take its pulse"))
            .on_hover_text("Gives the source the current that makes the measured direct wave");
        if pulse.clicked() {
            self.workers
                .send_to_processor(ProcessingRequest::MeasurePulse);
        }
    }

    /// Asks for a scene of the part of the line that is in view.
    fn ask_for_model(&mut self, bscan: &Bscan) {
        let reading = self.files.reading.as_ref();
        let options = reading.map(|reading| reading.options).unwrap_or_default();
        self.message = None;
        self.workers
            .send_to_processor(ProcessingRequest::ModelLine {
                section: self.plots.places_in_view(bscan),
                picks: self.radargram.marks.picks.clone(),
                origin: OtherRun::File(self.source.clone(), options),
            });
    }
}

//! The Invert tab, which starts an inversion and then controls it.

use egui::{Button, ProgressBar, Ui};

use crate::app::files::Purpose;
use crate::app::state::{App, InversionView};
use crate::app::widgets::{Unit, form, heading};
use crate::app::workers::{InversionStage, InversionSubject, Job, OtherRun};
use crate::base::units::{si_digits, significant};
use crate::inversion::{Arrival, InversionOptions};

impl App {
    pub(super) fn invert_ui(&mut self, ui: &mut Ui) {
        ui.add_space(6.0);
        if self.inversion.is_some() {
            self.running_inversion_ui(ui);
            return;
        }
        if self.jobs.is_device_taken() {
            ui.disable();
        }
        ui.label("Inversion finds the ground whose simulated traces match the data.");
        ui.add_space(4.0);
        self.subjects_ui(ui);
        heading(ui, "Its settings");
        options_ui(ui, &mut self.settings.inversion);
        if self.wave_playback().is_some() {
            heading(ui, "What one trace sees");
            self.sensitivity_button_ui(ui);
        }
    }

    /// Adds a button for each thing that can be inverted.
    fn subjects_ui(&mut self, ui: &mut Ui) {
        if self.document.is_none() {
            let button = ui.button("Invert from a start…").on_hover_text(
                "Asks for the scene that gives the grid, and the first guess of the ground",
            );
            if button.clicked() {
                self.choose_file(Purpose::Start);
            }
            return;
        }
        let processed = self.radargram.processed();
        if let Some(other) = processed.and_then(|shown| shown.other_run.as_ref()) {
            let file = match other {
                OtherRun::Kept => None,
                OtherRun::File(path, _) => Some(path.clone()),
            };
            let name = match &file {
                Some(path) => path.file_name().unwrap_or_default().to_string_lossy(),
                None => "the kept run".into(),
            };
            let button = Button::new(format!("Invert {name}")).truncate();
            let button = ui
                .add_enabled(!self.is_opening, button)
                .on_hover_text("Starts from this scene as it is now");
            if button.clicked() {
                self.start_inversion(InversionSubject::OtherRun { file });
            }
        }
        let button = Button::new("Invert this scene's survey");
        let button = ui
            .add_enabled(self.radargram.has_every_trace(), button)
            .on_hover_text("Starts from this scene without its targets, and looks for them")
            .on_disabled_hover_text("The scan must be complete first");
        if button.clicked() {
            self.start_inversion(InversionSubject::OwnSurvey);
        }
    }

    fn sensitivity_button_ui(&mut self, ui: &mut Ui) {
        let Some(bscan) = self.radargram.bscan() else {
            return;
        };
        let column = bscan.columns[self.radargram.current_column(bscan, self.playback.as_ref())];
        ui.label("Click an echo in the radargram to choose it.");
        let is_possible = self.jobs.is_idle() && !self.is_opening;
        let button = ui
            .add_enabled(is_possible, Button::new("Show its sensitivity"))
            .on_hover_text(
                "Maps the ground that sets this echo's time. Until you click one, it takes the \
                 trace's strongest arrival.",
            );
        if button.clicked() {
            self.start_job(Job::Sensitivity(Arrival {
                source: column.source,
                receiver: column.receiver,
                time: self.radargram.clicked_time,
            }));
        }
    }

    fn running_inversion_ui(&mut self, ui: &mut Ui) {
        let Some(inversion) = &mut self.inversion else {
            return;
        };
        progress_ui(ui, inversion);
        let is_finished = inversion.stage() == InversionStage::Finished;
        let (mut keeps, mut discards) = (false, false);
        ui.horizontal_wrapped(|ui| {
            if !is_finished {
                let label = if inversion.wants_pause {
                    "Resume it"
                } else {
                    "Pause it"
                };
                let is_enabled = !self.jobs.is_device_taken();
                if ui.add_enabled(is_enabled, Button::new(label)).clicked() {
                    inversion.set_paused(!inversion.wants_pause);
                }
            }
            keeps = ui
                .add_enabled(inversion.picture.is_some(), Button::new("Keep it…"))
                .on_hover_text("Saves the ground so far as HDF5, which opens as a scene")
                .clicked();
            let label = if is_finished {
                "Discard it"
            } else {
                "Cancel it"
            };
            discards = ui.button(label).clicked();
        });
        for warning in inversion
            .picture
            .iter()
            .flat_map(|one| &one.progress.warnings)
        {
            ui.add_space(4.0);
            ui.colored_label(ui.visuals().warn_fg_color, format!("Take care: {warning}."));
        }
        if keeps {
            self.choose_file_for_inversion();
        }
        if discards {
            self.inversion = None;
        }
    }
}

fn progress_ui(ui: &mut Ui, inversion: &InversionView) {
    let progress = inversion.picture.as_ref().map(|picture| &picture.progress);
    let state = match (inversion.stage(), inversion.wants_pause) {
        _ if progress.is_none() => "Simulating the start…",
        (InversionStage::Finished, _) => "The inversion has finished.",
        (InversionStage::Paused, _) => "The inversion is paused.",
        (InversionStage::Failed, _) => "An iteration has failed.",
        (InversionStage::Running, true) => "Pausing after this iteration…",
        (InversionStage::Running, false) => "Inverting…",
    };
    ui.strong(state);
    let fraction = progress.map_or(0.0, |progress| progress.fraction);
    ui.add(ProgressBar::new(fraction).desired_height(8.0));
    let last = progress.and_then(|progress| progress.history.last());
    // The rows are there from the start, so that the buttons below them do not move.
    let [band, misfit] = last.map_or_else(Default::default, |last| {
        let percent = significant(100.0 * last.misfit, 2);
        [
            si_digits(last.band, "Hz", 3),
            format!("{percent} % of the energy"),
        ]
    });
    form(ui, "inversion's progress", |form| {
        form.text("Band up to", &band);
        form.text("Misfit", &misfit);
    });
}

fn options_ui(ui: &mut Ui, options: &mut InversionOptions) {
    form(ui, "inversion's options", |form| {
        form.count("Iterations a band", &mut options.iterations, 1..=1000);
        let variation = &mut options.total_variation;
        form.number("Total variation", variation, Unit::NONE, 0.0..=1e3, 0.02);
        let [least, most] = &mut options.permittivity_bounds;
        form.number("Least permittivity", least, Unit::NONE, 1.0..=*most, 0.05);
        form.number("Most permittivity", most, Unit::NONE, *least..=1e4, 0.2);
        let tooltip = "Otherwise the start's wavelet is taken to be the true one";
        if let Some(is_on) = form.checkbox("Fit the wavelet", options.fit_wavelet, tooltip) {
            options.fit_wavelet = is_on;
        }
        let tooltip = "Keeps the cells that are free space in the start as they are";
        if let Some(is_on) = form.checkbox("Fix the air", options.fix_air, tooltip) {
            options.fix_air = is_on;
        }
    });
}

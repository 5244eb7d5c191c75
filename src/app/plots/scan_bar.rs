//! The toolbar above the radargram: the scan's progress, the style, the ruler, the comparison of
//! two runs, and Export.

use egui::{Align, Button, Layout, ProgressBar, Slider, SliderClamping, Ui, WidgetInfo};

use crate::app::actions::Action;
use crate::app::files::Purpose;
use crate::app::state::{App, ScanState, View};
use crate::app::workers::{Command, OtherRun, ProcessingRequest};
use crate::base::units::{counted, si_digits};
use crate::processing::Comparison;
use crate::scene::BscanStyle;

/// A toolbar of fewer points than this has its tools in one menu.
const WIDTH_FOR_TOOLS: f32 = 630.0;
/// A toolbar of fewer points than this has no heading.
const WIDTH_FOR_HEADING: f32 = 720.0;
/// The contrast can be raised or lowered by this many decibels.
const CONTRAST_RANGE: f32 = 30.0;

const STYLES: [(BscanStyle, &str); 5] = [
    (BscanStyle::Grey, "Grey"),
    (BscanStyle::BlueRed, "Blue to red"),
    (BscanStyle::BrownGreen, "Brown to green"),
    (BscanStyle::Rainbow, "Rainbow"),
    (BscanStyle::Wiggles, "Wiggles"),
];

const COMPARISONS: [(Option<Comparison>, &str); 4] = [
    (None, "This run alone"),
    (Some(Comparison::SideBySide), "Side by side"),
    (Some(Comparison::Wipe), "Wipe"),
    (Some(Comparison::Difference), "Difference"),
];

impl App {
    pub(super) fn scan_bar_ui(&mut self, ui: &mut Ui) {
        let Some(processed) = self.radargram.processed() else {
            return;
        };
        let total = match self.wave_playback() {
            Some(playback) => playback.scene().traces(),
            None => processed.ready.len(),
        };
        let done = if self.radargram.is_stale {
            0
        } else {
            processed.ready.iter().filter(|&&is_ready| is_ready).count()
        };
        let width = ui.available_width();
        ui.horizontal(|ui| {
            if width >= WIDTH_FOR_HEADING {
                ui.strong("Radargram");
            }
            if done >= total {
                ui.weak(self.describe_finished_scan(total));
            } else {
                self.scan_button_ui(ui);
                if width >= WIDTH_FOR_TOOLS {
                    let progress = ProgressBar::new(done as f32 / total as f32);
                    ui.add(progress.desired_width(50.0).desired_height(8.0));
                }
                ui.weak(format!("{done} of {total}"));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.enlarge_button_ui(ui, View::Radargram);
                self.export_button_ui(ui);
                if width >= WIDTH_FOR_TOOLS {
                    self.tools_ui(ui);
                } else {
                    ui.menu_button("Tools", |ui| self.tools_ui(ui));
                }
            });
        });
    }

    pub(super) fn export_button_ui(&mut self, ui: &mut Ui) {
        let export = ui.add_enabled(self.is_enabled(Action::Export), Button::new("Export…"));
        if export.clicked() {
            self.perform(ui.ctx(), Action::Export);
        }
    }

    /// Adds the tools, either along the toolbar from the right or down a menu.
    fn tools_ui(&mut self, ui: &mut Ui) {
        ui.menu_button("Compare", |ui| self.compare_menu_ui(ui));
        let ruler = Button::new("Ruler").selected(self.is_ruler_on());
        let tooltip = "Measures a distance, a time and a depth. Click again to remove it.";
        if ui.add(ruler).on_hover_text(tooltip).clicked() {
            self.plots.awaits_ruler = !self.is_ruler_on();
            self.radargram.marks.ruler = None;
        }
        ui.menu_button("Style", |ui| {
            for (style, label) in STYLES {
                ui.radio_value(&mut self.radargram.processing.style, style, label);
            }
        });
        contrast_ui(ui, &mut self.radargram.processing.contrast);
    }

    fn compare_menu_ui(&mut self, ui: &mut Ui) {
        let keep = ui
            .add_enabled(
                self.radargram.has_every_trace(),
                Button::new("Keep this run"),
            )
            .on_hover_text("Keeps these traces, to compare with the traces after an edit");
        if keep.clicked() {
            let request = ProcessingRequest::SetOtherRun(OtherRun::Kept);
            self.workers.send_to_processor(request);
            self.radargram
                .processing
                .comparison
                .get_or_insert(Comparison::SideBySide);
        }
        if ui.button("Compare with a file…").clicked() {
            self.choose_file(Purpose::Compare);
        }
        ui.separator();
        let processed = self.radargram.processed();
        let has_other = processed.is_some_and(|processed| processed.other_run.is_some());
        let chosen = &mut self.radargram.processing.comparison;
        for (comparison, label) in COMPARISONS {
            ui.add_enabled_ui(has_other || comparison.is_none(), |ui| {
                ui.radio_value(chosen, comparison, label);
            });
        }
    }

    /// Counts the traces, and says that they came from a file or how long they took.
    fn describe_finished_scan(&self, traces: usize) -> String {
        let traces = counted(traces, "trace");
        if self.radargram.is_stored {
            format!("{traces} from the file")
        } else if let Some(time) = self.radargram.scan_time {
            format!("{traces} in {}", si_digits(time.as_secs_f64(), "s", 2))
        } else {
            traces
        }
    }

    /// Draws the button that cancels a running scan, or resumes one that has stopped.
    fn scan_button_ui(&mut self, ui: &mut Ui) {
        let is_scanning = self.radargram.is_scanning();
        let label = if is_scanning { "Cancel scan" } else { "Scan" };
        let button = Button::new(label).selected(!is_scanning);
        if !ui
            .add_enabled(!self.jobs.is_device_taken(), button)
            .clicked()
        {
            return;
        }
        if is_scanning {
            self.radargram.scan = ScanState::Cancelled;
            self.workers.send(Command::PauseScan);
        } else {
            self.radargram.scan = ScanState::Running;
            self.workers.send(Command::ResumeScan);
        }
        // An interrupted scan is not timed.
        self.radargram.scan_began = None;
    }
}

/// Draws the slider of the contrast, which is in decibels.
fn contrast_ui(ui: &mut Ui, contrast: &mut f32) {
    ui.spacing_mut().slider_width = 70.0;
    let slider = Slider::new(contrast, -CONTRAST_RANGE..=CONTRAST_RANGE)
        .step_by(1.0)
        .clamping(SliderClamping::Edits)
        .show_value(false);
    let response = ui.add(slider);
    response.widget_info(|| WidgetInfo::slider(true, f64::from(*contrast), "Contrast"));
    response.on_hover_text(format!(
        "Contrast: {contrast:+} dB. Raise it to see weaker echoes."
    ));
    ui.label("Contrast");
}

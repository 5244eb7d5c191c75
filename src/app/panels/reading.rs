//! The fields that correct the headers of a measured line, and the warnings that ask for them.

use egui::{CollapsingHeader, RichText, Ui};

use crate::app::state::App;
use crate::app::widgets::{Form, Unit, form};
use crate::base::limits;
use crate::format::field::{ReadOptions, Reading, SurveyKind};

const SURVEYS: [(SurveyKind, &str); 3] = [
    (SurveyKind::Profile, "Profile"),
    (SurveyKind::Cmp, "CMP gather"),
    (SurveyKind::Warr, "WARR gather"),
];

/// The option that a warning names, and the field that stands for it here.
const FIELD_OF_OPTION: [(&str, &str); 5] = [
    ("--channel", "the Channel"),
    ("--sample-interval", "the Sample interval"),
    ("--samples", "the Samples"),
    ("--spacing", "the Trace spacing"),
    ("--offset", "the Antenna offset"),
];

impl App {
    /// Adds nothing unless an instrument's file is open. A change reads that file again.
    pub(super) fn reading_ui(&mut self, ui: &mut Ui) {
        let Some(reading) = &self.files.reading else {
            return;
        };
        let mut options = reading.options;
        CollapsingHeader::new(RichText::new("How the file is read").strong())
            .id_salt(&self.source)
            .default_open(!reading.warnings.is_empty())
            .show_unindented(ui, |ui| {
                form(ui, "reading", |form| fields_ui(form, reading, &mut options))
            });
        for warning in &reading.warnings {
            let names = FIELD_OF_OPTION.into_iter();
            let text = names.fold(warning.clone(), |text, (option, field)| {
                text.replace(option, field)
            });
            ui.colored_label(ui.visuals().warn_fg_color, text + ".");
        }
        if options != reading.options {
            self.message = None;
            self.reload_with(options);
        }
    }
}

/// Each field shows the value that was used, and a change to it sets that option.
fn fields_ui(form: &mut Form, reading: &Reading, options: &mut ReadOptions) {
    let used = reading.used;
    let mut channel = used.channel.unwrap_or(0) + 1;
    if reading.channels > 1 && form.count("Channel", &mut channel, 1..=reading.channels) {
        options.channel = Some(channel - 1);
    }
    let mut samples = used.samples.unwrap_or(1);
    if form.count("Samples", &mut samples, 1..=limits::SAMPLES) {
        options.samples = Some(samples);
    }
    let mut number = |label, value: Option<f64>, unit, [least, most]: [f64; 2], drag_speed| {
        let mut value = value.unwrap_or(0.0);
        let is_changed = form.number(label, &mut value, unit, 0.0..=most, drag_speed);
        (is_changed && value >= least).then_some(value)
    };
    let intervals = ReadOptions::SAMPLE_INTERVALS;
    let interval = number(
        "Sample interval",
        used.sample_interval,
        Unit::NANOSECONDS,
        intervals,
        1e-13,
    );
    options.sample_interval = interval.or(options.sample_interval);
    let spacing = number(
        "Trace spacing",
        used.spacing,
        Unit::METRES,
        ReadOptions::SPACINGS,
        1e-4,
    );
    options.spacing = spacing.or(options.spacing);
    let offset = number(
        "Antenna offset",
        used.offset,
        Unit::METRES,
        ReadOptions::OFFSETS,
        1e-3,
    );
    options.offset = offset.or(options.offset);
    let mut survey = used.survey.unwrap_or_default();
    if form.choice("Survey", &mut survey, &SURVEYS) {
        options.survey = Some(survey);
    }
    if *options != ReadOptions::default() && form.button("Follow the file") {
        *options = ReadOptions::default();
    }
}

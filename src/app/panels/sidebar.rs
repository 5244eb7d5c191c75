//! The sidebar: the scene's title and description, the tabs, and the list of problems.

use egui::text::LayoutJob;
use egui::{
    Align, Atom, Button, FontSelection, Frame, Id, Margin, Panel, RichText, ScrollArea, Ui,
    UiBuilder, vec2,
};

use crate::app::state::{App, Tab};
use crate::base::diagnostic::plain_text;

/// Each tab and its label, from left to right.
const TABS: [(Tab, &str); 4] = [
    (Tab::Build, "Build"),
    (Tab::Survey, "Survey"),
    (Tab::Interpret, "Interpret"),
    (Tab::Invert, "Invert"),
];
/// The height of a tab's button, in points.
const TAB_HEIGHT: f32 = 24.0;
/// A window of fewer points than this has no room for the description.
const HEIGHT_FOR_DESCRIPTION: f32 = 560.0;
/// A title or a description is cut off after this many lines.
const MOST_LINES: usize = 5;

impl App {
    pub(in crate::app) fn sidebar_ui(&mut self, ui: &mut Ui) {
        if !self.problems().is_empty() {
            Panel::bottom("problems")
                .frame(Frame::new().inner_margin(Margin::symmetric(0, 6)))
                .show(ui, |ui| self.problems_ui(ui));
        }
        // With an id of their own, the controls lose no click and no focus when problems come or
        // go.
        let builder = UiBuilder::new().scope_id(Id::unique("tabs"));
        ui.scope_builder(builder, |ui| self.tabs_ui(ui));
    }

    /// Shows the title, the buttons of the tabs, and the tab that is open.
    fn tabs_ui(&mut self, ui: &mut Ui) {
        ui.add_space(6.0);
        self.title_ui(ui);
        ui.add_space(4.0);

        let open_tab = self.open_tab();
        self.tab_buttons_ui(ui, open_tab);
        ScrollArea::vertical()
            .id_salt(open_tab as usize)
            .auto_shrink(false)
            .show(ui, |ui| match open_tab {
                Tab::Build => self.build_ui(ui),
                Tab::Survey => self.survey_ui(ui),
                Tab::Interpret => self.interpret_ui(ui),
                Tab::Invert => self.invert_ui(ui),
            });
    }

    /// Shows the title and the description of what is open.
    fn title_ui(&self, ui: &mut Ui) {
        let title = match &self.document {
            Some(document) => document.scene.title.as_str(),
            None => self.radargram.bscan().map_or("", |bscan| &bscan.title),
        };
        let description = match &self.document {
            Some(document) => document.scene.description.as_str(),
            None if self
                .radargram
                .bscan()
                .is_some_and(|bscan| bscan.is_measured) =>
            {
                "Pick its pipes, and then press Model this line to simulate it."
            }
            None => "This result holds no scene, so there is no wave to show.",
        };
        short_paragraph(ui, RichText::new(plain_text(title)).size(15.0).strong());
        if ui.ctx().content_rect().height() >= HEIGHT_FOR_DESCRIPTION {
            short_paragraph(ui, RichText::new(plain_text(description)).size(12.0));
        }
    }

    /// Whether the tab has anything to show for what is open.
    fn is_tab_enabled(&self, tab: Tab) -> bool {
        let document = self.document.as_ref();
        match tab {
            Tab::Build => document.is_some(),
            Tab::Survey => document.is_some_and(|document| document.scene.has_radar()),
            Tab::Interpret => self.radargram.picture.is_some() || document.is_none(),
            Tab::Invert => self.has_radargram_to_plot() || self.inversion.is_some(),
        }
    }

    /// The tab that the user chose, if it is enabled, or else the first one that is.
    fn open_tab(&self) -> Tab {
        if self.is_tab_enabled(self.settings.tab) {
            return self.settings.tab;
        }
        TABS.into_iter()
            .map(|(tab, _)| tab)
            .find(|&tab| self.is_tab_enabled(tab))
            .unwrap_or(Tab::Build)
    }

    fn tab_buttons_ui(&mut self, ui: &mut Ui, open_tab: Tab) {
        ui.columns(TABS.len(), |columns| {
            for (ui, (tab, label)) in columns.iter_mut().zip(TABS) {
                ui.spacing_mut().button_padding.x = 0.0;
                ui.spacing_mut().icon_spacing = 0.0;
                let button = Button::new((Atom::grow(), label, Atom::grow()))
                    .selected(tab == open_tab)
                    .min_size(vec2(ui.available_width(), TAB_HEIGHT));
                if ui.add_enabled(self.is_tab_enabled(tab), button).clicked() {
                    self.settings.tab = tab;
                }
            }
        });
    }
}

/// Shows at most [`MOST_LINES`] of a text. An empty text takes no room.
fn short_paragraph(ui: &mut Ui, text: RichText) {
    if text.is_empty() {
        return;
    }
    let mut layout = LayoutJob::default();
    text.append_to(&mut layout, ui.style(), FontSelection::Default, Align::Min);
    layout.wrap.max_rows = MOST_LINES;
    ui.label(layout);
}

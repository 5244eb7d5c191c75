//! What the user lays over the radargram: hyperbolas that measure a velocity, and the ruler.

use egui::{
    Align2, Color32, CursorIcon, Painter, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, Vec2,
    WidgetInfo, vec2,
};

use crate::app::theme::colour;
use crate::app::widgets::{Axes, LABEL_FONT};
use crate::base::units::significant;
use crate::processing::Bscan;
use crate::render::{PICK_COLOUR, RULER_COLOUR};
use crate::scene::{Hyperbola, Marks, Ruler};

/// A limb's handle stays at least this many points from the apex.
const NEAREST_LIMB: f32 = 12.0;
/// The opacity of a hyperbola beyond its reach.
const FAINT: f32 = 0.45;
/// The side of the square in which a handle can be grabbed, in points.
const GRIP_SIZE: f32 = 18.0;
/// A handle stays this many points inside the plot, so that it is in reach when its limb is not.
const HANDLE_INSET: f32 = 5.0;

/// A point of the hyperbola that can be dragged. The apex moves the hyperbola, and a limb opens or
/// closes it.
#[derive(Clone, Copy, PartialEq)]
enum Handle {
    LeftLimb,
    RightLimb,
    Apex,
}

impl Handle {
    /// The name that a screen reader gives it. Its egui id is made from this too.
    fn name(self) -> &'static str {
        match self {
            Self::LeftLimb => "Left limb",
            Self::RightLimb => "Right limb",
            Self::Apex => "Apex",
        }
    }
}

/// The radargram that the marks are drawn on.
pub(super) struct MarkedPlot<'a> {
    pub painter: &'a Painter,
    pub axes: &'a Axes,
    pub bscan: &'a Bscan,
}

impl MarkedPlot<'_> {
    /// Draws a pick that has no handles, with only its depth.
    pub fn draw_pick(&self, pick: &Hyperbola) {
        let depth = format!("{} m", significant(pick.depth(self.bscan), 3));
        self.draw_reach(pick, depth);
    }

    /// Draws the part of a pick that a fit looks at, and a label over its apex.
    fn draw_reach(&self, pick: &Hyperbola, label: String) {
        let apex = self.on_screen(pick.place, pick.time);
        if self.axes.rect.x_range().contains(apex.x) {
            self.draw_curve(&self.bscan.reach_curve(pick), colour(PICK_COLOUR));
            self.draw_label(label, apex, colour(PICK_COLOUR));
        }
    }

    pub fn draw_ruler(&self, ruler: &Ruler) {
        let line_colour = colour(RULER_COLOUR);
        let ends = self.draw_curve(&self.bscan.ruler_ends(ruler), line_colour);
        for &end in &ends {
            self.painter
                .circle(end, 3.5, line_colour, Stroke::new(1.0, Color32::BLACK));
        }
        let above = Rect::from_points(&ends).center_top();
        self.draw_label(self.bscan.ruler_label(ruler), above, line_colour);
    }

    /// The place and the time on the simulation's clock at a position of the screen, or at the
    /// nearest one on the plot.
    pub fn point_at(&self, position: Pos2) -> [f64; 2] {
        let [place, time] = self.axes.value_from_screen(self.axes.rect.clamp(position));
        let [start, end] = self.bscan.span();
        [place.clamp(start, end), time.max(0.0) + self.bscan.start].map(Marks::rounded)
    }

    /// Draws the whole hyperbola, and lets the user drag its handles. Those of the limbs stand at
    /// its reach.
    pub fn active_pick_ui(&self, ui: &Ui, hyperbola: &mut Hyperbola) {
        let bscan = self.bscan;
        let curve = bscan.pick_curve(hyperbola).into_iter();
        let points = Vec::from_iter(curve.map(|point| self.axes.screen_from_value(point)));
        let faint = Stroke::new(1.0, colour(PICK_COLOUR).gamma_multiply(FAINT));
        self.painter.add(Shape::line(points.clone(), faint));
        self.draw_reach(hyperbola, bscan.pick_label(hyperbola));
        let distance = hyperbola.reach(bscan);
        let on_curve = |offset: f64| points[bscan.nearest_trace(hyperbola.place + offset)];
        let apex = self.on_screen(hyperbola.place, hyperbola.time);
        // The apex comes last, so that it is on top where the handles overlap.
        let handles = [
            (Handle::LeftLimb, on_curve(-distance)),
            (Handle::RightLimb, on_curve(distance)),
            (Handle::Apex, apex),
        ];
        for (handle, position) in handles {
            let Some(pointer) = self.handle_ui(ui, handle, position) else {
                continue;
            };
            let [place, time] = self.point_at(pointer);
            hyperbola.uncertainty = None;
            if handle == Handle::Apex {
                hyperbola.place = place;
                hyperbola.time = time;
            } else {
                let [nearest, _] = self.axes.value_from_screen(apex + vec2(NEAREST_LIMB, 0.0));
                let reach = (place - hyperbola.place)
                    .abs()
                    .max(nearest - hyperbola.place);
                let [least, greatest] = Marks::REACHES;
                hyperbola.reach = Some(Marks::rounded(reach).clamp(least, greatest));
                let velocity = hyperbola.through(bscan, place, time).velocity;
                hyperbola.velocity = Marks::rounded(velocity);
            }
        }
    }

    /// The position on screen of a place on the line, at a time on the simulation's clock.
    fn on_screen(&self, place: f64, time: f64) -> Pos2 {
        self.axes
            .screen_from_value([place, time - self.bscan.start])
    }

    /// Draws a curve over a dark edge, which sets it off from any background. Returns its points on
    /// screen.
    fn draw_curve(&self, curve: &[[f64; 2]], line_colour: Color32) -> Vec<Pos2> {
        let points: Vec<Pos2> = curve
            .iter()
            .map(|&point| self.axes.screen_from_value(point))
            .collect();
        let edge = Stroke::new(3.2, Color32::from_black_alpha(110));
        self.painter.add(Shape::line(points.clone(), edge));
        self.painter
            .add(Shape::line(points.clone(), Stroke::new(1.6, line_colour)));
        points
    }

    /// Draws a handle. Returns the pointer's position while the user moves it.
    fn handle_ui(&self, ui: &Ui, handle: Handle, position: Pos2) -> Option<Pos2> {
        let centre = self.axes.rect.shrink(HANDLE_INSET).clamp(position);
        let grip = Rect::from_center_size(centre, Vec2::splat(GRIP_SIZE));
        let response = ui.interact(grip, ui.scope_id().with(handle.name()), Sense::drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, handle.name()));
        let radius = if response.hovered() || response.dragged() {
            6.5
        } else {
            5.0
        };
        self.painter.circle(
            centre,
            radius,
            colour(PICK_COLOUR),
            Stroke::new(1.0, Color32::BLACK),
        );
        let response = response.on_hover_cursor(CursorIcon::Grab);
        response
            .interact_pointer_pos()
            .filter(|_| response.drag_delta() != Vec2::ZERO)
    }

    /// Writes text on a dark box just above a point, moved sideways as needed to lie on the plot.
    fn draw_label(&self, text: String, point: Pos2, text_colour: Color32) {
        let galley = self.painter.layout_no_wrap(text, LABEL_FONT, text_colour);
        let area = Align2::CENTER_BOTTOM.anchor_size(point - vec2(0.0, 12.0), galley.size());
        let plot = self.axes.rect.shrink(2.0);
        let shift = (plot.right() - area.right())
            .min(0.0)
            .max(plot.left() - area.left());
        let area = area.translate(vec2(shift, 0.0));
        self.painter
            .rect_filled(area.expand(2.0), 3.0, Color32::from_black_alpha(190));
        self.painter.galley(area.min, galley, text_colour);
    }
}

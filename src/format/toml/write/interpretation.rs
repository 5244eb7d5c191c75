//! Writes `[radargram]`.

use super::writer::Writer;
use crate::base::named::Named;
use crate::scene::{BscanStyle, Interpretation};

pub(super) fn interpretation(out: &mut Writer, interpretation: &Interpretation) {
    let marks = &interpretation.marks;
    out.table("radargram");
    out.optional("process", interpretation.steps.as_deref());
    out.optional("velocity", interpretation.velocity);
    out.unless_default("contrast", f64::from(interpretation.contrast), 0.0);
    let usual_style = BscanStyle::default().name();
    out.unless_default("style", interpretation.style.name(), usual_style);
    out.optional("ruler", marks.ruler.map(|ruler| ruler.ends));
    out.optional("line_origin", marks.line_origin);
    for layer in &interpretation.layers {
        out.list_entry("radargram.layers");
        out.key("thickness", layer.thickness);
        out.key("velocity", layer.velocity);
    }
    for pick in &marks.picks {
        out.list_entry("radargram.picks");
        out.key("position", pick.place);
        out.key("time", pick.time);
        out.key("velocity", pick.velocity);
        out.unless_default("radius", pick.radius, 0.0);
        out.optional("reach", pick.reach);
        if let Some(uncertainty) = pick.uncertainty {
            out.key("position_uncertainty", uncertainty.position);
            out.key("depth_uncertainty", uncertainty.depth);
            out.key("velocity_uncertainty", uncertainty.velocity);
        }
    }
}

//! Reads `[radargram]`.

use super::section::Section;
use crate::base::units::significant;
use crate::processing::Pipeline;
use crate::scene::{Hyperbola, Interpretation, Marks, Ruler, Uncertainty, VelocityLayer};

pub(super) fn interpretation(section: &mut Section) -> Interpretation {
    let steps: Option<String> = section.optional("process");
    if let Some(Err(why)) = steps.as_deref().map(str::parse::<Pipeline>) {
        section.report(section.origin.of("process").error(why.to_string()));
    }
    let velocity = section.optional("velocity");
    check(
        section,
        "velocity",
        velocity,
        Interpretation::VELOCITIES,
        "m/s",
    );
    let contrast = section.optional("contrast");
    check(
        section,
        "contrast",
        contrast,
        Interpretation::CONTRASTS,
        "dB",
    );
    let ruler: Option<[[f64; 2]; 2]> = section.optional("ruler");
    for [place, time] in ruler.into_iter().flatten() {
        check(section, "ruler", Some(place), Marks::PLACES, "m");
        check(section, "ruler", Some(time), Marks::TIMES, "s");
    }
    let line_origin = section.optional("line_origin");
    check(section, "line_origin", line_origin, Marks::PLACES, "m");
    Interpretation {
        steps,
        velocity,
        layers: section.list("layers", layer),
        contrast: contrast.unwrap_or(0.0) as f32,
        style: section.choice("style").unwrap_or_default(),
        marks: Marks {
            picks: section.list("picks", pick),
            ruler: ruler.map(|ends| Ruler { ends }),
            line_origin,
        },
    }
}

fn layer(section: &mut Section) -> VelocityLayer {
    let thickness = section.required("thickness");
    let velocity = section.required("velocity");
    if !section.has_errors() {
        let thicknesses = VelocityLayer::THICKNESSES;
        check(section, "thickness", Some(thickness), thicknesses, "m");
        let velocities = Interpretation::VELOCITIES;
        check(section, "velocity", Some(velocity), velocities, "m/s");
    }
    VelocityLayer {
        thickness,
        velocity,
    }
}

fn uncertainty(section: &mut Section) -> Option<Uncertainty> {
    let position = section.optional("position_uncertainty");
    let depth = section.optional("depth_uncertainty");
    let velocity = section.optional("velocity_uncertainty");
    let values = [
        ("position_uncertainty", position, "m"),
        ("depth_uncertainty", depth, "m"),
        ("velocity_uncertainty", velocity, "m/s"),
    ];
    for (key, value, unit) in values {
        check(section, key, value, [0.0, 1e12], unit);
    }
    let given = values.iter().find(|(_, value, _)| value.is_some());
    let missing = values.iter().find(|(_, value, _)| value.is_none());
    if let (Some((given, ..)), Some((missing, ..))) = (given, missing)
        && !section.has_errors()
    {
        let message = format!("a pick with `{given}` needs `{missing}` too");
        section.report(section.origin.of(given).error(message));
    }
    Some(Uncertainty {
        position: position?,
        depth: depth?,
        velocity: velocity?,
    })
}

fn pick(section: &mut Section) -> Hyperbola {
    let pick = Hyperbola {
        place: section.required("position"),
        time: section.required("time"),
        velocity: section.required("velocity"),
        radius: section.optional("radius").unwrap_or(0.0),
        reach: section.optional("reach"),
        uncertainty: uncertainty(section),
    };
    if !section.has_errors() {
        check(section, "position", Some(pick.place), Marks::PLACES, "m");
        check(section, "time", Some(pick.time), Marks::TIMES, "s");
        let velocities = Interpretation::VELOCITIES;
        check(section, "velocity", Some(pick.velocity), velocities, "m/s");
        check(section, "radius", Some(pick.radius), Marks::RADII, "m");
        check(section, "reach", pick.reach, Marks::REACHES, "m");
    }
    pick
}

/// Reports a value that is given and lies outside its range.
fn check(section: &Section, key: &str, value: Option<f64>, [least, most]: [f64; 2], unit: &str) {
    if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
        let message = format!(
            "`{key}` must be between {} and {} {unit}, but is {value}",
            significant(least, 3),
            significant(most, 3)
        );
        section.report(section.origin.of(key).error(message));
    }
}

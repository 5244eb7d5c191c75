//! Parsers for the values of options.

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};

use crate::base::named::Named;
use crate::base::units::significant;
use crate::scene::{Interpretation, Marks, VelocityLayer};

/// Accepts the name of any value of `T`, and lists those names in `--help`.
pub(super) fn one_of<T: Named + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::names())
        .map(|name| T::from_name(&name).expect("clap allows only these names"))
}

/// Accepts a whole number from 1 to `most`.
pub(super) fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

/// Accepts any number from `least` to `most`.
pub(super) fn between(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| match text.parse() {
        Ok(number) if (least..=most).contains(&number) => Ok(number),
        _ => Err(format!(
            "give a number from {} to {}",
            significant(least, 3),
            significant(most, 3)
        )),
    }
}

/// Reads numbers that have colons between them. Each comes with its name and its range.
pub(super) fn numbers<const N: usize>(
    text: &str,
    expected: [(&str, [f64; 2]); N],
) -> Result<[f64; N], String> {
    let words: Vec<&str> = text.split(':').collect();
    if words.len() != N {
        let names = expected.map(|(name, _)| name).join(", ");
        return Err(format!("give these with colons between them: {names}"));
    }
    let mut values = [0.0; N];
    for (index, (name, [least, most])) in expected.into_iter().enumerate() {
        let number = between(least, most)(words[index].trim());
        values[index] = number.map_err(|why| format!("for {name}, {why}"))?;
    }
    Ok(values)
}

/// Accepts any number in a range.
pub(super) fn within([least, most]: [f64; 2]) -> impl Fn(&str) -> Result<f64, String> + Clone {
    between(least, most)
}

/// Accepts a velocity in metres per second.
pub(super) fn velocity(text: &str) -> Result<f64, String> {
    within(Interpretation::VELOCITIES)(text)
        .map_err(|why| format!("{why}, in metres per second: 0.1 m/ns is 1e8"))
}

/// Accepts a layer's thickness and its velocity.
pub(super) fn layer(text: &str) -> Result<VelocityLayer, String> {
    let [thickness, velocity] = numbers(
        text,
        [
            ("the thickness in metres", VelocityLayer::THICKNESSES),
            (
                "the velocity in metres per second",
                Interpretation::VELOCITIES,
            ),
        ],
    )?;
    Ok(VelocityLayer {
        thickness,
        velocity,
    })
}

/// Accepts the two ends of a part of a line, in either order.
pub(super) fn section(text: &str) -> Result<[f64; 2], String> {
    let [one, other] = numbers(text, [("a position in metres", Marks::PLACES); 2])?;
    Ok([one.min(other), one.max(other)])
}

/// Accepts a position and a time.
pub(super) fn point(text: &str) -> Result<[f64; 2], String> {
    let time = ("the time in seconds (12 ns is 12e-9)", Marks::TIMES);
    numbers(text, [("the position in metres", Marks::PLACES), time])
}

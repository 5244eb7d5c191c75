//! Physical constants, and the rounding and writing of quantities for people to read.
//!
//! The constants are those of CODATA 2022, as in gprMax 4. The 2018 values would change a trace by
//! 7e-10.

/// The speed of light in a vacuum, in metres per second.
pub(crate) const LIGHT_SPEED: f64 = 299_792_458.0;
/// The permittivity of a vacuum, in farads per metre.
pub(crate) const EPSILON_0: f64 = 8.854_187_818_8e-12;
/// The permeability of a vacuum, in henries per metre.
pub(crate) const MU_0: f64 = 1.256_637_061_27e-6;

/// Added before rounding down, so that a number which should be whole but has come out just below
/// is not rounded down by one.
const ROUNDING_SLACK: f64 = 1e-9;

/// Rounds to this many significant decimal digits.
pub(crate) fn round_to_digits(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1)
        .parse()
        .expect("every formatted f64 can be parsed, even an infinity or NaN")
}

/// Writes a number with at most this many significant digits, and no trailing zeros. A very large
/// or very small number gets an exponent.
pub(crate) fn significant(value: f64, digits: usize) -> String {
    let rounded = round_to_digits(value, digits);
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}

/// Removes the rounding error that arithmetic on decimals leaves, so that 0.1 + 0.2 gives 0.3.
pub(crate) fn tidy(value: f64) -> f64 {
    /// Anything smaller is taken as the error of a difference that should be zero.
    const NEGLIGIBLE: f64 = 1e-13;
    if value.abs() < NEGLIGIBLE {
        0.0
    } else {
        round_to_digits(value, 10)
    }
}

/// Rounds a positive number down to two significant digits.
pub(crate) fn round_down(value: f64) -> f64 {
    let second_digit = 10f64.powf(value.log10().floor() - 1.0);
    let rounded = (value / second_digit + ROUNDING_SLACK).floor() * second_digit;
    round_to_digits(rounded, 2)
}

/// Writes a quantity with an SI prefix and at most four digits: `si(6e-9, "s")` is "6 ns".
pub(crate) fn si(value: f64, unit: &str) -> String {
    si_digits(value, unit, 4)
}

/// Writes a quantity with an SI prefix and at most this many significant digits. Zero, and a value
/// beyond the range of the prefixes, get no prefix.
pub(crate) fn si_digits(value: f64, unit: &str, digits: usize) -> String {
    /// The prefixes for 1000⁻⁵ to 1000⁵.
    const PREFIXES: [&str; 11] = ["f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P"];
    const LARGEST_POWER: f64 = (PREFIXES.len() / 2) as f64;
    // Rounding comes first, since it can carry the value over to the next prefix.
    let rounded = round_to_digits(value, digits);
    let power = ((rounded.abs().log10() + ROUNDING_SLACK) / 3.0).floor();
    if !(-LARGEST_POWER..=LARGEST_POWER).contains(&power) {
        return format!("{} {unit}", significant(value, digits));
    }
    let prefix = PREFIXES[(power + LARGEST_POWER) as usize];
    let number = significant(rounded / 1000f64.powf(power), digits);
    format!("{number} {prefix}{unit}")
}

/// Writes a length in metres with no prefix, as a scene file gives it.
pub(crate) fn metres(value: f64) -> String {
    format!("{} m", significant(value, 6))
}

/// A unit that times are shown in.
#[derive(Clone, Copy)]
pub(crate) struct TimeUnit {
    pub name: &'static str,
    /// The unit's length, in seconds.
    pub seconds: f64,
}

impl TimeUnit {
    const fn new(name: &'static str, seconds: f64) -> Self {
        Self { name, seconds }
    }
}

/// The unit that suits a span of time. This is the largest unit that fits into the span twice.
pub(crate) fn time_unit(seconds: f64) -> TimeUnit {
    const SECOND: TimeUnit = TimeUnit::new("s", 1.0);
    const NANOSECOND: TimeUnit = TimeUnit::new("ns", 1e-9);
    const UNITS: [TimeUnit; 5] = [
        TimeUnit::new("years", 365.25 * 86400.0),
        TimeUnit::new("days", 86400.0),
        TimeUnit::new("h", 3600.0),
        SECOND,
        TimeUnit::new("ms", 1e-3),
    ];
    if seconds == 0.0 {
        return SECOND;
    }
    UNITS
        .into_iter()
        .find(|unit| seconds >= 2.0 * unit.seconds)
        .unwrap_or(NANOSECOND)
}

/// Writes a span of time in the unit that suits it, from nanoseconds to years.
pub(crate) fn duration(seconds: f64) -> String {
    let unit = time_unit(seconds);
    format!("{} {}", significant(seconds / unit.seconds, 4), unit.name)
}

/// Writes a count with its noun, as in "1 trace" and "2 traces".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{ending}")
}

/// A value and its uncertainty, such as "0.532 ± 0.012". The uncertainty keeps two digits, and the
/// value as many decimals.
pub(crate) fn with_uncertainty(value: f64, uncertainty: f64) -> String {
    let decimals = (1.0 - uncertainty.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$} ± {uncertainty:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_follow_the_rounded_value() {
        assert_eq!(si(6e-9, "s"), "6 ns");
        assert_eq!(si(999_999.9, "Hz"), "1 MHz");
        assert_eq!(si(-0.01234, "m"), "-12.34 mm");
        assert_eq!(si(0.0, "m"), "0 m");
        assert_eq!(si(1e-20, "s"), "1e-20 s");
    }
}

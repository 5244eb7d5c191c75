//! The two floating-point precisions, and arrays that may be of either.

use std::fmt::Debug;
use std::ops::Range;

use super::named::named;

/// The width of the floating-point numbers that a simulation computes with.
///
/// Result files store their traces and fields in the same precision. The library returns `f64`
/// in either case, which holds a single-precision value exactly. The names for `Display` and
/// `FromStr` are `single` and `double`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// 32 bits, or about 7 significant digits. This is also gprMax's default.
    #[default]
    Single,
    /// 64 bits, or about 16 significant digits. The fields take twice the memory.
    Double,
}

named!(Precision { Single => "single", Double => "double" });

impl Precision {
    /// The size of one number, in bytes.
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::Single => size_of::<f32>(),
            Self::Double => size_of::<f64>(),
        }
    }
}

/// The largest magnitude among the values, or zero if there are none.
pub(crate) fn peak<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values
        .into_iter()
        .fold(0.0, |peak, value| peak.max(value.abs()))
}

/// `f32` or `f64`, for code that is written once for both precisions.
pub(crate) trait Real:
    num_traits::Float + bytemuck::Pod + Default + Debug + Into<f64> + Send + Sync
{
    const PRECISION: Precision;

    /// Rounds to the nearest number of this type.
    fn nearest(value: f64) -> Self;

    /// Rounds so that the magnitude never grows.
    fn towards_zero(value: f64) -> Self;

    fn into_values(values: Vec<Self>) -> Values;

    /// Whichever of the two values is farther from zero, with its sign. A tie goes to `self`.
    fn larger_in_magnitude(self, other: Self) -> Self {
        if other.abs() > self.abs() {
            other
        } else {
            self
        }
    }

    /// Turns -0 into +0, and leaves every other value as it is.
    ///
    /// A kernel that skips cells which the wave has not reached leaves +0 where another kernel may
    /// compute -0. Kernels differ in nothing else, so results pass through this function to be the
    /// same in every bit.
    fn unsigned_zero(self) -> Self {
        self + Self::zero()
    }
}

impl Real for f32 {
    const PRECISION: Precision = Precision::Single;

    fn nearest(value: f64) -> Self {
        value as f32
    }

    fn towards_zero(value: f64) -> Self {
        let nearest = value as f32;
        if f64::from(nearest).abs() > value.abs() {
            // The sign has a bit of its own, so this is the next number towards zero.
            f32::from_bits(nearest.to_bits() - 1)
        } else {
            nearest
        }
    }

    fn into_values(values: Vec<Self>) -> Values {
        Values::Single(values)
    }
}

impl Real for f64 {
    const PRECISION: Precision = Precision::Double;

    fn nearest(value: f64) -> Self {
        value
    }

    fn towards_zero(value: f64) -> Self {
        value
    }

    fn into_values(values: Vec<Self>) -> Values {
        Values::Double(values)
    }
}

/// An array of numbers, kept in the precision that it was computed in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Values {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

impl Values {
    pub fn precision(&self) -> Precision {
        match self {
            Self::Single(_) => Precision::Single,
            Self::Double(_) => Precision::Double,
        }
    }

    /// Copies some ranges of a slice, one after another. Any -0 becomes +0, for the reason that
    /// [`Real::unsigned_zero`] gives.
    pub fn gather<T: Real>(
        values: &[T],
        ranges: impl Iterator<Item = Range<usize>> + Clone,
    ) -> Self {
        let total = ranges.clone().map(|range| range.len()).sum();
        let mut gathered = Vec::with_capacity(total);
        for range in ranges {
            gathered.extend(values[range].iter().map(|value| value.unsigned_zero()));
        }
        T::into_values(gathered)
    }

    /// Copies some ranges of this array, as [`Self::gather`] does.
    pub fn pick(&self, ranges: impl Iterator<Item = Range<usize>> + Clone) -> Self {
        match self {
            Self::Single(values) => Self::gather(values, ranges),
            Self::Double(values) => Self::gather(values, ranges),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Single(values) => values.len(),
            Self::Double(values) => values.len(),
        }
    }

    /// One value, widened to `f64`. It panics if the index is out of range.
    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        match self {
            Self::Single(values) => values[index].into(),
            Self::Double(values) => values[index],
        }
    }

    /// The index of the first value that is infinite or NaN.
    pub fn first_not_finite(&self) -> Option<usize> {
        match self {
            Self::Single(values) => values.iter().position(|value| !value.is_finite()),
            Self::Double(values) => values.iter().position(|value| !value.is_finite()),
        }
    }

    /// The values, widened to `f64`.
    pub fn iter(&self) -> impl Iterator<Item = f64> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The values as they are stored. It panics unless `T` is of their precision.
    pub fn as_slice<T: Real>(&self) -> &[T] {
        match (self, T::PRECISION) {
            (Self::Single(values), Precision::Single) => bytemuck::cast_slice(values),
            (Self::Double(values), Precision::Double) => bytemuck::cast_slice(values),
            _ => panic!("the values are not in {} precision", T::PRECISION),
        }
    }

    /// This many zeros. The system gives their memory only when it is first written.
    pub fn zeros(precision: Precision, len: usize) -> Self {
        match precision {
            Precision::Single => Self::Single(vec![0.0; len]),
            Precision::Double => Self::Double(vec![0.0; len]),
        }
    }

    /// A part of the values, to be written.
    pub fn part_mut(&mut self, range: Range<usize>) -> ValuesMut<'_> {
        match self {
            Self::Single(values) => ValuesMut::Single(&mut values[range]),
            Self::Double(values) => ValuesMut::Double(&mut values[range]),
        }
    }
}

/// A part of [`Values`] that can be written.
pub(crate) enum ValuesMut<'a> {
    Single(&'a mut [f32]),
    Double(&'a mut [f64]),
}

impl ValuesMut<'_> {
    /// The values as they are stored. It panics unless `T` is of their precision.
    pub fn as_slice<T: Real>(&mut self) -> &mut [T] {
        match (self, T::PRECISION) {
            (Self::Single(values), Precision::Single) => bytemuck::cast_slice_mut(values),
            (Self::Double(values), Precision::Double) => bytemuck::cast_slice_mut(values),
            _ => panic!("the values are not in {} precision", T::PRECISION),
        }
    }
}

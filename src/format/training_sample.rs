//! One sample of a training set: some named arrays.

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Element {
    /// `f32`.
    Single,
    /// `f64`.
    Double,
    /// `i64`.
    Integer,
    /// `u8`.
    Byte,
    /// The array is one text in UTF-8, and has no axes.
    Text,
}

impl Element {
    /// Every type, in the order of the numbers that a journal gives them.
    pub(super) const ALL: [Self; 5] = [
        Self::Single,
        Self::Double,
        Self::Integer,
        Self::Byte,
        Self::Text,
    ];

    /// The bytes of one element. It is `None` for text.
    pub(super) fn bytes(self) -> Option<usize> {
        match self {
            Self::Single => Some(4),
            Self::Double | Self::Integer => Some(8),
            Self::Byte => Some(1),
            Self::Text => None,
        }
    }
}

/// One array of a sample.
#[derive(Clone, Debug)]
pub struct Array {
    /// The type of its elements.
    pub element: Element,
    /// The elements in little-endian order, with the last index the fastest.
    pub bytes: Vec<u8>,
}

/// What the same array has in common in all the samples.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Column {
    /// The path of its dataset, such as `labels/depth`.
    pub name: String,
    /// Its shape in one sample.
    pub shape: Vec<usize>,
}

/// What all the samples of a training set have in common.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Layout {
    /// The bits of the time step in seconds, which JSON then keeps exactly.
    pub time_step_bits: u64,
    /// The component that the traces are of, such as `Ez`.
    pub component: String,
    /// The first is the traces, and its last axis is time.
    pub columns: Vec<Column>,
}

/// A digest of what a sample is computed from. A run that resumes must give the same ones again.
pub type Digest = [u8; 16];

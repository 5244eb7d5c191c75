//! The traces of shots in ground that is given as arrays.

use crate::base::precision::{Precision, Values};

/// What every receiver recorded of every shot in every ground, from
/// [`Context::simulate`](crate::Context::simulate).
///
/// Sample n holds E at time n dt in V/m, or H at (n - ½) dt in A/m.
#[derive(Clone, Debug)]
pub struct Gathers {
    pub(crate) shape: [usize; 4],
    pub(crate) samples: Values,
}

impl Gathers {
    /// The numbers of grounds, of shots, of receivers and of samples.
    pub fn shape(&self) -> [usize; 4] {
        self.shape
    }

    /// The precision in which the samples were computed.
    pub fn precision(&self) -> Precision {
        self.samples.precision()
    }

    /// The samples of one trace. It is `None` if there is no such ground, shot or receiver.
    pub fn trace(&self, ground: usize, shot: usize, receiver: usize) -> Option<Vec<f64>> {
        let [grounds, shots, receivers, samples] = self.shape;
        if ground >= grounds || shot >= shots || receiver >= receivers {
            return None;
        }
        let start = ((ground * shots + shot) * receivers + receiver) * samples;
        let indices = start..start + samples;
        Some(indices.map(|index| self.samples.get(index)).collect())
    }

    /// All the samples as `f32`, in the order of [`Self::shape`], with the last index the fastest.
    /// Nothing is copied if they were computed in single precision.
    pub fn into_single(self) -> Vec<f32> {
        match self.samples {
            Values::Single(samples) => samples,
            Values::Double(samples) => samples.into_iter().map(|value| value as f32).collect(),
        }
    }

    /// The same as `f64`. Nothing is copied if they were computed in double precision.
    pub fn into_double(self) -> Vec<f64> {
        match self.samples {
            Values::Single(samples) => samples.into_iter().map(f64::from).collect(),
            Values::Double(samples) => samples,
        }
    }
}

//! The library's gradients: traces, and a function that takes their derivatives back to the ground.

use std::fmt;

use rayon::prelude::*;

use super::sampling::{ResidualFilter, Sampling};
use super::solver::{GradientSolver, Gradients};
use crate::base::error::{Error, Result};
use crate::model::Acquisition;
use crate::scene::Ground;
use crate::simulation::context::Context;
use crate::traces::Gathers;

/// How [`Context::vjp`] computes its gradients.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct GradientOptions {
    /// The steps between two stored fields. With 1 the gradients are exact. By default it is the
    /// most that the band of the currents allows, which is right to 1e-3 and takes far less memory.
    pub sample_every: Option<usize>,
}

/// Takes the derivatives of a misfit with respect to some traces back to the ground and the
/// currents that gave them. It holds memory on the device until it is dropped.
pub struct Pullback {
    solver: GradientSolver,
    filter: ResidualFilter,
}

impl Context {
    /// Does what [`Self::simulate`] does, and also returns a [`Pullback`] for the vector-Jacobian
    /// product of the traces.
    ///
    /// Debye poles and metal may be present, and are held fixed. The receivers must record E, and no
    /// antenna may be in the PML.
    pub fn vjp(
        &self,
        grounds: &[Ground],
        acquisition: &Acquisition,
        options: &GradientOptions,
    ) -> Result<(Gathers, Pullback)> {
        let shots = acquisition.place(grounds)?;
        let sampling = match options.sample_every {
            None => Sampling::for_shots(&shots),
            Some(interval) if (1..=shots.samples).contains(&interval) => Sampling::every(interval),
            Some(interval) => {
                return Err(Error::Request(format!(
                    "`sample_every` is {interval}, but must be from 1 to the number of samples"
                )));
            }
        };
        let mut solver = GradientSolver::new(self, &shots, grounds, sampling)?;
        self.remark_on_doubts(&shots, grounds);
        let gathers = Gathers {
            shape: solver.shape(),
            samples: solver.forward(self)?,
        };
        let filter = ResidualFilter::new(sampling, shots.samples);
        Ok((gathers, Pullback { solver, filter }))
    }
}

impl Pullback {
    /// The gradients of a misfit, given its derivative with respect to each sample of the traces, in
    /// the order of [`Gathers::shape`]. It may be called any number of times.
    ///
    /// `context` only follows the progress. The work stays on the device that gave the traces.
    pub fn apply<T>(&mut self, context: &Context, d_traces: &[T]) -> Result<Gradients>
    where
        T: Copy + Into<f64> + Sync,
    {
        let shape = self.solver.shape();
        let [_, _, receivers, samples] = shape;
        if d_traces.len() != shape.iter().product::<usize>() {
            return Err(Error::Request(format!(
                "`d_traces` has {} values, but the traces have the shape {shape:?}",
                d_traces.len()
            )));
        }
        // The bits of magnitudes have the order of the numbers, and those of NaN come last.
        let magnitude = |&value: &T| value.into().abs().to_bits();
        let greatest = |shot: &[T]| shot.iter().map(magnitude).max();
        let by_shot = d_traces.par_chunks(receivers * samples);
        let peak = f64::from_bits(by_shot.filter_map(greatest).max().unwrap_or(0));
        if !peak.is_finite() {
            return Err(Error::Request(format!(
                "`d_traces` has a value of {peak}, but must be finite"
            )));
        }
        // Sources of about 1 keep the adjoint wave clear of underflow in single precision.
        let scale = if peak.is_normal() { peak } else { 1.0 };
        let filter = &self.filter;
        let sources = |shot: usize| {
            let residuals = &d_traces[shot * receivers * samples..][..receivers * samples];
            filter.sources(residuals, samples, 1.0 / scale)
        };
        self.solver.backward(context, &sources, scale)
    }
}

impl fmt::Debug for Pullback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pullback")
            .field("shape", &self.solver.shape())
            .finish_non_exhaustive()
    }
}

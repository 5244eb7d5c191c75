//! The gradient of any misfit Φ of the traces, by the adjoint method.
//!
//! By reciprocity the adjoint is the ordinary solver. Let Eⁿ be the forward field at step n of N,
//! and Rⁿ = ∂Φ/∂(sample n) at each receiver. The receivers send the current densities Jᵏ = R^(N-1-k),
//! and A is the field that they give. Then at each E element outside the PML:
//!
//! ```text
//! ∂Φ/∂εr = Σ Eⁿ ε0 (A^(N-n) - A^(N-1-n)) / dt
//! ∂Φ/∂σ  = Σ Eⁿ (A^(N-n) + A^(N-1-n)) / 2
//! ∂Φ/∂Jⁿ = A^(N-1-n)
//! ```
//!
//! `sampling` chooses the steps that the sums take, `plan` fits them into memory, `solver` runs the
//! two waves, and `pullback` is the library's view of it all.

mod plan;
mod pullback;
mod sampling;
mod solver;

pub use pullback::{GradientOptions, Pullback};
pub(crate) use sampling::Sampling;
pub use solver::Gradients;
pub(crate) use solver::{AdjointSources, GradientSolver};

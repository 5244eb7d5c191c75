//! The tests that use Groundwave from outside, as one program so that it is linked once.

mod benchmarks;
mod command_line;
mod conformance;
mod diagnostics;
mod diffusion;
mod harmless;
mod physics;
mod scenes;
mod support;

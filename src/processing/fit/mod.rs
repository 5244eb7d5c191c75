//! Fits a hyperbola to a pipe's echo, which gives the pipe's depth and the ground's velocity.
//!
//! `pipe_fit.rs` has the whole method. It removes the flat arrivals (`background.rs`), searches for
//! a first curve (`search.rs`), picks the echo's time in each trace (`picks.rs`), and fits the
//! curve to the picks (`least_squares.rs`). An echo does not quite travel as a ray, so
//! `correction.rs` makes the same picks on an exact echo, and takes their error off.

mod background;
mod correction;
mod least_squares;
mod picks;
mod pipe_fit;
mod report;
mod search;

pub use report::PipeFit;

//! Tests that drive the window as a user would, through its accessibility tree and the pointer.
//!
//! `driver` has the clicks, keys and waits, `scenes` has the scenes that the tests open, and
//! `echoes` finds echoes in the radargram. The other files hold the tests.

mod building;
mod comparing;
mod driver;
mod echoes;
mod editing;
mod files;
mod interpreting;
mod inverting;
mod jobs;
mod keeping;
mod kernels;
mod layout;
mod measured;
mod picker;
mod playback;
mod road;
mod scenes;
mod snapshots;
mod stories;
mod surveying;

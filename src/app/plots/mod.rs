//! The middle of the window. The field is at the top. The radargram (the B-scan) lies under it on
//! the same horizontal axis, and the A-scan stands beside the radargram on the same time axis.
//!
//! `layout` divides the space and calls the rest, so start there. A diffusion has no radargram, and
//! `probe` plots the probes' readings in its place. While an inversion's tab is open, `inversion`
//! takes the whole space.

mod ascan;
mod common;
mod field;
mod field_caption;
mod field_marks;
mod inversion;
mod layout;
mod map;
mod probe;
mod radargram;
mod radargram_marks;
mod radargram_zoom;
mod scan_bar;
mod scene_view;
mod selection;
mod trace_curves;

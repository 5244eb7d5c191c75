//! The controls round the plots.
//!
//! - `controls` is the toolbar along the top, which begins with the `menus`.
//! - `sidebar` is on the left. Its tabs are `build`, `survey`, `interpret` and `invert`, and
//!   `problems` lists the scene's errors and warnings below them.
//! - `inspector` edits the item that is selected in the Build tab, by way of `domain`, `shape`,
//!   `antenna` and `material`. `hyperbola` is the part of the Interpret tab that measures a
//!   velocity.
//! - `performance` is the panel on the right, and `charts` draws its benchmark reports.
//! - `status` is the line along the bottom.

mod antenna;
mod build;
mod charts;
mod controls;
mod domain;
mod hyperbola;
mod inspector;
mod interpret;
mod invert;
mod material;
mod measured;
mod menus;
mod performance;
mod problems;
mod reading;
mod shape;
mod sidebar;
mod status;
mod survey;
mod velocity;

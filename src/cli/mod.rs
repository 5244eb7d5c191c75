//! The command line.
//!
//! `arguments.rs` lists the commands, and `dispatch.rs` runs the one that was given. Each command
//! has a file or a folder of its own, which holds its options, its examples and its code. The doc
//! comments on options and commands are the text of `--help`.

mod arguments;
mod dispatch;

// The commands. `explore` is the one that runs when no command is named.
mod bench;
mod check;
mod convert;
mod doctor;
mod explore;
mod export;
mod export_arguments;
mod fit;
mod invert;
mod merge;
mod model;
mod reading_arguments;
mod run;
mod velocity;

// What the commands share.
mod devices;
mod launcher;
mod parsers;
mod print;
mod progress;
mod shared_arguments;
mod signals;
mod window;

pub use dispatch::{main, run_program};

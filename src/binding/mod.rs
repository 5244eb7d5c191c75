//! Python holds a scene as a dictionary of its TOML keys, and traces as NumPy arrays. These modules
//! convert both to and from the crate's own types. Nothing here depends on Python itself, which is
//! the concern of the crate in python/.

mod inverted;
mod processing;
mod recorded;
mod scenes;

pub use inverted::Inverted;
pub use processing::{Processed, Processing};
pub use recorded::{Instrument, Recorded, Samples, curve_of};
pub use scenes::{
    SceneText, compile_scene, driven_component, open_scene, read_gprmax_text, read_text,
    scene_fingerprint,
};

pub use crate::cli::run_program;
pub use crate::engine::cuda::search_python_packages;
pub use crate::format::training_sample::{Array, Column, Digest, Element, Layout};
pub use crate::format::training_set::TrainingSet;

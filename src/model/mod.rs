//! A scene as numbers. An engine sees only what is made here, and never a shape or a formula.
//!
//! A [`Model`] is the ground: the update coefficients of every cell, and the PML. A [`Shot`] is
//! one firing of the sources in a model, with its own positions and waveform samples. A
//! [`PreparedScene`] makes both from a scene, once, and shares them.
//!
//! A model is made in four stages:
//!
//! 1. `strokes` makes each object ready to be painted, with the help of `raster` and `fractal`.
//! 2. `paint` finds the material of each cell, and the blend of materials of each field element.
//! 3. `response_table` averages each blend into a `response`, and numbers the distinct media.
//! 4. `update` works out each medium's coefficients, which `media` keeps.
//!
//! Ground that is given as arrays skips the first three stages: `ground_media` makes its media, and
//! `acquisition` and `placed_shots` its shots.

mod acquisition;
mod antennas;
mod blend;
mod diffusion;
mod diffusion_cells;
#[cfg(feature = "window")]
mod fixes;
mod fractal;
mod fractal_noise;
mod ground_media;
mod instability;
mod late_echo;
mod media;
mod normal_stream;
mod paint;
mod physics;
mod placed_shots;
mod pml;
mod pole_stability;
mod prepared;
mod probe;
mod raster;
mod response;
mod response_table;
mod run_map;
mod shortest_wave;
mod shot;
mod strokes;
mod unstable_poles;
mod update;
mod warnings;
mod wave;

pub use acquisition::{Acquisition, Dipole};
pub(crate) use antennas::{Antennas, Marker, MarkerKind, PlacedReceiver, SampledSource};
pub(crate) use diffusion::{Conduction, DiffusionModel};
#[cfg(feature = "window")]
pub(crate) use fixes::with_fix;
pub(crate) use instability::describe_instability;
pub(crate) use media::Constants;
pub(crate) use physics::Physics;
pub(crate) use placed_shots::PlacedShots;
pub(crate) use pml::{PmlExtent, Stretch};
pub(crate) use prepared::PreparedScene;
pub(crate) use run_map::RunMap;
pub(crate) use shot::{Injection, Shot, ShotRecord, ShotSource};
pub(crate) use update::Update;
pub(crate) use wave::Model;

//! A scene as the user describes it: the ground, the antennas and the survey. Quantities are in SI
//! units, and materials and waveforms are referred to by name.
//!
//! The modules are listed from the bottom up: first the parts of a scene, then [`Scene`] itself,
//! then what is worked out from a whole scene, and last the changes that the window makes to one.

// The parts of a scene.
mod antenna;
mod diffusion;
mod domain;
mod ground;
mod interpretation;
mod material;
mod object;
mod outline;
mod output;
mod patch;
mod pml;
mod point;
mod soil;
mod spline;
mod table;
mod waveform;

// `Scene`, which holds those parts.
mod definition;

// What is worked out from a whole scene.
mod definition_warnings;
mod line;
mod positions;
mod resolution;
mod seeds;
mod timeline;
mod used_materials;
pub(crate) mod validate;
mod warnings;

// The changes that the window makes.
#[cfg(feature = "window")]
mod edit;

pub(crate) use antenna::{Receiver, ReceiverArray, Source, SourceKind, Station, Survey};
pub use definition::Scene;
pub(crate) use definition_warnings::{rises_like_times, unnamed_times};
pub(crate) use diffusion::{Diffusion, DiffusionSource, Probe, Supply, TimeLapse};
pub(crate) use domain::{Domain, Mean, Smoothing, TimeWindow};
#[cfg(feature = "window")]
pub(crate) use edit::{Addition, AntennaPair, LIBRARY, LibraryMaterial, LineKind};
pub(crate) use ground::CELLS_PER_TASK;
pub use ground::{CellValues, Ground};
pub use interpretation::VelocityLayer;
pub(crate) use interpretation::{BscanStyle, Hyperbola, Interpretation, Marks, Ruler, Uncertainty};
pub(crate) use material::{Material, Pole, PoleTerm};
pub(crate) use object::{Body, Filling, FractalBox, Object, RoughSurface, Shape, Side};
pub(crate) use output::{GeometryView, Region, RegionLattice, SnapshotRequest, SnapshotTime};
pub(crate) use patch::{MapConductivity, PaintedElements, Patch, PatchFile};
pub(crate) use pml::{Grading, PmlSettings};
pub(crate) use point::{Point, bounds};
pub(crate) use resolution::{ADVISED_CELLS, FEW_CELLS};
pub(crate) use soil::Soil;
pub(crate) use table::{Interpolation, Outside, Table};
pub(crate) use timeline::Timeline;
pub(crate) use waveform::{Pulse, Signal, Waveform};

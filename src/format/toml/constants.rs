//! The constants on which the reader and the writer must agree.

/// The newest `version` of the format. It adds `[radargram]` and the shape `map` to the first, and
/// is written only for a scene that has one of them.
pub(super) const FORMAT_VERSION: u64 = 2;

/// The `version` of every other scene, which older releases can then still read.
pub(super) const FIRST_VERSION: u64 = 1;

/// The material of an image's colour whose cells are left as they are.
pub(super) const NO_MATERIAL: &str = "";

/// The value of an edge of a diffusion model that lets nothing through.
pub(super) const NO_FLUX: &str = "no_flux";

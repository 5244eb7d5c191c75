//! Advances a model's state on a device.
//!
//! A [`Backend`] is an open device. It makes a [`WaveEngine`] for a radar model, a
//! [`GradientEngine`] for its gradients, and a [`DiffusionEngine`] for diffusion. Each kind of device
//! implements these four traits in a folder of its own, and `open.rs` is the one place that chooses
//! among them.
//!
//! An engine's central call is `advance(kernel, steps)`. Between calls the state has one
//! [`Layout`], whatever the kernel and the device, so the kernel can change at any step.

mod active_region;
mod backend;
mod batch;
mod blocked_cost;
mod coefficients;
pub(crate) mod cpu;
pub(crate) mod cuda;
mod device;
mod diffusion;
mod gradient;
mod kernel;
mod layout;
mod media_storage;
mod open;
mod overrides;
mod partition;
mod patch_grid;
mod patches;
#[cfg(test)]
mod patches_tests;
#[cfg(feature = "window")]
mod peak;
pub(crate) mod profile;
mod remark;
mod tiles;
mod trace_layout;
mod viewport;
mod wave;
pub(crate) mod wgpu;

#[cfg(feature = "window")]
pub(crate) use active_region::ActiveRegion;
pub(crate) use active_region::Scope;
pub(crate) use backend::{Backend, BatchDemand, MemoryKind};
pub(crate) use batch::{Batch, BatchCapacity};
pub use device::Device;
pub(crate) use diffusion::DiffusionEngine;
pub(crate) use gradient::{FrameSteps, GradientCapacity, GradientEngine};
pub use kernel::Kernel;
pub(crate) use layout::Layout;
pub(crate) use media_storage::{MediaStorage, id_bytes};
#[cfg(feature = "window")]
pub(crate) use open::known_devices;
pub(crate) use open::{Request, is_large_gpu, open, open_best};
pub(crate) use overrides::Overrides;
#[cfg(feature = "window")]
pub(crate) use profile::Resources;
pub(crate) use profile::{Timing, Work};
pub(crate) use remark::Listener;
pub(crate) use remark::Remark;
pub(crate) use viewport::Viewport;
pub(crate) use wave::WaveEngine;

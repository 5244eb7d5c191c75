//! Any GPU as a device, through wgpu: Vulkan, Metal or DirectX 12. Its kernels are the files in
//! kernels/wgsl/. They need no more than WebGPU's default limits, and no optional feature but f64
//! for double precision.

mod adapters;
mod antennas;
mod arguments;
mod arrays;
mod backend;
mod bands;
mod buffers;
mod device;
mod diffusion;
mod function;
mod gradient;
mod integrity;
mod launcher;
#[cfg(feature = "window")]
mod peak;
mod plan;
mod program;
mod tables;
#[cfg(test)]
mod tests;
mod tiled;
mod tiles;
mod view;
mod wave;

pub(crate) use adapters::{Adapter, adapters};
pub(crate) use arrays::{ArrayKernel, ArraySet};
pub(crate) use device::WgpuDevice;

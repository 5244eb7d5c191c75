//! An NVIDIA GPU as a device. Its kernels are the files in kernels/, compiled at run time by NVRTC.
//! All shots of a batch advance in one launch.

mod antennas;
mod arguments;
mod backend;
mod cache;
mod device;
mod diffusion;
mod function;
mod gradient;
mod nvrtc;
mod nvrtc_choice;
mod nvrtc_search;
#[cfg(feature = "window")]
mod peak;
mod plan;
pub(crate) mod program;
mod resident;
mod tables;
#[cfg(test)]
mod tests;
mod tiled;
mod timer;
mod traces;
mod wave;

pub(crate) use arguments::DeviceReal;
pub(crate) use device::{Gpu, launch};
pub use nvrtc_search::search_python_packages;

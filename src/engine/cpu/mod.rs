//! The CPU as a device. Its engines update the state in place. Threads take whole shots first, and
//! any threads that are left over share the rows of a shot.

mod backend;
mod bands;
mod cell;
mod device;
mod diffusion;
mod flush;
mod gradient;
mod nonzero;
#[cfg(feature = "window")]
mod peak;
mod row;
mod schedule;
mod tables;
mod wave;

pub(crate) use device::Cpu;

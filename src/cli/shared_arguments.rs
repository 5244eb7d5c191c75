//! The options and the help that several commands have in common.

use clap::Args;

use super::devices::Devices;
use super::parsers::{one_of, up_to};
use super::print;
use crate::base::error::Result;
use crate::base::limits;
use crate::base::precision::Precision;
use crate::engine::Kernel;
use crate::simulation::Options;

pub(super) const SCENE_HELP: &str =
    "A .toml scene, a gprMax .in model, or the name of a built-in scene such as rebar";
pub(super) const TRACES_HELP: &str =
    "How many traces (A-scans) the B-scan has [default: as the scene says, or else 1]";
pub(super) const THREADS_HELP: &str =
    "How many threads to use on the CPU [default: one for each processor]";
pub(super) const PRECISION_HELP: &str = "Compute with 32-bit (single) or 64-bit (double) numbers";

/// The options that say where and how to compute.
#[derive(Args)]
pub(super) struct ComputeArguments {
    /// Where to compute: auto, cpu, cuda, cuda:N, wgpu or wgpu:N
    ///
    /// `auto` takes an NVIDIA GPU through CUDA, or else any GPU through wgpu, or else the CPU.
    /// `cuda:N` is NVIDIA GPU number N, counted from 0, and `wgpu:N` is adapter number N in the
    /// list of `groundwave doctor`. `run` and `invert` can also use several GPUs at once: write
    /// cuda:all, or a list such as cuda:0,2 or wgpu:0,wgpu:1.
    #[arg(long, default_value = "auto")]
    pub device: Devices,

    /// The routine that updates the fields. All give the same results, and auto is the fastest
    #[arg(long, default_value = "auto", value_parser = one_of::<Kernel>())]
    kernel: Kernel,

    #[arg(long, help = PRECISION_HELP)]
    #[arg(default_value = "single", value_parser = one_of::<Precision>())]
    precision: Precision,

    #[arg(long, help = THREADS_HELP, value_parser = up_to(limits::THREADS))]
    threads: Option<usize>,
}

impl ComputeArguments {
    /// The options for a command that uses one device. It is an error if several were named.
    pub fn options(&self) -> Result<Options> {
        let device = self.device.single()?;
        Ok(self.options_without_device().device(device))
    }

    /// The options other than the device, for [`Devices::open_all`].
    pub fn options_without_device(&self) -> Options {
        let mut options = Options::default()
            .kernel(self.kernel)
            .precision(self.precision)
            .on_remark(print::remark);
        options.threads = self.threads;
        options
    }
}

//! The devices that `--device` names, and how they are opened.

use std::str::FromStr;

use super::{launcher, print};
use crate::base::error::{Error, Result};
use crate::engine::Device;
use crate::engine::cuda::Gpu;
use crate::simulation::{Context, Options};

/// The devices that a command is to use.
#[derive(Clone, Debug)]
pub(super) enum Devices {
    /// This process's own NVIDIA GPU if it can be used, and otherwise what [`Device::Auto`] takes.
    Auto,
    /// This process's own GPU. See [`own_gpu`].
    OwnGpu,
    /// Every GPU that the driver sees.
    AllGpus,
    /// The devices that were named, in order.
    Listed(Vec<Device>),
    /// A device that the command has opened already.
    Opened(Context),
}

impl FromStr for Devices {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cuda" => Ok(Self::OwnGpu),
            "cuda:all" => Ok(Self::AllGpus),
            list if list.contains(',') => {
                let devices = list.split(',').map(parse_list_member);
                Ok(Self::Listed(devices.collect::<Result<_>>()?))
            }
            name => Ok(Self::Listed(vec![name.parse()?])),
        }
    }
}

/// In a list such as `cuda:0,2`, a bare number is a GPU.
fn parse_list_member(name: &str) -> Result<Device> {
    match name.parse() {
        Ok(number) => Ok(Device::Cuda(number)),
        Err(_) => name.parse(),
    }
}

impl Devices {
    /// The device, for a job that can use only one. It is an error if several were named.
    pub fn single(&self) -> Result<Device> {
        match self {
            Self::Auto => match own_gpu() {
                0 => Ok(Device::Auto),
                // `Device::Auto` stands only for the first GPU, so any other is tried here.
                number => {
                    let options = Options::default().on_remark(print::remark);
                    Ok(Context::best(number, &options)?.device())
                }
            },
            Self::OwnGpu => Ok(Device::Cuda(own_gpu())),
            Self::Listed(devices) if devices.len() == 1 => Ok(devices[0]),
            Self::Opened(context) => Ok(context.device()),
            Self::AllGpus | Self::Listed(_) => Err(Error::Request(
                "name one device: only `groundwave run` of a radar scan and `invert` can use several".to_owned(),
            )),
        }
    }

    /// Opens the device of a job that can use only one. The device in `options` is ignored.
    pub fn open_single(&self, options: &Options) -> Result<Context> {
        match self {
            Self::Auto => Context::best(own_gpu(), options),
            Self::Opened(context) => Ok(context.clone()),
            _ => Context::new(&options.clone().device(self.single()?)),
        }
    }

    /// Opens every device. The device in `options` is ignored.
    pub fn open_all(&self, options: &Options) -> Result<Vec<Context>> {
        let open = |device| Context::new(&options.clone().device(device));
        match self {
            Self::Auto => Ok(vec![Context::best(own_gpu(), options)?]),
            Self::OwnGpu => Ok(vec![open(Device::Cuda(own_gpu()))?]),
            // If there is no GPU, opening the first gives the error that says why.
            Self::AllGpus => (0..Gpu::count().max(1))
                .map(|number| open(Device::Cuda(number)))
                .collect(),
            Self::Listed(devices) => devices.iter().copied().map(open).collect(),
            Self::Opened(context) => Ok(vec![context.clone()]),
        }
    }
}

/// The number of this process's GPU. The processes that a launcher starts on one machine take its
/// GPUs in turn, and any other process takes the first.
fn own_gpu() -> usize {
    match launcher::local_rank() {
        None | Some(0) => 0,
        Some(rank) => rank % Gpu::count().max(1),
    }
}

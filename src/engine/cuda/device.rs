//! An open NVIDIA GPU: its driver, its compiler, its memory and its clock.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUevent_flags, CUresult};
use cudarc::driver::{
    CudaContext, CudaEvent, CudaFunction, CudaModule, CudaSlice, CudaStream, DeviceRepr,
    DriverError,
};

use super::cache::{CacheEntry, cache_folder};
use super::nvrtc::Nvrtc;
use super::nvrtc_choice::{Architecture, Choice, Machine, Version};
use super::program::Program;
use crate::base::error::{Error, Result};
use crate::base::sync::lock;
use crate::base::units::counted;
use crate::engine::backend::MemoryKind;
use crate::engine::remark::{Listener, Remark};

/// The compute capability of Volta, the first architecture with the warp semantics that the
/// kernels rely on.
const OLDEST_ARCHITECTURE: Architecture = Architecture(70);
/// The major version of the oldest CUDA that can be used.
const OLDEST_CUDA: i32 = 12;

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        if error.0 == CUresult::CUDA_ERROR_OUT_OF_MEMORY {
            return Self::Device(
                "the GPU is out of memory: close other programs that use it, or run on the CPU"
                    .to_owned(),
            );
        }
        let description = match error.error_string() {
            Ok(text) => text.to_string_lossy().into_owned(),
            Err(_) => format!("{:?}", error.0),
        };
        Self::Device(format!("the CUDA driver reports: {description}"))
    }
}

/// Queues a kernel: `launch!(gpu, function, blocks, threads, arguments...)`. `blocks` and `threads`
/// each give a count across and up.
///
/// It must be called in an `unsafe` block. The arguments must be those that the kernel declares,
/// and each buffer must be as large as the kernel takes it to be.
macro_rules! launch {
    ($gpu:expr, $function:expr, $blocks:expr, $threads:expr, $($argument:expr),+ $(,)?) => {{
        use cudarc::driver::PushKernelArg;
        let dimensions = |[x, y]: [usize; 2]| (x as u32, y as u32, 1);
        let config = cudarc::driver::LaunchConfig {
            grid_dim: dimensions($blocks),
            block_dim: dimensions($threads),
            shared_mem_bytes: 0,
        };
        $gpu.stream
            .launch_builder($function)
            $(.arg($argument))+
            .launch(config)
            .map(drop)
            .map_err($crate::base::error::Error::from)
    }};
}
pub(crate) use launch;

/// One GPU, with the programs that have been loaded onto it.
pub(crate) struct Gpu {
    pub(super) context: Arc<CudaContext>,
    /// All work goes through this one stream, so it runs in the order in which it was queued.
    pub stream: Arc<CudaStream>,
    pub(super) nvrtc: Nvrtc,
    pub(super) name: String,
    pub(super) machine: Machine,
    /// The architecture that is compiled for: the card's own, or an older one that it also runs.
    pub(super) target: Architecture,
    /// A card such as a Jetson has no memory of its own, and uses the host's.
    pub(super) memory_kind: MemoryKind,
    pub(super) multiprocessors: usize,
    modules: Mutex<HashMap<Program, Arc<CudaModule>>>,
    listener: Listener,
}

/// Whether the driver's library can be loaded. If it cannot, any other call to cudarc panics.
fn has_driver() -> bool {
    // SAFETY: this only tries to load the driver's library.
    unsafe { sys::is_culib_present() }
}

/// The newest CUDA that the driver supports. It is an error if there is no driver that will do.
fn usable_driver() -> Result<Version> {
    if !has_driver() {
        return Err(Error::Device("no NVIDIA driver was found".to_owned()));
    }
    let mut number = 0;
    // SAFETY: the driver is present, and the pointer is to a live integer.
    unsafe { sys::cuDriverGetVersion(&mut number) }.result()?;
    let version = Version {
        major: number / 1000,
        minor: number % 1000 / 10,
    };
    if version.major < OLDEST_CUDA {
        return Err(Error::Device(format!(
            "the NVIDIA driver supports CUDA {version}, and {OLDEST_CUDA} is needed: update it"
        )));
    }
    Ok(version)
}

/// Has the driver keep a little freed memory for the next job. Otherwise it maps memory afresh for
/// each one, which takes longer than a small job does.
fn keep_freed_memory(context: &CudaContext) -> Result<()> {
    /// The most bytes that are kept, and the most of the GPU's memory as one part in so many.
    const MOST_BYTES: usize = 256 << 20;
    const PARTS: usize = 64;
    if context.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? == 0 {
        return Ok(());
    }
    let (_free, total) = context.mem_get_info()?;
    let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
    let mut pool = std::ptr::null_mut();
    let mut bytes: u64 = 0;
    // SAFETY: the device is open and has memory pools, and the pointers are to live variables. The
    // threshold is a 64-bit integer.
    unsafe {
        sys::cuDeviceGetMemPool(&mut pool, context.cu_device()).result()?;
        sys::cuMemPoolGetAttribute(pool, threshold, (&raw mut bytes).cast()).result()?;
        // Another library in this process may have asked for more.
        bytes = bytes.max(MOST_BYTES.min(total / PARTS) as u64);
        sys::cuMemPoolSetAttribute(pool, threshold, (&raw mut bytes).cast()).result()?;
    }
    Ok(())
}

impl Gpu {
    /// Opens the GPU with this number. An error says in one line why it cannot be used.
    pub(in crate::engine) fn open(number: usize, listener: Listener) -> Result<Self> {
        let driver = usable_driver()?;
        let count = CudaContext::device_count()? as usize;
        if number >= count {
            return Err(Error::Device(format!(
                "there is no GPU number {number}: the driver sees {}, counted from 0",
                counted(count, "GPU")
            )));
        }
        let context = CudaContext::new(number)?;
        let name = context.name()?;
        let (major, minor) = context.compute_capability()?;
        let card = Architecture(major * 10 + minor);
        if card < OLDEST_ARCHITECTURE {
            return Err(Error::Device(format!(
                "the {name} has compute capability {major}.{minor}, and 7.0 is needed"
            )));
        }
        // SAFETY: event tracking orders the work of different streams. Each buffer here is only
        // ever used on the one stream.
        unsafe { context.disable_event_tracking() };
        let multiprocessors =
            context.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let memory_kind = match context.attribute(Attribute::CU_DEVICE_ATTRIBUTE_INTEGRATED)? {
            0 => MemoryKind::Dedicated,
            _ => MemoryKind::Host,
        };
        keep_freed_memory(&context)?;
        let machine = Machine { card, driver };
        let Choice { nvrtc, target } = machine.choose(Nvrtc::installed())?;
        Ok(Self {
            nvrtc,
            stream: context.new_stream()?,
            name,
            machine,
            target,
            memory_kind,
            multiprocessors: multiprocessors as usize,
            context,
            modules: Mutex::default(),
            listener,
        })
    }

    /// The number of GPUs that the driver sees. It is zero if there is no driver or the driver
    /// fails, and [`Self::open`] then gives the reason.
    pub fn count() -> usize {
        if !has_driver() {
            return 0;
        }
        CudaContext::device_count().map_or(0, |count| count as usize)
    }

    /// A kernel of a program. The program is loaded on first use, and compiled unless the disk
    /// cache has it.
    pub fn function(&self, program: &Program, name: &str) -> Result<CudaFunction> {
        self.context.bind_to_thread()?;
        if let Some(module) = lock(&self.modules).get(program) {
            return Ok(module.load_function(name)?);
        }
        // The lock is not held meanwhile, so that several threads can compile at once.
        let code = cudarc::nvrtc::Ptx::from_binary(self.machine_code(program)?);
        let module = self.context.load_module(code)?;
        lock(&self.modules).insert(program.clone(), module.clone());
        Ok(module.load_function(name)?)
    }

    /// Compiles a program and loads one of its functions, without the help of any cache.
    pub(super) fn compile_afresh(&self, program: &Program, name: &str) -> Result<()> {
        let options = program.options(self.target);
        let code = self.nvrtc.compile(&program.source(), &options)?;
        let module = self
            .context
            .load_module(cudarc::nvrtc::Ptx::from_binary(code));
        match module.and_then(|module| module.load_function(name)) {
            Ok(_) => Ok(()),
            Err(why) => Err(Error::Device(format!(
                "NVRTC {} compiled a kernel that the {} did not load ({})",
                self.nvrtc.installation.version,
                self.name,
                Error::from(why)
            ))),
        }
    }

    fn machine_code(&self, program: &Program) -> Result<Vec<u8>> {
        let source = program.source();
        let options = program.options(self.target);
        let key = format!("{} {options:?} {source}", self.nvrtc.installation.version);
        let entry = cache_folder().map(|folder| CacheEntry::new(&folder, &key));
        if let Some(code) = entry.as_ref().and_then(CacheEntry::read) {
            return Ok(code);
        }
        (self.listener)(&Remark::Compiling {
            program: program.name,
            device: self.name.clone(),
        });
        let code = self.nvrtc.compile(&source, &options)?;
        let stored = match entry {
            Some(entry) => entry.write(&code).map_err(|why| why.to_string()),
            None => Err("this user has no cache folder".to_owned()),
        };
        if let Err(reason) = stored {
            (self.listener)(&Remark::NotCached { reason });
        }
        Ok(code)
    }

    /// One of the properties that the driver reports about the GPU.
    pub fn attribute(&self, attribute: Attribute) -> Result<usize> {
        Ok(self.context.attribute(attribute)? as usize)
    }

    /// The GPU's unique identifier, as `nvidia-smi -L` writes it.
    pub fn uuid(&self) -> Result<String> {
        let bytes = self.context.uuid()?.bytes;
        let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]);
        Ok(format!("GPU-{}", groups.join("-")))
    }

    /// Copies values to a new buffer. The driver refuses an empty buffer, so an empty slice gets
    /// one default element.
    pub fn upload<T: DeviceRepr + Default>(&self, values: &[T]) -> Result<CudaSlice<T>> {
        if values.is_empty() {
            return Ok(self.stream.clone_htod(&[T::default()])?);
        }
        Ok(self.stream.clone_htod(values)?)
    }

    /// Queues an event, which notes the time at which all the work before it is done.
    pub fn mark(&self) -> Result<CudaEvent> {
        Ok(self
            .stream
            .record_event(Some(CUevent_flags::CU_EVENT_DEFAULT))?)
    }

    /// The seconds from each event to the next. It waits for the events.
    pub fn intervals(events: &[CudaEvent]) -> Result<Vec<f64>> {
        events
            .windows(2)
            .map(|pair| Ok(f64::from(pair[0].elapsed_ms(&pair[1])?) / 1000.0))
            .collect()
    }

    /// Calls `queue_work` once to warm up and then `repeats` times. Returns the seconds for which
    /// each repeat kept the GPU busy.
    pub fn time(
        &self,
        repeats: usize,
        mut queue_work: impl FnMut() -> Result<()>,
    ) -> Result<Vec<f64>> {
        let mut events = Vec::new();
        for _ in 0..=repeats {
            queue_work()?;
            events.push(self.mark()?);
        }
        Self::intervals(&events)
    }
}

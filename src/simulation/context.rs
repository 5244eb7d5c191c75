//! An open device that any number of runs can share.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use super::options::Options;
use crate::base::error::Result;
use crate::base::precision::Precision;
use crate::engine::{self, Backend, Device, Kernel, Listener, Overrides, Remark, Request};

/// A function that is called with the fraction of a run that is done.
pub(super) type Watcher = Arc<dyn Fn(f64) -> ControlFlow<()> + Send + Sync>;

/// An open device, with the kernel and the precision that runs on it use.
///
/// It keeps a GPU's compiled kernels or the CPU's threads, so a program that runs many scenes
/// should make one context and call [`Context::scan`] or [`Context::simulation`] for each. Clones
/// share the device, and may be used from several threads at once.
#[derive(Clone)]
pub struct Context {
    backend: Arc<dyn Backend>,
    kernel: Kernel,
    precision: Precision,
    overrides: Overrides,
    listener: Listener,
    watcher: Option<Watcher>,
    /// The most bytes that a run may take on the device.
    memory_limit: Option<usize>,
    /// The CPU, for jobs that the device refuses. There is none if the user named the device.
    fallback: Option<Arc<LazyContext>>,
}

impl Context {
    /// Opens the device that the options name.
    pub fn new(options: &Options) -> Result<Self> {
        if options.device == Device::Auto {
            return Self::best(0, options);
        }
        let backend = engine::open(options.device, request(options))?;
        Ok(Self::on(backend, options))
    }

    /// Opens what [`Device::Auto`] stands for, but tries the NVIDIA GPU with this number first.
    pub(crate) fn best(cuda_number: usize, options: &Options) -> Result<Self> {
        let backend = engine::open_best(cuda_number, request(options))?;
        Ok(Self::on(backend, options).with_fallback(options))
    }

    /// The same context, but the CPU takes the jobs that its device refuses.
    pub(super) fn with_fallback(self, options: &Options) -> Self {
        let cpu = LazyContext::new(options.clone().device(Device::Cpu));
        Self {
            fallback: Some(Arc::new(cpu)),
            ..self
        }
    }

    /// The context in which to run a job whose largest array has this many bytes. If that is the
    /// CPU in place of this one's device, it comes with a remark that says why.
    pub(super) fn for_job(&self, largest_array: usize) -> Result<(Self, Option<Remark>)> {
        let Err(refusal) = self.backend.ensure_takes(self.precision, largest_array) else {
            return Ok((self.clone(), None));
        };
        let Some(cpu) = &self.fallback else {
            return Err(refusal);
        };
        let on_cpu = Self {
            backend: cpu.get()?.backend.clone(),
            ..self.clone()
        };
        let reason = refusal.to_string();
        Ok((on_cpu, Some(Remark::FallbackToCpu { reason })))
    }

    /// A context on a device that is open already. The device in `options` is ignored.
    pub(crate) fn on(backend: Arc<dyn Backend>, options: &Options) -> Self {
        Self {
            backend,
            kernel: options.kernel,
            precision: options.precision,
            overrides: Overrides::NONE,
            listener: options.listener.clone(),
            watcher: None,
            memory_limit: None,
            fallback: None,
        }
    }

    /// The device that was opened. It is never [`Device::Auto`]. If `Auto` opened a wgpu adapter,
    /// a job that is too large or too precise for it runs on the CPU.
    pub fn device(&self) -> Device {
        self.backend.device()
    }

    /// The name of the hardware, such as "NVIDIA H100 80GB HBM3".
    pub fn device_name(&self) -> String {
        self.backend.name()
    }

    /// The kernel that was asked for, which may be [`Kernel::Auto`].
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The precision of its runs.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// A context on the same open device, with another kernel.
    #[must_use]
    pub fn with_kernel(&self, kernel: Kernel) -> Self {
        Self {
            kernel,
            ..self.clone()
        }
    }

    /// A context on the same open device, with another precision.
    #[must_use]
    pub fn with_precision(&self, precision: Precision) -> Self {
        Self {
            precision,
            ..self.clone()
        }
    }

    /// A context on the same open device, whose runs take at most this many bytes of its memory.
    /// They then run fewer shots at once. This leaves room for another library on the same GPU.
    #[must_use]
    pub fn with_memory_limit(&self, bytes: usize) -> Self {
        Self {
            memory_limit: Some(bytes),
            ..self.clone()
        }
    }

    /// A context on the same open device, whose scans and [`Self::simulate`] call `watcher` several
    /// times a second with the fraction of their work that is done. If it breaks, the run ends with
    /// [`Error::Cancelled`](crate::Error::Cancelled).
    #[must_use]
    pub fn with_progress(
        &self,
        watcher: impl Fn(f64) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            watcher: Some(Arc::new(watcher)),
            ..self.clone()
        }
    }

    pub(super) fn memory_limit(&self) -> Option<usize> {
        self.memory_limit
    }

    pub(super) fn watcher(&self) -> Option<&Watcher> {
        self.watcher.as_ref()
    }

    /// A context on the same open device, whose engines are told what they would otherwise choose.
    pub(crate) fn with_overrides(&self, overrides: Overrides) -> Self {
        Self {
            overrides,
            ..self.clone()
        }
    }

    pub(super) fn overrides(&self) -> Overrides {
        self.overrides
    }

    /// Tells the user something that does not stop the run.
    pub(crate) fn remark(&self, remark: &Remark) {
        (self.listener)(remark);
    }

    pub(crate) fn backend(&self) -> &Arc<dyn Backend> {
        &self.backend
    }
}

fn request(options: &Options) -> Request<'_> {
    Request {
        precision: options.precision,
        threads: options.threads,
        listener: &options.listener,
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("device", &self.device())
            .field("kernel", &self.kernel)
            .field("precision", &self.precision)
            .finish()
    }
}

/// A context that is opened on first use, for work that may turn out to need no device.
pub(crate) struct LazyContext {
    options: Options,
    opened: OnceLock<Context>,
}

impl LazyContext {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            opened: OnceLock::new(),
        }
    }

    /// One with the same options on another device, which is opened at once.
    #[cfg(feature = "window")]
    pub fn opened_on(&self, device: Device) -> Result<Self> {
        let other = Self::new(self.options.clone().device(device));
        other.get()?;
        Ok(other)
    }

    /// Opens the device, unless that has been done. After an error, the next call tries again.
    pub fn get(&self) -> Result<&Context> {
        if let Some(context) = self.opened.get() {
            return Ok(context);
        }
        let context = Context::new(&self.options)?;
        Ok(self.opened.get_or_init(|| context))
    }
}

//! Runs the library's work on another thread, while the caller's thread waits without the GIL. The
//! caller wakes several times a second to pass on progress and remarks, and to heed Ctrl-C.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use groundwave::{Context, Device, Error, Kernel, Precision, Result};
use pyo3::prelude::*;

use crate::errors::{exception, parse};
use crate::runtime::{Runtime, lock};

/// How often the caller wakes.
const WAKE_INTERVAL: Duration = Duration::from_millis(50);
/// How long the caller waits for a cancelled job. One that is compiling a kernel or painting a large
/// scene takes longer, and is left to end by itself.
const GRACE: Duration = Duration::from_millis(500);

/// The settings of a run, which are the attributes of `groundwave._running.Run`.
#[derive(FromPyObject)]
pub struct Run {
    device: String,
    kernel: String,
    precision: String,
    threads: Option<usize>,
    memory_limit: Option<usize>,
    /// It is called with the fraction of the work that is done.
    progress: Py<PyAny>,
    /// It is called with each line that the library has for the user.
    remark: Py<PyAny>,
}

/// What a job and its caller share.
#[derive(Default)]
pub struct Control {
    /// The bits of the fraction that is done.
    fraction: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Control {
    /// Notes the fraction that is done. It is an error if the caller wants the job to stop.
    pub fn report(&self, fraction: f64) -> Result<()> {
        self.fraction.store(fraction.to_bits(), Ordering::Relaxed);
        self.ensure_wanted()
    }

    fn ensure_wanted(&self) -> Result<()> {
        match self.is_cancelled.load(Ordering::Relaxed) {
            true => Err(Error::Cancelled),
            false => Ok(()),
        }
    }
}

fn flow(outcome: Result<()>) -> ControlFlow<()> {
    match outcome {
        Ok(()) => ControlFlow::Continue(()),
        Err(_) => ControlFlow::Break(()),
    }
}

impl Run {
    /// Runs a job on the device that the settings name.
    pub fn on_device<T: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(&Context) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let open = self.opener(py, &self.device)?;
        self.watch(py, move |control| {
            let control = control.clone();
            job(&open()?.with_progress(move |fraction| flow(control.report(fraction))))
        })
    }

    /// Runs a job that reports its own progress on these devices, with the other settings.
    pub fn on_devices<T: Send + 'static>(
        &self,
        py: Python,
        names: &[String],
        job: impl FnOnce(&[Context], &Control) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let openers = names.iter().map(|name| self.opener(py, name));
        let openers: Vec<_> = openers.collect::<PyResult<_>>()?;
        self.watch(py, move |control| {
            let mut contexts = Vec::new();
            for open in openers {
                let control = control.clone();
                contexts.push(open()?.with_progress(move |_| flow(control.ensure_wanted())));
            }
            job(&contexts, control)
        })
    }

    /// A function that opens a device, and gives its context with the other settings.
    fn opener(&self, py: Python, name: &str) -> PyResult<impl FnOnce() -> Result<Context> + use<>> {
        let device: Device = parse("device", name)?;
        let kernel: Kernel = parse("kernel", &self.kernel)?;
        let precision: Precision = parse("precision", &self.precision)?;
        let threads = self.threads;
        let memory_limit = self.memory_limit;
        let runtime = Runtime::get(py)?;
        Ok(move || {
            let context = runtime.context(device, threads)?;
            let context = context.with_kernel(kernel).with_precision(precision);
            Ok(match memory_limit {
                Some(bytes) => context.with_memory_limit(bytes),
                None => context,
            })
        })
    }

    /// Runs a job that reports its own progress.
    pub fn watch<T: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(&Arc<Control>) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let runtime = Runtime::get(py)?;
        wait_for(py, job, |fraction| {
            for remark in runtime.take_remarks() {
                self.remark.call1(py, (remark,))?;
            }
            self.progress.call1(py, (fraction,)).map(drop)
        })
    }
}

/// Runs a job that needs no device, and has no progress to report.
pub fn on_host<T: Send + 'static>(
    py: Python,
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    wait_for(py, |_| job(), |_| Ok(()))
}

/// Starts a job and waits for it. `tell` is called with its progress on each waking, and at its end.
fn wait_for<T: Send + 'static>(
    py: Python,
    job: impl FnOnce(&Arc<Control>) -> Result<T> + Send + 'static,
    tell: impl Fn(f64) -> PyResult<()>,
) -> PyResult<T> {
    let control = Arc::new(Control::default());
    let (sender, receiver) = mpsc::channel();
    let jobs_control = control.clone();
    Runtime::get(py)?.pool.spawn(move || {
        let outcome = catch_unwind(AssertUnwindSafe(|| job(&jobs_control)));
        // Nobody receives it if the caller has been interrupted.
        let _ = sender.send(outcome);
    });
    // A receiver cannot be shared among threads, which releasing the GIL asks of what it borrows.
    let receiver = Mutex::new(receiver);
    let receive = |timeout| py.detach(|| lock(&receiver).recv_timeout(timeout));
    let fraction = || f64::from_bits(control.fraction.load(Ordering::Relaxed));
    loop {
        match receive(WAKE_INTERVAL) {
            Ok(Ok(outcome)) => {
                tell(if outcome.is_ok() { 1.0 } else { fraction() })?;
                return outcome.map_err(exception);
            }
            Ok(Err(panic)) => resume_unwind(panic),
            Err(RecvTimeoutError::Disconnected) => unreachable!("a job always sends its outcome"),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Err(interruption) = py.check_signals().and_then(|()| tell(fraction())) {
            control.is_cancelled.store(true, Ordering::Relaxed);
            // Whatever the job ends with, it is the interruption that the caller must see.
            let _ = receive(GRACE);
            return Err(interruption);
        }
    }
}

/// The device that the settings lead to, and the name of its hardware.
#[pyfunction]
pub fn device_name(py: Python, run: Run) -> PyResult<(String, String)> {
    run.on_device(py, |context| {
        Ok((context.device().to_string(), context.device_name()))
    })
}

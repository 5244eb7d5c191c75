//! The threads and the open devices of this process.
//!
//! A process that `multiprocessing` has forked inherits its parent's memory, but none of its threads
//! and no usable GPU. So it makes a runtime of its own, and nothing here runs on rayon's global pool,
//! which cannot be started again.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use groundwave::{Context, Device, Error, Options, Result};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// It is locked only by a thread that holds the GIL, so a fork never finds it locked.
static CURRENT: Mutex<Option<Arc<Runtime>>> = Mutex::new(None);
/// Whether this process or an ancestor has opened a GPU.
static HAS_OPENED_GPU: AtomicBool = AtomicBool::new(false);
/// Whether `auto` has found no GPU in this process or in an ancestor.
static HAS_FOUND_NO_GPU: AtomicBool = AtomicBool::new(false);

const FORKED: &str = "this process was forked from one that had opened a GPU, and a driver does not \
                      survive that; start workers with multiprocessing.get_context(\"spawn\")";

pub struct Runtime {
    process: u32,
    pub pool: rayon::ThreadPool,
    /// The open devices, by the device and the number of threads that were asked for.
    contexts: Mutex<HashMap<(String, Option<usize>), Context>>,
    /// What the devices have said and Python has not yet been told.
    remarks: Arc<Mutex<Vec<String>>>,
    parent_had_gpu: bool,
}

/// Locks a mutex whose contents stay sound if a thread panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runtime {
    /// The runtime of this process, which the first call makes.
    pub fn get(_holding_gil: Python) -> PyResult<Arc<Self>> {
        let mut current = lock(&CURRENT);
        let process = std::process::id();
        if let Some(runtime) = current.as_ref().filter(|one| one.process == process) {
            return Ok(runtime.clone());
        }
        // One thread waits for the device while another prepares the next batch.
        let threads = std::thread::available_parallelism().map_or(2, |count| count.get().max(2));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let runtime = Arc::new(Self {
            process,
            pool: pool.map_err(|why| PyRuntimeError::new_err(format!("no threads: {why}")))?,
            contexts: Mutex::default(),
            remarks: Arc::default(),
            parent_had_gpu: HAS_OPENED_GPU.load(Ordering::Relaxed),
        });
        // Dropping the parent's runtime would wait for threads that this process does not have.
        std::mem::forget(current.replace(runtime.clone()));
        Ok(runtime)
    }

    /// The context of a device, which the first call opens.
    pub fn context(&self, device: Device, threads: Option<usize>) -> Result<Context> {
        let key = (device.to_string(), threads);
        let mut contexts = lock(&self.contexts);
        if let Some(context) = contexts.get(&key) {
            return Ok(context.clone());
        }
        let remarks = self.remarks.clone();
        let mut options = Options::default()
            .device(self.usable(device)?)
            .on_remark(move |remark| lock(&remarks).push(remark.to_owned()));
        if let Some(threads) = threads {
            options = options.threads(threads);
        }
        let context = Context::new(&options)?;
        if context.device() != Device::Cpu {
            HAS_OPENED_GPU.store(true, Ordering::Relaxed);
        } else if device == Device::Auto {
            HAS_FOUND_NO_GPU.store(true, Ordering::Relaxed);
        }
        contexts.insert(key, context.clone());
        Ok(context)
    }

    /// The device to open in place of the one that was asked for.
    fn usable(&self, device: Device) -> Result<Device> {
        match device {
            Device::Cpu => Ok(device),
            Device::Auto if self.parent_had_gpu => {
                self.warn(&format!("running on the CPU: {FORKED}"));
                Ok(Device::Cpu)
            }
            _ if self.parent_had_gpu => Err(Error::Device(FORKED.to_owned())),
            // The drivers need not be searched again, and the user has been told why.
            Device::Auto if HAS_FOUND_NO_GPU.load(Ordering::Relaxed) => Ok(Device::Cpu),
            _ => Ok(device),
        }
    }

    /// Has Python issue a warning.
    pub fn warn(&self, warning: &str) {
        lock(&self.remarks).push(format!("warning: {warning}"));
    }

    pub fn take_remarks(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.remarks))
    }
}

//! A value that a Python object holds, and that a job on another thread can use.

use std::sync::{Arc, Mutex, TryLockError};

use groundwave::{Error, Result};
use pyo3::prelude::*;

use crate::errors::exception;
use crate::jobs::on_host;

pub struct Shared<T> {
    value: Arc<Mutex<T>>,
    /// The process that made the value, and has its threads and its device.
    process: u32,
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self {
            value: self.value.clone(),
            process: self.process,
        }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        // In a forked process, dropping the value would use a device that the fork has lost.
        if self.process != std::process::id() {
            std::mem::forget(self.value.clone());
        }
    }
}

impl<T: Send + 'static> Shared<T> {
    pub fn new(value: T) -> Self {
        Self {
            value: Arc::new(Mutex::new(value)),
            process: std::process::id(),
        }
    }

    /// Does something that is quick, and that starts no other thread's work.
    pub fn now<R>(&self, work: impl FnOnce(&mut T) -> R) -> PyResult<R> {
        self.unless_busy(|value| Ok(work(value))).map_err(exception)
    }

    pub fn as_job<R: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&mut T) -> Result<R> + Send + 'static,
    ) -> PyResult<R> {
        let shared = self.clone();
        on_host(py, move || shared.unless_busy(work))
    }

    /// Uses the value on this thread. Waiting for another user could deadlock, since a thread of the
    /// pool takes up other jobs while it waits.
    pub fn unless_busy<R>(&self, work: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let fault = match self.value.try_lock() {
            _ if self.process != std::process::id() => "belongs to the process that made it",
            Ok(mut value) => return work(&mut value),
            Err(TryLockError::WouldBlock) => "is being used by another thread",
            Err(TryLockError::Poisoned(_)) => "failed in an earlier call",
        };
        Err(Error::Computation(format!("this simulation {fault}")))
    }
}

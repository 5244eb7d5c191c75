//! Tells a library's caller how far a run has got, and lets the caller stop it.

use super::context::{Context, Watcher};
use crate::base::error::{Error, Result};

/// How much of one run's work is done.
pub(super) struct Progress<'a> {
    watcher: Option<&'a Watcher>,
    done: f64,
    total: f64,
}

impl<'a> Progress<'a> {
    /// The progress of a run that has this much work, in any unit.
    pub fn new(context: &'a Context, total: f64) -> Self {
        Self {
            watcher: context.watcher(),
            done: 0.0,
            total,
        }
    }

    /// Reports that more work is done. It is an error if the caller wants the run to stop.
    pub fn add(&mut self, work: f64) -> Result<()> {
        self.done += work;
        let fraction = (self.done / self.total).min(1.0);
        match self.watcher {
            Some(watcher) if watcher(fraction).is_break() => Err(Error::Cancelled),
            _ => Ok(()),
        }
    }
}

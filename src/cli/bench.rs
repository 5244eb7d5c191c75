//! `groundwave bench`.

use super::arguments::{Bench, Benchmark};
use super::say;
use crate::bench::fdtd;
use crate::engine::Device;
use crate::error::Result;

pub(super) fn bench(arguments: &Bench) -> Result<()> {
    let Benchmark::Fdtd { size, repeats, compute } = &arguments.benchmark;
    let options = compute.options();
    let hardware = options.open()?;
    let size = size.unwrap_or(if hardware.device() == Device::Cpu { 2048 } else { 8192 });
    let report = fdtd::report(&fdtd::scene(size)?, &hardware, &options, *repeats)?;
    say(&if arguments.json { report.json().to_string() } else { report.table() })
}

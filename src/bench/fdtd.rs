//! The four FDTD kernels against a memory copy.

use std::fmt::Write;

use serde_json::json;

use super::{Report, random_state, relative_error, rounding_limit};
use crate::engine::{Device, Hardware, Kernel, Scope};
use crate::error::{Error, Result};
use crate::options::Options;
use crate::profile::KernelProfile;
use crate::scene::{Scene, TimeWindow};
use crate::simulation::{SavedState, Simulation};

/// Two whole passes of the deepest GPU kernel, and part of a third.
const CHECKED_STEPS: usize = 27;
const WARM_UP_PASSES: usize = 2;
/// No kernel takes more steps a pass.
const DEEPEST: usize = 32;

pub(crate) const SMALLEST_SIZE: usize = 32;

/// A square of air over three dipping beds, with two pipes and a void, a source, a receiver and the absorber.
pub(crate) fn scene(size: usize) -> Result<Scene> {
    if size < SMALLEST_SIZE {
        return Err(Error::Request(format!("the grid must be at least {SMALLEST_SIZE} cells across, but is {size}")));
    }
    let metres = size as f64 * 0.01;
    let at = |x: f64, y: f64| format!("[{:?}, {:?}]", x * metres, y * metres);
    let mut text = format!(
        "version = 1
         domain = {{ size = {}, cell = 0.01, samples = 1000 }}
         materials.sand = {{ permittivity = 4, conductivity = 1e-4 }}
         materials.loam = {{ permittivity = 9, conductivity = 1e-3 }}
         materials.rock = {{ permittivity = 6, conductivity = 2e-4 }}
         waveforms.pulse = {{ frequency = 300e6 }}
         sources = [{{ position = {}, waveform = 'pulse' }}]
         receivers = [{{ position = {} }}]\n",
        at(1.0, 1.0),
        at(0.45, 0.65),
        at(0.55, 0.65)
    );
    for (material, left, right) in [("sand", 0.75, 0.75), ("loam", 0.55, 0.45), ("rock", 0.2, 0.35)] {
        let vertices = [at(0.0, 0.0), at(1.0, 0.0), at(1.0, right), at(0.0, left)].join(", ");
        let _ = writeln!(text, "[[shapes]]\ntype = 'polygon'\nmaterial = '{material}'\nvertices = [{vertices}]");
    }
    for (material, x, y, radius) in [("pec", 0.5, 0.55, 0.04), ("pec", 0.25, 0.4, 0.1), ("free_space", 0.75, 0.3, 0.07)]
    {
        let _ = writeln!(
            text,
            "[[shapes]]\ntype = 'circle'\nmaterial = '{material}'\ncentre = {}\nradius = {:?}",
            at(x, y),
            radius * metres
        );
    }
    Scene::from_toml(&text).map_err(|error| match error {
        Error::Scene(faults) => Error::Request(faults[0].message().to_owned()),
        other => other,
    })
}

/// Checks each kernel on random fields in this scene, then times `passes` of its passes with every cell updated.
pub(crate) fn measure(
    scene: &Scene,
    hardware: &Hardware,
    options: &Options,
    kernels: &[Kernel],
    passes: usize,
) -> Result<Vec<(Kernel, KernelProfile)>> {
    let mut scene = scene.clone();
    scene.domain.window = TimeWindow::Samples(CHECKED_STEPS + (WARM_UP_PASSES + passes) * DEEPEST);
    let started = |hardware: Hardware| {
        let mut simulation = Simulation::for_traces(&scene, hardware, options, 1)?;
        simulation.start([(0, Scope::EveryCell)]).map(|()| simulation)
    };
    let mut simulation = started(hardware.clone())?;
    let noise = random_state(simulation.layout(), 1);
    let checked_steps = |simulation: &mut Simulation, kernel| -> Result<SavedState> {
        simulation.set_kernel(kernel);
        simulation.load(&noise)?;
        simulation.advance(CHECKED_STEPS)?;
        simulation.save()
    };
    let expected = checked_steps(&mut simulation, Kernel::Naive)?;
    if hardware.device() != Device::Cpu {
        let on_cpu = checked_steps(&mut started(options.clone().device(Device::Cpu).open()?)?, Kernel::Blocked)?;
        let error = relative_error(&expected.values, &on_cpu.values);
        if error.is_nan() || error > rounding_limit(options.precision) {
            return Err(Error::Computation(format!(
                "the GPU's fields differ from the CPU's by {error:.1e}, so no time is reported"
            )));
        }
    }
    let mut measure = |kernel: Kernel| {
        if checked_steps(&mut simulation, kernel)? != expected {
            return Err(Error::Computation(format!(
                "`{kernel}` does not give the bits of `naive`, so no time is reported"
            )));
        }
        let (depth, copy_rate) = (simulation.prepare()?, simulation.copy_rate(passes)?);
        simulation.advance(WARM_UP_PASSES * depth)?;
        Ok((simulation.kernel(), KernelProfile::new(&simulation.work(passes * depth, true)?.passes, copy_rate)))
    };
    kernels.iter().map(|&kernel| measure(kernel)).collect()
}

pub(crate) fn report(scene: &Scene, hardware: &Hardware, options: &Options, passes: usize) -> Result<Report> {
    const COLUMNS: [(&str, &str); 10] = [
        ("kernel", "kernel"),
        ("pass", "pass"),
        ("steps_per_pass", "steps"),
        ("median_ms", "ms"),
        ("deviation_ms", "± ms"),
        ("gb_per_s", "GB/s"),
        ("copy_gb_per_s", "copy GB/s"),
        ("percent_of_copy", "% of copy"),
        ("gcells_per_s", "Gcell/s"),
        ("times_memory_wall", "× wall"),
    ];
    let ([columns, rows], precision) = (scene.cells(), options.precision);
    let mut report = Report::new(
        "fdtd",
        format!("FDTD kernels on {columns} × {rows} cells, {precision} precision"),
        hardware,
        &COLUMNS,
    );
    report.parameters = json!({ "cells": [columns, rows], "precision": precision.to_string(), "passes": passes });
    let wall_bytes = 6 * precision.bytes();
    let kernels = if options.kernel == Kernel::Auto { &Kernel::LADDER[..] } else { &[options.kernel] };
    for (kernel, profile) in measure(scene, hardware, options, kernels, passes)? {
        for (index, pass) in profile.passes.iter().enumerate() {
            let (rate, copy, updates) =
                (pass.bytes_per_second.median, profile.copy_rate, (index == 0).then(|| profile.updates_per_second()));
            let [giga_updates, of_wall] =
                [1e-9, wall_bytes as f64 / copy].map(|factor| updates.map(|updates| updates * factor));
            let (time, deviation) = (pass.seconds.median * 1e3, pass.seconds.deviation * 1e3);
            report.push(json!([
                kernel.to_string(),
                pass.name,
                profile.steps_per_pass,
                time,
                deviation,
                rate / 1e9,
                copy / 1e9,
                100.0 * rate / copy,
                giga_updates,
                of_wall
            ]));
        }
    }
    report.notes = vec![
        "Random fields, every cell updated. Each kernel gave the bits of `naive` before it was timed.".to_owned(),
        format!(
            "Times are medians of {passes} passes, from {}. Bytes are each kernel's declared traffic.",
            hardware.clock()
        ),
        format!(
            "The copy is as large as the kernel's working set. The memory wall is its rate over {wall_bytes} bytes a cell."
        ),
    ];
    Ok(report)
}

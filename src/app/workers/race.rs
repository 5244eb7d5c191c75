//! Runs every kernel from one state, to compare their speed and their results.

use serde_json::json;

use crate::base::error::{Error, Result};
use crate::base::precision::Values;
use crate::bench::Report;
use crate::bench::agreement::Difference;
use crate::engine::Timing;
use crate::simulation::{SavedState, Stepper};

/// The length of a race. It is a whole number of passes for every GPU kernel but `resident`, which
/// loads and stores its state for these few steps, and so looks a little slower than it is.
const RACE_STEPS: usize = 48;

/// The JSON key and the heading of each column of the report.
const COLUMNS: [(&str, &str); 6] = [
    ("kernel", "kernel"),
    ("ms", "ms"),
    ("gcells_per_s", "Gcell/s"),
    ("speed_up", "speed-up"),
    ("difference", "difference"),
    ("bits", "bits"),
];

/// The random fields are this many times their usual size, so that a source's field is small beside
/// them. Differences are divided by the largest value, so a strong source would hide one.
const NOISE_GAIN: f32 = (1 << 30) as f32;

/// Races the kernels from the simulation's current state, and then returns to that state. Each
/// kernel is compared with the first, which is the naive one, both from that state and from random
/// fields. In a wave that is smooth or mostly zero, a fault could pass for rounding.
pub(super) fn race(stepper: &mut dyn Stepper) -> Result<Report> {
    let start = stepper.save()?;
    let chosen = stepper.kernel();
    let steps = RACE_STEPS.min(stepper.steps_left());
    if steps == 0 {
        return Err(Error::Request(
            "the run has ended, so there is nothing to race: restart it first".to_owned(),
        ));
    }
    let report = run_each_kernel(stepper, &start, steps);
    // The simulation is restored even after an error, since it may be holding random fields.
    stepper.set_kernel(chosen);
    stepper.load(&start)?;
    report
}

fn run_each_kernel(stepper: &mut dyn Stepper, start: &SavedState, steps: usize) -> Result<Report> {
    let title = format!("A race of {steps} steps from step {}", start.step);
    let mut report =
        Report::new("race", title, stepper.context(), &COLUMNS).bars(&["kernel"], "speed_up");
    let starts = [scaled_noise(stepper, start.step), start.clone()];
    let allowed = Difference::allowed_between_kernels(stepper.context());
    let mut naive = None;
    for kernel in stepper.usable_kernels() {
        // These two runs also warm the caches for the one that is timed.
        let [from_noise, from_here] = starts.each_ref().map(|start| {
            let end = stepper.state_after(kernel, start, steps);
            end.map(|state| [state.values])
        });
        let ends = [from_noise?, from_here?];
        stepper.load(start)?;
        stepper.context().backend().warm_up()?;
        let work = stepper.run(steps, Timing::EachPass)?;
        let seconds: f64 = work.passes.iter().map(|pass| pass.seconds).sum();
        let (naive_seconds, naive_ends) = naive.get_or_insert_with(|| (seconds, ends.clone()));
        let [from_noise, from_here] =
            [0, 1].map(|n| Difference::between(&ends[n], &naive_ends[n], Some(&starts[n].values)));
        let difference = from_noise.max(from_here);
        let bits = match difference.within(allowed) {
            Ok(Difference(0.0)) => "same",
            Ok(_) => "rounding",
            Err(_) => "DIFFER",
        };
        report.push(json!([
            kernel.to_string(),
            1e3 * seconds,
            work.updates / seconds / 1e9,
            *naive_seconds / seconds,
            difference.to_string(),
            bits
        ]));
    }
    Ok(report)
}

/// Random fields at this step, multiplied by [`NOISE_GAIN`].
fn scaled_noise(stepper: &dyn Stepper, step: usize) -> SavedState {
    let mut values = stepper.noise_state().values;
    match &mut values {
        Values::Single(values) => values.iter_mut().for_each(|value| *value *= NOISE_GAIN),
        Values::Double(values) => values.iter_mut().for_each(|v| *v *= f64::from(NOISE_GAIN)),
    }
    SavedState { step, values }
}

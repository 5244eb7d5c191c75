//! Long jobs that run on a thread of their own, so that the worker still answers.

use super::{Errand, Event, Outbox};
use crate::engine::{Hardware, Kernel};
use crate::error::Result;
use crate::options::Options;
use crate::render::time_lapse_figure;
use crate::scan::Watcher;
use crate::scene::Scene;
use crate::spreading::Spreading;
use crate::stepper::Stepper;

pub(super) fn start(errand: Errand, scene: Scene, hardware: Hardware, options: Options, outbox: Outbox) {
    let options = options.kernel(Kernel::Auto);
    std::thread::spawn(move || {
        let outcome = match errand {
            Errand::Benchmark(benchmark) => {
                benchmark.run(&hardware, &options).map(|report| Event::Report(Box::new(report)))
            }
            Errand::TimeLapse => time_lapse(&scene, hardware, &options, &outbox),
        };
        outbox.tell(outcome.unwrap_or_else(|error| Event::Failure(error.to_string())));
        outbox.tell(Event::Progress(None));
    });
}

/// Reports one survey's steps as a share of them all.
struct Progress<'a> {
    outbox: &'a Outbox,
    before: usize,
    total: usize,
}

impl Watcher for Progress<'_> {
    fn progress(&mut self, steps: usize) -> Result<()> {
        self.outbox.tell(Event::Progress(Some((self.before + steps) as f32 / self.total as f32)));
        Ok(())
    }
}

fn time_lapse(scene: &Scene, hardware: Hardware, options: &Options, outbox: &Outbox) -> Result<Event> {
    let (mut spreading, mut epochs) = (Spreading::new(scene, hardware, options)?, Vec::new());
    let (surveys, each) = (spreading.survey_steps(), scene.traces() * scene.samples());
    for (index, &step) in surveys.iter().enumerate() {
        spreading.work(step - spreading.step(), false)?;
        epochs.extend(spreading.survey(
            scene.traces(),
            options,
            &mut Progress { outbox, before: index * each, total: surveys.len() * each },
        )?);
    }
    Ok(Event::TimeLapse(time_lapse_figure(
        &epochs.iter().map(|epoch| (epoch.time, &epoch.radargram)).collect::<Vec<_>>(),
    )))
}

//! `groundwave run` for a scene of diffusion, with its time-lapse if it has one.

use std::time::Instant;

use serde_json::json;

use super::run::{Job, progress_bar};
use super::summary::Summary;
use super::warn;
use crate::error::Result;
use crate::format::hdf5::ResultFile;
use crate::format::png;
use crate::options::Options;
use crate::render::{field_figure, suggested_scale, time_lapse_figure};
use crate::scan::Effort;
use crate::scene::{Scene, faults};
use crate::spreading::Spreading;
use crate::stepper::Stepper;
use crate::units::{counted, duration, si_digits};

impl Job<'_> {
    pub(super) fn diffuse(&self, scene: &Scene, options: &Options) -> Result<Summary> {
        faults::scan(scene, self.traces).map_or(Ok(()), Err)?;
        let mut spreading = Spreading::new(scene, options.open()?, options)?;
        warn(&spreading.model().warnings(scene, self.traces));
        let output = self.output(scene, 1)?;
        let (mut file, mut others) =
            (ResultFile::create(&output, scene)?, self.draw_views(scene, spreading.model(), &output)?);
        let (timeline, surveys) = (spreading.timeline(), spreading.survey_steps());
        let picture_step = self.picture_share.map(|share| (share * timeline.steps as f64) as usize);
        let (bar, mut effort, mut epochs) = (progress_bar(timeline.steps), Effort::default(), Vec::new());
        // The last frame and those that the radar sees are always kept.
        let next_frame = |step: usize| {
            let regular = self.snapshot_every.map(|every| step.next_multiple_of(every));
            surveys
                .iter()
                .copied()
                .chain(regular)
                .chain(picture_step)
                .filter(|&frame| frame >= step)
                .fold(timeline.steps, usize::min)
        };
        loop {
            let step = spreading.step();
            if next_frame(step) == step {
                file.append_diffusion(&spreading)?;
            }
            if picture_step == Some(step) {
                others.push(output.with_extension("png"));
                png::save(
                    &others[others.len() - 1],
                    &field_figure(&spreading, 0, suggested_scale(&spreading, 0), [[0.0; 2], scene.grid().size()])?,
                )?;
            }
            for _ in surveys.iter().filter(|&&survey| survey == step) {
                bar.set_message(format!("radar at {}", duration(spreading.time())));
                epochs.extend(spreading.survey(self.traces, options, &mut ())?);
                epochs.last().map_or(Ok(()), |epoch| file.append_epoch(epoch))?;
                bar.set_message("");
            }
            if step == timeline.steps {
                break;
            }
            let start = Instant::now();
            let work = spreading.work((next_frame(step + 1) - step).min(timeline.stride), false)?;
            effort = Effort {
                solve_seconds: effort.solve_seconds + start.elapsed().as_secs_f64(),
                updates: effort.updates + work.updates,
                bytes: effort.bytes + work.bytes,
            };
            bar.set_position(spreading.step() as u64);
        }
        bar.finish_and_clear();
        file.finish_diffusion(&spreading, epochs.last())?;

        let mut radar = None;
        if !epochs.is_empty() {
            others.push(
                output.with_file_name(format!(
                    "{}_timelapse.png",
                    output.file_stem().unwrap_or_default().to_string_lossy()
                )),
            );
            png::save(
                &others[others.len() - 1],
                &time_lapse_figure(&epochs.iter().map(|epoch| (epoch.time, &epoch.radargram)).collect::<Vec<_>>()),
            )?;
            let seconds: f64 = epochs.iter().map(|epoch| epoch.effort.solve_seconds).sum();
            let text = format!(
                "{} of {} in {}",
                counted(epochs.len(), "survey"),
                counted(self.traces, "trace"),
                si_digits(seconds, "s", 3)
            );
            radar = Some((text, json!({ "surveys": epochs.len(), "traces": self.traces, "solve_seconds": seconds })));
        }
        Ok(Summary { radar, ..Summary::new(Box::new(spreading), options, [1, 1], effort, output, others) })
    }
}

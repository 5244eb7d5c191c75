//! Reads a result. It may be Groundwave's, or a single or merged output of gprMax 3 or 4.

use std::path::Path;

use hdf5::File;
use hdf5::types::VarLenUnicode;

use super::attributes::Attributes;
use super::frames::TRACE;
use super::label::Label;
use super::open::{open, unreadable};
use super::read_traces::read_traces;
use crate::base::error::Result;
use crate::base::precision::Precision;
use crate::scene::Scene;
use crate::traces::{Output, Radargram, Recording, Shard, TraceSet};

/// What a result file holds. It has a scene, or traces, or both.
pub(crate) struct Stored {
    /// It is `None` in gprMax's files. It is an error if the scene cannot be rebuilt, as when a
    /// file that it imports has gone.
    pub scene: Option<Result<Scene>>,
    /// It is `None` if the file holds only snapshots or diffusion.
    pub traces: Option<TraceSet>,
    /// The stored fingerprint, if the rebuilt scene has another.
    pub stale_fingerprint: Option<String>,
    /// The instant of its first snapshot, if it has one.
    pub instant: Option<Instant>,
}

/// An instant of one shot, or of a diffusion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Instant {
    /// The trace of the survey, counted from 0. It is `None` if the file does not say.
    pub trace: Option<usize>,
    pub step: usize,
}

impl Instant {
    fn of_first_frame(file: &File) -> Option<Self> {
        let frames = file.group("snapshots").ok()?;
        let steps = frames.dataset("step").ok()?.read_slice_1d(..1).ok()?;
        let number: Option<usize> = frames.scalar(TRACE);
        Some(Self {
            trace: number.and_then(|number| number.checked_sub(1)),
            step: *steps.first()?,
        })
    }
}

impl Stored {
    /// Reads a whole result. A part of a scan is refused.
    pub fn read(path: &Path) -> Result<Self> {
        let file = open(path)?;
        if let Some(shard) = Label::from_attributes(&file).and_then(|label| label.shard) {
            let why = format!(
                "it holds only shard {shard} of a scan; join the parts with `groundwave merge`"
            );
            return Err(unreadable(path, why));
        }
        Self::read_shard(&file, path, Shard::WHOLE)
    }

    /// Reads a file that is known to hold this shard of its scan.
    fn read_shard(file: &File, path: &Path, shard: Shard) -> Result<Self> {
        let has_receivers = file.group("rxs").is_ok_and(|group| !group.is_empty());
        let mut traces = if has_receivers {
            Some(read_traces(file).map_err(|why| unreadable(path, why))?)
        } else {
            None
        };
        let scene = scene_text(file).map(|text| rebuild_scene(&text, path, traces.as_ref(), shard));
        if traces.is_none() && file.link_exists(super::processed::BSCAN) {
            let why = "it holds a processed B-scan: open the file that it was exported from";
            return Err(unreadable(path, why));
        }
        if scene.is_none() && traces.is_none() {
            return Err(unreadable(
                path,
                "it is HDF5, but has no receivers under /rxs, where Groundwave and gprMax put them",
            ));
        }
        let stale_fingerprint = match (&scene, Label::from_attributes(file)) {
            (Some(Ok(scene)), Some(label)) if label.is_stale(scene) => Some(label.fingerprint),
            _ => None,
        };
        if let Some(traces) = &mut traces {
            traces.stale_fingerprint.clone_from(&stale_fingerprint);
        }
        Ok(Self {
            scene,
            traces,
            stale_fingerprint,
            instant: Instant::of_first_frame(file),
        })
    }

    /// Joins the traces to their scene. It is an error if either is missing.
    fn into_radargram(self, path: &Path, shard: Shard) -> Result<Radargram> {
        let Some(scene) = self.scene.transpose()? else {
            let why = "it holds no scene, so it was not written by Groundwave";
            return Err(unreadable(path, why));
        };
        let (precision, recordings) = match self.traces {
            Some(traces) => (traces.precision, traces.receivers),
            None => (Precision::Single, Vec::new()),
        };
        let mut radargram = Radargram::blank(&scene, precision, shard);
        if recordings.len() != radargram.receivers() {
            return Err(unreadable(path, "it holds no traces"));
        }
        for (recording, stored) in radargram.trace_set.receivers.iter_mut().zip(recordings) {
            move_samples(stored, recording).map_err(|why| unreadable(path, why))?;
        }
        radargram.trace_set.is_computed.fill(true);
        radargram.trace_set.stale_fingerprint = self.stale_fingerprint;
        Ok(radargram)
    }
}

/// Moves the samples of a `stored` receiver to the outputs of the scene's own. The file does not
/// keep the order in which the scene lists them, and holds an output only once.
fn move_samples(mut stored: Recording, recording: &mut Recording) -> hdf5::Result<()> {
    for index in 0..recording.outputs.len() {
        let component = recording.outputs[index].component;
        let is_wanted = |output: &Output| output.component == component;
        let samples = if let Some(place) = stored.outputs.iter().position(is_wanted) {
            stored.outputs.swap_remove(place).samples
        } else if let Some(earlier) = recording.outputs[..index].iter().position(is_wanted) {
            recording.outputs[earlier].samples.clone()
        } else {
            return Err(format!("it lacks {component}").into());
        };
        recording.outputs[index].samples = samples;
    }
    Ok(())
}

impl Radargram {
    /// Reads an HDF5 result that Groundwave wrote, with [`Self::save`] or with `groundwave run`.
    ///
    /// The scene is rebuilt from the file, so any file that it imports must still be in place. If
    /// one has changed, the traces are still those of the run, but [`Self::scene`] has the change.
    /// gprMax's own results hold no scene, and are refused.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Stored::read(path)?.into_radargram(path, Shard::WHOLE)
    }
}

/// Reads the part of a scan that holds this shard.
pub(super) fn read_part(path: &Path, shard: Shard) -> Result<Radargram> {
    Stored::read_shard(&open(path)?, path, shard)?.into_radargram(path, shard)
}

/// The TOML in `/scene`. It is `None` unless that is a string, as Groundwave writes it.
fn scene_text(file: &File) -> Option<VarLenUnicode> {
    file.dataset("scene").ok()?.read_scalar().ok()
}

/// Reads the scene of the result at `path`, and checks that it could have given the traces.
fn rebuild_scene(
    text: &VarLenUnicode,
    path: &Path,
    traces: Option<&TraceSet>,
    shard: Shard,
) -> Result<Scene> {
    let mut scene = Scene::from_text_in_result(text.as_bytes(), path)?;
    scene.inputs.insert(0, path.to_owned());
    if traces.is_some_and(|traces| !has_shape_of(traces, &scene, shard)) {
        let why = "its traces are not those of the scene that it holds";
        return Err(unreadable(path, why));
    }
    Ok(scene)
}

/// Whether there are as many traces, samples and receivers as this shard of the scene gives.
fn has_shape_of(traces: &TraceSet, scene: &Scene, shard: Shard) -> bool {
    let grid = scene.grid();
    let receivers = scene
        .receivers
        .iter()
        .flat_map(|receiver| receiver.stations(&grid, &scene.survey));
    traces.traces() == shard.traces(scene.traces()).len()
        && traces.samples() == scene.samples()
        && traces.receivers.len() == receivers.count()
}

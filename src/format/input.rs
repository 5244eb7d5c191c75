//! Opens whatever the user names: a TOML scene, a built-in scene, a gprMax model, a result or a
//! measured line.

use std::path::{Path, PathBuf};

use super::field::{self, ReadOptions, Reading, is_instrument_file};
use super::fingerprint::imported_files;
use super::hdf5::{Instant, Stored, inverted_scene_text, is_result};
use super::scene_file::SceneFile;
use crate::base::diagnostic::plain_text;
use crate::base::error::{Error, Result};
use crate::scene::{Interpretation, Scene};
use crate::traces::TraceSet;

/// What was found under a name that the user gave. It has a scene, or traces, or both.
pub(crate) struct Input {
    /// A file's path, or a built-in scene's name.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub name: PathBuf,
    /// Whether it is an HDF5 result or a measured line, rather than a scene.
    pub is_result: bool,
    /// It is `None` for a result that holds no scene, or whose scene could not be rebuilt.
    pub scene: Option<Scene>,
    /// The scene as it was read, with its text. It is `None` for a result.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub scene_file: Option<SceneFile>,
    /// The traces that a result holds.
    pub trace_set: Option<TraceSet>,
    /// A message for the user, if a result's scene could not be rebuilt.
    pub scene_warning: Option<String>,
    /// A message for the user, if a file that a result's scene imports has changed since the run.
    /// The traces are sound, but nothing that is computed from `scene` belongs with them.
    pub stale_scene: Option<String>,
    /// The instant of the first snapshot, if it is a result that holds snapshots but no traces.
    #[cfg_attr(not(feature = "window"), expect(dead_code))]
    pub instant: Option<Instant>,
    /// How the traces were read, if they come from an instrument's file.
    pub reading: Option<Reading>,
}

impl Input {
    /// Opens a scene, a result or a measured line. `traces` overrides the number of traces in a
    /// scene's survey, and is an error for the others.
    #[cfg(any(test, feature = "window"))]
    pub fn open(name: &Path, traces: Option<usize>) -> Result<Self> {
        Self::open_with(name, traces, ReadOptions::default())
    }

    /// Does the same, with corrections to the headers of an instrument's file. Any other file can
    /// take only a spacing, and leaves it to the processing.
    pub fn open_with(name: &Path, traces: Option<usize>, options: ReadOptions) -> Result<Self> {
        let is_measured = is_instrument_file(name);
        let besides_spacing = ReadOptions {
            spacing: None,
            ..options
        };
        if !is_measured && besides_spacing != ReadOptions::default() {
            return Err(Error::Request(format!(
                "--channel, --samples, --sample-interval, --offset and --survey correct the \
                 headers of an instrument's file, which {} is not",
                name.display()
            )));
        }
        if !is_measured && !is_result(name) {
            return Self::open_scene(name, traces);
        }
        if traces.is_some() {
            return Err(Error::Request(
                "-n is for a scene: a result has its traces already".to_owned(),
            ));
        }
        if is_measured {
            return Self::open_measured(name, options);
        }
        Self::open_result(name)
    }

    /// Does the same for the window, which shows the result of an inversion as the scene that it has
    /// found.
    pub fn open_to_explore(
        name: &Path,
        traces: Option<usize>,
        options: ReadOptions,
    ) -> Result<Self> {
        match is_result(name) && inverted_scene_text(name).is_some() {
            true => Self::open_scene(name, traces),
            false => Self::open_with(name, traces, options),
        }
    }

    /// Opens a result or a measured line, and takes its traces out of what was found.
    pub fn open_traces(path: &Path, options: ReadOptions) -> Result<(TraceSet, Self)> {
        let lacks_traces = |why| Error::Request(format!("{} {why}", path.display()));
        if !is_instrument_file(path) && !is_result(path) {
            return Err(lacks_traces(
                "does not have the extension of a result or of an instrument's file",
            ));
        }
        let mut input = Self::open_with(path, None, options)?;
        let traces = input.trace_set.take();
        Ok((
            traces.ok_or_else(|| lacks_traces("holds no traces"))?,
            input,
        ))
    }

    /// A scene that is in no file yet, under the name that it will be offered for saving.
    #[cfg(feature = "window")]
    pub fn of_scene(name: PathBuf, scene: Scene) -> Self {
        Self {
            name,
            is_result: false,
            scene: Some(scene),
            scene_file: None,
            trace_set: None,
            scene_warning: None,
            stale_scene: None,
            instant: None,
            reading: None,
        }
    }

    /// Whether its traces were recorded by an instrument, whatever file they are now in.
    pub fn is_measured(&self) -> bool {
        self.trace_set
            .as_ref()
            .is_some_and(|traces| traces.measurement.is_some())
    }

    /// How its radargram is to be shown at first. Measured traces have a constant offset, which the
    /// gain would amplify unless dewow removes it first.
    pub fn interpretation(&self) -> Interpretation {
        match &self.scene {
            Some(scene) => scene.interpretation.clone(),
            None => Interpretation {
                steps: self
                    .is_measured()
                    .then(|| "dewow,time-zero,gain".to_owned()),
                ..Interpretation::default()
            },
        }
    }

    fn open_measured(path: &Path, options: ReadOptions) -> Result<Self> {
        let (traces, reading) = field::read(path, options)?;
        Ok(Self {
            name: path.to_owned(),
            is_result: true,
            scene: None,
            scene_file: None,
            trace_set: Some(traces),
            scene_warning: None,
            stale_scene: None,
            instant: None,
            reading: Some(reading),
        })
    }

    fn open_scene(name: &Path, traces: Option<usize>) -> Result<Self> {
        let file = SceneFile::open(name)?;
        // A gprMax model does not say how many traces it has, so it gets as many as fit across it.
        let is_gprmax = file.text.is_none();
        let default_traces = if is_gprmax {
            file.scene.traces_across()
        } else {
            file.scene.traces()
        };
        let scene = file.scene.with_traces(traces.unwrap_or(default_traces))?;
        Ok(Self {
            name: name.to_owned(),
            is_result: false,
            scene: Some(scene),
            scene_file: Some(file),
            trace_set: None,
            scene_warning: None,
            stale_scene: None,
            instant: None,
            reading: None,
        })
    }

    fn open_result(path: &Path) -> Result<Self> {
        let stored = Stored::read(path)?;
        let mut input = Self {
            name: path.to_owned(),
            is_result: true,
            scene: None,
            scene_file: None,
            instant: stored.instant.filter(|_| stored.traces.is_none()),
            trace_set: stored.traces,
            scene_warning: None,
            stale_scene: None,
            reading: None,
        };
        match stored.scene.transpose() {
            Ok(scene) => input.scene = scene,
            // The traces are worth showing even without their scene.
            Err(why) if input.trace_set.is_some() => {
                input.scene_warning = Some(format!(
                    "{why}\n\nThe traces were therefore opened without their scene."
                ));
            }
            Err(why) => return Err(why),
        }
        if stored.stale_fingerprint.is_some() {
            input.stale_scene = input.scene.as_ref().map(|scene| stale_message(path, scene));
        }
        Ok(input)
    }
}

/// Says that the scene of the result at `path` has changed. The fingerprint covers all the imported
/// files together, so it cannot tell which of them it was.
fn stale_message(path: &Path, scene: &Scene) -> String {
    let names: Vec<String> = imported_files(scene)
        .iter()
        .map(|file| file.display().to_string())
        .collect();
    plain_text(&format!(
        "{} has changed since {} was computed, or that version of Groundwave misread it. The scene \
         is therefore not that of the traces: put back the file that the run imported, or run the \
         scene again",
        names.join(" or "),
        path.display()
    ))
}

//! What the library can work out from a file's traces: depths, velocities and a scene. None of it
//! looks at a scene that the file may hold.

use super::line_model::scene_of_line;
use super::trace_file::TraceFile;
use crate::base::error::{Error, Result};
use crate::base::units::{round_to_digits, significant};
use crate::processing::{
    DEFAULT_VELOCITY, Dataset, Filter, PipeFit, Pipeline, ProcessingSettings, Step,
    VelocityAnalysis,
};
use crate::scene::{Hyperbola, Interpretation, Marks, Scene, VelocityLayer};

/// What you know of a pipe and of the survey, for [`TraceFile::fit`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct FitOptions {
    /// The pipe's radius, in metres. If it is left at 0 for a thick pipe, the depth is too great.
    pub radius: f64,
    /// How far to each side of the apex to look, in metres. By default it is the depth of the
    /// pipe's centre.
    pub reach: Option<f64>,
    /// When the middle of the pulse leaves the source, in seconds after the first sample. By
    /// default it is found from the direct wave.
    pub time_zero: Option<f64>,
    /// The antennas' height above the ground, in metres. By default they lie on it or just above
    /// it.
    pub height: Option<f64>,
}

impl FitOptions {
    /// The least and the greatest height of the antennas, in metres.
    pub(crate) const HEIGHTS: [f64; 2] = [0.0, 100.0];
}

/// What goes into the scene of [`TraceFile::model`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelOptions {
    /// The velocity of the ground, in metres a second. By default it is the median of the pipes'
    /// velocities, or else 1e8.
    pub velocity: Option<f64>,
    /// The layers that lie above that ground, from the surface down.
    pub layers: Vec<VelocityLayer>,
    /// The two ends of the part of the line to model, in metres. By default it is all of it.
    pub section: Option<[f64; 2]>,
    /// Each of these becomes a metal pipe.
    pub pipes: Vec<PipeFit>,
    /// Whether to take the pulse from the direct wave. Otherwise it is a Ricker pulse.
    pub measured_pulse: bool,
}

impl TraceFile {
    /// Fits a hyperbola to the echo of a pipe. `near` is a point near its apex: the x of the
    /// antennas' midpoint in metres, and the time after the first sample in seconds.
    pub fn fit(&self, [place, time]: [f64; 2], options: &FitOptions) -> Result<PipeFit> {
        ensure_within("position", Some(place), Marks::PLACES)?;
        ensure_within("time", Some(time), Marks::TIMES)?;
        ensure_within("radius", Some(options.radius), Marks::RADII)?;
        ensure_within("reach", options.reach, Marks::REACHES)?;
        ensure_within("height", options.height, FitOptions::HEIGHTS)?;
        let start = Hyperbola {
            radius: options.radius,
            reach: options.reach,
            ..Hyperbola::new(place, time, DEFAULT_VELOCITY)
        };
        self.dataset()
            .fit(&self.settings(options.time_zero)?, start, options.height)
    }

    /// Finds the direct waves and the reflections of a CMP or WARR gather by their semblance.
    /// `time_zero` is in seconds after the first sample. By default it is found from the direct
    /// wave.
    pub fn analyse_velocities(&self, time_zero: Option<f64>) -> Result<VelocityAnalysis> {
        self.dataset()
            .analyse_velocities(&self.settings(time_zero)?)
    }

    /// A scene whose survey is this line's: it has the same length, spacing, frequency, antenna
    /// separation and time window.
    pub fn model(&self, options: &ModelOptions) -> Result<Scene> {
        let picks = Vec::from_iter(options.pipes.iter().map(|pipe| pipe.hyperbola));
        self.model_with_picks(options, &picks)
    }

    /// Does the same, with these curves in place of the options' pipes.
    pub(crate) fn model_with_picks(
        &self,
        options: &ModelOptions,
        picks: &[Hyperbola],
    ) -> Result<Scene> {
        ensure_within("velocity", options.velocity, Interpretation::VELOCITIES)?;
        for layer in &options.layers {
            ensure_within(
                "velocity of a layer",
                Some(layer.velocity),
                Interpretation::VELOCITIES,
            )?;
            ensure_within(
                "thickness of a layer",
                Some(layer.thickness),
                VelocityLayer::THICKNESSES,
            )?;
        }
        let settings = ProcessingSettings {
            velocity: options.velocity,
            layers: options.layers.clone(),
            section: options.section,
            ..self.settings(None)?
        };
        for pick in picks {
            ensure_within(
                "position of a pipe in this section",
                Some(round_to_digits(pick.place, 4)),
                options.section.unwrap_or(Marks::PLACES),
            )?;
        }
        let mut scene = scene_of_line(&self.dataset(), &settings, picks, options.measured_pulse)?;
        // The picks would be drawn on every picture of the scene, and the caller has them already.
        scene.interpretation.marks.picks.clear();
        Ok(scene)
    }

    fn dataset(&self) -> Dataset {
        Dataset::new(self.traces.clone(), None)
    }

    fn settings(&self, time_zero: Option<f64>) -> Result<ProcessingSettings> {
        let end = self.time_step() * (self.samples() - 1) as f64;
        ensure_within("time zero in seconds", time_zero, [0.0, end])?;
        let step = time_zero.map(|time| Step {
            filter: Filter::TimeZero,
            values: Some([time, 0.0]),
        });
        Ok(ProcessingSettings {
            pipeline: Pipeline(Vec::from_iter(step)),
            spacing: self.spacing,
            ..ProcessingSettings::default()
        })
    }
}

/// Refuses a value that is given, but lies outside its range.
pub(crate) fn ensure_within(name: &str, value: Option<f64>, [least, most]: [f64; 2]) -> Result<()> {
    match value {
        Some(value) if !(least..=most).contains(&value) => Err(Error::Request(format!(
            "the {name} must be between {} and {}, but is {value}",
            significant(least, 3),
            significant(most, 3)
        ))),
        _ => Ok(()),
    }
}

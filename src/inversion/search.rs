//! The search for the ground, in one band of frequencies after another.

use std::sync::Arc;

use super::descent::Descent;
use super::doubts;
use super::misfit::{Comparison, Spectra};
use super::objective::{Evaluation, Objective, Survey};
use super::observed::Observed;
use super::options::InversionOptions;
use super::start::{Start, onset};
use super::unknowns::Unknowns;
use crate::base::error::{Error, Result};
use crate::base::units::si_digits;
use crate::scene::{Ground, Scene};
use crate::simulation::Context;
use crate::traces::TraceSet;

/// The default bands, as multiples of the centre frequency of the data.
const BANDS: [f64; 5] = [0.4, 0.6, 0.9, 1.3, 2.0];

/// One entry of an inversion's history.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
#[non_exhaustive]
pub struct Iteration {
    /// The upper frequency of its band, in hertz.
    pub band: f64,
    /// The share of the weighted data's energy in that band that is not explained.
    pub misfit: f64,
}

/// All that an inversion needs to go on from where it was.
#[derive(Clone, Debug)]
pub(crate) struct Checkpoint {
    /// The band that is being worked on, and the iterations that it has had.
    pub position: [usize; 2],
    pub history: Vec<Iteration>,
    pub logarithms: Vec<f64>,
}

/// A full-waveform inversion: the search for the permittivity and the conductivity whose traces
/// match some data. Each [`step`](Self::step) is one iteration.
pub struct Inversion {
    start: Start,
    observed: Observed,
    options: InversionOptions,
    objective: Objective,
    bands: Vec<f64>,
    /// The band that is being worked on, and the iterations that it has had.
    position: [usize; 2],
    /// It is `None` between two bands.
    descent: Option<Descent>,
    current: Evaluation,
    history: Vec<Iteration>,
    /// Each cell's sensitivity in the start.
    sensitivity: Vec<f64>,
    warnings: Vec<String>,
}

impl Inversion {
    /// Checks the data against the start, and simulates the start. The shots are shared among the
    /// devices, of which there must be at least one.
    pub(crate) fn of_traces(
        devices: &[Context],
        data: &Arc<TraceSet>,
        start: &Scene,
        options: &InversionOptions,
    ) -> Result<Self> {
        options.ensure_valid()?;
        if devices.is_empty() {
            return Err(Error::Request("there is no device to invert on".to_owned()));
        }
        let start = Start::new(start)?;
        let observed = Observed::new(data, &start, options)?;
        let unknowns = Unknowns::new(&start, options, observed.frequency)?;
        let mut bands = options.bands.clone();
        if bands.is_empty() {
            bands.extend(BANDS.map(|ratio| ratio * observed.frequency));
        }
        let highest = bands[bands.len() - 1];
        let time_step = start.scene.time_step();
        // The true wavelet may come sooner than the start's, by up to that one's own delay.
        let data_steps = (observed.duration() + 1.0 / observed.frequency) / time_step;
        let samples = (start.wavelet.len()).min(data_steps as usize + onset(&start.wavelet) + 1);
        let wavelet: Arc<[f64]> = start.wavelet[..samples].into();

        let comparison = |delay| Comparison::new(&observed, time_step, samples, highest, delay);
        let mut objective = Objective {
            survey: Survey::new(devices, &start, &observed, &wavelet, highest)?,
            comparison: comparison((!options.fit_wavelet).then_some(0.0)),
            velocity: start.velocity,
            frequency: observed.frequency,
            start_misfit: 1.0,
            unknowns,
        };
        let traces = objective
            .survey
            .simulate(&start.ground, &wavelet, highest)?;
        let mut delay = 0.0;
        if options.fit_wavelet {
            let first = &objective.comparison;
            delay = first.delay(&first.band(highest, true, None), &first.spectra(&traces));
            objective.comparison = comparison(Some(delay));
        }
        let short_window = doubts::window_too_short(&start, &observed, delay)?;
        let simulated = objective.comparison.spectra(&traces);
        ensure_comparable(&objective.comparison, &simulated, &bands)?;
        let scale = options.fit_wavelet.then_some(&simulated);
        let band = objective
            .comparison
            .band(highest, options.weigh_traces, scale);
        let current = Evaluation {
            logarithms: objective.unknowns.start.clone(),
            ground: start.ground.clone(),
            wavelet,
            traces,
            fit: objective.comparison.fit(&band, &simulated),
            simulated,
        };
        objective.start_misfit = current.fit.misfit;
        let sensitivity = objective.sensitivity(&band, &current)?;
        let half_period = 0.5 / observed.frequency;
        let Evaluation { simulated, fit, .. } = &current;
        let missed = (objective.comparison).share_missed(&band, simulated, fit, half_period);
        let warnings = [
            doubts::traces_left_out(&observed),
            short_window,
            doubts::poles_not_kept(&start),
            doubts::grid_too_coarse(&start, highest),
            doubts::other_frequency(&start, &observed),
            doubts::start_too_far_off(missed, fit.misfit),
            doubts::common_offset(&observed),
            doubts::unseen_cells(&sensitivity, &objective.unknowns),
        ];
        Ok(Self {
            warnings: warnings.into_iter().flatten().collect(),
            options: options.clone(),
            position: [0, 0],
            descent: None,
            history: Vec::new(),
            start,
            observed,
            objective,
            bands,
            current,
            sensitivity,
        })
    }

    /// Takes one iteration, unless the inversion has finished. After an error, its ground stays as it
    /// was, and it can go on. After its last iteration it frees its memory on the devices.
    pub fn step(&mut self) -> Result<()> {
        if self.is_finished() {
            return Ok(());
        }
        let [band, done] = self.position;
        let mut descent = match self.descent.take() {
            Some(descent) => descent,
            None => self.begin_band()?,
        };
        let has_fallen = done < self.options.iterations
            && descent.step(&mut self.objective, &mut self.current)?;
        if has_fallen {
            self.note_misfit();
        }
        if has_fallen && done + 1 < self.options.iterations {
            self.position = [band, done + 1];
            self.descent = Some(descent);
        } else {
            self.position = [band + 1, 0];
        }
        if self.is_finished() {
            self.objective.survey.leave_devices();
        }
        Ok(())
    }

    fn begin_band(&mut self) -> Result<Descent> {
        let frequency = self.bands[self.position[0]];
        let descent = Descent::begin(
            &mut self.objective,
            &mut self.current,
            frequency,
            &self.sensitivity,
            &self.options,
        )?;
        // A band begins again after an error or a resume, and has its first entry already.
        if self
            .history
            .last()
            .is_none_or(|last| last.band != frequency)
        {
            self.note_misfit();
        }
        Ok(descent)
    }

    fn note_misfit(&mut self) {
        self.history.push(Iteration {
            band: self.bands[self.position[0]],
            misfit: self.current.fit.misfit,
        });
    }

    /// Whether the last band has ended.
    pub fn is_finished(&self) -> bool {
        self.position[0] == self.bands.len()
    }

    /// The fraction of the iterations that are done. A band that ends early counts as whole.
    pub fn progress(&self) -> f64 {
        let [band, done] = self.position.map(|count| count as f64);
        (band + done / self.options.iterations.max(1) as f64) / self.bands.len() as f64
    }

    /// The misfit at the start of each band, and after each iteration.
    pub fn history(&self) -> &[Iteration] {
        &self.history
    }

    /// The best ground so far, on the start's cells. It keeps the start's poles, and its
    /// permittivity is then that at infinite frequency.
    pub fn ground(&self) -> &Ground {
        &self.current.ground
    }

    /// How much the traces change with each cell's permittivity in the start, row by row from the
    /// bottom. It is 1 for the median cell, and 0 for a cell that is held fixed.
    pub fn sensitivity(&self) -> &[f64] {
        &self.sensitivity
    }

    /// The fitted current of the source at each of the start's steps n, for the time (n + ½) dt.
    pub fn wavelet(&self) -> Vec<f64> {
        let Evaluation { wavelet, fit, .. } = &self.current;
        let mut wavelet = match self.options.fit_wavelet {
            true => self.objective.comparison.filtered(wavelet, fit),
            false => wavelet.to_vec(),
        };
        wavelet.resize(self.start.wavelet.len(), 0.0);
        let scale = self.start.amperes_in_scene();
        wavelet.iter().map(|value| scale * value).collect()
    }

    /// Sentences that say why the result may be wrong.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.warnings.clone();
        if self.is_finished() {
            let Evaluation {
                ground,
                wavelet,
                fit,
                ..
            } = &self.current;
            let Objective {
                comparison,
                unknowns,
                ..
            } = &self.objective;
            warnings.extend(doubts::poor_fit(fit.misfit));
            warnings.extend(doubts::held_by_bounds(unknowns.share_on_bounds(ground)));
            warnings.extend(doubts::wavelet_cut_off(
                comparison.share_outside(wavelet, fit),
            ));
        }
        warnings
    }

    pub(crate) fn start(&self) -> &Scene {
        &self.start.scene
    }

    /// The traces of the best ground and the fitted wavelet, with the data's antennas and times.
    pub(crate) fn predicted(&self) -> TraceSet {
        let Evaluation { traces, fit, .. } = &self.current;
        let traces = self
            .objective
            .comparison
            .predicted(&self.observed, traces, fit);
        let title = self.titled("Predicted traces");
        self.observed.trace_set(title, &traces)
    }

    /// The data after their processing, in the same form.
    pub(crate) fn observed(&self) -> TraceSet {
        let observed = &self.observed;
        observed.trace_set(observed.title.clone(), &observed.traces)
    }

    /// A title for something that has been made from the data.
    pub(super) fn titled(&self, what: &str) -> String {
        match self.observed.title.as_str() {
            "" => what.to_owned(),
            title => format!("{what}: {title}"),
        }
    }

    pub(crate) fn options(&self) -> &InversionOptions {
        &self.options
    }

    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            // A finished inversion goes on from the end of its last band.
            position: match self.is_finished() {
                true => [self.bands.len() - 1, self.options.iterations],
                false => self.position,
            },
            history: self.history.clone(),
            logarithms: self.current.logarithms.clone(),
        }
    }

    /// Goes on from a checkpoint of the same inversion. L-BFGS learns the curvature afresh.
    pub(crate) fn restore(&mut self, checkpoint: Checkpoint) -> Result<()> {
        let is_own = checkpoint.logarithms.len() == self.current.logarithms.len()
            && checkpoint.position[0] < self.bands.len();
        if !is_own {
            return Err(Error::Request(
                "the saved work is of another inversion".to_owned(),
            ));
        }
        self.current.ground = self.objective.unknowns.ground(&checkpoint.logarithms)?;
        self.current.logarithms = checkpoint.logarithms;
        self.position = checkpoint.position;
        self.history = checkpoint.history;
        self.descent = None;
        Ok(())
    }
}

/// Refuses a start whose traces are all zero, and a band in which the data are.
fn ensure_comparable(comparison: &Comparison, simulated: &Spectra, bands: &[f64]) -> Result<()> {
    if simulated
        .iter()
        .flatten()
        .all(|value| value.norm_sqr() == 0.0)
    {
        return Err(Error::Request(
            "the start's traces are all zero: its metal touches the antennas, or its time window \
             ends before any wave arrives"
                .to_owned(),
        ));
    }
    let is_empty = |&&frequency: &&f64| !comparison.band(frequency, true, None).has_signal();
    match bands.iter().find(is_empty) {
        Some(&frequency) => Err(Error::Request(format!(
            "the data have nothing below {} within the start's time window; frequencies are in \
             hertz, and times in seconds",
            si_digits(frequency, "Hz", 3)
        ))),
        None => Ok(()),
    }
}

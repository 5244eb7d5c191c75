//! The shots of an acquisition on a grid, their adjoints, and the warnings about them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::physics::Physics;
use super::pml::PmlExtent;
use super::shot::{Injection, Shot, ShotSource};
use super::wave::Model;
use crate::base::precision::peak;
use crate::base::spectrum::highest_frequency;
use crate::base::units::{LIGHT_SPEED, metres, round_down, si_digits, significant};
use crate::grid::{Field, Grid};
use crate::scene::{ADVISED_CELLS, FEW_CELLS, Ground, PmlSettings};

/// A current whose last sample is above this fraction of its peak has been cut off, and its
/// spectrum is then mostly that of the cut.
const CUT_OFF: f64 = 0.01;

/// The antennas of one shot, at places of the type `P`. Each source has its current.
#[derive(Clone, Debug)]
pub(super) struct ShotAntennas<P> {
    pub sources: Vec<(P, Arc<[f64]>)>,
    pub receivers: Vec<P>,
}

/// An acquisition that has been checked and put on a grid.
#[derive(Clone)]
pub(crate) struct PlacedShots {
    pub grid: Grid,
    pub time_step: f64,
    pub samples: usize,
    /// The receivers of each shot.
    pub receivers: usize,
    pub recorded: Field,
    pub driven: Field,
    pub physics: Physics,
    pub(super) pml: PmlSettings,
    pub(super) shots: Vec<ShotAntennas<[usize; 2]>>,
}

impl PlacedShots {
    /// The number of shots. There is at least one.
    pub fn count(&self) -> usize {
        self.shots.len()
    }

    /// The most sources that any shot has.
    pub fn most_sources(&self) -> usize {
        let counts = self.shots.iter().map(|shot| shot.sources.len());
        counts.max().unwrap_or(0)
    }

    /// Where the PML lies along u and along v.
    pub fn pml(&self) -> [PmlExtent; 2] {
        [0, 1].map(|axis| PmlExtent::new(&self.grid, &self.pml, axis))
    }

    /// The model of a ground, which must have the grid's size.
    pub fn model(&self, ground: &Ground) -> Model {
        Model::of_ground(ground, self.grid, &self.pml, self.time_step, self.samples)
    }

    /// The columns and the rows of the cells that lie outside the PML.
    pub fn interior(&self) -> [Range<usize>; 2] {
        [0, 1].map(|axis| {
            let [low, high] = self.pml.cells[axis];
            low..self.grid.cells[axis] - high
        })
    }

    /// The distinct currents of the sources.
    pub fn currents(&self) -> Vec<&[f64]> {
        let sources = self.shots.iter().flat_map(|shot| &shot.sources);
        let mut currents = Vec::from_iter(sources.map(|(_, current)| &current[..]));
        currents.sort_by_key(|current| current.as_ptr());
        currents.dedup_by_key(|current| current.as_ptr());
        currents
    }

    /// Gives every source this current. It panics unless that has a sample for each step.
    pub fn set_current(&mut self, current: &Arc<[f64]>) {
        assert_eq!(current.len(), self.samples, "not a sample for each step");
        for (_, own) in self.shots.iter_mut().flat_map(|shot| &mut shot.sources) {
            own.clone_from(current);
        }
    }

    /// Some of the shots.
    pub fn part(&self, shots: Range<usize>) -> Self {
        Self {
            shots: self.shots[shots].to_vec(),
            ..self.clone()
        }
    }

    /// The same shots with so many more steps, in which no source sends.
    pub fn lengthened(&self, steps: usize) -> Self {
        let mut longer = self.clone();
        longer.samples += steps;
        let mut padded: HashMap<*const f64, Arc<[f64]>> = HashMap::new();
        for (_, current) in longer.shots.iter_mut().flat_map(|shot| &mut shot.sources) {
            let pad = || [&current[..], &vec![0.0; steps]].concat().into();
            *current = padded.entry(current.as_ptr()).or_insert_with(pad).clone();
        }
        longer
    }

    /// The current density that one ampere in a dipole gives, in 1/m². It is the dipole's length
    /// divided by the volume of a cell.
    pub fn density_per_ampere(&self) -> f64 {
        let cell_sizes = self.grid.spacing_xyz();
        cell_sizes[self.grid.axis(self.driven) as usize] / cell_sizes.iter().product::<f64>()
    }

    /// One of the shots, in a model from [`Self::model`].
    pub fn shot(&self, model: &Arc<Model>, number: usize) -> Shot {
        let antennas = &self.shots[number];
        let density = self.density_per_ampere();
        let source = |(element, current): &(_, Arc<[f64]>)| {
            self.source(model, *element, self.driven, density, current.clone())
        };
        Shot {
            model: model.clone(),
            sources: antennas.sources.iter().map(source).collect(),
            channels: antennas.receivers.iter().copied().map(Some).collect(),
        }
    }

    /// The adjoint of a shot. Each receiver sends one of these current densities along the field
    /// that it records, and the sources record.
    pub fn adjoint_shot(
        &self,
        model: &Arc<Model>,
        number: usize,
        densities: Vec<Arc<[f64]>>,
    ) -> Shot {
        let antennas = &self.shots[number];
        let source = |(&element, density)| self.source(model, element, self.recorded, 1.0, density);
        let channel = |(element, _): &([usize; 2], _)| Some(*element);
        Shot {
            model: model.clone(),
            sources: antennas
                .receivers
                .iter()
                .zip(densities)
                .map(source)
                .collect(),
            channels: antennas.sources.iter().map(channel).collect(),
        }
    }

    /// A source whose current density J is `density` times its samples. It changes E by -gain J.
    fn source(
        &self,
        model: &Model,
        element: [usize; 2],
        field: Field,
        density: f64,
        samples: Arc<[f64]>,
    ) -> ShotSource {
        ShotSource {
            element,
            field,
            injection: Injection::Soft,
            scale: -model.media.source_gain(&self.grid, element, field) * density,
            samples,
            steps: 0..self.samples,
            initial_value: None,
        }
    }

    /// A warning, if any antenna is in the PML.
    pub fn pml_warning(&self) -> Option<String> {
        // The first element of the low side's extent lies on the PML's inner face.
        let pml = self.pml();
        let is_inside = |element: &[usize; 2]| {
            (0..2).any(|axis| element[axis] + 1 < pml[axis].low || element[axis] > pml[axis].high)
        };
        self.shots.iter().enumerate().find_map(|(number, shot)| {
            let sources = shot.sources.iter().map(|(element, _)| element);
            let element = sources.chain(&shot.receivers).find(|at| is_inside(at))?;
            let [x, y] = self.grid.metres(element.map(|index| index as i64));
            Some(format!(
                "shot {number} has an antenna at x = {}, y = {}, in the PML, which absorbs its \
                 wave; keep antennas out of the outer {} cells",
                metres(x),
                metres(y),
                self.pml.cells[0][0]
            ))
        })
    }

    /// A warning, if a source lies in the metal of this model, which is that of ground `number`.
    pub fn metal_warning(&self, model: &Model, number: usize) -> Option<String> {
        let is_silent = |(element, _): &([usize; 2], _)| {
            model.media.source_gain(&self.grid, *element, self.driven) == 0.0
        };
        let shot = (self.shots.iter()).position(|shot| shot.sources.iter().any(is_silent))?;
        Some(format!(
            "a source of shot {shot} touches metal or the edge of model {number}, so it sends \
             nothing"
        ))
    }

    /// A warning, if the first source sends nothing or is still rising at the end of the window.
    pub fn wavelet_warning(&self) -> Option<String> {
        let (_, current) = self.shots.first()?.sources.first()?;
        let (last, earlier) = current.split_last()?;
        let fault = if last.abs() > peak(earlier) {
            "is still rising at its last sample, so the time window ends before the pulse"
        } else if self.currents().iter().all(|one| peak(*one) == 0.0) {
            "is zero throughout"
        } else {
            return None;
        };
        Some(format!(
            "the wavelet {fault}; frequencies are in hertz, and times in seconds"
        ))
    }

    /// A warning, if the cells are too large for the first source's current in ground of this
    /// permittivity.
    pub fn resolution_warning(&self, permittivity: f64) -> Option<String> {
        let (_, current) = self.shots.first()?.sources.first()?;
        if current.last()?.abs() > CUT_OFF * peak(current.iter()) {
            return None;
        }
        let hertz = highest_frequency(current, self.time_step)?;
        let wavelength = LIGHT_SPEED / (permittivity.sqrt() * hertz);
        let cells = wavelength / self.grid.spacing[0].max(self.grid.spacing[1]);
        (cells < FEW_CELLS).then(|| {
            format!(
                "too few cells a wavelength: the wavelet reaches {}, where a wavelength in a \
                 permittivity of {} is only {} cells long, so the pulse will be slowed and \
                 smeared; use cells of {} or less, or a lower frequency",
                si_digits(hertz, "Hz", 3),
                significant(permittivity, 3),
                significant(cells, 2),
                metres(round_down(wavelength / ADVISED_CELLS))
            )
        })
    }
}

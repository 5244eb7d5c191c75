//! What an inversion takes from the scene that it starts from: the grid, the ground and the wavelet.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::base::error::{Error, Result};
use crate::base::precision::{Precision, peak};
use crate::base::units::LIGHT_SPEED;
use crate::grid::{Component, Field};
use crate::model::{Acquisition, PreparedScene};
use crate::scene::{Body, Ground, Material, Pole, Scene, SourceKind};
use crate::simulation::memory::MemoryEstimate;

/// The scene that an inversion starts from.
pub(super) struct Start {
    pub scene: Scene,
    /// With poles, its permittivity is that at infinite frequency.
    pub ground: Ground,
    /// The current of the scene's source, at each step.
    pub wavelet: Arc<[f64]>,
    /// The field that the source drives, and that the data are taken to be.
    pub driven: Field,
    /// The mean velocity of the cells that are neither air nor metal, in m/s.
    pub velocity: f64,
}

impl Start {
    pub fn new(scene: &Scene) -> Result<Self> {
        scene.ensure_read_faithfully()?;
        ensure_differentiable(scene)?;
        MemoryEstimate::of(scene, Precision::Double, 0).ensure_fits_host()?;
        let prepared = PreparedScene::new(scene.clone());
        prepared.ensure_runnable()?;
        let source = &prepared.antennas().sources[0];
        if peak(source.excitation.iter()) == 0.0 {
            return Err(refusal("its source sends nothing within its time window"));
        }
        let grid = scene.grid();
        let model = prepared.model();
        let frequency = scene.ground_frequency();
        let indices = model.cell_values(|material| match material.refractive_index(frequency) {
            _ if material.is_metal() => 1.0,
            index => index,
        });
        let in_ground = Vec::from_iter(indices.into_iter().filter(|&index| index > 1.0));
        let index = in_ground.iter().sum::<f64>() / in_ground.len().max(1) as f64;
        Ok(Self {
            scene: scene.clone(),
            ground: ground_with_poles(&prepared)?,
            wavelet: source.excitation.clone(),
            driven: (grid.field(source.source.component())).expect("a valid source has a field"),
            velocity: LIGHT_SPEED / index.max(1.0),
        })
    }

    /// An acquisition with no shots, on the scene's cells and with its time step and PML.
    pub fn blank_acquisition(&self) -> Acquisition {
        // An acquisition's invariant axis is z, whatever the scene's is.
        let driven = match self.driven {
            Field::W => Component::Ez,
            Field::U => Component::Ex,
            Field::V => Component::Ey,
        };
        Acquisition::new(self.scene.domain.cell)
            .with_time_step(self.scene.time_step())
            .with_pml(self.scene.pml.clone())
            .driving(driven)
    }

    /// The current in a dipole of the scene that has the effect of one ampere in the acquisition's.
    /// They differ in TE, if the scene's cells are not as thick as they are wide.
    pub fn amperes_in_scene(&self) -> f64 {
        let domain = &self.scene.domain;
        match self.driven {
            Field::W => 1.0,
            Field::U | Field::V => domain.thickness / domain.cell[0],
        }
    }
}

/// The first step at which a wavelet reaches half of its peak. A source may be delayed.
pub(super) fn onset(wavelet: &[f64]) -> usize {
    let half = 0.5 * peak(wavelet);
    wavelet
        .iter()
        .position(|value| value.abs() > half)
        .unwrap_or(0)
}

fn refusal(why: &str) -> Error {
    Error::Request(format!("the scene has no gradient: {why}"))
}

/// Refuses by name whatever has no gradient here, or no place in a [`Ground`].
fn ensure_differentiable(scene: &Scene) -> Result<()> {
    match &scene.sources[..] {
        [source] if source.kind == SourceKind::Hertzian => {}
        [source] => {
            return Err(refusal(&format!(
                "its source is a {}, and only a hertzian_dipole can be differentiated",
                source.kind
            )));
        }
        _ => {
            return Err(refusal(
                "it must have exactly one source, which gives the wavelet and the antennas' direction",
            ));
        }
    }
    for material in scene.used_materials() {
        let is_debye = |pole: &Pole| matches!(pole, Pole::Debye { .. });
        let fault = if material.permeability != 1.0 || material.magnetic_loss != 0.0 {
            "is magnetic"
        } else if !material.poles.iter().all(is_debye) {
            "has a Lorentz or a Drude pole"
        } else {
            continue;
        };
        let name = &material.name;
        return Err(refusal(&format!(
            "`{name}` {fault}, which cannot be differentiated"
        )));
    }
    for object in &scene.objects {
        let fault = match &object.body {
            Body::Plate { .. } => "a plate, which fills no cell; use a thin box",
            Body::Solid { materials, .. } if materials.iter().any(|one| *one != materials[0]) => {
                "an anisotropic shape, which cannot be differentiated"
            }
            _ => continue,
        };
        return Err(refusal(&format!("it has {fault}")));
    }
    Ok(())
}

/// The scene's cells, with a pole for each relaxation time that any of its materials has.
fn ground_with_poles(prepared: &PreparedScene) -> Result<Ground> {
    let model = prepared.model();
    let debye = |pole: &Pole| match *pole {
        Pole::Debye {
            strength,
            relaxation_time,
        } => Some((strength, relaxation_time.to_bits())),
        _ => None,
    };
    let used = prepared.scene().used_materials();
    let poles = used.iter().flat_map(|material| &material.poles);
    let times: IndexSet<u64> = poles.filter_map(debye).map(|(_, time)| time).collect();
    let mut ground = Ground::new(
        model.grid.cells,
        model.cell_values(|material| material.permittivity),
        model.cell_values(|material| material.conductivity),
    )?;
    for time in times {
        let strength = |material: &Material| {
            let own = material.poles.iter().filter_map(debye);
            own.filter(|pole| pole.1 == time).map(|pole| pole.0).sum()
        };
        ground = ground.with_debye_pole(model.cell_values(strength), f64::from_bits(time))?;
    }
    Ok(ground)
}

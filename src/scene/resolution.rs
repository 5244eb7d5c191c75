//! Whether the cells are small enough for the shortest wavelength in a scene.

use super::definition::Scene;
use super::material::Material;
use super::waveform::{Signal, Waveform};
use crate::base::diagnostic::{Diagnostic, Fix};
use crate::base::units::{LIGHT_SPEED, metres, round_down, si_digits, significant};

/// The usual advice for the number of cells in the shortest wavelength.
pub(crate) const ADVISED_CELLS: f64 = 10.0;
/// Fewer cells in a wavelength than this draw a warning. At eight, the phase velocity is 2.5 % low.
pub(crate) const FEW_CELLS: f64 = 8.0;
/// With fewer cells in a wavelength than this, the grid cannot carry the wave at all.
const NYQUIST_CELLS: f64 = 2.0;

/// The highest frequency that any source sends out.
struct HighestFrequency<'a> {
    hertz: f64,
    /// The waveform that holds this frequency.
    waveform: &'a Waveform,
}

impl Scene {
    /// Reports too few cells in a wavelength. That is a warning, or an error if the grid cannot
    /// carry the pulse at all.
    ///
    /// Two materials are tested: the slowest real ground, and the slowest of those that are taken
    /// to be reflectors (see [`Material::REFLECTOR_INDEX`]).
    pub(super) fn resolution_diagnostics(&self) -> Vec<Diagnostic> {
        let Some(highest) = self.highest_frequency() else {
            return Vec::new();
        };
        let index = |material: &Material| material.refractive_index(highest.hertz);
        let mut materials = self.used_materials();
        // No wave enters an electric or a magnetic conductor.
        materials.retain(|material| !material.is_metal() && material.magnetic_loss.is_finite());
        materials.sort_by(|a, b| index(b).total_cmp(&index(a)));
        let first_ground =
            materials.partition_point(|material| index(material) > Material::REFLECTOR_INDEX);
        let (reflectors, ground) = materials.split_at(first_ground);
        [ground, reflectors]
            .into_iter()
            .filter_map(|slowest_first| self.too_few_cells(slowest_first.first()?, &highest))
            .collect()
    }

    fn highest_frequency(&self) -> Option<HighestFrequency<'_>> {
        let is_used = |waveform: &&Waveform| {
            self.sources
                .iter()
                .any(|source| source.waveform == waveform.name)
        };
        self.waveforms
            .iter()
            .filter(is_used)
            .filter_map(|waveform| {
                let signal = &waveform.signal;
                let hertz = signal.highest_frequency(self.time_step(), self.samples())?;
                Some(HighestFrequency { hertz, waveform })
            })
            .max_by(|a, b| a.hertz.total_cmp(&b.hertz))
    }

    /// The error or the warning, if the shortest wavelength in this material has too few cells.
    fn too_few_cells(&self, material: &Material, highest: &HighestFrequency) -> Option<Diagnostic> {
        let waveform = highest.waveform;
        let index = material.refractive_index(highest.hertz);
        let wavelength = LIGHT_SPEED / (index * highest.hertz);
        let cells = wavelength / self.domain.cell[0].max(self.domain.cell[1]);
        if cells >= FEW_CELLS {
            return None;
        }
        let message = format!(
            "too few cells a wavelength in `{}`: the waveform `{}` reaches {}, where a wavelength \
             is only {} cells long",
            material.name,
            waveform.name,
            si_digits(highest.hertz, "Hz", 3),
            significant(cells, 2),
        );
        if index > Material::REFLECTOR_INDEX {
            return Some(material.origin.warning(message).with_help(
                "the wave inside this material will be wrong; if it is meant to be a metal, give \
                 it a high conductivity, or use `pec`",
            ));
        }

        let is_formula = matches!(waveform.signal, Signal::Formula { .. });
        let diagnostic = if cells < NYQUIST_CELLS && is_formula {
            waveform.origin.of("frequency").error(message)
        } else {
            let message = format!("{message}; the pulse will be slowed and smeared");
            self.domain.origin.of("cell").warning(message)
        };
        let advised = round_down(wavelength / ADVISED_CELLS);
        let help = format!(
            "use cells of {} or less, or a lower frequency",
            metres(advised)
        );
        Some(diagnostic.with_help(help).fixed_by(Fix::CellSize(advised)))
    }
}

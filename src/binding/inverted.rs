//! An inversion of traces that are held as arrays.

use std::path::Path;

use super::recorded::Recorded;
use crate::base::error::Result;
use crate::format::EarlierTraces;
use crate::inversion::{Inversion, InversionOptions, Iteration};
use crate::scene::Scene;
use crate::simulation::Context;

/// What an inversion has found. Maps go row by row from the bottom.
pub struct Inverted {
    /// The permittivity, the conductivity and the sensitivity.
    pub maps: [Vec<f64>; 3],
    /// The source's current at each step.
    pub wavelet: Vec<f64>,
    /// The traces of that ground and that wavelet.
    pub predicted: Recorded,
    /// The misfit at the start of each band, and after each iteration.
    pub history: Vec<Iteration>,
    /// The start with the fitted wavelet and with nothing in it, as TOML.
    pub scene: String,
    /// The warnings that came only at the end.
    pub late_warnings: Vec<String>,
}

impl Recorded {
    /// Inverts the traces. With an `output`, it keeps its work in a journal and writes that file, and
    /// the flag says whether to resume. `report` is called with the inversion before its first
    /// iteration and after each, and may stop it with an error.
    pub fn invert(
        &self,
        devices: &[Context],
        start: &Scene,
        options: &InversionOptions,
        output: Option<(&Path, bool)>,
        mut report: impl FnMut(&Inversion) -> Result<()>,
    ) -> Result<Inverted> {
        let mut inversion = Inversion::new(devices, &self.trace_file(None)?, start, options)?;
        let early_warnings = inversion.warnings().len();
        report(&inversion)?;
        if let Some((path, resume)) = output {
            let earlier = match resume {
                true => EarlierTraces::Resume,
                false => EarlierTraces::Discard,
            };
            inversion.run_to_file(path, earlier, &mut report)?;
        }
        while !inversion.is_finished() {
            inversion.step()?;
            report(&inversion)?;
        }
        let [permittivity, conductivity] = inversion.maps();
        Ok(Inverted {
            maps: [permittivity, conductivity, inversion.sensitivity().to_vec()],
            wavelet: inversion.wavelet(),
            predicted: Self::new(&inversion.predicted(), None),
            history: inversion.history().to_vec(),
            scene: inversion.scene_without_ground().to_toml(),
            late_warnings: inversion.warnings().split_off(early_warnings),
        })
    }
}

//! What an inversion has found, as maps and as a scene.

use super::search::Inversion;
use crate::scene::{Interpolation, Material, Outside, Scene, Signal, Table};

impl Inversion {
    /// The permittivity and the conductivity of each cell, row by row from the bottom. With poles,
    /// they are the values at the start's centre frequency, as in any result.
    pub(crate) fn maps(&self) -> [Vec<f64>; 2] {
        let [columns, rows] = self.ground().cells();
        let frequency = self.start().ground_frequency();
        [Material::permittivity_at, Material::conductivity_at].map(|property| {
            let cells = (0..rows).flat_map(|row| (0..columns).map(move |column| [column, row]));
            let value = |cell| property(&self.ground().material(cell), frequency);
            cells.map(value).collect()
        })
    }

    /// The start, with the fitted wavelet and with nothing in it.
    pub(crate) fn scene_without_ground(&self) -> Scene {
        let mut scene = self.start().clone();
        scene.title = self.titled("Inverted ground");
        scene.description.clear();
        scene.objects.clear();
        scene.soils.clear();
        scene.materials.clear();
        scene.diffusion = None;
        scene.inputs.clear();
        scene.drawn_seeds.clear();
        scene.reader_warnings.clear();
        let time_step = scene.time_step();
        let values = self.wavelet();
        let times = (0..values.len()).map(|step| (step as f64 + 0.5) * time_step);
        let source = &mut scene.sources[0];
        // The fitted wavelet has the source's delay and its stop in it already.
        source.start = 0.0;
        source.stop = None;
        scene
            .waveforms
            .retain(|waveform| waveform.name == source.waveform);
        scene.waveforms[0].signal = Signal::Table(Table {
            times: Some(times.collect()),
            values,
            interpolation: Interpolation::Linear,
            outside: Outside::Fill(0.0),
        });
        scene
    }
}

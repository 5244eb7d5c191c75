//! A colour for each material of a model. The colours are light, so that a wave shows on them.

use indexmap::IndexMap;

use super::colour::{Rgb, WHITE};
use crate::scene::Material;

const METAL: Rgb = [120, 124, 132];
/// The colour of ground that is as slow as water, in a model with too many materials to tell apart.
const WET_EARTH: Rgb = [212, 190, 150];
/// The frequency at which a refractive index is taken, in hertz.
const FREQUENCY: f64 = 1e8;

/// A material whose name has one of these words gets the colour of the first, unless an earlier
/// material has it.
const BY_WORD: [(&str, Rgb); 15] = [
    ("water", [150, 205, 255]),
    ("asphalt", [176, 176, 184]),
    ("base", [236, 208, 160]),
    ("gravel", [206, 200, 176]),
    ("clay", [228, 178, 152]),
    ("wet_sand", [214, 196, 122]),
    ("sand", [250, 236, 176]),
    ("silt", [200, 212, 156]),
    ("limestone", [222, 238, 216]),
    ("granite", [240, 196, 208]),
    ("concrete", [214, 220, 228]),
    ("plastic", [255, 196, 110]),
    ("pvc", [255, 196, 110]),
    ("ice", [210, 244, 248]),
    ("soil", [230, 214, 186]),
];

/// The colours of the other materials, in the order in which they are given out.
const SPARE: [Rgb; 10] = [
    [186, 226, 176],
    [212, 194, 238],
    [164, 222, 214],
    [248, 200, 232],
    [234, 234, 140],
    [186, 198, 244],
    [246, 186, 170],
    [196, 178, 164],
    [158, 200, 168],
    [216, 168, 196],
];

/// The colour of each material of a palette. Air is white and metal is grey. Materials that share a
/// name, as the bins of a soil do, are shades of one colour, and the slower ones are darker.
pub(crate) fn material_colours(palette: &[Material]) -> Vec<Rgb> {
    let mut colours = vec![WHITE; palette.len()];
    let mut by_name: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (index, material) in palette.iter().enumerate() {
        let refractive_index = material.refractive_index(FREQUENCY);
        if material.is_metal() || refractive_index > Material::REFLECTOR_INDEX {
            colours[index] = METAL;
        } else if refractive_index > 1.0 || material.conductivity > 0.0 {
            by_name.entry(&material.name).or_default().push(index);
        }
    }
    let hues = distinct_colours(by_name.keys().copied());
    for (group, bins) in by_name.values().enumerate() {
        let refractive_index = |bin: usize| palette[bin].refractive_index(FREQUENCY);
        let fastest = bins
            .iter()
            .map(|&bin| refractive_index(bin))
            .fold(f64::MAX, f64::min);
        let slowest = bins
            .iter()
            .map(|&bin| refractive_index(bin))
            .fold(fastest, f64::max);
        for &bin in bins {
            colours[bin] = match &hues {
                _ if palette[bin].name == Material::MAP && slowest > fastest => {
                    map_shade((refractive_index(bin) - fastest) / (slowest - fastest))
                }
                Some(hues) => darkened(hues[group], refractive_index(bin) / fastest),
                None => brown(refractive_index(bin)),
            };
        }
    }
    colours
}

/// A colour of its own for each name. It is `None` if there are not enough colours.
fn distinct_colours<'a>(names: impl Iterator<Item = &'a str>) -> Option<Vec<Rgb>> {
    let mut taken = Vec::new();
    for name in names {
        let name = name.to_lowercase().replace(' ', "_");
        let usual = BY_WORD.iter().find(|(word, _)| name.contains(word));
        let mut choices = usual.map(|&(_, colour)| colour).into_iter().chain(SPARE);
        taken.push(choices.find(|colour| !taken.contains(colour))?);
    }
    Some(taken)
}

/// The shade of a bin in which waves are `slowness` times as slow as in the fastest bin.
fn darkened(colour: Rgb, slowness: f64) -> Rgb {
    let brightness = slowness.powf(-0.3);
    colour.map(|channel| (f64::from(channel) * brightness).round() as u8)
}

/// The colour of a map's cell, from that of its fastest ground at 0 to that of its slowest at 1.
fn map_shade(slowness: f64) -> Rgb {
    const ENDS: [Rgb; 2] = [[250, 240, 205], [170, 125, 80]];
    [0, 1, 2].map(|channel| {
        let [light, dark] = ENDS.map(|end| f64::from(end[channel]));
        (light + slowness * (dark - light)).round() as u8
    })
}

/// A shade between white and wet earth, which is browner for a higher refractive index.
fn brown(refractive_index: f64) -> Rgb {
    const WATER_INDEX: f64 = 9.0;
    /// Any ground is at least this brown, so that it can be told from air.
    const LEAST_BROWNNESS: f64 = 0.15;
    let brownness = (LEAST_BROWNNESS + refractive_index.ln() / WATER_INDEX.ln()).min(1.0);
    WET_EARTH.map(|channel| (255.0 + brownness * (f64::from(channel) - 255.0)) as u8)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ground(name: &str, permittivity: f64) -> Material {
        Material {
            permittivity,
            ..Material::new(name)
        }
    }

    #[test]
    fn materials_differ_in_colour_even_if_their_values_and_their_words_are_alike() {
        let names = [
            "clay",
            "water",
            "wet clay",
            "dry_sand",
            "Wet sand",
            "fill",
            "road_base",
        ];
        let mut palette = Material::predefined()[..2].to_vec();
        palette.extend(names.map(|name| ground(name, 20.0)));
        let colours = material_colours(&palette);
        for (index, a) in colours.iter().enumerate() {
            for b in &colours[..index] {
                let distance = (0..3).map(|channel| a[channel].abs_diff(b[channel])).max();
                assert!(distance >= Some(20), "{a:?} {b:?}");
            }
        }
    }

    #[test]
    fn among_very_many_materials_the_slower_ones_are_darker() {
        let palette: Vec<_> = (2..60)
            .map(|n| ground(&format!("m{n}"), n.into()))
            .collect();
        let colours = material_colours(&palette);
        assert!(colours.is_sorted_by(|a, b| a[2] >= b[2]) && colours[0] != colours[20]);
    }
}

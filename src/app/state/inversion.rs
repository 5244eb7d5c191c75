//! The inversion on screen, and the sensitivity of an arrival.

use std::path::PathBuf;

use egui::{Context, TextureHandle, TextureOptions};
use image::RgbaImage;

use crate::app::theme::colour_image;
use crate::app::workers::{
    InversionCommand, InversionHandle, InversionProgress, InversionStage, InversionUpdate,
};
use crate::base::units::round_to_digits;
use crate::inversion::ArrivalSensitivity;
use crate::processing::nth_smallest;
use crate::render::{ColourScale, map_image};

/// The share of a map's cells that may lie beyond each end of its colour scale.
const CLIPPED: f64 = 0.002;
/// A conductivity of this many S/m is metal to a radar, and would flatten the rest of a map.
const METAL: f64 = 100.0;
/// The top of the colour scale of the survey's sensitivity, in which the median cell has 1.
const MOST_SENSITIVITY: f32 = 3.0;
/// The share of an arrival's sensitivity that lies beyond its colour scale. It is greatest by far at
/// the antennas.
const CLIPPED_AT_ANTENNAS: f64 = 0.01;

/// The window's view of an inversion. It outlasts edits and other files, until the user discards it.
pub struct InversionView {
    handle: InversionHandle,
    /// The files that its data and its start came from, which it must not be saved over.
    pub inputs: Vec<PathBuf>,
    /// Which map is shown.
    pub property: MapProperty,
    /// Whether the user has asked it to pause. It does so after its current iteration.
    pub wants_pause: bool,
    /// It is `None` until the start has been simulated.
    pub picture: Option<InversionPicture>,
}

/// What the maps of an inversion can show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MapProperty {
    Permittivity,
    Conductivity,
    /// How well the survey sees each cell.
    Sensitivity,
}

/// The latest progress of an inversion, with its images on the graphics card.
pub struct InversionPicture {
    pub progress: InversionProgress,
    /// The property that `maps` and `scale` are of.
    pub property: MapProperty,
    pub scale: ColourScale,
    /// The textures of [`MapProperty::maps`].
    pub maps: Vec<TextureHandle>,
    /// The data, and the predicted traces.
    pub radargrams: [TextureHandle; 2],
}

impl MapProperty {
    pub const ALL: [Self; 3] = [Self::Permittivity, Self::Conductivity, Self::Sensitivity];

    pub fn name(self) -> &'static str {
        match self {
            Self::Permittivity => "Permittivity",
            Self::Conductivity => "Conductivity",
            Self::Sensitivity => "Sensitivity",
        }
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::Conductivity => "S/m",
            Self::Permittivity | Self::Sensitivity => "",
        }
    }

    /// The maps that show it, from left to right, each with its caption.
    pub fn maps(self, progress: &InversionProgress) -> Vec<(&'static str, &[f64])> {
        let setting = &progress.setting;
        let index = match self {
            Self::Permittivity => 0,
            Self::Conductivity => 1,
            Self::Sensitivity => return vec![("How well the survey sees", &setting.sensitivity)],
        };
        let reference = if setting.has_truth { "True" } else { "Start" };
        vec![
            ("Found", &progress.found[index]),
            (reference, &setting.reference[index]),
        ]
    }

    /// A scale that covers the cells that can change. If the truth is known it alone sets the scale,
    /// which then stays the same in every iteration.
    fn scale(self, progress: &InversionProgress) -> ColourScale {
        let setting = &progress.setting;
        if self == Self::Sensitivity {
            return ColourScale::Between(0.0, MOST_SENSITIVITY);
        }
        let maps = self.maps(progress);
        let range_of = |values: &[f64]| {
            let counts = |&cell: &usize| {
                setting.sensitivity[cell] > 0.0 && setting.reference[1][cell] < METAL
            };
            let mut free =
                Vec::from_iter((0..values.len()).filter(counts).map(|cell| values[cell]));
            [CLIPPED, 1.0 - CLIPPED].map(|share| quantile(&mut free, share))
        };
        let [low, high] = match range_of(maps[1].1) {
            [low, high] if setting.has_truth && low < high => [low, high],
            _ => range_of(maps[0].1),
        };
        // Ground that is still uniform lies in the middle of a narrow scale.
        let margin = (0.1 * high - (high - low)).max(0.0) / 2.0;
        let [low, high] = [low - margin, high + margin].map(|end| round_to_digits(end, 2) as f32);
        ColourScale::Between(low, high.max(low + f32::MIN_POSITIVE))
    }
}

/// The value that this share of some values lie below. It is 0 if there are none.
fn quantile(values: &mut [f64], share: f64) -> f64 {
    match values.len() {
        0 => 0.0,
        len => nth_smallest(values, (share * (len - 1) as f64).round() as usize),
    }
}

fn texture(context: &Context, image: &RgbaImage) -> TextureHandle {
    context.load_texture("inversion", colour_image(image), TextureOptions::NEAREST)
}

impl InversionPicture {
    fn new(context: &Context, progress: InversionProgress, property: MapProperty) -> Self {
        let scale = property.scale(&progress);
        let cells = progress.setting.grid.cells;
        let map = |(_, values)| texture(context, &map_image(values, cells, scale));
        let radargrams = [&progress.setting.data, &progress.predicted];
        Self {
            maps: property.maps(&progress).into_iter().map(map).collect(),
            radargrams: radargrams.map(|image| texture(context, image)),
            progress,
            property,
            scale,
        }
    }
}

impl InversionView {
    pub fn new(handle: InversionHandle, inputs: Vec<PathBuf>) -> Self {
        Self {
            handle,
            inputs,
            property: MapProperty::Permittivity,
            wants_pause: false,
            picture: None,
        }
    }

    /// Takes in the thread's latest update, and the user's choice of map. It returns whether there
    /// is still an inversion, which there is not if it was refused.
    pub fn refresh(&mut self, context: &Context) -> bool {
        let progress = match self.handle.take_update() {
            Some(InversionUpdate::Refused) => return false,
            Some(InversionUpdate::Progress(progress)) => {
                self.wants_pause |= progress.stage == InversionStage::Failed;
                Some(*progress)
            }
            None => {
                let is_outdated = |old: &mut InversionPicture| old.property != self.property;
                self.picture.take_if(is_outdated).map(|old| old.progress)
            }
        };
        if let Some(progress) = progress {
            self.picture = Some(InversionPicture::new(context, progress, self.property));
        }
        true
    }

    pub fn stage(&self) -> InversionStage {
        let picture = self.picture.as_ref();
        picture.map_or(InversionStage::Running, |picture| picture.progress.stage)
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.wants_pause = is_paused;
        self.handle.send(match is_paused {
            true => InversionCommand::Pause,
            false => InversionCommand::Resume,
        });
    }

    /// Has the ground so far written to a file, after the current iteration.
    pub fn save(&self, path: PathBuf) {
        self.handle.send(InversionCommand::Save(path));
    }
}

/// The sensitivity of an arrival, for a floating window.
pub struct SensitivityView {
    pub sensitivity: ArrivalSensitivity,
    /// It is in nanoseconds for each square metre.
    pub scale: ColourScale,
    pub map: TextureHandle,
}

impl SensitivityView {
    pub fn new(context: &Context, sensitivity: ArrivalSensitivity) -> Self {
        let delays = Vec::from_iter(sensitivity.delays.iter().map(|delay| 1e9 * delay));
        let sizes = delays.iter().map(|delay| delay.abs());
        let mut sizes = Vec::from_iter(sizes.filter(|&size| size > 0.0));
        let limit = round_to_digits(quantile(&mut sizes, 1.0 - CLIPPED_AT_ANTENNAS), 2);
        let scale = ColourScale::Symmetric((limit as f32).max(f32::MIN_POSITIVE));
        Self {
            map: texture(context, &map_image(&delays, sensitivity.grid.cells, scale)),
            sensitivity,
            scale,
        }
    }
}

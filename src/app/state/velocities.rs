//! The velocity analysis that the window keeps.

use egui::{Context, TextureHandle, TextureOptions};

use crate::app::theme::colour_image;
use crate::processing::VelocityAnalysis;

/// The width and the height of the semblance's texture, in pixels.
const SEMBLANCE_PIXELS: [u32; 2] = [400, 600];

/// The velocity analysis of a gather. It outlasts the gather, so that a profile can use its layers.
pub struct GatherVelocities {
    /// The gather's title.
    pub name: String,
    pub analysis: VelocityAnalysis,
    pub semblance: TextureHandle,
    /// Whether its floating window is open.
    pub is_shown: bool,
}

impl GatherVelocities {
    pub fn new(context: &Context, name: String, analysis: VelocityAnalysis) -> Self {
        let image = colour_image(&analysis.image(SEMBLANCE_PIXELS));
        Self {
            name,
            analysis,
            semblance: context.load_texture("semblance", image, TextureOptions::LINEAR),
            is_shown: true,
        }
    }
}

//! The user's choices that stay when another scene is opened.

use crate::inversion::InversionOptions;

/// How the simulation is played and shown.
pub struct Settings {
    /// The speed of play, as a multiple of the normal speed.
    pub speed: f64,
    /// How much the field is amplified beyond its suggested colour scale, in decibels.
    pub gain: f32,
    /// Whether the field's colour scale is logarithmic.
    pub decibels: bool,
    pub show_materials: bool,
    pub show_sidebar: bool,
    /// Whether the kernels' bandwidth is shown beside the field.
    pub show_overlay: bool,
    /// Whether the blocks of cells that a scan would update at this step are outlined.
    pub show_active_blocks: bool,
    pub show_shortcuts: bool,
    pub tab: Tab,
    /// The options of the next inversion.
    pub inversion: InversionOptions,
}

/// A page of the sidebar.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Build,
    Survey,
    Interpret,
    Invert,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            speed: 1.0,
            gain: 0.0,
            decibels: false,
            show_materials: true,
            show_sidebar: true,
            show_overlay: true,
            show_active_blocks: false,
            show_shortcuts: false,
            tab: Tab::Build,
            inversion: InversionOptions::default(),
        }
    }
}

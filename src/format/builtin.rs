//! The scenes of scenes/, embedded.

use crate::diagnostic::Origin;
use crate::error::Result;
use crate::scene::Scene;

pub(crate) const DEFAULT_SCENE: &str = "soil-iron";

macro_rules! gallery {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/", $name, ".toml")))),+]
    };
}

const GALLERY: &[(&str, &str)] = gallery!["soil-iron", "soil-iron-magnetic", "soil-heat", "leaking-pipe"];

impl Scene {
    /// The names of the built-in scenes.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        GALLERY.iter().map(|(name, _)| *name)
    }

    /// A built-in scene.
    pub fn builtin(name: &str) -> Result<Self> {
        let unknown = || {
            Origin::default()
                .fault(format!("there is no file or built-in scene called `{name}`"))
                .suggest(name, Self::builtin_names())
        };
        let (name, text) = GALLERY.iter().find(|(known, _)| *known == name).ok_or_else(unknown)?;
        Self::from_named_toml(name, text)
    }
}

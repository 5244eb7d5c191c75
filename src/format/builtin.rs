//! The built-in scenes, which are the files of scenes/ embedded in the program.

use std::path::Path;

use crate::base::diagnostic::Origin;
use crate::base::error::Result;
use crate::scene::Scene;

/// The scene that is used when the user names none.
pub(crate) const DEFAULT_SCENE: &str = "soil-iron";

/// The scene that the window opens instead on a CPU or an integrated GPU, which would be slow to
/// scan the other.
pub(crate) const SMALL_DEFAULT_SCENE: &str = "soil-iron-small";

/// The scene that a new document starts from.
#[cfg(feature = "window")]
pub(crate) const NEW_SCENE: &str = "bare-ground";

/// A built-in scene's name and its TOML text.
struct Builtin {
    name: &'static str,
    text: &'static str,
}

macro_rules! embed {
    ($name:literal) => {
        Builtin {
            name: $name,
            text: include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/scenes/",
                $name,
                ".toml"
            )),
        }
    };
}

/// The built-in scenes, in the order in which they are listed to the user.
const GALLERY: &[Builtin] = &[
    embed!("soil-iron"),
    embed!("soil-iron-small"),
    embed!("street"),
    embed!("rebar"),
    embed!("void"),
    embed!("wet-clay"),
    embed!("rough-soil"),
    embed!("cross-hole"),
    embed!("tomography"),
    embed!("soil-iron-magnetic"),
    embed!("leaking-pipe"),
    embed!("soil-heat"),
    embed!("bare-ground"),
];

/// The TOML text of the built-in scene with this name.
pub(super) fn text(name: &str) -> Result<&'static str> {
    if let Some(builtin) = GALLERY.iter().find(|builtin| builtin.name == name) {
        return Ok(builtin.text);
    }
    let error = Origin::default()
        .error(format!(
            "there is no file or built-in scene called `{name}`"
        ))
        .suggest(name, Scene::builtin_names());
    Err(error.into())
}

impl Scene {
    /// The names of the built-in scenes.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        GALLERY.iter().map(|builtin| builtin.name)
    }

    /// The built-in scene with this name, which is one of [`Scene::builtin_names`].
    pub fn builtin(name: &str) -> Result<Self> {
        Self::from_text(name, text(name)?.as_bytes(), Path::new(""))
    }
}

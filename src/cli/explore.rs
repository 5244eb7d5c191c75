//! `groundwave [SCENE]`: the window, or where there can be none, the next best thing.

use std::path::Path;

use super::run::Job;
use super::{remark, say};
use crate::bench::{Benchmark, fdtd};
use crate::engine::Kernel;
use crate::error::Result;
use crate::options::Options;
use crate::scene::Scene;

pub(super) fn explore(name: &Path, options: &Options) -> Result<()> {
    let scene = Scene::open(name)?;
    let why = why_no_window();
    #[cfg(feature = "window")]
    let why = why.or_else(|| crate::app::open_window(name, &scene, options).err());
    let Some(why) = why else { return Ok(()) };
    remark(&format!("no window: {why}; running the scene to files instead"));

    let hardware = options.open()?;
    let options = options.clone().device(hardware.device());
    let job = Job { name, traces: scene.traces(), output: None, snapshot_every: None, picture_share: Some(0.3) };
    say(&job.run(&scene, &options)?.text())?;
    let table = match scene.diffusion {
        Some(_) => Benchmark::Diffusion { size: 2048 }.run(&hardware, &options)?,
        None => fdtd::report(&scene, &hardware, &options.kernel(Kernel::Auto), 10)?,
    };
    say(&format!("\n{}", table.table()))
}

pub(super) fn why_no_window() -> Option<String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if !cfg!(feature = "window") {
        Some("this program was built without the `window` feature".to_owned())
    } else if cfg!(all(unix, not(target_os = "macos")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().any(is_set)
    {
        Some("there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)".to_owned())
    } else {
        None
    }
}

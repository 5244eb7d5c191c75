//! The result of an inversion. It is a result whose traces are the predicted ones, and it adds the
//! ground that was found under `/model`, and the wavelet and the history under `/inversion`.

use std::path::Path;

use hdf5::File;
use hdf5::types::VarLenUnicode;
use ndarray::ArrayView2;

use super::attributes::{Attributes, unicode};
use super::ground::GROUND;
use super::measured::write_without_scene;
use super::reals::write_reals;
use super::scales::{CELL_CENTRE, attach_scales, set_unit, write_axis, write_plane_axes};
use super::staged::StagedHdf5;
use crate::base::error::Result;
use crate::base::precision::Precision;
use crate::format::hdf5_file::open_checked;
use crate::inversion::Inversion;

const INVERSION: &str = "inversion";
/// The scene that the ground belongs in, as TOML with no shapes.
const FRAME: &str = "inversion/scene";

/// Fails if the result of an inversion could not be written at `path`.
pub(in crate::format) fn ensure_writable(path: &Path) -> Result<()> {
    StagedHdf5::create(path).map(drop)
}

pub(in crate::format) fn save_inverted(path: &Path, inversion: &Inversion) -> Result<()> {
    let staged = StagedHdf5::create(path)?;
    staged.write(|file| {
        write_without_scene(file, &inversion.predicted())?;
        write_maps(file, inversion)?;
        write_history(file, inversion)?;
        let text = unicode(&inversion.scene_without_ground().to_toml());
        let dataset = file.new_dataset::<VarLenUnicode>().create(FRAME)?;
        dataset.write_scalar(&text)
    })?;
    staged.commit()
}

fn write_maps(file: &File, inversion: &Inversion) -> hdf5::Result<()> {
    let grid = inversion.start().grid();
    let group = file.create_group(GROUND)?;
    group.set_scalar("Frequency", inversion.start().ground_frequency())?;
    file.set_vector("dx_dy_dz", &grid.spacing_xyz())?;
    let [permittivity, conductivity] = inversion.maps();
    let maps = [
        ("permittivity", "1", &permittivity[..]),
        ("conductivity", "S/m", &conductivity[..]),
        ("sensitivity", "1", inversion.sensitivity()),
    ];
    for (name, unit, values) in maps {
        let values = ArrayView2::from_shape((grid.cells[1], grid.cells[0]), values)?;
        let dataset = write_reals(&group, name, Precision::Double, values)?;
        set_unit(&dataset, unit)?;
        dataset.set_vector("CellOffset", &CELL_CENTRE)?;
    }
    let cells = grid.cells.map(|count| 0..count);
    let [up, across] = write_plane_axes(&group, &grid, &cells, CELL_CENTRE)?;
    attach_scales(&group, &[&up, &across], &maps.map(|(name, ..)| name))
}

fn write_history(file: &File, inversion: &Inversion) -> hdf5::Result<()> {
    let group = file.create_group(INVERSION)?;
    group.set_text("Warnings", &inversion.warnings().join("\n"))?;
    let history = inversion.history();
    write_axis(
        &group,
        "misfit",
        "1",
        &Vec::from_iter(history.iter().map(|one| one.misfit)),
    )?;
    write_axis(
        &group,
        "band",
        "Hz",
        &Vec::from_iter(history.iter().map(|one| one.band)),
    )?;
    let wavelet = inversion.wavelet();
    let time_step = inversion.start().time_step();
    let times = (0..wavelet.len()).map(|step| (step as f64 + 0.5) * time_step);
    write_axis(&group, "wavelet", "A", &wavelet)?;
    write_axis(&group, "wavelet_time", "s", &Vec::from_iter(times))?;
    attach_scales(&group, &["wavelet_time"], &["wavelet"])
}

/// The TOML of the scene that a file's ground belongs in, if the file is the result of an inversion.
pub(in crate::format) fn inverted_scene_text(path: &Path) -> Option<String> {
    let dataset = open_checked(path).ok()?.dataset(FRAME).ok()?;
    let text: VarLenUnicode = dataset.read_scalar().ok()?;
    Some(String::from_utf8_lossy(text.as_bytes()).into_owned())
}

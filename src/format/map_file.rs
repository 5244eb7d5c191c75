//! Reads the permittivity and the conductivity of each cell from NumPy's `.npy` or from HDF5.
//!
//! A map is indexed as `[y, x]`, and its first row is the bottom one.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use hdf5::filters::Filter;
use indexmap::IndexSet;
use ndarray::{ArrayD, Axis, IxDyn, ShapeBuilder};
use npyz::{DType, NpyFile, Order, TypeChar};
use rustc_hash::FxBuildHasher;

use super::hdf5_file::open_checked;
use super::text;
use crate::base::diagnostic::{Diagnostic, Origin};
use crate::base::host_memory::ensure_fits_host;
use crate::base::limits;
use crate::base::units::metres;
use crate::grid::Grid;
use crate::scene::{Ground, MapConductivity, Material, Patch};

const PERMITTIVITY: &str = "permittivity";
const CONDUCTIVITY: &str = "conductivity";
/// The host memory for each cell while a map is read: its two values and their copies, and at worst
/// a material of its own.
const CELL_BYTES: usize = 96 + size_of::<Material>();

/// A result whose error continues a sentence that begins with the file's name.
type Outcome<T> = Result<T, String>;

/// Reads the map of a `[[shapes]]` entry, whose place in the scene is `origin`.
pub(super) fn read_map(
    path: &Path,
    conductivity: &MapConductivity,
    grid: &Grid,
    origin: &Origin,
) -> Result<Patch, Diagnostic> {
    let file = MapFile {
        path,
        grid,
        origin: origin.of("file"),
    };
    let permittivity = file.require(PERMITTIVITY)?;
    let of_each_cell = match conductivity {
        MapConductivity::Included if file.is_npy() => file.read(CONDUCTIVITY, Others::Beside)?,
        // A dataset under another name would otherwise be taken for lossless ground.
        MapConductivity::Included => {
            Some(file.require(CONDUCTIVITY).map_err(|error| {
                error.with_help("for lossless ground, write `conductivity = 0`")
            })?)
        }
        MapConductivity::Uniform(_) => None,
        MapConductivity::File(path) => {
            let origin = origin.of(CONDUCTIVITY);
            Some(MapFile { path, grid, origin }.require(CONDUCTIVITY)?)
        }
    };
    let cells = [permittivity.shape()[1], permittivity.shape()[0]];
    let row_by_row = |map: &ArrayD<f64>| Vec::from_iter(map.iter().copied());
    let ground = match (of_each_cell, conductivity) {
        (Some(map), _) if map.shape() != permittivity.shape() => {
            return Err(origin.error(format!(
                "the conductivity has the shape {:?}, but the permittivity has {:?}",
                map.shape(),
                permittivity.shape()
            )));
        }
        (Some(map), _) => Ground::new(cells, row_by_row(&permittivity), row_by_row(&map)),
        (None, MapConductivity::Uniform(value)) => {
            Ground::new(cells, row_by_row(&permittivity), *value)
        }
        (None, _) => Ground::new(cells, row_by_row(&permittivity), 0.0),
    };
    let ground = ground.map_err(|why| origin.error(format!("in this map, {why}")))?;
    Ok(patch_of(&ground))
}

/// A patch that has a material for each distinct pair of values. Apart from air and metal they all
/// have one name, so that pictures draw them as shades of one colour.
fn patch_of(ground: &Ground) -> Patch {
    let [columns, rows] = ground.cells();
    let mut pairs: IndexSet<[u64; 2], FxBuildHasher> = IndexSet::default();
    let mut cells = Vec::with_capacity(columns * rows);
    for row in 0..rows {
        for column in 0..columns {
            let cell = [column, row];
            let pair = [ground.permittivity(cell), ground.conductivity(cell)];
            cells.push(pairs.insert_full(pair.map(f64::to_bits)).0 as i32);
        }
    }
    let material = |bits: [u64; 2]| {
        let [permittivity, conductivity] = bits.map(f64::from_bits);
        let name = match [permittivity, conductivity] {
            [1.0, 0.0] => Material::FREE_SPACE,
            [_, f64::INFINITY] => Material::PEC,
            _ => Material::MAP,
        };
        Material {
            permittivity,
            conductivity,
            ..Material::new(name)
        }
    };
    Patch {
        size: ground.cells(),
        cells,
        materials: pairs.into_iter().map(material).collect(),
        elements: None,
    }
}

/// Whether a file is read for one property alone, or has given the permittivity already.
#[derive(Clone, Copy, PartialEq)]
enum Others {
    None,
    Beside,
}

/// A file that a scene names as a map.
struct MapFile<'a> {
    path: &'a Path,
    grid: &'a Grid,
    /// The key that names it.
    origin: Origin,
}

impl MapFile<'_> {
    fn require(&self, property: &str) -> Result<ArrayD<f64>, Diagnostic> {
        self.read(property, Others::None)?.ok_or_else(|| {
            self.error(&format!(
                "has no dataset `{property}`, at its root or in the group `model`"
            ))
        })
    }

    /// The map of one property, as `[y, x]`. It is `None` if the file does not have it.
    fn read(&self, property: &str, others: Others) -> Result<Option<ArrayD<f64>>, Diagnostic> {
        let file = text::open(self.path, &self.origin)?;
        let outcome = if self.is_npy() {
            self.read_npy(file).map(|maps| match maps.ndim() {
                2 => (others == Others::None).then_some(maps),
                _ => Some(maps.index_axis_move(Axis(0), usize::from(property == CONDUCTIVITY))),
            })
        } else {
            self.read_hdf5(property)
        };
        outcome.map_err(|why| self.error(&why))
    }

    fn is_npy(&self) -> bool {
        let extension = self.path.extension().unwrap_or_default();
        extension.eq_ignore_ascii_case("npy")
    }

    fn error(&self, why: &str) -> Diagnostic {
        self.origin.error(format!("{} {why}", self.path.display()))
    }

    /// Reads one map as `[y, x]`, or a permittivity and a conductivity as `[2, y, x]`.
    fn read_npy(&self, file: File) -> Outcome<ArrayD<f64>> {
        let unreadable = |why: io::Error| match why.kind() {
            io::ErrorKind::UnexpectedEof => "is cut short; copy it again".to_owned(),
            _ => format!("cannot be read as NumPy's .npy: {why}"),
        };
        let array = NpyFile::new(BufReader::new(file)).map_err(unreadable)?;
        let shape = Vec::from_iter(array.shape().iter().map(|&len| len as usize));
        match shape[..] {
            [rows, columns] | [2, rows, columns] => self.ensure_fits(rows, columns)?,
            _ => {
                return Err(format!(
                    "has the shape {shape:?}, but must be [y, x], or [2, y, x] for a permittivity \
                     and a conductivity"
                ));
            }
        }
        let is_by_columns = array.order() == Order::Fortran;
        let kind = match array.dtype() {
            DType::Plain(kind) => Some((kind.type_char(), kind.size_field())),
            _ => None,
        };
        let values = match kind {
            Some((TypeChar::Float, 8)) => array.into_vec(),
            Some((TypeChar::Float, 4)) => widened::<f32>(array),
            Some((TypeChar::Int, 8)) => {
                let integers = array.into_vec::<i64>();
                integers.map(|values| values.into_iter().map(|value| value as f64).collect())
            }
            Some((TypeChar::Int, 4)) => widened::<i32>(array),
            Some((TypeChar::Int, 2)) => widened::<i16>(array),
            Some((TypeChar::Uint, 2)) => widened::<u16>(array),
            Some((TypeChar::Uint, 1)) => widened::<u8>(array),
            _ => {
                return Err(format!(
                    "holds values of the type {}; save them as float32 or float64",
                    array.dtype().descr()
                ));
            }
        };
        let shape = IxDyn(&shape).set_f(is_by_columns);
        ArrayD::from_shape_vec(shape, values.map_err(unreadable)?).map_err(|why| why.to_string())
    }

    fn read_hdf5(&self, property: &str) -> Outcome<Option<ArrayD<f64>>> {
        let unreadable = |why: hdf5::Error| format!("cannot be read as a map: {why}");
        let file = open_checked(self.path).map_err(|why| {
            format!("cannot be read as a map, which must be HDF5 or be named .npy: {why}")
        })?;
        let places = [property.to_owned(), format!("model/{property}")];
        let Some(dataset) = places.iter().find_map(|place| file.dataset(place).ok()) else {
            return Ok(None);
        };
        let [rows, columns] = dataset.shape()[..] else {
            return Err(format!(
                "has a `{property}` of the shape {:?}, but it must be [y, x]",
                dataset.shape()
            ));
        };
        if !dataset.filters().iter().all(Filter::is_available) {
            return Err(format!(
                "has a `{property}` whose compression cannot be read; use gzip, or none"
            ));
        }
        // A result says how large its cells are.
        if let Ok(attribute) = file.attr("dx_dy_dz")
            && attribute.size() == 3
            && let Ok(sizes) = attribute.read_raw::<f64>()
        {
            self.ensure_same_cells(&sizes)?;
        }
        self.ensure_fits(rows, columns)?;
        dataset.read_dyn().map(Some).map_err(unreadable)
    }

    /// Refuses a file whose cells, with these sizes along x, y and z, are not the scene's.
    fn ensure_same_cells(&self, sizes: &[f64]) -> Outcome<()> {
        let is_among = |own: &f64| sizes.iter().any(|size| (size / own - 1.0).abs() < 1e-6);
        if self.grid.spacing.iter().all(is_among) {
            return Ok(());
        }
        Err(format!(
            "has cells of {}, but the scene has cells of {}; a map gives one value for each of the \
             scene's cells",
            metres(sizes[0]),
            metres(self.grid.spacing[0])
        ))
    }

    /// Refuses a map that is larger than the domain, the limit or the memory.
    fn ensure_fits(&self, rows: usize, columns: usize) -> Outcome<()> {
        let [across, up] = self.grid.cells;
        if columns > across || rows > up {
            return Err(format!(
                "has {rows} rows and {columns} columns, but the domain has only {up} rows and \
                 {across} columns; a map is indexed as [y, x], with one value for each cell"
            ));
        }
        if rows * columns > limits::IMPORTED_CELLS {
            return Err(format!(
                "has more than the limit of {} cells",
                limits::IMPORTED_CELLS
            ));
        }
        ensure_fits_host((rows * columns * CELL_BYTES) as f64, "use a smaller map")
            .map_err(|why| format!("cannot be read: {why}"))
    }
}

fn widened<T: npyz::Deserialize + Into<f64>>(
    array: NpyFile<BufReader<File>>,
) -> io::Result<Vec<f64>> {
    Ok(array.into_vec::<T>()?.into_iter().map(T::into).collect())
}

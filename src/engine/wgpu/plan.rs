//! How each wave kernel is compiled. Nothing here touches a device, so it can all be tested without
//! one.

use super::program::Access::{self, Read, Uniform, Write};
use super::program::{Program, wgsl_file};
use crate::base::precision::Precision;
use crate::engine::kernel::Kernel;
use crate::engine::layout::Layout;
use crate::engine::media_storage::MediaStorage;
use crate::grid::Mode;
use crate::model::{Physics, PmlExtent};

/// The buffers of the tiled kernels. Eight are storage buffers, which is all that a device need
/// have.
pub(super) const TILED_BINDINGS: &[Access] = &[
    Uniform, Uniform, Write, Read, Read, Read, Read, Write, Read, Write,
];
/// The in-place kernels do without the last two, the tiles and their progress.
pub(super) const IN_PLACE_BINDINGS: &[Access] = TILED_BINDINGS.split_at(8).0;
/// The passes whose updated cells can be counted at once.
pub(super) const COUNTERS: usize = 1024;
/// The 32-bit registers that a thread's cells and their coefficients should fit in. Apple's and
/// Intel's GPUs have 128 for each thread, and the arithmetic needs the rest.
const PATCH_REGISTERS: usize = 96;

/// Which cells a tile's code can deal with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TilePath {
    /// The tile and its halo have no PML and no antenna.
    Plain,
    /// They may have anything.
    General,
}

impl TilePath {
    pub const ALL: [Self; 2] = [Self::Plain, Self::General];
}

/// What the wave kernels are compiled for. It is given to them as constants, so that the compiler
/// removes whatever a batch does not need.
#[derive(Clone, Copy, Debug)]
pub(super) struct Specialisation {
    pub layout: Layout,
    pub storage: MediaStorage,
    /// Whether the shots of a batch have different ground.
    pub has_many_models: bool,
}

impl Specialisation {
    /// That of most scenes: TM in single precision, with a few plain materials.
    pub fn commonest() -> Self {
        let physics = Physics {
            mode: Mode::Tm,
            magnetic: false,
            poles: 0,
            pole_parts: 1,
        };
        // No program depends on the size of the grid.
        let no_pml = PmlExtent { low: 0, high: 1 };
        Self {
            layout: Layout::new([1, 1], physics, [no_pml; 2], Precision::Single),
            storage: MediaStorage::Indexed { id_bytes: 1 },
            has_many_models: false,
        }
    }

    /// The program of `naive` and `shared`.
    pub fn in_place_program(&self) -> Program {
        let files = [wgsl_file!("naive.wgsl"), wgsl_file!("shared.wgsl")];
        self.program(&files, IN_PLACE_BINDINGS)
            .define("IN_PLACE", true)
            .define("PLAIN", false)
    }

    /// The program of `fused` and `blocked`, for the tiles of one path.
    pub fn tiled_program(&self, path: TilePath) -> Program {
        let files = [wgsl_file!("mailboxes.wgsl"), wgsl_file!("tiled.wgsl")];
        self.program(&files, TILED_BINDINGS)
            .define("IN_PLACE", false)
            .define("PLAIN", path == TilePath::Plain)
            .define("PATCH_ROWS", self.patch_rows(path))
            .define("COUNTERS", COUNTERS)
    }

    /// The runs that each thread of a tile keeps in registers. More of them make a taller tile, of
    /// which less is halo. Fewer than two would leave nothing but halo.
    pub fn patch_rows(&self, path: TilePath) -> usize {
        let physics = self.layout.physics;
        let pml_memory = if path == TilePath::Plain { 0 } else { 4 };
        let values = physics.planes() + pml_memory + 2 * physics.varying_planes().count();
        // A run is four cells, and a register is four bytes.
        let run_registers = values * self.layout.precision.bytes();
        (PATCH_REGISTERS / run_registers).clamp(2, 4)
    }

    /// A kernel's own files after those that all wave kernels share.
    fn program(&self, files: &[&'static str], bindings: &'static [Access]) -> Program {
        let shared_files = [
            wgsl_file!("cell.wgsl"),
            wgsl_file!("ids.wgsl"),
            wgsl_file!("layout.wgsl"),
            wgsl_file!("run.wgsl"),
            wgsl_file!("antennas.wgsl"),
        ];
        let physics = self.layout.physics;
        let id_bytes = match self.storage {
            MediaStorage::Indexed { id_bytes } => id_bytes,
            // The kernels then read no index, but their files still need a size.
            MediaStorage::Dense => 1,
        };
        let files = [&shared_files, files].concat();
        Program::new(&files, bindings, self.layout.precision)
            .define("TE", physics.mode == Mode::Te)
            .define("MAGNETIC", physics.magnetic)
            .define("POLES", physics.poles)
            .define("POLE_PARTS", physics.pole_parts)
            .define("POLE_PLANES", physics.pole_planes())
            .define("E_FIELDS", physics.mode.electric_fields().len())
            .define("PLANES", physics.planes())
            .define("DENSE", self.storage == MediaStorage::Dense)
            .define("ID_BYTES", id_bytes)
            .define("MANY_MODELS", self.has_many_models)
    }
}

/// The entry points of `naive` or `shared`, one for each of its passes.
pub(super) fn in_place_entries(kernel: Kernel) -> [&'static str; 2] {
    match kernel {
        Kernel::Shared => ["shared_h", "naive_e"],
        _ => ["naive_h", "naive_e"],
    }
}

/// Whether a kernel updates the state in place. The others read one state and write another.
pub(super) fn is_in_place(kernel: Kernel) -> bool {
    matches!(kernel, Kernel::Naive | Kernel::Shared)
}

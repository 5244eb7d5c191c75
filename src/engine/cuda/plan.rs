//! How each wave kernel is compiled and launched. Nothing here touches a GPU, so it can all be
//! tested without one.

use super::program::{Program, kernel_file};
use crate::engine::kernel::Kernel;
use crate::engine::layout::Layout;
use crate::engine::media_storage::MediaStorage;
use crate::engine::patch_grid::PatchShape;
use crate::grid::Mode;

/// The threads across and up in a block of an in-place kernel, as kernels/pass.cuh has them.
pub(super) const IN_PLACE_THREADS: [usize; 2] = [32, 8];
/// The cells that each thread of an in-place kernel updates, side by side in a row.
const IN_PLACE_CELLS_PER_THREAD: usize = 4;
/// The shared memory for a warp's copy of the media. With the PML's coefficients beside it, the
/// eight warps of `blocked` that a multiprocessor holds take about 64 KB in single precision.
const SHARED_MEDIA_BYTES: usize = 4096;
/// A batch with fewer cells gives a large GPU's warps only about one tile each.
const SMALL_BATCH_CELLS: usize = 3_000_000;

/// How a kernel divides the grid among its blocks, which also decides its arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    /// Blocks of equal size cover the whole grid, and update the state in place.
    InPlace,
    /// Each warp takes a tile from a list. It reads one state and writes another, because the
    /// tiles' halos overlap.
    Tiled,
    /// All the blocks of a shot run at once, and exchange their halos while they run.
    Resident,
}

impl Strategy {
    pub fn of(kernel: Kernel) -> Self {
        match kernel {
            Kernel::Naive | Kernel::Shared => Self::InPlace,
            Kernel::Auto | Kernel::Fused | Kernel::Blocked => Self::Tiled,
            Kernel::Resident => Self::Resident,
        }
    }
}

/// What the wave kernels are compiled for. It is given to them as macros, so that the compiler
/// removes whatever a batch does not need.
#[derive(Clone, Copy, Debug)]
pub(super) struct Specialisation {
    pub layout: Layout,
    pub storage: MediaStorage,
    /// The most distinct media that any of the models has.
    pub media: usize,
    /// Whether the shots of a batch have different ground.
    pub has_many_models: bool,
    /// Whether `resident` can keep and correlate the frames of a gradient.
    pub has_frames: bool,
}

impl Specialisation {
    /// The program of `naive` and `shared`.
    pub fn in_place_program(&self) -> Program {
        let files = [
            kernel_file!("pass.cuh"),
            kernel_file!("naive.cu"),
            kernel_file!("shared.cu"),
        ];
        self.program("naive and shared", &files)
    }

    pub fn fused_program(&self) -> Program {
        // It hides the wait for memory with many warps, which must not run out of shared memory.
        self.tiled_program("fused", kernel_file!("fused.cu"), 1)
            .define("SHARED_MEDIA", 0)
    }

    /// The program of `blocked`, with `depth` steps in a pass.
    pub fn blocked_program(&self, depth: usize) -> Program {
        self.tiled_program("blocked", kernel_file!("blocked.cu"), depth)
            .define("SHARED_MEDIA", self.shared_media())
    }

    /// The program of `resident`, for blocks of up to `thread_limit` threads.
    pub fn resident_program(&self, shape: PatchShape, thread_limit: usize) -> Program {
        let files = [
            kernel_file!("patch.cuh"),
            kernel_file!("exchange.cuh"),
            kernel_file!("patch_frames.cuh"),
            kernel_file!("resident.cu"),
        ];
        self.program("resident", &files)
            .define("PATCH_ROWS", shape.rows)
            .define("EDGES_STRIDE", shape.edges_stride)
            .define("THREADS", thread_limit)
            .define("FRAMES", self.has_frames)
    }

    /// The program that reduces a field to pixels.
    pub fn view_program(&self) -> Program {
        self.program("view", &[kernel_file!("view.cu")])
    }

    /// The program that keeps and correlates frames between passes.
    pub fn frames_program(&self) -> Program {
        self.program("frames", &[kernel_file!("frames.cu")])
    }

    /// The program that gathers one field's traces.
    pub fn traces_program(&self) -> Program {
        self.program("traces", &[kernel_file!("traces.cu")])
    }

    /// The steps that `blocked` takes in one pass, for a batch of `shots` shots. `wanted` replaces
    /// the number that the size of the job suggests.
    pub fn blocked_depth(&self, shots: usize, wanted: Option<usize>) -> usize {
        let layout = &self.layout;
        // A thread holds one row of its cells in registers for each step, so larger cells allow
        // fewer.
        let deepest_that_fits = match self.storage.carried_bytes(layout) / 4 {
            ..=3 => 12,
            4 => 8,
            5 => 6,
            6..=8 => 4,
            _ => 2,
        };
        // A deep pass saves traffic in the interior but costs more in the PML, so it pays only on a
        // grid that is mostly interior. It also makes the slowest tile slower, and a small batch
        // spends most of its time waiting for that.
        let deepest_that_pays = match layout.cells[0].min(layout.cells[1]) {
            _ if shots * layout.padded_cells() < SMALL_BATCH_CELLS => 6,
            ..256 => 6,
            256..4096 => 8,
            _ => 12,
        };
        usize::min(deepest_that_fits, wanted.unwrap_or(deepest_that_pays))
    }

    fn tiled_program(&self, name: &'static str, file: &'static str, depth: usize) -> Program {
        let files = [kernel_file!("tile.cuh"), kernel_file!("march.cuh"), file];
        self.program(name, &files).define("DEPTH", depth)
    }

    /// The media that `blocked` has room for in shared memory, or 0 if it reads them from
    /// global memory. It is a fixed size, so that an edit seldom needs a new program.
    fn shared_media(&self) -> usize {
        let medium_bytes = 2 * self.layout.physics.planes() * self.layout.precision.bytes();
        let room = SHARED_MEDIA_BYTES / medium_bytes;
        if self.storage != MediaStorage::Dense && self.media <= room {
            room
        } else {
            0
        }
    }

    /// A kernel's own files after the headers that all wave kernels share.
    fn program(&self, name: &'static str, files: &[&'static str]) -> Program {
        let headers = [
            kernel_file!("pack.cuh"),
            kernel_file!("cell.cuh"),
            kernel_file!("grid.cuh"),
            kernel_file!("run.cuh"),
            kernel_file!("antennas.cuh"),
        ];
        let physics = self.layout.physics;
        let id_bytes = match self.storage {
            MediaStorage::Indexed { id_bytes } => id_bytes,
            // The kernels then read no index, but their headers still need a size.
            MediaStorage::Dense => 1,
        };
        Program::new(name, &[&headers, files].concat(), self.layout.precision)
            .define("TE", physics.mode == Mode::Te)
            .define("MAGNETIC", physics.magnetic)
            .define("POLES", physics.poles)
            .define("POLE_PARTS", physics.pole_parts)
            .define("DENSE", self.storage == MediaStorage::Dense)
            .define("ID_BYTES", id_bytes)
            .define("MANY_MODELS", self.has_many_models)
    }
}

/// The CUDA functions of an in-place kernel, one for each of its passes.
pub(super) fn in_place_functions(kernel: Kernel) -> [&'static str; 2] {
    match kernel {
        Kernel::Shared => ["shared_h", "naive_e"],
        _ => ["naive_h", "naive_e"],
    }
}

/// The blocks of a launch of an in-place kernel: those that cover one shot, and the shots.
pub(super) fn in_place_blocks(layout: &Layout, shots: usize) -> [usize; 2] {
    let across = layout
        .pitch
        .div_ceil(IN_PLACE_THREADS[0] * IN_PLACE_CELLS_PER_THREAD);
    let up = layout.cells[1].div_ceil(IN_PLACE_THREADS[1]);
    [across * up, shots]
}

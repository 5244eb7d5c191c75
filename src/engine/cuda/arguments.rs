//! The arguments of the wave kernels. Each struct among them matches one in kernels/, field for
//! field.

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{DeviceRepr, ValidAsZeroBits};

use super::function::{Address, arguments};
use crate::base::precision::Real;
use crate::engine::batch::{AntennaCell, Role};
use crate::engine::patches::Patch;
use crate::engine::tiles::{RowRange, Tile};
use crate::engine::viewport::Viewport;
use crate::model::{Constants, Injection};

/// A precision that can be stored on the GPU.
pub(crate) trait DeviceReal: Real + DeviceRepr + ValidAsZeroBits {}

impl<T: Real + DeviceRepr + ValidAsZeroBits> DeviceReal for T {}

/// What happens at an antenna's cell. It matches `Action` in kernels/grid.cuh.
#[derive(Clone, Copy, Default)]
#[repr(i32)]
enum Action {
    #[default]
    Record = 0,
    Add = 1,
    Set = 2,
}

/// A source or a receiver on one cell.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct DeviceAntenna<T> {
    scale: T,
    column: i32,
    row: i32,
    action: Action,
    field: i32,
    /// A source's waveform, or a receiver's channel.
    channel: i32,
    first_step: i32,
    end_step: i32,
}

impl<T: Real> From<&AntennaCell> for DeviceAntenna<T> {
    fn from(antenna: &AntennaCell) -> Self {
        let column = antenna.column as i32;
        let row = antenna.row as i32;
        match &antenna.role {
            Role::Receiver { channel } => Self {
                column,
                row,
                action: Action::Record,
                channel: *channel as i32,
                ..Self::default()
            },
            Role::Source { source, waveform } => Self {
                scale: T::nearest(source.scale),
                column,
                row,
                action: match source.injection {
                    Injection::Soft => Action::Add,
                    Injection::Hard => Action::Set,
                },
                field: source.field as i32,
                channel: *waveform as i32,
                first_step: source.steps.start as i32,
                end_step: source.steps.end as i32,
            },
        }
    }
}

/// The addresses and sizes of everything that a wave kernel reads, apart from the state itself.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct DeviceGrid<T> {
    pub ids: CUdeviceptr,
    pub updates: CUdeviceptr,
    pub stretch: [CUdeviceptr; 2],
    pub shot_models: CUdeviceptr,
    pub antennas: CUdeviceptr,
    pub row_antennas: CUdeviceptr,
    pub waves: CUdeviceptr,
    pub traces: CUdeviceptr,
    pub shot_len: i64,
    pub updates_len: i64,
    pub columns: i32,
    pub pitch: i32,
    pub rows: i32,
    pub row_len: i32,
    pub memory_u_len: i32,
    pub pml: [[i32; 2]; 2],
    pub samples: i32,
    pub channels: i32,
    pub constants: Constants<T>,
}

/// What the passes of a tiled kernel know about zeros, and where a pass counts its cells.
#[repr(C)]
pub(super) struct Skipping {
    pub nonzero: Address<RowRange>,
    pub cells: Address<u64>,
}

/// How the blocks of `resident` are arranged, and where they exchange their halos.
#[repr(C)]
pub(super) struct Exchange<T> {
    pub mailboxes: Address<T>,
    pub progress: Address<u64>,
    pub first_round: u64,
    pub mailbox_count: i32,
    pub blocks: [i32; 2],
    pub halo: i32,
}

/// Which cells a picture shows. It matches `Viewport` in kernels/pack.cuh.
#[repr(C)]
pub(super) struct DeviceViewport([[i32; 2]; 3]);

impl From<Viewport> for DeviceViewport {
    fn from(viewport: Viewport) -> Self {
        let pairs = [viewport.first, viewport.block, viewport.pixels];
        Self(pairs.map(|pair| pair.map(|n| n as i32)))
    }
}

arguments! {
    /// The arguments of the functions in kernels/naive.cu and kernels/shared.cu.
    pub(super) struct InPlaceArguments<T> {
        grid: DeviceGrid<T>,
        states: Address<T>,
        step: i32,
    }
}

arguments! {
    /// The arguments of the functions in kernels/fused.cu and kernels/blocked.cu.
    pub(super) struct TiledArguments<T> {
        grid: DeviceGrid<T>,
        tiles: Address<Tile>,
        skipping: Skipping,
        from: Address<T>,
        to: Address<T>,
        step: i32,
        steps: i32,
    }
}

arguments! {
    /// The arguments of the function in kernels/resident.cu.
    pub(super) struct ResidentArguments<T> {
        batch: DeviceGrid<T>,
        patches: Address<Patch>,
        exchange: Exchange<T>,
        frames: DeviceFrames<T>,
        states: Address<T>,
        first_shot: i32,
        step: i32,
        steps: i32,
    }
}

/// The frames that a pass of `resident` meets. It matches `Frames` in kernels/patch_frames.cuh.
#[repr(C)]
pub(super) struct DeviceFrames<T> {
    pub first_slot: Address<T>,
    pub sums: Address<T>,
    pub slot_stride: i64,
    pub first_step: i32,
    pub interval: i32,
    pub end_step: i32,
}

impl<T> DeviceFrames<T> {
    /// For a pass that meets none.
    pub fn none() -> Self {
        Self {
            first_slot: Address::null(),
            sums: Address::null(),
            slot_stride: 0,
            first_step: 0,
            interval: 1,
            end_step: 0,
        }
    }
}

arguments! {
    /// The arguments of `keep_frame` in kernels/frames.cu.
    pub(super) struct KeepArguments<T> {
        grid: DeviceGrid<T>,
        states: Address<T>,
        frames: Address<T>,
    }
}

arguments! {
    /// The arguments of `correlate` in kernels/frames.cu.
    pub(super) struct CorrelateArguments<T> {
        grid: DeviceGrid<T>,
        states: Address<T>,
        frames: Address<T>,
        sums: Address<T>,
        sum: i32,
    }
}

arguments! {
    /// The arguments of `add_up` in kernels/frames.cu.
    pub(super) struct AddUpArguments<T> {
        sums: Address<T>,
        totals: Address<f64>,
        len: i64,
        shots: i32,
    }
}

arguments! {
    /// The arguments of the function in kernels/traces.cu.
    pub(super) struct GatherArguments<T> {
        grid: DeviceGrid<T>,
        traces: Address<T>,
        field: i32,
        steps: i32,
        len: i64,
    }
}

arguments! {
    /// The arguments of the function in kernels/view.cu.
    pub(super) struct ViewArguments<T> {
        grid: DeviceGrid<T>,
        state: Address<T>,
        pixels: Address<f32>,
        field: i32,
        viewport: DeviceViewport,
    }
}

// SAFETY: it is `repr(C)`, holds only numbers, and matches its struct in kernels/grid.cuh. It is
// only ever copied to the device, so `action` always holds one of its variants.
unsafe impl<T: DeviceReal> DeviceRepr for DeviceAntenna<T> {}
// SAFETY: it is `repr(C)`, holds only numbers, and matches `Grid` in kernels/grid.cuh.
unsafe impl<T: DeviceReal> DeviceRepr for DeviceGrid<T> {}
// SAFETY: it is `repr(C)`, holds only numbers, and matches `Tile` in kernels/tile.cuh.
unsafe impl DeviceRepr for Tile {}
// SAFETY: it is `repr(C)`, holds only numbers, and matches `Rows` in kernels/tile.cuh.
unsafe impl DeviceRepr for RowRange {}
// SAFETY: it is `repr(C)`, holds only addresses, and matches `Skipping` in kernels/tile.cuh.
unsafe impl DeviceRepr for Skipping {}
// SAFETY: it is `repr(C)`, holds only numbers, and matches `Exchange` in kernels/exchange.cuh.
unsafe impl<T> DeviceRepr for Exchange<T> {}
// SAFETY: it is `repr(C)`, holds only numbers, and matches `Frames` in kernels/patch_frames.cuh.
unsafe impl<T> DeviceRepr for DeviceFrames<T> {}
// SAFETY: it is `repr(C)`, holds only numbers, and matches `Patch` in kernels/patch.cuh. It is only
// ever copied to the device, so `duty` always holds one of its variants.
unsafe impl DeviceRepr for Patch {}
// SAFETY: it is `repr(C)`, holds only numbers, and matches `Viewport` in kernels/pack.cuh.
unsafe impl DeviceRepr for DeviceViewport {}

//! Tests of the CUDA backend that need no GPU: its launch plans, and that its kernels compile.

use rayon::prelude::*;

use super::arguments::{
    AddUpArguments, CorrelateArguments, GatherArguments, InPlaceArguments, KeepArguments,
    ResidentArguments, TiledArguments, ViewArguments,
};
use super::diffusion::{self, BlockedArguments, StepArguments};
use super::function::Arguments;
use super::nvrtc::Nvrtc;
use super::nvrtc_choice::{Architecture, Machine, Version};
use super::plan::{Specialisation, in_place_blocks, in_place_functions};
use super::program::Program;
use crate::base::precision::Precision;
use crate::engine::active_region::Scope;
use crate::engine::batch::Batch;
use crate::engine::diffusion::DiffusionKernel;
use crate::engine::kernel::Kernel;
use crate::engine::layout::Layout;
use crate::engine::media_storage::MediaStorage;
use crate::engine::patch_grid::PatchShape;
use crate::engine::tiles::{Features, PassLength, TALLEST_PML_TILE, Tile, Tiler};
use crate::grid::Mode;
use crate::model::{Physics, PreparedScene};
use crate::scene::Scene;

const SHOTS: usize = 3;

/// Layered ground with a pipe and a moving pair of antennas, on a grid of this many cells.
fn scene([columns, rows]: [usize; 2]) -> PreparedScene {
    let [x, y] = [columns as f64 * 0.01, rows as f64 * 0.01];
    let at = |across: f64, up: f64| format!("[{:.2}, {:.2}]", across * x, up * y);
    let text = format!(
        "version = 1
         domain = {{ size = {}, cell = 0.01, samples = 300 }}
         materials.ground.permittivity = 4
         waveforms.pulse.frequency = 300e6
         shapes = [
             {{ type = 'layer', material = 'ground', top = {:.2} }},
             {{ type = 'circle', material = 'pec', centre = {}, radius = 0.05 }},
         ]
         sources = [{{ position = {}, waveform = 'pulse' }}]
         receivers = [{{ position = {} }}, {{ position = {} }}]
         survey = {{ traces = {SHOTS}, source_step = [0.03, 0], receiver_step = [0.03, 0] }}",
        at(1.0, 1.0),
        0.7 * y,
        at(0.5, 0.3),
        at(0.3, 0.7),
        at(0.4, 0.7),
        at(0.6, 0.4),
    );
    PreparedScene::new(Scene::from_toml(&text).unwrap())
}

/// What the kernels are compiled for on a square of that ground.
fn specialisation(size: usize) -> Specialisation {
    Specialisation {
        layout: Layout::of(scene([size, size]).model(), Precision::Single),
        storage: MediaStorage::Indexed { id_bytes: 1 },
        media: 10,
        has_many_models: false,
        has_frames: false,
    }
}

/// One launch of a tiled kernel, with what it was planned from.
struct Case {
    scene: PreparedScene,
    batch: Batch,
    depth: usize,
    pass_length: PassLength,
    tiles: Vec<Tile>,
}

/// Both tiled kernels, with full and short passes, on awkward grids, for a small and a large GPU.
fn cases(scope: Scope) -> Vec<Case> {
    let mut cases = Vec::new();
    for cells in [[40, 37], [63, 130], [129, 101], [611, 419]] {
        let scene = scene(cells);
        let model = scene.model();
        for (depth, pass_length, resident_warps) in [
            (1, PassLength::Full, 2112),
            (6, PassLength::Full, 1056),
            (8, PassLength::Full, 16),
            (12, PassLength::Full, 16),
            (8, PassLength::Short, 16),
        ] {
            let mut batch = Batch::default();
            for trace in 0..SHOTS {
                batch.push(&scene.shot(trace), scope);
            }
            let tiler = Tiler {
                model,
                depth,
                pass_length,
                resident_warps,
            };
            cases.push(Case {
                tiles: tiler.tiles(&batch),
                scene: scene.clone(),
                batch,
                depth,
                pass_length,
            });
        }
    }
    cases
}

/// The cells of the grid within `halo` cells of a tile.
fn cells_of(tile: &Tile, halo: usize, grid: [usize; 2]) -> Vec<[usize; 2]> {
    let area = tile.area();
    let [columns, rows] = [0, 1]
        .map(|axis| area[axis].start.saturating_sub(halo)..(area[axis].end + halo).min(grid[axis]));
    rows.flat_map(|j| columns.clone().map(move |i| [i, j]))
        .collect()
}

#[test]
fn the_tiles_cover_each_cell_of_each_shot_exactly_once() {
    for case in cases(Scope::EveryCell) {
        let grid = case.scene.model().grid.cells;
        let mut owners = ndarray::Array3::<u8>::zeros([SHOTS, grid[0], grid[1]]);
        for tile in &case.tiles {
            for [i, j] in cells_of(tile, 0, grid) {
                owners[[tile.shot as usize, i, j]] += 1;
            }
        }
        assert!(owners.iter().all(|&count| count == 1), "on {grid:?} cells");
    }
}

#[test]
fn each_warp_holds_its_tile_and_the_halo_on_both_sides() {
    for case in cases(Scope::EveryCell) {
        let grid_columns = case.scene.model().grid.cells[0];
        for tile in &case.tiles {
            let [columns, _] = tile.area();
            // kernels/tile.cuh starts the warp here.
            let first = columns.start.saturating_sub(case.depth.next_multiple_of(4));
            // Beyond the grid, one column of zeros is halo enough.
            let needed_end = (columns.end + case.depth).min(grid_columns + 1);
            assert!(first.is_multiple_of(4), "{tile:?}");
            assert!(
                needed_end <= first + tile.features.strip_width(),
                "{tile:?}"
            );
        }
    }
}

#[test]
fn each_tile_takes_a_path_that_serves_all_that_its_halo_touches() {
    let mut paths_seen = std::collections::BTreeSet::new();
    for case in cases(Scope::EveryCell) {
        let model = case.scene.model();
        for tile in &case.tiles {
            paths_seen.insert(tile.features);
            let has = |feature| tile.features.has(feature);
            assert!(
                !has(Features::PML_V) || tile.area()[1].len() <= TALLEST_PML_TILE,
                "{tile:?}"
            );
            if tile.features == Features::EVERYTHING {
                continue;
            }
            assert_eq!(case.pass_length, PassLength::Full, "{tile:?}");
            let antennas = &case.batch.shots[tile.shot as usize].antennas;
            let medium = model.media.map.get(tile.area().map(|range| range.start));
            for [i, j] in cells_of(tile, case.depth, model.grid.cells) {
                assert!(
                    antennas
                        .iter()
                        .all(|cell| [cell.column, cell.row] != [i, j]),
                    "{tile:?}"
                );
                assert!(
                    has(Features::PML_U) || !model.pml[0].extent.holds(i),
                    "{tile:?}"
                );
                assert!(
                    has(Features::PML_V) || !model.pml[1].extent.holds(j),
                    "{tile:?}"
                );
                let is_own_medium = model.media.map.get([i, j]) == medium;
                assert!(has(Features::MATERIALS) || is_own_medium, "{tile:?}");
            }
        }
    }
    assert_eq!(paths_seen.len(), 6, "the cases reach only {paths_seen:?}");
}

#[test]
fn a_tile_keeps_every_row_that_can_still_reach_a_receiver_and_drops_others() {
    let mut has_dropped_a_row = false;
    for case in cases(Scope::Traces) {
        let model = case.scene.model();
        for tile in &case.tiles {
            let receivers = case.scene.shot(tile.shot as usize).channels;
            let [columns, rows] = tile.area();
            for j in rows {
                let distance = |&[column, row]: &[usize; 2]| {
                    column.abs_diff(column.clamp(columns.start, columns.end - 1)) + row.abs_diff(j)
                };
                let nearest = receivers.iter().flatten().map(distance).min().unwrap();
                let [bottom, top] = tile.reaching_receivers.0;
                let is_kept = |step: i32| (bottom + step..top - step).contains(&(j as i32));
                assert!(is_kept(model.samples as i32 - nearest as i32), "{tile:?}");
                has_dropped_a_row |= !is_kept(model.samples as i32);
            }
        }
    }
    assert!(has_dropped_a_row);
}

#[test]
fn an_in_place_launch_has_a_block_for_each_128_by_8_cells_of_each_shot() {
    for (cells, blocks) in [([128, 40], 5), ([129, 41], 2 * 6), ([611, 419], 5 * 53)] {
        let layout = Layout::of(scene(cells).model(), Precision::Single);
        assert_eq!(in_place_blocks(&layout, SHOTS), [blocks, SHOTS]);
    }
}

#[test]
fn each_function_takes_the_arguments_of_its_own_type_and_of_no_other() {
    let wave = specialisation(64);
    let types = |program: &Program, name| {
        [
            InPlaceArguments::<f32>::suit(program, name),
            TiledArguments::<f32>::suit(program, name),
            ResidentArguments::<f32>::suit(program, name),
        ]
    };
    for name in [Kernel::Naive, Kernel::Shared]
        .into_iter()
        .flat_map(in_place_functions)
    {
        assert_eq!(types(&wave.in_place_program(), name), [true, false, false]);
    }
    assert_eq!(types(&wave.fused_program(), "fused"), [false, true, false]);
    assert_eq!(
        types(&wave.blocked_program(6), "blocked"),
        [false, true, false]
    );
    let resident = wave.resident_program(PatchShape::of(&wave.layout).unwrap(), 512);
    assert_eq!(types(&resident, "resident"), [false, false, true]);
    assert!(ViewArguments::<f32>::suit(&wave.view_program(), "view"));
    let frames = wave.frames_program();
    assert!(KeepArguments::<f32>::suit(&frames, "keep_frame"));
    assert!(CorrelateArguments::<f32>::suit(&frames, "correlate"));
    assert!(AddUpArguments::<f32>::suit(&frames, "add_up"));
    let traces = wave.traces_program();
    assert!(GatherArguments::<f32>::suit(&traces, "gather_traces"));

    let program = diffusion::program(Precision::Single, 1);
    assert!(StepArguments::<f32>::suit(&program, "naive"));
    assert!(StepArguments::<f32>::suit(&program, "shared"));
    assert!(BlockedArguments::<f32>::suit(&program, "blocked"));
    assert!(diffusion::ViewArguments::<f32>::suit(&program, "view"));
    assert!(!StepArguments::<f32>::suit(&program, "blocked"));
    assert!(!TiledArguments::<f32>::suit(&program, "blocked"));
    assert!(!ViewArguments::<f32>::suit(&program, "view"));

    #[cfg(feature = "window")]
    {
        use super::peak::{ChainArguments, program};
        assert!(ChainArguments::<f32>::suit(
            &program(Precision::Single),
            "chains"
        ));
    }
}

#[test]
fn diffusion_has_every_kernel_but_fused_and_resident() {
    for kernel in Kernel::LADDER {
        let is_refused = DiffusionKernel::try_from(kernel).is_err();
        assert_eq!(
            is_refused,
            matches!(kernel, Kernel::Fused | Kernel::Resident)
        );
    }
}

/// Every library on the machine is loaded at once, so each must also find its own builtins.
#[test]
#[ignore = "needs NVRTC; scripts/test fetches it and runs this"]
fn nvrtc_is_chosen_for_just_those_cards_that_it_compiles_for() {
    let libraries: Vec<Nvrtc> = Nvrtc::installed().collect();
    assert!(!libraries.is_empty());
    let program = specialisation(64).fused_program();
    let driver = Version {
        major: i32::MAX,
        minor: 0,
    };
    for nvrtc in &libraries {
        // These are a V100, an H100 and an RTX 50.
        for card in [70, 90, 120].map(Architecture) {
            let choice = Machine { card, driver }.choose([nvrtc]);
            let code = nvrtc.compile(&program.source(), &program.options(card));
            assert_eq!(
                choice.ok().map(|choice| choice.target),
                code.is_ok().then_some(card),
                "{:?}: {:?}",
                nvrtc.installation,
                code.err()
            );
        }
    }
}

#[test]
#[ignore = "needs NVRTC; scripts/test fetches it and runs this"]
fn nvrtc_compiles_every_variant() {
    /// Numbers of media whose indices take one, two and four bytes.
    const MEDIA: [usize; 3] = [1 << 8, 1 << 16, 1 << 17];
    let nvrtc = Nvrtc::installed().next().unwrap();
    let large = specialisation(4096);
    let shape = PatchShape::of(&large.layout).unwrap();
    let mut programs = vec![
        super::timer::delay_program(),
        large.blocked_program(6),
        large.blocked_program(8),
        large.resident_program(shape, 640),
        large.resident_program(shape, 768),
    ];
    let mut turns = 0..;
    for precision in [Precision::Single, Precision::Double] {
        for mode in [Mode::Tm, Mode::Te] {
            for magnetic in [false, true] {
                for (poles, pole_parts) in [(0, 1), (2, 1), (1, 2)] {
                    let physics = Physics {
                        mode,
                        magnetic,
                        poles,
                        pole_parts,
                    };
                    // The storage and the number of models affect only the loads, so they take
                    // turns.
                    let turn: usize = turns.next().unwrap();
                    let indexed = |id_bytes| MediaStorage::Indexed { id_bytes };
                    let (storage, media) = [
                        (indexed(1), 10),
                        (indexed(1), MEDIA[0]),
                        (indexed(2), MEDIA[1]),
                        (indexed(4), MEDIA[2]),
                        (MediaStorage::Dense, MEDIA[2]),
                    ][turn % 5];
                    let layout = Layout {
                        physics,
                        precision,
                        ..large.layout
                    };
                    let wave = Specialisation {
                        layout,
                        storage,
                        media,
                        has_many_models: turn % 2 == 1,
                        has_frames: !magnetic,
                    };
                    programs.extend([
                        wave.in_place_program(),
                        wave.fused_program(),
                        wave.blocked_program(wave.blocked_depth(1, None)),
                        wave.view_program(),
                        wave.traces_program(),
                        wave.frames_program(),
                    ]);
                    programs.extend(
                        PatchShape::of(&layout).map(|shape| wave.resident_program(shape, 512)),
                    );
                }
            }
        }
        programs.extend(MEDIA.map(|media| diffusion::program(precision, media)));
        #[cfg(feature = "window")]
        programs.push(super::peak::program(precision));
    }
    programs.extend(crate::bench::programs());
    // Turing, Ampere and Hopper take turns too.
    programs.par_iter().enumerate().for_each(|(turn, program)| {
        let target = Architecture([75, 86, 90][turn % 3]);
        let code = nvrtc
            .compile(&program.source(), &program.options(target))
            .unwrap_or_else(|why| panic!("{} with {:?}: {why}", program.name, program.defines));
        assert!(code.starts_with(b"\x7fELF"));
    });
}

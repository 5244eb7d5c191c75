// The kernels `fused` and `blocked`. A workgroup loads a tile into registers, takes it through the
// steps of one pass, and stores it in a second state, because other workgroups still have to read
// the first. `fused` takes one step in a pass, and `blocked` several. mailboxes.wgsl explains how
// the threads share a tile.
//
// A tile is skipped if it is exactly zero before and after the pass, or if it can no longer reach a
// receiver within the time window.

// The cells that one workgroup owns. src/engine/wgpu/tiles.rs cuts the grid into tiles.
struct Tile {
    shot: i32,
    // `right` and `top` are one past the last column and row.
    left: i32,
    right: i32,
    bottom: i32,
    top: i32,
    // Outside these steps, the tile cannot affect any result.
    first_step: i32,
    end_step: i32,
}

@group(0) @binding(8) var<storage, read> tiles: array<Tile>;
// COUNTERS counts of updated cells, one for each pass. Then a flag for each square of 16 × 16
// cells, as [shot][row][column]. While a flag is 0, both copies of the state are zero there.
@group(0) @binding(9) var<storage, read_write> progress: array<atomic<u32>>;

var<workgroup> is_tile_reached: atomic<u32>;

fn flag_index(at: Place) -> i32 {
    let squares_up = (grid.rows + 15) >> 4u;
    return COUNTERS + (at.shot * squares_up + (at.j >> 4u)) * (grid.pitch >> 4u) + (at.i >> 4u);
}

fn is_zero(cell: Cell) -> bool {
    var magnitudes = Values();
    @unroll for f in 3 {
        magnitudes += abs(cell.field[f]);
    }
    @unroll for p in POLE_PLANES {
        magnitudes += abs(cell.pole[p]);
    }
    @unroll for phase in 2 {
        magnitudes += abs(cell.memory_u[phase]) + abs(cell.memory_v[phase]);
    }
    return all(magnitudes == Values());
}

// Whether a run lies in the tile or its halo, and on the grid.
fn is_needed(tile: Tile, at: Place) -> bool {
    return holds(at.i, at.j) && at.i < tile.right + launch.halo && at.j < tile.top + launch.halo;
}

// The nearest run that is needed. Threads load that one, and discard it if it is not their own. A
// branch round each row's loads would make a GPU wait for one row before it asks for the next.
fn nearest_needed(tile: Tile, at: Place) -> Place {
    let right = min(grid.pitch, tile.right + launch.halo);
    let top = min(grid.rows, tile.top + launch.halo);
    return Place(at.shot, clamp(at.i, 0, right - 1) & ~3, clamp(at.j, 0, top - 1), at.step);
}

fn owns(tile: Tile, at: Place) -> bool {
    return at.i >= tile.left && at.i < tile.right && at.j >= tile.bottom && at.j < tile.top;
}

@compute @workgroup_size(GROUP_THREADS)
fn tiled(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let tile = tiles[launch.first_tile + i32(group.x)];
    let end_step = launch.step + launch.steps;
    if end_step <= tile.first_step || launch.step >= tile.end_step { return; }
    let thread = i32(index);
    let first = first_cell(thread, vec2(tile.left, tile.bottom), launch.halo);

    if thread == 0 { atomicStore(&is_tile_reached, 0u); }
    // Other workgroups may set flags meanwhile. That can only make this one update some zeros.
    var is_flagged: array<bool, PATCH_ROWS>;
    var is_any_flagged = false;
    @unroll for r in PATCH_ROWS {
        let at = nearest_needed(tile, Place(tile.shot, first.x, first.y + r, 0));
        is_flagged[r] = atomicLoad(&progress[flag_index(at)]) != 0u;
        is_any_flagged |= is_flagged[r];
    }
    workgroupBarrier();
    if is_any_flagged { atomicStore(&is_tile_reached, 1u); }
    if workgroupUniformLoad(&is_tile_reached) == 0u { return; }
    if thread == 0 {
        let cells = (min(tile.right, grid.columns) - tile.left) * (tile.top - tile.bottom);
        atomicAdd(&progress[launch.counter], u32(cells));
    }

    var cells: array<Cell, PATCH_ROWS>;
    var media: array<Medium, PATCH_ROWS>;
    var antennas: array<Antennas, PATCH_ROWS>;
    var stretches: array<array<Stretches, 2>, PATCH_ROWS>;
    @unroll for r in PATCH_ROWS {
        let at = nearest_needed(tile, Place(tile.shot, first.x, first.y + r, 0));
        cells[r] = load_cell(at);
        media[r] = load_medium(at);
    }
    @unroll for r in PATCH_ROWS {
        let at = Place(tile.shot, first.x, first.y + r, 0);
        if !is_needed(tile, at) {
            cells[r] = Cell();
            media[r] = Medium();
        } else if !PLAIN {
            antennas[r] = find_antennas(at);
        }
        @unroll for phase in 2 {
            if !PLAIN {
                stretches[r][phase] = load_stretches(at, phase);
                // The rows share their columns' coefficients, so that those take registers once.
                stretches[r][phase].along_u = stretches[0][phase].along_u;
            }
        }
    }

    const LAST_ROW = PATCH_ROWS - 1;
    let west = thread_to_west(thread);
    let south = thread_to_south(thread);
    for (var step = launch.step; step < end_step; step++) {
        @unroll for r in PATCH_ROWS {
            east_mailboxes[r][west] = cells[r].field[along_u(H_PHASE)].x;
        }
        north_mailboxes[south] = cells[0].field[along_v(H_PHASE)];
        workgroupBarrier();

        @unroll for r in PATCH_ROWS {
            let at = Place(tile.shot, first.x, first.y + r, step);
            // A receiver in the halo is recorded by the tile that owns it.
            if !PLAIN && owns(tile, at) { record(cells[r], antennas[r], at); }
            var north = cells[min(r + 1, LAST_ROW)].field[along_v(H_PHASE)];
            if r == LAST_ROW { north = north_mailboxes[thread]; }
            let beyond = Neighbours(east_mailboxes[r][thread], north);
            let by = stretches[r][H_PHASE];
            cells[r] = half_step(cells[r], H_PHASE, beyond, media[r], by, antennas[r], at);
            east_mailboxes[r][thread] = cells[r].field[along_u(E_PHASE)].w;
        }
        north_mailboxes[thread] = cells[LAST_ROW].field[along_v(E_PHASE)];
        workgroupBarrier();

        @unroll for r in PATCH_ROWS {
            let at = Place(tile.shot, first.x, first.y + r, step);
            var below = cells[max(r - 1, 0)].field[along_v(E_PHASE)];
            if r == 0 { below = north_mailboxes[south]; }
            let beyond = Neighbours(east_mailboxes[r][west], below);
            let by = stretches[r][E_PHASE];
            cells[r] = half_step(cells[r], E_PHASE, beyond, media[r], by, antennas[r], at);
        }
    }

    @unroll for r in PATCH_ROWS {
        let at = Place(tile.shot, first.x, first.y + r, 0);
        if owns(tile, at) {
            store_cell(cells[r], H_PHASE, at);
            store_cell(cells[r], E_PHASE, at);
            if !is_flagged[r] && !is_zero(cells[r]) { atomicStore(&progress[flag_index(at)], 1u); }
        }
    }
}

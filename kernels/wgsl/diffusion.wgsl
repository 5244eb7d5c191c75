// Diffusion, dC/dt = div(D grad C), by finite volumes: each cell gains what flows in through its
// four faces. The two cells of a face compute the same flow, so nothing is lost. A ring of cells
// round the grid, whose values are held fixed, stands for its edges.
//
// kernels/diffusion.cu and src/engine/cpu/diffusion.rs are the twins of this file.
// src/engine/wgpu/diffusion.rs launches the kernels, and defines DEPTH, the steps that `blocked`
// takes in one pass.

// The coefficients of one kind of cell. Each face has the conductance dt D / h^2. `gain` is 0 for a
// cell whose value is held, and 1 otherwise. `source` is added to the cell in each step.
struct Conduction {
    east: real,
    north: real,
    gain: real,
    source: real,
    west: real,
    south: real,
}

// The same for the four cells of a run.
struct Medium {
    east: Values,
    north: Values,
    gain: Values,
    source: Values,
    west: Values,
    south: Values,
}

struct Launch {
    // The index of the first bound run, and the rows to update. `top` is one past the last.
    origin: i32,
    bottom: i32,
    top: i32,
    // The columns, with the padding at the end of each row, and the rows.
    pitch: i32,
    rows: i32,
    steps: i32,
    // The rest is for `view`: the cell of the first pixel, the cells of each pixel, the pixels, and
    // the last cell inside the ring.
    first: vec2<i32>,
    block: vec2<i32>,
    pixels: vec2<i32>,
    last: vec2<i32>,
}

@group(1) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(0) var<storage, read> previous: array<Values>;
@group(0) @binding(1) var<storage, read_write> state: array<Values>;
// Each cell's index into `media`. Medium 0 lies off the grid.
@group(0) @binding(2) var<storage, read> ids: array<u32>;
@group(0) @binding(3) var<storage, read> media: array<Conduction>;
@group(0) @binding(4) var<storage, read_write> pixels: array<f32>;

// What the cells with the values `own` gain in one step, through their faces with the cells
// `other`.
fn flow(conductance: Values, own: Values, other: Values) -> Values {
    return conductance * (other - own);
}

// The cells' next values, given the flows through their four faces. Each flow is counted towards
// the west or the south, so those of the eastern and northern faces enter the cell.
fn update(value: Values, east: Values, west: Values, north: Values, south: Values,
          medium: Medium) -> Values {
    return fma(medium.gain, (east - west) + (north - south), value + medium.source);
}

// The cells' next values, given the values of their neighbours.
fn update_from(value: Values, east: real, west: real, north: Values, south: Values,
               medium: Medium) -> Values {
    return update(value,
                  flow(medium.east, value, Values(value.yzw, east)),
                  flow(medium.west, Values(west, value.xyz), value),
                  flow(medium.north, value, north),
                  flow(medium.south, south, value), medium);
}

fn holds(i: i32, j: i32) -> bool { return u32(i) < u32(launch.pitch) && u32(j) < u32(launch.rows); }

// The number of the run that holds a cell, counted from the start of the whole array.
fn run_number(i: i32, j: i32) -> i32 { return j * (launch.pitch >> 2u) + (i >> 2u); }

// Loads a run. Off the grid it is zero.
fn load(i: i32, j: i32) -> Values {
    if !holds(i, j) { return Values(); }
    return previous[run_number(i, j) - launch.origin];
}

fn store(i: i32, j: i32, values: Values) { state[run_number(i, j) - launch.origin] = values; }

fn load_medium(i: i32, j: i32) -> Medium {
    let run_ids = load_ids(run_number(i, j));
    var medium: Medium;
    @unroll for c in 4 {
        let conduction = media[run_ids[c]];
        medium.east[c] = conduction.east;
        medium.north[c] = conduction.north;
        medium.gain[c] = conduction.gain;
        medium.source[c] = conduction.source;
        medium.west[c] = conduction.west;
        medium.south[c] = conduction.south;
    }
    return medium;
}

// The threads across and up in a workgroup of `naive` and `shared`. Each updates one run.
const GROUP_RUNS = 32;
const GROUP_ROWS = 8;

// `naive` reads every neighbour from global memory.
@compute @workgroup_size(GROUP_RUNS, GROUP_ROWS)
fn naive(@builtin(global_invocation_id) thread: vec3<u32>) {
    let i = 4 * i32(thread.x);
    let j = launch.bottom + i32(thread.y);
    if i >= launch.pitch || j >= launch.top { return; }
    store(i, j, update_from(load(i, j), load(i + 4, j).x, load(i - 4, j).w, load(i, j + 1),
                            load(i, j - 1), load_medium(i, j)));
}

var<workgroup> tile: array<array<Values, GROUP_RUNS + 2>, GROUP_ROWS + 2>;

// In `shared`, a workgroup copies its tile into workgroup memory, with a halo of neighbours on all
// four sides, and reads every neighbour from there.
@compute @workgroup_size(GROUP_RUNS, GROUP_ROWS)
fn shared_tile(@builtin(global_invocation_id) thread: vec3<u32>,
               @builtin(local_invocation_id) in_group: vec3<u32>) {
    let i = 4 * i32(thread.x);
    let j = launch.bottom + i32(thread.y);
    let x = i32(in_group.x) + 1;
    let y = i32(in_group.y) + 1;
    // A thread on the tile's edge also loads the halo next to it, which lies in this direction.
    let dx = i32(x == GROUP_RUNS) - i32(x == 1);
    let dy = i32(y == GROUP_ROWS) - i32(y == 1);
    let is_in_band = i < launch.pitch && j < launch.top;

    if j <= launch.top { tile[y][x] = load(i, j); }
    if is_in_band && dx != 0 { tile[y][x + dx] = load(i + 4 * dx, j); }
    if is_in_band && dy != 0 { tile[y + dy][x] = load(i, j + dy); }
    // No thread may read the tile until every thread has written its part.
    workgroupBarrier();

    if !is_in_band { return; }
    store(i, j, update_from(tile[y][x], tile[y][x + 1].x, tile[y][x - 1].w, tile[y + 1][x],
                            tile[y - 1][x], load_medium(i, j)));
}

// `blocked` takes up to DEPTH steps in a pass, on a tile that it keeps in registers. The threads
// first pass values to the west and the south, and then the flows that they found back.
@compute @workgroup_size(GROUP_THREADS)
fn blocked(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    const OWNED = vec2(4 * GROUP_SIDE, PATCH_ROWS * GROUP_SIDE) - 2 * DEPTH;
    const LAST_ROW = PATCH_ROWS - 1;
    let corner = vec2(0, launch.bottom) + vec2<i32>(group.xy) * OWNED;
    let end = min(corner + OWNED, vec2(launch.pitch, launch.top));
    let thread = i32(index);
    let first = first_cell(thread, corner, DEPTH);

    var values: array<Values, PATCH_ROWS>;
    var own_media: array<Medium, PATCH_ROWS>;
    // A thread that is off the grid loads the nearest run and discards it, as in tiled.wgsl.
    let last = vec2(launch.pitch - 4, min(launch.rows, end.y + DEPTH) - 1);
    @unroll for r in PATCH_ROWS {
        let cell = clamp(first + vec2(0, r), vec2(0), last);
        values[r] = previous[run_number(cell.x, cell.y) - launch.origin];
        own_media[r] = load_medium(cell.x, cell.y);
    }
    @unroll for r in PATCH_ROWS {
        if !holds(first.x, first.y + r) {
            values[r] = Values();
            own_media[r] = Medium();
        }
    }

    let west = thread_to_west(thread);
    let south = thread_to_south(thread);
    for (var step = 0; step < launch.steps; step++) {
        @unroll for r in PATCH_ROWS {
            east_mailboxes[r][west] = values[r].x;
        }
        north_mailboxes[south] = values[0];
        workgroupBarrier();

        var east_flow: array<Values, PATCH_ROWS>;
        var north_flow: array<Values, PATCH_ROWS>;
        @unroll for r in PATCH_ROWS {
            var north = values[min(r + 1, LAST_ROW)];
            if r == LAST_ROW { north = north_mailboxes[thread]; }
            let east = Values(values[r].yzw, east_mailboxes[r][thread]);
            east_flow[r] = flow(own_media[r].east, values[r], east);
            north_flow[r] = flow(own_media[r].north, values[r], north);
            east_mailboxes[r][thread] = east_flow[r].w;
        }
        north_mailboxes[thread] = north_flow[LAST_ROW];
        workgroupBarrier();

        // A cell's western and southern flows are the eastern and northern ones of its neighbours.
        @unroll for r in PATCH_ROWS {
            var south_flow = north_flow[max(r - 1, 0)];
            if r == 0 { south_flow = north_mailboxes[south]; }
            let west_flow = Values(east_mailboxes[r][west], east_flow[r].xyz);
            values[r] = update(values[r], east_flow[r], west_flow, north_flow[r], south_flow,
                               own_media[r]);
        }
    }

    @unroll for r in PATCH_ROWS {
        let cell = first + vec2(0, r);
        if all(cell >= corner) && all(cell < end) { store(cell.x, cell.y, values[r]); }
    }
}

// Reduces the array to the size of the screen. Each pixel takes the middle cell of its block of
// cells. The field is smooth, so no peak can be missed.
@compute @workgroup_size(GROUP_RUNS, GROUP_ROWS)
fn view(@builtin(global_invocation_id) thread: vec3<u32>) {
    let pixel = vec2<i32>(thread.xy);
    let cell = min(launch.first + pixel * launch.block, launch.last);
    if any(pixel >= launch.pixels) || cell.y < launch.bottom || cell.y >= launch.top { return; }
    pixels[pixel.y * launch.pixels.x + pixel.x] = f32(load(cell.x, cell.y)[cell.x & 3]);
}

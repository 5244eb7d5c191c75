// Keeps the forward wave's E, and correlates the adjoint wave's E with it. src/engine/gradient.rs
// explains both. One thread takes one run.
//
// src/engine/wgpu/gradient.rs defines FIRST_E, the first plane that holds E, and E_FIELDS.

struct Launch {
    band: Band,
}

@group(1) @binding(0) var<uniform> launch: Launch;
@group(0) @binding(1) var<storage, read> state: array<Values>;
// These two are indexed as [shot][E field][row][run].
@group(0) @binding(2) var<storage, read_write> frame: array<Values>;
@group(0) @binding(3) var<storage, read_write> sum: array<Values>;

fn place_of(thread: vec3<u32>) -> Place {
    let at = vec3<i32>(thread);
    return Place(launch.band.first_shot + at.z, 4 * at.x, launch.band.bottom + at.y, 0);
}

fn frame_index(at: Place, e: i32) -> i32 {
    return ((at.shot * E_FIELDS + e) * grid.rows + at.j) * pitch_runs() + (at.i >> 2u);
}

@compute @workgroup_size(32, 8)
fn keep_frame(@builtin(global_invocation_id) thread: vec3<u32>) {
    let at = place_of(thread);
    if at.i >= grid.pitch || at.j >= launch.band.top { return; }
    for (var e = 0; e < E_FIELDS; e++) {
        frame[frame_index(at, e)] = state[plane_index(at.shot, FIRST_E + e, at.i, at.j)];
    }
}

@compute @workgroup_size(32, 8)
fn correlate(@builtin(global_invocation_id) thread: vec3<u32>) {
    let at = place_of(thread);
    if at.i >= grid.pitch || at.j >= launch.band.top { return; }
    for (var e = 0; e < E_FIELDS; e++) {
        let index = frame_index(at, e);
        sum[index] += frame[index] * state[plane_index(at.shot, FIRST_E + e, at.i, at.j)];
    }
}

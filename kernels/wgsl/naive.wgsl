// The kernel `naive` takes a step in two passes, one for H and then one for E, and reads every
// neighbour from global memory. Each pass reads all three fields, and the two together write each
// field once, so a TM step moves nine values for each cell.

// The threads across and up in a workgroup. Each updates one run.
const GROUP_RUNS = 32;
const GROUP_ROWS = 8;

fn place_of_thread(thread: vec3<u32>) -> Place {
    let id = vec3<i32>(thread);
    return Place(launch.band.first_shot + id.z, 4 * id.x, launch.band.bottom + id.y, launch.step);
}

fn is_in_band(at: Place) -> bool { return at.i < grid.pitch && at.j < launch.band.top; }

// Updates a run whose neighbours have been fetched, and stores it. The receivers record before the
// H half-step, which is the start of a step.
fn finish_pass(cell: Cell, phase: i32, beyond: Neighbours, at: Place) {
    let medium = load_medium(at);
    let antennas = find_antennas(at);
    if phase == H_PHASE { record(cell, antennas, at); }
    let by = load_stretches(at, phase);
    store_cell(half_step(cell, phase, beyond, medium, by, antennas, at), phase, at);
}

@compute @workgroup_size(GROUP_RUNS, GROUP_ROWS)
fn naive_h(@builtin(global_invocation_id) thread: vec3<u32>) {
    let at = place_of_thread(thread);
    if !is_in_band(at) { return; }
    let east = load_field(at.shot, along_u(H_PHASE), at.i + 4, at.j).x;
    let north = load_field(at.shot, along_v(H_PHASE), at.i, at.j + 1);
    finish_pass(load_cell(at), H_PHASE, Neighbours(east, north), at);
}

@compute @workgroup_size(GROUP_RUNS, GROUP_ROWS)
fn naive_e(@builtin(global_invocation_id) thread: vec3<u32>) {
    let at = place_of_thread(thread);
    if !is_in_band(at) { return; }
    let west = load_field(at.shot, along_u(E_PHASE), at.i - 4, at.j).w;
    let south = load_field(at.shot, along_v(E_PHASE), at.i, at.j - 1);
    finish_pass(load_cell(at), E_PHASE, Neighbours(west, south), at);
}

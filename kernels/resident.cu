// The kernel `resident` keeps a whole shot on the chip. The grid is divided among blocks that all
// run at once, and each thread holds a patch of cells in its registers for all the steps of a pass.
//
// A block also holds a halo of its neighbours' patches. Each step makes one more cell at the halo's
// outer edge wrong, so a halo of h cells lasts for a round of h steps. Then the blocks exchange
// their halos. A block waits only for its neighbours, and never for the whole grid.
//
// THREADS is the most threads that a block may have, which limits the registers of each.

// One thread's part in a pass.
struct PatchPass {
    const Grid& grid;
    const Exchange& exchange;
    const Frames& frames;
    const Patch& patch;
    real* state;
    int shot, first_step, end_step;
};

// Takes one step of every patch of the block. `sample` is that of the pair's source.
template <int FEATURES, int N>
__device__ inline void patch_step(PatchCells<FEATURES>& cells, const PatchPass& pass,
                                  const AntennaPair<N>& pair, int step, real sample) {
    const Grid& grid = pass.grid;
    const Patch& patch = pass.patch;
    const auto place = [&](int r) { return Place{pass.shot, patch.i, patch.j + r, step}; };
#pragma unroll
    for (int r = 0; r < PatchCells<FEATURES>::ROWS; ++r) {
        if (FEATURES & ANTENNA_PAIR) pair.record(cells.run[r], grid, place(r));
        if (FEATURES & ANTENNAS && patch.duty != RECEIVE) record(cells.run[r], grid, place(r));
    }
    share_edges<H_PHASE>(cells);
    patch_half_step<H_PHASE>(cells, patch, grid.constants, [&](int r) {
        if (FEATURES & ANTENNAS) inject<H_PHASE>(cells.run[r], grid, place(r));
    });
    share_edges<E_PHASE>(cells);
    patch_half_step<E_PHASE>(cells, patch, grid.constants, [&](int r) {
        if (FEATURES & ANTENNAS) inject<E_PHASE>(cells.run[r], grid, place(r));
        if (FEATURES & ANTENNA_PAIR) pair.inject(cells.run[r], patch.j + r, sample);
    });
}

// Loads a patch, takes all the steps of the pass, and stores it.
template <int FEATURES, int N>
__device__ inline void take_pass(const PatchPass& pass, const AntennaPair<N>& pair) {
    const auto& [grid, exchange, frames, patch, state, shot, first_step, end_step] = pass;
    PatchCells<FEATURES> cells(grid, state, shot, patch);
    int step = first_step;
    int frame_step = frames.first_step;
    real sample = FEATURES & ANTENNA_PAIR ? pair.sample(step) : 0;
    for (int round = 0;; ++round) {
        const int round_end = min(step + exchange.halo, end_step);
#pragma unroll 1
        for (; step < round_end; ++step) {
            const real next_sample =
                FEATURES & ANTENNA_PAIR ? pair.sample(min(step + 1, end_step - 1)) : 0;
            const bool has_frame = FRAMES && step == frame_step && step < frames.end_step;
            if (has_frame) meet_frame<BEFORE_STEP>(cells, frames, grid, patch, shot, step);
            patch_step(cells, pass, pair, step, sample);
            if (has_frame) {
                meet_frame<AFTER_STEP>(cells, frames, grid, patch, shot, step);
                frame_step += frames.interval;
            }
            sample = next_sample;
        }
        if (step == end_step) {
            // The neighbours must have read their halos from the state before it is overwritten.
            wait_for_neighbours(exchange, round);
            break;
        }
        if (patch.duty == SEND) copy_patch<SEND>(cells, patch, exchange, round);
        wait_for_neighbours(exchange, round);
        if (patch.duty == RECEIVE) copy_patch<RECEIVE>(cells, patch, exchange, round);
    }
    if (patch.duty != RECEIVE) cells.store(grid, state, patch);
}

// Takes the pass on the leanest path that serves the antennas of the whole warp.
template <int FEATURES>
__device__ inline void take_pass_with_antennas(const PatchPass& pass) {
    using Cells = PatchCells<FEATURES>;
    const Patch& patch = pass.patch;
    AntennaPair<Cells::N> pair(pass.grid, pass.shot, patch.i, patch.j, patch.j + Cells::ROWS);
    // A receiver in the halo is recorded by the block that owns it.
    if (patch.duty == RECEIVE) pair.receiver_row = NO_ROW;
    if (__all_sync(ALL_LANES, pair.serves_all)) {
        const bool is_empty = pair.source_row == NO_ROW && pair.receiver_row == NO_ROW;
        if (__all_sync(ALL_LANES, is_empty)) return take_pass<FEATURES>(pass, pair);
        // Antennas do not belong in the PML, so it has no quick path for them.
        if constexpr (FEATURES == MATERIALS) return take_pass<FEATURES | ANTENNA_PAIR>(pass, pair);
    }
    take_pass<FEATURES | ANTENNAS>(pass, pair);
}

// Blocks are numbered across by their place in the shot, and up by the shot.
extern "C" __global__ void __launch_bounds__(THREADS, 1)
resident(const Grid batch, const Patch* patches, const Exchange exchange, const Frames frames,
         real* states, int first_shot, int step, int steps) {
    const int shot = first_shot + blockIdx.y;
    const Grid grid = batch.for_shot(shot);
    const Patch patch = patches[blockIdx.x * blockDim.x + threadIdx.x];
    // Some blocks have warps to spare. A barrier does not wait for a warp that has ended.
    if (__all_sync(ALL_LANES, !grid.holds(patch.i, patch.j))) return;
    if (threadIdx.x == 0) edges_of(blockDim.x) = {};

    real* state = states + shot * grid.shot_len;
    const PatchPass pass = {grid, exchange, frames, patch, state, shot, step, step + steps};
    switch (__shfl_sync(ALL_LANES, patch.features, 0)) {
        case 0:
            return take_pass_with_antennas<MATERIALS>(pass);
        case PML_U:
            return take_pass_with_antennas<MATERIALS | PML_U>(pass);
        case PML_V:
            return take_pass_with_antennas<MATERIALS | PML_V>(pass);
        default:
            return take_pass_with_antennas<MATERIALS | PML_U | PML_V>(pass);
    }
}

// A half-step as a pass of its own over the whole state, in place: what `naive` and `shared` have in common.

constexpr int RUN = 4;  // cells a thread, for 16-byte accesses
constexpr int BLOCK_RUNS = 32, BLOCK_ROWS = 8;

// Blocks are numbered along a row first, so that neighbours in time are neighbours in memory.
__device__ inline Place place_of_thread(const Grid& grid, int step) {
    const unsigned across = (grid.pitch + BLOCK_RUNS * RUN - 1) / (BLOCK_RUNS * RUN);
    const int i = (blockIdx.x % across * BLOCK_RUNS + threadIdx.x) * RUN;
    const int j = blockIdx.x / across * BLOCK_ROWS + threadIdx.y;
    return {int(blockIdx.y), i, j, step};
}

// Fields are zero off the grid.
template <int N>
__device__ inline Pack<real, N> load_field(const Grid& grid, const real* state, int field, int i, int j) {
    if (!grid.holds(i, j)) return {};
    return load_pack<N>(state + grid.row_start(j) + field * grid.pitch + i);
}

template <Phase PHASE>
__device__ inline void finish_pass(Run<RUN>& run, const Neighbours<RUN>& beyond, const Grid& grid, real* state, Place at) {
    if (PHASE == H_PHASE) record(run, grid, at);
    half_step<PHASE, EVERYTHING>(run, beyond, Lookup{grid, at.i, at.j}, grid, at);
    store_run<PHASE, EVERYTHING>(run, grid, state, at.i, at.j);
}

// The march: a warp takes a strip of the grid and walks up its rows, holding the last few in registers.
// What `fused` and `blocked` have in common.
//
// Level k of the pipeline holds row j - 1 - k, k steps ahead. It takes its northern neighbour from the
// level before, and its southern one from the level after; neighbours in the row come by shuffle. There
// is no barrier and no shared memory. Each step spoils one more cell at the strip's edges, so strips
// overlap by LEVELS cells a side, and each writes only the cells it owns, to a second state.

// The cells one warp owns. src/engine/cuda/tiles.rs cuts them.
struct Tile {
    int shot, features;
    int left, right, bottom, top;
    int first_column;  // of the strip, halo included
    int medium;  // the only one, if the tile lacks MATERIALS
    int first_step, end_step;  // outside these steps the tile cannot matter
};

// Keeps in registers the coefficients that do not change up a strip. The absorber is applied without
// a branch: outside the slabs its coefficients leave a difference as it is.
template <int N, int FEATURES>
struct StripCoefficients {
    const Grid& grid;
    int j;
    Medium only_medium;
    Stretch columns[N][2];

    __device__ StripCoefficients(const Grid& grid, const Tile& tile, int i) : grid(grid) {
        if (!(FEATURES & MATERIALS)) only_medium = grid.media[tile.medium];
        if (FEATURES & ABSORBER_U) {
#pragma unroll
            for (int n = 0; n < 2 * N; ++n) columns[n / 2][n % 2] = grid.stretch_u[2 * min(i, grid.pitch - N) + n];
        }
    }

    __device__ bool absorbs_u() const { return true; }
    __device__ bool absorbs_v() const { return true; }
    __device__ Stretch stretch_u(Phase phase, int c) const { return columns[c][phase]; }
    __device__ Stretch stretch_v(Phase phase) const { return grid.stretch_v[2 * min(unsigned(j), grid.rows - 1u) + phase]; }
    __device__ const Medium& medium(unsigned id) const {
        if constexpr (FEATURES & MATERIALS) return grid.media[id];
        else return only_medium;
    }
};

__device__ inline void prefetch_row(const Grid& grid, const real* state, int i, int j) {
    if (!grid.holds(i, j)) return;
#pragma unroll
    for (int plane = 0; plane < 3 + POLE_PLANES; ++plane) prefetch(state + grid.row_start(j) + plane * grid.pitch + i);
}

// Advances a tile by `steps`. Only the path with EVERYTHING can take fewer than LEVELS.
template <int LEVELS, int N, int FEATURES>
__device__ inline void march(const Grid& grid, const Tile& tile, const real* from, real* to, int step, int steps) {
    const int i = tile.first_column + threadIdx.x % 32 * N;
    const bool owns_columns = i >= tile.left && i < tile.right;
    const auto owns = [&](int j) { return owns_columns && j >= tile.bottom && j < tile.top; };
    const int first_row = max(tile.bottom - steps, 0), end_row = tile.top + LEVELS;
    // Lanes beyond the halo load nothing.
    const int source_i = i < tile.right + LEVELS ? i : -N;
    StripCoefficients<N, FEATURES> coefficients(grid, tile, i);

    Run<N> held[LEVELS + 1];
#pragma unroll
    for (int k = 0; k <= LEVELS; ++k) held[k] = empty_run<N>();
    Run<N> next = load_run<N, FEATURES>(grid, from, tile.shot, source_i, first_row);

    // Two rows a turn save the moves between levels, but only a lean, shallow pipeline can afford twice the code.
#pragma unroll(FEATURES == 0 && LEVELS <= 8 ? 2 : 1)
    for (int j = first_row; j < end_row; ++j) {
        Run<N> north = next;
        next = load_run<N, FEATURES>(grid, from, tile.shot, source_i, j + 1 < end_row ? j + 1 : -1);
        if (LEVELS > 1 && j + 2 < end_row) prefetch_row(grid, from, source_i, j + 2);
#pragma unroll
        for (int k = 0; k < LEVELS; ++k) {
            Run<N> run = held[k];
            held[k] = north;
            if (FEATURES != EVERYTHING || k < steps) {
                const Place at = {tile.shot, i, j - 1 - k, step + k};
                coefficients.j = at.j;
                if (FEATURES & ANTENNAS && run.tap != NO_TAP && owns(at.j)) record(run, grid, at);
                const real east = __shfl_down_sync(WARP, run.cell[0].field[along_u(H_PHASE)], 1);
                half_step<H_PHASE, FEATURES>(run, {east, field_of(north, along_v(H_PHASE))}, coefficients, grid, at);
                const real west = __shfl_up_sync(WARP, run.cell[N - 1].field[along_u(E_PHASE)], 1);
                half_step<E_PHASE, FEATURES>(run, {west, field_of(held[k + 1], along_v(E_PHASE))}, coefficients, grid, at);
            }
            north = run;
        }
        held[LEVELS] = north;
        if (owns(j - LEVELS)) {
            store_run<H_PHASE, FEATURES>(north, grid, to, i, j - LEVELS);
            store_run<E_PHASE, FEATURES>(north, grid, to, i, j - LEVELS);
        }
    }
}

// Sends a tile down the leanest path that serves it. The absorber's memory more than doubles a cell,
// so those paths give a lane two cells instead of four.
template <int LEVELS>
__device__ inline void march_tile(const Grid& grid, const Tile tile, const real* from, real* to, int step, int steps) {
    if (step + steps <= tile.first_step || step >= tile.end_step) return;
    from += tile.shot * grid.shot_len;
    to += tile.shot * grid.shot_len;
    switch (tile.features) {
        case 0: return march<LEVELS, 4, 0>(grid, tile, from, to, step, LEVELS);
        case MATERIALS: return march<LEVELS, 4, MATERIALS>(grid, tile, from, to, step, LEVELS);
        case MATERIALS | ABSORBER_U: return march<LEVELS, 2, MATERIALS | ABSORBER_U>(grid, tile, from, to, step, LEVELS);
        case MATERIALS | ABSORBER_V: return march<LEVELS, 2, MATERIALS | ABSORBER_V>(grid, tile, from, to, step, LEVELS);
        case EVERYTHING - ANTENNAS: return march<LEVELS, 2, EVERYTHING - ANTENNAS>(grid, tile, from, to, step, LEVELS);
        default: return march<LEVELS, 2, EVERYTHING>(grid, tile, from, to, step, steps);
    }
}

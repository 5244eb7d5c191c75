// A run: the N neighbouring cells of a row that one thread owns. Every kernel loads runs, steps them
// with the functions here and stores them. The kernels differ only in when, and in where neighbours come from.

// What a run has to deal with. A kernel compiles a leaner path where it knows that some are absent.
enum Feature { MATERIALS = 1, ABSORBER_U = 2, ABSORBER_V = 4, ANTENNAS = 8, EVERYTHING = 15 };

constexpr int NO_TAP = -1;

template <int N>
struct Run {
    Cell cell[N];
    Ids<N> ids;
    int tap;  // the first tap on these cells
};

// Where a run is, in space and time.
struct Place {
    int shot, i, j, step;
};

// Copies one member of each cell from or to consecutive addresses.
#define LOAD_CELLS(member, from)                                                   \
    {                                                                              \
        const Pack<real, N> pack = load_pack<N>(from);                             \
        _Pragma("unroll") for (int c = 0; c < N; ++c) run.cell[c].member = pack.at[c]; \
    }
#define STORE_CELLS(member, to)                                                    \
    {                                                                              \
        Pack<real, N> pack;                                                        \
        _Pragma("unroll") for (int c = 0; c < N; ++c) pack.at[c] = run.cell[c].member; \
        *reinterpret_cast<Pack<real, N>*>(to) = pack;                              \
    }

template <int N>
__device__ inline Run<N> empty_run() {
    Run<N> run = {};
    run.tap = NO_TAP;
    return run;
}

// Binary search among the row's taps; nearly every row has none.
__device__ inline int find_tap(const Grid& grid, int shot, int i, int j, int cells) {
    const int* row = grid.row_taps + (long long)shot * grid.rows + j;
    int low = row[0];
    const int end = row[1];
    for (int high = end; low < high;) {
        const int middle = (low + high) / 2;
        if (grid.taps[middle].column < i) low = middle + 1;
        else high = middle;
    }
    return low < end && grid.taps[low].column < i + cells ? low : NO_TAP;
}

// Off the grid a run is empty. The compiler drops the loads of whatever a kernel never uses.
template <int N, int FEATURES>
__device__ inline Run<N> load_run(const Grid& grid, const real* state, int shot, int i, int j) {
    Run<N> run = empty_run<N>();
    if (!grid.holds(i, j)) return run;
    const real* row = state + grid.row_start(j);
#pragma unroll
    for (int f = 0; f < 3; ++f) LOAD_CELLS(field[f], row + f * grid.pitch + i);
#pragma unroll
    for (int p = 0; p < POLE_PLANES; ++p) LOAD_CELLS(pole[p], row + (3 + p) * grid.pitch + i);
#pragma unroll
    for (int phase = 0; phase < 2; ++phase) {
        if (FEATURES & ABSORBER_U && grid.slabs_u.holds(i)) LOAD_CELLS(memory_u[phase], row + grid.memory_u(phase, i));
        if (FEATURES & ABSORBER_V && grid.slabs_v.holds(j)) LOAD_CELLS(memory_v[phase], row + grid.memory_v(phase, i));
    }
    if (FEATURES & MATERIALS) run.ids = Ids<N>::load(grid.ids, (long long)j * grid.pitch + i);
    if (FEATURES & ANTENNAS) run.tap = find_tap(grid, shot, i, j, N);
    return run;
}

// Stores what one half-step changes.
template <Phase PHASE, int FEATURES, int N>
__device__ inline void store_run(const Run<N>& run, const Grid& grid, real* state, int i, int j) {
    real* row = state + grid.row_start(j);
#pragma unroll
    for (int f = 0; f < 3; ++f)
        if (advances(PHASE, f)) STORE_CELLS(field[f], row + f * grid.pitch + i);
#pragma unroll
    for (int p = 0; p < POLE_PLANES; ++p)
        if (PHASE == E_PHASE) STORE_CELLS(pole[p], row + (3 + p) * grid.pitch + i);
    if (FEATURES & ABSORBER_U && grid.slabs_u.holds(i)) STORE_CELLS(memory_u[PHASE], row + grid.memory_u(PHASE, i));
    if (FEATURES & ABSORBER_V && grid.slabs_v.holds(j)) STORE_CELLS(memory_v[PHASE], row + grid.memory_v(PHASE, i));
}

// Calls visit(tap, cell) for each tap on the run, in order.
template <int N, typename Visit>
__device__ inline void for_each_tap(Run<N>& run, const Grid& grid, Place at, Visit visit) {
    if (run.tap == NO_TAP) return;
    const Tap* end = grid.taps + grid.row_taps[(long long)at.shot * grid.rows + at.j + 1];
#pragma unroll 1
    for (const Tap* tap = grid.taps + run.tap; tap < end && tap->column < at.i + N; ++tap) {
        // Selects, since an index known only at run time would move the run out of registers.
        Cell cell = run.cell[0];
#pragma unroll
        for (int c = 1; c < N; ++c)
#pragma unroll
            for (int f = 0; f < 3; ++f) cell.field[f] = tap->column == at.i + c ? run.cell[c].field[f] : cell.field[f];
        visit(*tap, cell);
#pragma unroll
        for (int c = 0; c < N; ++c)
#pragma unroll
            for (int f = 0; f < 3; ++f) run.cell[c].field[f] = tap->column == at.i + c ? cell.field[f] : run.cell[c].field[f];
    }
}

template <int N>
__device__ inline void record(Run<N>& run, const Grid& grid, Place at) {
    for_each_tap(run, grid, at, [&](const Tap& tap, const Cell& cell) {
        if (tap.action != RECORD) return;
        real* sample = grid.traces + (((long long)at.shot * grid.samples + at.step) * grid.channels + tap.channel) * 3;
#pragma unroll
        for (int f = 0; f < 3; ++f) sample[f] = cell.field[f];
    });
}

template <Phase PHASE, int N>
__device__ inline void inject(Run<N>& run, const Grid& grid, Place at) {
    for_each_tap(run, grid, at, [&](const Tap& tap, Cell& cell) {
        if (tap.action == RECORD || at.step < tap.first_step || at.step >= tap.end_step) return;
        const real sample = grid.waves[(long long)tap.channel * grid.samples + at.step];
#pragma unroll
        for (int f = 0; f < 3; ++f) {
            if (!advances(PHASE, f)) continue;
            const real excited = excite(cell.field[f], tap.scale, sample, tap.action == SET);
            cell.field[f] = f == tap.field ? excited : cell.field[f];
        }
    });
}

// The values just beyond a run that a half-step needs: east and north for H, west and south for E.
template <int N>
struct Neighbours {
    real in_row;
    Pack<real, N> next_row;
};

template <int N>
__device__ inline Pack<real, N> field_of(const Run<N>& run, int field) {
    Pack<real, N> pack;
#pragma unroll
    for (int c = 0; c < N; ++c) pack.at[c] = run.cell[c].field[field];
    return pack;
}

// Looks up a run's coefficients as they are needed.
struct Lookup {
    const Grid& grid;
    int i, j;

    __device__ bool absorbs_u() const { return grid.slabs_u.holds(i); }
    __device__ bool absorbs_v() const { return grid.slabs_v.holds(j); }
    __device__ Stretch stretch_u(Phase phase, int c) const { return grid.stretch_u[2 * (i + c) + phase]; }
    __device__ Stretch stretch_v(Phase phase) const { return grid.stretch_v[2 * j + phase]; }
    __device__ const Medium& medium(unsigned id) const { return grid.media[id]; }
};

// One half-step of a run: differences, absorber, update, sources, poles.
template <Phase PHASE, int FEATURES, int N, typename Coefficients>
__device__ inline void half_step(Run<N>& run, const Neighbours<N>& beyond, const Coefficients& coefficients,
                                 const Grid& grid, Place at) {
    const Run<N> before = run;
    real du[N], dv[N];
#pragma unroll
    for (int c = 0; c < N; ++c) {
        const real here_u = run.cell[c].field[along_u(PHASE)], here_v = run.cell[c].field[along_v(PHASE)];
        if (PHASE == H_PHASE) {
            du[c] = (c + 1 < N ? run.cell[(c + 1) % N].field[along_u(PHASE)] : beyond.in_row) - here_u;
            dv[c] = beyond.next_row.at[c] - here_v;
        } else {
            du[c] = here_u - (c > 0 ? run.cell[(c + N - 1) % N].field[along_u(PHASE)] : beyond.in_row);
            dv[c] = here_v - beyond.next_row.at[c];
        }
    }
    if (FEATURES & ABSORBER_U && coefficients.absorbs_u()) {
#pragma unroll
        for (int c = 0; c < N; ++c) du[c] = stretch(du[c], run.cell[c].memory_u[PHASE], coefficients.stretch_u(PHASE, c));
    }
    if (FEATURES & ABSORBER_V && coefficients.absorbs_v()) {
        const Stretch by = coefficients.stretch_v(PHASE);
#pragma unroll
        for (int c = 0; c < N; ++c) dv[c] = stretch(dv[c], run.cell[c].memory_v[PHASE], by);
    }
#pragma unroll
    for (int c = 0; c < N; ++c) {
        if (PHASE == H_PHASE) update_h(run.cell[c], du[c], dv[c], coefficients.medium(run.ids[c]), grid.constants);
        else update_e(run.cell[c], du[c], dv[c], coefficients.medium(run.ids[c]), grid.constants);
    }
    if (FEATURES & ANTENNAS) inject<PHASE>(run, grid, at);
    if (PHASE == E_PHASE) {
#pragma unroll
        for (int c = 0; c < N; ++c) update_poles(run.cell[c], before.cell[c], coefficients.medium(run.ids[c]));
    }
}

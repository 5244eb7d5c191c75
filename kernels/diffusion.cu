// Diffusion, dC/dt = div(D grad C), by finite volumes: each cell gains what flows in through its four faces.
// Both cells of a face compute the same flow, so nothing is lost. src/engine/diffusion/cpu.rs is the twin.
// A ring of held cells round the grid stands for its edges. Compile-time switches: REAL, ID_BYTES, DEPTH.

typedef REAL real;

// For each face, dt D / h^2. A held cell has gain 0; a source adds a fixed amount each step.
struct alignas(2 * sizeof(real)) Medium {
    real east, north, gain, source, west, south;
};

__device__ inline real flow(real conductance, real from, real to) { return conductance * (to - from); }

__device__ inline real update(real value, real east, real west, real north, real south, const Medium& medium) {
    return fma(medium.gain, (east - west) + (north - south), value + medium.source);
}

__device__ inline real update_from(real value, real east, real west, real north, real south, const Medium& medium) {
    return update(value, flow(medium.east, value, east), flow(medium.west, west, value), flow(medium.north, value, north),
                  flow(medium.south, south, value), medium);
}

struct Plane {
    const unsigned char* ids;
    const Medium* media;  // medium 0 lies off the grid
    int pitch, rows;

    __device__ bool holds(int i, int j) const { return unsigned(i) < unsigned(pitch) && unsigned(j) < unsigned(rows); }
    __device__ long long index(int i, int j) const { return (long long)j * pitch + i; }

    template <int N>
    __device__ Pack<real, N> load(const real* values, int i, int j) const {
        if (!holds(i, j)) return {};
        return load_pack<N>(values + index(i, j));
    }
};

// The two kernels of one step: a thread takes 16 bytes of a row.
constexpr int RUN = 16 / sizeof(real), BLOCK_RUNS = 32, BLOCK_ROWS = 8;
typedef Pack<real, RUN> Run;

__device__ inline int2 place_of_thread(const Plane& plane) {
    const unsigned across = (plane.pitch + BLOCK_RUNS * RUN - 1) / (BLOCK_RUNS * RUN);
    return make_int2((blockIdx.x % across * BLOCK_RUNS + threadIdx.x) * RUN, blockIdx.x / across * BLOCK_ROWS + threadIdx.y);
}

__device__ inline void finish(const Plane& plane, real* to, int2 at, Ids<RUN> ids, Run here, real east, real west, Run north, Run south) {
    Run next;
#pragma unroll
    for (int c = 0; c < RUN; ++c)
        next.at[c] = update_from(here.at[c], c + 1 < RUN ? here.at[(c + 1) % RUN] : east, c > 0 ? here.at[(c + RUN - 1) % RUN] : west,
                                 north.at[c], south.at[c], plane.media[ids[c]]);
    *reinterpret_cast<Run*>(to + plane.index(at.x, at.y)) = next;
}

// naive: every neighbour comes from global memory.
extern "C" __global__ void __launch_bounds__(BLOCK_RUNS * BLOCK_ROWS) naive(const Plane plane, const real* from, real* to) {
    const int2 at = place_of_thread(plane);
    const int i = at.x, j = at.y;
    if (!plane.holds(i, j)) return;
    finish(plane, to, at, Ids<RUN>::load(plane.ids, plane.index(i, j)), plane.load<RUN>(from, i, j), plane.load<1>(from, i + RUN, j).at[0],
           plane.load<1>(from, i - 1, j).at[0], plane.load<RUN>(from, i, j + 1), plane.load<RUN>(from, i, j - 1));
}

// shared: a block stages its tile, with a halo on all four sides, and reads neighbours from there.
extern "C" __global__ void __launch_bounds__(BLOCK_RUNS * BLOCK_ROWS) shared(const Plane plane, const real* from, real* to) {
    __shared__ Run tile[BLOCK_ROWS + 2][BLOCK_RUNS + 2];
    const int2 at = place_of_thread(plane);
    const int i = at.x, j = at.y, x = threadIdx.x + 1, y = threadIdx.y + 1;
    const int dx = x == 1 ? -1 : x == BLOCK_RUNS ? 1 : 0, dy = y == 1 ? -1 : y == BLOCK_ROWS ? 1 : 0;
    // All loads are issued before the first is waited for.
    const Run here = plane.load<RUN>(from, i, j);
    const Run beside = plane.load<RUN>(from, dx ? i + dx * RUN : -1, j), beyond = plane.load<RUN>(from, i, dy ? j + dy : -1);
    const Ids<RUN> ids = plane.holds(i, j) ? Ids<RUN>::load(plane.ids, plane.index(i, j)) : Ids<RUN>{};
    tile[y][x] = here;
    if (dx) tile[y][x + dx] = beside;
    if (dy) tile[y + dy][x] = beyond;
    __syncthreads();
    if (plane.holds(i, j))
        finish(plane, to, at, ids, here, tile[y][x + 1].at[0], tile[y][x - 1].at[RUN - 1], tile[y + 1][x], tile[y - 1][x]);
}

// blocked: the march of march.cuh. A level holds a row and the flow through its southern faces, which is
// the northern flow of the row before.
constexpr int LANE = 4, OWNED = 32 * LANE - 2 * DEPTH;

struct Row {
    Pack<real, LANE> values;
    Ids<LANE> ids;
};

template <bool UNIFORM, bool WHOLE>
__device__ inline void march(const Plane& plane, int left, int bottom, int top, int medium, const real* from, real* to, int steps) {
    const int i = left - DEPTH + threadIdx.x * LANE, end = top + DEPTH;
    const Medium only = plane.media[UNIFORM ? medium : 0];
    const auto load = [&](int j) {
        Row row = {};
        if (j >= end || !plane.holds(i, j)) return row;
        row.values = load_pack<LANE>(from + plane.index(i, j));
        if (!UNIFORM) row.ids = Ids<LANE>::load(plane.ids, plane.index(i, j));
        return row;
    };
    Row held[DEPTH] = {}, next = load(bottom - DEPTH);
    real south[DEPTH][LANE] = {};
#pragma unroll(UNIFORM ? 2 : 1)
    for (int j = bottom - DEPTH; j < end; ++j) {
        Row north = next;
        next = load(j + 1);
        if (j + 2 < end && plane.holds(i, j + 2)) prefetch(from + plane.index(i, j + 2));
#pragma unroll
        for (int k = 0; k < DEPTH; ++k) {
            Row row = held[k];
            held[k] = north;
            if (WHOLE || k < steps) {
                real* value = row.values.at;
                const real beyond = __shfl_down_sync(WARP, value[0], 1);
                Medium media[LANE];
                real east[LANE];
#pragma unroll
                for (int c = 0; c < LANE; ++c) {
                    media[c] = UNIFORM ? only : plane.media[row.ids[c]];
                    east[c] = flow(media[c].east, value[c], c + 1 < LANE ? value[(c + 1) % LANE] : beyond);
                }
                const real west = __shfl_up_sync(WARP, east[LANE - 1], 1);
#pragma unroll
                for (int c = 0; c < LANE; ++c) {
                    const real up = flow(media[c].north, value[c], north.values.at[c]);
                    value[c] = update(value[c], east[c], c > 0 ? east[(c + LANE - 1) % LANE] : west, up, south[k][c], media[c]);
                    south[k][c] = up;
                }
            }
            north = row;
        }
        if (i >= left && i < left + OWNED && i < plane.pitch && j - DEPTH >= bottom)
            *reinterpret_cast<Pack<real, LANE>*>(to + plane.index(i, j - DEPTH)) = north.values;
    }
}

// A tile is OWNED columns by `height` rows. Its entry in `tile_media` is its only medium, or -1.
extern "C" __global__ void __launch_bounds__(32)
    blocked(const Plane plane, const real* from, real* to, const int* tile_media, int height, int steps) {
    const unsigned across = (plane.pitch + OWNED - 1) / OWNED;
    const int left = blockIdx.x % across * OWNED, bottom = blockIdx.x / across * height, top = min(bottom + height, plane.rows);
    const int medium = tile_media[blockIdx.x];
    if (steps < DEPTH) march<false, false>(plane, left, bottom, top, medium, from, to, steps);
    else if (medium < 0) march<false, true>(plane, left, bottom, top, medium, from, to, steps);
    else march<true, true>(plane, left, bottom, top, medium, from, to, steps);
}

// Picks the middle cell of each pixel's block. The field is smooth, so no peak can be missed.
extern "C" __global__ void view(const Plane plane, const real* values, float* pixels, int left, int bottom, int block_width,
                                int block_height, int width, int height, int last_column) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    pixels[y * width + x] = float(values[plane.index(min(left + x * block_width, last_column), min(bottom + y * block_height, plane.rows - 2))]);
}

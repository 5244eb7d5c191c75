// The TM H update inside one block, timed by the cycle counter. Ez has one more row and column than H.
// Each repeat stands for a new step, in which Ez would have changed, so a barrier parts them and no value is kept in a register.

constexpr int SIDE = 32, PITCH = SIDE + 1;

template <bool STAGED>
__device__ inline void repeat_update(const real* ez, real* hu, real* hv, real gain, int repeats, long long* cycles) {
    __shared__ real tile[PITCH * PITCH];
    const int x = threadIdx.x, y = threadIdx.y, node = y * PITCH + x, at = y * SIDE + x;
    const Constants constants = {1, {0, -gain, gain}};
    __syncthreads();
    const long long start = clock64();
#pragma unroll 1
    for (int n = 0; n < repeats; ++n) {
        Cell cell = {{ez[node], hu[at], hv[at]}};
        if (STAGED) {
            tile[node] = cell.field[W];
            if (x == blockDim.x - 1) tile[node + 1] = ez[node + 1];
            if (y == blockDim.y - 1) tile[node + PITCH] = ez[node + PITCH];
            __syncthreads();
        }
        const real* source = STAGED ? tile : ez;
        update_h(cell, source[node + 1] - cell.field[W], source[node + PITCH] - cell.field[W], Medium{}, constants);
        hu[at] = cell.field[U];
        hv[at] = cell.field[V];
        __syncthreads();
    }
    if (at == 0) *cycles = clock64() - start;
}

extern "C" __global__ void plain(const real* ez, real* hu, real* hv, real gain, int repeats, long long* cycles) {
    repeat_update<false>(ez, hu, hv, gain, repeats, cycles);
}

extern "C" __global__ void shared(const real* ez, real* hu, real* hv, real gain, int repeats, long long* cycles) {
    repeat_update<true>(ez, hu, hv, gain, repeats, cycles);
}

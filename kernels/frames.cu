// Keeps the forward wave's E, and correlates the adjoint wave's E with it, between the passes of any
// kernel. src/engine/gradient.rs explains both. One thread takes one value, and the blocks are
// numbered up by the shot.

// The value of a shot's E that has this index in a frame.
__device__ inline real electric_value(const Grid& grid, const real* states, long long index) {
    const int i = index % grid.pitch;
    const int j = index / grid.pitch % grid.rows;
    const int e = index / grid.pitch / grid.rows;
    return states[blockIdx.y * grid.shot_len + grid.row_start(j) + (FIRST_E + e) * grid.pitch + i];
}

__device__ inline long long thread_index() {
    return (long long)blockIdx.x * blockDim.x + threadIdx.x;
}

// `frames` is one slot, and has a frame for each shot.
extern "C" __global__ void keep_frame(const Grid grid, const real* states, real* frames) {
    const long long index = thread_index();
    if (index >= grid.frame_len()) return;
    frames[blockIdx.y * grid.frame_len() + index] = electric_value(grid, states, index);
}

// `sums` is indexed as [shot][sum][index].
extern "C" __global__ void
correlate(const Grid grid, const real* states, const real* frames, real* sums, int sum) {
    const long long index = thread_index();
    if (index >= grid.frame_len()) return;
    const real forward = frames[blockIdx.y * grid.frame_len() + index];
    sums[(2 * blockIdx.y + sum) * grid.frame_len() + index] +=
        electric_value(grid, states, index) * forward;
}

// Adds up the sums of some shots, in their order, so that the totals are the same in every run.
extern "C" __global__ void add_up(const real* sums, double* totals, long long len, int shots) {
    const long long index = thread_index();
    if (index >= len) return;
    double total = 0;
    for (int shot = 0; shot < shots; ++shot) total += sums[shot * len + index];
    totals[index] = total;
}

// The textbook diffusion step with a diffusivity array, and the triad that sets its ceiling. Both move three arrays.

extern "C" __global__ void peak(REAL* next, const REAL* __restrict__ now, const REAL* __restrict__ d, REAL dt, long long n) {
    const long long x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, at = y * n + x;
    if (x < n && y < n) next[at] = now[at] + dt * d[at];
}

extern "C" __global__ void plain(REAL* next, const REAL* __restrict__ now, const REAL* __restrict__ d, REAL dt, long long n) {
    const long long x = thread_index(), y = blockIdx.y * blockDim.y + threadIdx.y, at = y * n + x;
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
    next[at] = now[at] + dt * d[at] * ((now[at - 1] + now[at + 1]) + (now[at - n] + now[at + n]) - 4 * now[at]);
}

// C = A + B on a row-major matrix. Neighbouring threads walk along a row, so that a warp's loads share
// their memory sectors, or down a column, so that each load has a sector to itself.

extern "C" __global__ void add(REAL* c, const REAL* a, const REAL* b, long long rows, long long columns, int down_columns) {
    const long long fast = down_columns ? rows : columns, slow = down_columns ? columns : rows;
    for (long long y = blockIdx.y * blockDim.y + threadIdx.y; y < slow; y += gridDim.y * blockDim.y)
        for (long long x = thread_index(); x < fast; x += gridDim.x * blockDim.x) {
            const long long at = down_columns ? x * columns + y : y * columns + x;
            c[at] = a[at] + b[at];
        }
}

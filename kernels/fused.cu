// fused: one pass a step. A row's H and E are both updated while it is in registers, so a step reads
// and writes each field once: six values a cell, the least that a single step can move.

extern "C" __global__ void __launch_bounds__(32)
    fused(const Grid grid, const Tile* tiles, const real* from, real* to, int step, int steps) {
    march_tile<1>(grid, tiles[blockIdx.x], from, to, step, steps);
}

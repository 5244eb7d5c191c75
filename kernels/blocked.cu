// blocked: DEPTH steps a pass. A row goes through DEPTH levels before it returns to memory, which divides
// the traffic of a step by DEPTH. Registers set the limit: each level holds a row.

extern "C" __global__ void __launch_bounds__(32)
    blocked(const Grid grid, const Tile* tiles, const real* from, real* to, int step, int steps) {
    march_tile<DEPTH>(grid, tiles[blockIdx.x], from, to, step, steps);
}

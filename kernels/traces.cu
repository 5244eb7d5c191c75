// Gathers one field of what a batch has recorded into traces, as [shot][channel][step]. Only a
// third of the samples then has to be copied from the device, and the host need not rearrange them.
//
// The traces hold the first `steps` steps. One thread moves one sample. The writes are coalesced.
// The reads are not, but neighbouring channels share their sectors in the L2 cache.

extern "C" __global__ void
gather_traces(const Grid grid, real* traces, int field, int steps, long long len) {
    const long long index = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= len) return;
    const int step = index % steps;
    const long long trace = index / steps;
    const real* sample = grid.trace_sample(trace / grid.channels, step, trace % grid.channels);
    // Adding zero turns -0 into +0, which is the only way in which two kernels' samples can differ.
    traces[index] = sample[field] + real(0);
}

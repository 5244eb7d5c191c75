// Independent chains of FMAs, for the roofline's flat roof. Each chain settles at 2.

extern "C" __global__ void chains(REAL* sums, REAL half, int turns) {
    REAL chain[8];
#pragma unroll
    for (int c = 0; c < 8; ++c) chain[c] = noise(thread_index(), c);
#pragma unroll 16
    for (int turn = 0; turn < turns; ++turn)
#pragma unroll
        for (int c = 0; c < 8; ++c) chain[c] = fma(chain[c], half, REAL(1));
    REAL sum = 0;
#pragma unroll
    for (int c = 0; c < 8; ++c) sum += chain[c];
    sums[thread_index()] = sum;
}

// A block-sparse grid of f32; src/bench/sparse/grid.rs describes it and is its twin. Compile-time switch: EDGE.

constexpr int BLOCK_CELLS = EDGE * EDGE;
constexpr unsigned UNSET = 0;

// A float as an integer of the same order, so that max is atomicMax. No number maps to UNSET.
__device__ inline unsigned encode(float value) {
    const unsigned bits = __float_as_uint(value);
    return bits >> 31 ? ~bits : bits | 1u << 31;
}

__device__ inline float decode(unsigned code) { return __uint_as_float(code >> 31 ? code & ~(1u << 31) : ~code); }

// The sorted index: for each 32 keys, which are present (x) and how many blocks come before them (y).
__device__ inline int position(const uint2* index, unsigned key) {
    const uint2 word = index[key / 32];
    const unsigned bit = 1u << key % 32;
    return word.x & bit ? int(word.y) + __popc(word.x & (bit - 1)) : -1;
}

// The benchmark's pattern: each chosen block takes a slot of the buffer. `share` is out of 2^16.
extern "C" __global__ void insert(unsigned* keys, unsigned* cells, unsigned* count, long long key_count, unsigned share, unsigned round) {
    const long long key = thread_index();
    if (key >= key_count || hash(key, 0) >> 16 >= share) return;
    const long long slot = atomicAdd(count, 1);
    keys[slot] = key;
    for (int c = 0; c < BLOCK_CELLS; ++c) {
        const long long cell = key * BLOCK_CELLS + c;
        cells[slot * BLOCK_CELLS + c] = hash(cell, 1) >> 16 < share ? encode(noise(cell, 2 + round)) : UNSET;
    }
}

// A flush is mark, rank and merge: a counting sort of the keys, then a reduction into the sorted blocks.
extern "C" __global__ void mark(uint2* index, const unsigned* keys, long long count) {
    if (thread_index() < count) atomicOr(&index[keys[thread_index()] / 32].x, 1u << keys[thread_index()] % 32);
}

// One block: each thread counts a stretch of words, then numbers it from the sum of those before.
extern "C" __global__ void rank(uint2* index, long long words, unsigned* total) {
    __shared__ unsigned counts[1024];
    const long long stretch = (words + blockDim.x - 1) / blockDim.x;
    const long long first = min(threadIdx.x * stretch, words), end = min(first + stretch, words);
    unsigned count = 0, before = 0;
    for (long long w = first; w < end; ++w) count += __popc(index[w].x);
    counts[threadIdx.x] = count;
    __syncthreads();
    for (int t = 0; t < threadIdx.x; ++t) before += counts[t];
    if (threadIdx.x == blockDim.x - 1) *total = before + count;
    for (long long w = first; w < end; ++w) {
        index[w].y = before;
        before += __popc(index[w].x);
    }
}

extern "C" __global__ void merge(const uint2* index, unsigned* sorted_keys, unsigned* sorted_cells, const unsigned* keys,
                                 const unsigned* cells, long long count) {
    const long long slot = thread_index() / BLOCK_CELLS, c = thread_index() % BLOCK_CELLS;
    if (slot >= count) return;
    const long long block = position(index, keys[slot]);
    if (c == 0) sorted_keys[block] = keys[slot];
    atomicMax(&sorted_cells[block * BLOCK_CELLS + c], cells[thread_index()]);
}

// tally[n] counts the blocks with n cells set.
extern "C" __global__ void occupancy(const unsigned* cells, long long blocks, unsigned* tally) {
    if (thread_index() >= blocks) return;
    int set = 0;
    for (int c = 0; c < BLOCK_CELLS; ++c) set += cells[thread_index() * BLOCK_CELLS + c] != UNSET;
    atomicAdd(&tally[set], 1);
}

// Each thread reads one cell by its coordinates, and stores it so that the read cannot be dropped.
extern "C" __global__ void read_sparse(float* out, const uint2* index, const unsigned* cells, unsigned size, float background) {
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= size || y >= size) return;
    const long long block = position(index, y / EDGE * (size / EDGE) + x / EDGE);
    const unsigned code = block < 0 ? UNSET : cells[block * BLOCK_CELLS + y % EDGE * EDGE + x % EDGE];
    out[(long long)y * size + x] = code == UNSET ? background : decode(code);
}

extern "C" __global__ void read_dense(float* out, const float* dense, unsigned size) {
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < size && y < size) out[(long long)y * size + x] = dense[(long long)y * size + x];
}

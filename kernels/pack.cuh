// N values moved by one instruction, or by as few as the hardware allows.
template <typename T, int N>
struct alignas(N * sizeof(T) < 16 ? N * sizeof(T) : 16) Pack {
    T at[N];
};

template <int N, typename T>
__device__ inline Pack<T, N> load_pack(const T* from) {
    return *reinterpret_cast<const Pack<T, N>*>(from);
}

// The medium numbers of N neighbouring cells, ID_BYTES each. They stay packed, to spare registers.
template <int N>
struct Ids {
    static constexpr int WORDS = (N * ID_BYTES + 3) / 4;
    Pack<unsigned, WORDS> words;

    __device__ static Ids load(const unsigned char* all, long long cell) {
        const unsigned char* from = all + cell * ID_BYTES;
        if constexpr (N * ID_BYTES == 2) return {{{*reinterpret_cast<const unsigned short*>(from)}}};
        else return {load_pack<WORDS>(reinterpret_cast<const unsigned*>(from))};
    }

    __device__ unsigned operator[](int c) const {
        return words.at[c * ID_BYTES / 4] >> (c * ID_BYTES % 4 * 8) & (0xffffffffu >> (32 - 8 * ID_BYTES));
    }
};

constexpr unsigned WARP = 0xffffffffu;

// Starts a value on its way to the L2 cache. A deep pipeline leaves too few warps to hide the wait for
// device memory, and no registers to load further ahead.
__device__ inline void prefetch(const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

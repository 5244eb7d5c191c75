// Where things lie in device memory. src/engine/layout.rs describes the state, and
// src/engine/cuda/arguments.rs mirrors these structs.

enum Action { RECORD, ADD, SET };

// A source or a receiver on one cell. A shot's taps are sorted by row, then column.
struct Tap {
    real scale;
    int column;
    int action, field;
    int channel;  // a source's waveform, or a receiver's slot in a sample
    int first_step, end_step;
};

// The absorber has memory for indices below `low` and from `high` on.
struct Slabs {
    int low, high;

    __device__ bool holds(int index) const { return index < low || index >= high; }
    // How many indices before this one have memory.
    __device__ int before(int index) const { return min(index, low) + max(index - high, 0); }
};

struct Grid {
    const unsigned char* ids;  // [row][column], ID_BYTES each, into `media`; medium 0 holds E at zero
    const Medium* media;
    const Stretch *stretch_u, *stretch_v;  // [index][phase]
    const Tap* taps;
    const int* row_taps;  // [shot][row]: the first tap of each row, then the end of the last
    const real* waves;  // [channel][step]
    real* traces;  // [shot][step][channel][field]
    long long shot_len;
    int pitch, rows, row_len, memory_u_len;
    Slabs slabs_u, slabs_v;
    int samples, channels;
    Constants constants;

    __device__ bool holds(int i, int j) const { return unsigned(i) < unsigned(pitch) && unsigned(j) < unsigned(rows); }

    // A row is its three fields, its poles, the u absorber's memory and, in a slab, the v absorber's.
    __device__ long long row_start(int j) const { return (long long)j * row_len + 2LL * slabs_v.before(j) * pitch; }
    __device__ int memory_u(int phase, int i) const {
        return (3 + POLE_PLANES) * pitch + phase * memory_u_len + slabs_u.before(i);
    }
    __device__ int memory_v(int phase, int i) const { return row_len + phase * pitch + i; }
};

// Where the wave kernels find things in device memory. src/engine/layout.rs describes the state of
// a shot, and src/engine/cuda/arguments.rs has the same structs, field for field.

// What happens at an antenna's cell. A receiver records the fields, a soft source adds to one, and
// a hard source sets one.
enum Action { RECORD, ADD, SET };

// A source or a receiver on one cell. A shot's antennas are sorted by row, and then by column.
struct AntennaCell {
    real scale;
    int column, row;
    int action, field;
    int channel;  // A source's waveform, or a receiver's channel.
    // A source acts from the first, and stops before the second. Its other samples are zero.
    int first_step, end_step;
};

// Where the PML lies along one axis: at the indices below `low`, and from `high` on. Only there
// does the state hold memory values for it.
struct PmlExtent {
    int low, high;

    __device__ bool holds(int index) const { return index < low || index >= high; }

    // How many of the indices before this one lie in the PML.
    __device__ int before(int index) const { return min(index, low) + max(index - high, 0); }
};

// The addresses and sizes of everything that a wave kernel reads, apart from the state itself.
struct Grid {
    // Each cell's index into the table of media, as [model][row][column], in ID_BYTES bytes.
    // Medium 0 lies off the grid, and holds every field at zero.
    const unsigned char* ids;
    // The table of media, as [model][medium][plane]. With DENSE there are no indices, and this is
    // [model][row][plane][column], without the planes of H unless a material is magnetic.
    const Update* updates;
    // The PML's coefficients along each axis, as [model][index][phase].
    const Stretch *stretch_u, *stretch_v;
    // The model of each shot.
    const int* shot_models;
    const AntennaCell* antennas;
    // The index of each row's first antenna, as [shot][row]. One more entry ends the last row.
    const int* row_antennas;
    // The sources' waveforms, as [channel][step].
    const real* waves;
    // What the receivers record, as [shot][step][channel][field].
    real* traces;
    // The number of values in one shot's state.
    long long shot_len;
    // The number of `updates` that each model has.
    long long updates_len;
    // The columns, the same with the padding at the end of each row, and the rows.
    int columns, pitch, rows;
    // The number of values in a row that lies in neither the bottom nor the top PML.
    int row_len;
    // The number of values of left and right PML memory that a row has for one half-step.
    int memory_u_len;
    PmlExtent pml_u, pml_v;
    int samples, channels;
    Constants constants;

    // The same grid, with the tables of this shot's model at the front.
    __device__ Grid for_shot(int shot) const {
        Grid own = *this;
        if (MANY_MODELS) {
            const long long model = shot_models[shot];
            own.ids += model * rows * pitch * ID_BYTES;
            own.updates += model * updates_len;
            own.stretch_u += model * 2 * pitch;
            own.stretch_v += model * 2 * rows;
        }
        return own;
    }

    // The index of the first antenna in row j of a shot, or else of the next one after that row.
    __device__ int first_antenna(int shot, int j) const {
        return row_antennas[(long long)shot * rows + j];
    }

    // Where a channel's three fields are recorded in one step.
    __device__ real* trace_sample(int shot, int step, int channel) const {
        return traces + (((long long)shot * samples + step) * channels + channel) * 3;
    }

    // The values in a frame, which is a copy of one shot's E as [E field][row][column].
    __device__ long long frame_len() const { return (long long)E_FIELDS * rows * pitch; }

    // Whether a cell is on the grid. As an unsigned number a negative index is huge, so one
    // comparison tests both ends of an axis.
    __device__ bool holds(int i, int j) const {
        return unsigned(i) < unsigned(pitch) && unsigned(j) < unsigned(rows);
    }

    // The index of a row's first value. A row holds its three fields, its pole planes and the
    // memory of the left and right PML. In the bottom or top PML, that PML's memory follows.
    __device__ long long row_start(int j) const {
        return (long long)j * row_len + 2LL * pml_v.before(j) * pitch;
    }

    // The same for a row that lies between the bottom and the top PML, which is quicker to find.
    __device__ long long inner_row_start(int j) const {
        return (long long)j * row_len + 2LL * pml_v.low * pitch;
    }

    // Where a row keeps the memory of the left or right PML for column i.
    __device__ int memory_u(int phase, int i) const {
        return (3 + POLE_PLANES) * pitch + phase * memory_u_len + pml_u.before(i);
    }

    // Where a row keeps the memory of the bottom or top PML for column i.
    __device__ int memory_v(int phase, int i) const { return row_len + phase * pitch + i; }
};

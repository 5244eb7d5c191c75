// All FDTD arithmetic, for one cell. src/engine/cpu/cell.rs is its twin: the same names, the same
// order of operations. Contraction is off, so each FMA is spelt out and every kernel gives the same bits.
//
// The grid spans the axes u and v; w is the invariant one. A cell holds the field along each:
//
//         W   U   V     H half-step (forward differences)   E half-step (backward differences)
//   TM    Ew  Hu  Hv    U and V                             W
//   TE    Hw  Eu  Ev    W                                   U and V
//
// Compile-time switches: REAL, TE, MAGNETIC, POLES, POLE_PARTS (1 real, 2 complex), ID_BYTES.

typedef REAL real;

enum Field { W, U, V };
enum Phase { H_PHASE, E_PHASE };

constexpr int E_FIELDS = TE ? 2 : 1;
constexpr int FIRST_E = TE ? U : W;
constexpr int POLE_PLANES = E_FIELDS * POLES * POLE_PARTS;

__device__ constexpr bool advances(Phase phase, int field) { return (field == W) == ((phase == E_PHASE) != TE); }
// The fields whose differences along u and along v drive a half-step.
__device__ constexpr int along_u(Phase phase) { return advances(phase, W) ? V : W; }
__device__ constexpr int along_v(Phase phase) { return advances(phase, W) ? U : W; }

struct Cell {
    real field[3];
    real pole[POLE_PLANES + 1];  // one spare, as C++ has no empty arrays
    real memory_u[2], memory_v[2];  // the absorber's memory of each difference, by phase
};

// x <- keep * x + gain * drive
struct alignas(2 * sizeof(real)) Update {
    real keep, gain;
};

// One update for each field, then one for each pole plane. A complex pole has its real parts first.
struct Medium {
    Update update[3 + POLE_PLANES];
};

struct alignas(4 * sizeof(real)) Stretch {
    real scale, keep, gain;
};

// What holds for the whole grid.
struct Constants {
    real aspect;  // dv / du
    real free_space_gain[3];  // by field; serves H where no material is magnetic
};

// Recursive-integration PML: d' = RA d + M, then M <- RE M - RB RF d.
__device__ inline real stretch(real difference, real& memory, Stretch by) {
    const real stretched = fma(by.scale, difference, memory);
    memory = fma(by.keep, memory, by.gain * difference);
    return stretched;
}

// What moves a field, up to the factor and sign in its gain: for W the curl dV/du - dU/dv.
__device__ inline real drive(int field, real du, real dv, real aspect) {
    return field == W ? fma(aspect, du, -dv) : field == U ? dv : du;
}

__device__ inline real apply(Update update, real value, real drive) {
    return fma(update.gain, drive, update.keep * value);
}

// mu dH/dt + sigma* H = -curl E   ->   H <- Da H + Db K
__device__ inline void update_h(Cell& cell, real du, real dv, const Medium& medium, const Constants& constants) {
#pragma unroll
    for (int f = 0; f < 3; ++f) {
        if (!advances(H_PHASE, f)) continue;
        const real k = drive(f, du, dv, constants.aspect);
        cell.field[f] = MAGNETIC ? apply(medium.update[f], cell.field[f], k)
                                 : fma(constants.free_space_gain[f], k, cell.field[f]);
    }
}

// eps dE/dt + sigma E + dP/dt = curl H   ->   E <- Ca E + Cb K - sum Re Q, with Q = Cb eps0 exp(q dt / 2) P
__device__ inline void update_e(Cell& cell, real du, real dv, const Medium& medium, const Constants& constants) {
#pragma unroll
    for (int e = 0; e < E_FIELDS; ++e) {
        const int f = FIRST_E + e;
        cell.field[f] = apply(medium.update[f], cell.field[f], drive(f, du, dv, constants.aspect));
#pragma unroll
        for (int p = 0; p < POLES; ++p) cell.field[f] -= cell.pole[(e * POLES + p) * POLE_PARTS];
    }
}

// Q <- exp(q dt) Q + gain (E before the half-step - E after it and its sources)
__device__ inline void update_poles(Cell& cell, const Cell& before, const Medium& medium) {
#pragma unroll
    for (int e = 0; e < E_FIELDS; ++e) {
        const real fall = before.field[FIRST_E + e] - cell.field[FIRST_E + e];
#pragma unroll
        for (int p = 0; p < POLES; ++p) {
            const int re = (e * POLES + p) * POLE_PARTS, im = re + POLE_PARTS - 1;
            const Update a = medium.update[3 + re], b = medium.update[3 + im];
            cell.pole[re] = apply(a, before.pole[re], fall);
            if (POLE_PARTS == 2) {
                cell.pole[re] = fma(-b.keep, before.pole[im], cell.pole[re]);
                cell.pole[im] = fma(a.keep, before.pole[im], apply(b, before.pole[re], fall));
            }
        }
    }
}

// A soft source adds to a field; a hard one replaces it.
__device__ inline real excite(real value, real scale, real sample, bool hard) {
    return hard ? scale * sample : fma(scale, sample, value);
}

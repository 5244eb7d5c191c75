// How `resident` keeps and correlates frames without leaving its pass. src/engine/gradient.rs
// explains frames. The other kernels stop for each one, but `resident` would then have to store and
// load its whole state.
//
// src/engine/cuda/plan.rs defines the macro FRAMES. Without it, none of this is compiled in.

// The frames that a pass meets.
struct Frames {
    // The slot of the first of them. It has a frame for each shot.
    real* first_slot;
    // The adjoint wave's sums, as [shot][sum][index]. It is null for the forward wave.
    real* sums;
    // The values from one slot to the next. It is negative for the adjoint wave.
    long long slot_stride;
    // They are met at this step and at every `interval` steps after it, until `end_step`.
    int first_step, interval, end_step;
};

enum Sum { BEFORE_STEP, AFTER_STEP };

// Before a step, the forward wave writes its patch's E to that step's frame. Both before and after
// it, the adjoint wave adds the product of its E and the frame to a sum.
template <Sum SUM, int FEATURES>
__device__ inline void meet_frame(const PatchCells<FEATURES>& cells, const Frames& frames,
                                  const Grid& grid, const Patch& patch, int shot, int step) {
    constexpr int N = PatchCells<FEATURES>::N;
    const bool is_forward = frames.sums == nullptr;
    if (patch.duty == RECEIVE || (is_forward && SUM == AFTER_STEP)) return;
    // The empty statement hides that these never change. Otherwise the compiler would work out every
    // address before the loop over the steps, and keep them all in registers.
    int i = patch.i, j = patch.j;
    asm volatile("" : "+r"(i), "+r"(j), "+r"(shot));
    const int number = (step - frames.first_step) / frames.interval;
    real* frame = frames.first_slot + number * frames.slot_stride + shot * grid.frame_len();
    real* sums = frames.sums + (2 * shot + SUM) * grid.frame_len();
#pragma unroll
    for (int r = 0; r < PatchCells<FEATURES>::ROWS; ++r) {
        if (!grid.holds(i, j + r)) continue;
#pragma unroll
        for (int e = 0; e < E_FIELDS; ++e) {
            // A shot that fits in the registers has far fewer cells than an int can count.
            const int index = (e * grid.rows + j + r) * grid.pitch + i;
            const Pack<real, N> own = field_of(cells.run[r], FIRST_E + e);
            if (is_forward) {
                store_pack(frame + index, own);
                continue;
            }
            const Pack<real, N> forward = load_pack<N>(frame + index);
            Pack<real, N> sum = load_pack<N>(sums + index);
#pragma unroll
            for (int c = 0; c < N; ++c) sum.at[c] += own.at[c] * forward.at[c];
            store_pack(sums + index, sum);
        }
    }
}

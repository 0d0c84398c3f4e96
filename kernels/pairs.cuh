// Reductions in a tree of adjacent pairs, which keeps the order of the values. Each pass folds aligned subtrees,
// and leaves their totals for the next. src/cuda/tuning.rs chooses the passes.
//
// A *row* is 32 consecutive subtotals, one in each lane. At level 0 each is of PL_CONSECUTIVE values. Two rows
// merge into one of the next level: half the lanes join the pairs of the first, and half those of the second. So
// loads run along memory, and no lane is idle. At level k, subtotal j lies in lane j rotated left by k bits.

namespace pl {

constexpr uint32_t MOST_LEVELS = 9;
constexpr uint32_t LANE_BITS = 5;

__device__ constexpr uint32_t log2(uint32_t x) { return x > 1 ? 1 + log2(x / 2) : 0; }

struct Sizes {
    const Total* from;  // the last pass's totals, or null to run the kernel
    Total* to;
    uint64_t outputs, count, strips, chunks;  // `count` values for each output; a strip is the outputs of a warp
    uint64_t log_width, log_rows, log_warps;
};
struct Kept : Offsets<PL_KEPT> {};
struct Reduced : Offsets<PL_REDUCED> {};
struct Pass : Sizes, Kept, Reduced {
    Value<Total> identity;
};

// Word by word, so that both stay in registers.
__device__ __forceinline__ Total either(bool first, const Total& a, const Total& b) {
    Words<Total> chosen(a), other(b);
#pragma unroll
    for (int i = 0; i < Words<Total>::COUNT; ++i) chosen.word[i] = first ? chosen.word[i] : other.word[i];
    return chosen.value();
}

// One lane's view of the values that its warp folds, which count from `first`. Only `count` of them exist.
struct Part {
    const Kernel& kernel;
    const Pass& pass;
    Item output, base, first;
    uint32_t count, place;

    template <bool LATER> __device__ __forceinline__ Total value(uint32_t at) const {
        if constexpr (LATER) return pass.from[(uint64_t)output * pass.count + first + at];
        const Item item = base + (Item)pass.Reduced::offset(first + at);
        return Operator::lift(evaluate(kernel, item), item);
    }

    // The tree of N values from `at` on. The first exists, and if WHOLE then all do.
    template <bool LATER, bool WHOLE, uint32_t N> __device__ __forceinline__ Total leaf(uint32_t at) const {
        if constexpr (N == 1) {
            return value<LATER>(at);
        } else {
            const Total left = leaf<LATER, WHOLE, N / 2>(at);
            if (!WHOLE && at + N / 2 >= count) return left;
            return Operator::join(kernel, left, leaf<LATER, WHOLE, N / 2>(at + N / 2));
        }
    }

    // Which subtotal of a row of that level this lane has.
    __device__ __forceinline__ uint32_t subtotal(uint32_t level) const {
        return (place | place << LANE_BITS) >> (level % LANE_BITS) & (WARP - 1);
    }

    // Merges two rows of that level, of which the first starts with the value `at`. The whole warp calls this.
    template <bool WHOLE> __device__ __forceinline__ Total merge(uint32_t level, uint32_t at, const Total& a, const Total& b) const {
        const uint32_t bit = 1 << (level % LANE_BITS), span = PL_CONSECUTIVE << level;
        const bool has_second = place & bit;
        const Total other = from_lane(either(has_second, a, b), place ^ bit), left = either(has_second, other, a);
        if (!WHOLE && at + (2 * subtotal(level + 1) + 1) * span >= count) return left;
        return Operator::join(kernel, left, either(has_second, b, other));
    }

    // The row that stands for PL_ROWS whole rows from the value `at` on.
    template <bool LATER> __device__ __forceinline__ Total batch(uint32_t at) const {
        // All the loads start before the first is needed.
        Total rows[PL_ROWS];
#pragma unroll
        for (uint32_t row = 0; row < PL_ROWS; ++row) rows[row] = leaf<LATER, true, PL_CONSECUTIVE>(at + (row * WARP + place) * PL_CONSECUTIVE);
#pragma unroll
        for (uint32_t level = 0; level < log2(PL_ROWS); ++level)
#pragma unroll
            for (uint32_t row = 0; row < PL_ROWS; row += 2 << level) rows[row] = merge<true>(level, 0, rows[row], rows[row + (1 << level)]);
        return rows[0];
    }

    // The row that stands for all those of the warp. With several, all its lanes have the same `count`.
    __device__ __forceinline__ Total rows() const {
        constexpr uint32_t ROW = WARP * PL_CONSECUTIVE;
        // A binary counter: `waiting[level]` is a row of that level while that bit of `done` is set.
        Total waiting[MOST_LEVELS], total = {};
#pragma unroll 1
        for (uint32_t done = 0;;) {
            const uint32_t at = done * ROW, own = at + place * PL_CONSECUTIVE;
            uint32_t level = 0;
            if (PL_ROWS > 1 && at + PL_ROWS * ROW <= count) {
                total = pass.from ? batch<true>(at) : batch<false>(at);
                level = log2(PL_ROWS);
            } else if (own < count) {
                total = pass.from ? leaf<true, false, PL_CONSECUTIVE>(own) : leaf<false, false, PL_CONSECUTIVE>(own);
            } else if (at >= count) {
                // The rows from here on are empty, and merge only to take the others up to the last level.
                level = done ? __ffs(done) - 1 : (uint32_t)pass.log_rows;
            }
            const uint32_t next = done + (1 << level);
#pragma unroll 1
            for (; done >> level & 1; ++level) total = merge<false>(level, (done >> (level + 1) << (level + 1)) * ROW, waiting[level], total);
            if (level == pass.log_rows) return total;
            waiting[level] = total;
            done = next;
        }
    }
};

}  // namespace pl

extern "C" __global__ void __launch_bounds__(pl::BLOCK) pl_main(const __grid_constant__ pl::Kernel kernel, const __grid_constant__ pl::Pass pass) {
    using namespace pl;
    const uint32_t log_width = (uint32_t)pass.log_width, log_rows = (uint32_t)pass.log_rows, warps = 1 << pass.log_warps;
    const uint32_t lane = threadIdx.x % WARP, place = lane & ((1 << log_width) - 1), member = threadIdx.x / WARP & (warps - 1);
    const Item task = (Item)(((uint64_t)blockIdx.x * (BLOCK / WARP) + threadIdx.x / WARP) >> pass.log_warps);
    const Item strips = max((Item)pass.strips, (Item)1), chunk = task / strips, strip = task - chunk * strips;
    const uint64_t output = ((uint64_t)strip * WARP + lane) >> log_width;

    // The values of one warp, and those of its output from its first on.
    const uint32_t span = PL_CONSECUTIVE << (log_width + log_rows);
    const uint64_t first = ((uint64_t)chunk * warps + member) * span;
    const bool is_live = output < pass.outputs && chunk < pass.chunks;
    const uint64_t reach = is_live && first < pass.count ? pass.count - first : 0;
    const Part part{kernel, pass, (Item)output, (Item)pass.Kept::offset((Item)output), (Item)first, (uint32_t)min(reach, (uint64_t)span), place};

    Total total = part.rows();
    const uint32_t subtotal = part.subtotal(log_rows);
#pragma unroll 1
    for (uint32_t level = 0; level < log_width; ++level) {
        const Total other = from_lane(total, lane ^ 1 << ((log_rows + level) % LANE_BITS));
        const bool has_right = (subtotal + (1 << level)) * (PL_CONSECUTIVE << log_rows) < part.count;
        if (subtotal % (2 << level) == 0 && has_right) total = Operator::join(kernel, total, other);
    }
#pragma unroll 1
    for (uint32_t step = 1; step < warps; step *= 2) {
        const Total other = from_warp(total, step);
        if (place == 0 && member % (2 * step) == 0 && (uint64_t)step * span < reach) total = Operator::join(kernel, total, other);
    }
    if (!is_live || member != 0 || place != 0) return;
    if (pass.chunks > 1) pass.to[output * pass.chunks + chunk] = total;
    else *kernel.results.at((Item)output) = reach ? total : pass.identity.value;
}

// Reductions, in the order that src/operator/routines.rs describes. Each pass folds aligned subtrees, and
// leaves their totals for the next. src/cuda/tuning.rs chooses the passes.
//
// A thread has one *column*: one of the lanes of one output. A warp's 32 columns are a *strip*.

namespace pl {

constexpr int RUN = 16;
constexpr int LATER_LEAF = 8;

struct Sizes {
    const Total* from;  // the last pass's totals, or null to run the kernel
    Total* to;
    uint64_t outputs, count, log_width, strips, rows;  // `count` values for each output; `rows` in `from`
    uint64_t log_leaf, leaves, warps, chunks;
};
struct Kept : Offsets<PL_KEPT> {};
struct Reduced : Offsets<PL_REDUCED> {};
struct Pass : Sizes, Kept, Reduced {
    Value<Total> identity;
};

// Up to 16 values of a column in order, from the one at `first`.
__device__ __forceinline__ Total run(const Kernel& kernel, const Pass& pass, Item base, Item first) {
    const auto value = [&](Item row) {
        const Item item = base + (Item)pass.Reduced::offset(first + (row << pass.log_width));
        return Operator::lift(evaluate(kernel, item), item);
    };
    const Item rows = (((Item)pass.count - 1 - first) >> pass.log_width) + 1;
    Total total;
    if (UNROLL > 1 && rows >= RUN) {
        // All the loads start before the first is needed.
        Total values[RUN];
#pragma unroll
        for (int row = 0; row < RUN; ++row) values[row] = value(row);
        total = values[0];
#pragma unroll
        for (int row = 1; row < RUN; ++row) total = Operator::join(kernel, total, values[row]);
    } else {
#pragma unroll 1
        for (Item row = 0; row < min(rows, (Item)RUN); ++row) {
            const Total next = value(row);
            total = row ? Operator::join(kernel, total, next) : next;
        }
    }
    return total;
}

// The tree of up to 8 totals of the last pass, of which there are `count` from `first` on.
__device__ __forceinline__ Total subtree(const Kernel& kernel, const Total* first, uint64_t count) {
    Total totals[LATER_LEAF];
#pragma unroll UNROLL
    for (int i = 0; i < LATER_LEAF; ++i) totals[i] = first[min((uint64_t)i, count - 1) * WARP];
#pragma unroll UNROLL
    for (int level = 0; level < 3; ++level)
#pragma unroll UNROLL
        for (int i = 0; i < LATER_LEAF; i += 2 << level)
            if (i + (1 << level) < count) totals[i] = Operator::join(kernel, totals[i], totals[i + (1 << level)]);
    return totals[0];
}

}  // namespace pl

extern "C" __global__ void __launch_bounds__(pl::BLOCK) pl_main(const __grid_constant__ pl::Kernel kernel, const __grid_constant__ pl::Pass pass) {
    using namespace pl;
    const uint32_t warps = (uint32_t)pass.warps, leaves = (uint32_t)pass.leaves, lane = threadIdx.x % WARP;
    const uint32_t member = threadIdx.x / WARP & (warps - 1);
    const Item task = (Item)(((uint64_t)blockIdx.x * (BLOCK / WARP) + threadIdx.x / WARP) >> (__ffs(warps) - 1));
    const Item strips = max((Item)pass.strips, (Item)1), chunk = task / strips, strip = task - chunk * strips;
    const uint64_t column = (uint64_t)strip * WARP + lane, output = column >> pass.log_width;
    const uint32_t width = 1u << pass.log_width, place = lane & (width - 1);

    // The number of values from this column's first on, and so which leaves it has.
    const bool is_live = output < pass.outputs && chunk < pass.chunks;
    const uint64_t reach = is_live && place < pass.count ? pass.count - place : 0;
    const auto exists = [&](uint64_t leaf) { return leaf << pass.log_leaf < reach; };
    const uint64_t first_leaf = ((uint64_t)chunk * warps + member) * leaves;
    const Item base = (Item)pass.Kept::offset((Item)output);

    // A binary counter: `waiting[level]` holds 2^level leaves while that bit of `done` is set.
    Total waiting[5], total = {};
    uint32_t done = 0;
#pragma unroll 1
    for (; done < leaves && exists(first_leaf + done); ++done) {
        const uint64_t leaf = first_leaf + done;
        if (pass.from) {
            const uint64_t rows = ((reach - 1) >> (pass.log_leaf - 3)) + 1;
            total = subtree(kernel, pass.from + (strip * pass.rows + leaf * LATER_LEAF) * WARP + lane, rows - leaf * LATER_LEAF);
        } else {
            total = run(kernel, pass, base, (Item)(leaf << pass.log_leaf) + place);
        }
#pragma unroll UNROLL
        for (int level = 0; level < 5; ++level) {
            if (!(done >> level & 1)) {
                waiting[level] = total;
                break;
            }
            total = Operator::join(kernel, waiting[level], total);
        }
    }
    // `total` is the lowest level that is set.
#pragma unroll UNROLL
    for (int level = 1; level < 4; ++level)
        if ((done & (done - 1)) >> level & 1) total = Operator::join(kernel, waiting[level], total);

#pragma unroll 1
    for (uint32_t step = 1; step < warps; step *= 2) {
        const Total other = from_warp(total, step);
        if (member % (2 * step) == 0 && exists(first_leaf + step * leaves)) total = Operator::join(kernel, total, other);
    }
    if (member != 0) return;
    if (pass.chunks > 1) {
        if (done > 0) pass.to[((uint64_t)strip * pass.chunks + chunk) * WARP + lane] = total;
        return;
    }
#pragma unroll 1
    for (uint32_t step = width / 2; step > 0; step /= 2) {
        const Total other = from_lane(total, lane + step);
        if (place < step && step < reach) total = Operator::join(kernel, total, other);
    }
    if (is_live && place == 0) *kernel.results.at((Item)output) = reach ? total : pass.identity.value;
}

// Scans, in the order that src/operator/routines.rs describes: a thread has a run, a warp a group, and a
// block a tile.

namespace pl {

constexpr uint32_t RUN = 16;
constexpr uint32_t GROUP = WARP * RUN;
constexpr uint32_t GROUPS = BLOCK / WARP;
// Small values are computed and stored with a warp along memory, and change threads in shared memory.
constexpr bool EXCHANGES = sizeof(Out) <= 8;

struct Scan {
    Mailbox<Out>* mailboxes;
    uint64_t exclusive;
    Value<Out> identity;
};

// Gaps keep the threads of a warp in different banks, both along and across the runs.
__device__ constexpr uint32_t spread(uint32_t i) { return i + i / WARP; }

}  // namespace pl

extern "C" __global__ void __launch_bounds__(pl::BLOCK, pl::RESIDENT) pl_main(const __grid_constant__ pl::Kernel kernel, const __grid_constant__ pl::Scan scan) {
    using namespace pl;
    __shared__ Out exchanges[EXCHANGES ? GROUPS : 1][EXCHANGES ? spread(GROUP) : 1], totals[GROUPS];
    __shared__ Maybe<Out> carries[GROUPS];
    const uint32_t lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    const Item end = (Item)kernel.end, tile = (Item)blockIdx.x * (GROUPS * GROUP), group = tile + warp * GROUP;
    if (end == 0) return;
    // The items of this warp, and of this thread.
    const uint32_t items = group < end ? (uint32_t)min(end - group, (Item)GROUP) : 0;
    const uint32_t own = lane * RUN < items ? min(items - lane * RUN, RUN) : 0;
    Out* const exchange = exchanges[EXCHANGES ? warp : 0];

    Out values[RUN];
    if constexpr (EXCHANGES) {
        if (UNROLL > 1 && items == GROUP) {
#pragma unroll
            for (uint32_t k = 0; k < RUN; ++k) values[k] = evaluate(kernel, group + k * WARP + lane);
#pragma unroll
            for (uint32_t k = 0; k < RUN; ++k) exchange[spread(k * WARP) + lane] = values[k];
        } else {
#pragma unroll 1
            for (uint32_t i = lane; i < GROUP; i += WARP) exchange[spread(i)] = i < items ? evaluate(kernel, group + i) : Out{};
        }
        __syncwarp();
#pragma unroll
        for (uint32_t k = 0; k < RUN; ++k) values[k] = exchange[spread(lane * RUN) + k];
    } else {
#pragma unroll 1
        for (uint32_t k = 0; k < RUN; ++k) values[k] = k < own ? evaluate(kernel, group + lane * RUN + k) : Out{};
    }
#pragma unroll UNROLL
    for (uint32_t k = 1; k < RUN; ++k) values[k] = k < own ? Operator::join(kernel, values[k - 1], values[k]) : values[k - 1];

    const Maybe<Out> runs = fold_lanes<Operator>(kernel, values[RUN - 1], own ? lane : 0);
    if (own > 0 && lane == (items - 1) / RUN) totals[warp] = after<Operator>(kernel, runs, values[RUN - 1]);
    __syncthreads();
    if (warp == 0) {
        const uint32_t groups = (uint32_t)min((end - tile - 1) / GROUP + 1, (Item)GROUPS);
        Maybe<Out> total = {totals[0], true}, earlier = {};
#pragma unroll 1
        for (uint32_t next = 1; next < groups; ++next) {
            if (lane == next) earlier = total;
            total.value = Operator::join(kernel, total.value, totals[next]);
        }
        const Maybe<Out> carry = look_back<Operator>(kernel, scan.mailboxes, total.value);
        if (lane < groups) carries[lane] = after<Operator>(kernel, carry, earlier);
    }
    __syncthreads();

    if (own > 0) {
        const Maybe<Out> before = after<Operator>(kernel, carries[warp], runs);
        const uint32_t shift = (uint32_t)scan.exclusive;
#pragma unroll UNROLL
        for (uint32_t k = 0; k < RUN; ++k)
            if (k + shift < own) values[k] = after<Operator>(kernel, before, values[k]);
        if (shift) {
#pragma unroll UNROLL
            for (uint32_t k = RUN - 1; k > 0; --k) values[k] = values[k - 1];
            values[0] = before.exists ? before.value : scan.identity.value;
        }
    }
    if constexpr (EXCHANGES) {
#pragma unroll
        for (uint32_t k = 0; k < RUN; ++k) exchange[spread(lane * RUN) + k] = values[k];
        __syncwarp();
#pragma unroll
        for (uint32_t k = 0; k < RUN; ++k)
            if (k * WARP + lane < items) *kernel.results.at(group + k * WARP + lane) = exchange[spread(k * WARP) + lane];
    } else {
#pragma unroll 1
        for (uint32_t k = 0; k < own; ++k) *kernel.results.at(group + lane * RUN + k) = values[k];
    }
}

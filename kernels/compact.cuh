// Compaction. A warp takes PL_ITEMS rows of 32 items, and finds each kept value's place by votes.

namespace pl {

struct Compact {
    Mailbox<uint32_t>* mailboxes;
    uint64_t* count;
};

}  // namespace pl

extern "C" __global__ void __launch_bounds__(pl::BLOCK, pl::RESIDENT) pl_main(const __grid_constant__ pl::Kernel kernel, const __grid_constant__ pl::Compact compact) {
    using namespace pl;
    __shared__ uint32_t counts[BLOCK / WARP], starts[BLOCK / WARP];
    const uint32_t lane = threadIdx.x % WARP, warp = threadIdx.x / WARP;
    const Item end = (Item)kernel.end, first = (Item)kernel.first + ((Item)blockIdx.x * BLOCK + warp * WARP) * PL_ITEMS + lane;

    Out values[PL_ITEMS];
    uint32_t kept = 0;
    const auto run = [&](int k) {
        uint8_t keep = 0;
        values[k] = Out{};
        kernel.run(first + k * WARP, &values[k], &keep);
        kept |= (uint32_t)keep << k;
    };
    if (!PL_IS_LONG && first + (PL_ITEMS - 1) * WARP < end) {
#pragma unroll
        for (int k = 0; k < PL_ITEMS; ++k) run(k);
    } else {
#pragma unroll PL_IS_LONG ? 1 : PL_ITEMS
        for (int k = 0; k < PL_ITEMS; ++k)
            if (first + k * WARP < end) run(k);
    }

    uint32_t count = __popc(kept);
#pragma unroll
    for (uint32_t step = WARP / 2; step > 0; step /= 2) count += __shfl_xor_sync(ALL_LANES, count, step);
    if (lane == 0) counts[warp] = count;
    __syncthreads();
    if (warp == 0) {
        uint32_t total = 0, earlier = 0;
#pragma unroll
        for (uint32_t next = 0; next < BLOCK / WARP; ++next) {
            if (lane == next) earlier = total;
            total += counts[next];
        }
        const Maybe<uint32_t> carry = look_back<Sum>(kernel, compact.mailboxes, total);
        const uint32_t before = carry.exists ? carry.value : 0;
        if (lane < BLOCK / WARP) starts[lane] = before + earlier;
        if (lane == 0 && blockIdx.x == gridDim.x - 1) *compact.count = before + total;
    }
    __syncthreads();

    uint32_t place = starts[warp];
#pragma unroll
    for (int k = 0; k < PL_ITEMS; ++k) {
        const uint32_t votes = __ballot_sync(ALL_LANES, kept >> k & 1);
        if (kept >> k & 1) *kernel.results.at(place + __popc(votes & ((1u << lane) - 1))) = values[k];
        place += __popc(votes);
    }
}

// parallel_for with a body in which many items touch no element, so the elements are left where they lie.
// A warp takes 32 consecutive items at a time, since neighbours tend to branch alike, for several rounds.
// Those share what the body works out from its uniform values and from all coordinates but the last.

#define PL_IN_PLACE(name) kernel.name.at(i),

extern "C" __global__ void __launch_bounds__(pl::BLOCK) pl_main(const __grid_constant__ pl::Kernel kernel, pl::Array<uint64_t, 2> rounds) {
    using namespace pl;
    const uint32_t lane = threadIdx.x % WARP, count = (uint32_t)rounds.item[0];
    const Item first = (Item)kernel.first + ((Item)blockIdx.x * blockDim.x + threadIdx.x - lane) * count;
    const Item past = min(first + count * WARP, (Item)kernel.end);
    for (Item i = first + lane; i < past;) {
        auto at = kernel.position(i);
        Item& last = at.item[sizeof at / sizeof i - 1];
        const Item row_end = min(past, i + (kernel.row() - last));
#pragma unroll 1
        do {
            uint8_t keep;
            // To go on after a fault would cost every round a test.
            if (const uint32_t site = kernel.attempt(i, at, PL_OWN(PL_IN_PLACE) nullptr, &keep)) return kernel.faults.report(0, site - 1, i);
            i += WARP, last += WARP;
        } while (i < row_end);
    }
}

// parallel_for and transform: one item for each thread.

extern "C" __global__ void __launch_bounds__(pl::BLOCK) pl_main(const __grid_constant__ pl::Kernel kernel) {
    kernel.faults.inherit();
    uint64_t step = (uint64_t)gridDim.x * pl::BLOCK;
    for (uint64_t i = (uint64_t)blockIdx.x * pl::BLOCK + threadIdx.x; i < kernel.count; i += step) {
        uint8_t keep;
        kernel.run((pl::Item)i, kernel.target((pl::Item)i), &keep);
    }
}

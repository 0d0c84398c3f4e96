// parallel_for and transform. Each thread takes PL_WIDTH consecutive items, and moves their elements
// in one load or store for each operand.

namespace pl {

template <typename T> struct alignas(PL_WIDTH > 1 ? PL_WIDTH * sizeof(T) : alignof(T)) Vector { T item[PL_WIDTH]; };

template <typename Operand> __device__ __forceinline__ auto load(const Operand& operand, Item i) {
    Vector<typename Operand::Element> vector;
    if constexpr (Operand::ACCESS == Access::Repeat) {
        const auto element = *operand.at(i);
#pragma unroll
        for (int k = 0; k < PL_WIDTH; ++k) vector.item[k] = element;
    } else {
        vector = *(const decltype(vector)*)operand.at(i);
    }
    return vector;
}

template <typename Operand, typename T> __device__ __forceinline__ void store(const Operand& operand, Item i, const Vector<T>& vector) {
    if constexpr (Operand::WRITTEN) *(Vector<T>*)operand.at(i) = vector;
}

}  // namespace pl

#define PL_LOAD(name) auto name = pl::load(kernel.name, i);
#define PL_PASS(name) &name.item[k],
#define PL_STORE(name) pl::store(kernel.name, i, name);
#define PL_TARGET(name) out = kernel.name.at(i);

extern "C" __global__ void __launch_bounds__(pl::BLOCK) pl_main(const __grid_constant__ pl::Kernel kernel, pl::Array<uint64_t, 2>) {
    pl::Item i = (pl::Item)kernel.first + ((pl::Item)blockIdx.x * blockDim.x + threadIdx.x) * PL_WIDTH;
    const pl::Item end = (pl::Item)kernel.end;
    uint8_t keep;
#if PL_WIDTH > 1
    if (i + PL_WIDTH <= end) {
        auto at = kernel.position(i);
        pl::Item& last = at.item[sizeof at / sizeof i - 1];
        PL_OWN(PL_LOAD)
        // An item that faults stores nothing, and its element must be valid even so.
        pl::Vector<pl::Out> results = {};
#pragma unroll
        for (int k = 0; k < PL_WIDTH; ++k, ++last) kernel.body(i + k, at, PL_OWN(PL_PASS) &results.item[k], &keep);
        PL_OWN(PL_STORE)
        PL_RESULTS(PL_STORE)
        return;
    }
#pragma unroll 1
    for (; i < end; ++i)
#else
    if (i < end)
#endif
    {
        pl::Out* out = nullptr;
        PL_RESULTS(PL_TARGET)
        kernel.run(i, out, &keep);
    }
}

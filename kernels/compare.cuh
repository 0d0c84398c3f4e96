// Comparisons that the optimiser cannot make part of a minimum or a maximum. It does that to a choice beside a
// constant zero, and may then give the zero of the other sign.

namespace pl {

template <typename T> __device__ __forceinline__ bool less(T a, T b) { return a < b; }

#define PL_COMPARE(NAME, T, INSTRUCTION, REGISTER)                                 \
    __device__ __forceinline__ bool NAME(T a, T b) {                               \
        uint32_t holds;                                                            \
        asm("{ .reg .pred p; " INSTRUCTION " p, %1, %2; selp.u32 %0, 1, 0, p; }"   \
            : "=r"(holds)                                                          \
            : REGISTER(a), REGISTER(b));                                           \
        return holds;                                                              \
    }
PL_COMPARE(less, float, "setp.lt.f32", "f") PL_COMPARE(at_most, float, "setp.le.f32", "f")
PL_COMPARE(less, double, "setp.lt.f64", "d") PL_COMPARE(at_most, double, "setp.le.f64", "d")

}  // namespace pl

// The OpenMP peer, with a version for each instruction set, as parlane has.

#include <stddef.h>

__attribute__((target_clones("avx512f", "avx2", "default"))) static void part(float* restrict y, const float* restrict x, float a, size_t n) {
    for (size_t i = 0; i < n; ++i) y[i] += a * x[i];
}

void saxpy(float* y, const float* x, float a, size_t n) {
    const size_t block = 4096;
#pragma omp parallel for schedule(static)
    for (size_t first = 0; first < n; first += block) part(y + first, x + first, a, n - first < block ? n - first : block);
}

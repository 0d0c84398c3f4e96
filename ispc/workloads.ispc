// The hand-written kernels of examples/own_kernels.

#include "parlane.isph"

#define SAXPY(T, SUFFIX)                                                                  \
    export void saxpy_##SUFFIX(uniform int64 start, uniform int64 end, uniform T y[],     \
                               const uniform T x[], uniform T a) {                        \
        PARLANE_FOREACH(i, start, end) { y[i] += a * x[i]; }                              \
    }
PARLANE_FOR_FLOATS(SAXPY)

export void mandelbrot(uniform int64 start, uniform int64 end, const uniform float re[], const uniform float im[],
                       uniform uint32 limit, uniform uint32 steps[]) {
    PARLANE_FOREACH(i, start, end) {
        const float cx = re[i], cy = im[i];
        float x = 0.0f, y = 0.0f;
        uint32 step = 0;
        for (; step < limit; ++step) {
            if (x * x + y * y > 4.0f) break;
            // Lanes that have left never read x or y again, so these need no mask.
            unmasked {
                const float next = x * x - y * y + cx;
                y = 2.0f * x * y + cy;
                x = next;
            }
        }
        steps[i] = step;
    }
}

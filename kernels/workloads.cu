// The hand-written kernels of examples/own_kernels.

template <typename T> __device__ void saxpy(int64_t start, int64_t end, T* y, const T* x, T a) {
    for (int64_t i = start; i < end; ++i) y[i] += a * x[i];
}

__device__ void mandelbrot(int64_t start, int64_t end, const float* re, const float* im, uint32_t limit,
                           uint32_t* steps) {
    for (int64_t i = start; i < end; ++i) {
        const float cx = re[i], cy = im[i];
        float x = 0.0f, y = 0.0f;
        uint32_t step = 0;
        for (; step < limit && x * x + y * y <= 4.0f; ++step) {
            const float next = x * x - y * y + cx;
            y = 2.0f * x * y + cy;
            x = next;
        }
        steps[i] = step;
    }
}

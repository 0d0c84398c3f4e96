// The hand-written kernels of the tests.

#define RANGE int64_t start, int64_t end
#define EACH for (int64_t i = start; i < end; ++i)

template <typename T> __device__ void fill(RANGE, T* v, T value) { EACH v[i] = value; }

template <typename T> __device__ void increment(RANGE, T* v) { EACH v[i] += 1; }

__device__ void positive(RANGE, const int32_t* x, uint8_t* results) { EACH results[i] = x[i] > 0; }

__device__ void nothing(RANGE) {}

__device__ void weigh(RANGE, double* out, const uint8_t* a, int8_t b, uint16_t c, const int16_t* d, uint32_t e,
                      int32_t f, uint64_t g, int64_t h, float j, double k, uint8_t l, const float* m) {
    EACH out[i] = (double)a[i] + d[i] + b + c + e + f + g + h + j + k + l + m[2];
}

__device__ void last_index(RANGE, int64_t* largest, int64_t len) {
    if (end - 1 > *(volatile int64_t*)largest) atomicMax(largest, end - 1);
}

__device__ void lookup(RANGE, float* point, const uint32_t* row, const float* table, int64_t rows, int64_t cols,
                       const float* bias, int64_t biases) {
    EACH {
        const int64_t first = min((int64_t)row[i], rows - 1) * cols;
        point[2 * i] = table[first];
        point[2 * i + 1] = table[first + cols - 1] + bias[biases - 1];
    }
}

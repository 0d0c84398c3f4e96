// The hand-written kernels of the tests.

#include "parlane.isph"

#define RANGE uniform int64 start, uniform int64 end

#define FILL(T, SUFFIX)                                                    \
    export void fill_##SUFFIX(RANGE, uniform T v[], uniform T value) {     \
        PARLANE_FOREACH(i, start, end) { v[i] = value; }                   \
    }
PARLANE_FOR_SCALARS(FILL)

#define INCREMENT(T, SUFFIX)                                               \
    export void increment_##SUFFIX(RANGE, uniform T v[]) {                 \
        PARLANE_FOREACH(i, start, end) { v[i] = (T)(v[i] + (T)1); }        \
    }
PARLANE_FOR_NUMBERS(INCREMENT)

// Not static, to show that a helper's three builds can be linked together.
bool above_zero(int32 x) { return x > 0; }

export void positive(RANGE, const uniform int32 x[], uniform uint8 results[]) {
    PARLANE_FOREACH(i, start, end) { results[i] = above_zero(x[i]) ? (uint8)1 : (uint8)0; }
}

export void nothing(RANGE) {}

export void weigh(RANGE, uniform double out[], const uniform uint8 a[], uniform int8 b, uniform uint16 c,
                  const uniform int16 d[], uniform uint32 e, uniform int32 f, uniform uint64 g, uniform int64 h,
                  uniform float j, uniform double k, uniform uint8 l, const uniform float m[]) {
    PARLANE_FOREACH(i, start, end) {
        const uniform double values = (uniform double)b + (uniform double)c + (uniform double)e + (uniform double)f +
                                      (uniform double)g + (uniform double)h + (uniform double)j + k + (uniform double)l;
        out[i] = (double)a[i] + (double)d[i] + values + (double)m[2];
    }
}

export void last_index(RANGE, uniform int64 largest[], uniform int64 len) {
    int64 seen = -1;
    PARLANE_FOREACH(i, start, end) { seen = i; }
    atomic_max_global(largest, reduce_max(seen));
}

export void lookup(RANGE, uniform float point[], const uniform uint32 row[], const uniform float table[],
                   uniform int64 rows, uniform int64 cols, const uniform float bias[], uniform int64 biases) {
    PARLANE_FOREACH(i, start, end) {
        const int64 first = (int64)min(row[i], (uniform uint32)(rows - 1)) * cols;
        point[2 * i] = table[first];
        point[2 * i + 1] = table[first + cols - 1] + bias[biases - 1];
    }
}

task void double_one(uniform int32 v[]) { v[taskIndex] *= 2; }

export void double_in_tasks(RANGE, uniform int32 v[]) { launch[(uniform int32)(end - start)] double_one(v + start); }

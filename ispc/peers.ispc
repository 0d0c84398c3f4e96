// Plain ISPC with its own math, as a peer in the benchmarks.

#include "parlane.isph"

static inline float normal(float d) {
    const float k = 1.0f / (1.0f + 0.2316419f * abs(d));
    const float tail = 0.3989423f * exp(-0.5f * d * d) * k *
        (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302745f))));
    return select(d > 0.0f, 1.0f - tail, tail);
}

export void black_scholes(uniform int64 start, uniform int64 end, const uniform float price[],
                          const uniform float strike[], const uniform float years[], uniform float rate,
                          uniform float volatility, uniform float out[]) {
    PARLANE_FOREACH(i, start, end) {
        const float spread = volatility * sqrt(years[i]);
        const float d = (log(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
        out[i] = price[i] * normal(d) - strike[i] * exp(-rate * years[i]) * normal(d - spread);
    }
}

// The 7x7 bilateral filter of examples/depth.

constexpr int RADIUS = 3;

__device__ void bilateral(int64_t start, int64_t end, float* out, const uint16_t* depth, int64_t height,
                          int64_t width, float space, float range) {
    for (int64_t i = start; i < end; ++i) {
        const int row = i / width, col = i % width;
        const float centre = depth[i];
        float sum = 0.0f, total = 0.0f;
        if (centre != 0.0f) {
            for (int dy = -RADIUS; dy <= RADIUS; ++dy) {
                for (int dx = -RADIUS; dx <= RADIUS; ++dx) {
                    if (row + dy < 0 || row + dy >= height || col + dx < 0 || col + dx >= width) continue;
                    const float value = depth[i + dy * width + dx];
                    if (value == 0.0f) continue;
                    const float step = value - centre;
                    const float weight = expf(-(float)(dx * dx + dy * dy) * space - step * step * range);
                    sum += weight * value;
                    total += weight;
                }
            }
            sum /= total;
        }
        out[i] = sum;
    }
}

// The 7x7 bilateral filter of examples/depth.

#define RADIUS 3

export void bilateral(uniform int64 start, uniform int64 end, uniform float out[], const uniform uint16 depth[],
                      uniform int64 height, uniform int64 width, uniform float space, uniform float range) {
    const uniform int32 cols = (uniform int32)width;
    // Row by row, so that the neighbours of a gang lie side by side and need no gather.
    for (uniform int64 row = start / width; row * width < end; ++row) {
        const uniform int64 first = row * width;
        foreach (col = (uniform int32)(max(start, first) - first) ... (uniform int32)min(end - first, width)) {
            const float centre = depth[first + col];
            float sum = 0.0f, total = 0.0f;
            if (centre != 0.0f) {
                for (uniform int32 dy = -RADIUS; dy <= RADIUS; ++dy) {
                    if (row + dy < 0 || row + dy >= height) continue;
                    const uniform uint16* uniform line = depth + first + dy * width;
                    for (uniform int32 dx = -RADIUS; dx <= RADIUS; ++dx) {
                        float value = 0.0f;
                        if ((col + dx >= 0) & (col + dx < cols)) value = line[col + dx];
                        const float step = value - centre;
                        const float near = (uniform float)(dx * dx + dy * dy) * space;
                        const float weight = select(value != 0.0f, exp(-near - step * step * range), 0.0f);
                        sum += weight * value;
                        total += weight;
                    }
                }
                sum /= total;
            }
            out[first + col] = sum;
        }
    }
}

// The CUDA C++, Thrust and CUB peers. The benchmark loads them as a library, and runs them on its own
// buffers and stream.

#include <cstdint>
#include <cub/cub.cuh>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/transform.h>

// Every peer takes the addresses of its output and its inputs, a count and a stream.
#define PEER(name) extern "C" void name(void** at, size_t n, cudaStream_t stream)

template <typename T> static void add(void** at, size_t n, cudaStream_t stream) {
    thrust::transform(thrust::cuda::par_nosync.on(stream), (T*)at[1], (T*)at[1] + n, (T*)at[2], (T*)at[0], cuda::std::plus<T>());
}
PEER(add_u8) { add<uint8_t>(at, n, stream); }
PEER(add_f32) { add<float>(at, n, stream); }
PEER(add_f64) { add<double>(at, n, stream); }

// CUB's temporary storage, allocated once.
static size_t room = 64 << 20;
static void* temporary() {
    static void* memory = [] {
        void* memory = nullptr;
        cudaMalloc(&memory, room);
        return memory;
    }();
    return memory;
}

PEER(sum) { cub::DeviceReduce::Sum(temporary(), room, (float*)at[1], (float*)at[0], (int)n, stream); }
PEER(scan) { cub::DeviceScan::InclusiveSum(temporary(), room, (float*)at[1], (float*)at[0], (int)n, stream); }

struct Positive {
    __device__ bool operator()(float x) const { return x > 0.0f; }
};

// As parlane's `compact` does, it waits for the count.
PEER(keep_positive) {
    static int count;
    cub::DeviceSelect::If(temporary(), room, (float*)at[1], (float*)at[0], (int*)at[2], (int)n, Positive(), stream);
    cudaMemcpyAsync(&count, at[2], sizeof count, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
}

static __device__ float normal(float d) {
    const float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    const float tail = 0.3989423f * expf(-0.5f * d * d) * k *
        (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302745f))));
    return d > 0.0f ? 1.0f - tail : tail;
}

static __global__ void price_calls(float* out, const float* price, const float* strike, const float* years, float rate, float volatility, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const float spread = volatility * sqrtf(years[i]);
    const float d = (logf(price[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    out[i] = price[i] * normal(d) - strike[i] * expf(-rate * years[i]) * normal(d - spread);
}
PEER(black_scholes) { price_calls<<<(n + 255) / 256, 256, 0, stream>>>((float*)at[0], (float*)at[1], (float*)at[2], (float*)at[3], 0.02f, 0.3f, n); }

static __global__ void filter(float* out, const uint16_t* depth, int rows, int cols, float space, float range) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= rows || col >= cols) return;
    const float centre = depth[row * cols + col];
    float sum = 0.0f, total = 0.0f;
    if (centre != 0.0f) {
        for (int dy = -3; dy <= 3; ++dy) {
            for (int dx = -3; dx <= 3; ++dx) {
                if (row + dy < 0 || row + dy >= rows || col + dx < 0 || col + dx >= cols) continue;
                const float value = depth[(row + dy) * cols + col + dx];
                if (value == 0.0f) continue;
                const float weight = expf(-(float)(dx * dx + dy * dy) * space - (value - centre) * (value - centre) * range);
                sum += weight * value;
                total += weight;
            }
        }
        sum /= total;
    }
    out[row * cols + col] = sum;
}

// The settings of the vision kernels, on the host.
struct View {
    int rows, cols;
    float space, range, focal[2], centre[2], units, limit, pose[3][4], corner[3], voxel, truncation;
};

PEER(bilateral) {
    const View& view = *(View*)at[2];
    filter<<<dim3((view.cols + 31) / 32, (view.rows + 7) / 8), dim3(32, 8), 0, stream>>>((float*)at[0], (uint16_t*)at[1], view.rows, view.cols, view.space, view.range);
}

static __global__ void integrate(float* distances, float* weights, const uint16_t* depth, View view) {
    const int i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    const float at[3] = {threadIdx.x * view.voxel + view.corner[0], blockIdx.x * view.voxel + view.corner[1], blockIdx.y * view.voxel + view.corner[2]};
    const auto along = [&](const float* row) { return row[0] * at[0] + row[1] * at[1] + row[2] * at[2] + row[3]; };
    const float x = along(view.pose[0]), y = along(view.pose[1]), z = along(view.pose[2]);
    const float u = view.focal[0] * x / z + view.centre[0], v = view.focal[1] * y / z + view.centre[1];
    if (!(z > 0.0f && u >= 0.0f && v >= 0.0f && u <= view.cols - 1 && v <= view.rows - 1)) return;
    const float metres = depth[(int)v * view.cols + (int)u] / view.units;
    if (metres > 0.0f && metres <= view.limit && metres - z >= -view.truncation) {
        distances[i] = (distances[i] * weights[i] + fminf((metres - z) / view.truncation, 1.0f)) / (weights[i] + 1.0f);
        weights[i] += 1.0f;
    }
}
PEER(tsdf) { integrate<<<dim3(256, 256), 256, 0, stream>>>((float*)at[0], (float*)at[0] + (1 << 24), (uint16_t*)at[1], *(View*)at[2]); }

static __global__ void saxpy(float* y, const float* x, float a, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}

// `n` launches over 256 items.
PEER(launches) {
    while (n--) saxpy<<<1, 256, 0, stream>>>((float*)at[0], (float*)at[1], 0.5f, 256);
}

// `n` runs of a graph of 100 such launches, which is built at the first call.
PEER(graph) {
    static cudaGraphExec_t executable = [&] {
        cudaGraph_t graph;
        cudaGraphExec_t executable;
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
        launches(at, 100, stream);
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&executable, graph);
        return executable;
    }();
    while (n--) cudaGraphLaunch(executable, stream);
    cudaStreamSynchronize(stream);
}

// `n` bytes, between any two kinds of memory.
PEER(copy) {
    cudaMemcpyAsync(at[0], at[1], n, cudaMemcpyDefault, stream);
    cudaStreamSynchronize(stream);
}

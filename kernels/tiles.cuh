// parallel_for and transform with transposed operands. A block takes a square of the last two axes, and
// moves those operands through shared memory, so that every access runs along memory.

namespace pl {

constexpr uint32_t SIDE = 32;
constexpr uint32_t THREADS = 128;
constexpr uint32_t STEPS = SIDE * SIDE / THREADS;

// A block's square. Rows and columns count from its corner.
struct Square {
    Item corner, pitch;
    uint32_t rows, cols;
    __device__ Item item(uint32_t row, uint32_t col) const { return corner + row * pitch + col; }

    // Visits this thread's places, with a warp along a row or, if `DOWN`, along a column.
    template <bool DOWN, typename F> __device__ __forceinline__ void each(F visit) const {
        const uint32_t along = threadIdx.x % SIDE, first = threadIdx.x / SIDE;
        if (rows == SIDE && cols == SIDE) {
#pragma unroll
            for (uint32_t k = 0; k < STEPS; ++k) {
                const uint32_t across = first + k * (THREADS / SIDE);
                visit(DOWN ? along : across, DOWN ? across : along, k);
            }
        } else {
#pragma unroll
            for (uint32_t k = 0; k < STEPS; ++k) {
                const uint32_t across = first + k * (THREADS / SIDE);
                const uint32_t row = DOWN ? along : across, col = DOWN ? across : along;
                if (row < rows && col < cols) visit(row, col, k);
            }
        }
    }
};

// An operand's elements for one square: in shared memory if it is transposed, in registers if they are
// small, and otherwise where they lie.
template <typename Operand> struct Staged {
    typedef typename Operand::Element T;
    static constexpr bool TILED = Operand::ACCESS == Access::Tile;
    static constexpr bool HELD = !TILED && sizeof(T) <= 8;
    // The odd length of a row puts a column's elements in different banks.
    typedef T Tile[TILED ? SIDE : 1][TILED ? SIDE + 1 : 1];

    const Operand& operand;
    const Square& square;
    Tile& tile;
    T held[STEPS];

    __device__ __forceinline__ T* at(uint32_t row, uint32_t col, uint32_t k) {
        if constexpr (TILED) return &tile[row][col];
        else if constexpr (HELD) return &held[k];
        else return operand.at(square.item(row, col));
    }

    __device__ __forceinline__ void load() {
        if constexpr (TILED || HELD)
            square.each<TILED>([&](uint32_t row, uint32_t col, uint32_t k) { *at(row, col, k) = *operand.at(square.item(row, col)); });
    }

    // For results: an item that faults stores nothing, and its element must be valid even so.
    __device__ __forceinline__ void clear() {
        if constexpr (TILED || HELD) square.each<false>([&](uint32_t row, uint32_t col, uint32_t k) { *at(row, col, k) = T{}; });
    }

    __device__ __forceinline__ void store() {
        if constexpr (Operand::WRITTEN && TILED) __syncthreads();
        if constexpr (Operand::WRITTEN && (TILED || HELD))
            square.each<TILED>([&](uint32_t row, uint32_t col, uint32_t k) { *operand.at(square.item(row, col)) = *at(row, col, k); });
    }
};

}  // namespace pl

#define PL_DECLARE(name)                                              \
    __shared__ pl::Staged<decltype(kernel.name)>::Tile name##_tile; \
    pl::Staged<decltype(kernel.name)> name{kernel.name, square, name##_tile};
#define PL_LOAD(name) name.load();
#define PL_CLEAR(name) name.clear();
#define PL_PASS(name) name.at(row, col, k),
#define PL_TARGET(name) out = name.at(row, col, k);
#define PL_STORE(name) name.store();

extern "C" __global__ void __launch_bounds__(pl::THREADS) pl_main(const __grid_constant__ pl::Kernel kernel, pl::Array<uint64_t, 2> sides) {
    using namespace pl;
    const Item rows = (Item)sides.item[0], cols = (Item)sides.item[1];
    const uint32_t across = (uint32_t)((cols + SIDE - 1) / SIDE), down = (uint32_t)((rows + SIDE - 1) / SIDE);
    const uint32_t band = blockIdx.x / across;
    const Item left = (Item)(blockIdx.x % across) * SIDE, top = (Item)(band % down) * SIDE;
    const Square square{(band / down * rows + top) * cols + left, cols, (uint32_t)min(rows - top, (Item)SIDE), (uint32_t)min(cols - left, (Item)SIDE)};

    PL_OWN(PL_DECLARE)
    PL_RESULTS(PL_DECLARE)
    PL_OWN(PL_LOAD)
    PL_RESULTS(PL_CLEAR)
    __syncthreads();
    square.each<false>([&](uint32_t row, uint32_t col, uint32_t k) {
        Out* out = nullptr;
        uint8_t keep;
        PL_RESULTS(PL_TARGET)
        kernel.body(square.item(row, col), kernel.position(square.item(row, col)), PL_OWN(PL_PASS) out, &keep);
    });
    PL_OWN(PL_STORE)
    PL_RESULTS(PL_STORE)
}

// The parts of a launch's parameter block. src/cuda/wrapper.rs declares a `Kernel` from them, and
// src/cuda/params.rs fills it: every part is a whole number of 64-bit words.

namespace pl {

constexpr uint32_t BLOCK = 256;

constexpr uint32_t WARP = 32;
constexpr uint32_t ALL_LANES = 0xffffffff;

// A type of its own, since operators treat it otherwise than a byte.
enum Bool : uint8_t {};

template <typename T, uint64_t N> struct Array {
    T item[N];
    template <typename F> __device__ void each(const Array& other, F visit) {
#pragma unroll
        for (int i = 0; i < N; ++i) visit(item[i], other.item[i]);
    }
};

template <typename T> struct alignas(8) Value { T value; };

// Converts to a pointer to whichever struct a hand-written body declares, if it has the right size.
template <typename T> struct AnyStruct {
    T* ptr;
    template <typename U> __device__ operator U*() const {
        static_assert(sizeof(U) == sizeof(T), "this struct differs in size from the one in Rust");
        return (U*)ptr;
    }
};

struct Divisor {
    uint64_t size;
    uint64_t multiplier;  // 2^64 / size, rounded up, which is exact for 32-bit numbers; 0 for a size of 1
    __device__ uint32_t quotient(uint32_t x) const { return multiplier ? (uint32_t)__umul64hi(multiplier, x) : x; }
    __device__ uint64_t quotient(uint64_t x) const { return x / size; }
};

// The sizes of R axes, of which the first is not needed.
template <int R> struct Shape {
    Divisor inner[R - 1];
    __device__ Array<Item, R> position(Item flat) const {
        Array<Item, R> at;
#pragma unroll
        for (int axis = R - 1; axis > 0; --axis) {
            Item rest = inner[axis - 1].quotient(flat);
            at.item[axis] = flat - rest * (Item)inner[axis - 1].size;
            flat = rest;
        }
        at.item[0] = flat;
        return at;
    }
};

// The distance of each element from the first, over R axes. A rank of 0 stands for a dense layout.
template <int R> struct Offsets {
    int64_t strides[R];
    Shape<R> shape;
    __device__ int64_t offset(Item flat) const {
        Array<Item, R> position = shape.position(flat);
        int64_t offset = 0;
#pragma unroll
        for (int axis = 0; axis < R; ++axis) offset += (int64_t)position.item[axis] * strides[axis];
        return offset;
    }
};

template <> struct Offsets<1> {
    int64_t stride;
    __device__ int64_t offset(Item flat) const { return (int64_t)flat * stride; }
};

// This one takes no room as a base class.
template <> struct Offsets<0> {
    __device__ int64_t offset(Item flat) const { return flat; }
};

enum class Access { Any, Repeat, Tile };

template <typename T> struct Pointer { T* ptr; };

// An operand with an element for each item.
template <typename T, int R, Access A, bool W> struct Own : Pointer<T>, Offsets<R> {
    typedef T Element;
    static constexpr Access ACCESS = A;
    static constexpr bool WRITTEN = W;
    __device__ T* at(Item flat) const { return this->ptr + this->offset(flat); }
};

template <typename T, int R> struct Grid {
    T* ptr;
    uint64_t dims[R];
    int64_t strides[R];
};

template <typename T> struct Slice {
    T* ptr;
    uint64_t len;
};

// The latest fault that a buffer's contents, or a stream's work, depend on. A trap would end the
// context for good, so faults are recorded instead.
struct Record {
    uint64_t launch;  // a serial number, 0 for none
    uint64_t detail;  // the site above bit 44, the item below: one word, so that it is never torn
    __device__ void raise(uint64_t serial, uint64_t what) {
        if (*(volatile uint64_t*)&launch < serial && atomicMax(&launch, serial) < serial) detail = what;
    }
};

// The records of N buffers. Bit i of WRITTEN says that the launch writes buffer i. It comes last in a
// `Kernel`, so that a launch without faults reads few lines of its parameters.
template <int N, uint64_t WRITTEN> struct Faults {
    uint64_t suspects;  // a bit for each buffer whose record may hold a fault
    uint64_t serial;
    uint64_t first_sites[2];  // those of the kernel, and of the function of a `fold!`
    Record* records[N + 1];  // the last is the stream's

    __device__ void mark_outputs(uint64_t launch, uint64_t detail) const {
        for (int i = 0; i < N; ++i)
            if (WRITTEN >> i & 1) records[i]->raise(launch, detail);
    }

    __device__ __noinline__ void report(int function, uint32_t site, uint64_t item) const {
        uint64_t detail = (first_sites[function] + site) << 44 | item;
        mark_outputs(serial, detail);
        records[N]->raise(serial, detail);
    }

    // What is computed from the output of a faulted launch carries that fault too.
    __device__ __forceinline__ void inherit() const {
        if (__builtin_expect((blockIdx.x | threadIdx.x) != 0 || suspects == 0, 1)) return;
        for (int i = 0; i < N; ++i)
            if ((suspects >> i & 1) && records[i]->launch != 0) mark_outputs(records[i]->launch, records[i]->detail);
    }
};

}  // namespace pl

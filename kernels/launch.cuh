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

// Where a launch records a fault, since a trap would end the context for good. It comes last in a `Kernel`, so
// that a launch without faults reads few lines of its parameters.
struct Faults {
    uint64_t* guard;  // holds `serial` once an item has faulted, which spares the others a write to the host
    uint64_t serial;
    uint64_t* slot;
    uint64_t first_sites[2];  // those of the kernel, and of the function of a `fold!`

    __device__ __noinline__ void report(int function, uint32_t site, uint64_t item) const {
        if (*(volatile uint64_t*)guard != serial && atomicExch(guard, serial) != serial)
            *slot = (first_sites[function] + site) << PL_ITEM_BITS | item;
    }
};

}  // namespace pl

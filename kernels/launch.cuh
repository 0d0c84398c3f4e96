// The parts of a launch's parameter block. src/cuda/wrapper.rs declares a `Kernel` from them, and
// src/cuda/params.rs fills it: every part is a whole number of 64-bit words.

namespace pl {

constexpr uint32_t BLOCK = 256;

template <typename T, uint64_t N> struct Array { T item[N]; };

template <typename T> struct alignas(8) Value { T value; };

// Converts to a pointer to whichever struct a hand-written body declares, if it has the right size.
template <typename T> struct AnyStruct {
    T* ptr;
    template <typename U> __device__ operator U*() const {
        static_assert(sizeof(U) == sizeof(T), "this struct differs in size from the one in Rust");
        return (U*)ptr;
    }
};

// The sizes of R axes. I is uint32_t where the launch is short enough: dividing is then far cheaper.
template <int R> struct Shape {
    uint64_t dims[R];
    template <typename I> __device__ Array<uint64_t, R> position(I flat) const {
        Array<uint64_t, R> at;
#pragma unroll
        for (int axis = R - 1; axis > 0; --axis) {
            I rest = flat / (I)dims[axis];
            at.item[axis] = flat - rest * (I)dims[axis];
            flat = rest;
        }
        at.item[0] = flat;
        return at;
    }
};

template <typename T, int R> struct Strided {
    T* ptr;
    Shape<R> shape;
    int64_t strides[R];
    template <typename I> __device__ T* at(I flat) const {
        Array<uint64_t, R> position = shape.position(flat);
        int64_t offset = 0;
#pragma unroll
        for (int axis = 0; axis < R; ++axis) offset += (int64_t)position.item[axis] * strides[axis];
        return ptr + offset;
    }
};

template <typename T> struct Dense {
    T* ptr;
    template <typename I> __device__ T* at(I flat) const { return ptr + flat; }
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

// The records of N buffers. Bit i of WRITTEN says that the launch writes buffer i.
template <int N, uint64_t WRITTEN> struct Faults {
    uint64_t serial;
    uint64_t first_site;
    uint64_t suspects;  // a bit for each buffer whose record may hold a fault
    Record* records[N + 1];  // the last is the stream's

    __device__ void mark_outputs(uint64_t launch, uint64_t detail) const {
        for (int i = 0; i < N; ++i)
            if (WRITTEN >> i & 1) records[i]->raise(launch, detail);
    }

    __device__ __noinline__ void report(uint32_t site, uint64_t item) const {
        uint64_t detail = (first_site + site) << 44 | item;
        mark_outputs(serial, detail);
        records[N]->raise(serial, detail);
    }

    // What is computed from the output of a faulted launch carries that fault too.
    __device__ void inherit() const {
        if (suspects == 0 || blockIdx.x != 0 || threadIdx.x != 0) return;
        for (int i = 0; i < N; ++i)
            if ((suspects >> i & 1) && records[i]->launch != 0) mark_outputs(records[i]->launch, records[i]->detail);
    }
};

}  // namespace pl

// What reductions and scans combine values with. src/operator/mod.rs has the same for the CPU.
//
// An operator has `lift`, which makes a total of one item's value, and `join`, which adds a later total
// to an earlier one.

namespace pl {

template <typename T> struct Wrapping { typedef uint32_t Type; };
template <> struct Wrapping<int64_t> { typedef uint64_t Type; };
template <> struct Wrapping<uint64_t> { typedef uint64_t Type; };
template <> struct Wrapping<float> { typedef float Type; };
template <> struct Wrapping<double> { typedef double Type; };

// Applies Op::of to each scalar of an element.
template <typename Op> struct Scalars {
    template <typename T> __device__ __forceinline__ auto apply(T& a, const T& b, int) const -> decltype(a.each(b, *this)) { a.each(b, *this); }
    template <typename T> __device__ __forceinline__ void apply(T& a, const T& b, long) const { a = Op::of(a, b); }
    template <typename T> __device__ __forceinline__ void operator()(T& a, const T& b) const { apply(a, b, 0); }
};

template <typename Op> struct Builtin {
    __device__ static Out lift(const Out& value, Item) { return value; }
    template <typename T> __device__ __forceinline__ static T join(const Kernel&, T a, const T& b) {
        Scalars<Op>()(a, b);
        return a;
    }
};

struct Sum : Builtin<Sum> {
    template <typename T> __device__ static T of(T a, T b) { return (T)((typename Wrapping<T>::Type)a + (typename Wrapping<T>::Type)b); }
    __device__ static Bool of(Bool a, Bool b) { return (Bool)(a | b); }
};

struct Product : Builtin<Product> {
    template <typename T> __device__ static T of(T a, T b) { return (T)((typename Wrapping<T>::Type)a * (typename Wrapping<T>::Type)b); }
};

struct Min : Builtin<Min> {
    template <typename T> __device__ static T of(T a, T b) { return less(b, a) || a != a ? b : a; }
};

struct Max : Builtin<Max> {
    template <typename T> __device__ static T of(T a, T b) { return less(a, b) || a != a ? b : a; }
};

struct Count : Sum {
    template <typename T> __device__ static uint64_t lift(T value, Item) { return value; }
};

// Its total is a struct of an item and its value. A number beats NaN, and of equals the first wins.
template <bool GREATEST> struct Extreme {
    template <typename T, typename U = Total> __device__ static U lift(T value, Item item) { return {item, value}; }
    template <typename T> __device__ static T join(const Kernel&, const T& a, const T& b) {
        const auto beats = [](decltype(a.f1) x, decltype(a.f1) y) { return (GREATEST ? less(y, x) : less(x, y)) || (y != y && x == x); };
        return beats(b.f1, a.f1) || (!beats(a.f1, b.f1) && b.f0 < a.f0) ? b : a;
    }
};
typedef Extreme<false> ArgMin;
typedef Extreme<true> ArgMax;

#ifdef PL_FOLD
struct Fold {
    __device__ static Out lift(const Out& value, Item) { return value; }
    __device__ __forceinline__ static Out join(const Kernel& kernel, Out a, const Out& b) {
        if (uint32_t site = pl_fold::pl_body(0, nullptr, nullptr, &a, &a, &b)) kernel.faults.report(1, site - 1, 0);
        return a;
    }
};
#endif

// A value as the 32-bit words in which threads exchange it.
template <typename T> struct Words {
    static constexpr int COUNT = (sizeof(T) + 3) / 4;
    uint32_t word[COUNT] = {};
    Words() = default;
    __device__ __forceinline__ explicit Words(const T& value) { memcpy(word, &value, sizeof(T)); }
    __device__ __forceinline__ T value() const {
        T value;
        memcpy(&value, word, sizeof(T));
        return value;
    }
};

// The value that another lane has. All the lanes of a warp call this together.
template <typename T> __device__ __forceinline__ T from_lane(const T& value, uint32_t lane) {
    Words<T> words(value);
#pragma unroll
    for (int i = 0; i < Words<T>::COUNT; ++i) words.word[i] = __shfl_sync(ALL_LANES, words.word[i], lane);
    return words.value();
}

// The value of the thread that many warps further on. All the threads of a block call this together.
template <typename T> __device__ __forceinline__ T from_warp(const T& value, uint32_t distance) {
    __shared__ uint32_t exchange[BLOCK];
    Words<T> words(value);
#pragma unroll
    for (int i = 0; i < Words<T>::COUNT; ++i) {
        exchange[threadIdx.x] = words.word[i];
        __syncthreads();
        words.word[i] = exchange[(threadIdx.x + distance * WARP) % BLOCK];
        __syncthreads();
    }
    return words.value();
}

// What an item returns. One that faults gives zeros.
__device__ __forceinline__ Out evaluate(const Kernel& kernel, Item i) {
    Out value = {};
    uint8_t keep;
    kernel.run(i, &value, &keep);
    return value;
}

// Copies of a large value or a long body would cost more time to compile than they save.
constexpr int UNROLL = sizeof(Total) <= 16 && !PL_IS_LONG ? 16 : 1;

}  // namespace pl

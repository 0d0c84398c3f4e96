// How a tile of a scan or a compaction learns the total of the tiles before it, in one pass.
//
// 32 tiles are a *span*. The tiles of a span fold in order, and so do the spans. Each tile posts its
// total. The last of a span posts the span's, and then that of all the spans so far. A tile folds forward
// from the nearest of those that it finds, which gives the same bits whichever that is.
//
// Blocks start in order, so a tile waits only for tiles that are running.

namespace pl {

// The blocks that must fit a multiprocessor. Others hide the wait of one that looks back, so a tiny body
// gains from as many as there can be, though that leaves a thread 32 registers.
constexpr int RESIDENT = PL_IS_TINY && sizeof(Out) <= 4 && __CUDA_ARCH__ % 100 == 0 && __CUDA_ARCH__ < 1100 ? 8 : 1;

// A value that may be missing, which is then skipped. No identity is mixed into a total.
template <typename T> struct Maybe {
    T value;
    bool exists;
};

template <typename Op, typename T> __device__ __forceinline__ T after(const Kernel& kernel, const Maybe<T>& before, const T& value) {
    return before.exists ? Op::join(kernel, before.value, value) : value;
}

template <typename Op, typename T> __device__ __forceinline__ Maybe<T> after(const Kernel& kernel, const Maybe<T>& before, const Maybe<T>& next) {
    return next.exists ? Maybe<T>{after<Op>(kernel, before, next.value), true} : before;
}

// The values of the lanes below `end`, folded in order. All the lanes call this together.
template <typename Op, typename T> __device__ __forceinline__ Maybe<T> fold_lanes(const Kernel& kernel, const T& value, uint32_t end) {
    T total = from_lane(value, 0);
#pragma unroll 2 * UNROLL - 1
    for (uint32_t lane = 1; lane < WARP; ++lane) {
        const T next = from_lane(value, lane);
        if (lane < end) total = Op::join(kernel, total, next);
    }
    return {total, end > 0};
}

// It starts as zeros. Each word travels with its own flag, so no fence is needed.
template <typename T> struct Mailbox {
    volatile uint64_t cells[Words<T>::COUNT];

    __device__ __forceinline__ void post(const T& value) {
        const Words<T> words(value);
#pragma unroll
        for (int i = 0; i < Words<T>::COUNT; ++i) cells[i] = 1ull << 32 | words.word[i];
    }

    __device__ __forceinline__ Maybe<T> peek() const {
        Words<T> words;
        bool exists = true;
#pragma unroll
        for (int i = 0; i < Words<T>::COUNT; ++i) {
            const uint64_t cell = cells[i];
            words.word[i] = (uint32_t)cell;
            exists &= cell >> 32 != 0;
        }
        return {words.value(), exists};
    }
};

// The total before this block's tile, whose own is `total`. The lanes of one warp call this together.
template <typename Op, typename T> __device__ __forceinline__ Maybe<T> look_back(const Kernel& kernel, Mailbox<T>* tiles, const T& total) {
    const uint32_t lane = threadIdx.x % WARP, span = blockIdx.x / WARP, place = blockIdx.x % WARP;
    Mailbox<T>*const spans = tiles + gridDim.x, *const prefixes = spans + (gridDim.x + WARP - 1) / WARP;
    if (lane == 0) tiles[blockIdx.x].post(total);

    Maybe<T> seen = {T{}, lane >= place};
    do {
        if (!seen.exists) seen = tiles[span * WARP + lane].peek();
    } while (!__all_sync(ALL_LANES, seen.exists));
    const Maybe<T> within = fold_lanes<Op>(kernel, seen.value, place);
    const bool posts = place == WARP - 1 && lane == 0;
    const T whole = posts ? after<Op>(kernel, within, total) : total;
    if (posts) spans[span].post(whole);

    Maybe<T> before = {T{}, span > 0};
    if (span > 0) {
        // Lane i looks at the span that is i + 1 back.
        Maybe<T> prefix = {}, own = {};
        uint32_t nearest;
        do {
            if (lane < span) {
                prefix = prefixes[span - 1 - lane].peek();
                own = spans[span - 1 - lane].peek();
            }
            nearest = __ffs(__ballot_sync(ALL_LANES, prefix.exists));
        } while (nearest == 0 || !__all_sync(ALL_LANES, own.exists || lane + 1 >= nearest));
        before.value = from_lane(prefix.value, nearest - 1);
        for (uint32_t back = nearest - 1; back > 0; --back) before.value = Op::join(kernel, before.value, from_lane(own.value, back - 1));
    }
    if (posts) prefixes[span].post(after<Op>(kernel, before, whole));
    return after<Op>(kernel, before, within);
}

}  // namespace pl

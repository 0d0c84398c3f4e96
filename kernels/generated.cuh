// What the code that is generated from `#[kernel]` functions is written against.

typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;
typedef double f64;
typedef const void* pl_address;

#define PL_INLINE __device__ __forceinline__

#define pl_i8(x) ((i8)(x))
#define pl_i16(x) ((i16)(x))
#define pl_i32(x) ((i32)(x))
#define pl_i64(x) ((i64)(x##ll))
#define pl_u8(x) ((u8)(x))
#define pl_u16(x) ((u16)(x))
#define pl_u32(x) ((u32)(x))
#define pl_u64(x) ((u64)(x##ull))

// A call runs one item, and its words are those of that item.
#define pl_word(word) w##word
#define pl_item pl_u64(0)
#define pl_at(T, memory, index) ((T*)(memory))[(i64)(index)]
#define pl_check(fine, site) \
    if (!(fine)) return site

// C++ takes a loop without effects to end. It would drop the checks that the loop's condition implies, and then
// the loop. This instruction signals no event, and unlike an empty `asm` it is an effect to the assembler too.
#define pl_may_not_end() asm volatile("pmevent.mask 0;")

PL_INLINE f32 pl_f32_from_bits(u32 x) { return __uint_as_float(x); }
PL_INLINE f64 pl_f64_from_bits(u64 x) { return __longlong_as_double((i64)x); }
PL_INLINE u32 pl_to_bits_f32(f32 x) { return __float_as_uint(x); }
PL_INLINE u64 pl_to_bits_f64(f64 x) { return (u64)__double_as_longlong(x); }
#define pl_neg_f32(x) (-(x))
#define pl_neg_f64(x) (-(x))
#define pl_fma_f32 __fmaf_rn
#define pl_fma_f64 __fma_rn
#define pl_mul_add_f32 __fmaf_rn
#define pl_mul_add_f64 __fma_rn
#define pl_count_ones_u32(x) ((u32)__popc(x))
#define pl_count_ones_u64(x) ((u32)__popcll(x))
#define pl_leading_zeros_u32(x) ((u32)__clz((i32)(x)))
#define pl_leading_zeros_u64(x) ((u32)__clzll((i64)(x)))
#define pl_trailing_zeros_u32(x) ((u32)__clz((i32)__brev(x)))
#define pl_trailing_zeros_u64(x) ((u32)__clzll((i64)__brevll(x)))

// A float that becomes an integer is in range.
#define PL_CONVERT(INT, FLOAT)                                      \
    PL_INLINE FLOAT pl_##INT##_to_##FLOAT(INT x) { return (FLOAT)x; } \
    PL_INLINE INT pl_##FLOAT##_to_##INT(FLOAT x) { return (INT)x; }
#define PL_CONVERSIONS(FLOAT)                                                                       \
    PL_CONVERT(i8, FLOAT) PL_CONVERT(i16, FLOAT) PL_CONVERT(i32, FLOAT) PL_CONVERT(i64, FLOAT) \
    PL_CONVERT(u8, FLOAT) PL_CONVERT(u16, FLOAT) PL_CONVERT(u32, FLOAT) PL_CONVERT(u64, FLOAT)
PL_CONVERSIONS(f32) PL_CONVERSIONS(f64)

// The instruction saturates and turns NaN into 0. C++ leaves both undefined, so the optimiser must not see a cast.
#define PL_SATURATE(INT, PTX)                                       \
    PL_INLINE INT pl_saturate_##INT(f32 x) {                        \
        INT result;                                                 \
        asm("cvt.rzi." PTX ".f32 %0, %1;" : "=r"(result) : "f"(x)); \
        return result;                                              \
    }
PL_SATURATE(i32, "s32") PL_SATURATE(u32, "u32")

#define PL_UPDATE(NAME, T, RESULT) \
    PL_INLINE T pl_##NAME##_##T(pl_address memory, u64 index, T value) { return (T)RESULT; }
#define PL_CELL(T) &pl_at(T, memory, index)
#define PL_ANY_ATOMICS(T, BITS, TO, FROM)                                                             \
    PL_INLINE T pl_load_##T(pl_address memory, u64 index) { return pl_at(volatile T, memory, index); } \
    PL_INLINE T pl_compare_and_swap_##T(pl_address memory, u64 index, T current, T value) {           \
        return FROM(atomicCAS(PL_CELL(BITS), TO(current), TO(value)));                                \
    }                                                                                                 \
    PL_UPDATE(swap, T, FROM(atomicExch(PL_CELL(BITS), TO(value))))
#define PL_INT_ATOMICS(T, BITS)                                           \
    PL_ANY_ATOMICS(T, BITS, (BITS), (T))                                  \
    PL_UPDATE(fetch_add, T, atomicAdd(PL_CELL(BITS), (BITS)value))        \
    PL_UPDATE(fetch_sub, T, atomicAdd(PL_CELL(BITS), 0 - (BITS)value))    \
    PL_UPDATE(fetch_min, T, atomicMin(PL_CELL(T), value))                 \
    PL_UPDATE(fetch_max, T, atomicMax(PL_CELL(T), value))                 \
    PL_UPDATE(fetch_and, T, atomicAnd(PL_CELL(BITS), (BITS)value))        \
    PL_UPDATE(fetch_or, T, atomicOr(PL_CELL(BITS), (BITS)value))          \
    PL_UPDATE(fetch_xor, T, atomicXor(PL_CELL(BITS), (BITS)value))
#define PL_EXTREME(NAME, T, BEATS)                                                     \
    PL_INLINE T pl_##NAME##_##T(pl_address memory, u64 index, T value) {               \
        T seen = pl_load_##T(memory, index);                                           \
        while (value BEATS seen || seen != seen) {                                     \
            T found = pl_compare_and_swap_##T(memory, index, seen, value);             \
            if (pl_to_bits_##T(found) == pl_to_bits_##T(seen)) break;                  \
            seen = found;                                                              \
        }                                                                              \
        return seen;                                                                   \
    }
#define PL_FLOAT_ATOMICS(T, BITS)                               \
    PL_ANY_ATOMICS(T, BITS, pl_to_bits_##T, pl_##T##_from_bits) \
    PL_EXTREME(fetch_min, T, <) PL_EXTREME(fetch_max, T, >)
PL_INT_ATOMICS(i32, u32) PL_INT_ATOMICS(u32, u32) PL_FLOAT_ATOMICS(f32, u32)
PL_INT_ATOMICS(i64, u64) PL_INT_ATOMICS(u64, u64) PL_FLOAT_ATOMICS(f64, u64)

// The GPU's atomic sum of f32 takes subnormal numbers for zero, and gives none. That cannot matter to an addend
// of 2^-100 or more: a subnormal cell is lost in rounding, and a sum that is not zero is 2^-124 or more.
PL_INLINE f32 pl_fetch_add_f32(pl_address memory, u64 index, f32 value) {
    if (!(fabsf(value) < 0x1p-100f)) return atomicAdd(PL_CELL(f32), value);
    // A sum that changes nothing, as most with zero do, needs no write.
    f32 seen = pl_load_f32(memory, index);
    while (pl_to_bits_f32(seen + value) != pl_to_bits_f32(seen)) {
        const f32 found = pl_compare_and_swap_f32(memory, index, seen, seen + value);
        if (pl_to_bits_f32(found) == pl_to_bits_f32(seen)) break;
        seen = found;
    }
    return seen;
}
PL_UPDATE(fetch_add, f64, atomicAdd(PL_CELL(f64), value))
PL_UPDATE(fetch_sub, f32, pl_fetch_add_f32(memory, index, -value))
PL_UPDATE(fetch_sub, f64, pl_fetch_add_f64(memory, index, -value))

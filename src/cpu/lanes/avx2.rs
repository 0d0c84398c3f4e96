//! Gangs of 8 · `K` lanes on AVX2. A mask has all 32 bits of a lane set, or none.

use std::arch::x86_64::*;

use super::Lanes;
use super::table::cast;

pub struct Avx2<const K: usize>;

const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;

/// Enables the instruction set in each function.
macro_rules! enabled {
    ($($function:item)*) => {$(
        #[inline]
        #[target_feature(enable = "avx2,fma")]
        $function
    )*};
}

enabled! {
    unsafe fn split(vector: __m256i) -> [__m128i; 2] {
        [_mm256_castsi256_si128(vector), _mm256_extracti128_si256::<1>(vector)]
    }

    unsafe fn join_single([low, high]: [__m128i; 2]) -> __m256i {
        _mm256_set_m128i(high, low)
    }

    /// The low half of each 64-bit lane.
    unsafe fn join_mask([low, high]: [__m256i; 2]) -> __m256i {
        _mm256_permute4x64_epi64::<0b11_01_10_00>(cast(_mm256_shuffle_ps::<0b10_00_10_00>(cast(low), cast(high))))
    }

    unsafe fn widen(mask: __m256i) -> [__m256i; 2] {
        let [low, high] = split(mask);
        [_mm256_cvtepi32_epi64(low), _mm256_cvtepi32_epi64(high)]
    }

    unsafe fn blend32(c: __m256i, a: __m256i, b: __m256i) -> __m256i {
        cast(_mm256_blendv_ps(cast(b), cast(a), cast(c)))
    }

    unsafe fn blend64(c: __m256i, a: __m256i, b: __m256i) -> __m256i {
        cast(_mm256_blendv_pd(cast(b), cast(a), cast(c)))
    }

    // Flipping the top bit turns the unsigned order into the signed one.
    unsafe fn below32(a: __m256i, b: __m256i) -> __m256i {
        let top = _mm256_set1_epi32(i32::MIN);
        _mm256_cmpgt_epi32(_mm256_xor_si256(b, top), _mm256_xor_si256(a, top))
    }

    unsafe fn below64(a: __m256i, b: __m256i) -> __m256i {
        let top = _mm256_set1_epi64x(i64::MIN);
        _mm256_cmpgt_epi64(_mm256_xor_si256(b, top), _mm256_xor_si256(a, top))
    }

    unsafe fn product64(a: __m256i, b: __m256i) -> __m256i {
        let cross = _mm256_add_epi64(_mm256_mul_epu32(_mm256_srli_epi64::<32>(a), b), _mm256_mul_epu32(a, _mm256_srli_epi64::<32>(b)));
        _mm256_add_epi64(_mm256_mul_epu32(a, b), _mm256_slli_epi64::<32>(cross))
    }

    /// As on AVX-512: it reads the aligned word around each `T`, and drops its other bytes.
    unsafe fn gather_part<T>(from: *const T, index: __m256i, mask: __m256i) -> __m256i {
        let skew = from.addr() % 4;
        let scaled = if size_of::<T>() == 2 { _mm256_add_epi32(index, index) } else { index };
        let byte = _mm256_add_epi32(scaled, _mm256_set1_epi32(skew as i32));
        let (mut words, shift) = (_mm256_setzero_si256(), _mm256_and_si256(_mm256_slli_epi32::<3>(byte), _mm256_set1_epi32(24)));
        // The other bytes go at once: left in, they would make valgrind take the result for undefined.
        std::arch::asm!(
            "vpgatherdd {words}, [{base} + 4 * {index}], {mask}",
            "vpsrlvd {words}, {words}, {shift}",
            "vpand {words}, {words}, {own}",
            shift = in(ymm_reg) shift, own = in(ymm_reg) _mm256_set1_epi32((1 << (8 * size_of::<T>())) - 1),
            words = inout(ymm_reg) words, mask = inout(ymm_reg) mask => _,
            base = in(reg) from.wrapping_byte_sub(skew), index = in(ymm_reg) _mm256_srai_epi32::<2>(byte),
            options(nostack, preserves_flags, pure, readonly),
        );
        words
    }

    /// The low 16 bits of each lane.
    unsafe fn low_halves(vector: __m256i) -> __m128i {
        let [low, high] = split(_mm256_and_si256(vector, _mm256_set1_epi32(0xffff)));
        _mm_packus_epi32(low, high)
    }

    /// There are no masked stores of 8 or 16 bits, so unless all the lanes are on they go one by one.
    unsafe fn store_lanes<T: Copy>(to: *mut T, mask: __m256i, values: [T; 8]) {
        let mut lanes = _mm256_movemask_ps(cast(mask));
        if lanes == 0xff {
            return to.cast::<[T; 8]>().write(values);
        }
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % 8;
            to.wrapping_add(lane).write(values[lane]);
            lanes &= lanes - 1;
        }
    }

    /// `old`, but for the lanes to which `source` assigns a lane of `new`.
    unsafe fn shuffle(old: __m256i, new: __m256i, source: impl Fn(usize) -> Option<usize>) -> __m256i {
        let index: [i32; 8] = std::array::from_fn(|lane| source(lane).map_or(-1, |from| from as i32));
        blend32(cast(index), old, _mm256_permutevar8x32_epi32(new, cast(index)))
    }
}

// SAFETY: the vectors are arrays of registers, which hold their lanes in order.
unsafe impl<const K: usize> Lanes for Avx2<K> {
    const N: usize = 8 * K;
    const FUSES: bool = true;
    type Mask = [__m256i; K];
    type Single = [__m256i; K];
    type Double = [[__m256i; 2]; K];

    table! {
        #[target_feature(enable = "avx2,fma")]
        whole (a: Mask, b: Mask) -> Mask { and: _mm256_and_si256, or: _mm256_or_si256, xor: _mm256_xor_si256 }
        whole (a: Single, b: Single) -> Single {
            add32: _mm256_add_epi32, sub32: _mm256_sub_epi32, mul32: _mm256_mullo_epi32,
            and32: _mm256_and_si256, or32: _mm256_or_si256, xor32: _mm256_xor_si256,
            shl32: _mm256_sllv_epi32, shr_u32: _mm256_srlv_epi32, shr_i32: _mm256_srav_epi32,
            min_u32: _mm256_min_epu32, min_i32: _mm256_min_epi32, max_u32: _mm256_max_epu32, max_i32: _mm256_max_epi32,
            add_f32: _mm256_add_ps, sub_f32: _mm256_sub_ps, mul_f32: _mm256_mul_ps, div_f32: _mm256_div_ps,
        }
        halves (a: Double, b: Double) -> Double {
            add64: _mm256_add_epi64, sub64: _mm256_sub_epi64, mul64: product64,
            and64: _mm256_and_si256, or64: _mm256_or_si256, xor64: _mm256_xor_si256,
            shl64: _mm256_sllv_epi64, shr_u64: _mm256_srlv_epi64,
            shr_i64: |a, count| {
                let sign = _mm256_cmpgt_epi64(_mm256_setzero_si256(), a);
                _mm256_xor_si256(_mm256_srlv_epi64(_mm256_xor_si256(a, sign), count), sign)
            },
            min_u64: |a, b| blend64(below64(a, b), a, b), min_i64: |a, b| blend64(_mm256_cmpgt_epi64(b, a), a, b),
            max_u64: |a, b| blend64(below64(a, b), b, a), max_i64: |a, b| blend64(_mm256_cmpgt_epi64(b, a), b, a),
            add_f64: _mm256_add_pd, sub_f64: _mm256_sub_pd, mul_f64: _mm256_mul_pd, div_f64: _mm256_div_pd,
        }
        whole (a: Single) -> Single {
            sqrt_f32: _mm256_sqrt_ps, floor_f32: _mm256_floor_ps, ceil_f32: _mm256_ceil_ps,
            round_f32: _mm256_round_ps::<NEAREST>, i32_to_f32: _mm256_cvtepi32_ps, f32_to_i32: _mm256_cvttps_epi32,
        }
        halves (a: Double) -> Double {
            sqrt_f64: _mm256_sqrt_pd, floor_f64: _mm256_floor_pd, ceil_f64: _mm256_ceil_pd,
            round_f64: _mm256_round_pd::<NEAREST>,
        }
        whole (a: Single, b: Single, c: Single) -> Single { fma_f32: _mm256_fmadd_ps, select32: blend32 }
        halves (a: Double, b: Double, c: Double) -> Double { fma_f64: _mm256_fmadd_pd }
        whole (a: Single, b: Single) -> Mask {
            eq32: _mm256_cmpeq_epi32, lt_u32: below32, lt_i32: |a, b| _mm256_cmpgt_epi32(b, a),
            eq_f32: _mm256_cmp_ps::<_CMP_EQ_OQ>, lt_f32: _mm256_cmp_ps::<_CMP_LT_OQ>, le_f32: _mm256_cmp_ps::<_CMP_LE_OQ>,
        }
        joined (a: Double, b: Double) -> Mask {
            eq64: _mm256_cmpeq_epi64, lt_u64: below64, lt_i64: |a, b| _mm256_cmpgt_epi64(b, a),
            eq_f64: _mm256_cmp_pd::<_CMP_EQ_OQ>, lt_f64: _mm256_cmp_pd::<_CMP_LT_OQ>, le_f64: _mm256_cmp_pd::<_CMP_LE_OQ>,
        }
        whole (c: Mask, a: Double, b: Double) -> Double {
            select64: |c, a: [__m256i; 2], b: [__m256i; 2]| [blend64(widen(c)[0], a[0], b[0]), blend64(widen(c)[1], a[1], b[1])],
        }
        split (a: Single) -> Double {
            i32_to_i64: _mm256_cvtepi32_epi64, u32_to_i64: _mm256_cvtepu32_epi64,
            f32_to_f64: _mm256_cvtps_pd, i32_to_f64: _mm256_cvtepi32_pd,
        }
        whole (a: Double) -> Single { i64_to_i32: join_mask }
        joined (a: Double) -> Single { f64_to_f32: _mm256_cvtpd_ps, f64_to_i32: _mm256_cvttpd_epi32 }
    }

    enabled! {
        unsafe fn bits(mask: Self::Mask) -> u64 {
            (0..K).fold(0, |bits, k| bits | (_mm256_movemask_ps(cast(mask[k])) as u64) << (8 * k))
        }

        unsafe fn from_bits(bits: u64) -> Self::Mask {
            let lanes = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
            for_k!(k => _mm256_cmpeq_epi32(_mm256_and_si256(_mm256_set1_epi32((bits >> (8 * k)) as i32), lanes), lanes))
        }

        unsafe fn splat(value: bool) -> Self::Mask {
            [_mm256_set1_epi32(-i32::from(value)); K]
        }

        unsafe fn any(mask: Self::Mask) -> bool {
            let mut any = mask[0];
            for part in mask {
                any = _mm256_or_si256(any, part);
            }
            _mm256_movemask_ps(cast(any)) != 0
        }

        unsafe fn splat32(value: u32) -> Self::Single {
            [_mm256_set1_epi32(value as i32); K]
        }

        unsafe fn splat64(value: u64) -> Self::Double {
            [[_mm256_set1_epi64x(value as i64); 2]; K]
        }

        // There are no masked loads of 8 or 16 bits.
        unsafe fn load8(from: *const u8, mask: Self::Mask) -> Self::Single {
            if !Self::all(mask) {
                return Self::gather8(from, Self::iota(), mask);
            }
            for_k!(k => _mm256_cvtepu8_epi32(_mm_loadl_epi64(from.add(8 * k).cast())))
        }

        unsafe fn load16(from: *const u16, mask: Self::Mask) -> Self::Single {
            if !Self::all(mask) {
                return Self::gather16(from, Self::iota(), mask);
            }
            for_k!(k => _mm256_cvtepu16_epi32(_mm_loadu_si128(from.add(8 * k).cast())))
        }

        unsafe fn load32(from: *const u32, mask: Self::Mask) -> Self::Single {
            for_k!(k => _mm256_maskload_epi32(from.wrapping_add(8 * k).cast(), mask[k]))
        }

        unsafe fn load64(from: *const u64, mask: Self::Mask) -> Self::Double {
            for_k!(k => [
                _mm256_maskload_epi64(from.wrapping_add(8 * k).cast(), widen(mask[k])[0]),
                _mm256_maskload_epi64(from.wrapping_add(8 * k + 4).cast(), widen(mask[k])[1]),
            ])
        }

        unsafe fn store8(to: *mut u8, mask: Self::Mask, value: Self::Single) {
            for k in 0..K {
                let bytes = _mm_shuffle_epi8(low_halves(value[k]), _mm_set1_epi64x(0x0e0c_0a08_0604_0200));
                store_lanes(to.wrapping_add(8 * k), mask[k], cast(_mm_cvtsi128_si64(bytes)));
            }
        }

        unsafe fn store16(to: *mut u16, mask: Self::Mask, value: Self::Single) {
            for k in 0..K {
                store_lanes(to.wrapping_add(8 * k), mask[k], cast(low_halves(value[k])));
            }
        }

        unsafe fn store32(to: *mut u32, mask: Self::Mask, value: Self::Single) {
            for k in 0..K {
                _mm256_maskstore_epi32(to.wrapping_add(8 * k).cast(), mask[k], value[k]);
            }
        }

        unsafe fn store64(to: *mut u64, mask: Self::Mask, value: Self::Double) {
            for k in 0..K {
                _mm256_maskstore_epi64(to.wrapping_add(8 * k).cast(), widen(mask[k])[0], value[k][0]);
                _mm256_maskstore_epi64(to.wrapping_add(8 * k + 4).cast(), widen(mask[k])[1], value[k][1]);
            }
        }

        unsafe fn gather8(from: *const u8, index: Self::Single, mask: Self::Mask) -> Self::Single {
            for_k!(k => gather_part(from, index[k], mask[k]))
        }

        unsafe fn gather16(from: *const u16, index: Self::Single, mask: Self::Mask) -> Self::Single {
            for_k!(k => gather_part(from, index[k], mask[k]))
        }

        unsafe fn gather32(from: *const u32, index: Self::Single, mask: Self::Mask) -> Self::Single {
            for_k!(k => _mm256_mask_i32gather_epi32::<4>(_mm256_setzero_si256(), from.cast(), index[k], mask[k]))
        }

        unsafe fn gather64(from: *const u64, index: Self::Single, mask: Self::Mask) -> Self::Double {
            let zero = _mm256_setzero_si256();
            for_k!(k => [
                _mm256_mask_i32gather_epi64::<8>(zero, from.cast(), split(index[k])[0], widen(mask[k])[0]),
                _mm256_mask_i32gather_epi64::<8>(zero, from.cast(), split(index[k])[1], widen(mask[k])[1]),
            ])
        }

        unsafe fn load_field<const STEP: usize, const FIELD: usize>(from: *const u32) -> Self::Single {
            for_k!(k => {
                let mut field = _mm256_setzero_si256();
                for part in 0..STEP {
                    let numbers = _mm256_loadu_si256(from.add(8 * (k * STEP + part)).cast());
                    field = shuffle(field, numbers, |lane| (lane * STEP + FIELD).checked_sub(8 * part).filter(|&at| at < 8));
                }
                field
            })
        }

        unsafe fn store_field<const STEP: usize, const FIELD: usize>(to: *mut u32, value: Self::Single) {
            for (k, value) in value.into_iter().enumerate() {
                for part in 0..STEP {
                    let place = to.add(8 * (k * STEP + part)).cast();
                    let source = |at| Some((8 * part + at) / STEP).filter(|_| (8 * part + at) % STEP == FIELD);
                    _mm256_storeu_si256(place, shuffle(_mm256_loadu_si256(place), value, source));
                }
            }
        }
    }
}

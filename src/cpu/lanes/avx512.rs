//! Gangs of 16 · `K` lanes on AVX-512.

use std::arch::x86_64::*;

use super::Lanes;
use super::table::cast;

pub struct Avx512<const K: usize>;

const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
const DOWN: i32 = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC;
const UP: i32 = _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC;

/// Enables the instruction set in each function.
macro_rules! enabled {
    ($($function:item)*) => {$(
        #[inline]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
        $function
    )*};
}

enabled! {
    unsafe fn split(vector: __m512i) -> [__m256i; 2] {
        [_mm512_castsi512_si256(vector), _mm512_extracti64x4_epi64::<1>(vector)]
    }

    /// Hides how a value was made. LLVM 22 fuses two bitwise operations and a select into a masked
    /// `vpternlog`, and can give that the table for another order of its operands.
    unsafe fn opaque(mut vector: __m512i) -> __m512i {
        std::arch::asm!("/* {0} */", inout(zmm_reg) vector, options(pure, nomem, nostack, preserves_flags));
        vector
    }

    unsafe fn or(a: __m512i, b: __m512i) -> __m512i {
        opaque(_mm512_or_si512(a, b))
    }

    unsafe fn xor(a: __m512i, b: __m512i) -> __m512i {
        opaque(_mm512_xor_si512(a, b))
    }

    unsafe fn join_single([low, high]: [__m256i; 2]) -> __m512i {
        _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high)
    }

    unsafe fn join_mask([low, high]: [u8; 2]) -> u16 {
        _mm512_kunpackb(high.into(), low.into())
    }

    /// There is no gather of `T`, which has 1 or 2 bytes. This reads the aligned word around each, which
    /// lies on the same page, and drops its other bytes. Those are not ours, so an intrinsic must not read them.
    unsafe fn gather_part<T>(from: *const T, index: __m512i, mask: u16) -> __m512i {
        let skew = from.addr() % 4;
        let scaled = if size_of::<T>() == 2 { _mm512_add_epi32(index, index) } else { index };
        let byte = _mm512_add_epi32(scaled, _mm512_set1_epi32(skew as i32));
        let mut words = _mm512_setzero_si512();
        std::arch::asm!(
            "vpgatherdd {words} {{{mask}}}, [{base} + 4 * {index}]",
            words = inout(zmm_reg) words, mask = inout(kreg) mask => _,
            base = in(reg) from.wrapping_byte_sub(skew), index = in(zmm_reg) _mm512_srai_epi32::<2>(byte),
            options(nostack, preserves_flags, pure, readonly),
        );
        let shift = _mm512_and_si512(_mm512_slli_epi32::<3>(byte), _mm512_set1_epi32(24));
        _mm512_and_si512(_mm512_srlv_epi32(words, shift), _mm512_set1_epi32((1 << (8 * size_of::<T>())) - 1))
    }

    /// The permutation that applies `source` to each lane, and the lanes for which it gives one.
    unsafe fn shuffle(source: impl Fn(usize) -> Option<usize>) -> (__m512i, u16) {
        let (mut index, mut mask) = ([0u32; 16], 0);
        for (lane, index) in index.iter_mut().enumerate() {
            *index = source(lane).unwrap_or(0) as u32;
            mask |= u16::from(source(lane).is_some()) << lane;
        }
        (cast(index), mask)
    }
}

// SAFETY: the vectors are arrays of registers, which hold their lanes in order.
unsafe impl<const K: usize> Lanes for Avx512<K> {
    const N: usize = 16 * K;
    const FUSES: bool = true;
    type Mask = [u16; K];
    type Single = [__m512i; K];
    type Double = [[__m512i; 2]; K];

    table! {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
        whole (a: Mask, b: Mask) -> Mask { and: _kand_mask16, or: _kor_mask16, xor: _kxor_mask16 }
        whole (a: Single, b: Single) -> Single {
            add32: _mm512_add_epi32, sub32: _mm512_sub_epi32, mul32: _mm512_mullo_epi32,
            and32: _mm512_and_si512, or32: or, xor32: xor,
            shl32: _mm512_sllv_epi32, shr_u32: _mm512_srlv_epi32, shr_i32: _mm512_srav_epi32,
            min_u32: _mm512_min_epu32, min_i32: _mm512_min_epi32, max_u32: _mm512_max_epu32, max_i32: _mm512_max_epi32,
            add_f32: _mm512_add_ps, sub_f32: _mm512_sub_ps, mul_f32: _mm512_mul_ps, div_f32: _mm512_div_ps,
        }
        halves (a: Double, b: Double) -> Double {
            add64: _mm512_add_epi64, sub64: _mm512_sub_epi64, mul64: _mm512_mullo_epi64,
            and64: _mm512_and_si512, or64: or, xor64: xor,
            shl64: _mm512_sllv_epi64, shr_u64: _mm512_srlv_epi64, shr_i64: _mm512_srav_epi64,
            min_u64: _mm512_min_epu64, min_i64: _mm512_min_epi64, max_u64: _mm512_max_epu64, max_i64: _mm512_max_epi64,
            add_f64: _mm512_add_pd, sub_f64: _mm512_sub_pd, mul_f64: _mm512_mul_pd, div_f64: _mm512_div_pd,
        }
        whole (a: Single) -> Single {
            sqrt_f32: _mm512_sqrt_ps, floor_f32: _mm512_roundscale_ps::<DOWN>, ceil_f32: _mm512_roundscale_ps::<UP>,
            round_f32: _mm512_roundscale_ps::<NEAREST>,
            i32_to_f32: _mm512_cvtepi32_ps, u32_to_f32: _mm512_cvtepu32_ps,
            f32_to_i32: _mm512_cvttps_epi32, f32_to_u32: _mm512_cvttps_epu32,
        }
        halves (a: Double) -> Double {
            sqrt_f64: _mm512_sqrt_pd, floor_f64: _mm512_roundscale_pd::<DOWN>, ceil_f64: _mm512_roundscale_pd::<UP>,
            round_f64: _mm512_roundscale_pd::<NEAREST>,
            i64_to_f64: _mm512_cvtepi64_pd, u64_to_f64: _mm512_cvtepu64_pd,
            f64_to_i64: _mm512_cvttpd_epi64, f64_to_u64: _mm512_cvttpd_epu64,
        }
        whole (a: Single, b: Single, c: Single) -> Single { fma_f32: _mm512_fmadd_ps }
        halves (a: Double, b: Double, c: Double) -> Double { fma_f64: _mm512_fmadd_pd }
        whole (a: Single, b: Single) -> Mask {
            eq32: _mm512_cmpeq_epi32_mask, lt_u32: _mm512_cmplt_epu32_mask, lt_i32: _mm512_cmplt_epi32_mask,
            eq_f32: _mm512_cmp_ps_mask::<_CMP_EQ_OQ>, lt_f32: _mm512_cmp_ps_mask::<_CMP_LT_OQ>,
            le_f32: _mm512_cmp_ps_mask::<_CMP_LE_OQ>,
        }
        joined (a: Double, b: Double) -> Mask {
            eq64: _mm512_cmpeq_epi64_mask, lt_u64: _mm512_cmplt_epu64_mask, lt_i64: _mm512_cmplt_epi64_mask,
            eq_f64: _mm512_cmp_pd_mask::<_CMP_EQ_OQ>, lt_f64: _mm512_cmp_pd_mask::<_CMP_LT_OQ>,
            le_f64: _mm512_cmp_pd_mask::<_CMP_LE_OQ>,
        }
        whole (c: Mask, a: Single, b: Single) -> Single {
            select32: |c, a, b| _mm512_mask_blend_epi32(c, b, a), select_f32: |c, a, b| _mm512_mask_blend_ps(c, b, a),
        }
        whole (c: Mask, a: Double, b: Double) -> Double {
            select64: |c: u16, a: [__m512i; 2], b: [__m512i; 2]| {
                [_mm512_mask_blend_epi64(c as u8, b[0], a[0]), _mm512_mask_blend_epi64((c >> 8) as u8, b[1], a[1])]
            },
        }
        split (a: Single) -> Double {
            i32_to_i64: _mm512_cvtepi32_epi64, u32_to_i64: _mm512_cvtepu32_epi64, f32_to_f64: _mm512_cvtps_pd,
            i32_to_f64: _mm512_cvtepi32_pd, u32_to_f64: _mm512_cvtepu32_pd,
            f32_to_i64: _mm512_cvttps_epi64, f32_to_u64: _mm512_cvttps_epu64,
        }
        joined (a: Double) -> Single {
            i64_to_i32: _mm512_cvtepi64_epi32, f64_to_f32: _mm512_cvtpd_ps,
            i64_to_f32: _mm512_cvtepi64_ps, u64_to_f32: _mm512_cvtepu64_ps,
            f64_to_i32: _mm512_cvttpd_epi32, f64_to_u32: _mm512_cvttpd_epu32,
        }
    }

    enabled! {
        unsafe fn bits(mask: Self::Mask) -> u64 {
            (0..K).fold(0, |bits, k| bits | u64::from(mask[k]) << (16 * k))
        }

        unsafe fn from_bits(bits: u64) -> Self::Mask {
            for_k!(k => (bits >> (16 * k)) as u16)
        }

        unsafe fn any(mask: Self::Mask) -> bool {
            mask.into_iter().fold(0, |any, part| any | part) != 0
        }

        unsafe fn splat32(value: u32) -> Self::Single {
            [_mm512_set1_epi32(value as i32); K]
        }

        unsafe fn splat64(value: u64) -> Self::Double {
            [[_mm512_set1_epi64(value as i64); 2]; K]
        }

        unsafe fn load8(from: *const u8, mask: Self::Mask) -> Self::Single {
            for_k!(k => _mm512_cvtepu8_epi32(_mm_maskz_loadu_epi8(mask[k], from.wrapping_add(16 * k).cast())))
        }

        unsafe fn load16(from: *const u16, mask: Self::Mask) -> Self::Single {
            for_k!(k => _mm512_cvtepu16_epi32(_mm256_maskz_loadu_epi16(mask[k], from.wrapping_add(16 * k).cast())))
        }

        unsafe fn load32(from: *const u32, mask: Self::Mask) -> Self::Single {
            for_k!(k => _mm512_maskz_loadu_epi32(mask[k], from.wrapping_add(16 * k).cast()))
        }

        unsafe fn load64(from: *const u64, mask: Self::Mask) -> Self::Double {
            for_k!(k => [
                _mm512_maskz_loadu_epi64(mask[k] as u8, from.wrapping_add(16 * k).cast()),
                _mm512_maskz_loadu_epi64((mask[k] >> 8) as u8, from.wrapping_add(16 * k + 8).cast()),
            ])
        }

        unsafe fn store8(to: *mut u8, mask: Self::Mask, value: Self::Single) {
            for k in 0..K {
                _mm_mask_storeu_epi8(to.wrapping_add(16 * k).cast(), mask[k], _mm512_cvtepi32_epi8(value[k]));
            }
        }

        unsafe fn store16(to: *mut u16, mask: Self::Mask, value: Self::Single) {
            for k in 0..K {
                _mm256_mask_storeu_epi16(to.wrapping_add(16 * k).cast(), mask[k], _mm512_cvtepi32_epi16(value[k]));
            }
        }

        unsafe fn store32(to: *mut u32, mask: Self::Mask, value: Self::Single) {
            for k in 0..K {
                _mm512_mask_storeu_epi32(to.wrapping_add(16 * k).cast(), mask[k], value[k]);
            }
        }

        unsafe fn store64(to: *mut u64, mask: Self::Mask, value: Self::Double) {
            for k in 0..K {
                _mm512_mask_storeu_epi64(to.wrapping_add(16 * k).cast(), mask[k] as u8, value[k][0]);
                _mm512_mask_storeu_epi64(to.wrapping_add(16 * k + 8).cast(), (mask[k] >> 8) as u8, value[k][1]);
            }
        }

        unsafe fn gather8(from: *const u8, index: Self::Single, mask: Self::Mask) -> Self::Single {
            for_k!(k => gather_part(from, index[k], mask[k]))
        }

        unsafe fn gather16(from: *const u16, index: Self::Single, mask: Self::Mask) -> Self::Single {
            for_k!(k => gather_part(from, index[k], mask[k]))
        }

        unsafe fn gather32(from: *const u32, index: Self::Single, mask: Self::Mask) -> Self::Single {
            for_k!(k => _mm512_mask_i32gather_epi32::<4>(_mm512_setzero_si512(), mask[k], index[k], from.cast()))
        }

        unsafe fn gather64(from: *const u64, index: Self::Single, mask: Self::Mask) -> Self::Double {
            let zero = _mm512_setzero_si512();
            for_k!(k => [
                _mm512_mask_i32gather_epi64::<8>(zero, mask[k] as u8, split(index[k])[0], from.cast()),
                _mm512_mask_i32gather_epi64::<8>(zero, (mask[k] >> 8) as u8, split(index[k])[1], from.cast()),
            ])
        }

        unsafe fn load_field<const STEP: usize, const FIELD: usize>(from: *const u32) -> Self::Single {
            for_k!(k => {
                let mut field = _mm512_setzero_si512();
                for part in 0..STEP {
                    let (index, mask) = shuffle(|lane| (lane * STEP + FIELD).checked_sub(16 * part).filter(|&at| at < 16));
                    let numbers = _mm512_loadu_si512(from.add(16 * (k * STEP + part)).cast());
                    field = _mm512_mask_permutexvar_epi32(field, mask, index, numbers);
                }
                field
            })
        }

        // Where all the fields are stored in turn, the optimiser drops the loads and all but the last stores.
        unsafe fn store_field<const STEP: usize, const FIELD: usize>(to: *mut u32, value: Self::Single) {
            for (k, value) in value.into_iter().enumerate() {
                for part in 0..STEP {
                    let (index, mask) = shuffle(|at| Some((16 * part + at) / STEP).filter(|_| (16 * part + at) % STEP == FIELD));
                    let place = to.add(16 * (k * STEP + part)).cast();
                    _mm512_storeu_si512(place, _mm512_mask_permutexvar_epi32(_mm512_loadu_si512(place), mask, index, value));
                }
            }
        }
    }
}

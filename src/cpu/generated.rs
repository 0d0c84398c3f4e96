//! What generated CPU code needs of the runtime.

/// Defines an entry for each Rust path, beside the generated function `run`.
///
/// They are `#[inline]`, so only a crate that launches the kernel compiles them to machine code.
#[doc(hidden)]
#[macro_export]
macro_rules! __rust_entries {
    () => {
        $crate::__rust_entries!(scalar, SCALAR, true, { ::core::cfg!(target_feature = "fma") }, all());
        $crate::__rust_entries!(portable, PORTABLE, false, { ::core::cfg!(any(target_feature = "fma", target_arch = "aarch64")) }, all());
        $crate::__rust_entries!(avx2, AVX2, false, true, target_arch = "x86_64", "avx2,fma,bmi1,bmi2,lzcnt,popcnt");
        $crate::__rust_entries!(avx512, AVX512, false, true, target_arch = "x86_64", "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,fma,bmi1,bmi2,lzcnt,popcnt");
    };
    ($name:ident, $constant:ident, $scalar:literal, $fma:tt, $exists:meta $(, $features:literal)?) => {
        #[cfg($exists)]
        #[inline]
        $(#[target_feature(enable = $features)])?
        unsafe extern "C-unwind" fn $name(frame: *const u64, count: usize) -> u64 {
            // SAFETY: the runtime filled the frame for this kernel, and chose this path for the CPU.
            unsafe { run::<$fma, $scalar>(frame, count) }
        }
        #[cfg($exists)]
        pub const $constant: Option<$crate::__private::Entry> = Some($name);
        #[cfg(not($exists))]
        pub const $constant: Option<$crate::__private::Entry> = None;
    };
}

/// Whether a kernel may lack ISPC code, given the value of `PARLANE_STRICT` when it was built.
pub const fn may_lack_ispc(strict: Option<&str>) -> bool {
    let strict = match strict {
        None => false,
        Some(text) => match text.as_bytes() {
            b"" | b"0" => false,
            b"1" => true,
            _ => panic!("PARLANE_STRICT must be 0 or 1"),
        },
    };
    !(strict && cfg!(all(feature = "ispc", target_arch = "x86_64")))
}

/// `a * b + c` with one rounding, for ISPC, which cannot ask for that itself.
#[cfg(all(feature = "ispc", target_arch = "x86_64"))]
mod fused {
    macro_rules! fused {
        ($($name:ident $ty:ty),*) => {$(
            /// # Safety
            ///
            /// Each pointer is to `count` numbers, and those of `a` are apart from the others.
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name(a: *mut $ty, b: *const $ty, c: *const $ty, count: usize) {
                #[inline(always)]
                fn plain(a: &mut [$ty], b: &[$ty], c: &[$ty]) {
                    a.iter_mut().zip(b).zip(c).for_each(|((a, &b), &c)| *a = a.mul_add(b, c));
                }
                #[target_feature(enable = "avx2,fma")]
                fn fast(a: &mut [$ty], b: &[$ty], c: &[$ty]) {
                    plain(a, b, c);
                }
                // SAFETY: the caller vouches for the pointers, and the AVX2 level includes FMA.
                unsafe {
                    let (b, c) = (std::slice::from_raw_parts(b, count), std::slice::from_raw_parts(c, count));
                    let a = std::slice::from_raw_parts_mut(a, count);
                    if crate::cpu::supports(crate::Backend::RustAvx2) { fast(a, b, c) } else { plain(a, b, c) }
                }
            }
        )*};
    }

    fused!(parlane_fma_f32 f32, parlane_fma_f64 f64);
}

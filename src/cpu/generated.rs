//! What generated CPU code needs of the runtime.

/// Defines an entry for each Rust path, beside the generated functions.
///
/// `items` runs one item at a time. With no arguments every path is that loop, which the optimiser
/// vectorises as it can. Otherwise `$whole` runs full gangs of that many registers, if `$narrows`
/// lets it, and `$rest` masked gangs of one. `$size` is the number of statements in a gang.
///
/// The entries are `#[inline]`, so only a crate that launches the kernel compiles them to machine code.
#[doc(hidden)]
#[macro_export]
macro_rules! __rust_entries {
    ($($whole:ident, $rest:ident, $narrows:literal, $size:literal, $avx2:literal, $avx512:literal)?) => {
        $crate::__rust_entries!(@entry scalar SCALAR [all()] [] |frame, count| {
            items::<{ ::core::cfg!(target_feature = "fma") }, true>(frame, 0, count)
        });
        $crate::__rust_entries!(@entry portable PORTABLE [all()] [] |frame, count| {
            type Gang = $crate::__private::lanes::Portable<2>;
            let mut first = 0;
            $($crate::__rust_entries!(@whole $whole, Gang, $narrows, $size, frame, first, count);)?
            items::<{ <Gang as $crate::__private::lanes::Lanes>::FUSES }, false>(frame, first, count)
        });
        $crate::__rust_entries!(@entry avx2 AVX2 [target_arch = "x86_64"] ["avx2,fma,bmi1,bmi2,lzcnt,popcnt"] |frame, count| {
            $($crate::__rust_entries!(@gangs Avx2, $avx2, $whole, $rest, $narrows, $size, frame, count);)?
            items::<true, false>(frame, 0, count)
        });
        $crate::__rust_entries!(@entry avx512 AVX512 [target_arch = "x86_64"]
            ["avx512f,avx512bw,avx512cd,avx512dq,avx512vl,fma,bmi1,bmi2,lzcnt,popcnt"] |frame, count| {
            $($crate::__rust_entries!(@gangs Avx512, $avx512, $whole, $rest, $narrows, $size, frame, count);)?
            items::<true, false>(frame, 0, count)
        });
    };
    // Without optimisation each vector has a place of its own on the stack, which limits the size.
    (@whole $whole:ident, $gang:ty, $narrows:literal, $size:literal, $frame:ident, $first:ident, $count:ident) => {
        if const { $size <= if ::core::cfg!(debug_assertions) { 500 } else { 4000 } }
            && (!$narrows || $crate::__private::Frame($frame).is_narrow())
        {
            $first = $count - $count % <$gang as $crate::__private::lanes::Lanes>::N as u64;
            if let fault @ 1.. = $whole::<$gang, true>($frame, 0, $first) {
                return fault;
            }
        }
    };
    (@gangs $isa:ident, $k:literal, $whole:ident, $rest:ident, $narrows:literal, $size:literal, $frame:ident, $count:ident) => {
        let mut first = 0;
        $crate::__rust_entries!(@whole $whole, $crate::__private::lanes::$isa<$k>, $narrows, $size, $frame, first, $count);
        if const { $size <= 1500 || !::core::cfg!(debug_assertions) } {
            return $rest::<$crate::__private::lanes::$isa<1>, false>($frame, first, $count);
        }
    };
    (@entry $name:ident $constant:ident [$exists:meta] [$($features:literal)?] |$frame:ident, $count:ident| $body:block) => {
        #[cfg($exists)]
        #[inline]
        $(#[target_feature(enable = $features)])?
        unsafe extern "C-unwind" fn $name($frame: *const u64, count: usize) -> u64 {
            let $count = count as u64;
            // SAFETY: the runtime filled the frame for this kernel, and chose this path for the CPU.
            unsafe { $body }
        }
        #[cfg($exists)]
        pub const $constant: Option<$crate::__private::Entry> = Some($name);
        #[cfg(not($exists))]
        pub const $constant: Option<$crate::__private::Entry> = None;
    };
}

/// Whether the crate that holds this copy of the function is optimised, which no `cfg` tells.
///
/// It is `#[inline]` as the entries are, and a [`Def`](crate::kernel::Def) points to both, so the same crate
/// compiles both. Only an optimiser inlines `one_call_deeper`, and so sees one depth of the stack twice.
#[inline]
pub fn is_optimised() -> bool {
    #[inline]
    fn one_call_deeper() -> usize {
        super::stack::depth()
    }
    // A direct call would be inlined before this function leaves an optimised parlane. Only the code generator
    // sees through a table.
    const CALLS: &[fn() -> usize] = &[one_call_deeper];
    CALLS[0]() == super::stack::depth()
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

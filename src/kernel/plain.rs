//! The two kernels that work for any element type, since they never look inside one.

use std::marker::PhantomData;

use super::{CudaBody, Def, Frame, HEADER, OUT, Param, ParamKind, Traits};
use crate::Element;

pub(crate) struct Kernels<T>(PhantomData<T>);

impl<T: Element> Kernels<T> {
    const TRAITS: Traits = Traits { cost: Some(1 + size_of::<T>().div_ceil(4) as u32), ..Traits::UNKNOWN };

    /// `fn(x: &T) -> T`. Its CPU code is `copy`.
    pub const COPY: &'static Def = &Def {
        name: "copy",
        params: &[Param::of::<T>("x", ParamKind::Read)],
        cpu: [None; 8],
        pairs: None,
        is_optimised: || true,
        cuda: CudaBody::Generated(if size_of::<T>() > 0 {
            include_str!("../../kernels/copy.cuh")
        } else {
            NOTHING
        }),
        sites: &[],
        traits: Traits { copies: true, ..Self::TRAITS },
    };

    /// `fn(out: &mut T, value: T)`. Its CPU code is `fill`.
    pub const FILL: &'static Def = &Def {
        name: "fill",
        params: &[Param::of::<T>("out", ParamKind::Write), Param::of::<T>("value", ParamKind::Value(0))],
        traits: Traits { overwrites: 1, ..Self::TRAITS },
        ..*Self::COPY
    };
}

const NOTHING: &str = "template <typename... T> PL_INLINE u32 pl_body(T...) { return 0; }";

/// # Safety
///
/// The frame is one for `Kernels::<T>::COPY`.
pub(crate) unsafe extern "C-unwind" fn copy<T>(words: *const u64, count: usize) -> u64 {
    // SAFETY: both words point to `count` elements, and an output overlaps no input.
    unsafe { Frame(words).ptr::<T>(OUT).copy_from_nonoverlapping(Frame(words).ptr(HEADER), count) };
    0
}

/// # Safety
///
/// The frame is one for `Kernels::<T>::FILL`.
pub(crate) unsafe extern "C-unwind" fn fill<T: Copy>(words: *const u64, count: usize) -> u64 {
    // SAFETY: the words point to this call's own elements, and to the value.
    let (elements, value) =
        unsafe { (Frame(words).slice_mut::<T>(HEADER, count), &*Frame(words).ptr(HEADER + 1)) };
    repeat(elements, value);
    0
}

/// `slice::fill` would call a hand-written `clone`, and put the value on the stack.
fn repeat<T: Copy>(elements: &mut [T], value: &T) {
    for element in elements {
        std::slice::from_mut(element).copy_from_slice(std::slice::from_ref(value));
    }
}

//! Plain closures as kernels, and the values that items return.

use std::ptr;

use super::{Call, CudaBody, Def, Frame, KEEP, Kernel, OUT};
use crate::element::{Element, Type};

/// What an item can return: nothing, an [`Element`], or an `Option` of one. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot return `{Self}`",
    note = "return nothing, an element type, or an `Option` of an element type"
)]
pub trait Returned: sealed::Sealed + Sized {
    /// The type of the value that is stored.
    #[doc(hidden)]
    type Stored;
    /// Its description, if there is one.
    #[doc(hidden)]
    const STORED: Option<&'static Type>;
    /// Whether an item can go without a value.
    #[doc(hidden)]
    const OPTIONAL: bool = false;

    /// Stores the result of the item that comes `item` places after the frame's first.
    ///
    /// # Safety
    ///
    /// The frame has room for that item's result.
    #[doc(hidden)]
    unsafe fn store(self, frame: Frame, item: usize);
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for () {}
    impl<T: crate::Element> Sealed for T {}
    impl<T: crate::Element> Sealed for Option<T> {}
}

impl Returned for () {
    type Stored = ();
    const STORED: Option<&'static Type> = None;

    #[inline(always)]
    unsafe fn store(self, _: Frame, _: usize) {}
}

impl<T: Element> Returned for T {
    type Stored = T;
    const STORED: Option<&'static Type> = Some(T::TYPE);

    #[inline(always)]
    unsafe fn store(self, frame: Frame, item: usize) {
        // SAFETY: the caller vouches for the room.
        unsafe { frame.ptr::<T>(OUT).add(item).write(self) }
    }
}

impl<T: Element> Returned for Option<T> {
    type Stored = T;
    const OPTIONAL: bool = true;
    const STORED: Option<&'static Type> = Some(T::TYPE);

    #[inline(always)]
    unsafe fn store(self, frame: Frame, item: usize) {
        // SAFETY: the caller vouches for the room, which for an `Option` includes the flags.
        unsafe {
            frame.ptr::<bool>(KEEP).add(item).write(self.is_some());
            if let Some(value) = self {
                value.store(frame, item);
            }
        }
    }
}

static CLOSURE: Def = Def {
    name: "{closure}",
    params: &[],
    cpu: [None; 8],
    pairs: None,
    is_optimised: || true,
    cuda: CudaBody::None,
    sites: &[],
    traits: super::Traits::UNKNOWN,
};

unsafe extern "C-unwind" fn entry<F: Fn(usize) -> R, R: Returned>(words: *const u64, count: usize) -> u64 {
    let frame = Frame(words);
    // SAFETY: `as_call` pairs this entry with an `F`, and the runtime makes room for `count` results.
    unsafe {
        let (closure, start) = (frame.closure::<F>(), frame.start());
        for item in 0..count {
            closure(start + item).store(frame, item);
        }
    }
    0
}

// SAFETY: the entry stores what the closure returns, and the closure can be shared among threads.
unsafe impl<F: Fn(usize) -> R + Sync, R: Returned> Kernel for F {
    type Output = R;

    #[inline(always)]
    fn as_call(&self) -> Call<'_> {
        let closure = Some((ptr::from_ref(self).cast(), entry::<F, R> as _));
        Call { def: &CLOSURE, buffers: &[], values: ptr::null(), closure }
    }
}

//! Ready-made kernels. A program holds the code of only those that it launches.
//!
//! Each can also be called as a plain function, on one element.
//!
//! ```
//! use parlane::{Device, Tensor, ops, transform, vectorized};
//!
//! let device = Device::best();
//! let a = Tensor::from_slice(&device, &[1, 2, 3])?;
//! let row = Tensor::from_slice(&device, &[10, 20])?.reshape([2, 1])?;
//! let mut sums = Tensor::<i32>::zeros(&device, [2, 3])?;
//! transform(&device, &mut sums, vectorized!(ops::add, &a, &row))?;
//! assert_eq!(sums.to_vec()?, [11, 12, 13, 21, 22, 23]);
//! # Ok::<(), parlane::Error>(())
//! ```

use std::ptr;

use crate::element::{ScalarType, Type};
use crate::kernel::{Bound, Call, Def, plain};
use crate::{Arg, ArgMut, Backend, Device, Element, Kernel};

include!("../kernels/ops.rs");

pub use generated::*;

/// Returns its argument, which can be any element. This is how a consumer takes a tensor as it is.
pub fn copy<T: Element>(x: &T) -> T {
    *x
}

/// Stores `value`, which can be any element.
pub fn fill<T: Element>(out: &mut T, value: T) {
    *out = value;
}

/// A kernel cannot be generic over all elements. So these two take generated code for scalars, and the
/// plain kernel for arrays and structs.
macro_rules! for_any_element {
    ($name:ident $plain:ident ($buffer:ident: $arg:ident $(, $value:ident: $ty:ty)?) -> $output:ty) => {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        #[must_use = "a kernel does nothing until a consumer launches it"]
        pub struct $name<'a, T> {
            bound: Bound<'a, T, $output, ($($ty,)?), 1>,
        }

        impl<'a, T: Element> $name<'a, T> {
            const DEF: &'static Def = for_any_element!(@pick $name $plain:
                Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64, Usize usize, F32 f32, F64 f64);

            #[doc(hidden)]
            #[inline(always)]
            pub fn bind($buffer: impl $arg<'a, Element = T> $(, $value: $ty)?) -> Self {
                // SAFETY: each choice has this signature, for `T`.
                Self { bound: unsafe { Bound::new(Self::DEF, [$buffer.into_raw()], ($($value,)?)) } }
            }

            /// The path that a launch on `device` takes.
            pub fn backend(&self, device: &Device) -> Backend {
                Kernel::backend(self, device)
            }
        }

        for_any_element!(@kernel $name $output: $name<'_, T>, &mut $name<'_, T>);
    };
    (@pick $name:ident $plain:ident: $($variant:ident $ty:ident),*) => {
        match T::TYPE {
            $(Type::Scalar(ScalarType::$variant) => generated::$name::<$ty>::DEF,)*
            _ => plain::Kernels::<T>::$plain,
        }
    };
    (@kernel $name:ident $output:ty: $($target:ty),*) => {$(
        // SAFETY: it stands for the bound kernel, and the plain entry has that kernel's signature.
        unsafe impl<T: Element> Kernel for $target {
            type Output = $output;

            #[inline(always)]
            fn as_call(&self) -> Call<'_> {
                Call { closure: Some((ptr::null(), plain::$name::<T>)), ..self.bound.as_call() }
            }
        }
    )*};
}

for_any_element!(copy COPY (x: Arg) -> T);
for_any_element!(fill FILL (out: ArgMut, value: T) -> ());

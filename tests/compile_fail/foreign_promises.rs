//! The `unsafe` of a foreign kernel vouches for hand-written bodies, and for nothing else.

use parlane::foreign_kernel;

type Maybe = Option<u64>;
foreign_kernel! { unsafe extern { fn optional(x: &u64) -> Maybe { wide: |_, _| {} } } }

foreign_kernel! { unsafe extern { fn unchecked(x: &mut u32) { wide: |x| *x.get_unchecked_mut(0) = 7 } } }

foreign_kernel! { unsafe extern { #[cfg_attr(all(), cfg(any()))] fn without_its_type() -> u64 {} } }

foreign_kernel! { unsafe extern { fn unsteady(x: &mut [u8; size_of_val(&__wide)]) {} } }

fn main() {}

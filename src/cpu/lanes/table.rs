//! Turns what an instruction set does to one register into what it does to a gang of `K`.
//!
//! The registers of a gang are independent, so the processor overlaps their long dependency chains.
//! For each `k` a gang has a mask, one register of 32-bit lanes and two of 64-bit lanes.

/// The same bits as another type of register.
#[inline(always)]
pub(super) unsafe fn cast<A: Copy, B: Copy>(value: A) -> B {
    const { assert!(size_of::<A>() == size_of::<B>()) };
    std::mem::transmute_copy(&value)
}

/// An array of `K` values of `$body`. A closure would not be inlined across target features.
macro_rules! for_k {
    ($k:ident => $body:expr) => {{
        let (mut out, mut $k) = ([std::mem::zeroed(); K], 0);
        while $k < K {
            out[$k] = $body;
            $k += 1;
        }
        out
    }};
}

/// Implements methods from groups of the form `how (arguments) -> result { method: function, ... }`.
///
/// With `whole`, the function gets the `k`th part of each argument. With `halves` it gets each of the
/// two registers of that part, and the two results are a `Double`. With `joined` they are the
/// halves of a `Single` or a `Mask`, for the module's `join_single` or `join_mask`. With `split` it
/// gets the halves of a `Single`, from the module's `split`. `$attr` enables the instruction set.
macro_rules! table {
    (#$attr:tt $($how:ident $args:tt -> $out:ident { $($name:ident: $function:expr),* $(,)? })*) => {$($(
        table!(@method #$attr $how $args $out $name $function);
    )*)*};
    (@method #$attr:tt $how:ident ($($arg:ident: $ty:ident),*) $out:ident $name:ident $function:expr) => {
        #[inline]
        #$attr
        #[allow(clippy::redundant_closure_call)]
        unsafe fn $name($($arg: Self::$ty),*) -> Self::$out {
            for_k!(k => table!(@$how $out, $function, $($arg[k]),*))
        }
    };
    (@whole $out:ident, $function:expr, $($part:expr),*) => { cast(($function)($(cast($part)),*)) };
    (@halves $out:ident, $function:expr, $($part:expr),*) => {
        [cast(($function)($(cast($part[0])),*)), cast(($function)($(cast($part[1])),*))]
    };
    (@split $out:ident, $function:expr, $part:expr) => { table!(@halves $out, $function, split($part)) };
    (@joined Single, $($rest:tt)*) => { join_single(table!(@halves Single, $($rest)*)) };
    (@joined Mask, $($rest:tt)*) => { join_mask(table!(@halves Mask, $($rest)*)) };
}

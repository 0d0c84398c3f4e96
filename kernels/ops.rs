// The kernels of `parlane::ops`. src/ops.rs includes this file.

#[crate::kernels]
mod generated {
    use parlane::prelude::*;

    /// Returns its argument.
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn copy<T: Scalar>(x: &T) -> T {
        *x
    }

    /// Stores `value`.
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn fill<T: Scalar>(out: &mut T, value: T) {
        *out = value;
    }

    /// `start + step * i`, where `i` is the item's flat index.
    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn iota<T: Number>(at: Index<1>, start: T, step: T) -> T {
        start + step * T::of(at.flat())
    }

    /// Converts to the output's type, as [`Scalar::cast`] does.
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64], U = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn cast<T: Scalar, U: Scalar>(x: &T) -> U {
        x.cast::<U>()
    }

    /// `a + b`. Integers wrap.
    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn add<T: Number>(a: &T, b: &T) -> T {
        *a + *b
    }

    /// `a - b`. Integers wrap.
    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn sub<T: Number>(a: &T, b: &T) -> T {
        *a - *b
    }

    /// `a * b`. Integers wrap.
    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn mul<T: Number>(a: &T, b: &T) -> T {
        *a * *b
    }

    /// `a / b`. An integer division by zero is a fault.
    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn div<T: Number>(a: &T, b: &T) -> T {
        *a / *b
    }

    /// `a % b`. An integer division by zero is a fault.
    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn rem<T: Number>(a: &T, b: &T) -> T {
        *a % *b
    }

    /// `-x`. Integers wrap.
    #[kernel(T = [i8, i16, i32, i64, f32, f64])]
    pub fn neg<T: Number + core::ops::Neg<Output = T>>(x: &T) -> T {
        -*x
    }

    /// The absolute value.
    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn abs<T: Number>(x: &T) -> T {
        x.abs()
    }

    /// The lesser of the two, and any number over NaN.
    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn min<T: Number>(a: &T, b: &T) -> T {
        (*a).min(*b)
    }

    /// The greater of the two, and any number over NaN.
    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn max<T: Number>(a: &T, b: &T) -> T {
        (*a).max(*b)
    }

    /// The nearest value from `least` to `greatest`. Limits out of order are a fault.
    #[kernel(T = [i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn clamp<T: Number>(x: &T, least: T, greatest: T) -> T {
        (*x).clamp(least, greatest)
    }

    /// `a == b`
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn eq<T: Scalar>(a: &T, b: &T) -> bool {
        *a == *b
    }

    /// `a != b`
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn ne<T: Scalar>(a: &T, b: &T) -> bool {
        *a != *b
    }

    /// `a < b`
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn lt<T: Scalar>(a: &T, b: &T) -> bool {
        *a < *b
    }

    /// `a <= b`
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn le<T: Scalar>(a: &T, b: &T) -> bool {
        *a <= *b
    }

    /// `a > b`
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn gt<T: Scalar>(a: &T, b: &T) -> bool {
        *a > *b
    }

    /// `a >= b`
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn ge<T: Scalar>(a: &T, b: &T) -> bool {
        *a >= *b
    }

    /// `a & b`, for `bool`s and integers.
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize])]
    pub fn and<T: Scalar + core::ops::BitAnd<Output = T>>(a: &T, b: &T) -> T {
        *a & *b
    }

    /// `a | b`, for `bool`s and integers.
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize])]
    pub fn or<T: Scalar + core::ops::BitOr<Output = T>>(a: &T, b: &T) -> T {
        *a | *b
    }

    /// `a ^ b`, for `bool`s and integers.
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize])]
    pub fn xor<T: Scalar + core::ops::BitXor<Output = T>>(a: &T, b: &T) -> T {
        *a ^ *b
    }

    /// `!x`, for `bool`s and integers.
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize])]
    pub fn not<T: Scalar + core::ops::Not<Output = T>>(x: &T) -> T {
        !*x
    }

    /// `a` where the condition holds, else `b`.
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64])]
    pub fn select<T: Scalar>(condition: &bool, a: &T, b: &T) -> T {
        let (a, b) = (*a, *b);
        if *condition { a } else { b }
    }

    /// `source[index]`. An index that is negative or too large is a fault.
    #[kernel(T = [bool, i8, i16, i32, i64, u8, u16, u32, u64, usize, f32, f64], I = [i32, i64, u32, u64, usize])]
    pub fn gather<T: Scalar, I: Int>(source: &[T], index: &I) -> T {
        source[index.cast::<usize>()]
    }

    /// [`Float::floor`]
    #[kernel(T = [f32, f64])]
    pub fn floor<T: Float>(x: &T) -> T {
        x.floor()
    }

    /// [`Float::ceil`]
    #[kernel(T = [f32, f64])]
    pub fn ceil<T: Float>(x: &T) -> T {
        x.ceil()
    }

    /// [`Float::round`]
    #[kernel(T = [f32, f64])]
    pub fn round<T: Float>(x: &T) -> T {
        x.round()
    }

    /// [`Float::trunc`]
    #[kernel(T = [f32, f64])]
    pub fn trunc<T: Float>(x: &T) -> T {
        x.trunc()
    }

    /// [`Float::sqrt`]
    #[kernel(T = [f32, f64])]
    pub fn sqrt<T: Float>(x: &T) -> T {
        x.sqrt()
    }

    /// [`Float::cbrt`]
    #[kernel(T = [f32, f64])]
    pub fn cbrt<T: Float>(x: &T) -> T {
        x.cbrt()
    }

    /// [`Float::exp`]
    #[kernel(T = [f32, f64])]
    pub fn exp<T: Float>(x: &T) -> T {
        x.exp()
    }

    /// [`Float::exp2`]
    #[kernel(T = [f32, f64])]
    pub fn exp2<T: Float>(x: &T) -> T {
        x.exp2()
    }

    /// [`Float::ln`]
    #[kernel(T = [f32, f64])]
    pub fn ln<T: Float>(x: &T) -> T {
        x.ln()
    }

    /// [`Float::log2`]
    #[kernel(T = [f32, f64])]
    pub fn log2<T: Float>(x: &T) -> T {
        x.log2()
    }

    /// [`Float::log10`]
    #[kernel(T = [f32, f64])]
    pub fn log10<T: Float>(x: &T) -> T {
        x.log10()
    }

    /// [`Float::sin`]
    #[kernel(T = [f32, f64])]
    pub fn sin<T: Float>(x: &T) -> T {
        x.sin()
    }

    /// [`Float::cos`]
    #[kernel(T = [f32, f64])]
    pub fn cos<T: Float>(x: &T) -> T {
        x.cos()
    }

    /// [`Float::tan`]
    #[kernel(T = [f32, f64])]
    pub fn tan<T: Float>(x: &T) -> T {
        x.tan()
    }

    /// [`Float::asin`]
    #[kernel(T = [f32, f64])]
    pub fn asin<T: Float>(x: &T) -> T {
        x.asin()
    }

    /// [`Float::acos`]
    #[kernel(T = [f32, f64])]
    pub fn acos<T: Float>(x: &T) -> T {
        x.acos()
    }

    /// [`Float::atan`]
    #[kernel(T = [f32, f64])]
    pub fn atan<T: Float>(x: &T) -> T {
        x.atan()
    }

    /// [`Float::tanh`]
    #[kernel(T = [f32, f64])]
    pub fn tanh<T: Float>(x: &T) -> T {
        x.tanh()
    }

    /// [`Float::erf`]
    #[kernel(T = [f32, f64])]
    pub fn erf<T: Float>(x: &T) -> T {
        x.erf()
    }

    /// [`Float::atan2`]
    #[kernel(T = [f32, f64])]
    pub fn atan2<T: Float>(y: &T, x: &T) -> T {
        y.atan2(*x)
    }

    /// [`Float::powf`]
    #[kernel(T = [f32, f64])]
    pub fn powf<T: Float>(x: &T, exponent: &T) -> T {
        x.powf(*exponent)
    }

    /// [`Float::hypot`]
    #[kernel(T = [f32, f64])]
    pub fn hypot<T: Float>(x: &T, y: &T) -> T {
        x.hypot(*y)
    }

    /// [`Float::is_nan`]
    #[kernel(T = [f32, f64])]
    pub fn is_nan<T: Float>(x: &T) -> bool {
        x.is_nan()
    }
}

//! Generic code means what rustc makes of the function, and not what it would of each instance.

use parlane::{Device, Result, Tensor, kernels, parallel_for, transform, vectorized};

use crate::common::{Suite, assert_error, tensor};
use crate::{agree, gives, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: a_parameter_is_opaque, an_unsized_type_passes_over_an_impl, what_only_one_impl_fits_is_inferred);
    tests!(suite, GENERATED: a_parameter_in_braces_hides_a_constant, a_methods_parameter_is_not_its_impls);
    tests!(suite: a_trait_with_a_math_name_leaves_references_alone, a_direct_call_shows_its_assertion_as_written);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    pub struct Ball(i32);

    trait Shape {
        fn size(&self) -> i32;

        fn doubled(&self) -> i32 {
            2 * self.size()
        }
    }

    impl Shape for Ball {
        fn size(&self) -> i32 {
            self.0
        }
    }

    /// It adds one, so that a call through it shows.
    impl<S: Shape> Shape for &S {
        fn size(&self) -> i32 {
            (**self).size() + 1
        }
    }

    struct Union<A, B>(A, B);

    impl<A: Shape, B: Shape> Shape for Union<A, B> {
        fn size(&self) -> i32 {
            self.0.size() * 100 + self.1.size()
        }
    }

    fn size_of_one(shape: impl Shape) -> i32 {
        shape.size() + shape.doubled()
    }

    fn size_of_all<S: Shape, I: Iterator<Item = S>>(shapes: I) -> i32 {
        shapes.map(|shape| shape.size()).sum()
    }

    trait Draw {
        fn draw(&mut self) -> i32;
    }

    impl Draw for Ball {
        fn draw(&mut self) -> i32 {
            self.0 += 1;
            self.0
        }
    }

    impl<D: Draw> Draw for &mut D {
        fn draw(&mut self) -> i32 {
            -(**self).draw()
        }
    }

    fn draw_twice(mut from: impl Draw) -> i32 {
        from.draw() + from.draw()
    }

    /// Rust evaluates the place of a generic `+=` first.
    fn add_late<T: Number>(terms: &[T], count: usize) -> Option<[T; 2]> {
        let (mut sums, mut side) = ([T::ZERO; 2], 0);
        for i in 0..count {
            sums[side] += {
                side = 1 - side;
                *terms.get(i)?
            };
        }
        Some(sums)
    }

    trait Measure<P> {
        fn between(&self, a: P, b: P) -> i32;
    }

    impl Measure<&[i32; 2]> for Ball {
        fn between(&self, a: &[i32; 2], b: &[i32; 2]) -> i32 {
            a[0] - b[1]
        }
    }

    fn measure<P: Copy, M: Measure<P>>(with: &M, a: P) -> i32 {
        with.between(a, a)
    }

    #[kernel]
    #[allow(clippy::needless_borrows_for_generic_args, reason = "the reference has another impl")]
    pub fn uses_references(a: &i32, b: &i32) -> [i32; 7] {
        let (mut first, second) = (Ball(*a), Ball(*b));
        [
            size_of_one(&first),
            Union(&first, &second).size(),
            size_of_all([first, second].iter()),
            draw_twice(&mut first),
            first.0,
            add_late(&[*a, *b], 2).map_or(0, |[even, odd]| even * 10 + odd),
            measure(&second, &[*a, *b]),
        ]
    }

    trait Kind {
        fn kind(self) -> i32;
    }

    impl<T> Kind for &T {
        fn kind(self) -> i32 {
            1
        }
    }

    impl Kind for &mut [i32] {
        fn kind(self) -> i32 {
            2
        }
    }

    #[kernel]
    pub fn has_no_size(x: &i32) -> i32 {
        let mut all = [*x; 4];
        all[1..].kind()
    }

    impl core::ops::Mul<[u8; 2]> for Ball {
        type Output = i32;

        fn mul(self, by: [u8; 2]) -> i32 {
            self.0 * i32::from(by[1])
        }
    }

    /// `T` is not `Copy` here, so the closure takes the array.
    #[allow(clippy::useless_conversion, unused_assignments, reason = "they are under test")]
    fn converted_early<T>(mut one: [T; 1], other: [T; 1]) -> [T; 1] {
        let convert = || one.try_into().unwrap();
        one = other;
        convert()
    }

    #[kernel]
    #[allow(clippy::partialeq_to_none, reason = "its type is under test")]
    pub fn infers(a: &i32, b: &i32) -> [i32; 4] {
        let is_first = |x| x == *a;
        let is_plain = *a == Default::default() || u8::try_from(*b).ok() == None;
        let [early] = converted_early([*a], [*b]);
        [Ball(*a) * [*b as _; 2], i32::from(is_first(*b)), i32::from(is_plain), early]
    }

    struct Key<T>(T);

    impl<T: Int> core::ops::Index<Key<T>> for [i32] {
        type Output = i32;

        fn index(&self, _: Key<T>) -> &i32 {
            &self[size_of::<T>() / 8]
        }
    }

    /// The literals keep the types, and the lifetimes, that they have in Rust.
    #[kernel]
    pub fn has_literals(a: &i32, b: &i32) -> [i32; 3] {
        let (pair, mut least) = ([*a, *b], -128);
        let (past, table) = (pair.get(2).unwrap_or(&7), [1, -2, 3].iter());
        least += *b as i8 & 1;
        assert!(*a > -1);
        [pair[Key(1)], past + table.sum::<i32>(), i32::from(least)]
    }

    const N: usize = 60000;

    #[allow(unused_braces, reason = "they are under test")]
    fn same<const N: usize>(all: &mut [i32; N]) -> &mut [i32; { N }] {
        all
    }

    #[kernel]
    pub fn writes_at(pair: &mut [i32; 2], at: usize) {
        same(pair)[at] = N as i32;
    }

    trait Store {
        type Wide;
    }

    impl Store for i32 {
        type Wide = u16;
    }

    trait Pack {
        type Wide;

        fn widths<U: Store>(self) -> [usize; 2];
    }

    impl Pack for i32 {
        type Wide = u8;

        fn widths<U: Store>(self) -> [usize; 2] {
            [size_of::<U::Wide>(), size_of::<<Self as Pack>::Wide>()]
        }
    }

    #[kernel]
    pub fn has_two_types_of_one_name(x: &i32) -> [usize; 2] {
        x.widths::<i32>()
    }

    pub trait Group {
        fn exp(self) -> Self;
    }

    impl Group for Ball {
        fn exp(self) -> Self {
            self
        }
    }

    pub fn unreached(all: &[f32]) -> Vec<f32> {
        all.iter().map(|x| x.exp() + Ball(0).exp().0 as f32).collect()
    }
}

fn a_parameter_is_opaque(device: &Device) -> Result<()> {
    assert_eq!(k::uses_references(&3, &5), [12, 406, 10, -9, 5, 35, -2]);
    agree!(device, k::uses_references, [3, -7], [5, 0]);
    Ok(())
}

fn an_unsized_type_passes_over_an_impl(device: &Device) -> Result<()> {
    gives!(device, k::has_no_size, [0] => [2]);
    Ok(())
}

fn what_only_one_impl_fits_is_inferred(device: &Device) -> Result<()> {
    gives!(device, k::has_literals, [3], [5] => [[3, 9, -127]]);
    gives!(device, k::has_two_types_of_one_name, [0] => [[2, 1]]);
    agree!(device, k::infers, [0, 3], [3, 300]);
    let (pairs, mut sums) = (tensor(device, &[[1, 2]]), Tensor::zeros(device, 1)?);
    transform(device, &mut sums, vectorized!(|pair: &[i32; 2]| pair.iter().sum(), &pairs))?;
    assert_eq!(sums.to_vec()?, [3]);
    Ok(())
}

fn a_trait_with_a_math_name_leaves_references_alone() -> Result<()> {
    let all: Vec<f32> = (0..1000).map(|i| i as f32 / 100.0).collect();
    assert_eq!(k::unreached(&all), all.iter().map(|&x| parlane::Float::exp(x)).collect::<Vec<_>>());
    Ok(())
}

fn a_direct_call_shows_its_assertion_as_written() -> Result<()> {
    let panic = std::panic::catch_unwind(|| k::has_literals(&-1, &0)).unwrap_err();
    let shown = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    assert_eq!(shown, Some("assertion failed: *a > -1"));
    Ok(())
}

fn a_parameter_in_braces_hides_a_constant(device: &Device) -> Result<()> {
    let mut pairs = tensor(device, &[[0; 2]; 4]);
    let launch = parallel_for(device, 1, vectorized!(k::writes_at, pairs.view_mut().slice(0, ..1)?, 5));
    assert_error(launch.and_then(|()| pairs.to_vec()), &["out of bounds"]);
    assert_eq!(pairs.to_vec()?[1..], [[0; 2]; 3]);
    Ok(())
}

#[kernels]
mod hidden {
    use parlane::prelude::*;

    type Byte = u8;

    trait Width {
        const BYTES: usize;

        fn with<T>() -> usize {
            Self::BYTES * 10 + size_of::<T>()
        }
    }

    impl<T: Int> Width for T {
        const BYTES: usize = size_of::<T>();
    }

    trait Holds<Part> {
        type Whole;

        fn part<Byte>() -> usize {
            size_of::<Part>() * 10 + size_of::<Byte>()
        }

        fn whole<Other>() -> usize;
    }

    struct Applied<F>(F);

    impl Holds<Byte> for bool {
        type Whole = [Byte; 2];

        fn whole<Byte>() -> usize {
            size_of::<Self::Whole>() * 10 + size_of::<Byte>()
        }
    }

    impl<F: Fn(Byte) -> usize> Applied<F> {
        fn with<Byte>(&self) -> usize {
            (self.0)(3) * 10 + size_of::<Byte>()
        }
    }

    #[kernel]
    pub fn sizes(_: &u8) -> [usize; 4] {
        let applied = Applied(|byte: Byte| usize::from(byte));
        [u8::with::<i64>(), bool::part::<u32>(), bool::whole::<u32>(), applied.with::<u16>()]
    }
}

fn a_methods_parameter_is_not_its_impls(device: &Device) -> Result<()> {
    gives!(device, hidden::sizes, [0] => [[18, 14, 24, 32]]);
    Ok(())
}

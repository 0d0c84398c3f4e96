//! A generic function takes its types and its names from its bounds, as in Rust.

use parlane::{Device, Result, kernels};

use crate::common::Suite;
use crate::{agree, gives, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: a_bound_comes_before_the_instances_own_items, a_bound_types_an_operand);
    tests!(suite, GENERATED: a_bound_gives_a_parameter, a_generic_assignment_finds_its_place_first);
    tests!(suite, GENERATED: every_way_to_write_a_bound_counts, usual_bounds_and_discriminants_build);
}

#[kernels]
mod names {
    use core::ops::{Add, Mul};

    use parlane::prelude::*;

    /// Its `sqrt` adds one, so that a call through it shows.
    trait Real: Copy + Add<Output = Self> + Mul<Output = Self> {
        const ZERO: Self;

        fn sqrt(self) -> Self;
    }

    impl Real for f32 {
        const ZERO: f32 = 0.0;

        fn sqrt(self) -> f32 {
            self.sqrt() + 1.0
        }
    }

    struct Vector<T, const N: usize>([T; N]);

    impl<T: Real, const N: usize> Vector<T, N> {
        fn length(&self) -> T {
            self.0.iter().fold(T::ZERO, |sum, &x| sum + x * x).sqrt()
        }
    }

    fn lengths<T: Real>(a: T, b: T) -> [T; 2] {
        [Vector([a, b]).length(), Real::sqrt(b)]
    }

    #[kernel]
    pub fn has_its_own_root(a: &f32, b: &f32) -> [f32; 2] {
        lengths(*a, *b)
    }

    #[allow(clippy::upper_case_acronyms, dead_code, reason = "its name is under test")]
    enum Level {
        MAX,
        Top,
    }

    trait Top {
        const MAX: Self;
    }

    impl Top for Level {
        const MAX: Self = Self::Top;
    }

    fn top<T: Top>() -> T {
        T::MAX
    }

    struct Counted;

    trait Weigh {
        fn weight(&self) -> i32 {
            2
        }
    }

    impl Weigh for Counted {}

    impl Counted {
        fn weight(self) -> i32 {
            1
        }
    }

    fn total<I: Iterator>(items: I) -> i32
    where
        I::Item: Weigh,
    {
        items.map(|item| item.weight()).sum()
    }

    #[kernel]
    pub fn has_namesakes(_: &i32) -> [i32; 3] {
        [top::<Level>() as i32, total([Counted].into_iter()), Counted.weight()]
    }

    #[kernel(T = [f32, f64])]
    pub fn has_the_constants_of_a_float<T: Float>(_: &T, _: &T) -> [T; 6] {
        [T::MAX, T::MIN, T::EPSILON, T::MIN_POSITIVE, T::NAN, T::INFINITY]
    }
}

fn a_bound_comes_before_the_instances_own_items(device: &Device) -> Result<()> {
    gives!(device, names::has_its_own_root, [3.0], [4.0] => [[6.0, 3.0]]);
    gives!(device, names::has_namesakes, [0] => [[1, 2, 1]]);
    agree!(device, names::has_the_constants_of_a_float, [0.0f32], [0.0f32]);
    agree!(device, names::has_the_constants_of_a_float, [0.0f64], [0.0f64]);
    Ok(())
}

#[kernels]
mod operands {
    use core::ops::{Index, IndexMut, Mul};

    /// It tells which impl has made it.
    pub struct Made<T>(u32, T);

    impl Mul<u8> for Made<()> {
        type Output = Self;

        fn mul(self, _: u8) -> Self {
            Self(8, ())
        }
    }

    impl Mul<i32> for Made<()> {
        type Output = Self;

        fn mul(self, _: i32) -> Self {
            Self(32, ())
        }
    }

    fn doubled<T: Mul<u8, Output = T>>(x: T) -> T {
        x * 2
    }

    impl<T: parlane::Int> From<i32> for Made<T> {
        fn from(_: i32) -> Self {
            Self(32, T::ZERO)
        }
    }

    impl From<u8> for Made<u32> {
        fn from(_: u8) -> Self {
            Self(8, 0)
        }
    }

    fn converted<T: parlane::Int>() -> Made<T>
    where
        Made<T>: From<u8>,
    {
        10.into()
    }

    fn product<A: Mul<B>, B>(a: A, b: B) -> A::Output {
        a * b
    }

    fn bumped<C: Index<usize, Output = u32> + IndexMut<usize> + ?Sized>(all: &mut C) -> u32 {
        all[0] += 1;
        all[0] * all[1]
    }

    impl Mul<Made<()>> for u32 {
        type Output = Made<()>;

        fn mul(self, made: Made<()>) -> Made<()> {
            Made(self * made.0, ())
        }
    }

    fn scaled<T>(by: u32, value: T) -> T
    where
        u32: Mul<T, Output = T>,
    {
        by * value
    }

    fn total<I: Iterator>(items: I) -> u32
    where
        u32: core::iter::Sum<I::Item>,
    {
        items.sum()
    }

    trait First {
        fn head(&self) -> u32;
    }

    impl First for [u32] {
        fn head(&self) -> u32 {
            self[0]
        }
    }

    impl<T: First + ?Sized> First for &T {
        fn head(&self) -> u32 {
            (**self).head() + 1
        }
    }

    fn head_of(all: impl First) -> u32 {
        all.head()
    }

    #[kernel]
    pub fn bound_other_types(x: &u32) -> [u32; 3] {
        [scaled(*x, Made(2, ())).0, total([*x, 4].iter()), head_of(&[*x][..])]
    }

    #[kernel]
    pub fn follow_bounds(x: &u32) -> [u32; 6] {
        let mut pair = [*x, 2];
        let (doubled, converted) = (doubled(Made(0, ())), converted::<u32>());
        [
            doubled.0,
            converted.0,
            product(Made(0, ()), 1i32).0,
            product(x, 5),
            bumped(&mut pair),
            bumped(&mut pair[..]),
        ]
    }
}

fn a_bound_types_an_operand(device: &Device) -> Result<()> {
    assert_eq!(operands::follow_bounds(&3), [8, 8, 32, 15, 8, 10]);
    gives!(device, operands::follow_bounds, [3] => [[8, 8, 32, 15, 8, 10]]);
    gives!(device, operands::bound_other_types, [3] => [[6, 7, 4]]);
    Ok(())
}

#[kernels]
mod parameters {
    use parlane::prelude::*;

    trait Made: 'static {
        const ONE: &'static Self;
    }

    impl Made for u32 {
        const ONE: &'static Self = &1;
    }

    impl Made for &'static u32 {
        const ONE: &'static Self = &&2;
    }

    fn like<I: Iterator<Item = T>, T: Made>(_: I) -> &'static T {
        T::ONE
    }

    fn total<I: IntoIterator<Item = T>, T: Number>(items: I) -> T {
        items.into_iter().fold(T::ZERO, |sum, item| sum + item)
    }

    fn second<I: Iterator>(items: I) -> Option<I::Item> {
        items.take(2).last()
    }

    fn size_of_sum<A: core::ops::Add<Output = O>, O>(_: A) -> usize {
        size_of::<O>()
    }

    #[allow(dead_code, reason = "only its size is under test")]
    struct First<T: IntoIterator>(T::Item);

    trait Pick: Sized {
        const WHICH: u32;

        fn pick(self, which: &mut u32) -> Self {
            *which = Self::WHICH;
            self
        }
    }

    impl Pick for &[u32] {
        const WHICH: u32 = 1;
    }

    impl Pick for &[u32; 2] {
        const WHICH: u32 = 2;
    }

    #[kernel]
    pub fn infers(x: &u32) -> [u32; 6] {
        let (one, pair, mut which): (&u32, _, _) = (like([&0u32].into_iter()), [*x, 9], 0);
        let _: &[u32] = Pick::pick(&pair, &mut which);
        let sizes = [size_of_sum(x), size_of::<First<Option<u16>>>()].map(|size| size as u32);
        [*one, total(0..*x).pow(2), *second(pair.iter()).unwrap(), sizes[0], sizes[1], which]
    }
}

fn a_bound_gives_a_parameter(device: &Device) -> Result<()> {
    assert_eq!(parameters::infers(&4), [2, 36, 9, 4, 2, 1]);
    gives!(device, parameters::infers, [4] => [[2, 36, 9, 4, 2, 1]]);
    Ok(())
}

#[kernels]
mod order {
    use core::ops::Neg;

    use parlane::prelude::*;

    fn generic<T: Number>(x: T) -> T {
        let (mut sums, mut i) = ([T::ZERO; 2], 0);
        sums[i] += {
            i = 1;
            x * x
        };
        sums[i - 1]
    }

    struct Wrapped<T>(T);

    impl<T> Neg for Wrapped<T> {
        type Output = T;

        fn neg(self) -> T {
            self.0
        }
    }

    /// The bound makes this a plain number.
    fn plain<T>(value: T) -> i32
    where
        Wrapped<T>: Neg<Output = i32>,
    {
        let (number, mut sums, mut i) = (-Wrapped(value), [0i32; 2], 0);
        sums[i] += {
            i += 1;
            number
        };
        sums[0]
    }

    #[kernel]
    pub fn adds(x: &i32) -> [i32; 2] {
        [generic(*x), plain(*x)]
    }
}

fn a_generic_assignment_finds_its_place_first(device: &Device) -> Result<()> {
    assert_eq!(order::adds(&3), [9, 0]);
    gives!(device, order::adds, [3] => [[9, 0]]);
    Ok(())
}

/// `Word` has a `kind` of its own, which gives 1. The one that a bound gives it gives 2.
#[kernels]
mod written {
    pub struct Word;

    pub trait Kind {
        fn kind(&self) -> u32 {
            2
        }
    }

    impl Kind for Word {}

    impl Word {
        fn kind(&self) -> u32 {
            1
        }
    }

    pub trait Makes {
        type Made: Kind;

        fn make(&self) -> Self::Made;
    }

    impl<T> Makes for T {
        type Made = Word;

        fn make(&self) -> Word {
            Word
        }
    }

    pub trait Holds {
        type Held: Makes;

        fn held(&self) -> Self::Held;
    }

    impl Holds for Word {
        type Held = ();

        fn held(&self) {}
    }

    fn by_an_associated_type(holder: impl Holds) -> u32 {
        holder.held().make().kind()
    }

    #[allow(unused_parens, reason = "they are under test")]
    pub trait Enclosed
    where
        (Self): Kind,
    {
    }

    impl Enclosed for Word {}

    fn by_parentheses(value: impl Enclosed) -> u32 {
        value.kind()
    }

    struct Called<F>(F);

    fn by_a_closure<F: Fn()>(closure: F) -> u32
    where
        Called<F>: Makes,
    {
        closure();
        Called(closure).make().kind()
    }

    pub trait Numbered<A = u8> {
        const NUMBER: u32;
    }

    impl<T> Numbered for T {
        const NUMBER: u32 = 2;
    }

    impl Numbered<u16> for Word {
        const NUMBER: u32 = 1;
    }

    fn by_a_default<T: Numbered<u16>>() -> u32 {
        <T as Numbered>::NUMBER
    }

    pub trait Lends {
        #[allow(clippy::wrong_self_convention, reason = "its name is under test")]
        fn into(&self) -> &Self;
    }

    impl Lends for u32 {
        fn into(&self) -> &u32 {
            &2
        }
    }

    fn by_a_namesake<T: Lends>(value: &T) -> &T {
        value.into()
    }

    #[kernel]
    pub fn kinds(x: &u32) -> [u32; 6] {
        [
            Word.kind(),
            by_an_associated_type(Word),
            by_parentheses(Word),
            by_a_closure(|| {}),
            by_a_default::<Word>(),
            *by_a_namesake(x),
        ]
    }
}

fn every_way_to_write_a_bound_counts(device: &Device) -> Result<()> {
    assert_eq!(written::kinds(&9), [1, 2, 2, 2, 2, 2]);
    gives!(device, written::kinds, [9] => [[1, 2, 2, 2, 2, 2]]);
    Ok(())
}

#[kernels]
mod usual {
    use core::ops::{self, Range};
    use std::{fmt, hash};

    fn last<T: fmt::Debug + hash::Hash + core::any::Any>(first: T, end: T) -> Option<T>
    where
        Range<T>: Iterator<Item = T>,
    {
        (first..end).last()
    }

    fn second<T: Copy, const N: usize>(items: [T; N]) -> T
    where
        [T; N]: ops::Index<usize, Output = T>,
    {
        items[1]
    }

    enum Sides {
        Left = 1,
        Right = 1 << 1,
        Both = Self::Left as isize | Self::Right as isize,
    }

    #[kernel]
    pub fn values(x: &u32) -> [u32; 3] {
        [last(0, *x).unwrap_or(0), second([0, *x]), Sides::Both as u32]
    }
}

fn usual_bounds_and_discriminants_build(device: &Device) -> Result<()> {
    gives!(device, usual::values, [9] => [[8, 9, 3]]);
    Ok(())
}

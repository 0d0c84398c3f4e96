//! The checker gives a value the type that rustc does, where an impl can tell.

use parlane::{Device, Result, kernels};

use crate::common::Suite;
use crate::{agree, gives, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: a_known_float_has_its_own_methods);
    tests!(suite, GENERATED: references_are_coerced_as_in_rust, only_what_is_known_to_be_copy_is_borrowed);
    tests!(suite, GENERATED: attributes_and_layouts_are_rusts, an_associated_type_waits_for_its_owner);
    tests!(suite, GENERATED: signatures_are_those_of_rust);
    // The build script makes no ISPC code for a kernel that a macro writes.
    tests!(suite, DEVICES: a_pattern_from_a_macro_keeps_its_grouping, a_fragment_keeps_it_in_another_macro);
    tests!(suite, GENERATED: a_variant_with_braces_is_no_value, a_type_can_follow_from_a_later_use);
}

#[kernels]
#[allow(
    clippy::needless_borrow,
    clippy::unnecessary_literal_unwrap,
    clippy::unnecessary_mut_passed,
    reason = "the coercions are under test"
)]
mod k {
    use parlane::prelude::*;

    trait Kind {
        fn kind(self) -> i32;
    }

    impl Kind for &i32 {
        fn kind(self) -> i32 {
            *self
        }
    }

    impl Kind for &mut i32 {
        fn kind(self) -> i32 {
            *self += 100;
            *self
        }
    }

    #[kernel]
    pub fn joins(a: &i32, b: &i32) -> [i32; 5] {
        let (mut own, mut other) = (*a, *b);
        let by_if = if *a > 0 { &mut own } else { b }.kind();
        let by_match = match *a {
            0 => &mut own,
            1 => b,
            _ => &mut other,
        };
        let by_match = by_match.kind();
        let [by_array, _] = [&mut own, b];
        let by_array = by_array.kind();
        let both_mutable = if *a > 0 { &mut own } else { &mut other }.kind();
        [by_if, by_match, by_array, both_mutable, own + other]
    }

    impl Kind for &&i32 {
        fn kind(self) -> i32 {
            -**self
        }
    }

    fn shown<T: Copy>(value: T, show: impl FnOnce(T)) -> T {
        show(value);
        value
    }

    fn kept<T: Copy>(value: T, show: impl FnOnce(T)) -> Option<T> {
        show(value);
        Some(value)
    }

    struct Held<T> {
        value: T,
    }

    fn taken<T>(held: Held<T>) -> T {
        held.value
    }

    #[kernel]
    pub fn expects(a: &i32) -> [i32; 4] {
        let mut kinds = [0; 4];
        let _: Option<&i32> = kept(&a, |seen| kinds[0] = seen.kind());
        let _ = [Some(a), kept(&a, |seen| kinds[1] = seen.kind())];
        let _: Option<&i32> = taken(Held { value: kept(&a, |seen| kinds[2] = seen.kind()) });
        let _ = kept(&a, |seen| kinds[3] = seen.kind());
        kinds
    }

    fn kind_of<T: Kind + Copy>(show: impl Fn(T), value: T) -> i32 {
        show(value);
        value.kind()
    }

    fn identity<T>(value: T) -> T {
        value
    }

    const ONE: &i32 = &1;

    #[kernel]
    #[allow(unused_parens, clippy::single_match, reason = "they are under test")]
    pub fn keeps_rusts_order(a: &i32) -> [i32; 2] {
        let closure_last = kind_of((|seen| _ = identity::<&i32>(seen)), &a);
        let (open, mut patterns_first) = (None, 0);
        match open {
            None => _ = open.or(kept(&a, |seen| patterns_first = seen.kind())),
            Some(ONE) | Some(_) => {}
        }
        [closure_last, patterns_first]
    }

    #[kernel]
    pub fn has_the_signatures_of_rust(a: &i32) -> [i32; 3] {
        let mut kinds = [0; 3];
        let _ = (&a).cmp(shown(&a, |seen| kinds[0] = seen.kind()));
        kinds[1] = (0..2).flat_map::<[u8; 2], _>(|_| [Default::default(); 2]).map(|zero| !zero as i32).sum();
        kinds[2] = Narrow(()).wrapped(300);
        kinds
    }

    trait Stored {
        type Value;
    }

    trait Other {
        type Value;
    }

    trait Wraps: Stored {
        fn wrapped(self, value: i32) -> i32;
    }

    struct Narrow<T>(T);

    impl<T> Stored for Narrow<T> {
        type Value = u8;
    }

    impl Other for Narrow<()> {
        type Value = i32;
    }

    impl<T> Wraps for Narrow<T>
    where
        Self: Other,
    {
        fn wrapped(self, value: i32) -> i32 {
            value as Self::Value as i32
        }
    }

    #[kernel]
    #[rustfmt::skip]
    pub fn keeps_the_enums_arguments(a: &i32) -> i32 {
        Option::<&i32>::Some::<>(&a).unwrap().kind()
    }

    pub struct Made(i32);

    impl From<&i32> for Made {
        fn from(_: &i32) -> Self {
            Self(1)
        }
    }

    impl From<&mut i32> for Made {
        fn from(_: &mut i32) -> Self {
            Self(2)
        }
    }

    #[kernel]
    pub fn follows_what_is_written(a: &i32) -> i32 {
        let made: Made = From::<&i32>::from(&mut { *a });
        made.0
    }

    struct Partly<T>(T);

    #[allow(clippy::non_canonical_clone_impl, reason = "it is under test")]
    impl<T: Float> Clone for Partly<T> {
        fn clone(&self) -> Self {
            Self(self.0)
        }
    }

    fn consume(value: Partly<i32>) -> i32 {
        value.0
    }

    #[kernel]
    pub fn moves(a: &i32, b: &i32) -> [i32; 2] {
        let mut value = Partly(*a);
        let first = || consume(value);
        value = Partly(*b);
        [first(), value.0]
    }

    pub trait Holds {
        type Value;
    }

    impl Holds for u8 {
        type Value = i32;
    }

    impl Holds for i32 {
        type Value = u8;
    }

    fn beside<T: Holds>(_: T, value: T::Value) -> T::Value {
        value
    }

    #[kernel]
    pub fn projects_from_an_argument(a: &i32) -> [u32; 2] {
        [beside(*a, 255).wrapping_add(1).into(), beside(0u8, 255).wrapping_add(1).unsigned_abs()]
    }

    struct Projected<T: Holds>(T::Value);

    fn replaced<T: Holds + Copy>(mut value: Projected<T>, other: Projected<T>) -> [T::Value; 2] {
        let first = || { value }.0;
        value = other;
        [first(), value.0]
    }

    mod inner {
        #[allow(dead_code, reason = "only its name is under test")]
        pub enum Namesake {
            Only,
        }
    }

    impl Clone for inner::Namesake {
        fn clone(&self) -> Self {
            Self::Only
        }
    }

    struct Namesake(i32);

    #[kernel]
    pub fn moves_what_seems_copy(a: &i32, b: &i32) -> [[i32; 2]; 2] {
        let mut value = Namesake(*a);
        let first = || { value }.0;
        value = Namesake(*b);
        [replaced(Projected::<u8>(*a), Projected::<u8>(*b)), [first(), value.0]]
    }

    #[kernel]
    pub fn measures_inside_a_call(_: &i32, _: &i32) -> usize {
        let size = (0..20).find(|&size| {
            #[allow(dead_code, reason = "only its size is under test")]
            struct Local(u8, u32, u8);
            size == size_of::<Local>()
        });
        size.unwrap()
    }

    #[derive(Default)]
    #[allow(dead_code, reason = "only its attribute is under test")]
    enum Side {
        #[rustfmt::skip::default]
        Left,
        #[default]
        Right,
    }

    pub trait Lent<'a> {
        type Item;
    }

    impl Lent<'_> for u8 {
        type Item = u8;
    }

    #[allow(dead_code, reason = "only its size is under test")]
    pub struct Padded<'a>(<u8 as Lent<'a>>::Item, u32, u8);

    #[kernel]
    pub fn describes(_: &i32, _: &i32) -> [usize; 2] {
        [Side::default() as usize, size_of::<Padded<'static>>()]
    }
}

#[kernels]
mod plain {
    trait Length {
        fn length(&self) -> i32;
    }

    impl Length for [i32; 2] {
        fn length(&self) -> i32 {
            self[0].abs() + self[1].abs()
        }
    }

    fn total(values: &[i32]) -> i32 {
        values.iter().sum()
    }

    fn first<T>(all: &mut [T]) -> &mut T {
        &mut all[0]
    }

    fn made<T>(make: impl Fn() -> T) -> T {
        make()
    }

    enum Shifted {
        By { amount: i32 },
    }

    impl Shifted {
        #[allow(non_snake_case, reason = "its name is under test")]
        fn By(amount: i32) -> Self {
            Self::By { amount: amount + 100 }
        }
    }

    #[kernel]
    pub fn calls_what_a_variant_is_named_like(a: &i32) -> i32 {
        let Shifted::By { amount } = Shifted::By(*a);
        amount
    }

    #[kernel]
    pub fn coerces_results(a: &i32) -> [i32; 2] {
        let mut rows = [[*a, 1], [5, 2]];
        [total(first(&mut rows)), total(made(|| &rows[1]))]
    }

    #[kernel]
    pub fn folds_references_to_arrays(a: &i32) -> i32 {
        let points = [[*a, 1], [0, 2]];
        points
            .iter()
            .fold(&points[0], |far, point| if point.length() > far.length() { point } else { far })
            .length()
    }
}

fn references_are_coerced_as_in_rust(device: &Device) -> Result<()> {
    gives!(device, k::joins, [2], [5] => [[2, 5, 2, 102, 107]]);
    agree!(device, k::joins, [0, 1, 2], [5]);
    assert_eq!(k::expects(&3), [3, 3, 3, -3]);
    gives!(device, k::expects, [3] => [[3, 3, 3, -3]]);
    assert_eq!(k::keeps_the_enums_arguments(&3), 3);
    gives!(device, k::keeps_the_enums_arguments, [3] => [3]);
    assert_eq!(k::keeps_rusts_order(&3), [-3, 3]);
    gives!(device, k::keeps_rusts_order, [3] => [[-3, 3]]);
    assert_eq!(k::follows_what_is_written(&3), 1);
    gives!(device, k::follows_what_is_written, [3] => [1]);
    gives!(device, plain::coerces_results, [3] => [[4, 7]]);
    gives!(device, plain::folds_references_to_arrays, [3, -1] => [4, 2]);
    Ok(())
}

fn only_what_is_known_to_be_copy_is_borrowed(device: &Device) -> Result<()> {
    agree!(device, k::moves, [1], [2]);
    agree!(device, k::moves_what_seems_copy, [1], [2]);
    Ok(())
}

fn attributes_and_layouts_are_rusts(device: &Device) -> Result<()> {
    agree!(device, k::describes, [0], [0]);
    agree!(device, k::measures_inside_a_call, [0], [0]);
    Ok(())
}

fn signatures_are_those_of_rust(device: &Device) -> Result<()> {
    gives!(device, k::has_the_signatures_of_rust, [3] => [[-3, 1020, 44]]);
    Ok(())
}

macro_rules! with_alternatives {
    ($pattern:pat, $body:expr) => {
        #[kernels]
        #[allow(unreachable_patterns, reason = "the pattern is under test")]
        mod from_a_macro {
            #[kernel]
            pub fn applies(x: &u32) -> u32 {
                let change = |$pattern| $body;
                change(*x)
            }
        }
    };
}

with_alternatives!(value | value, value + 1);

fn a_pattern_from_a_macro_keeps_its_grouping(device: &Device) -> Result<()> {
    gives!(device, from_a_macro::applies, [3] => [4]);
    Ok(())
}

fn a_fragment_keeps_it_in_another_macro(device: &Device) -> Result<()> {
    macro_rules! check {
        ($sum:expr, $negative:literal) => {
            #[kernels]
            mod unreached {
                pub fn values() -> Vec<i32> {
                    vec![$sum * 2, $negative.abs(), $sum]
                }
            }
            assert_eq!(unreached::values(), [6, 3, 3]);
            let mut out = parlane::Tensor::zeros(device, 1)?;
            parlane::transform(device, &mut out, parlane::vectorized!(|x: bool| x, matches!($sum * 2, 6)))?;
            assert_eq!(out.to_vec()?, [true]);
        };
    }
    check!(1 + 2, -3i32);
    Ok(())
}

fn an_associated_type_waits_for_its_owner(device: &Device) -> Result<()> {
    gives!(device, k::projects_from_an_argument, [0] => [[0, 256]]);
    Ok(())
}

fn a_variant_with_braces_is_no_value(device: &Device) -> Result<()> {
    gives!(device, plain::calls_what_a_variant_is_named_like, [3] => [103]);
    Ok(())
}

#[kernels]
mod beside_a_trait {
    #[allow(dead_code, reason = "the floats' own methods come first")]
    trait Soft: Sized {
        fn floor(self) -> f32 {
            100.0
        }

        fn abs(self) -> f32 {
            100.0
        }
    }

    impl Soft for f32 {}

    const fn magnitude(x: f32) -> f32 {
        x.abs()
    }

    #[kernel]
    pub fn rounds(x: &f32) -> [f32; 3] {
        let mut sum = 0.5;
        sum += *x;
        let lent = &mut sum;
        [lent.floor(), (-sum).floor().abs(), magnitude(-sum)]
    }
}

fn a_known_float_has_its_own_methods(device: &Device) -> Result<()> {
    gives!(device, beside_a_trait::rounds, [2.0] => [[2.0, 3.0, 2.5]]);
    Ok(())
}

/// Each of these settles a type that rustc could know from elsewhere, or stands beside one that does.
#[kernels]
mod settled_later {
    use core::ops::{Add, Mul};

    #[kernel]
    pub fn keeps_the_best(a: &u32, b: &u32) -> [u32; 2] {
        let (all, mut by_reference, mut by_pattern) = ([*a, 7, *b], None, None);
        for (i, value) in all.iter().enumerate() {
            if by_reference.is_none_or(|best| value < best) {
                by_reference = Some(value);
            }
            match by_pattern {
                Some((_, best)) if best < *value => {}
                _ => by_pattern = Some((i, *value)),
            }
        }
        [*by_reference.unwrap(), by_pattern.unwrap().0 as u32]
    }

    struct Lent<'a, T: Copy> {
        value: &'a T,
    }

    struct Led<T, I: Iterator<Item = T>> {
        first: T,
        rest: I,
    }

    #[kernel]
    pub fn keeps_temporaries(a: &u32, first: &u32) -> [u32; 4] {
        let (pair, lent) = ((&(a ^ 1), Some(&(a ^ 2))), Lent { value: &(a ^ 3) });
        let chosen = if a > first { &(a ^ 4) } else { &(first ^ 5) };
        let led = Led { first, rest: [a, chosen].into_iter() };
        [pair.0 ^ pair.1.unwrap(), *lent.value, *led.first, *led.rest.max().unwrap()]
    }

    #[kernel]
    pub fn takes_results_apart(a: &u32, b: &u32) -> [u32; 3] {
        let all = [*a, *b, 3];
        let [second, third] = all[1..].try_into().unwrap();
        let (zero, one) = Default::default();
        let (low, high);
        (low, high) = (all.map(|value| value & 1)[0], u32::max(zero, one));
        [second, third, low + high]
    }

    fn mean<T: Copy + Into<f64>>(pair: [T; 2]) -> f64 {
        pair.iter().map(|&value| value.into().abs()).sum::<f64>() / 2.0
    }

    trait Measured {
        fn measure(self) -> u32
        where
            Self: Sized,
        {
            1
        }
    }

    impl Measured for [u32] {}

    impl Measured for &[u32] {
        fn measure(self) -> u32 {
            2
        }
    }

    #[kernel]
    pub fn follows_bounds(a: &u32, b: &u32) -> [u32; 3] {
        [mean([*a, *b]) as u32, [*a, *b].measure(), Pair(*a, *b).first_of(0u8)]
    }

    struct Wide(u32);

    impl From<u32> for Wide {
        fn from(value: u32) -> Self {
            Self(value + 1)
        }
    }

    impl<T: Into<Wide>> Pair<T> {
        fn first_of<Wide>(self, _: Wide) -> u32 {
            self.0.into().0
        }
    }

    struct Pair<T>(T, T);

    impl<T: Copy + Add<Output = T> + Mul<Output = T>> Pair<T> {
        fn add(self, other: Self) -> Self {
            Self(self.0 + other.0, self.1 * other.1)
        }
    }

    impl<T: Copy + Add<Output = T> + Mul<Output = T>> Add for Pair<T> {
        type Output = Self;

        fn add(self, _: Self) -> Self {
            self
        }
    }

    fn grow<U: Copy + Add<Output = U> + Mul<Output = U>>(total: &mut U, by: U) {
        let pair = Pair(*total, by).add(Pair(by, by));
        *total = pair.0 + pair.1;
    }

    #[kernel]
    pub fn borrows_again(a: &u32, b: &u32) -> u32 {
        let mut totals = [*a, *b];
        for total in totals.iter_mut().map(|total| &mut *total) {
            grow(total, *total);
        }
        totals[0] ^ totals[1]
    }
}

fn a_type_can_follow_from_a_later_use(device: &Device) -> Result<()> {
    agree!(device, settled_later::keeps_the_best, [1, 9], [0, 8]);
    agree!(device, settled_later::keeps_temporaries, [1, 9], [0, 8]);
    agree!(device, settled_later::takes_results_apart, [1, 8], [0, 5]);
    gives!(device, settled_later::follows_bounds, [2], [8] => [[5, 2, 3]]);
    gives!(device, settled_later::borrows_again, [2], [3] => [8 ^ 15]);
    Ok(())
}

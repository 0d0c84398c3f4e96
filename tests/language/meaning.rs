//! The library calls users' closures and trait methods as std does.

use parlane::{Device, Result, kernels, parallel_for, vectorized};

use crate::common::{Suite, tensor};
use crate::harness::edges;
use crate::{agree, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: agree_with_rustc, tiny_addends_are_kept);
}

#[kernels]
#[allow(clippy::all, reason = "impls that break the usual laws are under test")]
mod k {
    use core::cmp::Ordering;

    /// Counts how often it has been cloned.
    pub struct Counted {
        pub value: i32,
        pub clones: i32,
    }

    impl Clone for Counted {
        fn clone(&self) -> Self {
            Self { value: self.value, clones: self.clones + 1 }
        }
    }

    #[kernel]
    pub fn clones(a: &i32, b: &i32) -> [i32; 8] {
        let x = Counted { value: *a, clones: *b & 7 };
        let mut filled = [x; 3];
        filled.fill(x);
        [
            x.clone().clones,
            [x].clone()[0].clones,
            Some(x).clone().unwrap().clones,
            (x, 0).clone().0.clones,
            (Some((x, 1)), 2).clone().0.unwrap().0.clones,
            filled[0].clones,
            filled[2].clones,
            filled.iter().cloned().last().unwrap().clones,
        ]
    }

    /// A `&mut` is not `Clone`, so what it refers to is cloned. A slice is not either, so the reference to it is.
    #[kernel]
    #[allow(suspicious_double_ref_op, reason = "the call is under test")]
    pub fn clones_through_references(a: &i32, b: &i32) -> [i32; 4] {
        let (mut values, mut counted) = ([4, *b, *a], Counted { value: *a, clones: 0 });
        let (array, own) = (&mut values, &mut counted);
        let mut sorted = array.clone();
        sorted.sort();
        let slice = &array[1..];
        [sorted[1], array[0], slice.clone()[1], own.clone().clones]
    }

    fn clone_both<T: Clone, U: Clone>(first: &mut T, second: U) -> (T, U) {
        (first.clone().clone(), second.clone())
    }

    #[kernel]
    pub fn clones_in_generic_code(a: &i32, b: &i32) -> [i32; 2] {
        let counted = |clones| Counted { value: 0, clones };
        let (first, second) = clone_both(&mut counted(*a & 7), counted(*b & 7));
        [first.clones, second.clones]
    }

    /// Each comparison is unrelated to the others.
    pub struct Odd(pub i32);

    impl PartialEq for Odd {
        fn eq(&self, other: &Self) -> bool {
            self.0 & 1 == other.0 & 1
        }

        fn ne(&self, other: &Self) -> bool {
            self.0 & 2 == other.0 & 2
        }
    }

    impl Eq for Odd {}

    impl PartialOrd for Odd {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some((self.0 & 4).cmp(&(other.0 & 4)))
        }
    }

    impl Ord for Odd {
        fn cmp(&self, other: &Self) -> Ordering {
            (other.0 & 7).cmp(&(self.0 & 7))
        }
    }

    #[kernel]
    pub fn compares(a: &i32, b: &i32) -> [bool; 4] {
        let (x, y) = (Odd(*a), Odd(*b));
        [x == y, x != y, &x != &y, [y, y].contains(&x)]
    }

    #[kernel]
    pub fn chooses(a: &i32, b: &i32) -> [i32; 2] {
        let (x, y) = (Odd(*a), Odd(*b));
        let all = [x, y, Odd(5)];
        [all.iter().min().unwrap().0, all.iter().max().unwrap().0]
    }

    #[kernel]
    pub fn counts_calls(a: &i32, b: &i32) -> [i32; 5] {
        let (n, kept) = (*a & 15, (*b & 7) as usize);
        let mut seen = [0; 4];
        let sum = (0..n)
            .map(|i| {
                seen[0] = seen[0] * 3 + i + 1;
                i
            })
            .take(kept)
            .rev()
            .fold(0, |sum, i| sum * 5 + i);
        let _ = [1, 3, 5, 7, 9, 11, 13].partition_point(|&x| {
            seen[1] = seen[1] * 16 + x;
            x < n
        });
        (0..n)
            .map(|i| {
                seen[2] += i + 1;
                i
            })
            .last();
        (0..n).max_by_key(|&i| {
            seen[3] = seen[3] * 2 + 1;
            i % 3
        });
        [sum, seen[0], seen[1], seen[2], seen[3]]
    }

    /// These have the names of methods that the library keeps to itself.
    pub trait Wrapping {
        fn __at(&self, i: usize) -> i32;
        fn at(&self, i: usize) -> i32;
    }

    impl Wrapping for [i32] {
        fn __at(&self, i: usize) -> i32 {
            self[i % self.len()]
        }

        fn at(&self, i: usize) -> i32 {
            self.__at(i) / 2
        }
    }

    trait Get {
        fn get(&self, range: core::ops::Range<usize>) -> Option<i32>;
    }

    /// It comes before the `get` of slices, which needs the array unsized.
    impl Get for [i32; 2] {
        fn get(&self, _: core::ops::Range<usize>) -> Option<i32> {
            Some(self[1])
        }
    }

    #[kernel]
    pub fn has_its_own_methods(a: &i32, b: &i32) -> [i32; 3] {
        let (pair, far) = ([*a, *b], (*a as usize) << 20 | *b as usize & 1);
        [pair[..].__at(far), pair[..].at(far), pair.get(0..1).unwrap()]
    }

    pub struct Either(i32, i32);

    impl core::ops::Index<usize> for Either {
        type Output = i32;

        fn index(&self, _: usize) -> &i32 {
            &self.0
        }
    }

    impl core::ops::IndexMut<usize> for Either {
        fn index_mut(&mut self, _: usize) -> &mut i32 {
            &mut self.1
        }
    }

    /// It has the name of a math function.
    impl Counted {
        fn log(&mut self, by: i32) -> bool {
            self.clones += by & 3;
            true
        }
    }

    #[kernel]
    pub fn calls_what_rust_calls(a: &i32, b: &i32) -> [i32; 4] {
        let (mut either, mut counted) = (Either(0, 0), Counted { value: 0, clones: 0 });
        either[0] = *a;
        assert!(counted.log(*b));
        let mut values: [i32; 33] = core::array::from_fn(|i| (i as i32 * 7 + (*a & 15)) % 33);
        assert!({
            <[i32]>::sort_unstable_by(&mut values, |x, y| (x % 3).cmp(&(y % 3)));
            true
        });
        [either.0, either.1, counted.clones, values[5]]
    }

    #[kernel]
    pub fn reads_places_late(a: &i32, b: &i32) -> [i32; 3] {
        let mut pair = (*a, 1);
        let ref whole @ (first, _) = pair;
        let second = whole.1;
        pair.0 = *b;
        let (near, far) = ([[*a, 2], [3, 4]], [[*b, 20], [30, 40]]);
        let mut rows = &near;
        let before = rows[0][1];
        let switched = rows[*a as usize & 1][{
            rows = &far;
            0
        }];
        [first + second, pair.0, switched ^ before]
    }

    #[derive(PartialEq, PartialOrd)]
    pub struct Key(f32);

    impl Eq for Key {}

    impl Ord for Key {
        fn cmp(&self, other: &Self) -> Ordering {
            self.0.total_cmp(&other.0)
        }
    }

    #[allow(dead_code, reason = "the rewritten `sort_unstable` must not find it")]
    trait Sort {
        fn sort(&mut self) {}
    }

    impl Sort for [Key; 33] {}

    /// The zeros are equal, and Rust sorts this many in an unstable way.
    #[kernel]
    pub fn keeps_equal_keys_in_order(a: &i32, b: &i32) -> u64 {
        let key = |i: usize| Key(((i as i32 * 7 + (*a & 3)) % 3 - 1) as f32 * ((i as i32 ^ *b) & 1) as f32);
        let mut keys: [Key; 33] = core::array::from_fn(key);
        keys.sort_unstable();
        keys.iter().fold(0, |signs, key| signs << 1 | u64::from(key.0.is_sign_negative()))
    }

    pub trait Rng {
        fn next(&mut self) -> i32;
    }

    #[derive(Copy)]
    pub struct Walker<T> {
        state: i32,
        sums: [T; 2],
    }

    impl<T: Copy> Clone for Walker<T> {
        fn clone(&self) -> Self {
            *self
        }
    }

    impl<T> Rng for Walker<T> {
        fn next(&mut self) -> i32 {
            self.state = self.state * 5 % 64 + 1;
            self.state
        }
    }

    fn walk<T: parlane::Number>(walker: &mut Walker<T>, side: usize) {
        let step = T::of(walker.next());
        walker.sums[side] += step;
        let mut squares = [step * step; 2];
        squares[side] += T::of(walker.next()) * step;
        walker.sums[0] += squares[0];
    }

    /// Each of these comes close to something that is refused.
    #[kernel]
    pub fn is_not_ambiguous(a: &i32, b: &i32) -> [i32; 2] {
        let mut walker = [Walker { state: *a & 63, sums: [0, 0] }].iter().cloned().next().unwrap();
        walk(&mut walker, *b as usize & 1);
        walker.sums
    }
}

fn agree_with_rustc(device: &Device) -> Result<()> {
    let values: Vec<i32> = (0..16).chain(edges()).collect();
    agree!(device, k::clones, values, values);
    agree!(device, k::clones_through_references, values, values);
    agree!(device, k::clones_in_generic_code, values, values);
    agree!(device, k::compares, values, values);
    agree!(device, k::chooses, values, values);
    agree!(device, k::counts_calls, values, values);
    agree!(device, k::has_its_own_methods, values, values);
    agree!(device, k::reads_places_late, values[..16], values);
    agree!(device, k::keeps_equal_keys_in_order, values[..4], values[..2]);
    agree!(device, k::is_not_ambiguous, values, values);
    agree!(device, k::calls_what_rust_calls, values, values);
    Ok(())
}

/// Sums of equal values do not depend on the order of the atomics.
fn tiny_addends_are_kept(device: &Device) -> Result<()> {
    use parlane::Atomic;
    let least = f32::MIN_POSITIVE;
    for (start, addend) in [(0.0, 1e-42), (1e-40, 0.0), (1e-40, least), (-2.5 * least, least), (1e-40, 1.0)] {
        for n in [1, 2, 1000] {
            let mut cells = tensor(device, &[start, -start]);
            let both = vectorized!(
                |cells: &[Atomic<f32>], x: f32| {
                    cells[0].fetch_add(x);
                    cells[1].fetch_sub(x);
                },
                &mut cells,
                addend
            );
            parallel_for(device, n, both)?;
            let expected = (0..n).fold(start, |sum, _| sum + addend);
            assert_eq!(cells.to_vec()?, [expected, -expected], "{start:e} and {n} of {addend:e}");
        }
    }
    Ok(())
}

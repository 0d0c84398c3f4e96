//! A closure captures the places that Rust's does.

use parlane::{Device, Result, kernels};

use crate::common::Suite;
use crate::harness::edges;
use crate::{agree, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: agree_with_rustc, a_generic_struct_is_moved);
}

#[kernels]
#[allow(clippy::all, reason = "unusual ways to write things are under test")]
mod k {
    struct Cursor<'a> {
        at: &'a i32,
        steps: i32,
    }

    enum Single {
        Only { first: i32, second: i32 },
    }

    /// `T` is not `Copy` here, so the closure takes it.
    fn first_of<T>(mut value: T, other: T) -> T {
        let taken = || value;
        value = other;
        let _ = value;
        taken()
    }

    #[kernel]
    pub fn captures_by_type_and_pattern(a: &i32, b: &i32) -> [i32; 2] {
        let mut pair = (0, a);
        let mut add = || {
            let (ref mut sum, &term) = pair;
            *sum += term;
        };
        pair.1 = b;
        add();
        [first_of(*a, *b), pair.0 ^ (*pair.1 >> 1)]
    }

    fn read_before<'a>(cursor: &mut Cursor<'a>, next: &'a i32) -> i32 {
        let mut step = || {
            assert!(cursor.steps >= 0);
            cursor.steps += 1;
            *cursor.at
        };
        cursor.at = next;
        step()
    }

    #[derive(Clone, Copy)]
    struct Tagged<'a, T>(&'a T, i32);

    fn tag(tagged: Tagged<'_, Single>) -> i32 {
        let Tagged(&Single::Only { first, .. }, tag) = tagged;
        tag + first
    }

    #[kernel]
    pub fn captures_behind_references(a: &i32, b: &i32) -> [i32; 4] {
        let mut inner = a;
        let outer = &inner;
        let read = || **outer;
        inner = b;

        let mut cursor = Cursor { at: a, steps: 0 };
        let before = read_before(&mut cursor, b);

        // It is not `Copy`, since its argument is not.
        let single = Single::Only { first: 0, second: 0 };
        let mut tagged = Tagged(&single, *a);
        let taken = || tag(tagged);
        tagged = Tagged(&single, *b);
        [read() ^ (*inner >> 1), before, cursor.steps ^ *cursor.at, taken() ^ (tagged.1 >> 1)]
    }

    trait Token {
        fn next(&self) -> Self;
        fn spend(self) -> i32;
    }

    impl Token for [i32; 1] {
        fn next(&self) -> Self {
            [self[0] ^ 50]
        }

        fn spend(self) -> i32 {
            self[0]
        }
    }

    /// The items are not `Copy` here.
    fn spend_all(tokens: impl Iterator<Item = impl Token>) -> i32 {
        let mut total = 0;
        for mut token in tokens {
            let next = token.next();
            let spend = || token.spend();
            token = next;
            total += spend() ^ (token.spend() >> 1);
        }
        total
    }

    struct Pair<'a> {
        read: &'a i32,
        written: &'a mut i32,
    }

    #[kernel]
    pub fn captures_the_rest_of_a_base(a: &i32, b: &i32) -> [i32; 2] {
        let mut cell = 0;
        let mut pair = Pair { read: a, written: &mut cell };
        let sum = || {
            let other = Pair { read: &0, ..pair };
            *other.written + *other.read + *pair.read
        };
        let old = core::mem::replace(&mut pair.read, b);
        [sum(), *old]
    }

    #[kernel]
    pub fn captures_what_it_does_not_see(a: &i32, b: &i32) -> [i32; 2] {
        let mut range = 0..*a & 7;
        let end = || {
            let end = range.end;
            debug_assert!(range.count() < 8);
            end
        };
        range = 0..*b & 63;
        [end() * 64 + range.end, spend_all([[*a]].into_iter())]
    }

    /// A closure captures places, and the variables around those can change while it lives.
    #[kernel]
    #[allow(unused_assignments, unused_labels, reason = "they are under test")]
    pub fn captures_places(a: &i32, b: &i32) -> [i32; 7] {
        let (near, far) = ([*a, 2], [*b, 20]);
        let (mut current, mut next) = (&near, &far);
        let get = |i: usize| current[i];
        core::mem::swap(&mut current, &mut next);

        let mut cursor = Cursor { at: a, steps: 0 };
        let mut step = || {
            cursor.steps += 1;
            *cursor.at
        };
        cursor.at = b;
        let stepped = step();

        let mut chosen = a;
        (0..2).for_each(|_| chosen = if *chosen < 3 { b } else { a });

        let (mut range, mut round) = (0..*a & 7, 0);
        let sum = || range.sum::<i32>();
        let summed = loop {
            if round == *b & 3 {
                break sum();
            }
            range = 0..100;
            round += 1;
        };

        let (first, second);
        Single::Only { second, first } = Single::Only { first: *a, second: *b };
        let rounded = 'cast: { 16777217.000000001 } as f32 as i32;
        [
            get(0) ^ current[1],
            stepped,
            cursor.steps ^ *cursor.at,
            *chosen,
            summed,
            first ^ (second >> 1),
            rounded - 16777218,
        ]
    }

    /// The reference inside a `None` leads far past the array.
    #[kernel]
    pub fn captures_a_missing_reference(a: &i32, b: &i32) -> [i32; 2] {
        let (mut all, mut pairs) = ([a; 16], [(a, 1); 16]);
        (all[*a as usize & 15], pairs[*a as usize & 15].0) = (&7, &8);
        let (one, pair) = (all.get(*b as usize), pairs.get_mut(*b as usize));
        let read = || if let Some(found) = one { **found } else { 5 };
        let read_pair = || if let Some((found, _)) = &pair { **found } else { 6 };
        [read(), read_pair()]
    }

    /// As that, where the missing reference leads to another.
    #[kernel]
    pub fn copies_a_nested_reference(a: &i32, b: &i32) -> [i32; 3] {
        let (mut all, mut references, at) = ([1; 16], [a; 16], *b as usize);
        (all[*a as usize & 15], references[*a as usize & 15]) = (7, &8);
        let found = if at < 16 { Some(&&all[at]) } else { None };
        let pair = if at < 16 { Some(&(1, &all[at])) } else { None };
        let deep = if at < 16 { Some(&&references[at]) } else { None };
        let (found, pair) = if *a > 0 { (found, pair) } else { (Some(&&5), Some(&(2, &6))) };
        let read = || deep.map_or(-1, |deep| ***deep);
        [found.map_or(-1, |found| **found), pair.map_or(-1, |pair| pair.0 + *pair.1), read()]
    }

    /// `T` is not `Copy` here, though it stands for a reference.
    #[allow(unused_assignments, reason = "it is under test")]
    fn or_else<T>(mut option: Option<T>, other: T) -> T {
        let choose = || match option {
            Some(value) => value,
            None => other,
        };
        option = None;
        choose()
    }

    #[kernel]
    pub fn consumes_a_generic_reference(a: &i32, b: &i32) -> i32 {
        *or_else(Some(a), b)
    }

    /// What the closure has copied of the tuple must outlast the branch.
    #[kernel]
    pub fn returns_what_it_captured(a: &i32, b: &i32) -> i32 {
        let all = [*a, *b, 3];
        let (mut first, mut second) = ((*a, a, &all[1..]), (7, a, &all[..1]));
        if *b > 3 {
            (first.1, second.0) = (b, 8);
        }
        let chosen = if *a > 2 {
            let get = || &first;
            get()
        } else {
            &second
        };
        chosen.0 ^ (*chosen.1 >> 1) ^ (chosen.2[0] >> 2)
    }

    /// The closure takes one part of the tuple, and of the other only what the inner reference leads to.
    #[kernel]
    pub fn consumes_beside_a_mutable_reference(a: &i32, b: &i32) -> i32 {
        let mut inner = a;
        let pair = (Single::Only { first: 1, second: 2 }, &mut inner);
        let read = || {
            let single = pair.0;
            tag(Tagged(&single, **pair.1 >> 1))
        };
        *pair.1 = b;
        read()
    }

    #[kernel]
    pub fn captures_nothing_for_an_underscore(a: &i32, b: &i32) -> [i32; 2] {
        let (mut first, mut second) = (a, a);
        let (whole, pair) = (&mut first, (&mut second, 5));
        let read = || {
            let number;
            _ = whole;
            (_, number) = pair;
            [**whole, **pair.0 ^ number]
        };
        (*whole, *pair.0) = (b, b);
        read()
    }
}

fn agree_with_rustc(device: &Device) -> Result<()> {
    let values: Vec<i32> = (0..16).chain(edges()).collect();
    agree!(device, k::returns_what_it_captured, values, values);
    agree!(device, k::captures_a_missing_reference, values, values);
    agree!(device, k::copies_a_nested_reference, values, values);
    agree!(device, k::consumes_a_generic_reference, values, values);
    assert_eq!(k::captures_places(&0, &0)[6], 0, "the literal has another type than Rust gives it");
    agree!(device, k::captures_places, values, values);
    agree!(device, k::captures_by_type_and_pattern, values, values);
    agree!(device, k::captures_behind_references, values, values);
    agree!(device, k::captures_what_it_does_not_see, values, values);
    agree!(device, k::captures_the_rest_of_a_base, values, values);
    agree!(device, k::consumes_beside_a_mutable_reference, values, values);
    agree!(device, k::captures_nothing_for_an_underscore, values, values);
    Ok(())
}

#[kernels]
mod behind_an_alias {
    pub trait Holder {
        type Held;
    }

    impl Holder for u8 {
        type Held = u32;
    }

    type Held<H> = <H as Holder>::Held;

    struct Holding<H: Holder>(Held<H>);

    /// Only the instance is `Copy`, so the closure takes the value from before the assignment.
    fn earlier<H: Holder + Copy>(mut first: Holding<H>, second: Holding<H>) -> [Holding<H>; 2] {
        let take = || first;
        first = second;
        [take(), first]
    }

    #[kernel]
    pub fn values(a: &u32, b: &u32) -> [u32; 2] {
        earlier::<u8>(Holding(*a), Holding(*b)).map(|holding| holding.0)
    }
}

fn a_generic_struct_is_moved(device: &Device) -> Result<()> {
    agree!(device, behind_an_alias::values, [3], [7]);
    Ok(())
}

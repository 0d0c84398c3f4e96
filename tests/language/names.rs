//! Names resolve as rustc resolves them, and what is close to a refusal still builds.

use parlane::{Device, Result, kernels, transform, vectorized};

use crate::common::Suite;
use crate::{agree, gives, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: traits_are_found, imports_bring_what_rust_brings, unnamed_types_still_build);
    // A kernel that a macro writes has no ISPC code.
    tests!(suite, DEVICES: fragments_keep_their_grouping, an_empty_list_of_arguments_is_none);
    tests!(suite: a_closures_body_is_one_expression);
    tests!(suite: a_closure_can_reuse_standard_names, a_module_can_have_a_primitives_name);
}

#[kernels]
mod k {
    use parlane::prelude::*;

    use self::all::*;

    mod all {
        pub use super::traits::Twice as _;
    }

    mod traits {
        pub trait Twice {
            fn twice(self) -> Self;
        }

        pub trait Thrice {
            fn thrice(self) -> Self;
        }

        pub trait Top {
            const MAX: Self;
        }

        impl Twice for i32 {
            fn twice(self) -> i32 {
                self * 2
            }
        }

        impl Thrice for i32 {
            fn thrice(self) -> i32 {
                self * 3
            }
        }
    }

    #[allow(clippy::upper_case_acronyms, reason = "a variant has the name of a constant")]
    enum Level {
        MAX = 1,
        Top,
    }

    impl traits::Top for Level {
        const MAX: Self = Self::Top;
    }

    fn through_a_bound<T: traits::Thrice>(x: T) -> T {
        x.thrice()
    }

    pub struct Both<T, U>(T, U);

    impl<T: Copy, U: Copy> Clone for Both<T, U> {
        fn clone(&self) -> Self {
            *self
        }
    }

    #[allow(clippy::clone_on_copy, reason = "the call is under test")]
    fn cloned<T: Number, U: Copy>(both: &Both<T, U>) -> Both<T, U> {
        both.clone()
    }

    trait Pick {
        fn pick(self) -> Self;
    }

    impl Pick for &[i32] {
        fn pick(self) -> Self {
            &self[1..]
        }
    }

    impl Pick for &[i32; 2] {
        fn pick(self) -> Self {
            self
        }
    }

    fn picked<T: Pick>(from: T) -> T {
        from.pick()
    }

    fn halved<T: Float + From<f32>>(x: T) -> T {
        let mut half = x;
        for _ in 0..1 {
            half *= T::from(0.5);
        }
        half
    }

    struct Length(usize);

    impl From<&[i32]> for Length {
        fn from(all: &[i32]) -> Self {
            Self(all.len())
        }
    }

    impl From<&[i32; 2]> for Length {
        fn from(_: &[i32; 2]) -> Self {
            Self(100)
        }
    }

    type Count = i32;

    fn count<const N: Count>() -> i32 {
        type Count = u8;
        N + i32::from(Count::MIN)
    }

    /// What is written or expected chooses the instance.
    #[kernel]
    pub fn expects(a: &i32, b: &i32) -> [i32; 6] {
        let pair = [*a, *b];
        let (slice, array) = (picked::<&[i32]>(&pair), picked::<&[i32; 2]>(&pair));
        let length = <Length as From<&[i32]>>::from(&pair).0 as i32;
        let some: Option<&[i32]> = Some(&pair);
        [
            slice[0],
            array[0],
            some.map_or(0, |all| all[1]),
            length,
            halved(f64::from(*a)) as i32,
            count::<1000>(),
        ]
    }

    #[kernel]
    pub fn finds(a: &i32, b: &i32) -> [i32; 5] {
        let renamed = {
            use self::traits::Thrice as Triple;
            <i32 as Triple>::thrice(b.thrice())
        };
        let levels = 10 * Level::MAX as i32 + <Level as traits::Top>::MAX as i32;
        [a.twice(), through_a_bound(*a), renamed, levels, cloned(&Both(*a, *b)).1]
    }
}

fn traits_are_found(device: &Device) -> Result<()> {
    agree!(device, k::expects, [-3], [5]);
    agree!(device, k::finds, [-3, 7], [0, 5]);
    Ok(())
}

#[kernels]
#[allow(non_snake_case, dead_code, unused_imports, reason = "each name has two meanings")]
mod imports {
    mod first {
        pub use self::inner::capped;

        pub mod scale {
            pub const OFFSET: i32 = 1;
        }

        pub fn scale(x: i32) -> i32 {
            x * 2
        }

        pub struct Percent(i32);

        impl Percent {
            pub fn new(x: i32) -> Self {
                Self(x.min(100))
            }

            pub fn get(self) -> i32 {
                self.0
            }
        }

        mod inner {
            pub mod capped {}

            pub(super) fn capped() -> i32 {
                1
            }
        }
    }

    mod second {
        pub fn Percent(x: i32) -> super::first::Percent {
            super::first::Percent::new(x)
        }
    }

    enum Shape {
        Circle { radius: i32 },
    }

    fn Circle(diameter: i32) -> Shape {
        Shape::Circle { radius: diameter / 2 }
    }

    fn scale(x: i32) -> i32 {
        x * 3
    }

    fn capped() -> i32 {
        2
    }

    #[kernel]
    pub fn finds(x: &i32) -> [i32; 5] {
        let scaled = {
            use first::scale::{self, OFFSET};
            scale(*x) + OFFSET
        };
        let clamped = {
            use first::Percent;
            use second::*;
            Percent(*x).get()
        };
        let halved = {
            use Shape::*;
            let Circle { radius } = Circle(*x);
            radius
        };
        let outer = {
            use first::*;
            capped()
        };
        let beside_globs = {
            use core::ops::*;
            use parlane::*;
            let result: Result<i32, _> = i32::try_from(i64::from(scaled) + i64::from(u8::MAX));
            result.unwrap_or(0)
        };
        [scaled, clamped, halved, outer, beside_globs]
    }
}

fn imports_bring_what_rust_brings(device: &Device) -> Result<()> {
    assert_eq!(imports::finds(&300), [901, 100, 150, 2, 1156]);
    gives!(device, imports::finds, [300] => [imports::finds(&300)]);
    Ok(())
}

#[kernels]
mod unnamed {
    trait Tag {
        const TAG: i32;
    }

    impl Tag for () {
        const TAG: i32 = 0;
    }

    impl Tag for f32 {
        const TAG: i32 = 4;
    }

    trait Tagged<A: Tag = f32> {
        fn tag(&self) -> i32 {
            <A as Tag>::TAG
        }
    }

    impl Tagged for i32 {}

    struct Padded(
        [u8; {
            struct Inner(#[allow(dead_code)] u8, #[allow(dead_code)] u32, #[allow(dead_code)] u8);
            size_of::<Inner>()
        }],
    );

    struct Lookup<F: Fn(&[i32; 2], usize) -> Option<&i32>>(F);

    impl<F: Fn(&[i32; 2], usize) -> Option<&i32>> Lookup<F> {
        fn second(&self, pair: [i32; 2]) -> i32 {
            (self.0)(&pair, 1).copied().unwrap_or(0)
        }
    }

    struct Boxed<T>(T);

    trait Count {
        fn count(&self) -> i32 {
            1
        }
    }

    impl<T> Count for Boxed<T> {}

    fn count_twice<T>(boxed: &Boxed<T>) -> i32 {
        2 * boxed.count()
    }

    fn length<I: Iterator<Item = T>, T>(items: I) -> i32 {
        items.count() as i32
    }

    #[kernel]
    pub fn uses(a: &i32, b: &i32) -> [i32; 5] {
        struct Local;
        let counts = count_twice(&Boxed(Local))
            + Boxed(u8::try_from(*a)).count()
            + Boxed(|x: i32| Some(x + *b)).count()
            + Boxed([*a].iter()).count();
        let second = Lookup(|pair: &[i32; 2], i: usize| pair.get(i)).second([*a, *b]);
        [a.tag(), Padded(Default::default()).0.len() as i32, second, counts, length(0..*a & 3)]
    }
}

fn unnamed_types_still_build(device: &Device) -> Result<()> {
    assert_eq!(unnamed::uses(&3, &7), [4, 12, 7, 5, 3]);
    agree!(device, unnamed::uses, [3, 300], [7]);
    Ok(())
}

macro_rules! with_fragment {
    ($sum:expr) => {
        #[kernels]
        mod grouped {
            #[kernel]
            pub fn times(x: &i32) -> i32 {
                assert!(*x * $sum == *x * 3);
                *x * $sum * [0; 2 * $sum].len() as i32
            }
        }

        fn fragments_keep_their_grouping(device: &Device) -> Result<()> {
            assert_eq!(grouped::times(&10), 180);
            gives!(device, grouped::times, [10] => [180]);
            let mut out = [0];
            transform(&Device::cpu(), &mut out, vectorized!(|x: i32| x * $sum, 2 * $sum))?;
            assert_eq!(out, [18]);
            Ok(())
        }
    };
}
with_fragment!(1 + 2);

macro_rules! with_arguments {
    ($($argument:ty),*) => {
        #[kernels]
        #[allow(dead_code, reason = "these items are hidden")]
        mod listed {
            const N: i32 = 7;

            fn step(x: i32) -> i32 {
                x + 1000
            }

            fn parameter<const N: i32>() -> i32 {
                N::<$($argument),*>
            }

            #[kernel]
            pub fn steps(x: &i32) -> i32 {
                let step = |x: i32| x + 1;
                step::<$($argument),*>(*x) * parameter::<2>()
            }
        }
    };
}
with_arguments!();

fn an_empty_list_of_arguments_is_none(device: &Device) -> Result<()> {
    gives!(device, listed::steps, [10] => [22]);
    Ok(())
}

fn a_module_can_have_a_primitives_name() -> Result<()> {
    mod f32 {
        pub const OTHER: f32 = 0.5;
    }
    let mut out = [0.0];
    let kernel = vectorized!(|x: &u8| f32::from(*x).min(f32::NAN) * f32::EPSILON, &[2]);
    transform(&Device::cpu(), &mut out, kernel)?;
    assert_eq!(out, [f32::EPSILON / f32::OTHER]);
    Ok(())
}

fn a_closure_can_reuse_standard_names() -> Result<()> {
    let (mut out, matches, std) = ([0.0], [3.0], 2.0);
    let kernel = vectorized!(
        |matches: &f32, std: f32| if matches!(*matches, 3.0) { std::f32::consts::PI / std } else { 0.0 },
        &matches,
        std
    );
    transform(&Device::cpu(), &mut out, kernel)?;
    assert_eq!(out, [std::f32::consts::FRAC_PI_2]);
    Ok(())
}

fn a_closures_body_is_one_expression() -> Result<()> {
    let mut out = [0; 2];
    transform(&Device::cpu(), &mut out, vectorized!(|x: &i32| if *x > 0 { *x } else { 2 } - 3, &[10, 0]))?;
    assert_eq!(out, [7, -1]);
    Ok(())
}

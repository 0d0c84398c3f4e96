//! Names resolve as rustc resolves them, and what is close to a refusal still builds.

use parlane::{Device, Result, kernels, transform, vectorized};

use crate::common::Suite;
use crate::{agree, gives, tests};

pub fn add(suite: &mut Suite) {
    tests!(suite, GENERATED: traits_are_found);
    // A kernel that a macro writes has no ISPC code.
    tests!(suite, DEVICES: fragments_keep_their_grouping);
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

    /// The expected type chooses the instance.
    #[kernel]
    pub fn expects(a: &i32, b: &i32) -> [i32; 3] {
        let pair = [*a, *b];
        let (slice, array): (&[i32], &[i32; 2]) = (picked(&pair), picked(&pair));
        let some: Option<&[i32]> = Some(&pair);
        [slice[0], array[0], some.map_or(0, |all| all[1])]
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

//! In each of these Rust has a type, or an impl, from where the checker does not look.
#![allow(unused)]

#[parlane::kernels]
mod numbers {
    trait Small {}

    impl Small for u8 {}

    fn zero<T: Default + Small>() -> T {
        T::default()
    }

    #[kernel]
    pub fn only_in_a_pattern() -> i64 {
        let word = zero();
        match word {
            0 => !word as i64,
            _ => 7,
        }
    }
}

#[parlane::kernels]
mod ranges {
    #[derive(PartialEq, PartialOrd)]
    pub struct Level(pub i32);

    #[kernel]
    pub fn contains(level: &Level) -> bool {
        (Level(0)..Level(9)).contains(&level)
    }
}

macro_rules! never_alike {
    ($($left:ty, $right:ty;)*) => {$(
        impl PartialEq<$right> for $left {
            fn eq(&self, _: &$right) -> bool {
                false
            }
        }

        impl PartialOrd<$right> for $left {
            fn partial_cmp(&self, _: &$right) -> Option<std::cmp::Ordering> {
                None
            }
        }
    )*};
}
never_alike!(ranges::Level, &ranges::Level; &ranges::Level, ranges::Level;);

#[parlane::kernels]
mod aligned {
    #[kernel]
    pub fn inside_a_rewritten_call() -> bool {
        (0..2).any(|size| {
            #[repr(align(64))]
            struct Wide(u8);
            size == size_of::<Wide>()
        })
    }
}

#[parlane::kernels]
mod cloned {
    #[kernel]
    pub fn with_a_mutable_reference(x: &mut u8) {
        let _ = (&(x,)).clone();
    }
}

#[parlane::kernels]
mod defaults {
    enum Pair<T, U = &'static [u8]> {
        Both(T, U),
    }

    #[kernel]
    pub fn of_a_variant() {
        let _ = Pair::<u8>::Both(0, &[1, 2]);
    }
}

fn beside_another_zero() {
    mod f32 {
        pub const ZERO: f32 = -0.0;
    }

    let _ = parlane::vectorized!(|x: &i32| (1.0 / f32::ZERO) as i32, &[0]);
}

fn around_a_closure() {
    trait Into<U> {
        fn into(self) -> U;
    }

    impl Into<i64> for i32 {
        fn into(self) -> i64 {
            7
        }
    }

    let _ = parlane::vectorized!(
        |x: &i32| {
            fn widen<T: Into<i64>>(x: T) -> i64 {
                x.into()
            }
            widen(*x)
        },
        &[0]
    );
}

fn main() {}

//! In each of these rustc would see other code, or another item, than the kernel compiler does.
#![allow(unused, non_camel_case_types)]

extern crate self as clippy;
pub use std::prelude::v1::test as gone;

#[parlane::kernels]
mod by_a_tools_name {
    fn one() -> i32 {
        1
    }

    #[kernel]
    pub fn calls() -> i32 {
        #[clippy::gone]
        fn one() -> i32 {
            2
        }
        one()
    }
}

#[parlane::kernels]
mod by_a_test_modules_name {
    #[cfg(test)]
    mod std {}
}

#[parlane::kernels]
mod by_a_test_modules_attribute {
    #[cfg(test)]
    #[macro_use]
    mod tests {}
}

#[parlane::kernels]
mod by_an_assertion_in_a_type {
    #[kernel]
    pub fn fills() -> [u8; {
        let mut len = 9usize;
        debug_assert!({
            len = 1;
            true
        });
        len
    }] {
        core::array::from_fn(|_| 1)
    }
}

#[parlane::kernels]
mod inside_a_macro {
    pub fn with_an_attribute(x: f32) -> Vec<f32> {
        vec![x.powf(#[cfg(any())] 2.7, 2.2)]
    }

    pub fn with_a_trusted_name(x: f32) -> Vec<&'static str> {
        self::vec![stringify!(x.exp())]
    }

    pub fn with_an_import(x: f32) -> Vec<f32> {
        vec![{
            use std::dbg as stringify;
            stringify!(x.exp())
        }]
    }
}

#[parlane::kernels]
mod by_a_made_up_name {
    type __Impl0 = u8;
}

#[parlane::kernels]
mod by_a_numbers_name {
    use core::primitive::i64 as i8;
}

#[parlane::kernels]
mod by_a_crates_name {
    enum core {}
}

#[parlane::kernels]
#[kernel]
mod by_an_attribute_of_the_module {}

#[parlane::kernels]
mod by_a_mark_on_an_impl {
    struct Unit;

    #[kernel]
    impl Unit {}
}

#[parlane::kernels]
mod by_a_lone_import {
    mod align_of {}
    use align_of as size_of;
}

#[parlane::kernels]
mod by_a_glob_of_a_crate {
    use parlane_math::*;

    fn parlane_math() {}
}

#[parlane::kernels]
mod by_the_type_beside_a_function {
    use core::ops::*;

    #[kernel]
    #[allow(non_snake_case)]
    pub fn Not() {}
}

macro_rules! leave {
    () => {
        return
    };
}

macro_rules! apply {
    ($x:ident as $function:path) => {
        $function($x)
    };
}

#[parlane::kernels]
mod by_a_jump_in_a_macro {
    #[kernel]
    pub fn checks(x: &u32) {
        assert!(*x > 0, "{:?}", leave!());
    }
}

#[parlane::kernels]
mod by_a_function_that_reads_as_a_type {
    pub fn applies(x: f32) -> f32 {
        apply!(x as f32::exp)
    }
}

#[parlane::kernels]
mod by_another_file {
    pub fn includes() {
        stringify!(include!("body.rs"));
    }
}

mod around_a_closure {
    trait Saturate {
        fn cast<U: From<u8>>(&self) -> U {
            U::from(255)
        }

        fn abs(&self) -> u32 {
            1
        }
    }

    impl Saturate for u32 {}

    fn launches() {
        parlane::vectorized!(|x: &u32| (*x).cast::<u8>(), &[1]);
        parlane::vectorized!(|x: &u32| (*x).abs(), &[1]);
    }
}

mod with_the_same_bits {
    pub struct Tiny;

    impl Tiny {
        const fn to_bits(self) -> u32 {
            <f32>::EPSILON.to_bits()
        }
    }

    impl std::ops::Mul<Tiny> for f32 {
        type Output = Self;

        fn mul(self, _: Tiny) -> Self {
            7.0
        }
    }

    mod f32 {
        pub const EPSILON: super::Tiny = super::Tiny;
    }

    fn launches() {
        parlane::vectorized!(|x: &f32| *x * f32::EPSILON, &[1.0]);
    }
}

fn main() {}

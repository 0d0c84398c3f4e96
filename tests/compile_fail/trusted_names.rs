//! The macros know these by name, so the names cannot stand for anything else.
#![forbid(unsafe_code)]
#![allow(unused)]

#[parlane::kernels]
mod combiner {
    pub fn small() -> u8 {
        0
    }

    #[kernel]
    pub fn __fold_small(total: &mut [u64; 512], left: &[u64; 512], right: &[u64; 512]) {}
}

#[parlane::kernels]
mod nested_combiner {
    fn outer() {
        #[kernel]
        fn __fold_inner() {}
    }
}

#[parlane::kernels]
mod generated_module {
    mod __code {}
}

macro_rules! launch_a_combiner {
    () => {
        parlane::parallel_for(&parlane::Device::cpu(), 1, __fold_add::bind(&mut [0], &[1], &[2]))
    };
}

#[parlane::kernels]
mod launched_combiner {
    pub fn add(a: u32, b: u32) -> u32 {
        a + b
    }

    pub fn launch() -> parlane::Result<()> {
        launch_a_combiner!()
    }
}

#[parlane::kernels]
mod attribute {
    use core::prelude::v1::test as serde;
}

#[parlane::kernels]
mod derive {
    use core::hash::Hash as PartialEq;
}

#[parlane::kernels]
#[other::rewrite]
mod rewritten {}

#[parlane::kernels]
mod tool {
    #[parlane::__private::around_closure::core::prelude::v1::test]
    fn dropped() {}
}

macro_rules! with_attribute {
    ($attribute:meta) => {
        #[parlane::kernels]
        mod conditional {
            #[cfg_attr(all(), $attribute)]
            fn dropped() {}
        }
    };
}
with_attribute!(cfg(any()));

#[parlane::kernels]
mod copy {
    #[cfg_attr(all(), derive(Copy))]
    #[derive(Clone)]
    enum Copied {}
}

macro_rules! with_a_local_drop {
    ($call:expr) => {
        #[parlane::kernels]
        mod local_drop {
            #[kernel]
            pub fn calls() {
                let drop = |x: u32| assert!(x > 0);
                $call;
            }
        }
    };
}
with_a_local_drop!(drop(0));

macro_rules! with_a_local_identity {
    ($call:expr) => {
        #[parlane::kernels]
        mod local_identity {
            use std::convert::identity;

            #[kernel]
            pub fn calls() -> u32 {
                let identity = |x: u32| x + 1;
                $call
            }
        }
    };
}
with_a_local_identity!(identity(0));

fn raw_macro() {
    use std::stringify as matches;

    let _ = parlane::vectorized!(|x: &u8| { r#matches!(*x, 2); }, &[0]);
}

fn named_like_its_kernel() {
    fn closure(_: &u8) -> u8 {
        9
    }

    let _ = parlane::vectorized!(|x: &u8| -> u8 { if *x > 1 { closure(&1) } else { 0 } }, &[0]);
}

#[parlane::kernels]
mod glob_of_tests {
    #[cfg(test)]
    mod tests {}

    fn hides() {
        #[allow(unused_imports)]
        use tests::*;
    }
}

#[parlane::kernels]
mod derive_in_a_function {
    fn declares() {
        #[cfg_attr(any(), derive(serde::Serialize))]
        struct Unit;
    }
}

#[parlane::kernels]
mod name_of_a_sort {
    trait Unsorted {
        fn __parlane_sort_unstable(&mut self) {}
    }
}

#[parlane::kernels]
mod renamed_include {
    #[allow(unused_imports)]
    use std::include as other_file;
}

fn main() {}

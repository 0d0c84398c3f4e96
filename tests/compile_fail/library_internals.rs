//! These would touch memory that is not theirs, or show how a sort is done.
#![forbid(unsafe_code)]

#[parlane::kernels]
mod private_method {
    pub trait Wrapping {
        fn __at(&self, i: usize) -> &f32;
    }

    #[kernel]
    pub fn read(i: &usize, xs: &[f32]) -> f32 {
        *xs.__at(*i)
    }
}

#[parlane::kernels]
mod packed {
    #[r#repr(packed)]
    pub struct Short {
        pub a: u8,
        pub b: u64,
    }

    #[kernel]
    pub fn fill(short: &mut Short) {
        *short = Short { a: 1, b: 2 };
    }
}

#[parlane::kernels]
mod effects_in_a_sort {
    #[kernel]
    pub fn comparisons(values: &[u32; 4]) -> u32 {
        let (mut values, mut calls) = (*values, 0);
        values.sort_by(|a, b| {
            calls += 1;
            a.cmp(b)
        });
        calls
    }
}

#[parlane::kernels]
mod tag {
    enum Either {
        Left(bool),
        Right,
    }

    impl core::ops::Deref for Either {
        type Target = (bool,);

        fn deref(&self) -> &(bool,) {
            &(true,)
        }
    }

    #[kernel]
    pub fn reads_an_enums_part(x: &bool) -> bool {
        (if *x { Either::Left(false) } else { Either::Right }).0
    }
}

fn main() {}

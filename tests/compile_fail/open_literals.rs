//! Rust settles the types of these literals later than the kernel compiler would, or by an impl that it does not see.

#[parlane::kernels]
mod k {
    pub trait Soft {
        fn floor(self) -> Self;
    }

    impl Soft for f32 {
        fn floor(self) -> f32 {
            100.0
        }
    }

    pub struct Length(pub f32);

    impl core::ops::Mul<f32> for Length {
        type Output = f32;

        fn mul(self, scale: f32) -> f32 {
            self.0 * scale
        }
    }

    #[kernel]
    pub fn has_another_impl_outside(x: &f32) -> [f32; 3] {
        let scale = 2.5;
        [Length(*x) * scale, scale.floor(), scale]
    }

    #[kernel]
    pub fn negates_a_reference() -> [f32; 3] {
        let scale = 2.5;
        [-&scale, scale.floor(), scale]
    }
}

impl core::ops::Mul<f64> for k::Length {
    type Output = f32;

    fn mul(self, scale: f64) -> f32 {
        self.0 * scale as f32
    }
}

#[parlane::kernels]
mod hidden {
    pub struct Word;

    impl core::ops::Mul<f32> for Word {
        type Output = ();

        fn mul(self, _: f32) {}
    }

    pub trait Magnitude: Sized {
        fn abs(self) -> f32 {
            77.0
        }
    }

    impl Magnitude for f32 {}

    #[kernel]
    pub fn has_its_literal_in_an_assertion() -> f32 {
        let mut number = Default::default();
        Word * number;
        debug_assert!({
            number = 2.0;
            true
        });
        let magnitude = number.abs();
        let _: f32 = number;
        magnitude
    }
}

impl std::ops::Mul<f64> for hidden::Word {
    type Output = ();

    fn mul(self, _: f64) {}
}

#[parlane::kernels]
mod in_an_item_of_a_pattern {
    pub struct Ones;

    pub trait Byte {}

    impl Byte for u8 {}

    fn same<T: Byte>(value: T) -> T {
        value
    }

    #[kernel]
    pub fn full() -> i64 {
        let _: [u8; {
            impl Ones {
                fn value() -> i64 {
                    same(!0) as i64
                }
            }
            0
        }];
        Ones::value()
    }
}

fn main() {}

//! Rust has not settled these floats when it looks for `floor`, and so takes the trait's.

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

fn main() {}

//! The kernels and the inputs that both benchmarks use. Most are the examples' own.

#![allow(dead_code, unused_imports, reason = "each benchmark uses a part of them")]

#[path = "../../examples/own_kernels/by_hand.rs"]
pub mod by_hand;
#[path = "../../examples/depth/by_hand.rs"]
pub mod filter_by_hand;
#[path = "../../examples/depth/frame.rs"]
mod frame;
#[path = "../../examples/icp/kernels.rs"]
pub mod icp;
#[path = "../../examples/depth/kernels.rs"]
pub mod vision;

// `frame` finds the demo's kernels under this name.
use self::vision as kernels;
pub use frame::Frame;
pub use once::*;

pub const RANGE: f32 = vision::Sensor::TUM.range();

/// The frame of the TUM RGB-D benchmark that `PARLANE_DEPTH_FRAME` names, else a generated one.
pub fn frame() -> Frame {
    let read = |path: std::ffi::OsString| Frame::read(path.as_ref()).unwrap_or_else(|why| panic!("{why}"));
    std::env::var_os("PARLANE_DEPTH_FRAME").map_or_else(Frame::generated, read)
}

#[parlane::kernels]
mod once {
    use parlane::prelude::*;

    #[kernel]
    pub fn saxpy(y: &mut f32, x: &f32, a: f32) {
        *y += a * *x;
    }

    #[kernel]
    pub fn mandelbrot(re: &f32, im: &f32, limit: u32) -> u32 {
        let (mut x, mut y, mut step) = (0.0, 0.0, 0);
        while step < limit && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + *re, 2.0 * x * y + *im);
            step += 1;
        }
        step
    }

    /// The normal distribution, by formula 26.2.17 of Abramowitz and Stegun.
    fn normal(d: f32) -> f32 {
        let k = 1.0 / (1.0 + 0.231_641_9 * d.abs());
        let tail = 0.398_942_3
            * (-0.5 * d * d).exp()
            * k
            * (0.319_381_53 + k * (-0.356_563_78 + k * (1.781_477_9 + k * (-1.821_256 + k * 1.330_274_5))));
        if d > 0.0 { 1.0 - tail } else { tail }
    }

    /// The price of a call option.
    #[kernel]
    pub fn black_scholes(price: &f32, strike: &f32, years: &f32, rate: f32, volatility: f32) -> f32 {
        let spread = volatility * years.sqrt();
        let d = ((*price / *strike).ln() + (rate + 0.5 * volatility * volatility) * *years) / spread;
        *price * normal(d) - *strike * (-rate * *years).exp() * normal(d - spread)
    }

    #[kernel(fast)]
    pub fn black_scholes_fast(price: &f32, strike: &f32, years: &f32, rate: f32, volatility: f32) -> f32 {
        black_scholes(price, strike, years, rate, volatility)
    }

    /// A turn by twice the arctangent of `x`, as a 2x2 matrix.
    #[kernel]
    pub fn turn(x: &f32) -> [f32; 4] {
        let scale = 1.0 / (1.0 + *x * *x);
        let (cos, sin) = ((1.0 - *x * *x) * scale, 2.0 * *x * scale);
        [cos, -sin, sin, cos]
    }

    pub fn product(a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
        [[0, 0], [0, 1], [2, 0], [2, 1]].map(|[row, col]| a[row] * b[col] + a[row + 1] * b[col + 2])
    }

    pub fn plus(a: f32, b: f32) -> f32 {
        a + b
    }

    /// A number from `least` to `greatest` that looks random, and depends on the item and the seed alone.
    #[kernel(T = [u8, f32, f64])]
    pub fn noise<T: Scalar>(at: Index<1>, seed: u64, least: f32, greatest: f32) -> T {
        let bits = (at.flat() as u64 + (seed << 40)) * 0x9e37_79b9_7f4a_7c15;
        let bits = ((bits ^ (bits >> 29)) * 0xbf58_476d_1ce4_e5b9) >> 40;
        T::of(least + (greatest - least) * bits as f32 / 16_777_216.0)
    }
}

pub fn random<T: parlane::Scalar>(
    device: &parlane::Device,
    extent: impl parlane::Extent,
    seed: u64,
    [least, greatest]: [f32; 2],
) -> parlane::Result<parlane::Tensor<T>> {
    let mut out = parlane::Tensor::zeros(device, extent)?;
    parlane::transform(device, &mut out, parlane::vectorized!(noise, seed, least, greatest)).map(|()| out)
}

//! Holds each function to its bound. `scripts/accuracy.py` runs a far denser sweep through this file.

use std::fmt::Write;
use std::{env, fs};

use parlane_math::{double, single};

struct Function {
    name: &'static str,
    single: fn(f32, f32) -> f32,
    double: fn(f64, f64) -> f64,
    reference: fn(f64, f64) -> f64,
    binary: bool,
}

impl Function {
    fn bound(&self) -> f64 {
        if matches!(self.name, "tan" | "powf") { 4.0 } else { 2.5 }
    }
}

macro_rules! functions {
    ($($one:ident $c1:ident),*; $($two:ident $c2:ident),*) => {[
        $(Function { name: stringify!($one), single: |x, _| single::$one(x), double: |x, _| double::$one(x), reference: |x, _| libm::$c1(x), binary: false },)*
        $(Function { name: stringify!($two), single: single::$two, double: double::$two, reference: libm::$c2, binary: true },)*
    ]};
}

/// The `pow` of the libm crate loses digits for exponents above 2^31.
mod libm {
    pub use ::libm::*;

    pub fn pow(x: f64, y: f64) -> f64 {
        x.powf(y)
    }
}

const FUNCTIONS: [Function; 21] = functions!(
    exp exp, exp2 exp2, exp_m1 expm1, ln log, log2 log2, log10 log10, ln_1p log1p, sin sin, cos cos, tan tan,
    asin asin, acos acos, atan atan, sinh sinh, cosh cosh, tanh tanh, cbrt cbrt, erf erf;
    atan2 atan2, powf pow, hypot hypot
);

fn setting(name: &str, default: usize) -> usize {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// The error in units of the last place, for a format with that many digits and that least exponent.
fn ulps(found: f64, exact: f64, rounded: f64, digits: i32, least: i32) -> f64 {
    if found.is_nan() || rounded.is_nan() || rounded.is_infinite() || exact == 0.0 {
        let same = found.to_bits() == rounded.to_bits() || (found.is_nan() && rounded.is_nan());
        return if same { 0.0 } else { f64::INFINITY };
    }
    (found - exact).abs() / libm::ldexp(1.0, libm::ilogb(exact).max(least) + 1 - digits)
}

fn single_error(function: &Function, x: f32, y: f32) -> f64 {
    let exact = (function.reference)(x.into(), y.into());
    ulps((function.single)(x, y).into(), exact, (exact as f32).into(), 24, -126)
}

fn double_error(function: &Function, x: f64, y: f64) -> f64 {
    let exact = (function.reference)(x, y);
    ulps((function.double)(x, y), exact, exact, 53, -1022)
}

/// Arguments of every size up to 2^range, and many where the functions are hardest.
fn arguments(random: &mut fastrand::Rng, name: &str, range: f64) -> (f64, f64) {
    let mut one = || {
        let unit = 2.0 * random.f64() - 1.0;
        let size = match random.u8(..6) {
            0 => (unit * range * 1.1).exp2(),
            1 => unit * range,
            2 => 1.0 + unit * (-20.0 * random.f64()).exp2(),
            3 => f64::from(random.u32(..1 << 22) >> random.u8(..22)) * std::f64::consts::FRAC_PI_2,
            _ => unit * 4.0,
        };
        if random.bool() { size } else { -size }
    };
    let (x, y) = (one(), one());
    // An exponent that takes the power anywhere in the range.
    if name == "powf" && random.bool() {
        (x.abs(), (2.0 * random.f64() - 1.0) * range / x.abs().log2())
    } else {
        (x, y)
    }
}

#[test]
fn f32_is_within_its_bound() {
    let step = setting("PARLANE_MATH_STEP", 40_009);
    for function in &FUNCTIONS {
        let mut random = fastrand::Rng::with_seed(1);
        let sweep =
            (0..=u32::MAX).step_by(step).filter(|_| !function.binary).map(|bits| (f32::from_bits(bits), 0.0));
        let drawn = (0..setting("PARLANE_MATH_DRAWS", 20_000) * 10)
            .map(|_| arguments(&mut random, function.name, 128.0));
        let errors = sweep
            .chain(drawn.map(|(x, y)| (x as f32, y as f32)))
            .map(|(x, y)| (single_error(function, x, y), x, y));
        let (error, x, y) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        println!("f32 {} {error:.2}", function.name);
        assert!(error <= function.bound(), "{}({x:e}, {y:e}) is off by {error} ulp", function.name);
    }
}

/// libm is itself off by up to an ulp, so this bound is wider. The script grades the samples exactly.
#[test]
fn f64_is_close_to_libm() {
    let mut samples = String::new();
    for function in &FUNCTIONS {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..setting("PARLANE_MATH_DRAWS", 20_000) {
            let (x, y) = arguments(&mut random, function.name, 1024.0);
            let error = double_error(function, x, y);
            assert!(error <= function.bound() + 1.0, "{}({x:e}, {y:e}) is off by {error} ulp", function.name);
            writeln!(samples, "{} {x:e} {y:e} {:e}", function.name, (function.double)(x, y)).unwrap();
        }
    }
    env::var_os("PARLANE_MATH_SAMPLES").into_iter().for_each(|path| fs::write(path, &samples).unwrap());
}

#[test]
fn special_values() {
    let sizes =
        [0.0, 5e-324, 1e-45, 1e-30, 0.5, 1.0, 2.0, 2.5, 3.0, 1e9, 3e38, f64::MAX, f64::INFINITY, f64::NAN];
    // The last is the f64 nearest to a multiple of π/2.
    let values: Vec<f64> =
        sizes.into_iter().chain([libm::ldexp(6381956970095103.0, 797)]).flat_map(|x| [x, -x]).collect();
    for function in &FUNCTIONS {
        for (&x, &y) in values.iter().flat_map(|x| values.iter().map(move |y| (x, y))) {
            let errors = [single_error(function, x as f32, y as f32), double_error(function, x, y)];
            assert!(
                errors.iter().all(|&error| error <= function.bound()),
                "{}({x:e}, {y:e}): {errors:?}",
                function.name
            );
        }
    }
}

#[test]
fn exact_results_are_exact() {
    for n in 1..100u8 {
        let (x, y) = (f32::from(n), f64::from(n));
        assert_eq!(
            [single::powf(x, 2.0), single::powf(x, 3.0), single::powf(x * x, 0.5)],
            [x * x, x * x * x, x]
        );
        assert_eq!(
            [double::powf(y, 2.0), double::powf(y, 3.0), double::powf(y * y, 0.5)],
            [y * y, y * y * y, y]
        );
        assert_eq!((single::cbrt(x * x * x), double::cbrt(y * y * y)), (x, y));
        assert_eq!((single::log2(single::exp2(x)), double::log2(double::exp2(-y))), (x, -y));
    }
    for n in 0..=10u8 {
        let power = 10u64.pow(n.into());
        assert_eq!((single::log10(power as f32), double::log10(power as f64)), (n.into(), n.into()));
    }
    assert_eq!(
        (single::hypot(3.0, 4.0), single::atan2(0.0, -1.0), double::acos(-1.0)),
        (5.0, std::f32::consts::PI, std::f64::consts::PI)
    );
}

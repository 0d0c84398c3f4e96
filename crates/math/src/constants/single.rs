//! The constants for `f32`, as `scripts/coefficients.py` computes them.
//!
//! A `_HIGH` part is so short that its products are exact, and its `_LOW` part is the rest.

pub type Real = f32;
pub type Bits = u32;
pub type Integer = i32;

pub const FRACTION_BITS: u32 = 23;
pub const BIAS: Integer = 127;
pub const CBRT_OFFSET: Bits = 0x2a511bfd;
pub const CBRT_STEPS: u32 = 3;
pub const SQRT_HALF: Real = 0.707106769;
pub const TWO_OVER_PI_NEAR: Real = 0.636619747;
pub const TURN_LIMIT: Real = 6144.0;
pub const EXP2_LIMIT: Real = 155.0;
pub const EXP_LIMIT: Real = 108.0;
pub const LN_2: Real = 0.693147182;
pub const LOG2_E: Real = 1.44269502;
pub const POWER_SCALE: Real = 0.961796701;
pub const LN_2_HIGH: Real = 0.693115234;
pub const LN_2_LOW: Real = 3.19461833e-5;
pub const LOG2_E_HIGH: Real = 1.44287109;
pub const LOG2_E_LOW: Real = -0.000176052854;
pub const POWER_SCALE_HIGH: Real = 0.961914063;
pub const POWER_SCALE_LOW: Real = -0.000117368574;
pub const LOG10_2_HIGH: Real = 0.301025391;
pub const LOG10_2_LOW: Real = 4.60503907e-6;
pub const LOG10_E_HIGH: Real = 0.434326172;
pub const LOG10_E_LOW: Real = -3.16899714e-5;
pub const QUARTER_PI_HIGH: Real = 0.785398245;
pub const QUARTER_PI_LOW: Real = -8.14603425e-8;
pub const HALF_PI_PARTS: [Real; 4] = [1.57080078, -4.45358455e-6, -8.70613803e-10, 6.22337197e-14];
pub const WIDE_HALF_PI_HIGH: f64 = 1.5707963407039642;
pub const WIDE_HALF_PI_LOW: f64 = -1.3909067614167116e-08;
/// The binary digits of 2/π, after 64 zeros.
pub const TWO_OVER_PI: [u64; 6] = [
    0x0000000000000000,
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
];

/// e^r = 1 + r + r² P(r)
pub const EXP: [Real; 5] = [0.00139462564, 0.00836647954, 0.0416662842, 0.166665435, 0.5];
/// sinh x = x + x³ P(x²)
pub const SINH: [Real; 4] = [2.81743951e-6, 0.000198360663, 0.00833335053, 0.166666672];
/// tanh x = x + x³ P(x²)
pub const TANH: [Real; 5] = [-0.0057147895, 0.020648662, -0.0537429377, 0.133314848, -0.333332837];
/// erf x = x + x P(x²)
pub const ERF_NEAR: [Real; 7] =
    [7.88911348e-5, -0.00080208393, 0.00518953521, -0.0268544443, 0.112836003, -0.37612626, 0.128379166];
/// erf x = 1 - exp(-x²) P(1 / (x + 2) - ¼)
pub const ERF_FAR: [Real; 6] = [-7.18870497, 0.91394496, 5.05798626, 3.86645126, 1.70874321, 0.255395681];
/// 2 atanh s = 2s + s³ P(s²)
pub const LOG: [Real; 3] = [0.29874596, 0.399774432, 0.666667759];
/// 3 atanh s = 3s + s³ + s⁵ P(s²)
pub const POWER_LOG: [Real; 3] = [0.3513183, 0.428205401, 0.600002289];
/// sin x = x + x³ P(x²)
pub const SIN: [Real; 3] = [-0.000195167013, 0.00833217427, -0.166666552];
/// cos x = 1 - ½x² + x⁴ P(x²)
pub const COS: [Real; 3] = [2.44377788e-5, -0.00138873619, 0.0416666456];
/// asin x = x + x³ P(x²)
pub const ASIN: [Real; 5] = [0.0422184542, 0.0241476651, 0.0454770848, 0.0749524161, 0.166667536];
/// atan x = x + x³ P(x²)
pub const ATAN: [Real; 5] = [-0.0514141247, 0.101653852, -0.141761377, 0.1999432, -0.33333236];

// The methods of floats.

impl<T: Float> T {
    const IS_SINGLE: bool = size_of::<T>() == 4;
    pub const MANTISSA_DIGITS: u32 = if T::IS_SINGLE { 24 } else { 53 };
    pub const MAX: T = if T::IS_SINGLE { 3.40282347e38f32 as T } else { 1.7976931348623157e308f64 as T };
    pub const MIN_POSITIVE: T =
        if T::IS_SINGLE { 1.17549435e-38f32 as T } else { 2.2250738585072014e-308f64 as T };
    pub const EPSILON: T = if T::IS_SINGLE { 1.1920929e-7f32 as T } else { 2.220446049250313e-16f64 as T };
    /// All of the exponent is set, and the first bit after it.
    pub const NAN: T = bitcast(T::SIGN - (1 << (T::MANTISSA_DIGITS - 2)));
    pub const MIN: T = -T::MAX;
    pub const INFINITY: T = 1.0 / 0.0;
    pub const NEG_INFINITY: T = -T::INFINITY;
    pub const PI: T = core::f64::consts::PI as T;
    const SIGN: T::Unsigned = 1 << (8 * size_of::<T>() - 1);

    pub fn to_bits(self) -> T::Unsigned {
        bitcast(self)
    }
    pub fn from_bits(bits: T::Unsigned) -> T {
        bitcast(bits)
    }

    pub fn is_nan(self) -> bool {
        self != self
    }
    pub fn is_infinite(self) -> bool {
        self.abs() == T::INFINITY
    }
    pub fn is_finite(self) -> bool {
        self.abs() < T::INFINITY
    }
    pub fn is_normal(self) -> bool {
        self.is_finite() & (self.abs() >= T::MIN_POSITIVE)
    }
    pub fn is_subnormal(self) -> bool {
        (self != 0.0) & (self.abs() < T::MIN_POSITIVE)
    }
    pub fn is_sign_negative(self) -> bool {
        (self.to_bits() as T::Signed) < 0
    }
    pub fn is_sign_positive(self) -> bool {
        !self.is_sign_negative()
    }
    pub fn total_cmp(&self, other: &T) -> Ordering {
        let key = |x: T| if x.is_sign_negative() { !x.to_bits() } else { x.to_bits() | T::SIGN };
        key(*self).cmp(&key(*other))
    }

    pub fn abs(self) -> T {
        bitcast(self.to_bits() & !T::SIGN)
    }
    pub fn copysign(self, sign: T) -> T {
        bitcast(self.abs().to_bits() | sign.to_bits() & T::SIGN)
    }
    pub fn signum(self) -> T {
        if self.is_nan() { T::NAN } else { T::ONE.copysign(self) }
    }
    // Of 0.0 and -0.0 Rust may give either. These give `self`.
    pub fn min(self, other: T) -> T {
        if (other < self) | self.is_nan() { other } else { self }
    }
    pub fn max(self, other: T) -> T {
        if (self < other) | self.is_nan() { other } else { self }
    }
    pub fn clamp(self, least: T, greatest: T) -> T {
        assert!(least <= greatest);
        let raised = if self < least { least } else { self };
        if raised > greatest { greatest } else { raised }
    }

    #[intrinsic]
    pub fn floor(self) -> T {}
    #[intrinsic]
    pub fn ceil(self) -> T {}
    #[intrinsic]
    pub fn round_ties_even(self) -> T {}
    pub fn trunc(self) -> T {
        self.abs().floor().copysign(self)
    }
    pub fn round(self) -> T {
        // Adding a whole half would carry the number just below one half up to 1.
        (self.abs() + (0.5 - 0.25 * T::EPSILON)).floor().copysign(self)
    }
    pub fn fract(self) -> T {
        self - self.trunc()
    }

    #[intrinsic]
    pub fn sqrt(self) -> T {}
    #[intrinsic]
    pub fn mul_add(self, factor: T, term: T) -> T {}
    pub fn recip(self) -> T {
        1.0 / self
    }
    pub fn to_radians(self) -> T {
        self * (T::PI / 180.0)
    }
    pub fn to_degrees(self) -> T {
        self * 57.295779513082320876798
    }
    pub fn div_euclid(self, other: T) -> T {
        let quotient = (self / other).trunc();
        if self % other < 0.0 { quotient - other.signum() } else { quotient }
    }
    pub fn rem_euclid(self, other: T) -> T {
        let rest = self % other;
        if rest < 0.0 { rest + other.abs() } else { rest }
    }

    // These are the functions of parlane-math.
    #[math]
    pub fn sin_cos(self) -> (T, T) {}
    #[math]
    pub fn exp(self) -> T {}
    #[math]
    pub fn exp2(self) -> T {}
    #[math]
    pub fn exp_m1(self) -> T {}
    #[math]
    pub fn ln(self) -> T {}
    #[math]
    pub fn log2(self) -> T {}
    #[math]
    pub fn log10(self) -> T {}
    #[math]
    pub fn ln_1p(self) -> T {}
    #[math]
    pub fn sin(self) -> T {}
    #[math]
    pub fn cos(self) -> T {}
    #[math]
    pub fn tan(self) -> T {}
    #[math]
    pub fn asin(self) -> T {}
    #[math]
    pub fn acos(self) -> T {}
    #[math]
    pub fn atan(self) -> T {}
    #[math]
    pub fn sinh(self) -> T {}
    #[math]
    pub fn cosh(self) -> T {}
    #[math]
    pub fn tanh(self) -> T {}
    #[math]
    pub fn cbrt(self) -> T {}
    #[math]
    pub fn erf(self) -> T {}
    #[math]
    pub fn log(self, other: T) -> T {}
    #[math]
    pub fn atan2(self, other: T) -> T {}
    #[math]
    pub fn powf(self, other: T) -> T {}
    #[math]
    pub fn powi(self, exponent: i32) -> T {}
    #[math]
    pub fn hypot(self, other: T) -> T {}
}

// The methods of floats.

impl f32 {
    const MANTISSA_DIGITS: u32 = 24;
    const MAX: f32 = 3.40282347e38;
    const MIN_POSITIVE: f32 = 1.17549435e-38;
    const EPSILON: f32 = 1.1920929e-7;
    const NAN: f32 = bitcast(0x7fc0_0000u32);
}

impl f64 {
    const MANTISSA_DIGITS: u32 = 53;
    const MAX: f64 = 1.7976931348623157e308;
    const MIN_POSITIVE: f64 = 2.2250738585072014e-308;
    const EPSILON: f64 = 2.220446049250313e-16;
    const NAN: f64 = bitcast(0x7ff8_0000_0000_0000u64);
}

impl<T: Float> T {
    const MIN: T = -T::MAX;
    const INFINITY: T = 1.0 / 0.0;
    const NEG_INFINITY: T = -T::INFINITY;
    const PI: T = core::f64::consts::PI as T;
    const __SIGN: T::Unsigned = 1 << (8 * size_of::<T>() - 1);

    fn to_bits(self) -> T::Unsigned {
        bitcast(self)
    }
    fn from_bits(bits: T::Unsigned) -> T {
        bitcast(bits)
    }

    fn is_nan(self) -> bool {
        self != self
    }
    fn is_infinite(self) -> bool {
        self.abs() == T::INFINITY
    }
    fn is_finite(self) -> bool {
        self.abs() < T::INFINITY
    }
    fn is_normal(self) -> bool {
        self.is_finite() & (self.abs() >= T::MIN_POSITIVE)
    }
    fn is_subnormal(self) -> bool {
        (self != 0.0) & (self.abs() < T::MIN_POSITIVE)
    }
    fn is_sign_negative(self) -> bool {
        (self.to_bits() as T::Signed) < 0
    }
    fn is_sign_positive(self) -> bool {
        !self.is_sign_negative()
    }
    fn total_cmp(&self, other: &T) -> Ordering {
        let key = |x: T| if x.is_sign_negative() { !x.to_bits() } else { x.to_bits() | T::__SIGN };
        key(*self).cmp(&key(*other))
    }

    fn abs(self) -> T {
        bitcast(self.to_bits() & !T::__SIGN)
    }
    fn copysign(self, sign: T) -> T {
        bitcast(self.abs().to_bits() | sign.to_bits() & T::__SIGN)
    }
    fn signum(self) -> T {
        if self.is_nan() { T::NAN } else { T::ONE.copysign(self) }
    }
    // Of 0.0 and -0.0 Rust may give either. These give `self`.
    fn min(self, other: T) -> T {
        if (other < self) | self.is_nan() { other } else { self }
    }
    fn max(self, other: T) -> T {
        if (self < other) | self.is_nan() { other } else { self }
    }
    fn clamp(self, least: T, greatest: T) -> T {
        assert!(least <= greatest);
        let raised = if self < least { least } else { self };
        if raised > greatest { greatest } else { raised }
    }

    #[intrinsic]
    fn floor(self) -> T {}
    #[intrinsic]
    fn ceil(self) -> T {}
    #[intrinsic]
    fn round_ties_even(self) -> T {}
    fn trunc(self) -> T {
        self.abs().floor().copysign(self)
    }
    fn round(self) -> T {
        // Adding a whole half would carry the number just below one half up to 1.
        (self.abs() + (0.5 - 0.25 * T::EPSILON)).floor().copysign(self)
    }
    fn fract(self) -> T {
        self - self.trunc()
    }

    #[intrinsic]
    fn sqrt(self) -> T {}
    #[intrinsic]
    fn mul_add(self, factor: T, term: T) -> T {}
    fn recip(self) -> T {
        1.0 / self
    }
    fn to_radians(self) -> T {
        self * (T::PI / 180.0)
    }
    fn to_degrees(self) -> T {
        self * 57.295779513082320876798
    }
    fn div_euclid(self, other: T) -> T {
        let quotient = (self / other).trunc();
        if self % other < 0.0 { quotient - other.signum() } else { quotient }
    }
    fn rem_euclid(self, other: T) -> T {
        let rest = self % other;
        if rest < 0.0 { rest + other.abs() } else { rest }
    }
    fn powi(self, exponent: i32) -> T {
        let (mut power, mut square, count) = (T::ONE, self, exponent.unsigned_abs());
        for bit in 0..32 - count.leading_zeros() {
            power *= if count >> bit & 1 == 1 { square } else { 1.0 };
            square *= square;
        }
        if exponent < 0 { 1.0 / power } else { power }
    }

    // These are the functions of parlane-math.
    #[math]
    fn sin_cos(self) -> (T, T) {}
    #[math]
    fn exp(self) -> T {}
    #[math]
    fn exp2(self) -> T {}
    #[math]
    fn exp_m1(self) -> T {}
    #[math]
    fn ln(self) -> T {}
    #[math]
    fn log2(self) -> T {}
    #[math]
    fn log10(self) -> T {}
    #[math]
    fn ln_1p(self) -> T {}
    #[math]
    fn sin(self) -> T {}
    #[math]
    fn cos(self) -> T {}
    #[math]
    fn tan(self) -> T {}
    #[math]
    fn asin(self) -> T {}
    #[math]
    fn acos(self) -> T {}
    #[math]
    fn atan(self) -> T {}
    #[math]
    fn sinh(self) -> T {}
    #[math]
    fn cosh(self) -> T {}
    #[math]
    fn tanh(self) -> T {}
    #[math]
    fn cbrt(self) -> T {}
    #[math]
    fn erf(self) -> T {}
    #[math]
    fn log(self, other: T) -> T {}
    #[math]
    fn atan2(self, other: T) -> T {}
    #[math]
    fn powf(self, other: T) -> T {}
    #[math]
    fn hypot(self, other: T) -> T {}
}

// The methods of integers.

impl<T: Int> T {
    pub const BITS: u32 = 8 * size_of::<T>() as u32;
    const SIGNED: bool = !(0 as T) < 0;
    pub const MIN: T = if T::SIGNED { 1 << (T::BITS - 1) } else { 0 };
    pub const MAX: T = !T::MIN;

    #[intrinsic]
    pub fn min(self, other: T) -> T {}
    #[intrinsic]
    pub fn max(self, other: T) -> T {}
    pub fn clamp(self, least: T, greatest: T) -> T {
        assert!(least <= greatest);
        self.max(least).min(greatest)
    }

    pub fn abs(self) -> T {
        if self < 0 { -self } else { self }
    }
    pub fn wrapping_abs(self) -> T {
        self.abs()
    }
    pub fn saturating_abs(self) -> T {
        if self == T::MIN { T::MAX } else { self.abs() }
    }
    pub fn unsigned_abs(self) -> T::Unsigned {
        self.abs() as T::Unsigned
    }
    pub fn abs_diff(self, other: T) -> T::Unsigned {
        (self.max(other) - self.min(other)) as T::Unsigned
    }
    pub fn signum(self) -> T {
        (self > 0) as T - (self < 0) as T
    }
    pub fn to_le_bytes(self) -> [u8; size_of::<T>()] {
        core::array::from_fn(|i| (self >> (8 * i as u32)) as u8)
    }
    pub fn to_be_bytes(self) -> [u8; size_of::<T>()] {
        self.swap_bytes().to_le_bytes()
    }
    pub fn from_le_bytes(bytes: [u8; size_of::<T>()]) -> T {
        bytes.iter().enumerate().fold(0 as T, |sum, (i, byte)| sum | (*byte as T) << (8 * i as u32))
    }
    pub fn from_be_bytes(bytes: [u8; size_of::<T>()]) -> T {
        T::from_le_bytes(bytes).swap_bytes()
    }
    pub fn is_positive(self) -> bool {
        self > 0
    }
    pub fn is_negative(self) -> bool {
        self < 0
    }
    pub fn cast_signed(self) -> T::Signed {
        self as T::Signed
    }
    pub fn cast_unsigned(self) -> T::Unsigned {
        self as T::Unsigned
    }
    pub fn try_from<U>(value: U) -> Result<T, ConversionError> {
        let cast = value as T;
        if (cast as U == value) & ((cast < 0) == (value < U::ZERO)) { Ok(cast) } else { Err(ConversionError) }
    }
    pub fn try_into<U>(self) -> Result<U, ConversionError> {
        U::try_from(self)
    }
    pub fn midpoint(self, other: T) -> T {
        let lower = (self & other) + ((self ^ other) >> 1);
        lower + ((lower < 0) as T & (self ^ other))
    }

    pub fn wrapping_add(self, other: T) -> T {
        self + other
    }
    pub fn wrapping_add_signed(self, other: T::Signed) -> T {
        self + other as T
    }
    pub fn wrapping_add_unsigned(self, other: T::Unsigned) -> T {
        self + other as T
    }
    pub fn wrapping_sub(self, other: T) -> T {
        self - other
    }
    pub fn wrapping_mul(self, other: T) -> T {
        self * other
    }
    pub fn wrapping_neg(self) -> T {
        -self
    }
    pub fn wrapping_shl(self, count: u32) -> T {
        self << count
    }
    pub fn wrapping_shr(self, count: u32) -> T {
        self >> count
    }
    fn division_overflows(self, other: T) -> bool {
        T::SIGNED && (self == T::MIN) & (other == !0)
    }
    pub fn wrapping_div(self, other: T) -> T {
        self / if self.division_overflows(other) { 1 } else { other }
    }
    pub fn wrapping_rem(self, other: T) -> T {
        self % if self.division_overflows(other) { 1 } else { other }
    }

    pub fn overflowing_add(self, other: T) -> (T, bool) {
        let sum = self + other;
        (sum, if T::SIGNED { (sum ^ self) & (sum ^ other) < 0 } else { sum < self })
    }
    pub fn overflowing_sub(self, other: T) -> (T, bool) {
        let difference = self - other;
        (difference, if T::SIGNED { (self ^ other) & (difference ^ self) < 0 } else { self < other })
    }
    pub fn overflowing_mul(self, other: T) -> (T, bool) {
        let product = self * other;
        if T::BITS < 64 {
            return (product, self as i64 * other as i64 != product as i64);
        }
        let (a, b) = (self.abs() as u64, other.abs() as u64);
        let (a0, a1, b0, b1) = (a & 0xffff_ffff, a >> 32, b & 0xffff_ffff, b >> 32);
        let middle = a1 * b0 + a0 * b1 + ((a0 * b0) >> 32);
        let limit = T::MAX as u64 + ((self ^ other) < 0) as u64;
        (product, ((a1 != 0) & (b1 != 0)) | (middle >> 32 != 0) | (a * b > limit))
    }

    pub fn checked_add(self, other: T) -> Option<T> {
        T::unless(self.overflowing_add(other))
    }
    pub fn checked_add_signed(self, other: T::Signed) -> Option<T> {
        let (sum, carries) = self.overflowing_add(other as T);
        T::unless((sum, carries ^ (other < 0)))
    }
    pub fn checked_sub(self, other: T) -> Option<T> {
        T::unless(self.overflowing_sub(other))
    }
    pub fn checked_mul(self, other: T) -> Option<T> {
        T::unless(self.overflowing_mul(other))
    }
    pub fn checked_neg(self) -> Option<T> {
        T::ZERO.checked_sub(self)
    }
    pub fn checked_abs(self) -> Option<T> {
        T::unless((self.abs(), self == T::MIN))
    }
    pub fn checked_div(self, other: T) -> Option<T> {
        if (other == 0) | self.division_overflows(other) { None } else { Some(self / other) }
    }
    pub fn checked_rem(self, other: T) -> Option<T> {
        if (other == 0) | self.division_overflows(other) { None } else { Some(self % other) }
    }
    pub fn checked_shl(self, count: u32) -> Option<T> {
        T::unless((self << count, count >= T::BITS))
    }
    pub fn checked_shr(self, count: u32) -> Option<T> {
        T::unless((self >> count, count >= T::BITS))
    }
    fn unless((value, overflows): (T, bool)) -> Option<T> {
        if overflows { None } else { Some(value) }
    }

    pub fn saturating_add(self, other: T) -> T {
        T::saturated(self.overflowing_add(other), other < 0)
    }
    pub fn saturating_add_signed(self, other: T::Signed) -> T {
        self.checked_add_signed(other).unwrap_or(if other < 0 { 0 } else { T::MAX })
    }
    pub fn saturating_sub(self, other: T) -> T {
        T::saturated(self.overflowing_sub(other), !(other < 0))
    }
    pub fn saturating_mul(self, other: T) -> T {
        T::saturated(self.overflowing_mul(other), (self ^ other) < 0)
    }
    pub fn saturating_neg(self) -> T {
        T::ZERO.saturating_sub(self)
    }
    fn saturated((value, overflows): (T, bool), downwards: bool) -> T {
        if overflows { if downwards { T::MIN } else { T::MAX } } else { value }
    }

    pub fn div_euclid(self, other: T) -> T {
        let quotient = self / other;
        if self - quotient * other < 0 { quotient - other.signum() } else { quotient }
    }
    pub fn rem_euclid(self, other: T) -> T {
        let rest = self % other;
        if rest < 0 { rest + other.abs() } else { rest }
    }
    pub fn div_ceil(self, other: T) -> T {
        let quotient = self / other;
        quotient + (quotient * other != self) as T
    }
    pub fn next_multiple_of(self, other: T) -> T {
        self.div_ceil(other) * other
    }
    pub fn is_multiple_of(self, other: T) -> bool {
        if other == 0 { self == 0 } else { self % other == 0 }
    }
    pub fn pow(self, exponent: u32) -> T {
        let (mut power, mut square) = (T::ONE, self);
        for bit in 0..32 - exponent.leading_zeros() {
            power *= if exponent >> bit & 1 == 1 { square } else { 1 };
            square *= square;
        }
        power
    }
    pub fn wrapping_pow(self, exponent: u32) -> T {
        self.pow(exponent)
    }
    pub fn isqrt(self) -> T {
        assert!(self >= 0);
        // Rounding a 64-bit number to f64 can put its root off by one.
        let guess = ((self as f64).sqrt() as u64).min(0xffff_ffff);
        let root = guess - (guess * guess > self as u64) as u64;
        (root + (self as u64 - root * root > 2 * root) as u64) as T
    }
    pub fn ilog2(self) -> u32 {
        assert!(self > 0);
        T::BITS - 1 - self.leading_zeros()
    }

    pub fn count_ones(self) -> u32 {
        if T::BITS == 64 { ones(self as u64) } else { ones(self as T::Unsigned as u32) }
    }
    pub fn count_zeros(self) -> u32 {
        (!self).count_ones()
    }
    pub fn leading_zeros(self) -> u32 {
        if T::BITS == 64 { zeros_above(self as u64) } else { zeros_above(self as T::Unsigned as u32) - (32 - T::BITS) }
    }
    pub fn trailing_zeros(self) -> u32 {
        if T::BITS == 64 { zeros_below(self as u64) } else { zeros_below(self as u32).min(T::BITS) }
    }
    pub fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }
    pub fn trailing_ones(self) -> u32 {
        (!self).trailing_zeros()
    }
    pub fn is_power_of_two(self) -> bool {
        (self != 0) & (self & (self - 1) == 0)
    }
    pub fn next_power_of_two(self) -> T {
        if self <= 1 { 1 } else { (T::MAX >> (self - 1).leading_zeros()) + 1 }
    }
    pub fn rotate_left(self, count: u32) -> T {
        self << count | (self as T::Unsigned >> -count) as T
    }
    pub fn rotate_right(self, count: u32) -> T {
        self.rotate_left(-count)
    }
    /// Exchanges the neighbouring groups of that many bits.
    fn exchange(self, width: u32) -> T {
        let lower = (u64::MAX / ((1 << width) + 1)) as T;
        if width < T::BITS { (self & lower) << width | (self >> width) & lower } else { self }
    }
    pub fn swap_bytes(self) -> T {
        self.exchange(8).exchange(16).exchange(32)
    }
    pub fn reverse_bits(self) -> T {
        self.exchange(1).exchange(2).exchange(4).swap_bytes()
    }
}

// A reference is `Ord` too, so these come before the methods of the integer behind it.
impl<T: Int> &T {
    pub fn min(self, other: &T) -> &T {
        &(*self).min(*other)
    }
    pub fn max(self, other: &T) -> &T {
        &(*self).max(*other)
    }
    pub fn clamp(self, least: &T, greatest: &T) -> &T {
        &(*self).clamp(*least, *greatest)
    }
}

//! Constants, and what each operation gives for them.

use super::Op;
use crate::scalar::Scalar;

/// A scalar value. The bits above its width are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Const {
    pub ty: Scalar,
    pub bits: u64,
}

impl Const {
    /// The value, wrapped into an integer type. For a float type these are its bits.
    pub fn int(ty: Scalar, value: i128) -> Self {
        Self { ty: ty.machine(), bits: value as u64 & (u64::MAX >> (64 - ty.bits())) }
    }

    pub fn bool(value: bool) -> Self {
        Self::int(Scalar::Bool, value.into())
    }

    /// The value, rounded to a float type.
    pub fn float(ty: Scalar, value: f64) -> Self {
        Self { ty, bits: if ty == Scalar::F32 { (value as f32).to_bits().into() } else { value.to_bits() } }
    }

    pub fn as_int(self) -> i128 {
        let unused = 64 - self.ty.bits();
        if self.ty.is_signed() { ((self.bits << unused) as i64 >> unused).into() } else { self.bits.into() }
    }

    pub fn as_float(self) -> f64 {
        if self.ty == Scalar::F32 {
            f32::from_bits(self.bits as u32).into()
        } else {
            f64::from_bits(self.bits)
        }
    }

    /// The result of an operation, unless only the target can tell.
    pub fn apply(op: Op, args: &[Self]) -> Option<Self> {
        let a = args[0];
        match op {
            Op::Select => Some(args[if a.bits == 1 { 1 } else { 2 }]),
            Op::Bitcast(ty) => Some(Self { ty, bits: a.bits }),
            Op::Saturate(ty) => Some(Self::int(ty, (a.as_float() as i128).clamp(ty.range().0, ty.range().1))),
            Op::Convert(ty) => Some(match (a.ty.is_float(), ty) {
                (true, Scalar::F32 | Scalar::F64) => Self::float(ty, a.as_float()),
                (true, _) => Self::int(ty, a.as_float() as i128),
                // Not by way of f64, which would round twice.
                (false, Scalar::F32) => Self::float(ty, (a.as_int() as f32).into()),
                (false, Scalar::F64) => Self::float(ty, a.as_int() as f64),
                (false, _) => Self::int(ty, a.as_int()),
            }),
            _ if a.ty.is_float() => Self::apply_float(op, args),
            _ => Self::apply_int(op, args),
        }
    }

    /// f64 has more than twice the digits of f32, so rounding its result again is harmless for every
    /// operation here but the fused one.
    fn apply_float(op: Op, args: &[Self]) -> Option<Self> {
        let (ty, arg) = (args[0].ty, |i: usize| args[i].as_float());
        let value = match op {
            Op::Eq => return Some(Self::bool(arg(0) == arg(1))),
            Op::Ne => return Some(Self::bool(arg(0) != arg(1))),
            Op::Lt => return Some(Self::bool(arg(0) < arg(1))),
            Op::Le => return Some(Self::bool(arg(0) <= arg(1))),
            Op::Neg => return Some(Self { ty, bits: args[0].bits ^ 1 << (ty.bits() - 1) }),
            Op::Add => arg(0) + arg(1),
            Op::Sub => arg(0) - arg(1),
            Op::Mul => arg(0) * arg(1),
            Op::Div => arg(0) / arg(1),
            Op::Sqrt => arg(0).sqrt(),
            Op::Floor => arg(0).floor(),
            Op::Ceil => arg(0).ceil(),
            Op::RoundEven => arg(0).round_ties_even(),
            Op::Fma | Op::MulAdd if ty == Scalar::F32 => {
                (arg(0) as f32).mul_add(arg(1) as f32, arg(2) as f32).into()
            }
            Op::Fma | Op::MulAdd => arg(0).mul_add(arg(1), arg(2)),
            _ => return None,
        };
        // The sign of a computed NaN depends on the machine that compiles.
        Some(Self::float(ty, if value.is_nan() { f64::NAN } else { value }))
    }

    fn apply_int(op: Op, args: &[Self]) -> Option<Self> {
        let (Self { ty, bits }, arg) = (args[0], |i: usize| args[i].as_int());
        let count = |count: u32| Some(Self::int(Scalar::U32, count.into()));
        let value = match op {
            Op::Eq => return Some(Self::bool(arg(0) == arg(1))),
            Op::Ne => return Some(Self::bool(arg(0) != arg(1))),
            Op::Lt => return Some(Self::bool(arg(0) < arg(1))),
            Op::Le => return Some(Self::bool(arg(0) <= arg(1))),
            Op::CountOnes => return count(bits.count_ones()),
            Op::LeadingZeros => return count(bits.leading_zeros() - (64 - ty.bits())),
            Op::TrailingZeros => return count(bits.trailing_zeros().min(ty.bits())),
            Op::Add => arg(0) + arg(1),
            Op::Sub => arg(0) - arg(1),
            Op::Mul => arg(0).wrapping_mul(arg(1)),
            Op::Div => arg(0).checked_div(arg(1))?,
            Op::Rem => arg(0).checked_rem(arg(1))?,
            Op::Neg => -arg(0),
            Op::Not if ty == Scalar::Bool => 1 - arg(0),
            Op::Not => !arg(0),
            Op::And => arg(0) & arg(1),
            Op::Or => arg(0) | arg(1),
            Op::Xor => arg(0) ^ arg(1),
            Op::Shl => arg(0).wrapping_shl(arg(1) as u32),
            Op::Shr => arg(0).wrapping_shr(arg(1) as u32),
            Op::Min => arg(0).min(arg(1)),
            Op::Max => arg(0).max(arg(1)),
            _ => return None,
        };
        Some(Self::int(ty, value))
    }
}

//! The primitive types.

use std::fmt;

/// `bool`, an integer or a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "each is the Rust type of that name")]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    Isize,
    U8,
    U16,
    U32,
    U64,
    Usize,
    F32,
    F64,
}

use Scalar::*;

impl Scalar {
    /// Every one of them.
    pub const ALL: [Self; 13] = [Bool, I8, I16, I32, I64, Isize, U8, U16, U32, U64, Usize, F32, F64];

    /// The name in Rust.
    pub fn name(self) -> &'static str {
        ["bool", "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize", "f32", "f64"]
            [self as usize]
    }

    /// The type with that name in Rust.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scalar| scalar.name() == name)
    }

    /// Whether a tensor can hold it.
    pub fn is_element(self) -> bool {
        self != Isize
    }

    /// The size in memory, in bytes.
    pub fn size(self) -> usize {
        match self {
            Bool | I8 | U8 => 1,
            I16 | U16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | Isize | Usize | F64 => 8,
        }
    }

    /// The size in memory, in bits.
    pub fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    /// Whether it is `f32` or `f64`.
    pub fn is_float(self) -> bool {
        matches!(self, F32 | F64)
    }

    /// Whether it is an integer.
    pub fn is_int(self) -> bool {
        !self.is_float() && self != Bool
    }

    /// Whether it is a signed integer.
    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64 | Isize)
    }

    /// The least and the greatest value of an integer type.
    pub fn range(self) -> (i128, i128) {
        let half = 1 << (self.bits() - 1);
        if self.is_signed() { (-half, half - 1) } else { (0, 2 * half - 1) }
    }

    /// The type that stands for it in generated code, where sizes are 64 bits.
    pub fn machine(self) -> Self {
        match self {
            Isize => I64,
            Usize => U64,
            other => other,
        }
    }

    /// The type that a local array of ISPC's holds it as. ISPC 1.17 finds the wrong lane in an array of bools.
    pub(crate) fn in_ispc_array(self) -> Self {
        if self == Bool { I32 } else { self }
    }

    /// The unsigned integer of the same size.
    pub fn unsigned(self) -> Self {
        match self {
            Bool | I8 | U8 => U8,
            I16 | U16 => U16,
            I32 | U32 | F32 => U32,
            I64 | U64 | F64 => U64,
            Isize | Usize => Usize,
        }
    }

    /// The signed integer of the same size.
    pub fn signed(self) -> Self {
        match self.unsigned() {
            U8 => I8,
            U16 => I16,
            U32 => I32,
            U64 => I64,
            _ => Isize,
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

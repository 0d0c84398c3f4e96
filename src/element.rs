//! The types that tensors hold, and their run-time descriptions.

/// A type that a [`Tensor`](crate::Tensor) can hold and a kernel can take.
///
/// The elements are `bool`, the fixed-width integers, `usize`, `f32`, `f64`, arrays of elements,
/// and the structs of elements that are declared in a `#[kernels]` module.
///
/// # Safety
///
/// Only parlane and its macros implement this trait. `TYPE` gives the exact memory layout, and all
/// zero bytes are a valid value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an element type",
    note = "use bool, a fixed-width integer, usize, f32, f64, an array of those, or a struct declared in a `#[kernels]` module"
)]
pub unsafe trait Element: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const TYPE: &'static Type;
}

/// The memory layout of an [`Element`].
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A primitive.
    Scalar(ScalarType),
    /// That many values of one type.
    Array(&'static Type, usize),
    /// Fields in order, padded as C pads them.
    Struct(&'static [&'static Type]),
}

macro_rules! scalars {
    ($($variant:ident $ty:ident),*) => {
        /// Names a [`Scalar`](crate::Scalar) at run time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ScalarType {
            $(#[doc = stringify!($ty)] $variant),*
        }

        impl ScalarType {
            /// The size in bytes, which is the alignment too.
            pub const fn size(self) -> usize {
                match self { $(Self::$variant => size_of::<$ty>()),* }
            }

            /// The name in Rust.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => stringify!($ty)),* }
            }
        }

        $(
            // SAFETY: `TYPE` names this very primitive, and zero is a value of each of them.
            unsafe impl Element for $ty {
                const TYPE: &'static Type = &Type::Scalar(ScalarType::$variant);
            }
            )*
    };
}

scalars!(
    Bool bool, I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64, Usize usize,
    F32 f32, F64 f64
);

// SAFETY: an array is its elements back to back, so it is all zeros when they are.
unsafe impl<T: Element, const N: usize> Element for [T; N] {
    const TYPE: &'static Type = &Type::Array(T::TYPE, N);
}

impl ScalarType {
    /// The type that stands for this one in ISPC and CUDA C.
    pub const fn foreign(self) -> Self {
        match self {
            Self::Bool => Self::U8,
            Self::Usize => Self::U64,
            other => other,
        }
    }
}

impl Type {
    /// The struct `T`, whose fields lie at those offsets. It fails the build unless rustc has laid `T` out as C would.
    pub const fn of_struct<T>(fields: &'static [&'static Self], offsets: &[usize]) -> Self {
        let (ty, mut end, mut i) = (Self::Struct(fields), 0usize, 0);
        while i < fields.len() && offsets[i] == end.next_multiple_of(fields[i].align()) {
            end = offsets[i] + fields[i].size();
            i += 1;
        }
        assert!(
            i == fields.len() && size_of::<T>() == ty.size() && align_of::<T>() == ty.align(),
            "a struct that kernels take must have the layout of a plain `repr(C)`"
        );
        ty
    }

    /// The size in bytes.
    pub const fn size(&self) -> usize {
        match *self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(item, len) => item.size() * len,
            Self::Struct(fields) => {
                let (mut end, mut i) = (0usize, 0);
                while i < fields.len() {
                    end = end.next_multiple_of(fields[i].align()) + fields[i].size();
                    i += 1;
                }
                end.next_multiple_of(self.align())
            }
        }
    }

    /// The alignment in bytes.
    pub const fn align(&self) -> usize {
        match *self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(item, _) => item.align(),
            Self::Struct(fields) => {
                let (mut align, mut i) = (1, 0);
                while i < fields.len() {
                    if fields[i].align() > align {
                        align = fields[i].align();
                    }
                    i += 1;
                }
                align
            }
        }
    }

    /// Whether any of its scalars has that type.
    pub const fn contains(&self, wanted: ScalarType) -> bool {
        match *self {
            Self::Scalar(scalar) => scalar as u8 == wanted as u8,
            Self::Array(item, _) => item.contains(wanted),
            Self::Struct(fields) => {
                let mut i = 0;
                while i < fields.len() && !fields[i].contains(wanted) {
                    i += 1;
                }
                i < fields.len()
            }
        }
    }

    /// Visits each scalar with its offset, given that of the whole.
    pub(crate) fn leaves(&self, mut offset: usize, visit: &mut impl FnMut(ScalarType, usize)) {
        match *self {
            Self::Scalar(scalar) => visit(scalar, offset),
            Self::Array(item, len) => (0..len).for_each(|i| item.leaves(offset + i * item.size(), visit)),
            Self::Struct(fields) => {
                for field in fields {
                    offset = offset.next_multiple_of(field.align());
                    field.leaves(offset, visit);
                    offset += field.size();
                }
            }
        }
    }

    /// Whether foreign code that points to `other` sees values of this type.
    ///
    /// A pointer to a type is also a pointer to arrays of it.
    pub const fn is_made_of(&self, other: &Self) -> bool {
        self.crosses_as(other) || matches!(*self, Self::Array(item, _) if item.is_made_of(other))
    }

    /// Whether `other` is this type, as foreign code spells it.
    pub const fn crosses_as(&self, other: &Self) -> bool {
        self.matches(other, true)
    }

    /// `==`, for constants.
    pub const fn is(&self, other: &Self) -> bool {
        self.matches(other, false)
    }

    const fn matches(&self, other: &Self, foreign: bool) -> bool {
        match (self, other) {
            (Self::Scalar(a), Self::Scalar(b)) => (if foreign { a.foreign() } else { *a }) as u8 == *b as u8,
            (Self::Array(a, n), Self::Array(b, m)) => *n == *m && a.matches(b, foreign),
            (Self::Struct(a), Self::Struct(b)) => {
                let mut i = 0;
                while i < a.len() && i < b.len() && a[i].matches(b[i], foreign) {
                    i += 1;
                }
                i == a.len() && i == b.len()
            }
            _ => false,
        }
    }
}

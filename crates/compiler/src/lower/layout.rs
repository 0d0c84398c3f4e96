//! How types lie in memory and in slots.

use super::{Flow, Lowerer};
use crate::scalar::Scalar;
use crate::types::{Head, Ty};

/// The most scalars in one value.
const MAX_SCALARS: usize = 1 << 16;

/// The layout of a type that a tensor can hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    /// A primitive.
    Scalar(Scalar),
    /// That many of one type.
    Array(Box<Element>, usize),
    /// Fields in order, padded as C pads them.
    Struct(Vec<Element>),
}

impl Element {
    /// The alignment in bytes.
    pub fn align(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(item, _) => item.align(),
            Self::Struct(fields) => fields.iter().map(Self::align).max().unwrap_or(1),
        }
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Array(item, len) => item.size() * len,
            Self::Struct(fields) => Self::end_of(fields).next_multiple_of(self.align()),
        }
    }

    fn end_of(fields: &[Self]) -> usize {
        fields.iter().fold(0, |end, field| end.next_multiple_of(field.align()) + field.size())
    }

    /// Each scalar, with its offset in bytes.
    pub(crate) fn leaves(&self) -> Vec<(Scalar, usize)> {
        let moved = |(part, by): (&Self, usize)| {
            part.leaves().into_iter().map(move |(scalar, offset)| (scalar, offset + by))
        };
        match self {
            Self::Scalar(scalar) => vec![(*scalar, 0)],
            Self::Array(item, len) => (0..*len).flat_map(|i| moved((item, i * item.size()))).collect(),
            Self::Struct(fields) => (0..fields.len()).flat_map(|i| moved(self.field(i))).collect(),
        }
    }

    /// A field of a struct, and its offset in bytes.
    pub(super) fn field(&self, index: usize) -> (&Self, usize) {
        let Self::Struct(fields) = self else { unreachable!("only a struct has fields") };
        (&fields[index], Self::end_of(&fields[..index]).next_multiple_of(fields[index].align()))
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn is_users_struct(&self, adt: usize) -> bool {
        let items = &self.program.items;
        !items.in_library(items.adts[adt].scope) && !items.adts[adt].is_enum
    }

    /// The layout of a type in memory. A slice has that of its element.
    pub(super) fn element(&self, ty: &Ty) -> Flow<Element> {
        match (ty.scalar(), ty.array(), ty.head()) {
            (Some(scalar), ..) if scalar.is_element() => Ok(Element::Scalar(scalar)),
            (_, Some((item, len)), _) => Ok(Element::Array(Box::new(self.element(item)?), len)),
            (.., Some(Head::Slice)) => self.element(&ty.args()[0]),
            (.., Some(Head::Adt(adt))) if self.program.is(ty, "Atomic") || self.is_users_struct(adt) => {
                Ok(Element::Struct(self.program.parts(ty)?.iter().map(|field| self.element(field)).collect::<Flow<_>>()?))
            }
            _ => self.error(format!(
                "`{}` cannot go in or out of a kernel; use bool, a fixed-width integer, usize, f32, f64, or an array or struct of those",
                self.show(ty)
            )),
        }
    }

    /// The types of the parts of a [`Value::Parts`](super::Value::Parts).
    pub(super) fn part_types(&self, ty: &Ty) -> Flow<Vec<Ty>> {
        Ok(match ty.array() {
            Some((item, len)) => vec![item.clone(); len],
            None => self.program.parts(ty)?.to_vec(),
        })
    }

    /// The type and the length of each slot that a mutable local of this type needs, or `None` if
    /// slots cannot hold it. What a `&` refers to cannot change meanwhile, so a copy stands for it.
    pub(super) fn columns(&self, ty: &Ty) -> Flow<Option<Vec<(Scalar, usize)>>> {
        let columns = match (ty.scalar(), ty.array(), ty.head()) {
            (Some(scalar), ..) => vec![(scalar, 1)],
            (_, Some((item, len)), _) => match self.columns(item)? {
                Some(columns) => columns.into_iter().map(|(scalar, inner)| (scalar, inner * len)).collect(),
                None => return Ok(None),
            },
            (.., Some(Head::Ref | Head::Tuple | Head::Adt(_))) if !self.program.is(ty, "Atomic") => {
                let parts = self
                    .program
                    .parts(ty)?
                    .iter()
                    .map(|part| self.columns(part))
                    .collect::<Flow<Option<Vec<_>>>>()?;
                let Some(parts) = parts else { return Ok(None) };
                parts.concat()
            }
            _ => return Ok(None),
        };
        if columns.iter().map(|(_, len)| len).sum::<usize>() > MAX_SCALARS {
            return self.error(format!(
                "`{}` holds more than {MAX_SCALARS} numbers; pass it as a slice or a grid",
                self.show(ty)
            ));
        }
        Ok(Some(columns))
    }
}

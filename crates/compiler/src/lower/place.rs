//! Reads, writes and projects places.

use super::value::{At, Place, Value};
use super::{Flow, Lowerer};
use crate::ir::{Access, Atom, Const, Lanes, Memory, MemoryInfo, Op, Rhs, Source, Stmt};
use crate::scalar::Scalar;
use crate::types::{Head, Ty};

/// A run-time index into an array of up to this length is a chain of selects, which beats memory.
pub const SHORT_ARRAY: usize = 8;

const CANNOT_ASSIGN: &str = "kernels cannot assign here: a variable or a field that holds a slice, a grid, a `&mut` or a \
                             closure keeps its first value, as does what a `move` closure has captured; keep an index \
                             instead, or drop the `move`";

impl<'a> Lowerer<'a, '_> {
    /// `base * scale + step`
    fn advance(&mut self, base: Atom, scale: usize, step: Atom) -> Atom {
        let scaled = self.ir.op(Op::Mul, [base, Atom::index(scale)]);
        self.ir.op(Op::Add, [scaled, step])
    }

    /// One of [`Program::parts`](crate::program::Program::parts).
    pub(super) fn field(&mut self, place: &Place<'a>, index: usize) -> Flow<Place<'a>> {
        if place.ty.array().is_some() {
            return self.item(place, Atom::index(index));
        }
        let parts = self.program.parts(&place.ty)?;
        let at = match &place.at {
            At::Value(value) => At::Value(value.part(index)),
            At::Fields(fields) => fields[index].clone(),
            At::Slots { columns, index: position } => {
                let count = |ty: &Ty| Ok(self.columns(ty)?.map_or(0, |columns| columns.len()));
                let first: usize = parts[..index].iter().map(count).sum::<Flow<_>>()?;
                At::Slots { columns: columns[first..first + count(&parts[index])?].into(), index: *position }
            }
            &At::Memory { memory, offset } => {
                let whole = self.element(&place.ty)?;
                let (field, bytes) = whole.field(index);
                At::Memory {
                    memory,
                    offset: self.advance(
                        offset,
                        whole.align() / field.align(),
                        Atom::index(bytes / field.align()),
                    ),
                }
            }
            At::Either(first, sides) => {
                self.project(place, *first, sides, |this, side| this.field(side, index))?
            }
        };
        Ok(Place::new(parts[index].clone(), at))
    }

    /// Takes the same part of both sides.
    fn project(
        &mut self,
        place: &Place<'a>,
        first: Atom,
        sides: &[At<'a>; 2],
        part: impl Fn(&mut Self, &Place<'a>) -> Flow<Place<'a>>,
    ) -> Flow<At<'a>> {
        let [a, b] = sides.clone().map(|at| Place::new(place.ty.clone(), at));
        Ok(At::Either(first, [part(self, &a)?.at, part(self, &b)?.at].into()))
    }

    /// The length of an array or a slice.
    pub(super) fn len(&self, place: &Place<'a>) -> Atom {
        place.window.map_or_else(|| Atom::index(place.ty.array().map_or(0, |(_, len)| len)), |(_, len)| len)
    }

    /// An element of an array or a slice. The index is in bounds.
    pub(super) fn item(&mut self, place: &Place<'a>, index: Atom) -> Flow<Place<'a>> {
        let index = place.window.map_or(index, |(start, _)| self.ir.op(Op::Add, [start, index]));
        let (ty, len) = (place.ty.args()[0].clone(), place.ty.array().map_or(0, |(_, len)| len));
        let at = match (&place.at, index.as_const()) {
            (&At::Memory { memory, offset }, _) => {
                let element = self.element(&ty)?;
                At::Memory { memory, offset: self.advance(index, element.size() / element.align(), offset) }
            }
            (At::Either(first, sides), _) => {
                self.project(place, *first, sides, |this, side| this.item(side, index))?
            }
            // Only code that never runs asks for an element that is not there.
            (_, known) if known.map_or(0, |index| index.bits) >= len as u64 => return Err(self.unreachable()),
            (At::Fields(_), _) => unreachable!("an array has no fields"),
            (At::Slots { columns, index: outer }, _) => {
                At::Slots { columns: columns.clone(), index: self.advance(*outer, len, index) }
            }
            (At::Value(value), Some(index)) => At::Value(value.part(index.bits as usize)),
            (At::Value(value), None) if len <= SHORT_ARRAY && value.is_plain(&|_| true) => {
                At::Value((1..len).fold(value.part(0), |chosen, i| {
                    let is_this = self.ir.op(Op::Eq, [index, Atom::index(i)]);
                    self.select(is_this, &value.part(i), &chosen)
                }))
            }
            (At::Value(value), None) => {
                let stored = match self.table(&place.ty, value) {
                    Some(table) => table,
                    None => self.variable(&place.ty, None, Some(value))?,
                };
                if let At::Slots { columns, .. } = &stored.at {
                    self.copies_of_values.extend(columns.iter());
                }
                if matches!(stored.at, At::Value(_)) {
                    return self.error(format!(
                        "an array of `{}` needs an index that is known while compiling",
                        self.show(&ty)
                    ));
                }
                return self.item(&stored, index);
            }
        };
        Ok(Place::new(ty, at))
    }

    /// Ends a path that no item takes.
    pub(super) fn unreachable(&mut self) -> super::Stop {
        self.check(Atom::FALSE, crate::ir::Fault::OutOfBounds).expect_err("the condition is false")
    }

    /// Constant arrays of one scalar type go into read-only memory.
    fn table(&mut self, ty: &Ty, value: &Value<'a>) -> Option<Place<'a>> {
        fn flatten(value: &Value<'_>, into: &mut Vec<Const>) -> Option<()> {
            match value {
                Value::Scalar(atom) => into.push(
                    atom.as_const()
                        .map(|c| if c.ty == Scalar::Bool { Const { ty: Scalar::U8, ..c } } else { c })?,
                ),
                Value::Parts(parts) => parts.iter().try_for_each(|part| flatten(part, into))?,
                _ => return None,
            }
            Some(())
        }
        let mut values = Vec::new();
        flatten(value, &mut values)?;
        // A table has no padding, which an empty array can give even a struct of one scalar type.
        let (size, first) = (self.element(ty).ok()?.size(), values.first()?.ty);
        if values.iter().any(|value| value.ty != first) || size != values.len() * first.size() {
            return None;
        }
        let (source, memories) = (Source::Table(values), &self.ir.function.memories);
        let memory = memories.iter().position(|known| known.source == source).map(Memory);
        let memory = memory.unwrap_or_else(|| self.memory("table", source));
        Some(Place::new(ty.clone(), At::Memory { memory, offset: Atom::index(0) }))
    }

    pub(super) fn memory(&mut self, name: &str, source: Source) -> Memory {
        self.ir.function.memories.push(MemoryInfo { name: name.to_owned(), source });
        Memory(self.ir.function.memories.len() - 1)
    }

    /// A mutable place. Those of its parts that slots cannot hold refuse writes.
    pub(super) fn variable(
        &mut self,
        ty: &Ty,
        name: Option<&str>,
        value: Option<&Value<'a>>,
    ) -> Flow<Place<'a>> {
        let Some(columns) = self.columns(ty)? else {
            return self.fields(ty, name, value.cloned().unwrap_or(Value::Absent));
        };
        let columns: std::rc::Rc<[_]> = columns
            .into_iter()
            .map(|(scalar, len)| self.ir.slot(scalar, len, name.map(str::to_owned)))
            .collect();
        columns.iter().for_each(|&slot| self.ir.push(Stmt::Declare(slot)));
        let place = Place::new(ty.clone(), At::Slots { columns, index: Atom::index(0) });
        // A new slot holds zeros, which spares a large array its stores.
        if let Some(value) =
            value.filter(|value| !value.is_plain(&|atom| atom.as_const().is_some_and(|c| c.bits == 0)))
        {
            self.store(&place, value)?;
        }
        Ok(place)
    }

    /// A variable for each field of a tuple or of the user's struct, if that makes any of them mutable.
    fn fields(&mut self, ty: &Ty, name: Option<&str>, value: Value<'a>) -> Flow<Place<'a>> {
        let is_struct = matches!(ty.head(), Some(Head::Adt(adt)) if self.is_users_struct(adt));
        if !is_struct && ty.head() != Some(Head::Tuple) || matches!(value, Value::Absent) {
            return Ok(Place::of(ty.clone(), value));
        }
        let parts = self.program.parts(ty)?;
        let fields =
            parts.iter().enumerate().map(|(i, ty)| Ok(self.variable(ty, name, Some(&value.part(i)))?.at));
        let at = At::Fields(fields.collect::<Flow<_>>()?);
        Ok(Place::new(ty.clone(), if at.some_slot().is_some() { at } else { At::Value(value) }))
    }

    /// The place that a reference leads to. The user's code reaches only those that exist.
    pub(super) fn target(&mut self, reference: Value<'a>) -> Flow<Place<'a>> {
        match reference {
            Value::Ref(place) => Ok(Place { exists: Atom::TRUE, ..(*place).clone() }),
            _ => Err(self.unreachable()),
        }
    }

    /// In memory a bool is a byte.
    pub(super) fn access(memory: Memory, scalar: Scalar, index: Atom) -> Access {
        Access {
            memory,
            ty: if scalar == Scalar::Bool { Scalar::U8 } else { scalar.machine() },
            index,
            lanes: Lanes::One,
        }
    }

    pub(super) fn load(&mut self, place: &Place<'a>) -> Flow<Value<'a>> {
        self.count_step()?;
        match (&place.at, place.ty.scalar()) {
            (At::Value(Value::Absent), Some(scalar)) => Ok(Value::Scalar(Atom::zero(scalar))),
            (At::Value(value), _) => Ok(value.clone()),
            (At::Slots { columns, index }, Some(scalar)) => {
                Ok(Value::Scalar(self.ir.emit(scalar, Rhs::Get(columns[0], *index))))
            }
            (&At::Memory { memory, offset }, Some(scalar)) => {
                let access = Self::access(memory, scalar, offset);
                let value = self.ir.emit(access.ty, Rhs::Load(access));
                Ok(Value::Scalar(self.cast(value, scalar)))
            }
            (At::Either(first, sides), scalar)
                if scalar.is_some()
                    || matches!(place.ty.head(), Some(Head::Ref | Head::RefMut | Head::Fn)) =>
            {
                let [a, b] = (**sides).clone().map(|at| Place { at, ..place.clone() });
                self.branch(*first, &place.ty, |this| this.load(&a), |this| this.load(&b))
            }
            _ if place.ty.head() == Some(Head::Slice) => {
                self.error("a slice cannot be copied; take a reference to it")
            }
            _ if place.ty.head() == Some(Head::Ref) => {
                let inner = Place { ty: place.ty.args()[0].clone(), ..place.clone() };
                Ok(Place::of(inner.ty.clone(), self.load(&inner)?).borrow())
            }
            _ => {
                let count = self.part_types(&place.ty)?.len();
                Ok(Value::Parts(
                    (0..count)
                        .map(|i| self.field(place, i).and_then(|part| self.load(&part)))
                        .collect::<Flow<_>>()?,
                ))
            }
        }
    }

    /// As `load`, for a place that may not exist.
    pub(super) fn load_if_there(&mut self, place: &Place<'a>) -> Flow<Value<'a>> {
        match place.at {
            At::Value(_) => self.load(place).map(|value| self.only_if(place.exists, &value)),
            _ => self.branch(place.exists, &place.ty, |this| this.load(place), |_| Ok(Value::Absent)),
        }
    }

    /// The value, whose references lead anywhere unless the condition holds.
    fn only_if(&mut self, condition: Atom, value: &Value<'a>) -> Value<'a> {
        match value {
            Value::Ref(place) => {
                Place { exists: self.ir.op(Op::And, [condition, place.exists]), ..(**place).clone() }.borrow()
            }
            Value::Parts(parts) => Value::parts(parts.iter().map(|part| self.only_if(condition, part))),
            _ => value.clone(),
        }
    }

    pub(super) fn store(&mut self, place: &Place<'a>, value: &Value<'a>) -> Flow<()> {
        self.count_step()?;
        let is_copy = matches!(&place.at, At::Slots { columns, .. } if columns.iter().any(|slot| self.copies_of_values.contains(slot)));
        match (&place.at, value) {
            _ if is_copy => self.error(CANNOT_ASSIGN),
            (At::Value(_), _) | (At::Either(..), Value::Function(_)) => self.error(CANNOT_ASSIGN),
            (_, Value::Absent | Value::Function(_)) => Ok(()),
            (At::Fields(_), Value::Scalar(_)) => unreachable!("a scalar has no fields"),
            (At::Slots { columns, index }, &Value::Scalar(atom)) => {
                self.ir.push(Stmt::Set(columns[0], *index, atom));
                Ok(())
            }
            (&At::Memory { memory, offset }, &Value::Scalar(atom)) => {
                // rustc refuses this too, but no wrong code may come of it even so.
                if !self.ir.function.is_written(memory) {
                    return self.error("this is read-only; take the parameter as `&mut T`");
                }
                let access = Self::access(memory, self.ir.ty(atom), offset);
                assert_eq!(place.ty.scalar().map(Scalar::size), Some(access.ty.size()), "it fits its place");
                let value = self.cast(atom, access.ty);
                self.ir.push(Stmt::Store(access, value));
                Ok(())
            }
            (At::Either(first, sides), Value::Scalar(_) | Value::Ref(_)) => {
                let [a, b] = (**sides).clone().map(|at| Place { at, ..place.clone() });
                let store = |this: &mut Self, side| this.store(side, value).map(|()| Value::unit());
                self.branch(*first, &Ty::unit(), |this| store(this, &a), |this| store(this, &b)).map(drop)
            }
            (_, Value::Ref(from)) => self.when(from.exists, |this| {
                let copy = this.load(from)?;
                this.store(&Place { ty: from.ty.clone(), ..place.clone() }, &copy)
            }),
            (_, Value::Parts(parts)) => parts
                .iter()
                .enumerate()
                .try_for_each(|(i, part)| self.field(place, i).and_then(|field| self.store(&field, part))),
        }
    }
}

//! Orders of evaluation that in Rust depend on whether a type is generic.
//!
//! On a generic type `+=` and `[]` are calls, which evaluate the place first. On numbers and arrays they are
//! built in, and read it last. An index is lowered as that of its instance, so there the order must not show.

use std::collections::BTreeSet;

use super::value::{Place, Value};
use super::{Flow, Lowerer};
use crate::ir::{Memory, Rhs, Slot, Stmt};
use crate::types::tree::{Binary, Callee, Expr};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Storage {
    Slot(Slot),
    Memory(Memory),
}

/// What some code may touch.
#[derive(Default)]
struct Footprint {
    read: BTreeSet<Storage>,
    written: BTreeSet<Storage>,
}

impl Footprint {
    fn add(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(_, Rhs::Get(slot, _)) => self.read.insert(Storage::Slot(*slot)),
            Stmt::Set(slot, ..) => self.written.insert(Storage::Slot(*slot)),
            Stmt::Let(_, Rhs::Load(access) | Rhs::Atomic("load", access, _)) => {
                self.read.insert(Storage::Memory(access.memory))
            }
            Stmt::Store(access, _) | Stmt::Let(_, Rhs::Atomic(_, access, _)) => {
                self.written.insert(Storage::Memory(access.memory))
            }
            _ => false,
        };
    }

    /// Whether it writes anything that the other reads or writes.
    fn disturbs(&self, other: &Self) -> bool {
        !self.written.is_disjoint(&other.read) || !self.written.is_disjoint(&other.written)
    }
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn compound_assignment(
        &mut self,
        operator: Binary,
        callee: Callee,
        place: &Expr<'a>,
        value: &Expr<'a>,
    ) -> Flow<Value<'a>> {
        if let Some(function) = self.callee(callee) {
            let args = vec![self.place(place, true)?.borrow(), self.value(value)?];
            return self.call(&function, args);
        }
        // Rust evaluates the right side first only where it knows both for primitives.
        let is_call =
            [place, value].iter().any(|side| self.frame.body.table.shallow(&side.ty).scalar().is_none());
        let early = is_call.then(|| self.place(place, true)).transpose()?;
        let value = self.value(value).and_then(|value| self.number(value))?;
        let place = early.map_or_else(|| self.place(place, true), Ok)?;
        self.update(operator.op, &place, value)
    }

    /// Evaluates the `indices` of a place, and then lets `follow` read the references on the way to it.
    pub(super) fn indices_first<T>(
        &mut self,
        indices: impl FnOnce(&mut Self) -> Flow<T>,
        follow: impl FnOnce(&mut Self, T) -> Flow<Place<'a>>,
    ) -> Flow<Place<'a>> {
        if !self.frame.body.is_generic {
            return indices(self).and_then(|route| follow(self, route));
        }
        let (mut first, mut last) = (Footprint::default(), Footprint::default());
        let route = self.visiting(|stmt| first.add(stmt), indices)?;
        let place = self.visiting(|stmt| last.add(stmt), |this| follow(this, route))?;
        if first.disturbs(&last) {
            return self.error(
                "in generic code Rust may follow this reference before the index changes it; put the index in a `let` first",
            );
        }
        Ok(place)
    }
}

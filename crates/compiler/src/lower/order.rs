//! Orders of evaluation that in Rust depend on whether a type is generic.
//!
//! On a generic type `+=` and `[]` are calls, which evaluate the place first. On numbers and arrays they are built in, and
//! read it last. The checker sees instances, and cannot always tell which it is, so the order then must not show.

use std::collections::BTreeSet;

use super::value::{Place, Value};
use super::{Flow, Lowerer};
use crate::ir::{Memory, Rhs, Slot, Stmt};
use crate::types::tree::{EITHER_ORDER, Expr, Kind};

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
    pub(super) fn compound_assignment(&mut self, update: &Expr<'a>, is_generic: bool) -> Flow<Value<'a>> {
        let Kind::AssignOp(operator, callee, place, value) = &update.kind else { unreachable!("it is one") };
        if let Some(function) = self.callee(*callee) {
            let args = vec![self.place(place, true)?.borrow(), self.value(value)?];
            return self.call(&function, args);
        }
        // Rust evaluates the right side first only where it is a primitive, and not a reference to one.
        let is_call = is_generic || self.resolve(&value.ty).pointee().is_some();
        let early = is_call.then(|| self.place(place, true)).transpose()?;
        let value = self.value(value).and_then(|value| self.number(value))?;
        let place = early.map_or_else(|| self.place(place, true), Ok)?;
        self.update(operator.op, &place, value)
    }

    /// Lowers a `Kind::InEitherOrder`, unless one side changes what the other uses.
    pub(super) fn in_either_order(&mut self, update: &Expr<'a>) -> Flow<Value<'a>> {
        let Kind::AssignOp(operator, callee, place, value) = &update.kind else {
            unreachable!("it holds one")
        };
        if self.frame.body.callee(*callee).is_some() || self.resolve(&value.ty).pointee().is_some() {
            return self.value(update);
        }
        let (mut left, mut right) = (Footprint::default(), Footprint::default());
        let value = self.visiting(|stmt| right.add(stmt), |this| this.value(value))?;
        let value = self.number(value)?;
        let place = self.visiting(|stmt| left.add(stmt), |this| this.place(place, true))?;
        if left.disturbs(&right) || right.disturbs(&left) {
            return self.error(EITHER_ORDER);
        }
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

//! Code whose effects would show where the library differs from Rust's in what it calls, or in what order.

use super::{Flow, Lowerer, Value};
use crate::ir::{self, Rhs, Stmt};
use crate::types::tree::{Expr, Kind};

impl<'a> Lowerer<'a, '_> {
    /// Lowers something, and tells whether its code changes anything that outlives it.
    pub(super) fn observed<T>(&mut self, lower: impl FnOnce(&mut Self) -> Flow<T>) -> (Flow<T>, bool) {
        let (first_slot, first_stmt, first_hole) =
            (self.ir.function.slots.len(), self.ir.block.len(), self.holes.len());
        let result = lower(self);
        let changes = |stmt: &Stmt| match stmt {
            Stmt::Set(slot, ..) => slot.0 < first_slot,
            Stmt::Let(_, Rhs::Atomic(operation, ..)) => *operation != "load",
            _ => matches!(stmt, Stmt::Store(..)),
        };
        let mut added =
            self.holes[first_hole..].iter().map(Vec::as_slice).chain([&self.ir.block[first_stmt..]]);
        (result, added.any(|stmts| ir::any(stmts, changes)))
    }

    /// Calls the comparison of a sort.
    pub(super) fn without_changes(&mut self, closure: &Value<'a>) -> Flow<Value<'a>> {
        match self.observed(|this| this.call(closure, Vec::new())) {
            (_, true) => self.error(
                "a kernel's sort compares other pairs than Rust's, so the comparison cannot change anything",
            ),
            (result, false) => result,
        }
    }

    /// Lowers a `Kind::InEitherOrder`, unless a side changes anything.
    pub(super) fn in_either_order(&mut self, update: &Expr<'a>) -> Flow<Value<'a>> {
        let Kind::AssignOp(operator, callee, place, value) = &update.kind else {
            unreachable!("it holds one")
        };
        if self.frame.body.callee(*callee).is_some() {
            return self.value(update);
        }
        let (sides, changes) = self.observed(|this| {
            let value = this.value(value).and_then(|value| this.number(value))?;
            Ok((value, this.place(place, true)?))
        });
        if changes {
            return self.error(
                "in generic code Rust may evaluate these two sides in either order; put each in a `let` first",
            );
        }
        sides.and_then(|(value, place)| self.update(operator.op, &place, value))
    }
}

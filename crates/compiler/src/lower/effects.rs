//! Code whose effects would show where the library differs from Rust's in what it calls, or in what order.

use super::{Flow, Lowerer, Value, reached};
use crate::ir::{self, Atom, Rhs, Stmt};

impl<'a> Lowerer<'a, '_> {
    /// Lowers something, and visits each statement of its code.
    pub(super) fn visiting<T>(
        &mut self,
        mut visit: impl FnMut(&Stmt),
        lower: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        let (first_stmt, first_hole) = (self.ir.block.len(), self.holes.len());
        let result = lower(self);
        let added = self.holes[first_hole..].iter().map(Vec::as_slice).chain([&self.ir.block[first_stmt..]]);
        added.for_each(|stmts| ir::walk(stmts, &mut visit));
        result
    }

    /// Lowers something, and tells whether its code has a statement that passes the test.
    fn observed<T>(
        &mut self,
        test: impl Fn(&Stmt) -> bool + Copy,
        lower: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> (Flow<T>, bool) {
        let mut found = false;
        let result = self.visiting(|stmt| found |= test(stmt), lower);
        (result, found)
    }

    /// The test for a statement that changes anything which exists by now.
    fn changes(&self) -> impl Fn(&Stmt) -> bool + Copy + use<> {
        let first_slot = self.ir.function.slots.len();
        move |stmt| match stmt {
            Stmt::Set(slot, ..) => slot.0 < first_slot,
            Stmt::Let(_, Rhs::Atomic(operation, ..)) => *operation != "load",
            _ => matches!(stmt, Stmt::Store(..)),
        }
    }

    /// As `changes`, or one that can fault.
    fn shows(&self) -> impl Fn(&Stmt) -> bool + Copy + use<> {
        let changes = self.changes();
        move |stmt| changes(stmt) || matches!(stmt, Stmt::Check(..))
    }

    /// Lowers a derived `eq`. In which order that takes the fields is up to rustc's version, so it must not show.
    pub(super) fn derived_eq(&mut self, lower: impl FnOnce(&mut Self) -> Flow<Atom>) -> Flow<Atom> {
        match self.observed(self.shows(), lower) {
            (_, true) => self.error(
                "a derived `==` here would call an `eq` that can fail or changes something; compare the fields",
            ),
            (result, false) => result,
        }
    }

    /// Clones what the reference leads to. Rust's `cloned` clones some of the items that it skips, and ours clones none.
    pub(super) fn clone_unseen(&mut self, item: &Value<'a>) -> Flow<Value<'a>> {
        let place = self.target(item.clone())?;
        match self.observed(self.shows(), |this| this.clone_of(&place)) {
            (_, true) => self.error(
                "in kernels `cloned` cannot call a `clone` that can fail or changes something; use `map`",
            ),
            (result, false) => result,
        }
    }

    /// Calls the comparison of a sort.
    pub(super) fn without_changes(&mut self, closure: &Value<'a>) -> Flow<Value<'a>> {
        match self.observed(self.changes(), |this| this.call(closure, Vec::new())) {
            (_, true) => self.error(
                "a kernel's sort compares other pairs than Rust's, so the comparison cannot change anything",
            ),
            (result, false) => result,
        }
    }

    /// Lowers a part of a guard. Rust `repeats` one for each alternative of the pattern that matches.
    pub(super) fn part_of_guard<T>(
        &mut self,
        repeats: bool,
        lower: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        if !repeats {
            return lower(self);
        }
        match self.observed(self.changes(), lower) {
            (_, true) => {
                self.error("write each alternative as an arm of its own, since their guard changes something")
            }
            (result, false) => result,
        }
    }

    /// Looks at the loop behind a `take(0)`, and throws its code away.
    pub(super) fn can_be_cut_off(&mut self, closure: &Value<'a>) -> Flow<()> {
        let shows = self.shows();
        let (_, has_effects) = self.nested(|this| {
            let (result, has_effects) = this.observed(shows, |this| this.call(closure, Vec::new()));
            reached(result)?;
            Ok(has_effects)
        })?;
        if has_effects == Some(true) {
            return self.error(
                "if the count of a `take` here is 0, Rust may still run the closures before it, and one can fail or \
                 changes something; call `take` first, or write a loop",
            );
        }
        Ok(())
    }
}

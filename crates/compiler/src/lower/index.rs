//! Indexing of arrays and slices.
//!
//! Rust evaluates all the indices of a place before it reads the references on the way there, and an index can
//! assign to one of those. So the steps from a reference to an array are taken last.

use super::value::Place;
use super::{Flow, Lowerer};
use crate::ir::{Atom, Fault, Op};
use crate::types::tree::{Callee, Expr, Kind};
use crate::types::{Head, Ty};

enum Step {
    Deref,
    Field(usize),
    /// An index, and the length that it was checked against.
    Item(Atom, Atom),
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn indexed(&mut self, base: &Expr<'a>, index: &Expr<'a>, mutable: bool) -> Flow<Place<'a>> {
        let route = |this: &mut Self| {
            let mut steps = Vec::new();
            this.route_to_item(base, index, mutable, &mut steps).map(|start| (start, steps))
        };
        self.indices_first(route, |this, (start, steps)| this.follow(start, steps))
    }

    fn follow(&mut self, start: Place<'a>, steps: Vec<Step>) -> Flow<Place<'a>> {
        steps.into_iter().try_fold(start, |place, step| match step {
            Step::Deref => self.load(&place).and_then(|reference| self.target(reference)),
            Step::Field(field) => self.field(&place, field),
            Step::Item(index, len) if self.len(&place) == len => self.item(&place, index),
            Step::Item(..) => {
                self.error("this array has another length than its type says; that is a bug in parlane")
            }
        })
    }

    /// Rust takes `index_mut` where a `&mut` or a closure in the element is only used, and nothing in the tree shows that.
    pub(super) fn refuse_hidden_write(&self, read: Callee, element: &Ty) -> Flow<()> {
        let (items, read) = (&self.program.items, self.frame.body.callee(read));
        let is_users = read.is_some_and(|read| !items.is_library_function(read.id));
        let can_write = |part: &Ty| Ok(matches!(part.head(), Some(Head::RefMut | Head::Fn)));
        if is_users && self.any_part(element, &can_write)? {
            return self
                .error("in kernels an `impl Index` cannot give a `&mut` or a closure; write a method");
        }
        Ok(())
    }

    /// Evaluates what a place computes. It gives the place where the rest starts, and adds the steps from there.
    fn route(&mut self, expr: &Expr<'a>, mutable: bool, steps: &mut Vec<Step>) -> Flow<Place<'a>> {
        let (start, step) = match &expr.kind {
            // Only a shared reference can be assigned to.
            Kind::Deref(reference) if self.resolve(&reference.ty).head() == Some(Head::Ref) => {
                (self.route(reference, false, steps)?, Step::Deref)
            }
            Kind::Field(base, field) => (self.route(base, mutable, steps)?, Step::Field(*field)),
            Kind::Index(base, index) => {
                return self.at(expr, |this| this.route_to_item(base, index, mutable, steps));
            }
            _ => return self.place(expr, mutable),
        };
        steps.push(step);
        Ok(start)
    }

    fn route_to_item(
        &mut self,
        base: &Expr<'a>,
        index: &Expr<'a>,
        mutable: bool,
        steps: &mut Vec<Step>,
    ) -> Flow<Place<'a>> {
        let (start, len) = match self.resolve(&base.ty).array() {
            Some((_, len)) => (self.route(base, mutable, steps)?, Atom::index(len)),
            // rustc lets no index change the way to a slice.
            None => self.place(base, mutable).map(|slice| (slice.clone(), self.len(&slice)))?,
        };
        let index = self.value(index)?.atom();
        let in_bounds = self.ir.op(Op::Lt, [index, len]);
        self.check(in_bounds, Fault::OutOfBounds)?;
        steps.push(Step::Item(index, len));
        Ok(start)
    }
}

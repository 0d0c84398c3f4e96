//! Coerces a value to the type that is wanted of it.

use syn::{Error, Result};

use super::expectation::Expect;
use super::tree::{Expr, Kind};
use super::{Checker, Head, Ty};

impl<'a> Checker<'a, '_> {
    /// An expression that must have this type, or coerce to it.
    pub(super) fn coerced(&mut self, expr: &'a syn::Expr, ty: &Ty) -> Result<Expr<'a>> {
        let value = self.expr(expr, &Expect::Type(ty.clone()))?;
        self.coerce_at(value, ty, Some(expr))
    }

    /// Coerces a value that has been checked, with any error at that expression.
    pub(super) fn coerce_at(
        &mut self,
        value: Expr<'a>,
        ty: &Ty,
        source: Option<&'a syn::Expr>,
    ) -> Result<Expr<'a>> {
        let outer = std::mem::replace(&mut self.source, source);
        let coerced = self.coerce(value, ty);
        self.source = outer;
        coerced
    }

    /// Turns `&mut T` into `&T`, `&&T` into `&T`, and a reference to an array into one to a slice.
    fn coerce(&mut self, value: Expr<'a>, ty: &Ty) -> Result<Expr<'a>> {
        let (wanted, found) = (self.table.shallow(ty), value.ty.clone());
        if self.table.unify(ty, &found) {
            return Ok(value);
        }
        if wanted.head() == Some(Head::Fn) && self.table.erased(&found).head() == Some(Head::Fn) {
            let closure = self.as_closure(value)?;
            return self.unify(ty, &closure.ty).map(|()| closure);
        }
        if let Some(target) = wanted.pointee() {
            let is_mutable = wanted.head() == Some(Head::RefMut);
            if is_mutable && self.borrows_a_branching_reference(&value) {
                let message =
                    "Rust coerces the value inside this borrow, and lends a copy; leave the `&mut` out";
                return Err(self.error(message));
            }
            let mut place = value;
            let leads_on =
                |head| matches!(head, Head::RefMut | Head::Array) || head == Head::Ref && !is_mutable;
            while self.table.shallow(&place.ty).head().is_some_and(leads_on) {
                place = self.step(place)?;
                if self.table.unify(target, &place.ty) {
                    return Ok(self.borrow(place, is_mutable));
                }
            }
        }
        Err(self.unify(ty, &found).expect_err("they did not unify before"))
    }

    /// The value, which gets the type of a closure if a bound says that it can be called.
    pub(super) fn as_closure(&mut self, value: Expr<'a>) -> Result<Expr<'a>> {
        let ty = self.table.resolve(&value.ty);
        let Some((_, signature)) = self.assumed.callables.iter().find(|(on, _)| *on == ty).cloned() else {
            return Ok(value);
        };
        let mut closure = Expr { ty: self.table.erased(&ty), ..value };
        while closure.ty.pointee().is_some() {
            closure = self.deref(closure)?;
        }
        self.require_instance(&signature, &closure.ty).map(|()| Expr { ty: signature, ..closure })
    }

    /// Whether it borrows a block or a choice that gives a reference. rustc passes an expected type on to
    /// that.
    fn borrows_a_branching_reference(&self, value: &Expr<'a>) -> bool {
        let Kind::Borrow { place, .. } = &value.kind else { return false };
        matches!(place.kind, Kind::Block(..) | Kind::If(..) | Kind::Match(..) | Kind::Labelled(..))
            && self.table.shallow(&place.ty).pointee().is_some()
            || self.borrows_a_branching_reference(place)
    }

    /// rustc expects of the operand of `-` or `!` what it expects of the result, and coerces the parts of a
    /// value that is put together there. A function's arguments are confirmed, whatever is expected.
    pub(super) fn note_operand(&mut self, operand: &Expr<'a>) -> Result<()> {
        let mut inner = operand;
        while let Kind::Borrow { place, .. } = &inner.kind {
            inner = place;
        }
        let is_fixed = match &inner.kind {
            Kind::Call(function, _) => matches!(function.kind, Kind::Function(_)),
            Kind::Binary(..) | Kind::Unary(..) | Kind::Const(_) => true,
            _ => inner.is_place(),
        };
        if !is_fixed && !self.in_library() {
            let message = "Rust may coerce this operand to the result's type; put it in a `let` first";
            self.coercible.push((operand.source, inner.ty.clone(), message));
        }
        // The check would keep that from the parts.
        match self.has_check_around_parts(inner) {
            true => Err(Error::new_spanned(operand.source, super::UNKNOWN_TYPE)),
            false => Ok(()),
        }
    }

    /// For code that is never evaluated, in which a macro may hide a `break` or a `return`. rustc would
    /// coerce the later values of its target to suit that.
    pub(super) fn note_hidden_exit(&mut self) {
        let message = "a macro in this may give a loop or a closure its type; write that type out";
        let open = self.enclosing.iter().filter(|enclosing| self.is_open(&enclosing.ty));
        let open: Vec<_> = open.map(|enclosing| (self.source, enclosing.ty.clone(), message)).collect();
        self.coercible.extend(open);
    }

    /// At the end of inference, for the types that rustc must not be able to coerce.
    pub(super) fn refuse_coercible(&self) -> Result<()> {
        let found = self.coercible.iter().find(|(_, ty, _)| self.holds_reference(ty));
        found.map_or(Ok(()), |(source, _, message)| Err(Error::new_spanned(source, message)))
    }
}

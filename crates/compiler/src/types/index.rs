//! Index expressions.

use proc_macro2::Span;
use syn::{Error, Ident, Result};

use super::bounds::{Bound, Supplier};
use super::claim::Fact;
use super::operation::Builtin;
use super::tree::{Expr, Instance, Kind};
use super::{Checker, Head, Ty};

impl<'a> Checker<'a, '_> {
    pub(super) fn index(&mut self, expr: &'a syn::ExprIndex) -> Result<Expr<'a>> {
        let (base, ty) = self.behind_references(&expr.expr)?;
        let index = self.infer(&expr.index)?;
        if self.is_open(&index.ty) {
            self.solve()?;
        }
        // rustc asks each reference for an `Index` before it looks behind it.
        let of = self.program.standard_trait("Index");
        let may_have_impls = self.is_users_type(&ty) || self.is_users_type(&index.ty);
        let mut inner = &base;
        while let Kind::Deref(reference) = &inner.kind {
            if may_have_impls || self.has_bound(&reference.ty, Supplier::Known(of)) {
                self.claim(self.span(), Fact::NoImpl { ty: reference.ty.clone(), of });
            }
            inner = reference;
        }
        let Some(bound) = self.assumed_index(&ty, &index)? else { return self.indexed(base, index) };
        let element = self.project(bound, &Ident::new("Output", Span::call_site()))?;
        let [base, index] = [base, index].map(|part| Expr { ty: self.table.erased(&part.ty), ..part });
        let place = self.as_instance(|checker| checker.indexed(base, index))?;
        self.require_instance(&element, &place.ty).map(|()| Expr { ty: element, ..place })
    }

    /// The bound that gives that type such an index. rustc prefers one to any impl.
    fn assumed_index(&mut self, base: &Ty, index: &Expr<'a>) -> Result<Option<Bound>> {
        let (of, base) = (self.standard("Index"), self.table.resolve(base));
        if matches!(base.head(), Some(Head::Array | Head::Slice)) && self.table.is_int(&index.ty) {
            return Ok(None);
        }
        let is_generic = base.is_generic() || self.table.shallow(&index.ty).is_generic();
        let Some(bounded) = base.behind().find(|ty| self.has_bound(ty, of)) else {
            let message = "kernels see no bound `Index` for these types; write it in a `where` clause";
            return if is_generic && !self.is_users_type(&base) {
                Err(self.error(message))
            } else {
                Ok(None)
            };
        };
        // Of several, rustc may prefer one to which it coerces the index. No check can show that.
        if self.assumed.on(&bounded).filter(|bound| bound.of == of).count() > 1 {
            let message = "Rust may coerce this index to suit another bound; call a function";
            self.coercible.push((index.source, index.ty.clone(), message));
        }
        let wanted = Bound { of, types: vec![bounded, index.ty.clone()] };
        match &self.assumed_like(&wanted)[..] {
            [only] if only.types[0] == base || is_generic => {
                self.unify_bounds(only, &wanted);
                Ok(Some(only.clone()))
            }
            _ => Err(Error::new_spanned(index.source, "give this the type that a bound `Index` has for it")),
        }
    }

    /// `base` is no reference, and no bound says how it is indexed.
    fn indexed(&mut self, mut base: Expr<'a>, index: Expr<'a>) -> Result<Expr<'a>> {
        let ty = self.table.shallow(&base.ty);
        if matches!(ty.head(), Some(Head::Array | Head::Slice)) {
            if self.table.unify(&Ty::USIZE, &index.ty) {
                return Ok(self.node(Kind::Index(Box::new(base), Box::new(index)), ty.args()[0].clone()));
            }
            if self.table.is_scalar(&index.ty) {
                return Err(Error::new_spanned(index.source, "an index is a `usize`; write `as usize`"));
            }
            self.range_of_indices(&index.ty);
            if ty.head() == Some(Head::Array) {
                base = self.step(base)?;
            }
        }
        // rustc may find an impl for such an index at an earlier step.
        if self.is_open(&index.ty) && !self.in_library() {
            return Err(Error::new_spanned(index.source, super::UNKNOWN_TYPE));
        }
        let (operands, element) = (vec![base.ty.clone(), index.ty.clone()], self.fresh());
        let read = self.ask("Index", operands.clone(), element.clone().reference(false), Builtin::Never)?;
        let items = &self.program.items;
        let is_users = self.is_users_type(&index.ty);
        let is_librarys = |read: &Instance| items.is_library_function(read.id);
        if is_users && self.callees[read].as_ref().is_some_and(is_librarys) {
            let message =
                "there is no `impl Index` for this index that kernels can see; write one in the module";
            return Err(Error::new_spanned(index.source, message));
        }
        let of = self.standard("IndexMut");
        let writable = Bound { of, types: operands.clone() };
        // The library's impl for slices takes any index, and stands only for ranges.
        let fits = |checker: &mut Self, owner, _| {
            Ok((items.is_users_impl(owner) || !is_users) && checker.implements(owner, &writable)?)
        };
        let write = match self.candidates("index_mut", &fits)?.is_empty() {
            true => None,
            false => Some(self.ask("IndexMut", operands, element.clone().reference(true), Builtin::Never)?),
        };
        Ok(self
            .node(Kind::CustomIndex { base: Box::new(base), index: Box::new(index), read, write }, element))
    }
}

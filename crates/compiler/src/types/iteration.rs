//! Generic types that a bound makes iterators.

use proc_macro2::Span;
use syn::{Ident, Result};

use super::bounds::{Bound, Supplier};
use super::tree::Expr;
use super::{Checker, Ty};

impl<'a> Checker<'a, '_> {
    /// One of the library's iterators, for a value that has a bound of that trait. Its items have the type
    /// that the bound gives.
    pub(super) fn assumed_iterator(&mut self, values: Expr<'a>, of: Supplier) -> Result<Expr<'a>> {
        let bound = Bound { of, types: vec![values.ty.clone()] };
        let item = self.project(bound, &Ident::new("Item", self.span().resolved_at(Span::call_site())))?;
        let instance = self.table.erased(&values.ty);
        let message = format!("kernels cannot iterate over `{}`", self.show(&instance));
        let iterator = self.library_call(Expr { ty: instance, ..values }, "into_iter")?;
        let iterator = iterator.ok_or_else(|| self.error(message))?;
        let kind = self.table.shallow(&iterator.ty).head().expect("`into_iter` gives an iterator");
        let ty = Ty::new(kind, [item]);
        self.require_instance(&ty, &iterator.ty).map(|()| Expr { ty, ..iterator })
    }
}

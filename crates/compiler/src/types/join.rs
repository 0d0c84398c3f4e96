//! The one type of the branches of an `if` or a `match`, or of the elements of an array.
//!
//! Where none is expected, the first gives it, and a later one may weaken it: `&mut T` and `&T` meet in `&T`.

use std::mem;

use syn::Result;

use super::tree::{Expr, Kind};
use super::{Checker, Head, Sort, Ty};

pub(super) struct Join {
    /// That of the branches so far.
    pub ty: Ty,
    is_expected: bool,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn join(&mut self, expected: Ty) -> Join {
        let is_expected = self.table.sort(&expected) != Some(Sort::Any);
        Join { ty: if is_expected { expected } else { self.fresh() }, is_expected }
    }

    pub(super) fn branch(&mut self, join: &mut Join, expr: &'a syn::Expr) -> Result<Expr<'a>> {
        let so_far = self.table.shallow(&join.ty);
        if join.is_expected || so_far.head() != Some(Head::RefMut) {
            return self.coerced(expr, &join.ty);
        }
        let value = self.infer(expr)?;
        if self.table.shallow(&value.ty).head() == Some(Head::Ref) {
            join.ty = so_far.args()[0].clone().reference(false);
        }
        self.coerce_at(value, &join.ty, Some(expr))
    }

    /// Gives the type, and coerces the branches that came before it was weakened.
    pub(super) fn joined<'e>(
        &mut self,
        join: Join,
        branches: impl IntoIterator<Item = &'e mut Expr<'a>>,
    ) -> Result<Ty>
    where
        'a: 'e,
    {
        for branch in branches {
            let (source, value) = (branch.source, mem::replace(branch, self.node(Kind::Discard, Ty::BOOL)));
            *branch = self.coerce_at(value, &join.ty, source)?;
        }
        Ok(join.ty)
    }
}

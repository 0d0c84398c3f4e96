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
    is_weakened: bool,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn join(&mut self, expected: Ty) -> Join {
        let is_expected = self.table.sort(&expected) != Some(Sort::Any);
        Join { ty: if is_expected { expected } else { self.fresh() }, is_expected, is_weakened: false }
    }

    /// rustc expects nothing of a branch for those that came before.
    pub(super) fn branch(&mut self, join: &mut Join, expr: &'a syn::Expr) -> Result<Expr<'a>> {
        if join.is_expected {
            return self.coerced(expr, &join.ty);
        }
        let value = self.infer(expr)?;
        if let Ty::App(Head::RefMut, target) = self.table.shallow(&join.ty)
            // With another target Rust coerces the earlier ones, perhaps through `Deref`.
            && self.table.shallow(&value.ty).head() == Some(Head::Ref)
            && self.table.unify(&target[0].clone().reference(false), &value.ty)
        {
            (join.ty, join.is_weakened) = (target[0].clone().reference(false), true);
        }
        self.coerce_at(value, &join.ty, Some(expr))
    }

    /// Of an element it does expect the first one's type.
    pub(super) fn element(&mut self, join: &mut Join, expr: &'a syn::Expr) -> Result<Expr<'a>> {
        match join.is_weakened || self.table.shallow(&join.ty).head() == Some(Head::RefMut) {
            true => self.branch(join, expr),
            false => self.coerced(expr, &join.ty),
        }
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
        self.note_meeting(&join.ty);
        Ok(join.ty)
    }
}

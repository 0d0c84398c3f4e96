//! Assignments, and those among them that take a value apart.

use syn::{Error, Result};

use super::tree::{Expr, Kind};
use super::{Checker, Ty};
use crate::closure::peel;

/// What stands inside the left side of an assignment, if that takes a value apart.
fn parts(left: &syn::Expr) -> Option<Vec<&syn::Expr>> {
    use syn::Expr as E;
    match peel(left) {
        E::Array(syn::ExprArray { elems, .. })
        | E::Tuple(syn::ExprTuple { elems, .. })
        | E::Call(syn::ExprCall { args: elems, .. }) => Some(elems.iter().collect()),
        E::Struct(named) => Some(named.fields.iter().map(|field| &field.expr).collect()),
        _ => None,
    }
}

/// The checker reads the left side as an expression, in which `..` would be one field.
fn refuse_rest(left: &syn::Expr) -> Result<()> {
    if matches!(peel(left), syn::Expr::Range(_)) {
        return Err(Error::new_spanned(
            left,
            "kernels have no `..` in an assignment; write `_` for each part",
        ));
    }
    parts(left).into_iter().flatten().try_for_each(refuse_rest)
}

/// The places that the left side assigns to.
fn leaves<'e, 'a>(left: &'e Expr<'a>) -> Vec<&'e Expr<'a>> {
    match &left.kind {
        Kind::Discard => Vec::new(),
        Kind::Build { fields, .. } => fields.iter().flat_map(|(_, field)| leaves(field)).collect(),
        Kind::Call(_, args) => args.iter().flat_map(leaves).collect(),
        _ => vec![left],
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn assignment(&mut self, assign: &'a syn::ExprAssign) -> Result<Expr<'a>> {
        let (place, value) =
            if parts(&assign.left).is_some() || matches!(peel(&assign.left), syn::Expr::Infer(_)) {
                self.destructuring(&assign.left, &assign.right)?
            } else {
                let place = self.infer(&assign.left)?;
                let value = self.coerced(&assign.right, &place.ty)?;
                (place, value)
            };
        Ok(self.node(Kind::Assign(Box::new(place), Box::new(value)), Ty::unit()))
    }

    /// Rust matches the value with a pattern, and so expects nothing of it. It then assigns each part, and
    /// may coerce that.
    fn destructuring(&mut self, left: &'a syn::Expr, right: &'a syn::Expr) -> Result<(Expr<'a>, Expr<'a>)> {
        refuse_rest(left)?;
        let value = self.infer(right)?;
        let place = self.matching(&value, |checker| {
            let is_nested = parts(left).into_iter().flatten().any(|part| parts(part).is_some());
            if parts(left).is_some() && checker.is_exposed(&value.ty)
                || is_nested && !checker.open_parts(&value.ty).is_empty()
            {
                return Err(Error::new_spanned(right, "the type must be known here; add a type annotation"));
            }
            let place = checker.infer(left)?;
            let all = leaves(&place).into_iter().chain([&value]);
            let before: Vec<_> = all.flat_map(|part| checker.table.resolve(&part.ty).subtypes()).collect();
            let with_open: Vec<_> =
                before.into_iter().map(|part| (checker.open_parts(&part), part)).collect();
            checker.unify(&place.ty, &value.ty)?;
            for (open, part) in with_open {
                if open.iter().any(|variable| checker.table.shallow(variable) != *variable) {
                    checker.note_doubtful(Some(right), part);
                }
            }
            Ok(place)
        })?;
        Ok((place, value))
    }
}

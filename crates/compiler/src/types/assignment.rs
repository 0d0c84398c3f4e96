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

/// The variables that the left side assigns to as a whole.
fn assigned(left: &Expr<'_>) -> Vec<usize> {
    match &left.kind {
        Kind::Local(local) => vec![*local],
        Kind::Build { fields, .. } => fields.iter().flat_map(|(_, field)| assigned(field)).collect(),
        _ => Vec::new(),
    }
}

/// Whether the expression is the left side of an assignment that takes a value apart, or such a part of it.
fn is_pattern_in(left: &syn::Expr, expr: &syn::Expr) -> bool {
    let is_path = matches!(peel(left), syn::Expr::Path(_));
    (is_path || parts(left).is_some()) && std::ptr::eq(peel(left), expr)
        || parts(left).into_iter().flatten().any(|part| is_pattern_in(part, expr))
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
        // Nothing has confirmed the type of a variable that was declared without a value.
        for local in assigned(&place) {
            if let Some(source) = self.source.filter(|_| self.untyped.contains(&local)) {
                self.confirm_local(source, local);
            }
        }
        Ok(self.node(Kind::Assign(Box::new(place), Box::new(value)), Ty::unit()))
    }

    /// Rust matches the value with a pattern, and so expects nothing of it. It then assigns each part, and
    /// may coerce that.
    fn destructuring(&mut self, left: &'a syn::Expr, right: &'a syn::Expr) -> Result<(Expr<'a>, Expr<'a>)> {
        refuse_rest(left)?;
        let value = self.infer(right)?;
        let place = self.infer(left)?;
        self.drop_doubts(|expr| is_pattern_in(left, expr));
        self.unify(&place.ty, &value.ty)?;
        Ok((place, value))
    }
}

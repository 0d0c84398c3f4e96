//! Keeps the grouping of a `macro_rules!` fragment, as in `x * $e`.
//!
//! A fragment arrives in invisible brackets, which rustc ignores when a macro gives them back. Without them, syn prints
//! parentheses wherever they are needed.

use syn::Expr;
use syn::visit_mut::{self, VisitMut};

/// Takes away the invisible brackets around expressions.
pub struct Ungroup;

impl VisitMut for Ungroup {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr
            && group.attrs.is_empty()
        {
            *expr = std::mem::replace(&mut *group.expr, Expr::PLACEHOLDER);
        }
    }
}

/// Parses an expression that will be printed again.
///
/// # Errors
///
/// If there is none.
pub fn expr(input: syn::parse::ParseStream<'_>) -> syn::Result<Expr> {
    let mut expr = input.parse()?;
    Ungroup.visit_expr_mut(&mut expr);
    Ok(expr)
}

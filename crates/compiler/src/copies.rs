//! A macro's arguments are plain tokens in the user's code, so the checker works on parsed copies of them.
//!
//! Each is made once, so that all instances of a function leave their notes at the same addresses.

use std::collections::HashMap;
use std::ptr;

use syn::parse::ParseStream;
use syn::visit::{self, Visit};
use syn::{Expr, Result, Token};

/// The copies, by the address of each macro call.
#[derive(Default)]
pub struct Copies<'a> {
    /// The arguments that a kernel evaluates.
    pub arguments: HashMap<usize, Vec<&'a Expr>>,
    /// A call that is a statement, as an expression.
    pub statements: HashMap<usize, &'a Expr>,
}

pub fn address<T>(syntax: &T) -> usize {
    ptr::from_ref(syntax).addr()
}

/// The address of each expression, literal and macro call in it, in an order that all its copies share.
pub fn pieces(expr: &Expr) -> Vec<usize> {
    struct Pieces(Vec<usize>);
    impl Visit<'_> for Pieces {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0.push(address(expr));
            visit::visit_expr(self, expr);
        }

        fn visit_lit(&mut self, literal: &syn::Lit) {
            self.0.push(address(literal));
        }

        fn visit_macro(&mut self, invocation: &syn::Macro) {
            self.0.push(address(invocation));
        }
    }
    let mut pieces = Pieces(Vec::new());
    pieces.visit_expr(expr);
    pieces.0
}

/// The arguments of `matches!`, as one `let pattern = value`.
pub fn matches_arguments(input: ParseStream<'_>) -> Result<Expr> {
    let value = input.call(crate::grouping::expr)?;
    input.parse::<Token![,]>()?;
    let mut pat = syn::Pat::parse_multi_with_leading_vert(input)?;
    if let Some(if_token) = input.parse()? {
        let guard = Box::new(input.call(crate::grouping::expr)?);
        pat = syn::Pat::Guard(syn::PatGuard { attrs: Vec::new(), pat: Box::new(pat), if_token, guard });
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(Expr::Let(syn::ExprLet {
        attrs: Vec::new(),
        let_token: <_>::default(),
        pat: Box::new(pat),
        eq_token: <_>::default(),
        expr: Box::new(value),
    }))
}

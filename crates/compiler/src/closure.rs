//! Turns a closure inside `vectorized!` into a module with one kernel.

use syn::parse::{Parse, ParseStream};
use syn::visit::Visit;
use syn::{Error, Expr, ExprClosure, Ident, Item, Result, Token, parse_quote};

/// The arguments of `vectorized!`.
pub struct Vectorized {
    /// What stands for the kernel.
    pub kernel: Expr,
    /// What it is bound to.
    pub args: Vec<Expr>,
}

impl Parse for Vectorized {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut exprs = input.parse_terminated(crate::grouping::expr, Token![,])?.into_iter();
        let kernel =
            exprs.next().ok_or_else(|| input.error("name a kernel: `vectorized!(kernel, args...)`"))?;
        Ok(Self { kernel: peel(&kernel).clone(), args: exprs.collect() })
    }
}

/// The expression without parentheses.
pub fn peel(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(paren) => peel(&paren.expr),
        _ => expr,
    }
}

/// Finds the `self` in `use self as name`, or such a `super`.
struct RenamedModule<'a>(Option<&'a Ident>);

impl<'a> Visit<'a> for RenamedModule<'a> {
    /// After `path::`, a `self` means that path.
    fn visit_use_path(&mut self, _: &'a syn::UsePath) {}

    fn visit_use_rename(&mut self, rename: &'a syn::UseRename) {
        if rename.ident == "self" || rename.ident == "super" {
            self.0 = Some(&rename.ident);
        }
    }
}

/// The items of the module. The kernel comes last, is called `closure`, and returns `_` if the
/// closure does not say what.
pub fn items(closure: &ExprClosure) -> Result<Vec<Item>> {
    if let Some(untyped) = closure.inputs.iter().find(|input| !matches!(input, syn::Pat::Type(_))) {
        return Err(Error::new_spanned(
            untyped,
            "give this parameter its type, such as `x: &f32`: the type says how items share the data",
        ));
    }
    if let Some(token) = closure.asyncness {
        return Err(Error::new_spanned(token, "kernels have no `async`; write a plain closure"));
    }
    // Here these would mean the module that stands for the closure, and to Rust the one around it.
    let find = |word| crate::tokens::find_path_from(quote::quote!(#closure), word);
    if let Some(start) = ["self", "super"].into_iter().find_map(find) {
        let message = format!("a closure in `vectorized!` sees only parlane's prelude; drop the `{start}::`");
        return Err(Error::new(start.span(), message));
    }
    let mut renamed = RenamedModule(None);
    renamed.visit_expr_closure(closure);
    if let Some(module) = renamed.0 {
        let message =
            format!("a closure in `vectorized!` sees only parlane's prelude, and cannot import `{module}`");
        return Err(Error::new(module.span(), message));
    }
    let output = match &closure.output {
        syn::ReturnType::Default => parse_quote!(-> _),
        written => written.clone(),
    };
    let block = match &*closure.body {
        Expr::Block(syn::ExprBlock { label: None, block, .. }) => block.clone(),
        // Parsed as statements, `if a { b } else { c } - d` would be two.
        value => {
            syn::Block { brace_token: Default::default(), stmts: vec![syn::Stmt::Expr(value.clone(), None)] }
        }
    };
    let inputs = closure.inputs.iter();
    Ok(vec![
        parse_quote!(
            #[allow(unused_imports)]
            use ::parlane::prelude::*;
        ),
        parse_quote!(#[kernel] pub fn closure(#(#inputs),*) #output #block),
    ])
}

//! `vectorized!(kernel, args...)`

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, Expr, Result, Token};

pub struct Input {
    kernel: Expr,
    args: Vec<Expr>,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut exprs = input.parse_terminated(Expr::parse, Token![,])?.into_iter();
        let kernel =
            exprs.next().ok_or_else(|| input.error("name a kernel: `vectorized!(kernel, args...)`"))?;
        Ok(Self { kernel, args: exprs.collect() })
    }
}

pub fn expand(Input { kernel, args }: Input) -> Result<TokenStream> {
    let args = args.iter().map(argument);
    match peel(&kernel) {
        // Each kernel has a type of its own name, which functions leave free.
        Expr::Path(path) => Ok(quote_spanned!(path.span()=> #path::bind(#(#args),*))),
        other => Err(Error::new_spanned(other, "expected the name of a kernel")),
    }
}

fn peel(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => peel(&group.expr),
        Expr::Paren(paren) => peel(&paren.expr),
        _ => expr,
    }
}

/// Whether it names a variable or a field of one, so that naming it twice has no effect.
fn is_variable(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Path(path) => path.path.get_ident().is_some(),
        Expr::Field(field) => is_variable(&field.base),
        _ => false,
    }
}

fn argument(arg: &Expr) -> TokenStream {
    if is_variable(arg) {
        quote!(::parlane::__private::Probe::of(&#arg).passer().pass(#arg))
    } else {
        arg.to_token_stream()
    }
}

//! `vectorized!(kernel, args...)`

use parlane_compiler::closure::{Vectorized, peel};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Result};

pub fn expand(Vectorized { kernel, args }: Vectorized) -> Result<TokenStream> {
    let args = args.iter().map(argument);
    match &kernel {
        // Each kernel has a type of its own name, which functions leave free.
        Expr::Path(path) => Ok(quote_spanned!(path.span()=> #path::bind(#(#args),*))),
        Expr::Closure(closure) => crate::closure::expand(closure, quote!(#(#args),*)),
        other => Err(Error::new_spanned(other, "expected the name of a kernel, or a closure")),
    }
}

/// Whether it names a variable or a field of one, which a call can reborrow.
fn is_variable(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Path(path) => path.path.get_ident().is_some(),
        Expr::Field(field) => is_variable(&field.base),
        _ => false,
    }
}

fn argument(arg: &Expr) -> TokenStream {
    if !is_variable(arg) {
        return arg.to_token_stream();
    }
    // A field may lie behind a `Deref`, which must run only once.
    quote! {
        ({
            #[allow(unused_imports)]
            use ::parlane::__private::Moves as _;
            (if false { ::parlane::__private::Probe::of(&#arg) } else { ::parlane::__private::Probe::NEW }).passer()
        })
        .pass(#arg)
    }
}

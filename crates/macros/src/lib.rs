//! The procedural macros of parlane. Use them through that crate, which documents them.

mod companion;
mod foreign;
mod vectorized;

use proc_macro::TokenStream;

fn expand<T: syn::parse::Parse>(
    input: TokenStream,
    with: impl FnOnce(T) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    syn::parse(input).and_then(with).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[allow(missing_docs, reason = "documented where parlane exports it")]
#[proc_macro]
pub fn vectorized(input: TokenStream) -> TokenStream {
    expand(input, vectorized::expand)
}

#[allow(missing_docs, reason = "documented where parlane exports it")]
#[proc_macro]
pub fn foreign_kernel(input: TokenStream) -> TokenStream {
    expand(input, foreign::expand)
}

//! The procedural macros of parlane. Use them through that crate, which documents them.

mod closure;
mod companion;
mod fold;
mod foreign;
mod kernels;
mod reserved;
mod tools;
mod vectorized;

use proc_macro::TokenStream;

fn expand<T: syn::parse::Parse>(
    input: TokenStream,
    with: impl FnOnce(T) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    let input = parlane_compiler::grouping::enclose_fragments(input.into());
    syn::parse2(input).and_then(with).unwrap_or_else(syn::Error::into_compile_error).into()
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

#[allow(missing_docs, reason = "documented where parlane exports it")]
#[proc_macro_attribute]
pub fn kernels(options: TokenStream, module: TokenStream) -> TokenStream {
    expand(module, |module| kernels::expand(options.into(), module))
}

#[allow(missing_docs, reason = "documented where parlane exports it")]
#[proc_macro_attribute]
pub fn kernel(_: TokenStream, function: TokenStream) -> TokenStream {
    // Inside a `#[kernels]` module this attribute is gone before it can expand.
    let error = syn::Error::new(
        proc_macro2::Span::call_site(),
        "put this function in a module that is marked `#[kernels]`",
    );
    [error.into_compile_error().into(), function].into_iter().collect()
}

#[allow(missing_docs, reason = "documented where parlane exports it")]
#[proc_macro]
pub fn fold(input: TokenStream) -> TokenStream {
    expand(input, fold::expand)
}

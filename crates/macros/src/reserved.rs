//! The names of what the macros declare beside the user's code. Users' types are repeated where these are in scope.

use parlane_compiler::fold::is_combiner;
use parlane_compiler::{is_name_of_opaque, is_name_of_sort};
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::{Error, Ident, Result};

/// The module of an overload's generated code.
pub fn code() -> Ident {
    Ident::new("__code", Span::call_site())
}

/// The constant that describes an overload.
pub fn def() -> Ident {
    Ident::new("__DEF", Span::call_site())
}

/// Refuses each use of one of them, or of a name that the compiler gives.
pub fn refuse(tokens: TokenStream) -> Result<()> {
    tokens.into_iter().try_for_each(|token| match token {
        TokenTree::Group(group) => refuse(group.stream()),
        TokenTree::Ident(name)
            if is_combiner(&name)
                || is_name_of_opaque(&name)
                || is_name_of_sort(&name)
                || [code(), def()].contains(&name.unraw()) =>
        {
            Err(Error::new(name.span(), "this name is parlane's; choose another"))
        }
        _ => Ok(()),
    })
}

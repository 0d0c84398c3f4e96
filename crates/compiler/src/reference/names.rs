//! The checks that nothing outside the macro's sight gives the first name of a path another meaning.
//!
//! Most use one rule of rustc's. In an import, a name must not hide another that a glob or an outer scope has, if it comes
//! from a glob or from a later macro.

use std::collections::BTreeSet;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Ident;

use super::confirm::Writer;
use super::spell::ours;
use crate::program::Program;
use crate::resolve::{LIBRARY, Namespace, ScopeId, text};
use crate::scalar::Scalar;

/// An item that compiles only if no crate has the primitive's name.
pub fn is_no_crate(program: &Program<'_>, scalar: Scalar, span: Span) -> TokenStream {
    let name = Ident::new(scalar.name(), ours(&span));
    Writer::new(program, LIBRARY, span).item(quote_spanned! {ours(&span)=>
        mod __alone {
            use ::core::primitive::*;
            use #name as _;
        }
    })
}

/// An item that compiles only if the paths that the module has used start where the resolver has started them.
/// rustc looks among crates before it looks in the prelude.
pub fn roots(program: &Program<'_>, names: &BTreeSet<Ident>) -> TokenStream {
    let of_prelude = names
        .iter()
        .filter(|name| program.items.library(&format!("prelude::{name}"), Namespace::Type).is_some())
        .map(|name| Ident::new(&text(name), ours(name)));
    // Each token has an edition of its own, so these keep the user's spans as they are.
    let spans = program.items.from_the_root.take();
    let editions = spans.iter().map(|&span| quote_spanned!(span=> use kernels_need_edition_2018 as _;));
    Writer::new(program, LIBRARY, Span::call_site()).item(quote! {
        mod kernels_need_edition_2018 {}
        #(#editions)*
        mod __alone {
            use ::parlane::__private::around_closure::*;
            use {core as _, std as _};
        }
        mod kernels_need_the_prelude { use None as _; }
        mod __prelude {
            use ::core::prelude::v1::*;
            #(use #of_prelude as _;)*
        }
    })
}

/// An item for that module, which compiles only if no derive has declared one of the names there.
pub fn are_not_derived(program: &Program<'_>, module: ScopeId, names: &BTreeSet<Ident>) -> TokenStream {
    let open = names.iter().filter(|name| program.items.can_be_hidden(module, name));
    Writer::new(program, module, Span::call_site()).item(quote!(#(use #open as _;)*))
}

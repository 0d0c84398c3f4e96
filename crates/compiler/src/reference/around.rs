//! The checks that stand beside a closure in `vectorized!`, where Rust sees the names around the macro too.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::confirm::Writer;
use crate::program::Program;
use crate::resolve::{Def, MACROS, Namespace, Route, ScopeId, Trait};
use crate::tokens::{is_rusts_math, mentions};
use crate::types::bounds::PRELUDE;
use crate::types::claim::{Claim, Fact};

/// The item for a claim of a closure, to stand beside it, where any trait or constant may be in scope. A type
/// that the closure declares has no name there, and its claims are confirmed in the copy of the closure that
/// stands there too.
pub fn claim(program: &Program<'_>, root: ScopeId, claim: &Claim) -> Option<TokenStream> {
    let writer = Writer::new(program, root, claim.span).filling(true);
    match &claim.fact {
        Fact::NoMethod { .. } | Fact::Binds { .. } => writer.claim(&claim.fact),
        // Beside the closure its own traits and types have no names, so there must be no such module at all.
        Fact::OfPrimitive { scalar, name, .. } => {
            let is_own =
                |declared: &Trait<'_>| !program.items.in_library(declared.scope) && declared.declares(name);
            let compared = writer.claim(&claim.fact).filter(|_| !program.items.traits.iter().any(is_own));
            let primitive = Ident::new(scalar.name(), claim.span);
            compared.or_else(|| Some(writer.item(quote!(use ::core::primitive::*; use #primitive as _;))))
        }
        _ => None,
    }
}

/// Confirms that each name which a closure takes from a prelude has that meaning beside the closure too.
pub fn outer_names(program: &Program<'_>, root: ScopeId, code: TokenStream) -> TokenStream {
    // Where Rust's floats lack a math function, that of another trait in scope would be meant. This is then
    // ambiguous.
    let used = parlane_math::NAMES.iter().map(|name| Ident::new(name, code.span()));
    let used = used.filter(|name| !is_rusts_math(name) && mentions(&code, &|word| word == name));
    let only_ours = used.map(|name| {
        Writer::new(program, root, code.span()).item(quote_spanned! {code.span()=>
            use ::parlane::__private::in_closure::*;
            let _ = (<f32>::#name, <f64>::#name);
        })
    });
    let mut names = BTreeSet::new();
    first_names(code.clone(), &mut names);
    let check = |name: Ident| {
        let writer = Writer::new(program, root, name.span());
        let find =
            |namespace| program.items.path(root, &Route::single(&name), namespace).ok().map(|(def, _)| def);
        let check = match find(Namespace::Type).or(find(Namespace::Value)) {
            _ if name == "self" || name == "super" => return None,
            Some(Def::Primitive(_)) => quote!(let _: fn(::core::primitive::#name) -> #name = |same| same;),
            // Many programs import an alias of this, which is as good.
            Some(_) if name == "Result" => {
                quote!(fn __same<A, B>(same: ::core::result::Result<A, B>) -> #name<A, B> { same })
            }
            None if !MACROS.iter().chain(&PRELUDE).chain(&["derive"]).any(|known| name == known) => {
                return None;
            }
            Some(Def::Function(id)) if !program.items.is_library_function(id) => {
                return None;
            }
            // In an import, a name that both a glob and an outer scope have must mean the same in both.
            _ => {
                // An import takes every namespace, and looks past one item for a variable of the same name.
                let cover = find(Namespace::Value).is_none().then(|| quote!(fn #name() {}));
                quote!(#cover { use ::parlane::__private::around_closure::*; #cover use #name as _; })
            }
        };
        Some(writer.item(check))
    };
    names.into_iter().filter_map(check).chain(only_ours).collect()
}

/// Gathers the names that follow no `.` and no `::`.
fn first_names(tokens: TokenStream, names: &mut BTreeSet<Ident>) {
    let mut marks = String::new();
    for token in tokens {
        match token {
            TokenTree::Punct(mark) => {
                marks.push(mark.as_char());
                continue;
            }
            TokenTree::Group(group) => first_names(group.stream(), names),
            TokenTree::Ident(name) if marks != "." && !marks.ends_with("::") => _ = names.insert(name),
            _ => {}
        }
        marks.clear();
    }
}

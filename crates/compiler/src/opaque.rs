//! Gives each `impl Trait` parameter a named type, which means the same.

use std::collections::HashSet;

use quote::format_ident;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Item, Type, TypeParamBound, parse_quote};

use crate::types::is_call;

const PREFIX: &str = "__Impl";

/// Whether it may be one of the names that `name_types` gives.
pub fn is_name_of_opaque(name: &syn::Ident) -> bool {
    crate::resolve::text(name).starts_with(PREFIX)
}

/// Rewrites the functions without generics of their own. A call of another may list its arguments.
pub fn name_types(items: &mut [Item]) {
    let mut traits = Traits(HashSet::new());
    items.iter().for_each(|item| traits.visit_item(item));
    let mut signatures = Signatures { traits: traits.0 };
    items.iter_mut().for_each(|item| signatures.visit_item_mut(item));
}

/// The names that the module's own traits may have.
struct Traits(HashSet<syn::Ident>);

impl Visit<'_> for Traits {
    fn visit_item_trait(&mut self, declared: &syn::ItemTrait) {
        self.0.insert(declared.ident.clone());
        visit::visit_item_trait(self, declared);
    }

    fn visit_use_rename(&mut self, import: &syn::UseRename) {
        self.0.insert(import.rename.clone());
    }
}

struct Signatures {
    traits: HashSet<syn::Ident>,
}

impl VisitMut for Signatures {
    /// An impl must write its parameters as its trait does.
    fn visit_item_impl_mut(&mut self, item: &mut syn::ItemImpl) {
        let implemented = item.trait_.as_ref().and_then(|(path, _)| path.segments.last());
        if implemented.is_none_or(|last| self.traits.contains(&last.ident)) {
            visit_mut::visit_item_impl_mut(self, item);
        }
    }

    fn visit_signature_mut(&mut self, sig: &mut syn::Signature) {
        if sig.generics.params.len() == sig.generics.lifetimes().count() {
            sig.inputs.iter_mut().for_each(|input| Parameters(&mut sig.generics).visit_fn_arg_mut(input));
        }
    }
}

struct Parameters<'g>(&'g mut syn::Generics);

impl VisitMut for Parameters<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        // The checker takes `impl Fn(..)` as it is.
        let is_call =
            |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(bound) if is_call(&bound.path));
        match ty {
            Type::ImplTrait(opaque) if !opaque.bounds.iter().any(is_call) => {
                visit_mut::visit_type_impl_trait_mut(self, opaque);
                let (name, bounds) = (format_ident!("{PREFIX}{}", self.0.params.len()), &opaque.bounds);
                self.0.params.push(parse_quote!(#name: #bounds));
                *ty = parse_quote!(#name);
            }
            _ => visit_mut::visit_type_mut(self, ty),
        }
    }
}

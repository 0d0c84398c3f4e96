//! Questions about traits: which are in scope, which follow from others, and what the user's `Clone`s do.

use quote::ToTokens;
use syn::TypeParamBound;

use super::{Def, Impl, Import, Items, Namespace, Route, ScopeId, is_impl_of, text};

/// The items that a bound such as `Number` gives, and that kernels lack.
const ONLY_ON_THE_HOST: [&str; 7] =
    ["SCALAR", "TYPE", "fmt", "convert", "from_signed", "from_unsigned", "from_float"];

/// Rust's traits that the library lacks but that users often name, and all the items of those.
pub const COMMON: [&str; 8] = ["Any", "Debug", "Display", "Hash", "Into", "Product", "Sum", "Unpin"];
pub const COMMON_ITEMS: [&str; 7] = ["fmt", "hash", "hash_slice", "into", "product", "sum", "type_id"];

impl Items<'_> {
    /// Whether the trait is declared or imported around that place, or is in Rust's prelude. Only then does
    /// it give a type its methods.
    pub fn has_in_scope(&self, from: ScopeId, id: usize) -> bool {
        let (own, def) = (text(&self.traits[id].item.ident), Def::Trait(id));
        let imports = self.scopes.iter().flat_map(|scope| &scope.imports);
        let mut names = [own.as_str()].into_iter().chain(imports.filter_map(|import| import.name.as_deref()));
        // An inner scope's name does not hide an outer trait's methods.
        let is_seen_as = |name: &str| {
            (self.blocks_around(from).chain([self.module_of(from)]))
                .any(|scope| self.declared(scope, name, Namespace::Type) == Some(Some(def)))
        };
        self.library(&format!("prelude::{own}"), Namespace::Type) == Some(def) || names.any(is_seen_as)
    }

    /// Whether the user may have imported one of Rust's traits that the library lacks, such as `Borrow`, with
    /// an item of that name.
    pub fn may_import_unknown_trait_with(&self, item: &syn::Ident) -> bool {
        let lacks_it = |path: &Route<'_>| {
            path.starts_in_known_crate()
                && path.names.last().is_some_and(|last| COMMON.iter().any(|known| *last == known))
                && !COMMON_ITEMS.iter().any(|known| item == known)
        };
        let is_unknown = |scope, Import { name, path, .. }: &Import<'_>| {
            let finds = |namespace| self.path(scope, path, namespace).is_ok();
            name.is_some()
                && path.names.last().is_some_and(|last| text(last).starts_with(char::is_uppercase))
                && !(finds(Namespace::Type) || finds(Namespace::Value) || lacks_it(path))
        };
        self.scopes.iter().enumerate().filter(|(_, scope)| !scope.in_library).any(|(id, scope)| {
            self.has_open_glob(id) || scope.imports.iter().any(|import| is_unknown(id, import))
        })
    }

    /// The impls of traits whose functions have declared that scope. The innermost puts its trait in scope.
    pub fn impls_around(&self, from: ScopeId) -> impl Iterator<Item = &Impl<'_>> {
        self.outwards(from).filter_map(|scope| self.scopes[scope].within).map(|id| &self.impls[id])
    }

    /// Whether any import gives that name to an item that has another.
    pub fn is_renamed(&self, name: &syn::Ident) -> bool {
        let mut imports = self.scopes.iter().flat_map(|scope| &scope.imports);
        imports.any(|import| import.name == Some(text(name)) && import.path.names.last() != Some(&name))
    }

    /// Whether a trait with an item of that name may be in scope at `here`, and not at `there`.
    pub fn may_see_more_traits(&self, here: ScopeId, there: ScopeId, name: &syn::Ident) -> bool {
        let is_lost = |id: usize| {
            self.traits[id].declares(name) && self.has_in_scope(here, id) && !self.has_in_scope(there, id)
        };
        self.may_import_unknown_trait_with(name) || (0..self.traits.len()).any(is_lost)
    }

    /// Whether the body of that `clone` is `*self`.
    fn only_copies(&self, function: usize) -> bool {
        let stmts = &self.functions[function].block.stmts;
        matches!(&stmts[..], [only] if only.to_token_stream().to_string() == "* self")
    }

    /// Whether the user has written a `clone` that may do more than copy.
    pub fn has_clone_that_does_more(&self) -> bool {
        self.associated["clone"].iter().any(|&(owner, def)| {
            self.is_users_impl(owner) && matches!(def, Def::Function(id) if !self.only_copies(id))
        })
    }

    /// Whether the library has only methods of that name.
    pub fn is_method_in_library(&self, name: &syn::Ident) -> bool {
        let all = self.associated.get(&text(name)).into_iter().flatten();
        let mut own = all.filter(|&&(owner, _)| !self.is_users_impl(owner));
        own.all(|&(_, def)| matches!(def, Def::Function(id) if self.functions[id].sig.receiver().is_some()))
    }

    /// Whether it implements Rust's `Copy` or `Clone` for that very struct or enum.
    pub fn copies_or_clones(&self, declared: &Impl<'_>, adt: usize) -> bool {
        let syn::Type::Path(this) = &*declared.item.self_ty else { return false };
        let is_it = |path: &str| self.library(path, Namespace::Type) == declared.implements.map(Def::Trait);
        ["core::clone::Clone", "core::marker::Copy"].into_iter().any(is_it)
            && self
                .path(declared.scope, &Route::of(&this.path), Namespace::Type)
                .is_ok_and(|(def, _)| def == Def::Adt(adt))
    }

    /// Whether the macro makes that type of the user's `Copy`.
    pub fn is_made_copy(&self, id: usize) -> bool {
        let adt = &self.adts[id];
        let is_generic = !adt.generics.params.is_empty();
        // The macro goes by names alone. Such an impl may hold for only some arguments, or for something
        // else.
        let replaces_ours = |other: &Impl<'_>| {
            ["Clone", "Copy"].iter().any(|of| is_impl_of(other.item, of, adt.name))
                && (other.has_bounds() || is_generic || !self.copies_or_clones(other, id))
        };
        !adt.is_enum
            && !self.is_inside_block(adt.scope)
            && adt.generics.lifetimes().count() == 0
            && !self.impls.iter().any(replaces_ours)
    }

    /// Whether it is one of parlane's traits of numbers, which the library declares without their items.
    pub fn sorts_numbers(&self, id: usize) -> bool {
        let names = ["AtomicNumber", "Float", "Int", "Number", "Scalar"];
        !self.is_users_trait(id) && names.iter().any(|name| self.traits[id].item.ident == name)
    }

    /// Whether one of those, or a supertrait, may have an item of that name.
    pub fn numbers_may_have(&self, name: &syn::Ident) -> bool {
        let mut impls = self.associated.get(&text(name)).into_iter().flatten();
        impls.any(|&(owner, _)| !self.is_users_impl(owner))
            || (0..self.traits.len()).any(|id| !self.is_users_trait(id) && self.traits[id].declares(name))
            || ONLY_ON_THE_HOST.iter().any(|known| name == known)
    }

    /// The traits among those bounds that kernels know.
    pub fn traits_in<'b>(
        &self,
        scope: ScopeId,
        bounds: impl IntoIterator<Item = &'b TypeParamBound>,
    ) -> Vec<usize> {
        let known = |bound: &TypeParamBound| {
            let TypeParamBound::Trait(bound) = bound else { return None };
            match self.path(scope, &Route::of(&bound.path), Namespace::Type) {
                Ok((Def::Trait(id), _)) => Some(id),
                _ => None,
            }
        };
        bounds.into_iter().filter_map(known).collect()
    }
}

//! The bounds of the generic function that is being checked.
//!
//! Each instance is checked with its types filled in, and finds their own items. rustc checks the function once,
//! and on a type parameter finds the items of its bounds first. This refuses a name on which the two could differ.

use syn::{Error, Result, TypeParamBound};

use super::claim::Search;
use super::{Checker, Env, Ty};
use crate::resolve::{Def, Home, Namespace, Route};

/// Bounds on associated types can lead on for ever. Real ones end far sooner.
const MAX_BOUNDS: usize = 256;

/// The traits of Rust's prelude that the library lacks.
const PRELUDE: [&str; 14] = [
    "AsMut",
    "AsRef",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "Extend",
    "FromIterator",
    "Into",
    "IntoIterator",
    "Iterator",
    "ToOwned",
    "ToString",
    "TryFrom",
    "TryInto",
    "Unpin",
];

/// That a type, which the function knows only as a parameter, implements a trait.
#[derive(Clone, PartialEq)]
pub(super) struct Bound {
    on: Ty,
    supplier: Supplier,
}

#[derive(Clone, Copy, PartialEq)]
enum Supplier {
    /// A trait of the module or of the library.
    Known(usize),
    /// One of Rust's own that the library lacks. On Rust's types its items agree with theirs.
    Standard,
    /// One from outside the module, which may have any item.
    Foreign,
}

impl<'a> Checker<'a, '_> {
    /// Gathers the bounds that hold inside an item of the user's.
    pub(super) fn gather_bounds(&mut self, home: Home, generics: Option<&'a syn::Generics>) {
        let owner = home.owner.map(|owner| &self.program.items.impls[owner]);
        match (owner, self.env.self_ty.clone()) {
            (Some(owner), Some(this)) if home.in_trait => {
                let id = owner.implements.expect("the default is its trait's");
                self.add_bound(this, Supplier::Known(id));
                self.add_generics(&self.program.items.traits[id].item.generics);
            }
            (Some(owner), _) => self.add_generics(&owner.item.generics),
            (None, _) => {}
        }
        generics.into_iter().for_each(|generics| self.add_generics(generics));
    }

    fn add_generics(&mut self, generics: &'a syn::Generics) {
        for param in generics.type_params() {
            self.local_type(&param.ident).into_iter().for_each(|on| self.add_list(&on, &param.bounds));
        }
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            // No value in a kernel has a type that cannot be worked out.
            if let syn::WherePredicate::Type(predicate) = predicate
                && let Ok(on) = self.ty(&predicate.bounded_ty)
            {
                self.add_list(&on, &predicate.bounds);
            }
        }
    }

    fn add_list(&mut self, on: &Ty, list: impl IntoIterator<Item = &'a TypeParamBound>) {
        for bound in list {
            if let TypeParamBound::Trait(bound) = bound
                && bound.path.segments.iter().all(|part| self.callable_bound(part).is_none())
            {
                self.add_bound(on.clone(), self.supplier(&bound.path));
            }
        }
    }

    fn supplier(&self, path: &syn::Path) -> Supplier {
        let (items, route) = (&self.program.items, Route::of(path));
        match items.path(self.env.scope, &route, Namespace::Type) {
            Ok((Def::Trait(id), _)) => Supplier::Known(id),
            // A module can import only its own items, and those of the known crates.
            _ if route.starts_in_known_crate()
                || PRELUDE.iter().any(|name| route.names[0] == name)
                || items.is_imported(self.env.scope, route.names[0]) =>
            {
                Supplier::Standard
            }
            _ => Supplier::Foreign,
        }
    }

    /// Adds the bound, and those that follow from it.
    fn add_bound(&mut self, on: Ty, supplier: Supplier) {
        let bound = Bound { on: on.clone(), supplier };
        if self.bounds.contains(&bound) || self.bounds.len() == MAX_BOUNDS {
            return;
        }
        self.bounds.push(bound);
        let Supplier::Known(id) = supplier else { return };
        let declared = &self.program.items.traits[id];
        let inside = Env { self_ty: Some(on.clone()), ..Env::new(declared.scope) };
        let outer = std::mem::replace(&mut self.env, inside);
        self.add_list(&on, &declared.item.supertraits);
        self.add_generics(&declared.item.generics);
        for item in &declared.item.items {
            if let syn::TraitItem::Type(associated) = item
                && let Ok(ty) = self.associated_type(&on, &associated.ident, Some(id))
            {
                self.add_list(&ty, &associated.bounds);
            }
        }
        self.env = outer;
    }

    /// Refuses the item of that impl, for that type, if a bound may give the name another meaning.
    pub(super) fn refuse_bounds(&self, search: &Search<'_>, owner: usize, this: &Ty) -> Result<()> {
        let (items, this) = (&self.program.items, self.table.resolve(this));
        let (implements, is_users) = (items.impls[owner].implements, items.is_users_impl(owner));
        let is_choice =
            |bound: &Bound| bound.on == this && Some(bound.supplier) == implements.map(Supplier::Known);
        let competes = |bound: &Bound| match bound.supplier {
            Supplier::Known(id) => {
                (is_users || items.is_users_trait(id))
                    && items.traits[id].declares(search.name)
                    && !is_choice(bound)
            }
            Supplier::Standard => is_users && !self.bounds.iter().any(is_choice),
            Supplier::Foreign => !self.bounds.iter().any(is_choice),
        };
        let is_searched = |bound: &&Bound| search.types.iter().any(|ty| self.table.resolve(ty) == bound.on);
        match self.bounds.iter().filter(is_searched).find(|bound| competes(bound)) {
            None => Ok(()),
            Some(bound) => Err(Error::new(
                search.name.span(),
                format!(
                    "a bound on `{}` may give `{}` another meaning here; write the bound's trait and its impl in \
                     the module, and name the item in full: `<T as Trait>::{1}`",
                    self.show(&bound.on),
                    search.name,
                ),
            )),
        }
    }
}

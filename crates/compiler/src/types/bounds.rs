//! The bounds of the generic function that is being checked.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Error, Result, Token, TypeParamBound};

use super::parameters::{angled, angled_types, is_on_a_parameter, whole_bounds};
use super::{Checker, Env, Ty, params};
use crate::resolve::{COMMON, Def, Home, Namespace, Route};
use crate::tokens::{find_mark, mentions};

pub(super) const FROM: &str = "core::convert::From";

/// Bounds on associated types can lead on for ever. Real ones end far sooner.
const MAX_BOUNDS: usize = 256;

/// The traits of Rust's prelude that the library lacks.
pub const PRELUDE: [&str; 14] = [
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

/// Stands for a type that the function knows only by its bounds, and whose instance the checker cannot work out, such
/// as an iterator's item. Any type may be that one.
pub(super) const HIDDEN: Ty = Ty::Const(i128::MAX);

struct BoundLists<'a>(Vec<&'a Punctuated<TypeParamBound, Token![+]>>);

impl<'a> Visit<'a> for BoundLists<'a> {
    fn visit_constraint(&mut self, constraint: &'a syn::Constraint) {
        self.0.push(&constraint.bounds);
    }

    fn visit_type_impl_trait(&mut self, opaque: &'a syn::TypeImplTrait) {
        self.0.push(&opaque.bounds);
    }
}

/// That a type, which the function knows only as a parameter, implements a trait.
#[derive(Clone, PartialEq)]
pub(super) struct Bound {
    pub on: Ty,
    pub supplier: Supplier,
}

/// The traits that its own bounds give a type parameter.
pub(super) struct OwnBounds<'a> {
    /// `None` for `Self` in a trait.
    pub name: Option<&'a syn::Ident>,
    pub argument: Ty,
    pub traits: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Supplier {
    /// A trait of the module or of the library.
    Known(usize),
    /// One of Rust's own that the library lacks. On Rust's types its items agree with theirs.
    Standard,
    /// As `Standard`, for `Iterator` and its kin.
    Iterating,
    /// One of `COMMON`.
    Common,
    /// One from outside the module, which may have any item.
    Foreign,
}

impl<'a> Checker<'a, '_> {
    /// Gathers the bounds that hold inside an item of the user's.
    pub(super) fn gather_bounds(&mut self, home: Home, generics: Option<&'a syn::Generics>) {
        let owner = home.owner.map(|owner| &self.program.items.impls[owner]);
        let around = self.env.around(home.scope);
        let inside = std::mem::replace(&mut self.env, around);
        match (owner, self.env.self_ty.clone()) {
            (Some(owner), Some(this)) if home.in_trait => {
                let id = owner.implements.expect("the default is its trait's");
                let traits = self.program.items.with_supertraits(vec![id]);
                self.own_bounds.push(OwnBounds { name: None, argument: this.clone(), traits });
                self.add_bound(this, Supplier::Known(id));
                self.add_generics(&self.program.items.traits[id].item.generics);
            }
            (Some(owner), _) => self.add_generics(&owner.item.generics),
            (None, _) => {}
        }
        self.env = inside;
        generics.into_iter().for_each(|generics| self.add_generics(generics));
    }

    fn add_generics(&mut self, generics: &'a syn::Generics) {
        let items = &self.program.items;
        for param in generics.type_params() {
            let Some(on) = self.local_type(&param.ident) else { continue };
            self.add_list(&on, &param.bounds);
            self.has_hidden_types |= on == HIDDEN;
            let own = whole_bounds(generics).filter(|(name, _)| **name == param.ident);
            let own = items.traits_in(self.env.scope, own.map(|(_, bound)| bound));
            let traits = items.with_supertraits(own);
            self.own_bounds.push(OwnBounds { name: Some(&param.ident), argument: on, traits });
        }
        for clause in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let syn::WherePredicate::Type(predicate) = clause {
                let on = self.ty(&predicate.bounded_ty).unwrap_or(HIDDEN);
                let is_parameter = |name: &syn::Ident| {
                    name == "Self" && self.env.in_trait || self.param(name, Namespace::Type).is_some()
                };
                if !is_on_a_parameter(clause, &is_parameter) {
                    self.has_other_bound = true;
                    self.has_hidden_types |= find_mark(predicate.bounds.to_token_stream(), '=').is_some();
                }
                self.add_list(&on, &predicate.bounds);
            }
        }
    }

    fn add_list(&mut self, on: &Ty, list: impl IntoIterator<Item = &'a TypeParamBound>) {
        for bound in list {
            if let TypeParamBound::Trait(bound) = bound
                && bound.path.segments.iter().all(|part| self.callable_bound(part).is_none())
            {
                let supplier = self.supplier(&bound.path);
                self.add_bound(on.clone(), supplier);
                self.add_arguments(on, supplier, &bound.path);
                let own = if supplier == Supplier::Iterating { "Item" } else { "Output" };
                let is_own = |argument: &syn::GenericArgument| match argument {
                    syn::GenericArgument::AssocType(named) => named.ident == own,
                    _ => false,
                };
                let mut arguments = bound.path.segments.iter().filter_map(angled).flat_map(|list| &list.args);
                let names_its_type =
                    matches!(supplier, Supplier::Iterating | Supplier::Known(_)) && arguments.any(is_own);
                self.has_hidden_types |= !names_its_type && self.has_unlisted_type(supplier);
                self.add_hidden(|lists| lists.visit_path(&bound.path));
            }
        }
    }

    /// rustc passes over a clause that names no parameter, unless it has a lifetime. It then hides the
    /// associated types and the other impls of a type that looks known in full.
    pub(super) fn refuse_bounds_without_parameter(&self) -> Result<()> {
        let this = self.env.owner.map(|owner| &self.program.items.impls[owner].item.self_ty);
        let has_lifetime = |tokens: TokenStream| {
            ['&', '\''].into_iter().any(|mark| find_mark(tokens.clone(), mark).is_some())
        };
        let hides_nothing = |bound: &TypeParamBound| match bound {
            TypeParamBound::Trait(bound) => {
                self.is_library_trait(&bound.path) && !self.has_unlisted_type(self.supplier(&bound.path))
            }
            _ => true,
        };
        let clauses =
            self.env.generics.iter().flat_map(|all| &all.where_clause).flat_map(|all| &all.predicates);
        for clause in clauses {
            let syn::WherePredicate::Type(predicate) = clause else { continue };
            let this = this.filter(|_| mentions(clause, &|name| name == "Self"));
            let subject = &predicate.bounded_ty;
            let arguments =
                predicate.bounds.iter().filter_map(super::parameters::trait_name).flat_map(angled_types);
            if has_lifetime(quote!(#clause #this))
                && !mentions(&quote!(#subject #(#arguments)*), &|name| self.may_name_parameter(name))
                && !predicate.bounds.iter().all(hides_nothing)
            {
                return Err(Error::new_spanned(
                    clause,
                    "in kernels a bound with a lifetime names a generic parameter too; leave it out",
                ));
            }
        }
        Ok(())
    }

    /// Notes the types that a bound gives its trait.
    fn add_arguments(&mut self, on: &Ty, supplier: Supplier, path: &'a syn::Path) {
        let mut written = path.segments.last().into_iter().flat_map(angled_types);
        let argument = written.next().map_or(on.clone(), |written| self.ty(written).unwrap_or(HIDDEN));
        match supplier {
            Supplier::Known(id) => self.bound_arguments.push((id, on.clone(), argument)),
            _ if path.segments.last().is_some_and(|last| last.ident == "Into") => {
                let from = self.program.library_trait(FROM);
                self.bound_arguments.push((from, argument, on.clone()));
            }
            _ => {}
        }
    }

    /// Whether the trait may have an associated type that the checker does not know of, such as `Item` or `Output`.
    fn has_unlisted_type(&self, supplier: Supplier) -> bool {
        match supplier {
            Supplier::Known(id) => self.has_output(id),
            Supplier::Common => false,
            Supplier::Standard | Supplier::Iterating | Supplier::Foreign => true,
        }
    }

    /// Adds the bounds of each `impl Trait` and `Name: Trait` in some syntax.
    fn add_hidden(&mut self, visit: impl FnOnce(&mut BoundLists<'a>)) {
        let mut lists = BoundLists(Vec::new());
        visit(&mut lists);
        for list in lists.0 {
            self.has_hidden_types = true;
            self.add_list(&HIDDEN, list);
        }
    }

    pub(super) fn supplier(&self, path: &syn::Path) -> Supplier {
        let (items, route) = (&self.program.items, Route::of(path));
        match items.path(self.env.scope, &route, Namespace::Type) {
            Ok((Def::Trait(id), _)) => Supplier::Known(id),
            // A module can import only its own items, and those of the known crates.
            _ if route.starts_in_known_crate()
                || PRELUDE.iter().any(|name| route.names[0] == name)
                || items.is_imported(self.env.scope, route.names[0]) =>
            {
                let last = route.names[route.names.len() - 1];
                // With a type of the user's as its argument, the user may have implemented it for one of Rust's.
                let is_primitive = |name: &syn::Ident| {
                    let found = items.path(self.env.scope, &Route::single(name), Namespace::Type);
                    matches!(found, Ok((Def::Primitive(_), _))) && !self.may_name_parameter(name)
                };
                let is_own = |ty: &syn::Type| mentions(ty, &|name| !is_primitive(name));
                let may_be_users = path.segments.iter().flat_map(angled_types).any(is_own);
                if items.is_renamed(last) {
                    Supplier::Foreign
                } else if COMMON.iter().any(|name| last == name) {
                    Supplier::Common
                } else if crate::resolve::text(last).ends_with("Iterator")
                    && path.segments.iter().flat_map(angled_types).count() == 0
                {
                    Supplier::Iterating
                } else if may_be_users && last != "TryFrom" && last != "TryInto" {
                    Supplier::Foreign
                } else {
                    Supplier::Standard
                }
            }
            _ => Supplier::Foreign,
        }
    }

    /// Adds the bound, and those that follow from it.
    fn add_bound(&mut self, on: Ty, supplier: Supplier) {
        // Past the limit, any type may have any bound.
        let (on, supplier) =
            if self.bounds.len() < MAX_BOUNDS { (on, supplier) } else { (HIDDEN, Supplier::Foreign) };
        let bound = Bound { on: on.clone(), supplier };
        if self.bounds.contains(&bound) {
            return;
        }
        self.bounds.push(bound);
        self.has_hidden_types |= on == HIDDEN;
        let Supplier::Known(id) = supplier else { return };
        let declared = &self.program.items.traits[id];
        let inside = Env { self_ty: Some(on.clone()), ..Env::new(declared.scope) };
        let outer = std::mem::replace(&mut self.env, inside);
        self.add_generics(&declared.item.generics);
        // Their arguments are not known here, and their names hide other types.
        if self.program.items.is_users_trait(id) {
            self.env.params = params(&declared.item.generics).map(|(name, ty)| (name, HIDDEN, ty)).collect();
        }
        self.add_list(&on, &declared.item.supertraits);
        for item in &declared.item.items {
            match item {
                syn::TraitItem::Type(associated) => {
                    let known = (on != HIDDEN).then(|| self.associated_type(&on, &associated.ident, id).ok());
                    let ty = known.flatten().unwrap_or(HIDDEN);
                    self.has_hidden_types |= ty == HIDDEN;
                    self.projections.push(ty.clone());
                    self.add_list(&ty, &associated.bounds);
                }
                syn::TraitItem::Fn(method) => {
                    self.add_hidden(|lists| lists.visit_return_type(&method.sig.output))
                }
                _ => {}
            }
        }
        self.env = outer;
    }

    /// Whether the path names one of Rust's traits, or of parlane's, that the library has.
    pub(super) fn is_library_trait(&self, path: &syn::Path) -> bool {
        matches!(self.supplier(path), Supplier::Known(id) if !self.program.items.is_users_trait(id))
    }
}

//! The bounds of the generic function that is being checked.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Error, Result, Token, TypeParamBound};

use super::parameters::{angled, angled_types, is_on_a_parameter, whole_bounds};
use super::{Checker, Env, Ty};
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
                let mut arguments = bound.path.segments.iter().filter_map(angled).flat_map(|list| &list.args);
                let own = if supplier == Supplier::Iterating { "Item" } else { "Output" };
                let names_its_type = matches!(supplier, Supplier::Iterating | Supplier::Known(_))
                    && arguments.any(|argument| matches!(argument, syn::GenericArgument::AssocType(named) if named.ident == own));
                self.has_hidden_types |= !names_its_type && self.has_unlisted_type(supplier);
                self.add_hidden(|lists| lists.visit_path(&bound.path));
            }
        }
    }

    /// rustc passes over a clause that names no parameter, unless it has a lifetime. It then hides the associated types
    /// and the other impls of a type that looks known in full.
    pub(super) fn refuse_bounds_without_parameter(&self) -> Result<()> {
        let this = self.env.owner.map(|owner| &self.program.items.impls[owner].item.self_ty);
        let has_lifetime = |tokens: TokenStream| {
            ['&', '\''].into_iter().any(|mark| find_mark(tokens.clone(), mark).is_some())
        };
        let hides_nothing = |bound: &TypeParamBound| match bound {
            TypeParamBound::Trait(bound) => {
                matches!(self.supplier(&bound.path), Supplier::Known(id) if !self.program.items.is_users_trait(id) && !self.has_output(id))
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
        self.add_list(&on, &declared.item.supertraits);
        self.add_generics(&declared.item.generics);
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

    /// The arguments that the function knows only as parameters. A type that equals one may or may not be that one.
    pub(super) fn generic_arguments(&self) -> Vec<Ty> {
        let this = self.env.self_ty.iter().filter(|_| self.env.in_trait);
        self.env
            .params
            .iter()
            .map(|(_, ty, _)| ty)
            .chain(this)
            .chain(&self.projections)
            .map(|ty| self.table.resolve(ty))
            .collect()
    }

    /// Whether the function is the user's, and knows some type only by its bounds.
    pub(super) fn is_generic(&self) -> bool {
        let has_parameter = self.generic_arguments().iter().any(|ty| !matches!(ty, Ty::Const(_)));
        !self.in_library() && (self.has_hidden_types || has_parameter)
    }

    /// Whether that type may be one that the function knows only by its bounds.
    pub(super) fn may_be_generic(&self, ty: &Ty) -> bool {
        self.has_hidden_types || self.generic_arguments().contains(&self.table.resolve(ty))
    }

    /// The types that rustc may take for moved, though they are `Copy`. `None` stands for all.
    pub(super) fn arguments_without_copy(&self) -> Option<Vec<Ty>> {
        let copy = self.program.library_trait("core::marker::Copy");
        let lacks_it = |ty: &Ty| !matches!(ty, Ty::Const(_)) && !self.surely_has_bound(ty, copy);
        (!self.has_hidden_types).then(|| self.generic_arguments().into_iter().filter(lacks_it).collect())
    }

    /// Whether the type has the bound, whichever generic type it stands for. Where two of those have one argument,
    /// `has_bound` finds the bounds of either for both.
    pub(super) fn surely_has_bound(&self, on: &Ty, id: usize) -> bool {
        let is_shared = self.generic_arguments().iter().filter(|other| *other == on).count() > 1;
        let each_has_it = || {
            !self.projections.contains(on)
                && self.own_bounds.iter().all(|own| own.argument != *on || own.traits.contains(&id))
        };
        !self.has_hidden_types && self.has_bound(on, id) && (!is_shared || each_has_it())
    }

    /// In `T::from`: what the one bound `From` on that parameter converts.
    pub(super) fn source_in_bound(&self, to: &Ty) -> Option<Ty> {
        let (from, to) = (self.program.library_trait(FROM), self.table.resolve(to));
        let bounds = self.bound_arguments.iter().filter(|(id, this, _)| *id == from && *this == to);
        let mut sources = bounds.map(|(.., source)| source);
        let first = sources.next().filter(|&first| sources.all(|other| other == first))?;
        let is_parameter = |name: &syn::Ident| self.param(name, Namespace::Type).is_some();
        let Some(syn::Expr::Path(syn::ExprPath { qself: None, path, .. })) = self.source else { return None };
        let is_written_so = path.segments.len() == 2 && is_parameter(&path.segments[0].ident);
        (is_written_so && self.surely_has_bound(&to, from)).then(|| first.clone())
    }

    /// For `into` on a generic parameter: the type in its one bound `Into`, if no other bound could imply a second.
    pub(super) fn target_in_bound(&mut self, from: &Ty) -> Option<Ty> {
        let (name, items) = (self.parameter_of(from)?, &self.program.items);
        let all = self.env.generics.iter().flat_map(|generics| whole_bounds(generics));
        let paths = all.filter(|(on, _)| *on == name).filter_map(|(_, bound)| match bound {
            TypeParamBound::Trait(bound) => Some(&bound.path),
            _ => None,
        });
        // The bounds mean what they do outside the body.
        let env = Env { scope: self.env.home, ..self.env.clone() };
        let paths: Vec<_> = paths.collect();
        let target = |checker: &mut Self| {
            let is_other = |path: &&&syn::Path| !matches!(checker.supplier(path), Supplier::Known(id) if !items.is_users_trait(id));
            let [only] = paths.iter().filter(is_other).collect::<Vec<_>>()[..] else { return Ok(None) };
            let last = only
                .segments
                .last()
                .filter(|last| last.ident == "Into" && checker.supplier(only) == Supplier::Common);
            Ok(last.and_then(|last| checker.ty(angled_types(last).next()?).ok()))
        };
        self.within(env, target).ok().flatten()
    }

    /// Whether the type may have a bound on a trait that the library lacks, such as `Deref`.
    pub(super) fn may_have_unknown_bound(&self, on: &Ty) -> bool {
        let on = self.table.resolve(on);
        self.bounds.iter().any(|bound| {
            matches!(bound.supplier, Supplier::Standard | Supplier::Foreign)
                && [&on, &HIDDEN].contains(&&bound.on)
        })
    }

    /// Whether any type may have a bound of that trait, perhaps through one that kernels do not know.
    pub(super) fn may_have_bound_of(&self, id: usize) -> bool {
        self.bounds.iter().any(|bound| [Supplier::Known(id), Supplier::Foreign].contains(&bound.supplier))
    }

    pub(super) fn has_bound(&self, on: &Ty, id: usize) -> bool {
        self.bounds.contains(&Bound { on: self.table.resolve(on), supplier: Supplier::Known(id) })
    }

    /// Whether a type that is written with this name may be, or hold, a generic parameter.
    pub(super) fn may_name_parameter(&self, name: &syn::Ident) -> bool {
        let is_generic =
            |owner: usize| super::params(&self.program.items.impls[owner].item.generics).count() > 0;
        self.env.params.iter().any(|(param, ..)| name == *param)
            || name == "Self" && (self.env.in_trait || self.env.owner.is_some_and(is_generic))
    }

    /// Whether the expression is a path that names no generic parameter.
    pub(super) fn is_written_in_full(&self) -> bool {
        matches!(self.source, Some(syn::Expr::Path(path)) if !mentions(path, &|name| self.may_name_parameter(name)))
    }
}

//! What a generic function may assume of its types.
//!
//! rustc prefers a bound to any impl, so a bound that the checker misses could give any name or operator
//! another meaning. A function is therefore refused unless each of its bounds can be read, or says little.

use proc_macro2::Span;
use syn::{Error, GenericArgument, Ident, Result, TypeParamBound};

use super::bounds::{Bound, Supplier};
use super::parameters::{
    angled, clauses, has_constraint, has_types, is_relaxed, lone_name, names_associated_type, paths, relaxes,
    supertraits,
};
use super::{Checker, Env, Head, Ty};
use crate::resolve::COMMON_ITEMS;

const UNREADABLE: &str = "kernels cannot read this bound; its trait is Rust's, parlane's or the module's, and its types \
                          are those of kernels";

const NOT_GENERIC: &str = "in kernels a bound of this trait is on a generic type, or has one as its argument";

#[derive(Clone, Default, PartialEq)]
pub(super) struct Assumptions {
    /// The generic types so far.
    pub generics: Vec<Ty>,
    /// The function's bounds, with those of their supertraits.
    pub bounds: Vec<Bound>,
    /// The associated types that those give, as `Output = T` does.
    pub bindings: Vec<(Bound, Ident, Ty)>,
    /// Each type with a bound such as `Fn(T)`, and the type of such a closure.
    pub callables: Vec<(Ty, Ty)>,
    /// Whether a harmless bound has a type that kernels lack. Any generic type may then have the items of
    /// Rust's traits.
    pub has_unread: bool,
}

impl Assumptions {
    pub fn on<'s>(&'s self, ty: &'s Ty) -> impl Iterator<Item = &'s Bound> {
        self.bounds.iter().filter(move |bound| bound.types[0] == *ty)
    }

    /// Whether a bound is on another type than a generic one, as in `f32: Mul<T>`.
    pub fn bounds_other_types(&self) -> bool {
        self.bounds.iter().any(|bound| !bound.types[0].is_generic())
    }

    pub fn extend(&mut self, other: Self) {
        for bound in other.bounds {
            if !self.bounds.contains(&bound) {
                self.bounds.push(bound);
            }
        }
        self.bindings.extend(other.bindings);
        self.callables.extend(other.callables);
        self.has_unread |= other.has_unread;
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn assume_generics(&mut self, into: &mut Assumptions, generics: &'a syn::Generics) {
        for param in generics.type_params() {
            let Some(on) = self.local_type(&param.ident) else { continue };
            self.assume_list(into, &on, &param.bounds);
            if !is_relaxed(generics, &param.ident) {
                self.assume_sized(into, &on);
            }
        }
        clauses(generics).for_each(|clause| self.assume_clause(into, clause));
    }

    fn assume_clause(&mut self, into: &mut Assumptions, clause: &'a syn::PredicateType) {
        match self.ty(&clause.bounded_ty) {
            Ok(on) => self.assume_list(into, &on, &clause.bounds),
            Err(_) => self.assume_of_unknown(into, &clause.bounds),
        }
    }

    /// For the bounds on a type that kernels lack, which rustc may find to be one that they have.
    fn assume_of_unknown(
        &mut self,
        into: &mut Assumptions,
        list: impl IntoIterator<Item = &'a TypeParamBound>,
    ) {
        for path in paths(list) {
            match self.hides_no_type(self.supplier(path)) && !names_associated_type(path) {
                true => into.has_unread = true,
                false => self.refuse_bound(Error::new_spanned(path, UNREADABLE)),
            }
        }
    }

    /// The error waits, since a later reading of the bounds may succeed.
    fn refuse_bound(&mut self, error: Error) {
        self.unread.get_or_insert(error);
    }

    /// The bounds that a trait puts on its associated type.
    pub(super) fn declared_bounds(&mut self, on: &Ty, declared: &'a syn::TraitItemType) -> Assumptions {
        let mut read = Assumptions::default();
        self.assume_list(&mut read, on, &declared.bounds);
        if !declared.bounds.iter().any(relaxes) {
            self.assume_sized(&mut read, on);
        }
        // rustc drops a bound on a further type once that is known to be another.
        let mut subjects =
            read.bounds.iter().map(|bound| &bound.types[0]).chain(read.callables.iter().map(|(ty, _)| ty));
        if subjects.any(|subject| subject != on) || paths(&declared.bounds).any(has_constraint) {
            let message = "in kernels these bounds are on this type alone; put the others on the function";
            self.unread = Some(Error::new_spanned(declared, message));
        }
        read
    }

    pub(super) fn assume_sized(&mut self, into: &mut Assumptions, on: &Ty) {
        let of = self.standard("Sized");
        let bound = Bound { of, types: vec![on.clone()] };
        if on.is_generic() && !into.bounds.contains(&bound) {
            into.bounds.push(bound);
        }
    }

    fn assume_list(
        &mut self,
        into: &mut Assumptions,
        on: &Ty,
        list: impl IntoIterator<Item = &'a TypeParamBound>,
    ) {
        for path in paths(list) {
            let Err(error) = self.assume_path(into, on, path) else { continue };
            // The argument of `From` or `Into` decides only a conversion's, which rustc is asked to confirm.
            let of = self.supplier(path);
            match of == Supplier::Into || of == self.standard("From") {
                true => into.has_unread = true,
                false => self.refuse_bound(error),
            }
        }
    }

    fn assume_path(&mut self, into: &mut Assumptions, on: &Ty, path: &'a syn::Path) -> Result<()> {
        let last = &path.segments[path.segments.len() - 1];
        if let Some(signature) = self.callable_bound(last) {
            let (on, signature) = (self.table.resolve(on), signature.ok().map(|ty| self.table.resolve(&ty)));
            // On another type it could give a call another result than that type's own.
            if !on.is_generic() && (on.head() != Some(Head::Fn) || signature.as_ref() != Some(&on)) {
                return Err(Error::new_spanned(path, NOT_GENERIC));
            }
            into.callables.extend(signature.map(|signature| (on, signature)));
            return Ok(());
        }
        let bound = self.bound(on, path)?;
        if bound.of == Supplier::Foreign {
            return Err(Error::new_spanned(path, UNREADABLE));
        }
        if !bound.types.iter().any(|ty| self.table.resolve(ty).holds_generic()) {
            // rustc passes over such a bound unless it has a lifetime, which may lie in a supertrait.
            let is_inert = self.is_inert(bound.of)? && !names_associated_type(path);
            return if is_inert { Ok(()) } else { Err(Error::new_spanned(path, NOT_GENERIC)) };
        }
        self.assume_bound(into, bound.clone())?;
        let knows_types = matches!(bound.of, Supplier::Known(_)) || bound.of.iterates();
        let unknown = |name: &Ident| Error::new(name.span(), "kernels do not know this type");
        for argument in angled(last).into_iter().flat_map(|list| &list.args) {
            match argument {
                GenericArgument::AssocType(syn::AssocType { ident, ty, .. }) if knows_types => {
                    let owner = self.with_type(bound.clone(), ident)?.ok_or_else(|| unknown(ident))?;
                    let ty = self.ty(ty)?;
                    into.bindings.push((owner, ident.clone(), self.table.resolve(&ty)));
                }
                GenericArgument::Constraint(syn::Constraint { ident, bounds, .. }) => {
                    match self.with_type(bound.clone(), ident)? {
                        Some(owner) => {
                            let ty = self.project(owner, ident)?;
                            self.assume_list(into, &ty, bounds);
                        }
                        None => self.assume_of_unknown(into, bounds),
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// As `is_harmless`, where the checker cannot follow the bound. The trait is then one that is known to
    /// have no associated type.
    fn hides_no_type(&self, of: Supplier) -> bool {
        matches!(of, Supplier::Known(_) | Supplier::Common | Supplier::Into) && self.is_harmless(of)
    }

    /// Whether a bound of that trait can hide no impl and no associated type.
    fn is_inert(&mut self, of: Supplier) -> Result<bool> {
        let items = &self.program.items;
        let declared = match of {
            Supplier::Known(id) if items.is_users_trait(id) => &items.traits[id],
            _ => return Ok(self.hides_no_type(of) || of == self.standard("From")),
        };
        let is_plain = !has_types(declared.item);
        self.within(Env::new(declared.scope), |checker| {
            paths(supertraits(declared.item))
                .try_fold(is_plain, |all, path| Ok(all && checker.is_inert(checker.supplier(path))?))
        })
    }

    /// Adds the bound, and those that follow from it.
    pub(super) fn assume_bound(&mut self, into: &mut Assumptions, Bound { of, types }: Bound) -> Result<()> {
        let bound = Bound { of, types: types.iter().map(|ty| self.table.resolve(ty)).collect() };
        if into.bounds.contains(&bound) {
            return Ok(());
        }
        into.bounds.push(bound.clone());
        let Supplier::Known(id) = of else { return Ok(()) };
        let (this, declared) = (&bound.types[0], self.program.items.traits[id].item);
        let inside = self.env_of_trait(id, this, &bound.types[1..]);
        self.within(inside, |checker| {
            checker.assume_list(into, this, supertraits(declared));
            // rustc assumes a clause on an associated type in some cases only, and none on a type like these.
            let is_plain = |ty: &'a syn::Type| {
                lone_name(ty)
                    .is_some_and(|name| checker.local_type(name).is_some() || checker.is_primitive(name))
                    || matches!(ty, syn::Type::Reference(_))
            };
            if let Some(clause) = clauses(&declared.generics).find(|clause| !is_plain(&clause.bounded_ty)) {
                let message = "kernels cannot read this clause of a trait; bound an associated type where it \
                               is declared, as in `type Item: Copy`";
                checker.refuse_bound(Error::new_spanned(clause, message));
            }
            Ok(())
        })
    }

    /// Indexing and iteration reach one of Rust's own types in many ways that look at no bound. So a bound on
    /// such a type must give the elements that it has anyway.
    pub(super) fn refuse_hidden_items(&mut self) -> Result<()> {
        for bound in self.assumed.bounds.clone() {
            let this = &bound.types[0];
            let name = match bound.of {
                _ if self.peeled(this).is_generic() || self.is_users_type(this) => continue,
                of if of.iterates() => "Item",
                of if of == self.standard("Index") => "Output",
                _ => continue,
            };
            let name = Ident::new(name, Span::call_site());
            let own = self.as_instance(|checker| checker.type_of_impl(&bound, &name)).ok().flatten();
            let is_stated = |own: Ty| {
                self.assumed.bindings.contains(&(bound.clone(), name.clone(), self.table.resolve(&own)))
            };
            if !own.is_some_and(is_stated) {
                let message = format!(
                    "in kernels a bound on `{}` says which `{name}` that type has, as in `Range<T>: \
                     Iterator<Item = T>`",
                    self.show(this)
                );
                let clause = self.env.generics.iter().find_map(|generics| generics.where_clause.as_ref());
                return Err(Error::new_spanned(clause, message));
            }
        }
        Ok(())
    }

    /// The assumed bounds that may be that one, whose types need not be known.
    pub(super) fn assumed_like(&mut self, wanted: &Bound) -> Vec<Bound> {
        let mut found: Vec<_> =
            self.assumed.bounds.iter().filter(|bound| bound.of == wanted.of).cloned().collect();
        found.retain(|bound| self.probe(|checker| checker.unify_bounds(bound, wanted)));
        found
    }

    /// Whether the type has a bound of that trait, with any arguments.
    pub(super) fn has_bound(&self, on: &Ty, of: Supplier) -> bool {
        self.assumed.on(&self.table.resolve(on)).any(|bound| bound.of == of)
    }

    /// Whether the type is generic, and may stand for one without a size.
    pub(super) fn may_be_unsized(&self, ty: &Ty) -> bool {
        self.table.shallow(ty).is_generic() && !self.has_bound(ty, self.standard("Sized"))
    }

    /// Refuses a name that a bound on one of those types may have, of which the checker does not know the
    /// items. Where it has found an item of the library's, that stands for those of Rust's and parlane's
    /// traits.
    pub(super) fn refuse_unknown_items(&self, types: &[Ty], name: &Ident, is_users: bool) -> Result<()> {
        let items = &self.program.items;
        let may_have_it = |bound: &Bound| match bound.of {
            Supplier::Known(id) => is_users && items.sorts_numbers(id) && items.numbers_may_have(name),
            Supplier::Common | Supplier::Into => is_users && COMMON_ITEMS.iter().any(|known| name == known),
            Supplier::Overloaded => true,
            _ => is_users,
        };
        let has_rival = |ty: &&Ty| {
            ty.is_generic() && (self.assumed.has_unread && is_users || self.assumed.on(ty).any(may_have_it))
        };
        let types: Vec<_> = types.iter().map(|ty| self.table.resolve(ty)).collect();
        let Some(ty) = types.iter().find(has_rival) else { return Ok(()) };
        let message = format!(
            "a bound on `{}` may give `{name}` another meaning here; name the item in full, as in \
             `<T as Trait>::{name}`",
            self.show(ty),
        );
        Err(Error::new(name.span(), message))
    }
}

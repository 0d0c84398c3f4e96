//! What a generic function may assume of its types.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, GenericArgument, Ident, Result, TypeParamBound};

use super::bounds::{Bound, Supplier};
use super::parameters::{angled, angled_types, clauses, has_lifetime, is_relaxed, paths, relaxes};
use super::parameters::{is_projection_of_self, supertraits, trait_name};
use super::{Checker, Ty};
use crate::resolve::COMMON_ITEMS;
use crate::tokens::mentions;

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
    /// Whether a bound has a trait or a type that kernels cannot see, and so may say anything of any type.
    pub is_incomplete: bool,
}

impl Assumptions {
    pub fn on<'s>(&'s self, ty: &'s Ty) -> impl Iterator<Item = &'s Bound> {
        self.bounds.iter().filter(move |bound| bound.types[0] == *ty)
    }

    pub fn extend(&mut self, other: Self) {
        for bound in other.bounds {
            if !self.bounds.contains(&bound) {
                self.bounds.push(bound);
            }
        }
        self.bindings.extend(other.bindings);
        self.callables.extend(other.callables);
        self.is_incomplete |= other.is_incomplete;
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
            Err(_) => into.is_incomplete |= !paths(&clause.bounds).all(|path| self.is_plain(path)),
        }
    }

    /// Whether the bound is harmless, and says nothing of an associated type.
    fn is_plain(&self, path: &syn::Path) -> bool {
        let mut arguments = path.segments.iter().filter_map(angled).flat_map(|list| &list.args);
        self.is_harmless(self.supplier(path))
            && !arguments.any(|argument| matches!(argument, GenericArgument::Constraint(_)))
    }

    /// Assumes the bounds that a trait puts on its associated type.
    pub(super) fn assume_declared(
        &mut self,
        into: &mut Assumptions,
        on: &Ty,
        declared: &'a syn::TraitItemType,
    ) {
        self.assume_list(into, on, &declared.bounds);
        if !declared.bounds.iter().any(relaxes) {
            self.assume_sized(into, on);
        }
    }

    pub(super) fn assume_sized(&mut self, into: &mut Assumptions, on: &Ty) {
        let of = Supplier::Known(self.program.standard_trait("Sized"));
        self.assume_bound(into, Bound { of, types: vec![on.clone()] });
    }

    fn assume_list(
        &mut self,
        into: &mut Assumptions,
        on: &Ty,
        list: impl IntoIterator<Item = &'a TypeParamBound>,
    ) {
        for path in paths(list) {
            if self.assume_path(into, on, path).is_err() {
                let of = self.supplier(path);
                // The argument of `From` or `Into` decides only a conversion's, which rustc is asked to
                // confirm.
                let converts = of == Supplier::Known(self.program.standard_trait("From"));
                into.is_incomplete |= !converts && (of.iterates() || !self.is_harmless(of));
            }
        }
    }

    fn assume_path(&mut self, into: &mut Assumptions, on: &Ty, path: &'a syn::Path) -> Result<()> {
        let last = &path.segments[path.segments.len() - 1];
        if let Some(signature) = self.callable_bound(last) {
            into.callables
                .extend(signature.ok().map(|signature| (on.clone(), self.table.resolve(&signature))));
            return Ok(());
        }
        let bound = self.bound(on, path)?;
        self.assume_bound(into, bound.clone());
        let has_types = matches!(bound.of, Supplier::Known(_)) || bound.of.iterates();
        let unknown = |name: &Ident| Error::new(name.span(), "kernels do not know this type");
        for argument in angled(last).into_iter().flat_map(|list| &list.args) {
            match argument {
                GenericArgument::AssocType(syn::AssocType { ident, ty, .. }) if has_types => {
                    let owner = self.with_type(bound.clone(), ident)?.ok_or_else(|| unknown(ident))?;
                    let ty = self.ty(ty)?;
                    // With a generic type in it the bound is no longer one that rustc passes over.
                    if self.table.resolve(&ty).holds_generic() && !into.bounds.contains(&owner) {
                        into.bounds.push(owner.clone());
                    }
                    into.bindings.push((owner, ident.clone(), self.table.resolve(&ty)));
                }
                GenericArgument::Constraint(syn::Constraint { ident, bounds, .. }) => {
                    match self.with_type(bound.clone(), ident)? {
                        Some(owner) => {
                            let ty = self.project(owner, ident)?;
                            self.assume_list(into, &ty, bounds);
                        }
                        None if paths(bounds).all(|path| self.is_plain(path)) => {}
                        None => into.is_incomplete = true,
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Adds the bound, and those that follow from it.
    pub(super) fn assume_bound(&mut self, into: &mut Assumptions, Bound { of, types }: Bound) {
        let bound = Bound { of, types: types.iter().map(|ty| self.table.resolve(ty)).collect() };
        into.is_incomplete |= of == Supplier::Foreign;
        // rustc prefers the impls to a bound without parameters.
        let is_global = !bound.types.iter().any(Ty::holds_generic);
        if is_global || into.bounds.contains(&bound) {
            return;
        }
        into.bounds.push(bound.clone());
        let Supplier::Known(id) = of else { return };
        let (this, declared) = (&bound.types[0], self.program.items.traits[id].item);
        let inside = self.env_of_trait(id, this, &bound.types[1..]);
        let inherited = self.within(inside, |checker| {
            checker.assume_list(into, this, supertraits(declared));
            // rustc takes a clause on an associated type for one of that type's bounds, and assumes no other.
            for clause in
                clauses(&declared.generics).filter(|clause| is_projection_of_self(&clause.bounded_ty))
            {
                checker.assume_clause(into, clause);
            }
            Ok(())
        });
        into.is_incomplete |= inherited.is_err();
    }

    /// The assumed bounds that may be that one, whose types need not be known.
    pub(super) fn assumed_like(&mut self, wanted: &Bound) -> Vec<Bound> {
        let mut found: Vec<_> =
            self.assumed.bounds.iter().filter(|bound| bound.of == wanted.of).cloned().collect();
        found.retain(|bound| {
            let mark = self.table.mark();
            let fits = self.unify_bounds(bound, wanted);
            self.table.undo(mark);
            fits
        });
        found
    }

    /// Whether the type has a bound of that trait, with any arguments.
    pub(super) fn has_bound(&self, on: &Ty, of: Supplier) -> bool {
        self.assumed.on(&self.table.resolve(on)).any(|bound| bound.of == of)
    }

    /// Whether the type is generic, and may stand for one without a size.
    pub(super) fn may_be_unsized(&self, ty: &Ty) -> bool {
        self.table.shallow(ty).is_generic()
            && !self.has_bound(ty, Supplier::Known(self.program.standard_trait("Sized")))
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
            ty.is_generic() && (self.assumed.is_incomplete || self.assumed.on(ty).any(may_have_it))
        };
        let types: Vec<_> = types.iter().map(|ty| self.table.resolve(ty)).collect();
        let Some(ty) = types.iter().find(has_rival) else { return Ok(()) };
        let message = format!(
            "a bound on `{}` may give `{name}` another meaning here; write the bound's trait and its impl in \
             the module, and name the item in full: `<T as Trait>::{name}`",
            self.show(ty),
        );
        Err(Error::new(name.span(), message))
    }

    /// rustc passes over a clause that names no parameter, unless it has a lifetime. It then hides the
    /// associated types and the other impls of a type that looks known in full.
    pub(super) fn refuse_bounds_without_parameter(&self) -> Result<()> {
        let this = self.env.owner.map(|owner| &self.program.items.impls[owner].item.self_ty);
        let hides_nothing = |path: &syn::Path| {
            let of = self.supplier(path);
            matches!(of, Supplier::Known(_)) && self.is_harmless(of)
        };
        for clause in self.env.generics.iter().flat_map(|generics| clauses(generics)) {
            let this = this.filter(|_| mentions(clause, &|name| name == "Self"));
            let subject = &clause.bounded_ty;
            let arguments = clause.bounds.iter().filter_map(trait_name).flat_map(angled_types);
            let types: TokenStream = quote!(#subject #(#arguments)*);
            if has_lifetime(quote!(#clause #this))
                && !mentions(types, &|name| self.may_name_parameter(name))
                && !paths(&clause.bounds).all(hides_nothing)
            {
                let message =
                    "in kernels a bound with a lifetime names a generic parameter too; leave it out";
                return Err(Error::new_spanned(clause, message));
            }
        }
        Ok(())
    }
}

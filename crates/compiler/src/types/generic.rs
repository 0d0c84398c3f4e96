//! The types that a generic function knows only by their bounds.
//!
//! rustc checks a generic function once. To it a parameter is a type of its own, which has the items of its
//! bounds and equals no other, whatever it stands for. The checker takes it so too, and thereby finds the
//! names that rustc does. It checks each instance apart all the same, so every such type carries the one that
//! it stands for. `Table::erased` gives that, for choosing the code that runs.

use std::mem;

use syn::{Ident, Result};

use super::assumption::Assumptions;
use super::bounds::{Bound, Supplier};
use super::{Checker, Head, Ty, params};

/// A bound can name an associated type that a later one gives, so they are read until nothing changes.
const MAX_READINGS: usize = 8;

/// What a `Head::Generic` is in the user's code.
#[derive(Clone, PartialEq)]
pub enum Generic {
    /// A type or const parameter, or `Self` in a trait.
    Parameter(Ident),
    /// An associated type of that trait. The type's further arguments are `Self` and the trait's own.
    Projection(Supplier, Ident),
}

impl Checker<'_, '_> {
    /// Makes the arguments of the user's item generic, and reads its bounds.
    pub(super) fn enter_generic(&mut self) -> Result<()> {
        let parameters = self.make_generic();
        if parameters.is_empty() && self.env.generics.iter().all(|generics| generics.where_clause.is_none()) {
            return Ok(());
        }
        self.assume_bounds(&parameters)?;
        self.unread.take().map_or(Ok(()), Err)?;
        self.refuse_hidden_items()
    }

    /// Gives the parameters as generic types.
    fn make_generic(&mut self) -> Vec<Ty> {
        let mut parameters = Vec::new();
        for (name, arg, _) in &mut self.env.params {
            *arg = self.program.generic(Generic::Parameter((*name).clone()), [arg.clone()]);
            parameters.push(arg.clone());
        }
        if let Some(this) = self.env.self_ty.as_mut().filter(|_| self.env.in_trait.is_some()) {
            let name = Ident::from(<syn::Token![Self]>::default());
            *this = self.program.generic(Generic::Parameter(name), [this.clone()]);
            parameters.push(this.clone());
        }
        parameters
    }

    fn assume_bounds(&mut self, parameters: &[Ty]) -> Result<()> {
        self.assumed.generics = parameters.to_vec();
        let mut earlier = None;
        for _ in 0..MAX_READINGS {
            self.read_self()?;
            let projections = self.projections;
            let read = self.read_bounds(parameters.to_vec())?;
            if earlier.as_ref() == Some(&read) {
                return Ok(());
            }
            self.assumed = read.clone();
            if !self.name_closures()? && self.projections == projections {
                return Ok(());
            }
            earlier = Some(read);
        }
        Err(syn::Error::new_spanned(self.env.generics[0], "these bounds are defined in terms of each other"))
    }

    /// Reads the impl's type again, with the parameters as they now are.
    fn read_self(&mut self) -> Result<()> {
        if let (Some(owner), None) = (self.env.owner, self.env.in_trait) {
            let owner = &self.program.items.impls[owner];
            let header = self.env.around(owner.scope);
            self.env.self_ty = Some(self.within(header, |checker| checker.ty(&owner.item.self_ty))?);
        }
        Ok(())
    }

    /// Gives each parameter that stands for a closure the type of one, unless its bounds say more than that
    /// type can. Says whether it found one.
    fn name_closures(&mut self) -> Result<bool> {
        let mut has_found = false;
        for (parameter, signature) in self.assumed.callables.clone() {
            let is_plain = |bound: &Bound| {
                bound.types[0] == parameter && self.is_harmless(bound.of)
                    || !bound.types.iter().any(|ty| ty.contains(&|part| *part == parameter))
            };
            if let Some(i) = self.env.params.iter().position(|(_, arg, _)| *arg == parameter)
                && self.table.erased(&parameter).head() == Some(Head::Fn)
                && self.assumed.bounds.iter().all(is_plain)
            {
                self.require_instance(&signature, &parameter)?;
                (self.env.params[i].1, has_found) = (signature, true);
            }
        }
        Ok(has_found)
    }

    fn read_bounds(&mut self, generics: Vec<Ty>) -> Result<Assumptions> {
        let mut read = Assumptions { generics, ..Assumptions::default() };
        self.unread = None;
        if self.env.in_trait.is_some()
            && let Some(own) = self.own_bound()?
        {
            self.assume_bound(&mut read, own)?;
        }
        for (env, generics) in self.env.each_generics() {
            let outer = mem::replace(&mut self.env, env);
            self.assume_generics(&mut read, generics);
            self.env = outer;
        }
        Ok(read)
    }

    /// Requires a type of the generic function to stand for that one. Lowering counts on it, so it is not
    /// left to rustc.
    pub(super) fn require_instance(&mut self, ty: &Ty, instance: &Ty) -> Result<()> {
        self.unify(&self.table.erased(ty), &self.table.erased(instance))
    }

    /// Reads a type of the item's header. Its users read that with the types of the instance, and bounds checks
    /// count on both having one result.
    pub fn in_both_ways(&mut self, read: impl Fn(&mut Self) -> Result<Ty>) -> Result<Ty> {
        let ty = read(self)?;
        if !self.assumed.generics.is_empty() {
            let mut env = self.env.clone();
            for arg in env.params.iter_mut().map(|(_, arg, _)| arg).chain(&mut env.self_ty) {
                *arg = self.table.erased(arg);
            }
            let instance = self.as_instance(|checker| checker.within(env, read))?;
            self.require_instance(&ty, &instance)?;
        }
        Ok(ty)
    }

    /// Runs `check` without the function's bounds, to choose the code for types that have been erased.
    pub(super) fn as_instance<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let assumed = mem::take(&mut self.assumed);
        let result = check(self);
        self.assumed = assumed;
        result
    }

    /// Whether the function has a bound, even one that the checker has no use for.
    pub(super) fn has_any_bound(&self) -> bool {
        !self.assumed.bounds.is_empty()
            || self.env.generics.iter().any(|generics| generics.where_clause.is_some())
    }

    /// Whether it is a generic parameter, on which rustc prefers the items of bounds to those of other
    /// traits.
    pub(super) fn is_parameter(&self, ty: &Ty) -> bool {
        matches!(self.program.as_generic(&self.table.shallow(ty)), Some(Generic::Parameter(_)))
    }

    /// Whether a type that is written with this name may be, or hold, a generic parameter.
    pub(super) fn may_name_parameter(&self, name: &Ident) -> bool {
        let is_generic = |owner: usize| params(&self.program.items.impls[owner].item.generics).count() > 0;
        self.env.params.iter().any(|(param, ..)| name == *param)
            || name == "Self" && (self.env.in_trait.is_some() || self.env.owner.is_some_and(is_generic))
    }

    /// What the generic types without the bound `Copy` stand for. rustc takes those for moved.
    pub(super) fn instances_without_copy(&self) -> Vec<Ty> {
        let copy = self.standard("Copy");
        let lacks_it = |ty: &&Ty| self.assumed.on(ty).all(|bound| bound.of != copy);
        let instances = self.assumed.generics.iter().filter(lacks_it).map(|ty| self.table.erased(ty));
        instances.filter(|ty| !matches!(ty, Ty::Const(_))).collect()
    }
}

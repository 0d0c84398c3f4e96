//! Refuses a choice of impl that could depend on what a stand-in stands for.
//!
//! The checker has one type for all closures with a signature, a few for all iterators, and one for the errors of all
//! conversions. To rustc two of those may differ, and an impl that the checker cannot read may name one.

use syn::{Error, Result};

use super::bounds::Supplier;
use super::parameters::{trait_arguments, whole_bounds};
use super::{Checker, Env, Ty};
use crate::resolve::{Home, Impl};

const ARE_ALIKE: &str = "kernels cannot tell whether the closures, iterators or errors here have one type; write a \
                         function";

impl<'a> Checker<'a, '_> {
    /// For an impl of the user's, which fits with those arguments.
    pub(super) fn refuse_stand_ins(&mut self, owner: usize, args: &[Ty]) -> Result<()> {
        let (items, header) = (&self.program.items, self.header(owner)?);
        if let Some((written, _)) = header.iter().find(|(_, ty)| self.holds_stand_in(ty)) {
            let message = "kernels cannot tell a function pointer from a closure, nor the error of one \
                           conversion from another's; make this impl generic, or write a function";
            return Err(Error::new_spanned(written, message));
        }
        if !args.iter().any(|arg| self.holds_stand_in(arg)) {
            return Ok(());
        }
        let mut types: Vec<_> = header.into_iter().map(|(_, ty)| ty).collect();
        // The argument of an operator's trait is `Self`, unless another is written.
        let has_argument = |id: usize| !items.traits[id].item.generics.params.is_empty();
        if types.len() == 1 && items.impls[owner].implements.is_some_and(has_argument) {
            types.extend_from_within(..);
        }
        let variables: Vec<_> = types.iter().flat_map(|ty| self.open_parts(ty)).collect();
        if variables.iter().enumerate().any(|(i, variable)| variables[..i].contains(variable)) {
            return Err(self.error(ARE_ALIKE));
        }
        if args.iter().any(|arg| self.program.hides_a_name(&self.table.resolve(arg)))
            && self.leaves_room(owner)?
        {
            return Err(self.error(
                "rustc cannot be asked whether this iterator or error meets the impl's bounds; write a function",
            ));
        }
        Ok(())
    }

    /// At the end of inference, for the operands of each operator, comparison and conversion. The user can have written an
    /// impl between two types that look the same here, if one is theirs.
    pub(super) fn refuse_alike(&self) -> Result<()> {
        let holds_users = |ty: &Ty| self.table.resolve(ty).contains(&|part| self.is_users_type(part));
        let may_differ = |operands: &[Ty]| {
            operands.len() == 2
                && operands.iter().all(|ty| self.holds_stand_in(ty))
                && operands.iter().any(holds_users)
        };
        match self.selections.iter().find(|(_, operands)| may_differ(operands) && !self.in_library()) {
            Some((source, _)) => Err(Error::new_spanned(source, ARE_ALIKE)),
            None => Ok(()),
        }
    }

    fn holds_stand_in(&self, ty: &Ty) -> bool {
        self.table.resolve(ty).contains(&|part| self.program.is_stand_in(part))
    }

    /// Whether another impl of the trait can stand beside this one, for types that fail its bounds. Rust allows that only
    /// where the bound's trait is of the same crate.
    fn leaves_room(&mut self, owner: usize) -> Result<bool> {
        let items = &self.program.items;
        let Impl { scope, item, implements } = items.impls[owner];
        let is_local = |checker: &Self, bound: &syn::TypeParamBound| match bound {
            syn::TypeParamBound::Trait(bound) => match checker.supplier(&bound.path) {
                Supplier::Known(id) => items.is_users_trait(id),
                supplier => {
                    supplier == Supplier::Foreign
                        && !bound
                            .path
                            .segments
                            .iter()
                            .any(|part| matches!(part.arguments, syn::PathArguments::Parenthesized(_)))
                }
            },
            _ => false,
        };
        let clauses = item.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        let of_clauses = clauses.flat_map(|clause| match clause {
            syn::WherePredicate::Type(predicate) => Vec::from_iter(&predicate.bounds),
            _ => Vec::new(),
        });
        let mut bounds = whole_bounds(&item.generics).map(|(_, bound)| bound).chain(of_clauses);
        self.within(Env::new(scope), |checker| {
            Ok(implements.is_some() && bounds.any(|bound| is_local(checker, bound)))
        })
    }

    /// An impl's type and then its trait's arguments, with variables for its parameters. It leaves out those that kernels
    /// lack.
    fn header(&mut self, owner: usize) -> Result<Vec<(&'a syn::Type, Ty)>> {
        let &Impl { scope, item, .. } = &self.program.items.impls[owner];
        let args = self.arguments(&item.generics, None)?;
        let Ok(env) = self.env_of(Home::in_impl(scope, owner), None, &args) else { return Ok(Vec::new()) };
        let known = |written| {
            let ty = self.within(env.clone(), |checker| checker.ty(written)).ok()?;
            Some((written, self.table.resolve(&ty)))
        };
        Ok([&*item.self_ty].into_iter().chain(trait_arguments(item)).filter_map(known).collect())
    }
}

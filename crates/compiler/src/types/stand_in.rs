//! Refuses a choice of impl that could depend on what a stand-in stands for.
//!
//! The checker has one type for all closures with a signature, a few for all iterators, and one for the
//! errors of all conversions. To rustc two of those may differ, and an impl that the checker cannot read may
//! name one.

use syn::spanned::Spanned;
use syn::{Error, Result};

use super::bounds::Supplier;
use super::claim::Fact;
use super::parameters::{angled_types, bound_only_parameters, is_call, trait_arguments, whole_bounds};
use super::{Checker, Env, Head, Ty, UNKNOWN_TYPE};
use crate::resolve::{Home, Impl};

const ARE_ALIKE: &str = "kernels cannot tell whether the closures, iterators or errors here have one type; write a \
                         function";

pub(super) const MAY_BE_DYN: &str =
    "Rust may take a reference to this closure or iterator for one to a trait object; pass it by value";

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
        if !items.impls[owner].has_bounds() {
            return Ok(());
        }
        let is_standard = self.has_standard_bounds(owner)?;
        let erased: Vec<_> = args.iter().map(|arg| self.table.erased(arg)).collect();
        let may_fail = |arg: &&Ty| !(is_standard && self.program.is_stand_in(arg));
        if erased.iter().filter(may_fail).any(|arg| arg.contains(&|part| part.head() == Some(Head::Fn))) {
            self.claim(items.impls[owner].item.generics.span(), Fact::NoPointers);
        }
        if erased.iter().filter(may_fail).any(|arg| self.program.hides_a_name(arg)) {
            let message =
                "rustc cannot be asked whether an iterator or an error meets these bounds; write a function";
            return Err(Error::new_spanned(&items.impls[owner].item.generics, message));
        }
        Ok(())
    }

    /// At the end of inference, for the operands of each operator, comparison and conversion. The user can
    /// have written an impl between two types that look the same here, if one is theirs.
    pub(super) fn refuse_alike(&self) -> Result<()> {
        let holds_users = |ty: &Ty| self.table.erased(ty).contains(&|part| self.is_users_type(part));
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

    /// For a type in which several values meet. Rust makes pointers of functions there.
    pub(super) fn note_meeting(&mut self, ty: &Ty) {
        if !self.in_library() {
            self.meetings.push(ty.clone());
        }
    }

    /// Notes that an open type is about to get that of another, where Rust need not take the two for equal. A
    /// stand-in has no name, by which rustc could confirm it.
    pub(super) fn note_guess(&mut self, ty: &Ty) {
        let open = self.open_parts(ty).into_iter().filter(|_| !self.in_library());
        self.guessed.extend(open.map(|part| (self.source, part)).collect::<Vec<_>>());
    }

    /// At the end of inference: `refuse_stand_ins`, for the types that were open, and what else waits for
    /// those.
    pub(super) fn refuse_late_stand_ins(&mut self) -> Result<()> {
        if let Some((source, _)) = self.guessed.iter().find(|(_, ty)| self.holds_stand_in(ty)) {
            return Err(Error::new_spanned(source, UNKNOWN_TYPE));
        }
        if let Some((source, _)) =
            self.relaxed.iter().find(|(_, ty)| self.program.is_stand_in(&self.table.erased(ty)))
        {
            return Err(Error::new_spanned(source, MAY_BE_DYN));
        }
        if self.meetings.iter().any(|ty| self.table.shallow(ty).head() == Some(Head::Fn)) {
            self.program.has_pointer.set(true);
        }
        for (source, owner, args) in std::mem::take(&mut self.open_impls) {
            self.source = source;
            self.refuse_stand_ins(owner, &args)?;
        }
        Ok(())
    }

    pub(super) fn holds_stand_in(&self, ty: &Ty) -> bool {
        self.table.erased(ty).contains(&|part| self.program.is_stand_in(part))
    }

    /// Whether the impl asks only Rust's traits of its parameters, with no types as their arguments. Rust
    /// lets no other impl stand beside it for one of its own types that fails those.
    fn has_standard_bounds(&mut self, owner: usize) -> Result<bool> {
        let items = &self.program.items;
        let (scope, generics) = (items.impls[owner].scope, &items.impls[owner].item.generics);
        let is_standard = |checker: &Self, bound: &syn::TypeParamBound| {
            let syn::TypeParamBound::Trait(syn::TraitBound { path, .. }) = bound else { return true };
            path.segments.iter().flat_map(angled_types).count() == 0
                && match checker.supplier(path) {
                    Supplier::Known(id) => !items.is_users_trait(id),
                    supplier => supplier != Supplier::Foreign || is_call(path),
                }
        };
        self.within(Env::new(scope), |checker| {
            Ok(bound_only_parameters(generics)
                && whole_bounds(generics).all(|(_, bound)| is_standard(checker, bound)))
        })
    }

    /// An impl's type and then its trait's arguments, with variables for its parameters. It leaves out those
    /// that kernels lack.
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

//! Chooses the code of an operator, a comparison or a conversion.

use proc_macro2::Span;
use syn::{Ident, Result};

use super::bounds::{Bound, Supplier};
use super::claim::{Fact, Unlisted};
use super::parameters::follows_a_bound;
use super::question::NOT_INFERRED;
use super::select::Found;
use super::tree::Callee;
use super::{Checker, Head, Sort, Ty};
use crate::resolve::{Def, Impl};

/// A call of the one method of a library trait.
#[derive(Clone)]
pub(super) struct Operation {
    /// The trait's.
    pub name: String,
    /// `Self`, and the trait's argument.
    pub operands: Vec<Ty>,
    pub output: Ty,
    pub callee: Callee,
    pub builtin: Builtin,
}

/// What an operator does with the types that need no `impl`.
#[derive(Clone, Copy, PartialEq)]
pub enum Builtin {
    /// The operands have one type, and so has the result.
    Arithmetic,
    /// The result has the type of the left operand.
    Shift,
    Comparison,
    /// There are none.
    Never,
}

impl Operation {
    /// `bitand_assign` for `BitAndAssign`.
    fn method(&self) -> String {
        self.name.replace("Assign", "_assign").replace("Mut", "_mut").to_lowercase()
    }

    fn assigns(&self) -> bool {
        self.name.ends_with("Assign")
    }

    /// The type that the method must have.
    fn signature(&self) -> Ty {
        let this = self.operands[0].clone();
        let receiver = match self.name.as_str() {
            "From" => None,
            "Index" => Some(this.reference(false)),
            name if name == "IndexMut" || self.assigns() => Some(this.reference(true)),
            _ => Some(this),
        };
        let others = self.operands[1..].iter().chain([&self.output]).cloned();
        Ty::new(Head::Fn, receiver.into_iter().chain(others))
    }
}

impl Checker<'_, '_> {
    /// Says whether the types allow a choice by now.
    pub(super) fn choose_operation(&mut self, operation: &Operation) -> Result<bool> {
        let Operation { name, operands, output, builtin, .. } = operation;
        let (left, right) = (self.peeled(&operands[0]), self.peeled(&operands[operands.len() - 1]));
        let [is_left_open, is_right_open] = [&left, &right].map(|ty| self.table.sort(ty) == Some(Sort::Any));
        self.note_right_operand(operation);
        if *builtin == Builtin::Comparison {
            let is_known = !(is_left_open || is_right_open) || self.in_library();
            return if is_known { self.comparable(operation).map(|()| true) } else { Ok(false) };
        }
        if *builtin != Builtin::Never && self.table.is_scalar(&left) && self.table.is_scalar(&right) {
            if *builtin == Builtin::Arithmetic {
                self.unify(&left, &right)?;
            }
            return self.unify(output, &left).map(|()| true);
        }
        if is_left_open || is_right_open && self.table.is_scalar(&left) && name != "From" {
            return Ok(false);
        }
        let wanted = self.bound_of(operation);
        if name == "From" {
            return self.choose_conversion(operation, &wanted);
        }
        // rustc prefers a bound to any impl, and coerces the right operand to suit it.
        if self.assumed_like(&Bound { types: vec![operands[0].clone()], ..wanted.clone() }).is_empty() {
            return self.choose_impl(operation, &wanted);
        }
        match &self.assumed_like(&wanted)[..] {
            [] if self.table.sort(&left).is_some() => self.choose_impl(operation, &wanted),
            [] => Err(self.no_impl(operation)),
            [only] => {
                self.unify_bounds(only, &wanted);
                if !operation.assigns() {
                    let given = self.project(only.clone(), &Ident::new("Output", Span::call_site()))?;
                    self.unify(output, &given)?;
                }
                self.choose_for_instance(operation)
            }
            _ => Ok(false),
        }
    }

    /// rustc may learn the type of the right operand from the bounds of an impl, and meet those with the
    /// function's own in preference to the impl that the checker has taken.
    fn note_right_operand(&mut self, operation: &Operation) {
        let (items, of) = (&self.program.items, Some(self.program.standard_trait(&operation.name)));
        let may_tell = |other: &Impl<'_>| other.implements == of && follows_a_bound(&other.item.generics);
        if let [_, right] = &operation.operands[..]
            && operation.name != "From"
            && self.has_any_bound()
            && !self.in_library()
            && items.impls.iter().any(may_tell)
        {
            let message = "a bound may have Rust coerce the right operand of this; call the trait's method";
            self.coercible.push((self.source, right.clone(), message));
        }
    }

    fn bound_of(&self, operation: &Operation) -> Bound {
        Bound { of: self.standard(&operation.name), types: operation.operands.clone() }
    }

    /// `From::from` has the same types whichever impl it is, so any bound may stand behind it.
    fn choose_conversion(&mut self, operation: &Operation, wanted: &Bound) -> Result<bool> {
        if self.table.sort(&self.peeled(&wanted.types[1])) == Some(Sort::Any) {
            return Ok(false);
        }
        if !wanted.types.iter().any(|ty| self.table.resolve(ty).holds_generic()) {
            return self.choose_impl(operation, wanted);
        }
        let (items, fits) =
            (&self.program.items, |checker: &mut Self, owner, _| checker.implements(owner, wanted));
        match &self.assumed_like(wanted)[..] {
            [only] => _ = self.unify_bounds(only, wanted),
            [] if self.candidates("from", &fits)?.iter().any(|&(owner, _)| items.is_users_impl(owner)) => {
                return self.choose_impl(operation, wanted);
            }
            _ => {}
        }
        if wanted.types.iter().all(|ty| self.table.is_known(ty)) {
            self.choose_for_instance(operation)
        } else {
            Ok(false)
        }
    }

    /// Chooses the code for the types that the operands stand for, all of which are known.
    fn choose_for_instance(&mut self, operation: &Operation) -> Result<bool> {
        let operands = operation.operands.iter().map(|ty| self.table.erased(ty)).collect();
        let instance =
            Operation { operands, output: self.table.erased(&operation.output), ..operation.clone() };
        let is_chosen = self.as_instance(|checker| checker.choose_operation(&instance))?;
        is_chosen.then_some(true).ok_or_else(|| self.error(NOT_INFERRED))
    }

    fn choose_impl(&mut self, operation: &Operation, wanted: &Bound) -> Result<bool> {
        if operation.name != "From" && operation.operands.len() == 2 {
            self.refuse_unit_operand(&operation.operands[0])?;
        }
        let fits = |checker: &mut Self, owner, _| checker.implements(owner, wanted);
        let only = match self.candidates(&operation.method(), &fits)?[..] {
            [] => return Err(self.no_impl(operation)),
            [only] => only,
            _ => return Ok(false),
        };
        let found = self.commit(only, &fits)?;
        self.claim_not_passed_over(operation, &found)?;
        let Found { def: Def::Function(id), args, .. } = found else {
            return Err(self.error("expected a method"));
        };
        self.selections.push((self.source, operation.operands.clone()));
        let (instance, ty) = self.instantiate(id, args, None)?;
        self.callees[operation.callee] = Some(instance);
        // The impl was chosen by its header. That its method fits too is not left to rustc.
        self.unify(&operation.output, &ty.args()[ty.args().len() - 1])?;
        self.unify(&operation.signature(), &ty).map(|()| true)
    }

    /// rustc passes over an impl whose bounds it does not find met. It may then coerce the right operand to
    /// suit another, or index what lies behind a `Deref`.
    fn claim_not_passed_over(&mut self, operation: &Operation, found: &Found) -> Result<()> {
        let (items, operands) = (&self.program.items, &operation.operands);
        let owner = items.owner(found.def);
        if self.in_library() || !items.is_users_impl(owner) || operands.len() == 1 {
            return Ok(());
        }
        if !found.args.iter().any(|arg| self.is_open(arg) || self.holds_stand_in(arg)) {
            return self.claim_general(&Ident::new(&operation.method(), self.span()), found, &operands[0]);
        }
        // rustc cannot be asked about a stand-in, so there must be no other way.
        if items.impls[owner].has_bounds() || found.args.iter().any(|arg| self.may_lack_size(arg)) {
            let message = "Rust may pass over this impl, and coerce the right operand; call a function";
            self.coercible.push((self.source, operands[1].clone(), message));
            if operation.name.starts_with("Index") {
                self.claim(self.span(), Fact::Lacks { ty: operands[0].clone(), of: Unlisted::Deref });
            }
        }
        Ok(())
    }

    /// A fragment of a `macro_rules!` can be a whole statement, and the macro is not told whether it is one.
    /// What follows it would then start another.
    pub(super) fn refuse_unit_operand(&self, left: &Ty) -> Result<()> {
        match self.table.shallow(left) == Ty::unit() {
            true => Err(self.error("in kernels `()` cannot stand before an operator; call a function")),
            false => Ok(()),
        }
    }

    fn no_impl(&self, Operation { name, operands, .. }: &Operation) -> syn::Error {
        let types: Vec<_> = operands.iter().map(|ty| format!("`{}`", self.show(ty))).collect();
        let is_generic = operands.iter().any(|ty| self.peeled(ty).is_generic());
        let advice = if is_generic { "write that bound on the function" } else { "write one in the module" };
        self.error(format!(
            "there is no `impl {name}` for {} that kernels can see; {advice}",
            types.join(" and ")
        ))
    }

    /// Both sides stand for one type, though references to it may be shared or not.
    pub(super) fn comparable(&mut self, comparison: &Operation) -> Result<()> {
        let mut wanted = self.bound_of(comparison);
        // Rust compares two references by their targets.
        while let [Some(left), Some(right)] =
            [0, 1].map(|side| self.table.shallow(&wanted.types[side]).pointee().cloned())
            && !self.has_bound(&wanted.types[0], wanted.of)
        {
            wanted.types = vec![left, right];
        }
        if self.has_bound(&wanted.types[0], wanted.of) {
            let Some(assumed) = self.assumed_like(&wanted).into_iter().next() else {
                return Err(self.no_impl(comparison));
            };
            self.unify_bounds(&assumed, &wanted);
            wanted = self.erased_bound(&wanted);
        }
        let (left, right) = (self.peeled(&wanted.types[0]), self.peeled(&wanted.types[1]));
        if [&left, &right].iter().any(|ty| self.peeled(&self.table.erased(ty)).head() == Some(Head::Slice)) {
            return Err(self.error("kernels cannot compare slices; compare their elements in a loop"));
        }
        [&left, &right].into_iter().for_each(|side| self.note_guess(side));
        self.unify(&left, &right)?;
        // Without this impl rustc could coerce a reference to suit another.
        if let Supplier::Known(of) = wanted.of
            && self.is_users_type(&left)
            && self.table.resolve(&left).holds_generic()
            && !self.holds_stand_in(&left)
            && !self.in_library()
        {
            self.claim(self.span(), Fact::Implements { of, types: vec![left.clone(); 2] });
        }
        self.selections.push((self.source, vec![left, right]));
        Ok(())
    }
}

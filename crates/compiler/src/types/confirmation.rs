//! Has rustc confirm the types that the checker infers.
//!
//! rustc learns types in more ways than the checker does: from every bound, from impls that only it sees,
//! from an assertion's message. No list of those ways could be trusted to be whole. But a type is either
//! given by the types of its parts, or comes from a variable, and a variable can get another type from rustc
//! in two cases only:
//!
//! - It outlasts the expression that has made it, as that of `None` or of `x.into()` does. Then the type of
//!   that expression is confirmed.
//! - A reference settles it, which rustc would have coerced if it knew more. Then the type that the reference
//!   ends up with is confirmed.
//!
//! Literals have checks of their own. `reference::in_place` writes all in forms that tell rustc nothing.

use syn::{Error, Ident, Result};

use super::expectation::Expect;
use super::parameters::follows_a_bound;
use super::stand_in::MAY_BE_DYN;
use super::tree::{Expr, Kind};
use super::{Checker, Head, Ty};
use crate::resolve::{ScopeId, has_bounds};

const ADD_A_TYPE: &str = "a type here is not known; add an annotation, or write the generic arguments out";

/// What is confirmed of an expression.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Form {
    /// The type of a local that is in scope at it.
    Local(Ident),
    /// The types that the function takes and gives.
    Signature,
    /// The type that it has where nothing is expected of it.
    Own,
    /// The type that it has once it has been coerced to what is expected.
    Coerced,
}

/// A check for the user's code.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Confirmation {
    pub form: Form,
    pub ty: Ty,
    pub scope: ScopeId,
}

/// A check that the end of inference may show to be needless.
pub(super) struct Doubt<'a> {
    source: &'a syn::Expr,
    check: Confirmation,
    /// Whether a variable has outlasted the expression. If not, only a reference in the type needs the check.
    is_late: bool,
    /// For `Form::Own`, the types of the expression's parts. What is expected of it may coerce those.
    parts: Vec<Ty>,
}

impl<'a> Checker<'a, '_> {
    fn doubt(&mut self, source: Option<&'a syn::Expr>, form: Form, ty: &Ty, is_late: bool, parts: Vec<Ty>) {
        if let Some(source) = source.filter(|_| !self.in_library()) {
            let check = Confirmation { form, ty: ty.clone(), scope: self.env.scope };
            self.doubts.push(Doubt { source, check, is_late, parts });
        }
    }

    /// For a path to a function, once any arguments have been checked.
    pub(super) fn confirm_signature(&mut self, function: &Expr<'a>) {
        if function.ty.contains(&|part| matches!(part, Ty::Var(_))) {
            self.doubt(
                function.source,
                Form::Signature,
                &function.ty,
                self.is_open(&function.ty),
                Vec::new(),
            );
        }
    }

    /// Confirms the type of the expression that is being checked.
    pub(super) fn confirm_result(&mut self, value: &Expr<'a>) {
        let parts = match &value.kind {
            Kind::Call(_, args) => {
                let is_method = matches!(self.source, Some(syn::Expr::MethodCall(_)));
                args.iter().skip(usize::from(is_method)).map(|arg| arg.ty.clone()).collect()
            }
            Kind::Build { fields, base, .. } => fields
                .iter()
                .map(|(_, field)| field)
                .chain(base.as_deref())
                .map(|part| part.ty.clone())
                .collect(),
            _ => Vec::new(),
        };
        self.doubt(self.source, Form::Own, &value.ty, true, parts);
    }

    pub(super) fn confirm_if_open(&mut self, value: &Expr<'a>) {
        if self.is_open(&value.ty) {
            self.confirm_result(value);
        }
    }

    /// For a struct, a variant or an array. It is never coerced, so a known type that is expected of it is
    /// its own.
    pub(super) fn confirm_built(&mut self, value: &Expr<'a>, expect: &Expect) {
        let is_expected = matches!(expect, Expect::Type(expected) if !self.is_open(expected));
        if !is_expected && (self.may_follow_from_bounds(&value.ty) || self.is_open(&value.ty)) {
            self.confirm_result(value);
        }
    }

    /// Whether the type was written with a hole that rustc may fill from the bounds of a struct or an enum. A
    /// parameter's own bounds tell nothing while all of it is unknown.
    pub(super) fn may_follow_from_bounds(&self, written: &Ty) -> bool {
        let has_hole = |ty: &Ty| ty.contains(&|part| matches!(part, Ty::Var(_)));
        written.contains(&|part| {
            let Some(Head::Adt(adt)) = part.head() else { return false };
            let generics = self.program.items.adts[adt].generics;
            let may_follow =
                |arg: &Ty| has_hole(arg) && (!matches!(arg, Ty::Var(_)) || follows_a_bound(generics));
            has_bounds(generics) && part.args().iter().any(may_follow)
        })
    }

    /// For an expression that has been coerced to a type with variables. `is_guessed` if the checker may have
    /// settled one in a way that is neither an equality nor a coercion.
    pub(super) fn confirm_coerced(&mut self, expr: &'a syn::Expr, ty: &Ty, is_guessed: bool) {
        self.doubt(Some(expr), Form::Coerced, ty, is_guessed || self.is_open(ty), Vec::new());
    }

    /// For the parameters of a closure, from that one in `visible` on.
    pub(super) fn confirm_parameters(&mut self, body: &'a syn::Expr, first: usize) {
        for i in first..self.visible.len() {
            if self.is_open(&self.locals[self.visible[i].local].ty) {
                self.confirm_local(body, self.visible[i].local);
            }
        }
    }

    /// Confirms the type of a local beside an expression at which it is in scope.
    pub(super) fn confirm_local(&mut self, beside: &'a syn::Expr, local: usize) {
        let name =
            self.visible.iter().find(|known| known.local == local).expect("it is in scope").name.clone();
        self.doubt(Some(beside), Form::Local(name), &self.locals[local].ty.clone(), true, Vec::new());
    }

    /// Whether the expression has parts, and a check that hides from them what is expected of it.
    pub(super) fn has_check_around_parts(&self, value: &Expr<'a>) -> bool {
        let is_its =
            |doubt: &Doubt<'_>| value.source.is_some_and(|source| std::ptr::eq(source, doubt.source));
        self.doubts.last().is_some_and(|doubt| is_its(doubt) && !doubt.parts.is_empty())
    }

    /// Takes back the checks of expressions that turn out to need none, such as those that are patterns.
    pub(super) fn drop_doubts(&mut self, needs_none: impl Fn(&syn::Expr) -> bool) {
        self.doubts.retain(|doubt| !needs_none(doubt.source));
    }

    /// Notes generic arguments that must be known in the end. rustc may learn any type for one that is not.
    pub(super) fn need<'t>(&mut self, args: impl IntoIterator<Item = &'t Ty>) {
        if !self.in_library() {
            self.needed.extend(args.into_iter().map(|arg| (self.source, arg.clone())));
        }
    }

    /// At the end of inference.
    pub(super) fn refuse_unknown_types(&self) -> Result<()> {
        let doubted = self.doubts.iter().map(|doubt| (Some(doubt.source), &doubt.check.ty));
        let mut all = self.needed.iter().map(|(source, ty)| (*source, ty)).chain(doubted);
        all.find(|(_, ty)| self.is_open(ty))
            .map_or(Ok(()), |(source, _)| Err(Error::new_spanned(source, ADD_A_TYPE)))
    }

    /// At the end of inference: the checks that are needed.
    pub(super) fn confirmations(&self) -> Result<Vec<(&'a syn::Expr, Confirmation)>> {
        let mut checks = Vec::new();
        for Doubt { source, check, is_late, parts } in &self.doubts {
            let (mut form, ty) = (check.form.clone(), self.table.resolve(&check.ty));
            let is_signature = form == Form::Signature;
            let types = if is_signature { ty.args() } else { std::slice::from_ref(&ty) };
            // What a closure or an iterator holds is confirmed where that is made.
            let is_stand_in = !is_signature && self.program.is_stand_in(&ty);
            if is_stand_in || !(*is_late || types.iter().any(|ty| self.holds_reference(ty))) {
                continue;
            }
            // A `_` stands for a trait object too. Behind a reference that is declared, only `?Sized` allows
            // one.
            let lends_stand_in =
                |part: &Ty| part.pointee().is_some_and(|target| self.program.is_stand_in(target));
            let is_inferred = |part: &Ty| {
                matches!(part, Ty::Var(_)) && self.parts_in_sight(part).iter().any(lends_stand_in)
            };
            if check.ty.contains(&is_inferred) {
                return Err(Error::new_spanned(source, MAY_BE_DYN));
            }
            // What is expected of a function pointer reaches the value of a closure too.
            let is_pointer = |part: &Ty| self.program.has_pointer.get() && part.head() == Some(Head::Fn);
            let may_be_coerced =
                |part: &Ty| self.holds_reference(part) || self.table.resolve(part).contains(&is_pointer);
            if form == Form::Own && parts.iter().any(may_be_coerced) {
                if ty.pointee().is_some() {
                    let message =
                        "Rust may coerce an argument of this, or its result; write its generic arguments out";
                    return Err(Error::new_spanned(source, message));
                }
                form = Form::Coerced;
            }
            checks.push((*source, Confirmation { form, ty: ty.without_instances(), scope: check.scope }));
        }
        Ok(checks)
    }

    /// The type, and those inside it that a check shows.
    fn parts_in_sight(&self, ty: &Ty) -> Vec<Ty> {
        let ty = self.table.resolve(ty);
        let inner = ty.args().iter().filter(|_| !ty.is_generic() && !self.program.is_stand_in(&ty));
        inner.flat_map(|part| self.parts_in_sight(part)).chain([ty.clone()]).collect()
    }

    /// Whether the type has a part that rustc can coerce.
    pub(super) fn holds_reference(&self, ty: &Ty) -> bool {
        self.parts_in_sight(ty).iter().any(|part| part.pointee().is_some() || self.lends(part))
    }

    /// Whether it is a generic type of the user's that may have a reference to one of its arguments in a
    /// field.
    fn lends(&self, ty: &Ty) -> bool {
        let instance = self.table.erased(ty);
        let parts = || self.program.parts(&instance);
        self.is_users_type(ty)
            && !ty.args().is_empty()
            && (!self.table.is_known(ty)
                || parts().map_or(true, |parts| parts.iter().any(|part| self.holds_reference(part))))
    }
}

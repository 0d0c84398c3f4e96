//! Passes on the type that is expected of an expression, and refuses code in which that could go otherwise in rustc.
//!
//! An expectation is no fact: it only decides where a value is coerced. Where the checker misses one of
//! rustc's, a variable takes the type of a value that rustc has coerced, and the checker has to coerce the
//! result instead. That is refused, since an impl or a closure may have seen the variable. Where it expects a
//! type and rustc does not, rustc finds a mismatch, unless the call gives a reference that it can coerce
//! instead. That is refused too.

use syn::{Error, Result};

use super::coercion::is_coercible;
use super::tree::{Expr, Kind};
use super::{Checker, Head, Sort, Ty};

/// What the place around an expression says of its type. It is a hint; the caller checks the result.
#[derive(Clone)]
pub enum Expect {
    Nothing,
    Type(Ty),
    /// It will be cast to this type, which a literal of the same family then takes directly.
    CastTo(Ty),
    /// It will be called.
    Call,
}

/// The variable in which the type of an expression ended, so that an expectation could have settled it.
pub struct Steerable<'a> {
    variable: Ty,
    is_behind_reference: bool,
    source: Option<&'a syn::Expr>,
}

impl<'a> Checker<'a, '_> {
    /// The expected type, or a variable if there is none.
    pub(super) fn expected(&mut self, expect: &Expect) -> Ty {
        match expect {
            Expect::Type(ty) => self.table.shallow(ty),
            _ => self.table.blank(),
        }
    }

    /// What the inputs are if the output is as expected. rustc coerces the arguments to these, so `first(id(&array))`
    /// calls `id` for a slice.
    pub(super) fn expected_inputs(&mut self, inputs: &[Ty], output: &Ty, expect: &Expect) -> Vec<Ty> {
        let mark = self.table.mark();
        if let Expect::Type(expected) = expect
            && self.takes_expectation(output)
        {
            self.table.unify(expected, output);
        }
        let hints: Vec<_> = inputs.iter().map(|input| self.table.resolve(input)).collect();
        // rustc drops them all if they would put a slice where a value must be.
        let is_slice = |ty: &Ty| ty.head() == Some(Head::Slice);
        let holds_slice = |part: &Ty| part.pointee().is_none() && part.args().iter().any(is_slice);
        let are_types = !hints.iter().any(|hint| is_slice(hint) || hint.contains(&holds_slice));
        // Only a reference is coerced. Any other argument is left to settle the variables of its own input.
        let steers = |hint: &Ty| {
            hint.contains(&|part| part.pointee().is_some())
                && !hint.contains(&|part| self.program.is_stand_in(part))
        };
        let hint = |(hint, input): (Ty, &Ty)| if are_types && steers(&hint) { hint } else { input.clone() };
        let hints = hints.into_iter().zip(inputs).map(hint).collect();
        self.table.undo(mark);
        hints
    }

    /// Whether rustc surely sees that output as the checker does. It leaves an associated type of an open one
    /// pending. And it does not look into a generic type, which may stand for the inner of two references.
    /// Nor may it know more of the output.
    fn takes_expectation(&self, output: &Ty) -> bool {
        let open = self.open_parts(output);
        let is_projected =
            self.projected.iter().flat_map(|ty| self.open_parts(ty)).any(|ty| open.contains(&ty));
        let is_nested = self.table.resolve(output).pointee().and_then(Ty::pointee).is_some();
        !(is_projected || is_nested || !self.exposed_parts(output).is_empty())
    }

    /// Whether nothing but its signature has tied a call's inputs to its output. Other ties, such as the body of `|x| x`,
    /// are pending in rustc, and pass on nothing that is only expected.
    pub(super) fn links_only_by_signature(&self, function: &Expr<'a>, leading: &[Expr<'a>]) -> bool {
        let is_constructor =
            matches!((&function.kind, function.source), (Kind::Closure(_), Some(syn::Expr::Path(_))));
        (is_constructor || matches!(function.kind, Kind::Function(_)))
            && leading.iter().all(|arg| self.open_parts(&arg.ty).is_empty())
    }

    /// For the expression that is being checked, which has that type so far.
    pub(super) fn steerable(&self, ty: &Ty) -> Option<Steerable<'a>> {
        let variable = self.peeled(ty);
        let is_behind_reference = self.table.shallow(ty).pointee().is_some();
        (self.table.sort(&variable) == Some(Sort::Any) && !self.in_library()).then_some(Steerable {
            variable,
            is_behind_reference,
            source: self.source,
        })
    }

    /// As `steerable`, for a call before its arguments. An expectation that cannot fit the output steers nothing.
    pub(super) fn steerable_result(&mut self, output: &Ty, expect: &Expect) -> Option<Steerable<'a>> {
        let mark = self.table.mark();
        let fits = !matches!(expect, Expect::Type(expected) if !self.table.unify(expected, output));
        self.table.undo(mark);
        self.steerable(output).filter(|_| fits)
    }

    /// At the end of inference, for the calls in which an expected type may have coerced an argument.
    pub(super) fn refuse_steered_references(&self) -> Result<()> {
        match self.steered_calls.iter().find(|(_, output)| self.table.shallow(output).pointee().is_some()) {
            Some((source, _)) if !self.in_library() => {
                let message =
                    "Rust may coerce this call's argument, or its result; write its generic arguments out";
                Err(Error::new_spanned(source, message))
            }
            _ => Ok(()),
        }
    }

    /// For a value that had to be coerced from that type. `first` is the first of `steerables` that lies inside it.
    pub(super) fn refuse_steered(&self, from: &Ty, first: usize) -> Result<()> {
        let from = self.table.resolve(from);
        for Steerable { variable, is_behind_reference, source } in &self.steerables[first..] {
            let ty = self.table.resolve(variable);
            let could_differ =
                is_coercible(&ty) || *is_behind_reference && is_coercible(&ty.clone().reference(false));
            if could_differ
                && std::iter::successors(Some(&from), |from| from.pointee()).any(|part| *part == ty)
            {
                let message = format!(
                    "Rust may coerce a `{}` here to suit the type that is expected; put this in a `let` first",
                    self.show(&ty)
                );
                return Err(Error::new_spanned(source, message));
            }
        }
        Ok(())
    }
}

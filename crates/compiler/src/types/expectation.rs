//! Passes on the type that is expected of an expression.
//!
//! An expectation is no fact: it only decides where a value is coerced. Where rustc's differs from the
//! checker's, a call's arguments get other types, which `confirmation` shows.

use super::{Checker, Head, Ty};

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

/// Whether a slice is an argument anywhere in the type, other than that of a reference.
fn holds_slice(ty: &Ty) -> bool {
    let has_one = |part: &Ty| part.args().iter().any(|inner| inner.head() == Some(Head::Slice));
    ty.contains(&|part| part.pointee().is_none() && has_one(part))
}

impl Checker<'_, '_> {
    /// The expected type, or a variable if there is none.
    pub(super) fn expected(&mut self, expect: &Expect) -> Ty {
        match expect {
            Expect::Type(ty) => self.table.shallow(ty),
            _ => self.fresh(),
        }
    }

    /// What the inputs are if the output is as expected. rustc coerces the arguments to these, so
    /// `first(id(&array))` calls `id` for a slice.
    pub(super) fn expected_inputs(&mut self, inputs: &[Ty], output: &Ty, expect: &Expect) -> Vec<Ty> {
        let mark = self.table.mark();
        if let Expect::Type(expected) = expect {
            self.table.unify(expected, output);
        }
        let hints: Vec<_> = inputs.iter().map(|input| self.table.resolve(input)).collect();
        // rustc drops them all if they would put a slice where a value must be.
        let are_types = !hints.iter().any(|hint| hint.head() == Some(Head::Slice) || holds_slice(hint));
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
}

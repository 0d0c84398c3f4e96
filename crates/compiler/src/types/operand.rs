//! Refuses an operand that rustc could coerce, and so take another impl for.
//!
//! The checker takes the impl that fits the operands as they are. rustc prefers the one that a bound of the function
//! names, and coerces the right operand to suit it.

use syn::Result;

use super::bounds::{HIDDEN, Supplier};
use super::{Checker, Head, Table, Ty};

const SUITS_A_BOUND: &str = "Rust may coerce this to suit a bound; give it that type in a `let` first";

/// Whether the types differ, but only in what coercions change.
fn differ_by_coercion(table: &Table, a: &Ty, b: &Ty) -> bool {
    fn erased(ty: &Ty, is_target: bool) -> Ty {
        match (ty.head(), ty.pointee()) {
            (_, Some(target)) if is_target => erased(target, true),
            (_, Some(target)) => erased(target, true).reference(false),
            (Some(Head::Array), _) if is_target => Ty::new(Head::Slice, [erased(&ty.args()[0], false)]),
            (Some(head), _) => Ty::new(head, ty.args().iter().map(|part| erased(part, false))),
            (None, _) => ty.clone(),
        }
    }
    let (a, b) = (table.with_fallbacks(a), table.with_fallbacks(b));
    a != b && erased(&a, false) == erased(&b, false)
}

impl Checker<'_, '_> {
    /// Refuses the impl of that trait for `Self` and the trait's argument, if a bound asks for one that a coercion
    /// leads to.
    pub(super) fn refuse_near_bound(&self, of: usize, operands: &[Ty]) -> Result<()> {
        let is_near = |(id, this, argument): &(usize, Ty, Ty)| {
            let this = if *this == HIDDEN { &operands[0] } else { this };
            let [asked, found] = [&[this.clone(), argument.clone()], operands]
                .map(|types| Ty::new(Head::Tuple, types.iter().cloned()));
            *id == of && differ_by_coercion(&self.table, &asked, &found)
        };
        if self.bound_arguments.iter().any(is_near) {
            return Err(self.error(SUITS_A_BOUND));
        }
        self.refuse_other_argument(of, operands)
    }

    /// Refuses a reference as the argument of that trait, if the bounds on `Self` ask for another or may do so.
    pub(super) fn refuse_other_argument(&self, of: usize, operands: &[Ty]) -> Result<()> {
        let [left, right] = operands else { return Ok(()) };
        let (left, right) = (self.table.with_fallbacks(left), self.table.with_fallbacks(right));
        let on_it = self.bound_arguments.iter().filter(|(id, this, _)| *id == of && *this == left);
        let asked: Vec<_> = on_it.map(|(.., argument)| argument).collect();
        let has_foreign =
            self.bounds.iter().any(|bound| bound.on == left && bound.supplier == Supplier::Foreign);
        if right.pointee().is_some() && !asked.contains(&&right) && (has_foreign || !asked.is_empty()) {
            return Err(self.error(SUITS_A_BOUND));
        }
        Ok(())
    }
}

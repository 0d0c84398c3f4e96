//! The parts of a type in a path that the checker settles because only one impl in sight fits, as in
//! `Pair::ZERO`.
//!
//! rustc does the same, but sees more impls. So it is asked to infer the type again from all of them.

use super::claim::Fact;
use super::{Checker, Sort, Ty};

/// In a claim, stands for a part that rustc must infer.
pub const HOLE: Ty = Ty::Const(i128::MAX - 1);

/// In a claim, stands for a part that the checker never learns, and that may be any type.
pub const UNLEARNT: Ty = Ty::Const(i128::MAX - 2);

/// A type, as it was before an impl was chosen for it.
pub(super) struct Before {
    ty: Ty,
    /// The variables in it, but for numbers, whose literals have checks.
    unknown: Vec<Ty>,
}

impl Checker<'_, '_> {
    pub(super) fn before(&self, ty: &Ty) -> Before {
        let mut unknown = Vec::new();
        for part in self.open_parts(ty) {
            if !unknown.contains(&part) {
                unknown.push(part);
            }
        }
        Before { ty: self.table.resolve(ty), unknown }
    }

    /// The type, with a `HOLE` for each part that the choice has settled. Where it has only tied parts
    /// together, it is not known which will settle the others, so the type comes once for each.
    pub(super) fn guesses(&self, Before { ty, unknown }: &Before) -> Vec<Ty> {
        let is_tied = |variable: &Ty| {
            let others = unknown.iter().filter(|other| *other != variable);
            others
                .flat_map(|other| self.open_parts(other))
                .any(|part| self.open_parts(variable).contains(&part))
        };
        let is_changed = |part: &&Ty| self.table.sort(part) != Some(Sort::Any) || is_tied(part);
        let changed: Vec<_> = unknown.iter().filter(is_changed).collect();
        let with_holes = |kept: Option<&Ty>| {
            ty.replaced(&|part| (changed.contains(&part) && Some(part) != kept).then_some(HOLE))
        };
        let tied: Vec<_> =
            changed.iter().filter(|part| is_tied(part)).map(|part| with_holes(Some(part))).collect();
        if tied.is_empty() && !changed.is_empty() { vec![with_holes(None)] } else { tied }
    }

    /// The type, with a `HOLE` for each part inside it that is not known yet.
    pub(super) fn with_holes(&self, ty: &Ty) -> Ty {
        match self.table.resolve(ty) {
            whole @ Ty::Var(_) => whole,
            ty => ty.replaced(&|part| matches!(part, Ty::Var(_)).then_some(HOLE)),
        }
    }

    /// After the choice of an impl of that trait.
    pub(super) fn claim_guesses(&mut self, of: usize, before: &Before) {
        for ty in self.guesses(before) {
            self.claim(self.span(), Fact::OneImpl { ty, of });
        }
    }
}

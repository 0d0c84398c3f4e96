//! Types that the checker settles because only one in sight fits.
//!
//! rustc does the same, but sees more impls. It also learns types from bounds and from the messages of assertions, and
//! may so take one of those others. So it is asked to infer the type again from all the impls, with no such help.

use super::claim::Fact;
use super::{Checker, Sort, Ty};

/// In a claim, stands for a part that rustc must infer.
pub const HOLE: Ty = Ty::Const(i128::MAX - 1);

/// In a claim, stands for a part that the checker never learns, and that may be any type.
pub const UNLEARNT: Ty = Ty::Const(i128::MAX - 2);

/// Some types, as they were before an impl was chosen for them.
pub(super) struct Before {
    types: Vec<Ty>,
    /// The variables in those, but for numbers, whose literals have checks.
    unknown: Vec<Ty>,
}

impl Checker<'_, '_> {
    pub(super) fn before(&self, types: &[Ty]) -> Before {
        let types: Vec<_> = types.iter().map(|ty| self.table.resolve(ty)).collect();
        let mut unknown = Vec::new();
        for part in types.iter().flat_map(|ty| self.open_parts(ty)) {
            if !unknown.contains(&part) {
                unknown.push(part);
            }
        }
        Before { types, unknown }
    }

    /// The types, with a `HOLE` for each part that the choice has settled. Where it has only tied parts
    /// together, it is not known which will settle the others, so the types come once for each.
    pub(super) fn guesses(&self, Before { types, unknown }: &Before) -> Vec<Vec<Ty>> {
        let is_tied = |variable: &Ty| {
            let others = unknown.iter().filter(|other| *other != variable);
            others
                .flat_map(|other| self.open_parts(other))
                .any(|part| self.open_parts(variable).contains(&part))
        };
        let is_changed = |part: &&Ty| self.table.sort(part) != Some(Sort::Any) || is_tied(part);
        let changed: Vec<_> = unknown.iter().filter(is_changed).collect();
        let with_holes = |kept: Option<&Ty>| {
            let hole = |part: &Ty| (changed.contains(&part) && Some(part) != kept).then_some(HOLE);
            types.iter().map(|ty| ty.replaced(&hole)).collect()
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

    /// After the choice of an impl of that trait for `Self`, and perhaps the trait's argument.
    pub(super) fn claim_guesses(&mut self, of: usize, before: &Before) {
        if self.in_library() {
            return;
        }
        for types in self.guesses(before) {
            let (ty, argument) = (types[0].clone(), types.get(1).cloned());
            self.claim(self.span(), Fact::OneImpl { ty, of, argument });
        }
    }
}

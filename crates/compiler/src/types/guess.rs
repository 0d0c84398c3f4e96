//! Types that the checker settles because only one in sight fits.
//!
//! rustc does the same, but sees more impls. It also learns types from bounds and from the messages of assertions, and
//! may so take one of those others. So it is asked to infer the type again from all the impls, with no such help.

use super::claim::Fact;
use super::{Checker, Sort, Ty};

/// In a claim, stands for a part that rustc must infer.
pub const HOLE: Ty = Ty::Const(i128::MAX - 1);

/// Some types, as they were before an impl was chosen for them.
pub(super) struct Before(Vec<Ty>);

impl Checker<'_, '_> {
    pub(super) fn before(&self, types: &[Ty]) -> Before {
        Before(types.iter().map(|ty| self.table.resolve(ty)).collect())
    }

    /// The types, with a `HOLE` for each part of which nothing was known then, and something is now.
    pub(super) fn guessed(&self, Before(types): &Before) -> Option<Vec<Ty>> {
        let is_guess = |part: &Ty| self.table.was_any(part) && self.table.sort(part) != Some(Sort::Any);
        let with_holes = |ty: &Ty| ty.replaced(&|part| is_guess(part).then_some(HOLE));
        types.iter().any(|ty| ty.contains(&is_guess)).then(|| types.iter().map(with_holes).collect())
    }

    /// After the choice of an impl of that trait for `Self`, and perhaps the trait's argument.
    pub(super) fn claim_guesses(&mut self, of: usize, before: &Before) {
        if self.in_library() {
            return;
        }
        if let Some(types) = self.guessed(before) {
            self.claim(
                self.span(),
                Fact::OneImpl { ty: types[0].clone(), of, argument: types.get(1).cloned() },
            );
        }
    }
}

//! The library's methods whose types, in Rust, come from traits that this checker does not solve.

use syn::{Error, Result};

use super::tree::{Expr, Kind};
use super::{Checker, Head, Ty};

/// These take an iterator by `&mut`, and leave the rest of it for later.
const RESUMABLE: [&str; 5] = ["any", "all", "find", "find_map", "position"];

impl<'a> Checker<'a, '_> {
    fn is_iterator(&self, ty: &Ty) -> bool {
        let ty = self.table.shallow(ty);
        ["Iter", "Mapped", "Stream", "Range", "RangeInclusive", "RangeFrom"]
            .iter()
            .any(|name| self.program.is(&ty, name))
    }

    /// An iterator here has no state, so nothing may count on its having advanced.
    pub(super) fn refuse_resuming(&self, receiver: &Expr<'a>, name: &syn::Ident) -> Result<()> {
        let ty = self.table.shallow(&receiver.ty);
        let is_lent = ty.head() == Some(Head::RefMut) && self.is_iterator(&self.peeled(&ty));
        if is_lent
            || (self.is_iterator(&ty)
                && receiver.is_place()
                && !self.in_library()
                && RESUMABLE.iter().any(|known| name == known))
        {
            return Err(self.error("kernels cannot leave an iterator half used; call this on the iterator where it is made, or loop over indices"));
        }
        Ok(())
    }

    /// The argument of a library method, where it is not simply what is written.
    pub(super) fn special_arguments(
        &mut self,
        call: &'a syn::ExprMethodCall,
        receiver: &Ty,
    ) -> Result<Option<Vec<Expr<'a>>>> {
        let (ty, Some(arg)) = (self.table.shallow(receiver), call.args.first()) else { return Ok(None) };
        if call.method == "expect" && self.program.is(&ty, "Option") && matches!(arg, syn::Expr::Lit(_)) {
            return Ok(Some(Vec::new()));
        }
        if call.method != "zip" || !self.program.is(&ty, "Iter") {
            return Ok(None);
        }
        let other = self.infer(arg)?;
        let other = self
            .library_call(other, "into_iter")?
            .map(|other| self.library_call(other, "__zipped"))
            .transpose()?
            .flatten();
        let message = "kernels zip ranges, arrays and slices; call `map` and `filter` after `zip`";
        other.map(|other| Some(vec![other])).ok_or_else(|| Error::new_spanned(arg, message))
    }

    /// Adds what the bounds of a library method say of its types.
    pub(super) fn apply_bounds(&mut self, name: &syn::Ident, call: &Expr<'a>) {
        let Kind::Call(_, args) = &call.kind else { return };
        let receiver = self.table.shallow(&args[0].ty);
        if (name == "sum" || name == "product") && self.program.is(&receiver, "Stream") {
            self.table.unify(&call.ty, &self.peeled(&receiver.args()[0]));
        } else if name == "slice" && self.program.is(&receiver, "Grid") {
            self.range_of_indices(&args[2].ty);
        }
    }

    pub(super) fn range_of_indices(&mut self, range: &Ty) {
        if let [bound] = self.table.shallow(range).args() {
            self.table.unify(bound, &Ty::USIZE);
        }
    }
}

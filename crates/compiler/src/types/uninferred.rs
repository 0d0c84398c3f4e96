//! Generic arguments that only a bound determines, such as `T` in `I: Iterator<Item = T>`.
//!
//! The checker solves no bounds, so it never learns these. Any type that it chose could select an impl that Rust does
//! not. Each becomes `HIDDEN` instead, and the function that has the parameter cannot name it.

use syn::{Error, Result};

use super::bounds::HIDDEN;
use super::{Checker, Ty};
use crate::tokens::mentions;

const ADVICE: &str = "kernels infer no types from bounds; write it out, as in `f::<_, u8>(x)`";

/// A block without any of these words ends.
const MAY_NOT_END: [&str; 9] =
    ["break", "continue", "loop", "match", "panic", "return", "todo", "unimplemented", "unreachable"];

impl Checker<'_, '_> {
    /// At the end of inference: hides the arguments of the user's functions that are still open.
    pub(super) fn hide_uninferred(&mut self) -> Result<()> {
        for (block, ty) in &self.valueless {
            if self.table.sort(ty).is_some()
                && !mentions(block, &|word| MAY_NOT_END.iter().any(|known| word == known))
            {
                self.table.unify(ty, &Ty::unit());
            }
        }
        let (items, table) = (&self.program.items, &self.table);
        let is_open = |ty: &Ty| table.resolve(ty).contains(&|part| matches!(part, Ty::Var(_)));
        for callee in self.callees.iter_mut().flatten() {
            if !items.in_library(items.functions[callee.id].home.scope) {
                callee.args.iter_mut().filter(|arg| is_open(arg)).for_each(|arg| *arg = HIDDEN);
            }
        }
        match self.needed.iter().find(|(_, args)| args.iter().any(is_open)) {
            Some((source, _)) => {
                Err(Error::new_spanned(source, format!("a type here is not known: {ADVICE}")))
            }
            None => Ok(()),
        }
    }

    /// The type, for a place where `name` stands for it.
    pub(super) fn unless_hidden(&self, ty: Ty, name: &syn::Ident) -> Result<Ty> {
        if self.table.resolve(&ty).contains(&|part| *part == HIDDEN) {
            return Err(Error::new(
                name.span(),
                format!("`{name}` is not known in one call of this: {ADVICE}"),
            ));
        }
        Ok(ty)
    }
}

//! Refuses a name that a generic function could find elsewhere than its instance does.
//!
//! Each instance is checked with its types filled in, and finds their own items. rustc checks the function once,
//! and on a type parameter finds the items of its bounds first. It never finds an impl that holds for some
//! instances only.

use syn::{Error, Result};

use super::bounds::{Bound, HIDDEN, Supplier};
use super::choice::Search;
use super::select::Found;
use super::{Checker, Ty};
use crate::resolve::COMMON_ITEMS;

const CLONE: &str = "core::clone::Clone";

impl Checker<'_, '_> {
    /// Refuses the item of that impl, for that type, if a bound may give the name another meaning.
    pub(super) fn refuse_bounds(&mut self, search: &Search<'_>, owner: usize, this: &Ty) -> Result<()> {
        let (items, this) = (&self.program.items, self.table.resolve(this));
        let (implements, is_users) = (items.impls[owner].implements, items.is_users_impl(owner));
        let is_choice = |bound: &Bound| {
            (bound.on == this || bound.on == HIDDEN)
                && Some(bound.supplier) == implements.map(Supplier::Known)
        };
        // At one step of the search a rival is an ambiguity, and at an earlier one it wins.
        let is_contested = search.is_first_step && search.is_bound(&this, implements);
        let competes = |bound: &Bound| match bound.supplier {
            Supplier::Known(id) if items.sorts_numbers(id) => {
                is_users && !is_contested && items.numbers_may_have(search.name)
            }
            Supplier::Known(id) => {
                (is_users || items.is_users_trait(id))
                    && items.traits[id].declares(search.name)
                    && !is_choice(bound)
            }
            Supplier::Standard | Supplier::Iterating => is_users && !is_contested,
            Supplier::Common => is_users && COMMON_ITEMS.iter().any(|name| search.name == name),
            Supplier::Foreign => !is_contested,
        };
        let searched = self.self_types(search);
        if !is_users && search.name == "into_iter" {
            self.refuse_other_into_iter(search, &searched)?;
        }
        let is_searched = |bound: &&Bound| bound.on == HIDDEN || searched.contains(&bound.on);
        let rival = self.bounds.iter().filter(is_searched).find(|bound| competes(bound));
        rival.map_or(Ok(()), |bound| Err(self.bound_error(bound, &this, search.name)))
    }

    /// The library has `into_iter` for references to arrays and to options too. Generic code has it only
    /// where a bound says so, which may be at another step of the search.
    fn refuse_other_into_iter(&self, search: &Search<'_>, searched: &[Ty]) -> Result<()> {
        let may_differ = |bound: &&Bound| match bound.supplier {
            Supplier::Known(_) | Supplier::Common => false,
            Supplier::Iterating if search.is_first_step && bound.on == searched[0] => false,
            _ => bound.on == HIDDEN || searched.iter().flat_map(Ty::receivers).any(|ty| ty == bound.on),
        };
        let message =
            "in generic code Rust may call `into_iter` on another reference here; write a `for` loop";
        self.bounds.iter().find(may_differ).map_or(Ok(()), |_| Err(Error::new(search.name.span(), message)))
    }

    /// As `refuse_bounds`, for an item of Rust's that is found without a search.
    pub(super) fn refuse_users_bounds(&self, ty: &Ty, name: &syn::Ident) -> Result<()> {
        let own = self.table.bounds_if_opaque(ty).unwrap_or_default();
        let (items, ty) = (&self.program.items, self.table.resolve(ty));
        let is_searched = |bound: &&Bound| bound.on == HIDDEN || ty.behind().any(|ty| ty == bound.on);
        // Beside a bound such as `Default`, which has the name itself, a rival is an ambiguity.
        let is_contested = own.iter().any(|&id| items.traits[id].declares(name));
        let competes = |bound: &&Bound| match bound.supplier {
            Supplier::Known(id) => items.is_users_trait(id) && items.traits[id].declares(name),
            supplier => supplier == Supplier::Foreign && !is_contested,
        };
        let rival = self.bounds.iter().filter(is_searched).find(competes);
        rival.map_or(Ok(()), |bound| Err(self.bound_error(bound, &ty, name)))
    }

    fn bound_error(&self, bound: &Bound, this: &Ty, name: &syn::Ident) -> Error {
        let message = format!(
            "a bound on `{}` may give `{name}` another meaning here; write the bound's trait and its impl in \
             the module, and name the item in full: `<T as Trait>::{name}`",
            self.show(if bound.on == HIDDEN { this } else { &bound.on }),
        );
        Error::new(name.span(), message)
    }

    /// Whether the user's impl may fit this instance alone, so that rustc may pass over its item.
    pub(super) fn is_special(&mut self, search: &Search<'_>, found: &Found, this: &Ty) -> Result<bool> {
        let owner = self.program.items.owner(found.0);
        let (implements, this) = (self.program.items.impls[owner].implements, self.table.resolve(this));
        if !self.program.items.is_users_impl(owner)
            || self.is_written_in_full()
            || search.is_bound(&this, implements)
            // rustc itself confirms a `clone`.
            || search.name == "clone" && implements == Some(self.program.library_trait(CLONE))
        {
            return Ok(false);
        }
        // An opaque reference has nothing behind it.
        let was_passed = |ty: &Ty| {
            let ty = self.table.resolve(ty);
            self.may_be_generic(&ty) && !this.contains(&|part| *part == ty)
        };
        if search.opaque.is_none() && search.types.iter().any(was_passed) {
            return Ok(true);
        }
        self.is_general(owner, &found.1).map(|is_general| !is_general)
    }

    pub(super) fn passed_over(&self, name: &syn::Ident, this: &Ty) -> Error {
        let message = format!(
            "in generic code Rust may pass over the `{name}` that `{}` has, for one that other types have too; \
             rename one, or call it as `Trait::{name}` or `Type::{name}`",
            self.show(this)
        );
        Error::new(name.span(), message)
    }

    /// Whether the user's code calls `Clone`'s method. The library has that for every type, and where Rust does not know a
    /// type to be `Clone`, it clones the reference instead.
    pub(super) fn may_be_another_clone(&self, function: usize) -> bool {
        let items = &self.program.items;
        let is_clone =
            |owner: usize| items.impls[owner].implements == Some(self.program.library_trait(CLONE));
        items.functions[function].sig.ident == "clone"
            && items.functions[function].home.owner.is_some_and(is_clone)
            && !self.in_library()
    }
}

//! Refuses a name that a generic function could find elsewhere than its instance does.
//!
//! Each instance is checked with its types filled in, and finds their own items. rustc checks the function once,
//! and on a type parameter finds the items of its bounds first. It never finds an impl that holds for some
//! instances only.

use syn::{Error, Result};

use super::bounds::{Bound, COMMON_ITEMS, HIDDEN, Supplier};
use super::choice::Search;
use super::opaque::Opaque;
use super::{Checker, Ty};
use crate::resolve::text;

const CLONE: &str = "core::clone::Clone";

/// The bounds that sort numbers, each with those that it implies. A parameter is of the first that it has.
const SORTS: [&[&str]; 5] =
    [&["Int", "Number", "Scalar"], &["Float", "Number", "Scalar"], &["Number", "Scalar"], &["Scalar"], &[]];

/// A type that stands for a generic parameter of that sort. No impl names it, or takes it for another of them.
fn placeholder(number: usize, sort: usize) -> Ty {
    Ty::Const(i128::MIN + (number * SORTS.len() + sort) as i128)
}

/// What `placeholder` has added up, if the type is one.
fn placeholder_number(ty: &Ty) -> Option<usize> {
    let Ty::Const(value) = ty else { return None };
    usize::try_from(value.abs_diff(i128::MIN)).ok()
}

/// The bounds on numbers that the type meets, if it is a `placeholder`.
pub(super) fn sorts_of_placeholder(ty: &Ty) -> Option<&'static [&'static str]> {
    Some(SORTS[placeholder_number(ty)? % SORTS.len()])
}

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
        let is_contested = search.passed.is_empty() && self.bounds.iter().any(is_choice);
        let competes = |bound: &Bound| match bound.supplier {
            Supplier::Known(id) if items.sorts_numbers(id) => {
                is_users && !is_contested && items.numbers_may_have(search.name)
            }
            Supplier::Known(id) => {
                (is_users || items.is_users_trait(id))
                    && items.traits[id].declares(search.name)
                    && !is_choice(bound)
            }
            Supplier::Standard => is_users && !is_contested,
            Supplier::Common => is_users && COMMON_ITEMS.iter().any(|name| search.name == name),
            Supplier::Foreign => !is_contested,
        };
        let is_searched = |bound: &&Bound| {
            bound.on == HIDDEN || search.types.iter().any(|ty| self.table.resolve(ty) == bound.on)
        };
        let rival = self.bounds.iter().filter(is_searched).find(|bound| competes(bound));
        rival.map_or(Ok(()), |bound| Err(self.bound_error(bound, &this, search.name)))
    }

    /// As `refuse_bounds`, for an item of Rust's that is found without a search.
    pub(super) fn refuse_users_bounds(&self, ty: &Ty, name: &syn::Ident) -> Result<()> {
        let (items, ty) = (&self.program.items, self.table.resolve(ty));
        let is_searched = |bound: &&Bound| bound.on == HIDDEN || ty.behind().any(|ty| ty == bound.on);
        // Beside a bound such as `Default`, which has the name itself, a rival is an ambiguity.
        let has_it =
            |bound: &Bound| matches!(bound.supplier, Supplier::Known(id) if items.traits[id].declares(name));
        let is_contested = self.bounds.iter().any(|bound| bound.on == ty && has_it(bound));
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

    /// Whether the user's impl may fit this instance alone. It is refused if another would fit them all.
    pub(super) fn is_special(&mut self, search: &Search<'_>, owner: usize, this: &Ty) -> Result<bool> {
        let (implements, this) = (self.program.items.impls[owner].implements, self.table.resolve(this));
        let is_bound =
            |opaque: &Opaque| opaque.ty == this && implements.is_some_and(|id| opaque.traits.contains(&id));
        if !self.program.items.is_users_impl(owner)
            || self.is_written_in_full()
            || search.opaque.as_ref().is_some_and(is_bound)
            // rustc itself confirms a `clone`.
            || implements == Some(self.program.library_trait(CLONE))
        {
            return Ok(false);
        }
        // An opaque reference has nothing behind it.
        let was_passed = |ty: &Ty| {
            let ty = self.table.resolve(ty);
            self.may_be_generic(&ty) && !this.contains(&|part| *part == ty)
        };
        let mut is_special = search.opaque.is_none() && search.types.iter().any(was_passed);
        if implements.is_some_and(|id| self.surely_has_bound(&this, id)) {
            return Ok(is_special);
        }
        let declared = self.generic_arguments();
        // Any part of the type may be one of the hidden types.
        let hidden = this.subtypes().into_iter().filter(|_| self.has_hidden_types);
        let with_hidden: Vec<_> = hidden.map(|part| [&declared[..], &[part]].concat()).collect();
        for arguments in with_hidden.iter().chain([&declared]) {
            if !self.is_general(search, owner, &this, arguments)? {
                self.refuse_rival(search, owner, &this, arguments)?;
                is_special = true;
            }
        }
        Ok(is_special)
    }

    /// Whether rustc would find that impl if it knew nothing of those arguments but their bounds.
    fn is_general(&mut self, search: &Search<'_>, owner: usize, this: &Ty, arguments: &[Ty]) -> Result<bool> {
        let general = self.generalised(this, arguments, &mut 0);
        let fits = |checker: &mut Self, other, _| {
            Ok(other == owner && checker.is_self(&general) && checker.implies_bounds(owner, arguments))
        };
        Ok(general == *this || !self.candidates(&text(search.name), &fits)?.is_empty())
    }

    /// Refuses the name if another impl has it, whatever those arguments are.
    fn refuse_rival(&mut self, search: &Search<'_>, owner: usize, this: &Ty, arguments: &[Ty]) -> Result<()> {
        let searched = self.generalised(&self.table.resolve(&search.types[0]), arguments, &mut 0);
        let types: Vec<_> = searched.behind().flat_map(|ty| ty.receivers()).collect();
        let is_rival =
            |checker: &mut Self, other, _| Ok(other != owner && types.iter().any(|ty| checker.is_self(ty)));
        if self.candidates(&text(search.name), &is_rival)?.is_empty() {
            return Ok(());
        }
        Err(self.passed_over(search.name, this))
    }

    pub(super) fn passed_over(&self, name: &syn::Ident, this: &Ty) -> Error {
        let message = format!(
            "in generic code Rust may pass over the `{name}` that `{}` has, for one that other types have too; \
             rename one, or call it as `Trait::{name}` or `Type::{name}`",
            self.show(this)
        );
        Error::new(name.span(), message)
    }

    /// Among an impl's names, with placeholders in its arguments: whether the function's bounds imply all of the impl's.
    fn implies_bounds(&self, owner: usize, arguments: &[Ty]) -> bool {
        let items = &self.program.items;
        let generics = &items.impls[owner].item.generics;
        let is_own = |name: &syn::Ident| generics.type_params().any(|param| param.ident == *name);
        let is_plain = |clause| super::parameters::is_on_a_parameter(clause, &is_own);
        let is_implied = |(param, bound): (&syn::Ident, &syn::PathSegment)| {
            let ty = self.table.resolve(&self.local_type(param).expect("`is_plain` has seen to that"));
            let Some(number) = placeholder_number(&ty) else {
                return !ty.contains(&|part| placeholder_number(part).is_some());
            };
            let on = &arguments[number / SORTS.len() % arguments.len()];
            let is_it =
                |id: usize| items.traits[id].item.ident == bound.ident && self.surely_has_bound(on, id);
            bound.ident == "Sized" || (0..items.traits.len()).any(is_it)
        };
        generics.where_clause.iter().flat_map(|clause| &clause.predicates).all(is_plain)
            && super::parameters::bounds(generics).into_iter().all(is_implied)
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

    /// The type with a placeholder for each part that is among the arguments.
    fn generalised(&self, ty: &Ty, arguments: &[Ty], ambiguous: &mut usize) -> Ty {
        let Some(first) = arguments.iter().position(|argument| argument == ty) else {
            let parts: Vec<_> =
                ty.args().iter().map(|part| self.generalised(part, arguments, ambiguous)).collect();
            return ty.head().map_or_else(|| ty.clone(), |head| Ty::new(head, parts));
        };
        let has = |name: &&str| {
            let is_it = |id: usize| {
                !self.program.items.is_users_trait(id) && self.program.items.traits[id].item.ident == name
            };
            self.bounds
                .iter()
                .any(|bound| bound.on == *ty && matches!(bound.supplier, Supplier::Known(id) if is_it(id)))
        };
        let sort = SORTS.iter().position(|sort| sort.first().is_none_or(has)).expect("the last has no bound");
        // Of two parameters with one argument, each part may be either.
        if arguments[first + 1..].contains(ty) {
            *ambiguous += 1;
            return placeholder(first + arguments.len() * *ambiguous, sort);
        }
        placeholder(first, sort)
    }
}

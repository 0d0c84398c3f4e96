//! The claims which say that rustc's search for a name ends where the checker's has.
//!
//! Nothing may come before the item. Where rustc may pass over that item, nothing may come beside or after it
//! either, so that rustc takes it or fails.

use syn::{Error, GenericArgument, Ident, Result};

use super::bounds::{Bound, Supplier};
use super::claim::{Fact, Unlisted};
use super::parameters::angled;
use super::select::{Found, is_floats};
use super::{Checker, Head, Ty, params};
use crate::resolve::Def;
use crate::tokens::{NOT_RUSTS, mentions};

/// The items of the traits in Rust's prelude, but for those of `Iterator` and of the library's traits.
const OF_PRELUDE: [&str; 13] = [
    "as_mut",
    "as_ref",
    "clone_into",
    "extend",
    "from_iter",
    "into",
    "into_future",
    "into_iter",
    "poll",
    "to_owned",
    "to_string",
    "try_from",
    "try_into",
];

/// How a name was looked for.
pub(super) struct Search<'s> {
    pub name: &'s Ident,
    /// The receiver's type and what lies behind it, as far as the search went. For a path, its type.
    pub types: &'s [Ty],
    /// The receivers that were tried in vain, in order.
    pub passed: &'s [Ty],
    pub chosen: &'s Ty,
    /// For a path: its type before the search, with holes.
    pub of_path: Option<Ty>,
}

impl Checker<'_, '_> {
    pub(super) fn claim_choice(&mut self, search: &Search<'_>, found: &Found) -> Result<()> {
        if self.in_library() {
            return Ok(());
        }
        let (items, name, span) = (&self.program.items, search.name, search.name.span());
        let (owner, this) = (items.owner(found.def), self.self_type(found)?);
        let implements = self.trait_of(found);
        let is_users = match found.assumed {
            Some(_) => implements.is_some_and(|id| items.is_users_trait(id)),
            None => items.is_users_impl(owner),
        };
        self.claim_passed(search, is_users);
        // On a parameter the items of its bounds come first, and a second one is an ambiguity.
        if found.assumed.is_some() && self.is_parameter(&this) {
            return self.claim_one_impl(name, found, this);
        }
        self.refuse_unknown_items(&self.self_types(search), name, is_users)?;
        if let Some(id) = implements.filter(|_| is_users) {
            self.require_in_scope(name, id)?;
        }
        let is_inherent = is_users && implements.is_none();
        let is_doubtful = found.assumed.is_none() && self.may_not_apply(search, owner, &this);
        if is_doubtful {
            self.claim_not_in_scope(search, implements, &this)?;
            self.claim_nothing_later(search);
        }
        if !self.holds_stand_in(&this) {
            self.claim_general(name, found, &this)?;
        }
        // A closure's copy imports parlane's traits, which an associated type needs and the user may not
        // have.
        if self.program.is_closure
            && !is_users
            && self.peeled(&this).is_generic()
            && !self.is_parameter(&self.peeled(&this))
        {
            let message =
                "in a closure kernels cannot tell whose this is; move the function to a `#[kernels]` module";
            return Err(Error::new(span, message));
        }
        // The copy of a closure has parlane's traits in scope, where the user's own may have only another's.
        if self.program.is_closure && self.is_only_parlanes(&this, name) {
            self.claim_nothing_later(search);
        }
        // At one step of the search, an inherent item comes before all others.
        if is_inherent && !is_doubtful || is_floats(items, owner) && self.takes_inherent(&this, name) {
            return Ok(());
        }
        if !is_inherent {
            let of_users_trait = implements.is_some_and(|id| items.is_users_trait(id));
            self.claim_no_item(&this, search.of_path.as_ref(), name, of_users_trait);
        }
        // Between two traits in scope rustc does not choose. But a bound comes before either, and an item of
        // the library's may stand for none.
        let may_lose = !is_users || is_doubtful || self.peeled(&this).is_generic();
        for of in self.users_traits_with(name).into_iter().filter(|&id| may_lose && Some(id) != implements) {
            for ty in self.self_types(search).iter().flat_map(Ty::receivers) {
                self.claim(span, Fact::NoImpl { ty, of });
            }
        }
        self.claim_one_impl(name, found, this)
    }

    fn trait_of(&self, found: &Found) -> Option<usize> {
        match found.assumed {
            Some(Bound { of: Supplier::Known(id), .. }) => Some(id),
            _ => self.program.items.impls[self.program.items.owner(found.def)].implements,
        }
    }

    /// Claims that the earlier steps of a method's search find none.
    fn claim_passed(&mut self, &Search { name, types, passed, .. }: &Search<'_>, is_users: bool) {
        let items = &self.program.items;
        // With a type of the user's as their argument, Rust's traits that have these can be given to its own
        // types.
        let has_standard_rival = name == "as_ref"
            || name == "as_mut"
            || name == "contains" && items.may_import_unknown_trait_with(name);
        let is_bounded = |ty: &Ty| {
            self.peeled(ty).is_generic() || self.assumed.on(&self.table.resolve(ty)).next().is_some()
        };
        let contested = is_users
            || has_standard_rival
            || self.is_users_type(&types[0])
            || self.may_have_rival_in_module(name)
            || passed.iter().any(is_bounded);
        for receiver in passed {
            // No value of such a type can be named, and a method that takes one cannot be called.
            let receiver =
                if self.may_be_unsized(receiver) { self.table.erased(receiver) } else { receiver.clone() };
            if receiver.head() != Some(Head::Slice) {
                self.claim(name.span(), Fact::NoMethod { receiver, name: name.clone(), contested });
            }
        }
    }

    /// rustc passes over an impl whose bounds the generic function does not imply, even if this instance
    /// meets them. This claims that it does imply them.
    pub(super) fn claim_general(&mut self, name: &Ident, found: &Found, this: &Ty) -> Result<()> {
        let (items, owner) = (&self.program.items, self.program.items.owner(found.def));
        let has_unsized = |arg: &Ty| self.table.resolve(arg).contains(&|part| self.may_be_unsized(part));
        // rustc itself confirms a `clone`.
        let is_clone = items.impls[owner].implements == Some(self.program.standard_trait("Clone"));
        if !self.assumed.generics.is_empty()
            && items.is_users_impl(owner)
            && found.assumed.is_none()
            && (items.impls[owner].has_bounds() || found.args.iter().any(has_unsized))
            && !(is_clone && name == "clone")
        {
            let fact = match self.bound_of_impl(owner, &found.args)? {
                Some(Bound { of: Supplier::Known(of), types }) => Fact::Implements { of, types },
                _ => Fact::Offers { ty: this.clone(), owner },
            };
            self.claim(name.span(), fact);
        }
        Ok(())
    }

    /// The types whose items the search has met. A method that takes a reference belongs to the type behind
    /// that.
    pub(super) fn self_types(&self, search: &Search<'_>) -> Vec<Ty> {
        let mut types: Vec<_> = search.types.iter().map(|ty| self.table.resolve(ty)).collect();
        while let Some(inner) = types.last().and_then(Ty::pointee).filter(|_| search.of_path.is_none()) {
            types.push(inner.clone());
        }
        types
    }

    /// Whether the type has that method from one of parlane's traits, and not from Rust.
    fn is_only_parlanes(&self, ty: &Ty, name: &Ident) -> bool {
        self.table.shallow(ty).scalar().is_some_and(|scalar| {
            let is_unsigned = scalar.is_int() && !scalar.is_signed();
            name == "cast" || name == "abs" && is_unsigned || NOT_RUSTS.iter().any(|ours| name == ours)
        })
    }

    /// Whether rustc cannot be asked if the type meets the bounds of that impl, since only a stand-in has a
    /// name.
    fn may_not_apply(&self, search: &Search<'_>, owner: usize, this: &Ty) -> bool {
        let items = &self.program.items;
        items.impls[owner].has_bounds()
            && items.is_users_impl(owner)
            && (self.holds_stand_in(this) || search.of_path.is_none() && self.is_open(this))
    }

    /// Claims that no other step of a method's search finds one.
    fn claim_nothing_later(&mut self, Search { name, types, chosen, of_path, .. }: &Search<'_>) {
        if of_path.is_some() {
            return;
        }
        let (first, chosen) = (self.table.resolve(&types[0]), self.table.resolve(chosen));
        let all = first.behind().flat_map(|ty| ty.receivers());
        let all = all.filter(|receiver| receiver.head() != Some(Head::Slice));
        for receiver in all.skip_while(|receiver| *receiver != chosen).filter(|receiver| *receiver != chosen)
        {
            self.claim(name.span(), Fact::NoMethod { receiver, name: (*name).clone(), contested: true });
        }
        if self.is_users_type(&first) {
            self.claim(name.span(), Fact::Lacks { ty: self.peeled(&first), of: Unlisted::Deref });
        }
    }

    /// Claims that no trait of Rust's which is in scope has the name, at the step where the chosen item hides
    /// it.
    fn claim_not_in_scope(&mut self, search: &Search<'_>, chosen: Option<usize>, this: &Ty) -> Result<()> {
        let (items, name) = (&self.program.items, search.name);
        // Some that the library lacks, such as `Borrow`, hold for every type.
        if OF_PRELUDE.iter().any(|known| name == known) || items.may_import_unknown_trait_with(name) {
            let message = format!(
                "Rust may pass over the `{name}` that `{}` has, for one that other types have too; \
                 rename one, or call it as `Trait::{name}` or `Type::{name}`",
                self.show(this)
            );
            return Err(Error::new(name.span(), message));
        }
        let receiver = self.table.resolve(search.chosen);
        let behind = receiver.pointee().filter(|_| search.of_path.is_none());
        let has_it = |&id: &usize| {
            !items.is_users_trait(id)
                && Some(id) != chosen
                && items.traits[id].declares(name)
                && (self.has_in_scope(id)
                    || items.impls_around(self.env.scope).any(|around| around.implements == Some(id)))
        };
        for of in (0..items.traits.len()).filter(has_it).collect::<Vec<_>>() {
            for ty in [this, &receiver].into_iter().chain(behind) {
                self.claim(name.span(), Fact::NoImpl { ty: ty.clone(), of });
            }
        }
        self.claim(name.span(), Fact::Lacks { ty: this.clone(), of: Unlisted::Iterator });
        Ok(())
    }

    /// The trait of the impl around the code needs no import.
    pub(super) fn has_in_scope(&self, id: usize) -> bool {
        self.implemented_trait() == Some(id) || self.program.items.has_in_scope(self.env.scope, id)
    }

    /// Refuses the item of a trait that rustc does not see here.
    fn require_in_scope(&self, name: &Ident, id: usize) -> Result<()> {
        let items = &self.program.items;
        let flaw = if !items.is_visible(Def::Trait(id), self.env.scope) {
            "is private; rename that"
        } else if !self.has_in_scope(id) {
            "is not in scope; import it, or rename that"
        } else {
            return Ok(());
        };
        let of = &items.traits[id].item.ident;
        Err(Error::new(name.span(), format!("`{of}` has a `{name}` for this type, but {flaw}")))
    }

    /// Where an item is found by its name, the arguments of its trait play no part in choosing the impl. So
    /// there must be no other impl, or the values must settle each of those arguments.
    pub(super) fn claim_one_impl(&mut self, name: &Ident, found: &Found, ty: Ty) -> Result<()> {
        let items = &self.program.items;
        let is_generic = |&of: &usize| params(&items.traits[of].item.generics).count() > 0;
        let Some(of) = self.trait_of(found).filter(is_generic).filter(|_| !self.in_library()) else {
            return Ok(());
        };
        let item = items.impls[items.owner(found.def)].item;
        // With a parameter that its type does not settle, an impl stands for many.
        let is_free = |word: &Ident| {
            params(&item.generics).any(|(param, _)| param == word)
                && !mentions(&item.self_ty, &|other| other == word)
        };
        let written = item.trait_.iter().filter_map(|(path, _)| angled(path.segments.last()?));
        let written: Vec<_> = written.flat_map(|list| &list.args).collect();
        if found.assumed.is_some() || !written.iter().any(|argument| mentions(argument, &is_free)) {
            self.claim(name.span(), Fact::OneImpl { ty, of });
            return Ok(());
        }
        let mut names = Vec::new();
        let takes_any = written.iter().all(|argument| match argument {
            GenericArgument::Type(syn::Type::Path(ty)) => {
                let name = ty.path.get_ident().filter(|name| is_free(name) && !names.contains(name));
                names.extend(name);
                name.is_some()
            }
            other => matches!(other, GenericArgument::Lifetime(_)),
        });
        if !takes_any || names.len() < params(&items.traits[of].item.generics).count() {
            let message = "Rust may choose another impl here by the trait's arguments, which kernels do not \
                           infer; use the operator, or write a function";
            return Err(Error::new(name.span(), message));
        }
        Ok(())
    }
}

//! The claims which say that rustc's search for a name ends where the checker's has.
//!
//! Nothing may come before the item. Where rustc may pass over that item, nothing may come beside or after it either,
//! so that rustc takes it or fails.

use syn::{Error, GenericArgument, Ident, Result};

use super::claim::{Fact, Unlisted};
use super::opaque::Opaque;
use super::parameters::angled;
use super::select::{Found, is_floats};
use super::{Checker, Ty, params};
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
    /// Whether that is the receiver as it was given.
    pub is_first_step: bool,
    pub opaque: Option<Opaque>,
    /// For a path: its type before the search, with holes.
    pub of_path: Option<Ty>,
}

impl Search<'_> {
    /// Whether the item is surely that of a generic parameter's own bound, which rustc prefers to those of
    /// other traits.
    pub fn is_bound(&self, this: &Ty, implements: Option<usize>) -> bool {
        let mut opaque = self.opaque.iter();
        opaque.any(|opaque| opaque.ty == *this && implements.is_some_and(|id| opaque.traits.contains(&id)))
    }
}

impl Checker<'_, '_> {
    pub(super) fn claim_choice(&mut self, search: &Search<'_>, found: &Found) -> Result<()> {
        if self.in_library() {
            return Ok(());
        }
        let (items, name, span) = (&self.program.items, search.name, search.name.span());
        let (owner, this) = (items.owner(found.0), self.self_type(found)?);
        self.refuse_bounds(search, owner, &this)?;
        let is_doubtful = self.is_special(search, found, &this)? || self.may_not_apply(search, owner, &this);
        let (implements, is_users) = (items.impls[owner].implements, items.is_users_impl(owner));
        if let Some(id) = implements.filter(|_| is_users) {
            self.require_in_scope(search, id, &this)?;
        }
        let rivals = self.users_traits_with(name);
        // With a type of the user's as their argument, Rust's traits that have these can be given to its own types.
        let has_standard_rival = name == "as_ref"
            || name == "as_mut"
            || name == "contains" && items.may_import_unknown_trait_with(name);
        let contested = is_users
            || has_standard_rival
            || self.is_users_type(&search.types[0])
            || self.may_have_rival_in_module(name);
        for receiver in search.passed.iter().cloned() {
            self.claim(span, Fact::NoMethod { receiver, name: name.clone(), contested });
        }
        let is_inherent = is_users && implements.is_none();
        if is_doubtful {
            self.claim_not_in_scope(search, implements, &this)?;
            self.claim_nothing_later(search);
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
        // A bound can bring in a trait that is not in scope, so the others must not apply at all.
        for &of in rivals.iter().filter(|&&id| Some(id) != implements) {
            for ty in self.self_types(search).iter().flat_map(Ty::receivers) {
                self.claim(span, Fact::NoImpl { ty, of });
            }
        }
        self.claim_one_impl(name, found, this)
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

    /// Whether rustc cannot be asked if the type meets the bounds of that impl, since only a stand-in has a name.
    fn may_not_apply(&self, search: &Search<'_>, owner: usize, this: &Ty) -> bool {
        let items = &self.program.items;
        items.impls[owner].has_bounds()
            && items.is_users_impl(owner)
            && (self.table.resolve(this).contains(&|part| self.program.is_stand_in(part))
                || search.of_path.is_none() && !self.open_parts(this).is_empty())
    }

    /// Claims that no other step of a method's search finds one.
    fn claim_nothing_later(&mut self, Search { name, types, chosen, opaque, of_path, .. }: &Search<'_>) {
        if of_path.is_some() {
            return;
        }
        let (first, chosen) = (self.table.resolve(&types[0]), self.table.resolve(chosen));
        let reach = opaque.as_ref().map_or(usize::MAX, |opaque| opaque.depth + 1);
        let all = first.behind().take(reach).flat_map(|ty| ty.receivers());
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
            return Err(self.passed_over(name, this));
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
    fn has_in_scope(&self, id: usize) -> bool {
        self.implemented_trait() == Some(id) || self.program.items.has_in_scope(self.env.scope, id)
    }

    /// The items of a trait that is not in scope exist only for a generic parameter with that bound. Where
    /// the checker cannot tell that parameter from the type that it stands for, a method's name must have no
    /// other meaning.
    fn require_in_scope(&mut self, search: &Search<'_>, id: usize, this: &Ty) -> Result<()> {
        let (items, name) = (&self.program.items, search.name);
        if !items.is_visible(Def::Trait(id), self.env.scope) {
            let message = format!(
                "`{}` has a `{name}` for this type, but is private; rename that",
                items.traits[id].item.ident
            );
            return Err(Error::new(name.span(), message));
        }
        if self.has_in_scope(id) || search.is_bound(&self.table.resolve(this), Some(id)) {
            return Ok(());
        }
        if !self.has_bound(this, id) || search.of_path.is_some() {
            let of = &items.traits[id].item.ident;
            let message = format!(
                "`{of}` has a `{name}` for this type, but is not in scope; import it, or rename that"
            );
            return Err(Error::new(name.span(), message));
        }
        let types: Vec<_> = self.table.resolve(&search.types[0]).behind().collect();
        for receiver in types.iter().flat_map(Ty::receivers) {
            self.claim(name.span(), Fact::NoMethod { receiver, name: name.clone(), contested: true });
        }
        self.claim(name.span(), Fact::Lacks { ty: self.peeled(this), of: Unlisted::Deref });
        Ok(())
    }

    /// Where an item is found by its name, the arguments of its trait play no part in choosing the impl. So there must be
    /// no other impl, or the values must settle each of those arguments.
    pub(super) fn claim_one_impl(&mut self, name: &Ident, (def, args): &Found, ty: Ty) -> Result<()> {
        let (items, owner) = (&self.program.items, self.program.items.owner(*def));
        let is_generic = |&of: &usize| params(&items.traits[of].item.generics).count() > 0;
        let (item, implements) = (items.impls[owner].item, items.impls[owner].implements);
        let Some(of) =
            implements.filter(is_generic).filter(|_| items.is_users_impl(owner) || !self.in_library())
        else {
            return Ok(());
        };
        // With a parameter that its type does not settle, an impl stands for many.
        let is_free = |word: &Ident| {
            params(&item.generics).any(|(param, _)| param == word)
                && !mentions(&item.self_ty, &|other| other == word)
        };
        let written = item.trait_.iter().filter_map(|(path, _)| angled(path.segments.last()?));
        let written: Vec<_> = written.flat_map(|list| &list.args).collect();
        if !written.iter().any(|argument| mentions(argument, &is_free)) {
            self.claim(name.span(), Fact::OneImpl { ty, of, argument: None });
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
        if !takes_any
            || names.len() < params(&items.traits[of].item.generics).count()
            || matches!(def, Def::Alias(_))
        {
            let message = "Rust may choose another impl here by the trait's arguments, which kernels do not \
                           infer; use the operator, or write a function";
            return Err(Error::new(name.span(), message));
        }
        self.needed.push((self.source, args.clone()));
        Ok(())
    }
}

//! What the checker assumes of code that it cannot see.
//!
//! It sees the module and our library. rustc also sees impls elsewhere in the crate, and all of Rust's own
//! library, and either may give a name another meaning. So each choice leaves *claims*, which together say
//! that nothing unseen comes first. `reference::confirm` writes each one as code that compiles only if it
//! holds.

use proc_macro2::Span;
use syn::Ident;

use super::guess::HOLE;
use super::special::RESUMABLE;
use super::{Checker, Head, Ty};
use crate::reference::{Call, Place};
use crate::resolve::ScopeId;
use crate::scalar::Scalar;

#[derive(Clone)]
pub struct Claim {
    pub fact: Fact,
    /// The user's token that depends on it, and the scope of that.
    pub span: Span,
    pub scope: ScopeId,
    /// The trait of the impl around that, if only this puts it in scope, and it may have the method in
    /// question.
    pub implemented: Option<usize>,
    /// Where it must stand in a generic function, to be about that function's types and bounds.
    pub inside: Option<Place>,
}

impl Claim {
    /// One that is about no generic function, nor about the impl around it.
    pub fn new(fact: Fact, span: Span, scope: ScopeId) -> Self {
        Self { fact, span, scope, implemented: None, inside: None }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Fact {
    /// No method of that name takes this very type as its receiver. It is `contested` if code that a module
    /// can see may have one. Around a closure any trait may be in scope.
    NoMethod { receiver: Ty, name: Ident, contested: bool },
    /// The type has no item of that name by itself, nor, if `or_prelude`, from a trait of Rust's prelude. Nor
    /// has any that fits `searched`, which is the type with a `HOLE` for each part that was not known at the
    /// search.
    NoItem { ty: Ty, searched: Option<Ty>, name: Ident, or_prelude: bool },
    /// The type does not implement that trait, with any arguments.
    NoImpl { ty: Ty, of: usize },
    /// One impl of that trait fits the type, whatever its `HOLE`s and the trait's arguments are.
    OneImpl { ty: Ty, of: usize },
    /// The type does not implement that trait.
    Lacks { ty: Ty, of: Unlisted },
    /// That struct or enum does not implement `Drop`.
    NoDestructor(usize),
    /// No module with the primitive's name has an item `name`, which has the type `ty`.
    OfPrimitive { scalar: Scalar, name: Ident, ty: Ty },
    /// These arguments meet the bounds of that impl. Coherence then rules out any other.
    Applies { owner: usize, args: Vec<Ty> },
    /// The generic function's bounds imply that the first type has that trait, with the others as its
    /// arguments.
    Implements { of: usize, types: Vec<Ty> },
    /// In the generic function an associated type, which is written as a generic one, is that other type.
    Equals { projection: Ty, ty: Ty },
    /// In the generic function that associated type is not known to be the one that it stands for.
    Opaque { projection: Ty, instance: Ty },
    /// The generic function's bounds imply those of that inherent impl, for this type.
    Offers { ty: Ty, owner: usize },
    /// The functions here are no pointers. Those have several types for one signature, which an impl can
    /// name.
    NoPointers,
    /// This `into_iter` takes an array by value, as it does from edition 2021 on.
    TakesArray(Ident),
    /// In a pattern the name is no constant, and so binds. `contested` is as for `NoMethod`.
    Binds { name: Ident, contested: bool },
}

/// A trait of Rust's that the library lacks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unlisted {
    Deref,
    Iterator,
}

impl Fact {
    /// The type that it is about, if it is about one.
    pub fn subject(&self) -> Option<&Ty> {
        match self {
            Self::NoMethod { receiver: ty, .. }
            | Self::NoItem { ty, .. }
            | Self::NoImpl { ty, .. }
            | Self::OneImpl { ty, .. }
            | Self::Offers { ty, .. }
            | Self::Lacks { ty, .. } => Some(ty),
            _ => None,
        }
    }

    /// Whether it can be about generic types. The others are about the types that those stand for.
    fn can_be_generic(&self) -> bool {
        self.is_about_function()
            || matches!(self, Self::NoMethod { .. } | Self::NoImpl { .. } | Self::OneImpl { .. })
    }

    /// Whether it is about the function's bounds, whatever its types are.
    fn is_about_function(&self) -> bool {
        matches!(
            self,
            Self::Implements { .. } | Self::Equals { .. } | Self::Opaque { .. } | Self::Offers { .. }
        )
    }

    fn types_mut(&mut self) -> Vec<&mut Ty> {
        match self {
            Self::NoItem { ty, searched, .. } => [ty].into_iter().chain(searched).collect(),
            Self::NoMethod { receiver: ty, .. }
            | Self::NoImpl { ty, .. }
            | Self::Lacks { ty, .. }
            | Self::OneImpl { ty, .. }
            | Self::Offers { ty, .. }
            | Self::OfPrimitive { ty, .. } => vec![ty],
            Self::Equals { projection, ty } | Self::Opaque { projection, instance: ty } => {
                vec![projection, ty]
            }
            Self::Applies { args, .. } | Self::Implements { types: args, .. } => args.iter_mut().collect(),
            Self::Binds { .. } | Self::NoDestructor(_) | Self::NoPointers | Self::TakesArray(_) => Vec::new(),
        }
    }
}

impl Checker<'_, '_> {
    pub(super) fn claim(&mut self, span: Span, fact: Fact) {
        self.claim_in(self.env.scope, span, fact);
    }

    /// For a fact that is found while the names are those of another item.
    pub(super) fn claim_in_function(&mut self, fact: Fact) {
        self.claim_in(self.inside.map_or(self.env.scope, |(_, scope)| scope), self.span(), fact);
    }

    pub(super) fn claim_in(&mut self, scope: ScopeId, span: Span, fact: Fact) {
        let items = &self.program.items;
        let implemented = self.implemented_trait().filter(|&id| {
            matches!(&fact, Fact::NoMethod { name, .. } if items.traits[id].declares(name))
                && !items.has_in_scope(scope, id)
        });
        // The claims of a body cover what its signature and its bounds name.
        if self.inside.is_some() || !fact.is_about_function() {
            self.pass_on(Claim {
                fact,
                span,
                scope,
                implemented,
                inside: self.inside.map(|(place, _)| place),
            });
        }
    }

    /// Hands the claim to the notes, once its types are known.
    fn pass_on(&mut self, mut claim: Claim) {
        let can_be_generic = claim.fact.can_be_generic() && !self.assumed.generics.is_empty();
        let is_about_function = claim.fact.is_about_function();
        let mut types = claim.fact.types_mut();
        if !types.iter().all(|ty| self.table.is_known(ty)) {
            return self.open_claims.push(claim);
        }
        // A bound on a type such as `u8` has a say in it too.
        let is_bounded =
            |ty: &Ty| self.assumed.bounds.iter().any(|bound| ty.contains(&|part| *part == bound.types[0]));
        let mut resolved = types.iter().map(|ty| self.table.resolve(ty));
        let is_generic =
            is_about_function || can_be_generic && resolved.any(|ty| ty.holds_generic() || is_bounded(&ty));
        for ty in &mut types {
            **ty =
                if is_generic { self.table.resolve(ty).without_instances() } else { self.table.erased(ty) };
        }
        match is_generic {
            true => claim.implemented = None,
            false => claim.inside = None,
        }
        self.program.notes.borrow_mut().claim(claim);
    }

    /// The trait of the impl around the code. It is in scope there without an import.
    pub(super) fn implemented_trait(&self) -> Option<usize> {
        self.env.owner.and_then(|owner| self.program.items.impls[owner].implements)
    }

    /// Passes on the claims that waited for types.
    pub(super) fn close_claims(&mut self) {
        std::mem::take(&mut self.open_claims).into_iter().for_each(|claim| self.pass_on(claim));
    }

    pub(super) fn is_users_type(&self, ty: &Ty) -> bool {
        let items = &self.program.items;
        matches!(self.peeled(ty).head(), Some(Head::Adt(adt)) if !items.in_library(items.adts[adt].scope))
    }

    /// The library's iterators are taken by value, where some methods of Rust's borrow them. A method that
    /// takes the iterator in an earlier way would come before those. Rust's iterators are too many to name,
    /// so this is confirmed in place.
    pub(super) fn note_borrowed_iterator(&mut self, ty: &Ty, name: &Ident) {
        let borrows = name == "len" || RESUMABLE.iter().any(|known| name == known);
        if let Some(source) = self.source.filter(|_| borrows && !self.in_library() && self.is_iterator(ty)) {
            self.calls.push((source, Call::BorrowsIterator));
        }
    }

    pub(super) fn users_traits_with(&self, name: &Ident) -> Vec<usize> {
        let items = &self.program.items;
        (0..items.traits.len())
            .filter(|&id| items.is_users_trait(id) && items.traits[id].declares(name))
            .collect()
    }

    /// Claims that a trait's item is not hidden by one that the type has itself. Where the item is the
    /// library's and the type is too, it stands for whichever Rust has.
    pub(super) fn claim_no_item(
        &mut self,
        this: &Ty,
        searched: Option<&Ty>,
        name: &Ident,
        of_users_trait: bool,
    ) {
        if (of_users_trait || self.is_users_type(this)) && !self.peeled(this).is_generic() {
            let (ty, or_prelude) = (self.peeled(this), of_users_trait);
            let searched = searched.map(|ty| self.peeled(ty)).filter(|ty| ty.contains(&|part| *part == HOLE));
            self.claim(name.span(), Fact::NoItem { ty, searched, name: name.clone(), or_prelude });
        }
    }
}

//! What the checker assumes of code that it cannot see.
//!
//! It sees the module and our library. rustc also sees impls elsewhere in the crate, and all of Rust's own library,
//! and either may give a name another meaning. So each choice leaves *claims*, which together say that nothing
//! unseen comes first. `reference::confirm` writes each one as code that compiles only if it holds.

use proc_macro2::Span;
use syn::Ident;

use super::select::{Found, is_floats};
use super::special::RESUMABLE;
use super::written::trait_arguments;
use super::{Checker, Head, Table, Ty};
use crate::reference::{Call, Speller};
use crate::resolve::ScopeId;
use crate::scalar::Scalar;
use crate::tokens::mentions;

#[derive(Clone)]
pub struct Claim {
    pub fact: Fact,
    /// The user's token that depends on it, and the scope of that.
    pub span: Span,
    pub scope: ScopeId,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Fact {
    /// No method of that name takes this very type as its receiver. It is `contested` if code that a module can
    /// see may have one. Around a closure any trait may be in scope.
    NoMethod { receiver: Ty, name: Ident, contested: bool },
    /// The type has no item of that name by itself, nor, if `or_prelude`, from a trait of Rust's prelude.
    NoItem { ty: Ty, name: Ident, or_prelude: bool },
    /// The type does not implement that trait of the module's.
    NoImpl { ty: Ty, of: usize },
    /// The type implements that generic trait for one choice of arguments only.
    OneImpl { ty: Ty, of: usize },
    /// The type does not implement that trait of the library's with that argument, if it takes one.
    NoOperator { ty: Ty, of: usize, argument: Option<Ty> },
    /// The type does not implement `Deref`.
    NoDeref(Ty),
    /// That struct or enum does not implement `Drop`.
    NoDestructor(usize),
    /// No module with the primitive's name has an item `name`, which has the type `ty`.
    OfPrimitive { scalar: Scalar, name: Ident, ty: Ty },
    /// These arguments meet the bounds of that impl. Coherence then rules out any other.
    Applies { owner: usize, args: Vec<Ty> },
    /// In a pattern the name is no constant, and so binds. `contested` is as for `NoMethod`.
    Binds { name: Ident, contested: bool },
}

impl Fact {
    /// The type that it is about, if it is about one.
    pub fn subject(&self) -> Option<&Ty> {
        match self {
            Self::NoMethod { receiver: ty, .. }
            | Self::NoItem { ty, .. }
            | Self::NoImpl { ty, .. }
            | Self::OneImpl { ty, .. }
            | Self::NoOperator { ty, .. }
            | Self::NoDeref(ty) => Some(ty),
            _ => None,
        }
    }

    /// Replaces the variables in its types, and says whether all were known.
    fn resolve(&mut self, table: &Table) -> bool {
        let types = match self {
            Self::NoMethod { receiver: ty, .. }
            | Self::NoItem { ty, .. }
            | Self::NoImpl { ty, .. }
            | Self::OneImpl { ty, .. }
            | Self::NoDeref(ty)
            | Self::OfPrimitive { ty, .. } => vec![ty],
            Self::NoOperator { ty, argument, .. } => [ty].into_iter().chain(argument).collect(),
            Self::Applies { args, .. } => args.iter_mut().collect(),
            Self::Binds { .. } | Self::NoDestructor(_) => Vec::new(),
        };
        types.into_iter().all(|ty| {
            *ty = table.resolve(ty);
            !ty.contains(&|inner| matches!(inner, Ty::Var(_)))
        })
    }
}

/// How a name was looked for.
pub(super) struct Search<'s> {
    pub name: &'s Ident,
    /// The receiver's type and what lies behind it, as far as the search went. For a path, its type.
    pub types: &'s [Ty],
    /// The receivers that were tried in vain, in order.
    pub passed: &'s [Ty],
}

impl Checker<'_, '_> {
    pub(super) fn claim(&mut self, span: Span, fact: Fact) {
        self.claim_in(self.env.scope, span, fact);
    }

    pub(super) fn claim_in(&mut self, scope: ScopeId, span: Span, mut fact: Fact) {
        if fact.resolve(&self.table) {
            self.program.notes.borrow_mut().claim(Claim { fact, span, scope });
        } else {
            self.open_claims.push(Claim { fact, span, scope });
        }
    }

    /// Passes on the claims that waited for types.
    pub(super) fn close_claims(&mut self) {
        for Claim { fact, span, scope } in std::mem::take(&mut self.open_claims) {
            self.claim_in(scope, span, fact);
        }
    }

    pub(super) fn is_users_type(&self, ty: &Ty) -> bool {
        let items = &self.program.items;
        matches!(self.peeled(ty).head(), Some(Head::Adt(adt)) if !items.in_library(items.adts[adt].scope))
    }

    /// Claims that rustc's search for the name ends at the same item.
    pub(super) fn claim_choice(&mut self, search: &Search<'_>, found: &Found) -> syn::Result<()> {
        if self.in_library() {
            return Ok(());
        }
        let (items, name, span) = (&self.program.items, search.name, search.name.span());
        let (owner, this) = (items.owner(found.0), self.self_type(found)?);
        self.refuse_bounds(search, owner, &this)?;
        let (implements, is_users) = (items.impls[owner].implements, items.is_users_impl(owner));
        if let Some(id) = implements.filter(|_| is_users) {
            self.require_in_scope(search, id, &this)?;
        }
        let rivals = self.users_traits_with(name);
        let contested = is_users || !rivals.is_empty() || self.is_users_type(&search.types[0]);
        for receiver in search.passed {
            self.claim(span, Fact::NoMethod { receiver: receiver.clone(), name: name.clone(), contested });
        }
        let may_not_apply = self.may_not_apply(owner, &this);
        if may_not_apply && matches!(self.source, Some(syn::Expr::MethodCall(_))) {
            let types: Vec<_> = self.table.resolve(&search.types[0]).behind().collect();
            let receivers: Vec<_> = types.iter().flat_map(Ty::receivers).collect();
            let (chosen, later) = receivers[search.passed.len()..].split_first().expect("one was chosen");
            // Every reference is `Clone`, and rustc itself confirms a `clone` where that shows.
            for receiver in later.iter().filter(|&other| other != chosen && name != "clone").cloned() {
                self.claim(span, Fact::NoMethod { receiver, name: name.clone(), contested });
            }
        }
        // At one step of the search, an inherent item comes before all others.
        let is_inherent = is_users && implements.is_none();
        if is_inherent && !may_not_apply || is_floats(items, owner) && self.takes_inherent(&this, name) {
            return Ok(());
        }
        let of_users_trait = implements.filter(|&id| items.is_users_trait(id));
        if !is_inherent {
            self.claim_no_item(&this, name, of_users_trait.is_some());
        }
        // A bound can bring in a trait that is not in scope, so the others must not apply at all.
        for &of in rivals.iter().filter(|&&id| Some(id) != implements) {
            for ty in search.types.iter().flat_map(Ty::receivers) {
                self.claim(span, Fact::NoImpl { ty, of });
            }
        }
        self.claim_one_impl(name, owner, this)
    }

    /// Whether rustc cannot be asked if the type meets the bounds of that impl, since it has no name beside that.
    fn may_not_apply(&self, owner: usize, this: &Ty) -> bool {
        let (items, declared) = (&self.program.items, &self.program.items.impls[owner]);
        let speller = Speller::new(self.program, declared.scope);
        let this = self.table.with_fallbacks(this);
        declared.has_bounds()
            && items.is_users_impl(owner)
            && this.contains(&|part| self.program.is_stand_in(part) || speller.lacks_name(part))
    }

    /// The methods of a trait that is not in scope exist only for a generic parameter with that bound. The checker
    /// cannot tell that parameter from the type that it stands for, so there the name must have no other meaning.
    fn require_in_scope(&mut self, search: &Search<'_>, id: usize, this: &Ty) -> syn::Result<()> {
        let (items, name) = (&self.program.items, search.name);
        let is_own = self.env.owner.is_some_and(|owner| items.impls[owner].implements == Some(id));
        if is_own || items.has_in_scope(self.env.scope, id) {
            return Ok(());
        }
        if !self.has_bound(this, id) || self.is_written_in_full() {
            let of = &items.traits[id].item.ident;
            let message = format!(
                "`{of}` has a `{name}` for this type, but is not in scope; import it, or rename that"
            );
            return Err(syn::Error::new(name.span(), message));
        }
        if matches!(self.source, Some(syn::Expr::MethodCall(_))) {
            let types: Vec<_> = self.table.resolve(&search.types[0]).behind().collect();
            for receiver in types.iter().flat_map(Ty::receivers) {
                self.claim(name.span(), Fact::NoMethod { receiver, name: name.clone(), contested: true });
            }
            self.claim(name.span(), Fact::NoDeref(self.peeled(this)));
        }
        Ok(())
    }

    /// The library's iterators are taken by value, where some methods of Rust's borrow them. A method that takes the
    /// iterator in an earlier way would come before those. Rust's iterators are too many to name, so this is confirmed
    /// in place.
    pub(super) fn note_borrowed_iterator(&self, ty: &Ty, name: &Ident) {
        let borrows = name == "len" || RESUMABLE.iter().any(|known| name == known);
        if let Some(source) = self.source.filter(|_| borrows && !self.in_library() && self.is_iterator(ty)) {
            self.program.notes.borrow_mut().call(source, Call::BorrowsIterator);
        }
    }

    /// The one impl in sight has given a literal its type. With another, rustc would have taken the `usual` type.
    pub(super) fn claim_literals(&mut self, name: &Ident, owner: usize, usual: &Ty) -> syn::Result<()> {
        let items = &self.program.items;
        match items.impls[owner].implements.filter(|_| items.is_users_impl(owner)) {
            Some(of) if items.is_users_trait(of) => {
                usual.behind().for_each(|ty| self.claim(name.span(), Fact::NoImpl { ty, of }));
                Ok(())
            }
            Some(_) => {
                Err(syn::Error::new(name.span(), "write the type of the literal before this, as in `2u8`"))
            }
            None => Ok(()),
        }
    }

    pub(super) fn users_traits_with(&self, name: &Ident) -> Vec<usize> {
        let items = &self.program.items;
        (0..items.traits.len())
            .filter(|&id| items.is_users_trait(id) && items.traits[id].declares(name))
            .collect()
    }

    /// Claims that a trait's item is not hidden by one that the type has itself. Where the item is the library's
    /// and the type is too, it stands for whichever Rust has.
    pub(super) fn claim_no_item(&mut self, this: &Ty, name: &Ident, of_users_trait: bool) {
        if of_users_trait || self.is_users_type(this) {
            let (ty, or_prelude) = (self.peeled(this), of_users_trait);
            self.claim(name.span(), Fact::NoItem { ty, name: name.clone(), or_prelude });
        }
    }

    /// Where an item is found by its name, the arguments of its trait play no part in choosing the impl. So there must be
    /// no other, or none that a coercion could make a difference to.
    pub(super) fn claim_one_impl(&mut self, name: &Ident, owner: usize, ty: Ty) -> syn::Result<()> {
        let items = &self.program.items;
        let is_generic = |&of: &usize| super::params(&items.traits[of].item.generics).count() > 0;
        let Some(of) =
            items.impls[owner].implements.filter(is_generic).filter(|_| items.is_users_impl(owner))
        else {
            return Ok(());
        };
        // With a parameter that its type does not settle, an impl stands for many.
        let item = items.impls[owner].item;
        let is_free = |word: &Ident| {
            super::params(&item.generics).any(|(param, _)| param == word)
                && !mentions(&item.self_ty, &|other| other == word)
        };
        let is_bare = |written: &syn::Type| matches!(written, syn::Type::Path(ty) if ty.path.get_ident().is_some_and(is_free));
        if !item.trait_.iter().any(|(path, _)| mentions(path, &is_free)) {
            self.claim(name.span(), Fact::OneImpl { ty, of });
        } else if trait_arguments(item).any(|written| !is_bare(written)) {
            let message = "Rust may choose another impl here by the trait's arguments, which kernels do not \
                           infer; use the operator, or write a function";
            return Err(syn::Error::new(name.span(), message));
        }
        Ok(())
    }

    pub(super) fn claim_no_operator(&mut self, of: usize, ty: &Ty, argument: Option<&Ty>) {
        self.claim(self.span(), Fact::NoOperator { ty: ty.clone(), of, argument: argument.cloned() });
    }
}

//! Refuses code in which a coercion could choose the impl.
//!
//! rustc coerces a value to whatever it has learnt of the wanted type by then. The checker may know less, and so keep a
//! `&[T; N]` where rustc has a `&[T]`. It does not learn types from bounds, a trait's arguments or an assertion's message.
//! So a variable that rustc may know in such a way must come to no type that a coercion could change. What rustc only
//! expects is left to `expectation`.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Error, Result};

use super::bounds::{HIDDEN, Supplier};
use super::claim::{Fact, Unlisted};
use super::parameters::{self, angled, trait_arguments};
use super::tree::{Expr, Kind};
use super::{Checker, Head, Sort, Table, Ty, params};
use crate::copies::address;
use crate::resolve::text;
use crate::tokens::mentions;

const SUITS_A_BOUND: &str = "Rust may coerce this to suit a bound; give it that type in a `let` first";

/// A generic argument that rustc may have settled before it looked at the values.
pub struct Watched<'a> {
    ty: Ty,
    name: &'a syn::Ident,
    /// Whether an input is a reference to it, so that a coercion of that can change it.
    is_behind_reference: bool,
    may_be_slice: bool,
    /// Whether the callee sees it only through one bound, for which a wrong argument finds no impl.
    is_confined: bool,
    /// Whether an impl may give it, which can name a pointer or a trait object. Any reference coerces to those.
    follows_impl: bool,
    source: Option<&'a syn::Expr>,
}

/// A type that rustc may know already, and that the checker learns only from its uses.
pub struct Unsure {
    ty: Ty,
    /// For where a reference could make the two differ.
    refusal: Error,
}

/// Whether a value of that type can be coerced to another.
pub(super) fn is_coercible(ty: &Ty) -> bool {
    let target = ty.pointee().and_then(Ty::head);
    ty.head() == Some(Head::RefMut) || matches!(target, Some(Head::Array | Head::Ref | Head::RefMut))
}

/// Whether it is a bound on an iterator, whose items have a type that kernels know.
fn is_iterators(bound: &syn::PathSegment) -> bool {
    text(&bound.ident).ends_with("Iterator")
}

/// Whether the types differ, but only in what coercions change.
fn differ_by_coercion(table: &Table, a: &Ty, b: &Ty) -> bool {
    fn erased(ty: &Ty, is_target: bool) -> Ty {
        match (ty.head(), ty.pointee()) {
            (_, Some(target)) if is_target => erased(target, true),
            (_, Some(target)) => erased(target, true).reference(false),
            (Some(Head::Array), _) if is_target => Ty::new(Head::Slice, [erased(&ty.args()[0], false)]),
            (Some(head), _) => Ty::new(head, ty.args().iter().map(|part| erased(part, false))),
            (None, _) => ty.clone(),
        }
    }
    let (a, b) = (table.with_fallbacks(a), table.with_fallbacks(b));
    a != b && erased(&a, false) == erased(&b, false)
}

impl<'a> Checker<'a, '_> {
    /// Watches those arguments of an item of the user's that are still open, and that rustc may learn in other ways.
    /// `owner` is its impl, whose arguments come first.
    pub(super) fn watch(
        &mut self,
        owner: Option<usize>,
        own: Option<&'a syn::Generics>,
        args: &[Ty],
        inputs: &[Ty],
        output: &Ty,
    ) {
        let owner = owner.map(|owner| self.program.items.impls[owner].item);
        let all: Vec<_> = owner.map(|owner| &owner.generics).into_iter().chain(own).collect();
        let bounds: Vec<_> = all.iter().flat_map(|generics| parameters::bounds(generics)).collect();
        let clauses = all.iter().flat_map(|generics| &generics.where_clause).flat_map(|all| &all.predicates);
        let is_parameter =
            |name: &syn::Ident| all.iter().flat_map(|all| params(all)).any(|(param, _)| param == name);
        let compound: Vec<_> =
            clauses.filter(|clause| !parameters::is_on_a_parameter(clause, &is_parameter)).collect();
        let has_references =
            self.bound_arguments.iter().any(|(.., ty)| ty.contains(&|part| part.pointee().is_some()));
        for ((name, _), arg) in all.iter().flat_map(|generics| params(generics)).zip(args) {
            let (ty, is_it) = (self.table.resolve(arg), |word: &syn::Ident| word == name);
            let is_open = |part: &Ty| matches!(part, Ty::Var(_)) && ty.contains(&|own| own == part);
            if !ty.contains(&is_open) || ty.head() == Some(Head::Fn) {
                continue;
            }
            let own_bounds = || bounds.iter().filter(|(on, _)| *on == name);
            let in_bounds = bounds.iter().filter(|(_, bound)| mentions(angled(bound), &is_it)).count();
            let in_header = compound.iter().any(|predicate| mentions(predicate, &is_it))
                || owner.into_iter().flat_map(trait_arguments).any(|written| mentions(written, &is_it));
            let follows_bound = in_header || in_bounds > 0;
            self.bounded.extend((follows_bound || own_bounds().count() > 0).then(|| ty.clone()));
            if !follows_bound {
                continue;
            }
            let is_alone = |input: Ty| input == ty || !input.contains(&is_open);
            let is_confined = in_bounds == 1
                && !(in_header || has_references || self.table.resolve(output).contains(&is_open))
                && own_bounds().all(|(_, bound)| self.program.items.only_allows_copies(&bound.ident))
                && inputs.iter().map(|input| self.table.resolve(input)).all(is_alone);
            let follows_impl = in_header
                || bounds.iter().any(|(_, bound)| mentions(angled(bound), &is_it) && !is_iterators(bound));
            self.watched.push(Watched { is_confined, follows_impl, ..self.watched(&all, name, &ty, inputs) });
        }
    }

    /// As `watch`, where any of the arguments may follow a bound.
    pub(super) fn watch_all(&mut self, all: &[&'a syn::Generics], args: &[Ty], inputs: &[Ty]) {
        for ((name, _), arg) in all.iter().flat_map(|generics| params(generics)).zip(args) {
            if !self.open_parts(arg).is_empty() {
                self.watched.push(self.watched(all, name, &self.table.resolve(arg), inputs));
            }
        }
    }

    fn watched(&self, all: &[&syn::Generics], name: &'a syn::Ident, ty: &Ty, inputs: &[Ty]) -> Watched<'a> {
        let refers = |input: &Ty| self.table.resolve(input).contains(&|part| part.pointee() == Some(ty));
        Watched {
            ty: ty.clone(),
            name,
            is_behind_reference: inputs.iter().any(refers),
            may_be_slice: all.iter().any(|generics| parameters::is_relaxed(generics, name)),
            is_confined: false,
            follows_impl: false,
            source: self.source,
        }
    }

    /// After a call in whose values no expectation could have changed a type.
    pub(super) fn release_confined(&mut self, function: &Expr<'a>) {
        let is_its = |watched: &Watched<'_>| watched.source.map(address) == function.source.map(address);
        self.watched.retain(|watched| !(watched.is_confined && is_its(watched)));
    }

    /// Whether the type has a variable that only the values may settle, and not what is expected of them.
    pub(super) fn is_watched(&self, ty: &Ty) -> bool {
        let holds = |part: &Ty| {
            let is_in = |watched: &Watched<'_>| self.table.resolve(&watched.ty).contains(&|own| own == part);
            self.table.sort(part) == Some(Sort::Any) && self.watched.iter().any(is_in)
        };
        self.table.resolve(ty).contains(&holds)
    }

    /// After the values of a call, or after a constant: notes which of its watched arguments are still open.
    pub(super) fn note_left_open(&mut self, item: &Ty) {
        let item = self.table.resolve(item);
        let is_left = |part: &Ty| item.contains(&|own| own == part);
        let mut found = Vec::new();
        for watched in &self.watched {
            let message = format!(
                "kernels infer no types from bounds; write `{}` out in the generic arguments",
                watched.name
            );
            let open = self.open_parts(&watched.ty).into_iter().filter(is_left);
            found.extend(open.map(|ty| Unsure { ty, refusal: Error::new_spanned(watched.source, &message) }));
        }
        self.unsure.append(&mut found);
    }

    /// Notes that rustc may know the parts of this type that are still open.
    pub(super) fn note_unsure(&mut self, ty: &Ty, refusal: &Error) {
        let open = self.open_parts(ty);
        self.unsure.extend(open.into_iter().map(|ty| Unsure { ty, refusal: refusal.clone() }));
    }

    pub(super) fn open_parts(&self, ty: &Ty) -> Vec<Ty> {
        let is_open = |part: &Ty| self.table.sort(part) == Some(Sort::Any);
        self.table.resolve(ty).subtypes().into_iter().filter(is_open).collect()
    }

    /// A pattern and a coercion both look through references, so neither tells what an open type behind them is.
    pub(super) fn refuse_looking_through(&self, ty: &Ty) -> Result<()> {
        let ty = self.peeled(ty);
        let is_it = |unsure: &&Unsure| self.open_parts(&unsure.ty).contains(&ty);
        self.unsure.iter().find(is_it).map_or(Ok(()), |unsure| Err(unsure.refusal.clone()))
    }

    /// At the end of inference.
    pub(super) fn refuse_coercible(&mut self) -> Result<()> {
        let is_indirect = |part: &Ty| part.pointee().is_some() || part.head() == Some(Head::Slice);
        if let Some(unsure) =
            self.unsure.iter().find(|unsure| self.table.resolve(&unsure.ty).contains(&is_indirect))
        {
            return Err(unsure.refusal.clone());
        }
        for watched in std::mem::take(&mut self.watched) {
            let Watched { ty, name, is_behind_reference, may_be_slice, follows_impl, source, .. } = watched;
            let ty = self.table.resolve(&ty);
            let is_target = ty.pointee().is_some() || may_be_slice && ty.array().is_some();
            let is_reference = follows_impl && ty.pointee().is_some();
            if is_behind_reference && is_target || is_reference || self.holds_coercible(&ty) {
                let message = format!(
                    "Rust may coerce this `{name}` from `{}` to another type; write the generic arguments out",
                    self.show(&ty)
                );
                return Err(Error::new_spanned(source, message));
            }
            self.claim_no_deref_in(&ty, source.span());
        }
        Ok(())
    }

    /// Claims that no `Deref` can coerce a reference in the type.
    fn claim_no_deref_in(&mut self, ty: &Ty, span: Span) {
        for part in self.table.resolve(ty).subtypes() {
            if part.pointee().is_some() && self.is_users_type(&part) && !self.in_library() {
                self.claim(span, Fact::Lacks { ty: self.peeled(&part), of: Unlisted::Deref });
            }
        }
    }

    /// No coercion reaches into a closure or an iterator.
    pub(super) fn holds_coercible(&self, ty: &Ty) -> bool {
        is_coercible(ty)
            || !self.program.is_stand_in(ty) && ty.args().iter().any(|part| self.holds_coercible(part))
    }

    /// Refuses the impl of that trait for `Self` and the trait's argument, if a bound asks for one that a coercion
    /// leads to.
    pub(super) fn refuse_near_bound(&self, of: usize, operands: &[Ty]) -> Result<()> {
        let is_near = |(id, this, argument): &(usize, Ty, Ty)| {
            let this = if *this == HIDDEN { &operands[0] } else { this };
            let [asked, found] = [&[this.clone(), argument.clone()], operands]
                .map(|types| Ty::new(Head::Tuple, types.iter().cloned()));
            *id == of && differ_by_coercion(&self.table, &asked, &found)
        };
        if self.bound_arguments.iter().any(is_near) {
            return Err(self.error(SUITS_A_BOUND));
        }
        self.refuse_other_argument(of, operands)
    }

    /// Refuses a reference as the argument of that trait, if the bounds on `Self` ask for another or may do so.
    pub(super) fn refuse_other_argument(&self, of: usize, operands: &[Ty]) -> Result<()> {
        let [left, right] = operands else { return Ok(()) };
        let (left, right) = (self.table.with_fallbacks(left), self.table.with_fallbacks(right));
        let on_it = self.bound_arguments.iter().filter(|(id, this, _)| *id == of && *this == left);
        let asked: Vec<_> = on_it.map(|(.., argument)| argument).collect();
        let has_foreign =
            self.bounds.iter().any(|bound| bound.on == left && bound.supplier == Supplier::Foreign);
        if right.pointee().is_some() && !asked.contains(&&right) && (has_foreign || !asked.is_empty()) {
            return Err(self.error(SUITS_A_BOUND));
        }
        Ok(())
    }

    /// rustc expects of the operand of `-` or `!` what it expects of the result, and a block or a call may oblige.
    pub(super) fn refuse_coercible_operand(&mut self, operand: &Expr<'a>) -> Result<()> {
        let is_fixed = match &operand.kind {
            Kind::Borrow { place, .. } => place.is_place(),
            _ => operand.is_place(),
        };
        if !is_fixed && self.holds_coercible(&self.table.resolve(&operand.ty)) {
            return Err(
                self.error("Rust may coerce this operand to the result's type; put it in a `let` first")
            );
        }
        if !is_fixed {
            self.claim_no_deref_in(&operand.ty, self.span());
        }
        Ok(())
    }
}

//! Refuses code in which a coercion could choose the impl.
//!
//! rustc coerces an argument to whatever it has learnt of the parameter by then: from the expected result, from a bound,
//! or from a trait's written arguments. The checker follows little of that, and so may keep `&[T; N]` where rustc has
//! `&[T]`. The value is the same. So it is enough that no such type reaches a generic parameter which can tell, or which
//! shows it to code that can.

use syn::{Error, Result};

use super::bounds::HIDDEN;
use super::parameters::{self, angled, trait_arguments};
use super::tree::{Expr, Kind};
use super::{Checker, Head, Sort, Table, Ty, params};
use crate::tokens::mentions;

/// The bounds by which no code can tell two types apart. The checker applies those of closures itself.
const BLIND: [&str; 7] = ["Copy", "Fn", "FnMut", "FnOnce", "Send", "Sized", "Sync"];

/// A generic argument that rustc may have settled before it looked at the values.
pub struct Watched<'a> {
    ty: Ty,
    name: &'a syn::Ident,
    /// Whether an input is a reference to it, so that a coercion of that can change it.
    is_behind_reference: bool,
    may_be_slice: bool,
    follows_bound: bool,
    /// Whether rustc has it from that bound, and the checker only from what is done with the result.
    is_from_use: bool,
    source: Option<&'a syn::Expr>,
}

/// Whether a value of that type can be coerced to another.
fn is_coercible(ty: &Ty) -> bool {
    let target = ty.pointee().and_then(Ty::head);
    ty.head() == Some(Head::RefMut) || matches!(target, Some(Head::Array | Head::Ref | Head::RefMut))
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
    /// `all` are the generics in scope there, the impl's first.
    pub(super) fn watch(
        &mut self,
        all: &[&'a syn::Generics],
        owner: Option<&'a syn::ItemImpl>,
        args: &[Ty],
        inputs: &[Ty],
        output: Option<&Ty>,
    ) {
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
            let is_blind = |bound: &syn::PathSegment| BLIND.iter().any(|blind| bound.ident == blind);
            let is_bounded = bounds.iter().any(|(on, bound)| *on == name && !is_blind(bound));
            let is_returned = output.is_some_and(|output| self.table.resolve(output).contains(&is_open));
            let in_bounds = bounds.iter().filter(|(_, bound)| mentions(angled(bound), &is_it)).count();
            let in_header = compound.iter().any(|predicate| mentions(predicate, &is_it))
                || owner.into_iter().flat_map(trait_arguments).any(|written| mentions(written, &is_it));
            let follows_bound = in_header || in_bounds > 0;
            self.bounded.extend((is_bounded || follows_bound).then(|| ty.clone()));
            // With one bound as its only use, a wrong argument finds no impl.
            let is_harmless = in_bounds == 1 && !(in_header || is_bounded || is_returned || has_references);
            if follows_bound && !is_harmless || is_bounded && is_returned {
                let refers =
                    |input: &Ty| self.table.resolve(input).contains(&|part| part.pointee() == Some(&ty));
                let is_behind_reference = inputs.iter().any(refers);
                let may_be_slice = all.iter().any(|generics| parameters::is_relaxed(generics, name));
                let source = self.source;
                self.watched.push(Watched {
                    ty,
                    name,
                    is_behind_reference,
                    may_be_slice,
                    follows_bound,
                    is_from_use: false,
                    source,
                });
            }
        }
    }

    /// Watches each variable of a call's result whose type other code sees too: a closure as its parameter, or the caller
    /// behind a `&mut`.
    pub(super) fn watch_shown(&mut self, function: &Expr<'a>, inputs: &[Ty], output: &Ty) {
        if self.in_library() {
            return;
        }
        let inputs: Vec<_> = inputs.iter().map(|input| self.table.resolve(input)).collect();
        let is_closure = !matches!(function.kind, Kind::Function(_)) && function.is_place();
        for open in self.table.resolve(output).subtypes() {
            let has_it = |ty: &Ty| ty.contains(&|part| *part == open);
            let uses = inputs.iter().flat_map(Ty::subtypes).filter(|part| *part == open).count();
            let shows = |part: &Ty| match (part.head(), part.args()) {
                (Some(Head::Fn), [params @ .., _]) => params.iter().any(has_it),
                (head, _) => head == Some(Head::RefMut) && uses > 1 && has_it(part),
            };
            let is_shown = is_closure && uses > 0 || inputs.iter().any(|input| input.contains(&shows));
            if is_shown && self.table.sort(&open) == Some(Sort::Any) {
                self.shown.push((open, self.source));
            }
        }
    }

    /// Whether the type has a variable that only the values may settle, and not what is expected of them.
    pub(super) fn is_watched(&self, ty: &Ty) -> bool {
        let holds = |part: &Ty| {
            let mut all =
                self.watched.iter().map(|watched| &watched.ty).chain(self.shown.iter().map(|(ty, _)| ty));
            self.table.sort(part) == Some(Sort::Any)
                && all.any(|ty| self.table.resolve(ty).contains(&|own| own == part))
        };
        self.table.resolve(ty).contains(&holds)
    }

    /// After the values of a call: notes which of its arguments they have left open.
    pub(super) fn note_left_open(&mut self, function: &Ty) {
        let function = self.table.resolve(function);
        for watched in self.watched.iter_mut().filter(|watched| watched.follows_bound) {
            let ty = self.table.shallow(&watched.ty);
            watched.is_from_use |=
                self.table.sort(&ty) == Some(Sort::Any) && function.contains(&|part| *part == ty);
        }
    }

    /// A pattern looks through references, so it does not tell what type a bound has given.
    pub(super) fn refuse_pattern_of_open(&self, pat: &syn::Pat, ty: &Ty) -> Result<()> {
        let is_it = |watched: &Watched<'_>| watched.is_from_use && self.table.shallow(&watched.ty) == *ty;
        if self.table.sort(ty) == Some(Sort::Any) && self.watched.iter().any(is_it) {
            return Err(Error::new_spanned(
                pat,
                "kernels infer no types from bounds; give this value a type",
            ));
        }
        Ok(())
    }

    /// At the end of inference.
    pub(super) fn refuse_coercible(&mut self) -> Result<()> {
        self.refuse_shown()?;
        for Watched { ty, name, is_behind_reference, may_be_slice, is_from_use, source, .. } in &self.watched
        {
            let ty = self.table.resolve(ty);
            let is_target = ty.pointee().is_some() || *may_be_slice && ty.array().is_some();
            let is_coerced = *is_from_use && matches!(ty.head(), Some(Head::Ref | Head::Slice));
            if *is_behind_reference && is_target || is_coerced || self.holds_coercible(&ty) {
                let message = format!(
                    "Rust may coerce this `{name}` from `{}` to another type; write the generic arguments out",
                    self.show(&ty)
                );
                return Err(Error::new_spanned(source, message));
            }
        }
        Ok(())
    }

    fn refuse_shown(&mut self) -> Result<()> {
        for (ty, source) in std::mem::take(&mut self.shown) {
            let ty = self.table.resolve(&ty);
            // A reference to an array is a common value in a `fold`, and few modules can tell it from a slice.
            let is_other = |part: &Ty| {
                is_coercible(part) && (part.head() != Some(Head::Ref) || part.args()[0].array().is_none())
            };
            if self.holds_coercible(&ty) && (ty.contains(&is_other) || self.tells_arrays_from_slices()?) {
                let message = format!(
                    "Rust may coerce a `{}` here to suit the result; write the generic arguments out, or a loop",
                    self.show(&ty)
                );
                return Err(Error::new_spanned(source, message));
            }
        }
        Ok(())
    }

    /// Whether a name can lead to one impl from a `&[T; N]`, and to another from a `&[T]`.
    fn tells_arrays_from_slices(&mut self) -> Result<bool> {
        let items = &self.program.items;
        let of_library = |&(owner, _): &(usize, _)| !items.is_users_impl(owner);
        for owner in (0..items.impls.len()).filter(|&owner| items.is_users_impl(owner)) {
            let header: Vec<_> = self.header(owner)?.into_iter().map(|(_, ty)| ty).collect();
            let mut rivals =
                items.associated.values().filter(|all| all.iter().any(|&(other, _)| other == owner));
            let is_array = header.first().is_some_and(|this| this.head() == Some(Head::Array));
            let is_indirect = |part: &Ty| part.pointee().is_some() || part.head() == Some(Head::Slice);
            if matches!(header.first(), Some(Ty::Var(_)))
                || header.iter().any(|ty| ty.contains(&is_indirect))
                || is_array && rivals.any(|all| all.iter().any(of_library))
            {
                return Ok(true);
            }
        }
        Ok(items.has_clone_that_does_more())
    }

    /// No coercion reaches into a closure or an iterator.
    fn holds_coercible(&self, ty: &Ty) -> bool {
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
            return Err(
                self.error("Rust may coerce this to suit a bound; give it that type in a `let` first")
            );
        }
        Ok(())
    }

    /// rustc expects of the operand of `-` or `!` what it expects of the result, and a block or a call may oblige.
    pub(super) fn refuse_coercible_operand(&self, operand: &Expr<'a>) -> Result<()> {
        let is_fixed = match &operand.kind {
            Kind::Borrow { place, .. } => place.is_place(),
            _ => operand.is_place(),
        };
        if !is_fixed && self.holds_coercible(&self.table.resolve(&operand.ty)) {
            return Err(
                self.error("Rust may coerce this operand to the result's type; put it in a `let` first")
            );
        }
        Ok(())
    }
}

//! Coerces values, and has rustc confirm each coercion that it could make otherwise.
//!
//! rustc coerces a value to whatever it has learnt of the wanted type by then. The checker may know less,
//! since it learns nothing from bounds or from an assertion's message. It then takes the value's own type for
//! the wanted one, and keeps a `&[T; N]` where rustc has a `&[T]`.
//!
//! No list of what rustc learns from could be trusted to be whole. So it may know every variable but the
//! *blank* ones: those that a call or a literal has just made, and that nothing has seen yet. Where a
//! coercion settles any other, and a reference takes part, the value is checked in place for having the
//! wanted type already. What rustc only expects of a type that the checker knows too is left to
//! `expectation`.

use syn::spanned::Spanned;
use syn::{Error, Result};

use super::claim::{Fact, Unlisted};
use super::expectation::Expect;
use super::parameters::{follows_a_bound, trait_arguments};
use super::tree::{Expr, Kind};
use super::{Checker, Head, Sort, Ty, params};
use crate::reference::Kept;
use crate::resolve::has_bounds;
use crate::tokens::mentions;

const MAY_BE_COERCED: &str = "Rust may coerce a reference here to a type that kernels do not infer; give this \
                              its type in a `let` first";

/// Where an expression starts among the checker's lists. What is added from there on lies inside it.
#[derive(Clone, Copy)]
pub struct Start {
    pub steerable: usize,
    site: usize,
    operand: usize,
    coercions: usize,
}

/// A place where a value has met a type, and settled a variable.
pub struct Site<'a> {
    source: Option<&'a syn::Expr>,
    value: Ty,
    /// Whether rustc may coerce the value otherwise, if that turns out to be a reference.
    is_doubtful: bool,
    /// The sites inside the value, if rustc may expect a type of it and pass that on to them.
    steered: std::ops::Range<usize>,
    /// How rustc can be asked, if it can.
    check: Option<Kept>,
}

/// The operand of `-` or `!`, with the types of the values at the sites inside it.
pub struct Operand<'a> {
    source: Option<&'a syn::Expr>,
    ty: Ty,
    inner: Vec<Ty>,
    /// Whether a part of its type was open, so that what is expected of the result may settle that.
    was_open: bool,
}

/// Whether a value of that type can be coerced to another that kernels have.
pub(super) fn is_coercible(ty: &Ty) -> bool {
    let target = ty.pointee().and_then(Ty::head);
    ty.head() == Some(Head::RefMut) || matches!(target, Some(Head::Array | Head::Ref | Head::RefMut))
}

impl<'a> Checker<'a, '_> {
    pub(super) fn start(&self) -> Start {
        Start {
            steerable: self.steerables.len(),
            site: self.sites.len(),
            operand: self.operands.len(),
            coercions: self.coercions,
        }
    }

    /// An expression that must have this type, or coerce to it.
    pub(super) fn coerced(&mut self, expr: &'a syn::Expr, ty: &Ty) -> Result<Expr<'a>> {
        let start = self.start();
        let value = self.expr(expr, &Expect::Type(ty.clone()))?;
        self.coerce_at(value, ty, Some(expr), start, true)
    }

    /// Coerces a value that has been checked, with any error at that expression. Of a branch, the type of an
    /// earlier one is not `expected`.
    pub(super) fn coerce_at(
        &mut self,
        value: Expr<'a>,
        ty: &Ty,
        source: Option<&'a syn::Expr>,
        start: Start,
        is_expected: bool,
    ) -> Result<Expr<'a>> {
        let (from, mark) = (self.table.resolve(&value.ty), self.table.mark());
        let (wanted, found) = (self.exposed_parts(ty), self.exposed_parts(&from));
        let reborrows = from.pointee().and(self.table.shallow(ty).head());
        // Between two types of Rust's own there is at most one coercion.
        let has_one_way = [ty, &from]
            .iter()
            .all(|ty| self.table.sort(&self.peeled(ty)) != Some(Sort::Any) && !self.is_users_type(ty));
        // Only what never gives a value has a blank type.
        let has_value = !self.table.is_blank(&from);

        let outer = std::mem::replace(&mut self.source, source);
        let coerced = self.coerce(value, ty);
        self.source = outer;
        let (coerced, given, taken) = (coerced?, self.table.resolve(&from), self.table.resolve(ty));
        if given != taken {
            self.coercions += 1;
            self.refuse_steered(&given, start.steerable)?;
        }
        if self.in_library() || !has_value || self.table.mark() == mark {
            return Ok(coerced);
        }

        let is_settled = |variable: &Ty| self.table.shallow(variable) != *variable;
        let settles_wanted = wanted.iter().any(is_settled);
        self.sites.push(Site {
            source,
            is_doubtful: !has_one_way && (settles_wanted || found.iter().any(is_settled)),
            steered: if settles_wanted && is_expected { start.site..self.sites.len() } else { 0..0 },
            check: self
                .check_since(start, reborrows)
                .filter(|_| is_expected && given.pointee() == taken.pointee()),
            value: from,
        });
        Ok(coerced)
    }

    /// Turns `&mut T` into `&T`, `&&T` into `&T`, and a reference to an array into one to a slice.
    fn coerce(&mut self, value: Expr<'a>, ty: &Ty) -> Result<Expr<'a>> {
        let (wanted, found) = (self.table.shallow(ty), value.ty.clone());
        if wanted.pointee().is_some() {
            self.claim_no_deref(&self.peeled(&found));
        }
        if self.table.unify(ty, &found) {
            return Ok(value);
        }
        if let Some(target) = wanted.pointee() {
            let is_mutable = wanted.head() == Some(Head::RefMut);
            if is_mutable && self.borrows_a_branching_reference(&value) {
                return Err(self.error(
                    "Rust coerces the value inside this borrow, and lends a copy; leave the `&mut` out",
                ));
            }
            let mut place = value;
            let leads_on =
                |head| matches!(head, Head::RefMut | Head::Array) || head == Head::Ref && !is_mutable;
            while self.table.shallow(&place.ty).head().is_some_and(leads_on) {
                place = self.step(place)?;
                if self.table.unify(target, &place.ty) {
                    return Ok(self.borrow(place, is_mutable));
                }
            }
        }
        Err(self.unify(ty, &found).expect_err("they did not unify before"))
    }

    /// Whether it borrows a block or a choice that gives a reference. rustc passes an expected type on to
    /// that.
    fn borrows_a_branching_reference(&self, value: &Expr<'a>) -> bool {
        let Kind::Borrow { place, .. } = &value.kind else { return false };
        matches!(place.kind, Kind::Block(..) | Kind::If(..) | Kind::Match(..) | Kind::Labelled(..))
            && self.table.shallow(&place.ty).pointee().is_some()
            || self.borrows_a_branching_reference(place)
    }

    /// A generic type has fields and elements, and is coerced, only through `Deref`.
    pub(super) fn claim_no_deref(&mut self, ty: &Ty) {
        if self.is_users_type(ty) && self.may_have_unknown_bound(ty) {
            self.claim(self.span(), Fact::Lacks { ty: ty.clone(), of: Unlisted::Deref });
        }
    }

    /// Notes a value that the checker takes as it is, and of which rustc may expect a type. `reborrows` is
    /// the kind of reference that this type surely is.
    pub(super) fn note_uncoerced(
        &mut self,
        value: &Expr<'a>,
        start: Start,
        is_doubtful: bool,
        reborrows: Option<Head>,
    ) {
        if !self.in_library() {
            self.sites.push(Site {
                source: value.source,
                value: value.ty.clone(),
                is_doubtful,
                steered: if value.is_place() { 0..0 } else { start.site..self.sites.len() },
                check: self.check_since(start, reborrows),
            });
        }
    }

    /// rustc coerces a right operand to the type that the one impl for the left takes, or that a bound leads
    /// to.
    pub(super) fn note_right_operand(&mut self, left: &Ty, right: &Expr<'a>, start: Start) {
        if self.may_choose_sooner([left, &right.ty]) {
            // To rustc a generic parameter is no reference, whatever it stands for.
            let is_doubtful = self.table.bounds_if_opaque(&right.ty).is_none();
            let head = self.table.shallow(&right.ty).head();
            self.note_uncoerced(
                right,
                start,
                is_doubtful,
                head.filter(|_| !self.generic_arguments().contains(&self.table.resolve(&right.ty))),
            );
        }
    }

    /// Whether rustc may know the impl for these operands without the type of the second.
    pub(super) fn may_choose_sooner(&self, operands: [&Ty; 2]) -> bool {
        !self.bounds.is_empty() || operands.iter().any(|ty| !self.exposed_parts(ty).is_empty())
    }

    /// The check for a value that began there. It hides what is expected of the value, which must not matter
    /// inside it.
    fn check_since(&self, start: Start, reborrows: Option<Head>) -> Option<Kept> {
        let check = match reborrows {
            Some(Head::Ref) => Kept::Shared,
            Some(Head::RefMut) => Kept::Mutable,
            _ => Kept::Value,
        };
        self.operands[start.operand..].iter().all(|operand| !operand.was_open).then_some(check)
    }

    /// Whether a value has been coerced since then, or may be by rustc.
    pub(super) fn may_have_coerced(&self, start: Start) -> bool {
        self.coercions > start.coercions || self.sites[start.site..].iter().any(|site| site.is_doubtful)
    }

    /// Notes a value that rustc may coerce if it is a reference, in a place that has no room for a check.
    pub(super) fn note_doubtful(&mut self, source: Option<&'a syn::Expr>, value: Ty) {
        if !self.in_library() {
            self.sites.push(Site { source, value, is_doubtful: true, steered: 0..0, check: None });
        }
    }

    /// rustc expects of the operand of `-` or `!` what it expects of the result, and a block or a call may oblige.
    pub(super) fn note_operand(&mut self, operand: &Expr<'a>, start: Start) {
        let is_fixed = match &operand.kind {
            Kind::Borrow { place, .. } => place.is_place(),
            _ => operand.is_place(),
        };
        if !is_fixed && !self.in_library() {
            let inner = self.sites[start.site..].iter().map(|site| site.value.clone()).collect();
            let parts = self.table.resolve(&operand.ty);
            let was_open = parts.args().iter().any(|part| part.contains(&|part| matches!(part, Ty::Var(_))));
            self.operands.push(Operand { source: operand.source, ty: operand.ty.clone(), inner, was_open });
        }
    }

    /// At the end of inference: the values that get a check.
    pub(super) fn kept_values(&self) -> Result<Vec<(&'a syn::Expr, Kept)>> {
        let is_reference = |site: &Site<'_>| self.table.shallow(&site.value).pointee().is_some();
        let needs_check = |site: &&Site<'a>| {
            // A check would hide a closure's signature from it, and no impl can tell one closure from
            // another.
            self.peeled(&site.value).head() != Some(Head::Fn)
                && (site.is_doubtful && is_reference(site)
                    || self.sites[site.steered.clone()].iter().any(is_reference))
        };
        let checked = |site: &Site<'a>| {
            site.source.zip(site.check).ok_or_else(|| Error::new_spanned(site.source, MAY_BE_COERCED))
        };
        self.sites.iter().filter(needs_check).map(checked).collect()
    }

    /// At the end of inference, for what `note_operand` has noted.
    pub(super) fn refuse_coercible_operands(&mut self) -> Result<()> {
        for Operand { source, ty, inner, .. } in std::mem::take(&mut self.operands) {
            let ty = self.table.resolve(&ty);
            if self.holds_coercible(&ty) {
                let message = "Rust may coerce this operand to the result's type; put it in a `let` first";
                return Err(Error::new_spanned(source, message));
            }
            for part in ty.subtypes().iter().chain(&inner) {
                let target = self.table.resolve(&self.peeled(part));
                let is_reference = self.table.shallow(part).pointee().is_some();
                if is_reference && self.is_users_type(&target) && ty.contains(&|own| *own == target) {
                    self.claim(source.span(), Fact::Lacks { ty: target, of: Unlisted::Deref });
                }
            }
        }
        Ok(())
    }

    /// Exposes those arguments of an item of the user's that rustc may learn from its bounds. `owner` is its
    /// impl, whose arguments come first.
    pub(super) fn expose_bounded(&mut self, owner: Option<usize>, own: Option<&syn::Generics>, args: &[Ty]) {
        let owner = owner.map(|owner| &self.program.items.impls[owner]);
        let all: Vec<_> = owner.map(|owner| &owner.item.generics).into_iter().chain(own).collect();
        let in_header: Vec<_> = owner.into_iter().flat_map(|owner| trait_arguments(owner.item)).collect();
        // rustc prefers a bound of the caller's to any impl of that trait.
        let is_callers =
            owner.and_then(|owner| owner.implements).is_some_and(|id| self.may_have_bound_of(id));
        if !is_callers && in_header.is_empty() && !all.iter().any(|generics| has_bounds(generics)) {
            return;
        }
        self.bounded.extend_from_slice(args);
        for ((name, _), arg) in all.iter().flat_map(|generics| params(generics)).zip(args) {
            // A bound on a type of which anything is known may have one impl.
            if is_callers
                || self.table.sort(arg).is_none()
                || follows_a_bound(&all, name)
                || in_header.iter().any(|written| mentions(written, &|word| word == name || word == "Self"))
            {
                self.table.expose(arg);
            }
        }
    }

    pub(super) fn open_parts(&self, ty: &Ty) -> Vec<Ty> {
        let is_open = |part: &Ty| self.table.sort(part) == Some(Sort::Any);
        self.table.resolve(ty).subtypes().into_iter().filter(is_open).collect()
    }

    /// Whether the whole type is a variable that rustc may know.
    pub(super) fn is_exposed(&self, ty: &Ty) -> bool {
        self.table.sort(ty) == Some(Sort::Any) && !self.table.is_blank(ty)
    }

    /// The variables in the type that rustc may know.
    pub(super) fn exposed_parts(&self, ty: &Ty) -> Vec<Ty> {
        self.open_parts(ty).into_iter().filter(|part| !self.table.is_blank(part)).collect()
    }

    /// No coercion reaches into a closure.
    pub(super) fn holds_coercible(&self, ty: &Ty) -> bool {
        is_coercible(ty)
            || ty.head() != Some(Head::Fn) && ty.args().iter().any(|part| self.holds_coercible(part))
    }
}

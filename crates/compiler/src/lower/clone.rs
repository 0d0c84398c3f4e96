//! `Clone` and `Copy`: the derived impls, the built-in ones, and those that the macro adds.

use super::value::{Place, Value};
use super::{Flow, Lowerer, Stop};
use crate::ir::Atom;
use crate::resolve::{Impl, derives, deriving, is_impl_of};
use crate::types::claim::{Claim, Fact};
use crate::types::guess::UNLEARNT;
use crate::types::{Head, Ty, params};

impl<'a> Lowerer<'a, '_> {
    pub(super) fn clone_of(&mut self, place: &Place<'a>) -> Flow<Value<'a>> {
        let ty = &place.ty;
        if ty.scalar().is_some() || ty.pointee().is_some() {
            return self.load(place);
        }
        if let Some(own) = self.handwritten("Clone", "clone", ty)? {
            if self.handwritten("Clone", "clone_from", ty)?.is_some() {
                let ty = self.show(ty);
                return self
                    .error(format!("Rust may call the `clone_from` of `{ty}` here; remove it, or copy"));
            }
            return self.call_handwritten(own, vec![place.clone().borrow()]);
        }
        if ty.head() == Some(Head::Fn) || self.program.is_iterator(ty) {
            return self.clone_of_closure(place);
        }
        if self.is_cloned_by_copying(ty)? {
            return self.load(place);
        }
        let Some(adt) = self.program.as_enum(ty) else {
            let fields = 0..self.part_types(ty)?.len();
            let clones = fields.map(|i| self.field(place, i).and_then(|field| self.clone_of(&field)));
            return Ok(Value::Parts(clones.collect::<Flow<_>>()?));
        };
        self.clone_of_variant(place, self.program.items.adts[adt].variants.len() - 1)
    }

    /// The clone of an enum that is that variant, or an earlier one.
    fn clone_of_variant(&mut self, place: &Place<'a>, variant: usize) -> Flow<Value<'a>> {
        let is_this = if variant == 0 { Atom::TRUE } else { self.is_variant(place, variant)? };
        let clone = |this: &mut Self| {
            let fields = this.field(place, 1 + variant).and_then(|fields| this.clone_of(&fields))?;
            this.variant(&place.ty, variant, fields)
        };
        self.branch(is_this, &place.ty, clone, |this| this.clone_of_variant(place, variant - 1))
    }

    /// The type of a closure does not say what it holds, so no `Clone` in the module may do more than copy.
    fn clone_of_closure(&mut self, place: &Place<'a>) -> Flow<Value<'a>> {
        if self.has_shared_capture {
            return self.error(
                "this may hold a closure that changes and consumes a variable; move that into a `let mut` \
                 inside it",
            );
        }
        if self.program.items.has_clone_that_does_more() {
            return self.error(
                "kernels cannot clone a closure or an iterator in a module with a hand-written `clone`; \
                 make it again",
            );
        }
        self.claim_no_unseen_clone()?;
        self.load(place)
    }

    /// Claims that no type of the user's has a `Clone` outside the module.
    fn claim_no_unseen_clone(&self) -> Flow<()> {
        let items = &self.program.items;
        let users: Vec<_> =
            (0..items.adts.len()).filter(|&id| !items.in_library(items.adts[id].scope)).collect();
        // An impl can be written for the arguments that fail a generic type's own, such as a `&mut`.
        if users.iter().any(|&id| items.adts[id].generics.type_params().count() > 0) {
            return self.error(
                "kernels cannot clone a closure or an iterator in a module with generic types; make it again",
            );
        }
        let of = self.program.standard_trait("Clone");
        for id in users.into_iter().filter(|&id| !items.is_made_copy(id)) {
            let adt = &items.adts[id];
            let is_own = |other: &Impl<'_>| other.implements == Some(of) && items.copies_or_clones(other, id);
            if !derives(adt.attrs, "Clone") && !items.impls.iter().any(is_own) {
                let fact =
                    Fact::NoImpl { ty: Ty::new(Head::Adt(id), params(adt.generics).map(|_| UNLEARNT)), of };
                self.program.notes.borrow_mut().claim(Claim::new(fact, adt.name.span(), adt.scope));
            }
        }
        Ok(())
    }

    /// For a type without a hand-written `Clone`.
    pub(super) fn is_cloned_by_copying(&self, ty: &Ty) -> Flow<bool> {
        if let Some(Head::Adt(adt)) = ty.head()
            && let adt = &self.program.items.adts[adt]
            && !self.program.items.in_library(adt.scope)
        {
            let Some(clone) = deriving(adt.attrs, "Clone") else {
                // The macro gives such a struct a `Clone` that copies.
                let mut impls = self.program.items.impls.iter();
                let has_another = impls.any(|other| is_impl_of(other.item, "Clone", adt.name));
                return if self.is_copy(ty)? && !derives(adt.attrs, "Copy") && !has_another {
                    Ok(true)
                } else {
                    self.require_derived(ty, "Clone").map(|()| true)
                };
            };
            self.require_bounds_of_derive(ty, "Clone")?;
            // A derive that has seen `Copy` takes a short cut.
            if adt.generics.type_params().count() == 0 {
                let copies =
                    deriving(adt.attrs, "Copy") == Some(clone) || self.are_parts_cloned_by_copying(ty)?;
                if !copies && self.program.items.has_clone_that_does_more() {
                    // Which other attributes let it see that is up to rustc, so the type must not be `Copy`
                    // at all.
                    let fact = Fact::NoImpl { ty: ty.clone(), of: self.program.standard_trait("Copy") };
                    self.program.notes.borrow_mut().claim(Claim::new(fact, adt.name.span(), adt.scope));
                }
                return Ok(copies);
            }
        }
        self.are_parts_cloned_by_copying(ty)
    }

    fn are_parts_cloned_by_copying(&self, ty: &Ty) -> Flow<bool> {
        let parts = if ty.array().is_some() { ty.args()[..1].into() } else { self.program.parts(ty)? };
        parts.iter().try_fold(true, |all, part| {
            Ok(all
                && match part.head() {
                    None | Some(Head::Ref) => true,
                    Some(Head::Fn) => false,
                    _ => {
                        self.handwritten("Clone", "clone", part)?.is_none()
                            && self.is_cloned_by_copying(part)?
                    }
                })
        })
    }

    /// Whether the type is known to be `Copy`.
    pub(super) fn is_copy(&self, ty: &Ty) -> Flow<bool> {
        let items = &self.program.items;
        let is_plain = match ty.head() {
            None | Some(Head::Ref) => return Ok(true),
            Some(Head::Array) => return self.is_copy(&ty.args()[0]),
            Some(Head::Tuple) => true,
            Some(Head::Adt(id)) if items.in_library(items.adts[id].scope) => {
                ["Option", "Result", "Ordering", "Grid", "Index", "ConversionError"]
                    .iter()
                    .any(|name| self.program.is(ty, name))
            }
            Some(Head::Adt(id)) => {
                let adt = &items.adts[id];
                // The derive asks it of each argument, even of one that stands only behind a reference.
                let all_arguments =
                    ty.args().iter().try_fold(true, |all, arg| Ok::<_, Stop>(all && self.is_copy(arg)?))?;
                // It asks that of associated types too, and no bound that the checker follows says so.
                all_arguments
                    && !adt.has_projection()
                    && (items.is_made_copy(id) || derives(adt.attrs, "Copy"))
            }
            Some(Head::RefMut | Head::Slice | Head::Fn | Head::Generic(_)) => false,
        };
        self.program.parts(ty)?.iter().try_fold(is_plain, |all, part| Ok(all && self.is_copy(part)?))
    }
}

//! The library's methods whose types, in Rust, come from traits that this checker does not solve.

use syn::{Error, Result};

use super::claim::Fact;
use super::select::Found;
use super::tree::{Expr, Kind};
use super::{Checker, Head, Sort, Ty, params};
use crate::tokens::mentions;

/// These take an iterator by `&mut`, and leave the rest of it for later.
pub(super) const RESUMABLE: [&str; 7] = ["any", "all", "find", "find_map", "position", "next", "nth"];

impl<'a> Checker<'a, '_> {
    pub(super) fn is_iterator(&self, ty: &Ty) -> bool {
        let ty = self.table.erased(ty);
        self.program.is_iterator(&ty)
            || ["Range", "RangeInclusive", "RangeFrom"].iter().any(|name| self.program.is(&ty, name))
    }

    /// An iterator here has no state, so nothing may count on its having advanced.
    pub(super) fn refuse_resuming(&self, receiver: &Expr<'a>, name: &syn::Ident) -> Result<()> {
        let ty = self.table.erased(&receiver.ty);
        let is_lent = ty.head() == Some(Head::RefMut) && self.is_iterator(&self.peeled(&ty));
        if is_lent
            || (self.is_iterator(&ty)
                && receiver.is_place()
                && !self.in_library()
                && RESUMABLE.iter().any(|known| name == known))
        {
            return Err(self.error("kernels cannot leave an iterator half used; call this on the iterator where it is made, or loop over indices"));
        }
        Ok(())
    }

    /// Whether a trait that is not Rust's may be in scope with a method of that name.
    pub(super) fn may_have_unseen_rival(&self, name: &syn::Ident) -> bool {
        self.program.is_closure || self.may_have_rival_in_module(name)
    }

    /// The same, but for the traits around a closure.
    pub(super) fn may_have_rival_in_module(&self, name: &syn::Ident) -> bool {
        self.program.items.has_foreign_derive || !self.users_traits_with(name).is_empty()
    }

    /// Before a method is looked for in a more general iterator, whose claims say nothing of this type's
    /// bounds, nor of a reference to it.
    pub(super) fn refuse_rivals_of_iterator(&mut self, receiver: &Ty, name: &syn::Ident) -> Result<()> {
        if self.in_library() || !self.is_iterator(&self.peeled(receiver)) {
            return Ok(());
        }
        if self.may_have_unseen_rival(name) && self.table.shallow(receiver).pointee().is_some() {
            let message = format!("another trait may have `{name}` for this reference; add a `*`");
            return Err(Error::new(name.span(), message));
        }
        self.refuse_unknown_items(std::slice::from_ref(receiver), name, false)
    }

    /// A number whose type is still open has only the methods of traits, so another trait's could come before
    /// that of its type.
    pub(super) fn refuse_bare_literal(&self, receiver: &Ty, name: &syn::Ident) -> Result<()> {
        let (items, number) = (&self.program.items, self.peeled(receiver));
        let is_ordered = items.traits[self.program.standard_trait("Ord")].declares(name);
        let is_open = self.table.sort(&number).is_some_and(|sort| !(sort == Sort::Int && is_ordered));
        if is_open && !self.in_library() && self.may_have_unseen_rival(name) {
            let message =
                "Rust does not know the type of this number yet; give its literal a suffix, as in `2u8`";
            return Err(Error::new(name.span(), message));
        }
        Ok(())
    }

    /// Whether the receiver may be a literal whose type the checker knows sooner than rustc, which until then
    /// takes another trait's method. Where the trait is the module's, a claim refuses that for all but a
    /// float's own.
    pub(super) fn may_know_sooner(&self, receiver: &Ty, name: &syn::Ident) -> bool {
        let number = self.peeled(receiver);
        let has_rival = self.program.is_closure
            || self.takes_inherent(&number, name) && self.may_have_rival_in_module(name);
        !self.in_library() && has_rival && number.scalar().is_some_and(|ty| ty.is_int() || ty.is_float())
    }

    /// A reference to an integer is `Ord` itself, so in Rust these give a reference just as deep.
    pub(super) fn refuse_extreme_of_references(
        &self,
        receiver: &Ty,
        name: &syn::Ident,
        derefs: usize,
    ) -> Result<()> {
        let is_extreme = ["min", "max", "clamp"].iter().any(|known| name == known);
        if is_extreme
            && derefs > 0
            && !self.in_library()
            && !self.is_extreme_of_target(&self.peeled(receiver))
        {
            return Err(Error::new(name.span(), "Rust compares the references here; add a `*` to each"));
        }
        Ok(())
    }

    /// Whether a reference to the type is not `Ord`, so that `min` and its kin are the type's own.
    fn is_extreme_of_target(&self, ty: &Ty) -> bool {
        let ordered = self.standard("Ord");
        self.table.is_float(ty) || ty.is_generic() && !self.has_bound(ty, ordered)
    }

    /// Whether Rust runs the closure for skipped items depends on what consumes the iterator.
    pub(super) fn refuse_skipping(&self, receiver: &Expr<'a>, name: &syn::Ident) -> Result<()> {
        if name == "skip" && self.program.is(&self.table.shallow(&receiver.ty), "Mapped") {
            return Err(Error::new(name.span(), "in kernels `skip` cannot follow `map`; call it first"));
        }
        Ok(())
    }

    /// The library's functions have the generic parameters of Rust's, in the same order, but for `zip` and
    /// for those that they lack.
    pub(super) fn refuse_other_generics(
        &self,
        id: usize,
        written: Option<&syn::AngleBracketedGenericArguments>,
    ) -> Result<()> {
        let sig = self.program.items.functions[id].sig;
        let takes_iterator = sig.ident == "zip" && !mentions(&sig.output, &|name| name == "Option");
        match written.filter(|written| takes_iterator || params(&sig.generics).count() < written.args.len()) {
            Some(written) => Err(Error::new_spanned(
                written,
                "in kernels this has other generic arguments; leave them out",
            )),
            None => Ok(()),
        }
    }

    /// For a library function that the user names by a path. These take or give one type where Rust's have
    /// many, and only a method call has room for the checks of that.
    pub(super) fn check_library_path(&mut self, found: &Found, name: &syn::Ident) -> Result<()> {
        let this = self.self_type(found).map(|this| self.table.resolve(&this))?;
        let is_slice = this.head() == Some(Head::Slice);
        if name == "partial_cmp" {
            self.claim_one_order_of(this);
        } else if name == "try_into"
            || is_slice && (name == "get" || name == "get_mut")
            || !is_slice && name == "contains"
        {
            return Err(Error::new(name.span(), "in kernels this has no path; call it as a method"));
        }
        Ok(())
    }

    /// The argument of `cmp` or `partial_cmp`, for a receiver that is `Ord` as a reference. The library has
    /// only the methods of the `number` behind that.
    fn compared_reference(&mut self, arg: &'a syn::Expr, given: Ty, number: &Ty) -> Result<Expr<'a>> {
        let wanted = if given.head() == Some(Head::Ref) { given } else { given.reference(false) };
        let arg = self.coerced(arg, &wanted)?;
        for compared in self.table.resolve(&wanted).behind().skip(1) {
            self.claim_one_order_of(compared);
        }
        self.coerce_at(arg, number, self.source)
    }

    fn claim_one_order_of(&mut self, ty: Ty) {
        let of = self.program.standard_trait("PartialOrd");
        self.claim(self.span(), Fact::OneImpl { ty, of });
    }

    /// The argument of a library method, where it is not simply what is written. `given` is the receiver's
    /// type before it was adjusted.
    pub(super) fn special_arguments(
        &mut self,
        call: &'a syn::ExprMethodCall,
        given: &Ty,
        receiver: &Ty,
    ) -> Result<Option<Vec<Expr<'a>>>> {
        let (ty, Some(arg)) = (self.table.shallow(receiver), call.args.first()) else { return Ok(None) };
        if call.method == "expect" && ["Option", "Result"].iter().any(|name| self.program.is(&ty, name)) {
            let message = "kernels have no text; write the message of `expect` as a literal";
            return matches!(arg, syn::Expr::Lit(_))
                .then(|| Some(Vec::new()))
                .ok_or_else(|| Error::new_spanned(arg, message));
        }
        let given = self.table.shallow(given);
        let is_nested = given.head() == Some(Head::RefMut) || self.references_around(&given) > 1;
        if (call.method == "cmp" || call.method == "partial_cmp") && is_nested && !self.in_library() {
            return self.compared_reference(arg, given, receiver).map(|arg| Some(vec![arg]));
        }
        if call.method != "zip" || !self.program.is(&ty, "Iter") {
            return Ok(None);
        }
        let other = self.infer(arg)?;
        let other = self
            .library_call(other, "into_iter")?
            .map(|other| self.library_call(other, "zipped"))
            .transpose()?
            .flatten();
        let message = "kernels zip ranges, arrays and slices; call `map` and `filter` after `zip`";
        other.map(|other| Some(vec![other])).ok_or_else(|| Error::new_spanned(arg, message))
    }

    /// The argument of a slice's `get` or `get_mut`, if it is a range. The library has other methods for
    /// that.
    pub(super) fn range_to_get(
        &mut self,
        call: &'a syn::ExprMethodCall,
        receiver: &Ty,
    ) -> Result<Option<Expr<'a>>> {
        let gets = (call.method == "get" || call.method == "get_mut")
            && self.peeled(receiver).head() == Some(Head::Slice);
        // The other kinds of expression must not be checked twice.
        let Some(arg @ (syn::Expr::Range(_) | syn::Expr::Path(_))) = call.args.first().filter(|_| gets)
        else {
            return Ok(None);
        };
        let arg = self.infer(arg)?;
        if !matches!(self.table.shallow(&arg.ty).head(), Some(Head::Adt(_))) {
            return Ok(None);
        }
        self.range_of_indices(&arg.ty);
        Ok(Some(arg))
    }

    /// Adds what the bounds of a library method say of its types.
    pub(super) fn apply_library_bounds(&mut self, name: &syn::Ident, call: &Expr<'a>) -> Result<()> {
        let Kind::Call(_, args) = &call.kind else { return Ok(()) };
        let receiver = self.table.shallow(&args[0].ty);
        let name = crate::resolve::text(name);
        if name == "slice" && self.program.is(&receiver, "Grid") {
            // It takes a range of references too.
            if let Ty::App(Head::Adt(_), bounds) = self.table.shallow(&args[2].ty)
                && !self.is_users_type(&args[2].ty)
            {
                bounds.iter().try_for_each(|bound| self.unify(&Ty::USIZE, bound))?;
            }
        }
        if !self.program.is(&receiver, "Walk") {
            return Ok(());
        }
        let inner = match name.as_str() {
            "sum" | "product" => {
                return self.require_total(call.ty.clone(), receiver.args()[0].clone());
            }
            "chain" => args[1].ty.clone(),
            "flatten" => receiver.args()[0].clone(),
            "flat_map" => self.table.shallow(&args[1].ty).args()[1].clone(),
            _ => return Ok(()),
        };
        let (_, item) = self.looped(self.node(Kind::Block(Vec::new(), None), inner))?;
        self.unify(&self.table.shallow(&call.ty).args()[0], &item)
    }

    pub(super) fn range_of_indices(&mut self, range: &Ty) {
        if let Ty::App(Head::Adt(_), bounds) = self.table.shallow(range)
            && !self.is_users_type(range)
        {
            bounds.iter().for_each(|bound| _ = self.table.unify(bound, &Ty::USIZE));
        }
    }
}

//! Chooses among the `impl`s that have an item of some name.

use quote::{ToTokens, quote};
use syn::{Error, Ident, Result, TypeParamBound};

use super::choice::Search;
use super::claim::Fact;
use super::parameters::{self, trait_arguments};
use super::tree::Instance;
use super::{Checker, Head, Ty};
use crate::resolve::{Def, Function, Home, Items, text};
use crate::scalar::Scalar;
use crate::tokens::{NOT_RUSTS, find_mark, find_path_from, mentions};

/// An item of an `impl`, with the arguments of that `impl`.
pub type Found = (Def, Vec<Ty>);

/// Whether it is the library's impl for both floats.
pub(super) fn is_floats(items: &Items<'_>, owner: usize) -> bool {
    !items.is_users_impl(owner) && mentions(&items.impls[owner].item.generics, &|bound| bound == "Float")
}

impl<'a> Checker<'a, '_> {
    /// Gives an `impl` fresh arguments, and keeps them if `fits` accepts it and they meet its bounds.
    /// `fits` runs among the `impl`'s own names.
    fn try_impl(
        &mut self,
        owner: usize,
        fits: &impl Fn(&mut Self, usize) -> Result<bool>,
    ) -> Result<Option<Vec<Ty>>> {
        let item = &self.program.items.impls[owner];
        let args = self.arguments(&item.item.generics, None)?;
        // An impl for a type that kernels lack is for the host.
        let Ok(env) = self.env_of(Home::in_impl(item.scope, owner), None, &args) else {
            return Ok(None);
        };
        // A trial may be undone, and so must leave no question pending.
        let outer = std::mem::replace(&mut self.reads_callee, false);
        let accepted =
            self.within(env, |checker| Ok(fits(checker, owner)? && checker.meets_all(&item.item.generics)));
        self.reads_callee = outer;
        Ok(accepted?.then_some(args))
    }

    /// Among an `impl`'s names: whether its arguments meet the bounds that sort numbers, and `Sized`. Of the others,
    /// `Fact::Applies` has rustc confirm that they hold.
    fn meets_all(&self, generics: &syn::Generics) -> bool {
        let items = &self.program.items;
        let is_met = |(param, bound): (&Ident, &TypeParamBound)| match self.in_library() {
            true => parameters::trait_name(bound).is_none_or(|bound| self.meets(param, &bound.ident)),
            false => items
                .traits_in(self.env.scope, [bound])
                .into_iter()
                .all(|id| items.is_users_trait(id) || self.meets(param, &items.traits[id].item.ident)),
        };
        let is_unsized = |param: &syn::TypeParam| {
            self.local_type(&param.ident)
                .is_some_and(|ty| self.table.shallow(&ty).head() == Some(Head::Slice))
                && !parameters::is_relaxed(generics, &param.ident)
        };
        parameters::whole_bounds(generics).all(is_met)
            && (self.in_library() || !generics.type_params().any(is_unsized))
    }

    fn meets(&self, param: &Ident, bound: &Ident) -> bool {
        let Some(ty) = self.local_type(param) else { return true };
        let table = &self.table;
        table.sort(&ty) == Some(super::Sort::Any)
            || match text(bound).as_str() {
                "Int" => table.is_int(&ty),
                "Float" => table.is_float(&ty),
                "Number" => table.is_int(&ty) || table.is_float(&ty),
                "Scalar" => table.is_scalar(&ty),
                _ => true,
            }
    }

    /// The items of that name whose `impl` fits. It leaves no trace in the table.
    pub(super) fn candidates(
        &mut self,
        name: &str,
        fits: &impl Fn(&mut Self, usize, Def) -> Result<bool>,
    ) -> Result<Vec<(usize, Def)>> {
        let items = &self.program.items;
        let mut found = Vec::new();
        let (scope, in_library) = (self.env.scope, self.in_library());
        let is_visible = |&&(owner, def): &&(usize, Def)| {
            items.is_visible(def, scope)
                && (!in_library || !items.is_users_impl(owner) || items.is_standard_impl(owner))
        };
        for &(owner, def) in items.associated.get(name).into_iter().flatten().filter(is_visible) {
            let mark = self.table.mark();
            let is_allowed = |checker: &Self| {
                let this = checker.table.shallow(checker.env.self_ty.as_ref().expect("an impl has one"));
                if items.is_users_impl(owner) {
                    // The library's unchecked reads count on its own `len` and `min`, whatever rustc made of this.
                    !in_library || checker.is_users_type(&this)
                } else {
                    // The library's `Clone` is for every type, and Rust's passes over these.
                    name != "clone" || !matches!(this.head(), Some(Head::RefMut | Head::Slice))
                }
            };
            let accepted = self
                .try_impl(owner, &|checker, owner| Ok(fits(checker, owner, def)? && is_allowed(checker)))?;
            found.extend(accepted.map(|_| (owner, def)));
            self.table.undo(mark);
        }
        // The library's catch-all impls stand for derived ones, so a hand-written one comes first.
        if found.iter().any(|&(owner, _)| items.is_users_impl(owner)) {
            found.retain(|&(owner, _)| items.is_users_impl(owner));
        }
        Ok(found)
    }

    pub(super) fn commit(
        &mut self,
        (owner, def): (usize, Def),
        fits: &impl Fn(&mut Self, usize, Def) -> Result<bool>,
    ) -> Result<Found> {
        let args = self.try_impl(owner, &|checker, owner| fits(checker, owner, def))?;
        let (items, mut args) = (&self.program.items, args.expect("it fitted just before"));
        if items.is_users_impl(owner) {
            self.refuse_stand_ins(owner, &args)?;
            if args.iter().any(|arg| !self.open_parts(arg).is_empty()) {
                self.open_impls.push((self.source, owner, args.clone()));
            }
        } else if items.impls[owner].has_bounds()
            && !self.in_library()
            && args.iter().any(|arg| self.table.sort(arg) == Some(super::Sort::Any))
        {
            // Its bounds were taken as met, and are never looked at again.
            return Err(self.error("the type must be known here; add a type annotation"));
        }
        // rustc takes the item's types from a bound, where `Output = i32` leaves nothing opaque.
        if items.is_users_impl(owner)
            && items.impls[owner].implements.is_some_and(|id| self.may_have_bound_of(id))
        {
            args = args.iter().map(|arg| self.table.resolve(arg)).collect();
        }
        // A tuple or a struct that ends in a slice lacks the `Sized` which each parameter asks for.
        let holds_slice = |part: &Ty| {
            part.pointee().is_none() && part.args().iter().any(|inner| inner.head() == Some(Head::Slice))
        };
        let may_be_unsized = args.iter().any(|arg| self.table.resolve(arg).contains(&holds_slice));
        if items.is_users_impl(owner) && (items.impls[owner].has_bounds() || may_be_unsized) {
            refuse_self_in_bounds(items.impls[owner].item)?;
            self.claim(self.span(), Fact::Applies { owner, args: args.clone() });
        }
        Ok((def, args))
    }

    /// The type that the item's `impl` is for.
    pub(super) fn self_type(&mut self, (def, args): &Found) -> Result<Ty> {
        let owner = self.program.items.owner(*def);
        let env = self.env_of(Home::in_impl(self.program.items.impls[owner].scope, owner), None, args)?;
        Ok(env.self_ty.expect("an impl has one"))
    }

    /// Whether an item of that name in the impl that `is_floats` comes before a trait's. Rust's floats have all but two of
    /// them themselves, and a generic parameter has only those of its bounds.
    pub(super) fn takes_inherent(&self, ty: &Ty, name: &Ident) -> bool {
        let ty = self.table.shallow(ty);
        ty.scalar().is_some_and(Scalar::is_float)
            && !NOT_RUSTS.iter().any(|ours| name == ours)
            && !self.may_be_generic(&ty)
    }

    /// The one item of that name that fits, if there is any. `fits` holds the impl to `ty`.
    pub(super) fn choose(
        &mut self,
        ty: &Ty,
        name: &Ident,
        fits: &impl Fn(&mut Self, usize, Def) -> Result<bool>,
    ) -> Result<Option<Found>> {
        let items = &self.program.items;
        let is_inherent =
            |checker: &mut Self, owner, def| Ok(is_floats(items, owner) && fits(checker, owner, def)?);
        let mut found = match self.takes_inherent(ty, name) {
            true => self.candidates(&text(name), &is_inherent)?,
            false => Vec::new(),
        };
        if found.is_empty() {
            found = self.candidates(&text(name), fits)?;
        }
        let of_users_trait = |&(owner, _): &(usize, Def)| {
            items.impls[owner].implements.is_some_and(|id| items.is_users_trait(id))
        };
        // Between an inherent item and one of the user's trait, rustc chooses by whether the caller is
        // generic, which is not known here.
        if !found.iter().any(of_users_trait)
            && found.iter().any(|&(owner, _)| items.impls[owner].implements.is_none())
        {
            found.retain(|&(owner, _)| items.impls[owner].implements.is_none());
        }
        let &first = match &found[..] {
            [] => return Ok(None),
            [only] => only,
            [first, ..] if items.in_library(items.impls[first.0].scope) => first,
            _ => {
                return Err(Error::new(
                    name.span(),
                    format!("several impls have a `{name}` that fits; rename one, or use the operator"),
                ));
            }
        };
        let before = self.before(std::slice::from_ref(ty));
        let found = self.commit(first, fits)?;
        let is_method = matches!(self.source, Some(syn::Expr::MethodCall(_)));
        // A `for` loop, and a path, reach the library's impls too.
        let has_no_claim = is_method || !items.is_users_impl(first.0);
        if has_no_claim && !items.in_library(self.env.home) && !self.guesses(&before).is_empty() {
            let message = "the receiver's type must be known here; add a type annotation";
            // The name of a call that the language makes by itself is nowhere in the user's code.
            return Err(if self.in_library() {
                self.error(message)
            } else {
                Error::new(name.span(), message)
            });
        }
        if items.is_users_impl(first.0) {
            // Where several impls have an inherent item that fits, rustc refuses it.
            items.impls[first.0].implements.into_iter().for_each(|of| self.claim_guesses(of, &before));
        }
        let this = self.self_type(&found).map(|this| self.table.resolve(&self.peeled(&this)))?;
        // These have no name under which rustc could be asked for their own items.
        if of_users_trait(&first) && self.program.is_stand_in(&this) {
            let message =
                "in kernels your traits cannot extend iterators, closures and errors; write a function";
            return Err(Error::new(name.span(), message));
        }
        Ok(Some(found))
    }

    /// `Type::name`, or `<Type as Trait>::name`.
    pub(super) fn associated(
        &mut self,
        ty: &Ty,
        name: &Ident,
        of_trait: Option<usize>,
    ) -> Result<Option<Found>> {
        let items = &self.program.items;
        let fits = |checker: &mut Self, owner, _| {
            Ok(of_trait.is_none_or(|id| items.supplies(owner, id)) && checker.is_self(ty))
        };
        if of_trait.is_none() && self.table.sort(ty) == Some(super::Sort::Any) && !self.in_library() {
            return Err(Error::new(name.span(), "kernels must know whose this is; name the type"));
        }
        let (open, opaque) = (self.with_holes(ty), self.first_opaque(ty).filter(|opaque| opaque.depth == 0));
        let Some(found) = self.choose(ty, name, &fits)? else { return Ok(None) };
        if !items.is_users_impl(items.owner(found.0)) && !self.in_library() {
            self.check_library_path(&found, name)?;
        }
        match of_trait {
            Some(_) => self.claim_one_impl(name, &found, ty.clone())?,
            None => {
                let types = std::slice::from_ref(ty);
                let search = Search {
                    name,
                    types,
                    passed: &[],
                    chosen: ty,
                    is_first_step: true,
                    opaque,
                    of_path: Some(open),
                };
                self.claim_choice(&search, &found)?;
            }
        }
        Ok(Some(found))
    }

    /// Among an `impl`'s names: makes `Self` that type, if it can.
    pub(super) fn is_self(&mut self, ty: &Ty) -> bool {
        self.env.self_ty.clone().is_some_and(|this| self.table.unify(&this, ty))
    }

    /// Among an `impl`'s names: whether it implements the library's trait of that name for `this`,
    /// with `argument` as the trait's own, which is `Self` by default.
    pub(super) fn implements(
        &mut self,
        owner: usize,
        name: &str,
        this: &Ty,
        argument: Option<&Ty>,
    ) -> Result<bool> {
        let items = &self.program.items;
        let named =
            |id: usize| items.traits[id].item.ident == name && items.in_library(items.traits[id].scope);
        if !items.impls[owner].implements.is_some_and(named) || !self.is_self(this) {
            return Ok(false);
        }
        let Some(argument) = argument else { return Ok(true) };
        let declared = match trait_arguments(items.impls[owner].item).next() {
            Some(ty) => self.ty(ty).ok(),
            None => Some(this.clone()),
        };
        Ok(declared.is_some_and(|declared| self.table.unify(&declared, argument)))
    }

    /// The hand-written method of a library trait for a type that is fully known.
    pub fn handwritten(&mut self, name: &str, method: &str, this: &Ty) -> Result<Option<Instance>> {
        let fits = |checker: &mut Self, owner, _| checker.implements(owner, name, this, Some(this));
        let items = &self.program.items;
        let is_users = |&(owner, _): &(usize, Def)| items.is_users_impl(owner);
        let Some(first) = self.candidates(method, &fits)?.into_iter().find(is_users) else { return Ok(None) };
        let (Def::Function(id), args) = self.commit(first, &fits)? else { return Ok(None) };
        let (Instance { id, args }, ty) = self.instantiate(id, args, None)?;
        // Lowering calls these with values of the trait's own signature. That they fit is not left to rustc.
        let shared = || this.clone().reference(false);
        let signature = match method {
            "default" => vec![this.clone()],
            "clone" => vec![shared(), this.clone()],
            "eq" | "ne" => vec![shared(), shared(), Ty::BOOL],
            "cmp" => vec![shared(), shared(), self.library_type("core::cmp::Ordering")?],
            _ => ty.args().to_vec(),
        };
        self.unify(&Ty::new(Head::Fn, signature), &ty)
            .map_err(|error| Error::new_spanned(items.functions[id].sig, error))?;
        Ok(Some(Instance { id, args: args.iter().map(|arg| self.table.resolve(arg)).collect() }))
    }

    /// Adds a function's own arguments to those of its `impl`, and gives its type.
    pub(super) fn instantiate(
        &mut self,
        id: usize,
        mut args: Vec<Ty>,
        written: Option<&'a syn::AngleBracketedGenericArguments>,
    ) -> Result<(Instance, Ty)> {
        let function = &self.program.items.functions[id];
        args.extend(self.arguments(&function.sig.generics, written)?);
        let env = self.env_of(function.home, Some(&function.sig.generics), &args)?;
        let owner = function.home.owner.map(|owner| self.program.items.impls[owner].item);
        let outer = std::mem::replace(&mut self.reads_callee, true);
        let signature = self.within(env, |checker| {
            // A trait's default does not have the impl's parameters.
            if let Some(owner) = owner.filter(|_| !function.home.in_trait) {
                let around = checker.env.around(function.home.scope);
                checker.within(around, |checker| checker.apply_callable_bounds(&owner.generics))?;
            }
            checker.apply_callable_bounds(&function.sig.generics)?;
            checker.signature(function.sig)
        });
        self.reads_callee = outer;
        let (inputs, output) = signature?;
        // The library leaves out the bounds of Rust's functions, and one of the caller's may settle those.
        if self.has_other_bound {
            args.iter().for_each(|arg| self.table.expose(arg));
        }
        if !self.program.items.in_library(function.home.scope) {
            self.expose_bounded(function.home.owner, Some(&function.sig.generics), &args);
            if self.program.items.differs_from_declaration(id) {
                args.iter().for_each(|arg| self.table.expose(arg));
                if self.is_generic() && self.program.items.is_declared_with_projection(id) {
                    return Err(self.error(
                        "in generic code Rust takes this method's types from its trait; write the same ones \
                         in the impl",
                    ));
                }
            }
            let types = Ty::new(Head::Fn, inputs.iter().chain([&output]).cloned());
            self.signatures.push((Instance { id, args: args.clone() }, types, self.source));
        }
        Ok((Instance { id, args }, Ty::new(Head::Fn, inputs.into_iter().chain([output]))))
    }

    /// A signature is read before its arguments are known, and the callee reads it again with them. Bounds checks count on
    /// both having the same types.
    pub(super) fn check_signatures(&mut self) -> Result<()> {
        for (Instance { id, args }, assumed, source) in std::mem::take(&mut self.signatures) {
            let Function { home, sig, .. } = self.program.items.functions[id];
            let env = self.env_of(home, Some(&sig.generics), &args)?;
            let (inputs, output) = self.within(env, |checker| checker.signature(sig))?;
            self.source = source;
            self.unify(&Ty::new(Head::Fn, inputs.into_iter().chain([output])), &assumed)?;
        }
        Ok(())
    }
}

/// `Fact::Applies` repeats an impl's bounds outside it, with its type for `Self`. There that has no associated types, and
/// no lifetime can be left out.
fn refuse_self_in_bounds(item: &syn::ItemImpl) -> Result<()> {
    let (generics, clause) = (&item.generics, &item.generics.where_clause);
    let bounds = quote!(#generics #clause);
    let has_lifetime =
        ['&', '\''].into_iter().any(|mark| find_mark(item.self_ty.to_token_stream(), mark).is_some());
    if find_path_from(bounds.clone(), "Self").is_some()
        || has_lifetime && mentions(&bounds, &|name| name == "Self")
    {
        return Err(Error::new_spanned(
            bounds,
            "kernels cannot check these bounds; write `Self` out in them",
        ));
    }
    Ok(())
}

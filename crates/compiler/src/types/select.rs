//! Chooses among the `impl`s that have an item of some name.

use quote::{ToTokens, quote};
use syn::{Error, Ident, Result, TypeParamBound};

use super::bounds::{Bound, Supplier};
use super::choice::Search;
use super::claim::Fact;
use super::declared::several_impls;
use super::parameters::{self, has_lifetime};
use super::tree::Instance;
use super::{Checker, Head, Sort, Ty, UNKNOWN_TYPE};
use crate::resolve::{Def, Function, Home, Items, text};
use crate::scalar::Scalar;
use crate::tokens::{NOT_RUSTS, find_path_from, mentions};

/// An item of an `impl`.
pub struct Found {
    pub def: Def,
    /// The arguments of that `impl`.
    pub args: Vec<Ty>,
    /// The generic function's bound that gives the item, if one does. The `impl` is then that of the
    /// instance.
    pub assumed: Option<Bound>,
}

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

    /// Among an `impl`'s names: whether its arguments meet the bounds that sort numbers, and `Sized`. Of the
    /// others, `Fact::Applies` has rustc confirm that they hold.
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
            self.local_type(&param.ident).is_some_and(|ty| {
                self.table.shallow(&ty).head() == Some(Head::Slice) || self.may_be_unsized(&ty)
            }) && !parameters::is_relaxed(generics, &param.ident)
        };
        parameters::whole_bounds(generics).all(is_met)
            && (self.in_library() || !generics.type_params().any(is_unsized))
    }

    fn meets(&self, param: &Ident, bound: &Ident) -> bool {
        let Some(ty) = self.local_type(param) else { return true };
        let (table, ty) = (&self.table, self.table.erased(&ty));
        table.sort(&ty) == Some(Sort::Any)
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
                    // The library's unchecked reads count on its own `len` and `min`, whatever rustc made of
                    // this.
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
        let (items, args) = (&self.program.items, args.expect("it fitted just before"));
        let (declared, found) = (&items.impls[owner], Found { def, args: args.clone(), assumed: None });
        if !items.is_users_impl(owner) {
            // Its bounds were taken as met, and are never looked at again.
            let is_open =
                declared.has_bounds() && args.iter().any(|arg| self.table.sort(arg) == Some(Sort::Any));
            return if is_open && !self.in_library() { Err(self.error(UNKNOWN_TYPE)) } else { Ok(found) };
        }
        self.refuse_stand_ins(owner, &args)?;
        self.claim_types_of_impl(owner, &args)?;
        if args.iter().any(|arg| self.is_open(arg)) {
            self.open_impls.push((self.source, owner, args.clone()));
        }
        if declared.has_bounds() || args.iter().any(|arg| self.may_lack_size(arg)) {
            refuse_self_in_bounds(declared.item)?;
            self.claim(self.span(), Fact::Applies { owner, args });
        }
        Ok(found)
    }

    /// Whether the type may end in a slice, and so lack the `Sized` which a parameter asks for.
    pub fn may_lack_size(&self, ty: &Ty) -> bool {
        let ty = self.table.erased(ty);
        match ty.head() {
            Some(Head::Tuple) => ty.args().last().is_some_and(|last| self.may_lack_size(last)),
            Some(Head::Adt(_)) if self.is_users_type(&ty) => {
                let parts = self.table.is_known(&ty).then(|| self.program.parts(&ty).ok()).flatten();
                parts.is_none_or(|parts| parts.last().is_some_and(|last| self.may_lack_size(last)))
            }
            head => head == Some(Head::Slice) || self.table.sort(&ty) == Some(Sort::Any),
        }
    }

    /// The bound that an impl of a trait meets, with those arguments.
    pub(super) fn bound_of_impl(&mut self, owner: usize, args: &[Ty]) -> Result<Option<Bound>> {
        let env = self.env_of(Home::in_impl(self.program.items.impls[owner].scope, owner), None, args)?;
        self.within(env, Self::own_bound)
    }

    /// The type that the item belongs to.
    pub(super) fn self_type(&mut self, Found { def, args, assumed }: &Found) -> Result<Ty> {
        if let Some(bound) = assumed {
            return Ok(bound.types[0].clone());
        }
        let owner = self.program.items.owner(*def);
        let env = self.env_of(Home::in_impl(self.program.items.impls[owner].scope, owner), None, args)?;
        Ok(env.self_ty.expect("an impl has one"))
    }

    /// Whether an item of that name in the impl that `is_floats` comes before a trait's. Rust's floats have
    /// all but two of them themselves.
    pub(super) fn takes_inherent(&self, ty: &Ty, name: &Ident) -> bool {
        self.table.shallow(ty).scalar().is_some_and(Scalar::is_float)
            && !NOT_RUSTS.iter().any(|ours| name == ours)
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
        // An inherent item comes before a trait's. The library's stand for those of Rust's traits too.
        let is_inherent = |&(owner, _): &(usize, Def)| items.impls[owner].implements.is_none();
        if found.iter().any(is_inherent) {
            found.retain(is_inherent);
        }
        let &first = match &found[..] {
            [] => return Ok(None),
            [only] => only,
            [first, ..] if items.in_library(items.impls[first.0].scope) => first,
            _ => return Err(several_impls(name)),
        };
        let before = self.before(ty);
        let found = self.commit(first, fits)?;
        // A receiver's type is confirmed where it comes from, and a type in a path is not.
        let is_path = !matches!(self.source, Some(syn::Expr::MethodCall(_))) && !self.in_library();
        if is_path && !items.is_users_impl(first.0) && !self.guesses(&before).is_empty() {
            return Err(Error::new(name.span(), UNKNOWN_TYPE));
        }
        // Where several impls have an inherent item that fits, rustc refuses it.
        if let Some(of) = items.impls[first.0].implements.filter(|_| is_path) {
            self.claim_guesses(of, &before);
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

    /// `Type::name`, or with a bound `<Type as Trait>::name`.
    pub(super) fn associated(&mut self, ty: &Ty, name: &Ident, of: Option<&Bound>) -> Result<Option<Found>> {
        let items = &self.program.items;
        let fits = |checker: &mut Self, owner, _| match of {
            Some(bound) => checker.implements(owner, bound),
            None => Ok(checker.is_self(ty)),
        };
        if self.table.sort(ty) == Some(Sort::Any) && !self.in_library() {
            return Err(Error::new(name.span(), "kernels must know whose this is; name the type"));
        }
        let (open, has_holes) =
            (self.with_holes(ty), of.is_some_and(|of| of.types.iter().any(|ty| self.is_open(ty))));
        let found = match self.assumed_member(ty, name, of)? {
            Some(_) if open.contains(&|part| *part == super::guess::HOLE) => {
                return Err(Error::new(name.span(), UNKNOWN_TYPE));
            }
            None => self.choose(ty, name, &fits)?,
            assumed => assumed,
        };
        let Some(found) = found else { return Ok(None) };
        if !items.is_users_impl(items.owner(found.def)) && found.assumed.is_none() && !self.in_library() {
            self.check_library_path(&found, name)?;
        }
        match of {
            Some(_) if has_holes => {
                self.claim_general(name, &found, ty)?;
                self.claim_one_impl(name, &found, ty.clone())?;
            }
            Some(_) => {}
            None => {
                let types = std::slice::from_ref(ty);
                self.claim_choice(
                    &Search { name, types, passed: &[], chosen: ty, of_path: Some(open) },
                    &found,
                )?;
            }
        }
        Ok(Some(found))
    }

    /// Among an `impl`'s names: makes `Self` that type, if it can.
    pub(super) fn is_self(&mut self, ty: &Ty) -> bool {
        self.env.self_ty.clone().is_some_and(|this| self.table.unify(&this, ty))
    }

    /// Among an `impl`'s names: makes it that of the bound, if it can.
    pub(super) fn implements(&mut self, owner: usize, bound: &Bound) -> Result<bool> {
        let (items, Supplier::Known(id)) = (&self.program.items, bound.of) else { return Ok(false) };
        if !items.supplies(owner, id) || !self.is_self(&bound.types[0]) {
            return Ok(false);
        }
        if items.impls[owner].implements.is_none() {
            return Ok(true);
        }
        // An impl for a type that kernels lack is for the host.
        Ok(matches!(self.own_bound(), Ok(Some(own)) if self.unify_bounds(&own, bound)))
    }

    /// The hand-written method of a library trait for a type that is fully known.
    pub fn handwritten(&mut self, name: &str, method: &str, this: &Ty) -> Result<Option<Instance>> {
        let of = self.standard(name);
        let bound = Bound { of, types: vec![this.clone(); 2] };
        let fits = |checker: &mut Self, owner, _| checker.implements(owner, &bound);
        let items = &self.program.items;
        let is_users = |&(owner, _): &(usize, Def)| items.is_users_impl(owner);
        let Some(first) = self.candidates(method, &fits)?.into_iter().find(is_users) else { return Ok(None) };
        let Found { def: Def::Function(id), args, .. } = self.commit(first, &fits)? else { return Ok(None) };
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
        let ty = self.read_callee(env, |checker| {
            // A trait's default does not have the impl's parameters.
            if let Some(owner) = owner.filter(|_| !function.home.in_trait) {
                let around = checker.env.around(function.home.scope);
                checker.within(around, |checker| checker.apply_bounds(&owner.generics))?;
            }
            checker.apply_bounds(&function.sig.generics)?;
            checker.type_of_function(function.sig)
        })?;
        let instance = Instance { id, args };
        self.need(&instance.args);
        if !self.program.items.in_library(function.home.scope) {
            self.signatures.push((instance.clone(), ty.clone(), self.source));
        }
        Ok((instance, ty))
    }

    /// A signature is read before its arguments are known, and the callee reads it again with them. Bounds
    /// checks count on both having the same types.
    pub(super) fn check_signatures(&mut self) -> Result<()> {
        for (Instance { id, args }, assumed, source) in std::mem::take(&mut self.signatures) {
            let Function { home, sig, .. } = self.program.items.functions[id];
            self.source = source;
            let args: Vec<_> = args.iter().map(|arg| self.table.erased(arg)).collect();
            let env = self.env_of(home, Some(&sig.generics), &args)?;
            let ty = self.within(env, |checker| checker.type_of_function(sig))?;
            self.require_instance(&ty, &assumed)?;
        }
        Ok(())
    }
}

/// `Fact::Applies` repeats an impl's bounds outside it, with its type for `Self`. There that has no
/// associated types, and no lifetime can be left out.
fn refuse_self_in_bounds(item: &syn::ItemImpl) -> Result<()> {
    let (generics, clause) = (&item.generics, &item.generics.where_clause);
    let bounds = quote!(#generics #clause);
    if find_path_from(bounds.clone(), "Self").is_some()
        || has_lifetime(item.self_ty.to_token_stream()) && mentions(&bounds, &|name| name == "Self")
    {
        return Err(Error::new_spanned(
            bounds,
            "kernels cannot check these bounds; write `Self` out in them",
        ));
    }
    Ok(())
}

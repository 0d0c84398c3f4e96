//! The items that a type has from a trait, with the types that the trait declares.
//!
//! In a generic function a bound gives an item its types, and the instance says which code it is. A path such
//! as `Trait::name` has its types from the trait too, before any impl is known.

use syn::{Error, Ident, Result, TraitItem};

use super::bounds::{Bound, Supplier};
use super::parameters::angled;
use super::select::Found;
use super::tree::{Callee, Expr, Instance, Kind};
use super::{Checker, Env, Ty, params};
use crate::resolve::{Def, text};

/// The call of a trait's function, whose impl is yet to be chosen.
pub(super) struct Declared {
    pub bound: Bound,
    pub name: Ident,
    /// The function's own generic arguments.
    args: Vec<Ty>,
    signature: Ty,
    callee: Callee,
}

impl<'a> Checker<'a, '_> {
    /// The method of that name which an assumed bound gives this very receiver.
    pub(super) fn assumed_method(&mut self, receiver: &Ty, name: &Ident) -> Result<Option<Found>> {
        let items = &self.program.items;
        self.assumed_item(name, |checker, bound, id| {
            let Some(declared) = items.traits[id].function(name).and_then(syn::Signature::receiver) else {
                return false;
            };
            let inside = checker.env_of_trait(id, &bound.types[0], &bound.types[1..]);
            let wanted = checker.within(inside, |checker| checker.receiver(declared));
            wanted.is_ok_and(|wanted| checker.table.unify(&wanted, receiver))
                && checker.lends_items(bound, id)
        })
    }

    /// The item that an assumed bound gives `Type::name`, or `<Type as Trait>::name`.
    pub(super) fn assumed_member(
        &mut self,
        ty: &Ty,
        name: &Ident,
        of: Option<&Bound>,
    ) -> Result<Option<Found>> {
        self.assumed_item(name, |checker, bound, id| match of {
            Some(wanted) => checker.unify_bounds(bound, wanted),
            None => checker.table.unify(&bound.types[0], ty) && checker.lends_items(bound, id),
        })
    }

    /// Whether rustc finds the bound's items by their names alone. Only on a parameter do they need no
    /// import.
    fn lends_items(&self, bound: &Bound, id: usize) -> bool {
        self.program.items.is_visible(Def::Trait(id), self.env.scope)
            && (self.is_parameter(&bound.types[0]) || self.has_in_scope(id))
    }

    fn assumed_item(
        &mut self,
        name: &Ident,
        fits: impl Fn(&mut Self, &Bound, usize) -> bool,
    ) -> Result<Option<Found>> {
        let items = &self.program.items;
        let with_it = |bound: &Bound| match bound.of {
            Supplier::Known(id) if items.traits[id].has_value(name) => Some((bound.clone(), id)),
            _ => None,
        };
        let mut found: Vec<_> = self.assumed.bounds.iter().filter_map(with_it).collect();
        found.retain(|(bound, id)| !self.in_library() && self.probe(|checker| fits(checker, bound, *id)));
        let (bound, id) = match &found[..] {
            [] => return Ok(None),
            [only] => only.clone(),
            _ => {
                let message =
                    format!("several bounds have a `{name}` that fits; write `<T as Trait<..>>::{name}`");
                return Err(Error::new(name.span(), message));
            }
        };
        fits(self, &bound, id);
        let found =
            self.as_instance(|checker| checker.implementation(&checker.erased_bound(&bound), name))?;
        let found = found.ok_or_else(|| several_impls(name))?;
        Ok(Some(Found { assumed: Some(bound), ..found }))
    }

    /// The item of the bound's impl. `None` while several may fit.
    fn implementation(&mut self, bound: &Bound, name: &Ident) -> Result<Option<Found>> {
        let fits = |checker: &mut Self, owner, _| checker.implements(owner, bound);
        match self.candidates(&text(name), &fits)?[..] {
            [] => {
                let message = format!(
                    "`{}` has no `{name}` that kernels can see; write its impl in the module",
                    self.show(&bound.types[0])
                );
                Err(Error::new(name.span(), message))
            }
            [only] => self.commit(only, &fits).map(Some),
            _ => Ok(None),
        }
    }

    /// A function or a constant that an assumed bound gives.
    pub(super) fn assumed_value(
        &mut self,
        bound: Bound,
        Found { def, args, .. }: Found,
        name: &Ident,
        written: Option<&'a syn::AngleBracketedGenericArguments>,
    ) -> Result<Expr<'a>> {
        let (items, Supplier::Known(id)) = (&self.program.items, bound.of) else {
            unreachable!("it has items")
        };
        let Def::Const(constant) = def else {
            let declared = self.declared(bound, name, written)?;
            self.call_as_declared(&declared, def, args)?;
            return Ok(self.node(Kind::Function(declared.callee), declared.signature));
        };
        let written = items.traits[id].item.items.iter().find_map(|item| match item {
            TraitItem::Const(item) if item.ident == *name => Some(&item.ty),
            _ => None,
        });
        let written = written.ok_or_else(|| Error::new(name.span(), "the trait has no such constant"))?;
        let inside = self.env_of_trait(id, &bound.types[0], &bound.types[1..]);
        let ty = self.within(inside, |checker| checker.ty(written))?;
        let value = self.constant_value(constant, args)?;
        self.require_instance(&ty, &value.ty).map(|()| Expr { ty, ..value })
    }

    /// `Trait::name`, or `<Type as Trait>::name`, as a function.
    pub(super) fn trait_function(&mut self, bound: Bound, segment: &'a syn::PathSegment) -> Result<Expr<'a>> {
        let declared = self.declared(bound, &segment.ident, angled(segment))?;
        let function = self.node(Kind::Function(declared.callee), declared.signature.clone());
        self.choose_later(declared).map(|()| function)
    }

    /// Chooses the code for `trait_function`, and says whether the types allow that by now.
    pub(super) fn choose_declared(&mut self, declared: &Declared) -> Result<bool> {
        let Declared { bound, name, .. } = declared;
        if bound.types.iter().any(|ty| self.is_open(ty)) {
            return Ok(false);
        }
        let found = match self.assumed_like(bound).len() {
            0 => self.implementation(bound, name)?,
            1 => self.assumed_member(&bound.types[0], name, Some(bound))?,
            _ => None,
        };
        let Some(found) = found else { return Ok(false) };
        self.call_as_declared(declared, found.def, found.args).map(|()| true)
    }

    fn declared(
        &mut self,
        bound: Bound,
        name: &Ident,
        written: Option<&'a syn::AngleBracketedGenericArguments>,
    ) -> Result<Declared> {
        let (items, Supplier::Known(id)) = (&self.program.items, bound.of) else {
            unreachable!("it has items")
        };
        let sig = items.traits[id].function(name);
        let sig = sig.ok_or_else(|| Error::new(name.span(), "the trait has no such function"))?;
        let args = self.arguments(&sig.generics, written)?;
        let mut env =
            Env { own: Some(&sig.generics), ..self.env_of_trait(id, &bound.types[0], &bound.types[1..]) };
        env.generics.insert(0, &sig.generics);
        env.params.extend(params(&sig.generics).zip(&args).map(|((name, ty), arg)| (name, arg.clone(), ty)));
        let signature = self.read_callee(env, |checker| {
            checker.apply_bounds(&sig.generics)?;
            checker.type_of_function(sig)
        })?;
        self.need(bound.types.iter().chain(&args));
        self.callees.push(None);
        Ok(Declared { bound, name: name.clone(), args, signature, callee: self.callees.len() - 1 })
    }

    /// Makes the call run that function of an impl with those arguments.
    fn call_as_declared(&mut self, declared: &Declared, def: Def, mut args: Vec<Ty>) -> Result<()> {
        let functions = &self.program.items.functions;
        let id = match def {
            Def::Function(id) if params(&functions[id].sig.generics).count() == declared.args.len() => id,
            _ => {
                return Err(Error::new(
                    declared.name.span(),
                    "the impl does not declare this as its trait does",
                ));
            }
        };
        args.extend_from_slice(&declared.args);
        self.signatures.push((Instance { id, args: args.clone() }, declared.signature.clone(), self.source));
        self.callees[declared.callee] = Some(Instance { id, args });
        Ok(())
    }
}

pub(super) fn several_impls(name: &Ident) -> Error {
    Error::new(
        name.span(),
        format!("several impls have a `{name}` that fits; rename one, or use the operator"),
    )
}

//! Associated types.

use syn::{Error, GenericArgument, Ident, Result};

use super::assumption::Assumptions;
use super::bounds::{Bound, Supplier};
use super::claim::Fact;
use super::generic::Generic;
use super::parameters::{angled, bounds_of, clauses, count_arguments, lone_name, paths};
use super::tree::Kind;
use super::{Checker, Head, Ty, params};
use crate::resolve::{Alias, Def, text};

impl<'a, 'p> Checker<'a, 'p> {
    /// The type that the first `count` segments of a path name.
    pub(super) fn type_path(
        &mut self,
        qself: Option<&'a syn::QSelf>,
        path: &'a syn::Path,
        count: usize,
    ) -> Result<Ty> {
        let segments: Vec<_> = path.segments.iter().take(count).collect();
        let (ty, used) = match qself {
            Some(qself) => (self.ty(&qself.ty)?, qself.position),
            None => self.leading_type(path, count)?,
        };
        let name = match segments[used..] {
            [] => return Ok(ty),
            [last] if count_arguments(last) == 0 => &last.ident,
            [last] => {
                let message = "kernels have no generic associated types; write the type itself";
                return Err(Error::new_spanned(last, message));
            }
            [.., last] => return Err(self.no_such_type(&ty, &last.ident)),
        };
        if let Some(id) = qself.map(|qself| self.qualifying_trait(qself, path)).transpose()?.flatten() {
            let bound = self.written_bound(id, ty, segments[used - 1])?;
            return self.project(bound, name);
        }
        if self.in_library() && (name == "Unsigned" || name == "Signed") {
            return Ok(self.twin(&ty, name == "Signed"));
        }
        let parameter = match qself.map(|qself| &*qself.ty) {
            Some(written) => lone_name(written),
            None => Some(&segments[0].ident),
        };
        let parameter = parameter.filter(|parameter| self.local_type(parameter).is_some());
        match parameter.map(|parameter| self.supplier_of(parameter, &ty, name)).transpose()?.flatten() {
            Some(bound) => match self.own_type(name).filter(|_| parameter.is_some_and(|own| own == "Self")) {
                Some(&Alias { home, ty, .. }) if self.assumed_like(&bound).is_empty() => {
                    self.within(self.env.around(home.scope), |checker| checker.ty(ty))
                }
                _ => self.project(bound, name),
            },
            None => Err(self.no_such_type(&ty, name)),
        }
    }

    /// The bound on that parameter, or on `Self`, that has a type of that name. If another has it too, rustc
    /// refuses the path.
    fn supplier_of(&mut self, parameter: &Ident, ty: &Ty, name: &Ident) -> Result<Option<Bound>> {
        if parameter == "Self" {
            let own = self.own_bound()?.map(|own| self.with_type(own, name)).transpose()?.flatten();
            // In an impl, rustc looks for a type of `Self` in no `where` clause.
            if own.is_some() || self.env.in_trait.is_none() {
                return Ok(own);
            }
        }
        for (env, generics) in self.env.each_generics() {
            let list = bounds_of(generics, parameter);
            if let Some(found) = self.within(env, |checker| checker.first_with_type(ty, list, name))? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The impl's own type of that name. A trait's default lacks the impl's parameters.
    fn own_type(&self, name: &Ident) -> Option<&'p Alias<'a>> {
        let (items, owner) = (&self.program.items, self.env.owner.filter(|_| self.env.in_trait.is_none())?);
        items.associated.get(&text(name))?.iter().find_map(|&(other, def)| match def {
            Def::Alias(alias) if other == owner => Some(&items.aliases[alias]),
            _ => None,
        })
    }

    /// The bound's associated type of that name.
    pub(super) fn project(&mut self, bound: Bound, name: &Ident) -> Result<Ty> {
        self.projections += 1;
        match self.projected(&bound, name)? {
            Some(ty) => Ok(ty),
            // A call's arguments have yet to say which impl it is.
            None if self.reads_callee => self.project_later(bound, name),
            None => Err(Error::new(name.span(), "kernels must know whose type this is; write it in full")),
        }
    }

    /// `None` while the bound's types do not say which it is.
    pub(super) fn projected(&mut self, bound: &Bound, name: &Ident) -> Result<Option<Ty>> {
        if bound.types.iter().any(|ty| self.is_open(ty)) {
            return Ok(None);
        }
        let Some(ty) = self.projected_here(bound, name)? else { return Ok(None) };
        // Lowering lays values out by the types of the instance, so this is not left to rustc.
        if self.holds_generics(bound) {
            let instance = self.type_of_instance(bound, name)?;
            self.require_instance(&ty, &instance)?;
        }
        Ok(Some(ty))
    }

    fn holds_generics(&self, bound: &Bound) -> bool {
        bound.types.iter().any(|ty| self.table.resolve(ty).holds_generic())
    }

    /// The associated type of what the bound's types stand for.
    fn type_of_instance(&mut self, bound: &Bound, name: &Ident) -> Result<Ty> {
        let found = self.as_instance(|checker| checker.type_of_impl(&checker.erased_bound(bound), name))?;
        found.map(|ty| self.table.erased(&ty)).ok_or_else(|| self.no_such_type(&bound.types[0], name))
    }

    /// As `projected`, by what the function may assume.
    fn projected_here(&mut self, bound: &Bound, name: &Ident) -> Result<Option<Ty>> {
        // An iterator is its own `IntoIterator`.
        let iterator = Bound { of: Supplier::Iterator, ..bound.clone() };
        let mut assumed = self.assumed_like(bound);
        if assumed.is_empty() && bound.of == Supplier::IntoIterator {
            assumed = self.assumed_like(&iterator);
        }
        match &assumed[..] {
            [] => {
                let found = self.type_of_impl(bound, name)?;
                if let Some(ty) = found.clone().filter(|_| self.holds_generics(bound) && !self.in_library()) {
                    let projection = self.projection(bound, name, Ty::unit());
                    self.claim_in_function(Fact::Equals { projection, ty });
                }
                Ok(found)
            }
            [only] => {
                self.unify_bounds(&Bound { of: only.of, ..bound.clone() }, only);
                self.assumed_type(only, name).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The type that an assumed bound gives. Unless it says which that is, it is a generic one.
    fn assumed_type(&mut self, bound: &Bound, name: &Ident) -> Result<Ty> {
        let mut bindings = self.assumed.bindings.iter();
        if let Some((.., ty)) = bindings.find(|(owner, given, _)| owner == bound && given == name).cloned() {
            // Of several bounds that give it, rustc may prefer another.
            let projection = self.projection(bound, name, Ty::unit());
            self.claim_in_function(Fact::Equals { projection, ty: ty.clone() });
            return Ok(ty);
        }
        let instance = self.type_of_instance(bound, name)?;
        let ty = self.projection(bound, name, instance.clone());
        if !self.holds_stand_in(&instance) {
            self.claim_in_function(Fact::Opaque { projection: ty.clone(), instance });
        }
        if self.assumed.generics.contains(&ty) {
            return Ok(ty);
        }
        self.assumed.generics.push(ty.clone());
        let mut more = Assumptions::default();
        match bound.of {
            Supplier::Known(id) => {
                let inside = self.env_of_trait(id, &bound.types[0], &bound.types[1..]);
                if let Some(declared) = self.program.items.traits[id].associated_type(name) {
                    more = self.within(inside, |checker| Ok(checker.declared_bounds(&ty, declared)))?;
                }
            }
            _ => self.assume_sized(&mut more, &ty),
        }
        self.assumed.extend(more);
        Ok(ty)
    }

    /// The bound's associated type as a generic one, which stands for that instance.
    fn projection(&self, bound: &Bound, name: &Ident, instance: Ty) -> Ty {
        let args = [instance].into_iter().chain(bound.types.iter().cloned());
        self.program.generic(Generic::Projection(bound.of, name.clone()), args)
    }

    /// A bound that the checker has missed would hide an impl's associated types from rustc. This claims that
    /// in the generic function they are the impl's.
    pub(super) fn claim_types_of_impl(&mut self, owner: usize, args: &[Ty]) -> Result<()> {
        let items = &self.program.items;
        let is_own =
            |alias: &&Alias<'_>| alias.home.owner == Some(owner) && params(alias.generics).count() == 0;
        if self.assumed.generics.is_empty() {
            return Ok(());
        }
        for alias in items.aliases.iter().filter(is_own) {
            let env = self.env_of(alias.home, None, args)?;
            // One that kernels lack is in no signature that they can read.
            let Ok(ty) = self.within(env, |checker| checker.ty(alias.ty)) else { continue };
            if let Some(bound) = self.bound_of_impl(owner, args)? {
                let projection = self.projection(&bound, alias.name, Ty::unit());
                self.claim_in_function(Fact::Equals { projection, ty });
            }
        }
        Ok(())
    }

    /// The type that an impl gives, which may be one that the language has built in.
    pub(super) fn type_of_impl(&mut self, bound: &Bound, name: &Ident) -> Result<Option<Ty>> {
        let (items, this) = (&self.program.items, &bound.types[0]);
        let Supplier::Known(id) = bound.of else {
            let values = self.node(Kind::Block(Vec::new(), None), this.clone());
            return self.looped(values).map(|(_, item)| Some(item));
        };
        // It may stand for a `usize` or a range.
        if id == self.program.standard_trait("Index")
            && matches!(self.table.shallow(this).head(), Some(Head::Array | Head::Slice))
            && self.table.shallow(&bound.types[1]).is_generic()
        {
            let message = "kernels do not know what a generic index gives; write the type itself";
            return Err(Error::new(name.span(), message));
        }
        if let Some(output) = self.builtin_output(id, &bound.types).filter(|_| name == "Output") {
            return Ok(Some(output));
        }
        let fits = |checker: &mut Self, owner, _| checker.implements(owner, bound);
        let found = match self.candidates(&text(name), &fits)?[..] {
            [] => {
                let types: Vec<_> = bound.types.iter().map(|ty| format!("`{}`", self.show(ty))).collect();
                let message = format!(
                    "there is no `impl {}` for {} that kernels can see; write one in the module",
                    items.traits[id].item.ident,
                    types.join(" and ")
                );
                return Err(Error::new(self.source.map_or(name.span(), |_| self.span()), message));
            }
            [only] => self.commit(only, &fits)?,
            _ => return Ok(None),
        };
        match found.def {
            Def::Alias(alias) if params(items.aliases[alias].generics).count() == 0 => {
                let env = self.env_of(items.aliases[alias].home, None, &found.args)?;
                self.within(env, |checker| checker.ty(items.aliases[alias].ty)).map(Some)
            }
            _ => Err(self.no_such_type(this, name)),
        }
    }

    /// The `Output` of an operator on numbers, or of an index into an array or a slice.
    fn builtin_output(&mut self, id: usize, types: &[Ty]) -> Option<Ty> {
        if id == self.program.standard_trait("Index") {
            let Ty::App(Head::Array | Head::Slice, args) = self.table.shallow(&types[0]) else { return None };
            let (element, index) = (args[0].clone(), &types[1]);
            return match self.table.unify(index, &Ty::USIZE) {
                true => Some(element),
                false => (!self.is_users_type(index)).then(|| Ty::new(Head::Slice, [element])),
            };
        }
        let (left, right) = (self.peeled(&types[0]), self.peeled(&types[types.len() - 1]));
        let is_shift = ["Shl", "Shr"].iter().any(|name| id == self.program.standard_trait(name));
        let is_builtin = !self.program.items.is_users_trait(id)
            && [&left, &right].iter().all(|ty| self.table.is_scalar(ty))
            && (is_shift || self.table.unify(&left, &right));
        is_builtin.then_some(left)
    }

    /// Among a callee's names: infers the parameters that its bounds give, such as `T` in
    /// `I: Iterator<Item = T>` and the type of each closure.
    pub(super) fn apply_bounds(&mut self, generics: &'a syn::Generics) -> Result<()> {
        for param in generics.type_params() {
            if let Some(on) = self.local_type(&param.ident) {
                paths(&param.bounds).try_for_each(|path| self.apply_bound(&on, path))?;
            }
        }
        for clause in clauses(generics) {
            if let Ok(on) = self.ty(&clause.bounded_ty) {
                paths(&clause.bounds).try_for_each(|path| self.apply_bound(&on, path))?;
            }
        }
        Ok(())
    }

    fn apply_bound(&mut self, on: &Ty, path: &'a syn::Path) -> Result<()> {
        let last = &path.segments[path.segments.len() - 1];
        if let Some(signature) = self.callable_bound(last) {
            let called = self.peeled(on);
            return if called.is_generic() { Ok(()) } else { self.unify(&called, &signature?) };
        }
        for argument in angled(last).into_iter().flat_map(|list| &list.args) {
            // What cannot be read here is left to the call's arguments.
            if let GenericArgument::AssocType(syn::AssocType { ident, ty, .. }) = argument
                && let Ok(is) = self.ty(ty)
                && is != *on
                && let Ok(Some(bound)) = self.bound(on, path).and_then(|bound| self.with_type(bound, ident))
            {
                self.infer_from_binding(bound, ident, is)?;
            }
        }
        Ok(())
    }

    fn no_such_type(&self, of: &Ty, name: &Ident) -> Error {
        let message = format!("`{}` has no type `{name}` in kernels; write the type itself", self.show(of));
        Error::new(name.span(), message)
    }
}

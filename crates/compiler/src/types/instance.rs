//! What rustc knows of an instance's types inside the generic function, going by the bounds that were gathered.

use syn::TypeParamBound;

use super::bounds::{Bound, FROM, HIDDEN, Supplier};
use super::parameters::{angled_types, whole_bounds};
use super::{Checker, Env, Ty};
use crate::resolve::Namespace;
use crate::tokens::mentions;

impl Checker<'_, '_> {
    /// The arguments that the function knows only as parameters. A type that equals one may or may not be that one.
    pub(super) fn generic_arguments(&self) -> Vec<Ty> {
        let this = self.env.self_ty.iter().filter(|_| self.env.in_trait);
        self.env
            .params
            .iter()
            .map(|(_, ty, _)| ty)
            .chain(this)
            .chain(&self.projections)
            .map(|ty| self.table.resolve(ty))
            .collect()
    }

    /// Whether the function is the user's, and knows some type only by its bounds.
    pub(super) fn is_generic(&self) -> bool {
        let has_parameter = self.generic_arguments().iter().any(|ty| !matches!(ty, Ty::Const(_)));
        !self.in_library() && (self.has_hidden_types || has_parameter)
    }

    /// Whether that type may be one that the function knows only by its bounds.
    pub(super) fn may_be_generic(&self, ty: &Ty) -> bool {
        self.has_hidden_types || self.generic_arguments().contains(&self.table.resolve(ty))
    }

    /// The types that rustc may take for moved, though they are `Copy`. `None` stands for all.
    pub(super) fn arguments_without_copy(&self) -> Option<Vec<Ty>> {
        let copy = self.program.library_trait("core::marker::Copy");
        let lacks_it = |ty: &Ty| !matches!(ty, Ty::Const(_)) && !self.surely_has_bound(ty, copy);
        (!self.has_hidden_types).then(|| self.generic_arguments().into_iter().filter(lacks_it).collect())
    }

    /// Whether the type has the bound, whichever generic type it stands for. Where two of those have one argument,
    /// `has_bound` finds the bounds of either for both.
    pub(super) fn surely_has_bound(&self, on: &Ty, id: usize) -> bool {
        let is_shared = self.generic_arguments().iter().filter(|other| *other == on).count() > 1;
        let each_has_it = || {
            !self.projections.contains(on)
                && self.own_bounds.iter().all(|own| own.argument != *on || own.traits.contains(&id))
        };
        !self.has_hidden_types && self.has_bound(on, id) && (!is_shared || each_has_it())
    }

    /// In `T::from`: what the one bound `From` on that parameter converts.
    pub(super) fn source_in_bound(&self, to: &Ty) -> Option<Ty> {
        let from = self.program.library_trait(FROM);
        let (is_own, to) = (self.table.bounds_if_opaque(to)?.contains(&from), self.table.resolve(to));
        let bounds = self.bound_arguments.iter().filter(|(id, this, _)| *id == from && *this == to);
        let mut sources = bounds.map(|(.., source)| source);
        let first = sources.next().filter(|&first| sources.all(|other| other == first))?;
        let is_parameter = |name: &syn::Ident| self.param(name, Namespace::Type).is_some();
        let Some(syn::Expr::Path(syn::ExprPath { qself: None, path, .. })) = self.source else { return None };
        let is_written_so = path.segments.len() == 2 && is_parameter(&path.segments[0].ident);
        (is_written_so && is_own && *first != HIDDEN).then(|| first.clone())
    }

    /// For `into` on a generic parameter: the type in its one bound `Into`, if no other bound could imply a second.
    pub(super) fn target_in_bound(&mut self, from: &Ty) -> Option<Ty> {
        let name = self.parameter_of(from)?;
        let all = self.env.generics.iter().flat_map(|generics| whole_bounds(generics));
        let paths = all.filter(|(on, _)| *on == name).filter_map(|(_, bound)| match bound {
            TypeParamBound::Trait(bound) => Some(&bound.path),
            _ => None,
        });
        // The bounds mean what they do outside the body, and those of an impl or a trait outside the function.
        let has_own = self.env.own.is_some_and(|own| whole_bounds(own).any(|(on, _)| on == name));
        let has_outer = self
            .env
            .around(self.env.home)
            .generics
            .iter()
            .any(|outer| whole_bounds(outer).any(|(on, _)| on == name));
        let env = match (has_own, has_outer) {
            (true, true) => return None,
            (true, false) => Env { scope: self.env.home, ..self.env.clone() },
            (false, _) => self.env.around(self.env.home),
        };
        let paths: Vec<_> = paths.collect();
        let target = |checker: &mut Self| {
            let is_other = |path: &&&syn::Path| !checker.is_library_trait(path);
            let [only] = paths.iter().filter(is_other).collect::<Vec<_>>()[..] else { return Ok(None) };
            let last = only
                .segments
                .last()
                .filter(|last| last.ident == "Into" && checker.supplier(only) == Supplier::Common);
            Ok(last.and_then(|last| checker.ty(angled_types(last).next()?).ok()))
        };
        self.within(env, target).ok().flatten()
    }

    /// Whether the type may have a bound on a trait that the library lacks, such as `Deref`.
    pub(super) fn may_have_unknown_bound(&self, on: &Ty) -> bool {
        let on = self.table.resolve(on);
        self.bounds.iter().any(|bound| {
            matches!(bound.supplier, Supplier::Standard | Supplier::Foreign)
                && [&on, &HIDDEN].contains(&&bound.on)
        })
    }

    /// Whether any type may have a bound of that trait, perhaps through one that kernels do not know.
    pub(super) fn may_have_bound_of(&self, id: usize) -> bool {
        self.bounds.iter().any(|bound| [Supplier::Known(id), Supplier::Foreign].contains(&bound.supplier))
    }

    pub(super) fn has_bound(&self, on: &Ty, id: usize) -> bool {
        self.bounds.contains(&Bound { on: self.table.resolve(on), supplier: Supplier::Known(id) })
    }

    /// Whether a type that is written with this name may be, or hold, a generic parameter.
    pub(super) fn may_name_parameter(&self, name: &syn::Ident) -> bool {
        let is_generic =
            |owner: usize| super::params(&self.program.items.impls[owner].item.generics).count() > 0;
        self.env.params.iter().any(|(param, ..)| name == *param)
            || name == "Self" && (self.env.in_trait || self.env.owner.is_some_and(is_generic))
    }

    /// Whether the expression is a path that names no generic parameter.
    pub(super) fn is_written_in_full(&self) -> bool {
        matches!(self.source, Some(syn::Expr::Path(path)) if !mentions(path, &|name| self.may_name_parameter(name)))
    }
}

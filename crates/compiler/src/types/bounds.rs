//! Reads trait bounds.

use syn::{Error, Ident, Result, TypeParamBound};

use super::parameters::{angled, angled_types, count_arguments, has_types, paths, supertraits};
use super::{Checker, Env, Ty, params};
use crate::resolve::{COMMON, Def, Namespace, Route, text};
use crate::tokens::mentions;

/// The traits of Rust's prelude that the library lacks.
pub const PRELUDE: [&str; 14] = [
    "AsMut",
    "AsRef",
    "DoubleEndedIterator",
    "ExactSizeIterator",
    "Extend",
    "FromIterator",
    "Into",
    "IntoIterator",
    "Iterator",
    "ToOwned",
    "ToString",
    "TryFrom",
    "TryInto",
    "Unpin",
];

/// That a type implements a trait.
#[derive(Clone, PartialEq)]
pub struct Bound {
    pub of: Supplier,
    /// The type, and then the trait's arguments, if the checker knows the trait.
    pub types: Vec<Ty>,
}

/// A trait, as far as the checker tells them apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Supplier {
    /// A trait of the module or of the library.
    Known(usize),
    /// `Iterator`, or a trait that has it as a supertrait.
    Iterator,
    IntoIterator,
    Into,
    /// Another of `COMMON`.
    Common,
    /// Another of Rust's own. On Rust's types its items agree with theirs.
    Standard,
    /// As `Standard`, with a type among its arguments for which the user may have given it to one of Rust's.
    Overloaded,
    /// One from outside the module, which may have any item and any supertrait.
    Foreign,
}

impl Supplier {
    pub fn iterates(self) -> bool {
        matches!(self, Self::Iterator | Self::IntoIterator)
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn supplier(&self, path: &syn::Path) -> Supplier {
        let (items, route) = (&self.program.items, Route::of(path));
        if let Ok((Def::Trait(id), _)) = items.path(self.env.scope, &route, Namespace::Type) {
            return Supplier::Known(id);
        }
        let is_rusts = PRELUDE.iter().any(|name| path.segments.len() == 1 && route.names[0] == name)
            || items.leads_into_rust(self.env.scope, &route);
        let last = route.names[route.names.len() - 1];
        if !is_rusts || items.is_renamed(last) {
            return Supplier::Foreign;
        }
        let mut arguments = path.segments.iter().flat_map(angled_types);
        match text(last).as_str() {
            "Iterator" | "DoubleEndedIterator" | "ExactSizeIterator" | "FusedIterator" => Supplier::Iterator,
            "IntoIterator" => Supplier::IntoIterator,
            "Into" => Supplier::Into,
            name if COMMON.contains(&name) => Supplier::Common,
            "TryFrom" | "TryInto" => Supplier::Standard,
            _ if arguments.any(|ty| mentions(ty, &|name| !self.is_primitive(name))) => Supplier::Overloaded,
            _ => Supplier::Standard,
        }
    }

    /// Whether the name stands for a number or a `bool` here.
    pub(super) fn is_primitive(&self, name: &Ident) -> bool {
        let found = self.program.items.path(self.env.scope, &Route::single(name), Namespace::Type);
        matches!(found, Ok((Def::Primitive(_), _))) && !self.may_name_parameter(name)
    }

    /// The trait of Rust's that has that name.
    pub(super) fn standard(&self, name: &str) -> Supplier {
        Supplier::Known(self.program.standard_trait(name))
    }

    /// Whether a bound of that trait can change the meaning of nothing but the items of Rust's own traits.
    pub(super) fn is_harmless(&self, of: Supplier) -> bool {
        let items = &self.program.items;
        match of {
            Supplier::Known(id) => !items.is_users_trait(id) && !has_types(items.traits[id].item),
            other => !matches!(other, Supplier::Overloaded | Supplier::Foreign),
        }
    }

    /// The bound that the path puts on that type.
    pub(super) fn bound(&mut self, on: &Ty, path: &'a syn::Path) -> Result<Bound> {
        let (of, last) = (self.supplier(path), &path.segments[path.segments.len() - 1]);
        let target = match of {
            Supplier::Known(id) => return self.written_bound(id, on.clone(), last),
            Supplier::Into => angled_types(last).next().map(|to| self.ty(to)).transpose()?,
            _ => None,
        };
        Ok(Bound { of, types: [on.clone()].into_iter().chain(target).collect() })
    }

    /// The bound with the arguments that the segment gives a trait, and the defaults of the others.
    pub(super) fn written_bound(
        &mut self,
        id: usize,
        this: Ty,
        written: &'a syn::PathSegment,
    ) -> Result<Bound> {
        let declared = &self.program.items.traits[id].item.generics;
        let mut args = self.arguments(declared, angled(written))?;
        let all = declared.params.iter().filter(|param| !matches!(param, syn::GenericParam::Lifetime(_)));
        for (i, param) in all.enumerate().skip(count_arguments(written)) {
            let inside = self.env_of_trait(id, &this, &args[..i]);
            args[i] = self.within(inside, |checker| checker.default_argument(param))?;
        }
        Ok(Bound { of: Supplier::Known(id), types: [this].into_iter().chain(args).collect() })
    }

    fn default_argument(&mut self, param: &'a syn::GenericParam) -> Result<Ty> {
        match param {
            syn::GenericParam::Type(syn::TypeParam { default: Some((_, ty)), .. }) => self.ty(ty),
            syn::GenericParam::Const(syn::ConstParam { default: Some((_, value)), ty, .. }) => {
                self.const_argument(value, self.program.items.primitive(ty))
            }
            _ => Err(Error::new_spanned(param, "this parameter is given no argument")),
        }
    }

    /// The names inside a trait's declaration.
    pub(super) fn env_of_trait(&self, id: usize, this: &Ty, args: &[Ty]) -> Env<'a> {
        let declared = &self.program.items.traits[id];
        let named = params(&declared.item.generics).zip(args);
        Env {
            params: named.map(|((name, ty), arg)| (name, arg.clone(), ty)).collect(),
            generics: vec![&declared.item.generics],
            self_ty: Some(this.clone()),
            in_trait: Some(id),
            ..Env::new(declared.scope)
        }
    }

    /// The bound on `Self` that the trait or the impl around the code stands for.
    pub(super) fn own_bound(&mut self) -> Result<Option<Bound>> {
        let (items, around) = (&self.program.items, self.env.around(self.env.home));
        let Some(this) = self.env.self_ty.clone() else { return Ok(None) };
        if let Some(id) = self.env.in_trait {
            let types = [this].into_iter().chain(around.params.into_iter().map(|(_, arg, _)| arg)).collect();
            return Ok(Some(Bound { of: Supplier::Known(id), types }));
        }
        let written = self.env.owner.and_then(|owner| items.impls[owner].item.trait_.as_ref());
        written.map(|(path, _)| self.within(around, |checker| checker.bound(&this, path))).transpose()
    }

    /// Whether the trait itself has an associated type of that name.
    pub(super) fn has_type(&self, of: Supplier, name: &Ident) -> bool {
        match of {
            Supplier::Known(id) => self.program.items.traits[id].associated_type(name).is_some(),
            other => other.iterates() && name == "Item",
        }
    }

    /// The first of those bounds on a type, or of their supertraits, that has an associated type of that
    /// name. It reads the arguments of no other, since they may name that very type.
    pub(super) fn first_with_type(
        &mut self,
        on: &Ty,
        list: impl IntoIterator<Item = &'a TypeParamBound>,
        name: &Ident,
    ) -> Result<Option<Bound>> {
        for path in paths(list) {
            if self.leads_to_type(self.supplier(path), name)? {
                let bound = self.bound(on, path)?;
                return self.with_type(bound, name);
            }
        }
        Ok(None)
    }

    /// The bound, or that of a supertrait, which has an associated type of that name.
    pub(super) fn with_type(&mut self, bound: Bound, name: &Ident) -> Result<Option<Bound>> {
        match bound.of {
            of if self.has_type(of, name) => Ok(Some(bound)),
            Supplier::Known(id) => {
                let (this, declared) = (&bound.types[0], self.program.items.traits[id].item);
                let inside = self.env_of_trait(id, this, &bound.types[1..]);
                self.within(inside, |checker| checker.first_with_type(this, supertraits(declared), name))
            }
            _ => Ok(None),
        }
    }

    fn leads_to_type(&mut self, of: Supplier, name: &Ident) -> Result<bool> {
        let (false, Supplier::Known(id)) = (self.has_type(of, name), of) else {
            return Ok(self.has_type(of, name));
        };
        let declared = &self.program.items.traits[id];
        self.within(Env::new(declared.scope), |checker| {
            paths(supertraits(declared.item)).try_fold(false, |found, path| {
                Ok(found || checker.leads_to_type(checker.supplier(path), name)?)
            })
        })
    }

    pub(super) fn erased_bound(&self, Bound { of, types }: &Bound) -> Bound {
        Bound { of: *of, types: types.iter().map(|ty| self.table.erased(ty)).collect() }
    }

    /// Makes the types of two bounds equal, or changes nothing. One may leave out the trait's arguments.
    pub(super) fn unify_bounds(&mut self, a: &Bound, b: &Bound) -> bool {
        let mark = self.table.mark();
        let are_equal = a.of == b.of && a.types.iter().zip(&b.types).all(|(a, b)| self.table.unify(a, b));
        if !are_equal {
            self.table.undo(mark);
        }
        are_equal
    }
}

//! What a path means in an expression or a pattern.

use syn::{Error, Result};

use super::bounds::{Bound, Supplier};
use super::claim::Fact;
use super::expectation::Expect;
use super::operation::Builtin;
use super::parameters::{angled, count_arguments};
use super::select::Found;
use super::tree::{Expr, Instance, Kind, Pat};
use super::written::unless_unknown;
use super::{Checker, Env, Head, Ty};
use crate::reference::Call;
use crate::resolve::{Def, Namespace, Route, Variant, attribute, text};
use crate::tokens::differ_in_hygiene;

/// The functions of Rust's prelude that the library's lacks.
const ONLY_IN_RUSTS_PRELUDE: [&str; 4] = ["align_of", "align_of_val", "drop", "size_of_val"];

/// What a path names.
pub enum Named<'a> {
    Value(Expr<'a>),
    /// A struct, or a variant of an enum.
    Variant(Ty, usize),
}

pub(super) fn hygiene_error(name: &syn::Ident) -> Error {
    let message = "a macro has written another name that is spelt like this one, and kernels cannot tell the two \
                   apart; rename one";
    Error::new(name.span(), message)
}

impl<'a> Checker<'a, '_> {
    pub(super) fn path_expr(&mut self, path: &'a syn::ExprPath, expect: &Expect) -> Result<Expr<'a>> {
        if let Some(name) = path.path.get_ident().filter(|_| path.qself.is_none())
            && let Some(local) = self.local(name)?
        {
            self.uses.push(local);
            return Ok(self.node(Kind::Local(local), self.locals[local].ty.clone()));
        }
        let value = match self.named(path.qself.as_ref(), &path.path, Namespace::Value)? {
            Named::Value(value) => value,
            Named::Variant(ty, variant) => self.constructor(ty, variant)?,
        };
        match value.kind {
            Kind::Function(_) | Kind::Closure(_) if matches!(expect, Expect::Call) => {}
            Kind::Function(_) | Kind::Closure(_) => self.confirm_signature(&value),
            Kind::Build { .. } => self.confirm_built(&value, expect),
            _ => self.confirm_if_open(&value),
        }
        Ok(value)
    }

    /// The innermost local of that name, unless an item of a block further in hides it.
    fn local(&self, name: &syn::Ident) -> Result<Option<usize>> {
        let (items, scope) = (&self.program.items, self.env.scope);
        let mut named = self.visible.iter().rev().filter(|known| known.name == *name);
        let Some(found) = named.next() else { return Ok(None) };
        if items.is_hidden(name, Namespace::Value, scope, found.scope) {
            return Ok(None);
        }
        // With nothing else of that name in sight, rustc finds this one or refuses the function.
        let mut has_rival = || {
            named.next().is_some()
                || self.env.params.iter().any(|&(param, ..)| param == name)
                || items.path(scope, &Route::single(name), Namespace::Value).is_ok()
                || items.may_have_unknown_value(scope, name)
                || ONLY_IN_RUSTS_PRELUDE.iter().any(|known| name == known)
        };
        if !self.in_library() && differ_in_hygiene(name, &found.name) && has_rival() {
            return Err(hygiene_error(name));
        }
        Ok(Some(found.local))
    }

    /// A unit variant as a value, or a tuple variant as a function.
    fn constructor(&mut self, ty: Ty, variant: usize) -> Result<Expr<'a>> {
        let types = self.fields(&ty, variant)?;
        let is_unit = matches!(ty.head(), Some(Head::Adt(adt)) if matches!(self.program.items.adts[adt].variants[variant].fields, syn::Fields::Unit));
        let field = |(i, ty): (usize, &Ty)| {
            let local = self.declare(None, ty.clone(), false);
            ((Pat::binding(local), ty.clone()), (i, self.node(Kind::Local(local), ty.clone())))
        };
        let (params, fields) = types.iter().enumerate().map(field).unzip();
        let value = self.node(Kind::Build { variant, fields, base: None }, ty.clone());
        if is_unit {
            return Ok(value);
        }
        let code = self.callable(params, ty.clone(), false, |_| Ok(value))?;
        Ok(self.node(Kind::Closure(code), Ty::new(Head::Fn, types.into_iter().chain([ty]))))
    }

    /// Resolves a path that is not a local. A struct literal or pattern looks among the types.
    pub(super) fn named(
        &mut self,
        qself: Option<&'a syn::QSelf>,
        path: &'a syn::Path,
        namespace: Namespace,
    ) -> Result<Named<'a>> {
        let items = &self.program.items;
        let (segments, count) = (&path.segments, path.segments.len());
        let (route, last) = (Route::of(path), &segments[count - 1]);
        let names = &route.names;
        if let Some(qself) = qself {
            let ty = self.type_path(Some(qself), path, count - 1)?;
            return match self.qualifying_trait(qself, path)?.filter(|_| qself.position == count - 1) {
                Some(id) => {
                    let bound = self.written_bound(id, ty, &segments[count - 2])?;
                    self.member_of_trait(bound, last)
                }
                None => self.variant_or_member(ty, last, namespace),
            };
        }
        if let Some((value, Some(ty))) = path.get_ident().and_then(|name| self.param(name, Namespace::Value))
        {
            let Ty::Const(value) = self.table.erased(&unless_unknown(value, names[0])?) else {
                return Err(self.error("the value of this parameter is not known"));
            };
            let ty = self.within(Env::new(self.env.home), |checker| checker.ty(ty))?;
            return Ok(Named::Value(self.node(Kind::Int(value), ty)));
        }
        // A lone name in an expression is a value, of which a type parameter has none.
        let is_type = count > 1 || namespace == Namespace::Type || names[0] == "Self";
        if let Some(ty) = self.local_type(names[0]).filter(|_| is_type && path.leading_colon.is_none()) {
            return match count {
                1 => Ok(Named::Variant(unless_unknown(ty, names[0])?, 0)),
                _ => self
                    .type_path(None, path, count - 1)
                    .and_then(|ty| self.variant_or_member(ty, last, namespace)),
            };
        }
        if let ["Vec" | "Box" | "String" | "i128" | "u128"] = [text(names[0]).as_str()]
            && items.path(self.env.scope, &route, namespace).is_err()
        {
            return Err(Error::new(
                names[0].span(),
                format!(
                    "kernels do not have `{}`; use arrays of fixed size, numbers of up to 64 bits, and `Option`",
                    names[0]
                ),
            ));
        }
        match items.path(self.env.scope, &route, namespace)? {
            (Def::Trait(id), used) if used + 1 == count => {
                let ty = self.fresh();
                let bound = self.open_bound(id, ty, &segments[count - 2])?;
                self.member_of_trait(bound, last)
            }
            (def, used) if used < count => {
                let named = self
                    .type_path(None, path, count - 1)
                    .and_then(|ty| self.variant_or_member(ty, last, namespace))?;
                if let (Def::Primitive(scalar), 2, Named::Value(value)) = (def, count, &named)
                    && !self.in_library()
                {
                    let (name, ty) = (last.ident.clone(), value.ty.clone());
                    self.claim(name.span(), Fact::OfPrimitive { scalar, name, ty });
                }
                Ok(named)
            }
            (Def::Variant(adt, variant), _) => {
                let (generics, mut segments) =
                    (items.adts[adt].generics, [last, &segments[count.saturating_sub(2)]].into_iter());
                // Rust infers the arguments where none is written, and then applies no default.
                let args = match segments.find(|segment| count_arguments(segment) > 0) {
                    Some(written) => self.type_arguments(generics, written)?,
                    None => self.arguments(generics, None)?,
                };
                Ok(Named::Variant(Ty::new(Head::Adt(adt), args), variant))
            }
            (def @ (Def::Adt(_) | Def::Alias(_)), _) => Ok(Named::Variant(self.type_of(def, last)?, 0)),
            (def, _) => self.item(Found { def, args: Vec::new(), assumed: None }, last).map(Named::Value),
        }
    }

    /// What the last name of a path means, where the rest is that type.
    fn variant_or_member(
        &mut self,
        ty: Ty,
        last: &'a syn::PathSegment,
        namespace: Namespace,
    ) -> Result<Named<'a>> {
        let items = &self.program.items;
        let variants = self.program.as_enum(&self.table.shallow(&ty)).map(|adt| &items.adts[adt].variants);
        let is_it = |variant: &Variant<'_>| *variant.name == last.ident && variant.is_in(namespace);
        match variants.and_then(|all| all.iter().position(is_it)) {
            Some(variant) => Ok(Named::Variant(ty, variant)),
            None => self.member(ty, last).map(Named::Value),
        }
    }

    /// `Type::name`, where that is no variant.
    fn member(&mut self, ty: Ty, segment: &'a syn::PathSegment) -> Result<Expr<'a>> {
        let (items, name) = (&self.program.items, &segment.ident);
        // The impls of these two are chosen later, by types that may not be known yet.
        let standard = [("from", "From"), ("default", "Default")].into_iter().find(|(item, _)| name == item);
        if let Some((_, of)) = standard {
            let is_own = |checker: &mut Self, owner: usize, _| {
                Ok(!items.is_standard_impl(owner) && checker.is_self(&ty))
            };
            let is_assumed = |&id: &usize| self.has_bound(&ty, Supplier::Known(id));
            let has_own = self.users_traits_with(name).iter().any(is_assumed)
                || self.table.sort(&ty).is_none() && !self.candidates(&text(name), &is_own)?.is_empty();
            if !has_own {
                let of = self.standard(of);
                self.claim_standard(&ty, name, of)?;
                let types = [ty].into_iter().chain((name == "from").then(|| self.fresh())).collect();
                return self.standard_function(Bound { of, types });
            }
        }
        let found = self.associated(&ty, name, None)?.ok_or_else(|| self.no_such_member(&ty, name))?;
        self.item(found, segment)
    }

    /// The bound of `Trait::name`. Where that has no arguments they are inferred, and have no defaults.
    pub(super) fn open_bound(&mut self, id: usize, this: Ty, written: &'a syn::PathSegment) -> Result<Bound> {
        if count_arguments(written) > 0 {
            return self.written_bound(id, this, written);
        }
        let args = self.arguments(&self.program.items.traits[id].item.generics, None)?;
        Ok(Bound { of: Supplier::Known(id), types: [this].into_iter().chain(args).collect() })
    }

    /// `<Type as Trait>::name`, or `Trait::name`.
    pub(super) fn member_of_trait(
        &mut self,
        bound: Bound,
        segment: &'a syn::PathSegment,
    ) -> Result<Named<'a>> {
        let (items, name) = (&self.program.items, &segment.ident);
        let Supplier::Known(id) = bound.of else { unreachable!("a path has named it") };
        if ["From", "Default"].iter().any(|of| id == self.program.standard_trait(of)) {
            return self.standard_function(bound).map(Named::Value);
        }
        if items.traits[id].function(name).is_some() {
            self.calls.extend(self.source.map(|source| (source, Call::Other)));
            return self.trait_function(bound, segment).map(Named::Value);
        }
        let this = bound.types[0].clone();
        let found =
            self.associated(&this, name, Some(&bound))?.ok_or_else(|| self.no_such_member(&this, name))?;
        self.item(found, segment).map(Named::Value)
    }

    fn no_such_member(&self, ty: &Ty, name: &syn::Ident) -> Error {
        let ty = self.show(ty);
        let message =
            format!("`{ty}` has no `{name}` in kernels; parlane's docs/language.md lists what it has");
        Error::new(name.span(), message)
    }

    /// `From::from` or `Default::default`.
    fn standard_function(&mut self, bound: Bound) -> Result<Expr<'a>> {
        let this = bound.types[0].clone();
        if bound.of == self.standard("From") {
            // rustc takes the argument's type from a bound, if there is just one.
            if let [only] = &self.assumed_like(&bound)[..]
                && !self.is_open(&this)
            {
                self.unify_bounds(only, &bound);
            }
            return self.conversion(bound.types[1].clone(), this);
        }
        let Def::Function(id) = self.program.library("support::default", Namespace::Value) else {
            unreachable!("it is a function")
        };
        let function = self.function_value(id, Vec::new(), None)?;
        self.unify(&function.ty, &Ty::new(Head::Fn, [this])).map(|()| function)
    }

    /// Claims that the type has the name only from that standard trait.
    pub(super) fn claim_standard(&mut self, ty: &Ty, name: &syn::Ident, of: Supplier) -> Result<()> {
        // Beside a parameter's bound of that trait, a rival is an ambiguity.
        if self.in_library() || self.is_parameter(ty) && self.has_bound(ty, of) {
            return Ok(());
        }
        self.claim_no_item(ty, Some(&self.with_holes(ty)), name, false);
        for of in self.users_traits_with(name) {
            for ty in [ty.clone(), self.peeled(ty)] {
                self.claim(name.span(), Fact::NoImpl { ty, of });
            }
        }
        self.refuse_unknown_items(&[ty.clone(), self.peeled(ty)], name, false)
    }

    /// The trait in `<Type as Trait>::name`.
    pub(super) fn qualifying_trait(&self, qself: &syn::QSelf, path: &syn::Path) -> Result<Option<usize>> {
        if qself.position == 0 {
            return Ok(None);
        }
        match self.program.items.path(
            self.env.scope,
            &Route::prefix(path, qself.position),
            Namespace::Type,
        )? {
            (Def::Trait(id), _) => Ok(Some(id)),
            _ => Err(Error::new_spanned(path, "expected a trait")),
        }
    }

    /// `From::from`, as a function.
    pub(super) fn conversion(&mut self, from: Ty, to: Ty) -> Result<Expr<'a>> {
        let callee = self.ask("From", vec![to.clone(), from.clone()], to.clone(), Builtin::Never)?;
        Ok(self.node(Kind::Function(callee), Ty::new(Head::Fn, [from, to])))
    }

    /// A function or a constant that a path names.
    fn item(&mut self, found: Found, segment: &'a syn::PathSegment) -> Result<Expr<'a>> {
        let items = &self.program.items;
        if let Def::Function(id) = found.def {
            if self.program.is_closure && attribute(items.functions[id].attrs, "kernel").is_some() {
                let message =
                    "a closure in `vectorized!` sees only parlane's prelude; use a `#[kernels]` module";
                return Err(Error::new_spanned(segment, message));
            }
            if items.is_library_function(id) {
                self.refuse_other_generics(id, angled(segment))?;
            }
            self.note_call(id, 0);
        }
        self.value_of(found, &segment.ident, angled(segment))
    }

    /// The function or the constant that was found, with the generic arguments that are written for it.
    pub(super) fn value_of(
        &mut self,
        found: Found,
        name: &syn::Ident,
        written: Option<&'a syn::AngleBracketedGenericArguments>,
    ) -> Result<Expr<'a>> {
        match (found.assumed.clone(), found.def) {
            (Some(bound), _) => self.assumed_value(bound, found, name, written),
            (None, Def::Function(id)) => self.function_value(id, found.args, written),
            (None, Def::Const(id)) => self.constant_value(id, found.args),
            _ => Err(Error::new(name.span(), "expected a value")),
        }
    }

    pub(super) fn constant_value(&mut self, id: usize, args: Vec<Ty>) -> Result<Expr<'a>> {
        let constant = &self.program.items.consts[id];
        let env = self.env_of(constant.home, None, &args)?;
        let ty = self.within(env, |checker| checker.ty(constant.ty))?;
        self.need(&args);
        Ok(self.node(Kind::Const(Instance { id, args }), ty))
    }

    fn function_value(
        &mut self,
        id: usize,
        args: Vec<Ty>,
        written: Option<&'a syn::AngleBracketedGenericArguments>,
    ) -> Result<Expr<'a>> {
        let (instance, ty) = self.instantiate(id, args, written)?;
        self.callees.push(Some(instance));
        Ok(self.node(Kind::Function(self.callees.len() - 1), ty))
    }

    /// A type of the library, with fresh arguments.
    pub(super) fn library_type(&mut self, path: &str) -> Result<Ty> {
        let Def::Adt(adt) = self.program.library(path, Namespace::Type) else {
            unreachable!("{path} is a type")
        };
        Ok(Ty::new(Head::Adt(adt), self.arguments(self.program.items.adts[adt].generics, None)?))
    }

    /// The index of a field of a variant.
    pub(super) fn field_index(&self, ty: &Ty, variant: usize, member: &syn::Member) -> Option<usize> {
        match (self.table.shallow(ty), member) {
            (Ty::App(Head::Tuple, fields), syn::Member::Unnamed(index)) => {
                Some(index.index as usize).filter(|&i| i < fields.len())
            }
            (Ty::App(Head::Adt(adt), _), _) => {
                let (items, adt) = (&self.program.items, &self.program.items.adts[adt]);
                let fields = adt.variants.get(variant)?.fields;
                // rustc looks for a field that is private behind `Deref`.
                fields.members().zip(fields).position(|(name, field)| {
                    name == *member && (adt.is_enum || items.reaches(adt.scope, &field.vis, self.env.scope))
                })
            }
            _ => None,
        }
    }
}

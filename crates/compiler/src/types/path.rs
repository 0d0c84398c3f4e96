//! What a path means in an expression or a pattern.

use syn::{Error, Result};

use super::bounds::FROM;
use super::claim::Fact;
use super::parameters::{angled, angled_types, count_arguments};
use super::question::Builtin;
use super::tree::{Expr, Instance, Kind, Pat};
use super::{Checker, Env, Head, Ty};
use crate::resolve::{Def, Namespace, Route, Variant, attribute, text};
use crate::tokens::{differ_in_hygiene, mentions};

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
    pub(super) fn path_expr(&mut self, path: &'a syn::ExprPath) -> Result<Expr<'a>> {
        if let Some(name) = path.path.get_ident().filter(|_| path.qself.is_none())
            && let Some(local) = self.local(name)?
        {
            self.uses.push(local);
            return Ok(self.node(Kind::Local(local), self.locals[local].ty.clone()));
        }
        match self.named(path.qself.as_ref(), &path.path, Namespace::Value)? {
            Named::Value(value) => Ok(value),
            Named::Variant(ty, variant) => self.constructor(ty, variant),
        }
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
            let of_trait = self.qualifying_trait(qself, path)?.filter(|_| qself.position == count - 1);
            return match of_trait {
                Some(id) if id == self.program.library_trait(FROM) => {
                    self.named_from(&segments[count - 2], ty)
                }
                Some(_) => self.member(ty, last, of_trait),
                None => self.variant_or_member(ty, Some(qself), path, namespace),
            };
        }
        if let Some((value, Some(ty))) = path.get_ident().and_then(|name| self.param(name, Namespace::Value))
        {
            let Ty::Const(value) = self.table.shallow(&self.unless_hidden(value, names[0])?) else {
                return Err(self.error("the value of this parameter is not known"));
            };
            let ty = self.within(Env::new(self.env.home), |checker| checker.ty(ty))?;
            return Ok(Named::Value(self.node(Kind::Int(value), ty)));
        }
        // A lone name in an expression is a value, of which a type parameter has none.
        let is_type = count > 1 || namespace == Namespace::Type || names[0] == "Self";
        if let Some(ty) = self.local_type(names[0]).filter(|_| is_type && path.leading_colon.is_none()) {
            return match count {
                1 => Ok(Named::Variant(self.unless_hidden(ty, names[0])?, 0)),
                _ => self
                    .type_path(None, path, count - 1)
                    .and_then(|ty| self.variant_or_member(ty, None, path, namespace)),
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
                match text(&last.ident).as_str() {
                    "from" if id == self.program.library_trait(FROM) => {
                        self.named_from(&segments[count - 2], ty)
                    }
                    "default" if !items.is_users_trait(id) => self.member(ty, last, Some(id)),
                    _ => Err(Error::new_spanned(
                        path,
                        format!("name the type, as in `Type::{}`, or call it as a method", last.ident),
                    )),
                }
            }
            (def, used) if used < count => {
                let named = self
                    .type_path(None, path, count - 1)
                    .and_then(|ty| self.variant_or_member(ty, None, path, namespace))?;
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
            (def, _) => self.item(def, Vec::new(), last),
        }
    }

    /// What the last name of the path means, where the rest is that type.
    fn variant_or_member(
        &mut self,
        ty: Ty,
        qself: Option<&syn::QSelf>,
        path: &'a syn::Path,
        namespace: Namespace,
    ) -> Result<Named<'a>> {
        let (items, last) = (&self.program.items, &path.segments[path.segments.len() - 1]);
        let name = &last.ident;
        let variants = self.program.as_enum(&self.table.shallow(&ty)).map(|adt| &items.adts[adt].variants);
        let is_it = |variant: &Variant<'_>| variant.name == name && variant.is_in(namespace);
        let Some(variant) = variants.and_then(|all| all.iter().position(is_it)) else {
            return self.member(ty, last, None);
        };
        // A generic parameter has no variants, whatever it stands for.
        let is_generic = |word: &syn::Ident| self.may_name_parameter(word);
        if self.may_be_generic(&ty)
            && (mentions(path, &is_generic) || qself.is_some_and(|qself| mentions(&qself.ty, &is_generic)))
            && (items.associated.contains_key(&text(name))
                || items.traits.iter().any(|any| any.declares(name))
                || self.may_have_unknown_bound(&ty))
        {
            let message =
                format!("`{name}` may be a variant here, or a trait's item; write `<T as Trait>::{name}`");
            return Err(Error::new(name.span(), message));
        }
        Ok(Named::Variant(ty, variant))
    }

    /// `Type::name`, where that is no variant.
    pub(super) fn member(
        &mut self,
        ty: Ty,
        segment: &'a syn::PathSegment,
        of_trait: Option<usize>,
    ) -> Result<Named<'a>> {
        let name = &segment.ident;
        let items = &self.program.items;
        // The impls of these two are chosen later, by types that may not be known yet.
        let is_own =
            |checker: &mut Self, owner: usize, _| Ok(!items.is_standard_impl(owner) && checker.is_self(&ty));
        let is_standard = (name == "from" || name == "default")
            && match of_trait {
                Some(id) => !items.is_users_trait(id),
                None => self.table.sort(&ty).is_some() || self.candidates(&text(name), &is_own)?.is_empty(),
            };
        if is_standard {
            if of_trait.is_none() {
                self.claim_standard(&ty, name)?;
            }
            if name == "from" {
                let from = self.source_in_bound(&ty).unwrap_or_else(|| self.fresh());
                return self.conversion(from, ty).map(Named::Value);
            }
            let Def::Function(id) = self.program.library("support::default", Namespace::Value) else {
                unreachable!("it is a function")
            };
            let function = self.function_value(id, Vec::new(), None)?;
            return self.unify(&function.ty, &Ty::new(Head::Fn, [ty])).map(|()| Named::Value(function));
        }
        match self.associated(&ty, name, of_trait)? {
            Some((def, args)) => self.item(def, args, segment),
            None => Err(Error::new(
                name.span(),
                format!(
                    "`{}` has no `{name}` in kernels; parlane's docs/language.md lists what it has",
                    self.show(&ty)
                ),
            )),
        }
    }

    /// Claims that the type has the name only from the standard trait that has it.
    pub(super) fn claim_standard(&mut self, ty: &Ty, name: &syn::Ident) -> Result<()> {
        if self.in_library() {
            return Ok(());
        }
        self.claim_no_item(ty, Some(&self.with_holes(ty)), name, false);
        for of in self.users_traits_with(name) {
            self.claim(name.span(), Fact::NoImpl { ty: ty.clone(), of });
        }
        self.refuse_users_bounds(ty, name)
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

    /// `from`, where a path names its trait with that segment.
    fn named_from(&mut self, of_trait: &'a syn::PathSegment, to: Ty) -> Result<Named<'a>> {
        let written = angled_types(of_trait).next();
        let from = if let Some(written) = written { self.ty(written)? } else { self.fresh() };
        self.conversion(from, to).map(Named::Value)
    }

    /// `From::from`, as a function.
    pub(super) fn conversion(&mut self, from: Ty, to: Ty) -> Result<Expr<'a>> {
        let callee = self.ask("From", vec![to.clone(), from.clone()], to.clone(), Builtin::Never)?;
        Ok(self.node(Kind::Function(callee), Ty::new(Head::Fn, [from, to])))
    }

    /// A function or a constant, with the arguments of its `impl`.
    fn item(&mut self, def: Def, args: Vec<Ty>, segment: &'a syn::PathSegment) -> Result<Named<'a>> {
        let items = &self.program.items;
        match def {
            Def::Function(id)
                if self.program.is_closure && attribute(items.functions[id].attrs, "kernel").is_some() =>
            {
                let message =
                    "a closure in `vectorized!` sees only parlane's prelude; use a `#[kernels]` module";
                Err(Error::new_spanned(segment, message))
            }
            Def::Function(id) => {
                if items.in_library(items.functions[id].home.scope) {
                    self.refuse_other_generics(id, angled(segment))?;
                }
                self.note_call(id, 0);
                self.function_value(id, args, angled(segment)).map(Named::Value)
            }
            Def::Const(id) => {
                let env = self.env_of(items.consts[id].home, None, &args)?;
                let ty = self.within(env, |checker| checker.ty(items.consts[id].ty))?;
                if !items.in_library(items.consts[id].home.scope) {
                    self.expose_bounded(items.consts[id].home.owner, None, &args);
                }
                self.needed.push((self.source, args.clone()));
                Ok(Named::Value(self.node(Kind::Const(Instance { id, args }), ty)))
            }
            _ => Err(Error::new_spanned(segment, "expected a value")),
        }
    }

    pub(super) fn function_value(
        &mut self,
        id: usize,
        args: Vec<Ty>,
        written: Option<&'a syn::AngleBracketedGenericArguments>,
    ) -> Result<Expr<'a>> {
        let (instance, ty) = self.instantiate(id, args, written)?;
        // An argument that stayed open would become `()`, for which the user can have impls that the library
        // calls.
        let function = &self.program.items.functions[id];
        if self.program.items.in_library(function.home.scope) && !self.in_library() {
            self.needed.push((self.source, instance.args.clone()));
        }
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

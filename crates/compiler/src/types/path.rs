//! What a path means in an expression or a pattern.

use syn::{Error, Result};

use super::operator::Builtin;
use super::tree::{Expr, Instance, Kind, Pat};
use super::written::angled;
use super::{Checker, Head, Ty};
use crate::resolve::{Def, Namespace, attribute, text};

/// What a path names.
pub enum Named<'a> {
    Value(Expr<'a>),
    /// A struct, or a variant of an enum.
    Variant(Ty, usize),
}

impl<'a> Checker<'a, '_> {
    pub(super) fn path_expr(&mut self, path: &'a syn::ExprPath) -> Result<Expr<'a>> {
        if let Some(local) =
            path.path.get_ident().filter(|_| path.qself.is_none()).and_then(|name| self.local(name))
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
    fn local(&self, name: &syn::Ident) -> Option<usize> {
        let wanted = text(name);
        let &(local, scope) =
            self.visible.iter().rev().find(|&&(local, _)| self.locals[local].name == wanted)?;
        let item = |scope| self.program.items.path(scope, &[name], Namespace::Value).ok();
        (scope == self.env.scope || item(scope) == item(self.env.scope)).then_some(local)
    }

    /// A unit variant as a value, or a tuple variant as a function.
    fn constructor(&mut self, ty: Ty, variant: usize) -> Result<Expr<'a>> {
        let types = self.fields(&ty, variant)?;
        let is_unit = matches!(ty.head(), Some(Head::Adt(adt)) if matches!(self.program.items.adts[adt].variants[variant].fields, syn::Fields::Unit));
        let (params, fields) = self.scoped(|checker| {
            let field = |(i, ty): (usize, &Ty)| {
                let local = checker.declare(String::new(), ty.clone(), false);
                (
                    (Pat::Bind { local, by_ref: false, inner: Box::new(Pat::Wild) }, ty.clone()),
                    (i, checker.node(Kind::Local(local), ty.clone())),
                )
            };
            Ok(types.iter().enumerate().map(field).unzip())
        })?;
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
        let (names, last): (Vec<_>, _) =
            (segments.iter().map(|segment| &segment.ident).collect(), &segments[count - 1]);
        if let Some(qself) = qself {
            let of_trait = match qself.position {
                0 => None,
                position => Some(items.path(self.env.scope, &names[..position], Namespace::Type)?.0),
            };
            let ty = self.type_path(Some(qself), path, count - 1)?;
            return self.member(
                ty,
                last,
                of_trait.and_then(|def| if let Def::Trait(id) = def { Some(id) } else { None }),
            );
        }
        if let Some(&(_, ref value, Some(ty))) =
            self.env.params.iter().rev().find(|(name, ..)| count == 1 && *name == names[0])
        {
            let Ty::Const(value) = self.table.shallow(value) else {
                return Err(self.error("the value of this parameter is not known"));
            };
            let ty = self.ty(ty)?;
            return Ok(Named::Value(self.node(Kind::Int(value), ty)));
        }
        if let Some(ty) = self.local_type(names[0]) {
            return match count {
                1 => Ok(Named::Variant(ty, 0)),
                _ => self.type_path(None, path, count - 1).and_then(|ty| self.member(ty, last, None)),
            };
        }
        if let ["Vec" | "Box" | "String" | "i128" | "u128"] = [text(names[0]).as_str()]
            && items.path(self.env.scope, &names, namespace).is_err()
        {
            return Err(Error::new(
                names[0].span(),
                format!(
                    "kernels do not have `{}`; use arrays of fixed size, numbers of up to 64 bits, and `Option`",
                    names[0]
                ),
            ));
        }
        match items.path(self.env.scope, &names, namespace)? {
            (Def::Trait(_), used) if used + 1 == count => {
                let ty = self.fresh();
                match text(&last.ident).as_str() {
                    "from" | "default" => self.member(ty, last, None),
                    _ => Err(Error::new_spanned(
                        path,
                        format!("name the type, as in `Type::{}`, or call it as a method", last.ident),
                    )),
                }
            }
            (_, used) if used < count => {
                self.type_path(None, path, count - 1).and_then(|ty| self.member(ty, last, None))
            }
            (Def::Variant(adt, variant), _) => {
                let written = angled(last).or_else(|| angled(&segments[count.saturating_sub(2)]));
                Ok(Named::Variant(
                    Ty::new(Head::Adt(adt), self.arguments(items.adts[adt].generics, written)?),
                    variant,
                ))
            }
            (def @ (Def::Adt(_) | Def::Alias(_)), _) => Ok(Named::Variant(self.type_of(def, last)?, 0)),
            (def, _) => self.item(def, Vec::new(), last),
        }
    }

    /// `Type::name`.
    pub(super) fn member(
        &mut self,
        ty: Ty,
        segment: &'a syn::PathSegment,
        of_trait: Option<usize>,
    ) -> Result<Named<'a>> {
        let name = &segment.ident;
        if let Some(Head::Adt(adt)) = self.table.shallow(&ty).head()
            && let adt = &self.program.items.adts[adt]
            && let Some(variant) = adt.variants.iter().position(|variant| adt.is_enum && variant.name == name)
        {
            return Ok(Named::Variant(ty, variant));
        }
        let is_inherent = |checker: &mut Self, owner: usize, _| {
            Ok(checker.program.items.impls[owner].implements.is_none() && checker.is_self(&ty))
        };
        if name == "from" && self.candidates("from", &is_inherent)?.is_empty() {
            let from = self.fresh();
            return self.conversion(from, ty).map(Named::Value);
        }
        // The library's `default` finds a hand-written one, once the type is known.
        if name == "default" && self.table.sort(&ty).is_some() {
            let default =
                self.item(self.program.library("support::default", Namespace::Value), Vec::new(), segment)?;
            if let Named::Value(function) = &default {
                self.unify(&function.ty, &Ty::new(Head::Fn, [ty]))?;
            }
            return Ok(default);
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

    /// `From::from`, as a function.
    pub(super) fn conversion(&mut self, from: Ty, to: Ty) -> Result<Expr<'a>> {
        let callee = self.ask("From", vec![to.clone(), from.clone()], to.clone(), Builtin::Never)?;
        Ok(self.node(Kind::Function(callee), Ty::new(Head::Fn, [from, to])))
    }

    /// A function or a constant, with the arguments of its `impl`.
    fn item(&mut self, def: Def, args: Vec<Ty>, segment: &'a syn::PathSegment) -> Result<Named<'a>> {
        let items = &self.program.items;
        match def {
            Def::Function(id) => {
                if let (Some(source), Some(_)) = (self.source, attribute(items.functions[id].attrs, "math")) {
                    self.program.notes.borrow_mut().math_call(source, 0);
                }
                self.function_value(id, args, angled(segment)).map(Named::Value)
            }
            Def::Const(id) => {
                let env = self.env_of(items.consts[id].home, None, &args)?;
                let ty = self.within(env, |checker| checker.ty(items.consts[id].ty))?;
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
            (Ty::App(Head::Adt(adt), _), _) => self.program.items.adts[adt]
                .variants
                .get(variant)?
                .fields
                .members()
                .position(|field| field == *member),
            _ => None,
        }
    }
}

//! Turns the types and signatures that are written into [`Ty`]s.

use std::mem;

use syn::{Error, GenericArgument, PathArguments, Result, ReturnType, Type};

use super::bounds::Supplier;
use super::claim::Fact;
use super::parameters::{angled, count_arguments, given, is_call, is_relaxed, params, paths, trait_name};
use super::{Checker, Env, Head, Ty};
use crate::resolve::{Def, Home, Namespace, Route, has_bounds, text};
use crate::scalar::Scalar;

/// The most scalars that one value can hold.
pub const MAX_ARRAY: i128 = 1 << 16;

/// Stands for a generic argument that another checker has yet to infer.
const UNKNOWN: Ty = Ty::Const(i128::MAX);

impl<'a> Checker<'a, '_> {
    /// The names inside an item, given the arguments of its `impl` and then its own.
    pub(super) fn env_of(
        &mut self,
        home: Home,
        generics: Option<&'a syn::Generics>,
        args: &[Ty],
    ) -> Result<Env<'a>> {
        let owner = home.owner.map(|owner| &self.program.items.impls[owner]);
        let all = owner.map(|owner| &owner.item.generics).into_iter().chain(generics).flat_map(params);
        let named = all.zip(args).map(|((name, ty), arg)| (name, arg.clone(), ty)).collect();
        let mut env = Env { params: named, owner: home.owner, own: generics, ..Env::new(home.scope) };
        env.generics.extend(generics);
        let Some(owner) = owner else { return Ok(env) };
        env.generics.push(&owner.item.generics);
        let header = env.around(owner.scope);
        let this = self.within(header.clone(), |checker| checker.ty(&owner.item.self_ty))?;
        env.self_ty = Some(this.clone());
        // A trait's default sees the parameters of the trait, and not those of the impl.
        if let (true, Some(id), Some((path, _))) = (home.in_trait, owner.implements, &owner.item.trait_) {
            let header = Env { self_ty: Some(this.clone()), ..header };
            let bound = self.within(header, |checker| checker.bound(&this, path))?;
            let inside = self.env_of_trait(id, &this, &bound.types[1..]);
            env.generics = generics.into_iter().chain(inside.generics).collect();
            env.params.splice(..params(&owner.item.generics).count(), inside.params);
            env.in_trait = Some(id);
        }
        Ok(env)
    }

    /// As `within`, for the types of an item that is used, which may wait for those of its arguments.
    pub(super) fn read_callee<T>(
        &mut self,
        env: Env<'a>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = mem::replace(&mut self.reads_callee, true);
        let result = self.within(env, read);
        self.reads_callee = outer;
        result
    }

    pub(super) fn within<T>(
        &mut self,
        env: Env<'a>,
        check: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let _level = self.program.descend(self.source)?;
        let outer = mem::replace(&mut self.env, env);
        let result = check(self);
        self.env = outer;
        result
    }

    /// The arguments for `generics`: those that are written, and variables for the rest.
    pub(super) fn arguments(
        &mut self,
        generics: &'a syn::Generics,
        written: Option<&'a syn::AngleBracketedGenericArguments>,
    ) -> Result<Vec<Ty>> {
        let mut written = given(written);
        let argument = |(_, const_ty): (_, Option<&'a Type>)| match (written.next(), const_ty) {
            (None | Some(GenericArgument::Type(Type::Infer(_))), _) => Ok(self.fresh()),
            (Some(GenericArgument::Const(value)), Some(ty)) => {
                self.const_argument(value, self.program.items.primitive(ty))
            }
            // A lone name parses as a type.
            (Some(GenericArgument::Type(Type::Path(path))), Some(ty)) => {
                let path =
                    syn::ExprPath { attrs: Vec::new(), qself: path.qself.clone(), path: path.path.clone() };
                self.const_argument(
                    self.program.keep(syn::Expr::Path(path)),
                    self.program.items.primitive(ty),
                )
            }
            (Some(GenericArgument::Type(ty)), _) => self.ty(ty),
            (Some(other), _) => Err(Error::new_spanned(other, "expected a type or a constant")),
        };
        let args = params(generics).map(argument).collect::<Result<Vec<_>>>()?;
        for ((name, _), arg) in params(generics).zip(&args).filter(|(_, arg)| matches!(arg, Ty::Var(_))) {
            if is_relaxed(generics, name) {
                self.relaxed.push((self.source, arg.clone()));
            }
        }
        Ok(args)
    }

    /// An array's length, or the argument of a const parameter.
    pub(super) fn const_argument(&mut self, value: &'a syn::Expr, ty: Option<Scalar>) -> Result<Ty> {
        match value {
            syn::Expr::Block(braced)
                if let [syn::Stmt::Expr(inner @ syn::Expr::Path(_), None)] = &braced.block.stmts[..] =>
            {
                return self.const_argument(inner, ty);
            }
            syn::Expr::Infer(_) => return Ok(self.fresh()),
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(literal), .. }) => {
                return Ok(Ty::Const(literal.base10_parse()?));
            }
            syn::Expr::Path(path) => {
                if let Some(name) = path.path.get_ident()
                    && let Some((arg, _)) = self.param(name, Namespace::Value)
                {
                    return unless_unknown(arg, name);
                }
            }
            _ => {}
        }
        let mut env = self.env.clone();
        for arg in env.params.iter_mut().map(|(_, arg, _)| arg).chain(&mut env.self_ty) {
            // Another checker evaluates it, and this one's variables mean nothing there. Their names still
            // hide others.
            *arg = if self.table.is_known(arg) { self.table.erased(arg) } else { UNKNOWN };
        }
        self.program.integer(env, value, ty).map(Ty::Const)
    }

    pub(super) fn array(&mut self, element: Ty, len: &'a syn::Expr) -> Result<Ty> {
        let count = self.const_argument(len, Some(Scalar::Usize))?;
        if matches!(self.table.erased(&count), Ty::Const(count) if !(0..=MAX_ARRAY).contains(&count)) {
            let message = format!("an array in a kernel has at most {MAX_ARRAY} elements; pass a tensor");
            return Err(Error::new_spanned(len, message));
        }
        Ok(Ty::new(Head::Array, [element, count]))
    }

    pub fn ty(&mut self, ty: &'a Type) -> Result<Ty> {
        match ty {
            Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) => {
                self.ty(elem)
            }
            Type::Infer(_) => Ok(self.fresh()),
            Type::Tuple(tuple) => Ok(Ty::new(
                Head::Tuple,
                tuple.elems.iter().map(|ty| self.ty(ty)).collect::<Result<Vec<_>>>()?,
            )),
            Type::Slice(slice) => Ok(Ty::new(Head::Slice, [self.ty(&slice.elem)?])),
            Type::Reference(reference) => {
                Ok(self.ty(&reference.elem)?.reference(reference.mutability.is_some()))
            }
            Type::Array(array) => {
                let element = self.ty(&array.elem)?;
                self.array(element, &array.len)
            }
            Type::FnPtr(function) => {
                self.program.has_pointer.set(self.program.has_pointer.get() || !self.in_library());
                self.function_type(function.inputs.iter().map(|input| &input.ty), &function.output)
            }
            Type::ImplTrait(opaque) => self.callable_type(opaque),
            Type::Path(path) => self.type_path(path.qself.as_ref(), &path.path, path.path.segments.len()),
            Type::Ptr(_) => {
                Err(Error::new_spanned(ty, "kernels have no raw pointers; use a reference or a slice"))
            }
            Type::TraitObject(_) => Err(Error::new_spanned(
                ty,
                "kernels have no trait objects; use a generic parameter or an enum",
            )),
            _ => Err(Error::new_spanned(
                ty,
                "kernels do not have this type; use numbers, arrays, tuples, structs, enums or references",
            )),
        }
    }

    /// An `impl Fn(..)`. It is no generic parameter to the checker, and so can have no bound with items that
    /// it lacks.
    fn callable_type(&mut self, opaque: &'a syn::TypeImplTrait) -> Result<Ty> {
        let is_plain = |path: &syn::Path| {
            let of = self.supplier(path);
            is_call(path) || matches!(of, Supplier::Known(_)) && self.is_harmless(of)
        };
        let mut bounds = paths(&opaque.bounds).all(is_plain).then_some(&opaque.bounds).into_iter().flatten();
        let callable = bounds.find_map(|bound| self.callable_bound(trait_name(bound)?));
        callable.unwrap_or_else(|| {
            Err(Error::new_spanned(
                opaque,
                "give this type a name, as in `fn f<T: Trait>(x: T)`; a function cannot return one",
            ))
        })
    }

    fn function_type(
        &mut self,
        inputs: impl Iterator<Item = &'a Type>,
        output: &'a ReturnType,
    ) -> Result<Ty> {
        let mut types = inputs.map(|ty| self.ty(ty)).collect::<Result<Vec<_>>>()?;
        types.push(self.output(output)?);
        Ok(Ty::new(Head::Fn, types))
    }

    /// The type that a bound such as `Fn(f32) -> f32` stands for.
    pub(super) fn callable_bound(&mut self, bound: &'a syn::PathSegment) -> Option<Result<Ty>> {
        let PathArguments::Parenthesized(call) = &bound.arguments else { return None };
        if !["Fn", "FnMut", "FnOnce"].iter().any(|name| bound.ident == name)
            || self.program.items.is_renamed(&bound.ident)
        {
            return Some(Err(Error::new_spanned(
                bound,
                "kernels call only an `Fn`, an `FnMut` or an `FnOnce`",
            )));
        }
        Some(self.function_type(call.inputs.iter().map(|input| &input.ty), &call.output))
    }

    fn output(&mut self, output: &'a ReturnType) -> Result<Ty> {
        match output {
            ReturnType::Default => Ok(Ty::unit()),
            ReturnType::Type(_, ty) => self.ty(ty),
        }
    }

    /// Its arguments are the types of the parameters, `self` among them, and of the result.
    pub(super) fn type_of_function(&mut self, sig: &'a syn::Signature) -> Result<Ty> {
        let inputs = sig.inputs.iter().map(|input| match input {
            syn::FnArg::Typed(typed) => self.ty(&typed.ty),
            syn::FnArg::Receiver(receiver) => self.receiver(receiver),
        });
        let mut types = inputs.collect::<Result<Vec<_>>>()?;
        types.push(self.output(&sig.output)?);
        Ok(Ty::new(Head::Fn, types))
    }

    pub(super) fn receiver(&mut self, receiver: &'a syn::Receiver) -> Result<Ty> {
        let this = self
            .env
            .self_ty
            .clone()
            .ok_or_else(|| Error::new_spanned(receiver, "`self` belongs in an `impl`"))?;
        match &receiver.kind {
            syn::ReceiverKind::Reference(_, _, mutability) => Ok(this.reference(mutability.is_some())),
            syn::ReceiverKind::Typed(_, ty) => self.ty(ty),
            _ => Ok(this),
        }
    }

    /// The argument of the generic parameter that the name means here, and for a const parameter its type.
    pub(super) fn param(&self, name: &syn::Ident, namespace: Namespace) -> Option<(Ty, Option<&'a Type>)> {
        let is_value = namespace == Namespace::Value;
        let mut params = self.env.params.iter().rev();
        let (_, arg, ty) = params.find(|&&(param, _, ty)| param == name && ty.is_some() == is_value)?;
        let is_hidden = self.program.items.is_hidden(name, namespace, self.env.scope, self.env.home);
        (!is_hidden).then(|| (arg.clone(), *ty))
    }

    /// `Self`, or a generic parameter.
    pub(super) fn local_type(&self, name: &syn::Ident) -> Option<Ty> {
        if name == "Self" { self.env.self_ty.clone() } else { Some(self.param(name, Namespace::Type)?.0) }
    }

    /// The type that a path starts with, and how many of its first `count` segments name that.
    pub(super) fn leading_type(&mut self, path: &'a syn::Path, count: usize) -> Result<(Ty, usize)> {
        let route = Route::prefix(path, count);
        let names = &route.names;
        if let Some(ty) = self.local_type(names[0]).filter(|_| path.leading_colon.is_none()) {
            return Ok((unless_unknown(ty, names[0])?, 1));
        }
        if let ["i128" | "u128" | "char" | "str" | "String" | "Vec" | "Box"] = [text(names[0]).as_str()]
            && self.program.items.path(self.env.scope, &route, Namespace::Type).is_err()
        {
            let message = format!(
                "kernels do not have `{}`; use numbers of up to 64 bits, arrays, tuples, structs, enums and `Option`",
                names[0]
            );
            return Err(Error::new(names[0].span(), message));
        }
        let (def, used) = self.program.items.path(self.env.scope, &route, Namespace::Type)?;
        Ok((self.type_of(def, &path.segments[used - 1])?, used))
    }

    pub(super) fn type_of(&mut self, def: Def, segment: &'a syn::PathSegment) -> Result<Ty> {
        let items = &self.program.items;
        match (def, Scalar::named(&text(&segment.ident))) {
            // A module does not hide the primitive of its name.
            (Def::Primitive(scalar), _) | (Def::Module(_), Some(scalar)) => Ok(Ty::Scalar(scalar)),
            (Def::Adt(adt), _) => {
                let args = self.type_arguments(items.adts[adt].generics, segment)?;
                Ok(Ty::new(Head::Adt(adt), args))
            }
            (Def::Alias(alias), _) => {
                let alias = &items.aliases[alias];
                let args = self.type_arguments(alias.generics, segment)?;
                let env = self.env_of(alias.home, Some(alias.generics), &args)?;
                self.within(env, |checker| checker.ty(alias.ty))
            }
            (Def::Function(_), _) => Err(Error::new_spanned(
                segment,
                "a kernel, or a function that `fold!` could use, hides the types and modules of its name; \
                 rename one",
            )),
            _ => Err(Error::new_spanned(segment, "expected a type")),
        }
    }

    /// Left to inference, a parameter with a default might get another argument than rustc gives it.
    pub(super) fn type_arguments(
        &mut self,
        generics: &'a syn::Generics,
        segment: &'a syn::PathSegment,
    ) -> Result<Vec<Ty>> {
        let has_default = generics.type_params().any(|param| param.default.is_some())
            || generics.const_params().any(|param| param.default.is_some());
        if has_default && params(generics).count() > count_arguments(segment) {
            let message = "write out the generic arguments of this type; kernels do not apply their defaults";
            return Err(Error::new_spanned(segment, message));
        }
        self.arguments(generics, angled(segment))
    }

    /// As `fields`, for a type that is fully known, and as types that need no table.
    pub fn known_fields(&mut self, ty: &Ty, variant: usize) -> Result<Vec<Ty>> {
        let fields = self.fields(ty, variant)?;
        self.solve()?;
        match fields.iter().all(|field| self.table.is_known(field)) {
            true => Ok(fields.iter().map(|field| self.table.resolve(field)).collect()),
            false => Err(self.error(format!("kernels cannot work out the fields of `{}`", self.show(ty)))),
        }
    }

    /// The types of a variant's fields.
    pub(super) fn fields(&mut self, ty: &Ty, variant: usize) -> Result<Vec<Ty>> {
        let Ty::App(Head::Adt(adt), args) = self.table.shallow(ty) else {
            return Ok(self.table.shallow(ty).args().to_vec());
        };
        let (id, adt) = (adt, &self.program.items.adts[adt]);
        if !self.program.derives(&self.table.shallow(ty), "Copy") {
            self.claim_in(adt.scope, adt.name.span(), Fact::NoDestructor(id));
        }
        let env = Env {
            self_ty: Some(ty.clone()),
            ..self.env_of(Home::free(adt.scope), Some(adt.generics), &args)?
        };
        // rustc may learn an argument from a bound.
        if has_bounds(adt.generics) {
            self.need(args.iter());
        }
        self.read_callee(env, |checker| {
            checker.apply_bounds(adt.generics)?;
            adt.variants[variant].fields.iter().map(|field| checker.ty(&field.ty)).collect()
        })
    }
}

/// The argument of the parameter with that name.
pub(super) fn unless_unknown(arg: Ty, name: &syn::Ident) -> Result<Ty> {
    let message =
        format!("`{name}` is not known yet in one call of this; write the call's generic arguments out");
    if arg == UNKNOWN { Err(Error::new(name.span(), message)) } else { Ok(arg) }
}

//! Calls, method calls and closures.

use proc_macro2::Span;
use syn::{Error, Ident, Result};

use super::expr::Expect;
use super::path::Named;
use super::tree::{Expr, Kind};
use super::{Checker, Head, Ty};
use crate::resolve::{Def, Namespace, attribute, text};

/// A method that fits, and its receiver with the dereferences and the borrow that it needs.
struct Method<'a> {
    id: usize,
    args: Vec<Ty>,
    receiver: Expr<'a>,
    derefs: usize,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn call(&mut self, call: &'a syn::ExprCall) -> Result<Expr<'a>> {
        if let Some(call) = self.trait_call(call)? {
            return Ok(call);
        }
        let mut function = self.infer(&call.func)?;
        while self.known(&function.ty)?.pointee().is_some() {
            function = self.deref(function)?;
        }
        self.apply(function, Vec::new(), call.args.iter().collect())
    }

    /// `Trait::method(receiver, ...)`, in which the first argument says whose method it is.
    fn trait_call(&mut self, call: &'a syn::ExprCall) -> Result<Option<Expr<'a>>> {
        let (syn::Expr::Path(syn::ExprPath { qself: None, path, .. }), Some(first)) =
            (&*call.func, call.args.first())
        else {
            return Ok(None);
        };
        let (names, last): (Vec<_>, _) = (
            path.segments.iter().map(|segment| &segment.ident).collect(),
            &path.segments[path.segments.len() - 1],
        );
        let Ok((Def::Trait(id), used)) = self.program.items.path(self.env.scope, &names, Namespace::Value)
        else {
            return Ok(None);
        };
        let is_method = |&(_, def): &(usize, Def)| matches!(def, Def::Function(id) if self.program.items.functions[id].sig.receiver().is_some());
        if used + 1 != names.len()
            || !self
                .program
                .items
                .associated
                .get(&text(&last.ident))
                .is_some_and(|all| all.iter().all(is_method))
        {
            return Ok(None);
        }
        let receiver = self.infer(first)?;
        let ty = self.known(&receiver.ty)?;
        let Named::Value(function) = self.member(self.peeled(&ty), last, Some(id))? else { return Ok(None) };
        self.apply(function, vec![receiver], call.args.iter().skip(1).collect()).map(Some)
    }

    /// `leading` are the arguments that are checked already, such as a receiver.
    fn apply(
        &mut self,
        function: Expr<'a>,
        leading: Vec<Expr<'a>>,
        args: Vec<&'a syn::Expr>,
    ) -> Result<Expr<'a>> {
        let Ty::App(Head::Fn, types) = self.table.shallow(&function.ty) else {
            return Err(self.error(format!("expected a function, found `{}`", self.show(&function.ty))));
        };
        let (output, inputs) = types.split_last().expect("a function has a result");
        leading.iter().zip(inputs).try_for_each(|(arg, ty)| self.unify(ty, &arg.ty))?;
        let inputs = &inputs[leading.len()..];
        if inputs.len() != args.len() {
            return Err(self.error(format!(
                "this function takes {} argument(s), and is given {}",
                inputs.len(),
                args.len()
            )));
        }
        // As in rustc, closures come last, so that the other arguments can tell their parameters' types.
        let mut checked: Vec<_> = args.iter().map(|_| None).collect();
        for closures in [false, true] {
            for (i, arg) in
                args.iter().enumerate().filter(|(_, arg)| matches!(arg, syn::Expr::Closure(_)) == closures)
            {
                checked[i] = Some(self.coerced(arg, &inputs[i])?);
            }
        }
        let args = leading.into_iter().chain(checked.into_iter().flatten()).collect();
        Ok(self.node(Kind::Call(Box::new(function), args), output.clone()))
    }

    pub(super) fn method_call(&mut self, call: &'a syn::ExprMethodCall) -> Result<Expr<'a>> {
        let receiver = self.infer(&call.receiver)?;
        if call.method == "into" && call.args.is_empty() {
            let to = self.fresh();
            let function = self.conversion(receiver.ty.clone(), to)?;
            return self.apply(function, vec![receiver], Vec::new());
        }
        let ty = receiver.ty.clone();
        let Some(method) = self.adapted_method(receiver, &call.method)? else {
            let message = format!(
                "`{}` has no method `{}` in kernels; parlane's docs/language.md lists those it has",
                self.show(&ty),
                call.method
            );
            return Err(Error::new(call.method.span(), message));
        };
        if let (Some(source), Some(_)) =
            (self.source, attribute(self.program.items.functions[method.id].attrs, "math"))
        {
            self.program.notes.borrow_mut().math_call(source, method.derefs);
        }
        if let Some(range) = self.range_to_get(call, &method.receiver.ty)? {
            let method = self.adapted_method(method.receiver, &quote::format_ident!("__{}", call.method))?;
            let Method { id, args, receiver, .. } = method.expect("slices have it");
            let function = self.function_value(id, args, None)?;
            return self.apply(function, vec![receiver, range], Vec::new());
        }
        if let Some(mut args) = self.special_arguments(call, &method.receiver.ty)? {
            let function = self.function_value(method.id, method.args, None)?;
            args.insert(0, method.receiver);
            return self.apply(function, args, Vec::new());
        }
        let result = self.invoke(method, call.turbofish.as_ref(), call.args.iter().collect())?;
        self.apply_bounds(&call.method, &result).map(|()| result)
    }

    fn invoke(
        &mut self,
        method: Method<'a>,
        written: Option<&'a syn::AngleBracketedGenericArguments>,
        args: Vec<&'a syn::Expr>,
    ) -> Result<Expr<'a>> {
        let function = self.function_value(method.id, method.args, written)?;
        self.apply(function, vec![method.receiver], args)
    }

    /// Calls a method of the library that takes nothing but its receiver.
    pub(super) fn library_call(&mut self, receiver: Expr<'a>, name: &str) -> Result<Option<Expr<'a>>> {
        let method = self.adapted_method(receiver, &Ident::new(name, Span::call_site()))?;
        method.map(|method| self.invoke(method, None, Vec::new())).transpose()
    }

    /// The library has no `Iterator` trait. A type that would implement it has a method `__adapt`
    /// instead, which gives the next more general type to look in.
    fn adapted_method(&mut self, mut receiver: Expr<'a>, name: &Ident) -> Result<Option<Method<'a>>> {
        self.refuse_resuming(&receiver, name)?;
        self.refuse_skipping(&receiver, name)?;
        loop {
            let unmatched = match self.method(receiver, name)? {
                Ok(method) => return Ok(Some(method)),
                Err(receiver) => receiver,
            };
            match self.method(unmatched, &Ident::new("__adapt", Span::call_site()))? {
                Ok(adapt) => receiver = self.invoke(adapt, None, Vec::new())?,
                Err(_) => return Ok(None),
            }
        }
    }

    /// Looks as rustc does: at the receiver's type and then behind each reference, and at each of
    /// those by value, by `&` and by `&mut`. Without a match it gives the receiver back.
    fn method(
        &mut self,
        mut receiver: Expr<'a>,
        name: &Ident,
    ) -> Result<std::result::Result<Method<'a>, Expr<'a>>> {
        let mut ty = self.known(&receiver.ty)?;
        for derefs in 0.. {
            for borrow in [None, Some(false), Some(true)] {
                let adjusted = borrow.map_or(ty.clone(), |mutable| ty.clone().reference(mutable));
                let takes_it = |checker: &mut Self, _, def| {
                    let Def::Function(id) = def else { return Ok(false) };
                    let Some(receiver) = checker.program.items.functions[id].sig.receiver() else {
                        return Ok(false);
                    };
                    checker.receiver(receiver).map(|wanted| checker.table.unify(&wanted, &adjusted))
                };
                if let Some((Def::Function(id), args)) = self.choose(name, &takes_it)? {
                    for _ in 0..derefs {
                        receiver = self.step(receiver)?;
                    }
                    let receiver =
                        borrow.into_iter().fold(receiver, |place, mutable| self.borrow(place, mutable));
                    return Ok(Ok(Method { id, args, receiver, derefs }));
                }
            }
            ty = match (ty.pointee(), ty.head()) {
                (Some(inner), _) => self.known(inner)?,
                (_, Some(Head::Array)) => Ty::new(Head::Slice, [ty.args()[0].clone()]),
                _ => break,
            };
        }
        Ok(Err(receiver))
    }

    pub(super) fn closure(&mut self, closure: &'a syn::ExprClosure, expect: &Expect) -> Result<Expr<'a>> {
        if let Some(token) = closure.asyncness {
            return Err(Error::new_spanned(token, "kernels have no `async`; write a plain closure"));
        }
        let types: Vec<_> = (0..=closure.inputs.len()).map(|_| self.fresh()).collect();
        let (ty, output) = (Ty::new(Head::Fn, types.clone()), &types[closure.inputs.len()]);
        if let Expect::Type(expected) = expect {
            self.table.unify(expected, &ty);
        }
        if let syn::ReturnType::Type(_, written) = &closure.output {
            let written = self.ty(written)?;
            self.unify(output, &written)?;
        }
        let code = self.scoped(|checker| {
            let params = closure
                .inputs
                .iter()
                .zip(&types)
                .map(|(pat, ty)| Ok((checker.pattern(pat, ty)?, ty.clone())))
                .collect::<Result<_>>()?;
            checker.callable(params, output.clone(), closure.capture.is_some(), |checker| {
                checker.coerced(&closure.body, output)
            })
        })?;
        Ok(self.node(Kind::Closure(code), ty))
    }
}

//! Calls and closures.

use quote::ToTokens;
use syn::{Error, Result};

use super::expectation::Expect;
use super::path::Named;
use super::tree::{Expr, Kind, Pat};
use super::{Checker, Head, Sort, Ty, UNKNOWN_TYPE};
use crate::closure::peel;
use crate::resolve::{Def, Namespace, Route};
use crate::tokens::find_mark;

/// Whether the expression is a path to a function, or to a struct or a variant that is called like one.
fn is_item(function: &Expr<'_>) -> bool {
    matches!(function.source, Some(syn::Expr::Path(_)))
        && matches!(function.kind, Kind::Function(_) | Kind::Closure(_))
}

impl<'a> Checker<'a, '_> {
    pub(super) fn call(&mut self, call: &'a syn::ExprCall, expect: &Expect) -> Result<Expr<'a>> {
        if let Some(call) = self.call_of_number(call, expect)? {
            self.confirm_if_open(&call);
            return Ok(call);
        }
        let mut function = self.expr(&call.func, &Expect::Call)?;
        while self.known(&function.ty)?.pointee().is_some() {
            function = self.deref(function)?;
        }
        let function = self.as_closure(function)?;
        let call = self.apply(function, Vec::new(), call.args.iter().collect(), expect)?;
        let Kind::Call(function, _) = &call.kind else { unreachable!("it is one") };
        match function.kind {
            _ if !is_item(function) => self.confirm_if_open(&call),
            Kind::Function(_) => self.confirm_signature(function),
            _ => self.confirm_built(&call, expect),
        }
        Ok(call)
    }

    /// A call such as `Float::exp(x)`. The library does not list the items of parlane's traits, so the first
    /// argument says whose method it is.
    fn call_of_number(&mut self, call: &'a syn::ExprCall, expect: &Expect) -> Result<Option<Expr<'a>>> {
        let (syn::Expr::Path(syn::ExprPath { qself: None, path, .. }), Some(first)) =
            (&*call.func, call.args.first())
        else {
            return Ok(None);
        };
        let (items, route, last) =
            (&self.program.items, Route::of(path), &path.segments[path.segments.len() - 1]);
        let Ok((Def::Trait(id), used)) = items.path(self.env.scope, &route, Namespace::Value) else {
            return Ok(None);
        };
        if !items.sorts_numbers(id)
            || used + 1 != route.names.len()
            || self.local_type(route.names[0]).is_some()
            || !items.is_method_in_library(&last.ident)
        {
            return Ok(None);
        }
        let receiver = self.infer(first)?;
        let this = self.known(&self.peeled(&receiver.ty))?;
        let bound = self.open_bound(id, this, &path.segments[used - 1])?;
        let Named::Value(function) = self.member_of_trait(bound, last)? else { return Ok(None) };
        self.apply(function, vec![receiver], call.args.iter().skip(1).collect(), expect).map(Some)
    }

    /// `leading` are the arguments that are checked already, such as a receiver.
    pub(super) fn apply(
        &mut self,
        function: Expr<'a>,
        leading: Vec<Expr<'a>>,
        args: Vec<&'a syn::Expr>,
        expect: &Expect,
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
        // Ties other than a signature's, such as the body of `|x| x`, are pending in rustc, and pass on
        // nothing.
        let has_signature = is_item(&function) || matches!(function.kind, Kind::Function(_));
        let hints =
            self.expected_inputs(inputs, output, if has_signature { expect } else { &Expect::Nothing });
        let were_open: Vec<_> = inputs.iter().map(|input| self.is_open(input)).collect();
        // As in rustc, closures come last, so that the other arguments can tell their parameters' types.
        let mut order: Vec<_> = (0..args.len()).collect();
        order.sort_by_key(|&i| matches!(peel(args[i]), syn::Expr::Closure(_)));
        let mut checked: Vec<_> = args.iter().map(|_| None).collect();
        for i in order {
            let value = self.expr(args[i], &Expect::Type(hints[i].clone()))?;
            let given = value.ty.clone();
            let value = self.coerce_at(value, &hints[i], Some(args[i]))?;
            self.unify(&inputs[i], &value.ty)?;
            // The library has one type for some arguments that Rust takes as they come, or as a bound says.
            let is_narrowed = self.is_library_function(&function)
                && (!self.table.unify(&given, &value.ty) || self.assumed.bounds_other_types());
            if !is_item(&function) && (were_open[i] || is_narrowed) {
                self.confirm_coerced(args[i], &inputs[i], false);
            }
            checked[i] = Some(value);
            self.solve_projections()?;
        }
        let args = leading.into_iter().chain(checked.into_iter().flatten()).collect();
        Ok(self.node(Kind::Call(Box::new(function), args), output.clone()))
    }

    fn is_library_function(&self, function: &Expr<'a>) -> bool {
        let (items, Kind::Function(callee)) = (&self.program.items, &function.kind) else { return false };
        self.callees[*callee].as_ref().is_some_and(|callee| items.is_library_function(callee.id))
    }

    pub(super) fn closure(&mut self, closure: &'a syn::ExprClosure, expect: &Expect) -> Result<Expr<'a>> {
        if let Some(token) = closure.asyncness {
            return Err(Error::new_spanned(token, "kernels have no `async`; write a plain closure"));
        }
        let types: Vec<_> = (0..=closure.inputs.len()).map(|_| self.fresh()).collect();
        let (ty, output) = (Ty::new(Head::Fn, types.clone()), &types[closure.inputs.len()]);
        let is_expected = match expect {
            Expect::Type(expected) => self.table.sort(expected).is_none() & self.table.unify(expected, &ty),
            _ => false,
        };
        if let syn::ReturnType::Type(_, written) = &closure.output {
            let written = self.ty(written)?;
            self.unify(output, &written)?;
        }
        let code = self.scoped(|checker| {
            let first = checker.visible.len();
            let params = closure
                .inputs
                .iter()
                .zip(&types)
                .map(|(pat, ty)| Ok((checker.parameter(pat, ty, is_expected)?, ty.clone())))
                .collect::<Result<_>>()?;
            checker.confirm_parameters(&closure.body, first);
            checker.callable(params, output.clone(), closure.capture.is_some(), |checker| {
                let was_open = checker.is_open(output);
                let value = checker.coerced(&closure.body, output)?;
                if was_open {
                    // The checker takes the error of a `?` for that of the result, which Rust need not.
                    let is_guessed = find_mark(closure.body.to_token_stream(), '?').is_some();
                    checker.confirm_coerced(&closure.body, output, is_guessed);
                }
                Ok(value)
            })
        })?;
        Ok(self.node(Kind::Closure(code), ty))
    }

    /// A closure's parameter. If its type `is_expected`, rustc may know that for a reference, which a pattern
    /// looks through. So there the pattern must settle nothing.
    fn parameter(&mut self, mut pat: &'a syn::Pat, ty: &Ty, is_expected: bool) -> Result<Pat<'a>> {
        if let syn::Pat::Type(typed) = pat {
            let written = self.ty(&typed.ty)?;
            self.unify(ty, &written).map_err(|error| Error::new_spanned(pat, error))?;
            pat = &typed.pat;
        }
        let (open, checked) = (self.open_parts(ty), self.pattern(pat, ty)?);
        let is_settled = |part: &Ty| self.table.sort(part) != Some(Sort::Any);
        match is_expected && !self.in_library() && open.iter().any(is_settled) {
            true => Err(Error::new_spanned(pat, UNKNOWN_TYPE)),
            false => Ok(checked),
        }
    }
}

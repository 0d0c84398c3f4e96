//! Calls, method calls and closures.

use proc_macro2::Span;
use quote::quote;
use syn::{Error, Ident, Result};

use super::choice::Search;
use super::claim::Fact;
use super::expectation::Expect;
use super::opaque::Opaque;
use super::path::Named;
use super::tree::{Expr, Kind};
use super::ty::BORROWS;
use super::{Checker, Head, Ty};
use crate::closure::peel;
use crate::reference::Call;
use crate::resolve::{Def, Namespace, Route, attribute, text};
use crate::tokens::mentions;

/// A method that fits, and its receiver with the dereferences and the borrow that it needs.
struct Method<'a> {
    id: usize,
    args: Vec<Ty>,
    receiver: Expr<'a>,
    derefs: usize,
    is_borrowed: bool,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn call(&mut self, call: &'a syn::ExprCall, expect: &Expect) -> Result<Expr<'a>> {
        if let Some(call) = self.trait_call(call, expect)? {
            return Ok(call);
        }
        let mut function = self.expr(&call.func, &Expect::Call)?;
        while self.known(&function.ty)?.pointee().is_some() {
            function = self.deref(function)?;
        }
        self.apply(function, Vec::new(), call.args.iter().collect(), expect)
    }

    /// `Trait::method(receiver, ...)`, in which the first argument says whose method it is.
    fn trait_call(&mut self, call: &'a syn::ExprCall, expect: &Expect) -> Result<Option<Expr<'a>>> {
        let (syn::Expr::Path(syn::ExprPath { qself: None, path, .. }), Some(first)) =
            (&*call.func, call.args.first())
        else {
            return Ok(None);
        };
        let (route, last) = (Route::of(path), &path.segments[path.segments.len() - 1]);
        let Ok((Def::Trait(id), used)) = self.program.items.path(self.env.scope, &route, Namespace::Value)
        else {
            return Ok(None);
        };
        let is_method = |&(_, def): &(usize, Def)| matches!(def, Def::Function(id) if self.program.items.functions[id].sig.receiver().is_some());
        if used + 1 != route.names.len()
            || self.local_type(route.names[0]).is_some()
            || !self
                .program
                .items
                .associated
                .get(&text(&last.ident))
                .is_some_and(|all| all.iter().all(is_method))
        {
            return Ok(None);
        }
        let start = self.start();
        let receiver = self.infer(first)?;
        let ty = self.known(&receiver.ty)?;
        // `Self` is the first argument's type, less the reference that the method itself asks for.
        let items = &self.program.items;
        let borrows = |&(owner, def): &(usize, Def)| {
            let Def::Function(function) = def else { return false };
            items.supplies(owner, id)
                && items.functions[function].sig.receiver().is_some_and(|receiver| match &receiver.kind {
                    syn::ReceiverKind::Typed(_, ty) => matches!(**ty, syn::Type::Reference(_)),
                    kind => matches!(kind, syn::ReceiverKind::Reference(..)),
                })
        };
        let this = ty.pointee().filter(|_| items.associated[&text(&last.ident)].iter().any(borrows));
        // rustc may take `Self` from the expected result or from a bound, and coerce the argument to suit.
        let may_decide = |member: &syn::TraitItem| {
            let syn::TraitItem::Fn(syn::TraitItemFn { sig, .. }) = member else { return false };
            let (generics, clause, output) = (&sig.generics, &sig.generics.where_clause, &sig.output);
            sig.ident == last.ident && mentions(&quote!(#generics #clause #output), &|name| name == "Self")
        };
        if items.traits[id].item.items.iter().any(may_decide) {
            self.note_uncoerced(&receiver, start, true, this.and(ty.head()));
        }
        let this = this.unwrap_or(&ty).clone();
        let Named::Value(function) = self.member(this, last, Some(id))? else { return Ok(None) };
        self.apply(function, vec![receiver], call.args.iter().skip(1).collect(), expect).map(Some)
    }

    /// `leading` are the arguments that are checked already, such as a receiver.
    fn apply(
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
        let expect =
            if self.links_only_by_signature(&function, &leading) { expect } else { &Expect::Nothing };
        let hints = self.expected_inputs(inputs, output, expect);
        let mut steerable = self.steerable_result(output, expect);
        // As in rustc, closures come last, so that the other arguments can tell their parameters' types.
        let mut checked: Vec<_> = args.iter().map(|_| None).collect();
        for closures in [false, true] {
            for (i, arg) in args
                .iter()
                .enumerate()
                .filter(|(_, arg)| matches!(peel(arg), syn::Expr::Closure(_)) == closures)
            {
                let (start, is_hint) =
                    (self.start(), hints[i] != inputs[i] && hints[i] != self.table.resolve(&inputs[i]));
                let value = self.coerced(arg, &hints[i])?;
                if is_hint && self.may_have_coerced(start) {
                    self.steered_calls.push((self.source, output.clone()));
                }
                self.unify(&inputs[i], &value.ty)?;
                checked[i] = Some(value);
                self.solve_projections()?;
            }
            // What is expected reaches a closure only if that is taken as a function pointer.
            if !closures && self.steerable(output).is_some() && !self.program.has_function_pointer {
                steerable = None;
            }
        }
        self.steerables.extend(steerable);
        let args = leading.into_iter().chain(checked.into_iter().flatten()).collect();
        Ok(self.node(Kind::Call(Box::new(function), args), output.clone()))
    }

    pub(super) fn method_call(&mut self, call: &'a syn::ExprMethodCall, expect: &Expect) -> Result<Expr<'a>> {
        let receiver = self.infer(&call.receiver)?;
        let ty = receiver.ty.clone();
        // Every test below goes by the type, which rustc needs by now too.
        while self.known(&self.peeled(&ty))?.pointee().is_some() {}
        if call.method == "into" && call.args.is_empty() && self.is_standard_into(&ty, &call.method)? {
            let to = self.target_in_bound(&ty).unwrap_or_else(|| self.fresh());
            let function = self.conversion(ty, to)?;
            return self.apply(function, vec![receiver], Vec::new(), &Expect::Nothing);
        }
        let Some(method) = self.adapted_method(receiver, &call.method)? else {
            let message = format!(
                "`{}` has no method `{}` in kernels; parlane's docs/language.md lists those it has",
                self.show(&ty),
                call.method
            );
            return Err(Error::new(call.method.span(), message));
        };
        if self.may_be_another_clone(method.id) {
            let Method { derefs, is_borrowed, .. } = method;
            let is_contested = is_borrowed && self.may_have_unseen_rival(&call.method);
            self.calls.extend(
                self.source.map(|source| (source, Call::Clone { derefs, is_borrowed, is_contested })),
            );
        } else {
            self.note_call(method.id, method.derefs);
        }
        if !self.program.items.in_library(self.program.items.functions[method.id].home.scope) {
            return self.invoke(method, call.turbofish.as_ref(), call.args.iter().collect(), expect);
        }
        self.note_borrowed_iterator(&ty, &call.method);
        // The checker can know a literal's type sooner than rustc, which until then takes a trait's method.
        if !self.in_library()
            && self.takes_inherent(&self.peeled(&ty), &call.method)
            && self.may_have_rival_in_module(&call.method)
        {
            let derefs = self.table.resolve(&ty).behind().count() - 1;
            self.program.notes.borrow_mut().check_float(&call.receiver, derefs);
        }
        if call.method == "into_iter"
            && self.table.shallow(&ty).head() == Some(Head::Array)
            && !self.in_library()
        {
            self.claim(call.method.span(), Fact::TakesArray(call.method.clone()));
        }
        self.refuse_bare_literal(&ty, &call.method)?;
        self.refuse_extreme_of_references(&ty, &call.method, method.derefs)?;
        self.refuse_other_generics(method.id, call.turbofish.as_ref())?;
        if let Some(range) = self.range_to_get(call, &method.receiver.ty)? {
            let name = if call.method == "get" { "get_range" } else { "get_range_mut" };
            let name = Ident::new(name, Span::call_site());
            let method = self.as_library(|checker| checker.adapted_method(method.receiver, &name))?;
            let Method { id, args, receiver, .. } = method.expect("slices have it");
            let function = self.function_value(id, args, None)?;
            return self.apply(function, vec![receiver, range], Vec::new(), &Expect::Nothing);
        }
        if self.is_get_of_slice(call, &method.receiver.ty) {
            self.indices.extend(&call.args);
        }
        if let Some(mut args) = self.special_arguments(call, &ty, &method.receiver.ty)? {
            let function = self.function_value(method.id, method.args, None)?;
            args.insert(0, method.receiver);
            return self.apply(function, args, Vec::new(), &Expect::Nothing);
        }
        let first = self.steerables.len();
        let result = self.invoke(method, call.turbofish.as_ref(), call.args.iter().collect(), expect)?;
        self.claim_one_order(&call.method, &result, self.steerables.len() > first);
        self.apply_bounds(&call.method, &result)?;
        self.with_open_target(&call.method, result)
    }

    /// Notes that the expression names that function, with that many references around its receiver.
    pub(super) fn note_call(&mut self, id: usize, derefs: usize) {
        let (items, Some(source)) = (&self.program.items, self.source) else { return };
        let function = &items.functions[id];
        let call = match text(&function.sig.ident).as_str() {
            _ if !items.in_library(function.home.scope) => Call::Other,
            _ if attribute(function.attrs, "math").is_some() => Call::Math { derefs },
            "sort_unstable" | "sort_unstable_by" => Call::UnstableSort,
            _ => Call::Other,
        };
        self.calls.push((source, call));
    }

    /// Every type has `Into::into`, by value. Only an inherent `into` that takes the same comes before it.
    fn is_standard_into(&mut self, ty: &Ty, name: &Ident) -> Result<bool> {
        let takes_it = |checker: &mut Self, _, def| checker.takes(def, ty);
        if self.table.sort(ty).is_none() && !self.candidates("into", &takes_it)?.is_empty() {
            return Ok(false);
        }
        self.claim_standard(ty, name).map(|()| true)
    }

    /// Among an `impl`'s names: makes that type the receiver of the item, if it can.
    fn takes(&mut self, def: Def, ty: &Ty) -> Result<bool> {
        let Def::Function(id) = def else { return Ok(false) };
        let Some(receiver) = self.program.items.functions[id].sig.receiver() else { return Ok(false) };
        self.receiver(receiver).map(|wanted| self.table.unify(&wanted, ty))
    }

    /// Among an `impl`'s names: whether it takes the opaque type as a whole. The library's other methods stand for those
    /// of Rust's traits, and for those of references too.
    fn respects(&self, owner: usize, opaque: Option<&Opaque>) -> bool {
        let (items, Some(opaque)) = (&self.program.items, opaque) else { return true };
        let this = self.table.resolve(self.env.self_ty.as_ref().expect("an impl has one"));
        !items.is_users_impl(owner) && items.impls[owner].implements.is_none()
            || this.contains(&|part| *part == opaque.ty)
    }

    fn invoke(
        &mut self,
        method: Method<'a>,
        written: Option<&'a syn::AngleBracketedGenericArguments>,
        args: Vec<&'a syn::Expr>,
        expect: &Expect,
    ) -> Result<Expr<'a>> {
        let function = self.function_value(method.id, method.args, written)?;
        self.apply(function, vec![method.receiver], args, expect)
    }

    /// Calls a method of the library that takes nothing but its receiver.
    pub(super) fn library_call(&mut self, receiver: Expr<'a>, name: &str) -> Result<Option<Expr<'a>>> {
        self.as_library(|checker| {
            let method = checker.adapted_method(receiver, &Ident::new(name, Span::call_site()))?;
            method.map(|method| checker.invoke(method, None, Vec::new(), &Expect::Nothing)).transpose()
        })
    }

    /// The library has no `Iterator` trait. A type that would implement it has a method `adapt`
    /// instead, which gives the next more general type to look in.
    fn adapted_method(&mut self, mut receiver: Expr<'a>, name: &Ident) -> Result<Option<Method<'a>>> {
        self.refuse_resuming(&receiver, name)?;
        self.refuse_skipping(&receiver, name)?;
        loop {
            let unmatched = match self.method(receiver, name)? {
                Ok(method) => return Ok(Some(method)),
                Err(receiver) => receiver,
            };
            self.refuse_rivals_of_iterator(&unmatched.ty, name)?;
            match self
                .as_library(|checker| checker.method(unmatched, &Ident::new("adapt", Span::call_site())))?
            {
                Ok(adapt) => receiver = self.invoke(adapt, None, Vec::new(), &Expect::Nothing)?,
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
        let (mut types, mut passed) = (Vec::new(), Vec::new());
        let opaque = self.first_opaque(&receiver.ty).filter(|_| !self.in_library());
        for derefs in 0.. {
            types.push(ty.clone());
            for (borrow, adjusted) in BORROWS.into_iter().zip(ty.receivers()) {
                // rustc never tries a slice by value.
                if adjusted.head() == Some(Head::Slice) {
                    continue;
                }
                let fits = |checker: &mut Self, owner, def| {
                    Ok(checker.takes(def, &adjusted)? && checker.respects(owner, opaque.as_ref()))
                };
                if let Some(found) = self.choose(&adjusted, name, &fits)? {
                    let search = Search {
                        name,
                        types: &types,
                        passed: &passed,
                        chosen: &adjusted,
                        is_first_step: derefs == 0 && borrow.is_none(),
                        opaque,
                        of_path: None,
                    };
                    self.claim_choice(&search, &found)?;
                    let (Def::Function(id), args) = found else { unreachable!("it has a receiver") };
                    for _ in 0..derefs {
                        receiver = self.step(receiver)?;
                    }
                    let receiver =
                        borrow.into_iter().fold(receiver, |place, mutable| self.borrow(place, mutable));
                    return Ok(Ok(Method { id, args, receiver, derefs, is_borrowed: borrow.is_some() }));
                }
                // What a reference has as such, an opaque type lacks.
                let is_opaque = opaque.as_ref().is_some_and(|opaque| opaque.depth == derefs);
                if !(is_opaque && borrow.is_none() && ty.pointee().is_some()) {
                    passed.push(adjusted);
                }
            }
            let Some(next) = ty.next_behind() else { break };
            ty = self.known(&next)?;
        }
        Ok(Err(receiver))
    }

    pub(super) fn closure(&mut self, closure: &'a syn::ExprClosure, expect: &Expect) -> Result<Expr<'a>> {
        if let Some(token) = closure.asyncness {
            return Err(Error::new_spanned(token, "kernels have no `async`; write a plain closure"));
        }
        self.has_closure = true;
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

//! Method calls.

use proc_macro2::Span;
use syn::{Error, Ident, Result};

use super::bounds::Supplier;
use super::choice::Search;
use super::claim::Fact;
use super::expectation::Expect;
use super::select::Found;
use super::tree::Expr;
use super::ty::BORROWS;
use super::{Checker, Head, Ty};
use crate::reference::Call;
use crate::resolve::{Def, attribute, text};

/// A method that fits, and its receiver with the dereferences and the borrow that it needs.
struct Method<'a> {
    found: Found,
    receiver: Expr<'a>,
    derefs: usize,
    is_borrowed: bool,
}

impl Method<'_> {
    fn id(&self) -> usize {
        let Def::Function(id) = self.found.def else { unreachable!("it has a receiver") };
        id
    }
}

impl<'a> Checker<'a, '_> {
    pub(super) fn method_call(&mut self, call: &'a syn::ExprMethodCall, expect: &Expect) -> Result<Expr<'a>> {
        let (name, receiver) = (&call.method, self.infer(&call.receiver)?);
        let ty = receiver.ty.clone();
        // Every test below goes by the type, which rustc needs by now too.
        while self.known(&self.peeled(&ty))?.pointee().is_some() {}
        if name == "into" && call.args.is_empty() && self.is_standard_into(&ty, name)? {
            return self.standard_into(receiver);
        }
        let Some(method) = self.adapted_method(receiver, name)? else {
            let message = format!(
                "`{}` has no method `{name}` in kernels; parlane's docs/language.md lists those it has",
                self.show(&ty),
            );
            return Err(Error::new(name.span(), message));
        };
        if self.may_be_another_clone(method.id()) {
            let Method { derefs, is_borrowed, .. } = method;
            let is_contested = is_borrowed && self.may_have_unseen_rival(name);
            self.calls.extend(
                self.source.map(|source| (source, Call::Clone { derefs, is_borrowed, is_contested })),
            );
        } else {
            self.note_call(method.id(), method.derefs);
        }
        let items = &self.program.items;
        if items.is_library_function(method.id()) && method.found.assumed.is_none() {
            return self.library_method(call, &ty, method, expect);
        }
        let result =
            self.invoke(method, name, call.turbofish.as_ref(), call.args.iter().collect(), expect)?;
        self.confirm_if_open(&result);
        Ok(result)
    }

    /// The call of one of the library's methods, whose receiver was given with that type.
    fn library_method(
        &mut self,
        call: &'a syn::ExprMethodCall,
        ty: &Ty,
        method: Method<'a>,
        expect: &Expect,
    ) -> Result<Expr<'a>> {
        let name = &call.method;
        self.note_borrowed_iterator(ty, name);
        if self.may_know_sooner(ty, name) {
            let derefs = self.references_around(ty);
            self.program.notes.borrow_mut().check_number(&call.receiver, derefs);
        }
        if name == "into_iter" && self.table.shallow(ty).head() == Some(Head::Array) && !self.in_library() {
            self.claim(name.span(), Fact::TakesArray(name.clone()));
        }
        self.refuse_bare_literal(ty, name)?;
        self.refuse_extreme_of_references(ty, name, method.derefs)?;
        self.refuse_other_generics(method.id(), call.turbofish.as_ref())?;
        if let Some(range) = self.range_to_get(call, &method.receiver.ty)? {
            let name =
                Ident::new(if name == "get" { "get_range" } else { "get_range_mut" }, Span::call_site());
            let method = self.as_library(|checker| checker.adapted_method(method.receiver, &name))?;
            let Method { found, receiver, .. } = method.expect("slices have it");
            let function = self.value_of(found, &name, None)?;
            return self.apply(function, vec![receiver, range], Vec::new(), &Expect::Nothing);
        }
        if let Some(mut args) = self.special_arguments(call, ty, &method.receiver.ty)? {
            let function = self.value_of(method.found, name, None)?;
            args.insert(0, method.receiver);
            return self.apply(function, args, Vec::new(), &Expect::Nothing);
        }
        let result =
            self.invoke(method, name, call.turbofish.as_ref(), call.args.iter().collect(), expect)?;
        // Rust's `try_into` has more targets than the library's.
        if name == "try_into" {
            self.confirm_result(&result)
        } else {
            self.confirm_if_open(&result)
        }
        self.apply_library_bounds(name, &result).map(|()| result)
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

    /// Whether the user's code calls `Clone`'s method. The library has that for every type, and where Rust
    /// does not know a type to be `Clone`, it clones the reference instead.
    fn may_be_another_clone(&self, function: usize) -> bool {
        let (items, clone) = (&self.program.items, self.program.standard_trait("Clone"));
        items.functions[function].sig.ident == "clone"
            && items.functions[function]
                .home
                .owner
                .is_some_and(|owner| items.impls[owner].implements == Some(clone))
            && !self.in_library()
    }

    /// Every type has `Into::into`, by value. Only an inherent `into` that takes the same comes before it.
    fn is_standard_into(&mut self, ty: &Ty, name: &Ident) -> Result<bool> {
        let takes_it = |checker: &mut Self, _, def| checker.takes(def, ty);
        if self.table.sort(ty).is_none()
            && (self.assumed_method(ty, name)?.is_some() || !self.candidates("into", &takes_it)?.is_empty())
        {
            return Ok(false);
        }
        self.claim_standard(ty, name, Supplier::Into).map(|()| true)
    }

    fn standard_into(&mut self, receiver: Expr<'a>) -> Result<Expr<'a>> {
        let from = self.table.resolve(&receiver.ty);
        let targets: Vec<_> = self.assumed.on(&from).filter(|bound| bound.of == Supplier::Into).collect();
        let to = match targets[..] {
            [only] => only.types[only.types.len() - 1].clone(),
            _ => self.fresh(),
        };
        let function = self.conversion(from, to)?;
        let result = self.apply(function, vec![receiver], Vec::new(), &Expect::Nothing)?;
        self.confirm_result(&result);
        Ok(result)
    }

    /// Among an `impl`'s names: makes that type the receiver of the item, if it can.
    fn takes(&mut self, def: Def, ty: &Ty) -> Result<bool> {
        let Def::Function(id) = def else { return Ok(false) };
        let Some(receiver) = self.program.items.functions[id].sig.receiver() else { return Ok(false) };
        self.receiver(receiver).map(|wanted| self.table.unify(&wanted, ty))
    }

    fn invoke(
        &mut self,
        method: Method<'a>,
        name: &Ident,
        written: Option<&'a syn::AngleBracketedGenericArguments>,
        args: Vec<&'a syn::Expr>,
        expect: &Expect,
    ) -> Result<Expr<'a>> {
        let function = self.value_of(method.found, name, written)?;
        self.apply(function, vec![method.receiver], args, expect)
    }

    /// Calls a method of the library that takes nothing but its receiver.
    pub(super) fn library_call(&mut self, receiver: Expr<'a>, name: &str) -> Result<Option<Expr<'a>>> {
        let name = Ident::new(name, Span::call_site());
        self.as_library(|checker| {
            let method = checker.adapted_method(receiver, &name)?;
            method.map(|method| checker.invoke(method, &name, None, Vec::new(), &Expect::Nothing)).transpose()
        })
    }

    /// The library has no `Iterator` trait. A type that would implement it has a method `adapt`
    /// instead, which gives the next more general type to look in.
    fn adapted_method(&mut self, mut receiver: Expr<'a>, name: &Ident) -> Result<Option<Method<'a>>> {
        self.refuse_resuming(&receiver, name)?;
        if name == "into_iter" && self.has_bound(&receiver.ty, Supplier::IntoIterator) {
            receiver = self.assumed_iterator(receiver, Supplier::IntoIterator)?;
        }
        self.refuse_skipping(&receiver, name)?;
        let adapt = Ident::new("adapt", Span::call_site());
        loop {
            let unmatched = match self.method(receiver, name)? {
                Ok(method) => return Ok(Some(method)),
                Err(receiver) => receiver,
            };
            self.refuse_rivals_of_iterator(&unmatched.ty, name)?;
            if self.has_bound(&unmatched.ty, Supplier::Iterator) {
                receiver = self.assumed_iterator(unmatched, Supplier::Iterator)?;
                self.refuse_skipping(&receiver, name)?;
                continue;
            }
            match self.as_library(|checker| checker.method(unmatched, &adapt))? {
                Ok(method) => receiver = self.invoke(method, &adapt, None, Vec::new(), &Expect::Nothing)?,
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
        for derefs in 0.. {
            types.push(ty.clone());
            for (borrow, adjusted) in BORROWS.into_iter().zip(ty.receivers()) {
                // rustc passes over the slice that an array becomes, and can call nothing with any other.
                if adjusted.head() == Some(Head::Slice) {
                    continue;
                }
                let found = match self.assumed_method(&adjusted, name)? {
                    None => self.choose(&adjusted, name, &|checker, _, def| checker.takes(def, &adjusted))?,
                    assumed => assumed,
                };
                let Some(found) = found else {
                    passed.push(adjusted);
                    continue;
                };
                let search =
                    Search { name, types: &types, passed: &passed, chosen: &adjusted, of_path: None };
                self.claim_choice(&search, &found)?;
                for _ in 0..derefs {
                    receiver = self.step(receiver)?;
                }
                let receiver =
                    borrow.into_iter().fold(receiver, |place, mutable| self.borrow(place, mutable));
                return Ok(Ok(Method { found, receiver, derefs, is_borrowed: borrow.is_some() }));
            }
            let Some(next) = ty.next_behind() else { break };
            ty = self.known(&next)?;
        }
        Ok(Err(receiver))
    }
}

//! Writes each of the checker's claims as an item that compiles only if the claim holds.
//!
//! Most use one device. A *fallback* trait gives every type an item of the name in question, with the type
//! `Unclaimed`. rustc prefers an inherent item to it, and calls that of another trait an ambiguity. So the
//! name has that type only where nothing else has the name. The runtime's `expansion::confirm` has the other
//! half.
//!
//! Closures, iterators and some other types have no name that could be written here. Inside another type each
//! is left as `_` while rustc looks for the item, which then finds it for any type in that place.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Error, Ident, Result};

use super::spell::{Speller, ours};
use crate::program::Program;
use crate::resolve::{Absence, Adt, Impl, Items, Namespace, ScopeId};
use crate::scalar::Scalar;
use crate::tokens::mentions;
use crate::types::claim::{Claim, Fact, Unlisted};
use crate::types::{Head, Ty, params};

pub(super) struct Writer<'p, 'a> {
    speller: Speller<'p, 'a>,
    span: Span,
    /// Whether the check is a statement of a generic function, and not an item.
    is_in_function: bool,
}

pub fn unnamed(span: Span) -> Error {
    let message = "rustc cannot be asked what this means, since a type here is too private to be named, or \
                   its name is hidden; move it out of its function, or make it `pub`";
    Error::new(span, message)
}

/// Whether the claim holds without a check. The error is for one that can have none.
fn is_settled(program: &Program<'_>, claim: &Claim) -> Result<bool> {
    match &claim.fact {
        Fact::NoMethod { contested: false, .. } | Fact::Binds { contested: false, .. } => Ok(true),
        Fact::NoPointers if program.has_pointer.get() => {
            let message =
                "rustc cannot be asked whether a function pointer meets these bounds; write a function";
            Err(Error::new(claim.span, message))
        }
        Fact::NoPointers => Ok(true),
        // A stand-in has no name, and no item of the user's.
        Fact::Equals { projection, ty } => {
            Ok([projection, ty].iter().any(|ty| ty.contains(&|part| program.is_stand_in(part))))
        }
        Fact::OneImpl { ty, .. } if program.hides_a_name(ty) => {
            let message = "rustc cannot be asked which impl this iterator or error has; write a function";
            Err(Error::new(claim.span, message))
        }
        _ => Ok(false),
    }
}

/// The statement for a claim about a generic function's types. `None` if it needs none.
pub fn in_function(program: &Program<'_>, claim: &Claim) -> Result<Option<TokenStream>> {
    // The copy of a closure that stands beside it has these statements too, and any trait in scope.
    let is_contested = program.is_closure && matches!(claim.fact, Fact::NoMethod { .. });
    if !is_contested && is_settled(program, claim)? {
        return Ok(None);
    }
    let items = &program.items;
    // The bounds that the probe of a trait repeats must mean here what they do where they are written.
    if let Fact::NoImpl { of, .. } | Fact::OneImpl { of, .. } | Fact::Implements { of, .. } = claim.fact
        && items.is_users_trait(of)
    {
        let (generics, clause) =
            (&items.traits[of].item.generics, &items.traits[of].item.generics.where_clause);
        let mut names = crate::tokens::names(quote!(#generics #clause));
        names.retain(|name| !params(generics).any(|(param, _)| param == name));
        if !items.agree_on(&names, items.traits[of].scope, claim.scope) {
            let message =
                "rustc cannot be asked what this means; import the traits that bound its trait's parameters";
            return Err(Error::new(claim.span, message));
        }
    }
    let writer = Writer { is_in_function: true, ..Writer::new(program, claim.scope, claim.span) };
    match (writer.claim(&claim.fact), &claim.fact) {
        // These only guard the checker's reading of the bounds, and the instance's type may be the caller's
        // own.
        (None, Fact::Equals { .. } | Fact::Opaque { .. }) => Ok(None),
        (check, _) => check.map(Some).ok_or_else(|| unnamed(claim.span)),
    }
}

/// The constant that `Fact::Offers` looks for.
fn offered(owner: usize, span: Span) -> Ident {
    format_ident!("KERNELS_TAKE_THE_IMPL_{owner}", span = span)
}

/// An impl beside an inherent one, which has a constant for just the same types.
pub fn offer(program: &Program<'_>, owner: usize) -> TokenStream {
    let syn::ItemImpl { generics, self_ty, .. } = program.items.impls[owner].item;
    let (name, clause) = (offered(owner, Span::call_site()), &generics.where_clause);
    quote! {
        #[allow(dead_code, non_local_definitions, clippy::all, clippy::pedantic)]
        impl #generics #self_ty #clause {
            #[doc(hidden)]
            pub const #name: () = ();
        }
    }
}

/// The item for a claim, and the scope where it goes. `None` if it needs none.
pub fn in_module(program: &Program<'_>, claim: &Claim) -> Result<Option<(ScopeId, TokenStream)>> {
    let items = &program.items;
    if is_settled(program, claim)? {
        return Ok(None);
    }
    // Every module that it could name has been seen, but not every crate.
    if let Fact::OfPrimitive { scalar, .. } = claim.fact {
        return Ok(Some((claim.scope, super::names::is_no_crate(program, scalar, claim.span))));
    }
    let mut scopes = scopes_for(items, claim);
    scopes.retain(|&scope| !items.in_library(scope) && means_the_same_in(program, claim, scope));
    let write = |fills| {
        scopes.iter().find_map(|&scope| {
            let writer = Writer::new(program, scope, claim.span).filling(fills);
            let check = writer.claim(&claim.fact)?;
            let Some(id) = claim.implemented else { return Some((scope, check)) };
            let implemented = writer.speller.trait_path(id)?;
            Some((scope, writer.item(quote!(use #implemented as _; #check))))
        })
    };
    // What is filled in is left open in the others, and would be another type in this one.
    let can_fill = !matches!(claim.fact, Fact::OneImpl { .. });
    let written = write(false).or_else(|| can_fill.then(|| write(true)).flatten());
    written.map(Some).ok_or_else(|| unnamed(claim.span))
}

/// The scopes in which the claim could stand. A type can reach places where it has no name, and has one where
/// it is declared.
fn scopes_for(items: &Items<'_>, claim: &Claim) -> Vec<ScopeId> {
    let declared = |ty: &Ty| {
        ty.subtypes().into_iter().filter_map(|part| match part.head()? {
            Head::Adt(adt) => Some(items.adts[adt].scope),
            _ => None,
        })
    };
    let of_subject = claim.fact.subject().into_iter().flat_map(declared);
    match &claim.fact {
        // The bounds that these two repeat must mean there what they do where they are written.
        Fact::Applies { owner, args } => {
            let Impl { scope, item, .. } = items.impls[*owner];
            let (generics, clause) = (&item.generics, &item.generics.where_clause);
            let bounds = quote!(#generics #clause);
            let this = mentions(&bounds, &|name| name == "Self").then_some(&item.self_ty);
            let mut names = crate::tokens::names(quote!(#bounds #this));
            names.retain(|name| !params(generics).any(|(param, _)| param == name));
            let others = args.iter().flat_map(declared).chain([claim.scope]);
            [scope].into_iter().chain(others.filter(|&other| items.agree_on(&names, scope, other))).collect()
        }
        Fact::NoImpl { of, .. } | Fact::OneImpl { of, .. }
            if items.is_users_trait(*of) && !items.traits[*of].item.generics.params.is_empty() =>
        {
            vec![items.traits[*of].scope]
        }
        Fact::NoImpl { of, .. } | Fact::OneImpl { of, .. } => {
            [claim.scope].into_iter().chain(of_subject).chain([items.traits[*of].scope]).collect()
        }
        _ => [claim.scope].into_iter().chain(of_subject).collect(),
    }
}

/// Whether a search for a name there meets all the traits and private items that it does at the user's call.
fn means_the_same_in(program: &Program<'_>, claim: &Claim, scope: ScopeId) -> bool {
    let items = &program.items;
    let caller = items.module_of(claim.scope);
    let sees_all_items = !items.may_have_unseen_impl || items.outwards(scope).any(|outer| outer == caller);
    match &claim.fact {
        _ if scope == claim.scope => true,
        Fact::NoItem { .. } => sees_all_items,
        Fact::NoMethod { name, .. } => {
            // A module inside a closure has none of the traits around that.
            let leaves_closure = program.is_closure && items.module_of(scope) != caller;
            sees_all_items && !leaves_closure && !items.may_see_more_traits(claim.scope, scope, name)
        }
        _ => true,
    }
}

/// An item that compiles only if Rust's module lacks the name, as the library's does.
pub fn absence(
    program: &Program<'_>,
    Absence { module, namespace, name }: &Absence,
    span: Span,
) -> TokenStream {
    let (items, writer) = (&program.items, Writer::new(program, *module, span));
    let modules: Vec<_> = items.outwards(*module).filter_map(|scope| items.scopes[scope].module).collect();
    // `std` has all that `core` has.
    let path = modules.iter().rev().map(|module| match module.ident == "core" {
        true => quote!(std),
        false => module.ident.to_token_stream(),
    });
    let name = Ident::new_raw(name, writer.span);
    let cover = match namespace {
        Namespace::Type => quote_spanned!(writer.span=> struct #name {}),
        Namespace::Value => quote_spanned!(writer.span=> fn #name() {}),
    };
    // In an import, a name that both a glob and an outer scope have must mean the same in both.
    writer.item(quote_spanned! {writer.span=>
        mod __alone {
            #cover
            fn __confirm() {
                use ::parlane::__private::around_closure #(::#path)*::*;
                use #name as _;
            }
        }
    })
}

/// The type that stands for a trait's arguments in its probe.
fn probed_arguments(types: &[impl ToTokens], consts: &[impl ToTokens]) -> TokenStream {
    quote!((#(*const #types,)* #([(); #consts],)*))
}

/// The fallback trait with that item, for that type, in which `__T` is any.
fn fallback(span: Span, declared: TokenStream, target: TokenStream) -> TokenStream {
    quote_spanned! {span=>
        trait __Fallback { #declared }
        impl<__T: ?::core::marker::Sized> __Fallback for #target {}
    }
}

/// The fallback trait with a method that takes any receiver by value.
pub(super) fn fallback_method(span: Span, name: &Ident) -> TokenStream {
    let unclaimed = quote_spanned!(span=> ::parlane::__private::confirm::Unclaimed);
    let method = quote_spanned! {span=>
        fn #name(self) -> #unclaimed<Self> where Self: ::core::marker::Sized { #unclaimed::NEW }
    };
    fallback(span, method, quote!(__T))
}

/// The fallback trait with a constant.
fn fallback_constant(span: Span, name: impl ToTokens, target: TokenStream) -> TokenStream {
    let unclaimed = quote_spanned!(span=> ::parlane::__private::confirm::Unclaimed);
    fallback(span, quote!(const #name: #unclaimed<Self> = #unclaimed::NEW;), target)
}

impl<'p, 'a> Writer<'p, 'a> {
    pub(super) fn new(program: &'p Program<'a>, from: ScopeId, span: Span) -> Self {
        Self { speller: Speller::new(program, from), span: ours(&span), is_in_function: false }
    }

    pub(super) fn filling(self, fills: bool) -> Self {
        Self { speller: self.speller.filling(fills), ..self }
    }

    pub(super) fn item(&self, statements: TokenStream) -> TokenStream {
        let check = match self.is_in_function {
            true => quote_spanned!(self.span=> let _ = || { #statements };),
            false => quote_spanned!(self.span=> const _: () = { fn __confirm() { #statements } };),
        };
        quote_spanned! {self.span=>
            #[allow(dead_code, unused_imports, unused_variables, unused_braces, unreachable_pub, deprecated)]
            #[allow(nonstandard_style, unstable_name_collisions, clippy::all, clippy::pedantic, clippy::nursery)]
            #check
        }
    }

    /// Statements that compile only if `probe`, which uses the name, reaches the fallback that is declared.
    /// They then settle what the probe has left open in its type, which is `closed`.
    fn falls_back(&self, fallback: TokenStream, probe: TokenStream, closed: TokenStream) -> TokenStream {
        quote_spanned!(self.span=> #fallback ::parlane::__private::confirm::unclaimed::<#closed>(#probe);)
    }

    pub(super) fn claim(&self, fact: &Fact) -> Option<TokenStream> {
        let (speller, items, span) = (self.speller, &self.speller.program.items, self.span);
        Some(self.item(match fact {
            Fact::NoMethod { receiver, name, .. } => {
                let (open, closed) = speller.open_and_closed(receiver)?;
                let probe = quote_spanned!(span=> ::parlane::__private::confirm::any::<#open>().#name());
                self.falls_back(fallback_method(span, name), probe, closed)
            }
            Fact::NoItem { ty, searched, name, or_prelude } => {
                self.no_item(ty, searched.as_ref(), name, *or_prelude)?
            }
            Fact::NoImpl { ty, of } => self.lacks(ty, self.implementors(*of)?)?,
            Fact::OneImpl { ty, of } => {
                let (implementors, ty) = (self.implementors(*of)?, speller.ty(ty)?);
                quote_spanned!(span=> #implementors let _ = __Probe::<#ty, _>::ITEM;)
            }
            Fact::Implements { of, types } => {
                let declared = params(&items.traits[*of].item.generics).zip(&types[1..]);
                let (consts, args): (Vec<_>, Vec<_>) =
                    declared.partition(|((_, const_ty), _)| const_ty.is_some());
                let spelt = |list: Vec<(_, &Ty)>| {
                    list.into_iter().map(|(_, arg)| speller.ty(arg)).collect::<Option<Vec<_>>>()
                };
                let (implementors, ty) = (self.implementors(*of)?, speller.ty(&types[0])?);
                let args = probed_arguments(&spelt(args)?, &spelt(consts)?);
                quote_spanned!(span=> #implementors let _ = __Probe::<#ty, #args>::ITEM;)
            }
            Fact::Equals { projection, ty } => {
                let (projection, ty) = (speller.ty(projection)?, speller.ty(ty)?);
                quote_spanned!(span=> ::parlane::__private::confirm::equal::<#projection, #ty>();)
            }
            Fact::Opaque { projection, instance } => {
                let instance = speller.with_lifetimes().ty(instance)?;
                let known = quote_spanned!(span=> trait __Known {} impl __Known for #instance {});
                self.lacks_trait(projection, quote!(__Known)).map(|check| quote!(#known #check))?
            }
            Fact::Offers { ty, owner } => {
                let (ty, name) = (speller.ty(ty)?, offered(*owner, span));
                quote_spanned!(span=> let _ = <#ty>::#name;)
            }
            Fact::Lacks { ty, of: Unlisted::Deref } => self.lacks_trait(ty, quote!(::core::ops::Deref))?,
            Fact::Lacks { ty, of: Unlisted::Iterator } => {
                self.lacks_trait(ty, quote!(::core::iter::Iterator))?
            }
            // The two impls overlap if it has one, whatever its arguments are.
            Fact::NoDestructor(adt) => {
                let Adt { name, generics, .. } = items.adts[*adt];
                let (params, args, clause) = generics.split_for_impl();
                quote_spanned! {span=>
                    trait KernelsHaveNoDestructors {}
                    #[allow(drop_bounds)]
                    impl<__T: ::core::ops::Drop> KernelsHaveNoDestructors for __T {}
                    impl #params KernelsHaveNoDestructors for #name #args #clause {}
                }
            }
            Fact::OfPrimitive { scalar, name, ty } => self.of_primitive(*scalar, name, ty)?,
            Fact::Applies { owner, args } => {
                let generics = &items.impls[*owner].item.generics;
                let (args, clause) = (speller.arguments(generics, args)?, &generics.where_clause);
                let this = &items.impls[*owner].item.self_ty;
                let written = |name: &Ident| (name == "Self").then(|| this.to_token_stream());
                let declared = crate::tokens::replaced(quote!(#generics () #clause), &written);
                // rustc reports an unmet bound at its argument.
                let args = crate::tokens::located_at(args, span);
                quote_spanned!(span=> fn __applies #declared {} let _ = __applies::<#args>;)
            }
            // The name's own token says which edition applies.
            Fact::TakesArray(name) => {
                let confirm = quote_spanned!(span=> ::parlane::__private::confirm);
                quote_spanned!(span=> #confirm::by_value([#confirm::Claimed].#name().next());)
            }
            Fact::NoPointers => quote!(),
            Fact::Binds { name, .. } => {
                quote_spanned!(span=> let #name = ::parlane::__private::confirm::Claimed;)
            }
        }))
    }

    /// Statements that look for the name in a module of their own, which has no other trait in scope.
    fn no_item(&self, ty: &Ty, searched: Option<&Ty>, name: &Ident, or_prelude: bool) -> Option<TokenStream> {
        let span = self.span;
        let (open, closed, handed_in) = match self.speller.nested().open_and_closed(ty) {
            Some((open, closed)) => match searched {
                Some(searched) => (self.speller.nested().open_and_closed(searched)?.0, closed, quote!()),
                None => (open, closed, quote!()),
            },
            // An alias can leave no part open.
            None if searched.is_some() || self.speller.program.hides_a_name(ty) => return None,
            // What a function declares has no name in that module.
            None => {
                let ty = self.speller.filling(false).with_lifetimes().ty(ty)?;
                let alias = quote_spanned!(span=> <() as __Local>::Type);
                (
                    alias.clone(),
                    alias,
                    quote_spanned!(span=> impl __alone::__Local for () { type Type = #ty; }),
                )
            }
        };
        let probe = quote_spanned!(span=> <#open>::#name);
        let check = self.falls_back(fallback_constant(span, name, quote!(__T)), probe, closed);
        let bare = (!or_prelude).then(|| quote!(#[no_implicit_prelude]));
        let local =
            (!handed_in.is_empty()).then(|| quote_spanned!(span=> pub(super) trait __Local { type Type; }));
        Some(quote!(#handed_in #bare mod __alone { #local fn __confirm() { #check } }))
    }

    /// Declares `__Probe<T, Arguments>`, which has an inherent `ITEM` where `T` meets the bound.
    fn probe(
        &self,
        params: TokenStream,
        bound: TokenStream,
        args: TokenStream,
        clause: TokenStream,
    ) -> TokenStream {
        quote_spanned! {self.span=>
            struct __Probe<__T: ?::core::marker::Sized, __A>(*const __T, __A);
            impl<#params __T: ?::core::marker::Sized + #bound> __Probe<__T, #args> #clause {
                const ITEM: ::parlane::__private::confirm::Claimed = ::parlane::__private::confirm::Claimed;
            }
        }
    }

    /// The probe for a trait, with any arguments.
    fn implementors(&self, id: usize) -> Option<TokenStream> {
        let declared = self.speller.program.items.traits[id].item;
        let (name, (params, args, clause)) =
            (self.speller.trait_path(id)?, declared.generics.split_for_impl());
        let params: syn::Generics = syn::parse2(params.to_token_stream()).expect("they were generics");
        let params = params.params.iter();
        let types = declared.generics.type_params().map(|param| &param.ident);
        let consts = declared.generics.const_params().map(|param| &param.ident);
        // Only a length can stand in a type of ours.
        if declared.generics.const_params().any(|param| !mentions(&param.ty, &|name| name == "usize")) {
            return None;
        }
        let tuple = probed_arguments(&types.collect::<Vec<_>>(), &consts.collect::<Vec<_>>());
        let probe = self.probe(quote!(#(#params,)*), quote!(#name #args), tuple, quote!(#clause));
        Some(crate::tokens::replaced(probe, &|name| (name == "Self").then(|| quote!(__T))))
    }

    /// Statements that compile only if the type fails the probe's bound, with any arguments.
    fn lacks(&self, ty: &Ty, probe: TokenStream) -> Option<TokenStream> {
        let (open, closed) = self.speller.open_and_closed(ty)?;
        // The fallback's impl settles the arguments.
        let check = self.falls_back(
            fallback_constant(self.span, quote!(ITEM), quote!(__Probe<__T, ()>)),
            quote_spanned!(self.span=> __Probe::<#open, _>::ITEM),
            quote_spanned!(self.span=> __Probe<#closed, _>),
        );
        Some(quote!(#probe #check))
    }

    fn lacks_trait(&self, ty: &Ty, path: TokenStream) -> Option<TokenStream> {
        self.lacks(ty, self.probe(quote!(), path, quote!(()), quote!()))
    }

    /// `f32::name` looks in a module `f32` first, and `<f32>::name` does not. The two must be the same.
    fn of_primitive(&self, scalar: Scalar, name: &Ident, ty: &Ty) -> Option<TokenStream> {
        let primitive = Ident::new(scalar.name(), self.span);
        let check = match (ty.head(), ty.args()) {
            (Some(Head::Fn), [inputs @ .., output]) => {
                // A type without a name here is the argument of `from`, which takes the primitive itself too.
                let own = || quote!(::core::primitive::#primitive);
                let inputs = inputs.iter().map(|input| self.speller.ty(input).unwrap_or_else(own));
                let output = self.speller.ty(output).unwrap_or(quote!(_));
                quote_spanned! {self.span=>
                    let __function = ::parlane::__private::confirm::same(#primitive::#name, <#primitive>::#name);
                    let _: #output = __function(#(::parlane::__private::confirm::any::<#inputs>()),*);
                }
            }
            _ => {
                let own = self.speller.ty(ty)?;
                let bits =
                    ty.scalar().is_some_and(Scalar::is_float).then(|| quote_spanned!(self.span=> .to_bits()));
                quote_spanned! {self.span=>
                    const _: () = {
                        let (__found, __own): (#own, #own) = (#primitive::#name, <#primitive>::#name);
                        ::core::assert!(__found #bits == __own #bits, "a module with this type's name has another value");
                    };
                }
            }
        };
        Some(quote!(use ::parlane::__private::in_closure::*; #check))
    }
}

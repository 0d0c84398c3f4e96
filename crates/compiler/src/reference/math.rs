//! Sends the math calls of the user's own copy to parlane's library.
//!
//! Where a kernel reaches a call, its receiver is known to be a float. Other functions may be outside the kernel
//! language, so their calls are rewritten in a way that leaves the choice to rustc. The runtime's `expansion::math`
//! has the other half.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, parse_quote};

use super::Call;
use crate::closure::peel;
use crate::program::Program;
use crate::resolve::ScopeId;
use crate::scalar::Scalar;
use crate::tokens::{is_math, mentions};
use crate::types::tree::Instance;
use crate::types::{Checker, Env, Ty};

/// The math functions that take a second number.
const BINARY: [&str; 5] = ["atan2", "hypot", "log", "powf", "powi"];

/// For a method call or a path that is known to name a math function.
pub fn of_float(expr: &Expr, derefs: usize) -> Option<TokenStream> {
    match expr {
        Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. }) => {
            let receiver = (0..derefs).fold(peel(receiver).clone(), |inner, _| match inner {
                Expr::Binary(_) | Expr::Cast(_) => parse_quote!(*(#inner)),
                _ => parse_quote!(*#inner),
            });
            Some(quote_spanned!(expr.span()=> ::parlane::Float::#method(#receiver, #args)))
        }
        Expr::Path(syn::ExprPath { qself, path, .. }) => {
            let segments: Vec<_> = path.segments.iter().collect();
            let (name, before) = segments.split_last().expect("a path has a segment");
            let ty = qself.as_ref().map_or_else(|| quote!(#(#before)::*), |qself| qself.ty.to_token_stream());
            Some(quote_spanned!(expr.span()=> <#ty as ::parlane::Float>::#name))
        }
        _ => None,
    }
}

/// For any other that has the name of one. It means what it did, unless that was a method of `f32` or `f64`.
pub fn of_any_type(expr: &Expr) -> Option<TokenStream> {
    // Lints pass over what a macro has written.
    let ours = |name: &syn::Ident| Span::call_site().located_at(name.span());
    match expr {
        Expr::MethodCall(syn::ExprMethodCall { attrs, receiver, method, turbofish: None, args, .. })
            if is_math(method) && args.len() == usize::from(BINARY.iter().any(|name| method == name)) =>
        {
            let span = ours(method);
            let wrap = quote_spanned!(span=> ::parlane::__private::math::Receiver);
            let receiver = match peel(receiver) {
                Expr::Path(_)
                | Expr::Field(_)
                | Expr::Index(_)
                | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), .. }) => {
                    quote_spanned!(span=> (*#wrap(&#receiver).with_parlane_math()))
                }
                value => quote_spanned!(span=> #wrap(#value).with_parlane_math()),
            };
            Some(quote_spanned! {span=>
                #(#attrs)* ({
                    #[allow(unused_imports)]
                    use ::parlane::__private::math::OtherPointer as _;
                    #receiver.#method(#args)
                })
            })
        }
        Expr::Path(syn::ExprPath { qself, path, .. }) if qself.is_some() || path.segments.len() > 1 => {
            // Rust's own floats have no `erf`.
            let last = path.segments.last().filter(|last| is_math(&last.ident) && last.ident != "erf")?;
            let name = &last.ident;
            Some([quote!(f32), quote!(f64)].into_iter().fold(expr.to_token_stream(), |function, ty| {
                quote_spanned! {ours(name)=>
                    ::parlane::__private::math::Functions(#function, ::core::primitive::#ty::#name)
                        .or_if_same(<::core::primitive::#ty as ::parlane::Float>::#name)
                }
            }))
        }
        _ => None,
    }
}

/// Only rustc knows whether such a method comes before that of a float, so `of_any_type` must leave these alone.
pub fn names_in_traits(program: &Program<'_>) -> Vec<syn::Ident> {
    let items = &program.items;
    let traits = (0..items.traits.len()).filter(|&id| items.is_users_trait(id));
    let name = |item: &syn::TraitItem| match item {
        syn::TraitItem::Fn(method) if method.sig.receiver().is_some() && is_math(&method.sig.ident) => {
            Some(method.sig.ident.clone())
        }
        _ => None,
    };
    traits.flat_map(|id| &items.traits[id].item.items).filter_map(name).collect()
}

/// `of_any_type` lends a receiver by `&`, which does not suit every method of the module's that has a math name.
/// So this checks the functions that may call one, as far as they can be, and gives what their calls name.
pub(super) fn check_own_methods(program: &Program<'_>) -> HashMap<usize, Call> {
    let items = &program.items;
    let functions =
        || items.functions.iter().enumerate().filter(|(_, function)| !items.in_library(function.home.scope));
    let own: Vec<_> = functions()
        .filter(|(_, function)| function.sig.receiver().is_some() && is_math(&function.sig.ident))
        .map(|(_, function)| function.sig.ident.clone())
        .chain(names_in_traits(program))
        .collect();
    let mut calls = HashMap::new();
    for (id, function) in functions()
        .filter(|(_, function)| !own.is_empty() && mentions(function.block, &|name| own.contains(name)))
    {
        let outer = function.home.owner.map(|owner| &items.impls[owner].item.generics);
        let params = outer.into_iter().chain([&function.sig.generics]).flat_map(|generics| &generics.params);
        let args: Vec<_> = params
            .filter_map(|param| match param {
                syn::GenericParam::Type(_) => Some(Ty::Scalar(Scalar::F32)),
                syn::GenericParam::Const(_) => Some(Ty::Const(1)),
                syn::GenericParam::Lifetime(_) => None,
            })
            .collect();
        // The types that were made up for a generic function may not be floats at all.
        let is_sure = args.is_empty() && !function.home.in_trait;
        // No kernel needs this instance, so it may well be outside the language.
        let _ = program.body(&Instance { id, args });
        calls.extend(
            program.notes.take().calls.into_iter().filter(|&(_, call)| is_sure || call == Call::Other),
        );
    }
    calls
}

/// What `of_any_type` writes cannot run while compiling. So this has the checker resolve the paths in such code.
pub(super) fn check_constant_paths(program: &Program<'_>) -> HashMap<usize, Call> {
    struct Paths<'p, 'a>(&'p Program<'a>, ScopeId);
    impl<'a> Visit<'a> for Paths<'_, 'a> {
        fn visit_expr(&mut self, expr: &'a Expr) {
            if matches!(expr, Expr::Path(path) if path.path.segments.last().is_some_and(|last| is_math(&last.ident)))
            {
                Checker::new(self.0, Env::new(self.1)).look_at(expr);
            }
            visit::visit_expr(self, expr);
        }

        fn visit_block(&mut self, block: &'a syn::Block) {
            visit::visit_block(&mut Paths(self.0, self.0.items.block_scope(block).unwrap_or(self.1)), block);
        }

        /// It is among the program's items itself.
        fn visit_item(&mut self, _: &'a syn::Item) {}
    }
    let items = &program.items;
    for constant in items.consts.iter().filter(|constant| !items.in_library(constant.home.scope)) {
        Paths(program, constant.home.scope).visit_expr(constant.value);
    }
    for function in items.functions.iter().filter(|function| !items.in_library(function.home.scope)) {
        if function.sig.constness.is_some() || mentions(function.block, &|word| word == "const") {
            Paths(program, function.home.scope).visit_block(function.block);
        }
    }
    program.notes.take().calls.into_iter().filter(|(_, call)| matches!(call, Call::Math { .. })).collect()
}

//! Sends the math calls of the user's own copy to parlane's library.
//!
//! Where a kernel reaches a call, its receiver is known to be a float. Other functions may be outside the kernel
//! language, so their calls are rewritten in a way that leaves the choice to rustc. The runtime's `expansion::math`
//! has the other half.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use super::Call;
use super::spell::{enclosed, ours};
use crate::closure::peel;
use crate::program::Program;
use crate::resolve::Home;
use crate::tokens::{is_math, mentions};
use crate::types::{Checker, params};

/// The math functions that take a second number.
const BINARY: [&str; 5] = ["atan2", "hypot", "log", "powf", "powi"];

/// For a method call or a path that is known to name a math function.
pub fn of_float(expr: &Expr, derefs: usize) -> Option<TokenStream> {
    match expr {
        Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. }) => {
            let receiver = (0..derefs).fold(enclosed(receiver), |inner, _| quote!(*#inner));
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
    match expr {
        Expr::MethodCall(call) if may_be_math(call) => Some(method_of_any_type(call)),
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

fn may_be_math(call: &syn::ExprMethodCall) -> bool {
    is_math(&call.method)
        && call.turbofish.is_none()
        && call.args.len() == usize::from(BINARY.iter().any(|name| call.method == name))
        && !call.args.iter().any(|arg| matches!(peel(arg), Expr::Closure(_)))
}

fn method_of_any_type(
    syn::ExprMethodCall { attrs, receiver, method, args, .. }: &syn::ExprMethodCall,
) -> TokenStream {
    let (span, whole) = (ours(method), enclosed(receiver));
    let math = quote_spanned!(span=> ::parlane::__private::math);
    let is_place = matches!(
        peel(receiver),
        Expr::Path(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), .. })
    );
    let call = if is_place {
        let [place, argument, read] =
            ["place", "argument", "read"].map(|name| syn::Ident::new(&format!("__{name}"), span));
        let probe = quote_spanned!(span=> #math::Probe(::core::marker::PhantomData));
        let declared = args.first().map(|_| quote_spanned!(span=> let #argument = #probe;));
        let passed = args.first().map(|arg| quote_spanned!(span=> #argument.pass(#arg)));
        // Nothing is moved or borrowed by code that ends in an endless loop.
        quote_spanned! {span=>
            let #place = #probe;
            #declared
            #[allow(unused_assignments)]
            if false {
                #place.learn(&#whole);
                loop {}
            }
            #[allow(unstable_name_collisions)]
            match #place.float_reader() {
                ::core::option::Option::None => #whole.#method(#passed),
                ::core::option::Option::Some(#read) => #read(&#whole).#method(#passed),
            }
        }
    } else {
        quote_spanned!(span=> #math::Receiver(#whole).with_parlane_math().#method(#args))
    };
    quote_spanned! {span=>
        #(#attrs)* ({
            #[allow(unused_imports)]
            use ::parlane::__private::in_math_call::*;
            #call
        })
    }
}

/// What `of_any_type` makes of a path is no constant. So this has the checker resolve those that it can.
pub(super) fn check_paths(program: &Program<'_>) -> HashMap<usize, Call> {
    let items = &program.items;
    let visitor = |home: Home, generics| {
        let outer = home.owner.map(|owner| &items.impls[owner].item.generics);
        let params = outer.into_iter().chain(generics).flat_map(params).map(|(name, _)| name).collect();
        Paths { program, home, params }
    };
    for constant in items.consts.iter().filter(|constant| !items.in_library(constant.home.scope)) {
        visitor(constant.home, None).visit_expr(constant.value);
    }
    for function in items.functions.iter().filter(|function| !items.in_library(function.home.scope)) {
        visitor(function.home, Some(&function.sig.generics)).visit_block(function.block);
    }
    program.notes.take().calls.into_iter().filter(|(_, call)| matches!(call, Call::Math { .. })).collect()
}

struct Paths<'p, 'a> {
    program: &'p Program<'a>,
    home: Home,
    params: Vec<&'a syn::Ident>,
}

impl<'a> Visit<'a> for Paths<'_, 'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let is_generic =
            |name: &syn::Ident| self.params.contains(&name) || name == "Self" && self.home.in_trait;
        if matches!(expr, Expr::Path(path) if path.path.segments.last().is_some_and(|last| is_math(&last.ident)))
            && !mentions(expr, &is_generic)
        {
            // `Self` is a float only in an impl without parameters.
            let home = if self.params.is_empty() { self.home } else { Home::free(self.home.scope) };
            if let Ok(checker) = Checker::inside(self.program, home, None, &[]) {
                checker.look_at(expr);
            }
        }
        visit::visit_expr(self, expr);
    }

    fn visit_block(&mut self, block: &'a syn::Block) {
        let outer = self.home.scope;
        self.home.scope = self.program.items.block_scope(block).unwrap_or(outer);
        visit::visit_block(self, block);
        self.home.scope = outer;
    }

    /// It is among the program's items itself.
    fn visit_item(&mut self, _: &'a syn::Item) {}
}

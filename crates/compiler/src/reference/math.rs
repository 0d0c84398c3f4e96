//! Sends the calls and paths that are known to name a math function to parlane's library.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use super::Call;
use super::macros::rewrite_arguments;
use super::spell::{enclosed, ours};
use super::unchecked::is_math_path;
use crate::copies::address;
use crate::program::Program;
use crate::resolve::Home;
use crate::scalar::Scalar;
use crate::tokens::{is_math, mentions};
use crate::types::{Checker, params};

/// For a method call or a path that the checker has resolved.
pub fn of_float(expr: &Expr, derefs: usize) -> Option<TokenStream> {
    match expr {
        Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. }) => {
            let receiver = (0..derefs).fold(enclosed(receiver), |inner, _| quote!(*#inner));
            Some(quote_spanned!(expr.span()=> ::parlane::Float::#method(#receiver, #args)))
        }
        Expr::Path(function) => {
            let mut ty = function.clone();
            let name = ty.path.segments.pop().expect("a path has a segment");
            ty.path.segments.pop_punct();
            let ty = match &ty.qself {
                Some(qself) if qself.position == ty.path.segments.len() => qself.ty.to_token_stream(),
                _ => ty.to_token_stream(),
            };
            let replacement = quote_spanned!(expr.span()=> <#ty as ::parlane::Float>::#name);
            if function.qself.is_some() || Scalar::named(&ty.to_string()).is_none() {
                return Some(replacement);
            }
            // As written it could lie in a module with the primitive's name, which a macro has declared.
            let span = ours(&name.ident);
            Some(
                quote_spanned!(span=> ::parlane::__private::math::Replaced(<#ty>::#name, #function, #replacement).2),
            )
        }
        _ => None,
    }
}

/// What `unchecked` makes of a path is no constant. So this has the checker resolve those that it can.
pub(super) fn check_paths(program: &Program<'_>) {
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
    for (id, owner) in items.impls.iter().enumerate() {
        if owner.is_for_host() {
            for member in &owner.item.items {
                let generics = if let syn::ImplItem::Fn(function) = member {
                    Some(&function.sig.generics)
                } else {
                    None
                };
                visitor(Home::in_impl(owner.scope, id), generics).visit_impl_item(member);
            }
        }
    }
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
        if matches!(expr, Expr::Path(_)) && is_math_path(expr) && !mentions(expr, &is_generic) {
            // `Self` is a float only in an impl without parameters.
            let home = if self.params.is_empty() { self.home } else { Home::free(self.home.scope) };
            if let Ok(checker) = Checker::inside(self.program, home, None, &[]) {
                let earlier = self.program.notes.take();
                checker.look_at(expr);
                let found = self.program.notes.replace(earlier);
                if let Some(&call @ Call::Math { .. }) = found.calls.get(&address(expr)) {
                    let mut notes = self.program.notes.borrow_mut();
                    notes.calls.entry(address(expr)).or_insert(call);
                    found.claims.into_iter().for_each(|claim| notes.claim(claim));
                }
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

    fn visit_macro(&mut self, invocation: &'a syn::Macro) {
        if !mentions(&invocation.tokens, &is_math) {
            return;
        }
        let arguments = self.program.arguments(invocation, |input| {
            input.parse::<TokenStream>()?;
            let mut found = Vec::new();
            rewrite_arguments(&mut invocation.clone(), &mut |argument| found.push(argument.clone()))?;
            Ok(found)
        });
        arguments.into_iter().flatten().for_each(|argument| self.visit_expr(argument));
    }

    /// It is among the program's items itself.
    fn visit_item(&mut self, _: &'a syn::Item) {}
}

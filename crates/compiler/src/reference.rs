//! Makes the user's own copy of the code agree with what was compiled.
//!
//! That copy stays callable, and rustc checks it. Each literal gets the type that was inferred for it,
//! so rustc refuses the module if it would have inferred another. Each math call goes to our library,
//! so calling the function gives the bits that launching it does.

use std::collections::{BTreeSet, HashMap};
use std::ptr;

use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Lit, parse_quote};

use crate::resolve::is_for_tests;
use crate::scalar::Scalar;

/// What type inference found, by the address of each piece of syntax.
#[derive(Default)]
pub struct Notes {
    /// `None` if the instances of a function disagree.
    literals: HashMap<usize, Option<Scalar>>,
    /// How many references lie around the receiver.
    math_calls: HashMap<usize, usize>,
    macros: BTreeSet<String>,
}

fn address<T>(syntax: &T) -> usize {
    ptr::from_ref(syntax).addr()
}

impl Notes {
    pub(crate) fn literal(&mut self, literal: &Lit, ty: Scalar) {
        self.literals.entry(address(literal)).or_insert(Some(ty)).take_if(|known| *known != ty);
    }

    pub(crate) fn math_call(&mut self, call: &Expr, derefs: usize) {
        self.math_calls.insert(address(call), derefs);
    }

    /// Rewrites the items that were compiled. They must not have moved since.
    pub fn apply(mut self, items: &mut [Item]) {
        items.iter_mut().for_each(|item| self.visit_item_mut(item));
    }
}

impl VisitMut for Notes {
    fn visit_item_mod_mut(&mut self, module: &mut syn::ItemMod) {
        if !is_for_tests(&module.attrs) {
            visit_mut::visit_item_mod_mut(self, module);
        }
    }

    fn visit_lit_mut(&mut self, literal: &mut Lit) {
        let Some(&Some(ty)) = self.literals.get(&address(literal)) else { return };
        match literal {
            Lit::Int(int) => *int = syn::LitInt::new(&format!("{int}{ty}"), int.span()),
            Lit::Float(float) => {
                *float = syn::LitFloat::new(
                    &format!(
                        "{}{ty}",
                        float.to_string().trim_end_matches('.').to_owned()
                            + if float.to_string().ends_with('.') { ".0" } else { "" }
                    ),
                    float.span(),
                )
            }
            _ => {}
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let derefs = self.math_calls.get(&address(expr)).copied();
        visit_mut::visit_expr_mut(self, expr);
        let (Some(derefs), span) = (derefs, expr.span()) else { return };
        let tokens = match &*expr {
            Expr::MethodCall(syn::ExprMethodCall { receiver, method, args, .. }) => {
                let receiver = crate::closure::peel(receiver);
                let receiver = (0..derefs).fold(receiver.clone(), |inner, _| match inner {
                    Expr::Binary(_) | Expr::Cast(_) => parse_quote!(*(#inner)),
                    _ => parse_quote!(*#inner),
                });
                quote_spanned!(span=> ::parlane::Float::#method(#receiver, #args))
            }
            Expr::Path(syn::ExprPath { qself, path, .. }) => {
                let segments: Vec<_> = path.segments.iter().collect();
                let (name, before) = segments.split_last().expect("a path has a segment");
                let ty = qself.as_ref().map_or_else(
                    || quote::quote!(#(#before)::*),
                    |qself| quote::ToTokens::to_token_stream(&qself.ty),
                );
                quote_spanned!(span=> <#ty as ::parlane::Float>::#name)
            }
            _ => return,
        };
        *expr = Expr::Verbatim(tokens);
    }

    fn visit_macro_mut(&mut self, invocation: &mut syn::Macro) {
        self.macros.extend(invocation.path.get_ident().map(ToString::to_string));
    }

    /// A `macro_rules!` outside the module could give `assert!` another meaning. Importing the
    /// standard one makes that an ambiguity, which rustc reports.
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let outer = std::mem::take(&mut self.macros);
        visit_mut::visit_block_mut(self, block);
        for name in std::mem::replace(&mut self.macros, outer)
            .iter()
            .filter(|name| ["assert", "assert_eq", "assert_ne", "matches"].contains(&name.as_str()))
        {
            let name = quote::format_ident!("{name}");
            block.stmts.insert(0, parse_quote!(#[allow(unused_imports)] use ::core::#name;));
        }
    }
}

//! The syntax of `foreign_kernel!`.

use parlane_compiler::grouping::{self, Ungroup};
use parlane_compiler::signature::{self, TypeList};
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Error, Expr, Ident, LitStr, PatType, Result, ReturnType, Token, Type};

use crate::companion::Companion;

/// The attributes that can go on a kernel's type alone, and leave it there.
const PLAIN: [&str; 7] = ["allow", "deny", "deprecated", "doc", "expect", "forbid", "warn"];

pub struct Input(pub Vec<Declaration>);

/// One kernel and its bodies.
pub struct Declaration {
    /// Its `cfg` attributes, which apply to all that it expands to.
    pub conditions: Vec<Attribute>,
    pub signature: Companion,
    pub returns: bool,
    pub ispc: Option<LitStr>,
    pub wide: Option<Expr>,
    pub cuda: Option<Expr>,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut declarations = Vec::new();
        while !input.is_empty() {
            if !input.peek(Token![unsafe]) {
                return Err(input.error("declare foreign kernels inside `unsafe extern { ... }`: parlane cannot check what their bodies touch"));
            }
            input.parse::<Token![unsafe]>()?;
            input.parse::<Token![extern]>()?;
            let block;
            syn::braced!(block in input);
            while !block.is_empty() {
                declarations.push(block.parse()?);
            }
        }
        Ok(Self(declarations))
    }
}

impl Parse for Declaration {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (conditions, attrs): (Vec<_>, Vec<_>) =
            input.call(Attribute::parse_outer)?.into_iter().partition(|attr| attr.path().is_ident("cfg"));
        if let Some(other) = attrs.iter().find(|attr| !PLAIN.iter().any(|name| attr.path().is_ident(name))) {
            return Err(Error::new_spanned(
                other,
                "a foreign kernel takes only doc comments, `cfg`, `deprecated` and lints",
            ));
        }
        let vis = input.parse()?;
        input.parse::<Token![fn]>()?;
        let name = input.parse()?;
        let mut lists = Vec::new();
        if input.parse::<Option<Token![<]>>()?.is_some() {
            lists.extend(Punctuated::<TypeList, Token![,]>::parse_separated_nonempty(input)?);
            input.parse::<Token![>]>()?;
        }
        let (inputs, bodies);
        syn::parenthesized!(inputs in input);
        let (mut inputs, mut output) = (inputs.parse_terminated(PatType::parse, Token![,])?, input.parse()?);
        inputs.iter_mut().for_each(|typed| Ungroup.visit_pat_type_mut(typed));
        Ungroup.visit_return_type_mut(&mut output);
        let types = inputs.iter().map(|typed| &typed.ty);
        refuse_unsteady(quote!(#name #(#types)* #output))?;
        let params = signature::params(&inputs)?;
        let (returns, output) = match output {
            ReturnType::Default => (false, syn::parse_quote!(())),
            ReturnType::Type(_, ty) if signature::generic(&ty, "Option").is_some() => {
                return Err(Error::new_spanned(
                    ty,
                    "a foreign kernel returns an element or nothing; write an `Option` kernel in a `#[kernels]` module",
                ));
            }
            ReturnType::Type(_, ty) => (!matches!(&*ty, Type::Tuple(unit) if unit.elems.is_empty()), *ty),
        };
        let atomics =
            params.iter().filter(|param| param.kind == signature::Kind::Atomic).map(|param| &param.element);
        let bounds = quote!(#(#atomics: ::parlane::AtomicNumber,)*);
        let signature = Companion { attrs: quote!(#(#attrs)*), vis, name, lists, bounds, params, output };
        let mut declaration = Self { conditions, signature, returns, ispc: None, wide: None, cuda: None };
        syn::braced!(bodies in input);
        while !bodies.is_empty() {
            let key: Ident = bodies.parse()?;
            bodies.parse::<Token![:]>()?;
            let repeated = match key.to_string().as_str() {
                "ispc" => declaration.ispc.replace(bodies.parse()?).is_some(),
                "wide" => declaration.wide.replace(bodies.call(grouping::expr)?).is_some(),
                "cuda" => declaration.cuda.replace(bodies.call(grouping::expr)?).is_some(),
                _ => return Err(Error::new(key.span(), "a body is `ispc:`, `wide:` or `cuda:`")),
            };
            if repeated {
                return Err(Error::new(key.span(), "this body is given twice"));
            }
            if !bodies.is_empty() {
                bodies.parse::<Token![,]>()?;
            }
        }
        Ok(declaration)
    }
}

/// The types are repeated beside items of ours, whose names start with `__`, and must mean the same in each
/// place.
fn refuse_unsteady(tokens: TokenStream) -> Result<()> {
    tokens.into_iter().try_for_each(|token| match token {
        TokenTree::Group(group) => refuse_unsteady(group.stream()),
        TokenTree::Ident(name) if name.unraw().to_string().starts_with("__") => {
            Err(Error::new(name.span(), "here the names that start with `__` are parlane's; choose another"))
        }
        TokenTree::Punct(mark) if mark.as_char() == '!' => {
            Err(Error::new(mark.span(), "a foreign kernel's types have no macros and no `!`; use an alias"))
        }
        _ => Ok(()),
    })
}

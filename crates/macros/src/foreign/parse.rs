//! The syntax of `foreign_kernel!`.

use parlane_compiler::grouping::{self, Ungroup};
use parlane_compiler::signature::{self, TypeList};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Error, Expr, Ident, LitStr, PatType, Result, ReturnType, Token, Type};

use crate::companion::Companion;

pub struct Input {
    /// The keyword of each block.
    pub promises: Vec<Token![unsafe]>,
    pub declarations: Vec<Declaration>,
}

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
        let (mut promises, mut declarations) = (Vec::new(), Vec::new());
        while !input.is_empty() {
            if !input.peek(Token![unsafe]) {
                return Err(input.error("declare foreign kernels inside `unsafe extern { ... }`: parlane cannot check what their bodies touch"));
            }
            promises.push(input.parse()?);
            input.parse::<Token![extern]>()?;
            let block;
            syn::braced!(block in input);
            while !block.is_empty() {
                declarations.push(block.parse()?);
            }
        }
        Ok(Self { promises, declarations })
    }
}

impl Parse for Declaration {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (conditions, attrs): (Vec<_>, Vec<_>) =
            input.call(Attribute::parse_outer)?.into_iter().partition(|attr| attr.path().is_ident("cfg"));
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

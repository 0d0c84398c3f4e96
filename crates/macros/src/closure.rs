//! A closure inside `vectorized!`.

use parlane_compiler::manifest::Manifest;
use parlane_compiler::{Element, closure};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{ExprClosure, Item, ItemFn, Result, parse_quote};

use crate::companion::primitive;

/// A block that binds the closure's kernel to `args`.
pub fn expand(written: &ExprClosure, args: TokenStream) -> Result<TokenStream> {
    crate::reserved::refuse(quote!(#written))?;
    let mut items = closure::items(written)?;
    let inert = crate::tools::are_inert(&[], &items);
    crate::kernels::lay_out(&mut items)?;
    let compiled = parlane_compiler::compile(&mut items, Some(written))?;
    compiled.notes.apply(&mut items);
    let Some(Item::Fn(ItemFn { sig, block, attrs, .. })) = items.last_mut() else {
        unreachable!("the kernel comes last")
    };
    let output = match &compiled.kernels[0].as_ref().map_err(Clone::clone)?.overloads[0].output {
        _ if !matches!(written.output, syn::ReturnType::Default) => written.output.clone(),
        None => parse_quote!(-> ()),
        Some((element, false)) => type_of(element).map(|ty| parse_quote!(-> #ty))?,
        Some((element, true)) => type_of(element).map(|ty| parse_quote!(-> ::core::option::Option<#ty>))?,
    };
    sig.output = output.clone();
    attrs.push(parse_quote!(#[allow(warnings, clippy::all, clippy::pedantic)]));
    // The kernel sees only the prelude. This copy sees the names around the macro too, so a trait there that
    // shares a method with one of the prelude's is an ambiguity. It also keeps their imports from being unused.
    let (inputs, around) = (&sig.inputs, compiled.around);
    let blanks = inputs.iter().map(|_| quote!(_));
    let in_place = quote! {
        #[allow(unused_imports, clippy::wildcard_imports)]
        use ::parlane::__private::in_closure::*;
        let _: fn(#(#blanks),*) -> _ = |#inputs| #output #block;
    };
    crate::kernels::complete(&mut items, &mut compiled.kernels.into_iter(), Manifest::load().as_ref())?;
    Ok(quote! {{
        mod __kernel { #(#items)* }
        #around
        #inert
        #[allow(clippy::unused_unit, clippy::type_complexity, unused_braces)]
        { #in_place }
        __kernel::closure::bind(#args)
    }})
}

fn type_of(element: &Element) -> Result<TokenStream> {
    match element {
        Element::Scalar(scalar) => Ok(primitive(*scalar)),
        Element::Array(item, len) => type_of(item).map(|item| quote!([#item; #len])),
        Element::Struct(_) => Err(syn::Error::new(
            proc_macro2::Span::call_site(),
            "a kernel that returns a struct belongs in a `#[kernels]` module, with that struct",
        )),
    }
}

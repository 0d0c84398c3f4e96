//! `fold!(function, identity)`, and what it finds under the function's name.

use parlane_compiler::fold::combiner_name;
use parlane_compiler::{Kernel, grouping};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Expr, ExprPath, ItemFn, Result, Token};

pub struct Input(ExprPath, Expr);

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let function = input.parse().map_err(|error| {
            syn::Error::new(
                error.span(),
                "name a `pub fn(T, T) -> T` of a `#[kernels]` module: `fold!(module::function, identity)`",
            )
        })?;
        input.parse::<Token![,]>()?;
        let identity = input.call(grouping::expr)?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Self(function, identity))
    }
}

pub fn expand(Input(function, identity): Input) -> Result<TokenStream> {
    Ok(quote_spanned!(function.span()=> #function::fold(#identity)))
}

/// Gives the function's name a `fold`. A kernel has a type of that name already.
pub fn entry(function: &ItemFn, is_kernel: bool, combiner: &Result<Kernel>) -> TokenStream {
    let ItemFn { vis, sig, .. } = function;
    let (name, output) = (&sig.ident, &sig.output);
    let syn::ReturnType::Type(_, element) = output else { unreachable!("it has a combiner") };
    let (params, clause) = (&sig.generics.params, &sig.generics.where_clause);
    let types: Vec<_> = sig.generics.type_params().map(|param| &param.ident).collect();
    let declared = (!is_kernel).then(|| {
        quote! {
            #[doc(hidden)]
            #[allow(non_camel_case_types, dead_code)]
            #vis struct #name<'__a, #(#types),*> { types: ::core::marker::PhantomData<(&'__a (), #(#types),*)> }
        }
    });
    let body = match combiner {
        Ok(_) => {
            let combiner = combiner_name(name);
            quote! {
                pub fn fold(identity: #element) -> ::parlane::reduce::Fold<#element> {
                    // SAFETY: it is this function's combiner, for the type that the function returns.
                    unsafe { ::parlane::reduce::Fold::new(#combiner::<#(#types),*>::DEF, identity) }
                }
            }
        }
        Err(error) => {
            let message = format!("`fold!` cannot use `{name}`: {error}");
            quote!(
                pub fn fold<__T>(_: __T) -> ::parlane::reduce::Fold<__T> {
                    const { ::core::panic!("{}", #message) }
                }
            )
        }
    };
    quote! {
        #declared
        #[allow(dead_code, private_bounds, private_interfaces)]
        impl<#params> #name<'static, #(#types),*> #clause {
            #[doc(hidden)]
            #body
        }
    }
}

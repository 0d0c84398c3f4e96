//! `#[kernels] mod name { ... }`

mod overload;
mod structs;

use std::vec;

use parlane_compiler::manifest::Manifest;
use parlane_compiler::{Kernel, fold, is_for_tests, is_kernel_attribute};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Item, ItemFn, ItemMod, Result, parse_quote};

pub use self::structs::lay_out;
use crate::companion::Companion;
use crate::reserved;
use crate::tools::are_inert;

pub fn expand(options: TokenStream, mut module: ItemMod) -> Result<TokenStream> {
    if !options.is_empty() {
        return Err(Error::new_spanned(
            options,
            "`#[kernels]` takes no options; each `#[kernel]` has its own",
        ));
    }
    let Some((_, items)) = &mut module.content else {
        return Err(Error::new_spanned(
            module,
            "a `#[kernels]` module is written inline: `mod name { ... }`",
        ));
    };
    module.attrs.iter().try_for_each(parlane_compiler::check_attribute_of_module)?;
    reserved::refuse(quote!(#(#items)*))?;
    let (beside, inside) = (are_inert(&module.attrs, &[]), are_inert(&[], items));
    lay_out(items)?;
    fold::add_combiners(items);
    // The module stays even so, for rustc to report its own errors in it.
    let (kernels, error) = match parlane_compiler::compile(items, None) {
        Ok(compiled) => {
            compiled.notes.apply(items);
            (compiled.kernels, None)
        }
        Err(error) => (Vec::new(), Some(error.into_compile_error())),
    };
    complete(items, &mut kernels.into_iter(), Manifest::load().as_ref())?;
    items.push(inside);
    StripMarks.visit_item_mod_mut(&mut module);
    Ok(quote!(#error #beside #module))
}

/// Adds a type beside each kernel, and the impls of an element to each struct.
pub fn complete(
    items: &mut Vec<Item>,
    kernels: &mut vec::IntoIter<Result<Kernel>>,
    manifest: Option<&Manifest>,
) -> Result<()> {
    let mut added = TokenStream::new();
    let functions: Vec<_> = items
        .iter()
        .filter_map(|item| if let Item::Fn(function) = item { Some(function.clone()) } else { None })
        .collect();
    let modules: Vec<_> = items
        .iter()
        .filter_map(|item| if let Item::Mod(module) = item { Some(module.ident.clone()) } else { None })
        .collect();
    let impls: Vec<_> = items
        .iter()
        .filter_map(|item| if let Item::Impl(item) = item { Some(item.clone()) } else { None })
        .collect();
    for item in items.iter_mut() {
        match item {
            Item::Fn(combiner) if fold::is_combiner(&combiner.sig.ident) => {
                let function = functions
                    .iter()
                    .find(|function| fold::combiner_name(&function.sig.ident) == combiner.sig.ident);
                let function = function.expect("it was made for one of them");
                let (is_kernel, compiled) = (function.attrs.iter().any(is_kernel_attribute), kernels.next());
                if let Some(compiled) = compiled.as_ref().filter(|_| !modules.contains(&function.sig.ident)) {
                    added.extend(crate::fold::entry(function, is_kernel, compiled));
                }
                match compiled {
                    Some(Ok(kernel)) => added.extend(companion(combiner, kernel, manifest)),
                    _ => *item = Item::Verbatim(quote!()),
                }
            }
            Item::Fn(function) if function.attrs.iter().any(is_kernel_attribute) => {
                added.extend(
                    kernels
                        .next()
                        .and_then(Result::ok)
                        .map_or_else(|| stand_in(function), |kernel| companion(function, kernel, manifest)),
                );
                function.attrs.retain(|attr| !is_kernel_attribute(attr));
                function.attrs.push(parse_quote!(#[allow(dead_code, clippy::too_many_arguments)]));
            }
            Item::Struct(declared) => added.extend(structs::element(declared, &impls)),
            Item::Mod(ItemMod { attrs, content: Some((_, inner)), .. }) if !is_for_tests(attrs) => {
                complete(inner, kernels, manifest)?
            }
            _ => {}
        }
    }
    items.push(Item::Verbatim(added));
    Ok(())
}

/// Takes `#[kernel]` from where it was refused, which has been reported once already.
struct StripMarks;

impl VisitMut for StripMarks {
    fn visit_item_fn_mut(&mut self, function: &mut ItemFn) {
        function.attrs.retain(|attr| !is_kernel_attribute(attr));
        visit_mut::visit_item_fn_mut(self, function);
    }

    fn visit_impl_item_fn_mut(&mut self, function: &mut syn::ImplItemFn) {
        function.attrs.retain(|attr| !is_kernel_attribute(attr));
        visit_mut::visit_impl_item_fn_mut(self, function);
    }

    fn visit_item_mod_mut(&mut self, module: &mut ItemMod) {
        if !is_for_tests(&module.attrs) {
            visit_mut::visit_item_mod_mut(self, module);
        }
    }
}

/// Stands for a kernel that did not compile, and keeps rustc quiet about its uses.
fn stand_in(function: &ItemFn) -> TokenStream {
    let (vis, name) = (&function.vis, &function.sig.ident);
    let is_bound = |input: &&syn::FnArg| !matches!(input, syn::FnArg::Typed(typed) if parlane_compiler::signature::generic(&typed.ty, "Index").is_some());
    let inputs = function.sig.inputs.iter().filter(is_bound).map(|_| quote!(_: impl ::core::marker::Sized));
    quote! {
        #[allow(non_camel_case_types, dead_code)]
        #vis struct #name {}
        #[allow(dead_code)]
        impl #name {
            pub fn bind<R>(#(#inputs),*) -> fn(usize) -> R {
                ::core::unreachable!()
            }
        }
    }
}

fn companion(function: &ItemFn, kernel: Kernel, manifest: Option<&Manifest>) -> TokenStream {
    let (sig, name) = (&function.sig, &function.sig.ident);
    let declared = sig
        .generics
        .type_params()
        .filter(|param| !param.bounds.is_empty())
        .map(|syn::TypeParam { ident, bounds, .. }| quote!(#ident: #bounds));
    let clauses =
        sig.generics.where_clause.iter().flat_map(|clause| &clause.predicates).map(ToTokens::to_token_stream);
    let bounds = declared.chain(clauses);
    let output = match &sig.output {
        syn::ReturnType::Default => parse_quote!(()),
        syn::ReturnType::Type(_, ty) => (**ty).clone(),
    };
    let Kernel { lists, params, overloads } = kernel;
    let companion = Companion {
        attrs: quote!(#[doc(hidden)]),
        vis: function.vis.clone(),
        name: name.clone(),
        lists,
        bounds: quote!(#(#bounds,)*),
        params,
        output,
    };
    let (overloads, code): (Vec<_>, Vec<_>) =
        overloads.iter().map(|compiled| overload::generate(&companion, compiled, manifest)).unzip();
    // A combiner's code takes another frame than a kernel's, so nothing may launch it.
    if fold::is_combiner(name) {
        return companion.declare(&overloads, false);
    }
    let code = companion.pick(overloads.iter().map(|overload| &overload.types[..]).zip(code));
    let (item, header) = (companion.expand(&overloads, false), companion.header(companion.ty()));
    quote! {
        #item

        #[allow(dead_code, private_bounds)]
        #header {
            /// The code that was generated for this overload.
            #[inline]
            pub fn code(&self) -> ::parlane::Code {
                const { #code }
            }
        }
    }
}

//! `foreign_kernel! { unsafe extern { ... } }`

mod ispc;
mod parse;

use parlane_compiler::manifest::Manifest;
use parlane_compiler::signature::{self, Kind, Param};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Result;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use self::parse::{Declaration, Input};
use crate::companion::{Companion, Overload, local};

pub fn expand(Input(declarations): Input) -> Result<TokenStream> {
    let manifest = Manifest::load();
    let mut items = Vec::new();
    for declaration in &declarations {
        let signature = &declaration.signature;
        let mut overloads = Vec::new();
        for types in signature::overloads(&signature.lists, signature.name.span())? {
            let cuda = match &declaration.cuda {
                None => quote!(::parlane::__private::CudaBody::None),
                Some(source) => {
                    let function = signature.name.unraw().to_string();
                    quote!(::parlane::__private::CudaBody::Foreign { function: #function, source: #source })
                }
            };
            let mut overload = Overload {
                types,
                items: result_check(declaration),
                entries: Vec::new(),
                pairs: Vec::new(),
                cuda,
                sites: Vec::new(),
                traits: traits(signature),
            };
            wide_entry(declaration, &mut overload);
            if let Some(name) = &declaration.ispc {
                ispc::link(declaration, name, manifest.as_ref(), &mut overload)?;
            }
            overloads.push(overload);
        }
        let (companion, or_scalar) = (signature.expand(&overloads, true), or_scalar(signature));
        let file: syn::File = syn::parse2(quote!(#companion #or_scalar))?;
        let conditions = &declaration.conditions;
        items.extend(file.items.iter().map(|item| quote!(#(#conditions)* #item)));
    }
    Ok(quote!(#(#items)*))
}

/// An entry has the values and the result on its thread's stack.
fn traits(Companion { params, output, .. }: &Companion) -> TokenStream {
    let values = params.iter().filter(|param| param.kind == Kind::Value).map(|param| &param.element);
    quote!(::parlane::__private::Traits::passing(::core::mem::size_of::<(#(#values,)* #output,)>()))
}

/// The bodies store plain elements. An alias can hide an `Option` or a `()`, for which the runtime has other
/// room.
fn result_check(
    Declaration { signature: Companion { output, .. }, returns, .. }: &Declaration,
) -> TokenStream {
    match returns {
        true => {
            quote_spanned!(output.span()=> const _: () = ::parlane::__private::confirm::element::<#output>();)
        }
        false => quote!(),
    }
}

/// Reads a parameter from the frame, for a whole chunk.
fn chunk_argument(Param { kind, element, word, .. }: &Param) -> TokenStream {
    let (frame, count) = (local("frame"), local("count"));
    match kind {
        Kind::Write => quote!(#frame.slice_mut::<#element>(#word, #count)),
        Kind::Read => quote!(#frame.slice::<#element>(#word, #count)),
        Kind::Value => quote!(#frame.ptr::<#element>(#word).read()),
        Kind::Slice => quote!(#frame.slice::<#element>(#word, #frame.word(#word + 1))),
        Kind::Atomic => quote!(#frame.slice::<::parlane::Atomic<#element>>(#word, #frame.word(#word + 1))),
        Kind::Grid(rank) => quote!(#frame.grid::<#element, #rank>(#word)),
        Kind::Index(rank) => quote!(#frame.index::<#rank>(#word, 0)),
    }
}

/// An entry that runs `body` with the locals `frame` and `count`.
fn entry(name: TokenStream, bounds: TokenStream, body: TokenStream) -> TokenStream {
    let (frame, count) = (local("frame"), local("count"));
    quote! {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        unsafe extern "C-unwind" fn #name(#frame: *const ::core::primitive::u64, #count: ::core::primitive::usize) -> ::core::primitive::u64
        where #bounds
        {
            let #frame = ::parlane::__private::Frame(#frame);
            #body
            0
        }
    }
}

fn argument_names(params: &[Param]) -> Vec<syn::Ident> {
    (0..params.len()).map(|i| local(&format!("__arg{i}"))).collect()
}

fn wide_entry(declaration: &Declaration, overload: &mut Overload) {
    let Some(function) = &declaration.wide else { return };
    let Companion { params, output, .. } = &declaration.signature;
    let (frame, count, results) = (local("frame"), local("count"), local("results"));
    let (mut names, mut args) =
        (argument_names(params), params.iter().map(chunk_argument).collect::<Vec<_>>());
    if declaration.returns {
        names.push(results);
        args.push(quote!(#frame.results::<#output>(#count)));
    }
    // The slices are lent for this call alone. Coercing the function to a pointer type that is
    // generic over their lifetimes keeps it from asking for `'static` ones.
    let types = params.iter().map(|param @ Param { kind, element, .. }| match kind {
        Kind::Write => quote!(&mut [#element]),
        Kind::Read => quote!(&[#element]),
        _ => param.lent_type(),
    });
    let types = types.chain(declaration.returns.then(|| quote!(&mut [#output])));
    // In the entry itself the user's expression could do unsafe things without saying so.
    overload.items.extend(quote! {
        #[allow(clippy::type_complexity)]
        fn __wide_body() -> fn(#(#types),*) { #function }
    });
    overload.items.extend(entry(
        quote!(__wide),
        quote!(),
        quote! {
            // SAFETY: the runtime filled the frame for this signature.
            let (#(#names,)*) = unsafe { (#(#args,)*) };
            __wide_body()(#(#names),*);
        },
    ));
    overload.entries.push(quote!((::parlane::Backend::Wide, ::core::option::Option::Some(__wide))));
}

fn or_scalar(signature: &Companion) -> TokenStream {
    let Companion { params, output, lists, bounds, .. } = signature;
    let [frame, count, item, closure] = ["frame", "count", "item", "closure"].map(local);
    let types: Vec<_> = lists.iter().map(|list| &list.name).collect();
    let inputs = params.iter().map(Param::lent_type);
    let callable = quote!(::core::ops::Fn(#(#inputs),*) -> #output + ::core::marker::Sync);
    let (names, chunks) = (argument_names(params), params.iter().map(chunk_argument));
    let args = params.iter().zip(&names).map(|(Param { kind, word, .. }, name)| match kind {
        Kind::Write => quote!(&mut #name[#item]),
        Kind::Read => quote!(&#name[#item]),
        Kind::Index(rank) => quote!(#frame.index::<#rank>(#word, #item)),
        _ => quote!(#name),
    });
    let entry = entry(
        quote!(__scalar<__F: #callable, #(#types: ::parlane::Scalar),*>),
        bounds.clone(),
        quote! {
            // SAFETY: the runtime filled the frame for this signature and this closure.
            unsafe {
                let (#closure, #(#names,)*) = (#frame.closure::<__F>(), #(#chunks,)*);
                for #item in 0..#count {
                    ::parlane::Returned::store(#closure(#(#args),*), #frame, #item);
                }
            }
        },
    );
    let (header, written) = (signature.header(signature.ty()), params.iter().map(|param| &param.ty));
    quote! {
        #[allow(dead_code, private_bounds, clippy::unused_unit, clippy::type_complexity)]
        #header {
            /// Adds a closure, which runs each item on a CPU that none of the kernel's bodies serves.
            pub fn or_scalar<__F: #callable>(self, #closure: __F) -> ::parlane::WithScalar<Self, __F> {
                // This uses the names that the user has imported for the signature.
                let _: ::core::marker::PhantomData<fn(#(#written),*)>;
                #entry
                // SAFETY: the entry was made from this signature, for this closure.
                unsafe { ::parlane::WithScalar::new(self, #closure, __scalar::<__F, #(#types),*>) }
            }
        }
    }
}

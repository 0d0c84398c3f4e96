//! Puts the generated code of one overload into the user's crate.

use parlane_compiler::manifest::{Isa, Manifest};
use parlane_compiler::{Element, Traits};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::companion::{Companion, Overload, option, primitive, scalar_type};

/// The overload, and an expression for its `parlane::Code`.
pub fn generate(
    kernel: &Companion,
    compiled: &parlane_compiler::Overload,
    manifest: Option<&Manifest>,
) -> (Overload, TokenStream) {
    let (rust, ispc, cuda) = (compiled.rust(), compiled.ispc(), compiled.cuda(&kernel.params));
    let run: TokenStream = rust.parse().expect("the emitter prints Rust");
    let paths =
        [("Scalar", "SCALAR"), ("RustPortable", "PORTABLE"), ("RustAvx2", "AVX2"), ("RustAvx512", "AVX512")];
    let mut entries: Vec<_> =
        (paths.into_iter().map(|(backend, entry)| (format_ident!("{backend}"), format_ident!("{entry}"))))
            .map(|(backend, entry)| quote!((::parlane::Backend::#backend, __code::#entry)))
            .collect();
    let (key, name) = (ispc.as_ref().map(|ispc| ispc.key()).unwrap_or_default(), &kernel.name);
    let linked = match manifest.filter(|manifest| manifest.generated.contains(&key)) {
        Some(manifest) => {
            let declare = |isa: Isa| {
                let (function, backend) =
                    (format_ident!("ispc_{}", isa.name()), format_ident!("Ispc{}", format!("{isa:?}")));
                entries.push(
                    quote!((::parlane::Backend::#backend, ::core::option::Option::Some(__code::#function))),
                );
                let symbol = manifest.symbol(isa, &key);
                quote!(#[link_name = #symbol] pub fn #function(frame: *const u64, count: usize) -> u64;)
            };
            let (library, functions) = (manifest.generated_library(), Isa::ALL.map(declare));
            quote!(#[link(name = #library, kind = "static")] unsafe extern "C-unwind" { #(#functions)* })
        }
        None if ispc.is_none() => quote!(),
        None => quote_spanned! {name.span()=>
            const _: () = ::core::assert!(
                ::parlane::__private::may_lack_ispc(::core::option_env!("PARLANE_STRICT")),
                "PARLANE_STRICT is set, and this kernel has no ISPC code: call `parlane_build::compile()` in build.rs, and write the kernel outside of other macros"
            );
        },
    };
    let types = compiled.types.iter().map(|&ty| primitive(ty));
    let checks = layout_checks(kernel, compiled);
    let items = quote! {
        #[allow(warnings, unconditional_panic, arithmetic_overflow, overflowing_literals, unreachable_pub)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        mod __code {
            #run
            #linked
        }
        #checks
        // Holds the listed types to the function's bounds.
        let _ = #name::<#(#types),*>;
    };
    let sites = compiled.sites.iter().map(|site| {
        let (kind, code) = (format_ident!("{}", format!("{:?}", site.fault)), &site.code);
        quote!(::parlane::__private::Site { kind: ::parlane::FaultKind::#kind, code: #code })
    });
    let (source, report) = (ispc.map(|ispc| ispc.source).unwrap_or_default(), compiled.report());
    let code = quote!(::parlane::Code::new(#rust, #source, #cuda, #report));
    let Traits { cost, planar, narrows, copies, sparse, fast, avoids_ispc } = compiled.traits(&kernel.params);
    let cost = option(cost);
    let traits = quote!(::parlane::__private::Traits { cost: #cost, planar: #planar, narrows: #narrows, copies: #copies, sparse: #sparse, fast: #fast, avoids_ispc: #avoids_ispc });
    let cuda = quote!(::parlane::__private::CudaBody::Generated(#cuda));
    (Overload { types: compiled.types.clone(), items, entries, cuda, sites: sites.collect(), traits }, code)
}

/// The generated code reads memory as the compiler understood the types. These make sure that rustc
/// understands them the same way.
fn layout_checks(kernel: &Companion, compiled: &parlane_compiler::Overload) -> TokenStream {
    let message = "the kernel compiler and rustc disagree about this type; write it without aliases";
    let params = kernel.params.iter().zip(&compiled.elements).map(|(param, element)| {
        let (ty, described) = (&param.element, describe(element));
        quote_spanned!(ty.span()=> const _: () = ::core::assert!(<#ty as ::parlane::Element>::TYPE.is(#described), #message);)
    });
    let output = &kernel.output;
    let stored = quote!(<#output as ::parlane::Returned>::STORED);
    let agrees = match &compiled.output {
        None => quote!(#stored.is_none()),
        Some((element, optional)) => {
            let described = describe(element);
            quote!(#stored.unwrap().is(#described) && <#output as ::parlane::Returned>::OPTIONAL == #optional)
        }
    };
    quote!(#(#params)* const _: () = ::core::assert!(#agrees, #message);)
}

fn describe(element: &Element) -> TokenStream {
    let described = match element {
        Element::Scalar(scalar) => {
            let scalar = scalar_type(*scalar);
            quote!(Scalar(#scalar))
        }
        Element::Array(item, len) => {
            let item = describe(item);
            quote!(Array(#item, #len))
        }
        Element::Struct(fields) => {
            let fields = fields.iter().map(describe);
            quote!(Struct(&[#(#fields),*]))
        }
    };
    quote!(&::parlane::__private::Type::#described)
}

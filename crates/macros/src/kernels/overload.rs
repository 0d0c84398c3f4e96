//! Puts the generated code of one overload into the user's crate.

use parlane_compiler::fold::is_combiner;
use parlane_compiler::manifest::{Isa, Manifest};
use parlane_compiler::signature::Param;
use parlane_compiler::{Element, Stack, Traits};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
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
    let module = crate::reserved::code();
    let paths =
        [("Scalar", "SCALAR"), ("RustPortable", "PORTABLE"), ("RustAvx2", "AVX2"), ("RustAvx512", "AVX512")];
    let table = |inside: TokenStream| {
        let names = paths.map(|(backend, entry)| (format_ident!("{backend}"), format_ident!("{entry}")));
        Vec::from(names.map(|(backend, entry)| quote!((::parlane::Backend::#backend, #inside::#entry))))
    };
    let (mut entries, pairs) = match is_combiner(&kernel.name) {
        true => (table(quote!(#module::rows)), table(quote!(#module::pairs))),
        false => (table(quote!(#module)), Vec::new()),
    };
    let (key, name) = (ispc.as_ref().map(|ispc| ispc.key()).unwrap_or_default(), &kernel.name);
    let linked = match manifest.filter(|manifest| manifest.generated.contains(&key)) {
        Some(manifest) => {
            let declare = |isa: Isa| {
                let (function, backend) =
                    (format_ident!("ispc_{}", isa.name()), format_ident!("Ispc{}", format!("{isa:?}")));
                entries.push(
                    quote!((::parlane::Backend::#backend, ::core::option::Option::Some(#module::#function))),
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
    let (checks, call) = (layout_checks(kernel, compiled), call_check(kernel, compiled));
    let items = quote! {
        #[allow(warnings, unconditional_panic, arithmetic_overflow, overflowing_literals, unreachable_pub)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        mod #module {
            // A crate can have a primitive's name, and would come before it in a path.
            use ::core::primitive::*;
            #run
            #linked
        }
        #checks
        #call
    };
    let sites = compiled.sites.iter().map(|site| {
        let (kind, code) = (format_ident!("{}", format!("{:?}", site.fault)), &site.code);
        quote!(::parlane::__private::Site { kind: ::parlane::FaultKind::#kind, code: #code })
    });
    let (source, report) = (ispc.map(|ispc| ispc.source).unwrap_or_default(), compiled.report());
    let code = quote!(::parlane::Code::new(#rust, #source, #cuda, #report));
    let traits = traits(compiled.traits(&kernel.params));
    let cuda = quote!(::parlane::__private::CudaBody::Generated(#cuda));
    (
        Overload {
            types: compiled.types.clone(),
            items,
            entries,
            pairs,
            cuda,
            sites: sites.collect(),
            traits,
        },
        code,
    )
}

fn traits(traits: Traits) -> TokenStream {
    let Traits { cost, planar, narrows, copies, sparse, fast, avoids_ispc, overwrites, stack } = traits;
    let (cost, Stack { scalar, rust, ispc }) = (option(cost), stack);
    quote! {
        ::parlane::__private::Traits {
            cost: #cost,
            planar: #planar,
            narrows: #narrows,
            copies: #copies,
            sparse: #sparse,
            fast: #fast,
            avoids_ispc: #avoids_ispc,
            overwrites: #overwrites,
            stack: ::parlane::__private::Stack { scalar: [#(#scalar),*], rust: [#(#rust),*], ispc: #ispc },
        }
    }
}

/// The generated code reads memory as the compiler understood the types. These make sure that rustc
/// understands them the same way, and gives them the same size and alignment.
fn layout_checks(kernel: &Companion, compiled: &parlane_compiler::Overload) -> TokenStream {
    let check = |ty: TokenStream, element: &Element| {
        let (described, size, align) = (describe(element), element.size(), element.align());
        quote_spanned!(ty.span()=> const _: () = ::parlane::__private::confirm::layout::<#ty>(#described, #size, #align);)
    };
    let params = kernel.params.iter().zip(&compiled.elements);
    let params = params.map(|(param, element)| check(param.element.to_token_stream(), element));
    let output = &kernel.output;
    let returned = quote!(<#output as ::parlane::Returned>);
    let (stores, optional) = (compiled.output.is_some(), matches!(compiled.output, Some((_, true))));
    let stored = compiled.output.as_ref().map(|(element, _)| check(quote!(#returned::Stored), element));
    quote!(#(#params)* #stored const _: () = ::parlane::__private::confirm::result::<#output>(#stores, #optional);)
}

/// The kinds of the parameters were read from their syntax. This has rustc pass the function one of each kind,
/// which also holds the listed types to its bounds.
fn call_check(kernel: &Companion, compiled: &parlane_compiler::Overload) -> TokenStream {
    let (name, types) = (&kernel.name, compiled.types.iter().map(|&ty| primitive(ty)));
    let params = kernel.params.iter().map(Param::lent_type);
    quote! {
        #[allow(unused_must_use, deprecated, clippy::all, clippy::pedantic)]
        let _ = || { #name::<#(#types),*>(#(::parlane::__private::confirm::any::<#params>()),*); };
    }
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

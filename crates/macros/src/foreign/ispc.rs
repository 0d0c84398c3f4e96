//! Links a hand-written ISPC function, and holds it to its declaration.

use parlane_compiler::manifest::{ForeignParam, Isa, Manifest};
use parlane_compiler::scalar::Scalar;
use parlane_compiler::signature::{Kind, Param};
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Error, LitStr, Result, Type};

use super::{Declaration, entry};
use crate::companion::{Overload, local, scalar_type};

/// One parameter that the ISPC function must have.
struct Expected {
    what: String,
    /// `None` for a value parameter, which is a pointer unless it is a scalar.
    pointer: Option<bool>,
    ty: Type,
    /// The argument, or for a value parameter its address.
    argument: TokenStream,
}

pub fn link(
    declaration: &Declaration,
    name: &LitStr,
    manifest: Option<&Manifest>,
    overload: &mut Overload,
) -> Result<()> {
    let Some(manifest) = manifest else { return Ok(()) };
    let function = overload.types.iter().fold(name.value(), |name, ty| format!("{name}_{ty}"));
    let error = |message: String| Error::new(name.span(), message);
    let found = (manifest.foreign.get(&function))
        .ok_or_else(|| error(format!("no file in ispc/ has an `export void {function}(...)`")))?;
    let expected = expected(declaration);
    if found.len() != expected.len() {
        let list = expected.iter().map(|param| param.what.as_str()).collect::<Vec<_>>().join(", ");
        let (have, need) = (found.len(), expected.len());
        return Err(error(format!(
            "the ISPC function `{function}` has {have} parameters, but this declaration passes {need}: {list}"
        )));
    }
    let (mut types, mut args) = (Vec::new(), Vec::new());
    for (i, (found, Expected { what, pointer, ty, argument })) in found.iter().zip(expected).enumerate() {
        let message = format!(
            "parameter {} of the ISPC function `{function}` is {}`{}`, which does not fit {what}",
            i + 1,
            if found.pointer { "a pointer to " } else { "" },
            found.ty
        );
        let described = describe(&syn::parse_str(&found.ty)?)
            .filter(|_| pointer.is_none_or(|pointer| pointer == found.pointer));
        let described =
            described.ok_or_else(|| error(format!("{message}; note that `bool` crosses as `uint8`")))?;
        let ours = quote!(<#ty as ::parlane::Element>::TYPE);
        let fits = match (found, pointer) {
            (ForeignParam { pointer: false, .. }, _) => quote!(#ours.crosses_as(#described)),
            (_, Some(_)) => quote!(#ours.is_made_of(#described)),
            (_, None) => {
                quote!(!::core::matches!(#ours, ::parlane::__private::Type::Scalar(_)) && #ours.is_made_of(#described))
            }
        };
        overload.items.extend(quote_spanned!(name.span()=> const _: () = ::core::assert!(#fits, #message);));
        types.push(if found.pointer { quote!(*mut ::core::ffi::c_void) } else { quote!(#ty) });
        args.push(match (found.pointer, pointer) {
            (true, _) => quote!(#argument.cast()),
            (false, None) => quote!(#argument.read()),
            (false, Some(_)) => argument,
        });
    }
    for isa in Isa::ALL {
        let (library, symbol) = (manifest.foreign_library(isa), manifest.symbol(isa, &function));
        let (shim, backend) =
            (format_ident!("__{}", isa.name()), format_ident!("Ispc{}", format!("{isa:?}")));
        overload.items.extend(entry(
            quote!(#shim),
            quote!(),
            quote! {
                #[link(name = #library, kind = "static")]
                #[allow(clashing_extern_declarations)]
                unsafe extern "C" {
                    #[link_name = #symbol]
                    fn __body(#(_: #types),*);
                }
                // SAFETY: the signature is checked above, and the declaration vouches for the body.
                unsafe { __body(#(#args),*) };
            },
        ));
        overload.entries.push(quote!((::parlane::Backend::#backend, ::core::option::Option::Some(#shim))));
    }
    Ok(())
}

fn expected(declaration: &Declaration) -> Vec<Expected> {
    let (frame, count) = (local("frame"), local("count"));
    let number = |what: String, value: TokenStream| Expected {
        what: format!("{what} (an int64)"),
        pointer: Some(false),
        ty: syn::parse_quote!(::core::primitive::i64),
        argument: quote!((#value) as ::core::primitive::i64),
    };
    let mut list = vec![
        number("`start`".into(), quote!(#frame.start())),
        number("`end`".into(), quote!(#frame.start() + #count)),
    ];
    for Param { name, kind, element, word, .. } in &declaration.signature.params {
        let (pointer, argument, dims) = match kind {
            Kind::Index(_) => continue,
            Kind::Write | Kind::Read => (Some(true), quote!(#frame.base::<#element>(#word)), 0),
            Kind::Value => (None, quote!(#frame.ptr::<#element>(#word)), 0),
            Kind::Slice | Kind::Atomic => (Some(true), quote!(#frame.ptr::<#element>(#word)), 1),
            Kind::Grid(rank) => (Some(true), quote!(#frame.ptr::<#element>(#word)), *rank),
        };
        list.push(Expected { what: format!("`{name}`"), pointer, ty: element.clone(), argument });
        list.extend(
            (0..dims).map(|axis| {
                number(format!("size {axis} of `{name}`"), quote!(#frame.word(#word + 1 + #axis)))
            }),
        );
    }
    if declaration.returns {
        let ty = declaration.signature.output.clone();
        list.push(Expected {
            what: "the results".into(),
            pointer: Some(true),
            argument: quote!(#frame.results_base::<#ty>()),
            ty,
        });
    }
    list
}

/// The runtime's description of a type in the manifest.
fn describe(ty: &Type) -> Option<TokenStream> {
    let described = match ty {
        Type::Array(syn::TypeArray { elem, len, .. }) => {
            let item = describe(elem)?;
            quote!(Array(#item, #len))
        }
        Type::Tuple(fields) => {
            let fields = fields.elems.iter().map(describe).collect::<Option<Vec<_>>>()?;
            quote!(Struct(&[#(#fields),*]))
        }
        // Older versions of ISPC store `true` as 255, which Rust must never see.
        _ => {
            let scalar = scalar_type(
                Scalar::named(&quote!(#ty).to_string()).filter(|&scalar| scalar != Scalar::Bool)?,
            );
            quote!(Scalar(#scalar))
        }
    };
    Some(quote!(&::parlane::__private::Type::#described))
}

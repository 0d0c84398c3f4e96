//! Makes functions of the form `(T, T) -> T` available to `fold!`.
//!
//! That macro expands elsewhere, and cannot see the function. So each one that it could name gets a
//! *combiner* beside it: a kernel that stores what the function gives for two elements. It reads both before it
//! stores anything, so the runtime can let the first be the output too.

use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, Ident, Item, ItemFn, ReturnType, Type, parse_quote};

use crate::resolve::{is_for_tests, text};
use crate::signature::peel;

const PREFIX: &str = "__fold_";
const INTEGERS: &str = "i8, i16, i32, i64, u8, u16, u32, u64, usize";

/// Whether this is the name of a combiner.
pub fn is_combiner(name: &Ident) -> bool {
    text(name).starts_with(PREFIX)
}

/// The name that the user knows a kernel by. For a combiner it is that of its function.
pub fn shown_name(kernel: &Ident) -> String {
    let name = text(kernel);
    name.strip_prefix(PREFIX).unwrap_or(&name).to_owned()
}

/// The name of a function's combiner.
pub fn combiner_name(function: &Ident) -> Ident {
    format_ident!("{PREFIX}{}", text(function), span = function.span())
}

/// Adds the combiners to a module, and to those inside it.
pub fn add_combiners(items: &mut Vec<Item>) {
    let mut added = Vec::new();
    for item in items.iter_mut() {
        match item {
            Item::Fn(function) => added.extend(combiner(function)),
            Item::Mod(syn::ItemMod { attrs, content: Some((_, inner)), .. }) if !is_for_tests(attrs) => {
                add_combiners(inner)
            }
            _ => {}
        }
    }
    items.append(&mut added);
}

fn combiner(function: &ItemFn) -> Option<Item> {
    let ItemFn { vis, sig, attrs, .. } = function;
    let ReturnType::Type(_, output) = &sig.output else { return None };
    let is_output =
        |ty: &Type| peel(ty).to_token_stream().to_string() == peel(output).to_token_stream().to_string();
    // What turns a reference into the argument.
    let pass = |input: &FnArg| match input {
        FnArg::Typed(typed) => match peel(&typed.ty) {
            Type::Reference(shared) if shared.mutability.is_none() && is_output(&shared.elem) => {
                Some(quote!(&*))
            }
            ty => is_output(ty).then(|| quote!(*)),
        },
        FnArg::Receiver(_) => None,
    };
    let [first, second] = &sig.inputs.iter().map(pass).collect::<Option<Vec<_>>>()?[..] else { return None };
    if matches!(vis, syn::Visibility::Inherited)
        || sig.generics.params.len() != sig.generics.type_params().count()
    {
        return None;
    }
    let (name, generics, clause) = (&sig.ident, &sig.generics, &sig.generics.where_clause);
    let mark =
        match (crate::resolve::attribute(attrs, "kernel"), &generics.type_params().collect::<Vec<_>>()[..]) {
            (Some(own), _) => own.clone(),
            (None, []) => parse_quote!(#[kernel]),
            (None, [param]) => {
                let (ident, types) = (&param.ident, types_within(&quote!(#param #clause).to_string())?);
                parse_quote!(#[kernel(#ident = [#types])])
            }
            _ => return None,
        };
    let (combiner, types) = (combiner_name(name), generics.type_params().map(|param| &param.ident));
    Some(parse_quote! {
        #mark
        #[allow(warnings, clippy::all, clippy::pedantic)]
        fn #combiner #generics (__total: &mut #output, __left: &#output, __right: &#output) #clause {
            *__total = #name::<#(#types),*>(#first __left, #second __right);
        }
    })
}

/// The types that meet a parameter's bounds, if those are one of parlane's traits and nothing rarer.
fn types_within(bounds: &str) -> Option<proc_macro2::TokenStream> {
    let words = bounds.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    let parameter = words.clone().next()?;
    let common =
        [parameter, "where", "parlane", "prelude", "Copy", "Clone", "PartialOrd", "PartialEq", "Default"];
    let list = match words.filter(|word| !common.contains(word)).collect::<Vec<_>>()[..] {
        ["Float"] => "f32, f64".to_owned(),
        ["Int"] => INTEGERS.to_owned(),
        ["Number"] => format!("{INTEGERS}, f32, f64"),
        ["Scalar"] => format!("bool, {INTEGERS}, f32, f64"),
        _ => return None,
    };
    list.parse().ok()
}

//! The attributes that kernels can have. They are known by name, so nothing else may be given those names.

use proc_macro2::TokenTree;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, Ident, Meta, MetaList, Result, Token};

use super::{MACROS, Route, text};
use crate::tokens::mentions;

/// Attributes that leave the meaning of the code as it is.
const HARMLESS: [&str; 16] = [
    "allow",
    "cold",
    "default",
    "deny",
    "deprecated",
    "derive",
    "doc",
    "expect",
    "forbid",
    "inline",
    "kernel",
    "must_use",
    "non_exhaustive",
    "repr",
    "track_caller",
    "warn",
];

/// The first names of the longer ones that `check_attribute` accepts.
pub(super) const TOOLS: [&str; 4] = ["clippy", "parlane", "rustfmt", "serde"];

/// The derives that the compiler takes for Rust's own, and the crates in which it finds them.
const DERIVES: [&str; 11] =
    ["Clone", "Copy", "Debug", "Default", "Eq", "Hash", "Ord", "PartialEq", "PartialOrd", "core", "std"];

/// The macros that `reference` knows in code which no kernel reaches.
pub const OF_HOST: [&str; 5] = ["concat", "format", "format_args", "stringify", "vectorized"];

/// Whether the compiler takes the name for a macro, an attribute or a derive without resolving it.
pub(super) fn is_trusted(name: &str) -> bool {
    [&MACROS[..], &OF_HOST, &HARMLESS, &TOOLS, &DERIVES].iter().any(|names| names.contains(&name))
}

/// Whether the path surely names one of the macros that the compiler knows.
pub fn is_known_macro(path: &[Ident]) -> bool {
    let (route, name) = (Route::single(&path[0]), text(&path[path.len() - 1]));
    (path.len() == 1 || route.starts_in_known_crate())
        && MACROS.iter().chain(&OF_HOST).any(|known| name == *known)
}

/// Refuses an attribute that could make rustc see other code than the compiler does.
///
/// # Errors
///
/// If it is such.
pub fn check_attribute(attr: &Attribute) -> Result<()> {
    let names: Vec<_> = attr.path().segments.iter().map(|segment| text(&segment.ident)).collect();
    let message = match names.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["cfg"] => "kernels are compiled before `cfg` applies; put it on the whole `#[kernels]` module",
        ["cfg_attr"] if attr.parse_args_with(only_derives).unwrap_or(false) => return Ok(()),
        ["serde"] | ["clippy", _] | ["rustfmt", "skip", ..] | ["parlane", "kernel"] => return Ok(()),
        [name] if HARMLESS.contains(&name) => return Ok(()),
        _ => {
            "this attribute may change the code in ways that the kernel compiler cannot see; move the item out of \
             the module, or the attribute above `#[kernels]`"
        }
    };
    Err(Error::new_spanned(attr, message))
}

/// As `check_attribute`, for the whole module. Its attributes are resolved outside it, where nothing guards
/// their names.
///
/// # Errors
///
/// If it could be a macro.
pub fn check_attribute_of_module(attr: &Attribute) -> Result<()> {
    // rustc has applied `cfg` already, and refuses a macro with the name of any other that it has built in.
    if attr.path().is_ident("cfg") {
        return Ok(());
    }
    match ["default", "derive", "kernel", "serde"]
        .iter()
        .any(|name| attr.path().get_ident().is_some_and(|own| text(own) == *name))
    {
        true => Err(Error::new_spanned(attr, "this attribute belongs on an item inside the module")),
        false => check_attribute(attr),
    }
}

/// Whether it may apply another crate's derive, which can declare any item.
pub(super) fn has_foreign_derive(attr: &Attribute) -> bool {
    let lists = match &attr.meta {
        Meta::List(list) if list.path.is_ident("derive") => vec![list.clone()],
        Meta::List(list) if list.path.is_ident("cfg_attr") => {
            list.parse_args_with(conditional).unwrap_or_default()
        }
        _ => Vec::new(),
    };
    lists.iter().any(|list| mentions(&list.tokens, &|name| !DERIVES.contains(&text(name).as_str())))
}

/// The attributes that the arguments of a `cfg_attr` add.
fn conditional(input: ParseStream<'_>) -> Result<Vec<MetaList>> {
    while input.parse::<Option<Token![,]>>()?.is_none() {
        input.parse::<TokenTree>()?;
    }
    Ok(input.parse_terminated(MetaList::parse, Token![,])?.into_iter().collect())
}

/// Whether the arguments of a `cfg_attr` add only derives, and not that of `Copy`, which changes a derived
/// `Clone`.
fn only_derives(input: ParseStream<'_>) -> Result<bool> {
    let added = conditional(input)?;
    Ok(added
        .iter()
        .all(|list| list.path.is_ident("derive") && !mentions(&list.tokens, &|name| text(name) == "Copy")))
}

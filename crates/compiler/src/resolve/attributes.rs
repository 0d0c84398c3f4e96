//! The attributes that kernels can have. They are known by name, so nothing else may be given those names.

use proc_macro2::TokenTree;
use syn::{Attribute, Error, Result};

use super::{MACROS, text};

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

/// So do those whose paths start with these.
pub(super) const TOOLS: [&str; 4] = ["clippy", "parlane", "rustfmt", "serde"];

/// The derives that the compiler takes for Rust's own, and the crates in which it finds them.
const DERIVES: [&str; 9] =
    ["Clone", "Copy", "Default", "Eq", "Ord", "PartialEq", "PartialOrd", "core", "std"];

/// Whether the compiler takes the name for a macro, an attribute or a derive without resolving it.
pub(super) fn is_trusted(name: &str) -> bool {
    [&MACROS[..], &HARMLESS, &TOOLS, &DERIVES].iter().any(|names| names.contains(&name))
}

/// Refuses an attribute that could make rustc see other code than the compiler does.
///
/// # Errors
///
/// If it is such.
pub fn check_attribute(attr: &Attribute) -> Result<()> {
    let name = text(&attr.path().segments[0].ident);
    let derives_only = |list: &syn::MetaList| {
        let mut after_condition =
            list.tokens.clone().into_iter().skip_while(|token| token.to_string() != ",");
        after_condition.all(|token| !matches!(&token, TokenTree::Ident(name) if name != "derive"))
    };
    let message = match name.as_str() {
        "cfg" => "kernels are compiled before `cfg` applies; put it on the whole `#[kernels]` module",
        "cfg_attr" if attr.meta.require_list().is_ok_and(derives_only) => return Ok(()),
        name if TOOLS.contains(&name) => return Ok(()),
        name if HARMLESS.contains(&name) && attr.path().segments.len() == 1 => return Ok(()),
        _ => {
            "this attribute may change the code in ways that the kernel compiler cannot see; move the item out of \
             the module, or the attribute above `#[kernels]`"
        }
    };
    Err(Error::new_spanned(attr, message))
}

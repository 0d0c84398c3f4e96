//! The attributes of tools, such as `rustfmt::skip`. The compiler takes them for inert, but a crate can have
//! a tool's name.

use parlane_compiler::{check_attribute, is_for_tests, is_kernel_attribute};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::visit::Visit;
use syn::{Attribute, Item, Meta};

/// An item that compiles only if none of them is a macro, which no field can have.
pub fn are_inert(attrs: &[Attribute], items: &[Item]) -> Item {
    struct OfTools<'a>(Vec<&'a Meta>);
    impl<'a> Visit<'a> for OfTools<'a> {
        fn visit_attribute(&mut self, attr: &'a Attribute) {
            if attr.path().segments.len() > 1 && !is_kernel_attribute(attr) && check_attribute(attr).is_ok() {
                self.0.push(&attr.meta);
            }
        }

        fn visit_item_mod(&mut self, module: &'a syn::ItemMod) {
            match is_for_tests(&module.attrs) {
                true => module.attrs.iter().for_each(|attr| self.visit_attribute(attr)),
                false => syn::visit::visit_item_mod(self, module),
            }
        }
    }
    let mut found = OfTools(Vec::new());
    attrs.iter().for_each(|attr| found.visit_attribute(attr));
    items.iter().for_each(|item| found.visit_item(item));
    let (metas, fields) = (&found.0, (0..found.0.len()).map(|i| format_ident!("_{i}")));
    Item::Verbatim(match metas.is_empty() {
        true => TokenStream::new(),
        false => quote!(const _: () = { struct _Inert { #(#[#metas] #fields: ()),* } };),
    })
}

//! A derive that declares a name beside its type.

use proc_macro::TokenStream;

#[proc_macro_derive(Counted)]
pub fn counted(_: TokenStream) -> TokenStream {
    "const COUNT: u32 = 99;".parse().unwrap()
}

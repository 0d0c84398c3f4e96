//! Makes each name stand in one form, since `r#repr` and `repr` are the same to rustc.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;

use crate::tokens::{mentions, replaced};

/// Takes the `r#` off every name that is a keyword in no edition, and gives one to the others.
pub fn drop_raw_marks(items: &mut [syn::Item]) {
    items.iter_mut().for_each(|item| Plain.visit_item_mut(item));
}

/// As `drop_raw_marks`, for tokens.
pub fn without_raw_marks(mut tokens: TokenStream) -> TokenStream {
    Plain.visit_token_stream_mut(&mut tokens);
    tokens
}

fn plain(name: &Ident) -> Option<Ident> {
    // It is a keyword from edition 2024 on, and syn knows no editions.
    if name.unraw() == "gen" {
        return (name == "gen").then(|| Ident::new_raw("gen", name.span()));
    }
    Some(name.unraw()).filter(|plain| plain != name && syn::parse_str::<Ident>(&plain.to_string()).is_ok())
}

struct Plain;

impl VisitMut for Plain {
    fn visit_ident_mut(&mut self, name: &mut Ident) {
        if let Some(plain) = plain(name) {
            *name = plain;
        }
    }

    fn visit_token_stream_mut(&mut self, tokens: &mut TokenStream) {
        if mentions(&*tokens, &|name| plain(name).is_some()) {
            *tokens = replaced(tokens.clone(), &|name| plain(name).map(ToTokens::into_token_stream));
        }
    }
}

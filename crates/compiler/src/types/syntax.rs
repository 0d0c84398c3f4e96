//! Questions about the order of evaluation that the syntax alone answers.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Expr;
use syn::visit::{self, Visit};

use crate::tokens::{find_mark, mentions};

/// Something in the expression that may leave it other than by its end or by a panic.
pub(super) fn exit(expr: &Expr) -> Option<TokenStream> {
    struct Search(Option<TokenStream>);
    impl Visit<'_> for Search {
        fn visit_expr(&mut self, expr: &Expr) {
            match expr {
                Expr::Try(_) | Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => {
                    self.0 = Some(expr.to_token_stream())
                }
                Expr::Closure(_) => {}
                _ => visit::visit_expr(self, expr),
            }
        }

        fn visit_macro(&mut self, invocation: &syn::Macro) {
            let leaves = |word: &syn::Ident| ["return", "break", "continue"].iter().any(|exit| word == exit);
            if mentions(&invocation.tokens, &leaves) || find_mark(invocation.tokens.clone(), '?').is_some() {
                self.0 = Some(invocation.to_token_stream());
            }
        }
    }
    let mut search = Search(None);
    search.visit_expr(expr);
    search.0
}

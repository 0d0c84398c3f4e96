//! Finds the expressions in a macro's arguments, so that they can be rewritten.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Token};

use crate::copies::matches_arguments;
use crate::grouping;

/// Lets `rewrite` change each of them, in the order of the source.
pub fn rewrite_arguments(invocation: &mut syn::Macro, rewrite: &mut impl FnMut(&mut Expr)) {
    let name = &invocation.path.segments.last().expect("a path has a segment").ident;
    if name == "matches"
        && let Ok(mut test) = invocation.parse_body_with(matches_arguments)
    {
        rewrite(&mut test);
        let Expr::Let(syn::ExprLet { pat, expr, .. }) = test else { unreachable!("it stays one") };
        invocation.tokens = quote!(#expr, #pat);
    } else if name != "stringify" {
        invocation.tokens = rewritten(invocation.tokens.clone(), rewrite);
    }
}

/// Of a macro's own syntax nothing is known, so this takes for an expression whatever parses as one up to a separator.
fn rewritten(tokens: TokenStream, rewrite: &mut impl FnMut(&mut Expr)) -> TokenStream {
    let ends_an_argument = |input: ParseStream<'_>| {
        input.is_empty()
            || input.peek(Token![,])
            || input.peek(Token![;])
            || input.peek(Token![=>])
            || input.peek(Token![:])
    };
    let arguments = |input: ParseStream<'_>| {
        let mut tokens = TokenStream::new();
        while !input.is_empty() {
            let ahead = input.fork();
            match grouping::expr(&ahead) {
                Ok(mut expr) if ends_an_argument(&ahead) => {
                    input.advance_to(&ahead);
                    rewrite(&mut expr);
                    expr.to_tokens(&mut tokens);
                }
                _ => tokens.extend([match input.parse()? {
                    TokenTree::Group(group) => rewritten_group(&group, rewrite).into(),
                    other => other,
                }]),
            }
        }
        Ok(tokens)
    };
    arguments.parse2(tokens.clone()).unwrap_or(tokens)
}

fn rewritten_group(group: &Group, rewrite: &mut impl FnMut(&mut Expr)) -> Group {
    // As in `grouping`, invisible brackets would be lost.
    let needs_brackets = group.delimiter() == Delimiter::None
        && matches!(syn::parse2(group.stream()), Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_)));
    let delimiter = if needs_brackets { Delimiter::Parenthesis } else { group.delimiter() };
    let mut new = Group::new(delimiter, rewritten(group.stream(), rewrite));
    new.set_span(group.span());
    new
}

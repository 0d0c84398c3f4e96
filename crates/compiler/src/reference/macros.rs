//! Finds the expressions in a macro's arguments, so that they can be rewritten.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt, quote};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::visit::{self, Visit};
use syn::{Error, Expr, ExprPath, Ident, Result, Token};

use crate::copies::matches_arguments;
use crate::grouping;
use crate::resolve::{OF_HOST, is_known_macro, standard_name, text};
use crate::tokens::{as_written, find_mark, is_math, macros_in, mentions};

const UNPARSED: &str = "parlane cannot give this call its math; compute it outside the macro";

/// Rust's macros that declare nothing, beside those that the compiler knows. The runtime's `in_module` holds
/// a module to these too.
const PRINTING: [&str; 8] = ["dbg", "eprint", "eprintln", "print", "println", "vec", "write", "writeln"];

/// Whether the macro may write items, beside its call or around its arguments.
pub fn may_declare(invocation: &syn::Macro) -> bool {
    let path: Vec<_> = invocation.path.segments.iter().map(|segment| segment.ident.clone()).collect();
    !is_known_macro(&path)
        && standard_name(invocation).is_none_or(|name| !PRINTING.iter().any(|known| name == known))
}

/// Lets `rewrite` change each of them, in the order of the source. A math call that is in none is an error.
pub fn rewrite_arguments(invocation: &mut syn::Macro, rewrite: &mut impl FnMut(&mut Expr)) -> Result<()> {
    if mentions(&*invocation, &|word| word == "macro_rules") {
        return Err(Error::new_spanned(invocation, "parlane cannot give a macro its math; write a function"));
    }
    // An attribute can take an argument away, and an import can give a macro's name another meaning.
    let tokens = &invocation.tokens;
    // An unknown macro can do that too, around its arguments.
    let holds_trusted =
        || macros_in(tokens.clone()).iter().any(|inner| OF_HOST.contains(&text(inner).as_str()));
    let is_obscure = may_declare(invocation) && holds_trusted()
        || find_mark(tokens.clone(), '#').is_some()
        || mentions(tokens, &|word| word == "use");
    if is_obscure && mentions(tokens, &is_math) {
        return Err(Error::new_spanned(invocation, UNPARSED));
    }
    let name = standard_name(invocation).map(text).unwrap_or_default();
    if name == "matches"
        && let Ok(mut test) = invocation.parse_body_with(matches_arguments)
    {
        rewrite(&mut test);
        let Expr::Let(syn::ExprLet { pat, expr, .. }) = test else { unreachable!("it stays one") };
        invocation.tokens = quote!(#expr, #pat);
    } else if name != "stringify" {
        // The first argument there is a kernel's name, or a closure that is compiled in its turn.
        let mut is_kernel = name == "vectorized";
        let mut rewrite = |expr: &mut Expr| {
            if !std::mem::take(&mut is_kernel) {
                rewrite(expr);
            }
        };
        invocation.tokens = rewritten(invocation.tokens.clone(), &mut rewrite)?;
    }
    Ok(())
}

/// What to add to an `assert!` without a message, so that it shows its condition as that was written.
pub fn own_message(invocation: &syn::Macro) -> Option<TokenStream> {
    let name = standard_name(invocation)?;
    let arguments = |input: ParseStream<'_>| input.parse_terminated(grouping::expr, Token![,]);
    let arguments =
        invocation.parse_body_with(arguments).ok().filter(|all| name == "assert" && all.len() == 1)?;
    let comma = (!arguments.trailing_punct()).then(|| quote!(,));
    let message = format!("assertion failed: {}", as_written(arguments[0].to_token_stream()));
    Some(quote!(#comma "{}", #message))
}

/// Of a macro's own syntax nothing is known, so this takes for an expression whatever parses as one.
fn rewritten(tokens: TokenStream, rewrite: &mut impl FnMut(&mut Expr)) -> Result<TokenStream> {
    let arguments = |input: ParseStream<'_>| {
        let mut tokens = TokenStream::new();
        while !input.is_empty() {
            // Its type lies among the tokens before.
            if let ahead = input.fork()
                && ahead.parse::<Token![::]>().is_ok()
                && let Some(name) = ahead.parse().ok().filter(is_math)
            {
                return Err(Error::new(name.span(), UNPARSED));
            }
            let ahead = input.fork();
            if let Ok(mut expr) = grouping::expr(&ahead) {
                input.advance_to(&ahead);
                refuse_other_paths(&expr)?;
                rewrite(&mut expr);
                expr.to_tokens(&mut tokens);
                continue;
            }
            match input.parse()? {
                TokenTree::Group(group) => tokens.append(rewritten_group(&group, rewrite)?),
                // The name after it starts no expression.
                TokenTree::Punct(mark) if "$.".contains(mark.as_char()) && input.peek(Ident) => {
                    let name: Ident = input.parse()?;
                    if is_math(&name) && (input.peek(syn::token::Paren) || input.peek(Token![::])) {
                        return Err(Error::new(name.span(), UNPARSED));
                    }
                    tokens.extend(quote!(#mark #name));
                }
                other => tokens.append(other),
            }
        }
        Ok(tokens)
    };
    arguments.parse2(tokens)
}

/// To the macro, the `f32::exp` in `f32::exp { x }` or in `x as f32::exp` may be a function.
fn refuse_other_paths(expr: &Expr) -> Result<()> {
    struct Paths(Result<()>);
    impl Visit<'_> for Paths {
        fn visit_expr_path(&mut self, function: &ExprPath) {
            // In `Pair<u8, f32>::exp` its type has been taken for the end of a comparison.
            if function.qself.is_none()
                && function.path.leading_colon.is_some()
                && is_math(&function.path.segments[0].ident)
            {
                self.0 = Err(Error::new_spanned(function, UNPARSED));
            }
            function.qself.iter().for_each(|qself| self.visit_qself(qself));
            visit::visit_path(self, &function.path);
        }

        fn visit_path(&mut self, path: &syn::Path) {
            if let Some(last) = path.segments.last().filter(|last| is_math(&last.ident)) {
                self.0 = Err(Error::new_spanned(last, UNPARSED));
            }
            visit::visit_path(self, path);
        }

        fn visit_pat(&mut self, pat: &syn::Pat) {
            match pat {
                syn::Pat::Path(constant) => self.visit_path(&constant.path),
                _ => visit::visit_pat(self, pat),
            }
        }

        /// syn keeps what it has no syntax for as tokens, which no rewriting enters.
        fn visit_token_stream(&mut self, tokens: &TokenStream) {
            if mentions(tokens, &is_math) {
                self.0 = Err(Error::new_spanned(tokens, UNPARSED));
            }
        }

        fn visit_macro(&mut self, invocation: &syn::Macro) {
            if invocation.path.segments.len() > 1 {
                self.visit_path(&invocation.path);
            }
        }
    }
    let mut paths = Paths(Ok(()));
    paths.visit_expr(expr);
    paths.0
}

fn rewritten_group(group: &Group, rewrite: &mut impl FnMut(&mut Expr)) -> Result<Group> {
    let mut new = Group::new(group.delimiter(), rewritten(group.stream(), rewrite)?);
    new.set_span(group.span());
    Ok(new)
}

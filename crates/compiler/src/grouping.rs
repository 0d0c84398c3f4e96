//! Takes away the brackets that mean nothing, which `macro_rules!` leaves behind.
//!
//! A fragment, as in `x * $e`, arrives in invisible brackets, which rustc ignores when a macro gives them
//! back. Without them, syn prints parentheses wherever they are needed. And `f::<$($t),*>` can give `f::<>`,
//! which to rustc is the plain name `f`, even that of a variable.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Pat, PathArguments};

use crate::resolve::is_known_macro;

/// Takes away the invisible brackets around expressions, and empty lists of arguments in paths.
pub struct Ungroup;

impl VisitMut for Ungroup {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(group) = expr
            && group.attrs.is_empty()
        {
            *expr = std::mem::replace(&mut *group.expr, Expr::PLACEHOLDER);
        }
    }

    fn visit_path_arguments_mut(&mut self, arguments: &mut PathArguments) {
        visit_mut::visit_path_arguments_mut(self, arguments);
        if arguments.is_empty() {
            *arguments = PathArguments::None;
        }
    }
}

/// Whether the tokens are a macro in braces and more, which syn would take for two statements.
fn goes_on_after_macro(tokens: TokenStream) -> bool {
    let starts_with_one = |input: ParseStream<'_>| {
        let first: syn::Macro = input.parse()?;
        let is_followed = !input.parse::<TokenStream>()?.is_empty();
        Ok(is_followed && matches!(first.delimiter, syn::MacroDelimiter::Brace(_)))
    };
    starts_with_one.parse2(tokens.clone()).unwrap_or(false) && syn::parse2::<Expr>(tokens).is_ok()
}

/// Makes the invisible brackets real that syn would look through: those around `a | b` in a pattern, where it
/// would end a closure's parameters at the bar, and those of `goes_on_after_macro`. In a macro's arguments, which
/// syn does not parse, it does so wherever an operator could take the fragment apart.
pub fn enclose_fragments(tokens: TokenStream) -> TokenStream {
    enclosed(tokens, None)
}

/// `inside` is the name of the innermost macro that has the tokens among its arguments.
fn enclosed(tokens: TokenStream, inside: Option<&Ident>) -> TokenStream {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let enclose = |(i, token): (usize, &TokenTree)| {
        let TokenTree::Group(group) = token else { return token.clone() };
        let called = match &tokens[..i] {
            [.., TokenTree::Ident(name), bang] if is_mark(bang, '!') => Some(name),
            _ => None,
        };
        let has_alternatives =
            || matches!(Pat::parse_multi_with_leading_vert.parse2(group.stream()), Ok(Pat::Or(_)));
        let may_split = |name: &Ident| may_come_apart(group, [tokens[..i].last(), tokens.get(i + 1)], name);
        let is_needed = group.delimiter() == Delimiter::None
            && (has_alternatives() || goes_on_after_macro(group.stream()) || inside.is_some_and(may_split));
        let delimiter = if is_needed { Delimiter::Parenthesis } else { group.delimiter() };
        let mut new = Group::new(delimiter, enclosed(group.stream(), called.or(inside)));
        new.set_span(group.span());
        new.into()
    };
    tokens.iter().enumerate().map(enclose).collect()
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

/// Whether a fragment between those tokens, in the arguments of that macro, needs its brackets.
fn may_come_apart(fragment: &Group, [before, after]: [Option<&TokenTree>; 2], inside: &Ident) -> bool {
    let is_alone = [before, after].into_iter().flatten().all(|token| is_mark(token, ','));
    if inside == "stringify" || is_alone && is_known_macro(std::slice::from_ref(inside)) {
        return false;
    }
    // The macro may ask for a literal, which has no brackets.
    if syn::parse2::<syn::Lit>(fragment.stream()).is_ok() {
        return fragment.stream().to_string().starts_with('-')
            && after.is_some_and(|token| is_mark(token, '.'));
    }
    use Expr::{Assign, Binary, Cast, Closure, Range, Reference, Unary};
    matches!(
        expr.parse2(fragment.stream()),
        Ok(Assign(_) | Binary(_) | Cast(_) | Closure(_) | Range(_) | Reference(_) | Unary(_))
    )
}

/// Parses an expression that will be printed again.
///
/// # Errors
///
/// If there is none.
pub fn expr(input: ParseStream<'_>) -> syn::Result<Expr> {
    let mut expr = input.parse()?;
    Ungroup.visit_expr_mut(&mut expr);
    Ok(expr)
}

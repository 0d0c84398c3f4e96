//! Takes away the brackets that mean nothing, which `macro_rules!` leaves behind.
//!
//! A fragment, as in `x * $e`, arrives in invisible brackets, which rustc ignores when a macro gives them
//! back. Without them, syn prints parentheses wherever they are needed. And `f::<$($t),*>` can give `f::<>`,
//! which to rustc is the plain name `f`, even that of a variable.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, PathArguments};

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
/// would end a closure's parameters at the bar, and those of `goes_on_after_macro`.
pub fn enclose_fragments(tokens: TokenStream) -> TokenStream {
    let enclose = |token| {
        let TokenTree::Group(group) = token else { return token };
        let has_alternatives =
            || matches!(Pat::parse_multi_with_leading_vert.parse2(group.stream()), Ok(Pat::Or(_)));
        let is_needed = group.delimiter() == Delimiter::None
            && (has_alternatives() || goes_on_after_macro(group.stream()));
        let delimiter = if is_needed { Delimiter::Parenthesis } else { group.delimiter() };
        let mut enclosed = Group::new(delimiter, enclose_fragments(group.stream()));
        enclosed.set_span(group.span());
        enclosed.into()
    };
    tokens.into_iter().map(enclose).collect()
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

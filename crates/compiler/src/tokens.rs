//! Searches and changes syntax that is taken as plain tokens.

use std::cell::RefCell;
use std::collections::BTreeSet;

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;

/// Whether any name in it passes the test.
pub fn mentions(syntax: impl ToTokens, test: &impl Fn(&Ident) -> bool) -> bool {
    fn search(tokens: TokenStream, test: &impl Fn(&Ident) -> bool) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => search(group.stream(), test),
            TokenTree::Ident(name) => test(&name),
            _ => false,
        })
    }
    search(syntax.into_token_stream(), test)
}

/// The first punctuation mark of that kind in them.
pub fn find_mark(tokens: TokenStream, wanted: char) -> Option<TokenTree> {
    tokens.into_iter().find_map(|token| match &token {
        TokenTree::Punct(mark) if mark.as_char() == wanted => Some(token),
        TokenTree::Group(group) => find_mark(group.stream(), wanted),
        _ => None,
    })
}

/// The first place where that word starts a path.
pub fn find_path_from(tokens: TokenStream, word: &str) -> Option<Ident> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    (0..tokens.len()).find_map(|i| match &tokens[i..] {
        [TokenTree::Group(group), ..] => find_path_from(group.stream(), word),
        [TokenTree::Ident(name), TokenTree::Punct(a), TokenTree::Punct(b), ..]
            if name == word && a.as_char() == ':' && b.as_char() == ':' =>
        {
            Some(name.clone())
        }
        _ => None,
    })
}

/// The tokens, with the same meaning, of which errors point at that place.
pub fn located_at(tokens: TokenStream, place: Span) -> TokenStream {
    let one = |mut token: TokenTree| {
        let span = token.span().located_at(place);
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), located_at(group.stream(), place)).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(one).collect()
}

/// The tokens, in which `change` has replaced some names.
pub fn replaced(tokens: TokenStream, change: &impl Fn(&Ident) -> Option<TokenStream>) -> TokenStream {
    let one = |token: TokenTree| match &token {
        TokenTree::Ident(name) => change(name).unwrap_or_else(|| token.into()),
        TokenTree::Group(old) => {
            let mut new = Group::new(old.delimiter(), replaced(old.stream(), change));
            new.set_span(old.span());
            TokenTree::Group(new).into()
        }
        _ => token.into(),
    };
    tokens.into_iter().map(one).collect()
}

/// Every name among the tokens, each with the place where it first stands.
pub fn names(tokens: TokenStream) -> BTreeSet<Ident> {
    let found = RefCell::new(BTreeSet::new());
    mentions(tokens, &|name| {
        found.borrow_mut().insert(name.clone());
        false
    });
    found.into_inner()
}

/// Whether it names one of the math functions.
pub fn is_math(name: &Ident) -> bool {
    parlane_math::NAMES.iter().any(|known| name == known)
}

/// The items of parlane's `Float` that `f32` and `f64` do not have themselves.
pub const NOT_RUSTS: [&str; 2] = ["erf", "PI"];

/// Whether it names a math function that `f32` and `f64` have themselves.
pub fn is_rusts_math(name: &Ident) -> bool {
    is_math(name) && !NOT_RUSTS.iter().any(|ours| name == ours)
}

/// Whether the two names come from different macro expansions, where rustc may keep them apart though they
/// are spelt alike. Spans cannot be compared, but they print their expansion.
pub fn differ_in_hygiene(a: &Ident, b: &Ident) -> bool {
    format!("{:?}", a.span()) != format!("{:?}", a.span().resolved_at(b.span()))
}

/// Tokens as text, spaced about as people write them.
pub fn as_written(tokens: TokenStream) -> String {
    let text = tokens.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    let tight = [(" . ", "."), (" :: ", "::"), (" ,", ","), (" ! (", "!("), ("! (", "!("), (" .. ", "..")];
    let text = tight.into_iter().fold(text, |text, (from, to)| text.replace(from, to));
    let chars: Vec<char> = text.chars().collect();
    let ends_operand = |c: char| c.is_alphanumeric() || "_)]".contains(c);
    let is_loose = |i: usize| {
        let is_prefix = || {
            "*&-!".contains(chars[i - 1])
                && (i == 1
                    || (chars[i - 2] != '&'
                        && chars[..i - 1].iter().rfind(|c| **c != ' ').is_none_or(|&c| !ends_operand(c))))
        };
        chars[i] == ' ' && ((ends_operand(chars[i - 1]) && "([".contains(chars[i + 1])) || is_prefix())
    };
    (0..chars.len()).filter(|&i| !is_loose(i)).map(|i| chars[i]).collect()
}

/// The last name in the path of each macro that the tokens call.
pub fn macros_in(tokens: TokenStream) -> Vec<Ident> {
    macro_paths(tokens).into_iter().filter_map(|mut path| path.pop()).collect()
}

/// The names in the path of each macro that the tokens call.
pub fn macro_paths(tokens: TokenStream) -> Vec<Vec<Ident>> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let own = (0..tokens.len()).filter_map(|end| match &tokens[end..] {
        [TokenTree::Punct(mark), TokenTree::Group(_), ..] if mark.as_char() == '!' => {
            Some(path_at_end(&tokens[..end])).filter(|path| !path.is_empty())
        }
        _ => None,
    });
    let inner = tokens.iter().flat_map(|token| match token {
        TokenTree::Group(group) => macro_paths(group.stream()),
        _ => Vec::new(),
    });
    own.chain(inner).collect()
}

/// The names of the path with which the tokens end.
fn path_at_end(tokens: &[TokenTree]) -> Vec<Ident> {
    let is_keyword =
        |word: &Ident| ["if", "while", "match", "return", "break", "in"].iter().any(|known| word == known);
    let last = match tokens.last() {
        Some(TokenTree::Ident(name)) if !is_keyword(name) => name.clone(),
        // A fragment of a `macro_rules!` can hold a path.
        Some(TokenTree::Group(path)) if path.delimiter() == proc_macro2::Delimiter::None => {
            Ident::new("_", path.span())
        }
        _ => return Vec::new(),
    };
    let mut path = match tokens {
        [before @ .., TokenTree::Punct(a), TokenTree::Punct(b), _]
            if a.as_char() == ':' && b.as_char() == ':' =>
        {
            path_at_end(before)
        }
        _ => Vec::new(),
    };
    path.push(last);
    path
}

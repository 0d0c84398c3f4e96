//! Gives parlane's math to the code that no kernel reaches.
//!
//! That may be outside the kernel language, so what has the name of a math function is rewritten in a way
//! that leaves the choice to rustc. Unless it was a float's, it then means what it did, or fails to build.
//! The runtime's `expansion::math` has the other half.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{BinOp, Expr, ExprMethodCall, Ident};

use super::Notes;
use super::confirm::fallback_method;
use super::macros::may_declare;
use super::spell::{enclosed, ours};
use crate::closure::peel;
use crate::copies::address;
use crate::program::Program;
use crate::resolve::{Def, Impl, Namespace, Route, text};
use crate::scalar::Scalar;
use crate::tokens::{is_rusts_math, mentions};
use crate::types::claim::{Claim, Fact};
use crate::types::{Head, Ty, params};

/// The math functions that take a second number.
const BINARY: [&str; 5] = ["atan2", "hypot", "log", "powf", "powi"];

/// `&`, `&mut` and `&&`, by whether each reference is mutable.
const REFERENCES: [&[bool]; 3] = [&[false], &[true], &[false, false]];

/// Which receivers are sure to mean a float's method. The runtime has a type for each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// A float.
    Bare,
    /// One behind `REFERENCES` too.
    Referenced,
    /// Any of Rust's pointers to one too.
    Pointed,
}

impl Reach {
    fn name(self) -> &'static str {
        match self {
            Self::Bare => "Bare",
            Self::Referenced => "Referenced",
            Self::Pointed => "Pointed",
        }
    }
}

/// What is known of the names in a module.
#[derive(Clone, Default)]
pub struct Names {
    /// The reach of each math name.
    reaches: HashMap<String, Reach>,
    /// The constants, structs and variants. Unlike a variable's name, theirs makes a temporary.
    values: HashSet<String>,
    /// The address of each impl of a trait from outside the module, and outside Rust's library.
    foreign_impls: HashSet<usize>,
    /// Whether the module has another crate's derive, which may import a trait.
    pub has_foreign_derive: bool,
}

impl Names {
    pub fn of(program: &Program<'_>, notes: &mut Notes) -> Self {
        let items = &program.items;
        let variants = items.adts.iter().flat_map(|adt| &adt.variants).map(|variant| variant.name);
        let values = items.consts.iter().map(|constant| constant.name).chain(variants).map(text);
        let imports = (0..items.scopes.len()).flat_map(|scope| items.imported_names(scope));
        let is_foreign = |owner: &&Impl<'_>| {
            let mut paths = owner.item.trait_.iter().map(|(path, _)| Route::of(path));
            owner.is_for_host() && paths.any(|route| !route.starts_in_known_crate())
        };
        let foreign_impls = items.impls.iter().filter(is_foreign).map(|owner| address(owner.item)).collect();
        Self {
            reaches: reaches(program, notes),
            values: values.chain(imports).collect(),
            foreign_impls,
            has_foreign_derive: items.has_foreign_derive,
        }
    }

    pub fn has_foreign_trait(&self, item: &syn::ItemImpl) -> bool {
        self.foreign_impls.contains(&address(item))
    }
}

/// Whether a macro among the block's statements may import a trait.
pub fn may_import(block: &syn::Block) -> bool {
    block.stmts.iter().any(|stmt| match stmt {
        syn::Stmt::Macro(syn::StmtMacro { mac, .. })
        | syn::Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _) => may_declare(mac),
        _ => false,
    })
}

/// Each float behind each of `REFERENCES`.
fn referenced_floats() -> impl Iterator<Item = Ty> {
    [Scalar::F32, Scalar::F64].into_iter().flat_map(|float| {
        REFERENCES.map(|layers| layers.iter().copied().fold(Ty::Scalar(float), Ty::reference))
    })
}

/// The receivers that rustc tries before it comes to one of those floats.
fn before_floats() -> impl Iterator<Item = Ty> {
    referenced_floats().flat_map(|reference| reference.receivers())
}

/// A statement that compiles only if no trait in scope has that method for any of `before_floats`, and no
/// bound hides what the references lead to.
fn references_lack(name: &Ident) -> TokenStream {
    fn written(ty: &Ty) -> TokenStream {
        match (ty.pointee().map(written), ty.scalar()) {
            (Some(target), _) if ty.head() == Some(Head::RefMut) => quote!(&mut #target),
            (Some(target), _) => quote!(&#target),
            (None, float) => {
                let float = float.map(|float| format_ident!("{}", float.name()));
                quote!(::core::primitive::#float)
            }
        }
    }
    let (span, confirm) = (ours(name), quote!(::parlane::__private::confirm));
    let probes = before_floats()
        .map(|ty| written(&ty))
        .map(|ty| quote_spanned!(span=> #confirm::unclaimed(#confirm::any::<#ty>().#name());));
    let fallback = fallback_method(span, name);
    let references = referenced_floats().map(|ty| written(&ty));
    let leads = quote_spanned!(span=> #(::parlane::__private::math::leads_to_float::<#references, _>();)*);
    quote_spanned!(span=> let _ = || { #fallback #(#probes)* #leads };)
}

/// The reach of each math name. It is less where a trait in scope may have that method too: one of the
/// module, or inside its impl one from outside.
fn reaches(program: &Program<'_>, notes: &mut Notes) -> HashMap<String, Reach> {
    let items = &program.items;
    let may_supply = |item: &syn::ItemImpl, name: &Ident| {
        mentions(&item.self_ty, &|ty| ty == "f32" || ty == "f64")
            || item
                .items
                .iter()
                .any(|member| matches!(member, syn::ImplItem::Fn(method) if method.sig.ident == *name))
    };
    let mut reach = |name: &Ident| {
        if items.impls.iter().any(|owner| owner.is_for_host() && may_supply(owner.item, name)) {
            return Reach::Bare;
        }
        let traits = (0..items.traits.len()).filter(|&id| items.is_users_trait(id));
        traits.map(|id| reach_beside(program, id, name, notes)).min().unwrap_or(Reach::Pointed)
    };
    parlane_math::NAMES.iter().map(|&name| (name.to_owned(), reach(&format_ident!("{name}")))).collect()
}

/// The reach of a math name where that trait of the module's is in scope.
fn reach_beside(program: &Program<'_>, id: usize, name: &Ident, notes: &mut Notes) -> Reach {
    let (items, declared) = (&program.items, &program.items.traits[id]);
    let method = declared.item.items.iter().find_map(|item| match item {
        syn::TraitItem::Fn(method) if method.sig.ident == *name => {
            Some((&method.sig.ident, method.sig.receiver()?))
        }
        _ => None,
    });
    let Some((name, receiver)) = method else { return Reach::Pointed };
    let misses_references = |owner: &Impl<'_>| {
        let syn::Type::Path(this) = &*owner.item.self_ty else { return false };
        let is_parameter = params(&owner.item.generics).any(|(param, _)| this.path.is_ident(param));
        match items.path(owner.scope, &Route::of(&this.path), Namespace::Type) {
            Ok((Def::Adt(_), _)) => !is_parameter,
            Ok((Def::Primitive(_), _)) => matches!(receiver.kind, syn::ReceiverKind::Value),
            _ => false,
        }
    };
    if !items.impls.iter().filter(|owner| owner.implements == Some(id)).all(misses_references) {
        return Reach::Bare;
    }
    // Nor may an impl outside the module reach them.
    for receiver in before_floats() {
        let fact = Fact::NoMethod { receiver, name: name.clone(), contested: true };
        notes.claim(Claim::new(fact, name.span(), declared.scope));
    }
    Reach::Referenced
}

/// The last name of the path, if that may be the math function of a float.
fn math_name(function: &syn::ExprPath) -> Option<&Ident> {
    let is_associated = function.qself.is_some() || function.path.segments.len() > 1;
    Some(&function.path.segments.last()?.ident).filter(|name| is_associated && is_rusts_math(name))
}

/// Whether `path` would rewrite it.
pub fn is_math_path(expr: &Expr) -> bool {
    matches!(peel(expr), Expr::Path(function) if math_name(function).is_some())
}

/// In code that runs while compiling no choice can be made, so there a float's function is refused. Both
/// forms go through a reference, so that a static stays the place that it is.
pub fn path(function: &syn::ExprPath, is_const: bool) -> Option<Expr> {
    let name = math_name(function)?;
    let (span, floats) = (ours(name), [quote!(::core::primitive::f32), quote!(::core::primitive::f64)]);
    let pair = quote_spanned!(span=> ::parlane::__private::math::Functions);
    let lent = quote_spanned!(span=> &#function);
    let chosen = match is_const {
        true => quote_spanned! {span=> {
            let __function = #lent;
            let _ = || { #(#pair(__function, &#floats::#name).refuse_if_same();)* };
            __function
        }},
        false => floats.iter().fold(lent, |lent, ty| {
            quote_spanned!(span=> #pair(#lent, &#ty::#name).or_if_same(&<#ty as ::parlane::Float>::#name))
        }),
    };
    let (op, expr) = (syn::UnOp::Deref(syn::Token![*](span)), Box::new(Expr::Verbatim(chosen)));
    let expr = Box::new(Expr::Unary(syn::ExprUnary { attrs: Vec::new(), op, expr }));
    Some(Expr::Paren(syn::ExprParen { attrs: Vec::new(), paren_token: syn::token::Paren(span), expr }))
}

/// `is_exposed` is as in the `Rewriter`.
pub fn method(call: &ExprMethodCall, names: &Names, is_exposed: bool) -> Option<TokenStream> {
    let ExprMethodCall { attrs, receiver, method, turbofish, args, .. } = call;
    let fits = is_rusts_math(method)
        && turbofish.as_ref().is_none_or(|list| list.args.is_empty())
        && args.len() == usize::from(BINARY.iter().any(|name| method == name))
        && args.iter().all(may_be_number);
    if !fits {
        return None;
    }
    let (span, whole) = (ours(method), enclosed(receiver));
    let math = quote_spanned!(span=> ::parlane::__private::math);
    let reach =
        names.reaches[&method.to_string()].min(if is_exposed { Reach::Referenced } else { Reach::Pointed });
    let known = (reach != Reach::Pointed).then(|| quote_spanned!(span=> .float_needs_a_suffix()));
    let reach = format_ident!("{}", reach.name(), span = span);
    let check = is_exposed.then(|| references_lack(method));
    let reach = quote_spanned!(span=> { #check #math::#reach });
    let wrapped = |inner| quote_spanned!(span=> #math::Receiver(#inner, ::core::marker::PhantomData) #known);
    let call = if !may_be_place(receiver) {
        let given = wrapped(whole);
        called_on(quote_spanned!(span=> #given.given_math(#reach).0), call, args)
    } else if let Some(variables) = Plain::variables(call, names) {
        let probed = wrapped(quote_spanned!(span=> __receiver));
        either_call(call, &variables, quote_spanned!(span=> #probed.math_reader(#reach)))
    } else {
        // This fails to build if the method needs more than a `&` of the place.
        let lent = wrapped(quote_spanned!(span=> &#whole));
        called_on(quote_spanned!(span=> (*#lent.lent_math(#reach))), call, args)
    };
    Some(quote!(#(#attrs)* #call))
}

/// The call with another receiver and arguments. The user's own tokens give `#[track_caller]` its place.
fn called_on(receiver: TokenStream, call: &ExprMethodCall, args: impl ToTokens) -> TokenStream {
    let (dot, method) = (&call.dot_token, &call.method);
    quote_spanned!(call.paren_token.span.join()=> #receiver #dot #method(#args))
}

/// Keeps the call as it is, for whatever is no float. Temporaries would end early in its branch, so it must
/// have none.
fn either_call(call: &ExprMethodCall, variables: &[&Expr], reader: TokenStream) -> TokenStream {
    let (span, receiver, args) = (ours(&call.method), enclosed(&call.receiver), &call.args);
    let probe = quote_spanned!(span=> ::parlane::__private::math::Probe(::core::marker::PhantomData));
    let declared = args.first().map(|_| quote_spanned!(span=> let __argument = #probe;));
    let passed = args.first().map(|arg| quote_spanned!(span=> __argument.pass(#arg)));
    let as_written = called_on(receiver.clone(), call, &passed);
    let of_float = called_on(quote_spanned!(span=> __read(&#receiver)), call, &passed);
    // Nothing is moved or borrowed by code that ends in an endless loop. `&raw` refuses a constant, which a
    // macro may have declared. The tuple keeps the expected type from coercing each arm.
    quote_spanned! {span=>
        ({
            let __receiver = #probe;
            #declared
            if false {
                __receiver.learn(&#receiver);
                #(let _ = &raw const #variables;)*
                loop {}
            }
            match #reader {
                ::core::option::Option::None => #as_written,
                ::core::option::Option::Some(__read) => #of_float,
            }
        },).0
    }
}

pub fn may_be_number(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Lit(literal) => matches!(literal.lit, syn::Lit::Int(_) | syn::Lit::Float(_)),
        Expr::Macro(invocation) => {
            !["format", "format_args"].iter().any(|name| invocation.mac.path.is_ident(name))
        }
        other => !matches!(
            other,
            Expr::Array(_)
                | Expr::Closure(_)
                | Expr::Range(_)
                | Expr::Reference(_)
                | Expr::Struct(_)
                | Expr::Tuple(_)
        ),
    }
}

fn may_be_place(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Unary(unary) => matches!(unary.op, syn::UnOp::Deref(_)),
        other => matches!(other, Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Macro(_)),
    }
}

/// Finds out whether expressions make no temporary, but for the operands that an operator consumes.
struct Plain<'e, 'n> {
    names: &'n Names,
    /// What it has taken for variables, or for fields of those.
    variables: Vec<&'e Expr>,
}

impl<'e, 'n> Plain<'e, 'n> {
    /// The `variables` of a call, if it is plain.
    fn variables(call: &'e ExprMethodCall, names: &'n Names) -> Option<Vec<&'e Expr>> {
        let mut plain = Self { names, variables: Vec::new() };
        let is_plain = plain.is_plain(&call.receiver) && call.args.iter().all(|arg| plain.is_consumed(arg));
        is_plain.then_some(plain.variables)
    }

    fn is_variable(&self, expr: &Expr) -> bool {
        let is_unknown = |name: &Ident| {
            !self.names.values.contains(&text(name)) && !text(name).starts_with(char::is_uppercase)
        };
        match peel(expr) {
            Expr::Path(path) => path.qself.is_none() && path.path.get_ident().is_some_and(is_unknown),
            Expr::Field(field) => self.is_variable(&field.base),
            _ => false,
        }
    }

    fn is_plain(&mut self, expr: &'e Expr) -> bool {
        match peel(expr) {
            variable if self.is_variable(variable) => {
                self.variables.push(variable);
                true
            }
            Expr::Lit(_) => true,
            Expr::Field(syn::ExprField { base, .. })
            | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr: base, .. }) => {
                may_be_place(base) && self.is_plain(base)
            }
            Expr::Index(indexed) => {
                may_be_place(&indexed.expr)
                    && self.is_plain(&indexed.expr)
                    && self.is_consumed(&indexed.index)
            }
            Expr::Unary(syn::ExprUnary { expr, .. }) | Expr::Cast(syn::ExprCast { expr, .. }) => {
                self.is_consumed(expr)
            }
            Expr::Binary(binary) => {
                consumes(binary.op) && self.is_consumed(&binary.left) && self.is_consumed(&binary.right)
            }
            _ => false,
        }
    }

    /// As `is_plain`, for a value that is moved into what uses it, as a constant can be too.
    fn is_consumed(&mut self, expr: &'e Expr) -> bool {
        matches!(peel(expr), Expr::Path(_)) || self.is_plain(expr)
    }
}

/// Whether the operator takes both operands by value. A comparison and an assignment borrow.
fn consumes(op: BinOp) -> bool {
    use BinOp::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};
    matches!(
        op,
        Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitAnd(_) | BitOr(_) | BitXor(_) | Shl(_) | Shr(_)
    )
}

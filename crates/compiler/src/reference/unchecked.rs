//! Gives parlane's math to the code that no kernel reaches.
//!
//! That may be outside the kernel language, so what has the name of a math function is rewritten in a way
//! that leaves the choice to rustc. Unless it was a float's, it then means what it did, or fails to build.
//! The runtime's `expansion::math` has the other half.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Ident};

use super::Notes;
use super::confirm::fallback_method;
use super::spell::{enclosed, ours};
use crate::closure::peel;
use crate::copies::address;
use crate::program::Program;
use crate::resolve::{Def, Impl, Namespace, Route, is_known_macro, standard_name, text};
use crate::scalar::Scalar;
use crate::tokens::{is_rusts_math, mentions};
use crate::types::claim::{Claim, Fact};
use crate::types::{Ty, params};

/// The math functions that take a second number.
const BINARY: [&str; 5] = ["atan2", "hypot", "log", "powf", "powi"];

/// Which receivers are sure to mean a float's method. The runtime has a type for each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// A float.
    Bare,
    /// A `&` or a `&mut` to one too.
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

/// Rust's macros that declare nothing, beside those that the compiler knows. The runtime's `in_module` holds
/// a module to these too.
const PRINTING: [&str; 8] = ["dbg", "eprint", "eprintln", "print", "println", "vec", "write", "writeln"];

/// What is known of the names in a module.
#[derive(Clone, Default)]
pub struct Names {
    /// The reach of each math name.
    reaches: HashMap<String, Reach>,
    /// The constants, structs and variants. Unlike a variable's name, theirs makes a temporary.
    values: HashSet<String>,
    /// The address of each impl of a trait from outside the module, and outside Rust's library.
    foreign_impls: HashSet<usize>,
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
        Self { reaches: reaches(program, notes), values: values.chain(imports).collect(), foreign_impls }
    }

    pub fn has_foreign_trait(&self, item: &syn::ItemImpl) -> bool {
        self.foreign_impls.contains(&address(item))
    }
}

/// Whether a macro among the block's statements may import a trait.
pub fn may_import(block: &syn::Block) -> bool {
    block.stmts.iter().any(|stmt| match stmt {
        syn::Stmt::Macro(syn::StmtMacro { mac, .. })
        | syn::Stmt::Expr(Expr::Macro(syn::ExprMacro { mac, .. }), _) => {
            let path: Vec<_> = mac.path.segments.iter().map(|segment| segment.ident.clone()).collect();
            !is_known_macro(&path)
                && standard_name(mac).is_none_or(|name| !PRINTING.iter().any(|known| name == known))
        }
        _ => false,
    })
}

/// A statement that compiles only if no trait in scope gives a reference to a float that method.
pub fn references_lack(name: &Ident) -> TokenStream {
    let (span, confirm) = (ours(name), quote!(::parlane::__private::confirm));
    let floats = [quote!(::core::primitive::f32), quote!(::core::primitive::f64)];
    let references = floats.iter().flat_map(|float| [quote!(&#float), quote!(&mut #float)]);
    let receivers = references.flat_map(|ty| [quote!(&#ty), quote!(&mut #ty), ty]);
    let probes =
        receivers.map(|ty| quote_spanned!(span=> #confirm::unclaimed(#confirm::any::<#ty>().#name());));
    let fallback = fallback_method(span, name);
    quote_spanned!(span=> let _ = || { #fallback #(#probes)* };)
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
    let floats = [Scalar::F32, Scalar::F64].map(Ty::Scalar);
    let references =
        floats.iter().flat_map(|float| [false, true].map(|mutable| float.clone().reference(mutable)));
    for receiver in references.flat_map(|reference| reference.receivers()) {
        let fact = Fact::NoMethod { receiver, name: name.clone(), contested: true };
        notes.claim(Claim::new(fact, name.span(), declared.scope));
    }
    Reach::Referenced
}

/// In code that runs while compiling no choice can be made, so there a float's function is refused.
pub fn path(function: &syn::ExprPath, is_const: bool) -> Option<TokenStream> {
    let is_associated = function.qself.is_some() || function.path.segments.len() > 1;
    let name =
        Some(&function.path.segments.last()?.ident).filter(|name| is_associated && is_rusts_math(name))?;
    let (span, floats) = (ours(name), [quote!(::core::primitive::f32), quote!(::core::primitive::f64)]);
    let pair = quote_spanned!(span=> ::parlane::__private::math::Functions);
    if is_const {
        return Some(quote_spanned! {span=>
            ({
                let __function = #function;
                let _ = || { #(#pair(&__function, &#floats::#name).refuse_if_same();)* };
                __function
            })
        });
    }
    Some(floats.iter().fold(function.to_token_stream(), |function, ty| {
        quote_spanned!(span=> #pair(#function, #ty::#name).or_if_same(<#ty as ::parlane::Float>::#name))
    }))
}

/// `is_exposed` if a trait from outside the module may be in scope. The call then needs `references_lack`.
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
    let reach = quote_spanned!(span=> #math::#reach);
    let wrapped = |inner| quote_spanned!(span=> #math::Receiver(#inner, ::core::marker::PhantomData) #known);
    let call = if !may_be_place(receiver) {
        let given = wrapped(whole);
        quote_spanned!(span=> #given.given_math(#reach).#method(#args))
    } else if is_plain(receiver, names) && args.iter().all(|arg| is_consumed(arg, names)) {
        let probed = wrapped(quote_spanned!(span=> __receiver));
        either_call(call, quote_spanned!(span=> #probed.math_reader(#reach)))
    } else {
        // This fails to build if the method needs more than a `&` of the place.
        let lent = wrapped(quote_spanned!(span=> &#whole));
        quote_spanned!(span=> (*#lent.lent_math(#reach)).#method(#args))
    };
    Some(quote!(#(#attrs)* #call))
}

/// Keeps the call as it is, for whatever is no float. Temporaries would end early in its branch, so it must
/// have none.
fn either_call(
    ExprMethodCall { receiver, method, args, .. }: &ExprMethodCall,
    reader: TokenStream,
) -> TokenStream {
    let (span, receiver) = (ours(method), enclosed(receiver));
    let probe = quote_spanned!(span=> ::parlane::__private::math::Probe(::core::marker::PhantomData));
    let declared = args.first().map(|_| quote_spanned!(span=> let __argument = #probe;));
    let passed = args.first().map(|arg| quote_spanned!(span=> __argument.pass(#arg)));
    // Nothing is moved or borrowed by code that ends in an endless loop.
    quote_spanned! {span=>
        ({
            let __receiver = #probe;
            #declared
            if false {
                __receiver.learn(&#receiver);
                loop {}
            }
            match #reader {
                ::core::option::Option::None => #receiver.#method(#passed),
                ::core::option::Option::Some(__read) => __read(&#receiver).#method(#passed),
            }
        })
    }
}

fn may_be_number(expr: &Expr) -> bool {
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

/// Whether it makes no temporary, but for the operands that an operator consumes.
fn is_plain(expr: &Expr, names: &Names) -> bool {
    let is_plain = |inner: &Expr| is_plain(inner, names);
    let is_variable = |name: &Ident| !names.values.contains(&text(name));
    match peel(expr) {
        Expr::Lit(_) => true,
        Expr::Path(path) => path.qself.is_none() && path.path.get_ident().is_some_and(is_variable),
        Expr::Field(syn::ExprField { base, .. })
        | Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr: base, .. }) => {
            may_be_place(base) && is_plain(base)
        }
        Expr::Index(indexed) => {
            may_be_place(&indexed.expr) && is_plain(&indexed.expr) && is_consumed(&indexed.index, names)
        }
        Expr::Unary(syn::ExprUnary { expr, .. }) | Expr::Cast(syn::ExprCast { expr, .. }) => {
            is_consumed(expr, names)
        }
        Expr::Binary(binary) => is_consumed(&binary.left, names) && is_consumed(&binary.right, names),
        _ => false,
    }
}

/// As `is_plain`, for a value that is moved into what uses it, as a constant can be too.
fn is_consumed(expr: &Expr, names: &Names) -> bool {
    matches!(peel(expr), Expr::Path(_)) || is_plain(expr, names)
}

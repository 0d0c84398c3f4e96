//! The checks that go into the user's expression itself, since they need types that only rustc has there.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Ident, Result};

use super::confirm::fallback_method;
use super::spell::{Speller, enclosed, ours};
use crate::closure::peel;
use crate::program::Program;
use crate::scalar::Scalar;
use crate::tokens::located_at;
use crate::types::confirmation::{Confirmation, Form};

/// The receiver of a method that borrows an iterator, with a check that no method of that name takes it in an
/// earlier way.
pub fn borrowed_iterator(receiver: &syn::Expr, name: &Ident) -> TokenStream {
    let (span, confirm) = (ours(name), quote!(::parlane::__private::confirm));
    let receiver = enclosed(receiver);
    let by_value = quote_spanned!(span=> #confirm::unclaimed(#confirm::like(__iterator).#name()););
    // `len` takes `&self` and leaves its receiver usable, and the others take `&mut self`.
    let (function, argument, by_reference) = match name == "len" {
        true => (quote!(lent), quote_spanned!(span=> &#receiver), quote!()),
        false => (quote!(given), receiver, quote_spanned!(span=> #confirm::unclaimed(__iterator.#name());)),
    };
    let fallback = fallback_method(span, name);
    quote_spanned!(span=> #confirm::#function(#argument, |__iterator| { #fallback #by_value #by_reference }))
}

/// A call of `clone` that leaves rustc no choice of receiver, and so compiles only if that type is known to
/// be `Clone`. Where it `is_contested`, it also checks that no `clone` takes the value itself. An iterator
/// has no name for such a claim.
pub fn clone_in_full(
    call: &syn::ExprMethodCall,
    derefs: usize,
    is_borrowed: bool,
    is_contested: bool,
) -> TokenStream {
    let (span, attrs) = (ours(&call.method), &call.attrs);
    let place = (0..derefs).fold(enclosed(&call.receiver), |inner, _| quote_spanned!(span=> *#inner));
    let borrow = is_borrowed.then(|| quote_spanned!(span=> &));
    let mut argument = quote_spanned!(span=> #borrow #place);
    if is_contested {
        let (confirm, fallback) =
            (quote!(::parlane::__private::confirm), fallback_method(span, &call.method));
        let by_value = quote_spanned!(span=> #confirm::unclaimed(#confirm::like(*__iterator).clone()););
        argument = quote_spanned!(span=> #confirm::given(#argument, |__iterator| { #fallback #by_value }));
    }
    quote_spanned!(span=> #(#attrs)* ::core::clone::Clone::clone(#argument))
}

/// A receiver, with a check that rustc knows by now which number it leads to. Until then it has only the
/// methods of traits.
pub fn known_number(receiver: &syn::Expr, derefs: usize) -> TokenStream {
    let (span, confirm) = (ours(receiver), quote!(::parlane::__private::confirm));
    let own = Ident::new("to_ne_bytes", span);
    let (fallback, receiver) = (fallback_method(span, &own), enclosed(receiver));
    let number =
        (0..derefs).fold(quote_spanned!(span=> **__number), |inner, _| quote_spanned!(span=> *#inner));
    let check =
        quote_spanned!(span=> #[allow(dead_code)] #fallback #confirm::of_a_known_number((#number).#own()););
    quote_spanned!(span=> (*#confirm::given(&#receiver, |__number| { #check })))
}

/// The number, with a check of its type that gives inference no hint. Unlike a call, a field keeps `&0` a
/// constant.
pub fn number(number: &syn::Expr, ty: Scalar) -> TokenStream {
    let (span, ty) = (ours(number), Ident::new(ty.name(), Span::call_site()));
    let checked = quote_spanned!(span=> ::parlane::__private::confirm::Literal::<::core::primitive::#ty, _>);
    quote_spanned!(span=> #checked(#number, ::core::marker::PhantomData).0)
}

/// A length, a const argument or a discriminant, with a check of its value. It has no statement, which a
/// derive on the type around it might not parse.
pub fn integer(expr: &syn::Expr, ty: Scalar, value: i128) -> TokenStream {
    let (span, ty, mut expr) = (ours(expr), Ident::new(ty.name(), Span::call_site()), peel(expr).clone());
    // A const argument needs its braces, which a lint would find needless here.
    if let syn::Expr::Block(braced) = &mut expr {
        braced.block.brace_token = syn::token::Brace(span);
    }
    let checked = quote_spanned!(span=> ::parlane::__private::confirm::Integer::<::core::primitive::#ty>);
    quote_spanned!(span=> { #checked::confirmed(#expr, #value) })
}

/// A `Confirmation`, with its type written.
#[derive(Clone)]
pub struct Typed {
    form: Form,
    ty: TokenStream,
    /// For a signature, a tuple with a `_` for each of its types.
    shape: TokenStream,
}

impl Typed {
    /// The checks of one expression, innermost first.
    pub fn all(program: &Program<'_>, checks: &[Confirmation], span: Span) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = Vec::new();
        for Confirmation { form, ty, scope } in checks {
            let speller = Speller::new(program, *scope).exactly();
            let (ty, count) = match form {
                Form::Signature => (speller.tuple(ty.args()), ty.args().len()),
                _ => (speller.ty(ty), 0),
            };
            let (ty, blanks) = (ty.ok_or_else(|| super::confirm::unnamed(span))?, vec![quote!(_); count]);
            // Instances can differ in what stands for a closure or an iterator.
            if !all.iter().any(|other| other.form == *form && other.ty.to_string() == ty.to_string()) {
                all.push(Self { form: form.clone(), ty, shape: quote!((#(#blanks,)*)) });
            }
        }
        all.sort_by_key(|check| match check.form {
            Form::Signature | Form::Own => 0,
            Form::Coerced => 1,
            Form::Local(_) => 2,
        });
        Ok(all)
    }

    /// The expression with the check. That waits for the type of its `0`, which rustc settles last of all.
    pub fn around(&self, value: &syn::Expr) -> TokenStream {
        let (span, value, Self { ty, shape, .. }) = (ours(value), peel(value), self);
        let (confirm, ty) =
            (quote_spanned!(span=> ::parlane::__private::confirm), located_at(ty.clone(), span));
        match &self.form {
            Form::Signature => quote_spanned!(span=> #confirm::called::<#ty, #shape, _, _>(#value, 0)),
            // Unlike a call, a field passes on no expected type, and keeps `&None` a constant.
            Form::Own => {
                quote_spanned!(span=> #confirm::Own::<#ty, _, _>(#value, 0, ::core::marker::PhantomData).0)
            }
            Form::Coerced => quote_spanned!(span=> #confirm::typed::<#ty, _, _>(#value, 0)),
            // Code after an endless loop can name a variable that has no value yet.
            Form::Local(name) => quote_spanned! {span=>
                ({
                    #[allow(unreachable_code)]
                    if false {
                        loop {}
                        #confirm::lent_as::<#ty, _, _>(&#name, 0);
                    }
                    (#value)
                })
            },
        }
    }
}

//! The checks that go into the user's expression itself, since they need types that only rustc has there.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Ident;

use super::Kept;
use super::confirm::fallback_method;
use super::spell::{enclosed, ours};
use crate::scalar::Scalar;

/// The receiver of a method that borrows an iterator, with a check that no method of that name takes it in an earlier way.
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

/// A call of `clone` that leaves rustc no choice of receiver, and so compiles only if that type is known to be `Clone`.
/// Where it `is_contested`, it also checks that no `clone` takes the value itself. An iterator has no name for such a claim.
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

/// A receiver, with a check that rustc knows by now which float it leads to. Until then it has only the methods of traits.
pub fn known_float(receiver: &syn::Expr, derefs: usize) -> TokenStream {
    let (span, confirm) = (ours(receiver), quote!(::parlane::__private::confirm));
    let own = Ident::new("classify", span);
    let (fallback, receiver) = (fallback_method(span, &own), enclosed(receiver));
    let number =
        (0..derefs).fold(quote_spanned!(span=> **__number), |inner, _| quote_spanned!(span=> *#inner));
    let check =
        quote_spanned!(span=> #[allow(dead_code)] #fallback #confirm::of_a_known_float((#number).#own()););
    quote_spanned!(span=> (*#confirm::given(&#receiver, |__number| { #check })))
}

/// The number, with a check of its type that gives inference no hint. Unlike a call, a field keeps `&0` a constant.
pub fn number(number: &syn::Expr, ty: Scalar) -> TokenStream {
    let (span, ty) = (ours(number), Ident::new(ty.name(), Span::call_site()));
    let checked = quote_spanned!(span=> ::parlane::__private::confirm::Literal::<::core::primitive::#ty, _>);
    quote_spanned!(span=> #checked(#number, ::core::marker::PhantomData).0)
}

/// The value, with a check that rustc wants no other type of it. The arm that is never taken learns which
/// type that is.
pub fn kept(value: &syn::Expr, kept: Kept) -> TokenStream {
    let (span, value) = (ours(value), crate::closure::peel(value));
    let confirm = quote_spanned!(span=> ::parlane::__private::confirm);
    let check = match kept {
        Kept::Unknown => return quote_spanned!(span=> #confirm::unknown(#value)),
        Kept::Shared => quote_spanned!(span=> kept_shared),
        Kept::Mutable => quote_spanned!(span=> kept_mutable),
        Kept::Value => quote_spanned!(span=> kept),
    };
    quote_spanned! {span=>
        (match #confirm::#check(#value) {
            #confirm::Kept::Given(__given) => __given,
            #confirm::Kept::Wanted(__wanted) => __wanted,
        })
    }
}

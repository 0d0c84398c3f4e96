//! Makes the structs of a module elements.

use parlane_compiler::{derives, drop_raw_marks, is_for_tests, is_impl_of, macros_in};
use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Ident, Item, ItemImpl, ItemStruct, Result, parse_quote};

use crate::companion::local;

/// Makes each struct `repr(C)`, those inside functions too, since `size_of` shows their layout. It comes
/// before the compiler's notes are applied, which leave some expressions as mere tokens.
pub fn lay_out(items: &mut [Item]) -> Result<()> {
    struct Structs(Result<()>);
    impl VisitMut for Structs {
        fn visit_item_struct_mut(&mut self, declared: &mut ItemStruct) {
            let mut reprs = declared.attrs.iter().filter(|attr| attr.path().is_ident("repr")).peekable();
            let has_repr = reprs.peek().is_some();
            if let Some(other) = reprs.find(|attr| !attr.parse_args::<Ident>().is_ok_and(|repr| repr == "C"))
            {
                let message =
                    "the structs of a `#[kernels]` module are `repr(C)`; add fields if you need padding";
                self.0 = Err(Error::new_spanned(other, message));
            } else if !has_repr {
                declared.attrs.push(parse_quote!(#[repr(C)]));
            }
            visit_mut::visit_item_struct_mut(self, declared);
        }

        fn visit_item_mod_mut(&mut self, module: &mut syn::ItemMod) {
            if !is_for_tests(&module.attrs) {
                visit_mut::visit_item_mod_mut(self, module);
            }
        }
    }
    drop_raw_marks(items);
    let mut structs = Structs(Ok(()));
    items.iter_mut().for_each(|item| structs.visit_item_mut(item));
    structs.0
}

/// The impls that hold if the struct's fields are elements.
pub fn element(declared: &ItemStruct, impls: &[ItemImpl]) -> TokenStream {
    let name = &declared.ident;
    if declared.generics.lifetimes().next().is_some() {
        return quote!();
    }
    let has =
        |wanted| derives(&declared.attrs, wanted) || impls.iter().any(|item| is_impl_of(item, wanted, name));
    let (generics, arguments, clause) = declared.generics.split_for_impl();
    let predicates = clause.iter().flat_map(|clause| &clause.predicates).collect::<Vec<_>>();
    let fields: Vec<_> = declared.fields.iter().map(|field| &field.ty).collect();
    // `for<'__a>` lets a bound be false, in which case the impl does not apply.
    let header = |implements: TokenStream, of_fields: TokenStream, of_self: TokenStream| quote!(impl #generics #implements for #name #arguments where #(#predicates,)* #(for<'__a> #fields: #of_fields,)* for<'__a> Self: #of_self);
    let (copy, clone) = (quote!(::core::marker::Copy), quote!(::core::clone::Clone));
    let quiet = quote!(#[automatically_derived] #[allow(private_bounds, clippy::all, clippy::pedantic)]);
    let mut impls = TokenStream::new();
    if !has("Clone") {
        let (header, members) =
            (header(clone.clone(), copy.clone(), quote!(::core::marker::Sized)), declared.fields.members());
        impls.extend(quote!(#quiet #header { #[inline] fn clone(&self) -> Self { Self { #(#members: self.#members),* } } }));
    }
    if !has("Copy") {
        let header = header(copy.clone(), copy.clone(), clone);
        impls.extend(quote!(#quiet #header {}));
    }
    // The impl repeats the fields' types, and a macro can give another each time.
    if !macros_in(quote!(#generics #clause #(#fields)*)).is_empty() {
        return impls;
    }
    let header = header(
        quote!(::parlane::Element),
        quote!(::parlane::Element),
        quote!(#copy + ::core::marker::Send + ::core::marker::Sync + 'static),
    );
    let members: Vec<_> = declared.fields.members().collect();
    let values: Vec<_> = (0..members.len()).map(|i| local(&format!("__field{i}"))).collect();
    quote! {
        #impls
        // SAFETY: its fields are elements, and `of_struct` holds the description to rustc's own layout. A
        // name may mean something else here than in the struct, so the closure holds the fields to these
        // types. With `@`, no constant can take a variable's place.
        #quiet
        unsafe #header {
            const TYPE: &'static ::parlane::__private::Type = {
                let _: fn(&Self) = |Self { #(#members: #values @ _),* }| {
                    #(let _: *const #fields = &raw const *#values;)*
                };
                &::parlane::__private::Type::of_struct::<Self>(
                    &[#(<#fields as ::parlane::Element>::TYPE),*],
                    &[#(::core::mem::offset_of!(Self, #members)),*],
                )
            };
        }
    }
}

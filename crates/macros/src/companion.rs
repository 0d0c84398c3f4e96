//! The type that stands beside each kernel, under its name, and binds it to arguments.

use parlane_compiler::scalar::Scalar;
use parlane_compiler::signature::{Kind, Param, TypeList, overload_name};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Ident, Type, Visibility};

/// The signature of a kernel, foreign or generated.
pub struct Companion {
    /// The attributes for the type.
    pub attrs: TokenStream,
    pub vis: Visibility,
    pub name: Ident,
    pub lists: Vec<TypeList>,
    /// The bounds that the types of the parameters may need, as `where` predicates.
    pub bounds: TokenStream,
    pub params: Vec<Param>,
    pub output: Type,
}

/// The code of one overload.
pub struct Overload {
    pub types: Vec<Scalar>,
    /// Items that the other fields refer to.
    pub items: TokenStream,
    /// Pairs of a `Backend` and an `Option<Entry>`.
    pub entries: Vec<TokenStream>,
    /// The same for `Def::pairs`, if it has those.
    pub pairs: Vec<TokenStream>,
    pub cuda: TokenStream,
    pub sites: Vec<TokenStream>,
    /// A `Traits`.
    pub traits: TokenStream,
}

/// A local name that the user's names cannot clash with.
pub fn local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}

pub fn primitive(scalar: Scalar) -> TokenStream {
    let name = format_ident!("{scalar}");
    quote!(::core::primitive::#name)
}

pub fn scalar_type(scalar: Scalar) -> TokenStream {
    let variant = format_ident!("{}", format!("{scalar:?}"));
    quote!(::parlane::__private::ScalarType::#variant)
}

pub fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

impl Companion {
    /// The type, with its generic arguments.
    pub fn ty(&self) -> TokenStream {
        let (name, types) = (&self.name, self.lists.iter().map(|list| &list.name));
        quote!(#name<'__a, #(#types),*>)
    }

    /// The header of an `impl` for `target`.
    pub fn header(&self, target: TokenStream) -> TokenStream {
        let (types, bounds) = (self.lists.iter().map(|list| &list.name), &self.bounds);
        quote!(impl<'__a, #(#types: ::parlane::Scalar),*> #target where #bounds)
    }

    fn of_kind(&self, wanted: impl Fn(Kind) -> bool) -> impl Iterator<Item = (Ident, &Param)> {
        // A parameter's own name is hygienic no more than a constant's, so positions stand in.
        let named = self
            .params
            .iter()
            .enumerate()
            .map(|(i, param)| (local(&format!("__{i}_{}", param.name.unraw())), param));
        named.filter(move |(_, param)| wanted(param.kind))
    }

    /// The tuple that holds the value parameters.
    fn values(&self) -> TokenStream {
        let types = self.of_kind(|kind| kind == Kind::Value).map(|(_, param)| &param.element);
        quote!((#(#types,)*))
    }

    /// The type, with only its `DEF`. `dense_grids` says that the code needs its grids contiguous.
    pub fn declare(&self, overloads: &[Overload], dense_grids: bool) -> TokenStream {
        let Self { attrs, vis, name, bounds, output, .. } = self;
        let types: Vec<_> = self.lists.iter().map(|list| &list.name).collect();
        let (header, values, count) =
            (self.header(self.ty()), self.values(), self.of_kind(Kind::is_buffer).count());
        let pick = self
            .pick(overloads.iter().map(|overload| (&overload.types[..], self.def(overload, dense_grids))));
        quote! {
            #attrs
            #[allow(non_camel_case_types, dead_code, private_bounds, clippy::type_complexity)]
            #[must_use = "a kernel does nothing until a consumer launches it"]
            #vis struct #name<'__a, #(#types: ::parlane::Scalar),*> where #bounds {
                bound: ::parlane::__private::Bound<'__a, (#name<'static, #(#types),*>, #(#types),*), #output, #values, #count>,
            }

            #[allow(dead_code, non_snake_case, private_bounds, private_interfaces)]
            #header {
                #[doc(hidden)]
                pub const DEF: &'static ::parlane::__private::Def = #pick;
            }
        }
    }

    /// As `declare`, with what binds and launches it.
    pub fn expand(&self, overloads: &[Overload], dense_grids: bool) -> TokenStream {
        let (declared, ty, output) = (self.declare(overloads, dense_grids), self.ty(), &self.output);
        let buffers: Vec<_> = self.of_kind(Kind::is_buffer).map(|(name, _)| name).collect();
        let value_names = self.of_kind(|kind| kind == Kind::Value).map(|(name, _)| name);
        let inputs = self.of_kind(|kind| !matches!(kind, Kind::Index(_))).map(
            |(name, Param { kind, element, .. })| match kind {
                Kind::Value => quote!(#name: #element),
                _ if kind.writes() => quote!(#name: impl ::parlane::ArgMut<'__a, Element = #element>),
                _ => quote!(#name: impl ::parlane::Arg<'__a, Element = #element>),
            },
        );
        let inherent = self.header(ty.clone());
        let kernels =
            [ty.clone(), quote!(&mut #ty)].map(|target| self.header(quote!(::parlane::Kernel for #target)));
        quote! {
            #declared

            #[allow(dead_code, non_snake_case, private_bounds, private_interfaces, clippy::too_many_arguments)]
            #inherent {
                #[doc(hidden)]
                #[inline(always)]
                pub fn bind(#(#inputs),*) -> Self {
                    // SAFETY: the overload was made from this signature, for these types.
                    Self { bound: unsafe { ::parlane::__private::Bound::new(Self::DEF, [#(::parlane::Arg::into_raw(#buffers)),*], (#(#value_names,)*)) } }
                }

                /// The path that a launch on `device` takes.
                pub fn backend(&self, device: &::parlane::Device) -> ::parlane::Backend {
                    ::parlane::Kernel::backend(self, device)
                }
            }

            #(
                // SAFETY: it stands for the bound kernel that it holds.
                unsafe #kernels {
                    type Output = #output;

                    #[inline(always)]
                    fn as_call(&self) -> ::parlane::__private::Call<'_> {
                        ::parlane::Kernel::as_call(&self.bound)
                    }
                }
            )*
        }
    }

    /// Picks the overload while compiling. A trait bound would do it sooner, but then a caller
    /// that is generic over `T: Float` could not launch the kernel.
    pub fn pick<'t>(&self, choices: impl Iterator<Item = (&'t [Scalar], TokenStream)>) -> TokenStream {
        let (types, defs): (Vec<_>, Vec<_>) = choices.unzip();
        if self.lists.is_empty() {
            return quote!(#(#defs)*);
        }
        let names = self.lists.iter().map(|list| &list.name);
        let keys = types.iter().map(|types| {
            let types = types.iter().map(|&ty| scalar_type(ty));
            quote!((#(#types,)*))
        });
        let lists = self.lists.iter().map(|TypeList { name, types }| {
            format!("{name} = [{}]", types.iter().map(|ty| ty.name()).collect::<Vec<_>>().join(", "))
        });
        let message = format!(
            "kernel `{}` has no overload for these types; it lists {}",
            self.name.unraw(),
            lists.collect::<Vec<_>>().join(", ")
        );
        quote! { match (#(<#names as ::parlane::Scalar>::SCALAR,)*) {
                #(#keys => #defs,)*
                #[allow(unreachable_patterns)]
                _ => ::core::panic!(#message),
            }
        }
    }

    fn def(&self, overload: &Overload, dense_grids: bool) -> TokenStream {
        let Overload { types, items, entries, pairs, cuda, sites, traits } = overload;
        let pairs =
            option((!pairs.is_empty()).then(|| quote!(&::parlane::__private::Def::entries(&[#(#pairs),*]))));
        let aliases = self.lists.iter().zip(types).map(|(list, &ty)| {
            let (name, ty) = (&list.name, primitive(ty));
            quote!(type #name = #ty;)
        });
        let name = overload_name(&parlane_compiler::fold::shown_name(&self.name), types);
        let values = self.values();
        let mut value_fields = (0..).map(syn::Index::from);
        let params = self.params.iter().map(|Param { name, kind, element, .. }| {
            let kind = match kind {
                Kind::Write => quote!(Write),
                Kind::Read => quote!(Read),
                Kind::Slice => quote!(Slice),
                Kind::Atomic => quote!(Atomic),
                Kind::Grid(rank) if dense_grids => quote!(DenseGrid(#rank)),
                Kind::Grid(rank) => quote!(Grid(#rank)),
                Kind::Index(rank) => quote!(Index(#rank)),
                Kind::Value => {
                    let field = value_fields.next();
                    quote!(Value(::core::mem::offset_of!(#values, #field)))
                }
            };
            let name = name.unraw().to_string();
            quote_spanned!(element.span()=> ::parlane::__private::Param::of::<#element>(#name, ::parlane::__private::ParamKind::#kind))
        });
        let def = crate::reserved::def();
        quote! {{
            #(#aliases)*
            #items
            const #def: &::parlane::__private::Def = &::parlane::__private::Def {
                name: #name,
                params: &[#(#params),*],
                cpu: ::parlane::__private::Def::entries(&[#(#entries),*]),
                pairs: #pairs,
                is_optimised: ::parlane::__private::is_optimised,
                cuda: #cuda,
                sites: &[#(#sites),*],
                traits: #traits,
            };
            #def
        }}
    }
}

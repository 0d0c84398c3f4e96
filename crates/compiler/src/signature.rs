//! What a kernel's signature says: how each parameter shares its data, and the typed overloads.

use proc_macro2::Span;
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::{Error, GenericArgument, Ident, PathArguments, Result, Token, Type};

use crate::scalar::Scalar;

/// The most parameters that a kernel can have.
pub const MAX_PARAMS: usize = 32;
/// The most axes of a `Grid` or an `Index`.
pub const MAX_RANK: usize = 8;
/// The most overloads of one kernel: every pair of element types.
pub const MAX_OVERLOADS: usize = 144;
/// The word of the runtime's frame that holds the flat index of the first item.
pub const START_WORD: usize = 0;
/// The word that points to room for the results.
pub const OUT_WORD: usize = 2;
/// The word that points to a flag for each result that is an `Option`.
pub const KEEP_WORD: usize = 3;
/// The word that is 0, or the number of items that planar results have room for.
pub const PLANE_WORD: usize = 4;
/// The word that is 1 if code with 32-bit indices can run the launch.
pub const NARROW_WORD: usize = 5;
/// The words that come before the parameters.
const HEADER_WORDS: usize = 6;

/// How a parameter shares its data between items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `&mut T`
    Write,
    /// `&T`
    Read,
    /// `T`
    Value,
    /// `&[T]`
    Slice,
    /// `&[Atomic<T>]`
    Atomic,
    /// `Grid<T, N>`
    Grid(usize),
    /// `Index<N>`
    Index(usize),
}

impl Kind {
    /// How many words of the runtime's frame it takes.
    pub fn words(self) -> usize {
        match self {
            Self::Write | Self::Read | Self::Value => 1,
            Self::Slice | Self::Atomic => 2,
            Self::Grid(rank) => 1 + 2 * rank,
            Self::Index(rank) => rank,
        }
    }

    /// Whether its argument is a tensor, view or slice.
    pub fn is_buffer(self) -> bool {
        !matches!(self, Self::Value | Self::Index(_))
    }

    /// Whether the kernel can change its argument.
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Atomic)
    }
}

/// One parameter.
#[derive(Clone)]
pub struct Param {
    /// Its name, or one made from its position if it is a pattern.
    pub name: Ident,
    /// How it shares its data.
    pub kind: Kind,
    /// The whole type, as written.
    pub ty: Type,
    /// The element type, as written. It is `usize` for an `Index`.
    pub element: Type,
    /// Its first word in the runtime's frame.
    pub word: usize,
}

/// Classifies the parameters of a kernel.
pub fn params<'a>(typed: impl IntoIterator<Item = &'a syn::PatType>) -> Result<Vec<Param>> {
    let mut params = Vec::new();
    let mut word = HEADER_WORDS;
    for (i, param) in typed.into_iter().enumerate() {
        if i == MAX_PARAMS {
            let message =
                format!("a kernel has at most {MAX_PARAMS} parameters; group values in a struct or an array");
            return Err(Error::new_spanned(param, message));
        }
        let name = match &*param.pat {
            syn::Pat::Ident(binding) => binding.ident.clone(),
            pattern => Ident::new(&format!("arg{i}"), pattern.span()),
        };
        let (kind, element) = classify(&param.ty)?;
        params.push(Param { name, kind, ty: (*param.ty).clone(), element, word });
        word += kind.words();
    }
    Ok(params)
}

fn classify(ty: &Type) -> Result<(Kind, Type)> {
    let ty = peel(ty);
    if let Type::Reference(reference) = ty {
        return match (peel(&reference.elem), reference.mutability) {
            (Type::Slice(_), Some(_)) => Err(Error::new_spanned(
                ty,
                "items would race on a `&mut [T]`; take `&mut T` for the item's own element, or `&[Atomic<T>]`",
            )),
            (Type::Slice(slice), None) => Ok(match generic(&slice.elem, "Atomic").as_deref() {
                Some([GenericArgument::Type(number)]) => (Kind::Atomic, number.clone()),
                _ => (Kind::Slice, (*slice.elem).clone()),
            }),
            (element, _) if generic(element, "Grid").is_some() => {
                Err(Error::new_spanned(ty, "take the `Grid` by value: it is a reference already"))
            }
            (element, Some(_)) => Ok((Kind::Write, element.clone())),
            (element, None) => Ok((Kind::Read, element.clone())),
        };
    }
    match (generic(ty, "Grid").as_deref(), generic(ty, "Index").as_deref()) {
        (Some([GenericArgument::Type(element), n]), _) => Ok((Kind::Grid(rank(n)?), element.clone())),
        (_, Some([n])) => Ok((Kind::Index(rank(n)?), syn::parse_quote!(::core::primitive::usize))),
        _ => Ok((Kind::Value, ty.clone())),
    }
}

/// The type without parentheses, or the invisible ones of a macro.
pub fn peel(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => peel(&group.elem),
        Type::Paren(paren) => peel(&paren.elem),
        _ => ty,
    }
}

/// The arguments, less lifetimes, if the type is a path that ends with `name<...>`.
pub fn generic(ty: &Type, name: &str) -> Option<Vec<GenericArgument>> {
    let Type::Path(path) = peel(ty) else { return None };
    let last = path.path.segments.last().filter(|last| last.ident == name)?;
    let PathArguments::AngleBracketed(list) = &last.arguments else { return None };
    Some(list.args.iter().filter(|arg| !matches!(arg, GenericArgument::Lifetime(_))).cloned().collect())
}

fn rank(arg: &GenericArgument) -> Result<usize> {
    let literal = syn::parse2::<syn::LitInt>(quote::ToTokens::to_token_stream(arg));
    (literal.and_then(|n| n.base10_parse()).ok().filter(|n| (1..=MAX_RANK).contains(n))).ok_or_else(|| {
        Error::new_spanned(
            arg,
            format!("write the rank of a kernel's parameter as a number from 1 to {MAX_RANK}"),
        )
    })
}

/// `T = [f32, f64]`: the types that one parameter of a kernel stands for.
#[derive(Clone)]
pub struct TypeList {
    /// The type parameter.
    pub name: Ident,
    /// Its types.
    pub types: Vec<Scalar>,
}

impl Parse for TypeList {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name: Ident = input.parse()?;
        input.parse::<Token![=]>()?;
        let list;
        let brackets = syn::bracketed!(list in input);
        let mut types = Vec::new();
        for ty in list.parse_terminated(Type::parse, Token![,])? {
            let scalar = Scalar::named(&quote::ToTokens::to_token_stream(peel(&ty)).to_string());
            match scalar.filter(|scalar| scalar.is_element()) {
                Some(scalar) if types.contains(&scalar) => {
                    return Err(Error::new_spanned(ty, "this type is listed twice"));
                }
                Some(scalar) => types.push(scalar),
                None => {
                    return Err(Error::new_spanned(
                        ty,
                        "an overload is for bool, a fixed-width integer, usize, f32 or f64",
                    ));
                }
            }
        }
        if types.is_empty() {
            return Err(Error::new(brackets.span.join(), "list at least one type"));
        }
        Ok(Self { name, types })
    }
}

/// Every choice of one type from each list. Without lists that is the one empty choice.
pub fn overloads(lists: &[TypeList], span: Span) -> Result<Vec<Vec<Scalar>>> {
    lists.iter().try_fold(vec![Vec::new()], |choices, list| {
        if choices.len() * list.types.len() > MAX_OVERLOADS {
            return Err(Error::new(
                span,
                format!("a kernel has at most {MAX_OVERLOADS} overloads; list fewer types"),
            ));
        }
        let extend = |choice: Vec<Scalar>| list.types.iter().map(move |&ty| [&choice[..], &[ty]].concat());
        Ok(choices.into_iter().flat_map(extend).collect())
    })
}

/// The name of an overload in messages: `saxpy<f32>`.
pub fn overload_name(kernel: &str, types: &[Scalar]) -> String {
    match types {
        [] => kernel.to_owned(),
        _ => format!("{kernel}<{}>", types.iter().map(|ty| ty.name()).collect::<Vec<_>>().join(", ")),
    }
}

impl Param {
    /// The type in which an item gets it. Unlike the type as it was written, this can have no lifetime that outlasts
    /// the call.
    pub fn lent_type(&self) -> proc_macro2::TokenStream {
        let element = &self.element;
        match self.kind {
            Kind::Write => quote::quote!(&mut #element),
            Kind::Read => quote::quote!(&#element),
            Kind::Value => quote::quote!(#element),
            Kind::Slice => quote::quote!(&[#element]),
            Kind::Atomic => quote::quote!(&[::parlane::Atomic<#element>]),
            Kind::Grid(rank) => quote::quote!(::parlane::Grid<'_, #element, #rank>),
            Kind::Index(rank) => quote::quote!(::parlane::Index<#rank>),
        }
    }
}

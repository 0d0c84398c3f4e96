//! Reads the syntax of generic parameters, their bounds and their arguments.

use proc_macro2::TokenStream;
use syn::{GenericArgument, GenericParam, PathArguments, Type, TypeParamBound};

use crate::tokens::{find_mark, mentions};

/// The type and const parameters, which are those that take an argument here.
pub fn params(generics: &syn::Generics) -> impl Iterator<Item = (&syn::Ident, Option<&Type>)> {
    generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some((&param.ident, None)),
        GenericParam::Const(param) => Some((&param.ident, Some(&param.ty))),
        GenericParam::Lifetime(_) => None,
    })
}

/// The `where` clauses that bound a type.
pub fn clauses(generics: &syn::Generics) -> impl Iterator<Item = &syn::PredicateType> {
    generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(|predicate| match predicate
    {
        syn::WherePredicate::Type(clause) => Some(clause),
        _ => None,
    })
}

/// The type that the clause bounds, if it is a lone name.
fn subject(clause: &syn::PredicateType) -> Option<&syn::Ident> {
    lone_name(&clause.bounded_ty)
}

pub fn lone_name(ty: &Type) -> Option<&syn::Ident> {
    match ty {
        Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) => {
            lone_name(elem)
        }
        Type::Path(ty) => ty.path.get_ident().filter(|_| ty.qself.is_none()),
        _ => None,
    }
}

/// Each bound on a lone name, from its declaration or from `where`.
pub fn whole_bounds(generics: &syn::Generics) -> impl Iterator<Item = (&syn::Ident, &TypeParamBound)> {
    let declared = generics.type_params().map(|param| (&param.ident, &param.bounds));
    let others = clauses(generics).filter_map(|clause| Some((subject(clause)?, &clause.bounds)));
    declared.chain(others).flat_map(|(name, bounds)| bounds.iter().map(move |bound| (name, bound)))
}

pub fn bounds_of<'a>(
    generics: &'a syn::Generics,
    param: &syn::Ident,
) -> impl Iterator<Item = &'a TypeParamBound> {
    whole_bounds(generics).filter(move |(on, _)| *on == param).map(|(_, bound)| bound)
}

pub fn supertraits(declared: &syn::ItemTrait) -> impl Iterator<Item = &TypeParamBound> {
    let others = whole_bounds(&declared.generics).filter(|(on, _)| *on == "Self");
    declared.supertraits.iter().chain(others.map(|(_, bound)| bound))
}

/// Whether the trait itself has generic parameters or associated types. A function that gives an
/// `impl Trait` is one of those to rustc.
pub fn has_types(declared: &syn::ItemTrait) -> bool {
    let is_type = |item: &syn::TraitItem| match item {
        syn::TraitItem::Fn(function) => mentions(&function.sig.output, &|word| word == "impl"),
        other => matches!(other, syn::TraitItem::Type(_)),
    };
    params(&declared.generics).count() > 0 || declared.items.iter().any(is_type)
}

/// The traits that the bounds ask for.
pub fn paths<'a>(
    bounds: impl IntoIterator<Item = &'a TypeParamBound>,
) -> impl Iterator<Item = &'a syn::Path> {
    bounds.into_iter().filter_map(|bound| match bound {
        TypeParamBound::Trait(bound) if bound.maybe.is_none() => Some(&bound.path),
        _ => None,
    })
}

/// Whether each clause bounds one of their own parameters.
pub fn bound_only_parameters(generics: &syn::Generics) -> bool {
    let is_own = |name: &syn::Ident| generics.type_params().any(|param| param.ident == *name);
    clauses(generics).all(|clause| subject(clause).is_some_and(is_own))
}

/// Whether rustc may learn a parameter from a bound on another type. Its own tell nothing while it is
/// unknown.
pub fn follows_a_bound(generics: &syn::Generics) -> bool {
    let names_another = |(on, bound): (&syn::Ident, &TypeParamBound)| {
        mentions(bound, &|word| {
            word == "Self" || word != on && params(generics).any(|(param, _)| param == word)
        })
    };
    !bound_only_parameters(generics) || whole_bounds(generics).any(names_another)
}

/// Whether it is `?Sized`.
pub fn relaxes(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Trait(bound) if bound.maybe.is_some())
}

pub fn is_relaxed(generics: &syn::Generics, param: &syn::Ident) -> bool {
    bounds_of(generics, param).any(relaxes)
}

/// Whether they have a lifetime, which may be left out.
pub fn has_lifetime(tokens: TokenStream) -> bool {
    ['&', '\''].into_iter().any(|mark| find_mark(tokens.clone(), mark).is_some())
}

fn arguments(path: &syn::Path) -> impl Iterator<Item = &GenericArgument> {
    path.segments.iter().filter_map(angled).flat_map(|list| &list.args)
}

/// Whether it is a bound such as `Iterator<Item: Copy>`.
pub fn has_constraint(path: &syn::Path) -> bool {
    arguments(path).any(|argument| matches!(argument, GenericArgument::Constraint(_)))
}

/// As `has_constraint`, or one such as `Iterator<Item = T>`.
pub fn names_associated_type(path: &syn::Path) -> bool {
    has_constraint(path) || arguments(path).any(|argument| matches!(argument, GenericArgument::AssocType(_)))
}

/// Whether it is a bound such as `Fn(T)`.
pub fn is_call(path: &syn::Path) -> bool {
    path.segments.iter().any(|part| matches!(part.arguments, PathArguments::Parenthesized(_)))
}

pub fn trait_name(bound: &TypeParamBound) -> Option<&syn::PathSegment> {
    match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last(),
        _ => None,
    }
}

/// How many types and constants the segment lists.
pub fn count_arguments(segment: &syn::PathSegment) -> usize {
    given(angled(segment)).count()
}

/// The types and constants in the list.
pub fn given(list: Option<&syn::AngleBracketedGenericArguments>) -> impl Iterator<Item = &GenericArgument> {
    let written = list.into_iter().flat_map(|list| &list.args);
    written.filter(|arg| matches!(arg, GenericArgument::Type(_) | GenericArgument::Const(_)))
}

/// The types that an impl gives its trait as arguments.
pub fn trait_arguments(item: &syn::ItemImpl) -> impl Iterator<Item = &Type> {
    item.trait_.iter().filter_map(|(path, _)| path.segments.last()).flat_map(angled_types)
}

/// The types among its arguments.
pub fn angled_types(segment: &syn::PathSegment) -> impl Iterator<Item = &Type> {
    let list = angled(segment).into_iter();
    list.flat_map(|list| &list.args).filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

pub fn angled(segment: &syn::PathSegment) -> Option<&syn::AngleBracketedGenericArguments> {
    match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some(list),
        _ => None,
    }
}

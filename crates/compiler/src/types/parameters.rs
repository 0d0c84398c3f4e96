//! Reads the syntax of generic parameters, their bounds and their arguments.

use syn::{GenericArgument, GenericParam, PathArguments, Type, TypeParamBound};

use crate::tokens::mentions;

/// The type and const parameters, which are those that take an argument here.
pub fn params(generics: &syn::Generics) -> impl Iterator<Item = (&syn::Ident, Option<&Type>)> {
    generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(param) => Some((&param.ident, None)),
        GenericParam::Const(param) => Some((&param.ident, Some(&param.ty))),
        GenericParam::Lifetime(_) => None,
    })
}

/// The last name of each trait bound on a type parameter.
pub fn bounds(generics: &syn::Generics) -> Vec<(&syn::Ident, &syn::PathSegment)> {
    whole_bounds(generics).filter_map(|(name, bound)| Some((name, trait_name(bound)?))).collect()
}

/// Each bound on a type parameter, from its declaration or from `where`.
pub fn whole_bounds(generics: &syn::Generics) -> impl Iterator<Item = (&syn::Ident, &TypeParamBound)> {
    let declared = generics.type_params().map(|param| (&param.ident, &param.bounds));
    let clauses =
        generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(|predicate| {
            match predicate {
                syn::WherePredicate::Type(syn::PredicateType {
                    bounded_ty: Type::Path(path),
                    bounds,
                    ..
                }) => Some((path.path.get_ident()?, bounds)),
                _ => None,
            }
        });
    declared.chain(clauses).flat_map(|(name, bounds)| bounds.iter().map(move |bound| (name, bound)))
}

/// Whether the clause bounds a lifetime, or a lone name that passes the test.
pub fn is_on_a_parameter(clause: &syn::WherePredicate, is_parameter: &impl Fn(&syn::Ident) -> bool) -> bool {
    match clause {
        syn::WherePredicate::Type(syn::PredicateType { bounded_ty, .. }) => {
            matches!(bounded_ty, Type::Path(ty) if ty.path.get_ident().is_some_and(is_parameter))
        }
        _ => true,
    }
}

/// Whether rustc may learn that parameter from a bound on another type. Its own tell nothing while it is
/// unknown.
pub fn follows_a_bound(all: &[&syn::Generics], param: &syn::Ident) -> bool {
    let names_it = |word: &syn::Ident| word == param || word == "Self";
    let is_parameter = |name: &syn::Ident| all.iter().flat_map(|all| params(all)).any(|(own, _)| own == name);
    let mut clauses = all.iter().flat_map(|all| &all.where_clause).flat_map(|clause| &clause.predicates);
    let mut bounds = all.iter().flat_map(|generics| bounds(generics));
    bounds.any(|(on, bound)| on != param && mentions(angled(bound), &names_it))
        || clauses.any(|clause| !is_on_a_parameter(clause, &is_parameter) && mentions(clause, &names_it))
}

/// Whether the parameter has the bound `?Sized`.
pub fn is_relaxed(generics: &syn::Generics, param: &syn::Ident) -> bool {
    whole_bounds(generics).any(|(on, bound)| {
        on == param && matches!(bound, TypeParamBound::Trait(bound) if bound.maybe.is_some())
    })
}

pub fn trait_name(bound: &TypeParamBound) -> Option<&syn::PathSegment> {
    match bound {
        TypeParamBound::Trait(bound) => bound.path.segments.last(),
        _ => None,
    }
}

/// How many types and constants the segment lists.
pub fn count_arguments(segment: &syn::PathSegment) -> usize {
    let written = angled(segment).into_iter().flat_map(|list| &list.args);
    written.filter(|arg| !matches!(arg, GenericArgument::Lifetime(_))).count()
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

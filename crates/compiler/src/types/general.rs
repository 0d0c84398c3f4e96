//! Whether an impl that fits one instance of a generic function surely fits the function itself.
//!
//! To say no is always safe: the call then gets claims that its name has no other meaning. So this takes
//! every type for a parameter that could be one, and only one with its mark for a parameter that has its
//! bounds.

use quote::{ToTokens, quote};
use syn::{Ident, Result, TypeParamBound};

use super::parameters::{angled, is_on_a_parameter, is_relaxed, trait_name, whole_bounds};
use super::{Checker, Sort, Ty, params};
use crate::resolve::{Home, Impl};
use crate::tokens::{mentions, replaced};

impl Checker<'_, '_> {
    /// `args` are those of the impl, in this instance.
    pub(super) fn is_general(&mut self, owner: usize, args: &[Ty]) -> Result<bool> {
        if !self.has_hidden_types && self.generic_arguments().is_empty() {
            return Ok(true);
        }
        let declared = &self.program.items.impls[owner];
        let (home, generics) = (Home::in_impl(declared.scope, owner), &declared.item.generics);
        let variables = self.arguments(generics, None)?;
        let [header, this] = [&variables[..], args].map(|args| self.env_of(home, None, args));
        let [header, this] =
            [header?, this?].map(|env| self.table.resolve(&env.self_ty.expect("an impl has one")));
        let is_own = |name: &Ident| generics.type_params().any(|param| param.ident == *name);
        let mut clauses = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
        Ok(!args.iter().any(|arg| self.may_hold_generic(arg)) && !self.may_hold_generic(&this)
            || self.always_matches(&header, &this, &mut Vec::new())
                && clauses.all(|clause| is_on_a_parameter(clause, &is_own))
                && self.is_surely_sized(generics, args)
                && whole_bounds(generics).all(|(on, bound)| self.is_implied(declared, args, on, bound)))
    }

    /// Whether rustc may know any part of the type only as a parameter. It may know one that is still open
    /// from a bound.
    fn may_hold_generic(&self, ty: &Ty) -> bool {
        self.table.resolve(ty).contains(&|part| self.may_be_generic_or_open(part))
    }

    fn may_be_generic_or_open(&self, ty: &Ty) -> bool {
        self.may_be_generic(ty) || self.table.sort(ty) == Some(Sort::Any)
    }

    /// Whether an impl's type asks nothing of the parts that may be generic. `seen` has its variables so far.
    fn always_matches(&self, header: &Ty, ty: &Ty, seen: &mut Vec<Ty>) -> bool {
        if let Ty::Var(_) = header {
            let is_repeated = seen.contains(header);
            seen.push(header.clone());
            return !(is_repeated && self.may_hold_generic(ty));
        }
        let mut parts = header.args().iter().zip(ty.args());
        !self.may_be_generic_or_open(ty) && parts.all(|(header, ty)| self.always_matches(header, ty, seen))
    }

    /// Whether the impl's arguments have the `Sized` that its parameters ask for.
    fn is_surely_sized(&self, generics: &syn::Generics, args: &[Ty]) -> bool {
        let relaxes = |own: &&syn::Generics| own.type_params().any(|param| is_relaxed(own, &param.ident));
        let may_be_unsized = |arg: &Ty| match self.parameter_of(arg) {
            Some(name) => self.env.generics.iter().any(|own| is_relaxed(own, name)),
            // `Self` and an associated type can be unsized too.
            None => {
                let has_others = self.env.in_trait || self.has_hidden_types || !self.projections.is_empty();
                self.may_hold_generic(arg) && (has_others || self.env.generics.iter().any(relaxes))
            }
        };
        let mut pairs = params(generics).zip(args);
        pairs.all(|((name, const_ty), arg)| {
            const_ty.is_some() || is_relaxed(generics, name) || !may_be_unsized(arg)
        })
    }

    /// Whether that bound on one of the impl's parameters holds in every instance.
    fn is_implied(&self, declared: &Impl<'_>, args: &[Ty], on: &Ident, bound: &TypeParamBound) -> bool {
        let (items, generics) = (&self.program.items, &declared.item.generics);
        let Some(name) = trait_name(bound) else { return true };
        let argument = |word: &Ident| params(generics).zip(args).find(|((own, _), _)| *own == word);
        let argument = |word: &Ident| argument(word).map(|(_, arg)| arg);
        let is_generic =
            |word: &Ident| word == "Self" || argument(word).is_some_and(|arg| self.may_hold_generic(arg));
        if matches!(bound, TypeParamBound::Trait(bound) if bound.maybe.is_some())
            || !(is_generic(on) || mentions(bound, &is_generic))
        {
            return true;
        }
        let Some(arg) = argument(on) else { return false };
        if let [id] = items.traits_in(declared.scope, [bound])[..]
            && angled(name).is_none()
            && items.traits[id].item.generics.params.is_empty()
            && self.table.bounds_if_opaque(arg).is_some_and(|traits| traits.contains(&id))
        {
            return true;
        }
        // Otherwise the function must have the same words, with the same meaning.
        let renamed = |word: &Ident| self.parameter_of(argument(word)?);
        let changes_meaning = |word: &Ident| match argument(word) {
            Some(_) => renamed(word).is_none(),
            None => word == "Self" || self.may_name_parameter(word),
        };
        let wanted =
            replaced(quote!(#on: #bound), &|word| renamed(word).map(ToTokens::to_token_stream)).to_string();
        let mut own = self.env.generics.iter().flat_map(|generics| whole_bounds(generics));
        declared.scope == self.env.home
            && !(changes_meaning(on) || mentions(bound, &changes_meaning))
            && own.any(|(on, bound)| quote!(#on: #bound).to_string() == wanted)
    }
}

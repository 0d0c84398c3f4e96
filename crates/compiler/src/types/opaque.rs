//! Remembers which types in an instance were written as a generic parameter.
//!
//! To rustc such a type is *opaque*: it has the items of its bounds, and nothing lies behind it, even where it stands
//! for a reference. Each parameter becomes a variable that is bound already, which inference hands on as it is. A type
//! with such a variable is surely opaque. One without may be too, since some steps take the variable off.

use syn::{GenericArgument, Result, Type, TypeParamBound};

use super::bounds::{HIDDEN, Supplier};
use super::parameters::{angled, whole_bounds};
use super::{Checker, Ty};

/// Where a type is opaque.
#[derive(Clone)]
pub(super) struct Opaque {
    /// How many references lie around it.
    pub depth: usize,
    /// What it stands for.
    pub ty: Ty,
    /// The traits that its own bounds give it.
    pub traits: Vec<usize>,
}

impl<'a> Checker<'a, '_> {
    /// Marks the parameters of the user's function with these generics, after its bounds have been gathered.
    pub(super) fn mark_parameters(&mut self, generics: &'a syn::Generics) -> Result<()> {
        // A bound such as `[T; 1]: IntoIterator<Item = u8>` gives rustc another type where the checker has
        // the mark.
        if self.has_other_bound {
            return Ok(());
        }
        let owner = self.env.owner.map(|owner| &self.program.items.impls[owner]);
        for i in 0..self.env.params.len() {
            let (name, ty, None) = self.env.params[i].clone() else { continue };
            let ty = match self.item_of(name, generics).filter(|_| self.program.is_iterator(&ty)) {
                Some(item) => Ty::new(ty.head().expect("it has one"), [self.mark(&ty.args()[0], Some(item))]),
                None => ty,
            };
            self.env.params[i].1 = self.mark(&ty, Some(name));
        }
        self.env.self_ty = match (owner, self.env.self_ty.clone()) {
            (_, Some(this)) if self.env.in_trait => Some(self.mark(&this, None)),
            (Some(owner), _) => {
                Some(self.within(self.env.around(owner.scope), |checker| checker.ty(&owner.item.self_ty))?)
            }
            (None, _) => None,
        };
        Ok(())
    }

    /// `name` is that of the parameter, or `None` for `Self`.
    fn mark(&mut self, ty: &Ty, name: Option<&syn::Ident>) -> Ty {
        if *ty == HIDDEN {
            return HIDDEN;
        }
        let own = self.own_bounds.iter().find(|own| own.name == name);
        self.table.opaque(ty, own.map(|own| own.traits.clone()).unwrap_or_default())
    }

    /// The parameter `P`, where the one of that name has a bound with `Item = P`.
    fn item_of(&self, name: &syn::Ident, generics: &'a syn::Generics) -> Option<&'a syn::Ident> {
        let own = whole_bounds(generics).filter(|(on, _)| *on == name);
        let own: Vec<_> = own.collect();
        // Each of two such traits can have an item of its own.
        let may_iterate = |(_, bound): &&(_, &TypeParamBound)| match bound {
            TypeParamBound::Trait(bound) => !self.is_library_trait(&bound.path),
            _ => false,
        };
        if own.iter().filter(may_iterate).count() > 1 {
            return None;
        }
        let lists = own.into_iter().filter_map(|(_, bound)| match bound {
            TypeParamBound::Trait(bound) if self.supplier(&bound.path) == Supplier::Iterating => {
                angled(bound.path.segments.last()?)
            }
            _ => None,
        });
        lists.flat_map(|list| &list.args).find_map(|argument| match argument {
            GenericArgument::AssocType(syn::AssocType { ident, ty: Type::Path(item), .. })
                if ident == "Item" =>
            {
                item.path.get_ident().filter(|item| generics.type_params().any(|param| param.ident == **item))
            }
            _ => None,
        })
    }

    /// The function's parameter that the type surely is.
    pub(super) fn parameter_of(&self, ty: &Ty) -> Option<&'a syn::Ident> {
        let mark = self.table.opaque_var(ty)?;
        self.env
            .params
            .iter()
            .find(|(_, arg, _)| self.table.opaque_var(arg) == Some(mark))
            .map(|&(name, ..)| name)
    }

    /// The first type that is surely opaque, from this one on through its references.
    pub(super) fn first_opaque(&self, ty: &Ty) -> Option<Opaque> {
        let chain = std::iter::successors(Some(ty.clone()), |ty| self.table.shallow(ty).pointee().cloned());
        chain.enumerate().find_map(|(depth, ty)| {
            let traits = self.table.bounds_if_opaque(&ty)?.to_vec();
            Some(Opaque { depth, ty: self.table.resolve(&ty), traits })
        })
    }
}

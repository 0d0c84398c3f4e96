//! Associated types.

use syn::{Error, Result};

use super::parameters::{angled_types, count_arguments, whole_bounds};
use super::{Checker, Sort, Ty, params};
use crate::resolve::{Alias, Def, Namespace, text};

impl<'a, 'p> Checker<'a, 'p> {
    /// The type that the first `count` segments of a path name.
    pub(super) fn type_path(
        &mut self,
        qself: Option<&'a syn::QSelf>,
        path: &'a syn::Path,
        count: usize,
    ) -> Result<Ty> {
        let segments: Vec<_> = path.segments.iter().take(count).collect();
        let (ty, used, of_trait) = match qself {
            Some(qself) => (self.ty(&qself.ty)?, qself.position, self.qualifying_trait(qself, path)?),
            None => self.leading_type(path, count).map(|(ty, used)| (ty, used, None))?,
        };
        let name = match segments[used..] {
            [] => return Ok(ty),
            [last] if count_arguments(last) == 0 => &last.ident,
            [last] => {
                let message = "kernels have no generic associated types; write the type itself";
                return Err(Error::new_spanned(last, message));
            }
            [.., last] => return Err(self.no_such_type(&ty, &last.ident)),
        };
        if let Some(id) = of_trait {
            self.check_trait_argument(&ty, id, segments[used - 1])?;
            return self.associated_type(&ty, name, id);
        }
        if self.in_library() && (name == "Unsigned" || name == "Signed") {
            return Ok(self.twin(&ty, name == "Signed"));
        }
        let parameter = match qself.map(|qself| &*qself.ty) {
            Some(syn::Type::Path(written)) => written.path.get_ident(),
            Some(_) => None,
            None => Some(&segments[0].ident),
        };
        let parameter = parameter.filter(|parameter| self.local_type(parameter).is_some());
        if let Some(Alias { home, ty, .. }) =
            self.own_type(name).filter(|_| parameter.is_some_and(|own| own == "Self"))
        {
            let own = self.within(self.env.around(home.scope), |checker| checker.ty(ty))?;
            // A bound can give rustc another type here, which has no parameter's mark.
            let is_bound = self.implemented_trait().is_some_and(|id| self.may_have_bound_of(id));
            return Ok(if is_bound { self.table.resolve(&own) } else { own });
        }
        match parameter.and_then(|parameter| self.supplier_of(parameter, name)) {
            Some(id) => self.associated_type(&ty, name, id),
            None => Err(self.no_such_type(&ty, name)),
        }
    }

    /// The trait among the bounds of that parameter, or of `Self`, that has a type of that name. If one that kernels do
    /// not know has it too, rustc refuses the path.
    fn supplier_of(&self, parameter: &syn::Ident, name: &syn::Ident) -> Option<usize> {
        let items = &self.program.items;
        let mut traits = Vec::from_iter(self.implemented_trait().filter(|_| parameter == "Self"));
        // In an impl, rustc looks for a type of `Self` in no `where` clause.
        for generics in self.env.generics.iter().filter(|_| parameter != "Self" || self.env.in_trait) {
            let own = whole_bounds(generics).filter(|(on, _)| *on == parameter);
            traits.extend(items.traits_in(self.env.home, own.map(|(_, bound)| bound)));
        }
        let has_it = |&id: &usize| items.traits[id].declares(name) || name == "Output" && self.has_output(id);
        items.with_supertraits(traits).into_iter().find(has_it)
    }

    /// Whether it is the trait of an operator with a result. The library does not list that type.
    pub(super) fn has_output(&self, id: usize) -> bool {
        let items = &self.program.items;
        let name = text(&items.traits[id].item.ident);
        items.library(&format!("core::ops::{name}"), Namespace::Type) == Some(Def::Trait(id))
            && !name.ends_with("Assign")
            && name != "IndexMut"
    }

    /// In `<Type as Mul<Other>>::Output` the impl that is found by name must be that for `Other`.
    fn check_trait_argument(&mut self, ty: &Ty, id: usize, written: &'a syn::PathSegment) -> Result<()> {
        let items = &self.program.items;
        if items.is_users_trait(id) {
            return Ok(());
        }
        let argument = match angled_types(written).next() {
            Some(argument) => self.ty(argument)?,
            None => ty.clone(),
        };
        let name = text(&items.traits[id].item.ident);
        let fits = |checker: &mut Self, owner, _| checker.implements(owner, &name, ty, Some(&argument));
        if self.candidates("Output", &fits)?.is_empty() {
            return Err(Error::new_spanned(written, "kernels see no such impl; write the type itself"));
        }
        Ok(())
    }

    /// `Self::Output` means this impl's, though the type may have many. A trait's default lacks the impl's parameters.
    fn own_type(&self, name: &syn::Ident) -> Option<&'p Alias<'a>> {
        let (items, owner) = (&self.program.items, self.env.owner.filter(|_| !self.env.in_trait)?);
        items.associated.get(&text(name))?.iter().find_map(|&(other, def)| match def {
            Def::Alias(alias) if other == owner => Some(&items.aliases[alias]),
            _ => None,
        })
    }

    pub(super) fn associated_type(&mut self, of: &Ty, name: &syn::Ident, of_trait: usize) -> Result<Ty> {
        let items = &self.program.items;
        // A call's arguments have yet to say which impl it is.
        if self.reads_callee && self.table.sort(of) == Some(Sort::Any) {
            return self.project_later(of, name, of_trait);
        }
        self.projected.push(of.clone());
        match self.associated(of, name, Some(of_trait))? {
            Some((Def::Alias(alias), args)) if params(items.aliases[alias].generics).count() == 0 => {
                let env = self.env_of(items.aliases[alias].home, None, &args)?;
                self.within(env, |checker| checker.ty(items.aliases[alias].ty))
            }
            _ => Err(self.no_such_type(of, name)),
        }
    }

    fn no_such_type(&self, of: &Ty, name: &syn::Ident) -> Error {
        let message = format!("`{}` has no type `{name}` in kernels; write the type itself", self.show(of));
        Error::new(name.span(), message)
    }
}

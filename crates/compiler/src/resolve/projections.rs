//! Finds the associated types that a derive asks its trait of, which are those written as `T::Name`.

use quote::ToTokens;
use syn::visit::{self, Visit};

use super::{Adt, Def, Items, Namespace, Route, text};
use crate::tokens::find_path_from;

impl Items<'_> {
    /// Whether a field names one that need not be part of the field's type, as an alias's argument.
    pub fn drops_projection(&self, adt: usize) -> bool {
        let mut search = Search { items: self, adt: &self.adts[adt], has_found: false };
        let fields = search.adt.variants.iter().flat_map(|variant| variant.fields);
        fields.for_each(|field| search.visit_type(&field.ty));
        search.has_found
    }
}

struct Search<'i, 'a> {
    items: &'i Items<'a>,
    adt: &'i Adt<'a>,
    has_found: bool,
}

impl Visit<'_> for Search<'_, '_> {
    fn visit_type_path(&mut self, ty: &syn::TypePath) {
        let (route, mut params) = (Route::of(&ty.path), self.adt.generics.type_params());
        let is_plain = ty.qself.is_none();
        if is_plain && !route.is_absolute && params.any(|param| param.ident == *route.names[0]) {
            return;
        }
        match self.items.path(self.adt.scope, &route, Namespace::Type) {
            Ok((Def::Adt(_), _)) if is_plain => visit::visit_type_path(self, ty),
            _ => {
                let starts_path =
                    |param: &syn::TypeParam| find_path_from(ty.to_token_stream(), &text(&param.ident));
                self.has_found |= self.adt.generics.type_params().any(|param| starts_path(param).is_some());
            }
        }
    }
}

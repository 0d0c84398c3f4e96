//! Which traits are in scope. Only those give a type their methods.

use super::{Def, Items, Namespace, ScopeId, text};

impl Items<'_> {
    /// Whether the trait is declared or imported around that place, or is in Rust's prelude.
    pub fn has_in_scope(&self, from: ScopeId, id: usize) -> bool {
        let (own, def) = (text(&self.traits[id].item.ident), Def::Trait(id));
        let imports = self.scopes.iter().flat_map(|scope| &scope.imports);
        let mut names = [own.as_str()].into_iter().chain(imports.filter_map(|import| import.name.as_deref()));
        // An inner scope's name does not hide an outer trait's methods.
        let is_seen_as = |name: &str| {
            (self.blocks_around(from).chain([self.module_of(from)])).any(|scope| {
                self.declared(scope, from, name, Namespace::Type, &mut Vec::new()) == Some(Some(def))
            })
        };
        self.library(&format!("core::prelude::{own}"), Namespace::Type) == Some(def) || names.any(is_seen_as)
    }
}

//! Privacy. rustc passes over an item that the caller cannot see and looks further, so we must too.

use syn::Visibility;

use super::{Def, Items, LIBRARY, ScopeId};

impl Items<'_> {
    /// Whether code in `from` can see the item.
    pub fn is_visible(&self, def: Def, from: ScopeId) -> bool {
        self.visibilities.get(&def).is_none_or(|&(scope, vis)| self.reaches(scope, vis, from))
    }

    /// Whether code in `from` can see what is written in `scope` with that visibility.
    pub fn reaches(&self, scope: ScopeId, vis: &Visibility, from: ScopeId) -> bool {
        self.confinement(scope, vis).is_none_or(|module| self.outwards(from).any(|outer| outer == module))
    }

    /// The module outside which it is private, unless that holds the whole `#[kernels]` module.
    fn confinement(&self, scope: ScopeId, vis: &Visibility) -> Option<ScopeId> {
        let mut modules = self.outwards(scope).filter(|&outer| self.scopes[outer].block.is_none());
        let segments = match vis {
            Visibility::Public(_) => return None,
            // The library's modules only stand for those of other crates. It keeps nothing from itself.
            _ if self.in_library(scope) => return Some(LIBRARY),
            Visibility::Inherited => return modules.next(),
            Visibility::Restricted(restricted) => &restricted.path.segments,
        };
        match &segments.last()?.ident {
            last if last == "self" || last == "super" => {
                modules.nth(segments.iter().filter(|segment| segment.ident == "super").count())
            }
            // The path names one of the modules around the item.
            last => {
                modules.find(|&outer| self.scopes[outer].module.is_some_and(|module| module.ident == *last))
            }
        }
    }
}

//! Privacy. rustc passes over an item that the caller cannot see and looks further, so we must too.

use std::cmp::Reverse;

use syn::Visibility;

use super::{Def, Items, LIBRARY, Namespace, ScopeId};

/// The module outside which something is private, unless that holds the whole `#[kernels]` module. Of two around one
/// place the inner is the lesser, since a scope has a higher number than those around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reach(Reverse<Option<ScopeId>>);

impl Reach {
    pub const ALL: Self = Self(Reverse(None));
}

impl Items<'_> {
    /// Whether code in `from` can see the item.
    pub fn is_visible(&self, def: Def, from: ScopeId) -> bool {
        self.is_within(from, self.reach_of(def, Namespace::Type))
    }

    /// Whether code in `from` can see what is written in `scope` with that visibility.
    pub fn reaches(&self, scope: ScopeId, vis: &Visibility, from: ScopeId) -> bool {
        self.is_within(from, self.reach(scope, vis))
    }

    pub(super) fn is_within(&self, from: ScopeId, Reach(Reverse(module)): Reach) -> bool {
        module.is_none_or(|module| self.outwards(from).any(|outer| outer == module))
    }

    /// A struct's name as a value is its constructor, which is as private as any of its fields.
    pub(super) fn reach_of(&self, def: Def, namespace: Namespace) -> Reach {
        let Some(&(scope, vis)) = self.visibilities.get(&def) else { return Reach::ALL };
        let own = self.reach(scope, vis);
        match (def, namespace) {
            (Def::Adt(adt), Namespace::Value) => {
                let fields = self.adts[adt].variants[0].fields.iter();
                fields.map(|field| self.reach(scope, &field.vis)).fold(own, Reach::min)
            }
            _ => own,
        }
    }

    pub(super) fn reach(&self, scope: ScopeId, vis: &Visibility) -> Reach {
        let mut modules = self.outwards(scope).filter(|&outer| self.scopes[outer].block.is_none());
        Reach(Reverse(match vis {
            Visibility::Public(_) => None,
            // The library's modules only stand for those of other crates. It keeps nothing from itself.
            _ if self.in_library(scope) => Some(LIBRARY),
            Visibility::Inherited => modules.next(),
            Visibility::Restricted(restricted) => ups(&restricted.path).and_then(|ups| modules.nth(ups)),
        }))
    }

    /// Whether a path that names modules may end at a nested one. Where the outermost lies in its crate is not known
    /// here, so `reach` takes every such path to end at that one, or further out.
    pub(super) fn is_doubtful(&self, scope: ScopeId, path: &syn::Path) -> bool {
        let mut nested = self.outwards(scope).filter_map(|outer| self.scopes[outer].module);
        let last = &path.segments[path.segments.len() - 1].ident;
        ups(path).is_none() && nested.any(|module| module.ident == *last)
    }
}

/// How many modules a path leads outwards, if it has only `self` and `super`.
fn ups(path: &syn::Path) -> Option<usize> {
    let count = |word: &str| path.segments.iter().filter(|segment| segment.ident == word).count();
    (count("self") + count("super") == path.segments.len()).then(|| count("super"))
}

//! Follows paths through modules and imports.

use syn::{Error, Ident, Result};

use super::{Def, Items, LIBRARY, ScopeId, text};
use crate::scalar::Scalar;

const OUTSIDE: &str =
    "a kernel sees only `parlane::prelude`, the items of its own `#[kernels]` module, and a few of `core`";

/// Types and values can have the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Type,
    Value,
}

/// The lookups under way, so that imports which lead back to themselves end.
type Visiting = Vec<(ScopeId, Namespace, String)>;

impl Items<'_> {
    /// Follows a path as far as modules and enums take it. It gives what it reached and how many
    /// segments that took; any that remain name an associated item.
    pub fn path(&self, scope: ScopeId, path: &[&Ident], namespace: Namespace) -> Result<(Def, usize)> {
        self.follow(scope, path, namespace, &mut Vec::new())
    }

    /// A library item, by its path.
    pub fn library(&self, path: &str, namespace: Namespace) -> Option<Def> {
        let mut steps = path.split("::").peekable();
        let mut def = Def::Module(LIBRARY);
        while let Some(step) = steps.next() {
            def = self.member(
                def,
                step,
                if steps.peek().is_some() { Namespace::Type } else { namespace },
                &mut Vec::new(),
            )?;
        }
        Some(def)
    }

    fn follow(
        &self,
        scope: ScopeId,
        path: &[&Ident],
        namespace: Namespace,
        visiting: &mut Visiting,
    ) -> Result<(Def, usize)> {
        let space = |i: usize| if i + 1 == path.len() { namespace } else { Namespace::Type };
        let missing = |ident: &Ident| {
            Error::new(
                ident.span(),
                format!(
                    "cannot find `{ident}`: {OUTSIDE}; {}",
                    if ["Atomic", "AtomicNumber", "Float", "Grid", "Index", "Int", "Number", "Scalar"]
                        .iter()
                        .any(|name| ident == name)
                    {
                        "add `use parlane::prelude::*;`"
                    } else {
                        "pass it as an argument, or define it in the module"
                    }
                ),
            )
        };
        let mut def = match text(path[0]).as_str() {
            "self" | "super" => Def::Module(self.module_of(scope)),
            name => self.visible(scope, name, space(0), visiting).ok_or_else(|| missing(path[0]))?,
        };
        for (i, &ident) in path.iter().enumerate() {
            def = match def {
                Def::Module(module) if ident == "super" => {
                    Def::Module(self.module_of(self.scopes[module].parent.ok_or_else(|| {
                        Error::new(
                            ident.span(),
                            format!("`super` leads out of the `#[kernels]` module: {OUTSIDE}"),
                        )
                    })?))
                }
                _ if i == 0 => def,
                // After `use std::f32`, `f32::MAX` is still the type's constant.
                Def::Module(_) => match (
                    self.member(def, &text(ident), space(i), visiting),
                    Scalar::named(&text(path[i - 1])),
                ) {
                    (Some(found), _) => found,
                    (None, Some(scalar)) => return Ok((Def::Primitive(scalar), i)),
                    (None, None) => return Err(missing(ident)),
                },
                _ => match self.member(def, &text(ident), space(i), visiting) {
                    Some(variant) => variant,
                    None => return Ok((def, i)),
                },
            };
        }
        Ok((def, path.len()))
    }

    fn module_of(&self, mut scope: ScopeId) -> ScopeId {
        while let (true, Some(parent)) = (self.scopes[scope].is_block, self.scopes[scope].parent) {
            scope = parent;
        }
        scope
    }

    /// What a name means where it is written: in the blocks around it, in its module, and then in
    /// Rust's own prelude.
    fn visible(
        &self,
        mut scope: ScopeId,
        name: &str,
        namespace: Namespace,
        visiting: &mut Visiting,
    ) -> Option<Def> {
        loop {
            if let Some(found) = self.declared(scope, name, namespace, visiting) {
                return found;
            }
            match self.scopes[scope].parent {
                Some(parent) if self.scopes[scope].is_block => scope = parent,
                _ => break,
            }
        }
        let root = |name: &str| self.scopes[LIBRARY].names.get(&(Namespace::Type, name.to_owned())).copied();
        match (name, namespace, Scalar::named(name)) {
            ("std" | "core", Namespace::Type, _) => root("core"),
            ("parlane", Namespace::Type, _) => root("parlane"),
            (_, Namespace::Type, Some(scalar)) => Some(Def::Primitive(scalar)),
            _ => {
                let prelude = self.member(root("core")?, "prelude", Namespace::Type, visiting)?;
                let inside = || root(name).filter(|_| self.in_library(scope) && namespace == Namespace::Type);
                self.member(prelude, name, namespace, visiting).or_else(inside)
            }
        }
    }

    fn member(&self, of: Def, name: &str, namespace: Namespace, visiting: &mut Visiting) -> Option<Def> {
        match of {
            Def::Module(module) => self.declared(module, name, namespace, visiting).flatten(),
            Def::Adt(adt) if self.adts[adt].is_enum => self.adts[adt]
                .variants
                .iter()
                .position(|variant| text(variant.name) == name)
                .map(|variant| Def::Variant(adt, variant)),
            _ => None,
        }
    }

    /// What one scope declares or imports. `Some(None)` is an import of something that kernels do
    /// not have, such as `std::fmt`: it is harmless until it is used, but it hides other meanings.
    fn declared(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        visiting: &mut Visiting,
    ) -> Option<Option<Def>> {
        let key = (scope, namespace, name.to_owned());
        if let Some(&def) = self.scopes[scope].names.get(&(namespace, key.2.clone())) {
            return Some(Some(def));
        }
        if visiting.contains(&key) {
            return None;
        }
        visiting.push(key);
        let mut whole = |path: &[&Ident], namespace| {
            self.follow(scope, path, namespace, visiting)
                .ok()
                .filter(|&(_, used)| used == path.len())
                .map(|(def, _)| def)
        };
        let imports = &self.scopes[scope].imports;
        let mut found = None;
        for (_, path) in imports.iter().filter(|(imported, _)| imported.as_deref() == Some(name)) {
            let other = if namespace == Namespace::Type { Namespace::Value } else { Namespace::Type };
            match whole(path, namespace) {
                Some(def) => found = Some(Some(def)),
                None if found.is_none() && whole(path, other).is_none() => found = Some(None),
                None => {}
            }
        }
        // No glob can bring in the name that a path to a crate starts with.
        if found.is_none() && !matches!(name, "parlane" | "core" | "std") {
            let globs: Vec<_> = imports
                .iter()
                .filter(|(imported, _)| imported.is_none())
                .filter_map(|(_, path)| whole(path, Namespace::Type))
                .collect();
            found = globs
                .into_iter()
                .find_map(|of| self.exported(of, scope, name, namespace, visiting))
                .map(Some);
        }
        visiting.pop();
        found
    }

    /// What a glob in `to` takes from a module: private items only reach the modules inside it.
    fn exported(
        &self,
        of: Def,
        mut to: ScopeId,
        name: &str,
        namespace: Namespace,
        visiting: &mut Visiting,
    ) -> Option<Def> {
        if let Def::Module(module) = of
            && self.scopes[module].private.contains(name)
            && !self.in_library(module)
        {
            while to != module {
                to = self.scopes[to].parent?;
            }
        }
        self.member(of, name, namespace, visiting)
    }

    /// A name from outside could hide one of ours without our knowing, so no import may lead there.
    pub(super) fn check_imports(&self, scope: ScopeId) -> Result<()> {
        for (name, path) in &self.scopes[scope].imports {
            let from_a_known_crate = ["core", "std", "parlane"].iter().any(|root| path[0] == root);
            if name.is_none() || !from_a_known_crate {
                self.path(scope, path, Namespace::Type)
                    .or_else(|error| self.path(scope, path, Namespace::Value).map_err(|_| error))?;
            }
        }
        Ok(())
    }
}

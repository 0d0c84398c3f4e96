//! Follows paths through modules and imports.

use syn::{Error, Ident, Result};

use super::{Def, Import, Items, LIBRARY, Route, ScopeId, text};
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

impl<'a> Items<'a> {
    /// Follows a path as far as modules and enums take it. It gives what it reached and how many
    /// segments that took; any that remain name an associated item.
    pub fn path(&self, scope: ScopeId, path: &Route<'_>, namespace: Namespace) -> Result<(Def, usize)> {
        self.follow(scope, path, namespace, &mut Vec::new())
    }

    /// A library item, by its path.
    pub fn library(&self, path: &str, namespace: Namespace) -> Option<Def> {
        let mut steps = path.split("::").peekable();
        let mut def = Def::Module(LIBRARY);
        while let Some(step) = steps.next() {
            def = self.member(
                def,
                LIBRARY,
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
        Route { is_absolute, names: path }: &Route<'_>,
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
            name if *is_absolute => self.known_crate(name).ok_or_else(|| missing(path[0]))?,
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
                Def::Module(module) => match self.declared(module, scope, &text(ident), space(i), visiting) {
                    Some(Some(found)) => found,
                    Some(None) => return Err(missing(ident)),
                    None => {
                        let scalar =
                            self.primitive_behind(module, path[i - 1]).ok_or_else(|| missing(ident))?;
                        return Ok((Def::Primitive(scalar), i));
                    }
                },
                _ => match self.member(def, scope, &text(ident), space(i), visiting) {
                    Some(variant) => variant,
                    None => return Ok((def, i)),
                },
            };
        }
        Ok((def, path.len()))
    }

    /// The primitive that has what a module lacks, if the module is written with its name. Rust's own modules have
    /// more than the library's, which is the same only for that of the primitive itself.
    fn primitive_behind(&self, module: ScopeId, written: &Ident) -> Option<Scalar> {
        let scalar = Scalar::named(&text(written))?;
        let is_known = match self.in_library(module) {
            true => self.scopes[module].module.is_some_and(|module| module.ident == *written),
            false => !self.has_open_glob(module),
        };
        is_known.then_some(scalar)
    }

    fn known_crate(&self, name: &str) -> Option<Def> {
        match name {
            "std" | "core" => self.library_root("core"),
            "parlane" => self.library_root(name),
            _ => None,
        }
    }

    fn library_root(&self, name: &str) -> Option<Def> {
        self.scopes[LIBRARY].names.get(&(Namespace::Type, name.to_owned())).copied()
    }

    /// What a name means where it is written: in the blocks around it, in its module, and then in
    /// Rust's own prelude.
    fn visible(
        &self,
        from: ScopeId,
        name: &str,
        namespace: Namespace,
        visiting: &mut Visiting,
    ) -> Option<Def> {
        for scope in self.blocks_around(from).chain([self.module_of(from)]) {
            if let Some(found) = self.declared(scope, from, name, namespace, visiting) {
                return found;
            }
        }
        let is_type = namespace == Namespace::Type;
        if is_type && let Some(found) = self.known_crate(name).or(Scalar::named(name).map(Def::Primitive)) {
            return Some(found);
        }
        let prelude = self.member(self.library_root("core")?, from, "prelude", Namespace::Type, visiting)?;
        let inside = || self.library_root(name).filter(|_| self.in_library(from) && is_type);
        self.member(prelude, from, name, namespace, visiting).or_else(inside)
    }

    /// What code in `from` finds under that name in a module or an enum.
    fn member(
        &self,
        of: Def,
        from: ScopeId,
        name: &str,
        namespace: Namespace,
        visiting: &mut Visiting,
    ) -> Option<Def> {
        match of {
            Def::Module(module) => self.declared(module, from, name, namespace, visiting).flatten(),
            _ => self.variant(of, name),
        }
    }

    fn variant(&self, of: Def, name: &str) -> Option<Def> {
        let Def::Adt(adt) = of else { return None };
        let index = self.adts[adt].variants.iter().position(|variant| text(variant.name) == name)?;
        self.adts[adt].is_enum.then_some(Def::Variant(adt, index))
    }

    /// What one scope declares or imports, as far as code in `from` can see it. `Some(None)` is an import of
    /// something that kernels do not have, such as `std::fmt`: it is harmless until it is used, but it hides
    /// other meanings.
    pub(super) fn declared(
        &self,
        scope: ScopeId,
        from: ScopeId,
        name: &str,
        namespace: Namespace,
        visiting: &mut Visiting,
    ) -> Option<Option<Def>> {
        let key = (scope, namespace, name.to_owned());
        if let Some(&def) = self.scopes[scope].names.get(&(namespace, key.2.clone())) {
            return self.is_visible(def, from).then_some(Some(def));
        }
        if visiting.contains(&key) {
            return None;
        }
        visiting.push(key);
        let is_seen = |import: &Import<'_>| self.reaches(scope, import.vis, from);
        let found = match self.imported_by_name(scope, name, namespace, visiting) {
            Some((import, found)) => is_seen(import).then_some(found),
            None => {
                let mut globs = self.scopes[scope].imports.iter().filter(|import| import.name.is_none());
                globs.find_map(|glob| {
                    // A glob of a crate's module brings in no crate, and asking would start this search anew.
                    if !is_seen(glob) || self.known_crate(name).is_some() && glob.path.starts_in_known_crate()
                    {
                        return None;
                    }
                    // It takes what its own scope can see, and passes that on no further than it reaches itself.
                    match self.whole(scope, &glob.path, Namespace::Type, visiting)? {
                        Def::Module(module) => {
                            let both = self
                                .outwards(scope)
                                .find(|&outer| self.outwards(from).any(|other| other == outer));
                            self.declared(module, both.unwrap_or(from), name, namespace, visiting)
                        }
                        other => self.variant(other, name).map(Some),
                    }
                })
            }
        };
        visiting.pop();
        found
    }

    /// The `use` that names it, and what that brings in.
    fn imported_by_name(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        visiting: &mut Visiting,
    ) -> Option<(&Import<'a>, Option<Def>)> {
        let other = if namespace == Namespace::Type { Namespace::Value } else { Namespace::Type };
        let mut unknown = None;
        for import in self.scopes[scope].imports.iter().filter(|import| import.name.as_deref() == Some(name))
        {
            match self.whole(scope, &import.path, namespace, visiting) {
                Some(def) => return Some((import, Some(def))),
                None if self.whole(scope, &import.path, other, visiting).is_none() => {
                    unknown = Some((import, None))
                }
                None => {}
            }
        }
        unknown
    }

    /// What a path names, if it takes no step into a type.
    fn whole(
        &self,
        scope: ScopeId,
        path: &Route<'_>,
        namespace: Namespace,
        visiting: &mut Visiting,
    ) -> Option<Def> {
        let (def, used) = self.follow(scope, path, namespace, visiting).ok()?;
        (used == path.names.len()).then_some(def)
    }

    /// Whether a block around `inner`, but not around `outer`, has that name. It then hides a local or a
    /// generic parameter of `outer`.
    pub fn is_hidden(&self, name: &Ident, namespace: Namespace, inner: ScopeId, outer: ScopeId) -> bool {
        let mut blocks = self.blocks_around(inner).take_while(|&block| block != outer);
        blocks.any(|block| self.declared(block, inner, &text(name), namespace, &mut Vec::new()).is_some())
    }

    /// Whether the scope has a glob that may bring in more of Rust's library than ours has.
    pub fn has_open_glob(&self, scope: ScopeId) -> bool {
        let (mut open, mut seen) = (vec![scope], vec![scope]);
        while let Some(scope) = open.pop() {
            for glob in self.scopes[scope].imports.iter().filter(|import| import.name.is_none()) {
                let Ok((Def::Module(module), _)) = self.path(scope, &glob.path, Namespace::Type) else {
                    continue;
                };
                if !self.in_library(module) && !seen.contains(&module) {
                    open.push(*seen.push_mut(module));
                } else if self.in_library(module)
                    && self.library("parlane::prelude", Namespace::Type) != Some(Def::Module(module))
                {
                    return true;
                }
            }
        }
        false
    }

    /// The values of that name that the globs of a module bring in, hidden ones included.
    pub fn values_of_globs(&self, scope: ScopeId, name: &Ident) -> Vec<Def> {
        let globs = self.scopes[scope].imports.iter().filter(|import| import.name.is_none());
        let value = |glob: &Import<'_>| {
            let module = self.whole(scope, &glob.path, Namespace::Type, &mut Vec::new())?;
            self.member(module, scope, &text(name), Namespace::Value, &mut Vec::new())
        };
        globs.filter_map(value).collect()
    }

    /// Whether a `use` gives the name a meaning among the types here.
    pub fn is_imported(&self, from: ScopeId, name: &Ident) -> bool {
        let mut scopes = self.blocks_around(from).chain([self.module_of(from)]);
        scopes
            .any(|scope| self.declared(scope, from, &text(name), Namespace::Type, &mut Vec::new()).is_some())
    }

    /// Whether rustc may know a value of that name here that we do not.
    pub fn may_have_unknown_value(&self, from: ScopeId, name: &Ident) -> bool {
        self.blocks_around(from).chain([self.module_of(from)]).any(|scope| {
            self.has_open_glob(scope)
                || self.declared(scope, from, &text(name), Namespace::Value, &mut Vec::new()) == Some(None)
        })
    }

    /// A name from outside could hide one of ours without our knowing, so no import may lead there.
    pub(super) fn check_imports(&self, scope: ScopeId) -> Result<()> {
        for Import { name, path, .. } in &self.scopes[scope].imports {
            if name.is_none() || !path.starts_in_known_crate() {
                self.path(scope, path, Namespace::Type)
                    .or_else(|error| self.path(scope, path, Namespace::Value).map_err(|_| error))?;
            }
        }
        Ok(())
    }
}

//! Follows paths through modules and imports.
//!
//! The library has only a part of what Rust's modules have. Where a search passes one of its modules and ends
//! elsewhere, it leaves an [`Absence`] for rustc to confirm.

use std::collections::BTreeSet;

use proc_macro2::Span;
use syn::{Error, Ident, Result};

use super::reach::Reach;
use super::{Def, Import, Items, LIBRARY, Route, ScopeId, is_for_tests, text};
use crate::scalar::Scalar;

const OUTSIDE: &str =
    "a kernel sees only `parlane::prelude`, the items of its own `#[kernels]` module, and a few of `core`";

/// The one module that has no more in Rust than in the library.
const PRELUDE: &str = "parlane::prelude";

/// Types and values can have the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Namespace {
    Type,
    Value,
}

/// That the module for which one of the library's stands has no such name either.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Absence {
    pub module: ScopeId,
    pub namespace: Namespace,
    pub name: String,
}

/// What a name stands for in one scope.
#[derive(Clone, Copy)]
struct Binding {
    /// `None` is something that kernels do not have, such as `std::fmt`, or an ambiguity of globs. It is harmless
    /// until it is used, but it hides other meanings.
    def: Option<Def>,
    reach: Reach,
}

impl Binding {
    fn public(def: Def) -> Self {
        Self { def: Some(def), reach: Reach::ALL }
    }

    /// An import passes a name on no further than it reaches itself, nor than the name did.
    fn within(self, reach: Reach) -> Self {
        Self { reach: self.reach.min(reach), ..self }
    }
}

/// Why a path leads nowhere, and at which of its names.
enum Lost<'p> {
    Missing(&'p Ident),
    /// Its binding has no `def`.
    Unknown(&'p Ident),
    /// A `super` leaves the outermost module.
    Outside(&'p Ident),
}

#[derive(Default)]
struct Search {
    /// The lookups under way, so that imports which lead back to themselves end.
    visiting: Vec<(ScopeId, Namespace, String)>,
    absences: Vec<Absence>,
}

impl<'a> Items<'a> {
    /// Follows a path as far as modules and enums take it. It gives what it reached and how many
    /// segments that took; any that remain name an associated item.
    pub fn path(&self, scope: ScopeId, path: &Route<'_>, namespace: Namespace) -> Result<(Def, usize)> {
        let mut search = Search::default();
        let (def, _, used) =
            self.follow(scope, path, namespace, &mut search).map_err(|lost| self.explain(lost))?;
        if path.is_absolute && !self.in_library(scope) {
            self.from_the_root.borrow_mut().push(path.names[0].span());
        }
        // Rust's modules with the names of primitives agree with those.
        if !matches!(def, Def::Primitive(_)) {
            self.assume(search, path.names[0].span());
        }
        Ok((def, used))
    }

    /// A library item, by its path.
    pub fn library(&self, path: &str, namespace: Namespace) -> Option<Def> {
        let mut steps = path.split("::").peekable();
        let mut def = Def::Module(LIBRARY);
        while let Some(step) = steps.next() {
            let namespace = if steps.peek().is_some() { Namespace::Type } else { namespace };
            def = self.member(def, LIBRARY, step, namespace, &mut Search::default())?.def?;
        }
        Some(def)
    }

    fn assume(&self, search: Search, span: Span) {
        for absence in search.absences {
            self.absences.borrow_mut().entry(absence).or_insert(span);
        }
    }

    fn explain(&self, lost: Lost<'_>) -> Error {
        match lost {
            Lost::Missing(name) | Lost::Unknown(name) => {
                let advice = match self.library(&format!("{PRELUDE}::{name}"), Namespace::Type) {
                    Some(_) => "add `use parlane::prelude::*;`",
                    None => "pass it as an argument, or define it in the module",
                };
                Error::new(name.span(), format!("cannot find `{name}`: {OUTSIDE}; {advice}"))
            }
            Lost::Outside(name) => {
                Error::new(name.span(), format!("`super` leads out of the `#[kernels]` module: {OUTSIDE}"))
            }
        }
    }

    /// As `path`, and with the reach of the last name that it took.
    fn follow<'p>(
        &self,
        scope: ScopeId,
        Route { is_absolute, names: path }: &Route<'p>,
        namespace: Namespace,
        search: &mut Search,
    ) -> std::result::Result<(Def, Reach, usize), Lost<'p>> {
        let space = |i: usize| if i + 1 == path.len() { namespace } else { Namespace::Type };
        let (mut def, mut reach) = (Def::Module(self.module_of(scope)), Reach::ALL);
        for (i, &ident) in path.iter().enumerate() {
            let found = match (def, text(ident).as_str()) {
                (_, name) if i == 0 && *is_absolute => self.known_crate(name).map(Binding::public),
                (_, "self") if i == 0 => Some(Binding::public(def)),
                (Def::Module(module), "super") => {
                    let parent = self.scopes[module].parent.ok_or(Lost::Outside(ident))?;
                    Some(Binding::public(Def::Module(self.module_of(parent))))
                }
                (_, name) if i == 0 => self.visible(scope, name, space(i), search),
                (_, name) => self.member(def, scope, name, space(i), search),
            };
            match (found, def) {
                (Some(found), _) => {
                    let known = found.def.filter(|&def| !self.is_module_for_tests(def));
                    (def, reach) = (known.ok_or(Lost::Unknown(ident))?, found.reach);
                }
                (None, _) if i == 0 => return Err(Lost::Missing(ident)),
                // After `use std::f32`, `f32::MAX` is still the type's constant.
                (None, Def::Module(module)) => {
                    let scalar = self.primitive_behind(module, path[i - 1]).ok_or(Lost::Missing(ident))?;
                    return Ok((Def::Primitive(scalar), Reach::ALL, i));
                }
                (None, _) => return Ok((def, reach, i)),
            }
        }
        Ok((def, reach, path.len()))
    }

    fn is_module_for_tests(&self, def: Def) -> bool {
        matches!(def, Def::Module(id) if self.scopes[id].module.is_some_and(|module| is_for_tests(&module.attrs)))
    }

    /// The primitive that has what a module lacks, if the module is written with its name. Rust's own modules have
    /// more than the library's, which is the same only for that of the primitive itself.
    fn primitive_behind(&self, module: ScopeId, written: &Ident) -> Option<Scalar> {
        let scalar = Scalar::named(&text(written))?;
        let is_known = match self.in_library(module) {
            true => self.scopes[module].module.is_some_and(|module| module.ident == *written),
            false => {
                !(self.has_open_glob(module)
                    || self.has_foreign_derive
                    || self.is_module_for_tests(Def::Module(module)))
            }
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
        search: &mut Search,
    ) -> Option<Binding> {
        let mut scopes = self.blocks_around(from).chain([self.module_of(from)]);
        if let Some(found) = scopes.find_map(|scope| self.binding(scope, name, namespace, search)) {
            return Some(found);
        }
        let is_type = namespace == Namespace::Type;
        let built_in = self.known_crate(name).or(Scalar::named(name).map(Def::Primitive)).filter(|_| is_type);
        let prelude = || {
            let prelude = self.library_root("prelude")?;
            self.member(prelude, LIBRARY, name, namespace, search)?.def
        };
        let inside = || self.library_root(name).filter(|_| self.in_library(from) && is_type);
        built_in.or_else(prelude).or_else(inside).map(Binding::public)
    }

    /// What code in `from` finds under that name in a module or an enum.
    fn member(
        &self,
        of: Def,
        from: ScopeId,
        name: &str,
        namespace: Namespace,
        search: &mut Search,
    ) -> Option<Binding> {
        let Def::Module(module) = of else { return self.variant(of, name, namespace) };
        let found = self.binding(module, name, namespace, search);
        let found = found.filter(|found| self.is_within(from, found.reach));
        if found.is_none() && !self.in_library(from) && self.is_open(module) {
            search.absences.push(Absence { module, namespace, name: name.to_owned() });
        }
        found
    }

    fn variant(&self, of: Def, name: &str, namespace: Namespace) -> Option<Binding> {
        let Def::Adt(id) = of else { return None };
        let adt = Some(&self.adts[id]).filter(|adt| adt.is_enum)?;
        let index = adt.variants.iter().position(|variant| text(variant.name) == name)?;
        adt.variants[index].is_in(namespace).then(|| Binding {
            def: Some(Def::Variant(id, index)),
            reach: self.reach_of(of, Namespace::Type),
        })
    }

    /// What one scope declares or imports under that name. `Some(None)` is as for `Binding::def`.
    pub fn declared(&self, scope: ScopeId, name: &str, namespace: Namespace) -> Option<Option<Def>> {
        let mut search = Search::default();
        let found = self.binding(scope, name, namespace, &mut search)?.def;
        // Nothing can hide an import as `_`.
        if found.is_some() && !name.starts_with("_ ") {
            self.assume(search, Span::call_site());
        }
        Some(found)
    }

    /// The user's modules in which code in `from` can see that type or trait under that name.
    pub fn modules_with(&self, def: Def, name: &Ident, from: ScopeId) -> impl Iterator<Item = ScopeId> {
        let name = text(name);
        (0..self.scopes.len()).filter(move |&scope| {
            let found = || self.binding(scope, &name, Namespace::Type, &mut Search::default());
            !self.in_library(scope)
                && self.scopes[scope].block.is_none()
                && found().is_some_and(|found| found.def == Some(def) && self.is_within(from, found.reach))
        })
    }

    /// Whether each name in some code means the same in both scopes, as the start of a path.
    pub fn agree_on(&self, names: &BTreeSet<Ident>, first: ScopeId, second: ScopeId) -> bool {
        let meaning = |scope, name: &Ident, namespace| {
            let mut around = self.blocks_around(scope).chain([self.module_of(scope)]);
            let found = around.find_map(|scope| Some((scope, self.declared(scope, &text(name), namespace)?)));
            // What kernels lack is the same only if one import brings it.
            found.map(|(scope, def)| def.ok_or(scope))
        };
        names.iter().all(|name| match name == "self" || name == "super" {
            true => self.module_of(first) == self.module_of(second),
            false => [Namespace::Type, Namespace::Value]
                .into_iter()
                .all(|namespace| meaning(first, name, namespace) == meaning(second, name, namespace)),
        })
    }

    /// The type of that name that the scope's globs bring in, even if something hides it.
    pub fn type_of_globs(&self, scope: ScopeId, name: &str) -> Option<Def> {
        self.imported_by_globs(scope, name, Namespace::Type, &mut Search::default())?.def
    }

    fn binding(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        search: &mut Search,
    ) -> Option<Binding> {
        let key = (scope, namespace, name.to_owned());
        if let Some(&def) = self.scopes[scope].names.get(&(namespace, key.2.clone())) {
            return Some(Binding { def: Some(def), reach: self.reach_of(def, namespace) });
        }
        if search.visiting.contains(&key) {
            return None;
        }
        search.visiting.push(key);
        let found = self.imported_by_name(scope, name, namespace, search);
        let found = found.or_else(|| self.imported_by_globs(scope, name, namespace, search));
        search.visiting.pop();
        found
    }

    fn imported_by_name(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        search: &mut Search,
    ) -> Option<Binding> {
        let other = if namespace == Namespace::Type { Namespace::Value } else { Namespace::Type };
        let names_it = |import: &&Import<'_>| {
            import.name.as_deref() == Some(name) && (namespace == Namespace::Type || !import.is_type_only)
        };
        let mut unknown = None;
        for import in self.scopes[scope].imports.iter().filter(names_it) {
            let reach = self.reach(scope, import.vis);
            let source = self.whole(scope, &import.path, namespace, search);
            // What this finds missing decides nothing.
            let mut aside = Search { visiting: search.visiting.clone(), absences: Vec::new() };
            match source {
                Ok(found) => return Some(found.within(reach)),
                Err(Lost::Missing(_)) if self.whole(scope, &import.path, other, &mut aside).is_ok() => {}
                Err(_) => unknown = Some(Binding { def: None, reach }),
            }
        }
        unknown
    }

    fn imported_by_globs(
        &self,
        scope: ScopeId,
        name: &str,
        namespace: Namespace,
        search: &mut Search,
    ) -> Option<Binding> {
        // A glob of a crate's module brings in no crate, and asking would start this search anew.
        let is_idle =
            |glob: &Import<'_>| self.known_crate(name).is_some() && glob.path.starts_in_known_crate();
        let brought = self.globs(scope).filter(|glob| !is_idle(glob)).filter_map(|glob| {
            let source = self.whole(scope, &glob.path, Namespace::Type, search).ok()?.def?;
            Some(self.member(source, scope, name, namespace, search)?.within(self.reach(scope, glob.vis)))
        });
        brought.reduce(|a, b| Binding { def: a.def.filter(|_| a.def == b.def), reach: a.reach.max(b.reach) })
    }

    fn globs(&self, scope: ScopeId) -> impl Iterator<Item = &Import<'a>> {
        self.scopes[scope].imports.iter().filter(|import| import.name.is_none())
    }

    /// What a path names, if it takes no step into a type.
    fn whole<'p>(
        &self,
        scope: ScopeId,
        path: &Route<'p>,
        namespace: Namespace,
        search: &mut Search,
    ) -> std::result::Result<Binding, Lost<'p>> {
        let (def, reach, used) = self.follow(scope, path, namespace, search)?;
        path.names.get(used).map_or(Ok(Binding { def: Some(def), reach }), |rest| Err(Lost::Missing(rest)))
    }

    /// Whether a block around `inner`, but not around `outer`, has that name. It then hides a local or a
    /// generic parameter of `outer`.
    pub fn is_hidden(&self, name: &Ident, namespace: Namespace, inner: ScopeId, outer: ScopeId) -> bool {
        let mut search = Search::default();
        let mut blocks = self.blocks_around(inner).take_while(|&block| block != outer);
        let is_hidden =
            blocks.any(|block| self.binding(block, &text(name), namespace, &mut search).is_some());
        if !is_hidden {
            self.assume(search, name.span());
        }
        is_hidden
    }

    /// Whether it stands for a module that has more in Rust.
    fn is_open(&self, module: ScopeId) -> bool {
        self.in_library(module) && self.library(PRELUDE, Namespace::Type) != Some(Def::Module(module))
    }

    /// Whether the scope has a glob that may bring in more of Rust's library than ours has.
    pub fn has_open_glob(&self, scope: ScopeId) -> bool {
        let (mut left, mut seen) = (vec![scope], vec![scope]);
        while let Some(scope) = left.pop() {
            for glob in self.globs(scope) {
                match self.whole(scope, &glob.path, Namespace::Type, &mut Search::default()) {
                    Ok(Binding { def: Some(Def::Module(module)), .. }) if !seen.contains(&module) => {
                        if self.is_open(module) {
                            return true;
                        }
                        left.push(*seen.push_mut(module));
                    }
                    _ => {}
                }
            }
        }
        false
    }

    /// Whether a path that kernels cannot follow to its end names a type or a trait of Rust's. A module can
    /// import only its own items and those of the known crates.
    pub fn leads_into_rust(&self, from: ScopeId, path: &Route<'_>) -> bool {
        let (mut modules, last) = (path.clone(), text(path.names[path.names.len() - 1]));
        let is_imported = |scope| self.declared(scope, &last, Namespace::Type).is_some();
        if path.names.len() == 1 {
            return self.blocks_around(from).chain([self.module_of(from)]).any(is_imported);
        }
        modules.names.pop();
        let holder = self.whole(from, &modules, Namespace::Type, &mut Search::default());
        path.starts_in_known_crate()
            || matches!(holder, Ok(Binding { def: Some(Def::Module(id)), .. }) if self.in_library(id) || is_imported(id))
    }

    /// Whether rustc may know a value of that name here that we do not.
    pub fn may_have_unknown_value(&self, from: ScopeId, name: &Ident) -> bool {
        let may_have_it = |scope| {
            self.has_open_glob(scope) || self.declared(scope, &text(name), Namespace::Value) == Some(None)
        };
        self.has_foreign_derive || self.blocks_around(from).chain([self.module_of(from)]).any(may_have_it)
    }

    /// Whether the name has a meaning in that module which an item of the same name there would hide.
    pub fn can_be_hidden(&self, module: ScopeId, name: &Ident) -> bool {
        let (name, search) = (text(name), &mut Search::default());
        [Namespace::Type, Namespace::Value].into_iter().any(|namespace| {
            !self.scopes[module].names.contains_key(&(namespace, name.clone()))
                && self.imported_by_name(module, &name, namespace, search).is_none()
                && self.visible(module, &name, namespace, search).is_some_and(|found| found.def.is_some())
        })
    }

    /// A name from outside could hide one of ours without our knowing, so no import may lead there.
    pub(super) fn check_imports(&self, scope: ScopeId) -> Result<()> {
        for Import { name, path, is_type_only, .. } in &self.scopes[scope].imports {
            let refuse = |message| Err(Error::new(path.names[0].span(), message));
            // rustc imports a name from every namespace, in which a crate or the code around a closure may
            // have it too.
            if name.is_some() && path.names.len() == 1 && !is_type_only && !self.in_library(scope) {
                return refuse(
                    "kernels cannot tell all that a lone name imports; write a path, such as `self::name`",
                );
            }
            if name.is_none() || !path.starts_in_known_crate() {
                let (def, used) = self.path(scope, path, Namespace::Type).or_else(|error| match name {
                    Some(_) if !is_type_only => self.path(scope, path, Namespace::Value).map_err(|_| error),
                    _ => Err(error),
                })?;
                if matches!(def, Def::Primitive(_)) || used < path.names.len() {
                    return refuse(
                        "kernels import only from modules and enums; write the path where it is used",
                    );
                }
            }
            // What a derive has declared in that module could hide a variable here.
            let mut source = path.clone();
            source.names.truncate(path.names.len() - usize::from(name.is_some()));
            let is_users_module = || match self.path(scope, &source, Namespace::Type) {
                Ok((Def::Module(module), _)) => !self.in_library(module),
                _ => false,
            };
            let is_users_module = || source.names.is_empty() || is_users_module();
            if self.has_foreign_derive && self.scopes[scope].block.is_some() && is_users_module() {
                return refuse(
                    "another crate's derive may declare any name; move this import out of its function",
                );
            }
        }
        Ok(())
    }
}

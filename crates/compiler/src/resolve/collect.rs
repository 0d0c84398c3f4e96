//! Gathers the items of a module, and refuses those whose meaning cannot be known here.

use std::ptr;

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Error, Fields, Ident, ImplItem, Item, Result, StaticMutability, TraitItem, UseTree};

use super::attributes::{TOOLS, check_attribute, has_foreign_derive, is_trusted};
use super::{
    Adt, Alias, Const, Def, Function, Home, Impl, Import, Items, LIBRARY, MACROS, Namespace, Route, Scope,
    ScopeId, Trait, Variant, is_for_tests, standard_name, text,
};
use crate::scalar::Scalar;
use crate::tokens::{macros_in, mentions};

const INCLUDES: &str = "parlane cannot give another file its math; write that code here";

impl<'a> Items<'a> {
    pub fn with_library(library: &'a [Item]) -> Self {
        let mut items = Self::default();
        items.scopes.push(Scope { in_library: true, ..Scope::default() });
        items
            .add(LIBRARY, |collector| library.iter().for_each(|item| collector.visit_item(item)))
            .expect("the library is valid");
        items
    }

    /// Adds the user's module, and gives its scope.
    pub fn add_module(&mut self, content: &'a [Item]) -> Result<ScopeId> {
        self.scopes.push(Scope::default());
        let scope = self.scopes.len() - 1;
        self.add(scope, |collector| content.iter().for_each(|item| collector.visit_item(item)))?;
        Ok(scope)
    }

    fn add(&mut self, scope: ScopeId, visit: impl FnOnce(&mut Collector<'a, '_>)) -> Result<()> {
        let impls = self.impls.len();
        let mut collector = Collector { items: self, scope, within: None, beside_macro: false, error: None };
        visit(&mut collector);
        collector.error.map_or(Ok(()), Err)?;
        (scope..self.scopes.len()).try_for_each(|scope| self.check_imports(scope))?;
        (impls..self.impls.len()).for_each(|id| self.add_members(id));
        Ok(())
    }

    /// Lists an `impl`'s items, and those that it inherits from its trait.
    fn add_members(&mut self, id: usize) {
        let Impl { scope, item, .. } = self.impls[id];
        if let Some((path, _)) = &item.trait_ {
            match self.path(scope, &Route::of(path), Namespace::Type) {
                Ok((Def::Trait(found), _)) => self.impls[id].implements = Some(found),
                // Such as `Display`: it is for the host.
                _ => return,
            }
        }
        let home = Home::in_impl(scope, id);
        for member in &item.items {
            let (name, vis, def) = match member {
                ImplItem::Fn(f) => {
                    let function = Function { home, attrs: &f.attrs, sig: &f.sig, block: &f.block };
                    (&f.sig.ident, &f.vis, self.function(function))
                }
                ImplItem::Const(c) => (
                    &c.ident,
                    &c.vis,
                    self.constant(Const { home, name: &c.ident, ty: &c.ty, value: &c.expr }),
                ),
                ImplItem::Type(t) => (
                    &t.ident,
                    &t.vis,
                    self.alias(Alias { home, name: &t.ident, generics: &t.generics, ty: &t.ty }),
                ),
                _ => continue,
            };
            // rustc refuses any other, unless it has found another trait than we have.
            let is_declared = |id: usize| matches!(def, Def::Alias(_)) || self.traits[id].declares(name);
            if !self.impls[id].implements.is_none_or(is_declared) {
                continue;
            }
            if item.trait_.is_none() {
                self.visibilities.insert(def, (scope, vis));
            }
            self.associate(name, id, def);
        }
        let Some(&Trait { scope, item }) = self.impls[id].implements.map(|found| &self.traits[found]) else {
            return;
        };
        let home = Home { scope, in_trait: true, ..home };
        for member in &item.items {
            let (name, def) = match member {
                TraitItem::Fn(f @ syn::TraitItemFn { default: Some(block), .. }) => {
                    (&f.sig.ident, self.function(Function { home, attrs: &f.attrs, sig: &f.sig, block }))
                }
                TraitItem::Const(c @ syn::TraitItemConst { default: Some((_, value)), .. }) => {
                    (&c.ident, self.constant(Const { home, name: &c.ident, ty: &c.ty, value }))
                }
                _ => continue,
            };
            self.associate(name, id, def);
        }
    }

    /// An `impl`'s own item comes first, and so hides its trait's default.
    fn associate(&mut self, name: &Ident, owner: usize, def: Def) {
        let list = self.associated.entry(text(name)).or_default();
        if list.iter().all(|&(other, _)| other != owner) {
            list.push((owner, def));
        }
    }

    fn function(&mut self, function: Function<'a>) -> Def {
        self.functions.push(function);
        Def::Function(self.functions.len() - 1)
    }

    fn constant(&mut self, constant: Const<'a>) -> Def {
        self.consts.push(constant);
        Def::Const(self.consts.len() - 1)
    }

    fn alias(&mut self, alias: Alias<'a>) -> Def {
        self.aliases.push(alias);
        Def::Alias(self.aliases.len() - 1)
    }
}

struct Collector<'a, 'i> {
    items: &'i mut Items<'a>,
    /// As in `Scope`.
    within: Option<usize>,
    scope: ScopeId,
    /// Whether a block around has a macro that may declare items, and so give any name another meaning.
    beside_macro: bool,
    error: Option<Error>,
}

impl<'a> Collector<'a, '_> {
    fn refuse(&mut self, tokens: impl quote::ToTokens, message: &str) {
        self.error.get_or_insert_with(|| Error::new_spanned(tokens, message));
    }

    fn name(&mut self, namespace: Namespace, name: &Ident, vis: &'a syn::Visibility, def: Def) {
        if namespace == Namespace::Type
            && Route::single(name).starts_in_known_crate()
            && !self.items.in_library(self.scope)
        {
            self.refuse(name, "in kernels this name is that of a crate; choose another");
        }
        self.items.scopes[self.scope].names.insert((namespace, text(name)), def);
        self.items.visibilities.insert(def, (self.scope, vis));
    }

    fn nested(&mut self, scope: Scope<'a>, visit: impl FnOnce(&mut Self)) -> ScopeId {
        let (parent, inner) = (self.scope, self.items.scopes.len());
        let in_library = self.items.in_library(parent);
        self.items.scopes.push(Scope { parent: Some(parent), in_library, within: self.within, ..scope });
        self.scope = inner;
        visit(self);
        self.scope = parent;
        inner
    }

    fn adt(&mut self, vis: &'a syn::Visibility, adt: Adt<'a>) {
        let def = Def::Adt(self.items.adts.len());
        if !adt.is_enum && !matches!(adt.variants[0].fields, Fields::Named(_)) {
            self.name(Namespace::Value, adt.name, vis, def);
        }
        self.name(Namespace::Type, adt.name, vis, def);
        self.items.adts.push(adt);
    }

    fn import(&mut self, vis: &'a syn::Visibility, mut path: Route<'a>, tree: &'a UseTree) {
        let (last, rename) = match tree {
            UseTree::Path(step) => {
                path.names.push(&step.ident);
                return self.import(vis, path, &step.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(vis, path.clone(), tree));
            }
            UseTree::Glob(_) => {
                let glob = Import { name: None, path, is_type_only: false, vis };
                return self.items.scopes[self.scope].imports.push(glob);
            }
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(&rename.rename)),
        };
        let is_type_only = last == "self";
        if !is_type_only || path.names.is_empty() {
            path.names.push(last);
        }
        let original = text(path.names[path.names.len() - 1]);
        let mut name = rename.map_or_else(|| original.clone(), text);
        if name == "_" {
            // No code can name it, and it hides no other.
            name = format!("_ {} {}", self.scope, self.items.scopes[self.scope].imports.len());
        } else if name != original && is_trusted(&name) {
            self.refuse(tree, "in kernels this name is that of a macro or an attribute; choose another");
        } else if name != original && Scalar::named(&name).is_some() {
            self.refuse(tree, "in kernels this name is that of a number's type; choose another");
        } else if name != original && original == "include" {
            self.refuse(tree, INCLUDES);
        } else if name != original && original == "Copy" {
            self.refuse(tree, "kernels know the derive of `Copy` by its name, so it cannot be renamed");
        }
        self.items.scopes[self.scope].imports.push(Import { name: Some(name), path, is_type_only, vis });
    }

    fn module(&mut self, module: &'a syn::ItemMod) {
        if TOOLS.contains(&text(&module.ident).as_str()) && !self.items.in_library(self.scope) {
            self.refuse(
                &module.ident,
                "in kernels this name starts the path of an attribute; choose another",
            );
        }
        let scope = Scope { module: Some(module), ..Scope::default() };
        // One that is for tests counts as empty, so that its name hides what it hides from rustc.
        let inner = self.nested(scope, |collector| match module.content {
            _ if is_for_tests(&module.attrs) => collector.module_for_tests(module),
            Some(_) => visit::visit_item_mod(collector, module),
            None => {
                collector.refuse(module, "a module inside `#[kernels]` is written inline: `mod name { ... }`")
            }
        });
        self.name(Namespace::Type, &module.ident, &module.vis, Def::Module(inner));
    }

    /// Its items are never seen, so it must have no way to reach the code around it but by its impls.
    fn module_for_tests(&mut self, module: &'a syn::ItemMod) {
        self.items.may_have_unseen_impl = true;
        let is_for_module =
            |attr: &&syn::Attribute| attr.path().is_ident("cfg") || attr.path().is_ident("path");
        module.attrs.iter().filter(|attr| !is_for_module(attr)).for_each(|attr| self.visit_attribute(attr));
    }

    fn implementation(&mut self, item: &'a syn::ItemImpl) {
        let (id, outer) = (self.items.impls.len(), self.within);
        match &item.trait_ {
            Some((path, _)) if path.segments.last().is_some_and(|last| last.ident == "Drop") => {
                self.refuse(path, "kernels have no destructors; call a method instead");
            }
            // It is then as one outside the module.
            _ if self.beside_macro => {}
            _ => self.items.impls.push(Impl { scope: self.scope, item, implements: None }),
        }
        if item.trait_.is_some() && self.items.impls.len() > id {
            self.within = Some(id);
        }
        visit::visit_item_impl(self, item);
        self.within = outer;
    }
}

/// Whether it is one of the macros that kernels have.
fn is_standard(invocation: &syn::Macro) -> bool {
    standard_name(invocation).is_some_and(|name| MACROS.iter().any(|known| name == known))
}

/// Why an item of a kind that kernels lack is refused.
fn advice(item: &Item) -> &'static str {
    match item {
        Item::Static(_) => "kernels have no mutable statics; take a `&[Atomic<T>]` parameter",
        Item::Macro(_) => {
            "kernels are compiled before macros expand; write a generic function, or move this out of the module"
        }
        _ => {
            "a `#[kernels]` module holds functions, types, constants, traits, impls and modules; \
             move this out of it"
        }
    }
}

impl<'a> Visit<'a> for Collector<'a, '_> {
    fn visit_item(&mut self, item: &'a Item) {
        let (scope, home) = (self.scope, Home::free(self.scope));
        match item {
            Item::Mod(module) => return self.module(module),
            Item::Fn(f) => {
                let def =
                    self.items.function(Function { home, attrs: &f.attrs, sig: &f.sig, block: &f.block });
                self.name(Namespace::Value, &f.sig.ident, &f.vis, def);
            }
            Item::Const(syn::ItemConst { vis, ident, ty, expr, .. })
            | Item::Static(syn::ItemStatic {
                vis,
                ident,
                ty,
                expr,
                mutability: StaticMutability::None,
                ..
            }) => {
                let def = self.items.constant(Const { home, name: ident, ty, value: expr });
                self.name(Namespace::Value, ident, vis, def);
            }
            Item::Type(alias) => {
                let def = self.items.alias(Alias {
                    home,
                    name: &alias.ident,
                    generics: &alias.generics,
                    ty: &alias.ty,
                });
                self.name(Namespace::Type, &alias.ident, &alias.vis, def);
            }
            Item::Struct(syn::ItemStruct { vis, ident: name, attrs, generics, fields, .. }) => {
                let variants = vec![Variant { name, attrs, fields, discriminant: None }];
                self.adt(vis, Adt { scope, name, attrs, generics, is_enum: false, variants });
            }
            Item::Enum(syn::ItemEnum { vis, ident: name, attrs, generics, variants, .. }) => {
                let variant = |v: &'a syn::Variant| Variant {
                    name: &v.ident,
                    attrs: &v.attrs,
                    fields: &v.fields,
                    discriminant: v.discriminant.as_ref().map(|(_, value)| value),
                };
                let variants = variants.iter().map(variant).collect();
                self.adt(vis, Adt { scope, name, attrs, generics, is_enum: true, variants });
            }
            Item::Trait(item) => {
                self.name(Namespace::Type, &item.ident, &item.vis, Def::Trait(self.items.traits.len()));
                self.items.traits.push(Trait { scope, item });
            }
            Item::Impl(item) => return self.implementation(item),
            Item::Use(import) => {
                if !self.items.in_library(scope) {
                    self.items.from_the_root.get_mut().push(import.tree.span());
                }
                let start = Route { is_absolute: import.leading_colon.is_some(), names: Vec::new() };
                self.import(&import.vis, start, &import.tree);
            }
            _ => self.refuse(item, advice(item)),
        }
        visit::visit_item(self, item);
    }

    fn visit_impl_item_macro(&mut self, item: &'a syn::ImplItemMacro) {
        self.refuse(item, "kernels are compiled before macros expand; write these items out");
    }

    fn visit_trait_item_macro(&mut self, item: &'a syn::TraitItemMacro) {
        self.refuse(item, "kernels are compiled before macros expand; write these items out");
    }

    /// A macro's arguments are parsed only where a kernel reaches them, and can have attributes too.
    fn visit_macro(&mut self, invocation: &'a syn::Macro) {
        self.items.may_have_unseen_impl |= !self.items.in_library(self.scope)
            && (!is_standard(invocation)
                || mentions(&invocation.tokens, &|word| word == "impl")
                || !macros_in(invocation.tokens.clone()).is_empty());
        if macros_in(invocation.to_token_stream()).iter().any(|name| text(name) == "include") {
            self.refuse(invocation, INCLUDES);
        }
        if is_standard(invocation)
            && let Some(mark) = crate::tokens::find_mark(invocation.tokens.clone(), '#')
        {
            self.refuse(mark, "kernels have no attributes inside a macro's arguments; use a `let` before it");
        }
    }

    fn visit_block(&mut self, block: &'a syn::Block) {
        let is_unknown = |stmt: &syn::Stmt| match stmt {
            syn::Stmt::Macro(syn::StmtMacro { mac, .. })
            | syn::Stmt::Expr(syn::Expr::Macro(syn::ExprMacro { mac, .. }), _) => !is_standard(mac),
            _ => false,
        };
        let outer = self.beside_macro;
        self.beside_macro |= !self.items.in_library(self.scope) && block.stmts.iter().any(is_unknown);
        if block.stmts.iter().any(|stmt| matches!(stmt, syn::Stmt::Item(_))) {
            let scope = Scope { block: Some(block), ..Scope::default() };
            let inner = self.nested(scope, |collector| visit::visit_block(collector, block));
            self.items.blocks.insert(ptr::from_ref(block), inner);
        } else {
            visit::visit_block(self, block);
        }
        self.beside_macro = outer;
    }

    fn visit_vis_restricted(&mut self, vis: &'a syn::VisRestricted) {
        if self.items.is_doubtful(self.scope, &vis.path) {
            self.refuse(vis, "kernels cannot tell which module this is; name it with `self` or `super`");
        }
    }

    fn visit_attribute(&mut self, attr: &'a syn::Attribute) {
        if let Err(error) = check_attribute(attr)
            && !self.items.in_library(self.scope)
        {
            self.refuse(attr, &error.to_string());
        }
        if has_foreign_derive(attr) && !self.items.in_library(self.scope) {
            self.items.has_foreign_derive = true;
            self.items.may_have_unseen_impl = true;
            // What it declares there could hide a variable, of which rustc cannot be asked.
            if self.items.scopes[self.scope].block.is_some() {
                self.refuse(
                    attr,
                    "another crate's derive may declare any name; move this type out of its function",
                );
            }
        }
    }
}

//! Gathers the items of a module, and refuses those whose meaning cannot be known here.

use std::ptr;

use syn::visit::{self, Visit};
use syn::{Error, Fields, Ident, ImplItem, Item, Result, TraitItem, UseTree};

use super::{
    Adt, Alias, Const, Def, Function, Home, Impl, Items, LIBRARY, Namespace, Scope, ScopeId, Trait, Variant,
    is_for_tests, text,
};

/// Attributes that leave the meaning of the code as it is.
const HARMLESS: [&str; 18] = [
    "allow",
    "clippy",
    "cold",
    "default",
    "deny",
    "deprecated",
    "derive",
    "doc",
    "expect",
    "forbid",
    "inline",
    "kernel",
    "must_use",
    "non_exhaustive",
    "repr",
    "rustfmt",
    "track_caller",
    "warn",
];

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
        let mut collector = Collector { items: self, scope, error: None };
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
            let names: Vec<_> = path.segments.iter().map(|segment| &segment.ident).collect();
            match self.path(scope, &names, Namespace::Type) {
                Ok((Def::Trait(found), _)) => self.impls[id].implements = Some(found),
                // Such as `Display`: it is for the host.
                _ => return,
            }
        }
        let home = Home { scope, owner: Some(id) };
        for member in &item.items {
            let (name, def) = match member {
                ImplItem::Fn(f) => (
                    &f.sig.ident,
                    self.function(Function { home, attrs: &f.attrs, sig: &f.sig, block: &f.block }),
                ),
                ImplItem::Const(c) => {
                    (&c.ident, self.constant(Const { home, name: &c.ident, ty: &c.ty, value: &c.expr }))
                }
                ImplItem::Type(t) => (&t.ident, self.alias(Alias { home, generics: &t.generics, ty: &t.ty })),
                _ => continue,
            };
            self.associate(name, id, def);
        }
        let Some(&Trait { scope, item }) = self.impls[id].implements.map(|found| &self.traits[found]) else {
            return;
        };
        let home = Home { scope, ..home };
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

fn is_private(vis: &syn::Visibility) -> bool {
    matches!(vis, syn::Visibility::Inherited)
}

struct Collector<'a, 'i> {
    items: &'i mut Items<'a>,
    scope: ScopeId,
    error: Option<Error>,
}

impl<'a> Collector<'a, '_> {
    fn refuse(&mut self, tokens: impl quote::ToTokens, message: &str) {
        self.error.get_or_insert_with(|| Error::new_spanned(tokens, message));
    }

    fn name(&mut self, namespace: Namespace, name: &Ident, def: Def) {
        self.items.scopes[self.scope].names.insert((namespace, text(name)), def);
    }

    fn nested(&mut self, is_block: bool, visit: impl FnOnce(&mut Self)) -> ScopeId {
        let (parent, inner) = (self.scope, self.items.scopes.len());
        let in_library = self.items.in_library(parent);
        self.items.scopes.push(Scope { parent: Some(parent), is_block, in_library, ..Scope::default() });
        self.scope = inner;
        visit(self);
        self.scope = parent;
        inner
    }

    fn adt(
        &mut self,
        name: &'a Ident,
        attrs: &'a [syn::Attribute],
        generics: &'a syn::Generics,
        is_enum: bool,
        variants: Vec<Variant<'a>>,
    ) {
        let def = Def::Adt(self.items.adts.len());
        if !is_enum && !matches!(variants[0].fields, Fields::Named(_)) {
            self.name(Namespace::Value, name, def);
        }
        self.name(Namespace::Type, name, def);
        self.items.adts.push(Adt { scope: self.scope, name, attrs, generics, is_enum, variants });
    }

    fn import(&mut self, mut path: Vec<&'a Ident>, tree: &'a UseTree) {
        let (last, name) = match tree {
            UseTree::Path(step) => {
                path.push(&step.ident);
                return self.import(path, &step.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.import(path.clone(), tree));
            }
            UseTree::Glob(_) => return self.items.scopes[self.scope].imports.push((None, path)),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(&rename.rename)),
        };
        if last != "self" || path.is_empty() {
            path.push(last);
        }
        self.items.scopes[self.scope].imports.push((Some(text(name.unwrap_or(path[path.len() - 1]))), path));
    }
}

impl<'a> Visit<'a> for Collector<'a, '_> {
    fn visit_item(&mut self, item: &'a Item) {
        let home = Home { scope: self.scope, owner: None };
        if let Item::Fn(syn::ItemFn { vis, sig: syn::Signature { ident, .. }, .. })
        | Item::Const(syn::ItemConst { vis, ident, .. })
        | Item::Static(syn::ItemStatic { vis, ident, .. })
        | Item::Type(syn::ItemType { vis, ident, .. })
        | Item::Struct(syn::ItemStruct { vis, ident, .. })
        | Item::Enum(syn::ItemEnum { vis, ident, .. })
        | Item::Mod(syn::ItemMod { vis, ident, .. }) = item
            && is_private(vis)
        {
            self.items.scopes[self.scope].private.insert(text(ident));
        }
        match item {
            Item::Mod(module) if is_for_tests(&module.attrs) => return,
            Item::Mod(module) => {
                if module.content.is_none() {
                    self.refuse(module, "a module inside `#[kernels]` is written inline: `mod name { ... }`");
                }
                let inner = self.nested(false, |collector| visit::visit_item_mod(collector, module));
                return self.name(Namespace::Type, &module.ident, Def::Module(inner));
            }
            Item::Fn(f) => {
                let def = self.items.function(Function { home, attrs: &f.attrs, sig: &f.sig, block: &f.block });
                self.name(Namespace::Value, &f.sig.ident, def);
            }
            Item::Const(syn::ItemConst { ident, ty, expr, .. })
            | Item::Static(syn::ItemStatic { ident, ty, expr, mutability: syn::StaticMutability::None, .. }) => {
                let def = self.items.constant(Const { home, name: ident, ty, value: expr });
                self.name(Namespace::Value, ident, def);
            }
            Item::Type(alias) => {
                let def = self.items.alias(Alias { home, generics: &alias.generics, ty: &alias.ty });
                self.name(Namespace::Type, &alias.ident, def);
            }
            Item::Struct(s) => {
                self.adt(&s.ident, &s.attrs, &s.generics, false, vec![Variant { name: &s.ident, attrs: &s.attrs, fields: &s.fields, discriminant: None }]);
            }
            Item::Enum(e) => {
                let variant = |v: &'a syn::Variant| Variant {
                    name: &v.ident,
                    attrs: &v.attrs,
                    fields: &v.fields,
                    discriminant: v.discriminant.as_ref().map(|(_, value)| value),
                };
                self.adt(&e.ident, &e.attrs, &e.generics, true, e.variants.iter().map(variant).collect());
            }
            Item::Trait(item) => {
                self.name(Namespace::Type, &item.ident, Def::Trait(self.items.traits.len()));
                self.items.traits.push(Trait { scope: self.scope, item });
            }
            Item::Impl(syn::ItemImpl { trait_: Some((path, _)), .. }) if path.segments.last().is_some_and(|last| last.ident == "Drop") => {
self.refuse(path, "kernels have no destructors; call a method instead");
}
Item::Impl(item) => self.items.impls.push(Impl { scope: self.scope, item, implements: None }),
            Item::Use(import) => {
                let before = self.items.scopes[self.scope].imports.len();
                self.import(Vec::new(), &import.tree);
                let Scope { imports, private, .. } = &mut self.items.scopes[self.scope];
                private.extend(imports[before..].iter().filter(|_| is_private(&import.vis)).filter_map(|(name, _)| name.clone()));
            }
            Item::Static(_) => self.refuse(item, "kernels have no mutable statics; take a `&[Atomic<T>]` parameter"),
            Item::Macro(_) => self.refuse(item, "kernels are compiled before macros expand; write a generic function, or move this out of the module"),
            _ => self.refuse(item, "a `#[kernels]` module holds functions, types, constants, traits, impls and modules; move this out of it"),
        }
        visit::visit_item(self, item);
    }

    fn visit_impl_item_macro(&mut self, item: &'a syn::ImplItemMacro) {
        self.refuse(item, "kernels are compiled before macros expand; write these items out");
    }

    fn visit_block(&mut self, block: &'a syn::Block) {
        if block.stmts.iter().any(|stmt| matches!(stmt, syn::Stmt::Item(_))) {
            let inner = self.nested(true, |collector| visit::visit_block(collector, block));
            self.items.blocks.insert(ptr::from_ref(block), inner);
        } else {
            visit::visit_block(self, block);
        }
    }

    fn visit_attribute(&mut self, attr: &'a syn::Attribute) {
        let name = text(&attr.path().segments[0].ident);
        let derives_only = || {
            name == "cfg_attr"
                && attr.meta.require_list().is_ok_and(|list| {
                    let mut after_condition =
                        list.tokens.clone().into_iter().skip_while(|token| token.to_string() != ",");
                    after_condition.all(
                        |token| !matches!(&token, proc_macro2::TokenTree::Ident(name) if name != "derive"),
                    )
                })
        };
        if name == "cfg" {
            self.refuse(
                attr,
                "kernels are compiled before `cfg` applies; put it on the whole `#[kernels]` module",
            );
        } else if !HARMLESS.contains(&name.as_str())
            && name != "parlane"
            && name != "serde"
            && !derives_only()
            && !self.items.in_library(self.scope)
        {
            self.refuse(attr, "this attribute may change the code in ways that the kernel compiler cannot see; move the item out of the module");
        }
    }
}

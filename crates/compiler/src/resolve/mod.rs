//! Name resolution: which items exist, and what each path means.

mod attributes;
mod collect;
mod lookup;
mod projections;
mod raw;
mod reach;
mod traits;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use proc_macro2::{Span, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident};

pub use attributes::{OF_HOST, check_attribute, check_attribute_of_module, is_known_macro};
pub use lookup::{Absence, Namespace};
pub use raw::{drop_raw_marks, without_raw_marks};
pub use traits::{COMMON, COMMON_ITEMS};

use crate::scalar::Scalar;
use crate::tokens::{find_path_from, mentions};

/// An index into [`Items::scopes`].
pub type ScopeId = usize;

/// What a name stands for. Each number is an index into the matching list of [`Items`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Def {
    Module(ScopeId),
    Function(usize),
    Const(usize),
    Adt(usize),
    /// An enum and one of its variants.
    Variant(usize, usize),
    Alias(usize),
    Trait(usize),
    Primitive(Scalar),
}

/// A module, or a block that has items.
#[derive(Default)]
pub struct Scope<'a> {
    /// `None` for the user's outermost module, and for the library's.
    pub parent: Option<ScopeId>,
    /// The module, unless it is an outermost one.
    pub module: Option<&'a syn::ItemMod>,
    pub block: Option<&'a syn::Block>,
    pub in_library: bool,
    /// The innermost impl of a trait around it.
    pub within: Option<usize>,
    names: HashMap<(Namespace, String), Def>,
    imports: Vec<Import<'a>>,
}

/// One name or glob of a `use`.
struct Import<'a> {
    /// The name that it brings in. A glob has none.
    name: Option<String>,
    path: Route<'a>,
    /// Whether it is written `path::{self}`.
    is_type_only: bool,
    vis: &'a syn::Visibility,
}

/// The names of a path.
#[derive(Clone, Default)]
pub struct Route<'a> {
    /// Whether it starts with `::`, and so with a crate.
    is_absolute: bool,
    pub names: Vec<&'a Ident>,
}

impl<'a> Route<'a> {
    /// The first `count` segments of the path.
    pub fn prefix(path: &'a syn::Path, count: usize) -> Self {
        let names = path.segments.iter().take(count).map(|segment| &segment.ident).collect();
        Self { is_absolute: path.leading_colon.is_some(), names }
    }

    pub fn of(path: &'a syn::Path) -> Self {
        Self::prefix(path, path.segments.len())
    }

    pub fn single(name: &'a Ident) -> Self {
        Self { is_absolute: false, names: vec![name] }
    }

    /// Whether it starts with the name of a crate that the library stands for.
    pub fn starts_in_known_crate(&self) -> bool {
        ["core", "std", "parlane"].iter().any(|root| self.names[0] == root)
    }
}

/// Where an item was written.
#[derive(Clone, Copy)]
pub struct Home {
    pub scope: ScopeId,
    /// The `impl` that it belongs to.
    pub owner: Option<usize>,
    /// Whether it is a default in that `impl`'s trait.
    pub in_trait: bool,
}

impl Home {
    pub fn free(scope: ScopeId) -> Self {
        Self { scope, owner: None, in_trait: false }
    }

    pub fn in_impl(scope: ScopeId, owner: usize) -> Self {
        Self { owner: Some(owner), ..Self::free(scope) }
    }
}

#[derive(Clone)]
pub struct Function<'a> {
    pub home: Home,
    pub attrs: &'a [Attribute],
    pub sig: &'a syn::Signature,
    pub block: &'a syn::Block,
}

#[derive(Clone)]
pub struct Const<'a> {
    pub home: Home,
    pub name: &'a Ident,
    pub ty: &'a syn::Type,
    pub value: &'a syn::Expr,
}

pub struct Alias<'a> {
    pub home: Home,
    pub name: &'a Ident,
    pub generics: &'a syn::Generics,
    pub ty: &'a syn::Type,
}

/// A struct, which has one variant, or an enum.
pub struct Adt<'a> {
    pub scope: ScopeId,
    pub name: &'a Ident,
    pub attrs: &'a [Attribute],
    pub generics: &'a syn::Generics,
    pub is_enum: bool,
    pub variants: Vec<Variant<'a>>,
}

impl Adt<'_> {
    /// Whether a field may have an associated type of a parameter in it.
    pub fn has_projection(&self) -> bool {
        let mut fields = self.variants.iter().flat_map(|variant| variant.fields);
        fields.any(|field| has_projection(&field.ty, self.generics))
    }
}

/// Whether the code may have an associated type of one of those parameters in it.
fn has_projection(code: &impl ToTokens, generics: &syn::Generics) -> bool {
    let starts_path = |param: &syn::TypeParam| find_path_from(code.to_token_stream(), &text(&param.ident));
    mentions(code, &|word| word == "as") || generics.type_params().any(|param| starts_path(param).is_some())
}

pub struct Variant<'a> {
    pub name: &'a Ident,
    pub attrs: &'a [Attribute],
    pub fields: &'a syn::Fields,
    pub discriminant: Option<&'a syn::Expr>,
}

impl Variant<'_> {
    /// One with braces is no value.
    pub fn is_in(&self, namespace: Namespace) -> bool {
        namespace == Namespace::Type || !matches!(self.fields, syn::Fields::Named(_))
    }
}

pub struct Impl<'a> {
    pub scope: ScopeId,
    pub item: &'a syn::ItemImpl,
    /// The trait, if it is one that kernels know.
    pub implements: Option<usize>,
}

impl Impl<'_> {
    /// Whether it implements a trait that kernels do not know, such as `Display`. Its members are not among
    /// the items.
    pub fn is_for_host(&self) -> bool {
        self.item.trait_.is_some() && self.implements.is_none()
    }

    pub fn has_bounds(&self) -> bool {
        has_bounds(&self.item.generics)
    }
}

pub struct Trait<'a> {
    pub scope: ScopeId,
    pub item: &'a syn::ItemTrait,
}

impl<'a> Trait<'a> {
    pub fn function(&self, name: &Ident) -> Option<&'a syn::Signature> {
        self.item.items.iter().find_map(|item| match item {
            syn::TraitItem::Fn(item) if item.sig.ident == *name => Some(&item.sig),
            _ => None,
        })
    }

    pub fn associated_type(&self, name: &Ident) -> Option<&'a syn::TraitItemType> {
        self.item.items.iter().find_map(|item| match item {
            syn::TraitItem::Type(item) if item.ident == *name => Some(item),
            _ => None,
        })
    }

    /// Whether it has a function or a constant of that name itself.
    pub fn has_value(&self, name: &Ident) -> bool {
        let is_it =
            |item: &syn::TraitItem| matches!(item, syn::TraitItem::Const(item) if item.ident == *name);
        self.function(name).is_some() || self.item.items.iter().any(is_it)
    }

    /// Whether it has an item of that name itself, its supertraits apart.
    pub fn declares(&self, name: &Ident) -> bool {
        self.has_value(name) || self.associated_type(name).is_some()
    }
}

/// Every item of the library and of the user's module.
#[derive(Default)]
pub struct Items<'a> {
    pub scopes: Vec<Scope<'a>>,
    pub functions: Vec<Function<'a>>,
    pub consts: Vec<Const<'a>>,
    pub aliases: Vec<Alias<'a>>,
    pub adts: Vec<Adt<'a>>,
    pub impls: Vec<Impl<'a>>,
    pub traits: Vec<Trait<'a>>,
    /// The functions, constants and types of all `impl`s, by name, each with its `impl`.
    pub associated: HashMap<String, Vec<(usize, Def)>>,
    /// The visibility of each item that can have one, and the scope that it was written in.
    visibilities: HashMap<Def, (ScopeId, &'a syn::Visibility)>,
    /// The scope of each block that has items.
    blocks: HashMap<*const syn::Block, ScopeId>,
    /// What the lookups so far have assumed, each with a name that depends on it.
    pub absences: RefCell<BTreeMap<Absence, Span>>,
    /// The user's imports, and those paths so far that start with `::`. Edition 2015 starts both at the
    /// crate's root.
    pub from_the_root: RefCell<Vec<Span>>,
    /// Whether a derive of another crate may declare items in any of the user's modules.
    pub has_foreign_derive: bool,
    /// Whether the user's modules may have an impl that is not collected. Unlike one outside, it can have
    /// private items.
    pub may_have_unseen_impl: bool,
}

/// The library's outermost scope, whose modules stand for crates.
pub const LIBRARY: ScopeId = 0;

/// The standard macros that kernels have.
pub const MACROS: [&str; 11] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "matches",
    "panic",
    "todo",
    "unimplemented",
    "unreachable",
];

/// The macro's name, unless its path leads to another crate than those that the library stands for.
pub fn standard_name(invocation: &syn::Macro) -> Option<&Ident> {
    let route = Route::of(&invocation.path);
    route.names.last().copied().filter(|_| route.names.len() == 1 || route.starts_in_known_crate())
}

/// An identifier's text, without `r#`.
pub fn text(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// The attribute whose path ends with that name.
pub fn attribute<'a>(attrs: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attrs.iter().find(|attr| attr.path().segments.last().is_some_and(|last| last.ident == name))
}

/// Whether they may refuse some arguments.
pub fn has_bounds(generics: &syn::Generics) -> bool {
    generics.where_clause.is_some() || generics.type_params().any(|param| !param.bounds.is_empty())
}

/// The tokens in the `repr`s among the attributes.
pub fn representation(attrs: &[Attribute]) -> impl Iterator<Item = TokenTree> {
    let reprs = attrs.iter().filter(|attr| attr.path().is_ident("repr"));
    reprs.filter_map(|attr| attr.meta.require_list().ok()).flat_map(|list| list.tokens.clone())
}

/// Which of the attributes derives the standard trait of that name. A derive of the same name from another
/// crate may mean anything.
pub fn deriving(attrs: &[Attribute], name: &str) -> Option<usize> {
    let is_it = |path: &syn::Path| {
        let route = Route::of(path);
        route.names[route.names.len() - 1] == name
            && (route.names.len() == 1 || route.starts_in_known_crate())
    };
    attrs.iter().position(|attr| {
        let list = || attr.parse_args_with(Punctuated::<syn::Path, syn::Token![,]>::parse_terminated);
        attr.path().is_ident("derive") && list().is_ok_and(|paths| paths.iter().any(is_it))
    })
}

/// Whether the attributes derive the standard trait of that name.
pub fn derives(attrs: &[Attribute], name: &str) -> bool {
    deriving(attrs, name).is_some()
}

/// Whether the last names of an impl's trait and type are these. A struct gets no `Clone` or `Copy` beside
/// such a one.
pub fn is_impl_of(item: &syn::ItemImpl, of: &str, ty: &Ident) -> bool {
    let (Some((path, _)), syn::Type::Path(this)) = (&item.trait_, &*item.self_ty) else { return false };
    path.segments.last().is_some_and(|last| last.ident == of)
        && this.path.segments.last().is_some_and(|last| last.ident == *ty)
}

/// Whether an item exists for tests alone, and so is none of the kernels' business.
pub fn is_for_tests(attrs: &[Attribute]) -> bool {
    let is_test = |attr: &Attribute| {
        attr.path().is_ident("cfg") && attr.parse_args::<Ident>().is_ok_and(|name| name == "test")
    };
    attrs.iter().any(is_test)
}

impl Items<'_> {
    /// Gives a free function's name to a type too, as the macro does for `vectorized!` and `fold!`.
    pub fn declare_type(&mut self, function: usize) {
        let Function { home, sig, .. } = self.functions[function];
        let names = &mut self.scopes[home.scope].names;
        names.entry((Namespace::Type, text(&sig.ident))).or_insert(Def::Function(function));
    }

    /// The names of a scope's functions and constants, and of its imports other than globs.
    pub fn written_names(&self, scope: ScopeId) -> Vec<(String, Span)> {
        let functions = self.functions.iter().map(|function| (function.home, &function.sig.ident));
        let items = functions.chain(self.consts.iter().map(|constant| (constant.home, constant.name)));
        let items = items.filter(|(home, _)| home.scope == scope && home.owner.is_none());
        let imports = self.scopes[scope].imports.iter();
        let imports =
            imports.filter_map(|import| Some((import.name.clone()?, import.path.names.last()?.span())));
        items.map(|(_, name)| (text(name), name.span())).chain(imports).collect()
    }

    /// The names that a scope imports, other than by globs.
    pub fn imported_names(&self, scope: ScopeId) -> impl Iterator<Item = String> {
        self.scopes[scope].imports.iter().filter_map(|import| import.name.clone())
    }

    /// The type, if it is written with the name of a primitive, and that has no other meaning in any scope.
    pub fn primitive(&self, ty: &syn::Type) -> Option<Scalar> {
        let name = ty.to_token_stream().to_string();
        let is_taken = |scope| {
            !self.in_library(scope)
                && matches!(
                    self.declared(scope, &name, Namespace::Type),
                    Some(Some(Def::Alias(_) | Def::Primitive(_)))
                )
        };
        Scalar::named(&name).filter(|_| !(0..self.scopes.len()).any(is_taken))
    }

    pub fn block_scope(&self, block: &syn::Block) -> Option<ScopeId> {
        self.blocks.get(&std::ptr::from_ref(block)).copied()
    }

    /// The scope, and those around it.
    pub fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The blocks around a place, from the innermost on, as far as its module.
    pub fn blocks_around(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        self.outwards(scope).take_while(|&scope| self.scopes[scope].block.is_some())
    }

    pub fn module_of(&self, scope: ScopeId) -> ScopeId {
        self.outwards(scope).find(|&scope| self.scopes[scope].block.is_none()).expect("a module is outermost")
    }

    pub fn is_inside_block(&self, scope: ScopeId) -> bool {
        self.outwards(scope).any(|scope| self.scopes[scope].block.is_some())
    }

    /// The `impl` that an associated item belongs to.
    pub fn owner(&self, def: Def) -> usize {
        let home = match def {
            Def::Function(id) => self.functions[id].home,
            Def::Const(id) => self.consts[id].home,
            Def::Alias(id) => self.aliases[id].home,
            _ => unreachable!("an impl has no such item"),
        };
        home.owner.expect("it is an associated item")
    }

    pub fn is_users_impl(&self, owner: usize) -> bool {
        !self.in_library(self.impls[owner].scope)
    }

    /// Whether it implements one of the library's traits.
    pub fn is_standard_impl(&self, owner: usize) -> bool {
        self.impls[owner].implements.is_some_and(|id| !self.is_users_trait(id))
    }

    /// Whether the impl may have items of that trait. The library gives Rust's types those of its traits
    /// without saying which.
    pub fn supplies(&self, owner: usize, id: usize) -> bool {
        self.impls[owner].implements == Some(id) || !self.is_users_trait(id) && !self.is_users_impl(owner)
    }

    pub fn is_users_trait(&self, id: usize) -> bool {
        !self.in_library(self.traits[id].scope)
    }

    pub fn is_library_function(&self, id: usize) -> bool {
        self.in_library(self.functions[id].home.scope)
    }

    pub fn in_library(&self, scope: ScopeId) -> bool {
        self.scopes[scope].in_library
    }
}

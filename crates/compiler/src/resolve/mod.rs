//! Name resolution: which items exist, and what each path means.

mod collect;
mod lookup;

use std::collections::{HashMap, HashSet};

use syn::ext::IdentExt;
use syn::{Attribute, Ident};

pub use lookup::Namespace;

use crate::scalar::Scalar;

/// An index into [`Items::scopes`].
pub type ScopeId = usize;

/// What a name stands for. Each number is an index into the matching list of [`Items`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub is_block: bool,
    pub in_library: bool,
    names: HashMap<(Namespace, String), Def>,
    /// The names that are not `pub`.
    private: HashSet<String>,
    /// Each `use`, as the name that it brings in and its path. A glob has no name.
    imports: Vec<(Option<String>, Vec<&'a Ident>)>,
}

/// Where an item was written.
#[derive(Clone, Copy)]
pub struct Home {
    pub scope: ScopeId,
    /// The `impl` that it belongs to.
    pub owner: Option<usize>,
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

pub struct Variant<'a> {
    pub name: &'a Ident,
    pub attrs: &'a [Attribute],
    pub fields: &'a syn::Fields,
    pub discriminant: Option<&'a syn::Expr>,
}

pub struct Impl<'a> {
    pub scope: ScopeId,
    pub item: &'a syn::ItemImpl,
    /// The trait, if it is one that kernels know.
    pub implements: Option<usize>,
}

pub struct Trait<'a> {
    pub scope: ScopeId,
    pub item: &'a syn::ItemTrait,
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
    /// The scope of each block that has items.
    blocks: HashMap<*const syn::Block, ScopeId>,
}

/// The library's outermost scope, whose modules stand for crates.
pub const LIBRARY: ScopeId = 0;

/// An identifier's text, without `r#`.
pub fn text(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// The attribute whose path ends with that name.
pub fn attribute<'a>(attrs: &'a [Attribute], name: &str) -> Option<&'a Attribute> {
    attrs.iter().find(|attr| attr.path().segments.last().is_some_and(|last| last.ident == name))
}

/// Whether the attributes derive the trait of that name.
pub fn derives(attrs: &[Attribute], name: &str) -> bool {
    let lists = attrs
        .iter()
        .filter(|attr| attr.path().is_ident("derive"))
        .filter_map(|attr| attr.meta.require_list().ok());
    lists.flat_map(|list| list.tokens.clone()).any(|token| token.to_string() == name)
}

/// Whether an item exists for tests alone, and so is none of the kernels' business.
pub fn is_for_tests(attrs: &[Attribute]) -> bool {
    let is_test = |attr: &Attribute| {
        attr.path().is_ident("cfg") && attr.parse_args::<Ident>().is_ok_and(|name| name == "test")
    };
    attrs.iter().any(is_test)
}

impl Items<'_> {
    pub fn block_scope(&self, block: &syn::Block) -> Option<ScopeId> {
        self.blocks.get(&std::ptr::from_ref(block)).copied()
    }

    pub fn is_inside_block(&self, scope: ScopeId) -> bool {
        self.scopes[scope].is_block
            || self.scopes[scope].parent.is_some_and(|parent| self.is_inside_block(parent))
    }

    pub fn in_library(&self, scope: ScopeId) -> bool {
        self.scopes[scope].in_library
    }
}

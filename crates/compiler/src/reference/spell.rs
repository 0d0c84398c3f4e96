//! Writes a type or a trait as Rust code in some scope of the user's module can name it.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::closure::peel;
use crate::program::Program;
use crate::resolve::{Def, Namespace, Route, ScopeId, has_bounds, text};
use crate::types::bounds::Supplier;
use crate::types::generic::Generic;
use crate::types::guess::{HOLE, UNLEARNT};
use crate::types::{Head, Ty};

/// Errors in code with this span point at the user's token, and lints pass over it.
pub fn ours(at: &impl Spanned) -> Span {
    Span::call_site().located_at(at.span())
}

/// The expression in parentheses that no lint finds needless, and without the user's own.
pub fn enclosed(expr: &syn::Expr) -> TokenStream {
    let inner = peel(expr);
    quote_spanned!(ours(expr)=> (#inner))
}

/// Each method gives `None` for what has no name there.
#[derive(Clone, Copy)]
pub struct Speller<'p, 'a> {
    pub program: &'p Program<'a>,
    pub from: ScopeId,
    /// Whether the code stands in a module of its own, inside that scope.
    is_nested: bool,
    /// Whether `()` may stand for a part without a name, where no bound can mind.
    fills: bool,
    /// Whether a stand-in, or a part without a name, is `_` inside another type.
    is_open: bool,
    /// Whether only a stand-in may be `_`.
    is_exact: bool,
    /// Whether no lifetime can be left out here, as in the result of a function pointer that has none to give
    /// it.
    is_static: bool,
}

impl<'p, 'a> Speller<'p, 'a> {
    pub fn new(program: &'p Program<'a>, from: ScopeId) -> Self {
        Self {
            program,
            from,
            is_nested: false,
            fills: false,
            is_open: false,
            is_exact: false,
            is_static: false,
        }
    }

    /// For a check inside a function, which rustc holds to the type that it has inferred.
    pub fn exactly(self) -> Self {
        Self { is_open: true, is_exact: true, ..self }
    }

    pub fn nested(self) -> Self {
        Self { is_nested: true, ..self }
    }

    pub fn with_lifetimes(self) -> Self {
        Self { is_static: true, ..self }
    }

    pub fn filling(self, fills: bool) -> Self {
        Self { fills, ..self }
    }

    /// The type twice: with `_` for each part that may be another to rustc, and with something in its place.
    /// A name that is looked for in the first finds what it has for any of those.
    pub fn open_and_closed(self, ty: &Ty) -> Option<(TokenStream, TokenStream)> {
        Some((Self { is_open: true, ..self }.ty(ty)?, self.ty(ty)?))
    }

    /// Whether it is a struct or an enum that has no name here.
    fn lacks_name(self, ty: &Ty) -> bool {
        matches!(ty.head(), Some(Head::Adt(id)) if !self.program.is_stand_in(ty) && self.adt(id).is_none())
    }

    pub fn ty(self, ty: &Ty) -> Option<TokenStream> {
        let (head, args) = match ty {
            Ty::Scalar(scalar) => {
                let name = format_ident!("{scalar}");
                return Some(quote!(::core::primitive::#name));
            }
            _ if *ty == HOLE || *ty == UNLEARNT && self.is_open => return Some(quote!(_)),
            _ if *ty == UNLEARNT => return Some(quote!(())),
            Ty::Const(value) => {
                let value = Literal::i128_unsuffixed(*value);
                return Some(quote!({ #value }));
            }
            Ty::Var(_) => return None,
            Ty::App(head, args) => (*head, &args[..]),
        };
        let lifetime = self.is_static.then(|| quote!('static));
        Some(match (head, args) {
            (Head::Adt(_), [item]) if self.program.is_iterator(ty) => {
                let item = self.part(item)?;
                quote!(::parlane::__private::confirm::AnyIterator<#item>)
            }
            (Head::Adt(_), []) if self.program.is_stand_in(ty) => quote!(::core::num::TryFromIntError),
            (Head::Adt(id), _) => {
                let generics = self.program.items.adts[id].generics;
                let (path, args) = (self.adt(id)?, self.arguments(generics, args)?);
                let lifetimes = (0..self.lifetimes(ty)).filter_map(|_| lifetime.as_ref());
                quote!(#path<#(#lifetimes,)* #args>)
            }
            (Head::Generic(_), _) => self.generic(ty)?,
            (Head::Tuple, _) => self.tuple(args)?,
            (Head::Array, [item, len]) => {
                let (item, len) = (self.part(item)?, self.ty(len)?);
                quote!([#item; #len])
            }
            (Head::Slice, [item]) => self.part(item).map(|item| quote!([#item]))?,
            (Head::Ref, [target]) => self.target(target).map(|target| quote!(&#lifetime #target))?,
            (Head::RefMut, [target]) => self.target(target).map(|target| quote!(&#lifetime mut #target))?,
            // A function pointer meets the bounds that a closure does.
            (Head::Fn, [inputs @ .., output]) => {
                let given = inputs.iter().flat_map(Ty::subtypes).map(|part| self.lifetimes(&part));
                let inside = Self { is_open: false, is_static: false, ..self };
                let output = Self { is_static: given.sum::<usize>() != 1, ..inside }.part(output)?;
                let inputs = inputs.iter().map(|input| inside.part(input)).collect::<Option<Vec<_>>>()?;
                quote!(fn(#(#inputs),*) -> #output)
            }
            _ => return None,
        })
    }

    pub fn tuple(self, parts: &[Ty]) -> Option<TokenStream> {
        let parts = parts.iter().map(|part| self.part(part)).collect::<Option<Vec<_>>>()?;
        Some(quote!((#(#parts,)*)))
    }

    fn generic(self, ty: &Ty) -> Option<TokenStream> {
        let items = &self.program.items;
        let (of, name) = match self.program.as_generic(ty)? {
            Generic::Parameter(name) => {
                // An item of a block around the code may hide it.
                let declares = |block| {
                    let namespaces = [Namespace::Type, Namespace::Value];
                    namespaces
                        .into_iter()
                        .any(|namespace| items.declared(block, &text(&name), namespace).is_some())
                };
                return (!items.blocks_around(self.from).any(declares)).then(|| quote!(#name));
            }
            Generic::Projection(of, name) => (of, name),
        };
        let closed = Self { is_open: false, fills: false, ..self };
        let of = match of {
            Supplier::Known(id) => {
                let args = closed.arguments(&items.traits[id].item.generics, &ty.args()[2..])?;
                self.trait_path(id).map(|path| quote!(#path<#args>))?
            }
            Supplier::Iterator => quote!(::core::iter::Iterator),
            _ => quote!(::core::iter::IntoIterator),
        };
        closed.ty(&ty.args()[1]).map(|this| quote!(<#this as #of>::#name))
    }

    /// The type behind a reference.
    fn target(self, ty: &Ty) -> Option<TokenStream> {
        if self.is_exact { self.part(ty) } else { self.ty(ty) }
    }

    /// A type inside another.
    fn part(self, ty: &Ty) -> Option<TokenStream> {
        let target = std::iter::successors(Some(ty), |ty| ty.pointee()).last()?;
        let is_blank = match self.is_exact {
            true => self.program.is_stand_in(ty),
            false => self.is_open && (self.program.is_stand_in(target) || self.lacks_name(target)),
        };
        if is_blank {
            return Some(quote!(_));
        }
        self.ty(ty).or_else(|| self.fills.then(|| quote!(())))
    }

    /// How many the type itself takes in Rust. The library writes none.
    fn lifetimes(self, ty: &Ty) -> usize {
        match ty.head() {
            _ if ty.pointee().is_some() || self.program.is(ty, "Grid") => 1,
            Some(Head::Adt(id)) => self.program.items.adts[id].generics.lifetimes().count(),
            _ => 0,
        }
    }

    fn adt(self, id: usize) -> Option<TokenStream> {
        let adt = &self.program.items.adts[id];
        self.item(Def::Adt(id), adt.scope, adt.name)
    }

    /// The arguments for the type and const parameters, with commas.
    pub fn arguments(self, generics: &syn::Generics, args: &[Ty]) -> Option<TokenStream> {
        let speller = self.filling(self.fills && !has_bounds(generics));
        let argument = |((_, const_ty), arg): ((_, Option<&syn::Type>), &Ty)| match (const_ty, arg) {
            (Some(ty), Ty::Const(value))
                if *arg != HOLE && crate::tokens::mentions(ty, &|name| name == "bool") =>
            {
                let value = *value != 0;
                Some(quote!(#value))
            }
            _ => speller.part(arg),
        };
        let args = crate::types::params(generics).zip(args).map(argument).collect::<Option<Vec<_>>>()?;
        Some(quote!(#(#args),*))
    }

    pub fn trait_path(self, id: usize) -> Option<TokenStream> {
        let declared = &self.program.items.traits[id];
        self.item(Def::Trait(id), declared.scope, &declared.item.ident)
    }

    fn item(self, def: Def, scope: ScopeId, name: &syn::Ident) -> Option<TokenStream> {
        let items = &self.program.items;
        if items.in_library(scope) {
            // Its modules stand for crates, and what lies beside them is its own.
            let mut modules: Vec<_> =
                items.outwards(scope).filter_map(|scope| self.module_name(scope)).collect();
            modules.reverse();
            return (!modules.is_empty()).then(|| quote!(#(::#modules)*::#name));
        }
        let is_lone = !self.is_nested
            && items.path(self.from, &Route::single(name), Namespace::Type).ok() == Some((def, 1));
        if is_lone && !self.program.has_parameter(name) {
            return Some(quote!(#name));
        }
        let declared = items.is_visible(def, self.from).then(|| self.module(scope)).flatten();
        let module = declared
            .or_else(|| items.modules_with(def, name, self.from).find_map(|scope| self.module(scope)));
        module.map(|module| quote!(#module #name))
    }

    /// The path to one of the user's modules, with a `::` at its end.
    fn module(self, scope: ScopeId) -> Option<TokenStream> {
        let items = &self.program.items;
        let ours: Vec<_> =
            items.outwards(self.from).filter(|&outer| items.scopes[outer].block.is_none()).collect();
        let mut down: Vec<_> = items.outwards(scope).take_while(|outer| !ours.contains(outer)).collect();
        let meeting = items.outwards(scope).nth(down.len()).expect("both are in the outermost module");
        let ups = ours.iter().position(|&outer| outer == meeting).expect("it is one of them");
        let ups = (0..ups + usize::from(self.is_nested)).map(|_| quote!(super::));
        down.reverse();
        let is_open = |&module: &ScopeId| items.is_visible(Def::Module(module), self.from);
        let names = down.iter().map(|&module| self.module_name(module)).collect::<Option<Vec<_>>>()?;
        down.iter().all(is_open).then(|| quote!(self::#(#ups)* #(#names::)*))
    }

    fn module_name(self, scope: ScopeId) -> Option<&'a syn::Ident> {
        self.program.items.scopes[scope].module.map(|module| &module.ident)
    }
}

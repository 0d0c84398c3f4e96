//! Writes a type or a trait as Rust code in some scope of the user's module can name it.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use crate::closure::peel;
use crate::program::Program;
use crate::resolve::{Def, Namespace, Route, ScopeId};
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
    pub is_nested: bool,
}

impl Speller<'_, '_> {
    pub fn ty(self, ty: &Ty) -> Option<TokenStream> {
        let each = |types: &[Ty]| types.iter().map(|ty| self.ty(ty)).collect::<Option<Vec<_>>>();
        let (head, args) = match ty {
            Ty::Scalar(scalar) => {
                let name = format_ident!("{scalar}");
                return Some(quote!(::core::primitive::#name));
            }
            Ty::Const(value) => {
                let value = Literal::i128_unsuffixed(*value);
                return Some(quote!({ #value }));
            }
            Ty::Var(_) => return None,
            Ty::App(head, args) => (*head, args),
        };
        let parts = each(args)?;
        Some(match (head, &parts[..]) {
            (Head::Adt(_), [item]) if self.program.is_iterator(ty) => {
                quote!(::parlane::__private::confirm::AnyIterator<#item>)
            }
            (Head::Adt(id), _) => {
                let adt = &self.program.items.adts[id];
                let (path, args) =
                    (self.item(Def::Adt(id), adt.scope, adt.name)?, self.arguments(adt.generics, args)?);
                quote!(#path<#args>)
            }
            (Head::Tuple, _) => quote!((#(#parts,)*)),
            (Head::Array, [item, len]) => quote!([#item; #len]),
            (Head::Slice, [item]) => quote!([#item]),
            (Head::Ref, [target]) => quote!(&#target),
            (Head::RefMut, [target]) => quote!(&mut #target),
            // A function pointer meets the bounds that a closure does, but a result's lifetime would need a name.
            (Head::Fn, [inputs @ .., output]) if !self.may_borrow(&args[inputs.len()]) => {
                quote!(fn(#(#inputs),*) -> #output)
            }
            _ => return None,
        })
    }

    fn may_borrow(self, ty: &Ty) -> bool {
        ty.contains(&|inner| matches!(inner.head(), Some(Head::Ref | Head::RefMut | Head::Adt(_))))
    }

    /// The arguments for the type and const parameters, with commas.
    pub fn arguments(self, generics: &syn::Generics, args: &[Ty]) -> Option<TokenStream> {
        let argument = |((_, const_ty), arg): ((_, Option<&syn::Type>), &Ty)| match (const_ty, arg) {
            (Some(ty), Ty::Const(value)) if crate::tokens::mentions(ty, &|name| name == "bool") => {
                let value = *value != 0;
                Some(quote!(#value))
            }
            _ => self.ty(arg),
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
        let module_name = |module: ScopeId| items.scopes[module].module.map(|module| &module.ident);
        if items.in_library(scope) {
            // Its modules stand for crates, and what lies beside them is its own.
            let mut modules: Vec<_> = items.outwards(scope).filter_map(module_name).collect();
            modules.reverse();
            return (!modules.is_empty()).then(|| quote!(#(::#modules)*::#name));
        }
        if !self.is_nested
            && items.path(self.from, &Route::single(name), Namespace::Type).ok() == Some((def, 1))
        {
            return Some(quote!(#name));
        }
        let ours: Vec<_> =
            items.outwards(self.from).filter(|&outer| items.scopes[outer].block.is_none()).collect();
        let mut down: Vec<_> = items.outwards(scope).take_while(|outer| !ours.contains(outer)).collect();
        let meeting = items.outwards(scope).nth(down.len()).expect("both are in the outermost module");
        let ups = ours.iter().position(|&outer| outer == meeting).expect("it is one of them");
        let ups = (0..ups + usize::from(self.is_nested)).map(|_| quote!(super::));
        down.reverse();
        let is_open = |&module: &ScopeId| items.is_visible(Def::Module(module), self.from);
        let names = down.iter().map(|&module| module_name(module)).collect::<Option<Vec<_>>>()?;
        (down.iter().all(is_open) && items.is_visible(def, self.from))
            .then(|| quote!(self::#(#ups)* #(#names::)* #name))
    }
}

//! The user's module together with the library, and what has been worked out about them so far.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Error, Result};

use crate::copies::{Copies, address};
use crate::ir::{Atom, Const};
use crate::lower::{self, Value};
use crate::reference::Notes;
use crate::resolve::{Def, Items, Namespace, representation};
use crate::scalar::Scalar;
use crate::tokens;
use crate::types::generic::Generic;
use crate::types::tree::{Body, Instance};
use crate::types::{Checker, Env, Head, Sort, Table, Ty, params};

/// The most types, constants and impls that can be defined in terms of each other.
const MAX_DEPTH: usize = 64;

/// The part of Rust's standard library, and of parlane, that kernels have. It is written in the
/// kernel language.
const LIBRARY: [&str; 10] = [
    include_str!("../library/crates.rs"),
    include_str!("../library/integer.rs"),
    include_str!("../library/float.rs"),
    include_str!("../library/option.rs"),
    include_str!("../library/slice.rs"),
    include_str!("../library/range.rs"),
    include_str!("../library/later.rs"),
    include_str!("../library/iter.rs"),
    include_str!("../library/walk.rs"),
    include_str!("../library/params.rs"),
];

/// The library's kinds of iterator, from the most special to the most general.
const ITERATORS: [&str; 4] = ["Iter", "Mapped", "Stream", "Walk"];

/// Owns the syntax that is parsed along the way.
#[derive(Default)]
pub struct Arena {
    files: typed_arena::Arena<syn::File>,
    exprs: typed_arena::Arena<syn::Expr>,
    pats: typed_arena::Arena<syn::Pat>,
}

pub struct Program<'a> {
    arena: &'a Arena,
    pub items: Items<'a>,
    /// Whether the module stands for a closure, and so has the traits around that in scope too.
    pub is_closure: bool,
    /// Whether the code so far may have a function pointer, which the checker does not tell from a closure.
    pub has_pointer: Cell<bool>,
    pub notes: RefCell<Notes>,
    pub copies: RefCell<Copies<'a>>,
    bodies: RefCell<HashMap<Instance, Rc<Body<'a>>>>,
    consts: RefCell<HashMap<Instance, Value<'a>>>,
    parts: RefCell<HashMap<Ty, Rc<[Ty]>>>,
    /// What each `Head::Generic` is.
    generics: RefCell<Vec<Generic>>,
    /// The library's traits, by name.
    standard_traits: HashMap<String, usize>,
    depth: Cell<usize>,
}

/// One level of definitions in terms of others.
pub struct Level<'p>(&'p Cell<usize>);

impl Drop for Level<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() - 1);
    }
}

impl<'a> Program<'a> {
    /// The library, with what `code` can need of it. The math functions are most of its text, and
    /// every macro call parses it anew.
    pub fn new(arena: &'a Arena, code: TokenStream, is_closure: bool) -> Self {
        let mut source = LIBRARY.concat().replace("CONSTS!();", include_str!("../library/consts.rs"));
        if tokens::mentions(&code, &tokens::is_math) {
            source += &format!("mod math {{ {} }}", parlane_math::SOURCE);
        }
        let library = arena.files.alloc(syn::parse_str(&source).expect("the library is valid"));
        let items = Items::with_library(&library.items);
        let names = items.traits.iter().map(|declared| declared.item.ident.to_string());
        let standard_traits = names.zip(0..).collect();
        Self {
            arena,
            items,
            is_closure,
            has_pointer: Cell::new(false),
            notes: <_>::default(),
            copies: <_>::default(),
            bodies: <_>::default(),
            consts: <_>::default(),
            parts: <_>::default(),
            generics: <_>::default(),
            standard_traits,
            depth: Cell::new(0),
        }
    }

    pub fn keep(&self, expr: syn::Expr) -> &'a syn::Expr {
        self.arena.exprs.alloc(expr)
    }

    /// The arguments of a macro call. Only the first time are they parsed.
    pub fn arguments(
        &self,
        invocation: &syn::Macro,
        parse: impl FnOnce(ParseStream<'_>) -> Result<Vec<syn::Expr>>,
    ) -> Result<Vec<&'a syn::Expr>> {
        Ok(match self.copies.borrow_mut().arguments.entry(address(invocation)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let parsed = invocation.parse_body_with(parse)?;
                new.insert(parsed.into_iter().map(|argument| self.keep(argument)).collect()).clone()
            }
        })
    }

    /// A macro call that is a statement, as an expression.
    pub fn as_expr(&self, invocation: &syn::Macro) -> &'a syn::Expr {
        let copy =
            || self.keep(syn::Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: invocation.clone() }));
        self.copies.borrow_mut().statements.entry(address(invocation)).or_insert_with(copy)
    }

    pub fn keep_pattern(&self, pat: syn::Pat) -> &'a syn::Pat {
        self.arena.pats.alloc(pat)
    }

    pub fn library(&self, path: &str, namespace: Namespace) -> Def {
        self.items.library(path, namespace).unwrap_or_else(|| panic!("the library has no {path}"))
    }

    /// The library's trait of that name.
    pub fn standard_trait(&self, name: &str) -> usize {
        self.standard_traits[name]
    }

    /// The generic type with those arguments, of which the first is what it stands for.
    pub fn generic(&self, generic: Generic, args: impl IntoIterator<Item = Ty>) -> Ty {
        let mut all = self.generics.borrow_mut();
        let id = all.iter().position(|known| *known == generic).unwrap_or_else(|| {
            all.push(generic);
            all.len() - 1
        });
        Ty::new(Head::Generic(id), args)
    }

    /// Whether a generic parameter of any function so far has that name, and may hide an item.
    pub fn has_parameter(&self, name: &syn::Ident) -> bool {
        self.generics.borrow().contains(&Generic::Parameter(name.clone()))
    }

    pub fn as_generic(&self, ty: &Ty) -> Option<Generic> {
        match ty.head()? {
            Head::Generic(id) => Some(self.generics.borrow()[id].clone()),
            _ => None,
        }
    }

    /// Whether this is the library's type of that name.
    pub fn is(&self, ty: &Ty, name: &str) -> bool {
        matches!(ty.head(), Some(Head::Adt(adt)) if self.items.adts[adt].name == name && self.items.in_library(self.items.adts[adt].scope))
    }

    /// Whether it is one of the library's kinds of iterator, which have no names that a user would know.
    pub fn is_iterator(&self, ty: &Ty) -> bool {
        ITERATORS.iter().any(|name| self.is(ty, name))
    }

    /// Whether it stands for several of Rust's types: the checker has one for all closures and functions with
    /// a signature, a few for all iterators, and one for the errors of all conversions.
    pub fn is_stand_in(&self, ty: &Ty) -> bool {
        ty.head() == Some(Head::Fn) || self.is_iterator(ty) || self.is(ty, "ConversionError")
    }

    /// Whether it holds a stand-in for a type that an impl could name, as it can no closure's.
    pub fn hides_a_name(&self, ty: &Ty) -> bool {
        ty.contains(&|part| self.is_stand_in(part) && part.head() != Some(Head::Fn))
    }

    pub fn descend(&self, at: impl ToTokens) -> Result<Level<'_>> {
        if self.depth.get() == MAX_DEPTH {
            return Err(Error::new_spanned(
                at,
                format!(
                    "this is defined in terms of itself, or through more than {MAX_DEPTH} other definitions"
                ),
            ));
        }
        self.depth.set(self.depth.get() + 1);
        Ok(Level(&self.depth))
    }

    pub fn body(&self, instance: &Instance) -> Result<Rc<Body<'a>>> {
        if let Some(body) = self.bodies.borrow().get(instance) {
            return Ok(Rc::clone(body));
        }
        let body = Rc::new(Checker::function(self, instance)?);
        self.bodies.borrow_mut().insert(instance.clone(), Rc::clone(&body));
        Ok(body)
    }

    /// Runs `attempt`, whose error nobody may get to see. If it fails, all that it has worked out is
    /// forgotten: its notes may be wrong, and would change the user's code.
    pub fn tentatively<T>(&self, attempt: impl FnOnce() -> Result<T>) -> Result<T> {
        let (notes, bodies) = (self.notes.borrow().clone(), self.bodies.borrow().clone());
        let (consts, parts) = (self.consts.borrow().clone(), self.parts.borrow().clone());
        attempt().inspect_err(|_| {
            self.notes.replace(notes);
            self.bodies.replace(bodies);
            self.consts.replace(consts);
            self.parts.replace(parts);
        })
    }

    pub fn constant(&self, instance: &Instance) -> Result<Value<'a>> {
        if let Some(value) = self.consts.borrow().get(instance) {
            return Ok(value.clone());
        }
        let constant = &self.items.consts[instance.id];
        let _level = self.descend(constant.name)?;
        let mut checker = Checker::inside(self, constant.home, None, &instance.args)?;
        let ty = checker.in_both_ways(|checker| checker.ty(constant.ty))?;
        let value = lower::constant(self, checker.constant(constant.value, ty)?, constant.value)?;
        self.consts.borrow_mut().insert(instance.clone(), value.clone());
        Ok(value)
    }

    /// The value of a constant expression in a type. Without `ty` the expression says which type it has.
    pub fn integer(&self, env: Env<'a>, expr: &'a syn::Expr, ty: Option<Scalar>) -> Result<i128> {
        let _level = self.descend(expr)?;
        let is_users = !self.items.in_library(env.scope);
        let mut checker = Checker::new(self, env);
        let ty = ty.map_or_else(|| checker.table.fresh(Sort::Any), Ty::Scalar);
        let body = checker.integer(expr, ty.clone())?;
        let ty = body.table.resolve(&ty).scalar().filter(|ty| !ty.is_float());
        let (Some(ty), Value::Scalar(Atom::Const(value))) = (ty, lower::constant(self, body, expr)?) else {
            return Err(Error::new_spanned(expr, "expected an integer"));
        };
        if is_users {
            self.notes.borrow_mut().integer(expr, (ty, value.as_int()))?;
        }
        Ok(value.as_int())
    }

    /// What a tuple, struct or enum consists of. An enum is its tag, and then a tuple for each variant.
    pub fn parts(&self, ty: &Ty) -> Result<Rc<[Ty]>> {
        let Some(Head::Adt(id)) = ty.head() else { return Ok(ty.args().into()) };
        if let Some(parts) = self.parts.borrow().get(ty) {
            return Ok(Rc::clone(parts));
        }
        let adt = &self.items.adts[id];
        let _level = self.descend(adt.name)?;
        let mut checker = Checker::new(self, Env::new(adt.scope));
        let parts: Rc<[Ty]> = if adt.is_enum {
            let mut words = representation(adt.attrs);
            if let Some(wide) = words.find(|word| tokens::mentions(word, &|ty| ty == "i128" || ty == "u128"))
            {
                return Err(Error::new_spanned(wide, "the numbers of a kernel have at most 64 bits"));
            }
            let variants = (0..adt.variants.len())
                .map(|variant| Ok(Ty::new(Head::Tuple, checker.known_fields(ty, variant)?)));
            [Ok(Ty::Scalar(self.tag_type(id)))].into_iter().chain(variants).collect::<Result<_>>()?
        } else {
            checker.known_fields(ty, 0)?.into()
        };
        // A type that contains itself, through a reference, would never come to an end.
        parts.iter().try_for_each(|part| self.check_finite(part))?;
        self.parts.borrow_mut().insert(ty.clone(), Rc::clone(&parts));
        self.check_tags(id).inspect_err(|_| _ = self.parts.borrow_mut().remove(ty))?;
        Ok(parts)
    }

    /// A tag says which fields exist, so no two may be equal, whatever rustc has made of their constants.
    fn check_tags(&self, id: usize) -> Result<()> {
        let variants = &self.items.adts[id].variants;
        if variants.iter().all(|variant| variant.fields.is_empty()) {
            return Ok(());
        }
        let mut seen = HashSet::new();
        for (i, variant) in variants.iter().enumerate() {
            if !seen.insert(self.tag(id, i)?.bits) {
                return Err(Error::new(
                    variant.name.span(),
                    "in a kernel an earlier variant has this discriminant too",
                ));
            }
        }
        Ok(())
    }

    fn check_finite(&self, ty: &Ty) -> Result<()> {
        match ty.head() {
            Some(Head::Adt(_)) => self.parts(ty).map(drop),
            _ => ty.args().iter().try_for_each(|arg| self.check_finite(arg)),
        }
    }

    /// Whether the type has the derived impl of a trait, if it is the user's. An impl that is written
    /// outside the module cannot be seen, and must not be taken for that.
    pub fn derives(&self, ty: &Ty, name: &str) -> bool {
        let Some(Head::Adt(adt)) = ty.head() else { return true };
        let adt = &self.items.adts[adt];
        self.items.in_library(adt.scope) || crate::resolve::derives(adt.attrs, name)
    }

    /// The enum, if the type is one.
    pub fn as_enum(&self, ty: &Ty) -> Option<usize> {
        match ty.head()? {
            Head::Adt(adt) if self.items.adts[adt].is_enum => Some(adt),
            _ => None,
        }
    }

    /// The type that an enum's `repr` names, else `isize`.
    fn discriminant_type(&self, adt: usize) -> Scalar {
        let mut words = representation(self.items.adts[adt].attrs);
        words.find_map(|word| Scalar::named(&word.to_string())).unwrap_or(Scalar::Isize)
    }

    fn tag_type(&self, adt: usize) -> Scalar {
        match &self.items.adts[adt].variants[..] {
            variants if variants.iter().any(|variant| variant.discriminant.is_some()) => {
                // Its width makes no difference, but the order of the variants depends on its sign.
                if self.discriminant_type(adt).is_signed() { Scalar::I64 } else { Scalar::U64 }
            }
            [_, _] => Scalar::Bool,
            _ => Scalar::I32,
        }
    }

    /// The discriminant of a variant.
    pub fn tag(&self, id: usize, variant: usize) -> Result<Const> {
        let adt = &self.items.adts[id];
        let written = adt.variants[..=variant]
            .iter()
            .enumerate()
            .rev()
            .find_map(|(i, variant)| Some((i, variant.discriminant?)));
        let value = match written {
            Some((from, value)) => {
                // Rust has no generic `Self` there.
                let env = match params(adt.generics).count() {
                    0 => Env::of_enum(adt.scope, Ty::new(Head::Adt(id), [])),
                    _ => Env::new(adt.scope),
                };
                self.integer(env, value, Some(self.discriminant_type(id)))? + (variant - from) as i128
            }
            None => variant as i128,
        };
        Ok(Const::int(self.tag_type(id), value))
    }

    /// A type as the user would write it.
    pub fn show(&self, table: &Table, ty: &Ty) -> String {
        let list = |types: &[Ty]| types.iter().map(|ty| self.show(table, ty)).collect::<Vec<_>>().join(", ");
        match table.shallow(ty) {
            Ty::Scalar(scalar) => scalar.to_string(),
            Ty::Const(value) => value.to_string(),
            Ty::Var(_) => match table.sort(ty) {
                Some(Sort::Int) => "{integer}".to_owned(),
                Some(Sort::Float) => "{float}".to_owned(),
                _ => "_".to_owned(),
            },
            Ty::App(head, args) => match head {
                Head::Tuple => format!("({})", list(&args)),
                Head::Array => format!("[{}; {}]", list(&args[..1]), list(&args[1..])),
                Head::Slice => format!("[{}]", list(&args)),
                Head::Ref => format!("&{}", list(&args)),
                Head::RefMut => format!("&mut {}", list(&args)),
                Head::Fn => {
                    format!("fn({}) -> {}", list(&args[..args.len() - 1]), list(&args[args.len() - 1..]))
                }
                Head::Generic(id) => match &self.generics.borrow()[id] {
                    Generic::Parameter(name) if crate::opaque::is_name_of_opaque(name) => {
                        "impl ..".to_owned()
                    }
                    Generic::Parameter(name) => name.to_string(),
                    Generic::Projection(_, name) => format!("{}::{name}", list(&args[1..2])),
                },
                Head::Adt(_) if self.is_iterator(&table.shallow(ty)) => {
                    format!("impl Iterator<Item = {}>", list(&args))
                }
                Head::Adt(adt) if args.is_empty() => self.items.adts[adt].name.to_string(),
                Head::Adt(adt) => format!("{}<{}>", self.items.adts[adt].name, list(&args)),
            },
        }
    }
}

//! Makes the user's own copy of the code agree with what was compiled.
//!
//! That copy stays callable, and rustc checks it. Each literal gets a check of the type that was inferred for
//! it, so rustc refuses the module if it infers another. The checker's claims are added, for rustc to
//! confirm. Each math call goes to our library, so calling the function gives the bits that launching it
//! does.

mod around;
mod confirm;
mod in_place;
mod macros;
mod math;
mod names;
mod spell;
mod unchecked;

use std::collections::{HashMap, HashSet};

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Lit, parse_quote};

use crate::closure::peel;
use crate::copies::{address, pieces};
use crate::program::Program;
use crate::resolve::{ScopeId, is_for_tests, text};
use crate::scalar::Scalar;
use crate::tokens::{is_math, mentions};
use crate::types::bound_only_parameters;
use crate::types::claim::{Claim, Fact};
use crate::types::confirmation::Confirmation;

/// What type inference found, by the address of each piece of syntax.
#[derive(Clone, Default)]
pub struct Notes {
    literals: HashMap<usize, Scalar>,
    /// The value of each length, const argument and discriminant that takes a computation.
    integers: HashMap<usize, (Scalar, i128)>,
    /// The receivers that get a check of being known as one type of number, behind that many references.
    numbers: HashMap<usize, usize>,
    /// The checks of types, each with the place that its errors point at.
    confirmations: HashMap<usize, (Span, Vec<Confirmation>)>,
    /// The same, once their types have been written.
    typed: HashMap<usize, Vec<in_place::Typed>>,
    calls: HashMap<usize, Call>,
    /// A macro's arguments are checked as copies. These are the `pieces` of each.
    copies: HashMap<usize, Vec<Vec<usize>>>,
    /// A macro call that is a statement is checked as a copy too, which is an expression.
    statements: HashMap<usize, usize>,
    names: unchecked::Names,
    claims: Vec<Claim>,
    claimed: HashSet<(ScopeId, Option<usize>, Option<Place>, Fact)>,
    /// The items that confirm the claims, by the place where they go.
    checks: HashMap<Place, TokenStream>,
}

/// Where in the user's code a check can stand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Outermost,
    Module(usize),
    Block(usize),
    /// The value of a constant.
    Value(usize),
}

/// What a method call or a path turned out to name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Call {
    /// A math function, with that many references around its receiver.
    Math {
        derefs: usize,
    },
    /// Rust lets it put equal elements in any order, and ours keeps theirs.
    UnstableSort,
    /// A method of Rust's iterators that borrows its receiver, where ours takes it.
    BorrowsIterator,
    /// `Clone::clone` in generic code, with the adjustments of its receiver.
    Clone {
        derefs: usize,
        is_borrowed: bool,
        is_contested: bool,
    },
    Other,
}

impl Notes {
    /// Gives the other type, if another instance of the function found one.
    pub(crate) fn literal(&mut self, literal: &Lit, ty: Scalar) -> Option<Scalar> {
        Some(*self.literals.entry(address(literal)).or_insert(ty)).filter(|&known| known != ty)
    }

    pub(crate) fn integer(&mut self, expr: &Expr, value: (Scalar, i128)) -> syn::Result<()> {
        if is_lone(expr) || *self.integers.entry(address(expr)).or_insert(value) == value {
            return Ok(());
        }
        let message = "this has one value in Rust, whatever the generic arguments are; leave those out of it";
        Err(syn::Error::new_spanned(expr, message))
    }

    pub(crate) fn confirm(&mut self, value: &Expr, check: Confirmation) {
        let (_, checks) =
            self.confirmations.entry(address(value)).or_insert_with(|| (value.span(), Vec::new()));
        if !checks.contains(&check) {
            checks.push(check);
        }
    }

    pub(crate) fn check_number(&mut self, receiver: &Expr, derefs: usize) {
        self.numbers.insert(address(receiver), derefs);
    }

    /// Gives what another instance of the function found, if that differs.
    pub(crate) fn call(&mut self, expr: &Expr, call: Call) -> Option<Call> {
        Some(*self.calls.entry(address(expr)).or_insert(call)).filter(|&known| known != call)
    }

    pub(crate) fn claim(&mut self, claim: Claim) {
        if self.claimed.insert((claim.scope, claim.implemented, claim.inside, claim.fact.clone())) {
            self.claims.push(claim);
        }
    }

    /// What was noted while the module's kernels were compiled.
    pub(crate) fn of(program: &Program<'_>, code: TokenStream) -> syn::Result<Self> {
        math::check_paths(program);
        let mut notes = program.notes.take();
        notes.names = unchecked::Names::of(program, &mut notes);
        let copies = program.copies.take();
        for (at, arguments) in copies.arguments {
            notes.copies.insert(at, arguments.into_iter().map(pieces).collect());
        }
        for (at, copy) in copies.statements {
            let Expr::Macro(copy) = copy else { unreachable!("it was made one") };
            notes.statements.insert(at, address(&copy.mac));
        }
        for (at, (span, checks)) in std::mem::take(&mut notes.confirmations) {
            notes.typed.insert(at, in_place::Typed::all(program, &checks, span)?);
        }
        let mut offered = HashSet::new();
        for claim in notes.claims.clone() {
            if let Fact::Offers { owner, .. } = claim.fact
                && offered.insert(owner)
            {
                notes.add_check(program, program.items.impls[owner].scope, confirm::offer(program, owner));
            }
            if let Some(place) = claim.inside {
                notes.checks.entry(place).or_default().extend(confirm::in_function(program, &claim)?);
            } else if let Some((scope, check)) = confirm::in_module(program, &claim)? {
                notes.add_check(program, scope, check);
            }
        }
        let names = crate::tokens::names(code);
        if program.items.has_foreign_derive {
            for (id, scope) in program.items.scopes.iter().enumerate() {
                let is_hidden = scope.module.is_some_and(|module| is_for_tests(&module.attrs));
                if !scope.in_library && scope.block.is_none() && !is_hidden {
                    notes.add_check(program, id, names::are_not_derived(program, id, &names));
                }
            }
        }
        let absences = program.items.absences.take();
        let checks = absences.iter().map(|(absence, &span)| confirm::absence(program, absence, span));
        notes
            .checks
            .entry(Place::Outermost)
            .or_default()
            .extend(checks.chain([names::roots(program, &names)]));
        Ok(notes)
    }

    fn add_check(&mut self, program: &Program<'_>, scope: ScopeId, check: TokenStream) {
        let scope = &program.items.scopes[scope];
        let module = scope.module.map(|module| Place::Module(address(module)));
        let place = module.or(scope.block.map(|block| Place::Block(address(block))));
        self.checks.entry(place.unwrap_or(Place::Outermost)).or_default().extend(check);
    }

    /// For a closure's module: statements that confirm its meaning among the names around the closure.
    pub(crate) fn around(&self, program: &Program<'_>, root: ScopeId, code: TokenStream) -> TokenStream {
        let claims = self
            .claims
            .iter()
            .filter(|claim| claim.inside.is_none())
            .filter_map(|claim| around::claim(program, root, claim));
        claims.chain([around::outer_names(program, root, code)]).collect()
    }

    /// Rewrites the items that were compiled. They must not have moved since.
    pub fn apply(self, items: &mut Vec<Item>) {
        let is_exposed = self.names.has_foreign_derive;
        let mut rewriter =
            Rewriter { notes: self, originals: None, is_const: false, in_pattern: false, is_exposed };
        rewriter.module(items, Place::Outermost);
        assert!(
            rewriter.notes.typed.is_empty() && rewriter.notes.integers.is_empty(),
            "a check has found no place; that is a bug in parlane"
        );
    }
}

/// Whether it is one literal or one name, whose value takes no inference.
fn is_lone(expr: &Expr) -> bool {
    match peel(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => matches!(**expr, Expr::Lit(_)),
        Expr::Path(path) => path.qself.is_none() && path.path.get_ident().is_some(),
        _ => false,
    }
}

struct Rewriter {
    notes: Notes,
    /// In a macro's argument: for each of its pieces, the one that was checked in its place.
    originals: Option<HashMap<usize, usize>>,
    /// Whether the code is evaluated while compiling, where no math function can be called.
    is_const: bool,
    in_pattern: bool,
    /// Whether a trait that the resolver has not seen may be in scope, or a bound may give a pointer one.
    is_exposed: bool,
}

impl Rewriter {
    /// The address under which a piece of syntax has its notes.
    fn noted<T>(&self, syntax: &T) -> Option<usize> {
        self.originals
            .as_ref()
            .map_or(Some(address(syntax)), |originals| originals.get(&address(syntax)).copied())
    }

    /// The type of a number that is to be checked. A sign is part of it, since `128` alone is no `i8`.
    fn checked_type(&self, expr: &Expr) -> Option<Scalar> {
        match peel(expr) {
            // In a pattern it has the type of the value.
            Expr::Lit(literal) if !self.in_pattern => {
                self.notes.literals.get(&self.noted(&literal.lit)?).copied()
            }
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => self.checked_type(expr),
            _ => None,
        }
    }

    fn module(&mut self, items: &mut Vec<Item>, place: Place) {
        items.iter_mut().for_each(|item| self.visit_item_mut(item));
        // Beside these imports, a `macro_rules! assert` outside the module is an ambiguity that rustc
        // reports.
        let imports = parse_quote! {
            #[allow(unused_imports, clippy::wildcard_imports)]
            use ::parlane::__private::in_module::*;
        };
        items.splice(..0, [imports].into_iter().chain(self.notes.checks.remove(&place).map(Item::Verbatim)));
    }

    /// Rewrites the parts of the expression, and then the call that it is.
    fn rewrite(&mut self, expr: &mut Expr) {
        let call = self.noted(expr).and_then(|at| self.notes.calls.get(&at)).copied();
        let number = self.noted(expr).and_then(|at| self.notes.numbers.get(&at)).copied();
        visit_mut::visit_expr_mut(self, expr);
        let rewritten = match (call, &mut *expr) {
            (Some(Call::Math { derefs }), _) => math::of_float(expr, derefs),
            (Some(Call::UnstableSort), Expr::MethodCall(call)) => {
                make_stable(&mut call.method);
                None
            }
            (Some(Call::UnstableSort), Expr::Path(function)) => {
                make_stable(&mut function.path.segments.last_mut().expect("a path has a segment").ident);
                None
            }
            (Some(Call::BorrowsIterator), Expr::MethodCall(call)) => {
                *call.receiver = Expr::Verbatim(in_place::borrowed_iterator(&call.receiver, &call.method));
                None
            }
            (Some(Call::Clone { derefs, is_borrowed, is_contested }), Expr::MethodCall(call)) => {
                Some(in_place::clone_in_full(call, derefs, is_borrowed, is_contested))
            }
            // A macro may put its argument in a closure, even in a constant.
            (None, Expr::MethodCall(call)) if !self.is_const || self.originals.is_some() => {
                unchecked::method(call, &self.notes.names, self.is_exposed)
            }
            (None, Expr::Path(function)) => {
                if let Some(place) = unchecked::path(function, self.is_const) {
                    *expr = place;
                }
                None
            }
            _ => None,
        };
        if let Some(tokens) = rewritten {
            *expr = Expr::Verbatim(tokens);
        }
        // A constant can call no trait's method.
        if let Some(derefs) = number.filter(|_| !self.is_const) {
            *expr = Expr::Verbatim(in_place::known_number(expr, derefs));
        }
    }

    fn with_const(&mut self, is_const: bool, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_const, is_const);
        visit(self);
        self.is_const = outer;
    }

    /// Visits code that has one more reason to be `is_exposed`, if `exposes`.
    fn with_exposure(&mut self, exposes: bool, visit: impl FnOnce(&mut Self)) {
        let outer = self.is_exposed;
        self.is_exposed |= exposes;
        visit(self);
        self.is_exposed = outer;
    }
}

/// How the names of the runtime's `StableSort` start.
const STABLE: &str = "__parlane_";

fn make_stable(sort: &mut syn::Ident) {
    *sort = format_ident!("{STABLE}{sort}", span = sort.span());
}

/// Whether it may be the name that the rewriting gives a sort.
pub fn is_name_of_sort(name: &syn::Ident) -> bool {
    text(name).starts_with(STABLE)
}

impl VisitMut for Rewriter {
    fn visit_item_mod_mut(&mut self, module: &mut syn::ItemMod) {
        let place = Place::Module(address(module));
        if let Some((_, items)) = module.content.as_mut().filter(|_| !is_for_tests(&module.attrs)) {
            self.module(items, place);
        }
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        // The resolver sees no item in a macro's arguments.
        let has_unseen_item =
            self.originals.is_some() && block.stmts.iter().any(|stmt| matches!(stmt, syn::Stmt::Item(_)));
        self.with_exposure(has_unseen_item || unchecked::may_import(block), |this| {
            visit_mut::visit_block_mut(this, block)
        });
        let claims = self.noted(block).and_then(|at| self.notes.checks.remove(&Place::Block(at)));
        block.stmts.splice(..0, claims.map(|check| syn::Stmt::Item(Item::Verbatim(check))));
    }

    /// The trait of an impl is in scope inside it.
    fn visit_item_impl_mut(&mut self, item: &mut syn::ItemImpl) {
        let exposes = self.notes.names.has_foreign_trait(item) || !bound_only_parameters(&item.generics);
        self.with_exposure(exposes, |this| visit_mut::visit_item_impl_mut(this, item));
    }

    fn visit_item_trait_mut(&mut self, item: &mut syn::ItemTrait) {
        let exposes = !bound_only_parameters(&item.generics);
        self.with_exposure(exposes, |this| visit_mut::visit_item_trait_mut(this, item));
    }

    fn visit_item_fn_mut(&mut self, function: &mut syn::ItemFn) {
        let exposes = !bound_only_parameters(&function.sig.generics);
        self.with_exposure(exposes, |this| visit_mut::visit_item_fn_mut(this, function));
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        let is_function = matches!(item, Item::Fn(function) if function.sig.constness.is_none());
        // A type in a pattern can hold an item, which is no part of that pattern.
        let outer = std::mem::replace(&mut self.in_pattern, false);
        self.with_const(!is_function, |this| visit_mut::visit_item_mut(this, item));
        self.in_pattern = outer;
    }

    fn visit_impl_item_fn_mut(&mut self, function: &mut syn::ImplItemFn) {
        let exposes = !bound_only_parameters(&function.sig.generics);
        self.with_const(function.sig.constness.is_some(), |this| {
            this.with_exposure(exposes, |this| visit_mut::visit_impl_item_fn_mut(this, function))
        });
    }

    fn visit_trait_item_fn_mut(&mut self, function: &mut syn::TraitItemFn) {
        let exposes = !bound_only_parameters(&function.sig.generics);
        self.with_const(false, |this| {
            this.with_exposure(exposes, |this| visit_mut::visit_trait_item_fn_mut(this, function))
        });
    }

    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        self.with_const(true, |this| visit_mut::visit_type_mut(this, ty));
    }

    fn visit_generic_argument_mut(&mut self, argument: &mut syn::GenericArgument) {
        self.with_const(true, |this| visit_mut::visit_generic_argument_mut(this, argument));
    }

    fn visit_pat_mut(&mut self, pat: &mut syn::Pat) {
        let outer = std::mem::replace(&mut self.in_pattern, !matches!(pat, syn::Pat::Guard(_)));
        self.with_const(self.is_const || self.in_pattern, |this| visit_mut::visit_pat_mut(this, pat));
        self.in_pattern = outer;
    }

    fn visit_expr_const_mut(&mut self, block: &mut syn::ExprConst) {
        self.with_const(true, |this| visit_mut::visit_expr_const_mut(this, block));
    }

    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
        self.with_const(true, |this| this.visit_expr_mut(&mut repeat.len));
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        self.with_const(false, |this| visit_mut::visit_expr_closure_mut(this, closure));
    }

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        let is_checked = self.noted(&*call.func).is_some_and(|at| self.notes.calls.contains_key(&at));
        if is_checked || !unchecked::is_math_path(&call.func) {
            return visit_mut::visit_expr_call_mut(self, call);
        }
        if call.args.iter().all(unchecked::may_be_number) {
            let start = call.func.span();
            self.visit_expr_mut(&mut call.func);
            // `#[track_caller]` gives the place where a call starts, unless a macro has written that.
            let function = &call.func;
            *call.func = Expr::Verbatim(quote_spanned!(start=> (#function)));
        } else {
            visit_mut::visit_expr_mut(self, &mut call.func);
        }
        call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
    }

    /// All have one type, so a table needs one check.
    fn visit_expr_array_mut(&mut self, array: &mut syn::ExprArray) {
        let mut is_checked = false;
        for element in &mut array.elems {
            let is_number = self.checked_type(element).is_some();
            if !(is_number && is_checked) {
                self.visit_expr_mut(element);
            }
            is_checked |= is_number;
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let at = self.noted(expr);
        let typed = at.and_then(|at| self.notes.typed.remove(&at)).unwrap_or_default();
        let claims = at.and_then(|at| self.notes.checks.remove(&Place::Value(at)));
        let integer = at.and_then(|at| self.notes.integers.remove(&at));
        match self.checked_type(expr) {
            Some(ty) => *expr = Expr::Verbatim(in_place::number(peel(expr), ty)),
            None => self.rewrite(expr),
        }
        // In a pattern it has the type of the value.
        for check in typed.iter().filter(|_| !self.in_pattern) {
            *expr = Expr::Verbatim(check.around(expr));
        }
        if let Some((ty, value)) = integer {
            *expr = Expr::Verbatim(in_place::integer(expr, ty, value));
        }
        if let Some(claims) = claims {
            let value = spell::enclosed(expr);
            *expr = Expr::Verbatim(quote!({ #claims #value }));
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        visit_mut::visit_field_value_mut(self, field);
        // Without the colon, only the name is printed.
        if matches!(field.expr, Expr::Verbatim(_)) {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_macro_mut(&mut self, invocation: &mut syn::Macro) {
        let checked = self.noted(invocation).map(|at| self.notes.statements.get(&at).copied().unwrap_or(at));
        let copies = checked.and_then(|at| self.notes.copies.get(&at)).cloned();
        let mut copies = copies.unwrap_or_default().into_iter();
        if copies.len() == 0 && !mentions(&invocation.tokens, &is_math) {
            return;
        }
        let message = macros::own_message(invocation);
        let exposes = macros::may_declare(invocation);
        let outcome = macros::rewrite_arguments(invocation, &mut |argument| {
            let originals = pieces(argument).into_iter().zip(copies.next().into_iter().flatten()).collect();
            let outer = self.originals.replace(originals);
            self.with_exposure(exposes, |this| this.visit_expr_mut(argument));
            self.originals = outer;
        });
        invocation.tokens.extend(message);
        if let Err(error) = outcome {
            self.notes.checks.entry(Place::Outermost).or_default().extend(error.into_compile_error());
        }
    }
}

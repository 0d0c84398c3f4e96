//! Type inference. It turns the syntax of one instance of a function into a typed tree.
//!
//! It may accept what is not Rust, since rustc checks the user's own copy. What it must never do is give
//! valid Rust another meaning. `generic` says how it sees a generic function as rustc does, `confirmation`
//! how rustc confirms its types, and `claim` how rustc confirms what its names mean.

mod assignment;
mod assumption;
pub mod bounds;
mod call;
mod choice;
pub mod claim;
mod coercion;
pub mod confirmation;
mod control;
mod declared;
mod expectation;
mod expr;
pub mod generic;
pub mod guess;
mod index;
mod iteration;
mod join;
mod macros;
mod method;
mod operation;
mod operator;
mod parameters;
mod path;
mod pattern;
mod projection;
mod question;
mod select;
mod special;
mod stand_in;
mod syntax;
pub mod tree;
mod ty;
mod written;

use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use quote::ToTokens;
use syn::{Error, Result};

use self::assumption::Assumptions;
pub use self::parameters::{bound_only_parameters, is_call, params};
use self::question::Pending;
use self::tree::{Body, Closure, Expr, Instance, Kind, Local, Pat, Target};
pub use self::ty::{Head, Sort, Table, Ty};
use crate::copies::address;
use crate::program::Program;
use crate::reference::{Call, Place};
use crate::resolve::{Home, LIBRARY, ScopeId, text};
use crate::scalar::Scalar;
use crate::tokens::macros_in;

/// The most expressions that can lie inside each other in one function.
const MAX_NESTING: usize = 256;

const UNKNOWN_TYPE: &str = "the type must be known here; add a type annotation";

/// What the names of types mean at one place.
#[derive(Clone)]
pub struct Env<'a> {
    pub scope: ScopeId,
    /// The scope of the item that has the generic parameters.
    home: ScopeId,
    /// Each generic parameter with its argument, and for a const parameter its type.
    params: Vec<(&'a syn::Ident, Ty, Option<&'a syn::Type>)>,
    /// Where those are declared, with their bounds.
    generics: Vec<&'a syn::Generics>,
    /// Of those, a function's own.
    own: Option<&'a syn::Generics>,
    self_ty: Option<Ty>,
    /// As in `Home`.
    owner: Option<usize>,
    /// The trait whose declaration, or whose default, the code lies in.
    in_trait: Option<usize>,
}

impl<'a> Env<'a> {
    pub fn new(scope: ScopeId) -> Self {
        Self {
            scope,
            home: scope,
            params: Vec::new(),
            generics: Vec::new(),
            own: None,
            self_ty: None,
            owner: None,
            in_trait: None,
        }
    }

    /// The names in the discriminants of an enum.
    pub fn of_enum(scope: ScopeId, this: Ty) -> Self {
        Self { self_ty: Some(this), ..Self::new(scope) }
    }

    /// The names in the impl or the trait around a function, which lies in that scope. The function's own
    /// parameters can hide some of them.
    fn around(&self, scope: ScopeId) -> Self {
        let mut outer = Self { scope, home: scope, own: None, ..self.clone() };
        if let Some(own) = self.own {
            outer.params.retain(|(name, ..)| !params(own).any(|(other, _)| std::ptr::eq(*name, other)));
            outer.generics.retain(|generics| !std::ptr::eq(*generics, own));
        }
        outer
    }

    /// Each list of generic parameters, with the names that its bounds see.
    fn each_generics(&self) -> Vec<(Self, &'a syn::Generics)> {
        let names =
            |generics: &'a syn::Generics| match self.own.is_some_and(|own| std::ptr::eq(own, generics)) {
                true => Self { scope: self.home, ..self.clone() },
                false => self.around(self.home),
            };
        self.generics.iter().map(|&generics| (names(generics), generics)).collect()
    }
}

/// A loop, labelled block or function that is being checked.
struct Enclosing {
    label: Option<syn::Ident>,
    /// What `break` or `return` leaves, and the type of its value.
    exit: Target,
    ty: Ty,
    /// What `continue` leaves, if this is a loop.
    next: Option<Target>,
}

/// A local that has a name.
struct Binding {
    name: syn::Ident,
    local: usize,
    scope: ScopeId,
}

/// The state of inference for one body.
pub struct Checker<'a, 'p> {
    program: &'p Program<'a>,
    env: Env<'a>,
    pub table: Table,
    locals: Vec<Local>,
    /// The locals in scope, innermost last.
    visible: Vec<Binding>,
    /// The function comes first.
    enclosing: Vec<Enclosing>,
    targets: usize,
    /// Each mention of a local so far.
    uses: Vec<usize>,
    callees: Vec<Option<Instance>>,
    /// The user's functions that are named, each with the type that it was taken to have.
    signatures: Vec<(Instance, Ty, Option<&'a syn::Expr>)>,
    pending: Vec<Pending<'a>>,
    /// The literals without a suffix, whose types rustc is asked to confirm.
    literals: Vec<(&'a syn::Lit, Ty)>,
    assumed: Assumptions,
    /// Why the latest reading of the bounds has failed, if it has.
    unread: Option<Error>,
    /// How many associated types have been asked for.
    projections: usize,
    /// Where a check can stand that names the function's generic types, and the scope of that.
    inside: Option<(Place, ScopeId)>,
    doubts: Vec<confirmation::Doubt<'a>>,
    /// The locals that were declared without a value, and without all of their type.
    untyped: Vec<usize>,
    /// The types that rustc may coerce otherwise if they hold a reference, each with the error for that.
    coercible: Vec<(Option<&'a syn::Expr>, Ty, &'static str)>,
    /// The types by which each operator, comparison and conversion has chosen its impl.
    selections: Vec<(Option<&'a syn::Expr>, Vec<Ty>)>,
    /// The user's impls that were chosen before all their arguments were known.
    open_impls: Vec<(Option<&'a syn::Expr>, usize, Vec<Ty>)>,
    /// The variables that have been guessed, each with the expression that did it.
    guessed: Vec<(Option<&'a syn::Expr>, Ty)>,
    /// The inferred arguments of the parameters that are `?Sized`.
    relaxed: Vec<(Option<&'a syn::Expr>, Ty)>,
    /// The types in which branches, elements or jumps meet.
    meetings: Vec<Ty>,
    /// The types of the blocks without a value, which are `()` unless the block never ends.
    valueless: Vec<Ty>,
    /// The generic arguments that cannot stay unknown, each with the expression that needs it.
    needed: Vec<(Option<&'a syn::Expr>, Ty)>,
    /// What the calls name. They are noted only once the whole body has passed, since a function that fails
    /// may have other names in scope.
    calls: Vec<(&'a syn::Expr, Call)>,
    /// The claims whose types are not known yet.
    open_claims: Vec<claim::Claim>,
    /// Whether the types being read are those of a function that is called.
    reads_callee: bool,
    nesting: usize,
    /// The innermost expression that is being checked.
    source: Option<&'a syn::Expr>,
}

impl<'a, 'p> Checker<'a, 'p> {
    pub fn new(program: &'p Program<'a>, env: Env<'a>) -> Self {
        Self {
            program,
            env,
            table: Table::default(),
            locals: Vec::new(),
            visible: Vec::new(),
            enclosing: Vec::new(),
            targets: 0,
            uses: Vec::new(),
            callees: Vec::new(),
            signatures: Vec::new(),
            pending: Vec::new(),
            literals: Vec::new(),
            assumed: Assumptions::default(),
            unread: None,
            projections: 0,
            inside: None,
            doubts: Vec::new(),
            untyped: Vec::new(),
            coercible: Vec::new(),
            selections: Vec::new(),
            open_impls: Vec::new(),
            guessed: Vec::new(),
            relaxed: Vec::new(),
            meetings: Vec::new(),
            valueless: Vec::new(),
            needed: Vec::new(),
            calls: Vec::new(),
            open_claims: Vec::new(),
            reads_callee: false,
            nesting: 0,
            source: None,
        }
    }

    /// A checker inside an item, whose generic parameters have these arguments.
    pub fn inside(
        program: &'p Program<'a>,
        home: Home,
        generics: Option<&'a syn::Generics>,
        args: &[Ty],
    ) -> Result<Self> {
        if let Some(around) = program.items.impls_around(home.scope).find(|around| around.is_for_host()) {
            let message =
                "kernels do not know this trait, and so cannot use what its impl declares; move that out";
            return Err(Error::new_spanned(around.item.trait_.as_ref().map(|(path, _)| path), message));
        }
        let mut checker = Self::new(program, Env::new(home.scope));
        checker.env = checker.env_of(home, generics, args)?;
        if !checker.in_library() {
            checker.enter_generic()?;
        }
        Ok(checker)
    }

    pub fn function(program: &'p Program<'a>, instance: &Instance) -> Result<Body<'a>> {
        let function = &program.items.functions[instance.id];
        let sig = function.sig;
        if sig.asyncness.is_some() || matches!(sig.safety, syn::Safety::Unsafe(_)) {
            return Err(Error::new_spanned(
                sig,
                "the functions of a kernel are neither `async` nor `unsafe`",
            ));
        }
        let mut checker = Self::inside(program, function.home, Some(&sig.generics), &instance.args)?;
        checker.inside = Some((Place::Block(address(function.block)), function.home.scope));
        let signature = checker.in_both_ways(|checker| checker.type_of_function(sig))?;
        let (output, inputs) = signature.args().split_last().expect("it has a result");
        let mut params = Vec::new();
        for (input, ty) in sig.inputs.iter().zip(inputs.iter().cloned()) {
            let pat = match input {
                syn::FnArg::Typed(typed) => checker.pattern(&typed.pat, &ty)?,
                syn::FnArg::Receiver(receiver) => {
                    let name = syn::Ident::from(receiver.self_token);
                    Pat::binding(checker.declare(Some(&name), ty.clone(), receiver.mutability.is_some()))
                }
            };
            params.push((pat, ty));
        }
        let code = checker
            .callable(params, output.clone(), false, |checker| checker.block(function.block, output))?;
        checker.finish(code)
    }

    /// The body of a constant, as a function without parameters.
    pub fn constant(mut self, value: &'a syn::Expr, ty: Ty) -> Result<Body<'a>> {
        self.inside = Some((Place::Value(address(value)), self.env.scope));
        let code = self.callable(Vec::new(), ty.clone(), false, |checker| checker.coerced(value, &ty))?;
        self.finish(code)
    }

    /// As `constant`, for an array's length, a const argument or a discriminant. rustc confirms the value of
    /// those, so how it has typed their parts does not matter.
    pub fn integer(mut self, value: &'a syn::Expr, ty: Ty) -> Result<Body<'a>> {
        // A `debug_assert!` can give the type two meanings in one program.
        if let Some(name) = macros_in(value.to_token_stream()).first() {
            let message = "kernels have no macros in a length, a const argument or a discriminant; put \
                           this in a `const`";
            return Err(Error::new(name.span(), message));
        }
        let code = self.callable(Vec::new(), ty.clone(), false, |checker| checker.coerced(value, &ty))?;
        if self.table.sort(&ty).is_some() {
            let message = "kernels do not know the type of this argument; give it a suffix, as in `2u8`";
            return Err(Error::new_spanned(value, message));
        }
        self.literals.clear();
        self.drop_doubts(|_| true);
        self.finish(code)
    }

    /// Checks an expression only for the notes that this leaves.
    pub fn look_at(mut self, expr: &'a syn::Expr) {
        _ = self.infer(expr).and_then(|_| self.note_calls());
    }

    fn callable(
        &mut self,
        params: Vec<(Pat<'a>, Ty)>,
        output: Ty,
        is_move: bool,
        check: impl FnOnce(&mut Self) -> Result<Expr<'a>>,
    ) -> Result<Rc<Closure<'a>>> {
        let target = self.target();
        let inner = vec![Enclosing { label: None, exit: target, ty: output, next: None }];
        let outer = mem::replace(&mut self.enclosing, inner);
        let first_use = self.uses.len();
        let value = check(self)?;
        self.enclosing = outer;
        Ok(Rc::new(Closure { params, value, target, is_move, uses: self.uses[first_use..].to_vec() }))
    }

    fn finish(mut self, code: Rc<Closure<'a>>) -> Result<Body<'a>> {
        self.settle()?;
        self.check_signatures()?;
        self.close_claims();
        self.note_calls()?;
        let in_library = self.in_library();
        if !in_library {
            for (source, check) in self.confirmations()? {
                self.program.notes.borrow_mut().confirm(source, check);
            }
            for (literal, ty) in &self.literals {
                let ty = self.table.resolve(ty).scalar().unwrap_or(Scalar::I32);
                if let Some(other) = self.program.notes.borrow_mut().literal(literal, ty) {
                    let message = format!(
                        "the type of this could be `{ty}` or `{other}`; give it a suffix, as in `2u8`"
                    );
                    return Err(Error::new_spanned(literal, message));
                }
            }
        }
        let not_copy = self.instances_without_copy();
        let is_generic = !self.assumed.generics.is_empty();
        let Self { locals, callees, table, .. } = self;
        Ok(Body { code, locals, callees, table, in_library, is_generic, not_copy })
    }

    fn note_calls(&mut self) -> Result<()> {
        // A later note on one call is the more precise.
        let latest: HashMap<_, _> =
            self.calls.iter().map(|&(source, call)| (address(source), call)).collect();
        for &(source, _) in &self.calls {
            let call = latest[&address(source)];
            let other = self.program.notes.borrow_mut().call(source, call);
            if matches!((call, other), (Call::Clone { .. }, Some(_)) | (_, Some(Call::Clone { .. }))) {
                let message =
                    "this clones a reference in one instance and a value in another; write `Clone::clone`";
                return Err(Error::new_spanned(source, message));
            }
        }
        Ok(())
    }

    fn in_library(&self) -> bool {
        self.program.items.in_library(self.env.scope)
    }

    fn fresh(&mut self) -> Ty {
        self.table.fresh(Sort::Any)
    }

    fn target(&mut self) -> Target {
        self.targets += 1;
        self.targets - 1
    }

    fn declare(&mut self, name: Option<&syn::Ident>, ty: Ty, mutable: bool) -> usize {
        let local = self.locals.len();
        self.locals.push(Local { name: name.map(text).unwrap_or_default(), ty, mutable });
        self.visible.extend(name.map(|name| Binding { name: name.clone(), local, scope: self.env.scope }));
        local
    }

    /// Runs `check` with what the library can see, for a call that the language makes by itself.
    fn as_library<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.scoped(|checker| {
            checker.env.scope = LIBRARY;
            check(checker)
        })
    }

    /// Runs `check`, and then forgets the locals that it declared.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (visible, scope, inside) = (self.visible.len(), self.env.scope, self.inside);
        let result = check(self);
        self.visible.truncate(visible);
        (self.env.scope, self.inside) = (scope, inside);
        result
    }

    /// Runs `test`, and then forgets what it has unified.
    fn probe<T>(&mut self, test: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.table.mark();
        let result = test(self);
        self.table.undo(mark);
        result
    }

    fn node(&self, kind: Kind<'a>, ty: Ty) -> Expr<'a> {
        Expr { kind, ty, source: self.source }
    }

    fn span(&self) -> proc_macro2::Span {
        self.source.map_or_else(proc_macro2::Span::call_site, syn::spanned::Spanned::span)
    }

    /// An error at the expression that is being checked.
    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::new_spanned(self.source.to_token_stream(), message)
    }

    fn show(&self, ty: &Ty) -> String {
        self.program.show(&self.table, ty)
    }

    fn unify(&mut self, expected: &Ty, found: &Ty) -> Result<()> {
        if self.table.unify(expected, found) {
            return Ok(());
        }
        Err(self.error(format!(
            "mismatched types: expected `{}`, found `{}`",
            self.show(expected),
            self.show(found)
        )))
    }

    /// The variables in the type, but for those of literals.
    fn open_parts(&self, ty: &Ty) -> Vec<Ty> {
        let is_open = |part: &Ty| self.table.sort(part) == Some(Sort::Any);
        self.table.resolve(ty).subtypes().into_iter().filter(is_open).collect()
    }

    /// Whether it has any `open_parts`.
    fn is_open(&self, ty: &Ty) -> bool {
        self.table.sort(ty) == Some(Sort::Any)
            || self.table.shallow(ty).args().iter().any(|part| self.is_open(part))
    }

    /// The type, whose outermost part must be known by now.
    fn known(&mut self, ty: &Ty) -> Result<Ty> {
        if self.table.sort(ty).is_some() {
            self.solve()?;
        }
        match self.table.sort(ty) {
            Some(Sort::Any) => Err(self.error(UNKNOWN_TYPE)),
            _ => Ok(self.table.shallow(ty)),
        }
    }
}

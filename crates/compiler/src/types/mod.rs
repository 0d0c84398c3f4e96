//! Type inference. It turns the syntax of one instance of a function into a typed tree.
//!
//! Generic functions are checked once for each set of arguments, so there are no trait bounds to
//! solve: rustc checks those in the user's own copy. For the same reason this pass may accept what
//! is not Rust. What it must never do is give valid Rust another meaning.

mod call;
mod control;
mod expr;
mod macros;
mod operator;
mod path;
mod pattern;
mod select;
mod special;
pub mod tree;
mod ty;
mod written;

use std::mem;
use std::rc::Rc;

use quote::ToTokens;
use syn::{Error, Result};

use self::operator::Pending;
use self::tree::{Body, Closure, Expr, Instance, Kind, Local, Pat, Target};
pub use self::ty::{Head, Sort, Table, Ty};
use crate::program::Program;
use crate::resolve::{Home, ScopeId};
use crate::scalar::Scalar;

/// The most expressions that can lie inside each other in one function.
const MAX_NESTING: usize = 256;

/// What the names of types mean at one place.
#[derive(Clone)]
pub struct Env<'a> {
    pub scope: ScopeId,
    /// Each generic parameter with its argument, and for a const parameter its type.
    params: Vec<(&'a syn::Ident, Ty, Option<&'a syn::Type>)>,
    self_ty: Option<Ty>,
    owner: Option<usize>,
}

impl Env<'_> {
    pub fn new(scope: ScopeId) -> Self {
        Self { scope, params: Vec::new(), self_ty: None, owner: None }
    }
}

/// A loop, labelled block or function that is being checked.
struct Enclosing {
    label: Option<String>,
    /// What `break` or `return` leaves, and the type of its value.
    exit: Target,
    ty: Ty,
    /// What `continue` leaves, if this is a loop.
    next: Option<Target>,
}

/// The state of inference for one body.
pub struct Checker<'a, 'p> {
    program: &'p Program<'a>,
    env: Env<'a>,
    pub table: Table,
    locals: Vec<Local>,
    /// The locals in scope, innermost last. Each comes with the scope that it was bound in.
    visible: Vec<(usize, ScopeId)>,
    /// The function comes first.
    enclosing: Vec<Enclosing>,
    targets: usize,
    /// Each mention of a local so far.
    uses: Vec<usize>,
    callees: Vec<Option<Instance>>,
    pending: Vec<Pending<'a>>,
    /// The literals without a suffix, whose types rustc is asked to confirm.
    literals: Vec<(&'a syn::Lit, Ty)>,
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
            pending: Vec::new(),
            literals: Vec::new(),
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
        let mut checker = Self::new(program, Env::new(home.scope));
        checker.env = checker.env_of(home, generics, args)?;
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
        let (inputs, output) = checker.signature(sig)?;
        let mut params = Vec::new();
        for (input, ty) in sig.inputs.iter().zip(inputs) {
            let pat = match input {
                syn::FnArg::Typed(typed) => checker.pattern(&typed.pat, &ty)?,
                syn::FnArg::Receiver(receiver) => {
                    let local = checker.declare("self".to_owned(), ty.clone(), receiver.mutability.is_some());
                    Pat::Bind { local, by_ref: false, inner: Box::new(Pat::Wild) }
                }
            };
            params.push((pat, ty));
        }
        let code = checker
            .callable(params, output.clone(), false, |checker| checker.block(function.block, &output))?;
        checker.finish(code)
    }

    /// The body of a constant, as a function without parameters.
    pub fn constant(mut self, value: &'a syn::Expr, ty: Ty) -> Result<Body<'a>> {
        let code = self.callable(Vec::new(), ty.clone(), false, |checker| checker.coerced(value, &ty))?;
        self.finish(code)
    }

    /// As `constant`, for an array's length or a const argument, whose type is not written.
    pub fn integer(mut self, value: &'a syn::Expr) -> Result<Body<'a>> {
        let ty = self.fresh();
        let code = self.callable(Vec::new(), ty.clone(), false, |checker| checker.coerced(value, &ty))?;
        self.solve()?;
        // An `i64` holds whichever type was meant, negative ones too. rustc knows that type, so the
        // literals are left as they are.
        self.table.unify(&ty, &Ty::Scalar(Scalar::I64));
        self.literals.clear();
        self.finish(code)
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
        let in_library = self.in_library();
        if !in_library {
            for (literal, ty) in &self.literals {
                self.program
                    .notes
                    .borrow_mut()
                    .literal(literal, self.table.resolve(ty).scalar().unwrap_or(Scalar::I32));
            }
        }
        Ok(Body { code, locals: self.locals, callees: self.callees, table: self.table, in_library })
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

    fn declare(&mut self, name: String, ty: Ty, mutable: bool) -> usize {
        self.locals.push(Local { name, ty, mutable });
        self.visible.push((self.locals.len() - 1, self.env.scope));
        self.locals.len() - 1
    }

    /// Runs `check`, and then forgets the locals that it declared.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (visible, scope) = (self.visible.len(), self.env.scope);
        let result = check(self);
        self.visible.truncate(visible);
        self.env.scope = scope;
        result
    }

    fn node(&self, kind: Kind<'a>, ty: Ty) -> Expr<'a> {
        Expr { kind, ty, source: self.source }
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

    /// The type, whose outermost part must be known by now.
    fn known(&mut self, ty: &Ty) -> Result<Ty> {
        if self.table.sort(ty).is_some() {
            self.solve()?;
        }
        match self.table.sort(ty) {
            Some(Sort::Any) => Err(self.error("the type must be known here; add a type annotation")),
            _ => Ok(self.table.shallow(ty)),
        }
    }
}

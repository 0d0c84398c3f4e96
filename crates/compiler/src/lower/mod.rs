//! Lowering: turns typed trees into the IR.
//!
//! It inlines every call, takes aggregates apart, and folds what is constant as it goes. What an
//! operation of Rust means is decided here, or in the library, and never in an emitter.

mod capture;
mod clone;
mod control;
mod effects;
mod expr;
mod index;
mod intrinsic;
mod kernel;
mod layout;
mod merge;
mod operator;
mod order;
mod pattern;
mod place;
mod standard;
mod value;

use std::collections::HashSet;
use std::mem;
use std::rc::Rc;

use quote::ToTokens;
use syn::Error;

pub use self::kernel::{Lowered, kernel};
pub use self::layout::Element;
pub use self::value::Value;
use self::value::{At, Place};
use crate::ir::{self, Atom, Builder, Const, Fault, Site, Slot, Stmt};
use crate::program::Program;
use crate::tokens::as_written;
use crate::types::Ty;
use crate::types::tree::{Body, Instance};

/// The most expressions that can lie inside each other once calls are inlined.
const MAX_NESTING: usize = 512;
/// The most operations in a kernel once calls are inlined.
const MAX_OPERATIONS: usize = 200_000;
/// The most expressions that lowering one kernel may visit, folded ones included.
const MAX_STEPS: usize = 20 * MAX_OPERATIONS;

/// The most characters of an expression that a fault shows.
const MAX_SITE_TEXT: usize = 80;

/// How exact the arithmetic must be.
#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    Exact,
    /// A product and a sum may be fused.
    Fast,
    /// As `Fast`, and math functions are the GPU's own.
    FastOnGpu,
}

/// Why an expression gives no value.
enum Stop {
    /// Control never reaches its end.
    Diverged,
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

type Flow<T> = Result<T, Stop>;

/// `None` if control never gets there.
fn reached<T>(flow: Flow<T>) -> syn::Result<Option<T>> {
    match flow {
        Ok(value) => Ok(Some(value)),
        Err(Stop::Diverged) => Ok(None),
        Err(Stop::Error(error)) => Err(error),
    }
}

/// One inlined call.
#[derive(Clone)]
pub struct Frame<'a> {
    body: Rc<Body<'a>>,
    locals: Vec<Option<Rc<Place<'a>>>>,
}

impl<'a> Frame<'a> {
    fn new(body: Rc<Body<'a>>) -> Self {
        Self { locals: vec![None; body.locals.len()], body }
    }
}

struct Lowerer<'a, 'p> {
    program: &'p Program<'a>,
    precision: Precision,
    ir: Builder,
    /// What each [`Stmt::Hole`] stands for.
    holes: Vec<Vec<Stmt>>,
    frame: Frame<'a>,
    exits: Vec<merge::Exit<'a>>,
    /// The functions that are being inlined.
    calls: Vec<Instance>,
    /// The slots that hold a copy of a value, so that it can be indexed. A write to one would be lost.
    copies_of_values: HashSet<Slot>,
    /// Whether a closure has been made that owns a variable, and changes it where it is. Its clones would
    /// share that.
    has_shared_capture: bool,
    /// The innermost expression in the user's own code.
    source: Option<&'a syn::Expr>,
    nesting: usize,
    steps: usize,
}

impl<'a, 'p> Lowerer<'a, 'p> {
    fn new(program: &'p Program<'a>, body: Rc<Body<'a>>, precision: Precision) -> Self {
        let frame = Frame::new(body);
        Self {
            program,
            precision,
            ir: Builder::default(),
            holes: Vec::new(),
            frame,
            exits: Vec::new(),
            calls: Vec::new(),
            copies_of_values: HashSet::new(),
            has_shared_capture: false,
            source: None,
            nesting: 0,
            steps: 0,
        }
    }

    fn finish(mut self) -> ir::Function {
        fn fill(stmts: &mut Vec<Stmt>, holes: &mut [Vec<Stmt>]) {
            for mut stmt in mem::take(stmts) {
                stmt.blocks_mut().into_iter().for_each(|block| fill(block, holes));
                match stmt {
                    Stmt::Hole(hole) => {
                        let mut filling = mem::take(&mut holes[hole]);
                        fill(&mut filling, holes);
                        stmts.append(&mut filling);
                    }
                    _ => stmts.push(stmt),
                }
            }
        }
        fill(&mut self.ir.block, &mut self.holes);
        self.ir.finish()
    }

    fn error<T>(&self, message: impl std::fmt::Display) -> Flow<T> {
        Err(Error::new_spanned(self.source.to_token_stream(), message).into())
    }

    /// A type of the current frame's tree.
    fn resolve(&self, ty: &Ty) -> Ty {
        self.frame.body.table.erased(ty)
    }

    fn show(&self, ty: &Ty) -> String {
        self.program.show(&self.frame.body.table, &self.resolve(ty))
    }

    /// Lowers into a block of its own.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> Flow<T>) -> syn::Result<(Vec<Stmt>, Option<T>)> {
        let outer = mem::take(&mut self.ir.block);
        let result = lower(self);
        Ok((mem::replace(&mut self.ir.block, outer), reached(result)?))
    }

    fn check(&mut self, condition: Atom, fault: Fault) -> Flow<()> {
        if condition == Atom::TRUE {
            return Ok(());
        }
        let mut code = self.source.map_or_else(String::new, |source| as_written(source.to_token_stream()));
        // As in `Site::index_in`, spaces do not count.
        let end = code.char_indices().filter(|&(_, c)| c != ' ').nth(MAX_SITE_TEXT);
        if let Some((end, _)) = end {
            code.replace_range(end.., "...");
        }
        let index = Site { fault, code }.index_in(&mut self.ir.function.sites);
        self.ir.push(Stmt::Check(condition, index));
        if condition == Atom::FALSE { Err(Stop::Diverged) } else { Ok(()) }
    }
}

/// The value of a constant, whose body has no parameters.
pub fn constant<'a>(program: &Program<'a>, body: Body<'a>, source: &'a syn::Expr) -> syn::Result<Value<'a>> {
    let code = Rc::clone(&body.code);
    let mut lowerer = Lowerer::new(program, Rc::new(body), Precision::Exact);
    lowerer.source = Some(source);
    let value = reached(lowerer.enter(&code, Vec::new()))?;
    let refuse = |why: &str| Error::new_spanned(source, format!("this constant has no value: {why}"));
    let temps = ir::interpret(&lowerer.finish()).map_err(|why| refuse(&why))?;
    value
        .and_then(|value| known(&value, &temps))
        .ok_or_else(|| refuse("it refers to a closure, or to what a variable holds"))
}

/// The value, with each temporary replaced by what it turned out to be.
fn known<'a>(value: &Value<'a>, temps: &[Option<Const>]) -> Option<Value<'a>> {
    let atom = |atom: Atom| match atom {
        Atom::Temp(temp) => temps[temp.0].map(Atom::Const),
        Atom::Const(_) => Some(atom),
    };
    Some(match value {
        Value::Scalar(scalar) => Value::Scalar(atom(*scalar)?),
        Value::Parts(parts) => {
            Value::Parts(parts.iter().map(|part| known(part, temps)).collect::<Option<_>>()?)
        }
        Value::Ref(place) => {
            let At::Value(inner) = &place.at else { return None };
            let window = match place.window {
                Some((start, len)) => Some((atom(start)?, atom(len)?)),
                None => None,
            };
            Place { window, ..Place::of(place.ty.clone(), known(inner, temps)?) }.borrow()
        }
        Value::Function(function) if matches!(**function, value::Function::Closure(..)) => return None,
        Value::Function(_) | Value::Absent => value.clone(),
    })
}

//! The typed tree: a body with names resolved, and every dereference, borrow and call made explicit.

use std::rc::Rc;

use super::{Table, Ty};
use crate::ir::{Fault, Op};

/// A function or constant of [`Items`](crate::resolve::Items), with its generic arguments: those of
/// its `impl`, then its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub id: usize,
    pub args: Vec<Ty>,
}

/// The code of one instance.
pub struct Body<'a> {
    pub code: Rc<Closure<'a>>,
    pub locals: Vec<Local>,
    /// Indexed by [`Callee`]. `None` is an operator that the language has built in.
    pub callees: Vec<Option<Instance>>,
    /// Gives the variables in the tree's types their values.
    pub table: Table,
    pub in_library: bool,
    /// Whether it is the user's, and knows some type only by its bounds.
    pub is_generic: bool,
    /// What the generic types without the bound `Copy` stand for. rustc takes those for moved.
    pub not_copy: Vec<Ty>,
}

impl Body<'_> {
    pub fn callee(&self, callee: Callee) -> Option<Instance> {
        self.callees[callee].as_ref().map(|instance| self.instance(instance))
    }

    pub fn instance(&self, Instance { id, args }: &Instance) -> Instance {
        Instance { id: *id, args: args.iter().map(|arg| self.table.erased(arg)).collect() }
    }
}

/// Stands for a function that may be chosen only after more types are known.
pub type Callee = usize;
/// Names a loop, a labelled block or a function, as what a `Break` leaves.
pub type Target = usize;

pub struct Local {
    pub name: String,
    pub ty: Ty,
    pub mutable: bool,
}

/// A function's or a closure's parameters and code.
pub struct Closure<'a> {
    pub params: Vec<(Pat<'a>, Ty)>,
    pub value: Expr<'a>,
    /// What `return` leaves.
    pub target: Target,
    pub is_move: bool,
    /// The locals that the code names, its own among them.
    pub uses: Vec<usize>,
}

pub struct Expr<'a> {
    pub kind: Kind<'a>,
    pub ty: Ty,
    /// Where errors and faults point.
    pub source: Option<&'a syn::Expr>,
}

impl Expr<'_> {
    /// Whether it names a place, and does not just compute a value.
    pub fn is_place(&self) -> bool {
        use Kind::*;
        matches!(self.kind, Local(_) | Field(..) | Index(..) | CustomIndex { .. } | Deref(_) | Unsize(_))
    }
}

type Sub<'a> = Box<Expr<'a>>;

pub enum Kind<'a> {
    /// An integer or a bool.
    Int(i128),
    /// The digits, which are rounded once the type is known.
    Float(&'a str),
    Local(usize),
    /// The variables that a macro names. It does nothing, but even what is never evaluated can make a closure
    /// take one.
    Named(Vec<usize>),
    Const(Instance),
    Function(Callee),
    Closure(Rc<Closure<'a>>),
    /// A tuple, array, struct or variant: its fields by index in the order written, and what
    /// supplies the others.
    Build {
        variant: usize,
        fields: Vec<(usize, Expr<'a>)>,
        base: Option<Sub<'a>>,
    },
    Repeat(Sub<'a>),
    Field(Sub<'a>, usize),
    /// An element of an array or slice.
    Index(Sub<'a>, Sub<'a>),
    /// An `impl` of `Index`, and of `IndexMut` if there is one.
    CustomIndex {
        base: Sub<'a>,
        index: Sub<'a>,
        read: Callee,
        write: Option<Callee>,
    },
    Deref(Sub<'a>),
    Borrow {
        place: Sub<'a>,
        mutable: bool,
    },
    /// An array, seen as a slice. It is a place.
    Unsize(Sub<'a>),
    Call(Sub<'a>, Vec<Expr<'a>>),
    Unary(Op, Callee, Sub<'a>),
    Binary(Binary, Callee, Sub<'a>, Sub<'a>),
    AssignOp(Binary, Callee, Sub<'a>, Sub<'a>),
    And(Sub<'a>, Sub<'a>),
    Or(Sub<'a>, Sub<'a>),
    Assign(Sub<'a>, Sub<'a>),
    /// `_` on the left of an assignment.
    Discard,
    Cast(Sub<'a>),
    If(Sub<'a>, Sub<'a>, Option<Sub<'a>>),
    /// A part of a condition that binds.
    Let(Box<Pat<'a>>, Sub<'a>),
    Match(Sub<'a>, Vec<Arm<'a>>),
    Block(Vec<Stmt<'a>>, Option<Sub<'a>>),
    /// What a `Break` can leave.
    Labelled(Target, Sub<'a>),
    Loop(Sub<'a>),
    /// Runs the body for each item of the library's `Stream` or `Loop`. Its target is what `continue` leaves.
    For(Sub<'a>, Rc<Closure<'a>>),
    Break(Target, Option<Sub<'a>>),
    /// Faults unless the condition holds.
    Require(Fault, Sub<'a>),
}

/// A binary operator of Rust. `>` and `>=` are `Lt` and `Le`, swapped.
#[derive(Clone, Copy)]
pub struct Binary {
    pub op: Op,
    pub swapped: bool,
}

impl Binary {
    pub fn compares(self) -> bool {
        matches!(self.op, Op::Eq | Op::Ne | Op::Lt | Op::Le)
    }
}

pub struct Arm<'a> {
    pub pat: Pat<'a>,
    pub guard: Option<Expr<'a>>,
    pub value: Expr<'a>,
}

pub enum Stmt<'a> {
    Let { pat: Pat<'a>, value: Option<Expr<'a>>, otherwise: Option<Expr<'a>> },
    Expr(Expr<'a>),
}

pub enum Pat<'a> {
    Wild,
    Bind {
        local: usize,
        /// Whether it binds a reference, and then whether that is a `&mut`.
        by_ref: Option<bool>,
        inner: Box<Pat<'a>>,
    },
    Deref(Box<Pat<'a>>),
    /// A tuple, array, struct or variant, and some of its fields by index.
    Fields(usize, Vec<(usize, Pat<'a>)>),
    /// A value that compares in each of these ways with a constant.
    Compare(Vec<(Binary, Expr<'a>)>),
    Or(Vec<Pat<'a>>),
}

impl Pat<'_> {
    /// Binds the whole value.
    pub fn binding(local: usize) -> Self {
        Self::Bind { local, by_ref: None, inner: Box::new(Self::Wild) }
    }

    /// Whether matching it reads the value.
    pub fn looks(&self) -> bool {
        match self {
            Self::Wild => false,
            Self::Bind { inner, .. } | Self::Deref(inner) => inner.looks(),
            _ => true,
        }
    }

    /// Whether it binds a `&mut` into the value itself, and not into what that refers to.
    pub fn borrows(&self) -> bool {
        match self {
            Self::Wild | Self::Compare(_) | Self::Deref(_) => false,
            Self::Bind { by_ref, inner, .. } => *by_ref == Some(true) || inner.borrows(),
            Self::Fields(_, fields) => fields.iter().any(|(_, field)| field.borrows()),
            Self::Or(cases) => cases.iter().any(Self::borrows),
        }
    }

    /// Whether it has a `|`.
    pub fn has_alternatives(&self) -> bool {
        self.any_alternatives(&|_| true)
    }

    /// Whether it has a `|` whose sides bind names.
    pub fn has_binding_alternatives(&self) -> bool {
        self.any_alternatives(&|alternatives| {
            let mut locals = Vec::new();
            alternatives.locals(&mut locals);
            !locals.is_empty()
        })
    }

    fn any_alternatives(&self, test: &impl Fn(&Self) -> bool) -> bool {
        match self {
            Self::Wild | Self::Compare(_) => false,
            Self::Bind { inner, .. } | Self::Deref(inner) => inner.any_alternatives(test),
            Self::Fields(_, fields) => fields.iter().any(|(_, field)| field.any_alternatives(test)),
            Self::Or(_) => test(self),
        }
    }

    /// Lists the locals that it binds.
    pub fn locals(&self, into: &mut Vec<usize>) {
        match self {
            Self::Wild | Self::Compare(_) => {}
            Self::Bind { local, inner, .. } => {
                into.push(*local);
                inner.locals(into);
            }
            Self::Deref(inner) => inner.locals(into),
            Self::Fields(_, fields) => fields.iter().for_each(|(_, field)| field.locals(into)),
            Self::Or(cases) => cases[0].locals(into),
        }
    }
}

//! What lowering knows of a value, or of the place where one is.
//!
//! Since every call is inlined, a reference or a closure is always known while compiling. Only the
//! scalars and indices inside them are computed at run time.

use std::rc::Rc;

use super::Frame;
use crate::ir::{Atom, Memory, Slot};
use crate::types::Ty;
use crate::types::tree::{Closure, Instance};

#[derive(Clone)]
pub enum Value<'a> {
    Scalar(Atom),
    /// The elements of an array, or else what [`Program::parts`](crate::program::Program::parts) lists.
    Parts(Rc<[Value<'a>]>),
    Ref(Rc<Place<'a>>),
    Function(Rc<Function<'a>>),
    /// The fields of a variant that the enum is not. Nothing depends on them.
    Absent,
}

pub enum Function<'a> {
    Item(Instance),
    Closure(Rc<Closure<'a>>, Frame<'a>),
    /// The body of a `for`, as a `Walk` calls it. Its jumps pass over the walk's own blocks, to the first `exits`.
    LoopBody {
        code: Rc<Closure<'a>>,
        frame: Frame<'a>,
        exits: usize,
    },
}

#[derive(Clone)]
pub struct Place<'a> {
    pub ty: Ty,
    pub at: At<'a>,
    /// For a slice: the index of its first element in the array or buffer `ty`, and its length.
    pub window: Option<(Atom, Atom)>,
    /// Whether it is there at all, given that the place which holds the reference is. The reference inside a `None` leads
    /// anywhere, and is copied with the rest.
    pub exists: Atom,
}

#[derive(Clone)]
pub enum At<'a> {
    /// It never changes, so it needs no storage.
    Value(Value<'a>),
    /// A mutable local. Each scalar field has a slot, whose length is the product of the lengths of
    /// the arrays around it. `index` is the position among the arrays that have been entered.
    Slots { columns: Rc<[Slot]>, index: Atom },
    /// A mutable struct or tuple, of which slots can hold only some fields.
    Fields(Rc<[At<'a>]>),
    /// `offset` counts in units of the type's alignment.
    Memory { memory: Memory, offset: Atom },
    /// The first if the condition holds, else the second.
    Either(Atom, Rc<[At<'a>; 2]>),
}

impl<'a> Value<'a> {
    pub fn unit() -> Self {
        Self::parts([])
    }

    pub fn parts(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Parts(parts.into_iter().collect())
    }

    pub fn part(&self, index: usize) -> Self {
        match self {
            Self::Parts(parts) => parts[index].clone(),
            _ => Self::Absent,
        }
    }

    /// The scalar. Type inference has made sure that it is one.
    pub fn atom(&self) -> Atom {
        match self {
            Self::Scalar(atom) => *atom,
            _ => unreachable!("expected a scalar"),
        }
    }

    /// Whether the test holds for every scalar, and there is nothing but scalars.
    pub fn is_plain(&self, test: &impl Fn(Atom) -> bool) -> bool {
        match self {
            Self::Scalar(atom) => test(*atom),
            Self::Parts(parts) => parts.iter().all(|part| part.is_plain(test)),
            Self::Absent => true,
            Self::Ref(_) | Self::Function(_) => false,
        }
    }

    pub fn is_const(&self) -> bool {
        self.is_plain(&|atom| atom.as_const().is_some())
    }
}

impl At<'_> {
    /// Any slot of a local variable, which tells when that was declared.
    pub fn some_slot(&self) -> Option<Slot> {
        match self {
            Self::Slots { columns, .. } => columns.first().copied(),
            Self::Fields(fields) => fields.iter().find_map(Self::some_slot),
            _ => None,
        }
    }
}

impl<'a> Place<'a> {
    pub fn new(ty: Ty, at: At<'a>) -> Self {
        Self { ty, at, window: None, exists: Atom::TRUE }
    }

    pub fn of(ty: Ty, value: Value<'a>) -> Self {
        Self::new(ty, At::Value(value))
    }

    pub fn borrow(self) -> Value<'a> {
        Value::Ref(Rc::new(self))
    }
}

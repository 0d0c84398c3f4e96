//! The typed intermediate form that every back end is printed from.
//!
//! It describes one item. Calls are inlined and aggregates are taken apart, so every value is a
//! scalar. Temporaries are assigned once and are visible to the end of their block; what changes
//! lives in slots. Whatever Rust defines and a target does not, such as a long shift or a float that
//! does not fit an integer, has been spelt out, so each operation here has one obvious meaning.

mod builder;
mod constant;
mod interpret;
mod termination;

pub use builder::Builder;
pub use constant::Const;
pub use interpret::interpret;
pub use termination::is_finite;

use crate::scalar::Scalar;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub usize);
    )*};
}

ids!(
    /// A value that is assigned once.
    Temp,
    /// A mutable scalar, or an array of them.
    Slot,
    /// The end of a [`Stmt::Block`].
    Label,
    /// Memory from outside the item.
    Memory
);

/// An operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Const(Const),
    Temp(Temp),
}

impl Atom {
    pub const TRUE: Self = Self::Const(Const { ty: Scalar::Bool, bits: 1 });
    pub const FALSE: Self = Self::Const(Const { ty: Scalar::Bool, bits: 0 });

    pub fn int(ty: Scalar, value: i128) -> Self {
        Self::Const(Const::int(ty, value))
    }

    /// A `usize`.
    pub fn index(value: usize) -> Self {
        Self::int(Scalar::U64, value as i128)
    }

    pub fn zero(ty: Scalar) -> Self {
        Self::int(ty, 0)
    }

    pub fn as_const(self) -> Option<Const> {
        match self {
            Self::Const(value) => Some(value),
            Self::Temp(_) => None,
        }
    }
}

/// An operation without effects. Its operands have one type, but for the condition of `Select`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Integers wrap, here and in `Sub`, `Mul` and `Neg`.
    Add,
    Sub,
    Mul,
    /// For integers, a check has ruled out a zero divisor and overflow.
    Div,
    /// Integers only, checked as `Div` is.
    Rem,
    Neg,
    Not,
    And,
    Or,
    Xor,
    /// The count is below the width.
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Select,
    /// Integers only.
    Min,
    Max,
    /// Rust's `as`. A float that becomes an integer is in range.
    Convert(Scalar),
    /// Rust's `as` from any float to an integer.
    Saturate(Scalar),
    Bitcast(Scalar),
    Sqrt,
    Floor,
    Ceil,
    RoundEven,
    /// `a * b + c`, rounded once.
    Fma,
    /// `a * b + c`, rounded once or twice, whichever is faster. Only `fast` kernels have it.
    MulAdd,
    /// A function of the GPU's math library, by its name for `double`. Only `fast` kernels have it.
    Native(&'static str),
    /// These three take a `u32` or a `u64`, and give a `u32`.
    CountOnes,
    LeadingZeros,
    TrailingZeros,
}

/// The methods of `parlane::Atomic`, by name.
pub const ATOMICS: [&str; 10] = [
    "load",
    "swap",
    "compare_and_swap",
    "fetch_add",
    "fetch_sub",
    "fetch_min",
    "fetch_max",
    "fetch_and",
    "fetch_or",
    "fetch_xor",
];

/// Which lanes of a gang touch memory, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Lanes {
    /// There is one item, or one address for the whole gang.
    One,
    /// Each lane of the mask has an index of its own.
    Scattered(Atom),
    /// The index is lane 0's, and each lane of the mask is that much further.
    Row(Atom),
    /// The index is that of lane 0's own element, and the elements have `step` scalars. Each lane of the
    /// mask touches the one `at` that place in its element.
    Field { mask: Atom, step: usize, at: usize },
}

/// A scalar in memory. The index counts scalars of its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub memory: Memory,
    pub ty: Scalar,
    pub index: Atom,
    pub lanes: Lanes,
}

/// What a temporary is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Rhs {
    Op(Op, Vec<Atom>),
    /// A word of the runtime's frame.
    Word(usize),
    /// How many places this item comes after the frame's first.
    Item,
    Get(Slot, Atom),
    Load(Access),
    Atomic(&'static str, Access, Vec<Atom>),
    /// In a gang: the `Item` of lane 0.
    FirstItem,
    /// In a gang: the number of lanes.
    Width,
    /// In a gang: the lanes that have an item.
    Live,
    /// In a gang: whether the condition holds in any lane.
    Any(Atom),
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Let(Temp, Rhs),
    /// Starts a slot's life, with zeros.
    Declare(Slot),
    /// The slot, the index and the value.
    Set(Slot, Atom, Atom),
    Store(Access, Atom),
    /// Ends the call with the fault at that site, if the condition does not hold.
    Check(Atom, usize),
    If(Atom, Vec<Stmt>, Vec<Stmt>),
    Block(Label, Vec<Stmt>),
    /// Repeats until a `Break` leaves a block around it.
    Loop(Vec<Stmt>),
    Break(Label),
    /// While lowering: statements that are not known yet.
    Hole(usize),
}

/// What is known of a temporary or a slot.
#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: Scalar,
    /// The user's name for it.
    pub name: Option<String>,
    /// The number of scalars: 1 for a temporary.
    pub len: usize,
    /// In a gang: whether lanes can differ.
    pub varying: bool,
    /// Whether a `#[cold]` function computes it.
    pub cold: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A word of the frame points to an element for each item. If they are `packed`, each is a few
    /// 32-bit numbers and no padding.
    Own {
        word: usize,
        written: bool,
        packed: bool,
    },
    /// A word of the frame points to a whole buffer.
    Buffer {
        word: usize,
        written: bool,
    },
    /// A word of the frame points to a value parameter.
    Value {
        word: usize,
    },
    Table(Vec<Const>),
}

#[derive(Clone, Debug)]
pub struct MemoryInfo {
    pub name: String,
    pub source: Source,
}

/// The variants of `parlane::FaultKind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "documented there")]
pub enum Fault {
    OutOfBounds,
    DivisionByZero,
    DivisionOverflow,
    Assertion,
}

/// A place that can fault, with the user's text for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    /// What can go wrong.
    pub fault: Fault,
    /// The expression.
    pub code: String,
}

impl Site {
    /// Where it stands in the list, to which it is added if need be. Spaces do not count: a build script spaces
    /// tokens otherwise than a macro does, and the two must number the sites alike to agree on the ISPC code.
    pub(crate) fn index_in(&self, sites: &mut Vec<Self>) -> usize {
        let is_mark = |c: &char| *c != ' ';
        let is_same = |known: &Self| {
            known.fault == self.fault
                && known.code.chars().filter(is_mark).eq(self.code.chars().filter(is_mark))
        };
        sites.iter().position(is_same).unwrap_or_else(|| {
            sites.push(self.clone());
            sites.len() - 1
        })
    }
}

/// The code for one item of one overload.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub temps: Vec<Variable>,
    pub slots: Vec<Variable>,
    pub memories: Vec<MemoryInfo>,
    pub sites: Vec<Site>,
    pub labels: usize,
    /// In a gang: the slots that say which lanes run each region.
    pub masks: Vec<Slot>,
    /// `Let`s that are the same for every item.
    pub prologue: Vec<Stmt>,
    pub body: Vec<Stmt>,
}

impl Function {
    pub fn ty(&self, atom: Atom) -> Scalar {
        match atom {
            Atom::Const(value) => value.ty,
            Atom::Temp(temp) => self.temps[temp.0].ty,
        }
    }

    pub fn is_varying(&self, atom: Atom) -> bool {
        matches!(atom, Atom::Temp(temp) if self.temps[temp.0].varying)
    }

    /// How many of the statements come before a `#[cold]` function starts. The others seldom run.
    pub fn usual_len(&self, stmts: &[Stmt]) -> usize {
        stmts.iter().take_while(|stmt| !self.is_cold(stmt)).count()
    }

    pub fn is_cold(&self, stmt: &Stmt) -> bool {
        matches!(stmt, Stmt::Let(temp, _) if self.temps[temp.0].cold)
    }

    /// Whether the lanes of a gang can get different values from it.
    pub fn varies(&self, rhs: &Rhs) -> bool {
        match rhs {
            Rhs::Any(_) => false,
            Rhs::Item | Rhs::Live | Rhs::Atomic(..) => true,
            Rhs::Load(access) if access.lanes != Lanes::One => true,
            Rhs::Get(slot, _) if self.slots[slot.0].varying => true,
            _ => rhs.operands().into_iter().any(|atom| self.is_varying(atom)),
        }
    }

    /// Drops the sites that no check uses any more, and numbers the others as they stand in `sites`.
    pub fn number_sites(&mut self, sites: &mut Vec<Site>) {
        fn visit(stmts: &mut [Stmt], old: &[Site], sites: &mut Vec<Site>) {
            for stmt in stmts {
                if let Stmt::Check(_, site) = stmt {
                    *site = old[*site].index_in(sites);
                }
                stmt.blocks_mut().into_iter().for_each(|block| visit(block, old, sites));
            }
        }
        visit(&mut self.body, &self.sites, sites);
        self.sites.clone_from(sites);
    }

    /// The bytes of an item's local arrays.
    pub fn array_bytes(&self) -> usize {
        self.array_bytes_as(|ty| ty)
    }

    /// The same, for a target that holds each type as another.
    pub fn array_bytes_as(&self, held: impl Fn(Scalar) -> Scalar) -> usize {
        let mut bytes = 0;
        walk(&self.body, &mut |stmt| match stmt {
            Stmt::Declare(slot) if self.slots[slot.0].len > 1 => {
                bytes += self.slots[slot.0].len * held(self.slots[slot.0].ty).size()
            }
            _ => {}
        });
        bytes
    }

    pub fn is_written(&self, memory: Memory) -> bool {
        matches!(
            self.memories[memory.0].source,
            Source::Own { written: true, .. } | Source::Buffer { written: true, .. }
        )
    }

    /// An index can become such a constant after lowering, in a branch that no item takes.
    pub fn is_past_the_end(&self, slot: Slot, index: Atom) -> bool {
        index.as_const().is_some_and(|at| at.bits >= self.slots[slot.0].len as u64)
    }

    /// Whether it may be computed where the program would not have, or not at all.
    pub fn can_speculate(&self, rhs: &Rhs) -> bool {
        match rhs {
            Rhs::Op(Op::Div | Op::Rem, args) => {
                self.ty(args[0]).is_float() || args[1].as_const().is_some_and(|by| by.as_int() > 0)
            }
            // Only a select keeps such a float in range, and that moves with it.
            Rhs::Op(..)
            | Rhs::Word(_)
            | Rhs::Item
            | Rhs::FirstItem
            | Rhs::Width
            | Rhs::Live
            | Rhs::Any(_) => true,
            Rhs::Get(slot, index) => index.as_const().is_some() && !self.is_past_the_end(*slot, *index),
            Rhs::Load(access) => {
                access.index.as_const().is_some()
                    && matches!(self.memories[access.memory.0].source, Source::Value { .. })
            }
            Rhs::Atomic(..) => false,
        }
    }
}

impl Access {
    fn atoms(&mut self) -> impl Iterator<Item = &mut Atom> {
        let mask = match &mut self.lanes {
            Lanes::One => None,
            Lanes::Scattered(mask) | Lanes::Row(mask) | Lanes::Field { mask, .. } => Some(mask),
        };
        [&mut self.index].into_iter().chain(mask)
    }
}

impl Rhs {
    /// A value that exists already. The next simplification removes the copy.
    pub fn same(value: Atom) -> Self {
        Self::Op(Op::Select, vec![Atom::TRUE, value, value])
    }

    /// Replaces each operand.
    pub fn map(&mut self, mut change: impl FnMut(Atom) -> Atom) {
        let visit = |atom: &mut Atom| *atom = change(*atom);
        match self {
            Self::Op(_, args) => args.iter_mut().for_each(visit),
            Self::Get(_, atom) | Self::Any(atom) => [atom].into_iter().for_each(visit),
            Self::Load(access) => access.atoms().for_each(visit),
            Self::Atomic(_, access, args) => access.atoms().chain(args).for_each(visit),
            Self::Word(_) | Self::Item | Self::FirstItem | Self::Width | Self::Live => {}
        }
    }

    pub fn operands(&self) -> Vec<Atom> {
        let mut atoms = Vec::new();
        self.clone().map(|atom| *atoms.push_mut(atom));
        atoms
    }
}

impl Stmt {
    /// Replaces each operand, but not those of nested statements.
    pub fn map(&mut self, mut change: impl FnMut(Atom) -> Atom) {
        match self {
            Self::Let(_, rhs) => rhs.map(change),
            Self::Set(_, index, value) => (*index, *value) = (change(*index), change(*value)),
            Self::Store(access, value) => {
                access.atoms().chain([value]).for_each(|atom| *atom = change(*atom))
            }
            Self::Check(condition, _) | Self::If(condition, ..) => *condition = change(*condition),
            Self::Declare(_) | Self::Block(..) | Self::Loop(_) | Self::Break(_) | Self::Hole(_) => {}
        }
    }

    /// The operands, but not those of nested statements.
    pub fn operands(&self) -> Vec<Atom> {
        match *self {
            Self::Let(_, ref rhs) => rhs.operands(),
            Self::Set(_, index, value) => vec![index, value],
            Self::Store(mut access, value) => access.atoms().map(|atom| *atom).chain([value]).collect(),
            Self::Check(condition, _) | Self::If(condition, ..) => vec![condition],
            _ => Vec::new(),
        }
    }

    /// The memory that it touches.
    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Let(_, Rhs::Load(access) | Rhs::Atomic(_, access, _)) | Self::Store(access, _) => {
                Some(access)
            }
            _ => None,
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Vec<Stmt>> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Block(_, body) | Self::Loop(body) => vec![body],
            _ => Vec::new(),
        }
    }
}

/// Visits the statements and all that are nested in them, in order.
pub fn walk<'a>(stmts: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in stmts {
        visit(stmt);
        match stmt {
            Stmt::If(_, then, otherwise) => {
                walk(then, visit);
                walk(otherwise, visit);
            }
            Stmt::Block(_, body) | Stmt::Loop(body) => walk(body, visit),
            _ => {}
        }
    }
}

/// Whether any statement, nested ones included, passes the test.
pub fn any(stmts: &[Stmt], mut test: impl FnMut(&Stmt) -> bool) -> bool {
    let mut found = false;
    walk(stmts, &mut |stmt| found = found || test(stmt));
    found
}

/// The number of statements, nested ones included.
pub fn size(stmts: &[Stmt]) -> usize {
    let mut count = 0;
    walk(stmts, &mut |_| count += 1);
    count
}

//! What the macros record about one overload of a kernel.

use crate::copy::Copier;
use crate::element::{Element, Type};
use crate::{Backend, Error, FaultKind};

/// Runs `count` consecutive items on the CPU, given the words of a [`Frame`](super::Frame).
///
/// It returns 0, or for a fault the site's index plus one in the high half, and in the low half the
/// item's distance from the first.
pub type Entry = unsafe extern "C-unwind" fn(frame: *const u64, count: usize) -> u64;

/// One overload of a kernel.
#[derive(Debug)]
pub struct Def {
    /// The name, with the overload's types.
    pub name: &'static str,
    /// The parameters, in order.
    pub params: &'static [Param],
    /// The CPU code, indexed by [`Backend`]. For the function of a `fold!` it is `cpu::combiner::rows`.
    pub cpu: [Option<Entry>; 8],
    /// For such a function, likewise: `cpu::combiner::pairs`.
    pub pairs: Option<&'static [Option<Entry>; 8]>,
    /// Whether the Rust code among that was optimised: see `cpu::is_optimised`.
    pub is_optimised: fn() -> bool,
    /// The GPU code.
    pub cuda: CudaBody,
    /// The places where it can fault.
    pub sites: &'static [Site],
    /// What the compiler knows of it.
    pub traits: Traits,
}

/// What the runtime can make use of in a kernel's code.
#[derive(Debug)]
pub struct Traits {
    /// The most operations that an item takes, if that is known.
    pub cost: Option<u32>,
    /// Whether it can store its results field by field.
    pub planar: bool,
    /// Whether it has CPU code with 32-bit indices.
    pub narrows: bool,
    /// Whether all it does is return its one argument.
    pub copies: bool,
    /// Whether it returns nothing, and some items may touch no element of their own.
    pub sparse: bool,
    /// Whether it is `#[kernel(fast)]`.
    pub fast: bool,
    /// Whether its Rust code is much faster than its ISPC code.
    pub avoids_ispc: bool,
    /// A bit for each `&mut T` parameter whose element every item writes whole, and never reads.
    pub overwrites: u32,
    /// What its CPU code takes of the stack.
    pub stack: Stack,
}

/// The most bytes that a kernel's frame takes. Each pair is for an optimised build, and for another.
#[derive(Debug)]
pub struct Stack {
    /// On the path `scalar`.
    pub scalar: [usize; 2],
    /// On the other Rust paths.
    pub rust: [usize; 2],
    /// On the ISPC paths, which are always optimised.
    pub ispc: usize,
}

impl Traits {
    /// Those of code that the compiler has not seen.
    pub const UNKNOWN: Self = Self {
        cost: None,
        planar: false,
        narrows: false,
        copies: false,
        sparse: false,
        fast: false,
        avoids_ispc: false,
        overwrites: 0,
        stack: Stack { scalar: [0; 2], rust: [0; 2], ispc: 0 },
    };

    /// The same, for code that is handed so many bytes by value. Without optimisation each call on the way
    /// copies them.
    pub const fn passing(bytes: usize) -> Self {
        let copies = [4 * bytes, 12 * bytes];
        Self { stack: Stack { scalar: copies, rust: copies, ispc: 0 }, ..Self::UNKNOWN }
    }
}

/// One parameter of a kernel.
#[derive(Debug)]
pub struct Param {
    /// The name in the source.
    pub name: &'static str,
    /// How its data is shared.
    pub kind: ParamKind,
    /// The element type.
    pub ty: &'static Type,
    /// The element's size in bytes.
    pub size: usize,
    copier: fn() -> Copier,
}

/// How a parameter shares its data between items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// `&mut T`
    Write,
    /// `&T`
    Read,
    /// `T`, at that offset among the bound values.
    Value(usize),
    /// `&[T]`
    Slice,
    /// `&[Atomic<T>]`
    Atomic,
    /// `Grid<T, N>`
    Grid(usize),
    /// A `Grid<T, N>` of a hand-written body, which must see it contiguous.
    DenseGrid(usize),
    /// `Index<N>`
    Index(usize),
}

/// The CUDA source of a kernel.
#[derive(Clone, Copy, Debug)]
pub enum CudaBody {
    /// There is none.
    None,
    /// Generated source, which defines `pl_body`.
    Generated(&'static str),
    /// Hand-written source.
    Foreign {
        /// The `__device__` function to call.
        function: &'static str,
        /// The text that defines it.
        source: &'static str,
    },
}

/// A place in a kernel that can fault.
#[derive(Debug)]
pub struct Site {
    /// What can go wrong.
    pub kind: FaultKind,
    /// The expression, as written.
    pub code: &'static str,
}

impl Param {
    /// A parameter with elements of type `T`.
    pub const fn of<T: Element>(name: &'static str, kind: ParamKind) -> Self {
        Self { name, kind, ty: T::TYPE, size: size_of::<T>(), copier: Copier::of::<T> }
    }

    pub(crate) fn copier(&self) -> Copier {
        (self.copier)()
    }
}

impl ParamKind {
    /// Whether the argument is a tensor, view or slice.
    #[inline]
    pub(crate) fn is_buffer(self) -> bool {
        !matches!(self, Self::Value(_) | Self::Index(_))
    }

    /// Whether each item gets one element.
    #[inline]
    pub(crate) fn is_own(self) -> bool {
        matches!(self, Self::Write | Self::Read)
    }

    #[inline]
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Atomic)
    }
}

impl Def {
    /// The table for [`Def::cpu`] that holds these entries.
    pub const fn entries(list: &[(Backend, Option<Entry>)]) -> [Option<Entry>; 8] {
        let (mut table, mut i) = ([None; 8], 0);
        while i < list.len() {
            table[list[i].0 as usize] = list[i].1;
            i += 1;
        }
        table
    }

    /// The highest rank among the `Index` parameters, or 0.
    #[inline]
    pub(crate) fn index_rank(&self) -> usize {
        let rank = |param: &Param| if let ParamKind::Index(rank) = param.kind { rank } else { 0 };
        self.params.iter().map(rank).max().unwrap_or(0)
    }

    #[cold]
    pub(crate) fn fault(&self, site: usize, item: usize) -> Error {
        let Site { kind, code } = self.sites[site];
        Error::Fault { kernel: self.name, kind, item, code, node: None }
    }
}

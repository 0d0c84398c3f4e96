//! What a reduction or a scan combines values with, with its type erased.

mod axes;
mod routines;

use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub(crate) use self::axes::Axes;
pub(crate) use self::routines::{Channel, Combine, LANES, RUN, SPAN, TILE, prefetch};
use crate::cpu::{combiner, stack};
use crate::element::{ScalarType, Type};
use crate::kernel::{Def, Entry};
use crate::{Backend, Element, Error, Result, Scalar};

/// The largest element that can be combined. A GPU thread holds a run of them.
const MAX_BYTES: usize = 1024;

/// Which operation it is.
#[derive(Clone, Copy, Debug)]
pub(crate) enum How {
    /// One of the C++ structs in `kernels/operators.cuh`, by name.
    Builtin(&'static str),
    /// The combiner of a user's function.
    Fold(&'static Def),
}

impl PartialEq for How {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Builtin(a), Self::Builtin(b)) => a == b,
            (Self::Fold(a), Self::Fold(b)) => std::ptr::eq(a, b),
            _ => false,
        }
    }
}

pub struct Operator {
    pub(crate) how: How,
    /// The type of the totals. It is that of the items' values, but for the operators in `selecting`.
    #[cfg_attr(not(feature = "cuda"), allow(dead_code))]
    pub(crate) ty: &'static Type,
    pub(crate) identity: Box<[MaybeUninit<u8>]>,
    /// The parts of an element that the CPU combines apart from each other.
    pub(crate) channels: Vec<Channel>,
    /// Whether they all have one type.
    pub(crate) is_uniform: bool,
    /// A fold's CPU code: that which joins two rows, and that which folds a tile by pairs.
    entries: Option<[Entry; 2]>,
    /// What those need of the stack, as `stack::needed` gives it.
    stack: usize,
    /// What that code returned when it faulted.
    fault: AtomicU64,
}

/// An operation that works on each scalar of an element by itself.
pub(crate) trait Builtin: 'static {
    const NAME: &'static str;
    /// The total of no values, before it is cast to their type.
    const IDENTITY: f64;

    fn of_bools(a: bool, b: bool) -> bool;
    fn of_integers<S: crate::Int>(a: S, b: S) -> S;
    fn of_floats<S: crate::Float>(a: S, b: S) -> S;
}

macro_rules! builtins {
    ($($name:ident $identity:expr, $bools:tt, $integers:ident, |$a:ident, $b:ident| $floats:expr;)*) => {$(
        impl Builtin for crate::reduce::$name {
            const NAME: &'static str = stringify!($name);
            const IDENTITY: f64 = $identity;

            #[inline(always)]
            fn of_bools(a: bool, b: bool) -> bool {
                a $bools b
            }

            #[inline(always)]
            fn of_integers<S: crate::Int>(a: S, b: S) -> S {
                a.$integers(b)
            }

            #[inline(always)]
            fn of_floats<S: crate::Float>($a: S, $b: S) -> S {
                $floats
            }
        }
    )*};
}
builtins! {
    Sum 0.0, |, wrapping_add, |a, b| a + b;
    Product 1.0, &, wrapping_mul, |a, b| a * b;
    Min f64::INFINITY, &, min, |a, b| if (b < a) | a.is_nan() { b } else { a };
    Max f64::NEG_INFINITY, |, max, |a, b| if (b > a) | a.is_nan() { b } else { a };
}

macro_rules! scalars {
    ($($variant:ident $ty:ident $method:ident),*) => {
        $(impl<B: Builtin> Combine<$ty> for B {
            #[inline(always)]
            fn one(_: &Operator, a: $ty, b: $ty) -> $ty {
                B::$method(a, b)
            }
        })*

        /// Adds the channel and the identity for one scalar. Code is made only for the types that `T` has.
        fn add_scalar<T: Element, B: Builtin>(operator: &mut Operator, scalar: ScalarType, offset: usize) {
            match scalar {
                $(ScalarType::$variant => if const { T::TYPE.contains(ScalarType::$variant) } {
                    // The least bool is not what -∞ casts to.
                    let identity = if scalar == ScalarType::Bool { <$ty>::of(B::IDENTITY > 0.0) } else { <$ty>::of(B::IDENTITY) };
                    operator.add_channel::<$ty, B>(offset, identity);
                })*
            }
        }
    };
}
scalars!(
    Bool bool of_bools, I8 i8 of_integers, I16 i16 of_integers, I32 i32 of_integers, I64 i64 of_integers,
    U8 u8 of_integers, U16 u16 of_integers, U32 u32 of_integers, U64 u64 of_integers, Usize usize of_integers,
    F32 f32 of_floats, F64 f64 of_floats
);

/// Stands for what a fold's entry returns, where the system has refused it a stack.
const NO_STACK: u64 = u64::MAX;

/// Combines by calling a fold's entry.
struct ByKernel;

impl<T: Element> Combine<T> for ByKernel {
    fn one(operator: &Operator, mut a: T, b: T) -> T {
        Self::all(operator, std::slice::from_mut(&mut a), &[b]);
        a
    }

    fn all(operator: &Operator, totals: &mut [T], next: &[T]) {
        let frame =
            combiner::frame(totals.as_mut_ptr().cast(), next.as_ptr().cast(), std::ptr::null_mut(), 0);
        let [join, _] = operator.entries.expect("a fold has entries");
        // SAFETY: the entry is for rows of `T`s, was chosen for this CPU, and gets no more items than there are.
        unsafe { operator.call(join, frame, totals.len().min(next.len())) };
    }
}

impl Operator {
    fn new(how: How, ty: &'static Type) -> Result<Self> {
        match ty.size() {
            size @ 1..=MAX_BYTES => {
                let identity = vec![MaybeUninit::zeroed(); size].into();
                Ok(Self {
                    how,
                    ty,
                    identity,
                    channels: Vec::new(),
                    is_uniform: true,
                    entries: None,
                    stack: 0,
                    fault: AtomicU64::new(0),
                })
            }
            size => Err(Error::Shape(format!(
                "a reduction or a scan combines elements of 1 to {MAX_BYTES} bytes, and these have {size}"
            ))),
        }
    }

    pub(crate) fn builtin<T: Element, B: Builtin>() -> Result<Self> {
        let mut operator = Self::new(How::Builtin(B::NAME), T::TYPE)?;
        let mut first = None;
        T::TYPE.leaves(0, &mut |scalar, offset| {
            operator.is_uniform &=
                *first.get_or_insert(scalar) == scalar && offset == operator.channels.len() * scalar.size();
            add_scalar::<T, B>(&mut operator, scalar, offset);
        });
        Ok(operator)
    }

    /// # Safety
    ///
    /// `def` is the combiner of a function over `T`.
    pub(crate) unsafe fn fold<T: Element>(def: &'static Def, identity: T) -> Result<Self> {
        let mut operator = Self::new(How::Fold(def), T::TYPE)?;
        let entries = |path: Backend| Some([def.cpu[path as usize]?, def.pairs?[path as usize]?]);
        operator.entries = Backend::available().find_map(entries);
        operator.stack = stack::needed(def, Backend::RustPortable);
        operator.add_channel::<T, ByKernel>(0, identity);
        Ok(operator)
    }

    /// An operator for a GPU alone, whose totals are `Total`s: it counts items, or picks one.
    pub(crate) fn selecting<Total: Element>(name: &'static str) -> Result<Self> {
        Self::new(How::Builtin(name), Total::TYPE)
    }

    fn add_channel<S: Element, C: Combine<S>>(&mut self, offset: usize, identity: S) {
        let place = &mut self.identity[offset..offset + size_of::<S>()];
        // SAFETY: the place has the size of an `S`.
        unsafe { place.as_mut_ptr().cast::<S>().write_unaligned(identity) };
        self.channels.push(Channel::new::<S, C>(offset));
    }

    /// Folds the element at `next` into that at `total`.
    ///
    /// # Safety
    ///
    /// Both have the operator's type, and lie apart in one allocation.
    pub(crate) unsafe fn join(&self, total: *mut u8, next: *const u8) {
        for channel in &self.channels {
            // SAFETY: the two are rows of one lane.
            unsafe {
                channel.fold(
                    self,
                    total.add(channel.offset),
                    (total.add(channel.offset), next.offset_from(total)),
                    2,
                    1,
                )
            };
        }
    }

    /// Folds a tile of that many rows in a tree of adjacent pairs.
    ///
    /// # Safety
    ///
    /// It is a fold, and the frame is from `combiner::frame`, for its type.
    pub(crate) unsafe fn fold_pairs(&self, frame: [u64; 4], rows: usize) {
        let [_, pairs] = self.entries.expect("a fold has entries");
        // SAFETY: the entry was chosen for this CPU, and the frame is the one that it takes.
        unsafe { self.call(pairs, frame, rows) };
    }

    /// Calls a fold's entry, and keeps what it returns if that is a fault.
    ///
    /// # Safety
    ///
    /// As for the entry.
    #[inline(always)]
    unsafe fn call(&self, entry: Entry, frame: [u64; 4], count: usize) {
        // SAFETY: the caller vouches for the frame.
        let outcome =
            stack::with_room(self.stack, || unsafe { entry(frame.as_ptr(), count) }).unwrap_or(NO_STACK);
        if outcome != 0 {
            self.fault.store(outcome, Relaxed);
        }
    }

    /// Reports a fault of a fold's CPU code since the last call. It belongs to no one item.
    pub(crate) fn check(&self) -> Result<()> {
        match (self.fault.swap(0, Relaxed), self.how) {
            (NO_STACK, _) => Err(Error::out_of_memory(self.stack, 1, crate::Device::cpu())),
            (code @ 1.., How::Fold(def)) => Err(def.fault((code >> 32) as usize - 1, 0)),
            _ => Ok(()),
        }
    }
}

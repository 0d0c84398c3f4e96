//! How the runtime hands arguments to a CPU entry.

use std::{ptr, slice};

use crate::{Grid, Index, MAX_RANK};

/// The word that holds the flat index of the first item.
pub(crate) const START: usize = 0;
/// The word that points to the closure, if the entry calls one.
pub(crate) const CONTEXT: usize = 1;
/// The word that points to room for the values that the items return.
pub(crate) const OUT: usize = 2;
/// The word that points to one byte for each item: 1 if it returned `Some`, else 0.
pub(crate) const KEEP: usize = 3;
/// The word that is 0, or says that results are planar: the scalar that lies `o` bytes into an element has
/// an array of its own, `o` times this many bytes into the room.
pub(crate) const PLANE: usize = 4;
/// The word that is 1 if 32 bits hold every size and index of the launch: see `Call::is_narrow`.
pub(crate) const NARROW: usize = 5;
/// The first word of the first parameter.
pub(crate) const HEADER: usize = 6;
/// Room for the most parameters that the macros accept, each a grid of the highest rank.
pub(crate) const MAX_WORDS: usize = HEADER + 32 * (1 + 2 * MAX_RANK);

/// The 64-bit words that an [`Entry`](super::Entry) reads: a header, then each parameter.
///
/// | Parameter | Words |
/// |---|---|
/// | `&mut T`, `&T` | the address of the first item's element; the others follow it densely |
/// | `T` | the address of the value |
/// | `&[T]`, `&[Atomic<T>]` | the address and the length |
/// | `Grid<T, N>` | the address, N sizes and N strides |
/// | `Index<N>` | the first item's N coordinates; later items differ in the last alone |
///
/// The accessors are for macros. Each needs the word to be what it is read as, and the lifetimes
/// to end with the entry's call.
#[derive(Clone, Copy)]
pub struct Frame(pub *const u64);

#[allow(clippy::missing_safety_doc, reason = "the type's documentation covers every method")]
impl Frame {
    /// A plain number.
    #[inline(always)]
    pub unsafe fn word(self, word: usize) -> usize {
        // SAFETY: the caller names a word of the frame.
        unsafe { self.0.add(word).read() as usize }
    }

    /// An address.
    #[inline(always)]
    pub unsafe fn ptr<T>(self, word: usize) -> *mut T {
        // SAFETY: as for `word`.
        ptr::with_exposed_provenance_mut(unsafe { self.word(word) })
    }

    /// The flat index of the first item.
    #[inline(always)]
    pub unsafe fn start(self) -> usize {
        // SAFETY: every frame has a header.
        unsafe { self.word(START) }
    }

    /// Whether code with 32-bit indices can run the launch.
    #[inline(always)]
    pub unsafe fn is_narrow(self) -> bool {
        // SAFETY: every frame has a header.
        unsafe { self.word(NARROW) != 0 }
    }

    /// The closure that the entry was made for.
    #[inline(always)]
    pub unsafe fn closure<'a, F>(self) -> &'a F {
        // SAFETY: a `Call` pairs each closure with the entry for its type.
        unsafe { &*self.ptr(CONTEXT) }
    }

    /// Where item 0 would have its element, for code that works with true indices.
    #[inline(always)]
    pub unsafe fn base<T>(self, word: usize) -> *mut T {
        // SAFETY: as for `word`. The result may lie outside the buffer, so the arithmetic wraps.
        unsafe { self.ptr::<T>(word).wrapping_sub(self.start()) }
    }

    /// The room for `count` results.
    #[inline(always)]
    pub unsafe fn results<'a, T>(self, count: usize) -> &'a mut [T] {
        // SAFETY: the runtime gives initialised room for the results of a kernel that returns any.
        unsafe { self.slice_mut(OUT, count) }
    }

    /// As `base`, for the results.
    #[inline(always)]
    pub unsafe fn results_base<T>(self) -> *mut T {
        // SAFETY: every frame has a header.
        unsafe { self.base(OUT) }
    }

    /// `len` elements to read.
    #[inline(always)]
    pub unsafe fn slice<'a, T>(self, word: usize, len: usize) -> &'a [T] {
        // SAFETY: the word points to that many elements, which nothing writes during the call.
        unsafe { slice::from_raw_parts(self.ptr(word), len) }
    }

    /// `len` elements to write.
    #[inline(always)]
    pub unsafe fn slice_mut<'a, T>(self, word: usize, len: usize) -> &'a mut [T] {
        // SAFETY: the word points to that many elements, which belong to this call alone.
        unsafe { slice::from_raw_parts_mut(self.ptr(word), len) }
    }

    /// A grid parameter.
    #[inline(always)]
    pub unsafe fn grid<'a, T, const N: usize>(self, word: usize) -> Grid<'a, T, N> {
        // SAFETY: the words describe a borrowed view of rank N.
        unsafe {
            let dims = std::array::from_fn(|axis| self.word(word + 1 + axis));
            let strides = std::array::from_fn(|axis| self.word(word + 1 + N + axis) as isize);
            Grid::from_raw(self.ptr(word), dims, strides)
        }
    }

    /// The position of the item that comes `item` places after the first.
    #[inline(always)]
    pub unsafe fn index<const N: usize>(self, word: usize, item: usize) -> Index<N> {
        // SAFETY: an `Index<N>` has N words.
        let mut at: [usize; N] = std::array::from_fn(|axis| unsafe { self.word(word + axis) });
        at[N - 1] += item;
        // SAFETY: every frame has a header.
        Index::new(at, unsafe { self.start() } + item)
    }
}

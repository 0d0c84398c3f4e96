//! The orders in which values are combined, and the CPU's loops that keep to them.
//!
//! `kernels/reduce.cuh` and `kernels/scan.cuh` keep to the same orders, which is why the bits agree.
//! Wherever a value is missing it is skipped: the identity is only ever the total of nothing.

use std::mem::MaybeUninit;
use std::slice;

use super::Operator;
use crate::Element;

/// A reduction deals consecutive items to this many lanes, a *row*.
pub(crate) const LANES: usize = 32;
/// This many rows of a reduction, or items of a scan, are a *run*, which is folded in order.
pub(crate) const RUN: usize = 16;
/// A scan folds this many runs in order into a *group*.
const GROUP: usize = 32 * RUN;
/// And this many items, 8 groups, in order into a *tile*.
pub(crate) const TILE: usize = 8 * GROUP;

/// And this many tiles in order into a *span*. The spans fold in order too.
pub(crate) const SPAN: usize = 32;

/// A row of larger values would take too much of a thread's stack, above all without optimisation.
const MOST_HELD_BYTES: usize = 64;
/// The most runs that are folded in one loop.
const MOST_DENSE_RUNS: usize = 256;

pub(crate) trait Combine<S: Copy> {
    fn one(operator: &Operator, a: S, b: S) -> S;

    #[inline(always)]
    fn all(operator: &Operator, totals: &mut [S], next: &[S]) {
        totals.iter_mut().zip(next).for_each(|(total, &next)| *total = Self::one(operator, *total, next));
    }
}

/// `count` rows of `lanes` values, `pitch` bytes apart.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pub first: *const u8,
    pub pitch: isize,
    pub count: usize,
    pub lanes: usize,
}

/// The loops for one part of an element. Their pointers are to that part, are aligned for it, and
/// are to initialised values unless they are only written.
#[derive(Clone, Copy)]
pub(crate) struct Channel {
    pub offset: usize,
    pub size: usize,
    fold: unsafe fn(&Operator, *mut u8, Rows),
    /// Turns each run of a tile of that many elements into its prefixes, and writes the tile's total.
    pub scan_runs: unsafe fn(&Operator, *mut u8, usize, *mut u8),
    /// Then adds what comes before each run, given the total before the tile or null, and makes the
    /// prefixes exclusive if asked.
    pub scan_finish: unsafe fn(&Operator, *mut u8, usize, *const u8, bool, *const u8),
}

impl Channel {
    pub(super) fn new<S: Element, C: Combine<S>>(offset: usize) -> Self {
        let mut fold = fold_portable::<S, C> as unsafe fn(&Operator, *mut u8, Rows);
        #[cfg(target_arch = "x86_64")]
        if crate::cpu::supports(crate::Backend::RustAvx512) {
            fold = fold_avx512::<S, C>;
        } else if crate::cpu::supports(crate::Backend::RustAvx2) {
            fold = fold_avx2::<S, C>;
        }
        if size_of::<S>() > MOST_HELD_BYTES {
            fold = fold_large::<S, C>;
        }
        Self {
            offset,
            size: size_of::<S>(),
            fold,
            scan_runs: scan_runs::<S, C>,
            scan_finish: scan_finish::<S, C>,
        }
    }

    /// Folds each lane of the rows into `totals`: each run in order, and the runs in a tree of adjacent pairs.
    ///
    /// # Safety
    ///
    /// There is at least one row. `totals` has room for one, and overlaps none unless it is the first.
    #[inline]
    pub unsafe fn fold(
        &self,
        operator: &Operator,
        totals: *mut u8,
        (first, pitch): (*const u8, isize),
        count: usize,
        lanes: usize,
    ) {
        // SAFETY: the caller vouches for the rows, and the function was chosen for this CPU.
        unsafe { (self.fold)(operator, totals, Rows { first, pitch, count, lanes }) }
    }
}

/// One run of up to `LANES` lanes.
///
/// # Safety
///
/// The rows are valid.
#[inline(always)]
unsafe fn run<S: Element, C: Combine<S>>(operator: &Operator, rows: Rows) -> [MaybeUninit<S>; LANES] {
    let mut totals = [MaybeUninit::uninit(); LANES];
    // SAFETY: the caller vouches for each row, and the first one initialises the totals that are used.
    unsafe {
        let row = |row: usize| {
            slice::from_raw_parts(rows.first.offset(row as isize * rows.pitch).cast::<S>(), rows.lanes)
        };
        let used = totals[..rows.lanes].write_copy_of_slice(row(0));
        (1..rows.count).for_each(|next| C::all(operator, used, row(next)));
    }
    totals
}

/// # Safety
///
/// The first `lanes` of both are initialised.
#[inline(always)]
unsafe fn pair<S: Element, C: Combine<S>>(
    operator: &Operator,
    mut left: [MaybeUninit<S>; LANES],
    right: [MaybeUninit<S>; LANES],
    lanes: usize,
) -> [MaybeUninit<S>; LANES] {
    // SAFETY: the caller vouches for these lanes.
    unsafe { C::all(operator, left[..lanes].assume_init_mut(), right[..lanes].assume_init_ref()) };
    left
}

/// Folds runs in the order of memory, with a binary counter for the tree.
///
/// # Safety
///
/// That many runs of `LANES` lanes lie there without gaps. They are a power of two, up to `MOST_DENSE_RUNS`.
#[inline(always)]
unsafe fn dense_runs<S: Element, C: Combine<S>>(
    operator: &Operator,
    first: *const u8,
    runs: usize,
) -> [MaybeUninit<S>; LANES] {
    let pitch = LANES * size_of::<S>();
    let mut waiting = [[MaybeUninit::uninit(); LANES]; MOST_DENSE_RUNS.ilog2() as usize + 1];
    for done in 0..runs {
        let rows = Rows {
            first: first.wrapping_add(done * RUN * pitch),
            pitch: pitch as isize,
            count: RUN,
            lanes: LANES,
        };
        // Each load of the unrolled run strides too far for the processor's own prefetcher.
        prefetch(rows.first.wrapping_add(RUN * pitch), RUN * pitch);
        let (earlier, level) = waiting.split_at_mut(done.trailing_ones() as usize);
        // SAFETY: the caller vouches for the rows, and each level below a set bit of `done` holds totals.
        unsafe {
            let mut total = run::<S, C>(operator, rows);
            for &earlier in &*earlier {
                total = pair::<S, C>(operator, earlier, total, LANES);
            }
            level[0] = total;
        }
    }
    waiting[runs.ilog2() as usize]
}

/// Asks for that many bytes to be brought into the cache. They need not exist.
#[inline(always)]
pub(crate) fn prefetch(first: *const u8, bytes: usize) {
    for line in (0..bytes / 64).map(|line| first.wrapping_add(64 * line)) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch never faults, and every x86-64 CPU has SSE.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(line.cast());
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = line;
    }
}

macro_rules! folds {
    ($($(#[$attr:meta])* $name:ident;)*) => {$(
        /// # Safety
        ///
        /// As for `Channel::fold`.
        $(#[$attr])*
        unsafe fn $name<S: Element, C: Combine<S>>(operator: &Operator, totals: *mut u8, all: Rows) {
            if all.count == 2 && all.first == totals {
                // SAFETY: both are rows of that many values, and the second does not overlap the totals.
                return unsafe {
                    let next = slice::from_raw_parts(all.first.offset(all.pitch).cast(), all.lanes);
                    C::all(operator, slice::from_raw_parts_mut(totals.cast::<S>(), all.lanes), next)
                };
            }
            let is_dense = all.lanes == LANES && all.pitch == (LANES * size_of::<S>()) as isize
                && all.count.is_power_of_two() && (RUN..=MOST_DENSE_RUNS * RUN).contains(&all.count);
            for lane in (0..all.lanes).step_by(LANES) {
                let lanes = LANES.min(all.lanes - lane);
                let part = |from: usize, count: usize, lanes: usize| {
                    Rows { first: all.first.wrapping_add(lane * size_of::<S>()).wrapping_offset(from as isize * all.pitch), count, lanes, ..all }
                };
                // SAFETY: each part lies within the rows, and gives `lanes` totals.
                unsafe {
                    let result = match all.count {
                        // With constant sizes these stay in registers, and the four runs overlap.
                        2 if lanes == LANES => run::<S, C>(operator, part(0, 2, LANES)),
RUN if lanes == LANES => run::<S, C>(operator, part(0, RUN, LANES)),
count if const { size_of::<S>() <= 8 } && is_dense => dense_runs::<S, C>(operator, all.first, count / RUN),
..=RUN => run::<S, C>(operator, part(0, all.count, lanes)),
                        count => {
                            let (half, mut sides) = (count.next_power_of_two() / 2, [[MaybeUninit::<S>::uninit(); LANES]; 2]);
                            $name::<S, C>(operator, sides[0].as_mut_ptr().cast(), part(0, half, lanes));
                            $name::<S, C>(operator, sides[1].as_mut_ptr().cast(), part(half, count - half, lanes));
                            if lanes == LANES { pair::<S, C>(operator, sides[0], sides[1], LANES) } else { pair::<S, C>(operator, sides[0], sides[1], lanes) }
                        }
                    };
                    let to = totals.cast::<MaybeUninit<S>>().add(lane);
                    if lanes == LANES { to.cast::<[MaybeUninit<S>; LANES]>().write(result) } else { to.copy_from_nonoverlapping(result.as_ptr(), lanes) }
                }
            }
        }
    )*};
}
folds! {
    fold_portable;
    #[cfg(target_arch = "x86_64")] #[target_feature(enable = "avx2")] fold_avx2;
    #[cfg(target_arch = "x86_64")] #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")] fold_avx512;
}

/// The same order, one lane at a time.
///
/// # Safety
///
/// As for `Channel::fold`.
unsafe fn fold_large<S: Element, C: Combine<S>>(operator: &Operator, totals: *mut u8, rows: Rows) {
    fn tree<S: Element, C: Combine<S>>(
        operator: &Operator,
        value: &impl Fn(usize) -> S,
        first: usize,
        count: usize,
    ) -> S {
        if count <= RUN {
            return (first + 1..first + count)
                .fold(value(first), |total, row| C::one(operator, total, value(row)));
        }
        let half = count.next_power_of_two() / 2;
        C::one(
            operator,
            tree::<S, C>(operator, value, first, half),
            tree::<S, C>(operator, value, first + half, count - half),
        )
    }
    for lane in 0..rows.lanes {
        // SAFETY: the caller vouches for the rows and the totals.
        unsafe {
            let value = |row: usize| *rows.first.offset(row as isize * rows.pitch).cast::<S>().add(lane);
            totals.cast::<S>().add(lane).write(tree::<S, C>(operator, &value, 0, rows.count));
        }
    }
}

/// Combines the two, of which the first may be missing.
#[inline(always)]
fn after<S: Element, C: Combine<S>>(operator: &Operator, before: Option<S>, value: S) -> S {
    before.map_or(value, |before| C::one(operator, before, value))
}

/// # Safety
///
/// `first` points into the first of `len` elements of the operator's type, where `len` is at least 1.
unsafe fn scan_runs<S: Element, C: Combine<S>>(
    operator: &Operator,
    first: *mut u8,
    len: usize,
    total: *mut u8,
) {
    let (size, mut groups) = (operator.identity.len(), None);
    let at = |i: usize| first.wrapping_add(i * size).cast::<S>();
    // SAFETY: every index is below `len`.
    unsafe {
        for group in (0..len).step_by(GROUP) {
            let mut runs = None;
            for start in (group..len.min(group + GROUP)).step_by(RUN) {
                let mut prefix = *at(start);
                for i in start + 1..len.min(start + RUN) {
                    prefix = C::one(operator, prefix, *at(i));
                    *at(i) = prefix;
                }
                runs = Some(after::<S, C>(operator, runs, prefix));
            }
            groups = runs.map(|runs| after::<S, C>(operator, groups, runs));
        }
        groups.into_iter().for_each(|groups| total.cast::<S>().write(groups));
    }
}

/// # Safety
///
/// As for `scan_runs`. `carry` is null or points to a value, and `identity` to an unaligned one.
unsafe fn scan_finish<S: Element, C: Combine<S>>(
    operator: &Operator,
    first: *mut u8,
    len: usize,
    carry: *const u8,
    exclusive: bool,
    identity: *const u8,
) {
    let (size, mut groups) = (operator.identity.len(), None);
    let at = |i: usize| first.wrapping_add(i * size).cast::<S>();
    let join = |a: Option<S>, b: Option<S>| b.map(|b| after::<S, C>(operator, a, b)).or(a);
    // SAFETY: every index is below `len`, and the caller vouches for the other pointers.
    unsafe {
        let carry = carry.cast::<S>().as_ref().copied();
        for group in (0..len).step_by(GROUP) {
            let (before_group, mut runs) = (join(carry, groups), None);
            for start in (group..len.min(group + GROUP)).step_by(RUN) {
                let (before, end) = (join(before_group, runs), len.min(start + RUN));
                runs = join(runs, Some(*at(end - 1)));
                if exclusive {
                    (start + 1..end).rev().for_each(|i| *at(i) = after::<S, C>(operator, before, *at(i - 1)));
                    *at(start) = before.unwrap_or_else(|| identity.cast::<S>().read_unaligned());
                } else if let Some(before) = before {
                    (start..end).for_each(|i| *at(i) = C::one(operator, before, *at(i)));
                }
            }
            groups = join(groups, runs);
        }
    }
}

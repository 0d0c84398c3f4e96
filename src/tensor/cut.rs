//! The operations that make one view from another. Each gives elements that the first one has, and
//! only `broadcast` repeats any.

use std::ops::{Bound, RangeBounds};

use super::{Layout, MAX_RANK, Memory, Raw, Shape};
use crate::{Error, Result};

impl Raw<'_> {
    /// A slice's elements at `offset` plus a sum of multiples of the strides.
    pub(super) fn strided<T>(
        slice: *mut [T],
        offset: usize,
        shape: Shape,
        strides: &[isize],
    ) -> Result<Self> {
        let described = format!("the shape {shape} with strides {strides:?}");
        if strides.len() != shape.rank() {
            return Err(Error::Shape(format!("{described} does not have one stride for each axis")));
        }
        // The sizes multiply to less than 2^63, so these sums cannot overflow.
        let reaches =
            shape.iter().zip(strides).map(|(&size, &stride)| size.saturating_sub(1) as i128 * stride as i128);
        let [least, greatest] = [i128::min, i128::max]
            .map(|side| offset as i128 + reaches.clone().map(|reach| side(reach, 0)).sum::<i128>());
        if shape.count() > 0 && (least < 0 || greatest >= slice.len().min(isize::MAX as usize) as i128) {
            return Err(Error::Shape(format!(
                "{described} from offset {offset} reaches elements {least} to {greatest}, outside a slice of {}",
                slice.len()
            )));
        }
        let first = slice.cast::<T>().wrapping_add(if shape.count() > 0 { offset } else { 0 });
        Ok(Self { ptr: first.cast(), layout: Layout::strided(shape, strides), memory: Memory::Host })
    }

    /// Refuses a layout unless each axis steps over all those with shorter strides.
    pub(super) fn without_overlap(self) -> Result<Self> {
        let (shape, strides) = (self.layout.shape(), self.layout.strides());
        let mut axes: Vec<_> = strides
            .iter()
            .map(|stride| stride.unsigned_abs())
            .zip(shape.iter())
            .filter(|(_, size)| **size > 1)
            .collect();
        axes.sort_unstable();
        match axes
            .into_iter()
            .try_fold(0, |reach, (stride, size)| (stride > reach).then(|| reach + stride * (size - 1)))
        {
            Some(_) => Ok(self),
            None => Err(Error::Shape(format!(
                "a mutable view of the shape {shape} with strides {strides:?} overlaps itself, or interleaves its axes"
            ))),
        }
    }

    fn size_of_axis(&self, axis: usize) -> Result<usize> {
        let shape = self.layout.shape();
        shape.get(axis).copied().ok_or_else(|| Error::Shape(format!("the shape {shape} has no axis {axis}")))
    }

    /// `count` positions of an axis, `step` apart, from `start`.
    fn take<T>(self, axis: usize, start: usize, count: usize, step: isize) -> Result<Self> {
        let (mut dims, mut strides) = self.layout.parts();
        let skipped =
            if count > 0 && self.layout.shape().count() > 0 { start as isize * strides[axis] } else { 0 };
        (dims[axis], strides[axis]) = (count, if count > 1 { strides[axis] * step } else { 0 });
        let layout = Layout::strided(Shape::new(&dims[..self.layout.shape().rank()])?, &strides);
        Ok(Self { ptr: self.ptr.cast::<T>().wrapping_offset(skipped).cast(), layout, ..self })
    }

    pub(super) fn slice<T>(self, axis: usize, range: impl RangeBounds<usize>) -> Result<Self> {
        let size = self.size_of_axis(axis)?;
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(end) => end.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => size,
        };
        if start > end || end > size {
            let shape = self.layout.shape();
            return Err(Error::Shape(format!(
                "the range {start}..{end} is out of bounds for axis {axis} of the shape {shape}"
            )));
        }
        self.take::<T>(axis, start, end - start, 1)
    }

    pub(super) fn select<T>(self, axis: usize, index: usize) -> Result<Self> {
        if index >= self.size_of_axis(axis)? {
            let shape = self.layout.shape();
            return Err(Error::Shape(format!(
                "the index {index} is out of bounds for axis {axis} of the shape {shape}"
            )));
        }
        self.take::<T>(axis, index, 1, 1)?
            .with_axes((0..self.layout.shape().rank()).filter(|&kept| kept != axis))
    }

    pub(super) fn step_by<T>(self, axis: usize, step: usize) -> Result<Self> {
        let size = self.size_of_axis(axis)?;
        if step == 0 {
            return Err(Error::Shape(format!(
                "a step of 0 along axis {axis} of the shape {} goes nowhere",
                self.layout.shape()
            )));
        }
        self.take::<T>(axis, 0, size.div_ceil(step), step.min(size) as isize)
    }

    pub(super) fn reverse<T>(self, axis: usize) -> Result<Self> {
        let size = self.size_of_axis(axis)?;
        self.take::<T>(axis, size.saturating_sub(1), size, -1)
    }

    pub(super) fn with_axes(self, axes: impl Iterator<Item = usize>) -> Result<Self> {
        Ok(Self { layout: self.layout.with_axes(axes), ..self })
    }

    pub(super) fn permute(self, axes: &[usize]) -> Result<Self> {
        let shape = self.layout.shape();
        if axes.len() != shape.rank() || (0..axes.len()).any(|axis| !axes.contains(&axis)) {
            return Err(Error::Shape(format!("{axes:?} does not list each axis of the shape {shape} once")));
        }
        self.with_axes(axes.iter().copied())
    }

    pub(crate) fn reshape(self, to: Shape) -> Result<Self> {
        let from = self.layout.shape();
        if from.count() != to.count() {
            let (have, want) = (from.count(), to.count());
            return Err(Error::Shape(format!("cannot reshape {from} ({have} items) to {to} ({want} items)")));
        }
        if self.layout.is_contiguous() {
            return Ok(Self { layout: Layout::contiguous(to), ..self });
        }
        // From the end, each new axis takes a factor of one evenly spaced run of the old ones.
        let merged = self.layout.merged();
        let mut runs = merged.shape().iter().copied().zip(merged.strides().iter().copied()).rev();
        let (mut strides, mut left, mut stride) = ([0; MAX_RANK], 1, 0);
        for axis in (0..to.rank()).rev().filter(|&axis| to[axis] > 1) {
            if left == 1 {
                (left, stride) = runs.next().expect("the counts are equal");
            }
            if left % to[axis] != 0 {
                return Err(Error::Shape(format!(
                    "the shape {from} with strides {:?} cannot be seen as {to}; copy it with `to` first",
                    self.layout.strides()
                )));
            }
            (strides[axis], left, stride) = (stride, left / to[axis], stride.wrapping_mul(to[axis] as isize));
        }
        Ok(Self { layout: Layout::strided(to, &strides), ..self })
    }

    pub(crate) fn broadcast(self, to: &Shape) -> Result<Self> {
        let refuse = || Error::Shape(format!("the shape {} does not broadcast to {to}", self.layout.shape()));
        Ok(Self { layout: self.layout.broadcast(to).ok_or_else(refuse)?, ..self })
    }
}

//! Which items of a reduction go to which output.

use super::{How, LANES, Operator};
use crate::tensor::Layout;
use crate::{Error, MAX_RANK, Result, Shape};

/// The flat index of value `r` of output `o` is `kept.offset_of(o) + reduced.offset_of(r)`.
pub(crate) struct Axes {
    pub kept: Layout,
    pub reduced: Layout,
    /// How many consecutive outputs take consecutive items.
    pub columns: usize,
    /// The lanes that one output's values are dealt to. With plenty of columns, those fill a vector instead.
    pub width: usize,
    /// Whether there is one lane, whose values are folded in a tree of adjacent pairs with no runs. That keeps
    /// their order where the columns are too few to fill a vector.
    pub by_pairs: bool,
}

impl Axes {
    pub const ALL: [usize; MAX_RANK] = [0, 1, 2, 3, 4, 5, 6, 7];

    /// Bit `i` of `mask` says that axis `i` is reduced.
    #[inline]
    pub fn new(extent: &Shape, mask: u8, operator: &Operator) -> Self {
        let (kept, reduced) = if Self::is_whole(extent, mask) {
            (Layout::flat(1), Layout::flat(extent.count()))
        } else {
            (Self::side(extent, !mask).merged(), Self::side(extent, mask).merged())
        };
        let columns = kept.inner(0).filter(|&(_, step)| step == 1).map_or(1, |(size, _)| size);
        // The user's function need not be commutative.
        let by_pairs = columns < LANES && matches!(operator.how, How::Fold(_));
        let deals = columns < LANES && !by_pairs;
        let width = if deals { reduced.shape().count().min(LANES).next_power_of_two() } else { 1 };
        Self { kept, reduced, columns, width, by_pairs }
    }

    #[inline]
    fn is_whole(extent: &Shape, mask: u8) -> bool {
        mask.trailing_ones() as usize >= extent.rank()
    }

    fn side(extent: &Shape, mask: u8) -> Layout {
        Layout::contiguous(*extent).with_axes((0..extent.rank()).filter(|axis| mask >> axis & 1 == 1))
    }

    /// The shape of the axes that are kept.
    #[inline]
    pub fn result(extent: &Shape, mask: u8) -> Shape {
        if Self::is_whole(extent, mask) { Shape::POINT } else { *Self::side(extent, !mask).shape() }
    }

    pub fn mask(extent: &Shape, axes: &[usize]) -> Result<u8> {
        axes.iter().try_fold(0, |mask: u8, &axis| match axis < extent.rank() {
            true if mask >> axis & 1 == 0 => Ok(mask | 1 << axis),
            true => Err(Error::Shape(format!("axis {axis} of the shape {extent} is listed twice"))),
            false => Err(Error::Shape(format!("the shape {extent} has no axis {axis}"))),
        })
    }

    #[inline]
    pub fn outputs(&self) -> usize {
        self.kept.shape().count()
    }
}

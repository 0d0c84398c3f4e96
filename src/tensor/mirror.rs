//! A tensor with a side on the host and one on a device.

use super::{Tensor, View, ViewMut};
use crate::{Device, Element, Result, Shape};

/// Elements that the host and a device take turns with. Asking for a side copies only if the other
/// has been lent to write since.
///
/// ```
/// use parlane::{Device, Mirror, Tensor, ops, parallel_for, vectorized};
///
/// let device = Device::best();
/// let mut counts = Mirror::new(&device, Tensor::<u32>::zeros(&device, 3)?)?;
/// parallel_for(&device, 3, vectorized!(ops::fill, counts.device_view_mut()?, 7))?;
/// counts.host_view_mut()?[[0]] = 1;
/// assert_eq!(counts.device_view()?.to_vec()?, [1, 7, 7]);
/// # Ok::<(), parlane::Error>(())
/// ```
pub struct Mirror<T> {
    /// The host's side, and the device's. On the CPU device there is only the first.
    sides: Vec<Tensor<T>>,
    stale: Option<usize>,
    copies: usize,
}

const HOST: usize = 0;

impl<T: Element> Mirror<T> {
    /// Takes a tensor as one side, and allocates the other. It copies a tensor that is on another GPU.
    ///
    /// # Errors
    ///
    /// If memory is short.
    pub fn new(device: &Device, tensor: Tensor<T>) -> Result<Self> {
        let (shape, from) = (tensor.shape(), tensor.device());
        let (sides, stale) = match (device.is_cpu(), from.is_cpu()) {
            (true, true) => (vec![tensor], None),
            (true, false) => (vec![tensor.to(device)?], None),
            (false, true) => (vec![tensor, Tensor::zeros(device, shape)?], Some(1)),
            (false, false) => (
                vec![
                    Tensor::pinned(device, shape)?,
                    if from == *device { tensor } else { tensor.to(device)? },
                ],
                Some(HOST),
            ),
        };
        Ok(Self { sides, stale, copies: 0 })
    }

    /// The size of each axis.
    pub fn shape(&self) -> Shape {
        self.sides[HOST].shape()
    }

    /// How many copies there have been between the sides.
    pub fn copies(&self) -> usize {
        self.copies
    }

    /// The host's side, to read.
    ///
    /// # Errors
    ///
    /// If the copy fails, or reports a fault. So do the next three.
    pub fn host_view(&mut self) -> Result<View<'_, T>> {
        self.side(HOST, false).map(Into::into)
    }

    /// The host's side, to write.
    pub fn host_view_mut(&mut self) -> Result<ViewMut<'_, T>> {
        self.side(HOST, true)
    }

    /// The device's side, to read.
    pub fn device_view(&mut self) -> Result<View<'_, T>> {
        self.side(self.sides.len() - 1, false).map(Into::into)
    }

    /// The device's side, to write.
    pub fn device_view_mut(&mut self) -> Result<ViewMut<'_, T>> {
        self.side(self.sides.len() - 1, true)
    }

    fn side(&mut self, side: usize, write: bool) -> Result<ViewMut<'_, T>> {
        if let Ok([wanted, other]) = self.sides.get_disjoint_mut([side, 1 - side]) {
            if self.stale == Some(side) {
                wanted.copy_from(&*other)?;
                (self.stale, self.copies) = (None, self.copies + 1);
            }
            self.stale = if write { Some(1 - side) } else { self.stale };
        }
        Ok(self.sides[side].view_mut())
    }
}

impl<T: Element> std::fmt::Debug for Mirror<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Mirror {} on cpu and {}", self.shape(), self.sides[self.sides.len() - 1].device())
    }
}

//! Reductions, and the operations that they and scans combine values with.
//!
//! Values are combined in an order that depends on the extent and the axes alone, so a result has the
//! same bits on every back end and thread count. That order is a tree, which keeps long sums of floats
//! accurate. An operation must be associative. A [`fold!`](crate::fold) keeps the order of the items, so it need
//! not be commutative.

use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Consumer, Launch};
use crate::device::Kind;
use crate::element::Type;
use crate::kernel::Def;
use crate::operator::{Axes, Operator};
use crate::tensor::Raw;
use crate::util::lock;
use crate::{Arg, ArgMut, Device, Element, Extent, Kernel, Result, Scalar, Shape, Tensor, View, cpu, ops};

/// How values of type `T` are combined: [`Sum`], [`Product`], [`Min`], [`Max`] or what
/// [`fold!`](crate::fold) returns. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not combine values of type `{T}`",
    note = "use `reduce::{{Sum, Product, Min, Max}}`, or `fold!` with a function over that type"
)]
pub trait Operation<T>: sealed::Sealed<T> {}

mod sealed {
    pub trait Sealed<T> {
        fn operator(self) -> crate::Result<crate::operator::Operator>;
    }
}

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        ///
        /// Arrays and structs are combined element by element.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name;

        impl<T: Element> Operation<T> for $name {}

        impl<T: Element> sealed::Sealed<T> for $name {
            fn operator(self) -> Result<Operator> {
                Operator::builtin::<T, Self>()
            }
        }
    )*};
}

operations! {
    /// Adds. Integers wrap, and `bool`s are or-ed. The identity is 0.
    Sum
    /// Multiplies. Integers wrap, and `bool`s are and-ed. The identity is 1.
    Product
    /// Keeps the least, and any number over NaN. The identity is the greatest value, ∞ for floats.
    Min
    /// Keeps the greatest, and any number over NaN. The identity is the least value, -∞ for floats.
    Max
}

/// A function of your own as an [`Operation`]: what [`fold!`](crate::fold) returns.
#[derive(Clone, Copy)]
pub struct Fold<T> {
    def: &'static Def,
    identity: T,
}

impl<T> Fold<T> {
    /// # Safety
    ///
    /// `def` is the combiner of a function over `T`.
    #[doc(hidden)]
    pub const unsafe fn new(def: &'static Def, identity: T) -> Self {
        Self { def, identity }
    }
}

impl<T> fmt::Debug for Fold<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Fold").field(&self.def.name).finish()
    }
}

impl<T: Element> Operation<T> for Fold<T> {}

impl<T: Element> sealed::Sealed<T> for Fold<T> {
    fn operator(self) -> Result<Operator> {
        // SAFETY: `new` demands it.
        unsafe { Operator::fold(self.def, self.identity) }
    }
}

/// Runs the kernel once for each item, and combines what they return. No items give the identity.
///
/// It waits for the result. [`reduce::into`](into) leaves it on the device.
///
/// ```
/// use parlane::{Device, Tensor, parallel_reduce, reduce::Sum, vectorized};
///
/// let device = Device::best();
/// let x = Tensor::from_slice(&device, &[1.0f32, 2.0, 3.0])?;
/// let [sum, squares] = parallel_reduce(&device, 3, vectorized!(|x: &f32| [*x, *x * *x], &x), Sum)?;
/// assert_eq!((sum, squares), (6.0, 14.0));
/// # Ok::<(), parlane::Error>(())
/// ```
///
/// # Errors
///
/// As for [`parallel_for`](crate::parallel_for), or if a value has more than 1024 bytes.
pub fn parallel_reduce<T: Element>(
    device: &Device,
    extent: impl Extent,
    kernel: impl Kernel<Output = T>,
    op: impl Operation<T>,
) -> Result<T> {
    // SAFETY: the operator's values and totals are both `T`s.
    unsafe { total(device, &extent.into_shape()?, kernel, &op.operator()?) }
}

/// # Safety
///
/// The operator takes `T`s, and its totals are `Total`s.
unsafe fn total<T: Element, Total: Element>(
    device: &Device,
    extent: &Shape,
    kernel: impl Kernel<Output = T>,
    operator: &Operator,
) -> Result<Total> {
    let call = kernel.as_call();
    // SAFETY: the caller vouches for the types, and this function owns the kernel and each output.
    let run = |out: &Raw<'_>| unsafe {
        Launch::new(extent, &call, Some(T::TYPE), Consumer::Reduce { operator, axes: u8::MAX, out })
            .start(device)
    };
    // SAFETY: zero is a value of every element type.
    let mut result = [unsafe { std::mem::zeroed::<Total>() }];
    if device.is_cpu() {
        run(&Raw::host(&mut result))?;
    } else {
        let out = Tensor::<Total>::zeros(device, 1)?;
        run(&out.raw())?;
        crate::ViewMut::from_slice(&mut result, 1)?.copy_from(&out)?;
    }
    Ok(result[0])
}

/// Combines values along some axes, into a new tensor that has the other axes. It does not wait.
///
/// ```
/// use parlane::{Device, View, ops, reduce, vectorized};
///
/// let x = View::from_slice(&[1, 2, 3, 4, 5, 6], [2, 3])?;
/// let columns = reduce::along(&Device::cpu(), [2, 3], [0], vectorized!(ops::copy, x), reduce::Sum)?;
/// assert_eq!(columns.to_vec()?, [5, 7, 9]);
/// # Ok::<(), parlane::Error>(())
/// ```
///
/// # Errors
///
/// As for [`parallel_reduce`], or if an axis is out of bounds or listed twice.
pub fn along<T: Element>(
    device: &Device,
    extent: impl Extent,
    axes: impl AsRef<[usize]>,
    kernel: impl Kernel<Output = T>,
    op: impl Operation<T>,
) -> Result<Tensor<T>> {
    let extent = extent.into_shape()?;
    let mut out = Tensor::zeros(device, Axes::result(&extent, Axes::mask(&extent, axes.as_ref())?))?;
    along_into(device, &mut out, extent, axes, kernel, op).map(|()| out)
}

/// As [`along`], into `out`. Its shape is that of the other axes, give or take axes of size 1.
///
/// # Errors
///
/// As for [`along`], or if `out` has another shape.
pub fn along_into<'a, T: Element>(
    device: &Device,
    out: impl ArgMut<'a, Element = T>,
    extent: impl Extent,
    axes: impl AsRef<[usize]>,
    kernel: impl Kernel<Output = T>,
    op: impl Operation<T>,
) -> Result<()> {
    let (extent, out, operator) = (extent.into_shape()?, &out.into_raw(), &op.operator()?);
    let axes = Axes::mask(&extent, axes.as_ref())?;
    // SAFETY: the kernel, the operator and the output are all for `T`, and this function owns them.
    unsafe {
        Launch::new(&extent, &kernel.as_call(), Some(T::TYPE), Consumer::Reduce { operator, axes, out })
            .start(device)
    }
}

/// As [`parallel_reduce`], into the one element of `out`. It does not wait, and a later kernel can take
/// `out` as a `&T` for every item.
///
/// # Errors
///
/// As for [`parallel_reduce`], or if `out` does not have one element.
pub fn into<'a, T: Element>(
    device: &Device,
    out: impl ArgMut<'a, Element = T>,
    extent: impl Extent,
    kernel: impl Kernel<Output = T>,
    op: impl Operation<T>,
) -> Result<()> {
    let extent = extent.into_shape()?;
    along_into(device, out, extent, &Axes::ALL[..extent.rank()], kernel, op)
}

/// Shows `visit` the items' values on the CPU, a few thousand at a time, with the first one's flat index.
fn each_tile<T: Element>(
    device: &Device,
    extent: &Shape,
    kernel: impl Kernel<Output = T>,
    visit: impl Fn(usize, &[T]) + Sync,
) -> Result<()> {
    let (Kind::Cpu(settings), call) = (device.0, kernel.as_call()) else {
        unreachable!("the caller has looked")
    };
    let launch = Launch::new(extent, &call, Some(T::TYPE), Consumer::Map(None));
    launch.check(device)?;
    // SAFETY: the launch has been checked, this function owns the kernel, and a tile holds `T`s.
    launch.prepared(device, |launch| unsafe {
        cpu::each_tile(settings, launch, &|items, first| {
            visit(items.start, std::slice::from_raw_parts(first.cast(), items.len()))
        })
    })
}

/// The number of items that return `true`.
///
/// # Errors
///
/// As for [`parallel_for`](crate::parallel_for). So do the other functions here.
pub fn count(device: &Device, extent: impl Extent, kernel: impl Kernel<Output = bool>) -> Result<usize> {
    let (extent, count) = (extent.into_shape()?, AtomicUsize::new(0));
    if device.is_cuda() {
        // SAFETY: that operator counts `bool`s in 64 bits.
        return unsafe { total(device, &extent, kernel, &Operator::selecting::<usize>("Count")?) };
    }
    each_tile(device, &extent, kernel, |_, flags| {
        _ = count.fetch_add(flags.iter().map(|&flag| u32::from(flag)).sum::<u32>() as usize, Relaxed)
    })?;
    Ok(count.into_inner())
}

/// Whether every item returns `true`. Every item runs.
pub fn all(device: &Device, extent: impl Extent, kernel: impl Kernel<Output = bool>) -> Result<bool> {
    parallel_reduce(device, extent, kernel, Min)
}

/// Whether any item returns `true`. Every item runs.
pub fn any(device: &Device, extent: impl Extent, kernel: impl Kernel<Output = bool>) -> Result<bool> {
    parallel_reduce(device, extent, kernel, Max)
}

/// Whether the two have the same shape and equal elements. As with `==`, NaN equals nothing.
pub fn equal<'a, 'b, T: Scalar>(
    device: &Device,
    a: impl Arg<'a, Element = T>,
    b: impl Arg<'b, Element = T>,
) -> Result<bool> {
    let (a, b) = (View::of(a), View::of(b));
    a.raw.memory.exists().and(b.raw.memory.exists())?;
    Ok(a.shape() == b.shape() && all(device, a.shape(), crate::vectorized!(ops::eq, a, b))?)
}

/// The flat index and the value of the first item with the least value, or `None` if there are no
/// items. Any number counts as less than NaN.
pub fn argmin<T: Scalar>(
    device: &Device,
    extent: impl Extent,
    kernel: impl Kernel<Output = T>,
) -> Result<Option<(usize, T)>> {
    extreme(device, &extent.into_shape()?, kernel, "ArgMin", |a, b| a < b)
}

/// As [`argmin`], for the greatest value. Any number counts as greater than NaN.
pub fn argmax<T: Scalar>(
    device: &Device,
    extent: impl Extent,
    kernel: impl Kernel<Output = T>,
) -> Result<Option<(usize, T)>> {
    extreme(device, &extent.into_shape()?, kernel, "ArgMax", |a, b| a > b)
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Found<T>(usize, T);

// SAFETY: it is `repr(C)`, and its fields are elements.
unsafe impl<T: Element> Element for Found<T> {
    const TYPE: &'static Type = &Type::of_struct::<Self>(&[usize::TYPE, T::TYPE], &[0, size_of::<usize>()]);
}

fn extreme<T: Scalar>(
    device: &Device,
    extent: &Shape,
    kernel: impl Kernel<Output = T>,
    name: &'static str,
    before: impl Fn(T, T) -> bool + Sync,
) -> Result<Option<(usize, T)>> {
    if device.is_cuda() {
        // SAFETY: the totals of both operators are an item and its value.
        let Found(item, value) =
            unsafe { total(device, extent, kernel, &Operator::selecting::<Found<T>>(name)?)? };
        return Ok((extent.count() > 0).then_some((item, value)));
    }
    let is_number = |x: T| x.partial_cmp(&x).is_some();
    let beats = |a: T, b: T| before(a, b) | (is_number(a) & !is_number(b));
    let best = Mutex::new(None);
    each_tile(device, extent, kernel, |start, values| {
        // Lanes let this vectorise. Few tiles hold a new best, and only those are searched for its place.
        let mut lanes = [values[0]; 16];
        values.chunks(16).for_each(|row| {
            lanes
                .iter_mut()
                .zip(row)
                .for_each(|(lane, &value)| *lane = if beats(value, *lane) { value } else { *lane })
        });
        let value =
            lanes.into_iter().fold(values[0], |best, value| if beats(value, best) { value } else { best });
        let mut best = lock(&best);
        if best.is_none_or(|(item, known)| beats(value, known) || (!beats(known, value) && start < item)) {
            *best = values
                .iter()
                .position(|&other| !beats(value, other))
                .map(|found| (start + found, values[found]));
        }
    })?;
    Ok(*lock(&best))
}

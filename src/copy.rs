//! Copies between any two layouts and devices.

use std::ops::Range;
use std::ptr;

use crate::cuda::{self, Buffer};
use crate::device::Kind;
use crate::kernel::{Call, Def, Entry, plain};
use crate::launch::{Consumer, Launch};
use crate::settings::CpuSettings;
use crate::tensor::{Layout, Memory, Placement, Raw, Storage, uncached};
use crate::util::span;
use crate::{Device, Element, Error, Result, Tensor, View, ViewMut, cpu};

/// A contiguous copy on the host of up to this many bytes ends before a helper thread could start.
const SHORT_BYTES: usize = 256 << 10;

/// The kernel that copies one element type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Copier {
    def: &'static Def,
    entry: Entry,
    /// Whether it is for a stream of chunks: see `in_stream`.
    streams: bool,
}

impl Copier {
    pub fn of<T: Element>() -> Self {
        Self { def: plain::Kernels::<T>::COPY, entry: plain::copy::<T>, streams: false }
    }

    /// One for a caller whose own threads pass much data through a GPU. A contiguous copy then calls no
    /// helpers in, and what comes back does not go to the cache.
    pub fn in_stream(self) -> Self {
        Self { streams: true, ..self }
    }

    pub fn size(self) -> usize {
        self.def.params[0].size
    }

    /// Whether a copy of that many elements is too little work to share.
    pub fn is_short(self, count: usize) -> bool {
        self.streams || count.saturating_mul(self.size()) <= SHORT_BYTES
    }

    /// # Safety
    ///
    /// As for `items`, and `device` can reach both.
    unsafe fn launch(self, device: Kind, to: &Raw<'_>, from: &Raw<'_>, items: Range<usize>) -> Result<()> {
        let call = Call {
            def: self.def,
            buffers: &[*from],
            values: ptr::null(),
            closure: Some((ptr::null(), self.entry)),
        };
        let launch = Launch {
            items,
            ..Launch::new(to.layout.shape(), &call, Some(self.def.params[0].ty), Consumer::Map(Some(to)))
        };
        // SAFETY: the caller vouches for both sides.
        unsafe {
            match device {
                Kind::Cpu(settings) => cpu::launch(settings, &launch),
                Kind::Cuda(gpu) => cuda::launch(gpu, &launch),
            }
        }
    }

    /// # Safety
    ///
    /// As for `items`, and the host may touch both.
    unsafe fn on_host(self, to: &Raw<'_>, from: &Raw<'_>, items: Range<usize>) -> Result<()> {
        let (skipped, bytes) = (items.start * self.size(), items.len() * self.size());
        // SAFETY: the caller vouches for both sides.
        unsafe {
            if !self.is_short(items.len()) || !to.layout.is_contiguous() || !from.layout.is_contiguous() {
                return self.launch(Kind::Cpu(CpuSettings::default()), to, from, items);
            }
            ptr::copy_nonoverlapping(from.ptr.wrapping_add(skipped), to.ptr.wrapping_add(skipped), bytes);
        }
        Ok(())
    }
}

pub(crate) fn to_vec<T: Element>(from: View<'_, T>) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values
        .try_reserve_exact(from.len())
        .map_err(|_| Error::out_of_memory(from.len(), size_of::<T>(), Device::cpu()))?;
    let room = Raw { layout: Layout::contiguous(from.shape()), ..Raw::host(values.spare_capacity_mut()) };
    // SAFETY: the room is for as many `T`s. A copy reads none of them, and has written all if it succeeds.
    unsafe {
        between(Copier::of::<T>(), &room, &from.raw)?;
        values.set_len(from.len());
    }
    Ok(values)
}

pub(crate) fn to_tensor<T: Element>(from: View<'_, T>, device: &Device) -> Result<Tensor<T>> {
    // SAFETY: the copy writes every element, or the tensor is dropped.
    let mut tensor = unsafe { Tensor::unwritten(device, from.shape())? };
    assign(tensor.view_mut(), from).map(|()| tensor)
}

pub(crate) fn assign<T: Element>(to: ViewMut<'_, T>, from: View<'_, T>) -> Result<()> {
    from.raw.memory.exists()?;
    // SAFETY: both are `T`s of one shape, and `to` is an exclusive borrow.
    unsafe { between(Copier::of::<T>(), &to.raw, &from.raw.broadcast(to.raw.layout.shape())?) }
}

/// Where one side of a copy is.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Host,
    /// Contiguous host memory that a GPU can copy by itself.
    Pinned,
    Gpu(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    OnHost,
    /// Through blocks of pinned memory.
    Upload,
    Download,
    /// The GPU with this index reaches both sides.
    Direct(usize),
    ThroughHost,
}

fn route(to: Place, from: Place, can_access: impl Fn(usize, usize) -> bool) -> Route {
    match (to, from) {
        (Place::Gpu(to), Place::Gpu(from)) if to == from || can_access(to, from) => Route::Direct(to),
        (Place::Gpu(to), Place::Gpu(from)) if can_access(from, to) => Route::Direct(from),
        (Place::Gpu(_), Place::Gpu(_)) => Route::ThroughHost,
        (Place::Gpu(gpu), Place::Pinned) | (Place::Pinned, Place::Gpu(gpu)) => Route::Direct(gpu),
        (Place::Gpu(_), Place::Host) => Route::Upload,
        (Place::Host, Place::Gpu(_)) => Route::Download,
        _ => Route::OnHost,
    }
}

fn place(raw: &Raw<'_>) -> Place {
    match raw.memory {
        Memory::Cuda(buffer) if !buffer.is_pinned() => Place::Gpu(buffer.gpu().index()),
        Memory::Cuda(_) if raw.layout.is_contiguous() => Place::Pinned,
        _ => Place::Host,
    }
}

fn buffer<'a>(raw: &Raw<'a>) -> &'a Buffer {
    let Memory::Cuda(buffer) = raw.memory else { unreachable!("the route says that CUDA made it") };
    buffer
}

/// # Safety
///
/// Both have one shape, and the copier's type. `to` is borrowed exclusively.
pub(crate) unsafe fn between(copier: Copier, to: &Raw<'_>, from: &Raw<'_>) -> Result<()> {
    let (shape, all) = (*to.layout.shape(), 0..to.layout.shape().count());
    span!("copy", from = %from.memory.device(), to = %to.memory.device(), bytes = shape.count().saturating_mul(copier.size()));
    if copier.size() == 0 {
        return Ok(());
    }
    // SAFETY: the caller vouches for both sides, and nothing else knows of a temporary.
    unsafe {
        match [from, to]
            .into_iter()
            .find(|raw| matches!(place(raw), Place::Gpu(_)) && !raw.layout.is_contiguous())
        {
            None => items(copier, to, from, all),
            Some(strided) if place(to) == place(from) => {
                copier.launch(strided.memory.device().0, to, from, all)
            }
            // Only contiguous bytes enter or leave a GPU.
            Some(strided) => {
                let storage =
                    Storage::new(&strided.memory.device(), shape.count(), copier.size(), Placement::Scratch)?;
                let dense = storage.raw(Layout::contiguous(shape));
                between(copier, &dense, from).and_then(|()| between(copier, to, &dense))
            }
        }
    }
}

/// Copies the elements with these flat indices. The others need not exist.
///
/// # Safety
///
/// As for `between`, and a side that the host cannot reach is contiguous.
pub(crate) unsafe fn items(copier: Copier, to: &Raw<'_>, from: &Raw<'_>, items: Range<usize>) -> Result<()> {
    let (size, shape) = (copier.size(), *to.layout.shape());
    if size == 0 {
        return Ok(());
    }
    // A GPU copies only contiguous bytes, and the host can follow any layout of unified memory.
    let place = |raw: &Raw<'_>| if raw.layout.is_contiguous() { place(raw) } else { Place::Host };
    let (bytes, first) = (items.len() * size, |raw: &Raw<'_>| raw.ptr.wrapping_add(items.start * size));
    // A block of pinned memory, as the dense elements that its bytes stand for.
    let staged = |part: Range<usize>, ptr| {
        let part = items.start + part.start / size..items.start + part.end / size;
        (Raw { ptr, ..Raw::nowhere(shape) }.starting_at(part.start, size), part)
    };
    let gpu = |index| {
        [to, from]
            .into_iter()
            .find(|raw| place(raw) == Place::Gpu(index))
            .map(|raw| buffer(raw).gpu())
            .expect("a route names its own GPUs")
    };
    // SAFETY: the caller vouches for both sides, and the host waits for a side before it touches it.
    let outcome = unsafe {
        match route(place(to), place(from), |a, b| gpu(a).can_access(gpu(b))) {
            Route::OnHost => {
                from.memory.reach_from_host(false)?;
                to.memory.reach_to_write()?;
                copier.on_host(to, from, items)
            }
            Route::Upload => {
                from.memory.reach_from_host(false)?;
                cuda::upload(buffer(to), first(to), bytes, size, &|part, ptr| {
                    let (block, part) = staged(part, ptr);
                    copier.on_host(&block, from, part)
                })
            }
            Route::Download => {
                to.memory.reach_to_write()?;
                cuda::download(buffer(from), first(from), bytes, size, &|part, ptr| {
                    let (block, part) = staged(part, ptr);
                    if !copier.streams || !to.layout.is_contiguous() {
                        return copier.on_host(to, &block, part);
                    }
                    // The GPU has written every byte of the block, padding too.
                    uncached::copy(ptr, to.ptr.wrapping_add(part.start * size), part.len() * size);
                    Ok(())
                })
            }
            Route::Direct(index) => {
                return cuda::copy(gpu(index), (buffer(to), first(to)), (buffer(from), first(from)), bytes);
            }
            Route::ThroughHost => {
                let storage = Storage::new(&Device::cpu(), items.len(), size, Placement::Scratch)?;
                let host = storage.raw(Layout::contiguous(shape)).starting_at(items.start, size);
                self::items(copier, &host, from, items.clone())
                    .and_then(|()| self::items(copier, to, &host, items))
            }
        }
    };
    cuda::copied_by_host(to.memory, from.memory, bytes, outcome.is_ok());
    outcome
}

#[cfg(test)]
mod tests {
    use super::{Place::*, Route::*, *};

    #[test]
    fn copies_use_peer_access_where_it_exists() {
        let only_0_reaches_1 = |a, b| (a, b) == (0, 1);
        let table = [
            (Gpu(2), Gpu(2), Direct(2)),
            (Gpu(0), Gpu(1), Direct(0)),
            (Gpu(1), Gpu(0), Direct(0)),
            (Gpu(1), Gpu(2), ThroughHost),
            (Gpu(1), Pinned, Direct(1)),
            (Pinned, Gpu(2), Direct(2)),
            (Gpu(0), Host, Upload),
            (Host, Gpu(0), Download),
            (Pinned, Host, OnHost),
            (Pinned, Pinned, OnHost),
        ];
        for (to, from, expected) in table {
            assert_eq!(route(to, from, only_0_reaches_1), expected, "{from:?} to {to:?}");
        }
    }
}

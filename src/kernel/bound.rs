//! A kernel together with its arguments.

use std::{marker::PhantomData, ptr};

use super::{CudaBody, Def, Entry, Param, ParamKind, Returned};
use crate::device::Kind;
use crate::tensor::Raw;
use crate::{Backend, Device, Error, Result, Shape};

/// Something that a consumer can launch: what `vectorized!` returns, or a closure over the flat
/// index. A `&mut` of a bound kernel is a kernel too, so one binding can be launched many times.
///
/// # Safety
///
/// Only parlane and its macros implement this trait. The call's code returns `Output`, and holds
/// its arguments for as long as `self` lives.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel",
    note = "bind a kernel to its arguments with `vectorized!`, or pass a closure `|i: usize| ...`"
)]
pub unsafe trait Kernel {
    /// What each item returns.
    type Output: Returned;

    #[doc(hidden)]
    fn as_call(&self) -> Call<'_>;

    /// The path that a launch on `device` takes, or [`Backend::None`] if it has none.
    fn backend(&self, device: &Device) -> Backend {
        let call = self.as_call();
        match device.0 {
            Kind::Cpu(settings) => (settings.or_env())
                .and_then(|settings| call.cpu_code(settings.path))
                .map_or(Backend::None, |(path, _)| path),
            Kind::Cuda(_) => call.cuda_code().map_or(Backend::None, |()| Backend::Cuda),
        }
    }

    /// Compiles the kernel's CUDA code and discards the result. It needs NVRTC, but no GPU, so a CI
    /// job can find errors in `cuda:` bodies.
    ///
    /// # Errors
    ///
    /// If NVRTC is missing or rejects the code, or the kernel has no CUDA body.
    fn check_cuda(&self) -> Result<()> {
        crate::launch::precompile::alone(&self.as_call(), Self::Output::STORED, Self::Output::OPTIONAL)
    }
}

/// A bound kernel with its types erased.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub(crate) def: &'static Def,
    /// One for each buffer parameter, in order.
    pub(crate) buffers: &'a [Raw<'a>],
    /// The value parameters lie at their offsets from here.
    pub(crate) values: *const u8,
    /// The scalar closure, and the entry that calls it.
    pub(crate) closure: Option<(*const u8, Entry)>,
}

// SAFETY: the values are `Element`s and the closure is `Sync`; both are only read.
unsafe impl Sync for Call<'_> {}

impl<'a> Call<'a> {
    /// Each buffer parameter, with its argument.
    #[inline]
    pub(crate) fn arguments(&self) -> impl Iterator<Item = (&'static Param, &'a Raw<'a>)> + Clone + use<'a> {
        self.def.params.iter().filter(|param| param.kind.is_buffer()).zip(self.buffers)
    }

    /// The code for the forced path, or the best that this CPU can run.
    pub(crate) fn cpu_code(&self, forced: Option<Backend>) -> Result<(Backend, Entry)> {
        self.find_cpu_code(forced).ok_or_else(|| self.no_cpu_code(forced))
    }

    #[inline(always)]
    pub(crate) fn find_cpu_code(&self, forced: Option<Backend>) -> Option<(Backend, Entry)> {
        let code = |path: Backend| Some((path, self.def.cpu[path as usize]?));
        match forced {
            Some(path) => code(path),
            None => {
                // Without optimisation each operation on a vector is many calls, and one item at a time is faster.
                let is_optimised = (self.def.is_optimised)();
                let is_slow = |path: Backend| match path {
                    _ if path.is_ispc() => self.def.traits.avoids_ispc && is_optimised,
                    Backend::RustAvx512 | Backend::RustAvx2 | Backend::RustPortable => !is_optimised,
                    _ => false,
                };
                Backend::CPU
                    .into_iter()
                    .find_map(|path| code(path).filter(|_| path.is_available() && !is_slow(path)))
            }
        }
        .or(self.closure.map(|(_, entry)| (Backend::Scalar, entry)))
    }

    /// Whether every size and coordinate that the code sees, and the bytes that each whole buffer spans,
    /// are below the limit that code with 32-bit indices counts on.
    pub(crate) fn is_narrow(&self, extent: &Shape) -> bool {
        const NARROW_LIMIT: usize = 1 << 29;
        // A row starts at its first lane, which may be idle, and a gather of bytes at the word around them.
        const MARGIN: usize = 1 << 12;
        let mut buffers = self.buffers.iter();
        self.def.params.iter().all(|param| match param.kind {
            ParamKind::Index(_) => extent.count() < NARROW_LIMIT,
            // Tables and large values are indexed too, and are far smaller.
            ParamKind::Value(_) => true,
            kind => buffers.next().is_some_and(|Raw { layout, .. }| {
                kind.is_own()
                    || layout.shape().iter().all(|&size| size < NARROW_LIMIT)
                        && layout.shape().count() < NARROW_LIMIT
                        && layout.span().saturating_mul(param.size) < NARROW_LIMIT * 4 - MARGIN
            }),
        })
    }

    #[cold]
    fn no_cpu_code(&self, forced: Option<Backend>) -> Error {
        let hint = match forced {
            Some(path) if path.is_ispc() => format!(
                "the path {path} is forced, and `parlane_build::compile()` built no ISPC code for this kernel"
            ),
            Some(path) => format!("the path {path} is forced, and the kernel has no code for it"),
            None => "give it a closure with `.or_scalar`, a `wide:` body, or an `ispc:` body with \
                     parlane's `ispc` feature on"
                .to_owned(),
        };
        Error::NoBody { kernel: self.def.name, device: "the CPU", hint }
    }

    pub(crate) fn cuda_code(&self) -> Result<()> {
        match self.def.cuda {
            CudaBody::None => Err(Error::NoBody {
                kernel: self.def.name,
                device: "CUDA",
                hint: "a GPU runs `#[kernel]` functions, closures written inside `vectorized!`, \
                       and the `cuda:` body of a foreign kernel"
                    .to_owned(),
            }),
            _ => Ok(()),
        }
    }
}

/// The kernel `K`, which returns `R`, bound to `N` buffers and the tuple of values `V`.
pub struct Bound<'a, K, R, V, const N: usize> {
    def: &'static Def,
    buffers: [Raw<'a>; N],
    values: V,
    types: PhantomData<fn() -> (K, R)>,
}

impl<'a, K, R, V, const N: usize> Bound<'a, K, R, V, N> {
    /// Binds the arguments.
    ///
    /// # Safety
    ///
    /// `def` is an overload of `K` that returns `R`, and its code keeps to its parameters' kinds.
    /// The buffers and values have its parameters' types, and the buffers that it writes come from
    /// an [`ArgMut`](super::ArgMut).
    #[inline(always)]
    pub unsafe fn new(def: &'static Def, buffers: [Raw<'a>; N], values: V) -> Self {
        Self { def, buffers, values, types: PhantomData }
    }
}

// SAFETY: `new` demands that the code returns `R`, and the borrows last for `'a`.
unsafe impl<K, R: Returned, V, const N: usize> Kernel for Bound<'_, K, R, V, N> {
    type Output = R;

    #[inline(always)]
    fn as_call(&self) -> Call<'_> {
        let values = ptr::from_ref(&self.values).cast();
        Call { def: self.def, buffers: &self.buffers, values, closure: None }
    }
}

/// A foreign kernel with a closure for CPUs that none of its bodies serves: what `or_scalar`
/// returns.
#[must_use = "a kernel does nothing until a consumer launches it"]
pub struct WithScalar<K, F> {
    kernel: K,
    closure: F,
    entry: Entry,
}

impl<K: Kernel, F: Sync> WithScalar<K, F> {
    /// # Safety
    ///
    /// `entry` calls an `F` with the parameters of `kernel`, and stores what `kernel` returns.
    #[doc(hidden)]
    pub unsafe fn new(kernel: K, closure: F, entry: Entry) -> Self {
        Self { kernel, closure, entry }
    }

    /// The path that a launch on `device` takes, or [`Backend::None`] if it has none.
    pub fn backend(&self, device: &Device) -> Backend {
        Kernel::backend(self, device)
    }
}

impl<K: Kernel, F> std::fmt::Debug for WithScalar<K, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("WithScalar").field(&self.kernel.as_call().def.name).finish()
    }
}

// SAFETY: `new` demands that the closure's entry acts as a body of the kernel.
unsafe impl<K: Kernel, F: Sync> Kernel for WithScalar<K, F> {
    type Output = K::Output;

    #[inline(always)]
    fn as_call(&self) -> Call<'_> {
        let closure = Some((ptr::from_ref(&self.closure).cast(), self.entry));
        Call { closure, ..self.kernel.as_call() }
    }
}

// SAFETY: the exclusive borrow stands for the kernel itself.
unsafe impl<K: Kernel, F: Sync> Kernel for &mut WithScalar<K, F> {
    type Output = K::Output;

    #[inline(always)]
    fn as_call(&self) -> Call<'_> {
        (**self).as_call()
    }
}

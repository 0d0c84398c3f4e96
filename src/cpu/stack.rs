//! Keeps a kernel's frame from overflowing the stack.
//!
//! A gang has a copy of each local array for each lane, and without optimisation each value has a place of its
//! own. So a launch can need far more than a direct call of the function does. Where a thread lacks that much,
//! a thread with a stack of that size stands in for it.

use std::hint::black_box;
use std::thread;

use crate::kernel::{Def, Stack};
use crate::{Backend, Device, Error, Result};

/// Every thread has room for a frame of this size, as it has for the runtime's own.
const SMALL_BYTES: usize = 16 << 10;
/// For what a frame's function calls, and for signal handlers.
const MARGIN_BYTES: usize = 32 << 10;
/// What is taken to be free where the system does not tell.
const ASSUMED_BYTES: usize = 256 << 10;

/// An address in the frame of a function that this one's caller calls.
#[inline(never)]
pub(super) fn depth() -> usize {
    let mark = 0u8;
    std::ptr::from_ref(black_box(&mark)).addr()
}

/// At least the size of the kernel's frame on that path, or 0 if that is small.
#[inline]
pub(crate) fn needed(def: &Def, path: Backend) -> usize {
    let Stack { scalar, rust, ispc } = def.traits.stack;
    let [optimised, plain] = match path {
        Backend::Scalar => scalar,
        _ if path.is_ispc() => [ispc; 2],
        _ => rust,
    };
    if plain.max(optimised) <= SMALL_BYTES {
        return 0;
    }
    MARGIN_BYTES + if (def.is_optimised)() { optimised } else { plain }
}

/// Runs `call` where that many bytes of stack are free.
#[inline]
pub(crate) fn with_room(bytes: usize, call: impl FnOnce() -> u64 + Send) -> Result<u64> {
    if bytes == 0 || bytes <= free() { Ok(call()) } else { on_another_thread(bytes, Box::new(call)) }
}

#[cold]
fn on_another_thread(bytes: usize, call: Box<dyn FnOnce() -> u64 + Send + '_>) -> Result<u64> {
    thread::scope(|scope| {
        let spawned = thread::Builder::new().stack_size(bytes + ASSUMED_BYTES).spawn_scoped(scope, call);
        let spawned = spawned.map_err(|_| Error::out_of_memory(bytes, 1, Device::cpu()))?;
        Ok(spawned.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload)))
    })
}

fn free() -> usize {
    thread_local! {
        static STACK: Option<std::ops::Range<usize>> = bounds();
    }
    let here = depth();
    // A coroutine runs on another stack than its thread's.
    STACK.with(|stack| {
        stack.as_ref().filter(|stack| stack.contains(&here)).map_or(ASSUMED_BYTES, |stack| here - stack.start)
    })
}

/// The addresses of this thread's stack.
#[cfg(target_os = "linux")]
fn bounds() -> Option<std::ops::Range<usize>> {
    let (mut attributes, mut lowest, mut size) = (std::mem::MaybeUninit::uninit(), std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only if the first call has filled them in.
    let found = unsafe {
        libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 && {
            let code = libc::pthread_attr_getstack(attributes.as_ptr(), &mut lowest, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            code == 0
        }
    };
    found.then(|| lowest.addr()..lowest.addr() + size)
}

#[cfg(not(target_os = "linux"))]
fn bounds() -> Option<std::ops::Range<usize>> {
    None
}

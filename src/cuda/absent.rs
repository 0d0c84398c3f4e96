//! Stands in for the `cuda` module when the feature is off. No value of its types is ever made.

#![allow(clippy::unused_self, reason = "it mirrors the real module")]

use std::{ffi::c_void, ops::Range, time::Duration};

use crate::launch::Launch;
use crate::tensor::{Memory, Placement, Raw};
use crate::{Device, DeviceInfo, Error, Result};

fn off<T>() -> Result<T> {
    Err(Error::CudaUnavailable("parlane was built without its `cuda` feature".to_owned()))
}

type Mover<'a> = dyn Fn(Range<usize>, *mut u8) -> Result<()> + 'a;

/// Declares functions that nothing can call, since each takes a value that is never made.
macro_rules! absent {
    ($([$($head:tt)*] $name:ident$(<$($generic:tt),*>)?($($params:tt)*) -> $output:ty;)*) => {$(
        pub(crate) $($head)* $name$(<$($generic),*>)?($($params)*) -> $output {
            unreachable!()
        }
    )*};
}

pub(crate) fn count() -> Result<usize> {
    off()
}

pub(crate) fn check(_: &Launch<'_>) -> Result<()> {
    off()
}

#[inline]
pub(crate) fn around_launch(_: &Device, _: &Launch<'_>, run: impl FnOnce() -> Result<()>) -> Result<()> {
    run()
}

pub(crate) fn copied_by_host(_: Memory<'_>, _: Memory<'_>, _: usize, _: bool) {}

pub(crate) fn ran_on_host(_: &Launch<'_>, _: bool) {}

pub(crate) fn describe() -> [(&'static str, Result<String>); 1] {
    [("driver", off())]
}

absent! {
    [fn] compile(_: Gpu, _: &Launch<'_>) -> Result<()>;
    [unsafe fn] launch(_: Gpu, _: &Launch<'_>) -> Result<()>;
    [unsafe fn] upload(_: &Buffer, _: *mut u8, _: usize, _: usize, _: &Mover<'_>) -> Result<()>;
    [unsafe fn] download(_: &Buffer, _: *mut u8, _: usize, _: usize, _: &Mover<'_>) -> Result<()>;
    [unsafe fn] copy(_: Gpu, _: (&Buffer, *mut u8), _: (&Buffer, *mut u8), _: usize) -> Result<()>;
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Gpu(());
pub(crate) struct Buffer(());
pub(crate) struct Queue(());
pub(crate) struct Event(());
pub(crate) struct Recording(());
pub(crate) struct Executable(());
pub(crate) struct Lease {
    pub queue: &'static Queue,
}

impl Gpu {
    pub fn get(_: usize) -> Result<Self> {
        off()
    }

    absent! {
        [fn] index(self) -> usize;
        [fn] memory(self) -> usize;
        [fn] synchronize(self) -> Result<()>;
        [fn] info(self) -> Result<DeviceInfo>;
        [fn] can_access(self, _: Self) -> bool;
        [fn] default_queue(self) -> &'static Queue;
    }
}

impl Buffer {
    absent! {
        [fn] new(_: Gpu, _: usize, _: Placement) -> Result<Self>;
        [fn] borrowed(_: Gpu, _: *mut u8, _: usize) -> Result<Self>;
        [fn] truncate(&mut self, _: usize) -> ();
        [fn] gpu(&self) -> Gpu;
        [fn] ptr(&self) -> *mut u8;
        [fn] is_pinned(&self) -> bool;
        [fn] is_on_host(&self) -> bool;
        [fn] wait(&self, _: bool) -> Result<()>;
        [fn] wait_to_write(&self) -> Result<()>;
        [fn] is_spoiled(&self) -> Result<bool>;
        [fn] excuse(&self) -> Result<()>;
        [fn] lend<R>(&self, _: impl FnOnce(*mut c_void) -> R) -> Result<R>;
    }
}

impl Queue {
    absent! {
        [fn] as_raw(&self) -> *mut c_void;
        [fn] synchronize(&self) -> Result<()>;
    }
}

impl Lease {
    absent! {
        [fn] new(_: Gpu) -> Result<Self>;
        [unsafe fn] over(_: Gpu, _: *mut c_void) -> Result<Self>;
    }
}

impl Event {
    absent! {
        [fn] after(_: &Queue) -> Result<Self>;
        [fn] hold_up(&self, _: &Queue) -> Result<()>;
        [fn] wait(&self) -> Result<()>;
        [fn] has_happened(&self) -> Result<bool>;
        [fn] since(&self, _: &Self) -> Result<Duration>;
    }
}

impl Recording {
    absent! {
        [fn] new(_: Gpu, _: usize) -> Result<Self>;
        [fn] node(&mut self, _: &str, _: impl Iterator<Item = usize>, _: impl FnOnce(&mut Self) -> Result<()>) -> Result<()>;
        [unsafe fn] launch(&mut self, _: &Launch<'_>) -> Result<()>;
        [unsafe fn] copy(&mut self, _: &Raw<'_>, _: &Raw<'_>, _: usize) -> Result<()>;
    }
}

impl Executable {
    absent! {
        [fn] new(_: Recording, _: Option<Self>) -> Result<Self>;
        [unsafe fn] run<'a>(&'a mut self, _: impl Iterator<Item = &'a Buffer> + Clone, _: usize) -> Result<()>;
    }
}

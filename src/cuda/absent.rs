//! Stands in for the `cuda` module when the feature is off. No `Gpu` or `Buffer` can be made.

use crate::element::Type;
use crate::kernel::Call;
use crate::tensor::Raw;
use crate::{Error, Result, Shape};

fn off<T>() -> Result<T> {
    Err(Error::CudaUnavailable("parlane was built without its `cuda` feature".to_owned()))
}

pub(crate) fn count() -> Result<usize> {
    off()
}

pub(crate) fn check(_: &Call<'_>, _: Option<&'static Type>) -> Result<()> {
    off()
}

pub(crate) unsafe fn map(
    gpu: Gpu,
    _: &Shape,
    _: &Call<'_>,
    _: Option<(&Raw<'_>, &'static Type)>,
) -> Result<()> {
    match gpu {}
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Gpu {}

impl Gpu {
    pub fn get(_: usize) -> Result<Self> {
        off()
    }

    pub fn index(self) -> usize {
        match self {}
    }

    pub fn synchronize(self) -> Result<()> {
        match self {}
    }
}

pub(crate) enum Buffer {}

impl Buffer {
    pub fn zeroed(gpu: Gpu, _: usize) -> Result<Self> {
        match gpu {}
    }

    pub fn gpu(&self) -> Gpu {
        match *self {}
    }

    pub fn ptr(&self) -> *mut u8 {
        match *self {}
    }

    pub unsafe fn upload(&self, _: *mut u8, _: *const u8, _: usize) -> Result<()> {
        match *self {}
    }

    pub unsafe fn download(&self, _: *const u8, _: *mut u8, _: usize) -> Result<()> {
        match *self {}
    }
}

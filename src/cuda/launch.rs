//! Puts kernels into a stream.

use std::ptr;

use super::driver::call;
use super::gpu::Gpu;
use super::params::Params;
use super::programs::{self, Recipe};
use super::wrapper::Variant;
use crate::element::Type;
use crate::kernel::Call;
use crate::tensor::Raw;
use crate::{Result, Shape};

/// `pl::BLOCK` in `launch.cuh`.
const BLOCK: usize = 256;
/// The compute capability that `check` compiles for.
const CHECKED_CAPABILITY: i32 = 90;

/// Starts every item, and stores what they return in `out`.
///
/// # Safety
///
/// The arguments and `out` are on `gpu` and fit `extent`, and the kernel has a CUDA body.
pub(crate) unsafe fn map(
    gpu: Gpu,
    extent: &Shape,
    call: &Call<'_>,
    out: Option<(&Raw<'_>, &'static Type)>,
) -> Result<()> {
    if extent.count() == 0 {
        return Ok(());
    }
    let mut params = Params::new(extent, call, out.map(|(_, ty)| ty), out.map(|(raw, _)| raw))?;
    let queue = gpu.enter()?;
    let program = programs::get(gpu, &Recipe { variant: params.variant })?;
    let blocks = extent.count().div_ceil(BLOCK).min(i32::MAX as usize) as u32;
    let mut args = [params.finish(queue, program.first_site).cast_mut().cast()];
    // SAFETY: the block is what this variant of the code declares, and the driver copies it. The
    // buffers are freed in stream order, so they outlive the kernel.
    unsafe {
        call!(cuLaunchKernel(
            program.function,
            blocks,
            1,
            1,
            BLOCK as u32,
            1,
            1,
            0,
            queue.handle,
            args.as_mut_ptr(),
            ptr::null_mut()
        ))?
    };
    params.launched(queue);
    Ok(())
}

/// Compiles the kernel, without a GPU.
pub(crate) fn check(call: &Call<'_>, returns: Option<&'static Type>) -> Result<()> {
    let variant = Variant::new(call.def, &Shape::flat(1), returns, returns.is_some());
    Recipe { variant }.compile(CHECKED_CAPABILITY, None).map(drop)
}

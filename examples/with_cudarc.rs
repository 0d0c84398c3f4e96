//! Shares a buffer and a stream with cudarc, in both directions and without a copy.

mod common;

use std::process::ExitCode;

use clap::Parser;
use cudarc::driver::{CudaContext, DevicePtrMut, result};
use parlane::{Device, Stream, Tensor, parallel_for, vectorized};

use crate::common::{Outcome, ensure};

/// Runs a parlane kernel on cudarc's memory and stream, and a cudarc call on parlane's.
#[derive(Parser)]
struct Options {
    /// cuda or cuda:N
    #[arg(long, default_value = "cuda")]
    device: Device,
}

fn run(Options { device }: &Options) -> Outcome {
    let index = (0..Device::cuda_count())
        .find(|&i| Device::cuda(i).is_ok_and(|gpu| gpu == *device))
        .ok_or("cudarc needs a GPU")?;
    // Both libraries use the GPU's primary context.
    let theirs = CudaContext::new(index)?.new_stream()?;

    let mut values = theirs.clone_htod(&[1.0f32, 2.0, 3.0])?;
    {
        let (address, _in_use) = values.device_ptr_mut(&theirs);
        // SAFETY: the stream outlives this block.
        let stream = unsafe { Stream::from_raw(device, theirs.cu_stream().cast())? };
        stream.scope(|| {
            // SAFETY: these are three floats, borrowed for this block, and their upload is in the current stream.
            let mut tensor = unsafe { Tensor::from_raw(device, address as *mut f32, 3)? };
            parallel_for(device, 3, vectorized!(|x: &mut f32| *x *= *x, &mut tensor))
        })?;
    }
    let squares = theirs.clone_dtoh(&values)?;
    println!("parlane on cudarc's buffer: {squares:?}");
    ensure(squares == [1.0, 4.0, 9.0], "the squares are wrong")?;

    let mut ours = Tensor::<u8>::zeros(device, 4)?;
    // SAFETY: it writes two of the tensor's four bytes, in the stream that was lent with them.
    ours.with_raw(|first, stream| unsafe { result::memset_d8_async(first as u64, 7, 2, stream.cast()) })??;
    println!("cudarc on parlane's buffer: {:?}", ours.to_vec()?);
    ensure(ours.to_vec()? == [7, 7, 0, 0], "the bytes are wrong")
}

fn main() -> ExitCode {
    common::finish(run(&Options::parse()))
}

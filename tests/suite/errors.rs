//! A launch that does not fit is refused, and writes nothing.

use parlane::prelude::*;
use parlane::{Backend, Device, Result, Tensor, foreign_kernel, parallel_for, transform, vectorized};

use crate::common::{Suite, assert_error, tensor};
use crate::foreign::fill;
use crate::tests;

foreign_kernel! {
    // SAFETY: the bodies touch nothing.
    unsafe extern {
        fn bodiless(v: &mut f32) {}
        fn shaped(at: Index<2>, x: &f32, table: Grid<f32, 2>) -> f32 {
            wide: |_, _, _, out| out.fill(1.0),
            cuda: "__device__ void shaped(int64_t, int64_t, const float*, const float*, int64_t, int64_t, float*) {}",
        }
    }
}

pub fn add(suite: &mut Suite) {
    tests!(suite, DEVICES: wrong_shapes, no_body);
    tests!(suite, GPU: arguments_on_another_device, what_a_gpu_refuses);
    tests!(suite: a_forced_path_that_the_kernel_lacks, a_slice_longer_than_any_extent);
}

fn wrong_shapes(device: &Device) -> Result<()> {
    let mut v = Tensor::<f32>::zeros(device, [2, 3])?;
    assert_error(
        parallel_for(device, [2, 4], vectorized!(fill, &mut v, 1.0)),
        &["`v`", "`fill<f32>`", "[2, 3]", "[2, 4]"],
    );
    assert_error(
        parallel_for(device, [3, 2], vectorized!(fill, &mut v, 1.0)),
        &["must equal the extent [3, 2]"],
    );
    assert_error(parallel_for(device, [1 << 40, 1 << 40], vectorized!(fill, &mut v, 1.0)), &["overflows"]);
    assert_error(parallel_for(device, [1; 9], vectorized!(fill, &mut v, 1.0)), &["rank 9", "limit is 8"]);
    let (pair, table) = (tensor(device, &[0.0; 2]), Tensor::zeros(device, [1, 1])?);
    assert_error(
        transform(device, &mut v, vectorized!(shaped, &pair, &table)),
        &["`x`", "[2]", "does not broadcast", "[2, 3]"],
    );
    assert_error(transform(device, &mut v, vectorized!(shaped, &table, &pair)), &["`table`", "needs rank 2"]);
    let mut v = v.reshape(6)?;
    assert_error(parallel_for(device, 7, vectorized!(fill, &mut v, 1.0)), &["[6]", "[7]"]);
    assert_error(
        transform(device, &mut v, vectorized!(shaped, &table, &table)),
        &["`at`", "Index<2>", "[6]"],
    );
    assert_eq!(v.to_vec()?, [0.0; 6]);
    Ok(())
}

fn no_body(device: &Device) -> Result<()> {
    let mut v = tensor(device, &[1.0]);
    let hint = if device.is_cpu() { ".or_scalar" } else { "`cuda:` body" };
    assert_eq!(vectorized!(bodiless, &mut v).backend(device), Backend::None);
    assert_error(parallel_for(device, 1, vectorized!(bodiless, &mut v)), &["`bodiless` has no body", hint]);
    Ok(())
}

fn a_forced_path_that_the_kernel_lacks() -> Result<()> {
    let forced = Device::cpu().with_backend(Backend::RustPortable)?;
    assert_error(parallel_for(&forced, 1, vectorized!(fill, &mut [0], 1)), &["rust-portable is forced"]);
    Ok(())
}

fn arguments_on_another_device(gpu: &Device) -> Result<()> {
    let (cpu, mut host, mut remote) = (Device::cpu(), [0u8; 3], tensor(gpu, &[0u8; 3]));
    assert_error(
        parallel_for(gpu, 3, vectorized!(fill, &mut host, 1)),
        &["`v`", "is on cpu", "launch is on cuda:0"],
    );
    assert_error(
        parallel_for(&cpu, 3, vectorized!(fill, &mut remote, 1)),
        &["is on cuda:0", "launch is on cpu"],
    );
    assert_error(transform(&cpu, &mut remote, |_: usize| 1u8), &["the output", "is on cuda:0"]);
    assert_error(remote.as_slice(), &["cuda:0", "to_vec"]);
    assert_eq!((host, remote.to_vec()?), ([0; 3], vec![0; 3]));
    Ok(())
}

fn what_a_gpu_refuses(gpu: &Device) -> Result<()> {
    let mut v = tensor(gpu, &[1.0]);
    assert_error(parallel_for(gpu, 1, |_: usize| ()), &["no body for CUDA"]);
    assert_error(
        parallel_for(gpu, 1, vectorized!(bodiless, &mut v).or_scalar(|v| *v = 2.0)),
        &["no body for CUDA"],
    );
    assert_error(Device::cuda(Device::cuda_count()), &["there is no GPU"]);
    assert_error(gpu.with_threads(2), &["cannot be set on cuda:0"]);
    Ok(())
}

fn a_slice_longer_than_any_extent() -> Result<()> {
    let (cpu, empty) = (Device::cpu(), &mut [[0u8; 0]; usize::MAX]);
    assert_error(transform(&cpu, &mut empty[..], |_| [0u8; 0]), &["too large"]);
    Ok(())
}

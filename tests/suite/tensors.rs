//! Tensors on both devices.

use parlane::{Device, Result, Shape, Tensor};

use crate::common::{Suite, assert_error, tensor};
use crate::tests;

pub fn add(suite: &mut Suite) {
    tests!(suite, DEVICES: values_survive_a_round_trip, empty_tensors_work, too_large_is_an_error, zeros_are_zero_in_reused_memory);
}

fn values_survive_a_round_trip(device: &Device) -> Result<()> {
    let values = [[1.5f32, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let there = tensor(device, &values).reshape([2, 1])?.to(device)?;
    let back = there.to(&Device::cpu())?;
    assert_eq!((there.device(), there.shape(), back.shape()), (*device, Shape::new(&[2, 1])?, there.shape()));
    assert_eq!(back.as_slice()?, values);
    assert_eq!(back.as_slice()?.as_ptr().addr() % 64, 0);
    assert_error(there.reshape(3), &["[2, 1]", "[3]"]);
    Ok(())
}

fn empty_tensors_work(device: &Device) -> Result<()> {
    let empty = Tensor::<u64>::zeros(device, [3, 0])?.to(device)?.to(&Device::cpu())?;
    assert_eq!(empty.shape(), [3, 0]);
    assert_eq!(tensor::<u8>(device, &[]).to_vec()?, []);
    assert_eq!(Tensor::<u8>::zeros(device, [0usize; 0])?.to_vec()?, [0]);
    Ok(())
}

fn too_large_is_an_error(device: &Device) -> Result<()> {
    assert_error(Tensor::<u8>::zeros(device, [1 << 40, 1 << 40]), &["overflows"]);
    assert_error(Tensor::<u8>::zeros(device, 1 << 60), &["1152921504606846976 bytes", &device.to_string()]);
    assert_error(Tensor::<f64>::zeros(device, 1 << 62), &["36893488147419103232 bytes"]);
    assert_eq!(Tensor::<u8>::zeros(device, 1)?.to_vec()?, [0]);
    Ok(())
}

fn zeros_are_zero_in_reused_memory(device: &Device) -> Result<()> {
    drop(tensor(device, &[0xffu8; 1000]));
    assert_eq!(Tensor::<u8>::zeros(device, 1000)?.to_vec()?, [0; 1000]);
    Ok(())
}
